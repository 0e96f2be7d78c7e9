//! The value and the length of each run.

use super::unique::{firsts, firsts_into};
use crate::algorithms::count::Count;
use crate::algorithms::search::first_where;
use crate::algorithms::{labels, require_length, require_same_length};
use striate::{Result, prelude::*};

/// The last element of a run looks back for its start in steps that double, so a short run costs little.
#[kernel(scalar)]
fn measure_runs(t: Thread, labels: &[u32], lengths: &mut [u32]) {
    let last = t.index() as u32;
    let label = labels[t.index()];
    if t.index() + 1 < labels.len() && labels[t.index() + 1] == label {
        return;
    }
    let mut reach = 1u32;
    while reach <= last && labels[(last - reach) as usize] == label {
        reach = reach.saturating_add(reach);
    }
    let start = first_where((last + 1).saturating_sub(reach), last, |i| labels[i as usize] == label);
    lengths[label as usize] = last + 1 - start;
}

fn encode<T: Element>(
    device: &Device,
    x: View<'_, T>,
    labels: &Buffer<u32>,
    runs: usize,
) -> Result<(Buffer<T>, Buffer<u32>)> {
    let mut lengths = device.allocate(runs)?;
    measure_runs::over(labels.len()).launch(device, labels, &mut lengths.view_mut())?;
    Ok((firsts(device, x, labels, runs)?, lengths))
}

/// For each run of equal numbers, its first and its length. It waits for the device, to learn how many runs there are.
pub fn run_length_encode<T: Number>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
) -> Result<(Buffer<T>, Buffer<u32>)> {
    device.require_blocking("use `run_length_encode_async`")?;
    let labels = labels::by_keys(device, x.view())?;
    encode(device, x.view(), &labels, Count::Labels.read(&labels).wait()?)
}

/// [`run_length_encode`], without blocking.
pub async fn run_length_encode_async<T: Number>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
) -> Result<(Buffer<T>, Buffer<u32>)> {
    let labels = labels::by_keys(device, x.view())?;
    let runs = Count::Labels.read(&labels).await?;
    encode(device, x.view(), &labels, runs)
}

/// [`run_length_encode`], into the starts of `values` and `lengths`, which must be equally long, with
/// [the number of runs](crate::algorithms#counts-on-the-device) in `count`.
pub fn run_length_encode_into<T: Number>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    values: &mut (impl Output<T> + ?Sized),
    lengths: &mut (impl Output<u32> + ?Sized),
    count: &mut (impl Output<u32> + ?Sized),
) -> Result<()> {
    require_same_length("run_length_encode_into", [("values", values.len()), ("lengths", lengths.len())])?;
    require_length("run_length_encode_into", ("count", count.len()), 1)?;
    let mut labels = labels::by_keys(device, x.view())?;
    firsts_into(device, x.view(), &mut labels, values.view_mut(), count.view_mut())?;
    measure_runs::over(labels.len()).launch(device, &labels, &mut lengths.view_mut())
}
