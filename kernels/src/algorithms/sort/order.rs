//! Which bits of the keys count, and in which direction. That decides the digits that the passes sort by, and nothing else.

use super::kernels::Digit;
use std::ops::Range;
use striate::{Error, Number, Result};

/// The order of a radix sort. In any, equal keys stay as they were among themselves.
///
/// ```
/// use striate_kernels::algorithms::{SortOrder, sort_with};
///
/// let mut keys = [0x1a, 0x2b, 0x1c, 0x2d];
/// sort_with(&striate::Device::best()?, &mut keys, SortOrder::DESCENDING.bits(4..8))?;
/// assert_eq!(keys, [0x2b, 0x2d, 0x1a, 0x1c]);
/// # striate::Result::<()>::Ok(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SortOrder {
    is_descending: bool,
    bits: Option<(u32, u32)>,
}

impl SortOrder {
    /// The least first, by all bits.
    pub const ASCENDING: Self = Self { is_descending: false, bits: None };

    /// The greatest first, by all bits.
    pub const DESCENDING: Self = Self { is_descending: true, bits: None };

    /// The same direction, by only these bits, of which 0 is the lowest. A sort takes a pass for each byte that has any.
    ///
    /// They are the bits of the unsigned number that has the key's rank: a sign bit is flipped, and so is the rest of a negative
    /// float. A sort refuses a range that goes backwards, or past the width of its keys.
    pub const fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some((bits.start, bits.end)), ..self }
    }

    /// The digits of a key, from the lowest.
    pub(super) fn digits<K: Number>(self) -> Result<Vec<Digit>> {
        self.digits_of(8 * size_of::<K>() as u32, K::MIN < K::ZERO, K::IS_FLOAT)
    }

    fn digits_of(self, width: u32, is_signed: bool, is_float: bool) -> Result<Vec<Digit>> {
        let (start, end) = self.bits.unwrap_or((0, width));
        if start > end || end > width {
            return Err(Error::invalid_argument(format!(
                "cannot sort keys of {width} bits by bits {start}..{end}"
            )));
        }
        let reversal = if self.is_descending { 0xff } else { 0 };
        let digit = |lowest: u32| {
            let below = |bit: u32| (1 << bit.saturating_sub(lowest).min(8)) - 1;
            let sign = if is_signed && lowest + 8 == width { 0x80 } else { 0 };
            Digit {
                word: lowest / 32,
                shift: lowest % 32,
                flip: reversal ^ sign,
                negative_flip: reversal ^ if is_float { 0xff } else { sign },
                mask: below(end) - below(start),
            }
        };
        Ok((0..width).step_by(8).map(digit).filter(|digit| digit.mask != 0).collect())
    }
}
