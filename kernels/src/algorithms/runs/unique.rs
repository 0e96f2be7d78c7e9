//! The first element of each run.

use crate::algorithms::count::Count;
use crate::algorithms::{labels, require_length};
use striate::{Result, prelude::*};

#[kernel(scalar)]
fn first_keys<K: Element>(t: Thread, key: &K, labels: &[u32], out: &mut [K]) {
    let i = t.index();
    if i == 0 || labels[i] != labels[i - 1] {
        out[labels[i] as usize] = *key;
    }
}

/// The first key of each of so many runs.
pub fn firsts<K: Element>(
    device: &Device,
    keys: View<'_, K>,
    labels: &Buffer<u32>,
    runs: usize,
) -> Result<Buffer<K>> {
    let mut out = device.allocate(runs)?;
    first_keys::launch(device, &keys, labels, &mut out.view_mut()).map(|()| out)
}

/// The same at the start of `out`, with their number in `count`.
pub fn firsts_into<K: Element>(
    device: &Device,
    keys: View<'_, K>,
    labels: &mut Buffer<u32>,
    mut out: ViewMut<'_, K>,
    count: ViewMut<'_, u32>,
) -> Result<()> {
    Count::Labels.write(device, labels, out.len(), count)?;
    first_keys::launch(device, &keys, labels, &mut out)
}

/// The first of each run of equal numbers, as [`Vec::dedup`] leaves. Sort them first to have each once.
///
/// It waits for the device, to learn how many there are.
pub fn unique<T: Number>(device: &Device, x: &(impl Input<T> + ?Sized)) -> Result<Buffer<T>> {
    device.require_blocking("use `unique_async`")?;
    let labels = labels::by_keys(device, x.view())?;
    firsts(device, x.view(), &labels, Count::Labels.read(&labels).wait()?)
}

/// [`unique`], without blocking.
pub async fn unique_async<T: Number>(device: &Device, x: &(impl Input<T> + ?Sized)) -> Result<Buffer<T>> {
    let labels = labels::by_keys(device, x.view())?;
    let runs = Count::Labels.read(&labels).await?;
    firsts(device, x.view(), &labels, runs)
}

/// [`unique`], into the start of `out`, with [their number](crate::algorithms#counts-on-the-device) in `count`.
pub fn unique_into<T: Number>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    count: &mut (impl Output<u32> + ?Sized),
) -> Result<()> {
    require_length("unique_into", ("count", count.len()), 1)?;
    firsts_into(device, x.view(), &mut labels::by_keys(device, x.view())?, out.view_mut(), count.view_mut())
}

/// [`unique`], for any elements. A run goes on while `same` is true of each element and the next.
pub fn unique_by<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    same: impl Op<(T, T), bool>,
) -> Result<Buffer<T>> {
    device.require_blocking("use `unique_by_async`")?;
    let labels = labels::by_sameness(device, x.view(), same)?;
    firsts(device, x.view(), &labels, Count::Labels.read(&labels).wait()?)
}

/// [`unique_by`], without blocking.
pub async fn unique_by_async<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    same: impl Op<(T, T), bool>,
) -> Result<Buffer<T>> {
    let labels = labels::by_sameness(device, x.view(), same)?;
    let runs = Count::Labels.read(&labels).await?;
    firsts(device, x.view(), &labels, runs)
}

/// [`unique_by`], into the start of `out`, with [their number](crate::algorithms#counts-on-the-device) in `count`.
pub fn unique_by_into<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    count: &mut (impl Output<u32> + ?Sized),
    same: impl Op<(T, T), bool>,
) -> Result<()> {
    require_length("unique_by_into", ("count", count.len()), 1)?;
    let mut labels = labels::by_sameness(device, x.view(), same)?;
    firsts_into(device, x.view(), &mut labels, out.view_mut(), count.view_mut())
}
