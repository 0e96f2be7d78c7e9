//! The front end: from a Rust function to the IR.
//!
//! `check` resolves names and infers types, giving a typed tree; `emit` turns the tree into IR.
//! rustc checks the same function, so the front end only has to be right about valid programs and
//! to refuse the rest somehow.

mod check;
mod emit;
mod infer;
mod intrinsics;
mod operators;
mod refusal;
mod signature;
mod tree;

pub use infer::Ty;
pub use refusal::Stop;
pub use signature::Signature;

use crate::ir::Function;
use nanoserde::{DeBin, SerBin};

/// A compiled function, as its callers receive it.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Callee {
    /// Its Rust types.
    pub signature: Signature,
    /// Its code.
    pub function: Function,
}

impl Callee {
    /// The bytes that carry it to a caller.
    pub fn encode(&self) -> Vec<u8> {
        (env!("CARGO_PKG_VERSION").to_owned(), self.serialize_bin()).serialize_bin()
    }

    /// Reads those bytes, unless another version of the compiler wrote them.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (version, bytes) = <(String, Vec<u8>)>::deserialize_bin(bytes).ok()?;
        (version == env!("CARGO_PKG_VERSION")).then(|| Self::deserialize_bin(&bytes).ok())?
    }
}

/// What the front end took names to mean. The expansion has rustc confirm each.
#[derive(Default)]
pub struct Assumptions {
    /// Names in patterns, taken to be new variables and not constants.
    pub bindings: Vec<syn::Ident>,
    /// Paths taken to name `Some`, if true, or `None`.
    pub variants: Vec<(syn::Path, bool)>,
    /// Paths taken to name the standard library's constants.
    pub constants: Vec<(syn::Path, crate::ir::Const)>,
    /// Paths taken to name a primitive type, `Option` or `Thread`.
    pub types: Vec<(syn::Path, Ty)>,
    /// Paths taken to name the imported functions, in the order of the imports.
    pub callees: Vec<syn::Path>,
}

/// Compiles a function, given the callees that earlier attempts asked for with [`Stop::Import`].
pub fn compile(item: &syn::ItemFn, imports: &[Callee]) -> Result<(Callee, Assumptions), Stop> {
    let (tree, assumptions) = check::function(item, imports)?;
    let function = emit::function(&tree, imports)?;
    Ok((Callee { signature: tree.signature, function }, assumptions))
}
