//! Launches that print. Each has a log of its own, which comes back with the fault records.

use super::fault::{FaultStatus, Taint, Ticket};
use super::program::Program;
use super::ring::Facts;
use super::timeline::Timeline;
use super::{Access, Contents, Count, Data, Job, Load, Memory, Opaque, Operand, Queue, wait};
use crate::Result;
use crate::base::lock;
use crate::code::printing::{LOG_BYTES, write_out};
use std::sync::Arc;
use striate_compiler::ir::log;

/// With this many logs unread, a launch waits for them.
const MOST_UNREAD: usize = 64;

/// The log of a launch that has been queued.
pub(super) struct PrintLog {
    program: Arc<Program>,
    memory: Memory,
    /// That of what the launch read.
    inputs: FaultStatus,
    download: Option<Opaque>,
}

impl PrintLog {
    /// Starts its copy to the host, which is there by any later mark of that queue.
    pub fn send_for(&mut self, timeline: &Timeline, queue: usize) -> Result<()> {
        if self.download.is_none() {
            let uses = [(&self.memory, Access::Read)];
            let from = self.memory.whole();
            let (download, _) = timeline
                .command(queue, uses, Load::Transfer(from.bytes), |driver| driver.download(queue, from))?;
            self.download = Some(download);
        }
        Ok(())
    }

    /// Writes it out, once that copy is here. A launch on what a fault left says nothing, since the CPU would not run it.
    pub fn write_out(&mut self, timeline: &Timeline) -> Result<()> {
        let Some(download) = self.download.take() else { return Ok(()) };
        let mut words = vec![0u32; self.memory.bytes / 4];
        timeline.driver.take(download, bytemuck::cast_slice_mut(&mut words))?;
        if !self.inputs.as_ref().is_some_and(Ticket::has_failed) {
            write_out(self.program.kernel.name(), &self.program.compiled.function().prints, &words);
        }
        Ok(())
    }
}

impl Queue {
    /// As [`launch`](Self::launch), with a log as a further argument. The outputs' ticket is then resolved only once that is written out.
    pub(super) fn launch_with_log(
        &self,
        program: Arc<Program>,
        job: Job<'_, '_>,
        count: Option<Count<'_>>,
        fault_status: &mut FaultStatus,
    ) -> Result<Result<()>> {
        let bytes =
            LOG_BYTES.min(self.rules().limits.max_binding_bytes).min(self.rules().transfer_bytes) & !3;
        let memory = self.allocate(bytes, Contents::Any)?;
        let taint = Taint::default();
        let inputs = fault_status.clone();
        self.fill(memory.whole().part(0..4 * log::HEADER), &[0])?;
        let is_on_host = |(operand, shape): (&Operand<'_>, &super::program::Shape)| {
            shape.kind.is_buffer() && !matches!(operand.data, Data::Resident(_))
        };
        let has_host_memory = job.operands.iter().zip(&program.shapes).any(is_on_host);
        let log = Operand { len: bytes / 4, data: Data::Resident(memory.whole()), taint: Some(&taint) };
        let outcome = job.with_operand(log, |job| self.launch(job, count, fault_status))?;
        let facts = Facts::Printed(Box::new(PrintLog { program, memory, inputs, download: None }));
        let noted = self.with_record(fault_status, facts, |_, _| Ok(())).and_then(|ticket| {
            *fault_status = Some(ticket);
            let is_behind = lock(&self.gpu.ring).print_logs >= MOST_UNREAD;
            if is_behind || has_host_memory || outcome.is_err() {
                self.catch_up(fault_status)
            } else {
                Ok(())
            }
        });
        Ok(outcome.and(noted))
    }

    /// Writes out the logs up to a fault status's, and leaves their faults for a read. A browser does only those that are here.
    fn catch_up(&self, fault_status: &FaultStatus) -> Result<()> {
        let marks = self.ask_outcome(fault_status)?;
        if wait::is_possible() {
            self.timeline().wait_for(&marks)?;
        }
        lock(&self.gpu.ring).resolve();
        Ok(())
    }
}
