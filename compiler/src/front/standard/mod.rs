//! The part of `core` that kernels have, written in the kernel language and inlined like any helper.
//!
//! rustc never reads the other files here, but for `sources.rs`, `types.rs` and two in `glam/`. They may use these besides what a user may:
//!
//! | | |
//! |---|---|
//! | `Iter<T>` | the one type of all iterators with items `T`, but for ranges |
//! | `Int`, `Signed`, `Unsigned`; `Float`, `Bits` | the number that a file is being read for, and the integers of its width |
//! | `Other` | of `u128` and `i128`, the one that is not `Int`. Both are structs of `high` and `low` |
//! | `Atomic` | the atomic of `Int` |
//! | `char(n)`, `c.0` | a `char` is a struct of its number |
//! | `from_fn(f)`, `from_fn(front, back)`, `it._step(f)` | the iterators that the others are made of. A closure's variables outlive their function |
//! | `it._step_until_done(f)`, `it._then(other)`, `it._nests()` | for `take_while`; and for a `chain` whose items cannot be taken one at a time |
//! | `s._array::<N>(start)`, `s._chunks::<N>()`, `s._flattened()`, and their `_mut` forms | other views of a slice, unchecked |
//! | `_text(bytes)`, `_bytes(text)` | a `&str` is its bytes |
//! | `_is_plain::<T>()` | whether `T` is all scalars. Of an `if` on a constant, only one arm is compiled |
//!
//! A name that starts with `_` is hidden from users. A free function is named for its module, as `mem_take` is.

mod glam;
#[cfg(feature = "syntax")]
mod sources;
mod types;

pub use glam::Glam;
#[cfg(feature = "syntax")]
pub(super) use sources::{Topic, declarations, function};
pub use types::{RUNTIME_TYPES, RuntimeType, SLICES, TYPES, Type};

use super::{Id, Ty};

pub(super) fn namespace() -> Id {
    Id::default().child("core")
}

/// The id of a type, a trait or a free function.
pub fn id(name: &str) -> Id {
    namespace().child(name)
}

impl Ty {
    /// One of the standard library's structs and enums.
    pub fn standard(name: &str, arguments: impl Into<Vec<Self>>) -> Self {
        Self::Named(id(name), arguments.into())
    }

    /// The generic arguments, if it is the standard library's type of this name.
    pub fn as_standard(&self, name: &str) -> Option<&[Self]> {
        match self {
            Self::Named(own, arguments) if *own == id(name) => Some(arguments),
            _ => None,
        }
    }

    /// Whether it is signed, if it is `u128` or `i128`.
    pub fn wide_sign(&self) -> Option<bool> {
        [("u128", false), ("i128", true)]
            .into_iter()
            .find_map(|(name, sign)| self.as_standard(name).map(|_| sign))
    }

    /// Whether it is one of those.
    pub fn is_wide(&self) -> bool {
        self.wide_sign().is_some()
    }

    /// Whether it is the runtime's `Row` or `RowMut`.
    pub fn is_row(&self) -> bool {
        self.as_standard("Row").or(self.as_standard("RowMut")).is_some()
    }

    /// Whether it is a slice, `str` or a `dyn`.
    pub fn is_unsized(&self) -> bool {
        matches!(self, Self::Slice(_) | Self::Object(..)) || self.as_standard("str").is_some()
    }

    /// An `Option` of it.
    pub fn optional(self) -> Self {
        Self::standard("Option", [self])
    }
}
