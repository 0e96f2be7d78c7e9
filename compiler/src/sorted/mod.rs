//! A map and a set that are sorted vectors, for when the order of their entries must not change from run to run.
//!
//! Most of the compiler is built into every program, and it has some thirty types of these. As `BTreeMap`s and `BTreeSet`s they are a
//! fifth of its machine code. An insertion here moves the later entries, but keys are mostly numbered in the order that passes meet them.

mod map;
mod set;
#[cfg(test)]
mod tests;

pub use map::{Entry, SortedMap};
pub use set::SortedSet;
