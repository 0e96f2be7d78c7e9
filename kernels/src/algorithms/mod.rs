//! Algorithms over whole buffers, for any element type and any function: the device-wide algorithms of rocPRIM and CUB.
//!
//! ```
//! use striate::prelude::*;
//! use striate_kernels::algorithms::{reduce, select, sort};
//!
//! let device = Device::best()?;
//! let mut x = device.upload(&[5, -2, 8, 1])?;
//! sort(&device, &mut x)?;
//! assert_eq!(select(&device, &x, op!(|x: i32| x > 0))?.to_vec()?, [1, 5, 8]);
//! assert_eq!(reduce(&device, &x, 0, op!(|a: i32, b: i32| a + b))?, 12);
//! # striate::Result::<()>::Ok(())
//! ```
//!
//! Values are combined in an order that depends only on their number, so sums of floats have the same bits on every run,
//! and on every CPU level and CUDA. No block depends on another to move on. But for the transforms, each takes up to 2³² − 1 elements.
//!
//! Give the `_async` forms buffers: outside a browser, any launch on host memory waits for its outcome.
//!
//! # Counts on the device
//!
//! Where only the device knows how long a result is, the `_into` form writes it to the start of an output, and leaves the rest of
//! that as it was. Its length goes to `count`, an output of one `u32`, which is what a kernel's `indirect` launcher takes. If the
//! outputs are on the device, nothing waits. A result that its output has no room for is a [`Fault`](striate::Error::Fault).

mod count;
mod extreme;
mod histogram;
mod labels;
mod look_back;
mod merge;
mod nth;
mod ordinal;
mod reduce;
mod runs;
mod scan;
mod search;
mod segments;
mod select;
mod sort;
mod transform;

pub use extreme::{
    arg_max, arg_max_async, arg_max_into, arg_min, arg_min_async, arg_min_by, arg_min_by_async,
    arg_min_by_into, arg_min_into,
};
pub use histogram::{histogram, uneven::histogram_with_edges};
pub use merge::sort::{segmented_sort, segmented_sort_pairs, sort_by, sort_pairs_by};
pub use merge::{merge, merge_pairs};
pub use nth::{nth_element, nth_element_async};
pub use reduce::{
    reduce, reduce_async, reduce_into, transform_reduce, transform_reduce_async, transform_reduce_into,
    transform2_reduce, transform2_reduce_async, transform2_reduce_into,
};
pub use runs::decode::{run_length_decode, run_length_decode_async, run_length_decode_into};
pub use runs::encode::{run_length_encode, run_length_encode_async, run_length_encode_into};
pub use runs::unique::{unique, unique_async, unique_by, unique_by_async, unique_by_into, unique_into};
pub use scan::segmented::{
    exclusive_scan_by_key, inclusive_scan_by_key, segmented_exclusive_scan, segmented_inclusive_scan,
};
pub use scan::{exclusive_scan, exclusive_scan_in_place, inclusive_scan, inclusive_scan_in_place};
pub use search::{lower_bound, upper_bound};
pub use segments::{reduce_by_key, reduce_by_key_async, reduce_by_key_into, segmented_reduce};
pub use select::{partition, partition_async, partition_into, select, select_async, select_into};
pub use sort::{SortOrder, argsort, sort, sort_pairs, sort_pairs_with, sort_with};
pub use transform::{
    Tile, adjacent_difference, transform, transform_in_place, transform_tiled, transform2, transform2_tiled,
};

use striate::{Device, DeviceKind, Element, Error, Output, Result, View, ViewMut};

/// The CPU has other shapes than a GPU. Mostly it gives long runs of elements to blocks of one thread: where each step needs the one
/// before, that is quicker than SIMD lanes.
#[inline]
pub(crate) fn is_cpu(device: &Device) -> bool {
    device.kind() == DeviceKind::Cpu
}

/// Only generic code can ask host memory for its view.
#[inline]
pub(crate) fn view_of<T: Element>(output: &mut (impl Output<T> + ?Sized)) -> ViewMut<'_, T> {
    output.view_mut()
}

#[inline]
pub(crate) fn require_same_length(
    algorithm: &str,
    [(first, len), (second, other)]: [(&str, usize); 2],
) -> Result<()> {
    match len == other {
        true => Ok(()),
        false => Err(Error::length_mismatch(format!(
            "`{algorithm}`: `{first}` has {len} elements but `{second}` has {other}"
        ))),
    }
}

/// Refuses an output that is not of the one length that it can be.
#[inline]
fn require_length(algorithm: &str, (name, len): (&str, usize), needed: usize) -> Result<()> {
    match len == needed {
        true => Ok(()),
        false => Err(Error::length_mismatch(format!(
            "`{algorithm}`: `{name}` has {len} elements, and must have {needed}"
        ))),
    }
}

#[inline]
fn require_sortable_pairs<V: Element>(
    algorithm: &str,
    device: &Device,
    keys: usize,
    values: View<'_, V>,
) -> Result<()> {
    require_same_length(algorithm, [("keys", keys), ("values", values.len())])?;
    // Keys may be copied back before their values, which is too late to be refused.
    match is_cpu(values.device()) {
        true => device.require_blocking("sort `Buffer`s, and read those with `to_vec_async`"),
        false => Ok(()),
    }
}
