//! Loading PTX, and finding its kernels.

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::ptr;

use super::{Out, Status, call, put, put_text};
use crate::context::Handle;
use crate::driver::with_context;
use crate::error::{Error, Result, report};
use crate::jit;
use crate::settings::Settings;

// Values of `CUjit_option`. That for the size of each log follows that for its buffer.
const INFO_LOG_BUFFER: c_uint = 3;
const ERROR_LOG_BUFFER: c_uint = 5;

/// Loads PTX. With no log to write to, the reason for a failure goes to stderr.
///
/// # Safety
///
/// `image` must be a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleLoadData(module: Out<Handle>, image: *const c_void) -> Status {
    // SAFETY: the caller promises the string, and there are no options.
    unsafe { cuModuleLoadDataEx(module, image, 0, ptr::null(), ptr::null_mut()) }
}

/// Loads PTX and fills the logs. Other options are ignored.
///
/// # Safety
///
/// `image` must be a C string, `names` and `values` must each hold `count` elements, and each log
/// buffer must have the size that is given for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleLoadDataEx(
    module: Out<Handle>,
    image: *const c_void,
    count: c_uint,
    names: *const c_uint,
    values: *mut *mut c_void,
) -> Status {
    call(|| {
        with_context(|context| {
            // SAFETY: the caller promises the string.
            let image = unsafe { c_string(image.cast()) }?;
            // SAFETY: the caller promises the arrays and the buffers.
            let mut options = unsafe { Options::new(count as usize, names, values) }?;
            let compiled = jit::compile(image.to_bytes(), Settings::get()?);
            let log = compiled.as_ref().err().map_or("", |refusal| &refusal.log);
            options.write_log(INFO_LOG_BUFFER, "");
            if options.write_log(ERROR_LOG_BUFFER, log).is_none() && compiled.is_err() {
                report(log);
            }
            put(module, || Ok(context.add_module(compiled.map_err(|refusal| refusal.error)?)))
        })
    })
}

/// Runs all queued work, and then unloads a module.
#[unsafe(no_mangle)]
pub extern "C" fn cuModuleUnload(module: Handle) -> Status {
    call(|| with_context(|context| context.unload_module(module)))
}

/// Gives the kernel with this name.
///
/// # Safety
///
/// `name` must be a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleGetFunction(
    function: Out<Handle>,
    module: Handle,
    name: *const c_char,
) -> Status {
    call(|| {
        with_context(|context| {
            // SAFETY: the caller promises the string.
            let name = unsafe { c_string(name) }?;
            put(function, || context.function(module, &name.to_string_lossy()))
        })
    })
}

/// # Safety
///
/// `text` must be null, or a C string that lives for `'a`.
unsafe fn c_string<'a>(text: *const c_char) -> Result<&'a CStr> {
    if text.is_null() {
        return Err(Error::INVALID_VALUE);
    }
    // SAFETY: it is not null, so it is a C string.
    Ok(unsafe { CStr::from_ptr(text) })
}

/// The options of one load. A value is a pointer, or a number that is stored in place of one.
#[derive(Default)]
struct Options<'a> {
    names: &'a [c_uint],
    values: &'a mut [*mut c_void],
}

impl Options<'_> {
    /// # Safety
    ///
    /// As for [`cuModuleLoadDataEx`], for as long as the result lives.
    unsafe fn new(count: usize, names: *const c_uint, values: *mut *mut c_void) -> Result<Self> {
        if count == 0 {
            return Ok(Self::default());
        }
        if names.is_null() || values.is_null() {
            return Err(Error::INVALID_VALUE);
        }
        // SAFETY: neither is null, and the caller promises `count` elements in each.
        Ok(unsafe {
            Self {
                names: std::slice::from_raw_parts(names, count),
                values: std::slice::from_raw_parts_mut(values, count),
            }
        })
    }

    /// Fills a log and replaces its size by the length written, or gives `None` if there is no such log.
    fn write_log(&mut self, buffer_option: c_uint, text: &str) -> Option<()> {
        let position = |option| self.names.iter().position(|&name| name == option);
        let buffer = position(buffer_option)?;
        let size = position(buffer_option + 1)?;
        let capacity = self.values[size].addr() as c_uint;
        // SAFETY: `new` was promised that the buffer has this size, and the size only ever shrinks.
        let length = unsafe { put_text(text, self.values[buffer].cast(), capacity as usize) };
        self.values[size] = ptr::without_provenance_mut(length);
        Some(())
    }
}
