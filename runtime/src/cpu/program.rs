//! A kernel's generated code, instantiated for each SIMD level.

use super::{Batch, Cpu, Cursor, Lanes, Level, Outcome, Progress};

/// What the macro found out about a kernel, for choosing how to run it.
#[derive(Clone, Copy)]
pub struct Traits {
    /// The vector registers that it keeps busy with one register to a value.
    pub registers: usize,
    /// The items for each lane that its author asked for, or zero.
    pub items: usize,
    /// Its statements: a rough measure of an item's cost, loops aside.
    pub size: usize,
    /// Whether it has a loop.
    pub has_loop: bool,
    /// Whether it asks for `x`, `y` or `z`, so that a tile must lie within one row.
    pub by_rows: bool,
}

impl Traits {
    /// Registers to a value. More of them hide more latency, until they no longer fit.
    const fn items(self, available: usize) -> usize {
        match self.items {
            0 if self.registers * 4 <= available => 4,
            0 if self.registers * 2 <= available + available / 2 => 2,
            0 | 1 => 1,
            2 | 3 => 2,
            _ => 4,
        }
    }
}

/// What the macro implements for each kernel.
pub trait Code {
    /// What it found out.
    const TRAITS: Traits;

    /// Runs items one at a time, from the cursor to its end.
    fn lane(batch: &Batch<'_>, cursor: Cursor) -> Progress;

    /// Runs tiles of `K` registers from the cursor on. It must be inlined, to get the level's instructions.
    ///
    /// With `FULL` it has no entry mask and no slow path. It stops short at a tile that would need
    /// either: one that is not full, or that reads past the end of a slice in its inactive lanes.
    fn gang<S: Level, const K: usize, const FULL: bool>(simd: S, batch: &Batch<'_>, cursor: Cursor) -> Progress;
}

/// A kernel's entry points.
pub struct Program {
    pub(super) traits: Traits,
    lane: fn(&Batch<'_>, Cursor) -> Progress,
    #[cfg(target_arch = "x86_64")]
    avx512: Gangs<fearless_simd::Avx512>,
    #[cfg(target_arch = "x86_64")]
    avx2: Gangs<fearless_simd::Avx2>,
    #[cfg(target_arch = "aarch64")]
    neon: Gangs<fearless_simd::Neon>,
}

impl Program {
    /// Instantiates a kernel's code.
    pub const fn of<C: Code>() -> Self {
        Self {
            traits: C::TRAITS,
            lane: C::lane,
            #[cfg(target_arch = "x86_64")]
            avx512: Gangs::of::<C>(),
            #[cfg(target_arch = "x86_64")]
            avx2: Gangs::of::<C>(),
            #[cfg(target_arch = "aarch64")]
            neon: Gangs::of::<C>(),
        }
    }

    #[inline]
    pub(super) fn run(&self, cpu: Cpu, batch: &Batch<'_>) -> Outcome {
        let start = batch.start(self.traits.by_rows);
        match cpu {
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(simd) => self.avx512.run(simd, batch, start),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(simd) => self.avx2.run(simd, batch, start),
            #[cfg(target_arch = "aarch64")]
            Cpu::Neon(simd) => self.neon.run(simd, batch, start),
            Cpu::Scalar => (self.lane)(batch, start).map(drop),
        }
    }
}

/// The two copies of a kernel at one level: a wide one for full tiles, and a small one for the rest.
struct Gangs<S> {
    full: fn(S, &Batch<'_>, Cursor) -> Progress,
    guarded: fn(S, &Batch<'_>, Cursor) -> Progress,
    /// The items in a full tile.
    tile: usize,
}

#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), expect(dead_code, reason = "no SIMD level here"))]
impl<S: Level> Gangs<S> {
    const fn of<C: Code>() -> Self {
        let tile = C::TRAITS.items(S::REGISTERS) * Lanes::<S, 1>::COUNT;
        Self { full: instance::<C, S, true>, guarded: instance::<C, S, false>, tile }
    }

    #[inline]
    fn run(&self, simd: S, batch: &Batch<'_>, mut cursor: Cursor) -> Outcome {
        while !cursor.is_done() {
            if cursor.tile::<true>(self.tile).is_some() {
                cursor = (self.full)(simd, batch, cursor)?;
            }
            if !cursor.is_done() {
                (self.guarded)(simd, batch, cursor.take(self.tile))?;
                cursor = cursor.skip(self.tile);
                cursor.next_row(batch.width(), batch.height());
            }
        }
        Ok(())
    }
}

/// Each `if const` keeps the other arms from being compiled at all.
fn instance<C: Code, S: Level, const FULL: bool>(simd: S, batch: &Batch<'_>, cursor: Cursor) -> Progress {
    if const { cfg!(unoptimized) } {
        return C::lane(batch, cursor);
    }
    simd.vectorize(
        #[inline(always)]
        || {
            if const { FULL && C::TRAITS.items(S::REGISTERS) == 4 } {
                C::gang::<S, 4, FULL>(simd, batch, cursor)
            } else if const { FULL && C::TRAITS.items(S::REGISTERS) == 2 } {
                C::gang::<S, 2, FULL>(simd, batch, cursor)
            } else {
                C::gang::<S, 1, FULL>(simd, batch, cursor)
            }
        },
    )
}
