//! Memory that a device owns.

use crate::device::Backend;
use crate::error::error;
use crate::fault::Taint;
use crate::gpu::{self, Gpu};
use crate::view::Source;
use crate::{Device, Element, Input, Result, element};
use std::fmt;
use std::marker::PhantomData;

/// Elements in a device's memory, from [`Device::upload`] or [`Device::zeros`].
///
/// A read waits for the launches queued before it. If a launch that could write to the buffer
/// faulted, or one that its contents were computed from, every read returns that
/// [`Error::Fault`](crate::Error::Fault) until the buffer is overwritten whole or
/// [`clear_fault`](Self::clear_fault) is called.
pub struct Buffer<T: Element> {
    pub(crate) storage: Storage,
    len: usize,
    element: PhantomData<T>,
}

/// The part of a buffer that does not depend on its element type.
pub(crate) struct Storage {
    pub device: Device,
    pub memory: Memory,
    pub taint: Taint,
}

pub(crate) enum Memory {
    Host(HostMemory),
    Gpu(gpu::Memory),
}

/// Bytes that start on a cache line, so that no vector access straddles two.
pub(crate) struct HostMemory {
    allocation: Vec<u8>,
    start: usize,
}

impl HostMemory {
    const ALIGNMENT: usize = 64;

    fn zeros(bytes: usize) -> Option<Self> {
        let mut allocation = element::zeros::<u8>(bytes.checked_add(Self::ALIGNMENT)?)?;
        let start = allocation.as_ptr().addr().wrapping_neg() % Self::ALIGNMENT;
        allocation.truncate(start + bytes);
        Some(Self { allocation, start })
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.allocation[self.start..]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.allocation[self.start..]
    }
}

impl Storage {
    /// The GPU and the memory, if that is where the elements are.
    pub fn on_gpu(&self) -> Option<(&Gpu, &gpu::Memory)> {
        match (&self.device.0, &self.memory) {
            (Backend::Gpu(gpu), Memory::Gpu(memory)) => Some((gpu, memory)),
            _ => None,
        }
    }

    fn read(&self, into: &mut [u8]) -> Result<()> {
        self.taint.tickets().settle(&self.device)?;
        if let Memory::Host(memory) = &self.memory {
            into.copy_from_slice(memory.bytes());
        }
        self.on_gpu().map_or(Ok(()), |(gpu, memory)| gpu.read(memory, into))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if let Memory::Host(memory) = &mut self.memory {
            memory.bytes_mut().copy_from_slice(bytes);
        }
        self.on_gpu().map_or(Ok(()), |(gpu, memory)| gpu.write(memory, bytes))?;
        self.taint.clear();
        Ok(())
    }
}

impl<T: Element> Buffer<T> {
    pub(crate) fn zeros(device: &Device, len: usize) -> Result<Self> {
        let size = size_of::<T>();
        let bytes =
            len.checked_mul(size).filter(|&bytes| isize::try_from(bytes).is_ok()).ok_or_else(|| {
                error!(TooLarge, "{len} elements of {size} bytes are more than the address space holds")
            })?;
        let memory = match &device.0 {
            Backend::Cpu(_) | Backend::Checked => {
                Memory::Host(HostMemory::zeros(bytes).ok_or_else(|| host_is_full(bytes))?)
            }
            Backend::Gpu(gpu) => Memory::Gpu(gpu.allocate(bytes)?),
        };
        Ok(Self {
            storage: Storage { device: device.clone(), memory, taint: Taint::default() },
            len,
            element: PhantomData,
        })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds the elements.
    pub fn device(&self) -> &Device {
        &self.storage.device
    }

    /// Copies the elements to a new `Vec`.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut elements = element::zeros(self.len).ok_or_else(|| host_is_full(self.len * size_of::<T>()))?;
        self.read_into(&mut elements)?;
        Ok(elements)
    }

    /// Copies the elements to a slice of the same length.
    pub fn read_into(&self, into: &mut [T]) -> Result<()> {
        same_length(self.len, into.len())?;
        self.storage.read(element::bytes_mut(into))
    }

    /// Replaces the elements with as many from the host or from any device.
    pub fn copy_from(&mut self, source: &(impl Input<T> + ?Sized)) -> Result<()> {
        same_length(source.len(), self.len)?;
        let source = match source.view().0 {
            Source::Host(elements) => return self.storage.write(element::bytes(elements)),
            Source::Buffer(source) => source,
        };
        match (&source.storage.memory, self.storage.on_gpu()) {
            (Memory::Gpu(from), Some((gpu, to))) if source.device() == self.device() => {
                gpu.copy(from, to, self.len * size_of::<T>())?;
                self.storage.taint.set(source.storage.taint.tickets());
                Ok(())
            }
            (Memory::Host(from), _) => {
                source.storage.taint.tickets().settle(source.device())?;
                self.storage.write(from.bytes())
            }
            _ => self.storage.write(element::bytes(&source.to_vec()?)),
        }
    }

    /// A new buffer on the same device with the same elements.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::zeros(self.device(), self.len)?;
        copy.copy_from(self)?;
        Ok(copy)
    }

    /// Forgets the faults of earlier launches, so that what they left can be read.
    pub fn clear_fault(&mut self) {
        self.storage.taint.clear();
    }
}

impl<T: Element> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("len", &self.len)
            .field("device", self.device())
            .finish_non_exhaustive()
    }
}

fn same_length(from: usize, to: usize) -> Result<()> {
    if from == to {
        Ok(())
    } else {
        Err(error!(LengthMismatch, "cannot copy {from} elements to a destination of {to}"))
    }
}

fn host_is_full(bytes: usize) -> crate::Error {
    error!(OutOfMemory, "the host has no memory for {bytes} bytes")
}
