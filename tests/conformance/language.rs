//! Rust's meaning on every device: numbers, data types, generics and function values.

use striate::{Error, prelude::*};
use striate_tests::*;

const NAN: f32 = f32::NAN;

#[test]
fn integers_wrap_shift_and_divide_as_in_rust() {
    #[kernel]
    fn remainder(x: &i32, out: &mut [i32; 2]) {
        *out = [*x % 768, x.rem_euclid(768)];
    }
    check!(remainder, [-1, 769] => [[-1, 767], [1, 1]]);

    #[kernel]
    fn rotate(x: &u64, out: &mut u64) {
        *out = x.rotate_right(28);
    }
    check!(rotate, [1, 1 << 28] => [1u64 << 36, 1], needs "64-bit integers");

    #[kernel]
    fn shift(by: &u32, out: &mut u32) {
        *out = 1u32.wrapping_shl(*by);
    }
    check!(shift, [31, 32, 33] => [1u32 << 31, 1, 2]);

    #[kernel]
    fn narrow(x: &u8, out: &mut i16) {
        *out = (x.wrapping_add(100) as i8) as i16 + x.saturating_mul(2) as i16;
    }
    check!(narrow, [0, 30, 200] => [100, -66, 299]);
}

#[test]
fn casts_saturate() {
    #[kernel]
    fn to_integers(x: &f32, out: &mut [i64; 3]) {
        *out = [*x as i32 as i64, *x as u32 as i64, *x as u8 as i64];
    }
    check!(to_integers,
        [1e20, -1.5, NAN] => [[2147483647i64, 4294967295, 255], [-1, 0, 0], [0, 0, 0]],
        needs "64-bit integers");
}

#[test]
fn rounding_and_limits_keep_rusts_rules_for_ties_and_nan() {
    #[kernel]
    fn rounding(x: &f32, out: &mut [f32; 3]) {
        *out = [x.round(), x.fract(), x.signum()];
    }
    check!(rounding, [2.5, -1.25, 0.0] => [[3.0, 0.5, 1.0], [-1.0, -0.25, -1.0], [0.0, 0.0, 1.0]]);

    #[kernel]
    fn limits(x: &f32, out: &mut [f32; 4]) {
        let differs = if *x != 1.0 { f32::NEG_INFINITY } else { 0.0 };
        *out = [x.clamp(0.0, 2.0), x.max(0.5), 0.5f32.min(*x), differs];
    }
    check!(limits, [NAN, 1.0] => [[NAN, 0.5, 0.5, f32::NEG_INFINITY], [1.0, 1.0, 0.5, 0.0]]);
}

#[test]
fn math_functions_reach_their_limits() {
    #[kernel]
    fn edges(x: &f32, out: &mut [f32; 2]) {
        *out = [x.tanh(), (-x.abs()).exp()];
    }
    check!(edges, [440.0, -440.0, 0.0] => [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0]]);

    #[kernel]
    fn natural_log(x: &mut f64) {
        *x = x.ln();
    }
    on_devices_and_checked(&["`f64`"], |device| {
        let mut x = [std::f64::consts::E];
        natural_log::launch(device, &mut x)?;
        assert!((x[0] - 1.0).abs() < 1e-14);
        Ok(())
    });
}

const GRAVITY: f32 = -8.0;

#[kernel]
mod physics {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Vec2 {
        pub x: f32,
        pub y: f32,
    }

    impl Vec2 {
        pub fn scaled(self, k: f32) -> Self {
            Self { x: self.x * k, y: self.y * k }
        }
    }

    impl std::ops::Add for Vec2 {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self { x: self.x + other.x, y: self.y + other.y }
        }
    }
}

#[test]
fn a_struct_brings_its_methods_and_a_host_constant_its_value() {
    use physics::Vec2;
    #[kernel]
    fn fall(dt: f32, velocity: &mut Vec2) {
        *velocity = *velocity + Vec2 { x: 0.0, y: GRAVITY }.scaled(dt);
    }
    on_devices_and_checked(&[], |device| {
        let mut velocities = vec![Vec2 { x: 1.0, y: 1.0 }; 1001];
        fall::launch(device, 0.5, &mut velocities)?;
        assert_eq!(velocities, vec![Vec2 { x: 1.0, y: -3.0 }; 1001]);
        Ok(())
    });
}

#[test]
fn patterns_match_an_option_from_a_labelled_break() {
    #[kernel]
    #[expect(clippy::manual_is_multiple_of, reason = "the case is a remainder")]
    fn first_factor(n: u32) -> Option<u32> {
        'search: {
            for d in 2..n {
                if n % d == 0 {
                    break 'search Some(d);
                }
            }
            None
        }
    }
    #[kernel]
    fn classify(n: &u32, out: &mut u32) {
        *out = match (*n, first_factor(*n)) {
            (0 | 1, _) => 0,
            (_, Some(d)) if d > 2 => d,
            (2..=9, None) => 1,
            _ => 100,
        };
    }
    check!(classify, [1, 7, 8, 35, 97] => [0, 1, 100, 5, 100]);
}

#[test]
fn a_generic_kernel_takes_function_values() {
    #[kernel]
    #[expect(clippy::assign_op_pattern, reason = "the case is the binary operator")]
    fn power<T: Number, const N: usize>(x: T) -> T {
        let mut product = T::ONE;
        for _ in 0..N {
            product = product * x;
        }
        product
    }
    #[kernel]
    fn cube_then<T: Number>(then: impl Fn(T) -> T, x: &mut T) {
        *x = then(power::<T, 3>(*x));
    }
    #[kernel]
    fn negate(x: f64) -> f64 {
        -x
    }
    on_devices_and_checked(&["`f64`"], |device| {
        let mut whole = [2, -3];
        let mut real = [0.5];
        let offset = 10;
        cube_then::launch(device, op!(|x: i32| x + offset), &mut whole)?;
        cube_then::launch(device, op!(negate), &mut real)?;
        assert_eq!((whole, real), ([18, -17], [-0.125]));
        Ok(())
    });
}

#[test]
fn what_panics_in_rust_is_a_fault() {
    #[kernel]
    fn divide(by: &i32, x: &mut i32) {
        assert!(*by != 13, "unlucky divisor");
        *x /= *by;
    }
    on_devices_and_checked(&[], |device| {
        for (x, by, words) in [(1, 0, "zero"), (i32::MIN, -1, "overflow"), (1, 13, "unlucky divisor")] {
            let error = divide::launch(device, &[1, by], &mut [1, x]).unwrap_err();
            assert!(matches!(error, Error::Fault { .. }) && error.to_string().contains(words), "{error}");
        }
        Ok(())
    });
}
