//! Launches that the GPU itself decides on, so that the host need not wait.
//!
//! A *guard* is a word of its memory. It is the count of an indirect launch. It is also set to zero, if the loops of a launch depend
//! on what an earlier one has left by faulting: those might never end, so the launch is left out, as it is on the CPU.

use super::fault::{FaultStatus, Ticket};
use super::program::Program;
use super::ring::Facts;
use super::{Access, Contents, Data, Job, Load, Memory, Operand, Queue, Region, wait};
use crate::Result;
use crate::base::lock;
use crate::code::Placement;
use std::panic::Location;
use std::sync::Arc;
use striate_compiler::Guard;
use striate_compiler::back::layout::FAULT_WORDS;
use striate_macros::kernel;

/// The size of a fault record that quotes nothing.
const RECORD_BYTES: usize = 4 * FAULT_WORDS;

/// Gives the guard, and after three spare words a fault record.
#[kernel(crate = crate)]
fn test_count(most: u32, count: &u32, out: &mut [u32; 8]) {
    let fits = *count <= most;
    *out = [if fits { *count } else { 0 }, 0, 0, 0, if fits { 0 } else { 1 }, 0, 0, *count];
}

#[kernel(crate = crate)]
fn close_if_claimed(word: &u32, records: &[u32], guard: &mut [u32]) {
    if let Some(claim) = records.get(*word as usize)
        && let Some(guard) = guard.first_mut()
        && *claim != 0
    {
        *guard = 0;
    }
}

/// The word that says how many of a launch's items run, and where the program asked for that.
#[derive(Clone, Copy)]
pub(crate) struct Count<'a> {
    pub word: Region<'a>,
    pub place: &'static Location<'static>,
}

impl Queue {
    /// Queues a launch, under a guard if it needs one. The rest is as for [`run`](Self::run).
    pub fn launch(
        &self,
        job: Job<'_, '_>,
        count: Option<Count<'_>>,
        fault_status: &mut FaultStatus,
    ) -> Result<Result<()>> {
        if job.operands.iter().any(|operand| matches!(operand.data, Data::Output(_))) {
            wait::require_possible("give the launch a `Buffer` to write, and read that with `to_vec_async`")?;
        }
        let program = self.program_for(&job, None)?;
        let placement = job.visible_placement().map(Placement::words);
        if job.operands.len() + usize::from(placement.is_some()) < program.shapes.len() {
            return self.launch_with_log(program, job, count, fault_status);
        }
        let Some(words) = placement else { return self.launch_guarded(&program, job, count, fault_status) };
        let placement = Operand { len: 0, data: Data::Input(bytemuck::cast_slice(&words)), taint: None };
        job.with_operand(placement, |job| self.launch_guarded(&program, job, count, fault_status))
    }

    /// The job has an operand for each parameter of the program.
    fn launch_guarded(
        &self,
        program: &Arc<Program>,
        job: Job<'_, '_>,
        count: Option<Count<'_>>,
        fault_status: &mut FaultStatus,
    ) -> Result<Result<()>> {
        let steering = program.steering.iter().filter_map(|param| job.operands[param.index()].taint?.get());
        let steering = Vec::from_iter(steering);
        if steering.is_empty() && count.is_none() {
            return self.run(program, job, fault_status);
        }
        let claims = lock(&self.gpu.ring).claims(steering);
        let Some(claims) = claims else {
            let mut buffers =
                job.operands.iter().zip(&program.shapes).filter(|(_, shape)| shape.kind.is_buffer());
            let waits = wait::is_possible() && buffers.any(|(operand, _)| operand.taint.is_none());
            return Ok(if waits { self.settle(fault_status) } else { Ok(()) });
        };

        let program =
            self.program_for(&job, Some(if count.is_some() { Guard::Count } else { Guard::Gate }))?;
        let memory = self.allocate(2 * RECORD_BYTES, Contents::Any)?;
        let guard = memory.whole().part(0..4);
        match count {
            Some(count) => *fault_status = Some(self.test_count(&job, count, &memory, fault_status)?),
            None => self.write_words(guard, &1u32.to_le_bytes())?,
        }
        if job.count() == 0 {
            return Ok(Ok(()));
        }
        for (segment, words) in claims {
            // As a write, this follows the launches of every queue.
            self.command([(&*segment, Access::Write)], Load::Transfer(0), |_| Ok(()))?;
            let arguments = [
                (words.len(), Data::Input(bytemuck::cast_slice(&words))),
                (segment.bytes / 4, Data::Resident(segment.whole())),
                (1, Data::Resident(guard)),
            ];
            self.launch_own(close_if_claimed::kernel(), words.len(), arguments)?;
        }
        let guard = Operand { len: 1, data: Data::Resident(guard), taint: None };
        job.with_operand(guard, |job| self.run(&program, job, fault_status))
    }

    /// Makes the first word of `memory` a count, or zero and a fault if that is more than the launch has.
    fn test_count(
        &self,
        job: &Job<'_, '_>,
        count: Count<'_>,
        memory: &Memory,
        earlier: &FaultStatus,
    ) -> Result<Ticket> {
        let most = job.count();
        let limit = (most as u32).to_le_bytes();
        let arguments =
            [(0, Data::Input(&limit)), (1, Data::Resident(count.word)), (1, Data::Resident(memory.whole()))];
        self.launch_own(test_count::kernel(), 1, arguments)?;
        self.with_record(
            earlier,
            Facts::Count { kernel: job.kernel, place: count.place, most },
            |segment, word| {
                let from = memory.whole().part(RECORD_BYTES..2 * RECORD_BYTES);
                let to = Region { memory: segment, offset: 4 * word, bytes: RECORD_BYTES };
                let uses = [(memory, Access::Read), (segment, Access::Read)];
                let load = Load::Transfer(RECORD_BYTES);
                self.timeline()
                    .command(self.number, uses, load, |driver| driver.copy(self.number, from, to))
                    .map(drop)
            },
        )
    }
}
