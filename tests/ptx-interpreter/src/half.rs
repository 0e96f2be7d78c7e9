//! The conversions between halves and `f32`. A NaN becomes the canonical one, with no sign.

const SIGN: u64 = 0x8000;
const INFINITY: u64 = 0x7c00;

/// The number that some bits below infinity's stand for. Those of infinity give 2¹⁶.
fn magnitude(bits: u64) -> f32 {
    let exponent = (bits >> 10) as i32;
    let fraction = (bits & 0x3ff) as f32;
    if exponent == 0 { fraction * 2f32.powi(-24) } else { (1024.0 + fraction) * 2f32.powi(exponent - 25) }
}

pub(crate) fn widen(bits: u64) -> u64 {
    let single = match bits & (SIGN - 1) {
        INFINITY => f32::INFINITY,
        finite @ ..INFINITY => magnitude(finite),
        _ => return 0x7fff_ffff,
    };
    u64::from(single.to_bits()) | (bits & SIGN) << 16
}

/// Rounds to nearest, and a tie to even bits.
pub(crate) fn narrow(bits: u64) -> u64 {
    let size = f32::from_bits(bits as u32).abs();
    if size.is_nan() {
        return 0x7fff;
    }
    let fits = |bits: u64| bits < INFINITY && magnitude(bits) <= size;
    let below =
        (0..15).rev().fold(0, |found, bit| if fits(found | 1 << bit) { found | 1 << bit } else { found });
    let middle = magnitude(below).midpoint(magnitude(below + 1));
    let is_up = size > middle || (size == middle && below % 2 == 1);
    (below + u64::from(is_up)) | (bits >> 16 & SIGN)
}

pub(crate) fn widen_bf16(bits: u64) -> u64 {
    (bits & 0xffff) << 16
}

/// Two `f32`s as `bf16`s, the first in the upper half. Each is rounded to nearest, and a tie to even bits.
pub(crate) fn narrow_bf16_pair(upper: u64, lower: u64) -> u64 {
    let narrow = |bits: u64| {
        let kept = bits >> 16;
        let dropped = bits & 0xffff;
        let is_up = dropped > 0x8000 || (dropped == 0x8000 && kept % 2 == 1);
        if f32::from_bits(bits as u32).is_nan() { 0x7fff } else { kept + u64::from(is_up) }
    };
    narrow(upper) << 16 | narrow(lower)
}
