//! No driver regroups or fuses operations on floats, or takes them to be finite or a zero to have no sign.

use crate::integers::pairs;
use striate::prelude::*;
use striate_tests::*;

#[test]
fn the_usual_tricks_with_floats_work() {
    #[kernel]
    fn probe(x: &[f32], precise: &f64, out: &mut [f32; 5]) {
        let flag = |c: bool| if c { 1.0 } else { 0.0 };
        #[allow(clippy::eq_op, reason = "it is a test for infinity")]
        let difference = x[1] - x[1];
        *out = [
            (x[0] + 12582912.0) - 12582912.0,
            flag(difference.is_nan()),
            flag((x[2] * 0.0).is_nan()),
            flag(*precise as f32 as f64 == *precise),
            flag((x[1] * 0.0).is_finite()),
        ];
    }
    on_devices_with(&["`f64`"], |device| {
        let x = [2.7, f32::INFINITY, f32::NAN];
        let mut out = [[0.0; 5]];
        probe::launch(device, &x, &[0.1], &mut out)?;
        assert_eq!(out[0], [3.0, 1.0, 1.0, 0.0, 0.0]);
        Ok(())
    });
}

/// Compares expressions with Rust's bits. Each is one that algebra on real numbers would change. `a` and `b` are
/// from memory, and `u` is uniform.
macro_rules! identities {
    ($test:ident, $ty:ident, $features:expr, |$a:ident, $b:ident, $u:ident| $($case:expr,)*) => {
        #[test]
        #[allow(clippy::all, reason = "the code is meant to look as if it could be simpler")]
        fn $test() {
            #[kernel]
            fn evaluate($u: $ty, a: &$ty, b: &$ty, out: &mut [$ty; 64]) {
                let ($a, $b) = (*a, *b);
                let results = [$($case),*];
                for i in 0..results.len() {
                    out[i] = results[i];
                }
            }
            let sizes = [0.0, 1e-9, 0.1, 0.7, 1.0, 2.7, 16_777_217.0, 1e17, $ty::MAX, $ty::INFINITY];
            let values = sizes.into_iter().flat_map(|x| [x, -x]).chain([$ty::NAN]);
            let (a, b) = pairs(&Vec::from_iter(values));
            on_devices_with($features, |device| {
                let mut wrong = std::collections::BTreeMap::new();
                for u in [-0.0, 0.3, $ty::INFINITY, $ty::NAN] {
                    let mut found = vec![[0.0; 64]; a.len()];
                    evaluate::launch(device, u, &a, &b, &mut found)?;
                    for ((a, b), found) in a.iter().zip(&b).zip(found) {
                        let mut expected = [0.0; 64];
                        evaluate(u, a, b, &mut expected);
                        for ((case, found), expected) in [$(stringify!($case)),*].iter().zip(found).zip(expected) {
                            if found.to_bits() != expected.to_bits() && !(found.is_nan() && expected.is_nan()) {
                                wrong.insert(*case, format!("{found:e}, not {expected:e}, of {:?}", [*a, *b, u]));
                            }
                        }
                    }
                }
                assert!(wrong.is_empty(), "{wrong:#?}");
                Ok(())
            });
        }
    };
}

macro_rules! float_types {
    ($($test:ident: $ty:ident, $features:expr;)*) => {$(
        identities! { $test, $ty, $features, |a, b, u|
            // Regrouping and fusing.
            (a + b) - a, (a + 1e10) - 1e10, (a + 0.1) + 0.2, (a * 0.1) * 10.0, a * b + a * u, a * b - u, (a + u) - u,
            a + (a + b), (a * 2.0) * 0.5, a * (1.0 - u) + b * u, (u + 0.1) + (a + 0.2), (a * 1e30) * 1e-30,
            // Infinities, NaN and zeros.
            a - a, u - u, -a + a, a * 0.0, u * -0.0, a + 0.0, 0.0 - a, a - 0.0, -(a - b), -(a * b), a * -1.0, -(-a),
            (a * a).abs(), a.abs() * 0.0, a + $ty::INFINITY, a * $ty::NAN, $ty::INFINITY - a.abs(),
            if a.abs() < 1e30 { a / a } else { 1.0 }.round(), 0.0 / a, a / 0.0, (a * a).sqrt().min(0.0).abs(),
            (a * 0.0).sqrt(), a.mul_add(0.0, b), a.mul_add(1.0, 0.0), a.mul_add(b, 0.0),
            // Comparisons, and selects that look like something else.
            if a < b { a } else { b }, if a > 0.0 { a } else { 0.0 }, if a < 0.0 { -a } else { a },
            if a == 0.0 { 0.0 } else { a }, if a < b { -0.0 } else { 0.0 }, if !(a >= b) { 1.0 } else { 2.0 },
            if a - b < 0.0 { 1.0 } else if a + b == 0.0 { 2.0 } else { 3.0 }, if a * a >= 0.0 { 1.0 } else { 2.0 },
            if a < u || b < u { 1.0 } else { 2.0 }, if a <= $ty::INFINITY { 1.0 } else { 2.0 },
            if u > 0.0 { a + b } else { a }, a.clamp(0.0, 1.0), (a - b).max(0.5).min(1.0), (a * b).min(-u.abs() - 1.0),
            ((a * b).is_nan() as u32 + 2 * (a + b).is_infinite() as u32 + 4 * (a * u).is_finite() as u32) as $ty,
            // Round trips.
            a as f32 as $ty, a as i32 as $ty, a as u32 as $ty, ((a as i32 | 1) as f32 as i32 & 255) as $ty,
            (a as f32 * b as f32) as $ty, a - a.floor(), (a - 0.5).ceil(),
            // What a driver finds by unrolling a loop, or by following a value through a variable.
            { let mut sum = 0.0; for i in 0..2 { sum += a * i as $ty; } sum },
            { let mut x = a; for i in 0..3 { x = if i == 1 { x + 1e10 } else { x - 5e9 }; } x },
            { let mut x = b; for _ in 0..2 { x = a * b; } x - a * b },
        }
    )*};
}
float_types! {
    f32_is_computed_as_written: f32, &[];
    f64_is_computed_as_written: f64, &["`f64`"];
}

/// The last bits of a quotient are the GPU's, but not its compiler's.
#[test]
fn a_quotient_is_the_same_however_its_divisor_is_known() {
    #[kernel]
    fn quotients(uniform: f32, x: &[f32; 4], out: &mut [[f32; 2]; 4]) {
        let [a, b, seven, also_seven] = *x;
        *out = [
            [a / seven, b / also_seven],
            [a / 7.0, b / 7.0],
            [a / uniform, b / uniform],
            [b / seven, a / also_seven],
        ];
    }
    let numbers = random(600, 4);
    let x = Vec::from_iter(numbers.chunks(2).map(|pair| [pair[0] as f32, pair[1] as f32, 7.0, 7.0]));
    on_every_device(|device| {
        let mut found = vec![[[0.0; 2]; 4]; x.len()];
        quotients::launch(device, 7.0, &x, &mut found)?;
        for (x, found @ [[a, b], ..]) in x.iter().zip(found) {
            assert_eq!(found, [[a, b], [a, b], [a, b], [b, a]], "{x:?}");
            assert!(a.to_bits().abs_diff((x[0] / 7.0).to_bits()) <= 3, "{x:?}: {a}");
        }
        Ok(())
    });
}

/// Such a loop needs an exit that is never taken, which must tell the driver nothing.
#[test]
fn a_loop_that_only_a_fault_ends_is_computed_as_written() {
    #[kernel]
    fn endless(x: &[f32]) {
        let mut i = 0;
        loop {
            assert!(((x[i] + 12_582_912.0) - 12_582_912.0).fract() == 0.0, "it was not rounded");
            i += 1;
        }
    }
    on_every_device(|device| {
        let message = fault(endless::over(1).launch(device, &[2.7, 0.2]));
        assert!(message.contains("index 2"), "{message}");
        Ok(())
    });
}

#[test]
fn a_float_is_rounded_on_its_way_through_memory() {
    #[kernel]
    fn through(t: Thread, x: &f32, cells: &mut [f32], out: &mut [f32; 2]) {
        cells[t.index()] = *x + 12_582_912.0;
        let rounded = cells[t.index()] - 12_582_912.0;
        cells[t.index()] = *x;
        *out = [rounded, (cells[t.index()] - *x).is_nan() as u32 as f32];
    }
    on_every_device(|device| {
        let mut found = [[0.0; 2]; 2];
        through::launch(device, &[2.7, f32::INFINITY], &mut [0.0; 2], &mut found)?;
        assert_eq!(found, [[3.0, 0.0], [f32::INFINITY, 1.0]]);
        Ok(())
    });
}
