//! A stable radix sort, a byte at a time from the lowest.
//!
//! In each pass, blocks count their keys' digits, a scan of those counts says where each block's keys of each digit go, and
//! the blocks move them there. A key is taken as words of up to 32 bits, so no device needs 64-bit numbers for it.

mod indices;
mod kernels;
mod order;

pub use indices::argsort;
pub use order::SortOrder;

use super::scan::counts_to_starts;
use super::{is_cpu, require_sortable_pairs};
use kernels::{DIGITS, Digit, SERIAL_TILE, TILE};
use striate::{Result, prelude::*};

/// Sorts numbers into ascending order. That of floats is [`total_cmp`](f32::total_cmp)'s.
pub fn sort<K: Number>(device: &Device, keys: &mut (impl Output<K> + ?Sized)) -> Result<()> {
    sort_with(device, keys, SortOrder::ASCENDING)
}

/// [`sort`], in a descending order or by only some bits.
pub fn sort_with<K: Number>(
    device: &Device,
    keys: &mut (impl Output<K> + ?Sized),
    order: SortOrder,
) -> Result<()> {
    by_words::<K, u8>(device, keys.view_mut(), device.zeros(0)?.view_mut(), order)
}

/// Sorts keys as [`sort`] does, and moves each value with its key. Equal keys keep their order.
pub fn sort_pairs<K: Number, V: Element>(
    device: &Device,
    keys: &mut (impl Output<K> + ?Sized),
    values: &mut (impl Output<V> + ?Sized),
) -> Result<()> {
    require_sortable_pairs("sort_pairs", device, keys.len(), values.view())?;
    by_words(device, keys.view_mut(), values.view_mut(), SortOrder::ASCENDING)
}

/// [`sort_pairs`], in a descending order or by only some bits. Equal keys still keep their order.
pub fn sort_pairs_with<K: Number, V: Element>(
    device: &Device,
    keys: &mut (impl Output<K> + ?Sized),
    values: &mut (impl Output<V> + ?Sized),
    order: SortOrder,
) -> Result<()> {
    require_sortable_pairs("sort_pairs_with", device, keys.len(), values.view())?;
    by_words(device, keys.view_mut(), values.view_mut(), order)
}

fn by_words<K: Number, V: Element>(
    device: &Device,
    keys: ViewMut<'_, K>,
    values: ViewMut<'_, V>,
    order: SortOrder,
) -> Result<()> {
    let digits = order.digits::<K>()?;
    if keys.len() < 2 {
        Ok(())
    } else if const { size_of::<K>() == 1 } {
        passes::<u8, 1, V>(device, keys.cast()?, values, &digits)
    } else if const { size_of::<K>() == 2 } {
        passes::<u16, 1, V>(device, keys.cast()?, values, &digits)
    } else if const { size_of::<K>() == 4 } {
        passes::<u32, 1, V>(device, keys.cast()?, values, &digits)
    } else {
        passes::<u32, 2, V>(device, keys.cast()?, values, &digits)
    }
}

/// There may be no values.
fn passes<W: Integer, const N: usize, V: Element>(
    device: &Device,
    mut keys: ViewMut<'_, [W; N]>,
    mut values: ViewMut<'_, V>,
    digits: &[Digit],
) -> Result<()> {
    let serial = is_cpu(device);
    let blocks = keys.len().div_ceil(if serial { SERIAL_TILE } else { TILE });
    let (mut spare_keys, mut spare_values) = (device.allocate(keys.len())?, device.allocate(values.len())?);
    let mut starts = device.allocate(DIGITS * blocks)?;
    let (mut from, mut to) =
        ((keys.view_mut(), values.view_mut()), (spare_keys.view_mut(), spare_values.view_mut()));
    for &digit in digits {
        match serial {
            true => kernels::count::blocks(blocks).launch::<1, W, N>(
                device,
                digit,
                SERIAL_TILE,
                &from.0,
                &mut starts,
            )?,
            false => kernels::count::blocks(blocks).launch::<128, W, N>(
                device,
                digit,
                TILE,
                &from.0,
                &mut starts,
            )?,
        }
        counts_to_starts(device, &mut starts)?;
        match serial {
            true => kernels::deal::blocks(blocks)
                .launch(device, digit, &starts, &from.0, &from.1, &mut to.0, &mut to.1)?,
            false => kernels::rank_and_move::blocks(blocks)
                .launch(device, digit, &starts, &from.0, &from.1, &mut to.0, &mut to.1)?,
        }
        (from, to) = (to, from);
    }
    if digits.len() % 2 == 1 {
        to.0.copy_from(&from.0).and_then(|()| to.1.copy_from(&from.1))
    } else {
        Ok(())
    }
}
