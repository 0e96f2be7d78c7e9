//! NEON.

use super::Level;
use crate::cpu::vector::*;
use fearless_simd::{Neon, SimdInto};
use std::arch::aarch64::*;

impl Level for Neon {
    type Guarded = Self;

    const REGISTERS: usize = 32;

    #[inline(always)]
    fn guarded(self) -> Self {
        self
    }

    #[inline(always)]
    fn permute(words: Self::U32s, indices: Self::U32s) -> Self::U32s {
        let places = (indices & 3) * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3]);
        words.to_bytes().pick_within_blocks(places.to_bytes()).bitcast()
    }

    #[inline(always)]
    fn mul_high_u16(a: Self::U16s, b: Self::U16s) -> Self::U16s {
        let (simd, a, b) = (a.token(), a.into(), b.into());
        // SAFETY: the vectors prove NEON.
        unsafe {
            let low = vshrn_n_u32::<16>(vmull_u16(vget_low_u16(a), vget_low_u16(b)));
            vshrn_high_n_u32::<16>(low, vmull_high_u16(a, b)).simd_into(simd)
        }
    }

    shared_moves!("neon", uint8x16_t, vreg, "ldr {0:q}, [{1}]", "str {0:q}, [{1}]");
}
