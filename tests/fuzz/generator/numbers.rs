//! Random arithmetic. None depends on what Rust leaves unspecified, such as a NaN's bits.

use crate::scope::{Feature, Generator};
use crate::types::{Bound, Type, U32};

impl Generator {
    pub fn has_floats(&self) -> bool {
        self.has(Feature::Floats) || self.has(Feature::Halves)
    }

    /// Whether the type may be a float, in a program that keeps to portable arithmetic.
    pub fn must_be_portable(&self, ty: &Type) -> bool {
        let is_generic = matches!(ty, Type::Parameter(Bound::Number | Bound::Float));
        self.portable_floats && self.has_floats() && (is_generic || ty.meets(Bound::Float))
    }

    pub fn edge_value(&mut self, ty: &Type) -> String {
        let names: &[&str] = match ty {
            Type::Size("usize") => return format!("{}usize", self.pick(&[0, 1, 2, 7, 32, 65_535])),
            Type::Size(_) => return format!("{}isize", self.pick(&[0, 1, -1, 7, -32, -32_767])),
            Type::Integer(_) if !self.one_in(4) => {
                let value = self.pick(&[0, 1, -1, 2, 3, 7, 10, 31, 32, 40, 255, -128, 65_536]);
                return format!("{value}i32 as {ty}");
            }
            Type::Float(_) if !self.one_in(3) => {
                return format!("{}{ty}", self.pick(&["0.0", "-0.0", "0.1", "-2.5", "3e9"]));
            }
            Type::Integer(_) => &["MIN", "MAX"],
            Type::Float(_) if self.portable_floats => &["NAN", "INFINITY", "MAX", "NEG_INFINITY"],
            Type::Float(_) => &["NAN", "INFINITY", "MAX", "MIN_POSITIVE"],
            Type::Half(_) | Type::Parameter(Bound::Float) => {
                &["ZERO", "ONE", "MIN", "MAX", "EPSILON", "INFINITY", "NAN"]
            }
            _ => &["ZERO", "ONE", "MIN", "MAX"],
        };
        format!("{ty}::{}", self.pick(names))
    }

    /// A number of one type as one of another.
    pub fn converted(&mut self, value: &str, from: &Type, to: &Type) -> String {
        // rustc would be given a cast of nothing but constants to evaluate, and refuses one that overflows.
        let held = format!("({{ let held = {value}; held }})");
        let value = if value.contains("MARKED") && value.contains(' ') && from != to { &held } else { value };
        let text = match (from, to) {
            _ if from == to => return value.into(),
            (_, Type::Parameter(_)) if from.has_arithmetic() => format!("T::cast_from({value})"),
            (_, Type::Parameter(_)) => format!("T::cast_from({value} as i32)"),
            (Type::Parameter(_), _) if to.has_arithmetic() => format!("{value}.cast::<{to}>()"),
            (Type::Parameter(_), _) => return self.converted(&format!("{value}.cast::<u32>()"), &U32, to),
            (Type::Half(_), _) => {
                return self.converted(&format!("{value}.to_f32()"), &Type::Float("f32"), to);
            }
            (Type::Bool | Type::Enum, _) => {
                return self.converted(&format!("({value} as i32)"), &Type::Integer("i32"), to);
            }
            (_, Type::Half(_)) => format!("{to}::from_f32({value} as f32)"),
            (_, Type::Size("usize")) => format!("{value} as u16 as usize"),
            (_, Type::Size(_)) => format!("{value} as i16 as isize"),
            _ => format!("{value} as {to}"),
        };
        format!("({text})")
    }

    /// A float whose sign and bits are specified.
    pub fn without_nan(&mut self, value: &str, ty: &Type) -> String {
        format!("({{ let float = {value}; if float.is_nan() {{ {ty}::EPSILON }} else {{ float }} }})")
    }

    pub fn ordering(&mut self, a: &str, b: &str, ty: &Type) -> String {
        match ty {
            Type::Integer(_) => format!("{a}.cmp(&{b})"),
            _ if self.one_in(3) => format!("{a}.partial_cmp(&{b}).unwrap_or(std::cmp::Ordering::Less)"),
            _ => format!("{}.total_cmp(&{})", self.without_nan(a, ty), self.without_nan(b, ty)),
        }
    }

    pub fn arithmetic(&mut self, ty: &Type, depth: u32) -> String {
        if self.one_in(4) {
            let castable =
                |ty: &Type| ty.has_arithmetic() || matches!(ty, Type::Size(_) | Type::Bool | Type::Enum);
            let from = self.type_that(castable).unwrap_or(U32);
            let value = self.expression(&from, depth);
            return self.converted(&value, &from, ty);
        }
        let [a, b] = self.operands(ty, depth);
        let is_portable = self.must_be_portable(ty);
        let forms: &[&str] = match ty {
            Type::Float(_) if self.one_in(3) => TEMPTING,
            Type::Float(_) if is_portable => PORTABLE_FLOAT,
            _ if is_portable => PORTABLE_NUMBER,
            Type::Integer(_) if self.dares() => &["$a / $b", "$a % $b", "$a.rem_euclid($b)"],
            Type::Integer(_) if self.one_in(2) => {
                &["$a + $b", "$a - $b", "$a * $b", "$a & $b", "$a | $b", "$a ^ $b"]
            }
            Type::Integer(_) => INTEGER,
            Type::Size("usize") => USIZE,
            Type::Size(_) => ISIZE,
            Type::Float(_) if self.one_in(2) => FLOAT,
            Type::Float(_) => &["$a + $b", "$a - $b", "$a * $b", "$a / $b"],
            Type::Half(_) => HALF,
            Type::Parameter(Bound::Integer) if !self.one_in(3) => ANY_INTEGER,
            Type::Parameter(Bound::Float) if !self.one_in(3) => ANY_FLOAT,
            _ => ANY_NUMBER,
        };
        let mut form = self.pick(forms).replace("$t", &ty.to_string());
        if form.contains("$n") {
            form = form.replace("$n", &self.expression(&U32, depth));
        }
        let divisor = self.pick(&["2", "3", "7", "10", "64", "127"]);
        let signed = self.without_nan(&b, ty);
        form.replace("$d", divisor).replace("$s", &signed).replace("$a", &a).replace("$b", &b)
    }
}

// In these forms `$a` and `$b` are operands of the type `$t`, `$s` is `$b` but never NaN, `$n` is a `u32`
// and `$d` a small divisor. Adding zero after `min` or `max` makes either zero positive.

#[rustfmt::skip]
const INTEGER: &[&str] = &[
    "$a / $d", "$a % $d", "$a << $n", "$a >> $n", "$a << $n", "$a >> $n", "!$a", "$a.min($b)", "$a.max($b)",
    "$a.saturating_add($b)", "$a.saturating_sub($b)", "$a.saturating_mul($b)", "$a.wrapping_neg()",
    "$a.checked_div($b).unwrap_or(5)", "$a.checked_rem($b).unwrap_or(5)", "$a.checked_mul($b).unwrap_or(5)",
    "$a.checked_add($b).unwrap_or(5)", "$a.count_ones() as $t", "$a.leading_zeros() as $t",
    "$a.trailing_zeros() as $t", "$a.swap_bytes()", "$a.rotate_left($n)", "$a.abs_diff($b) as $t",
    "$a.cmp(&$b) as i32 as $t",
];
#[rustfmt::skip]
const USIZE: &[&str] = &[
    "($a + $b) % 1000", "($a * $b) & 0xffff", "$a.wrapping_sub($b) & 0xfff", "$a / $d", "$a % ($b + 1)",
    "$a.min($b)", "$a.max($b)", "$a.abs_diff($b)", "$a ^ $b", "$a >> ($n % 20)", "($a << ($n % 16)) % 999",
];
#[rustfmt::skip]
const ISIZE: &[&str] = &[
    "($a + $b) / 2", "($a - $b) % 1000", "($a * $b) % 30_011", "-$a", "$a.abs()", "$a / $d", "$a.min($b)",
    "$a.max($b)", "$a.signum()", "$a >> ($n % 20)", "$a.rem_euclid($d)",
];
#[rustfmt::skip]
const FLOAT: &[&str] = &[
    "$a.min($b) + 0.0", "$a.max($b) + 0.0", "$a % $b", "$a.abs()", "$a.sqrt()", "$a.floor()", "$a.round()",
    "$a.fract()", "$a.signum()", "(-$a).mul_add($b, 0.1)", "$a.copysign($s)", "$a.clamp(-1.0, 2.5)",
];
/// What a compiler would simplify if it took floats for real numbers.
#[rustfmt::skip]
const TEMPTING: &[&str] = &[
    "$a - $a", "$a * 0.0", "$a + 0.0", "0.0 - $a", "-($a - $b)", "($a + $b) - $b", "$a * -1.0 + $a",
    "($a + 12582912.0) - 12582912.0", "($a + 0.1) + 3e9", "$a * 3.0 * 7.0", "$a as f32 as $t",
    "if $a < $b { $a } else { $b }", "if $a == 0.0 { 0.0 } else { $a }", "if $a < 0.0 { -$a } else { $a }",
];
/// One factor of a product is whole, so every number stays a multiple of 2⁻⁶⁴ and none is subnormal.
#[rustfmt::skip]
const PORTABLE_FLOAT: &[&str] = &[
    "$a + $b", "$a - $b", "$a * $b.trunc()", "$a * $b.floor() + $a", "$b - $a * 3.0", "$a.min($b) + 0.0",
    "$a.max($b) + 0.0", "$a % $b", "$a.abs()", "$a.ceil()", "$a.round()", "$a.fract()", "$a.signum()",
    "$a.copysign($s)", "$a.clamp(-1.0, 2.5)",
];
#[rustfmt::skip]
const PORTABLE_NUMBER: &[&str] = &[
    "$a + $b", "$a - $b", "$a - $a", "$a * $t::ZERO", "$a * ($t::ONE + $t::ONE + $t::ONE)", "$t::ZERO - $a",
    "$a.min($b) + $t::ZERO", "$a.max($b) + $t::ZERO",
];
#[rustfmt::skip]
const HALF: &[&str] = &[
    "$a + $b", "$a - $b", "$a * $b", "$a / $b", "$a % $b", "-$a", "$a.min($b) + $t::ZERO",
    "$a.max($b) + $t::ZERO", "$a.signum()", "$a.copysign($s)", "$t::from_bits($n as u16 & 0xbfff)",
];
#[rustfmt::skip]
const ANY_NUMBER: &[&str] = &[
    "$a + $b", "$a - $b", "$a * $b", "$a / T::cast_from($du8)", "$a % T::cast_from($du8)",
    "$a.min($b) + T::ZERO", "$a.max($b) + T::ZERO", "$a.clamp(T::ONE, T::MAX)",
];
#[rustfmt::skip]
const ANY_INTEGER: &[&str] = &[
    "$a & $b", "$a | $b", "$a ^ $b", "!$a", "$a << ($n % T::BITS)", "$a >> ($n % T::BITS)",
    "$a.rotate_right($n)", "$a.reverse_bits()", "$a.wrapping_mul($b)", "$a.saturating_sub($b)",
    "$a.checked_add($b).unwrap_or(T::ONE)", "$a.checked_div($b).unwrap_or(T::MAX)",
    "T::cast_from($a.leading_zeros())",
];
const ANY_FLOAT: &[&str] =
    &["-$a", "$a / $b", "$a.abs()", "$a.floor()", "$a.sqrt()", "T::from_f32($a.to_f32() * 0.1)"];
