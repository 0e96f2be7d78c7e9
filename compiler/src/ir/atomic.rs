//! The operations on an atomic number.

use super::Scalar;
use nanoserde::{DeBin, SerBin};

/// An operation on a `u32` or an `i32` in memory that no other can come between. It gives what was there before,
/// and orders no other access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Atomic {
    /// Changes nothing.
    Load,
    /// Writes its operand. What it gives is not used.
    Store,
    /// Writes its operand.
    Swap,
    /// Writes its second operand if it finds its first.
    CompareExchange,
    /// Adds its operand, wrapping.
    Add,
    /// Keeps the lesser.
    Min,
    /// Keeps the greater.
    Max,
    /// Keeps the bits that its operand has.
    And,
    /// Sets those bits.
    Or,
    /// Flips those bits.
    Xor,
    /// Adds, where both are the bits of an `f32`.
    AddFloat,
}

impl Atomic {
    /// How many operands it has, besides its place.
    pub fn arity(self) -> usize {
        match self {
            Self::Load => 0,
            Self::CompareExchange => 2,
            _ => 1,
        }
    }

    /// What it leaves in a place of this type, given the bits that it finds and those of its operands.
    #[inline(always)]
    pub fn evaluate(self, ty: Scalar, old: u32, [a, b]: [u32; 2]) -> u32 {
        let is_less = |a: u32, b: u32| if ty == Scalar::I32 { (a as i32) < b as i32 } else { a < b };
        match self {
            Self::Store | Self::Swap => a,
            Self::CompareExchange if old == a => b,
            Self::Min if is_less(a, old) => a,
            Self::Max if is_less(old, a) => a,
            Self::Load | Self::CompareExchange | Self::Min | Self::Max => old,
            Self::Add => old.wrapping_add(a),
            Self::And => old & a,
            Self::Or => old | a,
            Self::Xor => old ^ a,
            Self::AddFloat => (f32::from_bits(old) + f32::from_bits(a)).to_bits(),
        }
    }
}
