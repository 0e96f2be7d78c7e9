//! Type and const parameters, and functions as values.

use striate::half::f16;
use striate::prelude::*;
use striate_tests::geometry::plane::{self, Point, Turn};
use striate_tests::*;

fn converted<T>(convert: fn(u32) -> T) -> Vec<T> {
    assorted().into_iter().map(convert).collect()
}

#[test]
fn one_kernel_serves_integers_and_floats() {
    #[kernel]
    fn arithmetic<T: Number>(limit: T, x: &T, out: &mut [T; 6]) {
        let (two, mut y) = (T::ONE + T::ONE, *x);
        y += limit;
        y *= two;
        y -= T::ONE;
        y %= T::cast_from(7u8);
        *out = [
            y,
            *x / two + *x % two,
            (*x).clamp(T::ONE, limit) + (*x).min(two) * (*x).max(two),
            if *x > limit {
                T::MAX
            } else if *x == T::ZERO {
                T::MIN
            } else {
                limit - *x
            },
            T::cast_from(x.cast::<f32>() * 6.5),
            T::cast_from(x.cast::<i8>().wrapping_mul(37)),
        ];
    }
    as_plain!(arithmetic(20), converted(|x| (x % 50) as u8));
    as_plain!(arithmetic::<f32>(20.0), converted(|x| (x % 200) as f32 / 4.0));
}

#[test]
fn integer_methods_follow_the_types_width_and_sign() {
    #[kernel]
    fn bits<T: Integer>(x: &[T; 2], out: &mut [T; 9]) {
        let [a, b] = *x;
        let by = b.cast::<u32>() % T::BITS;
        *out = [
            (a & b) ^ (!a | (b >> by)) ^ (a << by),
            T::cast_from(a.count_ones() + 3 * a.leading_zeros() + 5 * b.trailing_zeros()),
            a.rotate_left(by) ^ b.rotate_right(3),
            a.reverse_bits() ^ b.swap_bytes(),
            a.wrapping_add(b).wrapping_mul(a).wrapping_sub(b),
            a.saturating_add(b) ^ a.saturating_sub(b) ^ a.saturating_mul(b),
            a.checked_add(b).unwrap_or(T::ONE) ^ a.checked_sub(b).unwrap_or(T::MAX),
            a.checked_mul(b).unwrap_or((a & T::cast_from(3)).pow(4)),
            a.checked_div(b).map_or(T::ZERO, |_| a.div_euclid(b) ^ a.rem_euclid(b)),
        ];
    }
    let edges = [0, 1, -1, 7, -100, 181, 182, i16::MAX, i16::MIN];
    let pairs = edges.map(|a| edges.map(|b| [a, b])).concat();
    as_plain!(bits(), pairs);
    let wide = Vec::from_iter(pairs.iter().map(|pair| pair.map(|x| (x as u64).rotate_left(24))));
    as_plain!(bits(), wide, needs "64-bit integers");
}

#[test]
fn float_methods_follow_the_types_precision() {
    #[kernel]
    fn rounding<T: Float>(x: &T, out: &mut [T; 5]) {
        let half = T::from_f32(0.5);
        *out = [
            (-*x).floor() + x.ceil() * half,
            (*x - T::from_f32(9.0)).abs().round(),
            T::EPSILON * T::from_f32(1024.0),
            if x.is_nan() {
                T::NEG_INFINITY
            } else if x.to_f32() > 20.0 {
                T::NAN
            } else {
                T::INFINITY
            },
            (*x).max(half),
        ];
    }
    let quarters = converted(|x| if x % 11 == 0 { f32::NAN } else { (x % 120 + 1) as f32 / 4.0 });
    as_plain!(rounding(), quarters);
    as_plain!(rounding(), Vec::from_iter(quarters.iter().map(|&x| f16::from_f32(x))));
}

#[test]
fn any_element_can_be_moved() {
    #[kernel]
    fn gather<T: Element>(fill: T, table: &[T], at: &u32, out: &mut T) {
        let mut pair = [fill, table.get(*at as usize % 8).copied().unwrap_or(fill)];
        pair.swap(0, *at as usize / 8 % 2);
        *out = pair[0];
    }
    as_plain!(gather([9u8; 3], &[[1, 2, 3], [4, 5, 6], [7, 8, 0]]), assorted());
    let points = [1, 2, 3, 4, 5].map(|x: i16| Point { x, y: -100 * x });
    as_plain!(gather(Point { x: 0, y: 77 }, &points), assorted());
}

#[test]
fn const_parameters_are_lengths_numbers_and_switches() {
    #[kernel]
    fn reversed<T: Element, const N: usize>(a: [T; N]) -> [T; N] {
        std::array::from_fn(|i| a[N - 1 - i])
    }
    #[kernel]
    fn ramp<const N: usize, const STEP: i32, const SHIFT: u32, const DOWN: bool>(
        x: &u32,
        out: &mut [i32; N],
    ) {
        let mut steps = [(*x >> SHIFT) as i32; N];
        for i in 1..N {
            steps[i] = steps[i - 1] + STEP;
        }
        steps[*x as usize % N] += reversed([STEP, N as i32])[0];
        *out = if DOWN { reversed::<i32, N>(steps) } else { steps };
    }
    as_plain!(ramp::<1, 5, 0, false>(), assorted());
    as_plain!(ramp::<5, { -3 }, 2, true>(), assorted());
}

#[test]
fn a_helper_takes_closures_and_other_helpers() {
    #[kernel]
    fn repeat<T: Element>(times: u32, start: T, step: impl Fn(T) -> T) -> T {
        (0..times).fold(start, |value, _| step(value))
    }
    #[kernel]
    fn both(x: u32, first: impl Fn(u32) -> u32, then: impl Fn(u32, bool) -> Option<u32>) -> Option<u32> {
        then(repeat(2, x, first), x > 100)
    }
    #[kernel]
    fn collatz(x: u32) -> u32 {
        if x & 1 == 0 { x / 2 } else { 3 * x + 1 }
    }
    #[kernel]
    fn doubled<T: Number>(x: T) -> T {
        x + x
    }
    #[kernel]
    fn compose(table: &[u32], x: &u32, out: &mut [u32; 4]) {
        let times = *x % 5;
        *out = [
            repeat(times, *x, collatz) + repeat(times, 1.5, doubled::<f32>) as u32,
            repeat(times, [0, 1], |[p, q]| [q, p + q + *x])[1],
            repeat(times, *x, |at| table[at as usize % table.len()] + repeat(at % 3, times, doubled)),
            both(*x, collatz, |y, large| if large { y.checked_sub(900) } else { Some(y + times) })
                .unwrap_or(7),
        ];
    }
    as_plain!(compose(&[4, 9, 2, 7, 5]), assorted());
}

#[kernel]
fn apply<A: Element, B: Element>(f: impl Fn(A) -> B, x: &A, out: &mut B) {
    *out = f(*x);
}

/// Host code that is generic over the function, as a library's is.
fn mapped<A: Element, B: Element + Default>(
    device: &Device,
    x: &[A],
    f: impl Op<(A,), B>,
) -> Outcome<Vec<B>> {
    let mut out = vec![B::default(); x.len()];
    apply::over(x.len()).launch::<A, B>(device, f, x, &mut out)?;
    Ok(out)
}

#[test]
fn each_launch_brings_its_own_captures() {
    fn at_least<T: Number + Default>(device: &Device, x: &[T], floor: T) -> Outcome<Vec<T>> {
        mapped(device, x, op!(<T: Number> |a: T| a.max(floor)))
    }
    on_devices_and_checked(&[], |device| {
        for (scale, offset) in [(2.0f32, 1u8), (0.25, 200)] {
            let found =
                mapped(device, &assorted(), op!(|a: u32| a as f32 * scale + (a as u8 ^ offset) as f32))?;
            let expected = assorted().into_iter().map(|a| a as f32 * scale + (a as u8 ^ offset) as f32);
            assert!(found.into_iter().eq(expected), "scale {scale}");
        }
        assert_eq!(at_least(device, &[-5i16, 3, 9], 4)?, [4, 4, 9]);
        assert_eq!(at_least(device, &[0.5f32, 2.0], 1.0)?, [1.0, 2.0]);
        Ok(())
    });
}

#[test]
fn ops_take_and_give_aggregates_and_may_fault() {
    #[kernel]
    fn larger<T: Number>(a: T, b: T) -> T {
        a.max(b)
    }
    #[kernel]
    fn pipeline(
        split: impl Fn(i32, bool) -> Option<(i32, [i32; 2])>,
        join: impl Fn(i32, i32) -> i32,
        x: &i32,
        out: &mut i32,
    ) {
        if let Some((first, [second, third])) = split(*x, *x % 3 == 0) {
            *out = join(join(first, second), third);
        }
    }
    let total = 1000;
    let split =
        op!(|x: i32, skip: bool| if skip { None } else { Some(((x + total) / (x - 7), [x, 40 - x])) });
    assert_eq!(pipeline::kernel(split, op!(larger::<i32>)).name(), "pipeline");
    on_devices_and_checked(&[], |device| {
        let mut x = Vec::from_iter(8..208);
        let mut found = [-1; 200];
        let launch = |x: &[i32], out: &mut [i32]| pipeline::launch(device, split, op!(larger::<i32>), x, out);
        launch(&x, &mut found)?;
        let expected =
            x.iter().map(|&x| if x % 3 == 0 { -1 } else { ((x + total) / (x - 7)).max(x).max(40 - x) });
        assert!(found.into_iter().eq(expected));
        x[150] = 7;
        let message = fault(launch(&x, &mut found));
        assert!(message.contains("by zero") && message.ends_with("item 150"), "{message}");
        Ok(())
    });
}

#[test]
fn types_constants_and_generic_helpers_cross_crates() {
    #[kernel]
    fn survey(x: &u32, out: &mut [i32; geometry::SIDES]) {
        let (p, q) = ((*x % 7) as i32 - 3, (*x / 7 % 7) as i32);
        let turn = plane::turn(Point::default(), Point { x: 2, y: 1 }, Point { x: p, y: q });
        *out = [
            if turn == Turn::Straight { 100 } else { turn as i32 },
            geometry::snapped(p * q * 5),
            geometry::inner_product([p, q, 3], [q, 4, p], |a, b| a * b + p),
            Point { x: 0.5f32, y: p as f32 }.cross(Point { x: 3.0, y: 8.0 }) as i32,
        ];
    }
    as_plain!(survey(), assorted());
}

#[test]
fn a_generic_kernel_and_its_op_can_both_come_from_another_crate() {
    on_devices_and_checked(&[], |device| {
        let mut points = converted(|x| Point { x: x as i32, y: -(x as i32) });
        let snap =
            |point: &Point<i32>| Point { x: geometry::snapped(point.x), y: geometry::snapped(point.y) };
        let expected = Vec::from_iter(points.iter().map(snap));
        geometry::displace::launch(device, op!(geometry::snapped), &mut points)?;
        assert!(points == expected);
        Ok(())
    });
}

#[test]
fn a_generic_update_finds_its_place_before_its_value() {
    #[kernel(helper)]
    fn tally<T: Number>(counts: &mut [T; 4], mut at: usize) {
        let mut next = || {
            at += 1;
            at % 4
        };
        counts[next()] += T::cast_from(next() as u32);
    }
    #[kernel]
    fn tallied(x: &u32, out: &mut [u32; 4]) {
        tally(out, *x as usize);
    }
    as_plain!(tallied(), assorted());
}
