//! Those methods of `wide.rs` that only `u128` has.

impl Int {
    fn wrapping_add_signed(self, rhs: Signed) -> Int {
        self + rhs as Int
    }

    fn wrapping_sub_signed(self, rhs: Signed) -> Int {
        self - rhs as Int
    }

    fn div_ceil(self, rhs: Int) -> Int {
        let quotient = self / rhs;
        quotient + (quotient * rhs != self) as Int
    }

    fn is_multiple_of(self, rhs: Int) -> bool {
        self.checked_rem(rhs).unwrap_or(self) == 0
    }

    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }
}
