//! The arrays that PTX text declares: a module's read-only tables, each block's shared arrays, and each
//! thread's local arrays.

use std::ops::Range;

use crate::memory::{self, ALIGNMENT};
use crate::parser::{Array, Initialized};
use crate::{Cause, LoadError, Memory};

/// The most local memory that a thread can have.
pub(crate) const MAX_LOCAL_BYTES: usize = 512 << 10;

/// The most shared memory that a kernel can declare.
pub(crate) const MAX_SHARED_BYTES: usize = 48 << 10;

/// The addresses of one array. Nothing else in any state space has them, so a load or a store that names
/// the wrong space is out of bounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) address: u64,
    pub(crate) size: usize,
}

impl Extent {
    /// Places an array with just the alignment that it asks for, to expose code that counts on more.
    pub(crate) fn new(array: &Array) -> Result<Self, LoadError> {
        let alignment = u64::from(array.alignment);
        if !alignment.is_power_of_two() || alignment > ALIGNMENT {
            let message = format!("an alignment must be a power of two up to {ALIGNMENT}");
            return Err(LoadError::new(array.name.line, message));
        }
        let size = array.length as usize * array.ty.bytes();
        let offset = alignment % ALIGNMENT;
        Ok(Self { address: memory::reserve(offset + size as u64) + offset, size })
    }

    /// The same for a kernel's shared array of some number. Its addresses have 32 bits, and are far from any other's.
    pub(crate) fn shared(array: &Array, number: usize) -> Result<Self, LoadError> {
        let Self { address, size } = Self::new(array)?;
        Ok(Self { address: ((number as u64 + 1) << 18) + address % ALIGNMENT, size })
    }

    #[inline]
    fn locate(self, address: u64, size: usize) -> Option<Range<usize>> {
        let start = usize::try_from(address.checked_sub(self.address)?).ok()?;
        let end = start.checked_add(size)?;
        (end <= self.size).then_some(start..end)
    }
}

/// A `.global` array with its values.
#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) extent: Extent,
    bytes: Vec<u8>,
}

impl Table {
    /// NVIDIA's assembler would fill in missing values and cut wide ones short, and so hide a mistake.
    pub(crate) fn new(Initialized { array, values }: &Initialized) -> Result<Self, LoadError> {
        let refuse =
            |problem| Err(LoadError::new(array.name.line, format!("`{}` {problem}", array.name.text)));
        if values.len() != array.length as usize {
            return refuse(format!("has {} elements but {} values", array.length, values.len()));
        }
        if let Some(value) = values.iter().find(|&&value| array.ty.truncate(value) != value) {
            return refuse(format!("is {}, too small for {value:#x}", array.ty));
        }
        let bytes = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(array.ty.bytes()));
        Ok(Self { extent: Extent::new(array)?, bytes: bytes.collect() })
    }

    /// The `size` bytes at `address`, if they lie within this table.
    #[inline]
    pub(crate) fn bytes(&self, address: u64, size: usize) -> Option<&[u8]> {
        self.extent.locate(address, size).map(|range| &self.bytes[range])
    }
}

/// The `.shared` arrays of one block.
pub(crate) struct SharedMemory(Vec<(Extent, Vec<u8>)>);

impl SharedMemory {
    pub(crate) fn new(extents: &[Extent]) -> Self {
        Self(extents.iter().map(|&extent| (extent, vec![Memory::POISON; extent.size])).collect())
    }

    /// Forgets what the block before wrote.
    pub(crate) fn restart(&mut self) {
        self.0.iter_mut().for_each(|(_, bytes)| bytes.fill(Memory::POISON));
    }

    pub(crate) fn bytes(&mut self, address: u64, size: usize) -> Result<&mut [u8], Cause> {
        self.0
            .iter_mut()
            .find_map(|(extent, bytes)| extent.locate(address, size).map(|range| &mut bytes[range]))
            .ok_or(Cause::OutOfBounds { address, size })
    }
}

/// The `.local` arrays of one thread.
pub(crate) struct LocalMemory(Vec<LocalArray>);

struct LocalArray {
    extent: Extent,
    bytes: Vec<u8>,
    /// Which of `bytes` can be read.
    set: Vec<bool>,
}

impl LocalMemory {
    pub(crate) fn new(extents: &[Extent]) -> Self {
        let array = |&extent: &Extent| LocalArray {
            extent,
            bytes: vec![0; extent.size],
            set: vec![false; extent.size],
        };
        Self(extents.iter().map(array).collect())
    }

    /// Forgets what the thread before wrote.
    pub(crate) fn restart(&mut self) {
        self.0.iter_mut().for_each(|array| array.set.fill(false));
    }

    pub(crate) fn read(&mut self, address: u64, size: usize) -> Result<&[u8], Cause> {
        let (array, range) = self.locate(address, size)?;
        if array.set[range.clone()].contains(&false) {
            return Err(Cause::UnsetMemory { address, size });
        }
        Ok(&array.bytes[range])
    }

    /// Bytes that the caller must fill.
    pub(crate) fn write(&mut self, address: u64, size: usize) -> Result<&mut [u8], Cause> {
        let (array, range) = self.locate(address, size)?;
        array.set[range.clone()].fill(true);
        Ok(&mut array.bytes[range])
    }

    fn locate(&mut self, address: u64, size: usize) -> Result<(&mut LocalArray, Range<usize>), Cause> {
        self.0
            .iter_mut()
            .find_map(|array| array.extent.locate(address, size).map(|range| (array, range)))
            .ok_or(Cause::OutOfBounds { address, size })
    }
}
