//! Streams, and launching kernels on them.

use std::ffi::{c_uint, c_void};

use ptx_interpreter::{Kernel, Launch};

use super::{Out, Status, call, put};
use crate::context::{Handle, Work};
use crate::driver::{MAX_BLOCK, MAX_GRID, MAX_SHARED_BYTES, MAX_THREADS, with_context};
use crate::error::{Error, Result};

/// Creates a stream. The only flag is `CU_STREAM_NON_BLOCKING`.
#[unsafe(no_mangle)]
pub extern "C" fn cuStreamCreate(stream: Out<Handle>, flags: c_uint) -> Status {
    call(|| {
        with_context(|context| match flags {
            0 | 1 => put(stream, || Ok(context.create_stream(flags == 0))),
            _ => Err(Error::INVALID_VALUE),
        })
    })
}

/// Destroys a stream, without waiting for its work or cancelling it.
#[unsafe(no_mangle)]
pub extern "C" fn cuStreamDestroy_v2(stream: Handle) -> Status {
    call(|| with_context(|context| context.destroy_stream(stream)))
}

/// Runs a stream's queued work, and whatever that waits for.
#[unsafe(no_mangle)]
pub extern "C" fn cuStreamSynchronize(stream: Handle) -> Status {
    call(|| with_context(|context| context.synchronize_stream(stream)))
}

/// Gives `NOT_READY` until a stream's queued work has run, which enough of these calls bring about.
#[unsafe(no_mangle)]
pub extern "C" fn cuStreamQuery(stream: Handle) -> Status {
    call(|| with_context(|context| context.query_stream(stream)))
}

/// Copies the arguments and queues a launch. Passing them through `extra` is not supported.
///
/// # Safety
///
/// `parameters` must point to one pointer for each of the kernel's parameters, and each of those to a
/// value of that parameter's size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuLaunchKernel(
    function: Handle,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    shared_bytes: c_uint,
    stream: Handle,
    parameters: *const *const c_void,
    extra: *const *const c_void,
) -> Status {
    call(|| {
        with_context(|context| {
            let kernel = context.kernel(function)?;
            let grid = [grid_x, grid_y, grid_z];
            let block = [block_x, block_y, block_z];
            let allowed = is_within(grid, MAX_GRID)
                && is_within(block, MAX_BLOCK)
                && block_x * block_y * block_z <= MAX_THREADS
                && kernel.allows_block(block)
                && shared_bytes <= MAX_SHARED_BYTES;
            if !allowed {
                return Err(Error::INVALID_VALUE);
            }
            if !extra.is_null() {
                return Err(Error::NOT_SUPPORTED);
            }
            // SAFETY: the caller makes the same promise about `parameters`.
            let arguments = unsafe { read_arguments(&kernel, parameters) }?;
            context.submit(stream, Work::Launch(kernel, Launch::new(grid, block, arguments)))
        })
    })
}

fn is_within(extents: [u32; 3], limits: [u32; 3]) -> bool {
    extents.iter().zip(limits).all(|(extent, limit)| (1..=limit).contains(extent))
}

/// # Safety
///
/// As for [`cuLaunchKernel`], except that any of the pointers may be null.
unsafe fn read_arguments(kernel: &Kernel, parameters: *const *const c_void) -> Result<Vec<u64>> {
    let mut arguments = Vec::new();
    for (index, size) in kernel.parameter_sizes().enumerate() {
        if parameters.is_null() {
            return Err(Error::INVALID_VALUE);
        }
        // SAFETY: there is one pointer for each parameter.
        let value = unsafe { parameters.add(index).read() };
        if value.is_null() {
            return Err(Error::INVALID_VALUE);
        }
        let mut bytes = [0; 8];
        // SAFETY: the pointer leads to a value of the parameter's size.
        bytes[..size].copy_from_slice(unsafe { std::slice::from_raw_parts(value.cast(), size) });
        arguments.push(u64::from_le_bytes(bytes));
    }
    Ok(arguments)
}
