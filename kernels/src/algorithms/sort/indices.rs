//! The order of some keys, with the keys left as they are.

use super::{SortOrder, sort_pairs_with};
use striate::{Result, prelude::*};

#[kernel(scalar)]
fn number(t: Thread, index: &mut u32) {
    *index = t.index() as u32;
}

/// The indices of the keys, in the order that [`sort_with`](super::sort_with) would put those. Of equal keys, the first comes first.
pub fn argsort<K: Number>(
    device: &Device,
    keys: &(impl Input<K> + ?Sized),
    order: SortOrder,
) -> Result<Buffer<u32>> {
    let mut indices = device.allocate(keys.len())?;
    number::launch(device, &mut indices)?;
    let mut copy = device.allocate(keys.len())?;
    copy.copy_from(keys)?;
    sort_pairs_with(device, &mut copy, &mut indices, order).map(|()| indices)
}
