//! A device's primary context: its memory, streams and modules, and the running of its queued work.

mod events;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use ptx_interpreter::{Cause, Kernel, Launch, Memory, Module};

use crate::driver::is_held;
use crate::error::{Error, Result, report};
use crate::pinned::Pinned;
use crate::queue::{Place, Queue, Stream};
use crate::settings::Settings;
use crate::tally::tally;

/// A `CUcontext`, `CUstream`, `CUevent`, `CUmodule` or `CUfunction`. Callers take it for a pointer, but it is only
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
    Fill {
        to: u64,
        size: usize,
        byte: u8,
    },
    /// From a snapshot of pageable memory.
    Upload {
        to: u64,
        bytes: Vec<u8>,
    },
    FromPinned {
        to: u64,
        from: usize,
        size: usize,
    },
    ToPinned {
        to: usize,
        from: u64,
        size: usize,
    },
    Copy {
        to: u64,
        from: u64,
        size: usize,
    },
    Launch(Arc<Kernel>, Launch),
    Free(u64),
    /// Notes the clock.
    Record(Arc<OnceLock<Duration>>),
    /// Only holds up its stream.
    Follow,
}

pub(crate) struct Context {
    memory: Memory,
    free_bytes: usize,
    pub(crate) pinned: Pinned,
    streams: HashMap<Handle, Stream>,
    events: HashMap<Handle, events::Event>,
    modules: HashMap<Handle, Module>,
    /// Each kernel that was looked up, with its module.
    functions: HashMap<Handle, (Handle, Arc<Kernel>)>,
    queue: Queue<Work>,
    /// `Err` from the first failed kernel on.
    pub(crate) health: Result,
    /// A staged error for the next call alone.
    pub(crate) hiccup: Option<Error>,
    /// The time spent running work. How long work sat in the queue says nothing of a GPU.
    clock: Duration,
}

impl Context {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self {
            memory: Memory::default(),
            free_bytes: settings.memory,
            pinned: Pinned::new(settings.pinned),
            events: HashMap::new(),
            streams: HashMap::new(),
            modules: HashMap::new(),
            functions: HashMap::new(),
            queue: Queue::new(),
            health: Ok(()),
            hiccup: None,
            clock: Duration::ZERO,
        }
    }

    pub(crate) fn free_bytes(&self) -> usize {
        self.free_bytes
    }

    pub(crate) fn allocate(&mut self, size: usize) -> Result<u64> {
        if size == 0 {
            return Err(Error::INVALID_VALUE);
        }
        let left = self.free_bytes.checked_sub(size).ok_or(Error::OUT_OF_MEMORY)?;
        let address = self.memory.allocate(size).ok_or(Error::OUT_OF_MEMORY)?;
        self.free_bytes = left;
        tally().allocations += 1;
        Ok(address)
    }

    pub(crate) fn free(&mut self, address: u64) -> Result {
        self.synchronize()?;
        self.run(Work::Free(address))
    }

    /// Allocates at once, but whatever is written before `stream` gets here is lost.
    pub(crate) fn allocate_on(&mut self, stream: Handle, size: usize) -> Result<u64> {
        self.stream(stream)?;
        if size == 0 {
            return Ok(0);
        }
        let to = self.allocate(size)?;
        self.submit(stream, Work::Fill { to, size, byte: Memory::POISON })?;
        Ok(to)
    }

    /// Device memory as it is now, without waiting for queued work. An empty range is valid anywhere.
    pub(crate) fn bytes(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        if size == 0 { Ok(&mut []) } else { self.memory.bytes_mut(address, size).ok_or(Error::INVALID_VALUE) }
    }

    pub(crate) fn create_stream(&mut self, blocking: bool) -> Handle {
        let handle = new_handle();
        self.streams
            .insert(handle, if blocking { Stream::Blocking(handle) } else { Stream::NonBlocking(handle) });
        handle
    }

    /// The stream's pending work stays queued.
    pub(crate) fn destroy_stream(&mut self, handle: Handle) -> Result {
        self.streams.remove(&handle).map(drop).ok_or(Error::INVALID_HANDLE)
    }

    fn stream(&self, handle: Handle) -> Result<Stream> {
        match handle {
            // Null and `CU_STREAM_LEGACY`.
            0 | 1 => Ok(Stream::Legacy),
            // `CU_STREAM_PER_THREAD`.
            2 => Err(Error::NOT_SUPPORTED),
            _ => self.streams.get(&handle).copied().ok_or(Error::INVALID_HANDLE),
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
        self.modules.remove(&handle).map(drop).ok_or(Error::INVALID_HANDLE)
    }

    pub(crate) fn function(&mut self, module: Handle, name: &str) -> Result<Handle> {
        let kernel =
            self.modules.get(&module).ok_or(Error::INVALID_HANDLE)?.kernel(name).ok_or(Error::NOT_FOUND)?;
        let known = self.functions.iter().find(|(_, (_, other))| Arc::ptr_eq(kernel, other));
        let handle = known.map_or_else(new_handle, |(&handle, _)| handle);
        self.functions.insert(handle, (module, kernel.clone()));
        Ok(handle)
    }

    pub(crate) fn kernel(&self, function: Handle) -> Result<Arc<Kernel>> {
        self.functions.get(&function).map(|(_, kernel)| kernel.clone()).ok_or(Error::INVALID_HANDLE)
    }

    /// Queues work. As in the driver, the ranges of a copy or a fill are checked at once.
    pub(crate) fn submit(&mut self, stream: Handle, work: Work) -> Result {
        let stream = self.stream(stream)?;
        match work {
            Work::Fill { to: address, size, .. }
            | Work::FromPinned { to: address, size, .. }
            | Work::ToPinned { from: address, size, .. } => self.bytes(address, size).map(drop)?,
            Work::Free(address) => self.bytes(address, 1).map(drop)?,
            Work::Upload { to, ref bytes } => self.bytes(to, bytes.len()).map(drop)?,
            Work::Copy { to, from, size } => {
                self.bytes(to, size)?;
                self.bytes(from, size)?;
            }
            Work::Launch(..) | Work::Record(_) | Work::Follow => {}
        }
        self.queue.push(stream, None, work);
        Ok(())
    }

    pub(crate) fn synchronize(&mut self) -> Result {
        self.wait(self.queue.ends())
    }

    pub(crate) fn synchronize_stream(&mut self, stream: Handle) -> Result {
        self.wait(self.queue.ahead_of(self.stream(stream)?))
    }

    pub(crate) fn query_stream(&mut self, stream: Handle) -> Result {
        self.poll(self.queue.ahead_of(self.stream(stream)?))
    }

    fn wait(&mut self, goals: Vec<Place>) -> Result {
        tally().waits += 1;
        self.reach(goals)
    }

    /// Runs `goals` once they have been polled often enough, and gives `NOT_READY` until then.
    fn poll(&mut self, mut goals: Vec<Place>) -> Result {
        goals.retain(|&goal| self.queue.is_pending(goal));
        if goals.iter().all(|&goal| !is_held() && self.queue.poll(goal)) {
            self.reach(goals)
        } else {
            Err(Error::NOT_READY)
        }
    }

    fn reach(&mut self, goals: Vec<Place>) -> Result {
        self.health?;
        self.health = self.queue.take(goals).into_iter().try_for_each(|work| {
            let start = Instant::now();
            let before = self.memory.traffic();
            let result = self.run(work);
            tally().kernel_bytes += self.memory.traffic() - before;
            self.clock += start.elapsed();
            // The ranges were good when the work was queued, so their memory has been freed since.
            result.map_err(|error| if error == Error::INVALID_VALUE { Error::ILLEGAL_ADDRESS } else { error })
        });
        self.health
    }

    fn run(&mut self, work: Work) -> Result {
        match work {
            Work::Upload { .. } | Work::FromPinned { .. } | Work::ToPinned { .. } | Work::Copy { .. } => {
                tally().copies += 1;
            }
            Work::Launch(..) => tally().launches += 1,
            Work::Fill { .. } => tally().fills += 1,
            _ => {}
        }
        match work {
            Work::Fill { to, size, byte } => self.bytes(to, size)?.fill(byte),
            Work::Upload { to, bytes } => self.bytes(to, bytes.len())?.copy_from_slice(&bytes),
            Work::FromPinned { to, from, size } => {
                self.pinned.read(from, self.memory.bytes_mut(to, size).ok_or(Error::INVALID_VALUE)?)?;
            }
            Work::ToPinned { to, from, size } => {
                self.pinned.write(to, self.memory.bytes(from, size).ok_or(Error::INVALID_VALUE)?)?;
            }
            Work::Free(address) => {
                self.free_bytes += self.memory.free(address).ok_or(Error::INVALID_VALUE)?;
                tally().frees += 1;
            }
            Work::Record(time) => _ = time.set(self.clock),
            Work::Follow => {}
            Work::Copy { to, from, size } => {
                let bytes = self.bytes(from, size)?.to_vec();
                self.bytes(to, size)?.copy_from_slice(&bytes);
            }
            Work::Launch(kernel, launch) => kernel.launch(&launch, &mut self.memory).map_err(|failure| {
                report(&failure);
                match failure.cause {
                    Cause::OutOfBounds { .. } => Error::ILLEGAL_ADDRESS,
                    Cause::Misaligned { .. } => Error::MISALIGNED_ADDRESS,
                    _ => Error::LAUNCH_FAILED,
                }
            })?,
        }
        Ok(())
    }
}
