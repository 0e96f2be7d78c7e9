//! Faults: from an item's bare numbers to an error, and from buffer to buffer.
//!
//! A launch that may fault has a [`Ticket`], whose outcome on a GPU is known only later. Each buffer
//! holds the tickets of the launches that its contents depend on, and a read settles them.

use crate::device::Backend;
use crate::launch::Launch;
use crate::{Device, Error, Kernel, Result};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use striate_compiler::ir::{Fault, Site};

/// What a faulting item leaves behind.
#[derive(Clone, Copy, Debug)]
pub struct Trap {
    pub(crate) site: u32,
    pub(crate) item: usize,
    pub(crate) detail: u32,
}

/// The fate of one launch.
pub(crate) struct Ticket {
    kernel: &'static Kernel,
    /// The length of each argument, for the message.
    lengths: Vec<usize>,
    outcome: OnceLock<Option<Trap>>,
    reported: AtomicBool,
}

impl Ticket {
    pub fn pending(launch: &Launch<'_>) -> Arc<Self> {
        let lengths = launch.arguments.iter().map(|argument| argument.len).collect();
        Arc::new(Self {
            kernel: launch.kernel,
            lengths,
            outcome: OnceLock::new(),
            reported: AtomicBool::new(false),
        })
    }

    pub fn faulted(launch: &Launch<'_>, trap: Trap) -> Arc<Self> {
        let ticket = Self::pending(launch);
        ticket.resolve(Some(trap));
        ticket
    }

    pub fn resolve(&self, outcome: Option<Trap>) {
        self.outcome.get_or_init(|| outcome);
    }

    fn is_pending(&self) -> bool {
        self.outcome.get().is_none()
    }

    fn trap(&self) -> Option<Trap> {
        self.outcome.get().copied().flatten()
    }

    /// Whether it is a fault that the program has not been told of.
    pub fn is_unreported(&self) -> bool {
        self.trap().is_some() && !self.reported.load(Relaxed)
    }

    /// The error, if the launch is known to have faulted.
    pub fn report(&self) -> Result<()> {
        let Some(Trap { site, item, detail }) = self.trap() else { return Ok(()) };
        self.reported.store(true, Relaxed);
        let (kernel, compiled) = (self.kernel.name().to_owned(), self.kernel.compiled()?);
        let function = compiled.function();
        let Some(Site { fault, span }) = function.sites.get(site as usize) else {
            return Err(crate::error::error!(Driver, "kernel `{kernel}` left a damaged fault record"));
        };
        let mut cause = fault.describe(function);
        if let Fault::OutOfBounds(slice) = fault {
            cause = cause
                .replace("{index}", &detail.to_string())
                .replace("{length}", &self.lengths[slice.index()].to_string());
        }
        Err(Error::Fault {
            kernel,
            file: function.files[span.file as usize].clone(),
            line: span.line,
            item,
            cause,
        })
    }
}

/// Launches that have faulted or still may, earliest first.
///
/// A device has a bounded number of pending tickets and only the first fault is kept, so the list
/// stays short however long the program runs.
#[derive(Clone, Default)]
pub(crate) struct Tickets(Vec<Arc<Ticket>>);

impl Tickets {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, ticket: Arc<Ticket>) {
        self.merge(&Self(vec![ticket]));
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        if other.is_empty() {
            return;
        }
        for ticket in &other.0 {
            if !self.0.iter().any(|known| Arc::ptr_eq(known, ticket)) {
                self.0.push(ticket.clone());
            }
        }
        let mut seen_fault = false;
        self.0.retain(|ticket| {
            ticket.is_pending() || (ticket.trap().is_some() && !std::mem::replace(&mut seen_fault, true))
        });
    }

    /// Waits for the outcomes, and gives the first fault.
    #[inline]
    pub fn settle(&self, device: &Device) -> Result<()> {
        if let Backend::Gpu(gpu) = &device.0
            && self.0.iter().any(|ticket| ticket.is_pending())
        {
            gpu.resolve_tickets()?;
        }
        self.0.iter().try_for_each(|ticket| ticket.report())
    }
}

/// The tickets of one buffer. The usual case, that there are none, takes no lock.
#[derive(Default)]
pub(crate) struct Taint {
    /// The borrow of the buffer orders a change before any later look, so this needs no ordering.
    any: AtomicBool,
    tickets: Mutex<Tickets>,
}

impl Taint {
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.any.load(Relaxed)
    }

    pub fn add_to(&self, tickets: &mut Tickets) {
        if !self.is_empty() {
            tickets.merge(&lock(&self.tickets));
        }
    }

    #[inline]
    pub fn tickets(&self) -> Tickets {
        let mut tickets = Tickets::default();
        self.add_to(&mut tickets);
        tickets
    }

    #[inline]
    pub fn set(&self, tickets: Tickets) {
        if !self.is_empty() || !tickets.is_empty() {
            self.any.store(!tickets.is_empty(), Relaxed);
            *lock(&self.tickets) = tickets;
        }
    }

    pub fn clear(&self) {
        self.set(Tickets::default());
    }
}

/// Locks a mutex whose data no panic can leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
