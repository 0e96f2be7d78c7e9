//! Where WGSL, SPIR-V or PTX would do something other than Rust does, if left to itself.

use striate::half::{bf16, f16};
use striate::prelude::*;
use striate_tests::*;

#[test]
fn sums_that_cancel_on_paper_are_computed_as_written() {
    #[kernel]
    fn fragile(x: &f32, out: &mut [f32; 3]) {
        let (mut sum, mut lost) = (1e8f32, 0.0);
        for _ in 0..8 {
            let term = *x - lost;
            let next = sum + term;
            (lost, sum) = ((next - sum) - term, next);
        }
        *out = [(*x + 12_582_912.0) - 12_582_912.0, *x * 1e-44 * 1e38, sum];
    }
    let x = Vec::from_iter((1..200).map(|i| i as f32 * 0.3));
    for device in devices().into_iter().chain([checked()]) {
        let mut found = vec![[0.0; 3]; x.len()];
        fragile::launch(&device, &x, &mut found).unwrap();
        for (x, found) in x.iter().zip(found) {
            let mut expected = [0.0; 3];
            fragile(x, &mut expected);
            // The product is subnormal half way.
            if !exact(&device) && found[1] == 0.0 {
                expected[1] = 0.0;
            }
            assert_eq!(found, expected, "{x} on {}", device.spec());
        }
    }
}

/// Range reduction and scaling are made of such sums. A driver's own functions would fail here too: near
/// a zero of `sin` or `ln` they keep no correct digit, and `tanh` of a large number is ∞ / ∞.
#[test]
fn no_driver_folds_or_replaces_the_math_functions() {
    #[kernel]
    fn delicate(x: &[f32; 4], out: &mut [f32; 4]) {
        *out = [x[0].sin(), x[1].exp(), x[2].ln(), x[3].tanh()];
    }
    let pi = std::f32::consts::PI;
    let x = [[pi, 88.7, 1.000_001, 100.0], [100.0 * pi, -87.0, 0.999_999, -100.0], [1e9, 0.4, 3e38, 1e-6]]
        .repeat(50);
    on_devices_and_checked(&[], |device| {
        let mut found = vec![[0.0; 4]; x.len()];
        delicate::launch(device, &x, &mut found)?;
        for (x, found) in x.iter().zip(found) {
            let mut expected = [0.0; 4];
            delicate(x, &mut expected);
            let close = |(p, q): (&f32, f32)| (p - q).abs() <= 1e-5 * q.abs();
            assert!(found.iter().zip(expected).all(close), "{x:?}: {found:?}, not {expected:?}");
        }
        Ok(())
    });
}

#[test]
fn a_round_trip_through_a_half_is_not_folded_away() {
    #[kernel]
    fn quantise(x: &f32, out: &mut [f32; 2]) {
        *out = [f16::from_f32(*x).to_f32(), bf16::from_f32(*x).to_f32()];
    }
    check!(quantise, [2049.0, 2051.0, 65_519.0, -65_520.0]
        => [[2048.0, 2048.0], [2052.0, 2048.0], [65_504.0, 65_536.0], [f32::NEG_INFINITY, -65_536.0]]);
}

#[test]
fn a_local_array_is_fresh_in_each_iteration_and_indexed_after_its_value() {
    #[kernel]
    fn take(counter: &mut usize) -> usize {
        *counter += 1;
        *counter % 4
    }
    #[kernel]
    fn scratch(x: &u32, out: &mut [u32; 4]) {
        let mut counter = *x as usize;
        for round in 0..=*x % 3 {
            let mut fresh = [0; 4];
            fresh[take(&mut counter)] = take(&mut counter) as u32 + 10;
            fresh[take(&mut counter)] += take(&mut counter) as u32 + round;
            out[take(&mut counter)] += fresh.iter().fold(0, |sum, value| 20 * sum + value);
        }
    }
    as_plain!(scratch(), assorted());
}

#[test]
fn constants_that_a_shader_compiler_would_refuse_work_or_fault() {
    #[kernel]
    #[allow(unconditional_panic, arithmetic_overflow, reason = "the constants are the case")]
    fn refused(x: &u32, out: &mut [u32; 2]) {
        let (zero, past, small) = (0, 3, [*x; 3]);
        let (most, infinity) = (f32::MAX, f32::INFINITY);
        out[0] = match *x {
            0 => *x / zero,
            1 => 7 % zero,
            2 => (i32::MIN / (zero as i32 - 1)) as u32,
            3 => small[past],
            4 => out[past],
            5 => u32::MAX + past as u32,
            6 => (i32::MIN * -3) as u32 ^ (*x << 33),
            7 => most.to_bits() ^ (most * 2.0).to_bits(),
            8 => (-infinity).to_bits() ^ (infinity * zero as f32).is_nan() as u32,
            _ => (1.0 / zero as f32) as u32,
        };
    }
    on_every_device(|device| {
        let mut x = [5, 6, 7, 8, 9].repeat(20);
        let mut found = [[0; 2]; 100];
        refused::launch(device, &x, &mut found)?;
        for (x, found) in x.iter().zip(found) {
            let mut expected = [0; 2];
            refused(x, &mut expected);
            assert_eq!(found, expected, "case {x}");
        }
        for (case, words) in (0..).zip(["zero", "zero", "overflow", "out of bounds", "out of bounds"]) {
            x[58] = case;
            let message = fault(refused::launch(device, &x, &mut found));
            assert!(message.contains(words) && message.ends_with("item 58"), "{message}");
        }
        Ok(())
    });
}

#[test]
fn narrow_elements_with_reserved_names_leave_their_neighbours_alone() {
    #[kernel]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Texture {
        target: u8,
        filter: [i8; 3],
        größe: u8,
    }
    #[kernel]
    fn touch(t: Thread, set: &mut [Texture], sampler: &mut f16) {
        let (i, uniform) = (t.index(), &mut set[t.count() - 1 - t.index()]);
        match i % 3 {
            0 => uniform.target = i as u8,
            1 => uniform.filter[i / 3 % 3] = -1,
            _ => (uniform.größe, *sampler) = (uniform.target, f16::ONE),
        }
    }
    on_devices_and_checked(&[], |device| {
        for (start, len) in [(1, 1), (2, 7), (3, 1001)] {
            let texture = Texture { target: 1, filter: [2, 3, 4], größe: 5 };
            let mut found = (vec![texture; len + 6], vec![f16::MAX; len + 6]);
            let mut expected = found.clone();
            let part = start..start + len;
            touch::launch(device, &mut found.0[part.clone()], &mut found.1[part.clone()])?;
            (0..len).for_each(|i| {
                touch(Thread::new(i, len), &mut expected.0[part.clone()], &mut expected.1[start + i])
            });
            assert!(found == expected, "{len} from {start}");
        }
        Ok(())
    });
}
