//! Device memory, and copies to and from it.

use super::connection::{Connection, DeferredDrop, MayWait};
use super::library::outcome;
use super::staging::Span;
use crate::Result;
use crate::execution::Region;
use cudarc::driver::sys::{self, CUresult};
use std::sync::Arc;

pub(super) struct Allocation {
    pub address: sys::CUdeviceptr,
    /// What gives it back when it is dropped, with no wait.
    pub _owner: Box<dyn Send + Sync>,
}

pub(super) fn address(region: Region<'_>) -> sys::CUdeviceptr {
    region.memory.get::<Allocation>().address + region.offset as u64
}

/// What `cuMemAlloc` gave.
struct Own(sys::CUdeviceptr);

impl Drop for Own {
    fn drop(&mut self) {
        // SAFETY: the memory is this value's own, which is retired until no queued work uses it.
        unsafe { sys::cuMemFree_v2(self.0) };
    }
}

pub(super) struct Download {
    span: Span,
    /// It comes last, so that the span is gone before the connection frees its chunk.
    _connection: Arc<Connection>,
}

impl Download {
    /// # Safety
    ///
    /// Its queue must have got past it.
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: the copy has filled the span, which nothing else gets while `self` has it.
        unsafe { std::slice::from_raw_parts(self.span.start(), self.span.bytes) }
    }
}

impl Connection {
    pub fn allocate(self: &Arc<Self>, bytes: usize) -> Result<Allocation> {
        let mut address = 0;
        self.context.run(format_args!("a buffer of {bytes} bytes"), || {
            let mut attempt = |may_wait| {
                self.tidy(may_wait)?;
                // SAFETY: the call writes one address.
                outcome(unsafe { sys::cuMemAlloc_v2(&mut address, bytes) })
            };
            match attempt(MayWait::None) {
                Err(CUresult::CUDA_ERROR_OUT_OF_MEMORY) => attempt(MayWait::Any),
                other => other,
            }
        })?;
        Ok(Allocation { address, _owner: Box::new(DeferredDrop::new(self, Own(address), bytes)) })
    }

    pub fn clear(&self, queue: usize, region: Region<'_>) -> Result<()> {
        self.enqueue(queue, "a fill", |stream, _| {
            // SAFETY: a region lies within its allocation, which is not freed before this work is done.
            outcome(unsafe { sys::cuMemsetD8Async(address(region), 0, region.bytes, stream.cu_stream()) })
        })
    }

    pub fn copy(&self, queue: usize, from: Region<'_>, to: Region<'_>) -> Result<()> {
        self.enqueue(queue, "a copy", |stream, _| {
            // SAFETY: both allocations hold this many bytes, and neither is freed before this work is done.
            outcome(unsafe {
                sys::cuMemcpyDtoDAsync_v2(address(to), address(from), to.bytes, stream.cu_stream())
            })
        })
    }

    pub fn upload(&self, queue: usize, to: Region<'_>, bytes: &[u8]) -> Result<()> {
        self.enqueue(queue, "an upload", |stream, mark| {
            let span = self.stage(bytes.len(), mark)?;
            // SAFETY: the span and the allocation hold this many bytes, and nothing else gets either before this work is done.
            outcome(unsafe {
                span.start().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                sys::cuMemcpyHtoDAsync_v2(address(to), span.start().cast(), bytes.len(), stream.cu_stream())
            })
        })
    }

    pub fn download(self: &Arc<Self>, queue: usize, from: Region<'_>) -> Result<Download> {
        self.enqueue(queue, "a read", |stream, mark| {
            let span = self.stage(from.bytes, mark)?;
            // SAFETY: the span and the allocation hold this many bytes, and nothing else gets either before this work is done.
            outcome(unsafe {
                sys::cuMemcpyDtoHAsync_v2(span.start().cast(), address(from), from.bytes, stream.cu_stream())
            })?;
            Ok(Download { span, _connection: self.clone() })
        })
    }
}
