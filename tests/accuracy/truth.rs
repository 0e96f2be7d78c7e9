//! True values, and the error of a result.

use std::cell::RefCell;

use astro_float::{BigFloat, Consts, RoundingMode, WORD_BIT_SIZE};

use crate::functions::Function;
use crate::samples::Float;

/// The bits of an arbitrary-precision value.
const BITS: usize = 128;
/// There are bits to spare, and correct rounding is slow.
const ROUNDING: RoundingMode = RoundingMode::None;

thread_local! {
    /// astro-float's cache of π and the like.
    static CONSTANTS: RefCell<Consts> = RefCell::new(Consts::new().expect("memory for constants"));
}

/// The true value of a function at one argument.
#[derive(Clone, Copy)]
pub struct Truth {
    /// An `f64` near it.
    pub value: f64,
    /// How much further from zero it is than that, in ULP.
    rest: f64,
    /// The exponent of its ULP.
    ulp: i32,
    /// Whether an argument is zero, infinite or NaN, so that only the standard library's result will do.
    special: bool,
}

impl Truth {
    /// The value of `function` at `x` and `y`.
    pub fn of<T: Float>(function: &Function, x: T, y: T) -> Self {
        let x = x.into();
        let y = y.into();
        let mut truth = Self::near::<T>((function.reference)(x, y), is_special(x) || is_special(y));
        if size_of::<T>() == size_of::<f64>() && !truth.special && !is_special(truth.value) {
            let exact = CONSTANTS.with_borrow_mut(|constants| magnitude(function.name, x, y, constants));
            truth.ulp = ulp::<T>(exact.exponent().expect("a finite value") - 1);
            truth.rest = in_units(&exact.sub(&big(truth.value.abs()), BITS, ROUNDING), truth.ulp);
            // The C library may be some ULP off, but a large gap means that one of the two is broken.
            assert!(truth.rest.abs() < 1e3, "the references for {}({x:e}, {y:e}) disagree", function.name);
        }
        truth
    }

    /// Takes `value` as true, which is close enough for `f32`.
    pub fn near<T: Float>(value: f64, special: bool) -> Self {
        let exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
        Self { value, rest: 0.0, ulp: ulp::<T>(exponent), special }
    }

    /// The error of `result` in ULP. It is infinite for a wrong sign or a wrong special value.
    pub fn error<T: Float>(&self, result: T) -> f64 {
        let result = result.into();
        let rounded = T::round(self.value).into();
        if self.special || !rounded.is_finite() || result.is_nan() {
            // Only a true value within a few ULP of the limit may come out finite.
            if same(result, rounded) {
                return 0.0;
            } else if self.special || !self.value.is_finite() || result.is_nan() {
                return f64::INFINITY;
            }
        }
        if result.is_sign_negative() != self.value.is_sign_negative() {
            return f64::INFINITY;
        }
        // Infinity counts as the number after the largest.
        let past_max = if result.is_infinite() { 1.0 } else { 0.0 };
        (libm::scalbn(result.abs().min(T::MAX) - self.value.abs(), -self.ulp) + past_max - self.rest).abs()
    }
}

/// Whether `x` is zero, infinite or NaN.
pub fn is_special(x: f64) -> bool {
    x == 0.0 || !x.is_finite()
}

/// Whether two results have the same bits, or are both NaN.
pub fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

/// The exponent of the last place of a number with this exponent.
fn ulp<T: Float>(exponent: i32) -> i32 {
    exponent.clamp(2 - T::OVERFLOW, T::OVERFLOW - 1) + 1 - T::DIGITS
}

/// `x`, exactly.
fn big(x: f64) -> BigFloat {
    // astro-float converts subnormals wrongly, so it is given only the significand.
    let (significand, exponent) = libm::frexp(x);
    let mut big = BigFloat::from_f64(significand, BITS);
    big.set_exponent(exponent);
    big
}

/// `x / 2^unit`.
fn in_units(x: &BigFloat, unit: i32) -> f64 {
    let (words, _, _, exponent, _) = x.as_raw_parts().expect("a finite value");
    let top = words.last().map_or(0.0, |&word| word as f64);
    let size = libm::scalbn(top, exponent - unit - WORD_BIT_SIZE as i32);
    if x.is_negative() { -size } else { size }
}

/// The error function up to 7, by the series whose terms are all positive: 2/√π e^-x² Σ x (2x²)ⁿ / (2n + 1)!!.
fn erf(x: &BigFloat, c: &mut Consts) -> BigFloat {
    let p = BITS;
    let r = ROUNDING;
    let square = x.mul(x, p, r);
    let mut term = x.clone();
    let mut sum = x.clone();
    for n in 1..200 {
        term = term.mul(&square, p, r).div(&big(f64::from(n) + 0.5), p, r);
        sum = sum.add(&term, p, r);
    }
    sum.mul(&big(2.0), p, r).div(&c.pi(p, r).sqrt(p, r).mul(&square.exp(p, r, c), p, r), p, r)
}

/// The magnitude of the named function, where neither it nor an argument is special.
fn magnitude(name: &str, first: f64, second: f64, c: &mut Consts) -> BigFloat {
    let p = BITS;
    let r = ROUNDING;
    let x = big(first);
    let y = big(second);
    let one = big(1.0);
    let exact = match name {
        "exp" => x.exp(p, r, c),
        "exp2" => x.mul(&c.ln_2(p, r), p, r).exp(p, r, c),
        // Adding or subtracting 1 would lose a tiny argument, which is its own value to 70 bits.
        "exp_m1" | "ln_1p" if first.abs() < 1e-21 => x,
        "exp_m1" => big(first.max(-100.0)).exp(2 * p, r, c).sub(&one, p, r),
        "ln" => x.ln(p, r, c),
        "ln_1p" => x.add(&one, 2 * p, r).ln(2 * p, r, c),
        "log2" => x.ln(p, r, c).div(&c.ln_2(p, r), p, r),
        "log10" => x.ln(p, r, c).div(&c.ln_10(p, r), p, r),
        "cbrt" => x.abs().ln(p, r, c).div(&big(3.0), p, r).exp(p, r, c),
        "sin" => x.sin(p, r, c),
        "cos" => x.cos(p, r, c),
        "tan" => x.tan(p, r, c),
        "asin" => x.asin(p, r, c),
        "acos" => x.acos(p, r, c),
        "atan" => x.atan(p, r, c),
        "sinh" => x.sinh(p, r, c),
        "cosh" => x.cosh(p, r, c),
        "tanh" => big(first.abs().min(50.0)).tanh(p, r, c),
        "asinh" => x.asinh(p, r, c),
        "acosh" => x.acosh(p, r, c),
        "atanh" => x.atanh(p, r, c),
        "erf" => erf(&big(first.abs().min(7.0)), c),
        "log" => x.ln(p, r, c).div(&y.ln(p, r, c), p, r),
        "powf" => x.abs().ln(p, r, c).mul(&y, p, r).exp(p, r, c),
        "hypot" => x.mul(&x, p, r).add(&y.mul(&y, p, r), p, r).sqrt(p, r),
        "atan2" if second > 0.0 => x.div(&y, p, r).atan(p, r, c),
        "atan2" => c.pi(p, r).sub(&x.div(&y, p, r).abs().atan(p, r, c), p, r),
        _ => panic!("`{name}` has no true value"),
    };
    exact.abs()
}
