//! What the process has asked of the driver, for tests to count.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// Counts over all devices, since the process started.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Calls that NVIDIA's driver may block in until queued work is done, whether or not any was queued.
    pub waits: u64,
    /// Allocations of device memory.
    pub allocations: u64,
    /// Frees of device memory.
    pub frees: u64,
    /// Allocations of page-locked host memory.
    pub pinned_allocations: u64,
    /// Events that were created.
    pub events: u64,
    /// Launches that have run.
    pub launches: u64,
    /// Copies to, from or within a device that have run.
    pub copies: u64,
    /// Fills that have run.
    pub fills: u64,
    /// The bytes of global memory that those launches read or wrote, as if there were no cache.
    pub kernel_bytes: u64,
}

impl Tally {
    /// What has been counted since `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        Self {
            waits: self.waits - earlier.waits,
            allocations: self.allocations - earlier.allocations,
            frees: self.frees - earlier.frees,
            pinned_allocations: self.pinned_allocations - earlier.pinned_allocations,
            events: self.events - earlier.events,
            launches: self.launches - earlier.launches,
            copies: self.copies - earlier.copies,
            fills: self.fills - earlier.fills,
            kernel_bytes: self.kernel_bytes - earlier.kernel_bytes,
        }
    }
}

pub(crate) fn tally() -> MutexGuard<'static, Tally> {
    static TALLY: LazyLock<Mutex<Tally>> = LazyLock::new(Mutex::default);
    TALLY.lock().unwrap_or_else(PoisonError::into_inner)
}
