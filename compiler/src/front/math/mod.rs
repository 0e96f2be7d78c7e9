//! The math functions, written once in the kernel language and inlined like any helper.
//!
//! The files of each precision are one namespace. They are ordinary Rust too, which is how they are tested.
//! `opaque` marks the steps that must be rounded as written even in a `fast_math` kernel, whose other steps a driver may regroup.
//! `residual` marks each `mul_add` that needs its product exact, since a shader's may round that.

#[cfg(test)]
mod double;
#[cfg(test)]
mod single;
#[cfg(feature = "syntax")]
mod sources;
#[cfg(test)]
mod tests;

#[cfg(feature = "syntax")]
pub(super) use sources::{arity, library};

use super::Id;
use crate::ir::Scalar;

fn namespace(ty: Scalar) -> Id {
    Id::default().child(ty.name())
}

/// A function, and those that `fast_math` would use for it on a GPU and on the CPU, if there are any.
pub(super) fn versions(ty: Scalar, name: &str) -> [Id; 3] {
    ["", "gpu_", "fast_"].map(|prefix| namespace(ty).child(&format!("{prefix}{name}")))
}
