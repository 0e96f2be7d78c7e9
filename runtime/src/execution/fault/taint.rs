//! How a fault passes from buffer to buffer.
//!
//! Each buffer holds at most one [`Ticket`], which stands for every launch that its contents depend on. On a GPU
//! a ticket's outcome is known only later, and a read settles it.

use crate::base::lock;
use crate::execution::Queue;
use crate::{Error, Result};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// Whether some data may be what a fault left. `None` is a sure no.
pub(crate) type FaultStatus = Option<Ticket>;

/// The outcome of some launches: the first fault among them, or none. Clones are the same ticket.
#[derive(Clone, Default)]
pub(crate) struct Ticket(Arc<Resolution>);

#[derive(Default)]
struct Resolution {
    failure: OnceLock<Option<Arc<Failure>>>,
    /// Its place in its GPU's ring, while it is pending.
    number: u64,
}

struct Failure {
    error: Error,
    reported: AtomicBool,
}

impl Ticket {
    /// One for this place in a ring.
    pub fn pending(number: u64) -> Self {
        Self(Arc::new(Resolution { failure: OnceLock::new(), number }))
    }

    pub fn number(&self) -> u64 {
        self.0.number
    }

    pub fn failed(error: Error) -> Self {
        let ticket = Self::default();
        ticket.resolve([], Some(error));
        ticket
    }

    /// Gives it the first fault of some tickets, which are resolved, or else one of its own.
    pub fn resolve(&self, earlier: impl IntoIterator<Item = Self>, own: Option<Error>) {
        let inherited = earlier.into_iter().find_map(|ticket| ticket.failure().cloned());
        let own = own.map(|error| Arc::new(Failure { error, reported: false.into() }));
        self.0.failure.get_or_init(|| inherited.or(own));
    }

    /// Whether its outcome is still unknown.
    pub fn is_pending(&self) -> bool {
        self.0.failure.get().is_none()
    }

    fn failure(&self) -> Option<&Arc<Failure>> {
        self.0.failure.get()?.as_ref()
    }

    /// Its fault, if one is known. To look at it here is not to report it.
    pub(super) fn error(&self) -> Option<&Error> {
        self.failure().map(|failure| &failure.error)
    }

    /// Whether it is known to have faulted.
    pub fn has_failed(&self) -> bool {
        self.failure().is_some()
    }

    fn has_succeeded(&self) -> bool {
        matches!(self.0.failure.get(), Some(None))
    }

    /// Whether it is a fault that the program has not been told of.
    pub fn is_unreported(&self) -> bool {
        self.failure().is_some_and(|failure| !failure.reported.load(Relaxed))
    }

    /// The error, if it is known to have faulted.
    pub fn report(&self) -> Result<()> {
        let Some(failure) = self.failure() else { return Ok(()) };
        failure.reported.store(true, Relaxed);
        Err(failure.error.clone())
    }
}

/// The fault status of what depends on both. A pending ticket must be of the GPU whose queue is given.
pub(crate) fn join(first: FaultStatus, second: FaultStatus, queue: Option<&Queue>) -> FaultStatus {
    let open = |fault_status: FaultStatus| fault_status.filter(|ticket| !ticket.has_succeeded());
    match (open(first), open(second), queue) {
        (Some(first), Some(second), Some(queue))
            if !first.has_failed() && !Arc::ptr_eq(&first.0, &second.0) =>
        {
            Some(queue.join(first, second))
        }
        (first, second, _) => first.or(second),
    }
}

/// The fault, if it is known by now.
pub(crate) fn report(fault_status: &FaultStatus) -> Result<()> {
    fault_status.as_ref().map_or(Ok(()), Ticket::report)
}

/// The fault status of one buffer. The usual case, that there is no ticket, takes no lock.
#[derive(Default)]
pub(crate) struct Taint {
    /// The borrow of some elements orders a change to them before any later look, so this needs no ordering.
    any: AtomicBool,
    fault_status: Mutex<FaultStatus>,
}

impl Taint {
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.any.load(Relaxed)
    }

    #[inline]
    pub fn get(&self) -> FaultStatus {
        if self.is_empty() {
            None
        } else {
            lock(&self.fault_status).clone().filter(|ticket| !ticket.has_succeeded())
        }
    }

    /// For a write to the whole buffer.
    pub fn set(&self, fault_status: FaultStatus) {
        if !self.is_empty() || fault_status.is_some() {
            self.change(|_| fault_status);
        }
    }

    /// For a write to part of it, while other threads may be writing other parts.
    pub fn add(&self, fault_status: FaultStatus, queue: Option<&Queue>) {
        if fault_status.is_some() {
            self.change(|before| join(before, fault_status, queue));
        }
    }

    fn change(&self, change: impl FnOnce(FaultStatus) -> FaultStatus) {
        let mut fault_status = lock(&self.fault_status);
        *fault_status = change(fault_status.take());
        self.any.store(fault_status.is_some(), Relaxed);
    }
}
