//! What a device can do.

use super::{Backend, Device};
use crate::{Kernel, Limits, Result};

impl Device {
    /// What it can do.
    pub fn limits(&self) -> Limits {
        match &self.0 {
            Backend::Cpu(_) | Backend::Checked => Limits::NONE,
            Backend::Gpu(queue) => queue.rules().limits,
        }
    }

    /// Whether it can run a kernel. If not, a launch gives an [`Unsupported`](crate::Error::Unsupported) that says why.
    pub fn supports(&self, kernel: &Kernel) -> bool {
        self.require_support(kernel).is_ok()
    }

    pub(super) fn require_support(&self, kernel: &Kernel) -> Result<()> {
        match &self.0 {
            Backend::Cpu(_) => kernel.require_callees(),
            Backend::Checked => kernel.compiled(true, &[]).map(drop),
            Backend::Gpu(queue) => {
                queue.require_support(&kernel.compiled(false, &kernel.shared_lengths(|_| &[]))?)
            }
        }
    }
}
