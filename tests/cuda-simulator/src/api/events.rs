//! Events: points in a stream that the host and other streams can wait for, and time.

use std::ffi::c_uint;

use super::{Out, Status, call, put};
use crate::context::Handle;
use crate::driver::with_context;
use crate::error::Error;

// Values of `CUevent_flags`.
const BLOCKING_SYNC: c_uint = 1;
const DISABLE_TIMING: c_uint = 2;

/// Creates an event, which counts as complete until it is recorded.
#[unsafe(no_mangle)]
pub extern "C" fn cuEventCreate(event: Out<Handle>, flags: c_uint) -> Status {
    call(|| {
        with_context(|context| match flags & !(BLOCKING_SYNC | DISABLE_TIMING) {
            0 => put(event, || Ok(context.create_event(flags & DISABLE_TIMING == 0))),
            _ => Err(Error::INVALID_VALUE),
        })
    })
}

/// Destroys an event. Streams that wait for it still do.
#[unsafe(no_mangle)]
pub extern "C" fn cuEventDestroy_v2(event: Handle) -> Status {
    call(|| with_context(|context| context.destroy_event(event)))
}

/// Has an event stand for a stream's work so far, in place of what it stood for.
#[unsafe(no_mangle)]
pub extern "C" fn cuEventRecord(event: Handle, stream: Handle) -> Status {
    call(|| with_context(|context| context.record(event, stream)))
}

/// Gives `NOT_READY` until the event's work has run, which enough of these calls bring about.
#[unsafe(no_mangle)]
pub extern "C" fn cuEventQuery(event: Handle) -> Status {
    call(|| with_context(|context| context.query_event(event)))
}

/// Runs the event's work.
#[unsafe(no_mangle)]
pub extern "C" fn cuEventSynchronize(event: Handle) -> Status {
    call(|| with_context(|context| context.synchronize_event(event)))
}

/// Gives the time that the context spent running work between two complete events.
///
/// `cuEventElapsedTime_v2` is left out, as it is from drivers before CUDA 12.8.
#[unsafe(no_mangle)]
pub extern "C" fn cuEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) -> Status {
    call(|| {
        with_context(|context| {
            put(milliseconds, || {
                let start = context.time_of(start)?;
                let end = context.time_of(end)?;
                Ok(((end.as_secs_f64() - start.as_secs_f64()) * 1e3) as f32)
            })
        })
    })
}

/// Has a stream's later work wait for what an event stands for now. No flags are supported.
#[unsafe(no_mangle)]
pub extern "C" fn cuStreamWaitEvent(stream: Handle, event: Handle, flags: c_uint) -> Status {
    call(|| {
        with_context(
            |context| if flags == 0 { context.follow(stream, event) } else { Err(Error::INVALID_VALUE) },
        )
    })
}
