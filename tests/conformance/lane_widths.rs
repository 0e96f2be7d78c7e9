//! Kernels whose values all have 8 or 16 bits, which the CPU runs in lanes of that width.

use striate::prelude::*;
use striate_tests::*;

/// Launches a `fn(&T, &T, &mut T)` kernel on pairs of edge values and of random ones, and compares with the plain function.
macro_rules! on_pairs {
    ($kernel:ident $(::<$generic:ty>)? ($($argument:expr),*), $ty:ty $(, finds $finding:expr)?) => {{
        let edges = [0, 1, 2, 7, <$ty>::MAX / 2, <$ty>::MAX - 1, <$ty>::MAX, <$ty>::MIN, <$ty>::MIN + 1, !0];
        let noise = random(4099, 11).into_iter().map(|bits| (bits as $ty, (bits >> 16) as $ty));
        let (a, b): (Vec<$ty>, Vec<$ty>) =
            edges.iter().flat_map(|&a| edges.map(|b| (a, b))).chain(noise).unzip();
        on_devices_and_checked(&[], |device| {
            let mut found = vec![3; a.len()];
            let launch = $kernel::launch $(::<$generic>)? (device, $($argument,)* &a, &b, &mut found);
            require_finding(device, None$(.or(Some($finding)))?, launch)?;
            for i in 0..a.len() {
                let mut expected = 3;
                $kernel($($argument,)* &a[i], &b[i], &mut expected);
                assert_eq!(found[i], expected, "item {i}: {}, {}", a[i], b[i]);
            }
            Ok(())
        })
    }};
}

macro_rules! narrow_types {
    ($($ty:ident: $arithmetic:ident;)*) => {$(
        #[test]
        fn $arithmetic() {
            #[kernel]
            fn mix(by: u32, a: &$ty, b: &$ty, out: &mut $ty) {
                let (a, b) = (*a, *b);
                let ordered = if a < b { a.wrapping_mul(b) } else if a == b { !a } else { a.wrapping_sub(b) };
                let shifted = (a >> 3) ^ (b << 2) ^ (a >> by) ^ (b << by);
                let saturated = a.saturating_add(b) ^ (b.saturating_sub(a) >> 1);
                if a.min(b) | 1 != a.max(b) {
                    *out = ordered.wrapping_add(shifted).wrapping_add(saturated);
                }
            }
            on_pairs!(mix(0), $ty);
            on_pairs!(mix(5), $ty);
        }
    )*};
}
narrow_types! {
    u8: unsigned_bytes_compute_as_rust_does;
    i8: signed_bytes_compute_as_rust_does;
    u16: unsigned_shorts_compute_as_rust_does;
    i16: signed_shorts_compute_as_rust_does;
}

#[test]
fn bytes_widen_to_shorts_and_narrow_again() {
    #[kernel]
    fn blend(alpha: u8, a: &u8, b: &u8, out: &mut u8) {
        let mixed = *a as u16 * alpha as u16 + *b as u16 * (255 - alpha as u16);
        let signed = (*a as i8 as i16 * *b as i16) >> 7;
        *out = (mixed / 255) as u8 ^ signed.clamp(-100, 100) as u8;
    }
    on_pairs!(blend(77), u8);
    on_pairs!(blend(255), u8);
}

#[test]
fn every_short_is_divided_by_constants() {
    #[kernel]
    fn divide(x: &u16, out: &mut u16) {
        let x = *x;
        let (byte, signed) = (x as u8, x as i16);
        let unsigned = (x / 3) ^ ((x / 7) << 1) ^ ((x / 255) << 2) ^ (x % 1000) ^ ((x / 65_535) << 3);
        *out = unsigned ^ (signed / 4) as u16 ^ ((byte / 7) ^ (byte % 10)) as u16;
    }
    as_plain!(divide(), Vec::from_iter(0..=u16::MAX));
}

#[test]
fn bytes_leave_a_loop_at_different_times() {
    #[kernel]
    fn steps(a: &u8, b: &u8, out: &mut u8) {
        let (mut a, mut b) = (*a, *b);
        let mut count = 0u8;
        while a != 0 && b != 0 {
            if a > b {
                a -= b
            } else {
                b -= a
            }
            count += 1;
            if count == 40 {
                return;
            }
        }
        *out = count ^ a ^ b;
    }
    on_pairs!(steps(), u8);
}

#[test]
fn generic_kernels_and_function_values_get_lanes_for_their_types() {
    #[kernel]
    fn spread<T: Number>(a: &T, b: &T, out: &mut T) {
        *out = (*a).max(*b) - (*a).min(*b);
    }
    on_pairs!(spread::<u8>(), u8);
    on_pairs!(spread::<i16>(), i16, finds "`-` overflows");

    #[kernel]
    fn apply(f: impl Fn(u8) -> u8, x: &u8, out: &mut u8) {
        *out = f(*x) ^ 1;
    }
    let bytes = Vec::from_iter(random(1000, 2).into_iter().map(|bits| bits as u8));
    on_devices_and_checked(&[], |device| {
        let mut found = vec![0; bytes.len()];
        apply::launch(device, op!(|x: u8| x.saturating_add(9)), &bytes, &mut found)?;
        assert_eq!(found, Vec::from_iter(bytes.iter().map(|x| x.saturating_add(9) ^ 1)));
        // This one needs wide lanes, though the kernel does not.
        apply::launch(device, op!(|x: u8| ((x as u32 * 70_000) >> 17) as u8), &bytes, &mut found)?;
        assert_eq!(found, Vec::from_iter(bytes.iter().map(|&x| ((x as u32 * 70_000) >> 17) as u8 ^ 1)));
        Ok(())
    });
}

#[test]
fn a_stencil_of_bytes_finds_its_edges_and_writes_only_where_it_says() {
    #[kernel]
    fn dilate(t: Thread, input: &[u8], output: &mut [u8]) {
        let (x, i) = (t.x(), t.index());
        let mut most = input[i];
        if x > 0 {
            most = most.max(input[i - 1]);
        }
        if x + 1 < t.width() {
            most = most.max(input[i + 1]);
        }
        if most > 128 && x != 70 {
            output[i] = most;
        }
    }
    for extent in [[1, 5], [63, 3], [64, 3], [129, 2], [300, 7]] {
        let input = Vec::from_iter(random(extent[0] * extent[1], 4).into_iter().map(|bits| bits as u8));
        let mut expected = vec![1; input.len()];
        (0..input.len()).for_each(|i| dilate(Thread::new(i, extent), &input, &mut expected));
        on_devices_and_checked(&[], |device| {
            let mut found = vec![1; input.len()];
            dilate::over(extent).launch(device, &input, &mut found)?;
            assert_eq!(found, expected, "{extent:?}");
            Ok(())
        });
    }
}

#[test]
fn a_fault_in_a_lane_of_bytes_names_its_item() {
    #[kernel]
    fn refuse(x: &u8, out: &mut u8) {
        assert!(*x != 9);
        *out = *x;
    }
    on_devices_and_checked(&[], |device| {
        for item in [0, 31, 63, 200, 999] {
            let mut input = vec![1; 1000];
            input[item] = 9;
            let message = fault(refuse::launch(device, &input, &mut [0; 1000]));
            assert!(message.ends_with(&format!("in item {item}")), "{message}");
        }
        Ok(())
    });
}
