//! The methods of the unsigned integer types.

impl Int {
    fn cast_signed(self) -> Signed {
        self as Signed
    }

    fn overflowing_add_signed(self, rhs: Signed) -> (Int, bool) {
        let sum = self.wrapping_add_signed(rhs);
        (sum, (sum < self) != (rhs < 0))
    }

    fn overflowing_sub_signed(self, rhs: Signed) -> (Int, bool) {
        let difference = self.wrapping_sub_signed(rhs);
        (difference, (difference > self) != (rhs < 0))
    }

    fn checked_add_signed(self, rhs: Signed) -> Option<Int> {
        let (sum, overflows) = self.overflowing_add_signed(rhs);
        (!overflows).then_some(sum)
    }

    fn checked_sub_signed(self, rhs: Signed) -> Option<Int> {
        let (difference, overflows) = self.overflowing_sub_signed(rhs);
        (!overflows).then_some(difference)
    }

    fn checked_signed_diff(self, rhs: Int) -> Option<Signed> {
        let difference = self.wrapping_sub(rhs) as Signed;
        ((difference < 0) == (self < rhs)).then_some(difference)
    }

    // A `usize` has no `MAX`, but its bit operations are exact.
    fn saturating_add_signed(self, rhs: Signed) -> Int {
        self.checked_add_signed(rhs).unwrap_or(if rhs < 0 { 0 } else { self | !self })
    }

    fn saturating_sub_signed(self, rhs: Signed) -> Int {
        self.checked_sub_signed(rhs).unwrap_or(if rhs < 0 { self | !self } else { 0 })
    }

    fn strict_add_signed(self, rhs: Signed) -> Int {
        self.checked_add_signed(rhs).expect("attempt to add with overflow")
    }

    fn strict_sub_signed(self, rhs: Signed) -> Int {
        self.checked_sub_signed(rhs).expect("attempt to subtract with overflow")
    }

    fn carrying_add(self, rhs: Int, carry: bool) -> (Int, bool) {
        let (sum, first) = self.overflowing_add(rhs);
        let (sum, second) = sum.overflowing_add(carry as Int);
        (sum, first | second)
    }

    fn borrowing_sub(self, rhs: Int, borrow: bool) -> (Int, bool) {
        let (difference, first) = self.overflowing_sub(rhs);
        let (difference, second) = difference.overflowing_sub(borrow as Int);
        (difference, first | second)
    }

    fn carrying_mul(self, rhs: Int, carry: Int) -> (Int, Int) {
        let low = self.wrapping_mul(rhs).wrapping_add(carry);
        (low, self._high_product(rhs).wrapping_add((low < carry) as Int))
    }

    fn carrying_mul_add(self, rhs: Int, carry: Int, add: Int) -> (Int, Int) {
        let (low, high) = self.carrying_mul(rhs, carry);
        let (low, carried) = low.overflowing_add(add);
        (low, high.wrapping_add(carried as Int))
    }

    /// Devices have an instruction for 32 bits. Other widths multiply their halves.
    fn _high_product(self, rhs: Int) -> Int {
        if Int::BITS == 32 {
            (self as u32).mul_high(rhs as u32) as Int
        } else {
            let half = Int::BITS / 2;
            let mask = Int::MAX >> half;
            let x = (self & mask, self >> half);
            let y = (rhs & mask, rhs >> half);
            let first = x.1 * y.0 + ((x.0 * y.0) >> half);
            let second = x.0 * y.1 + (first & mask);
            x.1 * y.1 + (first >> half) + (second >> half)
        }
    }

    fn unbounded_shr(self, rhs: u32) -> Int {
        self.checked_shr(rhs).unwrap_or(0)
    }

    fn midpoint(self, rhs: Int) -> Int {
        (self & rhs) + ((self ^ rhs) >> 1)
    }

    fn isqrt(self) -> Int {
        let mut root: Int = 0;
        for bit in (0..Int::BITS / 2).rev() {
            let trial = root | (1 << bit);
            root = if trial * trial <= self { trial } else { root };
        }
        root
    }

    fn next_multiple_of(self, rhs: Int) -> Int {
        let rest = self % rhs;
        self + if rest == 0 { 0 } else { rhs - rest }
    }

    fn checked_next_multiple_of(self, rhs: Int) -> Option<Int> {
        self.checked_rem(rhs).and_then(|rest| self.checked_add(if rest == 0 { 0 } else { rhs - rest }))
    }

    fn next_power_of_two(self) -> Int {
        self._below_next_power() + 1
    }

    fn checked_next_power_of_two(self) -> Option<Int> {
        self._below_next_power().checked_add(1)
    }

    /// Copies the highest bit downwards. Unlike a count of zeros, that works for a `usize`.
    fn _below_next_power(self) -> Int {
        let mut bits = self.saturating_sub(1);
        bits |= bits >> 1;
        bits |= bits >> 2;
        bits |= bits >> 4;
        bits |= bits.unbounded_shr(8);
        bits |= bits.unbounded_shr(16);
        bits |= bits.unbounded_shr(32);
        bits | bits.unbounded_shr(64)
    }
}
