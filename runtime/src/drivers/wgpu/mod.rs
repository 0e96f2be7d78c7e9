//! GPUs through wgpu: the `wgpu` device runs a kernel's WGSL, and `vulkan` its SPIR-V.

mod adapters;
mod batch;
mod bind_groups;
mod connection;
mod flights;
mod float_controls;
mod pipeline;
mod receipt;
mod sharing;
mod staging;
mod textures;

pub(crate) use adapters::{SPIRV, WGSL, adopt, descriptor, open_limited};
pub use batch::InjectedFailure;

use crate::base::{error, lock};
use crate::execution::{Dispatch, Driver, Mark, Opaque, Region, Rules};
use crate::{DeviceKind, Kernel, Limits, Result};
use ::wgpu::{BufferUsages, Features};
use batch::{Recorder, Supplies};
use connection::{Connection, unique_number};
use staging::{Download, Stock};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use striate_compiler::back::bindings::{Bindings, FloatControls, Workarounds};
use striate_compiler::back::layout::Layout;

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Wgsl,
    Spirv,
}

/// All that a transfer or a launch needs of the GPU's memory is allocated here, so they go on working when it is full.
pub(crate) struct Wgpu {
    language: Language,
    rules: Rules,
    /// What its shaders ask of the driver. WGSL can ask for none.
    float_controls: FloatControls,
    recorder: Mutex<Recorder>,
    /// The buffers of live allocations that the application has too.
    shared: Mutex<Vec<::wgpu::Buffer>>,
    supplies: Arc<Supplies>,
}

struct Allocation {
    buffer: ::wgpu::Buffer,
    number: u64,
}

impl Allocation {
    fn new(buffer: ::wgpu::Buffer) -> Self {
        Self { buffer, number: unique_number() }
    }
}

/// A reading of the GPU's clock: on its way, and then in ticks.
struct Timestamp(Mutex<Result<u64, Arc<Download>>>);

impl Timestamp {
    fn ticks(&self) -> Result<u64> {
        let mut state = lock(&self.0);
        let mut bytes = [0; 8];
        match &*state {
            Ok(ticks) => return Ok(*ticks),
            Err(download) => download.read(&mut bytes)?,
        }
        *state = Ok(u64::from_le_bytes(bytes));
        Ok(u64::from_le_bytes(bytes))
    }
}

impl Region<'_> {
    fn buffer(&self) -> &::wgpu::Buffer {
        &self.memory.get::<Allocation>().buffer
    }

    /// Its buffer, unless that is an application's that cannot be copied from, or to.
    fn buffer_for(&self, usage: BufferUsages) -> Result<&::wgpu::Buffer> {
        let (doing, name) =
            if usage == BufferUsages::COPY_SRC { ("read", "SRC") } else { ("filled or copied to", "DST") };
        match self.buffer().usage().contains(usage) {
            true => Ok(self.buffer()),
            false => {
                Err(error!(InvalidArgument, "a wgpu buffer needs `BufferUsages::COPY_{name}` to be {doing}"))
            }
        }
    }

    /// The size of the words that it has a part of, if it starts with one.
    fn padded(&self) -> u64 {
        self.bytes.next_multiple_of(4) as u64
    }
}

impl Wgpu {
    /// It makes do with the features that the device has, and keeps within `limits`.
    fn new(
        connection: Connection,
        limits: ::wgpu::Limits,
        language: Language,
        float_controls: FloatControls,
        matrix_side: Option<u32>,
        is_sealing: bool,
    ) -> Result<Self> {
        let connection = Arc::new(connection);
        let size = |size: u64| size.min(isize::MAX as u64) as usize / 256 * 256;
        let features = connection.device.features();
        let threads = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let bindings = limits
            .max_storage_buffers_per_shader_stage
            .min(limits.max_bindings_per_bind_group.saturating_sub(1));
        let info = connection.device.adapter_info();
        let rules = Rules {
            kind: if language == Language::Wgsl { DeviceKind::Wgpu } else { DeviceKind::Vulkan },
            // A download takes whole words, and so a few bytes more.
            transfer_bytes: staging::LARGE - 256,
            zeroes_memory: true,
            batches: true,
            limits: Limits {
                max_buffer_bytes: size(limits.max_buffer_size),
                // A shader counts a binding's bytes in 32 bits, and some drivers take those as signed.
                max_binding_bytes: size(limits.max_storage_buffer_binding_size.min(i32::MAX as u64)),
                max_bindings: bindings
                    .min(limits.max_buffers_and_acceleration_structures_per_shader_stage.saturating_sub(1))
                    as usize,
                max_block_threads: threads as usize,
                max_shared_bytes: limits.max_compute_workgroup_storage_size as usize,
                has_matrix_units: matrix_side.is_some(),
                has_f64: features.contains(Features::SHADER_F64),
                has_int64: features.contains(Features::SHADER_INT64),
                has_int64_atomics: features
                    .contains(Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_ALL_OPS),
            },
            argument_bytes: size(limits.max_uniform_buffer_binding_size)
                .min(batch::ARGUMENT_BYTES / 256 * 256),
            immediate_bytes: if features.contains(Features::IMMEDIATES) {
                limits.max_immediate_size as usize
            } else {
                0
            },
            has_subgroups: features.contains(Features::SUBGROUP),
            matrix_side,
            blocks: (limits.max_compute_workgroups_per_dimension as usize).saturating_pow(2),
            runs_shaders: true,
            allows_aliasing: info.backend != ::wgpu::Backend::BrowserWebGpu,
            binding_alignment: (limits.min_storage_buffer_offset_alignment as usize).max(16),
            workarounds: Workarounds {
                guards_loops: connection.name.contains("llvmpipe"),
                spare_exits: adapters::is_swiftshader(&info) || adapters::is_old_llvmpipe(&info),
            },
        };
        if rules.limits.max_bindings < 3 || threads == 0 || rules.limits.max_binding_bytes < 1024 {
            return Err(error!(
                Unsupported,
                "{} has no compute shaders, or was opened with limits that leave them out", connection.name
            ));
        }
        let supplies = Arc::new(Supplies {
            uploads: Stock::for_uploads(&connection)?,
            downloads: Arc::new(Stock::for_downloads(&connection)?),
            flights: Default::default(),
            bind_groups: Mutex::default(),
            connection,
        });
        let recorder = Mutex::new(Recorder::new(&supplies, &limits, is_sealing)?);
        Ok(Self { language, rules, float_controls, recorder, shared: Mutex::default(), supplies })
    }

    pub fn connection(&self) -> &Connection {
        &self.supplies.connection
    }

    /// Stages a failure, for a test.
    pub fn stage(&self, injected: InjectedFailure) {
        match injected {
            InjectedFailure::Loss => self.connection().device.destroy(),
            _ => lock(&self.recorder).injected = Some(injected),
        }
    }
}

/// wgpu has one queue.
impl Driver for Wgpu {
    fn name(&self) -> String {
        self.connection().name.clone()
    }

    fn rules(&self) -> Rules {
        self.rules
    }

    fn require_alive(&self) -> Result<()> {
        self.connection().require_alive()
    }

    fn allocate(&self, bytes: usize) -> Result<Opaque> {
        let own = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let drawing =
            BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::INDIRECT | BufferUsages::UNIFORM;
        Ok(Opaque::new(Allocation::new(self.connection().buffer(bytes, own | drawing)?)))
    }

    fn free(&self, allocation: Opaque) {
        let Allocation { buffer, number } = allocation.get();
        lock(&self.shared).retain(|shared| shared != buffer);
        lock(&self.supplies.bind_groups).forget(*number);
    }

    fn layout(&self, compiled: &striate_compiler::Kernel, bindings: &Bindings) -> Layout {
        Layout::shader(compiled, bindings)
    }

    fn compile(
        &self,
        kernel: &Kernel,
        compiled: &striate_compiler::Kernel,
        bindings: &Bindings,
    ) -> Result<Opaque> {
        pipeline::compile(self, kernel, compiled, bindings).map(Opaque::new)
    }

    fn clear(&self, _: usize, region: Region<'_>) -> Result<()> {
        let buffer = region.buffer_for(BufferUsages::COPY_DST)?;
        lock(&self.recorder).encoder()?.clear_buffer(buffer, region.offset as u64, Some(region.padded()));
        Ok(())
    }

    fn write(&self, _: usize, to: Region<'_>, bytes: &[u8]) -> Result<()> {
        to.buffer_for(BufferUsages::COPY_DST)?;
        lock(&self.recorder).upload(to, bytes)
    }

    fn copy(&self, _: usize, from: Region<'_>, to: Region<'_>) -> Result<()> {
        let source = from.buffer_for(BufferUsages::COPY_SRC)?;
        let target = to.buffer_for(BufferUsages::COPY_DST)?;
        let mut recorder = lock(&self.recorder);
        recorder.encoder()?.copy_buffer_to_buffer(
            source,
            from.offset as u64,
            target,
            to.offset as u64,
            to.padded(),
        );
        Ok(())
    }

    fn dispatch(&self, _: usize, dispatch: &Dispatch<'_>) -> Result<()> {
        let (key, arguments) = bind_groups::locate(dispatch, &self.rules);
        lock(&self.recorder).dispatch(dispatch, key, &arguments)
    }

    fn download(&self, _: usize, from: Region<'_>) -> Result<Opaque> {
        let source = from.buffer_for(BufferUsages::COPY_SRC)?;
        lock(&self.recorder).download(source, from.offset, from.bytes).map(Opaque::new)
    }

    fn take(&self, download: Opaque, into: &mut [u8]) -> Result<()> {
        download.get::<Arc<Download>>().read(into)
    }

    fn timestamp(&self, _: usize) -> Result<Opaque> {
        if !self.connection().device.features().contains(Features::TIMESTAMP_QUERY) {
            return Err(error!(Unsupported, "{} lacks wgpu's feature `TIMESTAMP_QUERY`", self.name()));
        }
        Ok(Opaque::new(Timestamp(Mutex::new(Err(lock(&self.recorder).timestamp()?)))))
    }

    fn between(&self, earlier: &Opaque, later: &Opaque) -> Result<Duration> {
        let ticks = later.get::<Timestamp>().ticks()?.saturating_sub(earlier.get::<Timestamp>().ticks()?);
        Ok(Duration::from_nanos(
            (ticks as f64 * f64::from(self.connection().queue.get_timestamp_period())) as u64,
        ))
    }

    fn submit(&self, mark: Mark) -> Result<()> {
        lock(&self.recorder).submit(mark.serial)
    }

    fn progress(&self, _: usize) -> Result<u64> {
        self.supplies.flights.progress(self.connection(), &self.supplies.uploads)
    }

    #[cfg(not(target_family = "wasm"))]
    fn sleep(&self, mark: Mark) -> Result<()> {
        self.supplies.flights.sleep(self.connection(), mark.serial)
    }

    #[cfg(target_family = "wasm")]
    fn wake_on_progress(&self, waker: &std::task::Waker) {
        let mut tasks = lock(&self.supplies.flights.tasks);
        if !tasks.iter().any(|task| task.will_wake(waker)) {
            tasks.push(waker.clone());
        }
    }
}
