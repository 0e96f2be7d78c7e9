//! Which bits of the keys count, and in which direction.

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

    /// The same direction, by only these bits, of which 0 is the lowest. On a GPU, a sort takes a pass for each byte that has any.
    ///
    /// They are the bits of the unsigned number that has the key's rank: a sign bit is flipped, and so is the rest of a negative
    /// float. A sort refuses a range that goes backwards, or past the width of its keys.
    pub const fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some((bits.start, bits.end)), ..self }
    }

    /// What it means for a type of key.
    pub(super) fn of<K: Number>(self) -> Result<Bits> {
        let width = 8 * size_of::<K>() as u32;
        let (start, end) = self.bits.unwrap_or((0, width));
        if start > end || end > width {
            return Err(Error::invalid_argument(format!(
                "cannot sort keys of {width} bits by bits {start}..{end}"
            )));
        }
        let below = |bit: u32| ((1u128 << bit) - 1) as u64;
        let reversal = if self.is_descending { below(width) } else { 0 };
        let sign = u64::from(K::MIN < K::ZERO) << (width - 1);
        Ok(Bits {
            flip: reversal ^ sign,
            negative_flip: reversal ^ if K::IS_FLOAT { below(width) } else { sign },
            mask: below(end) - below(start),
        })
    }
}

/// How the bits of a key become an unsigned number whose order is that of the sort.
#[derive(Clone, Copy)]
pub struct Bits {
    /// Those to flip if the key's highest is clear.
    pub flip: u64,
    /// Those to flip if it is set.
    pub negative_flip: u64,
    /// Those that count.
    pub mask: u64,
}
