//! Selection by sampling, after Floyd and Rivest.
//!
//! A round sorts a sample, and takes from it two pivots that very likely have the wanted element between them. One pass of the radix
//! sort then parts the elements round those, and the next round has about a tenth of them.

use super::{SortOrder, lower_bound, sort_by, sort_pairs_with};
use std::ops::Range;
use striate::{Error, Pending, Result, prelude::*};

const SAMPLES: usize = 1024;

/// How far each pivot is, among the samples, from where the element is expected: three standard deviations, or more.
const MARGIN: usize = 48;

/// So few elements are sorted.
const FEW: usize = 4 * SAMPLES;

/// Takes one from each equal stretch, at places that do not fall in step with a pattern in `x`.
#[kernel(scalar)]
fn take_samples<T: Element>(t: Thread, x: &[T], sample: &mut T) {
    let i = t.index() as u32;
    let stretch = x.len() as u32 / t.count() as u32;
    *sample = x[(i * stretch + (i.wrapping_mul(0x9e37_79b9) >> 8) % stretch) as usize];
}

/// The parts are: below the first pivot, equal to it, between the two, equal to the last, and above that.
#[kernel(scalar)]
fn classify<T: Element>(less: impl Fn(T, T) -> bool, pivots: &[T], x: &T, part: &mut u32) {
    let low = pivots[0];
    let high = pivots[pivots.len() - 1];
    let is_above_low = less(low, *x);
    *part = u32::from(!less(*x, low))
        + u32::from(is_above_low)
        + u32::from(is_above_low & !less(*x, high))
        + u32::from(less(high, *x));
}

struct Selection<'a, T: Element, F> {
    device: &'a Device,
    keys: ViewMut<'a, T>,
    n: usize,
    less: F,
    /// The elements that are not yet on their side of the `n`th. It is empty once all are.
    open: Range<usize>,
    /// Whether the last round gained little. A sort then bounds the work, whatever the elements and the comparison.
    has_stalled: bool,
}

impl<'a, T: Element, F: Op<(T, T), bool>> Selection<'a, T, F> {
    fn new(device: &'a Device, keys: ViewMut<'a, T>, n: usize, less: F) -> Result<Self> {
        let len = keys.len();
        if n >= len {
            return Err(Error::out_of_range(format!("`nth_element` cannot find element {n} of {len}")));
        }
        Ok(Self { device, keys, n, less, open: 0..len, has_stalled: false })
    }

    /// Queues a round, and sends for where its parts end. The last round sorts what is left, and gives nothing.
    fn round(&mut self) -> Result<Option<Pending<Vec<u32>>>> {
        let Self { device, less, .. } = *self;
        let mut keys = self.keys.slice_mut(self.open.clone())?;
        if keys.len() <= FEW || self.has_stalled {
            return sort_by(device, &mut keys, less).map(|()| None);
        }
        let mut samples = device.allocate(SAMPLES)?;
        take_samples::launch(device, &keys, &mut samples)?;
        sort_by(device, &mut samples.view_mut(), less)?;
        let expected = ((self.n - self.open.start) as u64 * SAMPLES as u64 / keys.len() as u64) as usize;
        let pivots = samples.slice(expected.saturating_sub(MARGIN)..SAMPLES.min(expected + MARGIN + 1))?;
        let mut parts = device.allocate(keys.len())?;
        classify::launch(device, less, &pivots, &keys, &mut parts)?;
        sort_pairs_with(device, &mut parts, &mut keys, SortOrder::ASCENDING.bits(0..3))?;
        ends_of_parts(device, &parts).map(Some)
    }

    /// Keeps to the part that has the element.
    fn narrow(&mut self, ends: &[u32]) {
        let Range { start, end } = self.open;
        let part = ends.partition_point(|&end| start + end as usize <= self.n);
        let first = ends[..part].last().map_or(start, |&end| start + end as usize);
        let is_equal_to_pivot = part % 2 == 1;
        let end =
            if is_equal_to_pivot { first } else { ends.get(part).map_or(end, |&end| start + end as usize) };
        self.has_stalled = end - first > self.open.len() / 4 * 3;
        self.open = first..end;
    }
}

/// Sends for the end of each but the last.
#[inline]
fn ends_of_parts(device: &Device, parts: &Buffer<u32>) -> Result<Pending<Vec<u32>>> {
    let mut ends = device.allocate(4)?;
    lower_bound(device, parts, &device.upload(&[1, 2, 3, 4])?, &mut ends, op!(|a: u32, b: u32| a < b))?;
    Ok(ends.to_vec_async())
}

/// Moves the elements so that `keys[n]` is what a sort would put there, none before it is greater, and none after it is less.
///
/// `less` must be a strict weak order, as for [`sort_by`]. The work is linear, but for elements so contrived that it falls back on
/// a sort. It waits for the device, about once for each digit that the length has past the third.
pub fn nth_element<T: Element>(
    device: &Device,
    keys: &mut (impl Output<T> + ?Sized),
    n: usize,
    less: impl Op<(T, T), bool>,
) -> Result<()> {
    device.require_blocking("use `nth_element_async`")?;
    let mut selection = Selection::new(device, keys.view_mut(), n, less)?;
    while let Some(ends) = selection.round()? {
        selection.narrow(&ends.wait()?);
    }
    Ok(())
}

/// [`nth_element`], without blocking.
pub async fn nth_element_async<T: Element>(
    device: &Device,
    keys: &mut (impl Output<T> + ?Sized),
    n: usize,
    less: impl Op<(T, T), bool>,
) -> Result<()> {
    let mut selection = Selection::new(device, keys.view_mut(), n, less)?;
    while let Some(ends) = selection.round()? {
        selection.narrow(&ends.await?);
    }
    Ok(())
}
