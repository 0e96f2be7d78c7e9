//! Reduces an angle to within π/4 of a multiple of π/2.

use super::*;

/// π/2 in four parts. The first three have at most 33 bits, so their multiples are exact without fusing.
const HALF_PI: [f64; 4] =
    [1.5707963267341256, 6.077105485502443e-11, -4.9789962502207207e-17, -2.940788670387328e-27];

/// Up to here the multiple has at most 20 bits.
const LARGE_ANGLE: f64 = 1.6e6;

/// The bits of 2/π after the point, behind a word of zeros.
const TWO_OVER_PI: [u64; 20] = [
    0x0000_0000_0000_0000,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// π/2 in units of 2^-63.
const HALF_PI_FIXED: u64 = 0xc90f_daa2_2168_c235;

/// Writes `angle`, which is not negative, as `n π/2 + high + low`. Returns `high`, `low` and bits that end
/// in the last two of `n`.
pub fn reduce_angle(angle: f64) -> (f64, f64, u64) {
    if angle > LARGE_ANGLE {
        return reduce_large_angle(angle);
    }
    let (n, quadrant) = nearest(angle, std::f64::consts::FRAC_2_PI, ROUNDER);
    // The first two steps are exact. The last is left to the caller, so that only one rounds.
    let r = n.mul_add(-HALF_PI[0], angle).opaque();
    let r = n.mul_add(-HALF_PI[1], r).opaque();
    (n.mul_add(-HALF_PI[2], r).opaque(), n * -HALF_PI[3], quadrant)
}

/// One word of [`TWO_OVER_PI`], from any bit on.
fn two_over_pi_from(bit: u64) -> u64 {
    let word = (bit >> 6) as u32 as usize;
    let shift = bit & 63;
    let high = TWO_OVER_PI[word.min(19)];
    let low = TWO_OVER_PI[(word + 1).min(19)];
    (high << shift) | (low >> 1 >> (63 - shift))
}

/// Payne and Hanek's method: multiplies the significand by only those bits of 2/π that give neither whole
/// turns nor a negligible part.
fn reduce_large_angle(angle: f64) -> (f64, f64, u64) {
    let significand = (angle.to_bits() & !EXPONENT) | (1 << 52);
    let start = (angle.to_bits() >> 52).wrapping_sub(1013);
    let first = two_over_pi_from(start);
    let second = two_over_pi_from(start.wrapping_add(64));
    let third = two_over_pi_from(start.wrapping_add(128));

    // Quarter turns, in two words with two bits before the point.
    let partial = significand.wrapping_mul(second);
    let lower = partial.wrapping_add(upper_product(significand, third));
    let carry = upper_product(significand, second) + (lower < partial) as u64;
    let upper = significand.wrapping_mul(first).wrapping_add(carry);
    let quadrant = upper.wrapping_add(1 << 61) >> 62;

    // The distance from the nearest quarter turn. No `f64` comes so near that its upper word is zero.
    let fraction = (upper << 2) | (lower >> 62);
    let negative = ((fraction as i64) >> 63) as u64;
    let zeros = ((fraction ^ negative) | 1).leading_zeros() as u64;
    let distance = ((fraction ^ negative) << zeros) | (((lower << 2) ^ negative) >> 1 >> (63 - zeros));

    let radians = upper_product(distance, HALF_PI_FIXED);
    let unit = flip_sign(f64::from_bits((971 - zeros) << 52), negative);
    let high = (radians >> 11) as i64 as f64 * unit;
    let low = (radians & 0x7ff) as i32 as f64 * (unit * 0.00048828125);
    (if angle == f64::INFINITY { f64::NAN } else { high }, low, quadrant)
}
