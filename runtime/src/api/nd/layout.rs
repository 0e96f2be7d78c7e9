//! Where the entries of a view of several dimensions are among its elements.

use crate::base::error;
use crate::{Error, Result};
use std::ops::{Bound, RangeBounds};

/// Why a view has no such part. It turns into [`Error::OutOfRange`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OutOfView {
    /// There is no such axis.
    #[error("a view of {dimensions} dimensions has no axis {axis}")]
    Axis {
        /// The axis that was asked for.
        axis: usize,
        /// How many there are.
        dimensions: usize,
    },
    /// A range does not lie within its axis.
    #[error("the range {start}..{end} does not lie within axis {axis}, which has length {len}")]
    Range {
        /// The axis.
        axis: usize,
        /// Where the range starts.
        start: usize,
        /// Where it has ended.
        end: usize,
        /// The length of the axis.
        len: usize,
    },
    /// A step is zero.
    #[error("the step along axis {axis} is zero")]
    Step {
        /// The axis.
        axis: usize,
    },
}

impl From<OutOfView> for Error {
    fn from(cause: OutOfView) -> Self {
        error!(OutOfRange, "{cause}")
    }
}

/// Entry `i` is element `offset + Σ i[axis] × strides[axis]`. That wraps, so a stride may be negative.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout<const D: usize> {
    pub offset: usize,
    pub shape: [usize; D],
    pub strides: [usize; D],
}

/// A layout as a kernel takes it: the offset, the shape and the strides, and then the last stride on its own.
pub type Passed<const D: usize> = ((u32, [usize; D], [u32; D]), u32);

impl<const D: usize> Layout<D> {
    const HAS_AXES: () = assert!(matches!(D, 1..=4), "a view has 1 to 4 dimensions");

    /// That of exactly `len` elements, with the last axis varying fastest.
    pub fn dense(len: usize, shape: [usize; D]) -> Result<Self> {
        let () = Self::HAS_AXES;
        let entries = shape.iter().try_fold(1, |entries: usize, &side| entries.checked_mul(side));
        if if shape.contains(&0) { len != 0 } else { entries != Some(len) } {
            return Err(error!(LengthMismatch, "{len} elements cannot have the shape {shape:?}"));
        }
        let stride =
            |axis: usize| shape[axis + 1..].iter().fold(1, |stride: usize, &side| stride.wrapping_mul(side));
        Ok(Self { offset: 0, shape, strides: std::array::from_fn(stride) })
    }

    /// Any whose entries are all among `len` elements.
    pub fn strided(len: usize, offset: usize, shape: [usize; D], strides: [isize; D]) -> Result<Self> {
        let () = Self::HAS_AXES;
        let reaches = shape.iter().zip(strides).map(|(&side, stride)| (side as i128 - 1) * stride as i128);
        let least = reaches.clone().map(|reach| reach.min(0)).fold(offset as i128, i128::saturating_add);
        let greatest = reaches.map(|reach| reach.max(0)).fold(offset as i128, i128::saturating_add);
        if !shape.contains(&0) && (least < 0 || greatest >= len as i128) {
            return Err(error!(
                OutOfRange,
                "the shape {shape:?} with strides {strides:?} goes from element {least} to {greatest}, and there are {len}"
            ));
        }
        Ok(Self { offset, shape, strides: strides.map(isize::cast_unsigned) })
    }

    /// The element that an entry is, or the first axis that it is outside of.
    #[inline]
    pub fn position(&self, index: [usize; D]) -> Result<usize, usize> {
        (0..D).try_fold(self.offset, |position, axis| match index[axis] < self.shape[axis] {
            true => Ok(position.wrapping_add(index[axis].wrapping_mul(self.strides[axis]))),
            false => Err(axis),
        })
    }

    #[cold]
    #[track_caller]
    pub fn out_of_bounds(&self, index: usize, axis: usize) -> ! {
        panic!("index {index} is out of bounds for axis {axis}, which has length {}", self.shape[axis])
    }

    fn side(&self, axis: usize) -> Result<usize, OutOfView> {
        self.shape.get(axis).copied().ok_or(OutOfView::Axis { axis, dimensions: D })
    }

    fn advanced(self, axis: usize, by: usize) -> Self {
        Self { offset: self.offset.wrapping_add(by.wrapping_mul(self.strides[axis])), ..self }
    }

    /// What is at an index of the first axis. `LESS` is one less than `D`.
    #[track_caller]
    pub fn at<const LESS: usize>(self, index: usize) -> Layout<LESS> {
        if index >= self.shape[0] {
            self.out_of_bounds(index, 0);
        }
        let rest = |all: [usize; D]| std::array::from_fn(|axis| all[axis + 1]);
        Layout {
            offset: self.advanced(0, index).offset,
            shape: rest(self.shape),
            strides: rest(self.strides),
        }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    pub fn swap_axes(mut self, first: usize, second: usize) -> Result<Self, OutOfView> {
        self.side(first.max(second))?;
        self.shape.swap(first, second);
        self.strides.swap(first, second);
        Ok(self)
    }

    pub fn slice(mut self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self, OutOfView> {
        let len = self.side(axis)?;
        let start = match range.start_bound() {
            Bound::Included(&start) => Some(start),
            Bound::Excluded(before) => before.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.checked_add(1),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => Some(len),
        };
        let Some((start, end)) = start.zip(end).filter(|&(start, end)| start <= end && end <= len) else {
            let [start, end] = [start, end].map(|bound| bound.unwrap_or(usize::MAX));
            return Err(OutOfView::Range { axis, start, end, len });
        };
        self.shape[axis] = end - start;
        Ok(self.advanced(axis, start))
    }

    pub fn step_by(mut self, axis: usize, step: usize) -> Result<Self, OutOfView> {
        let len = self.side(axis)?;
        if step == 0 {
            return Err(OutOfView::Step { axis });
        }
        self.shape[axis] = len.div_ceil(step);
        self.strides[axis] = self.strides[axis].wrapping_mul(step);
        Ok(self)
    }

    pub fn reversed(self, axis: usize) -> Result<Self, OutOfView> {
        let mut turned = self.advanced(axis.min(D - 1), self.side(axis)?.saturating_sub(1));
        turned.strides[axis] = turned.strides[axis].wrapping_neg();
        Ok(turned)
    }

    /// Whether the entries along the last axis are side by side.
    pub fn has_rows(&self) -> bool {
        self.strides[D - 1] == 1 || self.shape[D - 1] <= 1 || self.shape.contains(&0)
    }

    /// A launch has fewer than 2³² elements, so the low words give every position.
    pub fn passed(&self) -> Passed<D> {
        let last = if self.has_rows() { 1 } else { self.strides[D - 1] as u32 };
        ((self.offset as u32, self.shape, self.strides.map(|stride| stride as u32)), last)
    }
}
