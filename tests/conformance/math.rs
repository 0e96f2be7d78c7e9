//! The math functions: std's special values, a few units of error, and the same bits on IEEE devices.

use striate::prelude::*;
use striate_tests::*;

/// The relative error that is allowed, in units of `EPSILON`. It has room for std's own error.
const IEEE_ERROR: f64 = 6.0;
/// The same where a driver may divide loosely, and round a `mul_add` twice.
const DRIVER_ERROR: f64 = 10.0;

/// How many pairs of arguments are not special.
const ORDINARY: usize = 600;

/// Pairs of arguments: every pair of special values, then ordinary ones of many sizes.
fn arguments() -> Vec<(f64, f64)> {
    let special =
        [0.0, 1e-20, 0.5, 1.0, 2.0, 3.0, 100.0, 1e20, f64::INFINITY, f64::NAN].map(|x| [x, -x]).concat();
    let ordinary = |seed| {
        let sizes = [0.01, 1.0, 1.0, 4.0, 20.0, 80.0].into_iter().cycle();
        random(ORDINARY, seed)
            .into_iter()
            .zip(sizes)
            .map(|(x, size)| x as i32 as f64 / i32::MAX as f64 * size)
    };
    let pairs = special.iter().flat_map(|&a| special.iter().map(move |&b| (a, b)));
    pairs.chain(ordinary(1).zip(ordinary(2))).collect()
}

/// Whether a device's quotients, roots and `mul_add`s happen to be correctly rounded. They are all that could give a math
/// function other bits than the CPU's, subnormal numbers aside.
fn rounds_correctly<T: Float + std::fmt::Debug>(device: &Device, a: &[T], b: &[T]) -> Outcome<bool> {
    #[kernel]
    fn loose<T: Float>(a: &T, b: &T, out: &mut [T; 3]) {
        *out = [*a / *b, a.sqrt(), a.mul_add(*b, *b)];
    }
    let a = &a[a.len() - ORDINARY..];
    let b = &b[b.len() - ORDINARY..];
    let mut found = vec![[T::ZERO; 3]; ORDINARY];
    let mut expected = vec![[T::ZERO; 3]; ORDINARY];
    loose::launch(device, a, b, &mut found)?;
    (0..ORDINARY).for_each(|i| loose(&a[i], &b[i], &mut expected[i]));
    Ok(format!("{found:?}") == format!("{expected:?}"))
}

/// Tests expressions in `a` and `b` against their value in `f64`. Where std's formula loses digits, a
/// better one follows `=>`.
macro_rules! functions {
    ($test:ident, $ty:ident, $features:expr, |$a:ident, $b:ident| $($case:expr $(=> $better:expr)?),*) => {
        #[test]
        fn $test() {
            #[kernel]
            fn evaluate(mut pick: i32, a: &$ty, b: &$ty, out: &mut $ty) {
                let ($a, $b) = (*a, *b);
                $(
                    if pick == 0 {
                        *out = $case;
                    }
                    pick -= 1;
                )*
                let _ = pick;
            }
            let (a, b): (Vec<$ty>, Vec<$ty>) = arguments().iter().map(|&(a, b)| (a as $ty, b as $ty)).unzip();
            #[allow(unused_variables, reason = "most functions have one argument")]
            let oracles: &[fn(f64, f64) -> f64] = &[$(|$a, $b| *[$case $(, $better)?].last().unwrap()),*];
            let scalar = Device::open("cpu:scalar").expect("every machine has it");
            on_devices_with($features, |device| {
                let is_ieee = exact(device) || rounds_correctly(device, &a, &b)?;
                for (pick, case) in (0..).zip([$(stringify!($case)),*]) {
                    let (mut results, mut reference) = (vec![0.0; a.len()], vec![0.0; a.len()]);
                    evaluate::launch(device, pick, &a, &b, &mut results)?;
                    evaluate::launch(&scalar, pick, &a, &b, &mut reference)?;
                    for (i, found) in results.into_iter().enumerate() {
                        let expected = oracles[pick as usize](a[i].into(), b[i].into()) as $ty;
                        let same = |x: $ty| found.to_bits() == x.to_bits() || (found.is_nan() && x.is_nan());
                        let error = (found - expected).abs();
                        let unit = $ty::EPSILON * expected.abs().max($ty::MIN_POSITIVE);
                        let close = |units: f64| expected.is_finite() && error <= units as $ty * unit;
                        if !exact(device) && expected.is_subnormal() && found == 0.0 {
                            continue;
                        }
                        let units = if is_ieee { IEEE_ERROR } else { DRIVER_ERROR };
                        let good = same(expected) || (close(units) && (expected != 0.0 || found != 0.0));
                        let what = || format!("{case} with a = {:e}, b = {:e}: {found:e}", a[i], b[i]);
                        assert!(good, "{}, not {expected:e}", what());
                        let alone = reference[i];
                        assert!(!is_ieee || same(alone), "{}, but {alone:e} on one lane", what());
                    }
                }
                Ok(())
            });
        }
    };
}

macro_rules! float_types {
    ($($ty:ident, $features:expr => $powers:ident, $angles:ident;)*) => {$(
        functions! { $powers, $ty, $features, |a, b|
            a.exp(), a.exp2(), a.exp_m1(), a.ln(), a.ln_1p(), a.log2(), a.log10(), a.log(b), a.powf(b),
            a.cbrt(), a.hypot(b), a.sinh(), a.cosh(), a.tanh(), a.asinh(),
            a.atanh() => a.abs().atanh().copysign(a),
            a.acosh() => (a - 1.0 + (a - 1.0).sqrt() * (a + 1.0).sqrt()).ln_1p()
        }
        functions! { $angles, $ty, $features, |a, b|
            a.sin(), a.cos(), a.tan(), a.sin_cos().0, b.sin_cos().1, a.asin(), a.acos(), a.atan(), a.atan2(b),
            a.to_degrees(), a.to_radians()
        }
    )*};
}
float_types! {
    f32, &[] => f32_powers_and_logarithms_follow_std, f32_trigonometry_follows_std;
    f64, &["`f64`"] => f64_powers_and_logarithms_follow_std, f64_trigonometry_follows_std;
}

/// An error in the logarithm grows with the result's exponent, so these need the most of its bits.
#[test]
fn powers_near_the_ends_of_the_range_keep_their_bound() {
    #[kernel]
    fn power<T: Float>(base: &T, exponent: &T, out: &mut T) {
        *out = base.powf(*exponent);
    }
    macro_rules! compare {
        ($ty:ident, $features:expr, $reach:literal) => {
            let bases = Vec::from_iter((0..1000).map(|i| 0.6003 + i as $ty * 0.0011));
            let signs = [1.0, -1.0].into_iter().cycle();
            let exponents =
                Vec::from_iter(bases.iter().zip(signs).map(|(base, sign)| sign * $reach / base.log2()));
            on_devices_with($features, |device| {
                let mut powers = vec![0.0; bases.len()];
                power::launch(device, &bases, &exponents, &mut powers)?;
                for ((base, exponent), found) in bases.iter().zip(&exponents).zip(powers) {
                    let expected = f64::from(*base).powf((*exponent).into());
                    let units = (f64::from(found) / expected - 1.0).abs() / f64::from($ty::EPSILON);
                    assert!(units <= 4.0, "{base}^{exponent} is {found:e}, and not {expected:e}");
                }
                Ok(())
            });
        };
    }
    compare!(f32, &[], 120.3);
    compare!(f64, &["`f64`", "64-bit integers"], 1010.3);
}

#[test]
fn a_negative_base_has_whole_powers_only() {
    #[kernel]
    fn power(x: &[f32; 2], out: &mut f32) {
        // Scaled and rounded, since the last bits are not promised.
        *out = (x[0].powf(x[1]) * 64.0).round();
    }
    let infinity = f32::INFINITY;
    check!(power,
        [[-2.0, 3.0], [-2.0, 4.0], [-2.0, -3.0], [-2.0, 0.5],
         [-1.0, 16_777_215.0], [-1.0, 1e20], [-2.0, 129.0]]
        => [-512.0, 1024.0, -8.0, f32::NAN, -64.0, 64.0, -infinity], finds "`powf` makes a NaN");
}

#[test]
fn fast_math_is_close_on_ordinary_numbers() {
    #[kernel(fast_math)]
    fn hurried(x: &f32, out: &mut [f32; 10]) {
        let y = x.abs() + 0.25;
        *out = [
            x.exp(),
            x.exp2(),
            y.ln(),
            y.log2(),
            x.sin(),
            x.cos(),
            x.tanh(),
            y.powf(*x),
            y.sqrt(),
            *x * y + 1.0 / y,
        ];
    }
    let x = Vec::from_iter((-500..=500).map(|i| i as f32 / 128.0));
    on_every_device(|device| {
        let mut found = vec![[0.0; 10]; x.len()];
        hurried::launch(device, &x, &mut found)?;
        for (x, found) in x.iter().zip(found) {
            let mut expected = [0.0; 10];
            hurried(x, &mut expected);
            let close = |(p, q): (&f32, f32)| (p - q).abs() <= 1e-3 * q.abs().max(1.0);
            assert!(found.iter().zip(expected).all(close), "{x}: {found:?}, not {expected:?}");
        }
        Ok(())
    });
}
