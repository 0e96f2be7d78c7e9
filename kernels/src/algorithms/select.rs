//! The elements that pass a test, in order. Blocks count theirs, and then write them from where the counts say.

use super::count::Count;
use super::scan::counts_to_starts;
use super::{is_cpu, require_length};
use striate::{Pending, Result, prelude::*};

/// The threads in a block and the neighbouring elements for each, on the CPU and on a GPU.
const SERIAL: [usize; 2] = [1, 1 << 14];
const PARALLEL: [usize; 2] = [128, 8];

/// How many of this thread's elements give `wanted`, and where they begin.
#[kernel]
fn own_count<T: Copy>(
    b: Block,
    items: usize,
    keep: impl Fn(T) -> bool,
    wanted: bool,
    x: &[T],
) -> (u32, usize) {
    let first = x.len().min((b.index() * b.size() + b.thread()) * items);
    let own = &x[first..x.len().min(first + items)];
    (own.iter().fold(0, |count, &element| count + u32::from(keep(element) == wanted)), first)
}

#[kernel(block = BLOCK, scalar)]
fn count<const BLOCK: usize, const ITEMS: usize, T: Element>(
    b: Block,
    keep: impl Fn(T) -> bool,
    x: &[T],
    counts: &mut [u32],
) {
    let total = b.reduce(own_count(b, ITEMS, keep, true, x).0, |p, q| p + q);
    if b.thread() == 0 {
        counts[b.index()] = total;
    }
}

/// `starts` has how many elements pass before each block, and at its end how many in all.
#[kernel(block = BLOCK, scalar)]
fn compact<const BLOCK: usize, const ITEMS: usize, T: Element>(
    b: Block,
    keep: impl Fn(T) -> bool,
    wanted: bool,
    starts: &[u32],
    x: &[T],
    out: &mut [T],
) {
    let start = |block: usize| {
        // The end of the last block may be 2³².
        let before = (block as u32).saturating_mul((BLOCK * ITEMS) as u32).min(x.len() as u32);
        if wanted { starts[block] } else { before - starts[block] }
    };
    let (count, mut from) = match BLOCK {
        1 => (start(b.index() + 1) - start(b.index()), b.index() * ITEMS),
        _ => own_count(b, ITEMS, &keep, wanted, x),
    };
    let mut to = b.exclusive_scan(count, start(b.index()), |p, q| p + q);
    let end = to + count;
    // Each element is written, and those that fail are overwritten, so there is no branch to mispredict.
    while to < end {
        out[to as usize] = x[from];
        to += u32::from(keep(x[from]) == wanted);
        from += 1;
    }
}

/// Some elements that have been put to a test.
struct Counted<'a, T: Element, F> {
    device: &'a Device,
    x: View<'a, T>,
    keep: F,
    /// As [`compact`] takes them.
    starts: Buffer<u32>,
}

impl<'a, T: Element, F: Op<(T,), bool>> Counted<'a, T, F> {
    fn new(device: &'a Device, x: View<'a, T>, keep: F) -> Result<Self> {
        let serial = is_cpu(device);
        let blocks = x.len().div_ceil(if serial { SERIAL } else { PARALLEL }.iter().product());
        // No block writes the last, which the scan reads.
        let (mut starts, count) = (device.zeros(blocks + 1)?, count::blocks(blocks));
        match serial {
            true => count.launch::<{ SERIAL[0] }, { SERIAL[1] }, T>(device, keep, &x, &mut starts)?,
            false => count.launch::<{ PARALLEL[0] }, { PARALLEL[1] }, T>(device, keep, &x, &mut starts)?,
        }
        counts_to_starts(device, &mut starts)?;
        Ok(Self { device, x, keep, starts })
    }

    /// How many passed.
    fn kept(&self) -> Pending<usize> {
        Count::Last.read(&self.starts)
    }

    /// Writes the elements for which the test gave `wanted` to the start of `out`.
    fn write(&self, wanted: bool, out: &mut ViewMut<'_, T>) -> Result<()> {
        let (&Self { device, keep, .. }, Self { x, starts, .. }) = (self, self);
        let compact = compact::blocks(starts.len() - 1);
        match is_cpu(device) {
            true => compact.launch::<{ SERIAL[0] }, { SERIAL[1] }, T>(device, keep, wanted, starts, x, out),
            false => {
                compact.launch::<{ PARALLEL[0] }, { PARALLEL[1] }, T>(device, keep, wanted, starts, x, out)
            }
        }
    }

    /// Those elements, of which there are `len`.
    fn gather(&self, wanted: bool, len: usize) -> Result<Buffer<T>> {
        let mut out = self.device.allocate(len)?;
        self.write(wanted, &mut out.view_mut()).map(|()| out)
    }

    /// Those that passed, of which there are so many, and the others.
    fn split(&self, kept: usize) -> Result<(Buffer<T>, Buffer<T>)> {
        Ok((self.gather(true, kept)?, self.gather(false, self.x.len() - kept)?))
    }
}

/// The elements that `keep` is true of, in order. It waits for the device, to learn how many there are.
pub fn select<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    keep: impl Op<(T,), bool>,
) -> Result<Buffer<T>> {
    device.require_blocking("use `select_async`")?;
    let counted = Counted::new(device, x.view(), keep)?;
    counted.gather(true, counted.kept().wait()?)
}

/// [`select`], without blocking.
pub async fn select_async<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    keep: impl Op<(T,), bool>,
) -> Result<Buffer<T>> {
    let counted = Counted::new(device, x.view(), keep)?;
    counted.gather(true, counted.kept().await?)
}

/// [`select`], into the start of `out`, with [their number](super#counts-on-the-device) in `count`.
pub fn select_into<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    count: &mut (impl Output<u32> + ?Sized),
    keep: impl Op<(T,), bool>,
) -> Result<()> {
    require_length("select_into", ("count", count.len()), 1)?;
    let mut counted = Counted::new(device, x.view(), keep)?;
    Count::Last.write(device, &mut counted.starts, out.len(), count.view_mut())?;
    counted.write(true, &mut out.view_mut())
}

/// The elements that `keep` is true of, and then the others, each in order. It waits as [`select`] does.
pub fn partition<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    keep: impl Op<(T,), bool>,
) -> Result<(Buffer<T>, Buffer<T>)> {
    device.require_blocking("use `partition_async`")?;
    let counted = Counted::new(device, x.view(), keep)?;
    counted.split(counted.kept().wait()?)
}

/// [`partition`], without blocking.
pub async fn partition_async<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    keep: impl Op<(T,), bool>,
) -> Result<(Buffer<T>, Buffer<T>)> {
    let counted = Counted::new(device, x.view(), keep)?;
    counted.split(counted.kept().await?)
}

/// [`partition`], into the starts of `kept` and `others`, with [the number in each](super#counts-on-the-device) in the two
/// elements of `counts`.
pub fn partition_into<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    kept: &mut (impl Output<T> + ?Sized),
    others: &mut (impl Output<T> + ?Sized),
    counts: &mut (impl Output<u32> + ?Sized),
    keep: impl Op<(T,), bool>,
) -> Result<()> {
    require_length("partition_into", ("counts", counts.len()), 2)?;
    let mut counted = Counted::new(device, x.view(), keep)?;
    let mut counts = counts.view_mut();
    Count::Last.write(device, &mut counted.starts, kept.len(), counts.slice_mut(..1)?)?;
    Count::RestOf(x.len() as u32).write(device, &mut counted.starts, others.len(), counts.slice_mut(1..)?)?;
    counted.write(true, &mut kept.view_mut())?;
    counted.write(false, &mut others.view_mut())
}
