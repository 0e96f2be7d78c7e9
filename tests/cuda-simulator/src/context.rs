//! A device's primary context: its memory, streams and modules, and the running of its queued work.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ptx_interpreter::{Cause, Kernel, Launch, Memory, Module};

use crate::error::{Error, Result, report};
use crate::queue::{Queue, Stream};

/// A `CUcontext`, `CUstream`, `CUmodule` or `CUfunction`. Callers take it for a pointer, but it is only
/// a key, so a stale or foreign one gives an error and no undefined behaviour.
pub(crate) type Handle = usize;

/// A handle that no context has used before.
pub(crate) fn new_handle() -> Handle {
    // The first few values name the default streams.
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(16, Ordering::Relaxed)
}

/// Something that a stream does.
pub(crate) enum Work {
    Fill { to: u64, size: usize, byte: u8 },
    Upload { to: u64, bytes: Vec<u8> },
    Copy { to: u64, from: u64, size: usize },
    Launch(Arc<Kernel>, Launch),
}

pub(crate) struct Context {
    memory: Memory,
    free_bytes: usize,
    streams: HashMap<Handle, Stream>,
    modules: HashMap<Handle, Module>,
    /// Each kernel that was looked up, with its module.
    functions: HashMap<Handle, (Handle, Arc<Kernel>)>,
    queue: Queue<Work>,
    /// `Err` from the first failed kernel on.
    health: Result,
}

impl Context {
    pub(crate) fn new(memory_size: usize) -> Self {
        Self {
            memory: Memory::default(),
            free_bytes: memory_size,
            streams: HashMap::new(),
            modules: HashMap::new(),
            functions: HashMap::new(),
            queue: Queue::new(),
            health: Ok(()),
        }
    }

    pub(crate) fn health(&self) -> Result {
        self.health
    }

    pub(crate) fn free_bytes(&self) -> usize {
        self.free_bytes
    }

    pub(crate) fn allocate(&mut self, size: usize) -> Result<u64> {
        if size == 0 {
            return Err(Error::InvalidValue);
        }
        let left = self.free_bytes.checked_sub(size).ok_or(Error::OutOfMemory)?;
        let address = self.memory.allocate(size).ok_or(Error::OutOfMemory)?;
        self.free_bytes = left;
        Ok(address)
    }

    pub(crate) fn free(&mut self, address: u64) -> Result {
        self.synchronize()?;
        self.free_bytes += self.memory.free(address).ok_or(Error::InvalidValue)?;
        Ok(())
    }

    /// Device memory as it is now, without waiting for queued work. An empty range is valid anywhere.
    pub(crate) fn bytes(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        if size == 0 { Ok(&mut []) } else { self.memory.bytes_mut(address, size).ok_or(Error::InvalidValue) }
    }

    pub(crate) fn create_stream(&mut self, blocking: bool) -> Handle {
        let handle = new_handle();
        self.streams
            .insert(handle, if blocking { Stream::Blocking(handle) } else { Stream::NonBlocking(handle) });
        handle
    }

    /// The stream's pending work stays queued.
    pub(crate) fn destroy_stream(&mut self, handle: Handle) -> Result {
        self.streams.remove(&handle).map(drop).ok_or(Error::InvalidHandle)
    }

    fn stream(&self, handle: Handle) -> Result<Stream> {
        match handle {
            // Null and `CU_STREAM_LEGACY`.
            0 | 1 => Ok(Stream::Legacy),
            // `CU_STREAM_PER_THREAD`.
            2 => Err(Error::NotSupported),
            _ => self.streams.get(&handle).copied().ok_or(Error::InvalidHandle),
        }
    }

    pub(crate) fn add_module(&mut self, module: Module) -> Handle {
        let handle = new_handle();
        self.modules.insert(handle, module);
        handle
    }

    pub(crate) fn unload_module(&mut self, handle: Handle) -> Result {
        self.synchronize()?;
        self.functions.retain(|_, (module, _)| *module != handle);
        self.modules.remove(&handle).map(drop).ok_or(Error::InvalidHandle)
    }

    pub(crate) fn function(&mut self, module: Handle, name: &str) -> Result<Handle> {
        let kernel =
            self.modules.get(&module).ok_or(Error::InvalidHandle)?.kernel(name).ok_or(Error::NotFound)?;
        let known = self.functions.iter().find(|(_, (_, other))| Arc::ptr_eq(kernel, other));
        let handle = known.map_or_else(new_handle, |(&handle, _)| handle);
        self.functions.insert(handle, (module, kernel.clone()));
        Ok(handle)
    }

    pub(crate) fn kernel(&self, function: Handle) -> Result<Arc<Kernel>> {
        self.functions.get(&function).map(|(_, kernel)| kernel.clone()).ok_or(Error::InvalidHandle)
    }

    /// Queues work. As in the driver, the ranges of a copy or a fill are checked at once.
    pub(crate) fn submit(&mut self, stream: Handle, work: Work) -> Result {
        let stream = self.stream(stream)?;
        match work {
            Work::Fill { to, size, .. } => self.bytes(to, size).map(drop)?,
            Work::Upload { to, ref bytes } => self.bytes(to, bytes.len()).map(drop)?,
            Work::Copy { to, from, size } => {
                self.bytes(to, size)?;
                self.bytes(from, size)?;
            }
            Work::Launch(..) => {}
        }
        self.queue.push(stream, work);
        Ok(())
    }

    pub(crate) fn synchronize(&mut self) -> Result {
        let work = self.queue.take_all();
        self.run_all(work)
    }

    pub(crate) fn synchronize_stream(&mut self, stream: Handle) -> Result {
        let work = self.queue.take_before(self.stream(stream)?);
        self.run_all(work)
    }

    fn run_all(&mut self, work: Vec<Work>) -> Result {
        self.health?;
        self.health = work.into_iter().try_for_each(|work| self.run(work));
        self.health
    }

    fn run(&mut self, work: Work) -> Result {
        match work {
            Work::Fill { to, size, byte } => self.bytes(to, size)?.fill(byte),
            Work::Upload { to, bytes } => self.bytes(to, bytes.len())?.copy_from_slice(&bytes),
            Work::Copy { to, from, size } => {
                let bytes = self.bytes(from, size)?.to_vec();
                self.bytes(to, size)?.copy_from_slice(&bytes);
            }
            Work::Launch(kernel, launch) => kernel.launch(&launch, &mut self.memory).map_err(|failure| {
                report(&failure);
                match failure.cause {
                    Cause::OutOfBounds { .. } => Error::IllegalAddress,
                    Cause::Misaligned { .. } => Error::MisalignedAddress,
                    _ => Error::LaunchFailed,
                }
            })?,
        }
        Ok(())
    }
}
