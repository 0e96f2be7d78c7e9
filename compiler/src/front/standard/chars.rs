//! The methods and constants of `char` that need no Unicode tables.

impl char {
    const MIN: char = '\0';
    const MAX: char = '\u{10ffff}';
    const REPLACEMENT_CHARACTER: char = '\u{fffd}';
    const MAX_LEN_UTF8: usize = 4;
    const MAX_LEN_UTF16: usize = 2;

    fn from_u32(code: u32) -> Option<char> {
        matches!(code, 0..=0xd7ff | 0xe000..=0x10_ffff).then_some(char(code))
    }

    fn from_digit(digit: u32, radix: u32) -> Option<char> {
        assert!(radix <= 36, "the radix is more than 36");
        (digit < radix).then(|| char((digit as u8)._digit() as u32))
    }

    fn to_digit(self, radix: u32) -> Option<u32> {
        assert!(2 <= radix && radix <= 36, "the radix is not between 2 and 36");
        let digit = match self {
            '0'..='9' => self.0 - '0' as u32,
            'a'..='z' | 'A'..='Z' => (self.0 & 31) + 9,
            _ => radix,
        };
        (digit < radix).then_some(digit)
    }

    fn is_digit(self, radix: u32) -> bool {
        self.to_digit(radix).is_some()
    }

    fn len_utf8(self) -> usize {
        1 + (self.0 > 0x7f) as usize + (self.0 > 0x7ff) as usize + (self.0 > 0xffff) as usize
    }

    fn len_utf16(self) -> usize {
        1 + (self.0 > 0xffff) as usize
    }

    fn encode_utf16(self, buffer: &mut [u16]) -> &mut [u16] {
        let units = &mut buffer[..self.len_utf16()];
        if self.0 > 0xffff {
            units[0] = 0xd800 | ((self.0 - 0x1_0000) >> 10) as u16;
            units[1] = 0xdc00 | (self.0 & 0x3ff) as u16;
        } else {
            units[0] = self.0 as u16;
        }
        units
    }

    fn escape_unicode(self) -> Iter<char> {
        (0..self._hex_digits() + 4).map(|i| self._in_unicode_escape(i))
    }

    fn escape_default(self) -> Iter<char> {
        let byte = self._byte();
        let as_byte = self._byte().escape_ascii().len() as u32;
        (0..if as_byte < 4 { as_byte } else { self._hex_digits() + 4 }).map(|i| {
            if as_byte < 4 {
                byte.escape_ascii().nth(i as usize).unwrap_or(0) as char
            } else {
                self._in_unicode_escape(i)
            }
        })
    }

    fn _hex_digits(self) -> u32 {
        8 - (self.0 | 1).leading_zeros() / 4
    }

    fn _in_unicode_escape(self, i: u32) -> char {
        match i {
            0 => '\\',
            1 => 'u',
            2 => '{',
            _ if i == self._hex_digits() + 3 => '}',
            _ => ((self.0 >> (4 * (self._hex_digits() + 2 - i))) as u8 & 15)._digit() as char,
        }
    }

    fn is_whitespace(self) -> bool {
        matches!(self.0, 0x09..=0x0d | 0x20 | 0x85 | 0xa0 | 0x1680)
            | matches!(self.0, 0x2000..=0x200a | 0x2028..=0x2029 | 0x202f | 0x205f | 0x3000)
    }

    fn is_control(self) -> bool {
        matches!(self.0, 0..=0x1f | 0x7f..=0x9f)
    }

    fn is_ascii(&self) -> bool {
        self.0 < 0x80
    }

    fn is_ascii_uppercase(&self) -> bool {
        self._byte().is_ascii_uppercase()
    }

    fn is_ascii_lowercase(&self) -> bool {
        self._byte().is_ascii_lowercase()
    }

    fn is_ascii_alphabetic(&self) -> bool {
        self._byte().is_ascii_alphabetic()
    }

    fn is_ascii_digit(&self) -> bool {
        self._byte().is_ascii_digit()
    }

    fn is_ascii_alphanumeric(&self) -> bool {
        self._byte().is_ascii_alphanumeric()
    }

    fn is_ascii_hexdigit(&self) -> bool {
        self._byte().is_ascii_hexdigit()
    }

    fn is_ascii_graphic(&self) -> bool {
        self._byte().is_ascii_graphic()
    }

    fn is_ascii_punctuation(&self) -> bool {
        self._byte().is_ascii_punctuation()
    }

    fn is_ascii_whitespace(&self) -> bool {
        self._byte().is_ascii_whitespace()
    }

    fn is_ascii_control(&self) -> bool {
        self._byte().is_ascii_control()
    }

    fn to_ascii_uppercase(&self) -> char {
        char(if self.is_ascii_lowercase() { self.0 ^ 0x20 } else { self.0 })
    }

    fn to_ascii_lowercase(&self) -> char {
        char(if self.is_ascii_uppercase() { self.0 ^ 0x20 } else { self.0 })
    }

    fn make_ascii_uppercase(&mut self) {
        *self = self.to_ascii_uppercase();
    }

    fn make_ascii_lowercase(&mut self) {
        *self = self.to_ascii_lowercase();
    }

    fn eq_ignore_ascii_case(&self, other: &char) -> bool {
        self.to_ascii_lowercase().0 == other.to_ascii_lowercase().0
    }

    /// A byte that is in the same ASCII classes.
    fn _byte(&self) -> u8 {
        self.0.min(0x80) as u8
    }
}
