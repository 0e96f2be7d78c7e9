//! What each kind of GPU has to provide.

use crate::Kernel;
use crate::Result;
use crate::launch::Launch;
use std::any::Any;
use striate_compiler::back::layout::{Field, Layout};
use striate_compiler::ir::{Const, Query};

/// A kind of GPU, as `Device::open` names it.
pub(crate) struct Family {
    pub kind: &'static str,
    /// How many there are, or why there are none.
    pub count: fn() -> Result<usize>,
    pub is_software: fn(usize) -> bool,
    pub open: fn(usize) -> Result<Box<dyn Driver>>,
}

/// Something that only the driver that made it can look into.
pub(crate) struct Opaque(Box<dyn Any + Send + Sync>);

impl Opaque {
    pub fn new(inner: impl Any + Send + Sync) -> Self {
        Self(Box::new(inner))
    }

    pub fn get<T: Any>(&self) -> &T {
        self.0.downcast_ref().expect("a device is given only its own buffers and programs")
    }
}

/// An allocation on a GPU. Dropping it is safe while queued work still uses it.
pub(crate) type Memory = Opaque;

/// A kernel that one GPU is ready to run.
pub(crate) struct Program {
    pub layout: Layout,
    pub code: Opaque,
}

/// One open GPU. Work takes effect in the order of the calls. No transfer is empty, and each covers
/// the whole of what was allocated.
pub(crate) trait Driver: Send + Sync {
    fn name(&self) -> String;
    /// Zeroed memory. `bytes` may be zero.
    fn allocate(&self, bytes: usize) -> Result<Memory>;
    fn write(&self, to: &Memory, bytes: &[u8]) -> Result<()>;
    /// Waits for earlier work.
    fn read(&self, from: &Memory, into: &mut [u8]) -> Result<()>;
    fn copy(&self, from: &Memory, to: &Memory, bytes: usize) -> Result<()>;
    fn compile(&self, kernel: &Kernel, compiled: &striate_compiler::Kernel) -> Result<Program>;
    fn dispatch(&self, dispatch: &Dispatch<'_>) -> Result<()>;
    fn wait(&self) -> Result<()>;
}

/// A launch, with everything in the GPU's memory.
pub(crate) struct Dispatch<'a> {
    pub launch: &'a Launch<'a>,
    pub program: &'a Program,
    /// The memory of each argument that is a buffer.
    pub memory: &'a [Option<&'a Memory>],
    /// If the kernel can fault: the ring of records, and the word at which this launch's starts.
    pub fault: Option<(&'a Memory, usize)>,
}

impl Dispatch<'_> {
    /// The number of blocks.
    pub fn tiles(&self) -> u32 {
        (self.launch.count as u32).div_ceil(self.program.layout.tile.size())
    }

    /// The arguments at their offsets in the layout. `address` locates an allocation.
    pub fn pack(&self, address: impl Fn(&Memory) -> u64) -> Vec<u8> {
        let Launch { arguments, dimensions, count, .. } = self.launch;
        let mut packed = Vec::new();
        for slot in &self.program.layout.slots {
            let word = match slot.field {
                Field::Value(param, offset, ty) => {
                    let bytes = &arguments[param.index()].host_bytes().unwrap_or_default()[offset as usize..];
                    let bits = bytes[..ty.bytes() as usize]
                        .iter()
                        .rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                    if ty.is_signed() { Const { ty, bits }.int() as u64 } else { bits }
                }
                Field::Len(param) => arguments[param.index()].len as u64,
                Field::Pointer(param) => self.memory[param.index()].map_or(0, &address),
                Field::Extent(Query::Width) => dimensions[0] as u64,
                Field::Extent(Query::Height) => dimensions[1] as u64,
                Field::Extent(Query::Depth) => dimensions[2] as u64,
                Field::Extent(_) => *count as u64,
                Field::FaultPointer => self.fault.map_or(0, |(ring, word)| address(ring) + 4 * word as u64),
                Field::FaultOffset => self.fault.map_or(0, |(_, word)| word as u64),
                Field::Zero => 0,
            };
            packed.resize(slot.offset as usize, 0);
            packed.extend(&word.to_le_bytes()[..slot.ty.bytes() as usize]);
        }
        packed
    }
}
