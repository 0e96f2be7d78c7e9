//! `Duration`.

impl Duration {
    const ZERO: Duration = Duration { secs: 0, nanos: 0 };
    const MAX: Duration = Duration { secs: u64::MAX, nanos: 999_999_999 };

    fn new(secs: u64, nanos: u32) -> Duration {
        Duration::_carried(secs, nanos as u64).expect("overflow in `Duration::new`")
    }

    fn _carried(secs: u64, nanos: u64) -> Option<Duration> {
        Some(Duration { secs: secs.checked_add(nanos / 1_000_000_000)?, nanos: (nanos % 1_000_000_000) as u32 })
    }

    fn from_hours(hours: u64) -> Duration {
        Duration::from_secs(hours.checked_mul(3600).expect("overflow in `Duration::from_hours`"))
    }

    fn from_mins(mins: u64) -> Duration {
        Duration::from_secs(mins.checked_mul(60).expect("overflow in `Duration::from_mins`"))
    }

    fn from_secs(secs: u64) -> Duration {
        Duration { secs, nanos: 0 }
    }

    fn from_millis(millis: u64) -> Duration {
        Duration { secs: millis / 1000, nanos: (millis % 1000) as u32 * 1_000_000 }
    }

    fn from_micros(micros: u64) -> Duration {
        Duration { secs: micros / 1_000_000, nanos: (micros % 1_000_000) as u32 * 1000 }
    }

    fn from_nanos(nanos: u64) -> Duration {
        Duration { secs: nanos / 1_000_000_000, nanos: (nanos % 1_000_000_000) as u32 }
    }

    fn from_nanos_u128(nanos: u128) -> Duration {
        let secs = nanos / 1_000_000_000;
        assert!(secs >> 64 == 0, "overflow in `Duration::from_nanos_u128`");
        Duration { secs: secs as u64, nanos: (nanos - secs * 1_000_000_000) as u32 }
    }

    fn from_secs_f32(secs: f32) -> Duration {
        assert!(secs >= 0.0 && secs < 18446744073709551616.0, "a `Duration` cannot have so many seconds");
        let bits = secs.to_bits();
        Duration::_scaled((bits & 0x7f_ffff | 0x80_0000) as u64, (bits >> 23 & 0xff) as i32 - 150)
    }

    fn from_secs_f64(secs: f64) -> Duration {
        assert!(secs >= 0.0 && secs < 18446744073709551616.0, "a `Duration` cannot have so many seconds");
        let bits = secs.to_bits();
        Duration::_scaled(bits & ((1 << 52) - 1) | 1 << 52, (bits >> 52 & 0x7ff) as i32 - 1075)
    }

    /// `significand × 2^exponent` seconds, to the nearest nanosecond, or of two to the even one.
    fn _scaled(significand: u64, exponent: i32) -> Duration {
        if exponent >= 0 {
            return Duration::from_secs(significand << exponent);
        }
        let shift = exponent.unsigned_abs().min(100);
        let secs = significand.unbounded_shr(shift);
        let exact = (significand - secs.unbounded_shl(shift)) as u128 * 1_000_000_000;
        let nanos = (exact + ((1 << (shift - 1)) - 1) + (exact >> shift & 1)) >> shift;
        Duration::new(secs, nanos as u32)
    }

    fn is_zero(&self) -> bool {
        *self == Duration::ZERO
    }

    fn as_secs(&self) -> u64 {
        self.secs
    }

    fn subsec_millis(&self) -> u32 {
        self.nanos / 1_000_000
    }

    fn subsec_micros(&self) -> u32 {
        self.nanos / 1000
    }

    fn subsec_nanos(&self) -> u32 {
        self.nanos
    }

    fn as_millis(&self) -> u128 {
        self.secs as u128 * 1000 + self.subsec_millis() as u128
    }

    fn as_micros(&self) -> u128 {
        self.secs as u128 * 1_000_000 + self.subsec_micros() as u128
    }

    fn as_nanos(&self) -> u128 {
        self.secs as u128 * 1_000_000_000 + self.nanos as u128
    }

    fn as_secs_f32(&self) -> f32 {
        self.secs as f32 + self.nanos as f32 / 1e9
    }

    fn as_secs_f64(&self) -> f64 {
        self.secs as f64 + self.nanos as f64 / 1e9
    }

    fn abs_diff(self, other: Duration) -> Duration {
        if self < other { other.saturating_sub(self) } else { self.saturating_sub(other) }
    }

    fn checked_add(self, rhs: Duration) -> Option<Duration> {
        Duration::_carried(self.secs.checked_add(rhs.secs)?, (self.nanos + rhs.nanos) as u64)
    }

    fn checked_sub(self, rhs: Duration) -> Option<Duration> {
        let borrows = self.nanos < rhs.nanos;
        let secs = self.secs.checked_sub(rhs.secs)?.checked_sub(borrows as u64)?;
        Some(Duration { secs, nanos: self.nanos + borrows as u32 * 1_000_000_000 - rhs.nanos })
    }

    fn checked_mul(self, rhs: u32) -> Option<Duration> {
        Duration::_carried(self.secs.checked_mul(rhs as u64)?, self.nanos as u64 * rhs as u64)
    }

    fn checked_div(self, rhs: u32) -> Option<Duration> {
        let secs = self.secs.checked_div(rhs as u64)?;
        let nanos = (self.secs - secs * rhs as u64) * 1_000_000_000 + self.nanos as u64;
        Some(Duration { secs, nanos: (nanos / rhs as u64) as u32 })
    }

    fn saturating_add(self, rhs: Duration) -> Duration {
        self.checked_add(rhs).unwrap_or(Duration::MAX)
    }

    fn saturating_sub(self, rhs: Duration) -> Duration {
        self.checked_sub(rhs).unwrap_or(Duration::ZERO)
    }

    fn saturating_mul(self, rhs: u32) -> Duration {
        self.checked_mul(rhs).unwrap_or(Duration::MAX)
    }

    fn mul_f32(self, rhs: f32) -> Duration {
        Duration::from_secs_f32(rhs * self.as_secs_f32())
    }

    fn mul_f64(self, rhs: f64) -> Duration {
        Duration::from_secs_f64(rhs * self.as_secs_f64())
    }

    fn div_f32(self, rhs: f32) -> Duration {
        Duration::from_secs_f32(self.as_secs_f32() / rhs)
    }

    fn div_f64(self, rhs: f64) -> Duration {
        Duration::from_secs_f64(self.as_secs_f64() / rhs)
    }

    fn div_duration_f32(self, rhs: Duration) -> f32 {
        (self.secs as f32 * 1e9 + self.nanos as f32) / (rhs.secs as f32 * 1e9 + rhs.nanos as f32)
    }

    fn div_duration_f64(self, rhs: Duration) -> f64 {
        (self.secs as f64 * 1e9 + self.nanos as f64) / (rhs.secs as f64 * 1e9 + rhs.nanos as f64)
    }
}

impl Add for Duration {
    type Output = Duration;

    fn add(self, right: Duration) -> Duration {
        self.checked_add(right).expect("overflow when adding durations")
    }
}

impl Sub for Duration {
    type Output = Duration;

    fn sub(self, right: Duration) -> Duration {
        self.checked_sub(right).expect("overflow when subtracting durations")
    }
}

impl Mul<u32> for Duration {
    type Output = Duration;

    fn mul(self, right: u32) -> Duration {
        self.checked_mul(right).expect("overflow when multiplying a duration")
    }
}

impl Mul<Duration> for u32 {
    type Output = Duration;

    fn mul(self, right: Duration) -> Duration {
        right * self
    }
}

impl Div<u32> for Duration {
    type Output = Duration;

    fn div(self, right: u32) -> Duration {
        self.checked_div(right).expect("attempt to divide a duration by zero")
    }
}

impl AddAssign for Duration {
    fn add_assign(&mut self, right: Duration) {
        *self = *self + right;
    }
}

impl SubAssign for Duration {
    fn sub_assign(&mut self, right: Duration) {
        *self = *self - right;
    }
}

impl MulAssign<u32> for Duration {
    fn mul_assign(&mut self, right: u32) {
        *self = *self * right;
    }
}

impl DivAssign<u32> for Duration {
    fn div_assign(&mut self, right: u32) {
        *self = *self / right;
    }
}

impl Sum for Duration {
    fn sum(items: Iter<Duration>) -> Duration {
        items.fold(Duration::ZERO, |sum, item| sum + item)
    }
}

impl Sum<&Duration> for Duration {
    fn sum(items: Iter<&Duration>) -> Duration {
        items.fold(Duration::ZERO, |sum, item| sum + *item)
    }
}
