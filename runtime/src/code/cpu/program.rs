//! A kernel's generated code, instantiated for each SIMD level.

use super::alignment::align_frame;
use super::{Batch, Called, Edges, Outcome, Progress, Tile, Traits};
use crate::code::Source;
use crate::simd::level::gathers_are_slow;
use crate::simd::vector::*;
use crate::simd::width::{Bits32, Width};
use crate::simd::{Cpu, Gang, Level, One, Stored, Value};

/// What the macro implements for each kernel.
pub trait Code {
    /// What it found out.
    const TRAITS: Traits;

    /// Whether a launch's extent, lengths and arguments show that its indices fit 32 bits. Only the scalar lane checks those
    /// that this test covers, so it runs the launches that fail.
    const PRECONDITION: Option<fn(&Batch<'_>) -> bool> = None;

    /// How its SIMD code runs each line, in words.
    const EXPLANATION: &'static str;

    /// `Bits8`, unless it is known to need wider lanes. rustc looks through every instance that is named, even in an arm
    /// that is never taken, so this saves it time.
    type Bytes<L: Level>: Width<Level = L>;

    /// Likewise `Bits16`.
    type Shorts<L: Level>: Width<Level = L>;

    /// Runs items one at a time, from `start` to `end` or to the end of the batch.
    fn lane(batch: &Batch<'_>, start: usize, end: Option<usize>) -> Progress;

    /// Runs tiles of `K` registers likewise. It must be inlined, to get the level's instructions.
    ///
    /// With `FULL` it has no entry mask and no slow path. It stops short at a tile that would need
    /// either: one that is not full, or that reads past the end of a slice in its inactive lanes.
    fn gang<S: Width, const K: usize, const FULL: bool>(
        simd: S,
        batch: &Batch<'_>,
        start: usize,
        end: Option<usize>,
    ) -> Progress;
}

/// What `op!` implements.
pub trait Function: 'static {
    /// The values that it copied.
    type Captures: Stored;
    /// An element of each buffer that it borrowed, as one record.
    type Elements: Stored;
    /// Those buffers, as its code reads them.
    type Slices<'a>: Copy;
    /// Its arguments, as one record.
    type Arguments: Stored;
    /// What it gives.
    type Result: Stored;
    /// What the macro found out.
    const TRAITS: Traits;
    /// What the other devices compile it from.
    const SOURCE: Source;

    /// Takes its buffers from a launch's arguments, given the position of the first.
    fn slices<'a>(batch: &'a Batch<'_>, first: usize) -> Self::Slices<'a>;

    /// Calls it for one item. With `FUSES`, `fast_math` rounds as it does in a gang.
    fn lane<const FUSES: bool>(
        captures: (Value<Self::Captures>, Self::Slices<'_>),
        tile: Tile,
        arguments: One<Self::Arguments>,
    ) -> Called<One<Self::Result>>;

    /// Calls it for the active lanes, of which there is at least one.
    fn gang<S: Width, const K: usize>(
        captures: (Value<Self::Captures>, Self::Slices<'_>),
        tile: Tile,
        active: Gang<bool, S, K>,
        arguments: Gang<Self::Arguments, S, K>,
    ) -> Called<Gang<Self::Result, S, K>>;
}

/// A kernel's entry points.
pub struct Program {
    pub(crate) traits: Traits,
    explanation: &'static str,
    precondition: Option<fn(&Batch<'_>) -> bool>,
    lane: fn(&Batch<'_>, usize, Option<usize>) -> Progress,
    #[cfg(target_arch = "x86_64")]
    avx512: Gangs<crate::simd::Avx512>,
    #[cfg(target_arch = "x86_64")]
    avx2: Gangs<fearless_simd::Avx2>,
    #[cfg(target_arch = "aarch64")]
    neon: Gangs<fearless_simd::Neon>,
    #[cfg(target_feature = "simd128")]
    simd128: Gangs<fearless_simd::WasmSimd128>,
}

impl Program {
    /// Instantiates a kernel's code.
    pub const fn of<C: Code>() -> Self {
        Self {
            traits: C::TRAITS,
            explanation: C::EXPLANATION,
            precondition: C::PRECONDITION,
            lane: C::lane,
            #[cfg(target_arch = "x86_64")]
            avx512: Gangs::of::<C>(),
            #[cfg(target_arch = "x86_64")]
            avx2: Gangs::of::<C>(),
            #[cfg(target_arch = "aarch64")]
            neon: Gangs::of::<C>(),
            #[cfg(target_feature = "simd128")]
            simd128: Gangs::of::<C>(),
        }
    }

    /// The threads that each item of a launch stands for.
    #[inline(always)]
    pub(crate) fn threads(&self) -> usize {
        self.traits.threads.max(1)
    }

    /// Whether the scalar lane is quicker on this processor.
    #[inline(always)]
    pub(crate) fn prefers_one_lane(&self) -> bool {
        self.traits.mostly_gathers && gathers_are_slow()
    }

    /// How it runs at a level.
    pub(crate) fn explain(&self, cpu: Cpu) -> String {
        let traits = self.traits;
        let (registers, unit) = match cpu {
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(_) => {
                (traits.registers::<crate::simd::Avx512>(), traits.unit::<crate::simd::Avx512>())
            }
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(_) => (traits.registers::<fearless_simd::Avx2>(), traits.unit::<fearless_simd::Avx2>()),
            #[cfg(target_arch = "aarch64")]
            Cpu::Neon(_) => (traits.registers::<fearless_simd::Neon>(), traits.unit::<fearless_simd::Neon>()),
            #[cfg(target_feature = "simd128")]
            Cpu::Simd128(_) => (
                traits.registers::<fearless_simd::WasmSimd128>(),
                traits.unit::<fearless_simd::WasmSimd128>(),
            ),
            Cpu::Scalar => (1, 1),
        };
        let lanes =
            if crate::simd::DEBUG_BUILD || unit == 1 || traits.most_lanes == 1 || traits.has_large_values {
                "one lane".into()
            } else if self.prefers_one_lane() {
                "one lane, since it mostly gathers, which this processor does slowly".into()
            } else {
                format!("{} lanes, in {registers} × {unit}", registers * unit)
            };
        format!("{}: {lanes}\n  {}", cpu.name(), self.explanation)
    }

    #[inline(always)]
    pub(crate) fn run(&self, cpu: Cpu, batch: &Batch<'_>) -> Outcome {
        match if self.precondition.is_none_or(|is_met| is_met(batch)) { cpu } else { Cpu::Scalar } {
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(simd) => self.avx512.run(simd, batch, &self.traits),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(simd) => self.avx2.run(simd, batch, &self.traits),
            #[cfg(target_arch = "aarch64")]
            Cpu::Neon(simd) => self.neon.run(simd, batch, &self.traits),
            #[cfg(target_feature = "simd128")]
            Cpu::Simd128(simd) => self.simd128.run(simd, batch, &self.traits),
            Cpu::Scalar => (self.lane)(batch, 0, None).map(drop),
        }
    }
}

/// The two copies of a kernel at one level: a wide one for full tiles, and a small one for the rest.
struct Gangs<S: Level> {
    full: fn(S, &Batch<'_>, usize, usize) -> Progress,
    guarded: fn(S::Guarded, &Batch<'_>, usize, usize) -> Progress,
    /// The items in a full tile.
    tile: usize,
}

#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")),
    expect(dead_code, reason = "no SIMD level here")
)]
impl<S: Level> Gangs<S> {
    const fn of<C: Code>() -> Self {
        let tile =
            if C::TRAITS.goes_one_by_one() { 1 } else { C::TRAITS.registers::<S>() * C::TRAITS.unit::<S>() };
        Self { full: C::instance::<S, true>, guarded: C::instance::<S::Guarded, false>, tile }
    }

    #[inline(always)]
    fn run(
        &self,
        simd: S,
        batch: &Batch<'_>,
        traits @ &Traits { by_rows, has_edges, .. }: &Traits,
    ) -> Outcome {
        let len = batch.len();
        if len < self.tile || (by_rows && batch.width() < self.tile + 2 * usize::from(has_edges)) {
            return (self.guarded)(simd.guarded(), batch, 0, len).map(drop);
        }
        let done = (self.full)(simd, batch, 0, len)?;
        if done == len { Ok(()) } else { self.finish(simd, batch, traits, done) }
    }

    /// Takes turns between the two, from where the full tiles first stopped.
    #[inline(never)]
    fn finish(&self, simd: S, batch: &Batch<'_>, traits: &Traits, mut done: usize) -> Outcome {
        // Code with edges runs some single items before it stops, whether or not it has found a tile.
        let shortest = if traits.has_edges { self.tile + 2 * Edges::LONGEST } else { self.tile };
        let len = batch.len();
        let mut detour = shortest;
        while done < len {
            let ends_with_row = traits.by_rows && detour / 4 < batch.width();
            let stretch = if ends_with_row { detour.min(batch.rest_of_row(done)) } else { detour };
            let resumed = (self.guarded)(simd.guarded(), batch, done, len.min(done + stretch))?;
            done = if resumed < len { (self.full)(simd, batch, resumed, len)? } else { len };
            // Where full tiles keep being turned down, the guarded body gets longer and longer stretches.
            detour = if done < resumed + shortest { len.min(4 * detour) } else { shortest };
        }
        Ok(())
    }
}

/// As a method, each kernel's code goes to the codegen unit of its own module, where rustc can compile it
/// in parallel and keep it between builds. All instances of a free function would share one unit.
trait Instances: Code {
    /// Each `if const` keeps the other arms from being compiled at all.
    fn instance<S: Level, const FULL: bool>(
        simd: S,
        batch: &Batch<'_>,
        start: usize,
        end: usize,
    ) -> Progress {
        // Knowing that full tiles run to the batch's end, the optimiser drops the items' bounds tests.
        let end = (!FULL).then_some(end);
        if const {
            crate::simd::DEBUG_BUILD
                || (cfg!(without_avx512) && S::U8s::LEN == 64)
                || (cfg!(without_full_avx2) && S::U8s::LEN == 32 && FULL)
                || Self::TRAITS.has_large_values
                || Self::TRAITS.most_lanes == 1
                || Self::TRAITS.threads == 1
                || (Self::TRAITS.goes_one_by_one() && !FULL)
        } {
            return Self::lane(batch, start, end);
        } else if const { FULL && Self::TRAITS.has_one_copy::<S>() } {
            return Self::instance::<S::Guarded, false>(simd.guarded(), batch, start, batch.len());
        }
        simd.vectorize(
            #[inline(always)]
            move || {
                align_frame();
                if const { !FULL } {
                    Self::gang::<_, 1, false>(Bits32::of(simd), batch, start, end)
                } else if const { Self::TRAITS.unit::<S>() == S::U8s::LEN } {
                    Self::full_tiles(Self::Bytes::<S>::of(simd), batch, start)
                } else if const { Self::TRAITS.unit::<S>() == S::U16s::LEN } {
                    Self::full_tiles(Self::Shorts::<S>::of(simd), batch, start)
                } else {
                    Self::full_tiles(Bits32::of(simd), batch, start)
                }
            },
        )
    }

    #[inline(always)]
    fn full_tiles<S: Width>(width: S, batch: &Batch<'_>, start: usize) -> Progress {
        if const { Self::TRAITS.registers::<S::Level>() == 4 } {
            Self::gang::<S, 4, true>(width, batch, start, None)
        } else if const { Self::TRAITS.registers::<S::Level>() == 2 } {
            Self::gang::<S, 2, true>(width, batch, start, None)
        } else {
            Self::gang::<S, 1, true>(width, batch, start, None)
        }
    }
}

impl<C: Code> Instances for C {}
