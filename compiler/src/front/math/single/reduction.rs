//! Reduces an angle to within π/4 of a multiple of π/2.

use super::*;

/// π/2 in four parts. The first three have at most 12 bits, so their multiples are exact without fusing.
const HALF_PI: [f32; 4] = [1.5708008, -4.4703484e-6, 1.5890691e-8, 2.563344e-12];

/// Up to here the multiple has at most 12 bits.
const LARGE_ANGLE: f32 = 6400.0;

/// The bits of 2/π after the point, behind a word of zeros.
const TWO_OVER_PI: [u32; 8] =
    [0x0000_0000, 0xa2f9_836e, 0x4e44_1529, 0xfc27_57d1, 0xf534_ddc0, 0xdb62_9599, 0x3c43_9041, 0xfe51_63ab];

/// π/2 in units of 2^-31.
const HALF_PI_FIXED: u32 = 0xc90f_daa2;

/// Writes `angle`, which is not negative, as `n π/2 + high + low`. Returns `high`, `low` and bits that end
/// in the last two of `n`.
pub fn reduce_angle(angle: f32) -> (f32, f32, u32) {
    if angle > LARGE_ANGLE {
        return reduce_large_angle(angle);
    }
    let (n, quadrant) = nearest(angle, std::f32::consts::FRAC_2_PI, ROUNDER);
    // The first two steps are exact. The last is left to the caller, so that only one rounds.
    let r = n.mul_add(-HALF_PI[0], angle).opaque();
    let r = n.mul_add(-HALF_PI[1], r).opaque();
    (n.mul_add(-HALF_PI[2], r).opaque(), n * -HALF_PI[3], quadrant)
}

/// One word of [`TWO_OVER_PI`], from any bit on.
fn two_over_pi_from(bit: u32) -> u32 {
    let word = (bit >> 5) as usize;
    let shift = bit & 31;
    let high = TWO_OVER_PI[word.min(7)];
    let low = TWO_OVER_PI[(word + 1).min(7)];
    (high << shift) | (low >> 1 >> (31 - shift))
}

/// Payne and Hanek's method: multiplies the significand by only those bits of 2/π that give neither whole
/// turns nor a negligible part.
fn reduce_large_angle(angle: f32) -> (f32, f32, u32) {
    let significand = (angle.to_bits() & !EXPONENT) | (1 << 23);
    let start = (angle.to_bits() >> 23).wrapping_sub(120);
    let first = two_over_pi_from(start);
    let second = two_over_pi_from(start.wrapping_add(32));
    let third = two_over_pi_from(start.wrapping_add(64));

    // Quarter turns, in two words with two bits before the point.
    let partial = significand.wrapping_mul(second);
    let lower = partial.wrapping_add(significand.mul_high(third));
    let carry = significand.mul_high(second) + (lower < partial) as u32;
    let upper = significand.wrapping_mul(first).wrapping_add(carry);
    let quadrant = upper.wrapping_add(1 << 29) >> 30;

    // The distance from the nearest quarter turn. No `f32` comes so near that its upper word is zero.
    let fraction = (upper << 2) | (lower >> 30);
    let negative = ((fraction as i32) >> 31) as u32;
    let zeros = ((fraction ^ negative) | 1).leading_zeros();
    let distance = ((fraction ^ negative) << zeros) | (((lower << 2) ^ negative) >> 1 >> (31 - zeros));

    let radians = distance.mul_high(HALF_PI_FIXED);
    let unit = flip_sign(f32::from_bits((104 - zeros) << 23), negative);
    let high = (radians >> 8) as i32 as f32 * unit;
    let low = (radians & 0xff) as i32 as f32 * (unit * 0.00390625);
    (if angle == f32::INFINITY { f32::NAN } else { high }, low, quadrant)
}
