//! NVIDIA GPUs through the driver API, which is loaded at run time and compiles our PTX.

mod connection;
mod context;
mod library;
mod memory;
mod module;
mod sharing;
mod staging;
mod streams;
mod timestamps;

pub(crate) use sharing::adopt;

use crate::base::lock;
use crate::execution::{Dispatch, Driver, Family, Mark, Opaque, Region, Rules};
use crate::{DeviceKind, Kernel, Limits, Result};
use connection::{Connection, MayWait};
use context::{Context, Restore};
use cudarc::driver::CudaStream;
use library::COUNT;
use memory::Download;
use std::sync::Arc;
use std::time::Duration;
use striate_compiler::back::bindings::Bindings;
use striate_compiler::back::layout::Layout;
use timestamps::Timestamp;

pub(crate) const FAMILY: Family = Family {
    name: "cuda",
    find: || Box::pin(async { COUNT.clone().map(|count| vec![false; count]) }),
    open: |number| Box::pin(async move { open(number) }),
};

pub(crate) struct Cuda(Arc<Connection>);

fn open(number: usize) -> Result<Box<dyn Driver>> {
    let _restore = Restore::new();
    let context = Context::primary(number)?;
    let stream = new_stream(&context)?;
    Ok(Box::new(Cuda(Connection::new(context, stream))))
}

/// It is cudarc's, so that the application can be given it, and cudarc knows that its slices need events.
fn new_stream(context: &Context) -> Result<Arc<CudaStream>> {
    context.run("creating a stream", || context.cudarc.new_stream().map_err(|error| error.0))
}

impl Driver for Cuda {
    fn name(&self) -> String {
        self.0.context.properties.name.clone()
    }

    fn rules(&self) -> Rules {
        Rules {
            kind: DeviceKind::Cuda,
            limits: Limits {
                max_buffer_bytes: self.0.context.properties.memory_bytes / 256 * 256,
                max_shared_bytes: 48 << 10,
                has_matrix_units: self.0.context.properties.capability >= 80,
                ..Limits::NONE
            },
            transfer_bytes: staging::CHUNK_BYTES,
            zeroes_memory: false,
            batches: false,
            argument_bytes: 4096,
            immediate_bytes: 0,
            has_subgroups: false,
            matrix_side: None,
            blocks: i32::MAX as usize,
            runs_shaders: false,
            allows_aliasing: true,
            binding_alignment: 1,
            workarounds: Default::default(),
        }
    }

    fn require_alive(&self) -> Result<()> {
        self.0.context.require_alive()
    }

    fn allocate(&self, bytes: usize) -> Result<Opaque> {
        self.0.allocate(bytes).map(Opaque::new)
    }

    fn free(&self, allocation: Opaque) {
        drop(allocation);
        // After a failure the memory stays retired, and a loss is reported by the next call.
        let _ = self.0.context.run("freeing memory", || self.0.tidy(MayWait::None));
    }

    fn address(&self, region: Region<'_>) -> u64 {
        memory::address(region)
    }

    fn layout(&self, compiled: &striate_compiler::Kernel, _: &Bindings) -> Layout {
        Layout::ptx(compiled)
    }

    fn compile(
        &self,
        kernel: &Kernel,
        compiled: &striate_compiler::Kernel,
        bindings: &Bindings,
    ) -> Result<Opaque> {
        self.0.load(kernel, compiled, bindings).map(Opaque::new)
    }

    fn clear(&self, queue: usize, region: Region<'_>) -> Result<()> {
        self.0.clear(queue, region)
    }

    fn write(&self, queue: usize, to: Region<'_>, bytes: &[u8]) -> Result<()> {
        self.0.upload(queue, to, bytes)
    }

    fn copy(&self, queue: usize, from: Region<'_>, to: Region<'_>) -> Result<()> {
        self.0.copy(queue, from, to)
    }

    fn dispatch(&self, queue: usize, dispatch: &Dispatch<'_>) -> Result<()> {
        self.0.launch(queue, dispatch)
    }

    fn download(&self, queue: usize, from: Region<'_>) -> Result<Opaque> {
        self.0.download(queue, from).map(Opaque::new)
    }

    fn take(&self, download: Opaque, into: &mut [u8]) -> Result<()> {
        // SAFETY: a download is taken only once its queue has got past it.
        into.copy_from_slice(unsafe { download.get::<Download>().bytes() });
        Ok(())
    }

    fn timestamp(&self, queue: usize) -> Result<Opaque> {
        Timestamp::record(&self.0, queue).map(Opaque::new)
    }

    fn between(&self, earlier: &Opaque, later: &Opaque) -> Result<Duration> {
        later.get::<Timestamp>().since(earlier.get())
    }

    fn submit(&self, mark: Mark) -> Result<()> {
        self.0.context.run("submitting work", || lock(&self.0.streams).submit(mark.queue))
    }

    fn progress(&self, queue: usize) -> Result<u64> {
        self.0.context.run("a poll", || lock(&self.0.streams).progress(queue))
    }

    fn sleep(&self, mark: Mark) -> Result<()> {
        self.0.context.run("a wait", || {
            let event = lock(&self.0.streams).event(mark);
            event.map_or(Ok(()), |event| event.synchronize())?;
            self.0.tidy(MayWait::Some)
        })
    }

    fn add_queue(&self) -> Result<bool> {
        let stream = new_stream(&self.0.context)?;
        lock(&self.0.streams).add(stream);
        Ok(true)
    }

    fn follow(&self, queue: usize, mark: Mark) -> Result<()> {
        self.0.context.run("ordering two queues", || lock(&self.0.streams).follow(queue, mark))
    }
}
