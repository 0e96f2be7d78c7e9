//! What is the same on every GPU: the cache of programs, the staging of host memory, and faults.

mod driver;
mod ring;

#[cfg_attr(
    not(any(feature = "cuda", feature = "wgpu")),
    allow(unused_imports, reason = "only the drivers use all")
)]
pub(crate) use driver::{Dispatch, Driver, Family, Memory, Opaque, Program};

use crate::argument::Argument;
use crate::error::error;
use crate::fault::{Ticket, lock};
use crate::launch::Launch;
use crate::{Kernel, Result};
use ring::{Pending, Ring};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use striate_compiler::ir::ParamKind;

/// A kernel's code, and the IR that it was written from.
type Ready = (Arc<Program>, Arc<striate_compiler::Kernel>);

pub(crate) struct Gpu {
    pub spec: String,
    pub name: String,
    /// By each kernel's key.
    programs: Mutex<HashMap<usize, Ready>>,
    ring: Mutex<Ring>,
    driver: Box<dyn Driver>,
}

impl Gpu {
    pub fn new(spec: String, driver: Box<dyn Driver>) -> Self {
        Self { spec, name: driver.name(), programs: Mutex::default(), ring: Mutex::default(), driver }
    }

    pub fn allocate(&self, bytes: usize) -> Result<Memory> {
        self.driver.allocate(bytes)
    }

    pub fn write(&self, to: &Memory, bytes: &[u8]) -> Result<()> {
        if bytes.is_empty() { Ok(()) } else { self.driver.write(to, bytes) }
    }

    pub fn read(&self, from: &Memory, into: &mut [u8]) -> Result<()> {
        if into.is_empty() { Ok(()) } else { self.driver.read(from, into) }
    }

    pub fn copy(&self, from: &Memory, to: &Memory, bytes: usize) -> Result<()> {
        if bytes == 0 { Ok(()) } else { self.driver.copy(from, to, bytes) }
    }

    pub fn resolve_tickets(&self) -> Result<()> {
        lock(&self.ring).drain(&*self.driver)
    }

    pub fn sync(&self) -> Result<()> {
        self.driver.wait()?;
        let mut ring = lock(&self.ring);
        ring.drain(&*self.driver)?;
        ring.report()
    }

    /// Copies host memory in, and queues the launch.
    pub fn queue(&self, launch: &Launch<'_>) -> Result<Queued<'_>> {
        if u32::try_from(launch.count).is_err() {
            let (kernel, count, limit) = (launch.kernel.name(), launch.count, u32::MAX);
            return Err(error!(
                TooLarge,
                "kernel `{kernel}`: {count} items, and a launch on a GPU has at most {limit}"
            ));
        }
        let (program, kernel) = &self.program(launch.kernel)?;
        let mut staged = Vec::new();
        for (parameter, argument) in launch.parameters() {
            let copy = argument.host_bytes().filter(|_| argument.kind.is_buffer()).map(|bytes| {
                let memory = self.allocate(bytes.len())?;
                if parameter.is_read || argument.kind == ParamKind::SliceMut {
                    self.write(&memory, bytes)?;
                }
                Ok(memory)
            });
            staged.push(copy.transpose()?);
        }
        let resident = launch.arguments.iter().map(|argument| Some(argument.storage?.on_gpu()?.1));
        let memory: Vec<Option<&Memory>> =
            resident.zip(&staged).map(|(own, copy)| own.or(copy.as_ref())).collect();

        let dispatch = |fault: Option<(&Memory, usize)>| {
            self.driver.dispatch(&Dispatch { launch, program, memory: &memory, fault })
        };
        let ticket = kernel.can_fault().then(Arc::<Ticket>::default);
        match &ticket {
            Some(ticket) => {
                let pending =
                    Pending { ticket: ticket.clone(), kernel: kernel.clone(), lengths: launch.lengths() };
                lock(&self.ring)
                    .with_slot(&*self.driver, pending, |ring, word| dispatch(Some((ring, word))))?
            }
            None => dispatch(None)?,
        }
        Ok(Queued { gpu: self, staged, ticket })
    }

    fn program(&self, kernel: &'static Kernel) -> Result<Ready> {
        if let Some(ready) = lock(&self.programs).get(&kernel.key()) {
            return Ok(ready.clone());
        }
        // Other threads go on launching meanwhile. If two compile the same kernel, one result is kept.
        let compiled = kernel.compiled(false)?;
        let program = Arc::new(self.driver.compile(kernel, &compiled)?);
        Ok(lock(&self.programs).entry(kernel.key()).or_insert((program, Arc::new(compiled))).clone())
    }
}

/// A launch that a GPU has been given.
pub(crate) struct Queued<'a> {
    gpu: &'a Gpu,
    /// The copy of each argument that is the caller's own memory.
    staged: Vec<Option<Memory>>,
    ticket: Option<Arc<Ticket>>,
}

impl Queued<'_> {
    /// Its ticket, if it can fault.
    pub fn ticket(&self) -> Option<Arc<Ticket>> {
        self.ticket.clone()
    }

    pub fn has_host_memory(&self) -> bool {
        self.staged.iter().any(Option::is_some)
    }

    /// Brings the outputs that are the caller's own memory up to date.
    pub fn copy_back(self, arguments: &mut [Argument<'_>]) -> Result<()> {
        for (argument, copy) in arguments.iter_mut().zip(&self.staged) {
            if let (Some(bytes), Some(copy)) = (argument.host_bytes_mut(), copy) {
                self.gpu.read(copy, bytes)?;
            }
        }
        Ok(())
    }
}
