//! Vector math against plain loops, and outputs that start uninitialised.

use crate::{alike, refused};
use std::mem::MaybeUninit;
use striate::half::{bf16, f16};
use striate::{Uninit, prelude::*};
use striate_kernels::vecmath::*;
use striate_tests::*;

const WIDE: &[&str] = &["`f64`", "64-bit integers"];

fn every_operation<T: Number>(device: &Device, a: &[T], b: &[T], value: T) -> Outcome {
    let mut out = vec![T::ZERO; a.len()];
    let bit = |holds: bool| T::cast_from(u8::from(holds));
    macro_rules! compare {
        ($($vector:ident $value:ident $plain:expr;)*) => {$(
            $vector(device, a, b, &mut out)?;
            assert!(alike(&out, &Vec::from_iter(a.iter().zip(b).map(|(a, b)| $plain(*a, *b)))), stringify!($vector));
            $value(device, value, a, &mut out)?;
            assert!(alike(&out, &Vec::from_iter(a.iter().map(|a| $plain(*a, value)))), stringify!($value));
        )*};
    }
    compare! {
        max_vector max_value T::max;
        min_vector min_value T::min;
        add_vector add_value T::add;
        sub_vector sub_value T::sub;
        mul_vector mul_value T::mul;
        div_vector div_value T::div;
        eq_vector eq_value |a: T, b| bit(a == b);
        neq_vector neq_value |a: T, b| bit(a != b);
        lt_vector lt_value |a: T, b| bit(a < b);
        lte_vector lte_value |a: T, b| bit(a <= b);
        gt_vector gt_value |a: T, b| bit(a > b);
        gte_vector gte_value |a: T, b| bit(a >= b);
    }
    Ok(())
}

#[test]
fn each_operation_of_elements_is_rusts() {
    on_every_device(|device| {
        let a = [1.0, 2.0, -3.5, f32::NAN, 8.0, f32::NAN, 0.5];
        let b = [2.0, 2.0, -4.0, 1.0, f32::NAN, f32::NAN, -0.25];
        every_operation(device, &a.repeat(43), &b.repeat(43), 2.0)?;
        every_operation(device, &[i8::MAX, -128, 7, -7, 3].repeat(61), &[2, 3, 7, 2, -100].repeat(61), 3)
    });
}

fn sums_and_extremes<T: Number>(device: &Device, [least, most]: [T; 2]) -> Outcome {
    let a = Vec::from_iter((0..301).map(|i| T::cast_from(if i % 50 == 7 { i / 50 + 1 } else { 0 })));
    assert_eq!((dot(device, &a, &a)?, max_horizontal(device, &a)?), (T::cast_from(91), T::cast_from(6)));
    assert_eq!((dot::<T>(device, &[], &[])?, max_horizontal(device, &[])?), (T::ZERO, least));
    assert_eq!((min_horizontal(device, &[most; 70])?, min_horizontal(device, &[])?), (most, most));
    Ok(())
}

#[test]
fn every_type_has_sums_and_extremes() {
    macro_rules! each {
        ($($integer:ident)*; $($float:ident)*) => {
            $(on_devices_with(WIDE, |device| sums_and_extremes(device, [$integer::MIN, $integer::MAX]));)*
            $(on_devices_with(WIDE, |device| sums_and_extremes(device, [$float::NEG_INFINITY, $float::INFINITY]));)*
        };
    }
    each!(i8 i16 i32 i64 u8 u16 u32 u64; f16 bf16 f32 f64);
}

#[test]
fn halves_are_summed_in_f32() {
    on_every_device(|device| {
        assert_eq!(sum(device, &[f16::ONE; 4096])?.to_f32(), 4096.0);
        assert_eq!(dot(device, &[bf16::ONE; 70_000], &[bf16::ONE; 70_000])?, bf16::from_f32(70_000.0));
        // The first sum is past the greatest `f16`.
        assert_eq!(
            dot(device, &[300.0, 300.0].map(f16::from_f32), &[300.0, -299.0].map(f16::from_f32))?.to_f32(),
            300.0
        );
        Ok(())
    });
}

#[test]
fn extremes_skip_nan_wherever_it_is() {
    on_every_device(|device| {
        let mut a = vec![f32::NAN; 20_000];
        assert_eq!(
            (max_horizontal(device, &a)?, min_horizontal(device, &a)?),
            (f32::NEG_INFINITY, f32::INFINITY)
        );
        (a[33], a[17_000], a[19_999]) = (-2.0, -7.0, -3.0);
        assert_eq!((max_horizontal(device, &a)?, min_horizontal(device, &a)?), (-2.0, -7.0));
        Ok(())
    });
}

#[test]
fn distances_have_their_known_values() {
    on_every_device(|device| {
        let a = [3.0f32, 4.0];
        let zeros = [0.0; 2];
        assert_eq!((squared_norm(device, &a)?, squared_euclidean(device, &a, &[1.0, 7.0])?), (25.0, 13.0));
        let pairs = [
            (zeros, zeros, 0.0),
            (a, zeros, 1.0),
            (zeros, a, 1.0),
            (a, a, 0.0),
            (a, [-6.0, -8.0], 2.0),
            (a, [4.0, 3.0], 0.04),
        ];
        for (a, b, distance) in pairs {
            for scale in [1.0, 1e15, 1e-15] {
                let found = cosine(device, &a.map(|x| x * scale), &b.map(|x| x * scale))?;
                assert!((found - distance).abs() < 1e-6, "{a:?} and {b:?} times {scale}: {found}");
            }
        }
        assert_eq!(
            (cosine(device, &[100i8, 100], &[-100, -99])?, cosine(device, &[100i8, 0], &[0, 100])?),
            (2, 1)
        );
        let mut out = device.upload(&[9.0; 2])?;
        sum_into(device, &a, &mut out.slice_mut(1..)?)?;
        assert_eq!(out.to_vec()?, [9.0, 7.0]);
        Ok(())
    });
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    on_every_device(|device| {
        let mut out = [9.0f32; 2];
        refused(
            add_vector(device, &[1.0; 2], &[1.0; 3], &mut out),
            &["add_vector", "`a` has 2", "`b` has 3"],
        );
        refused(add_value(device, 1.0, &[1.0; 3], &mut out), &["add_value", "`a` has 3", "`out` has 2"]);
        refused(dot(device, &[1.0f32; 2], &[1.0; 3]), &["`dot`", "2", "3"]);
        refused(sum_into(device, &[1.0], &mut out), &["sum_into", "`out` has 2"]);
        assert_eq!(out, [9.0; 2]);
        assert!(fault(div_value(device, 0, &[1i8], &mut [0])).contains("zero"));
        Ok(())
    });
}

#[test]
fn an_output_may_be_uninitialised() {
    on_devices_and_checked(&[], |device| {
        for len in [0, 1, 31, 1000] {
            let a = Vec::from_iter((0..len).map(|i| i as f32));
            let mut memory = Vec::with_capacity(len);
            let doubled = add_vector(device, &a, &a, &mut memory.spare_capacity_mut()[..len])?;
            assert!(doubled.iter().zip(&a).all(|(doubled, a)| *doubled == 2.0 * a) && doubled.len() == len);
        }
        Ok(())
    });
}

#[test]
fn no_kernel_sees_what_uninitialised_memory_held() {
    #[kernel]
    fn bump<T: Number>(x: &mut T) {
        *x += T::ONE;
    }
    #[kernel]
    fn leave<T: Number>(_x: &mut T) {}
    #[kernel]
    fn sometimes(t: Thread, x: &mut u8) {
        if t.index() == 1 {
            *x = 5;
        }
    }
    #[kernel]
    fn scatter(x: &mut [u8]) {
        x[2] = 5;
    }
    #[kernel]
    fn fails(t: Thread, x: &mut u8) {
        assert!(t.index() == 0);
        *x = 5;
    }
    on_devices_and_checked(&[], |device| {
        let after = |launch: &dyn Fn(&mut Uninit<'_, u8>) -> striate::Result<()>| {
            let mut memory = [MaybeUninit::new(0xAA); 3];
            let mut out = Uninit::new(&mut memory);
            (launch(&mut out).is_ok(), out.into_slice().to_vec())
        };
        assert_eq!(after(&|out| bump::launch(device, out)), (true, vec![1; 3]));
        assert_eq!(after(&|out| leave::launch(device, out)), (true, vec![0; 3]));
        assert_eq!(after(&|out| sometimes::launch(device, out)), (true, vec![0, 5, 0]));
        assert_eq!(after(&|out| scatter::over(1).launch(device, out)), (true, vec![0, 0, 5]));
        assert_eq!(after(&|out| bump::over(2).launch(device, out)), (false, vec![0; 3]));
        assert_eq!(after(&|out| device.zeros(3)?.copy_from(out)), (true, vec![0; 3]));
        let (passed, left) = after(&|out| fails::launch(device, out));
        assert!(!passed && !left.contains(&0xAA), "{left:?}");
        Ok(())
    });
}
