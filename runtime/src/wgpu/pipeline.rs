//! A kernel as a wgpu pipeline, and its dispatch.

use super::{Language, Wgpu};
use crate::error::error;
use crate::fault::lock;
use crate::gpu::{Dispatch, Opaque, Program};
use crate::{Kernel, Result, dump};
use ::wgpu::{
    BindGroupLayout, Buffer, BufferBindingType, BufferUsages, ComputePipeline, Features, ShaderModule,
};
use std::sync::Mutex;
use striate_compiler::back::layout::Layout;
use striate_compiler::ir::ParamKind;

struct Pipeline {
    pipeline: ComputePipeline,
    bindings: BindGroupLayout,
    /// The uniform buffer. It is locked from its write to the submission that reads it.
    arguments: Mutex<Buffer>,
}

pub(super) fn compile(gpu: &Wgpu, kernel: &Kernel, compiled: &striate_compiler::Kernel) -> Result<Program> {
    let (name, layout) = (kernel.name(), Layout::shader(compiled));
    let buffers = compiled.function().params.iter().filter(|param| param.kind != ParamKind::Value);
    let writable: Vec<bool> =
        buffers.map(|param| param.kind.is_output()).chain(compiled.can_fault().then_some(true)).collect();
    require_support(gpu, name, compiled, &layout, writable.len())?;

    let storage = writable.iter().map(|writable| BufferBindingType::Storage { read_only: !writable });
    let entries = (0..).zip([BufferBindingType::Uniform].into_iter().chain(storage)).map(|(binding, ty)| {
        let ty = ::wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        ::wgpu::BindGroupLayoutEntry { binding, visibility: ::wgpu::ShaderStages::COMPUTE, ty, count: None }
    });
    let (entries, label): (Vec<_>, _) = (entries.collect(), Some(name));
    let arguments =
        Mutex::new(gpu.buffer(layout.bytes() as usize, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?);
    let module = shader_module(gpu, kernel, compiled, &layout)?;
    let pipeline = gpu.scoped(format_args!("compiling kernel `{name}`"), || {
        let bindings = gpu
            .device
            .create_bind_group_layout(&::wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let groups = ::wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 0,
        };
        let pipeline = gpu.device.create_compute_pipeline(&::wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&gpu.device.create_pipeline_layout(&groups)),
            module: &module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        Pipeline { pipeline, bindings, arguments }
    })?;
    Ok(Program { layout, code: Opaque::new(pipeline) })
}

/// wgpu does not look into SPIR-V, so all that a shader needs is checked here.
fn require_support(
    gpu: &Wgpu,
    name: &str,
    compiled: &striate_compiler::Kernel,
    layout: &Layout,
    buffers: usize,
) -> Result<()> {
    let (needs, device, limits) = (compiled.needs(), &gpu.name, &gpu.limits);
    for (needed, feature, what) in
        [(needs.f64, Features::SHADER_F64, "`f64`"), (needs.int64, Features::SHADER_INT64, "64-bit integers")]
    {
        if needed && !gpu.device.features().contains(feature) {
            return Err(error!(Unsupported, "kernel `{name}` needs {what}, which {device} lacks"));
        }
    }
    let threads = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    let amounts = [
        (layout.tile.block, threads, "threads in a block"),
        (buffers as u32, limits.max_storage_buffers_per_shader_stage, "buffers"),
    ];
    match amounts.into_iter().find(|(needed, limit, _)| needed > limit) {
        Some((needed, limit, what)) => {
            Err(error!(Unsupported, "kernel `{name}` needs {needed} {what}, and {device} allows {limit}"))
        }
        None => Ok(()),
    }
}

fn shader_module(
    gpu: &Wgpu,
    kernel: &Kernel,
    compiled: &striate_compiler::Kernel,
    layout: &Layout,
) -> Result<ShaderModule> {
    let (wgsl, spirv) = kernel.shaders(Some(compiled))?;
    let label = Some(kernel.name());
    let doing = format_args!("compiling kernel `{}`", kernel.name());
    if gpu.language == Language::Wgsl {
        dump::write(kernel, "wgsl", wgsl.as_bytes())?;
        let descriptor =
            ::wgpu::ShaderModuleDescriptor { label, source: ::wgpu::ShaderSource::Wgsl(wgsl.into()) };
        // SAFETY: the compiler puts its own check before every access and every division, and the
        // shader's loops end exactly when those of the Rust function do.
        return gpu.scoped(doing, || unsafe {
            gpu.device.create_shader_module_trusted(descriptor, ::wgpu::ShaderRuntimeChecks::unchecked())
        });
    }
    dump::write(kernel, "spv", bytemuck::cast_slice(&spirv))?;
    let entry = ::wgpu::PassthroughShaderEntryPoint {
        name: "main".into(),
        workgroup_size: (layout.tile.block, 1, 1),
    };
    let (entry_points, spirv) = (vec![entry].into(), Some(spirv.into()));
    let descriptor =
        ::wgpu::ShaderModuleDescriptorPassthrough { label, entry_points, spirv, ..Default::default() };
    // SAFETY: naga wrote this SPIR-V from a validated module with the bindings of `layout` and the
    // same checks as the WGSL, and the device has the features that it uses.
    gpu.scoped(doing, || unsafe { gpu.device.create_shader_module_passthrough(descriptor) })
}

pub(super) fn dispatch(gpu: &Wgpu, dispatch: &Dispatch<'_>) -> Result<()> {
    let (name, limit) = (dispatch.launch.kernel.name(), gpu.limits.max_storage_buffer_binding_size);
    for ((parameter, argument), memory) in dispatch.launch.parameters().zip(dispatch.memory) {
        if memory.is_some_and(|memory| memory.get::<Buffer>().size() > limit) {
            let (parameter, bytes, device) = (parameter.name, argument.bytes(), &gpu.name);
            return Err(error!(
                TooLarge,
                "kernel `{name}`: `{parameter}` has {bytes} bytes, and {device} binds at most {limit}"
            ));
        }
    }
    let Pipeline { pipeline, bindings, arguments } = dispatch.program.code.get();
    let arguments = lock(arguments);
    let storage = dispatch.memory.iter().flatten().copied().chain(dispatch.fault.map(|(ring, _)| ring));
    let buffers = [&*arguments].into_iter().chain(storage.map(Opaque::get::<Buffer>));
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| ::wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let rows = dispatch.tiles().div_ceil(gpu.limits.max_compute_workgroups_per_dimension);

    gpu.scoped(format_args!("launching kernel `{name}`"), || {
        gpu.queue.write_buffer(&arguments, 0, &dispatch.pack(|_| 0));
        let group = gpu.device.create_bind_group(&::wgpu::BindGroupDescriptor {
            label: None,
            layout: bindings,
            entries: &entries,
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(dispatch.tiles().div_ceil(rows), rows, 1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    })
}
