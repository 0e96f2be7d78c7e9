//! The methods of every integer type. Those that do not name `BITS`, `MIN` or `MAX` can serve `usize` too.

impl Int {
    fn min_value() -> Int {
        Int::MIN
    }

    fn max_value() -> Int {
        Int::MAX
    }

    fn from_str_radix(text: &str, radix: u32) -> Result<Int, ParseIntError> {
        _parse_integer(text, radix)
    }

    // Every device is little-endian.
    fn to_le(self) -> Int {
        self
    }

    fn from_le(x: Int) -> Int {
        x
    }

    fn to_be(self) -> Int {
        self.swap_bytes()
    }

    fn from_be(x: Int) -> Int {
        x.swap_bytes()
    }

    fn to_ne_bytes(self) -> [u8; (Int::BITS / 8) as usize] {
        self.to_le_bytes()
    }

    fn from_ne_bytes(bytes: [u8; (Int::BITS / 8) as usize]) -> Int {
        Int::from_le_bytes(bytes)
    }

    fn overflowing_add(self, rhs: Int) -> (Int, bool) {
        (self.wrapping_add(rhs), self.checked_add(rhs).is_none())
    }

    fn overflowing_sub(self, rhs: Int) -> (Int, bool) {
        (self.wrapping_sub(rhs), self.checked_sub(rhs).is_none())
    }

    fn overflowing_mul(self, rhs: Int) -> (Int, bool) {
        (self.wrapping_mul(rhs), self.checked_mul(rhs).is_none())
    }

    fn overflowing_div(self, rhs: Int) -> (Int, bool) {
        (self.wrapping_div(rhs), self.checked_div(rhs).is_none())
    }

    fn overflowing_rem(self, rhs: Int) -> (Int, bool) {
        (self.wrapping_rem(rhs), self.checked_rem(rhs).is_none())
    }

    fn overflowing_div_euclid(self, rhs: Int) -> (Int, bool) {
        (self.wrapping_div_euclid(rhs), self.checked_div(rhs).is_none())
    }

    fn overflowing_rem_euclid(self, rhs: Int) -> (Int, bool) {
        (self.wrapping_rem_euclid(rhs), self.checked_rem(rhs).is_none())
    }

    fn overflowing_neg(self) -> (Int, bool) {
        (self.wrapping_neg(), self.checked_neg().is_none())
    }

    fn overflowing_shl(self, rhs: u32) -> (Int, bool) {
        (self.wrapping_shl(rhs), self.checked_shl(rhs).is_none())
    }

    fn overflowing_shr(self, rhs: u32) -> (Int, bool) {
        (self.wrapping_shr(rhs), self.checked_shr(rhs).is_none())
    }

    /// It forms no square that the result does not need, so the result overflows if any product does.
    fn overflowing_pow(self, exp: u32) -> (Int, bool) {
        let mut overflows = false;
        let mut multiply = |x: Int, y: Int| {
            overflows |= x.checked_mul(y).is_none();
            x.wrapping_mul(y)
        };
        let mut product = if exp & 1 == 1 { self } else { 1 };
        let mut square = self;
        for bit in 1..u32::BITS - exp.leading_zeros() {
            square = multiply(square, square);
            product = multiply(product, if (exp >> bit) & 1 == 1 { square } else { 1 });
        }
        (product, overflows)
    }

    fn checked_div_euclid(self, rhs: Int) -> Option<Int> {
        self.checked_div(rhs).map(|_| self.div_euclid(rhs))
    }

    fn checked_rem_euclid(self, rhs: Int) -> Option<Int> {
        self.checked_rem(rhs).map(|_| self.rem_euclid(rhs))
    }

    fn checked_pow(self, exp: u32) -> Option<Int> {
        let (power, overflows) = self.overflowing_pow(exp);
        (!overflows).then_some(power)
    }

    /// The only quotient that overflows wraps to `MIN`, whose complement is `MAX`.
    fn saturating_div(self, rhs: Int) -> Int {
        let (quotient, overflows) = self.overflowing_div(rhs);
        if overflows { !quotient } else { quotient }
    }

    fn saturating_pow(self, exp: u32) -> Int {
        self.checked_pow(exp).unwrap_or(if self < 0 && exp & 1 == 1 { Int::MIN } else { Int::MAX })
    }

    fn strict_add(self, rhs: Int) -> Int {
        self.checked_add(rhs).expect("attempt to add with overflow")
    }

    fn strict_sub(self, rhs: Int) -> Int {
        self.checked_sub(rhs).expect("attempt to subtract with overflow")
    }

    fn strict_mul(self, rhs: Int) -> Int {
        self.checked_mul(rhs).expect("attempt to multiply with overflow")
    }

    fn strict_div(self, rhs: Int) -> Int {
        self / rhs
    }

    fn strict_rem(self, rhs: Int) -> Int {
        self % rhs
    }

    fn strict_div_euclid(self, rhs: Int) -> Int {
        self.div_euclid(rhs)
    }

    fn strict_rem_euclid(self, rhs: Int) -> Int {
        self.rem_euclid(rhs)
    }

    fn strict_neg(self) -> Int {
        self.checked_neg().expect("attempt to negate with overflow")
    }

    fn strict_shl(self, rhs: u32) -> Int {
        self.checked_shl(rhs).expect("attempt to shift left with overflow")
    }

    fn strict_shr(self, rhs: u32) -> Int {
        self.checked_shr(rhs).expect("attempt to shift right with overflow")
    }

    fn strict_pow(self, exp: u32) -> Int {
        self.checked_pow(exp).expect("attempt to multiply with overflow")
    }

    fn unbounded_shl(self, rhs: u32) -> Int {
        self.checked_shl(rhs).unwrap_or(0)
    }

    fn ilog(self, base: Int) -> u32 {
        assert!(base >= 2, "the base of `ilog` is less than 2");
        assert!(self > 0, "the argument of `ilog` is not positive");
        self._logarithm(base)
    }

    fn ilog10(self) -> u32 {
        assert!(self > 0, "the argument of `ilog10` is not positive");
        self._logarithm(10)
    }

    fn checked_ilog(self, base: Int) -> Option<u32> {
        (self > 0 && base >= 2).then(|| self._logarithm(base))
    }

    fn checked_ilog2(self) -> Option<u32> {
        (self > 0).then_some((Int::BITS - 1).wrapping_sub(self.leading_zeros()))
    }

    fn checked_ilog10(self) -> Option<u32> {
        self.checked_ilog(10)
    }

    fn _logarithm(self, base: Int) -> u32 {
        let mut rest = self;
        let mut divisions = 0;
        while rest >= base {
            rest /= base;
            divisions += 1;
        }
        divisions
    }
}
