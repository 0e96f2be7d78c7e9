//! A place where kernels run.

mod choice;
mod limits;
mod queues;
mod timing;

pub use timing::Timestamp;

use super::host_memory::HostMemory;
use crate::elements::element;
use crate::execution::{Contents, Driver, Queue};
use crate::simd::Cpu;
use crate::{Buffer, DeviceKind, Element, Result, Storable};
use std::fmt;
use std::sync::Arc;

/// The CPU at one SIMD level, a GPU, or the `checked` interpreter.
///
/// Clones are the same device, and any thread may use one. Opening a GPU twice gives two devices,
/// which do not share buffers. On a GPU, launches are queued in order and a read waits for them.
#[derive(Clone)]
pub struct Device(pub(crate) Backend);

#[derive(Clone)]
pub(crate) enum Backend {
    Cpu(Cpu),
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "it cannot be opened"))]
    Checked,
    Gpu(Arc<Queue>),
}

impl Device {
    pub(super) fn on_gpu(spec: String, driver: Box<dyn Driver>) -> Result<Self> {
        Ok(Self(Backend::Gpu(Arc::new(Queue::first(spec, driver)?))))
    }

    /// Its queue, if it is a GPU.
    #[inline]
    pub(super) fn queue(&self) -> Option<&Queue> {
        match &self.0 {
            // The guard keeps the code for GPUs out of a build that has no driver.
            Backend::Gpu(queue) if cfg!(any(cuda, feature = "wgpu")) => Some(queue),
            _ => None,
        }
    }

    /// What runs its launches.
    #[inline]
    pub fn kind(&self) -> DeviceKind {
        match &self.0 {
            Backend::Cpu(_) => DeviceKind::Cpu,
            Backend::Checked => DeviceKind::Checked,
            Backend::Gpu(queue) => queue.rules().kind,
        }
    }

    /// A name for people, such as `NVIDIA H100 (CUDA)`.
    pub fn name(&self) -> &str {
        match &self.0 {
            Backend::Cpu(cpu) => cpu.name(),
            Backend::Checked => "checked (an interpreter that finds races, overflows and NaNs)",
            Backend::Gpu(queue) => queue.name(),
        }
    }

    /// The text that [`open`](Self::open) takes for this device, such as `cpu:avx2`.
    pub fn spec(&self) -> &str {
        match &self.0 {
            Backend::Cpu(cpu) => cpu.spec(),
            Backend::Checked => "checked",
            Backend::Gpu(queue) => queue.spec(),
        }
    }

    /// A buffer with a clone of each of the `elements`.
    pub fn upload<T: Storable + Clone>(&self, elements: &[T]) -> Result<Buffer<T>> {
        let mut buffer = Buffer::new(self, elements.len(), Contents::Any, HostMemory::zeros)?;
        buffer.view_mut().clone_from_host(elements)?;
        Ok(buffer)
    }

    /// A buffer of `len` zeros. A `bool` is `false`, an `Option` is `None` and a `Result` is `Ok`. An enum is the variant whose
    /// discriminant is zero, or else its first.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = Buffer::new(self, len, Contents::Zeros, HostMemory::zeros)?;
        if !T::IS_PLAIN && bytemuck::bytes_of(&T::split(&element::zero())).iter().any(|byte| *byte != 0) {
            buffer.fill(element::zero())?;
        }
        Ok(buffer)
    }

    /// A buffer for an output that is about to be overwritten, with no time spent on zeroing it.
    ///
    /// Until then its elements are unspecified numbers, such as those of a buffer that this program has dropped. Elements that are
    /// not [plain](Storable) are zeros.
    pub fn allocate<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        if T::IS_PLAIN { Buffer::new(self, len, Contents::Any, HostMemory::any) } else { self.zeros(len) }
    }
}

/// Two devices are equal if they can use each other's buffers.
impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Backend::Cpu(a), Backend::Cpu(b)) => std::mem::discriminant(a) == std::mem::discriminant(b),
            (Backend::Gpu(a), Backend::Gpu(b)) => a.is_of_same_gpu(b),
            (Backend::Checked, Backend::Checked) => true,
            _ => false,
        }
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.spec()).finish()
    }
}
