//! How many lanes and registers a kernel gets at each SIMD level.

use crate::simd::gang::MOST_LANES;
use crate::simd::vector::*;
use crate::simd::{Level, Stored};
use striate_compiler::limits::{MOST_CELLS, MOST_SCALARS};

/// A kernel with more statements than this has work enough to overlap in one register, and takes long to compile.
const HUGE: usize = 1500;

/// What the macro found out about a kernel, for choosing how to run it.
#[derive(Clone, Copy)]
pub struct Traits {
    /// The vector registers that it keeps busy with one register to a value.
    pub registers: usize,
    /// The numbers in an item's own arrays.
    pub cells: usize,
    /// Whether a generic type is so large that a few gangs of it would fill the stack. One lane runs such a kernel.
    pub has_large_values: bool,
    /// The narrowest lanes that can hold its values.
    pub lane_bits: u32,
    /// The most lanes for which its code is right: a power of two from 16 up, or one if it has no SIMD code.
    pub most_lanes: usize,
    /// The items for each lane that its author asked for, or zero.
    pub items: usize,
    /// The threads in a block, or zero if it is no block kernel.
    pub threads: usize,
    /// Its statements: a rough measure of an item's cost, loops aside.
    pub size: usize,
    /// Whether it has a loop.
    pub has_loop: bool,
    /// Whether lanes can leave one of its loops at different times.
    pub diverges: bool,
    /// Whether it does little but gather.
    pub mostly_gathers: bool,
    /// Whether it asks for `x`, `y` or `z`, so that a tile must lie within one row.
    pub by_rows: bool,
    /// Whether its full tiles leave out the items at the edges.
    pub has_edges: bool,
    /// Whether it runs one item at a time, with the trips of its loops in lanes.
    pub lanes_are_trips: bool,
}

impl Traits {
    /// Refuses a tile shape that generic arguments have put out of range.
    pub const fn with_tile(self, block: usize, items: usize) -> Self {
        assert!(matches!(block, 1..=1024), "there can be 1 to 1024 threads in a block");
        assert!(matches!(items, 1..=32), "there can be 1 to 32 items for each thread");
        self
    }

    /// Takes in an array of `len` `T`s, and refuses it if that passes a limit.
    pub const fn with_array<T: Stored>(self, len: usize) -> Self {
        assert!(size_of::<T>() * len <= 32 << 10, "an array in a kernel can take at most 32 KiB");
        self.with_cells(T::NUMBERS * len)
    }

    /// Refuses a shared array that generic arguments have made too long. How many bytes fit is for each device to say.
    pub const fn with_shared(self, len: usize) -> Self {
        assert!(len as u64 <= MOST_SCALARS, "an array in a kernel cannot have more than 65536 elements");
        self
    }

    const fn with_cells(mut self, more: usize) -> Self {
        self.cells += more;
        assert!(
            self.cells as u64 <= MOST_CELLS,
            "this kernel's arrays and their copies hold more than 8192 numbers: take a slice parameter"
        );
        // They have to stay in the cache, which they may not with several registers to each number.
        if self.registers < self.cells / 8 {
            self.registers = self.cells / 8;
        }
        self
    }

    /// Makes its lanes wide enough for a generic type.
    pub const fn holding<T: Stored>(self) -> Self {
        Self { lane_bits: greater(self.lane_bits, T::LANE_BITS), ..self }
    }

    /// Adds `growth` registers for each word by which the largest of some generic types exceeds one.
    pub const fn widened(mut self, growth: usize, mut sizes: &[usize]) -> Self {
        let mut words = 1;
        while let [size, rest @ ..] = sizes {
            words = if *size > 4 * words { size.div_ceil(4) } else { words };
            sizes = rest;
        }
        self.registers += growth * (words - 1);
        self.has_large_values |= words > 128;
        self
    }

    /// Takes in a function value that the kernel calls.
    pub const fn calling(self, function: Self) -> Self {
        Self {
            registers: self.registers + function.registers,
            lane_bits: greater(self.lane_bits, function.lane_bits),
            size: self.size + function.size,
            has_loop: self.has_loop || function.has_loop,
            diverges: self.diverges || function.diverges,
            has_large_values: self.has_large_values || function.has_large_values,
            ..self
        }
        .with_cells(function.cells)
    }

    /// The most lanes that a gang may have. It is no wider than a block.
    const fn widest(self) -> usize {
        let most = if self.most_lanes < MOST_LANES { self.most_lanes } else { MOST_LANES };
        if self.threads != 0 && self.threads < most { self.threads } else { most }
    }

    /// Whether a full tile is one item of the launch.
    pub(crate) const fn goes_one_by_one(self) -> bool {
        self.threads > 0 || self.lanes_are_trips
    }

    /// The lanes in one register of a full tile.
    pub(super) const fn unit<L: Level>(self) -> usize {
        let mut lanes = L::U8s::LEN * 8 / self.lane_bits as usize;
        while lanes > L::U32s::LEN && lanes > self.widest() {
            lanes /= 2;
        }
        lanes
    }

    /// Registers to a value in a full tile.
    pub(super) const fn registers<L: Level>(self) -> usize {
        let mut registers = self.items(L::REGISTERS);
        while registers > 1 && registers * self.unit::<L>() > self.widest() {
            registers /= 2;
        }
        registers
    }

    /// Whether its full tiles would be the guarded ones but for a few tests, which are not worth compiling so much again.
    pub(super) const fn has_one_copy<L: Level>(self) -> bool {
        let tile = self.registers::<L>() * self.unit::<L>();
        self.size > HUGE && !self.goes_one_by_one() && tile == <L::Guarded as Simd>::U32s::LEN
    }

    /// More registers to a value hide more latency, until they no longer fit.
    const fn items(self, available: usize) -> usize {
        // Outside a loop a spill costs little, since nothing waits for it.
        let room = if self.has_loop { available } else { 2 * available };
        let spills_in_pairs = self.registers * 2 > available - 4;
        match self.items {
            0 if self.size > HUGE => 1,
            0 if self.size > 400 && self.registers * 2 <= room + room / 2 => 2,
            // Rows are often short, and the last tile of each goes back over the one before.
            0 if self.has_edges
                && self.by_rows
                && !self.has_loop
                && self.registers * 2 <= room + room / 2 =>
            {
                2
            }
            // With 32 registers, the few that are spilled matter less than the latency that is hidden.
            0 if self.registers * 4 <= room + (available - 16) / 2 => 4,
            // Where even two would spill from a loop, more chains of work hide the wait, unless they leave lanes idle.
            0 if self.has_loop
                && !self.diverges
                && spills_in_pairs
                && self.registers * 4 <= 3 * available =>
            {
                4
            }
            0 if self.registers * 2 <= room + room / 2 => 2,
            0 | 1 => 1,
            2 | 3 => 2,
            _ => 4,
        }
    }
}

const fn greater(a: u32, b: u32) -> u32 {
    if a < b { b } else { a }
}
