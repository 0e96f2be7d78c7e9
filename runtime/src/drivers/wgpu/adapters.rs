//! The adapters that wgpu finds, as the `wgpu` and `vulkan` families, and the opening of devices.

use super::connection::Connection;
use super::{Language, Wgpu, float_controls};
use crate::Result;
use crate::base::error;
use crate::execution::{Driver, Family, wait};
use ::wgpu::{Adapter, AdapterInfo, Backend, Backends, DeviceDescriptor, DeviceType, Features};
use ::wgpu::{Instance, InstanceDescriptor, InstanceFlags};
use std::sync::{LazyLock, OnceLock};

pub(crate) const WGSL: Family = Family {
    name: "wgpu",
    find: || Box::pin(find(Language::Wgsl)),
    open: |number| Box::pin(open(Language::Wgsl, number, None)),
};

pub(crate) const SPIRV: Family = Family {
    name: "vulkan",
    find: || Box::pin(find(Language::Spirv)),
    open: |number| Box::pin(open(Language::Spirv, number, None)),
};

/// The fastest kinds come first.
async fn adapters(language: Language) -> Vec<Adapter> {
    // Loading the drivers is slow, and so is done once.
    static INSTANCE: LazyLock<Option<Instance>> = LazyLock::new(|| {
        let backends = Backends::PRIMARY;
        let flags = InstanceFlags::empty();
        let descriptor =
            InstanceDescriptor { backends, flags, ..InstanceDescriptor::new_without_display_handle() };
        Instance::enabled_backend_features().intersects(backends).then(|| Instance::new(descriptor))
    });
    let enumerate = async {
        let Some(instance) = &*INSTANCE else { return Vec::new() };
        instance.enumerate_adapters(Backends::PRIMARY).await
    };
    // A browser's adapter opens only one device, so there each call asks again. Elsewhere only one thread ever asks: Vulkan's
    // loader can crash if it lists adapters while another thread uses it.
    static FOUND: OnceLock<Vec<Adapter>> = OnceLock::new();
    let mut adapters = match cfg!(target_family = "wasm") {
        true => enumerate.await,
        false => {
            FOUND.get_or_init(|| wait::finish(async { Ok(enumerate.await) }, "").unwrap_or_default()).clone()
        }
    };
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    let takes_spirv = |adapter: &Adapter| {
        adapter.get_info().backend == Backend::Vulkan
            && adapter.features().contains(Features::PASSTHROUGH_SHADERS)
    };
    adapters.retain(|adapter| language == Language::Wgsl || takes_spirv(adapter));
    adapters
}

async fn find(language: Language) -> Result<Vec<bool>> {
    let adapters = adapters(language).await;
    let wanted = match language {
        Language::Spirv => "Vulkan driver with a GPU",
        Language::Wgsl if cfg!(target_family = "wasm") => "WebGPU in this browser",
        Language::Wgsl => "Vulkan, Metal or Direct3D 12 driver with a GPU",
    };
    match adapters.is_empty() {
        true => Err(error!(NoDevice, "wgpu found no {wanted}")),
        false => {
            Ok(adapters.iter().map(|adapter| adapter.get_info().device_type == DeviceType::Cpu).collect())
        }
    }
}

/// Whether it may have the faults of Mesa 22's llvmpipe, which Mesa 26's has not.
pub(super) fn is_old_llvmpipe(info: &AdapterInfo) -> bool {
    let major =
        info.driver_info.strip_prefix("Mesa ").and_then(|version| version.split('.').next()?.parse().ok());
    info.name.contains("llvmpipe") && major.is_none_or(|major: u32| major < 26)
}

/// Whether it may be SwiftShader, which Chromium falls back to and does not name.
pub(super) fn is_swiftshader(info: &AdapterInfo) -> bool {
    info.name.contains("SwiftShader") || (info.name.is_empty() && info.device_type == DeviceType::Cpu)
}

/// All that an adapter has of what kernels can use.
pub(crate) fn descriptor(adapter: &Adapter) -> DeviceDescriptor<'static> {
    let useful = Features::SHADER_F64
        | Features::SHADER_INT64
        | Features::SHADER_INT64_ATOMIC_ALL_OPS
        | Features::IMMEDIATES
        | Features::SUBGROUP
        | Features::TIMESTAMP_QUERY;
    DeviceDescriptor {
        required_features: adapter.features() & useful,
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

const MATRIX_FEATURES: Features =
    Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SHADER_F16).union(Features::SUBGROUP);

/// The side of the adapter's square cooperative matrices of `f16` with sums in `f32`, if its subgroups have the one size that suits that.
///
/// WGSL gets none. They bring in Vulkan's memory model, for which wgpu does not mark a shader's accesses, so its barriers would order nothing.
fn matrix_side(adapter: &Adapter) -> Option<u32> {
    use ::wgpu::CooperativeScalarType::{F16, F32};
    let info = adapter.get_info();
    let side = match [info.subgroup_min_size, info.subgroup_max_size] {
        [32, 32] => 16,
        [8, 8] => 8,
        _ => return None,
    };
    let suits = |it: &::wgpu::CooperativeMatrixProperties| {
        [it.m_size, it.n_size, it.k_size] == [side; 3] && [it.ab_type, it.cr_type] == [F16, F32]
    };
    (adapter.features().contains(MATRIX_FEATURES)
        && adapter.cooperative_matrix_properties().iter().any(suits))
    .then_some(side)
}

fn name(info: &AdapterInfo, language: Language) -> String {
    // A browser keeps the name to itself.
    let name = match &info.name[..] {
        "" if info.device_type == DeviceType::Cpu => "a software GPU",
        "" => "a GPU",
        name => name,
    };
    format!("{name} ({:?}, {})", info.backend, if language == Language::Wgsl { "WGSL" } else { "SPIR-V" })
}

/// Lower limits than an adapter's own, so that small tests reach them.
struct LoweredLimits {
    binding_bytes: u32,
    bindings: u32,
    workgroups: u32,
}

async fn open(language: Language, number: usize, limited: Option<LoweredLimits>) -> Result<Box<dyn Driver>> {
    let adapter = adapters(language).await.into_iter().nth(number);
    let adapter = adapter.ok_or_else(|| error!(NoDevice, "there is no adapter {number}"))?;
    let info = adapter.get_info();
    let mut descriptor = descriptor(&adapter);
    descriptor.required_features.set(Features::PASSTHROUGH_SHADERS, language == Language::Spirv);
    let matrix_side = matrix_side(&adapter).filter(|_| language == Language::Spirv);
    if matrix_side.is_some() {
        descriptor.required_features |= MATRIX_FEATURES;
        // SAFETY: the feature only turns the extension on. The shaders that use it are SPIR-V, which wgpu passes to the driver unread.
        descriptor.experimental_features = unsafe { ::wgpu::ExperimentalFeatures::enabled() };
    }
    if let Some(limited) = &limited {
        let limits = &mut descriptor.required_limits;
        limits.max_storage_buffer_binding_size = limited.binding_bytes.into();
        limits.max_storage_buffers_per_shader_stage = limited.bindings;
        limits.max_compute_workgroups_per_dimension = limited.workgroups;
        limits.max_immediate_size = 0;
        limits.min_storage_buffer_offset_alignment = 256;
        limits.min_uniform_buffer_offset_alignment = 256;
    }
    let name = name(&info, language);
    let opened = adapter.request_device(&descriptor).await;
    let (device, queue) = opened.map_err(|reason| error!(NoDevice, "{name} did not open: {reason}"))?;
    // A browser gives no less than WebGPU's default limits, whatever was asked.
    let limits = if limited.is_some() { descriptor.required_limits } else { device.limits() };
    let connection = Connection::new(name, device, queue);
    connection.take_handlers();
    // Whatever the modes, an old llvmpipe takes any product with a known zero to be zero.
    let has_modes = language == Language::Spirv && !is_old_llvmpipe(&info);
    let float_controls = has_modes.then(|| float_controls::of(&adapter)).flatten().unwrap_or_default();
    let is_sealing = info.backend == Backend::Metal || limited.is_some();
    Ok(Box::new(Wgpu::new(connection, limits, language, float_controls, matrix_side, is_sealing)?))
}

/// A driver on an application's device.
pub(crate) fn adopt(device: ::wgpu::Device, queue: ::wgpu::Queue) -> Result<Box<dyn Driver>> {
    let info = device.adapter_info();
    let limits = device.limits();
    let connection = Connection::new(name(&info, Language::Wgsl), device, queue);
    let is_sealing = info.backend == Backend::Metal;
    Ok(Box::new(Wgpu::new(connection, limits, Language::Wgsl, Default::default(), None, is_sealing)?))
}

/// The first adapter of a family with these limits and no immediates, and with its batches sealed as Metal's are.
pub(crate) async fn open_limited(
    family: &str,
    binding_bytes: u32,
    bindings: u32,
    workgroups: u32,
) -> Result<Box<dyn Driver>> {
    let language = if family == SPIRV.name { Language::Spirv } else { Language::Wgsl };
    open(language, 0, Some(LoweredLimits { binding_bytes, bindings, workgroups })).await
}
