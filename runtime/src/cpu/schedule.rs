//! Decides which thread runs which items. Nothing here allocates.

use super::gang::MOST_LANES;
use super::{Batch, Cpu, Outcome, Traits};
use crate::launch::Launch;
use rayon::prelude::*;
use std::ops::Range;
use std::time::{Duration, Instant};

/// A launch with no loop and up to this many statements in all is over in microseconds.
const SMALL_WORK: usize = 1 << 18;

/// Work that would take longer than this on one thread is worth waking others for.
const WORTH_SHARING: Duration = Duration::from_micros(100);

/// A shorter measurement says more about the clock and the cache than about the kernel.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(3);

/// Chunks for each thread, so that uneven items still share out well.
const CHUNKS_A_THREAD: usize = 16;

/// Rows shorter than this leave so many lanes idle that one scalar lane is quicker.
const SHORTEST_ROW: usize = 4;

impl Cpu {
    /// Runs a launch to its end, or to a fault.
    #[inline]
    pub(crate) fn run(self, launch: &mut Launch<'_>) -> Outcome {
        let (launch, program) = (&*launch, &launch.kernel.0.cpu);
        let Traits { size, has_loop, by_rows, .. } = program.traits;
        let level = if by_rows && launch.dimensions[0] < SHORTEST_ROW { Self::Scalar } else { self };
        // SAFETY: the launch is borrowed exclusively, and both callers below pass disjoint ranges of its items.
        let run = |items| program.run(level, &unsafe { Batch::new(launch, items) });
        if !has_loop && launch.count.saturating_mul(size) <= SMALL_WORK {
            return run(0..launch.count);
        }
        share(launch.count, &run)
    }
}

/// Starts on the calling thread, and calls in the pool once the rest promises to take long enough.
fn share(count: usize, run: &(dyn Fn(Range<usize>) -> Outcome + Sync)) -> Outcome {
    let threads = rayon::current_num_threads();
    if threads == 1 {
        return run(0..count);
    }
    let chunk = count.div_ceil(threads * CHUNKS_A_THREAD).next_multiple_of(MOST_LANES);
    let (start, mut done, mut step) = (Instant::now(), 0, MOST_LANES);
    while done < count {
        let end = count.min(done.saturating_add(step));
        run(done..end)?;
        (done, step) = (end, chunk.min(4 * step));
        let elapsed = start.elapsed();
        let remaining = elapsed.as_secs_f64() * (count - done) as f64 / done as f64;
        if elapsed > SHORTEST_SAMPLE && remaining > WORTH_SHARING.as_secs_f64() {
            let starts = (done..count).into_par_iter().step_by(chunk).with_max_len(1);
            return starts.try_for_each(|start| run(start..count.min(start.saturating_add(chunk))));
        }
    }
    Ok(())
}
