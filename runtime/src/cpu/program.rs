//! A kernel's generated code, instantiated for each SIMD level.

use super::{Batch, Cpu, Level, Outcome};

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

    /// Runs a batch one item at a time.
    fn lane(batch: &Batch<'_>) -> Outcome;

    /// Runs a batch in tiles of `K` registers. It must be inlined, to get the level's instructions.
    fn gang<S: Level, const K: usize>(simd: S, batch: &Batch<'_>) -> Outcome;
}

/// A kernel's entry points.
pub struct Program {
    pub(super) traits: Traits,
    lane: fn(&Batch<'_>) -> Outcome,
    #[cfg(target_arch = "x86_64")]
    avx512: fn(fearless_simd::Avx512, &Batch<'_>) -> Outcome,
    #[cfg(target_arch = "x86_64")]
    avx2: fn(fearless_simd::Avx2, &Batch<'_>) -> Outcome,
    #[cfg(target_arch = "aarch64")]
    neon: fn(fearless_simd::Neon, &Batch<'_>) -> Outcome,
}

impl Program {
    /// Instantiates a kernel's code.
    pub const fn of<C: Code>() -> Self {
        Self {
            traits: C::TRAITS,
            lane: C::lane,
            #[cfg(target_arch = "x86_64")]
            avx512: at_level::<C, _>,
            #[cfg(target_arch = "x86_64")]
            avx2: at_level::<C, _>,
            #[cfg(target_arch = "aarch64")]
            neon: at_level::<C, _>,
        }
    }

    #[inline]
    pub(super) fn run(&self, cpu: Cpu, batch: &Batch<'_>) -> Outcome {
        match cpu {
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(simd) => (self.avx512)(simd, batch),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(simd) => (self.avx2)(simd, batch),
            #[cfg(target_arch = "aarch64")]
            Cpu::Neon(simd) => (self.neon)(simd, batch),
            Cpu::Scalar => (self.lane)(batch),
        }
    }
}

/// Each `if const` keeps the other arms from being compiled at all.
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    expect(dead_code, reason = "no SIMD level here")
)]
fn at_level<C: Code, S: Level>(simd: S, batch: &Batch<'_>) -> Outcome {
    if const { cfg!(unoptimized) } {
        return C::lane(batch);
    }
    simd.vectorize(
        #[inline(always)]
        || {
            if const { C::TRAITS.items(S::REGISTERS) == 4 } {
                C::gang::<S, 4>(simd, batch)
            } else if const { C::TRAITS.items(S::REGISTERS) == 2 } {
                C::gang::<S, 2>(simd, batch)
            } else {
                C::gang::<S, 1>(simd, batch)
            }
        },
    )
}
