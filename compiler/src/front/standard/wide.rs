//! The methods of `u128` and `i128` that are intrinsics of the narrower integers. Their operators wrap.

impl Int {
    fn wrapping_add(self, rhs: Int) -> Int {
        self + rhs
    }

    fn wrapping_sub(self, rhs: Int) -> Int {
        self - rhs
    }

    fn wrapping_mul(self, rhs: Int) -> Int {
        self * rhs
    }

    fn wrapping_neg(self) -> Int {
        0 - self
    }

    fn wrapping_shl(self, rhs: u32) -> Int {
        self << rhs
    }

    fn wrapping_shr(self, rhs: u32) -> Int {
        self >> rhs
    }

    fn wrapping_pow(self, exp: u32) -> Int {
        self.pow(exp)
    }

    fn wrapping_div(self, rhs: Int) -> Int {
        self / self._safe_divisor(rhs)
    }

    fn wrapping_rem(self, rhs: Int) -> Int {
        self % self._safe_divisor(rhs)
    }

    fn wrapping_div_euclid(self, rhs: Int) -> Int {
        self.div_euclid(self._safe_divisor(rhs))
    }

    fn wrapping_rem_euclid(self, rhs: Int) -> Int {
        self.rem_euclid(self._safe_divisor(rhs))
    }

    /// `MIN / -1` wraps to `MIN / 1`.
    fn _safe_divisor(self, rhs: Int) -> Int {
        if self < 0 && self == Int::MIN && rhs == !0 { 1 } else { rhs }
    }

    fn div_euclid(self, rhs: Int) -> Int {
        let quotient = self / rhs;
        if self - quotient * rhs >= 0 {
            quotient
        } else if rhs > 0 {
            quotient - 1
        } else {
            quotient + 1
        }
    }

    fn rem_euclid(self, rhs: Int) -> Int {
        let rest = self % rhs;
        if rest < 0 { rest + rhs._magnitude() as Int } else { rest }
    }

    fn pow(self, exp: u32) -> Int {
        let (mut product, mut square): (Int, Int) = (1, self);
        for bit in 0..u32::BITS - exp.leading_zeros() {
            product *= if (exp >> bit) & 1 == 1 { square } else { 1 };
            square *= square;
        }
        product
    }

    fn checked_add(self, rhs: Int) -> Option<Int> {
        ((self + rhs < self) == (rhs < 0)).then_some(self + rhs)
    }

    fn checked_sub(self, rhs: Int) -> Option<Int> {
        ((self - rhs > self) == (rhs < 0)).then_some(self - rhs)
    }

    fn checked_mul(self, rhs: Int) -> Option<Int> {
        let (low, high) = self._magnitude().carrying_mul(rhs._magnitude(), 0);
        let limit = if (self < 0) == (rhs < 0) { Int::MAX } else { Int::MIN };
        (high == 0 && low <= limit._magnitude()).then_some(self * rhs)
    }

    fn checked_div(self, rhs: Int) -> Option<Int> {
        (rhs != 0 && self._safe_divisor(rhs) == rhs).then(|| self / rhs)
    }

    fn checked_rem(self, rhs: Int) -> Option<Int> {
        (rhs != 0 && self._safe_divisor(rhs) == rhs).then(|| self % rhs)
    }

    fn checked_neg(self) -> Option<Int> {
        Int::checked_sub(0, self)
    }

    fn checked_shl(self, rhs: u32) -> Option<Int> {
        (rhs < 128).then_some(self << rhs)
    }

    fn checked_shr(self, rhs: u32) -> Option<Int> {
        (rhs < 128).then_some(self >> rhs)
    }

    fn saturating_add(self, rhs: Int) -> Int {
        self.checked_add(rhs).unwrap_or(if rhs < 0 { Int::MIN } else { Int::MAX })
    }

    fn saturating_sub(self, rhs: Int) -> Int {
        self.checked_sub(rhs).unwrap_or(if rhs < 0 { Int::MAX } else { Int::MIN })
    }

    fn saturating_mul(self, rhs: Int) -> Int {
        self.checked_mul(rhs).unwrap_or(if (self < 0) == (rhs < 0) { Int::MAX } else { Int::MIN })
    }

    fn abs_diff(self, other: Int) -> Unsigned {
        (if self < other { other - self } else { self - other }) as Unsigned
    }

    fn _magnitude(self) -> Unsigned {
        self.abs_diff(0)
    }

    fn count_ones(self) -> u32 {
        self.high.count_ones() + self.low.count_ones()
    }

    fn count_zeros(self) -> u32 {
        128 - self.count_ones()
    }

    fn leading_zeros(self) -> u32 {
        if self.high == 0 { 64 + self.low.leading_zeros() } else { self.high.leading_zeros() }
    }

    fn trailing_zeros(self) -> u32 {
        if self.low == 0 { 64 + self.high.trailing_zeros() } else { self.low.trailing_zeros() }
    }

    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }

    fn ilog2(self) -> u32 {
        self.checked_ilog2().expect("the argument of `ilog2` is not positive")
    }

    fn rotate_left(self, n: u32) -> Int {
        self << n | (self as Unsigned >> n.wrapping_neg()) as Int
    }

    fn rotate_right(self, n: u32) -> Int {
        self.rotate_left(n.wrapping_neg())
    }

    fn reverse_bits(self) -> Int {
        u128 { high: self.low.reverse_bits(), low: (self.high as u64).reverse_bits() } as Int
    }

    fn swap_bytes(self) -> Int {
        u128 { high: self.low.swap_bytes(), low: (self.high as u64).swap_bytes() } as Int
    }

    fn to_le_bytes(self) -> [u8; 16] {
        core::array::from_fn(|i| (self >> (8 * i)) as u8)
    }

    fn to_be_bytes(self) -> [u8; 16] {
        self.swap_bytes().to_le_bytes()
    }

    fn from_le_bytes(bytes: [u8; 16]) -> Int {
        Int::from_be_bytes(bytes).swap_bytes()
    }

    fn from_be_bytes(bytes: [u8; 16]) -> Int {
        let mut whole: Int = 0;
        for byte in bytes {
            whole = whole << 8 | byte as Int;
        }
        whole
    }
}
