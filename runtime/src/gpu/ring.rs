//! The fixed ring of fault records that a GPU's launches write to.

use super::{Driver, Memory};
use crate::Result;
use crate::fault::{Ticket, describe};
use std::sync::Arc;
use striate_compiler::Kernel;
use striate_compiler::back::layout::FAULT_WORDS;
use striate_compiler::ir::SiteId;

/// How many launches that can fault are queued before the host looks at their records.
const SLOTS: usize = 256;

/// A launch whose record has not been read, and what its error would need.
pub(super) struct Pending {
    pub ticket: Arc<Ticket>,
    pub kernel: Arc<Kernel>,
    /// The length of each argument.
    pub lengths: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Ring {
    /// Made for the first kernel that can fault.
    memory: Option<Memory>,
    /// The launch of each slot in use.
    pending: Vec<Pending>,
    /// Faults for `sync` to report, unless a read gets to them first.
    unreported: Vec<Arc<Ticket>>,
}

impl Ring {
    /// Runs `dispatch` with a clean record, whose outcome then belongs to the launch's ticket.
    pub fn with_slot(
        &mut self,
        driver: &dyn Driver,
        launch: Pending,
        dispatch: impl FnOnce(&Memory, usize) -> Result<()>,
    ) -> Result<()> {
        if self.pending.len() == SLOTS {
            self.drain(driver)?;
        }
        let memory = match &mut self.memory {
            Some(memory) => memory,
            none => none.insert(driver.allocate(SLOTS * FAULT_WORDS * 4)?),
        };
        dispatch(memory, self.pending.len() * FAULT_WORDS)?;
        self.pending.push(launch);
        Ok(())
    }

    /// Waits for the pending launches, resolves their tickets and frees their slots.
    pub fn drain(&mut self, driver: &dyn Driver) -> Result<()> {
        let Some(memory) = self.memory.as_ref().filter(|_| !self.pending.is_empty()) else { return Ok(()) };
        let mut records = [[0u32; FAULT_WORDS]; SLOTS];
        driver.read(memory, bytemuck::cast_slice_mut(&mut records))?;
        if records.iter().any(|record| record[0] != 0) {
            // The next launch that can fault gets a new ring, which starts as zeros.
            self.memory = None;
        }
        for (Pending { ticket, kernel, lengths }, [claimed, site, item, detail]) in
            self.pending.drain(..).zip(records)
        {
            ticket.resolve(
                (claimed != 0)
                    .then(|| describe(kernel.function(), SiteId(site), &lengths, item as usize, detail)),
            );
            self.unreported.push(ticket);
        }
        self.unreported.retain(|ticket| ticket.is_unreported());
        self.unreported.truncate(SLOTS);
        Ok(())
    }

    /// The first fault that nothing has reported. The others stay on their buffers.
    pub fn report(&mut self) -> Result<()> {
        self.unreported
            .drain(..)
            .find(|ticket| ticket.is_unreported())
            .map_or(Ok(()), |ticket| ticket.report())
    }
}
