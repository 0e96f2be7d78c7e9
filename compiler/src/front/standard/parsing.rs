//! Numbers from text.

impl<T: Integer> FromStr for T {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<T, ParseIntError> {
        _parse_integer(text, 10)
    }
}

impl FromStr for f32 {
    type Err = ParseFloatError;

    fn from_str(text: &str) -> Result<f32, ParseFloatError> {
        _parse_float::<128>(text, 23, 8).map(|bits| f32::from_bits(bits as u32))
    }
}

impl FromStr for f64 {
    type Err = ParseFloatError;

    fn from_str(text: &str) -> Result<f64, ParseFloatError> {
        _parse_float::<800>(text, 52, 11).map(f64::from_bits)
    }
}

impl FromStr for bool {
    type Err = ParseBoolError;

    fn from_str(text: &str) -> Result<bool, ParseBoolError> {
        if text == "true" || text == "false" { Ok(text == "true") } else { Err(ParseBoolError) }
    }
}

impl ParseIntError {
    fn kind(&self) -> &IntErrorKind {
        &self.kind
    }
}

fn _parse_integer<T: Integer>(text: &str, radix: u32) -> Result<T, ParseIntError> {
    assert!(radix >= 2 && radix <= 36, "a radix must be from 2 to 36");
    let failure = |kind| Err(ParseIntError { kind });
    let bytes = text.as_bytes();
    let Some(&first) = bytes.first() else { return failure(IntErrorKind::Empty) };
    let is_negative = first == b'-' && !T::ZERO < T::ZERO;
    let has_sign = (is_negative || first == b'+') && bytes.len() > 1;
    let mut magnitude = 0u64;
    let mut value = T::ZERO;
    for &byte in &bytes[has_sign as usize..] {
        let Some(digit) = (byte as char).to_digit(radix) else { return failure(IntErrorKind::InvalidDigit) };
        let (shifted, first_overflow) = magnitude.overflowing_mul(radix as u64);
        let (sum, second_overflow) = shifted.overflowing_add(digit as u64);
        let signed = (if is_negative { sum.wrapping_neg() } else { sum }) as i64;
        (magnitude, value) = (sum, signed as T);
        let fits = value as i64 == signed && (value < T::ZERO) == (is_negative && sum != 0);
        if first_overflow || second_overflow || !fits {
            return failure(if is_negative { IntErrorKind::NegOverflow } else { IntErrorKind::PosOverflow });
        }
    }
    Ok(value)
}

/// `0.digits × 10^point`, with no zero at its start. No float's rounding depends on more than `N` digits, but for whether there are any.
struct _Decimal<const N: usize> {
    digits: [u8; N],
    len: usize,
    point: i32,
    is_cut: bool,
}

impl<const N: usize> _Decimal<N> {
    fn _push(&mut self, digit: u8) {
        if self.len < N - 1 {
            self.digits[self.len] = digit;
            self.len += 1;
        } else {
            self.is_cut |= digit != 0;
        }
    }

    /// Multiplies by up to ten, and gives whether that took a new first digit.
    fn _multiply(&mut self, factor: u32) -> bool {
        let mut carry = 0;
        for i in (0..self.len).rev() {
            let product = self.digits[i] as u32 * factor + carry;
            (self.digits[i], carry) = ((product % 10) as u8, product / 10);
        }
        if carry != 0 {
            self.digits.copy_within(..self.len, 1);
            self.digits[0] = carry as u8;
            self.is_cut |= self.digits[N - 1] != 0;
            self.len = (self.len + 1).min(N - 1);
        }
        carry != 0
    }

    fn _is_below_half(&self) -> bool {
        self.point < 0 || (self.point == 0 && self.digits[0] < 5)
    }

    /// The bits of the nearest float with so many in its fraction and in its exponent. It has to be positive.
    fn _round(&mut self, fraction: u32, width: u32) -> u64 {
        let least = 3 - (1 << (width - 1));
        let mut exponent = 0i32;
        // The bits that are still to be moved before the point, once the number is between a half and one.
        let mut wanted = None;
        while wanted != Some(0) {
            let halves = wanted.is_none() && self.point > 0;
            if wanted.is_none() && !halves && (!self._is_below_half() || exponent == least) {
                wanted = Some(fraction + 1);
            }
            self.point += self._multiply(if halves { 5 } else { 2 }) as i32 - halves as i32;
            match &mut wanted {
                Some(bits) => *bits -= 1,
                None => exponent += if halves { 1 } else { -1 },
            }
        }
        let mut whole = 0u64;
        let mut first = 0;
        let mut has_more = self.is_cut;
        for i in 0..(self.len as i32).max(self.point) {
            let digit = if (i as usize) < self.len { self.digits[i as usize] } else { 0 };
            whole = if i < self.point { whole * 10 + digit as u64 } else { whole };
            first = if i == self.point { digit } else { first };
            has_more |= i > self.point && digit != 0;
        }
        let rounds_up = first > 5 || (first == 5 && (has_more || whole & 1 == 1));
        // The leading bit adds one to the exponent, unless the number is subnormal.
        ((((exponent - least) as u64) << fraction) + whole + rounds_up as u64).min(((1 << width) - 1) << fraction)
    }
}

/// The bits of a float with so many in its fraction and in its exponent.
fn _parse_float<const N: usize>(text: &str, fraction: u32, width: u32) -> Result<u64, ParseFloatError> {
    let invalid = Err(ParseFloatError { is_empty: text.is_empty() });
    let (is_negative, text) = _unsigned(text.as_bytes());
    let sign = (is_negative as u64) << (fraction + width);
    let infinity = ((1u64 << width) - 1) << fraction;
    if text.eq_ignore_ascii_case(b"inf") || text.eq_ignore_ascii_case(b"infinity") {
        return Ok(sign | infinity);
    } else if text.eq_ignore_ascii_case(b"nan") {
        return Ok(sign | infinity | 1 << (fraction - 1));
    }
    let mut number = _Decimal { digits: [0; N], len: 0, point: 0, is_cut: false };
    let mut has_digit = false;
    let mut has_point = false;
    let mut at = 0;
    while let Some(&byte) = text.get(at)
        && (byte.is_ascii_digit() || (byte == b'.' && !has_point))
    {
        if byte == b'.' {
            has_point = true;
        } else if byte == b'0' && number.len == 0 {
            number.point -= has_point as i32;
        } else {
            number._push(byte - b'0');
            number.point += !has_point as i32;
        }
        has_digit |= byte != b'.';
        at += 1;
    }
    if let [letter, power @ ..] = &text[at..] {
        let (is_small, power) = _unsigned(power);
        if *letter | 0x20 != b'e' || power.is_empty() || !power.iter().all(|byte| byte.is_ascii_digit()) {
            return invalid;
        }
        let power = power.iter().fold(0, |power: i32, byte| (power * 10 + (byte - b'0') as i32).min(1 << 26));
        number.point += if is_small { -power } else { power };
    }
    if !has_digit {
        invalid
    } else if number.len == 0 || number.point < -330 {
        Ok(sign)
    } else {
        Ok(sign | if number.point > 310 { infinity } else { number._round(fraction, width) })
    }
}

/// Whether some text starts with a minus, and what follows any sign.
fn _unsigned(text: &[u8]) -> (bool, &[u8]) {
    let first = text.first().copied();
    (first == Some(b'-'), &text[matches!(first, Some(b'-' | b'+')) as usize..])
}
