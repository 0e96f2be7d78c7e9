//! Conversions to and from the `ndarray` crate.

use super::{Entry, Matrix, Vector};
use ndarray::{Array1, Array2, ArrayRef, AsArray, Dimension, Ix1, Ix2};
use std::borrow::Cow;
use striate::{Device, Error, Result};

fn row_by_row<T: Entry, D: Dimension>(array: &ArrayRef<T, D>) -> Cow<'_, [T]> {
    array.as_slice().map_or_else(|| array.iter().copied().collect(), Cow::Borrowed)
}

impl<T: Entry> Vector<T> {
    /// A copy of an array or a view, with any stride.
    pub fn from_ndarray<'a>(device: &Device, array: impl AsArray<'a, T, Ix1>) -> Result<Self> {
        Self::from_slice(device, &row_by_row(&array.into()))
    }

    /// A copy on the host.
    pub fn to_ndarray(&self) -> Result<Array1<T>> {
        self.to_vec().map(Array1::from_vec)
    }
}

impl<T: Entry> Matrix<T> {
    /// A copy of an array or a view, with any strides.
    pub fn from_ndarray<'a>(device: &Device, array: impl AsArray<'a, T, Ix2>) -> Result<Self> {
        let array = array.into();
        Self::from_slice(device, array.nrows(), array.ncols(), &row_by_row(&array))
    }

    /// A copy on the host.
    pub fn to_ndarray(&self) -> Result<Array2<T>> {
        let refused = |error| Error::too_large(format!("ndarray cannot hold {}: {error}", self.0.shape()));
        Array2::from_shape_vec(self.shape(), self.to_vec()?).map_err(refused)
    }
}
