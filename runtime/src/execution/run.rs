//! Runs a launch on a GPU: as one dispatch, or by a plan.

use super::plan::{Plan, Planner};
use super::program::{Code, Program, Shape};
use super::ring::Facts;
use super::{Access, Bound, Contents, Dispatch, Load, Memory, Queue, Region, wait};
use crate::code::{Placement, launch_input};
use crate::execution::fault::{FaultStatus, Taint, Ticket};
use crate::{Kernel, Result};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;
use striate_compiler::back::bindings::Bindings;
use striate_compiler::back::vectors::Alignment;
use striate_compiler::ir::Op;

/// An argument of a launch.
pub(crate) struct Operand<'a> {
    /// The number of elements in a buffer.
    pub len: usize,
    pub data: Data<'a>,
    /// That of its buffer, if it is part of one of the program's.
    pub taint: Option<&'a Taint>,
}

impl Operand<'_> {
    /// The bytes of a by-value argument.
    pub(super) fn value(&self) -> &[u8] {
        if let Data::Input(bytes) = self.data { bytes } else { &[] }
    }

    pub(super) fn reborrow(&mut self) -> Operand<'_> {
        let data = match &mut self.data {
            Data::Input(bytes) => Data::Input(bytes),
            Data::Output(bytes) => Data::Output(bytes),
            Data::Resident(region) => Data::Resident(*region),
        };
        Operand { len: self.len, data, taint: self.taint }
    }
}

pub(crate) type Operands<'a> = SmallVec<[Operand<'a>; 8]>;

/// Where an argument is.
pub(crate) enum Data<'a> {
    /// On the host: a value, or elements that are only read.
    Input(&'a [u8]),
    /// On the host.
    Output(&'a mut [u8]),
    Resident(Region<'a>),
}

/// A launch of at least one item, unless it is indirect, whose arguments suit its kernel.
pub(crate) struct Job<'a, 'o> {
    pub kernel: &'static Kernel,
    pub dimensions: [usize; 3],
    /// Where its items are in a larger launch, if they are.
    pub placement: Option<&'a Placement>,
    pub operands: &'a mut [Operand<'o>],
}

impl Job<'_, '_> {
    pub(super) fn count(&self) -> usize {
        self.dimensions.iter().product()
    }

    /// Calls `run` with this job, and one more operand after its own.
    pub(super) fn with_operand<R>(self, mut last: Operand<'_>, run: impl FnOnce(Job<'_, '_>) -> R) -> R {
        let Self { kernel, dimensions, placement, operands } = self;
        let mut operands = Operands::from_iter(operands.iter_mut().map(Operand::reborrow));
        operands.push(last.reborrow());
        run(Job { kernel, dimensions, placement, operands: &mut operands })
    }

    /// Its placement, if that matters to its code.
    pub(super) fn visible_placement(&self) -> Option<&Placement> {
        self.placement.filter(|placement| self.kernel.0.takes_thread || !placement.windows.is_empty())
    }

    /// The length that the kernel sees an argument to have.
    fn len(&self, position: usize) -> usize {
        let mut windows = self.placement.iter().flat_map(|placement| &placement.windows);
        match windows.find(|window| window.slice.index() == position) {
            Some(window) => window.whole,
            None => self.operands.get(position).map_or(0, |operand| operand.len),
        }
    }

    /// The bits of what a precondition reads: a length, an extent, or the part of an argument at an offset.
    pub(super) fn input(&self, op: &Op, offset: u32) -> u64 {
        let dimensions = self.placement.map_or(self.dimensions, |placement| placement.whole);
        launch_input(
            op,
            offset,
            dimensions,
            |position| self.len(position),
            |position| self.operands[position].value(),
        )
    }
}

impl Queue {
    /// Queues a launch, and makes `fault_status` that of its outputs, from that of its inputs.
    ///
    /// The outer error is a refusal, after which all is as it was. The inner one came up once it had started: a
    /// fault, if host memory made it wait for the outcome, or a failure of the device.
    pub(super) fn run(
        &self,
        program: &Arc<Program>,
        job: Job<'_, '_>,
        fault_status: &mut FaultStatus,
    ) -> Result<Result<()>> {
        let patch = Self::patch(program, job.dimensions);
        if job.is_plain(program, self.rules()) {
            let run = Run {
                queue: self,
                program,
                code: self.plain_code(program, patch, self.alignment(program, &job, patch.is_some()))?,
                homes: &[],
                scratch: &[],
            };
            return run.dispatch(&job, 0..job.count(), fault_status).map(Ok);
        }
        let Plan { bindings, step, scratch, homes } = Planner { queue: self, program, job: &job }.plan()?;
        let patch = patch.filter(|_| step >= job.count());
        let variant = (bindings != program.plain)
            .then(|| self.variant(program, &Bindings { patch, ..bindings }))
            .transpose()?;
        let code =
            variant.as_deref().map_or_else(|| self.plain_code(program, patch, Alignment::Unknown), Ok)?;
        let scratch: Vec<Memory> =
            scratch.into_iter().map(|bytes| self.allocate(bytes, Contents::Any)).collect::<Result<_>>()?;
        let run = Run { queue: self, program, code, homes: &homes, scratch: &scratch };
        Ok(run.in_steps(job, step, fault_status).inspect_err(|error| {
            if !fault_status.as_ref().is_some_and(Ticket::has_failed) {
                *fault_status = Some(Ticket::failed(error.clone()));
            }
        }))
    }
}

struct Run<'a> {
    queue: &'a Queue,
    program: &'a Arc<Program>,
    code: &'a Code,
    /// As in [`Plan`]; or none at all.
    homes: &'a [Option<(usize, usize)>],
    scratch: &'a [Memory],
}

impl Run<'_> {
    fn in_steps(&self, mut job: Job<'_, '_>, step: usize, fault_status: &mut FaultStatus) -> Result<()> {
        let count = job.count();
        let on_host = |(operand, shape): (&Operand<'_>, &Shape)| {
            shape.kind.is_buffer() && !matches!(operand.data, Data::Resident(_))
        };
        let waits = wait::is_possible() && job.operands.iter().zip(&self.program.shapes).any(on_host);
        for first in (0..count).step_by(step) {
            let items = first..count.min(first + step);
            self.copy_in(&job, &items)?;
            self.dispatch(&job, items.clone(), fault_status)?;
            self.copy_out(&mut job, &items, fault_status)?;
            if waits {
                self.queue.settle(fault_status)?;
            }
        }
        Ok(())
    }

    /// The bytes of a buffer that some items can reach, and the scratch memory that stands for them, if any.
    fn reach(
        &self,
        job: &Job<'_, '_>,
        position: usize,
        items: &Range<usize>,
    ) -> (Range<usize>, Option<Region<'_>>) {
        let shape = &self.program.shapes[position];
        let elements = if shape.kind.is_item() { items.clone() } else { 0..job.operands[position].len };
        let bytes = elements.start * shape.size..elements.end * shape.size;
        let home = self.homes.get(position).copied();
        let scratch = home.flatten().map(|(memory, offset)| Region {
            memory: &self.scratch[memory],
            offset,
            bytes: bytes.len(),
        });
        (bytes, scratch)
    }

    /// Fills the scratch memory for some items. Slices stay there throughout.
    fn copy_in(&self, job: &Job<'_, '_>, items: &Range<usize>) -> Result<()> {
        for (position, shape) in self.program.shapes.iter().enumerate() {
            let (bytes, Some(home)) = self.reach(job, position, items) else { continue };
            if !shape.keeps_contents || bytes.is_empty() || (shape.kind.is_slice() && items.start > 0) {
                continue;
            }
            // Only padding follows a buffer in the word where it ends, so the driver can do this by itself.
            match &job.operands[position].data {
                Data::Input(host) => self.queue.write_words(home, &host[bytes])?,
                Data::Output(host) => self.queue.write_words(home, &host[bytes])?,
                Data::Resident(region) => self.queue.copy(region.part(bytes), home)?,
            }
        }
        Ok(())
    }

    /// Host memory is left as it was if `fault_status` turns out to be a fault.
    fn copy_out(
        &self,
        job: &mut Job<'_, '_>,
        items: &Range<usize>,
        fault_status: &FaultStatus,
    ) -> Result<()> {
        for (position, shape) in self.program.shapes.iter().enumerate() {
            let (bytes, Some(home)) = self.reach(job, position, items) else { continue };
            if !shape.kind.is_output() || (shape.kind.is_slice() && items.end < job.count()) {
                continue;
            }
            match &mut job.operands[position].data {
                Data::Input(_) => {}
                Data::Output(host) => self.queue.read(home, &mut host[bytes], fault_status)?,
                Data::Resident(region) => self.queue.copy(home, region.part(bytes))?,
            }
        }
        Ok(())
    }

    fn dispatch(&self, job: &Job<'_, '_>, items: Range<usize>, fault_status: &mut FaultStatus) -> Result<()> {
        let bound = job.operands.iter().enumerate().map(|(position, Operand { len, data, .. })| {
            match (self.reach(job, position, &items), data) {
                ((_, Some(home)), _) => Bound::Buffer(home, *len),
                ((bytes, None), Data::Resident(region)) => Bound::Buffer(region.part(bytes), *len),
                (_, Data::Input(value)) => Bound::Value(value),
                (_, Data::Output(value)) => Bound::Value(value),
            }
        });
        let (arguments, first): (SmallVec<[Bound<'_>; 8]>, _) = (bound.collect(), items.start);
        let dispatch = Dispatch {
            kernel: job.kernel,
            code: self.code,
            arguments: &arguments,
            dimensions: job.dimensions,
            first,
            count: items.len(),
            record: None,
        };
        self.queue.timeline().admit(self.queue.number)?;
        if !self.code.has_record {
            return self.record(&dispatch);
        }
        let facts = Facts::Dispatch {
            program: self.program.clone(),
            lengths: (0..job.operands.len()).map(|position| job.len(position)).collect(),
            first: first + job.placement.map_or(0, |placement| placement.first),
        };
        *fault_status = Some(self.queue.with_record(fault_status, facts, |ring, word| {
            self.record(&Dispatch { record: Some((ring, word)), ..dispatch })
        })?);
        Ok(())
    }

    fn record(&self, dispatch: &Dispatch<'_>) -> Result<()> {
        let buffers =
            dispatch.arguments.iter().zip(&self.code.writes).filter_map(|(bound, &writes)| match bound {
                Bound::Buffer(region, _) => {
                    Some((region.memory, if writes { Access::Write } else { Access::Read }))
                }
                Bound::Value(_) => None,
            });
        // Each has a record of its own, so the launches of different queues need not take turns at the ring.
        let uses = buffers.chain(dispatch.record.map(|(ring, _)| (ring, Access::Read)));
        let queue = self.queue.number;
        self.queue
            .timeline()
            .command(queue, uses, Load::Dispatch(dispatch), |driver| driver.dispatch(queue, dispatch))
            .map(drop)
    }
}
