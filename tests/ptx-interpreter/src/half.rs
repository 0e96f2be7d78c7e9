//! The conversions between `f16` and `f32`. A NaN becomes the canonical one, with no sign.

use ::half::f16;

pub(crate) fn widen(bits: u64) -> u64 {
    let half = f16::from_bits(bits as u16);
    if half.is_nan() { 0x7fff_ffff } else { half.to_f32().to_bits().into() }
}

pub(crate) fn narrow(bits: u64) -> u64 {
    let single = f32::from_bits(bits as u32);
    if single.is_nan() { 0x7fff } else { f16::from_f32(single).to_bits().into() }
}
