//! Faults: from an item's bare numbers to an error, and from buffer to buffer.
//!
//! A launch that may fault has a [`Ticket`], whose outcome on a GPU is known only later. Each buffer
//! holds the tickets of the launches that its contents depend on, and a read settles them.

use crate::device::Backend;
use crate::error::error;
use crate::launch::Launch;
use crate::{Device, Error, Result};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use striate_compiler::ir::{self, Fault, Function, SiteId};

/// A place in the source that can fault.
#[derive(Debug)]
pub struct Site<'a> {
    /// Its file.
    pub file: &'a str,
    /// Its line.
    pub line: u32,
    /// What goes wrong, with `{index}` and `{length}` standing for those numbers.
    pub cause: &'a str,
    /// Whether there is an index.
    pub has_index: bool,
    /// The argument whose length it is.
    pub slice: Option<u32>,
}

impl Site<'_> {
    fn error(&self, kernel: &str, lengths: &[usize], item: usize, index: u32) -> Error {
        let mut cause = if self.has_index {
            self.cause.replace("{index}", &index.to_string())
        } else {
            self.cause.to_owned()
        };
        if let Some(slice) = self.slice {
            cause = cause.replace("{length}", &lengths[slice as usize].to_string());
        }
        Error::Fault { kernel: kernel.to_owned(), file: self.file.to_owned(), line: self.line, item, cause }
    }
}

/// What an item that faults on the CPU leaves behind.
#[derive(Clone, Copy, Debug)]
pub struct Trap {
    pub(crate) site: &'static Site<'static>,
    pub(crate) item: usize,
    pub(crate) detail: u32,
}

impl Trap {
    #[cold]
    pub(crate) fn error(self, launch: &Launch<'_>) -> Error {
        self.site.error(launch.kernel.name(), &launch.lengths(), self.item, self.detail)
    }
}

/// The error for a fault at one of a function's sites, given the length of each argument.
pub(crate) fn describe(
    function: &Function,
    site: SiteId,
    lengths: &[usize],
    item: usize,
    detail: u32,
) -> Error {
    let Some(ir::Site { fault, span }) = function.sites.get(site.index()) else {
        return error!(Driver, "kernel `{}` left a damaged fault record", function.name);
    };
    let slice = if let Fault::OutOfBounds(slice) = fault { Some(slice.0) } else { None };
    let (file, cause) = (&function.files[span.file as usize], &fault.describe(function));
    Site { file, line: span.line, cause, has_index: fault.is_of_index(), slice }.error(
        &function.name,
        lengths,
        item,
        detail,
    )
}

/// The fate of one launch.
#[derive(Default)]
pub(crate) struct Ticket {
    outcome: OnceLock<Option<Error>>,
    reported: AtomicBool,
}

impl Ticket {
    pub fn faulted(fault: Error) -> Arc<Self> {
        Arc::new(Self { outcome: Some(fault).into(), ..Self::default() })
    }

    pub fn resolve(&self, fault: Option<Error>) {
        self.outcome.get_or_init(|| fault);
    }

    fn is_pending(&self) -> bool {
        self.outcome.get().is_none()
    }

    fn fault(&self) -> Option<&Error> {
        self.outcome.get()?.as_ref()
    }

    /// Whether it is a fault that the program has not been told of.
    pub fn is_unreported(&self) -> bool {
        self.fault().is_some() && !self.reported.load(Relaxed)
    }

    /// The error, if the launch is known to have faulted.
    pub fn report(&self) -> Result<()> {
        let Some(fault) = self.fault() else { return Ok(()) };
        self.reported.store(true, Relaxed);
        Err(fault.clone())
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
            ticket.is_pending() || (ticket.fault().is_some() && !std::mem::replace(&mut seen_fault, true))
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
