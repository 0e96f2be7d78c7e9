//! Schedules the threads of one block, and carries out the instructions at which they meet.

use crate::matrix;
use crate::program::{Action, Slot};
use crate::thread::{Stop, Thread};
use crate::variable::SharedMemory;
use crate::{Cause, Failure, Kernel, Launch, Memory};

/// The number of threads in a full warp.
pub(crate) const WARP_SIZE: usize = 32;

/// The state of a block, which serves each block of a launch in turn.
pub(crate) struct Block<'k> {
    kernel: &'k Kernel,
    launch: &'k Launch,
    /// Whether the kernel has an instruction that waits for other threads.
    cooperates: bool,
    /// One for each position if the threads cooperate. Otherwise each runs to its end, so one serves for all.
    threads: Vec<Thread<'k>>,
    /// Where each of `threads` last stopped.
    stops: Vec<Stop>,
    shared: SharedMemory,
    /// Whether the next block starts with its last thread. Blocks take turns, so that a grid runs each
    /// stretch between barriers in both orders.
    starts_backwards: bool,
}

impl<'k> Block<'k> {
    pub(crate) fn new(kernel: &'k Kernel, launch: &'k Launch) -> Self {
        let cooperates = kernel.instructions.iter().any(|instruction| {
            matches!(
                instruction.action,
                Action::Barrier | Action::Shuffle(..) | Action::MatrixMultiplyAdd(..)
            )
        });
        let count = if cooperates { positions(launch.block).count() } else { 1 };
        Self {
            kernel,
            launch,
            cooperates,
            threads: (0..count).map(|_| Thread::new(kernel, launch)).collect(),
            stops: vec![Stop::Return; count],
            shared: SharedMemory::new(&kernel.shared),
            starts_backwards: false,
        }
    }

    /// Runs the block whose `%ctaid` is `block`.
    pub(crate) fn run(&mut self, block: [u32; 3], memory: &mut Memory) -> Result<(), Failure> {
        self.shared.restart();
        if self.cooperates { self.run_together(block, memory) } else { self.run_apart(block, memory) }
    }

    fn run_apart(&mut self, block: [u32; 3], memory: &mut Memory) -> Result<(), Failure> {
        let thread = &mut self.threads[0];
        for position in positions(self.launch.block) {
            thread.restart(block, position, self.launch.step_limit);
            thread.run(memory, &mut self.shared).map_err(|cause| thread.failure(cause))?;
        }
        Ok(())
    }

    fn run_together(&mut self, block: [u32; 3], memory: &mut Memory) -> Result<(), Failure> {
        for (thread, position) in self.threads.iter_mut().zip(positions(self.launch.block)) {
            thread.restart(block, position, self.launch.step_limit);
        }
        self.stops.fill(Stop::Return);
        let mut backwards = self.starts_backwards;
        self.starts_backwards = !backwards;
        loop {
            for warp in order(self.threads.len().div_ceil(WARP_SIZE), backwards) {
                self.run_warp(warp, backwards, memory)?;
            }
            let Some(waiting) = self.stops.iter().position(|stop| matches!(stop, Stop::Barrier(_))) else {
                return Ok(());
            };
            if let Some(absent) = absentee(&self.threads, &self.stops, waiting) {
                return Err(self.threads[waiting].failure(Cause::DivergentBarrier { absent }));
            }
            self.threads.iter_mut().for_each(Thread::pass_barrier);
            backwards = !backwards;
        }
    }

    /// Runs a warp through its shuffles, until each of its threads has exited or waits at a barrier. No
    /// other warp runs meanwhile, so a shuffle cannot stand in for a missing barrier between warps.
    fn run_warp(&mut self, warp: usize, backwards: bool, memory: &mut Memory) -> Result<(), Failure> {
        let lanes = warp * WARP_SIZE..self.threads.len().min((warp + 1) * WARP_SIZE);
        let threads = &mut self.threads[lanes.clone()];
        let stops = &mut self.stops[lanes];
        loop {
            for lane in order(threads.len(), backwards) {
                if stops[lane] == Stop::Exit {
                    continue;
                }
                let thread = &mut threads[lane];
                stops[lane] = thread.run(memory, &mut self.shared).map_err(|cause| thread.failure(cause))?;
            }
            let first_shuffle = stops.iter().enumerate().find_map(|(lane, &stop)| match stop {
                Stop::Warp(index) => Some((lane, index)),
                Stop::Return | Stop::Exit | Stop::Barrier(_) => None,
            });
            let Some((waiting, index)) = first_shuffle else { return Ok(()) };
            if threads.len() < WARP_SIZE {
                return Err(threads[waiting].failure(Cause::PartialWarp { threads: threads.len() }));
            }
            if let Some(absent) = absentee(threads, stops, waiting) {
                return Err(threads[waiting].failure(Cause::DivergentShuffle { absent }));
            }
            match &self.kernel.instructions[index].action {
                Action::MatrixMultiplyAdd(widen, results, sources) => {
                    // Unlike a shuffle, it is undefined if any thread of the warp has exited.
                    if let Some(exited) = stops.iter().position(|&stop| stop == Stop::Exit) {
                        let absent = threads[exited].position();
                        return Err(threads[waiting].failure(Cause::DivergentShuffle { absent }));
                    }
                    multiply(threads, *widen, *results, sources)?;
                }
                action => shuffle(threads, stops, action)?,
            }
        }
    }
}

/// Carries out the shuffle at which a full warp waits. What it takes from a thread that has exited is undefined.
fn shuffle(warp: &mut [Thread], stops: &[Stop], action: &Action) -> Result<(), Failure> {
    let Action::Shuffle(destination, [value, lane]) = *action else {
        unreachable!("the warp is at a shuffle")
    };
    let read = |thread: &Thread, slot| thread.read(slot).map_err(|cause| thread.failure(cause));
    // Every value is read before any is written, since the destination may be the source.
    let mut values = [u32::from_ne_bytes([Memory::POISON; 4]).into(); WARP_SIZE];
    let present = || (0..WARP_SIZE).filter(|&lane| stops[lane] != Stop::Exit);
    for lane in present() {
        values[lane] = read(&warp[lane], value)?;
    }
    for own in present() {
        let thread = &mut warp[own];
        // Only the low five bits of the lane count.
        let source = read(thread, lane)? as usize % WARP_SIZE;
        thread.finish_with_warp([(destination, values[source])]);
    }
    Ok(())
}

/// Carries out the `mma` at which a full warp waits.
fn multiply(
    warp: &mut [Thread],
    widen: fn(u64) -> u64,
    results: [Slot; 4],
    sources: &[Slot; matrix::SOURCES],
) -> Result<(), Failure> {
    let mut fragments = [[0; matrix::SOURCES]; WARP_SIZE];
    for (thread, fragment) in warp.iter().zip(&mut fragments) {
        for (bits, &slot) in fragment.iter_mut().zip(sources) {
            *bits = thread.read(slot).map_err(|cause| thread.failure(cause))?;
        }
    }
    for (thread, sums) in warp.iter_mut().zip(matrix::multiply_add(widen, &fragments)) {
        thread.finish_with_warp(results.into_iter().zip(sums));
    }
    Ok(())
}

/// The `%tid` of the first thread that did not stop where the one at index `waiting` did.
///
/// A GPU does not wait for a thread that has ended in either way. Here only `exit` excuses one, so that a stray `ret` is found.
fn absentee(threads: &[Thread], stops: &[Stop], waiting: usize) -> Option<[u32; 3]> {
    stops
        .iter()
        .position(|&stop| stop != stops[waiting] && stop != Stop::Exit)
        .map(|index| threads[index].position())
}

/// The indices below `count`, in one direction or the other.
fn order(count: usize, backwards: bool) -> impl Iterator<Item = usize> {
    (0..count).map(move |index| if backwards { count - 1 - index } else { index })
}

/// Every position within `extents`, with x changing fastest.
pub(crate) fn positions([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
