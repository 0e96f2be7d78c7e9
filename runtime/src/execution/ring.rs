//! The fault records that a GPU's launches write to, and the tickets that wait for them.
//!
//! Tickets are numbered, and each has the record of its number. Those lie in *segments* of memory, which are used in turn.

use super::fault::{Backlog, FaultStatus, Ticket};
use super::pool::Pool;
use super::print_log::PrintLog;
use super::program::Program;
use super::timeline::Marks;
use super::{Access, Contents, Load, Mark, Memory, Opaque, Region, wait};
use crate::base::error;
use crate::code::{count_too_high, describe};
use crate::{Error, Kernel, Result};
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::panic::Location;
use std::sync::Arc;
use striate_compiler::back::bindings::LOOP_CUT_SHORT;
use striate_compiler::back::layout::FAULT_WORDS;
use striate_compiler::ir::SiteId;
use striate_compiler::limits::QUOTED_WORDS;

/// Each record has room for what a fault quotes.
const RECORD_WORDS: usize = FAULT_WORDS + QUOTED_WORDS;
const RECORD_BYTES: usize = 4 * RECORD_WORDS;

/// The records in a segment, if a binding holds so many. A queue has fewer launches than this in flight.
const SEGMENT_RECORDS: usize = 4096;

/// What the error of a record would need.
pub(super) enum Facts {
    Dispatch {
        program: Arc<Program>,
        /// The length of each argument.
        lengths: SmallVec<[usize; 6]>,
        /// The launch's number for the first item.
        first: usize,
    },
    /// The test of an indirect launch's count.
    Count { kernel: &'static Kernel, place: &'static Location<'static>, most: usize },
    /// What a launch printed. Nothing claims this record.
    Printed(Box<PrintLog>),
}

struct Entry {
    ticket: Ticket,
    /// What it depends on. Each is resolved, or earlier in the ring.
    earlier: [FaultStatus; 2],
    /// Those of its record, unless it only joins those.
    facts: Option<Facts>,
}

/// Records on their way to the host.
struct Collection {
    download: Opaque,
    mark: Mark,
    records: usize,
}

/// The words of some segments that are not zero if a launch has faulted.
pub(super) type Claims = Vec<(Arc<Memory>, Vec<u32>)>;

pub(super) struct Ring {
    /// The pending tickets, and the number of the first.
    entries: VecDeque<Entry>,
    first: u64,
    /// How many of them have their records in `collections`.
    collected: usize,
    collections: VecDeque<Collection>,
    /// The segment of `first`, and those that follow.
    segments: VecDeque<Arc<Memory>>,
    /// One whose tickets are all resolved.
    spare: Option<Arc<Memory>>,
    segment_records: usize,
    /// How many of the entries have a print log.
    pub print_logs: usize,
    /// Faults for `sync` to report, unless a read gets to them first. What neither does goes to stderr in the end.
    backlog: Backlog,
    pool: Arc<Pool>,
}

impl Ring {
    /// Two segments are allocated with the device, so that full memory keeps no launch from running.
    pub fn new(pool: &Arc<Pool>) -> Result<Self> {
        let bytes = pool.timeline.rules.limits.max_binding_bytes.min(SEGMENT_RECORDS * RECORD_BYTES);
        let segment = || pool.allocate(0, bytes, Contents::Zeros).map(Arc::new);
        Ok(Self {
            entries: VecDeque::new(),
            first: 0,
            collected: 0,
            collections: VecDeque::new(),
            segments: [segment()?].into(),
            spare: Some(segment()?),
            segment_records: bytes / RECORD_BYTES,
            print_logs: 0,
            backlog: Backlog::default(),
            pool: pool.clone(),
        })
    }

    /// The segment and the record there of the entry at a position.
    fn locate(&self, position: usize) -> (usize, usize) {
        let record = (self.first % self.segment_records as u64) as usize + position;
        (record / self.segment_records, record % self.segment_records)
    }

    pub fn with_record(
        &mut self,
        queue: usize,
        earlier: &FaultStatus,
        facts: Facts,
        command: impl FnOnce(&Memory, usize) -> Result<()>,
    ) -> Result<Ticket> {
        let (segment, record) = self.make_room(queue)?;
        command(&self.segments[segment], record * RECORD_WORDS)?;
        self.print_logs += usize::from(matches!(facts, Facts::Printed(_)));
        Ok(self.push([earlier.clone(), None], Some(facts)))
    }

    pub fn join(&mut self, queue: usize, first: Ticket, second: Ticket) -> Result<Ticket> {
        self.make_room(queue)?;
        Ok(self.push([Some(first), Some(second)], None))
    }

    /// Locates the next record. At the start of a segment, it sends for those of the last.
    fn make_room(&mut self, queue: usize) -> Result<(usize, usize)> {
        if self.locate(self.entries.len()).1 == 0 {
            self.resolve();
            self.collect(queue)?;
        }
        let (segment, record) = self.locate(self.entries.len());
        if segment == self.segments.len() {
            let clean = self.clean_segment(queue)?;
            self.segments.push_back(clean);
        }
        Ok((segment, record))
    }

    /// The spare one, unless the GPU is far behind or a guard is about to look at that.
    fn clean_segment(&mut self, queue: usize) -> Result<Arc<Memory>> {
        let bytes = self.segment_records * RECORD_BYTES;
        let Some(spare) = self.spare.take().filter(|spare| Arc::strong_count(spare) == 1) else {
            return self.pool.allocate(queue, bytes, Contents::Zeros).map(Arc::new);
        };
        let uses = [(&*spare, Access::Write)];
        self.pool
            .timeline
            .command(queue, uses, Load::Transfer(bytes), |driver| driver.clear(queue, spare.whole()))?;
        Ok(spare)
    }

    fn push(&mut self, earlier: [FaultStatus; 2], facts: Option<Facts>) -> Ticket {
        let ticket = Ticket::pending(self.first + self.entries.len() as u64);
        self.entries.push_back(Entry { ticket: ticket.clone(), earlier, facts });
        ticket
    }

    /// Sends for the records of all pending tickets, and gives the marks at which they will be here.
    pub fn collect(&mut self, queue: usize) -> Result<Marks> {
        let records = self.entries.len() - self.collected;
        if records > 0 {
            for entry in self.entries.range_mut(self.collected..) {
                if let Some(Facts::Printed(print_log)) = &mut entry.facts {
                    print_log.send_for(&self.pool.timeline, queue)?;
                }
            }
            let (segment, record) = self.locate(self.collected);
            let memory = &*self.segments[segment];
            let offset = record * RECORD_BYTES;
            let bytes = records * RECORD_BYTES;
            // As a write, it follows the launches of every queue.
            let (download, mark) = self.pool.timeline.command(
                queue,
                [(memory, Access::Write)],
                Load::Transfer(bytes),
                |driver| driver.download(queue, Region { memory, offset, bytes }),
            )?;
            self.collections.push_back(Collection { download, mark, records });
            self.collected += records;
        }
        Ok(self.collections.iter().map(|collection| collection.mark).collect())
    }

    /// Resolves the tickets whose records are known to be here. If those cannot be read, that is each ticket's fault.
    pub fn resolve(&mut self) {
        let timeline = self.pool.timeline.clone();
        while let Some(Collection { download, records, .. }) =
            self.collections.pop_front_if(|collection| timeline.is_known_reached(collection.mark))
        {
            let mut found = vec![[0u32; RECORD_WORDS]; records];
            let read = timeline.driver.take(download, bytemuck::cast_slice_mut(&mut found));
            let finished_segments = self.locate(records).0;
            self.spare = self.segments.drain(..finished_segments).next().or(self.spare.take());
            self.first += records as u64;
            self.collected -= records;
            let mut news = Vec::new();
            for (Entry { ticket, earlier, mut facts }, record) in self.entries.drain(..records).zip(found) {
                let mut read = read.clone();
                if let Some(Facts::Printed(print_log)) = &mut facts {
                    self.print_logs -= 1;
                    read = read.and(print_log.write_out(&timeline));
                }
                // What goes wrong with the leavings of a fault is no news.
                let follows = earlier.iter().flatten().any(Ticket::has_failed);
                let own =
                    facts.filter(|_| !follows).and_then(|facts| read.err().or_else(|| facts.error(record)));
                let is_news = own.is_some();
                ticket.resolve(earlier.into_iter().flatten(), own);
                news.extend(is_news.then_some(ticket));
            }
            self.backlog.extend(news);
        }
    }

    /// Where the GPU can see whether any of some tickets will fail; or `None` if one is sure to.
    pub fn claims(&self, mut tickets: Vec<Ticket>) -> Option<Claims> {
        let mut is_seen = vec![false; self.entries.len()];
        let mut claims = Claims::from_iter(self.segments.iter().map(|segment| (segment.clone(), Vec::new())));
        while let Some(ticket) = tickets.pop() {
            if ticket.has_failed() {
                return None;
            } else if !ticket.is_pending() {
                continue;
            }
            let position = (ticket.number() - self.first) as usize;
            if !std::mem::replace(&mut is_seen[position], true) {
                let Entry { earlier, facts, .. } = &self.entries[position];
                let (segment, record) = self.locate(position);
                claims[segment].1.extend(facts.as_ref().map(|_| (record * RECORD_WORDS) as u32));
                tickets.extend(earlier.iter().flatten().cloned());
            }
        }
        claims.retain(|(_, words)| !words.is_empty());
        Some(claims)
    }

    /// Whether no ticket is pending.
    #[cfg(not(target_family = "wasm"))]
    pub fn is_idle(&self) -> bool {
        self.entries.is_empty()
    }

    /// Waits for all tickets, unless the device is known to be lost: the call that found that out has said so.
    pub fn drain_if_alive(&mut self) {
        let timeline = self.pool.timeline.clone();
        if wait::is_possible() && !self.entries.is_empty() && timeline.driver.require_alive().is_ok() {
            let failure = self.collect(0).and_then(|marks| timeline.wait_for(&marks)).err();
            self.backlog.extend(failure.map(Ticket::failed));
        }
        self.resolve();
    }

    /// The first fault that nothing has reported. The others stay on their buffers.
    pub fn report(&mut self) -> Result<()> {
        self.backlog.report_first()
    }

    /// Prints the faults that nothing has reported, once no call is left to return them. Most programs have no logger.
    pub fn warn_of_unreported(&mut self) {
        let is_loss_known = self.pool.timeline.driver.require_alive().is_err();
        self.drain_if_alive();
        let is_news = |fault: &Error| !(is_loss_known && matches!(fault, Error::DeviceLost { .. }));
        for fault in self.backlog.report_rest().into_iter().filter(is_news) {
            let device = self.pool.timeline.driver.name();
            warn(&format!("striate: a fault on {device} was never read: {fault}"));
        }
    }
}

fn warn(line: &str) {
    #[cfg(all(target_family = "wasm", feature = "wgpu"))]
    web_sys::console::error_1(&line.into());
    // Nothing more can be done if stderr is closed.
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{line}\n").as_bytes());
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.warn_of_unreported();
    }
}

impl Facts {
    fn error(self, [claimed, site, item, detail, quoted @ ..]: [u32; RECORD_WORDS]) -> Option<Error> {
        Some(match self {
            _ if claimed == 0 => return None,
            Self::Printed(_) => return None,
            Self::Count { kernel, place, most } => count_too_high(kernel.name(), place, detail, most),
            Self::Dispatch { program, .. } if claimed == LOOP_CUT_SHORT => error!(
                Unsupported,
                "kernel `{}` loops more than 65535 times, and this version of llvmpipe stops there; use the CPU or a newer Mesa",
                program.kernel.name()
            ),
            Self::Dispatch { program, lengths, first } => {
                let item = first * program.kernel.0.cpu.threads() + item as usize;
                describe(program.compiled.function(), SiteId(site), &lengths, item, detail, &quoted)
            }
        })
    }
}
