//! Every function of `vecmath` beside cfavml's, for the ten types that both have.

use crate::Comparison;
use anyhow::Result;
use striate::prelude::*;
use striate_kernels::vecmath;

/// A 64-bit integer needs two numbers to be compared exactly.
fn exactly<T: Number>(numbers: &[T]) -> Vec<f64> {
    let is_integer = T::cast_from(0.5) == T::ZERO;
    let low_bits = numbers.iter().filter(|_| is_integer).map(|number| number.cast::<u16>().into());
    numbers.iter().map(|number| number.cast()).chain(low_bits).collect()
}

/// Integers of any size, so that sums and products wrap. None is 0 or −1, for the sake of division.
fn operands<T: Number>(len: usize, seed: u64) -> Vec<T> {
    let number = |word: u32| match T::cast_from(0.5) == T::ZERO {
        true => T::cast_from(u64::from(word).wrapping_mul(0x9E37_79B9_7F4A_7C15) & !3 | 2),
        false => T::cast_from(f64::from(word as i32) / 1e9),
    };
    // Every third is the same for any seed.
    striate_tests::random(len, seed)
        .into_iter()
        .zip(0..)
        .map(|(word, i)| number(if i % 3 == 0 { 777 } else { word }))
        .collect()
}

pub fn compare(device: &Device) -> Result<Option<Vec<Comparison>>> {
    let mut found = Vec::new();
    macro_rules! types {
        ($($ty:ident $slack:literal)*) => {$(for len in [0, 1, 53, 1043, 20_000] {
            let (a, b, value) = (&operands::<$ty>(len, 1)[..], &operands::<$ty>(len, 2)[..], operands::<$ty>(1, 3)[0]);
            let mut note = |name: &str, ours: &[$ty], theirs: &[$ty], tolerance: f64| {
                let case = format!("{name} of {len} {}", stringify!($ty));
                found.push(Comparison { case, ours: exactly(ours), theirs: exactly(theirs), tolerance });
            };
            let (mut ours, mut theirs) = (a.to_vec(), b.to_vec());
            types!(@each device a b value ours theirs note;
                max_vector max_value min_vector min_value add_vector add_value sub_vector sub_value
                mul_vector mul_value div_vector div_value eq_vector eq_value neq_vector neq_value
                lt_vector lt_value lte_vector lte_value gt_vector gt_value gte_vector gte_value);
            note("max", &[vecmath::max_horizontal(device, a)?], &[cfavml::max(a)], 0.0);
            note("min", &[vecmath::min_horizontal(device, a)?], &[cfavml::min(a)], 0.0);
            note("sum", &[vecmath::sum(device, a)?], &[cfavml::sum(a)], $slack);
            note("squared_norm", &[vecmath::squared_norm(device, a)?], &[cfavml::squared_norm(a)], $slack);
            note("dot", &[vecmath::dot(device, a, b)?], &[cfavml::dot(a, b)], $slack);
            note("squared_euclidean", &[vecmath::squared_euclidean(device, a, b)?], &[cfavml::squared_euclidean(a, b)], $slack);
            // cfavml's cosine of integers is worked out in their own type.
            for b in [b, &vec![0 as $ty; len]].into_iter().filter(|_| $slack > 0.0) {
                note("cosine", &[vecmath::cosine(device, a, b)?], &[cfavml::cosine(a, b)], $slack);
            }
        })*};
        (@each $device:ident $a:ident $b:ident $value:ident $ours:ident $theirs:ident $note:ident; $($vector:ident $single:ident)*) => {$(
            vecmath::$vector($device, $a, $b, &mut $ours)?;
            cfavml::$vector($a, $b, &mut $theirs);
            $note(stringify!($vector), &$ours, &$theirs, 0.0);
            vecmath::$single($device, $value, $a, &mut $ours)?;
            cfavml::$single($value, $a, &mut $theirs);
            $note(stringify!($single), &$ours, &$theirs, 0.0);
        )*};
    }
    types!(f32 1e-4 f64 1e-12 i8 0.0 i16 0.0 i32 0.0 i64 0.0 u8 0.0 u16 0.0 u32 0.0 u64 0.0);
    Ok(Some(found))
}
