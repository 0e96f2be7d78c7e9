//! AVX2 and AVX-512.

use super::Level;
use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512};
use std::arch::x86_64::*;

/// A gather takes signed indices. Flipping their top bit and moving the base to match makes them unsigned.
const BIAS: u32 = 1 << 31;

impl Level for Avx2 {
    type Guarded = Self;

    const REGISTERS: usize = 16;

    #[inline(always)]
    fn guarded(self) -> Self {
        self
    }

    #[inline(always)]
    fn permute(words: Self::u32s, indices: Self::u32s) -> Self::u32s {
        // SAFETY: the vectors prove AVX2.
        unsafe { _mm256_permutevar8x32_epi32(words.into(), indices.into()) }.simd_into(words.token())
    }

    /// Each half of a register is loaded from its own row, so that no shuffle crosses between halves.
    #[inline(always)]
    unsafe fn load_columns(self, first: *const u8, size: usize, indices: &[u32]) -> [Self::u32s; 4] {
        // SAFETY: `self` proves AVX2, and the caller vouches for the addresses.
        unsafe {
            macro_rules! rows {
                ($($lane:literal),*) => {[$(_mm256_loadu2_m128i(
                    first.add(indices[$lane + 4] as usize * size).cast(),
                    first.add(indices[$lane] as usize * size).cast(),
                )),*]};
            }
            let [a, b, c, d] = rows!(0, 1, 2, 3);
            Self::to_rows([a.simd_into(self), b.simd_into(self), c.simd_into(self), d.simd_into(self)])
        }
    }

    #[inline(always)]
    unsafe fn load_blocks(self, first: *const u8, step: isize) -> Self::u8s {
        // SAFETY: `self` proves AVX2, and the caller vouches for the addresses.
        unsafe { _mm256_loadu2_m128i(first.offset(step).cast(), first.cast()) }.simd_into(self)
    }

    #[inline(always)]
    fn to_rows([a, b, c, d]: [Self::u32s; 4]) -> [Self::u32s; 4] {
        let (simd, [a, b, c, d]) = (a.token(), [a.into(), b.into(), c.into(), d.into()]);
        // SAFETY: the vectors prove AVX2.
        unsafe {
            let (ab_low, cd_low) = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
            let (ab_high, cd_high) = (_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
            [
                _mm256_unpacklo_epi64(ab_low, cd_low).simd_into(simd),
                _mm256_unpackhi_epi64(ab_low, cd_low).simd_into(simd),
                _mm256_unpacklo_epi64(ab_high, cd_high).simd_into(simd),
                _mm256_unpackhi_epi64(ab_high, cd_high).simd_into(simd),
            ]
        }
    }

    #[inline(always)]
    fn mul_high(a: Self::u32s, b: Self::u32s) -> Self::u32s {
        let (simd, a, b) = (a.token(), a.into(), b.into());
        // SAFETY: the vectors prove AVX2.
        unsafe {
            let even = _mm256_srli_epi64::<32>(_mm256_mul_epu32(a, b));
            let odd = _mm256_mul_epu32(_mm256_srli_epi64::<32>(a), _mm256_srli_epi64::<32>(b));
            _mm256_blend_epi32::<0b1010_1010>(even, odd).simd_into(simd)
        }
    }

    #[inline(always)]
    fn mul_high_u16(a: Self::u16s, b: Self::u16s) -> Self::u16s {
        // SAFETY: the vectors prove AVX2.
        unsafe { _mm256_mulhi_epu16(a.into(), b.into()) }.simd_into(a.token())
    }

    #[inline(always)]
    unsafe fn gather(words: *const u32, indices: Self::u32s) -> Self::u32s {
        let base = words.wrapping_add(BIAS as usize).cast();
        // SAFETY: the vector proves AVX2, and the caller vouches for the addresses.
        unsafe { _mm256_i32gather_epi32::<4>(base, (indices ^ BIAS).into()) }.simd_into(indices.token())
    }

    shared_moves!("avx2", __m256i, ymm_reg, "vmovdqu {0}, [{1}]", "vmovdqu [{1}], {0}");
}

type Words512 = <Avx512 as Simd>::u32s;

/// The same vector, of which the optimiser then knows nothing. It takes no instruction.
#[inline(always)]
fn hide(words: Words512) -> Words512 {
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn comment(mut vector: __m512i) -> __m512i {
        // SAFETY: it is only a comment.
        unsafe {
            std::arch::asm!("/* {0} */", inout(zmm_reg) vector, options(pure, nomem, nostack, preserves_flags))
        };
        vector
    }
    // SAFETY: the vector proves AVX-512.
    unsafe { comment(words.into()) }.simd_into(words.token())
}

/// The word at each index, among those of `a` and then `b`.
#[inline(always)]
fn pick(a: Words512, b: Words512, indices: Words512) -> Words512 {
    // SAFETY: the vectors prove AVX-512.
    unsafe { _mm512_permutex2var_epi32(a.into(), indices.into(), b.into()) }.simd_into(a.token())
}

/// The lower halves of two registers, and the upper halves.
#[inline(always)]
fn join_halves(a: Words512, b: Words512) -> [Words512; 2] {
    let (simd, a, b) = (a.token(), a.into(), b.into());
    // SAFETY: the vectors prove AVX-512.
    unsafe {
        [
            _mm512_shuffle_i32x4::<0x44>(a, b).simd_into(simd),
            _mm512_shuffle_i32x4::<0xee>(a, b).simd_into(simd),
        ]
    }
}

impl Level for Avx512 {
    type Guarded = Avx2;

    const REGISTERS: usize = 32;
    const SLIDES: bool = true;

    #[inline(always)]
    fn guarded(self) -> Avx2 {
        self.level().as_avx2().expect("AVX-512 includes AVX2")
    }

    /// LLVM 22 and older fuse `select(mask, bitwise(x, constant, y), x)` into a `vpternlog` with the wrong truth
    /// table (llvm-project bug 157929). Hiding that the two `x`s are the same prevents it.
    #[inline(always)]
    fn fallback(bytes: Self::u8s) -> Self::u8s {
        hide(Words512::from_bytes(bytes)).to_bytes()
    }

    #[inline(always)]
    fn slide(a: Self::u32s, b: Self::u32s, by: usize) -> Self::u32s {
        pick(a, b, Self::lane_numbers(a.token()) + by as u32)
    }

    /// Half of the shuffles here, and in `zip4`, only move halves of registers, which is cheaper than picking words.
    #[inline(always)]
    fn unzip4([a, b, c, d]: [Self::u32s; 4], first: usize) -> Self::u32s {
        let lanes = Self::lane_numbers(a.token());
        // Seeing the indices, LLVM would pick again for each column, and not share the picks between two.
        let indices = hide((lanes & 7u32) * 4u32 + (lanes >> 3u32) + (first as u32 & 2));
        join_halves(pick(a, b, indices), pick(c, d, indices))[first % 2]
    }

    #[inline(always)]
    fn zip4([a, b, c, d]: [Self::u32s; 4]) -> [Self::u32s; 4] {
        let (lanes, front, back) = (Self::lane_numbers(a.token()), join_halves(a, b), join_halves(c, d));
        let low = (lanes & 3u32) * 8u32 + (lanes >> 2u32);
        let high = low + 4u32;
        [
            pick(front[0], back[0], low),
            pick(front[0], back[0], high),
            pick(front[1], back[1], low),
            pick(front[1], back[1], high),
        ]
    }

    #[inline(always)]
    fn permute(words: Self::u32s, indices: Self::u32s) -> Self::u32s {
        // SAFETY: the vectors prove AVX-512.
        unsafe { _mm512_permutexvar_epi32(indices.into(), words.into()) }.simd_into(words.token())
    }

    #[inline(always)]
    fn mul_high(a: Self::u32s, b: Self::u32s) -> Self::u32s {
        let (simd, a, b) = (a.token(), a.into(), b.into());
        // SAFETY: the vectors prove AVX-512.
        unsafe {
            let even = _mm512_srli_epi64::<32>(_mm512_mul_epu32(a, b));
            let odd = _mm512_mul_epu32(_mm512_srli_epi64::<32>(a), _mm512_srli_epi64::<32>(b));
            _mm512_mask_blend_epi32(0xaaaa, even, odd).simd_into(simd)
        }
    }

    #[inline(always)]
    fn mul_high_u16(a: Self::u16s, b: Self::u16s) -> Self::u16s {
        // SAFETY: the vectors prove AVX-512.
        unsafe { _mm512_mulhi_epu16(a.into(), b.into()) }.simd_into(a.token())
    }

    #[inline(always)]
    unsafe fn gather(words: *const u32, indices: Self::u32s) -> Self::u32s {
        let base = words.wrapping_add(BIAS as usize).cast();
        // SAFETY: the vector proves AVX-512, and the caller vouches for the addresses.
        unsafe { _mm512_i32gather_epi32::<4>((indices ^ BIAS).into(), base) }.simd_into(indices.token())
    }

    shared_moves!("avx512f", __m512i, zmm_reg, "vmovdqu64 {0}, [{1}]", "vmovdqu64 [{1}], {0}");
}
