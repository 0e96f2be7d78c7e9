//! Views of the ndarray crate's arrays.

use super::layout::Layout;
use crate::base::error;
use crate::{Error, NdView, NdViewMut, Result, Storable, View, ViewMut};
use ndarray::{ArrayView, ArrayViewMut, Dimension};

/// The layout of an array over the memory that it fills.
fn layout<const D: usize>(len: usize, shape: &[usize], strides: &[isize]) -> Result<Layout<D>> {
    let (Ok(shape), Ok(strides)) = (<[usize; D]>::try_from(shape), <[isize; D]>::try_from(strides)) else {
        return Err(error!(LengthMismatch, "an array of {} dimensions is no view of {D}", shape.len()));
    };
    let backwards = shape.iter().zip(strides).filter(|(_, stride)| *stride < 0);
    let offset = backwards.map(|(side, stride)| side.saturating_sub(1) * stride.unsigned_abs()).sum();
    Layout::strided(len, offset, shape, strides)
}

/// What lies in an array's gaps is not borrowed with it, and a launch would copy that too.
fn has_gaps() -> Error {
    error!(
        InvalidArgument,
        "this array has gaps or repeats in memory: make a view of the whole array, and slice that"
    )
}

/// It takes an array that fills its memory, with its axes in any order and direction.
impl<'a, T: Storable, const D: usize, Axes: Dimension> TryFrom<ArrayView<'a, T, Axes>> for NdView<'a, T, D> {
    type Error = Error;

    fn try_from(array: ArrayView<'a, T, Axes>) -> Result<Self> {
        let elements = array.to_slice_memory_order().ok_or_else(has_gaps)?;
        Ok(Self {
            elements: View::of_host(elements),
            layout: layout(elements.len(), array.shape(), array.strides())?,
        })
    }
}

/// It takes an array that fills its memory, with its axes in any order and direction.
impl<'a, T: Storable, const D: usize, Axes: Dimension> TryFrom<ArrayViewMut<'a, T, Axes>>
    for NdViewMut<'a, T, D>
{
    type Error = Error;

    fn try_from(array: ArrayViewMut<'a, T, Axes>) -> Result<Self> {
        let layout = layout(array.len(), array.shape(), array.strides()).map_err(|error| match error {
            Error::OutOfRange { .. } => has_gaps(),
            other => other,
        })?;
        let elements = array.into_slice_memory_order().ok_or_else(has_gaps)?;
        Ok(Self { elements: ViewMut::of_host(elements), layout })
    }
}
