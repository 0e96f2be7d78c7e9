//! A GPU's queues: every command goes to the driver through here, and here it is known how far each queue has got.

use super::pace::{Batch, FULL};
use super::{Access, Driver, Load, Mark, Memory, Rules, wait};
use crate::base::{Instant, error, lock};
use crate::{Error, Result};
use smallvec::SmallVec;
use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};
use std::thread::LocalKey;

/// With more than this weight submitted and not done, the next command waits.
const MOST_IN_FLIGHT: usize = 2 * FULL + FULL / 2;

/// The least weight of a submission, to a driver that keeps memory for each.
const LIGHTEST: usize = FULL / 16;

/// A GPU with so many batches has enough to do.
const BUSY: usize = 3;

thread_local! {
    /// The address of the timeline for which this thread is in [`Timeline::holding`], or zero.
    static HOLDING: Cell<usize> = const { Cell::new(0) };
    /// The same for one whose driver it is calling with a lock held.
    static CALLING: Cell<usize> = const { Cell::new(0) };
}

/// Marks, of which there is seldom more than one.
pub(super) type Marks = SmallVec<[Mark; 2]>;

pub(crate) struct Timeline {
    pub driver: Box<dyn Driver>,
    pub rules: Rules,
    tracks: Mutex<Vec<Track>>,
    #[cfg(not(target_family = "wasm"))]
    pub(super) watch: std::sync::Arc<wait::Watch>,
}

/// One queue's state.
#[derive(Default)]
struct Track {
    /// The serial numbers of the last submission, and of the last that is known to be done.
    submitted: u64,
    reached: u64,
    batch: Batch,
    /// The submissions between the two, with their weights and times.
    in_flight: VecDeque<(Batch, usize, Instant)>,
    /// Whether the next command should first ask how far the queue has got.
    is_look_due: bool,
    /// Whether no handle has it, so that it can be given out again.
    is_vacant: bool,
}

impl Timeline {
    pub fn new(driver: Box<dyn Driver>) -> Self {
        Self {
            rules: driver.rules(),
            driver,
            tracks: Mutex::new(vec![Track::default()]),
            #[cfg(not(target_family = "wasm"))]
            watch: Default::default(),
        }
    }

    /// The number of another queue; or zero, if the GPU has only one.
    pub fn open_queue(&self) -> Result<usize> {
        let mut tracks = self.tracks()?;
        if let Some(queue) = tracks.iter().position(|track| track.is_vacant) {
            tracks[queue].is_vacant = false;
            return Ok(queue);
        } else if !self.driver.add_queue()? {
            return Ok(0);
        }
        let queue = tracks.len();
        tracks.push(Track::default());
        // No uses were noted while there was one queue.
        let so_far = self.submit(0, &mut tracks[0])?;
        if so_far.serial > tracks[0].reached {
            self.driver.follow(queue, so_far)?;
        }
        Ok(queue)
    }

    pub fn close_queue(&self, queue: usize) {
        if queue != 0 {
            lock(&self.tracks)[queue].is_vacant = true;
        }
    }

    /// Has `record` give the driver one command, and gives the mark at which it will be done.
    ///
    /// It waits only if the driver has no memory to record it, until that of earlier work comes free.
    pub fn command<'m, T>(
        &self,
        queue: usize,
        uses: impl IntoIterator<Item = (&'m Memory, Access)>,
        load: Load<'_>,
        record: impl Fn(&dyn Driver) -> Result<T>,
    ) -> Result<(T, Mark)> {
        let uses = SmallVec::<[_; 8]>::from_iter(uses);
        let mut result = None;
        let mut record = |driver: &dyn Driver| record(driver).map(|made| result = Some(made));
        let mark = match self.try_command(queue, &uses, load, &mut record) {
            Err(Error::OutOfMemory { .. }) if wait::is_possible() => {
                self.wait_until_idle()?;
                self.try_command(queue, &uses, load, &mut record)
            }
            outcome => outcome,
        }?;
        Ok((result.expect("a command that has a mark was recorded"), mark))
    }

    fn try_command(
        &self,
        queue: usize,
        uses: &[(&Memory, Access)],
        load: Load<'_>,
        record: &mut dyn FnMut(&dyn Driver) -> Result<()>,
    ) -> Result<Mark> {
        let mut tracks = self.tracks()?;
        let has_others = tracks.len() > 1;
        for &(memory, access) in uses.iter().filter(|_| has_others) {
            let uses = lock(memory.uses());
            let mut open =
                uses.conflicts(queue, access).filter(|mark| mark.serial > tracks[mark.queue].reached);
            open.try_for_each(|mark| self.driver.follow(queue, mark))?;
        }
        let track = &mut tracks[queue];
        let share = track.batch.share(load, &self.rules);
        if track.batch.is_too_full_for(&share) {
            self.submit(queue, track)?;
        }
        self.marking(&CALLING, || record(&*self.driver))?;
        track.batch.add(share);
        let mark = Mark { queue, serial: track.submitted + 1 };

        // The application's own work on shared memory would overtake what is held back.
        let is_awaited = self.rules.batches
            && HOLDING.get() != self.address()
            && uses.iter().any(|(memory, _)| memory.is_shared());
        let is_worth_starting = track.batch.is_worth_starting();
        track.is_look_due |= is_worth_starting;
        if has_others
            || is_awaited
            || track.batch.is_full()
            || (is_worth_starting && track.in_flight.len() < BUSY)
        {
            self.submit(queue, track)?;
        }
        uses.iter()
            .filter(|_| has_others)
            .for_each(|&(memory, access)| lock(memory.uses()).note(mark, access));
        Ok(mark)
    }

    /// Gives the mark at the end of a queue's work.
    fn submit(&self, queue: usize, track: &mut Track) -> Result<Mark> {
        if track.batch.weight > 0 {
            self.marking(&CALLING, || self.driver.submit(Mark { queue, serial: track.submitted + 1 }))?;
            let batch = std::mem::take(&mut track.batch);
            let weight = batch.weight.max(if self.rules.batches { LIGHTEST } else { 0 });
            track.in_flight.push_back((batch, weight, Instant::now()));
            track.submitted += 1;
            track.is_look_due = true;
        }
        Ok(Mark { queue, serial: track.submitted })
    }

    /// Submits what each queue has, and gives the marks at their ends.
    pub(super) fn flush(&self) -> Result<Marks> {
        self.driver.require_alive()?;
        self.tracks()?.iter_mut().enumerate().map(|(queue, track)| self.submit(queue, track)).collect()
    }

    /// Makes sure that a mark will be reached.
    pub(super) fn flush_to(&self, mark: Mark) -> Result<()> {
        let track = &mut self.tracks()?[mark.queue];
        if mark.serial > track.submitted { self.submit(mark.queue, track).map(drop) } else { Ok(()) }
    }

    /// Runs `work`, and batches what this thread queues on shared memory meanwhile as any other work is.
    pub(super) fn holding<T>(&self, work: impl FnOnce() -> T) -> T {
        self.marking(&HOLDING, work)
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn marking<T>(&self, mark: &'static LocalKey<Cell<usize>>, work: impl FnOnce() -> T) -> T {
        struct Restore(&'static LocalKey<Cell<usize>>, usize);
        impl Drop for Restore {
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }
        let _restore = Restore(mark, mark.replace(self.address()));
        work()
    }

    /// Refuses a call from a callback of the application's that the driver runs within a call of ours, whose locks are held.
    pub fn require_no_callback(&self) -> Result<()> {
        match CALLING.get() == self.address() {
            true => Err(error!(
                Unsupported,
                "a device cannot be used within one of wgpu's callbacks; have that wake a task or send a message"
            )),
            false => Ok(()),
        }
    }

    fn tracks(&self) -> Result<MutexGuard<'_, Vec<Track>>> {
        self.require_no_callback().map(|()| lock(&self.tracks))
    }

    /// Whether a mark was reached when the driver was last asked.
    pub(super) fn is_known_reached(&self, mark: Mark) -> bool {
        lock(&self.tracks)[mark.queue].reached >= mark.serial
    }

    /// Whether a submitted mark has been reached by now.
    pub(super) fn is_reached(&self, mark: Mark) -> Result<bool> {
        self.driver.require_alive()?;
        self.require_no_callback()?;
        Ok(self.is_known_reached(mark) || self.look(mark.queue)? >= mark.serial)
    }

    /// Asks the driver how far a queue has got.
    fn look(&self, queue: usize) -> Result<u64> {
        let reached = self.driver.progress(queue)?;
        let track = &mut self.tracks()?[queue];
        while track.reached < reached
            && let Some((batch, _, submitted)) = track.in_flight.pop_front()
        {
            batch.took(submitted.elapsed().as_secs_f32());
            track.reached += 1;
        }
        Ok(track.reached)
    }

    /// Bounds the memory that queued work takes, by waiting while a queue is far behind. It comes before a command, with
    /// no lock held. A browser cannot wait, and sets no bound.
    pub(super) fn admit(&self, queue: usize) -> Result<()> {
        if !std::mem::take(&mut self.tracks()?[queue].is_look_due) {
            return Ok(());
        }
        self.look(queue)?;
        let behind = {
            let track = &lock(&self.tracks)[queue];
            let mut ahead = 0;
            let fitting = track.in_flight.iter().rev().take_while(|(_, weight, _)| {
                ahead += weight;
                ahead <= MOST_IN_FLIGHT
            });
            Mark { queue, serial: track.submitted - fitting.count() as u64 }
        };
        if wait::is_possible() { self.wait_for(&[behind]) } else { Ok(()) }
    }

    /// How many submissions a queue has made.
    pub fn submissions(&self, queue: usize) -> u64 {
        lock(&self.tracks)[queue].submitted
    }
}
