//! GPUs through wgpu: the `wgpu` device runs a kernel's WGSL, and `vulkan` its SPIR-V.

mod adapters;
mod pipeline;

pub(crate) use adapters::{SPIRV, WGSL};

use crate::error::error;
use crate::gpu::{Dispatch, Driver, Memory, Program};
use crate::{Kernel, Result};
use ::wgpu::{Buffer, BufferUsages, ErrorFilter, Features};
use std::fmt::{Arguments, Display};
use std::sync::{Arc, OnceLock, mpsc};

/// The most bytes that pass through one staging buffer.
const STAGING_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Wgsl,
    Spirv,
}

struct Wgpu {
    name: String,
    language: Language,
    device: ::wgpu::Device,
    queue: ::wgpu::Queue,
    limits: ::wgpu::Limits,
    /// Why the device was lost, once it is. wgpu's error scopes report nothing after that.
    lost: Arc<OnceLock<String>>,
}

impl Wgpu {
    fn open(adapter: &::wgpu::Adapter, language: Language) -> Result<Self> {
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let mut wanted = Features::SHADER_F64 | Features::SHADER_INT64;
        wanted.set(Features::PASSTHROUGH_SHADERS, language == Language::Spirv);
        let descriptor = ::wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let name = format!(
            "{} ({:?}, {})",
            info.name,
            info.backend,
            if language == Language::Wgsl { "WGSL" } else { "SPIR-V" }
        );
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|reason| error!(NoDevice, "{name} did not open: {reason}"))?;
        let lost = Arc::new(OnceLock::new());
        let notice = lost.clone();
        device.set_device_lost_callback(move |_, reason| drop(notice.set(reason)));
        Ok(Self { name, language, device, queue, limits, lost })
    }

    /// Runs `work`, and returns as an error what wgpu would otherwise panic about.
    fn scoped<T>(&self, doing: Arguments<'_>, work: impl FnOnce() -> T) -> Result<T> {
        self.require_alive()?;
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        // Running out of memory comes first, since it makes later calls invalid.
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        self.require_alive()?;
        match errors.first() {
            None => Ok(result),
            Some(::wgpu::Error::OutOfMemory { .. }) => {
                Err(error!(OutOfMemory, "{} has no memory for {doing}", self.name))
            }
            Some(reason) => Err(self.failed(doing, reason)),
        }
    }

    fn failed(&self, doing: impl Display, reason: impl Display) -> crate::Error {
        error!(Driver, "{} failed in {doing}: {reason}", self.name)
    }

    fn require_alive(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |reason| Err(error!(DeviceLost, "{} was lost: {reason}", self.name)))
    }

    /// wgpu has no empty buffer, and copies and binds in whole words.
    fn buffer(&self, bytes: usize, usage: BufferUsages) -> Result<Buffer> {
        let (size, limit) = ((bytes as u64).max(1).next_multiple_of(16), self.limits.max_buffer_size);
        if size > limit {
            return Err(error!(
                TooLarge,
                "a buffer of {bytes} bytes is past the limit of {limit} on {}", self.name
            ));
        }
        let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
        let descriptor = ::wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation };
        self.scoped(format_args!("a buffer of {bytes} bytes"), || self.device.create_buffer(&descriptor))
    }

    fn submit_copy(&self, from: (&Buffer, usize), to: (&Buffer, usize), bytes: usize) -> Result<()> {
        self.scoped(format_args!("a copy of {bytes} bytes"), || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(
                from.0,
                from.1 as u64,
                to.0,
                to.1 as u64,
                bytes.next_multiple_of(4) as u64,
            );
            self.queue.submit([encoder.finish()]);
        })
    }
}

impl Driver for Wgpu {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn allocate(&self, bytes: usize) -> Result<Memory> {
        self.buffer(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
            .map(Memory::new)
    }

    /// Through our own staging buffers, since running out of memory in wgpu's loses the device.
    fn write(&self, to: &Memory, bytes: &[u8]) -> Result<()> {
        for (i, chunk) in bytes.chunks(STAGING_BYTES).enumerate() {
            if i > 0 {
                // Frees the previous staging buffer.
                self.wait()?;
            }
            let staging = self.buffer(chunk.len(), BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)?;
            let mut mapped =
                staging.get_mapped_range_mut(..).map_err(|reason| self.failed("an upload", reason))?;
            mapped.slice(..chunk.len()).copy_from_slice(chunk);
            drop(mapped);
            self.scoped(format_args!("an upload"), || staging.unmap())?;
            self.submit_copy((&staging, 0), (to.get(), i * STAGING_BYTES), chunk.len())?;
        }
        Ok(())
    }

    fn read(&self, from: &Memory, into: &mut [u8]) -> Result<()> {
        for (i, chunk) in into.chunks_mut(STAGING_BYTES).enumerate() {
            let staging = self.buffer(chunk.len(), BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
            self.submit_copy((from.get(), i * STAGING_BYTES), (&staging, 0), chunk.len())?;
            let (sender, receiver) = mpsc::channel();
            let done = move |outcome| sender.send(outcome).unwrap_or(());
            self.scoped(format_args!("a read"), || staging.map_async(::wgpu::MapMode::Read, .., done))?;
            self.wait()?;
            // Another thread's wait may be the one that runs the callback.
            let outcome = receiver.recv().map_err(|reason| self.failed("a read", reason))?;
            outcome.map_err(|reason| self.failed("a read", reason))?;
            let mapped = staging.get_mapped_range(..).map_err(|reason| self.failed("a read", reason))?;
            chunk.copy_from_slice(&mapped[..chunk.len()]);
        }
        Ok(())
    }

    fn copy(&self, from: &Memory, to: &Memory, bytes: usize) -> Result<()> {
        self.submit_copy((from.get(), 0), (to.get(), 0), bytes)
    }

    fn compile(&self, kernel: &Kernel, compiled: &striate_compiler::Kernel) -> Result<Program> {
        pipeline::compile(self, kernel, compiled)
    }

    fn dispatch(&self, dispatch: &Dispatch<'_>) -> Result<()> {
        pipeline::dispatch(self, dispatch)
    }

    fn wait(&self) -> Result<()> {
        let status =
            self.scoped(format_args!("a wait"), || self.device.poll(::wgpu::PollType::wait_indefinitely()))?;
        status.map(drop).map_err(|reason| self.failed("a wait", reason))
    }
}
