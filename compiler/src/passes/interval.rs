//! Interval arithmetic on the IR's integers.

use crate::ir::{Prim, Prim::*, Scalar};

/// Whether a type's values have ranges.
pub(super) fn is_tracked(ty: Scalar) -> bool {
    ty.is_integer() || ty == Scalar::Bool
}

/// The least and the greatest that an integer or a `bool` can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub fn of(ty: Scalar) -> Self {
        if ty.is_integer() { Self { low: ty.min(), high: ty.max() } } else { Self { low: 0, high: 1 } }
    }

    pub fn only(number: i128) -> Self {
        Self { low: number, high: number }
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Whether a type has all its numbers.
    #[cfg(feature = "syntax")]
    pub fn fits(self, ty: Scalar) -> bool {
        ty.min() <= self.low && self.high <= ty.max()
    }

    /// The range of a primitive's result before it wraps to `ty`. One that has a single operand is given that twice.
    pub fn apply(prim: Prim, [a, b]: [Self; 2], ty: Scalar) -> Option<Self> {
        let is_natural = a.low >= 0 && b.low >= 0;
        let range = |low, high| Range { low, high };
        let corners = |apply: fn(i128, i128) -> Option<i128>| {
            let corners = [[a.low, b.low], [a.low, b.high], [a.high, b.low], [a.high, b.high]];
            corners.into_iter().try_fold(Range::only(apply(a.low, b.low)?), |all, [a, b]| {
                Some(all.join(Range::only(apply(a, b)?)))
            })
        };
        let is_shift = b.low >= 0 && b.high < ty.bits().into();
        Some(match prim {
            Cast | Agreed => b,
            Add => range(a.low + b.low, a.high + b.high),
            Sub => range(a.low - b.high, a.high - b.low),
            Mul => corners(i128::checked_mul)?,
            MulHigh => range((a.low * b.low) >> ty.bits(), (a.high * b.high) >> ty.bits()),
            Div if b.low > 0 => corners(i128::checked_div)?,
            Rem => {
                let most = (b.high.max(-b.low) - 1).max(0);
                range(a.low.clamp(-most, 0), a.high.clamp(0, most))
            }
            Shl if is_shift => corners(|a, by| a.checked_mul(1 << by))?,
            Shr if is_shift => corners(|a, by| Some(a >> by))?,
            And => range(0, [a, b].iter().filter(|side| side.low >= 0).map(|side| side.high).min()?),
            Or | Xor if is_natural => {
                range(0, ((a.high | b.high) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            Min => range(a.low.min(b.low), a.high.min(b.high)),
            Max => range(a.low.max(b.low), a.high.max(b.high)),
            Abs => range(b.low.max(-b.high).max(0), b.high.max(-b.low)),
            CountOnes | LeadingZeros => range(0, 32),
            Lt => range((a.high < b.low).into(), (a.low < b.high).into()),
            Le => range((a.high <= b.low).into(), (a.low <= b.high).into()),
            Eq => range((a.low == a.high && a == b).into(), (a.low <= b.high && b.low <= a.high).into()),
            _ => return None,
        })
    }
}
