//! Merging by a comparison, and the sorts that are made of it.

mod kernels;
pub mod sort;

use super::labels::{ALL_RUNS, Segments};
use super::{is_cpu, require_length, require_same_length};
use kernels::{TILE, merge_tiles};
use striate::{Result, prelude::*};

/// The threads in a block of a GPU.
const THREADS: usize = 128;

/// Keys, and either as many values or none.
type Pairs<'a, K, V> = (View<'a, K>, View<'a, V>);
type PairsMut<'a, K, V> = (ViewMut<'a, K>, ViewMut<'a, V>);

/// One launch of [`merge_tiles`].
fn merge_pass<K: Element, V: Element>(
    device: &Device,
    width: Option<u32>,
    (labels, segments): (&Buffer<u32>, Segments),
    [front, back]: [Pairs<'_, K, V>; 2],
    (keys, values): &mut PairsMut<'_, K, V>,
    less: impl Op<(K, K), bool>,
) -> Result<()> {
    let tiles = merge_tiles::blocks(keys.len().div_ceil(TILE as usize));
    match is_cpu(device) {
        true => tiles.launch::<1, K, V>(
            device, less, width, segments, labels, &front.0, &back.0, &front.1, &back.1, keys, values,
        ),
        false => tiles.launch::<THREADS, K, V>(
            device, less, width, segments, labels, &front.0, &back.0, &front.1, &back.1, keys, values,
        ),
    }
}

/// Writes the elements of `a` and `b` to `out`, in the order of `less`, in which each must be already. Of equal elements,
/// those of `a` come first.
pub fn merge<T: Element>(
    device: &Device,
    a: &(impl Input<T> + ?Sized),
    b: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    less: impl Op<(T, T), bool>,
) -> Result<()> {
    require_length("merge", ("out", out.len()), a.len().saturating_add(b.len()))?;
    let none = device.allocate::<u32>(0)?;
    let mut no_values = device.allocate(0)?;
    let inputs = [(a.view(), none.view()), (b.view(), none.view())];
    merge_pass(device, None, (&none, ALL_RUNS), inputs, &mut (out.view_mut(), no_values.view_mut()), less)
}

/// Merges keys as [`merge`] does, and moves each value with its key.
pub fn merge_pairs<K: Element, V: Element>(
    device: &Device,
    (a_keys, a_values): (&(impl Input<K> + ?Sized), &(impl Input<V> + ?Sized)),
    (b_keys, b_values): (&(impl Input<K> + ?Sized), &(impl Input<V> + ?Sized)),
    (keys, values): (&mut (impl Output<K> + ?Sized), &mut (impl Output<V> + ?Sized)),
    less: impl Op<(K, K), bool>,
) -> Result<()> {
    require_same_length("merge_pairs", [("a_keys", a_keys.len()), ("a_values", a_values.len())])?;
    require_same_length("merge_pairs", [("b_keys", b_keys.len()), ("b_values", b_values.len())])?;
    require_length("merge_pairs", ("keys", keys.len()), a_keys.len().saturating_add(b_keys.len()))?;
    require_same_length("merge_pairs", [("keys", keys.len()), ("values", values.len())])?;
    let no_labels = device.allocate(0)?;
    let inputs = [(a_keys.view(), a_values.view()), (b_keys.view(), b_values.view())];
    merge_pass(device, None, (&no_labels, ALL_RUNS), inputs, &mut (keys.view_mut(), values.view_mut()), less)
}
