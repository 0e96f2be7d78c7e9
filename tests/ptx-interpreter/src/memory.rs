//! Global memory: separate allocations, with every access checked against the one that it falls in.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Cause;

/// The unused addresses after each allocation: more than a 32-bit index can span at 16 bytes an item,
/// so that a stray access never lands in a neighbour.
const GAP: u64 = 1 << 36;

/// The alignment of an allocation.
pub(crate) const ALIGNMENT: u64 = 256;

/// All memories draw on this, and no address is used twice, so a pointer that is stale or belongs to
/// another device is always out of bounds. Every allocation starts 256 bytes short of a multiple of
/// 4 GiB, which exposes code that counts on more alignment or loses a carry between the halves.
static NEXT_ADDRESS: AtomicU64 = AtomicU64::new(GAP - ALIGNMENT);

/// The first of `size` addresses that nothing has had before.
pub(crate) fn reserve(size: u64) -> u64 {
    NEXT_ADDRESS.fetch_add(size.next_multiple_of(1 << 32) + GAP, Ordering::Relaxed)
}

/// The global memory of one device.
#[derive(Debug, Default)]
pub struct Memory {
    /// In order of address.
    allocations: Vec<Allocation>,
    traffic: u64,
}

#[derive(Debug)]
struct Allocation {
    address: u64,
    bytes: Vec<u8>,
    /// For each byte, the bits of each [`Access`] that the running launch has made. Empty until it makes one.
    uses: Vec<u8>,
}

/// What a thread does with memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read = 0,
    /// `ld.global.nc`, which goes through a cache that writes do not update.
    CachedRead = 1,
    Write = 2,
}

impl Memory {
    /// The byte that fills a new allocation. Repeated, it is far from zero in every numeric type.
    pub const POISON: u8 = 0xcd;

    /// Allocates `size` bytes at a multiple of 256, or gives `None` if the host has no room.
    pub fn allocate(&mut self, size: usize) -> Option<u64> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size).ok()?;
        bytes.resize(size, Self::POISON);
        let address = reserve(size as u64);
        self.allocations.push(Allocation { address, bytes, uses: Vec::new() });
        Some(address)
    }

    /// Frees the allocation that starts at `address` and gives its size, or `None` if there is none.
    pub fn free(&mut self, address: u64) -> Option<usize> {
        let index = self.allocations.binary_search_by_key(&address, |allocation| allocation.address).ok()?;
        Some(self.allocations.remove(index).bytes.len())
    }

    /// The `size` bytes at `address`, if they lie within one allocation.
    pub fn bytes(&self, address: u64, size: usize) -> Option<&[u8]> {
        let (index, range) = self.locate(address, size)?;
        Some(&self.allocations[index].bytes[range])
    }

    /// Like [`Self::bytes`], for writing.
    pub fn bytes_mut(&mut self, address: u64, size: usize) -> Option<&mut [u8]> {
        let (index, range) = self.locate(address, size)?;
        Some(&mut self.allocations[index].bytes[range])
    }

    /// How many bytes threads have read or written so far.
    pub fn traffic(&self) -> u64 {
        self.traffic
    }

    /// Forgets earlier accesses, as a GPU empties its read-only cache between launches.
    pub(crate) fn begin_launch(&mut self) {
        for allocation in &mut self.allocations {
            allocation.uses = Vec::new();
        }
    }

    /// The bytes that a thread accesses.
    #[inline]
    pub(crate) fn access(&mut self, access: Access, address: u64, size: usize) -> Result<&mut [u8], Cause> {
        let Some((index, range)) = self.locate(address, size) else {
            return Err(Cause::OutOfBounds { address, size });
        };
        self.traffic += size as u64;
        let allocation = &mut self.allocations[index];
        if allocation.uses.is_empty() {
            allocation.uses = vec![0; allocation.bytes.len()];
        }
        for uses in &mut allocation.uses[range.clone()] {
            *uses |= access as u8;
            if *uses == Access::CachedRead as u8 | Access::Write as u8 {
                return Err(Cause::Incoherent { address });
            }
        }
        Ok(&mut allocation.bytes[range])
    }

    #[inline]
    fn locate(&self, address: u64, size: usize) -> Option<(usize, Range<usize>)> {
        let index =
            self.allocations.partition_point(|allocation| allocation.address <= address).checked_sub(1)?;
        let allocation = &self.allocations[index];
        let start = usize::try_from(address - allocation.address).ok()?;
        let end = start.checked_add(size)?;
        (end <= allocation.bytes.len()).then_some((index, start..end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allocation_is_poisoned_and_aligned_to_256_bytes_only() {
        let mut memory = Memory::default();
        for size in [1, 300] {
            let address = memory.allocate(size).unwrap();
            assert_eq!(address % 512, 256);
            assert_eq!(memory.bytes(address, size).unwrap(), vec![Memory::POISON; size]);
        }
    }

    #[test]
    fn only_the_requested_bytes_can_be_reached() {
        let mut memory = Memory::default();
        let [_, address, _] = [256; 3].map(|size| memory.allocate(size).unwrap());
        assert!(memory.bytes(address + 255, 1).is_some());
        assert!(memory.bytes(address + 255, 2).is_none());
        assert!(memory.bytes(address - 1, 1).is_none());
        assert!(memory.bytes(address + 1, usize::MAX).is_none());
    }

    #[test]
    fn stale_and_foreign_addresses_are_out_of_bounds() {
        let mut memory = Memory::default();
        let mut other = Memory::default();
        let stale = memory.allocate(8).unwrap();
        let foreign = other.allocate(8).unwrap();
        assert_eq!(memory.free(stale + 1), None);
        assert_eq!(memory.free(stale), Some(8));
        memory.allocate(8).unwrap();
        assert!(memory.bytes(stale, 1).is_none());
        assert!(memory.bytes(foreign, 1).is_none());
    }
}
