//! The methods and constants of `f32` and `f64` that are neither intrinsics nor math functions.

impl Float {
    const RADIX: u32 = 2;
    const MANTISSA_DIGITS: u32 = if Bits::BITS == 32 { 24 } else { 53 };
    const DIGITS: u32 = if Bits::BITS == 32 { 6 } else { 15 };
    const MIN_EXP: i32 = if Bits::BITS == 32 { -125 } else { -1021 };
    const MAX_EXP: i32 = if Bits::BITS == 32 { 128 } else { 1024 };
    const MIN_10_EXP: i32 = if Bits::BITS == 32 { -37 } else { -307 };
    const MAX_10_EXP: i32 = if Bits::BITS == 32 { 38 } else { 308 };

    fn is_normal(self) -> bool {
        self.is_finite() & (self.abs() >= Float::MIN_POSITIVE)
    }

    /// It reads the bits, since a GPU may compare a subnormal number as zero.
    fn is_subnormal(self) -> bool {
        let magnitude = self.to_bits() & (Bits::MAX >> 1);
        (magnitude != 0) & (magnitude < Float::MIN_POSITIVE.to_bits())
    }

    fn classify(self) -> FpCategory {
        match self {
            _ if self.is_nan() => FpCategory::Nan,
            _ if self.is_infinite() => FpCategory::Infinite,
            _ if self.is_normal() => FpCategory::Normal,
            _ if self.is_subnormal() => FpCategory::Subnormal,
            _ => FpCategory::Zero,
        }
    }

    fn next_up(self) -> Float {
        self._next_towards(Float::INFINITY)
    }

    fn next_down(self) -> Float {
        self._next_towards(Float::NEG_INFINITY)
    }

    fn _next_towards(self, infinity: Float) -> Float {
        let bits = self.to_bits();
        let end = infinity.to_bits();
        let sign = !(Bits::MAX >> 1);
        let next = if bits & !sign == 0 {
            (end & sign) | 1
        } else if (bits ^ end) & sign == 0 {
            bits.wrapping_add(1)
        } else {
            bits.wrapping_sub(1)
        };
        Float::from_bits(if self.is_nan() | (bits == end) { bits } else { next })
    }

    /// Halving first could lose a subnormal number's last bit, and adding first could overflow.
    fn midpoint(self, other: Float) -> Float {
        let sum = self + other;
        if sum.is_finite() { sum * 0.5 } else { self * 0.5 + other * 0.5 }
    }

    fn to_le_bytes(self) -> [u8; (Bits::BITS / 8) as usize] {
        self.to_bits().to_le_bytes()
    }

    fn to_be_bytes(self) -> [u8; (Bits::BITS / 8) as usize] {
        self.to_bits().to_be_bytes()
    }

    fn to_ne_bytes(self) -> [u8; (Bits::BITS / 8) as usize] {
        self.to_bits().to_ne_bytes()
    }

    fn from_le_bytes(bytes: [u8; (Bits::BITS / 8) as usize]) -> Float {
        Float::from_bits(Bits::from_le_bytes(bytes))
    }

    fn from_be_bytes(bytes: [u8; (Bits::BITS / 8) as usize]) -> Float {
        Float::from_bits(Bits::from_be_bytes(bytes))
    }

    fn from_ne_bytes(bytes: [u8; (Bits::BITS / 8) as usize]) -> Float {
        Float::from_bits(Bits::from_ne_bytes(bytes))
    }
}
