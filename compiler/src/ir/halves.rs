//! The bits of `f16` and `bf16` constants.
//!
//! The `half` crate does the same, but to build it a second time, for the macro, would add a twelfth to a CPU-only build.

use super::Scalar;

/// How a float of 16 bits divides them.
#[derive(Clone, Copy)]
pub struct HalfFormat {
    /// The bits after the point.
    fraction: i32,
}

impl HalfFormat {
    const SIGN: u64 = 1 << 15;

    /// That of `f16`, or else of `bf16`.
    pub fn of(ty: Scalar) -> Self {
        Self { fraction: if ty == Scalar::F16 { 10 } else { 7 } }
    }

    /// The exponent of the least normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (14 - self.fraction))
    }

    /// The bits of infinity, which are one more than those of the greatest number.
    fn infinity(self) -> u64 {
        Self::SIGN - (1 << self.fraction)
    }

    /// The bits of a constant such as `MAX`.
    pub fn constant(self, name: &str) -> Option<u64> {
        Some(match name {
            "MAX" => self.infinity() - 1,
            "MIN" => Self::SIGN + self.infinity() - 1,
            "MIN_POSITIVE" => 1 << self.fraction,
            "EPSILON" => self.encode(power_of_two(-self.fraction) as f32),
            "INFINITY" => self.infinity(),
            "NEG_INFINITY" => Self::SIGN + self.infinity(),
            "NAN" => self.encode(f32::NAN.abs()),
            "NEG_ZERO" => Self::SIGN,
            "NEG_ONE" => self.encode(-1.0),
            "PI" => self.encode(std::f32::consts::PI),
            "E" => self.encode(std::f32::consts::E),
            _ => return None,
        })
    }

    /// The number that some bits stand for.
    pub fn decode(self, bits: u64) -> f64 {
        let magnitude = bits % Self::SIGN;
        let value = if magnitude >= self.infinity() {
            if magnitude == self.infinity() { f64::INFINITY } else { f64::NAN }
        } else {
            let steps = (magnitude >> self.fraction).saturating_sub(1);
            (magnitude - (steps << self.fraction)) as f64
                * power_of_two(self.least_exponent() + steps as i32 - self.fraction)
        };
        if bits & Self::SIGN == 0 { value } else { -value }
    }

    /// The bits of the nearest number, with ties to even.
    pub fn encode(self, value: f32) -> u64 {
        let magnitude = f64::from(value.abs());
        let bits = if value.is_nan() {
            self.infinity() | 1 << (self.fraction - 1)
        } else {
            let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(self.least_exponent());
            // A significand that rounds up to a power of two carries into the exponent.
            let significand = (magnitude * power_of_two(self.fraction - exponent)).round_ties_even() as u64;
            let steps = (exponent - self.least_exponent()) as u64;
            (steps << self.fraction).saturating_add(significand).min(self.infinity())
        };
        if value.is_sign_negative() { bits | Self::SIGN } else { bits }
    }
}

/// It is exact, which `powi` need not be.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;
    use half::{bf16, f16};

    macro_rules! agrees {
        ($($test:ident: $half:ident, $ty:expr;)*) => {$(
            #[test]
            fn $test() {
                let format = HalfFormat::of($ty);
                for bits in 0..=u16::MAX {
                    let (value, found) = ($half::from_bits(bits).to_f32(), format.decode(bits.into()));
                    assert_eq!(format!("{found:?}"), format!("{:?}", f64::from(value)));
                    let tie = value / 2.0 + $half::from_bits(bits.wrapping_add(1)).to_f32() / 2.0;
                    let near = [value, tie.next_down(), tie, tie.next_up(), value * 1.0005, value * 1e6];
                    for x in near.into_iter().filter(|x| !x.is_nan()) {
                        assert_eq!(format.encode(x), $half::from_f32(x).to_bits().into(), "{x:e}");
                    }
                }
                agrees!(@constants $half, $ty; MIN MAX MIN_POSITIVE EPSILON INFINITY NEG_INFINITY NAN NEG_ZERO NEG_ONE PI E);
            }
        )*};
        (@constants $half:ident, $ty:expr; $($name:ident)*) => {$(
            let found = HalfFormat::of($ty).constant(stringify!($name));
            assert_eq!(found, Some($half::$name.to_bits().into()), stringify!($name));
        )*};
    }
    agrees! {
        f16_agrees_with_the_half_crate: f16, Scalar::F16;
        bf16_agrees_with_the_half_crate: bf16, Scalar::BF16;
    }
}
