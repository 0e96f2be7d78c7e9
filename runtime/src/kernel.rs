//! A compiled kernel, as `#[kernel]` embeds it in a program.

use crate::error::error;
use crate::{Result, cpu};
use std::any::TypeId;
use std::fmt;
use striate_compiler::back::ptx;
use striate_compiler::record::Record;

/// A kernel's code, from `name::kernel()`.
///
/// ```
/// #[striate::kernel]
/// fn halve(x: &mut f32) {
///     *x *= 0.5;
/// }
///
/// assert_eq!(halve::kernel().name(), "halve");
/// assert!(halve::kernel().ptx("sm_80")?.contains("mul.rn.f32"));
/// # striate::Result::<()>::Ok(())
/// ```
pub struct Kernel(pub(crate) Definition);

/// All that the macro knows of a kernel.
pub struct Definition {
    /// The function's name.
    pub name: &'static str,
    /// One for each argument of a launch.
    pub parameters: &'static [Parameter],
    /// Whether it takes a `Thread`, whose numbers have 32 bits.
    pub takes_thread: bool,
    /// Its IR.
    pub record: &'static [u8],
    /// Its WGSL, and its SPIR-V as little-endian bytes.
    pub shaders: Option<(&'static str, &'static [u8])>,
    /// Its code for the CPU.
    pub cpu: cpu::Program,
    /// If it has callees: finds one that rustc took to be another function than the macro did.
    pub shadowed_callee: Option<fn() -> Option<&'static str>>,
}

/// What a launch needs to know of a parameter without decoding the IR.
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// Whether the kernel can depend on what it holds.
    pub is_read: bool,
}

/// Makes a kernel.
pub const fn define(definition: Definition) -> Kernel {
    Kernel(definition)
}

/// What tells one function from another: each has a type of its own.
#[inline]
pub fn identity<F: 'static>(_: &F) -> TypeId {
    TypeId::of::<F>()
}

impl Kernel {
    /// The function's name.
    pub fn name(&self) -> &str {
        self.0.name
    }

    /// The WGSL that the `wgpu` device runs. It needs the `wgpu` feature.
    pub fn wgsl(&self) -> Result<String> {
        self.shaders().map(|(wgsl, _)| wgsl.to_owned())
    }

    /// The SPIR-V that the `vulkan` device runs. It needs the `wgpu` feature.
    pub fn spirv(&self) -> Result<Vec<u32>> {
        self.shaders()
            .map(|(_, bytes)| bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    /// The PTX for an architecture such as `"sm_80"`. It also runs on every later one.
    pub fn ptx(&self, arch: &str) -> Result<String> {
        let arch = arch.parse().map_err(|reason| error!(Unsupported, "{reason}"))?;
        Ok(ptx::module(&self.compiled()?, arch))
    }

    fn shaders(&self) -> Result<(&'static str, &'static [u8])> {
        self.require_callees()?;
        self.0.shaders.ok_or_else(|| {
            error!(Unsupported, "kernel `{}` has no shaders without Striate's `wgpu` feature", self.name())
        })
    }

    pub(crate) fn compiled(&self) -> Result<striate_compiler::Kernel> {
        self.require_callees()?;
        let record = Record::decode(self.0.record);
        record
            .map(|record| record.kernel)
            .map_err(|_| error!(Unsupported, "kernel `{}` is from another version of Striate", self.name()))
    }

    /// Stable Rust cannot compare two functions at compile time, so it is done here.
    #[inline]
    pub(crate) fn require_callees(&self) -> Result<()> {
        self.0.shadowed_callee.and_then(|find| find()).map_or(Ok(()), |callee| {
            Err(error!(
                Unsupported,
                "kernel `{}` calls `{callee}`, where a function without `#[kernel]` hides one with it; mark it or rename it",
                self.name()
            ))
        })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel").field("name", &self.name()).finish_non_exhaustive()
    }
}
