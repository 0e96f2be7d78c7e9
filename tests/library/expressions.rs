//! Lazy expressions against the same arithmetic on the host.

use crate::alike;
use striate::prelude::*;
use striate_kernels::array::{Expr, Matrix, Vector};
use striate_kernels::lineage::Cache;
use striate_tests::*;

#[test]
fn operators_take_numbers_on_either_side() {
    on_devices_and_checked(&[], |device| {
        let a = Vector::from_slice(device, &[8, -3, 0])?;
        let b = Vector::from_slice(device, &[2, 2, 5])?;
        let cases = [
            (&a - &b, [6, -5, -5]),
            (&a / &b, [4, -1, 0]),
            (10 - &a, [2, 13, 10]),
            (20 / &b - 1, [9, 9, 3]),
            (-&a * b.clone() / 2, [-8, 3, 0]),
            (&b - (&a + 1), [-7, 4, 4]),
            (a.abs() + 100 * a.sign(), [108, -97, 0]),
            (a.pow(&b), [64, 9, 0]),
            (b.pow(a.abs()) - b.exp_base(3) + a.pow(0), [248, 0, -241]),
        ];
        for (expression, expected) in cases {
            assert_eq!(expression.eval()?.to_vec()?, expected, "{}", expression.eval()?.lineage());
        }
        assert!(fault(b.pow(&a).eval().and_then(|x| x.to_vec())).contains("negative power"));
        assert!(fault((&b / &a).eval().and_then(|x| x.to_vec())).contains("zero"));
        Ok(())
    });
}

#[test]
fn a_vector_has_an_entry_for_each_row_of_a_matrix() {
    on_devices_and_checked(&[], |device| {
        let m = Matrix::from_slice(device, 3, 50, &Vec::from_iter(0..150))?;
        let v = Vector::from_slice(device, &[1000, 2000, 3000])?;
        assert!((&m + &v).eval()?.to_vec()?.into_iter().eq((0..150).map(|i| i + 1000 * (i / 50 + 1))));
        assert!(
            (&v * 2 - &m * 3).eval()?.to_vec()?.into_iter().eq((0..150).map(|i| 2000 * (i / 50 + 1) - 3 * i))
        );
        assert_eq!((&v - Matrix::filled(device, 3, 0, 1)?).eval()?.shape(), (3, 0));
        Ok(())
    });
}

#[test]
fn zeros_and_nans_keep_their_meaning() {
    on_every_device(|device| {
        let x = Vector::from_slice(device, &[0.0, -0.0, -2.5, f32::NAN])?;
        let signs = x.sign().eval()?.to_vec()?;
        assert!(signs[..3] == [0.0, 0.0, -1.0] && signs[3].is_nan());
        if exact(device) {
            assert!(alike(&(-&x).eval()?.to_vec()?, &[-0.0, 0.0, 2.5, f32::NAN]));
            assert!(alike(&x.abs().eval()?.to_vec()?, &[0.0, 0.0, 2.5, f32::NAN]));
        }
        Ok(())
    });
}

fn math_functions<T: striate_kernels::array::Entry + Float>(device: &Device) -> Outcome {
    let plain = Vec::from_iter((1..100).map(|i| T::cast_from(f64::from(i) / 128.0)));
    let x = Vector::from_slice(device, &plain)?;
    let three = T::cast_from(3);
    let compare = |name: &str, found: Expr<T, 1>, function: &dyn Fn(T) -> T| -> Outcome {
        for (found, &x) in found.eval()?.to_vec()?.into_iter().zip(&plain) {
            assert!(
                (found / function(x) - T::ONE).abs() < T::EPSILON * T::cast_from(8),
                "{name} of {x} is {found}"
            );
        }
        Ok(())
    };
    macro_rules! each {
        ($($name:ident)*) => { $(compare(stringify!($name), x.$name(), &T::$name)?;)* };
    }
    each!(sin asin sinh cos acos cosh tan atan tanh exp ln log10 sqrt);
    compare("log", x.log(three), &|x| x.log(three))?;
    compare("pow", x.pow(three), &|x| x.powf(three))?;
    compare("exp_base", x.exp_base(three), &|x| three.powf(x))?;
    compare("a mixture", &x + (&x * three).exp(), &|x| x + (x * three).exp())
}

#[test]
fn each_math_function_is_the_one_named() {
    on_every_device(math_functions::<f32>);
    on_devices_with(&["`f64`", "64-bit integers"], math_functions::<f64>);
}

#[test]
fn an_expression_computes_one_array() {
    on_every_device(|device| {
        let x =
            (1..=8).map(|i| Vector::filled(device, 100, i as f32)).collect::<striate::Result<Vec<_>>>()?;
        let cache = Cache::new(1 << 20);
        let pair = |i: usize| &x[i] * &x[i + 1];
        let result =
            cache.scope(|| ((pair(0) + pair(2)) * (pair(4) - pair(6)) + (&x[3] * &x[3]).abs()).eval())?;
        assert_eq!((result.to_vec()?, cache.statistics().misses), (vec![-348.0; 100], 1));
        Ok(())
    });
}

/// Trees of any shape and size, with more inputs than one launch takes.
#[test]
fn random_trees_match_the_host() {
    type Pair = (Expr<i32, 1>, Vec<i32>);
    fn grow(leaves: &[Pair], size: u32, numbers: &mut impl Iterator<Item = u32>) -> Pair {
        let number = numbers.next().expect("there are enough");
        if size == 1 {
            return leaves[number as usize % leaves.len()].clone();
        }
        let left = [1, size - 1, size / 2, size / 2][number as usize % 4];
        let (a, x) = grow(leaves, left, numbers);
        let (b, y) = grow(leaves, size - left, numbers);
        let each = |f: fn(i32, i32) -> i32| Vec::from_iter(x.iter().zip(&y).map(|(x, y)| f(*x, *y)));
        match number / 4 % 5 {
            0 => (a + b, each(i32::wrapping_add)),
            1 => (a * b + 1, each(|x, y| x.wrapping_mul(y).wrapping_add(1))),
            2 => (a / (b.sign() + 3), each(|x, y| x / (y.signum() + 3))),
            3 => (7 - a.abs() - b, each(|x, y| 7i32.wrapping_sub(x.wrapping_abs()).wrapping_sub(y))),
            _ => (a - b, each(i32::wrapping_sub)),
        }
    }
    on_every_device(|device| {
        let leaf =
            |seed| Ok((Expr::from(&Vector::from_slice(device, &small_words(seed))?), small_words(seed)));
        let leaves = (0..12).map(leaf).collect::<striate::Result<Vec<_>>>()?;
        for (seed, size) in (0..).zip([2, 3, 5, 8, 13, 16, 32, 64, 100, 400]) {
            for inputs in [3, 12] {
                let (tree, expected) = grow(&leaves[..inputs], size, &mut random(800, seed).into_iter());
                assert_eq!(tree.eval()?.to_vec()?, expected, "{size} leaves of {inputs}");
            }
        }
        // Written out, this would have 2^100 leaves.
        let (mut doubled, mut expected) = leaves[0].clone();
        for _ in 0..100 {
            doubled = &doubled * 2 + &doubled;
            expected.iter_mut().for_each(|x| *x = x.wrapping_mul(3));
        }
        assert_eq!(doubled.eval()?.to_vec()?, expected);
        Ok(())
    });
}

fn small_words(seed: u64) -> Vec<i32> {
    random(37, seed).into_iter().map(|word| word as i32 >> 20).collect()
}
