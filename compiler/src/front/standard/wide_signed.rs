//! Those methods of `wide.rs` that only `i128` has.

impl Int {
    fn abs(self) -> Int {
        self._magnitude() as Int
    }

    fn wrapping_abs(self) -> Int {
        self._magnitude() as Int
    }

    fn unsigned_abs(self) -> Unsigned {
        self._magnitude()
    }

    fn signum(self) -> Int {
        (self > 0) as Int - (self < 0) as Int
    }

    fn wrapping_add_unsigned(self, rhs: Unsigned) -> Int {
        self + rhs as Int
    }

    fn wrapping_sub_unsigned(self, rhs: Unsigned) -> Int {
        self - rhs as Int
    }
}
