//! Runs the math functions as plain Rust and compares them with the standard library's.
//! `cargo xtask accuracy` measures them more closely, and as kernels.

use super::{double, single};

/// The methods that the compiler builds in, for plain Rust.
pub trait Device: Copy {
    /// Hides a value from a driver's algebra.
    fn opaque(self) -> Self {
        self
    }

    /// The upper half of a product.
    fn mul_high(self, other: u32) -> u32
    where
        Self: Into<u32>,
    {
        ((u64::from(self.into()) * u64::from(other)) >> 32) as u32
    }

    /// The GPU's approximation of 2^x.
    fn hardware_exp2(self) -> f32
    where
        Self: Into<f32>,
    {
        self.into().exp2()
    }

    /// The GPU's approximation of log2 x.
    fn hardware_log2(self) -> f32
    where
        Self: Into<f32>,
    {
        self.into().log2()
    }

    /// The GPU's approximation of sin x.
    fn hardware_sin(self) -> f32
    where
        Self: Into<f32>,
    {
        self.into().sin()
    }

    /// The GPU's approximation of cos x.
    fn hardware_cos(self) -> f32
    where
        Self: Into<f32>,
    {
        self.into().cos()
    }
}

impl Device for f32 {}
impl Device for f64 {}
impl Device for u32 {}

/// A `mul_add` whose product is exact on every device.
pub trait Residual {
    fn residual(self, factor: Self, addend: Self) -> Self;
}

impl Residual for f32 {
    fn residual(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

impl Residual for f64 {
    fn residual(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

/// A function in both precisions. One with a single argument ignores the second.
struct Function {
    name: &'static str,
    /// In ULP.
    bound: f64,
    single: fn(f32, f32) -> f32,
    double: fn(f64, f64) -> f64,
    reference: fn(f64, f64) -> f64,
}

macro_rules! unary {
    ($name:ident, $bound:literal) => {
        unary!($name, $bound, f64::$name)
    };
    ($name:ident, $bound:literal, $reference:path) => {
        Function {
            name: stringify!($name),
            bound: $bound,
            single: |x, _| single::$name(x),
            double: |x, _| double::$name(x),
            reference: |x, _| $reference(x),
        }
    };
}

macro_rules! binary {
    ($name:ident) => {
        Function {
            name: stringify!($name),
            bound: 4.0,
            single: single::$name,
            double: double::$name,
            reference: f64::$name,
        }
    };
}

const UNARY: [Function; 21] = [
    unary!(exp, 2.0),
    unary!(exp2, 4.0),
    unary!(exp_m1, 4.0),
    unary!(ln, 2.0),
    unary!(ln_1p, 4.0),
    unary!(log2, 4.0),
    unary!(log10, 4.0),
    unary!(cbrt, 4.0),
    unary!(sin, 2.0),
    unary!(cos, 2.0),
    unary!(tan, 4.0),
    unary!(asin, 4.0),
    unary!(acos, 4.0),
    unary!(atan, 4.0),
    unary!(sinh, 4.0),
    unary!(cosh, 4.0),
    unary!(tanh, 2.0),
    unary!(asinh, 4.0, asinh),
    unary!(acosh, 4.0, acosh),
    unary!(atanh, 4.0, atanh),
    unary!(erf, 2.0, libm::erf),
];

const BINARY: [Function; 4] = [binary!(log), binary!(powf), binary!(hypot), binary!(atan2)];

/// The standard library's overflows for the largest arguments.
fn asinh(x: f64) -> f64 {
    if x.abs() > 1e100 { (x.abs().ln() + std::f64::consts::LN_2).copysign(x) } else { x.asinh() }
}

/// The standard library's also cancels near 1.
fn acosh(x: f64) -> f64 {
    match x {
        1.0..2.0 => ((x - 1.0) * (x + 1.0)).sqrt().asinh(),
        1e100.. => asinh(x),
        _ => x.acosh(),
    }
}

/// The standard library's cancels near -1.
fn atanh(x: f64) -> f64 {
    x.abs().atanh().copysign(x)
}

/// The error in units of `ulp`. It is infinite for a wrong sign, or a wrong NaN.
fn error(result: f64, expected: f64, ulp: f64) -> f64 {
    if result.to_bits() == expected.to_bits() || (result.is_nan() && expected.is_nan()) {
        0.0
    } else if result.is_finite() && expected.is_finite() && result.signum() == expected.signum() {
        (result - expected).abs() / ulp
    } else {
        f64::INFINITY
    }
}

/// Where an argument is zero, infinite or NaN, the result must be the standard library's to the bit.
fn is_special(x: f64) -> bool {
    x == 0.0 || !x.is_finite()
}

fn check_single(function: &Function, x: f32, y: f32) {
    let result = (function.single)(x, y);
    let expected = (function.reference)(x.into(), y.into());
    let rounded = expected as f32;
    let exact = is_special(x.into()) || is_special(y.into()) || rounded.is_infinite();
    let (expected, bound) = if exact { (rounded.into(), 0.0) } else { (expected, function.bound) };
    let ulp = rounded.abs() - rounded.abs().next_down();
    let error = error(result.into(), expected, ulp.into());
    assert!(error <= bound, "f32 {}({x:e}, {y:e}) is {result:e}, {error} ULP off", function.name);
}

fn check_double(function: &Function, x: f64, y: f64) {
    let result = (function.double)(x, y);
    let expected = (function.reference)(x, y);
    // The reference has an error of its own.
    let bound = if is_special(x) || is_special(y) { 0.0 } else { function.bound + 1.0 };
    let error = error(result, expected, expected.abs() - expected.abs().next_down());
    assert!(error <= bound, "f64 {}({x:e}, {y:e}) is {result:e}, {error} ULP off", function.name);
}

fn check(function: &Function, x: f64, y: f64) {
    check_single(function, x as f32, y as f32);
    check_double(function, x, y);
}

/// Bit patterns that are spread evenly, and in no step with one another's for another `seed`.
fn patterns(count: u64, seed: u64) -> impl Iterator<Item = u64> {
    (1..=count).map(move |i| {
        let mixed = (i + (seed << 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ (mixed >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

/// Numbers between `-reach` and `reach`.
fn within(reach: f64, count: u64, seed: u64) -> impl Iterator<Item = f64> {
    patterns(count, seed).map(move |bits| bits as i64 as f64 / i64::MAX as f64 * reach)
}

/// Numbers of every exponent, of the ordinary range, and near 1.
fn arguments(seed: u64) -> impl Iterator<Item = f64> {
    let singles = patterns(4000, seed).map(|bits| f32::from_bits((bits >> 32) as u32).into());
    let doubles = patterns(4000, seed).map(f64::from_bits);
    let ordinary = [1.0, 4.0, 110.0, 1100.0].into_iter().flat_map(move |reach| within(reach, 2000, seed));
    let near_one = within(50.0, 2000, seed).map(|e| 1.0 + (-e.abs()).exp2().copysign(e));
    // A signalling NaN makes some C libraries' `pow` and `hypot` differ.
    singles.chain(doubles).chain(ordinary).chain(near_one).filter(|x| !x.is_nan())
}

fn edges() -> impl Iterator<Item = f64> {
    let single = [f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX].map(f64::from);
    let double = [f64::from_bits(1), f64::MIN_POSITIVE, f64::MAX];
    let others = [0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 8_388_609.0, 1e17, f64::INFINITY, f64::NAN];
    single.into_iter().chain(double).chain(others).flat_map(|x| [x, -x])
}

#[test]
fn functions_of_one_argument_keep_their_bounds() {
    for function in &UNARY {
        arguments(1).chain(edges()).for_each(|x| check(function, x, 1.0));
    }
}

#[test]
fn functions_of_two_arguments_keep_their_bounds() {
    for function in &BINARY {
        arguments(1).zip(arguments(2)).for_each(|(x, y)| check(function, x, y));
        edges().for_each(|x| edges().for_each(|y| check(function, x, y)));
    }
}

#[test]
fn powers_keep_their_bound_from_underflow_to_overflow() {
    let powf = binary!(powf);
    for (x, exponent) in arguments(1).zip(within(1.0, 20_000, 2)) {
        let y = exponent / x.abs().log2();
        check(&powf, x.abs(), 152.0 * y);
        check(&powf, x, (1080.0 * y).round());
    }
}

#[test]
fn angles_near_multiples_of_half_pi_keep_their_bounds() {
    let multiples = (1..5000).chain((5000..3_000_000).step_by(997));
    let angles = multiples.map(|n| f64::from(n) * std::f64::consts::FRAC_PI_2);
    let nearest_single = 16_367_173.0 * 2.0_f64.powi(72);
    for x in angles.chain([nearest_single]) {
        for function in [unary!(sin, 2.0), unary!(cos, 2.0), unary!(tan, 4.0)] {
            check(&function, x, 1.0);
        }
    }
}

/// glibc's is 8 ULP off here, so the expected value comes from 2000-bit arithmetic.
#[test]
fn the_f64_nearest_to_a_multiple_of_half_pi_keeps_its_bound() {
    let result = double::cos(6_381_956_970_095_103.0 * 2.0_f64.powi(797));
    let expected = -4.687165924254628e-19_f64;
    assert!(error(result, expected, expected.next_up() - expected) <= 2.0, "{result:e}");
}

macro_rules! exact_cases {
    ($test:ident, $math:ident, $float:ident, $last_exact_power_of_ten:literal) => {
        #[test]
        fn $test() {
            use $math::*;
            assert_eq!(
                [exp(0.0), cos(0.0), cosh(0.0), tanh(100.0), exp_m1(-100.0)],
                [1.0, 1.0, 1.0, 1.0, -1.0]
            );
            assert_eq!([ln(1.0), acos(1.0), acosh(1.0)], [0.0; 3]);
            assert_eq!([powf(-2.0, 3.0), hypot(3.0, 4.0), log(8.0, 2.0)], [-8.0, 5.0, 3.0]);
            assert_eq!(4.0 * atan(1.0), std::$float::consts::PI);
            assert_eq!(sin(std::$float::consts::FRAC_PI_2), 1.0);
            let mut power = $float::from_bits(1);
            for n in $float::MIN_EXP - $float::MANTISSA_DIGITS as i32..$float::MAX_EXP {
                let n = n as $float;
                assert_eq!([exp2(n), powf(2.0, n), log2(power)], [power, power, n]);
                power *= 2.0;
            }
            for n in 0..=$last_exact_power_of_ten {
                let power = 10_u128.pow(n) as $float;
                assert_eq!([log10(power), powf(10.0, n as $float)], [n as $float, power]);
            }
            for x in (-255..=255).map(|x| x as $float) {
                assert_eq!([cbrt(x * x * x), powf(x, 2.0), powf(x, 3.0)], [x, x * x, x * x * x]);
            }
            for x in arguments(1).map(|x| x as $float) {
                assert_eq!(powf(x, 1.0), x);
            }
        }
    };
}

exact_cases!(f32_results_that_users_expect_to_be_exact_are, single, f32, 10);
exact_cases!(f64_results_that_users_expect_to_be_exact_are, double, f64, 22);

/// Checks that the error is at most 1e-5 of the result, or of `floor` if that is larger.
fn check_fast(functions: &[fn(f32) -> f32], reference: fn(f64) -> f64, floor: f64, arguments: &[f64]) {
    for (i, function) in functions.iter().enumerate() {
        for x in arguments.iter().map(|&x| x as f32) {
            let result = function(x);
            let expected = reference(x.into());
            let error = (f64::from(result) - expected).abs() / expected.abs().max(floor);
            assert!(error <= 1e-5, "function {i} gives {result:e} for {x:e}, not {expected:e}");
        }
    }
}

#[test]
fn fast_functions_keep_five_digits() {
    use single::*;
    let up_to = |reach| within(reach, 20_000, 1).collect::<Vec<_>>();
    let positive: Vec<_> = arguments(1).map(f64::abs).filter(|&x| (x as f32).is_normal()).collect();
    check_fast(&[fast_exp, gpu_exp], f64::exp, 0.0, &up_to(87.0));
    check_fast(&[fast_exp2, gpu_exp2], f64::exp2, 0.0, &up_to(126.0));
    check_fast(&[fast_ln, gpu_ln], f64::ln, 1e-30, &positive);
    check_fast(&[fast_log2, gpu_log2], f64::log2, 1e-30, &positive);
    check_fast(&[gpu_log10], f64::log10, 1e-30, &positive);
    check_fast(&[fast_sin, gpu_sin], f64::sin, 1.0, &up_to(10_000.0));
    check_fast(&[fast_cos, gpu_cos], f64::cos, 1.0, &up_to(10_000.0));
    check_fast(&[gpu_tan], f64::tan, 0.0, &up_to(3.0));
    check_fast(&[gpu_tanh], f64::tanh, 0.0, &[up_to(0.2), up_to(100.0)].concat());
    check_fast(&[|x| fast_powf(x, 3.0), |x| gpu_powf(x, 3.0)], |x| x * x * x, 0.0, &up_to(1000.0));
    check_fast(&[|y| fast_powf(1.5, y), |y| gpu_powf(1.5, y)], |y| 1.5_f64.powf(y), 0.0, &up_to(10.0));
}

#[test]
fn fast_functions_saturate() {
    use single::*;
    assert_eq!([f32::NEG_INFINITY, -100.0, 0.0].map(fast_exp), [0.0, 0.0, 1.0]);
    assert_eq!([100.0, f32::INFINITY].map(fast_exp), [f32::INFINITY; 2]);
    for powf in [fast_powf, gpu_powf] {
        assert_eq!([powf(0.0, 0.1), powf(0.0, 0.0), powf(0.0, -1.0)], [0.0, 1.0, f32::INFINITY]);
        assert!(powf(-2.0, 0.5).is_nan());
    }
}
