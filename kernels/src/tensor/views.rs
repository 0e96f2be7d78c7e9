//! Parts and rearrangements of a tensor, which share its memory.

use super::{Layout, Tensor};
use std::ops::{Bound, RangeBounds};
use striate::{Error, NdView, Number, Result};

impl<T: Number> Tensor<T> {
    pub(super) fn laid_out(&self, layout: Layout) -> Self {
        Self { buffer: self.buffer.clone(), layout }
    }

    /// The entries where they lie, for a kernel that takes an [`NdView`] or a [`Row`](striate::Row). `D` is the number of axes.
    pub fn nd_view<const D: usize>(&self) -> Result<NdView<'_, T, D>> {
        let shape = self.shape().try_into().map_err(|_| {
            Error::length_mismatch(format!("a tensor of {:?} is no view of {D} dimensions", self.shape()))
        })?;
        let strides = std::array::from_fn(|axis| self.strides()[axis].cast_signed());
        NdView::with_strides(&*self.buffer, self.layout.span().start, shape, strides)
    }

    /// The entries whose index along an axis is in a range.
    pub fn slice(&self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let side = self.layout.side(axis, "slice")?;
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => side,
        };
        if start > end || end > side {
            let shape = self.shape();
            return Err(Error::out_of_range(format!(
                "the range {start}..{end} does not lie within axis {axis} of a tensor of {shape:?}"
            )));
        }
        Ok(self.laid_out(self.layout.sliced(axis, start..end)))
    }

    /// The entries at one index along an axis, without that axis.
    pub fn at(&self, axis: usize, index: usize) -> Result<Self> {
        if index >= self.layout.side(axis, "at")? {
            let shape = self.shape();
            return Err(Error::out_of_range(format!(
                "the index {index} does not lie within axis {axis} of a tensor of {shape:?}"
            )));
        }
        let mut axes = self.layout.axes();
        axes.remove(axis);
        Ok(self.laid_out(self.layout.sliced(axis, index..index + 1).with_axes(&axes)?))
    }

    /// The same entries with the last two axes swapped, which transposes each matrix of a batch.
    pub fn transpose(&self) -> Result<Self> {
        if self.shape().len() < 2 {
            let shape = self.shape();
            return Err(Error::invalid_argument(format!(
                "`transpose` needs two axes or more, not {shape:?}"
            )));
        }
        Ok(self.laid_out(self.layout.transposed()))
    }

    /// The same entries with the axes in another order: axis `i` of the result is axis `order[i]` of this.
    pub fn permute(&self, order: &[usize]) -> Result<Self> {
        let axes = self.layout.axes();
        if order.len() != axes.len() || !(0..axes.len()).all(|axis| order.contains(&axis)) {
            let shape = self.shape();
            return Err(Error::invalid_argument(format!(
                "`permute`: {order:?} does not name each axis of a tensor of {shape:?} once"
            )));
        }
        Ok(self.laid_out(self.layout.with_axes(&Vec::from_iter(order.iter().map(|&axis| axes[axis])))?))
    }

    /// The same entries, repeated along new leading axes and along those of length 1, as NumPy broadcasts.
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        Ok(self.laid_out(self.layout.broadcast(shape)?))
    }

    /// The same entries in the same order, with another shape. They are copied only if no strides can describe that.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        let target = Layout::dense(shape)?;
        if target.len() != self.len() {
            let own = self.shape();
            return Err(Error::length_mismatch(format!(
                "a tensor of {own:?} cannot be reshaped to {shape:?}"
            )));
        }
        match self.layout.reshaped(target) {
            Some(layout) => Ok(self.laid_out(layout)),
            None => Ok(self.copied()?.laid_out(target)),
        }
    }
}
