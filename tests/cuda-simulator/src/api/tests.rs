//! Drives the exported functions as a program would.

use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ptx_interpreter::Memory;

use super::control::*;
use super::devices::*;
use super::events::*;
use super::memory::*;
use super::modules::*;
use super::streams::*;
use super::*;
use crate::context::Handle;
use crate::control::Lasting;
use crate::queue::PATIENCE;

/// Each thread divides one 16-bit item by `divisor`.
const DIVIDE: &str = ".version 6.0 .target sm_50 .address_size 64
    .visible .entry divide(.param .u8 divisor, .param .u64 items) .maxntid 256, 1, 1 {
        .reg .b32 %r<3>; .reg .b64 %rd<1>;
        ld.param.u8 %r0, [divisor];
        ld.param.u64 %rd0, [items];
        mov.u32 %r1, %tid.x;
        mad.wide.u32 %rd0, %r1, 2, %rd0;
        ld.global.u16 %r2, [%rd0];
        div.u32 %r2, %r2, %r0;
        st.global.u16 [%rd0], %r2;
        ret;
    }";

/// The result that `function` stores, or its error code.
fn get<T>(function: impl FnOnce(Out<T>) -> Status) -> std::result::Result<T, Status> {
    let mut value = MaybeUninit::uninit();
    match function(Some(&mut value)) {
        // SAFETY: every function stores its result when it succeeds.
        0 => Ok(unsafe { value.assume_init() }),
        status => Err(status),
    }
}

/// A fresh current context, with a non-blocking stream, `divide`, and room for two items.
struct Program {
    context: Handle,
    stream: Handle,
    module: Handle,
    function: Handle,
    items: u64,
    /// The tests share one device, and some of them break it.
    _turn: MutexGuard<'static, ()>,
}

impl Program {
    fn start() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        assert_eq!(cuInit(0), 0);
        let context = get(|out| cuDevicePrimaryCtxRetain(out, 0)).unwrap();
        assert_eq!(cuCtxSetCurrent(context), 0);
        let image = CString::new(DIVIDE).unwrap();
        // SAFETY: the image is a C string.
        let module = get(|out| unsafe { cuModuleLoadData(out, image.as_ptr().cast()) }).unwrap();
        // SAFETY: the name is a C string.
        let function = get(|out| unsafe { cuModuleGetFunction(out, module, c"divide".as_ptr()) }).unwrap();
        let stream = get(|out| cuStreamCreate(out, 1)).unwrap();
        let items = get(|out| cuMemAlloc_v2(out, 4)).unwrap();
        Self { context, stream, module, function, items, _turn }
    }

    fn launch(&self, [x, y, z]: [u32; 3], threads: u32, divisor: u8, items: u64) -> Status {
        let parameters = [(&raw const divisor).cast(), (&raw const items).cast()];
        let function = self.function;
        let stream = self.stream;
        // SAFETY: the kernel takes a byte and an address.
        unsafe {
            cuLaunchKernel(function, x, y, z, threads, 1, 1, 0, stream, parameters.as_ptr(), ptr::null())
        }
    }

    fn upload(&self, items: &[u16]) -> Status {
        // SAFETY: the size is that of the slice.
        unsafe { cuMemcpyHtoDAsync_v2(self.items, items.as_ptr().cast(), size_of_val(items), self.stream) }
    }

    fn download(&self, stream: Handle) -> [u16; 2] {
        let mut items = [0u16; 2];
        // SAFETY: the array has four bytes.
        assert_eq!(unsafe { cuMemcpyDtoHAsync_v2(items.as_mut_ptr().cast(), self.items, 4, stream) }, 0);
        items
    }

    /// An event for the stream's work so far.
    fn event(&self, flags: c_uint) -> Handle {
        let event = get(|out| cuEventCreate(out, flags)).unwrap();
        assert_eq!(cuEventRecord(event, self.stream), 0);
        event
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        cuDevicePrimaryCtxRelease_v2(0);
    }
}

#[test]
fn work_runs_in_order_and_only_when_its_stream_is_waited_for() {
    let program = Program::start();
    let mut items = [600, 900];
    assert_eq!(program.upload(&items), 0);
    items.fill(0);
    assert_eq!(program.launch([1; 3], 2, 3, program.items), 0);
    assert_eq!(program.download(0), [u16::from_le_bytes([Memory::POISON; 2]); 2]);
    assert_eq!(program.download(program.stream), [200, 300]);
}

#[test]
fn freeing_waits_for_work_that_uses_the_memory() {
    let program = Program::start();
    let source = get(|out| cuMemAlloc_v2(out, 4)).unwrap();
    assert_eq!(cuMemsetD8Async(source, 1, 4, program.stream), 0);
    assert_eq!(cuMemcpyDtoDAsync_v2(program.items, source, 4, program.stream), 0);
    assert_eq!(cuStreamDestroy_v2(program.stream), 0);
    assert_eq!(cuMemFree_v2(source), 0);
    assert_eq!(program.download(0), [0x101; 2]);
    assert_eq!(cuMemFree_v2(source), Error::INVALID_VALUE.0);
}

#[test]
fn page_locked_memory_is_used_when_the_copy_runs() {
    let program = Program::start();
    let host = get(|out| cuMemHostAlloc(out, 8, 0)).unwrap().cast::<[u16; 2]>();
    let before = simulatorTally();
    // SAFETY: the block holds two arrays, and nothing else uses them: work runs only on this thread.
    unsafe {
        host.write([1, 2]);
        assert_eq!(cuMemcpyHtoDAsync_v2(program.items, host.cast(), 4, program.stream), 0);
        assert_eq!(cuMemcpyDtoHAsync_v2(host.add(1).cast(), program.items, 4, program.stream), 0);
        host.write([3, 4]);
        assert_eq!(host.add(1).read(), [u16::from_le_bytes([Memory::POISON; 2]); 2]);
        assert_eq!(simulatorTally(), before);
        assert_eq!(cuStreamSynchronize(program.stream), 0);
        assert_eq!(host.add(1).read(), [3, 4]);
        assert_eq!(cuMemcpyHtoDAsync_v2(program.items, host.cast(), 4, program.stream), 0);
    }
    let counted = simulatorTally().since(before);
    assert_eq!((counted.waits, counted.copies), (1, 2));
    assert_eq!(cuMemFreeHost(host.cast()), 0);
    assert_eq!(cuCtxSynchronize(), Error::ILLEGAL_ADDRESS.0);
}

#[test]
fn a_stream_waits_for_what_an_event_stood_for_at_the_call() {
    let program = Program::start();
    let other = get(|out| cuStreamCreate(out, 1)).unwrap();
    assert_eq!(program.upload(&[600, 900]), 0);
    let event = program.event(2);
    assert_eq!(cuStreamWaitEvent(other, event, 0), 0);
    assert_eq!(program.launch([1; 3], 2, 3, program.items), 0);
    assert_eq!(cuEventRecord(event, program.stream), 0);
    assert_eq!(program.download(other), [600, 900]);
    assert_eq!(cuEventSynchronize(event), 0);
    assert_eq!(program.download(other), [200, 300]);
}

#[test]
fn polling_runs_work_in_the_end_unless_it_is_held() {
    let program = Program::start();
    let event = program.event(2);
    assert_eq!(program.upload(&[5, 6]), 0);
    simulatorHold(true);
    let held = (0..100).all(|_| cuEventQuery(event) == Error::NOT_READY.0);
    simulatorHold(false);
    assert!(held);
    for query in [&(|| cuEventQuery(event)) as &dyn Fn() -> Status, &|| cuStreamQuery(program.stream)] {
        assert!((0..PATIENCE).all(|_| query() == Error::NOT_READY.0));
        assert_eq!(query(), 0);
    }
    assert_eq!(program.download(0), [5, 6]);
}

#[test]
fn only_complete_events_with_timing_give_a_time() {
    let program = Program::start();
    let start = program.event(0);
    let untimed = program.event(2);
    assert_eq!(program.launch([1; 3], 2, 3, program.items), 0);
    let end = program.event(0);
    assert_eq!(get(|out| cuEventElapsedTime(out, start, end)), Err(Error::NOT_READY.0));
    assert_eq!(cuEventSynchronize(end), 0);
    assert!(get(|out| cuEventElapsedTime(out, start, end)).unwrap() > 0.0);
    assert_eq!(get(|out| cuEventElapsedTime(out, untimed, end)), Err(Error::INVALID_HANDLE.0));
}

#[test]
fn memory_that_a_stream_frees_is_gone_for_others_that_it_did_not_wait_for() {
    let program = Program::start();
    let other = get(|out| cuStreamCreate(out, 1)).unwrap();
    let memory = get(|out| cuMemAllocAsync(out, 4, other)).unwrap();
    assert_eq!(cuMemsetD8Async(memory, 1, 4, program.stream), 0);
    assert_eq!(cuMemFreeAsync(memory, other), 0);
    assert_eq!(cuCtxSynchronize(), Error::ILLEGAL_ADDRESS.0);
}

#[test]
fn a_staged_error_lasts_for_a_call_or_a_context() {
    for (lasting, later) in [(Lasting::OneCall, 0), (Lasting::Context, 710)] {
        let _program = Program::start();
        assert_eq!(simulatorFail(710, lasting), 0);
        assert_eq!([cuCtxSynchronize(), cuCtxSynchronize()], [710, later]);
    }
}

#[test]
fn a_failed_kernel_shows_at_the_next_wait_and_stays() {
    for (threads, divisor, offset, error) in [
        (3, 1, 0, Error::ILLEGAL_ADDRESS),
        (1, 1, 1, Error::MISALIGNED_ADDRESS),
        (1, 0, 0, Error::LAUNCH_FAILED),
    ] {
        let program = Program::start();
        assert_eq!(program.launch([1; 3], threads, divisor, program.items + offset), 0);
        assert_eq!(cuStreamSynchronize(program.stream), error.0);
        assert_eq!(cuCtxSynchronize(), error.0);
        assert_eq!(get(|out| cuMemAlloc_v2(out, 4)), Err(error.0));
    }
}

#[test]
fn a_launch_must_fit_the_device_and_the_kernel() {
    let program = Program::start();
    for (grid, threads) in
        [([0, 1, 1], 1), ([1 << 31, 1, 1], 1), ([1, 65536, 1], 1), ([1; 3], 0), ([1; 3], 257)]
    {
        assert_eq!(program.launch(grid, threads, 1, program.items), Error::INVALID_VALUE.0);
    }
}

#[test]
fn sizes_are_checked_at_the_call() {
    let program = Program::start();
    assert_eq!(get(|out| cuMemAlloc_v2(out, 0)), Err(Error::INVALID_VALUE.0));
    assert_eq!(get(|out| cuMemAlloc_v2(out, 4 << 30)), Err(Error::OUT_OF_MEMORY.0));
    assert_eq!(program.upload(&[0; 3]), Error::INVALID_VALUE.0);
    assert_eq!(cuMemsetD8_v2(program.items + 1, 0, 4), Error::INVALID_VALUE.0);
    assert_eq!(cuCtxSynchronize(), 0);
}

#[test]
fn each_thread_needs_its_own_current_context() {
    let program = Program::start();
    let context = program.context;
    let thread = std::thread::spawn(move || {
        assert_eq!(cuCtxSynchronize(), Error::INVALID_CONTEXT.0);
        assert_eq!(cuCtxPushCurrent_v2(context), 0);
        assert_eq!(cuCtxSynchronize(), 0);
        assert_eq!(get(|out| cuCtxPopCurrent_v2(out)), Ok(context));
        assert_eq!(get(|out| cuCtxGetCurrent(out)), Ok(0));
    });
    thread.join().unwrap();
    assert_eq!(get(|out| cuCtxGetCurrent(out)), Ok(context));
}

#[test]
fn handles_end_with_their_module_or_context() {
    let program = Program::start();
    assert_eq!(cuModuleUnload(program.module), 0);
    assert_eq!(program.launch([1; 3], 1, 1, program.items), Error::INVALID_HANDLE.0);
    let stream = program.stream;
    let items = program.items;
    drop(program);
    let _next = Program::start();
    assert_eq!(cuStreamSynchronize(stream), Error::INVALID_HANDLE.0);
    assert_eq!(cuMemFree_v2(items), Error::INVALID_VALUE.0);
}

#[test]
fn a_refused_module_fills_as_much_of_the_error_log_as_fits() {
    let _program = Program::start();
    let image = CString::new(DIVIDE.replace("div.u32", "div.b32")).unwrap();
    let mut log = [b'?'; 19];
    let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(18)];
    // SAFETY: the image is a C string, there are two options, and the log has over 18 bytes.
    let result = get(|out| unsafe {
        cuModuleLoadDataEx(out, image.as_ptr().cast(), 2, [5, 6].as_ptr(), values.as_mut_ptr())
    });
    assert_eq!(result, Err(Error::INVALID_PTX.0));
    assert_eq!(&log, b"line 9: `div.b32`\0?");
    assert_eq!(values[1].addr(), 17);
}

#[test]
fn error_codes_have_the_names_of_the_driver() {
    let name = get(|out| cuGetErrorName(700, out)).unwrap();
    // SAFETY: a name is a static C string.
    assert_eq!(unsafe { CStr::from_ptr(name) }, c"CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_eq!(get(|out| cuGetErrorString(12345, out)), Err(Error::INVALID_VALUE.0));
}

#[test]
fn a_panic_becomes_an_error_code() {
    assert_eq!(call(|| panic!("a bug in the simulator")), Error::UNKNOWN.0);
}
