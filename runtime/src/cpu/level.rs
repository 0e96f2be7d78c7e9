//! The SIMD levels, and the few instructions that `fearless_simd` does not offer.

use fearless_simd::prelude::*;

/// A SIMD level. A value of the type proves that the processor has it.
pub trait Level: Simd {
    /// The number of vector registers.
    const REGISTERS: usize;

    /// Whether [`Self::slide`] is quicker than a load that is not aligned.
    const SLIDES: bool = false;

    /// What a select gives in the lanes that are not set. It is the same bits.
    #[inline(always)]
    fn fallback(bytes: Self::u8s) -> Self::u8s {
        bytes
    }

    /// 0, 1, 2 and so on.
    #[inline(always)]
    fn lane_numbers(self) -> Self::u32s {
        Self::u32s::from_fn(
            self,
            #[inline(always)]
            |lane| lane as u32,
        )
    }

    /// The word at each index, modulo their number.
    #[inline(always)]
    fn permute(words: Self::u32s, indices: Self::u32s) -> Self::u32s {
        let bytes =
            (indices & (Self::u32s::LEN as u32 - 1)) * 0x0404_0404u32 + u32::from_ne_bytes([0, 1, 2, 3]);
        words.swizzle_dyn(bytes.to_bytes())
    }

    /// The words from `by` on, of `a` and then `b`.
    #[inline(always)]
    fn slide(a: Self::u32s, b: Self::u32s, by: usize) -> Self::u32s {
        let indices = Self::lane_numbers(a.token()) + by as u32;
        indices.simd_lt(Self::u32s::LEN as u32).select(Self::permute(a, indices), Self::permute(b, indices))
    }

    /// The upper halves of the products.
    #[inline(always)]
    fn mul_high(a: Self::u32s, b: Self::u32s) -> Self::u32s {
        let (low, high) = a.widen();
        let (other_low, other_high) = b.widen();
        ((low * other_low) >> 32u32).narrow((high * other_high) >> 32u32)
    }

    /// The same for `u16`s.
    #[inline(always)]
    fn mul_high_u16(a: Self::u16s, b: Self::u16s) -> Self::u16s {
        let (low, high) = a.widen();
        let (other_low, other_high) = b.widen();
        ((low * other_low) >> 16u32).narrow((high * other_high) >> 16u32)
    }

    /// The word at each index.
    ///
    /// # Safety
    ///
    /// Each of those words must be readable.
    #[inline(always)]
    unsafe fn gather(words: *const u32, indices: Self::u32s) -> Self::u32s {
        // SAFETY: the caller's promise.
        Self::u32s::from_fn(indices.token(), |lane| unsafe {
            words.add(indices[lane] as usize).read_unaligned()
        })
    }

    /// Reads a vector that other threads may be writing.
    ///
    /// This is assembly because Rust has no atomic vector access. To the compiler it is a relaxed
    /// atomic load of each element.
    ///
    /// # Safety
    ///
    /// The bytes must be readable, and all concurrent access to them atomic.
    unsafe fn load_shared(self, source: *const u8) -> Self::u8s;

    /// Writes a vector that other threads may be using.
    ///
    /// # Safety
    ///
    /// The bytes must be writable, and all concurrent access to them atomic.
    unsafe fn store_shared(target: *mut u8, vector: Self::u8s);
}

/// Whether scalar loads outrun a gather. Only Intel's processors have a quick one.
#[inline]
pub(super) fn gathers_are_slow() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        use std::sync::LazyLock;
        static SLOW: LazyLock<bool> =
            LazyLock::new(|| std::arch::x86_64::__cpuid(0).ebx.to_le_bytes() != *b"Genu");
        *SLOW
    }
    #[cfg(not(target_arch = "x86_64"))]
    true
}

/// The two shared moves of a level, given its register class and instructions.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! shared_moves {
    ($feature:literal, $raw:ty, $class:ident, $load:literal, $store:literal) => {
        #[inline(always)]
        unsafe fn load_shared(self, source: *const u8) -> Self::u8s {
            #[inline]
            #[target_feature(enable = $feature)]
            unsafe fn load(source: *const u8) -> $raw {
                let vector;
                // SAFETY: the instruction reads one vector at `source`, which the caller allows.
                unsafe { std::arch::asm!($load, out($class) vector, in(reg) source, options(nostack, preserves_flags, readonly)) };
                vector
            }
            // SAFETY: `self` proves the feature, and the caller vouches for the address.
            unsafe { load(source) }.simd_into(self)
        }

        #[inline(always)]
        unsafe fn store_shared(target: *mut u8, vector: Self::u8s) {
            #[inline]
            #[target_feature(enable = $feature)]
            unsafe fn store(target: *mut u8, vector: $raw) {
                // SAFETY: the instruction writes one vector at `target`, which the caller allows.
                unsafe { std::arch::asm!($store, in($class) vector, in(reg) target, options(nostack, preserves_flags)) };
            }
            // SAFETY: the vector proves the feature, and the caller vouches for the address.
            unsafe { store(target, vector.into()) }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::*;
    use fearless_simd::{Avx2, Avx512};
    use std::arch::x86_64::*;

    /// A gather takes signed indices. Flipping their top bit and moving the base to match makes them unsigned.
    const BIAS: u32 = 1 << 31;

    impl Level for Avx2 {
        const REGISTERS: usize = 16;

        #[inline(always)]
        fn permute(words: Self::u32s, indices: Self::u32s) -> Self::u32s {
            // SAFETY: the vectors prove AVX2.
            unsafe { _mm256_permutevar8x32_epi32(words.into(), indices.into()) }.simd_into(words.token())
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

    impl Level for Avx512 {
        const REGISTERS: usize = 32;
        const SLIDES: bool = true;

        /// LLVM 22 and older fuse `select(mask, bitwise(x, constant, y), x)` into a `vpternlog` with the wrong truth
        /// table (llvm-project bug 157929). Hiding that the two `x`s are the same prevents it, and takes no instruction.
        #[inline(always)]
        fn fallback(bytes: Self::u8s) -> Self::u8s {
            #[inline]
            #[target_feature(enable = "avx512f")]
            fn hide(mut vector: __m512i) -> __m512i {
                // SAFETY: it is only a comment.
                unsafe {
                    std::arch::asm!("/* {0} */", inout(zmm_reg) vector, options(pure, nomem, nostack, preserves_flags))
                };
                vector
            }
            // SAFETY: the vector proves AVX-512.
            unsafe { hide(bytes.into()) }.simd_into(bytes.token())
        }

        #[inline(always)]
        fn slide(a: Self::u32s, b: Self::u32s, by: usize) -> Self::u32s {
            let indices = Self::lane_numbers(a.token()) + by as u32;
            // SAFETY: the vectors prove AVX-512.
            unsafe { _mm512_permutex2var_epi32(a.into(), indices.into(), b.into()) }.simd_into(a.token())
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
}

#[cfg(target_arch = "aarch64")]
impl Level for fearless_simd::Neon {
    const REGISTERS: usize = 32;

    shared_moves!("neon", std::arch::aarch64::uint8x16_t, vreg, "ldr {0:q}, [{1}]", "str {0:q}, [{1}]");
}
