//! Integers of 128 bits, and `Duration`.

use std::time::Duration;
use striate::prelude::*;
use striate_tests::random;

const INTEGERS: &[&str] = &["64-bit integers"];
const FLOATS: &[&str] = &["64-bit integers", "`f64`"];
const MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;

/// Pairs of numbers near the ends of each half, and of random ones of every length.
fn pairs() -> Vec<[u128; 2]> {
    let near =
        [0, 1, 3, 1 << 63, 1 << 64, 1 << 127].into_iter().flat_map(|x: u128| [x, !x, x.wrapping_sub(1)]);
    let words = random(56, 7);
    let others = (0..)
        .zip(words.chunks(4))
        .map(|(i, words)| words.iter().fold(0, |all, &word| all << 32 | u128::from(word)) >> (9 * i));
    let all = std::collections::BTreeSet::from_iter(near.chain(others));
    all.iter().flat_map(|&a| all.iter().map(move |&b| [a, b])).collect()
}

macro_rules! wide {
    ($test:ident, $ty:ident, |$a:ident, $b:ident, $divisor:ident| $($extra:expr,)*) => {
        cases! { $test, INTEGERS, pairs(),
            |x: [u128; 2]| -> $ty {
                let ($a, $b) = (x[0] as $ty, x[1] as $ty);
                let (count, $divisor) = ($b as u32 % 140, if $a.checked_div($b).is_some() { $b } else { 3 });
            }
            $a.wrapping_add($b) ^ $a.wrapping_sub($b).rotate_left(count),
            $a.wrapping_mul($b) ^ (MULTIPLIER as $ty).wrapping_neg(),
            $a / $divisor,
            $a % $divisor,
            ($a << (count % 128)) ^ (!$a >> ($b & 127)) ^ (1u8 << ($b & 7)) as $ty,
            $a.wrapping_shl(count) | $a.wrapping_shr(count).rotate_right(5),
            $a.checked_add($b).unwrap_or(77) ^ $a.saturating_add($b) >> 1,
            $a.checked_sub($b).unwrap_or(77) ^ $a.saturating_sub($b) >> 1,
            $a.checked_mul($b).unwrap_or(77) ^ $a.saturating_mul($b) >> 1,
            $a.checked_neg().unwrap_or(77) ^ $a.checked_shl(count).unwrap_or(5) ^ $a.unbounded_shr(count),
            $a.wrapping_div_euclid($b | 1),
            $a.wrapping_rem_euclid($b | 1),
            $a.wrapping_pow(count % 9),
            $a.min($b) ^ $a.abs_diff($b) as $ty ^ ($a <= $b) as $ty ^ $ty::MAX >> ($ty::BITS - 9) ^ $ty::MIN,
            ($a.leading_zeros() << 24 | $a.trailing_ones() << 16 | $a.count_zeros() << 8 | $a.checked_ilog2().unwrap_or(200)).into(),
            $a.reverse_bits() ^ $ty::from_le_bytes($b.to_be_bytes()),
            $a.midpoint($b),
            ($a as i8 as $ty) ^ ($b as u32 as $ty) << 70 ^ ($a as i64 as $ty) << 3,
            i16::try_from($a).map_or(77, |narrow| narrow as $ty) ^ u64::try_from($b).map_or(5, $ty::from),
            $ty::try_from($a as i32).unwrap_or(77) ^ [$a >> 2, $b >> 2].iter().sum::<$ty>(),
            ($a as f32).to_bits().into(),
            f32::from_bits(($b >> 5) as u32) as $ty ^ (($a as f32) as $ty) >> 1,
            match $a { 0 => 1, 1..=0xffff_ffff_ffff_ffff => 2, $ty::MAX => 3, _ => 4 },
            {
                let mut late = 1;
                late <<= count % 120;
                late += 1;
                late
            },
            $($extra,)*
        }
    };
}
wide! { methods_of_u128, u128, |a, b, divisor|
    a.div_ceil(divisor),
    a.checked_next_power_of_two().unwrap_or(77) + a.is_power_of_two() as u128,
    a.isqrt(),
    a.carrying_mul(b, a).1,
    i128::try_from(a).is_ok().into(),
}
wide! { methods_of_i128, i128, |a, b, _divisor|
    a.wrapping_abs() ^ a.signum() ^ -(b >> 1),
    a.saturating_add_unsigned(b.unsigned_abs()),
}

cases! { casts_between_128_bits_and_f64, FLOATS, pairs(),
    |x: [u128; 2]| -> u128 {
        let float = x[0] as i128 as f64 * [1.0, 2.5, 1e-20, f64::NAN][(x[1] % 4) as usize];
    }
    (x[0] as f64).to_bits().into(),
    (x[0] as i128 as f64).to_bits().into(),
    float as u128,
    float as i128 as u128,
}

const GRACE: Duration = Duration::from_millis(1500);

fn durations() -> Vec<[Duration; 2]> {
    let duration = |x: u128| Duration::new((x >> 40) as u64, x as u32 % 1_000_000_000);
    pairs().into_iter().map(|pair| pair.map(duration)).collect()
}

cases! { methods_of_durations, FLOATS, durations(),
    |x: [Duration; 2]| -> Duration {
        let [a, b] = x;
        let (small, count) = (Duration::new(a.as_secs() % 1000, b.subsec_nanos() * 3), b.subsec_micros());
    }
    a.saturating_add(b).max(GRACE),
    a.checked_sub(b).unwrap_or(Duration::MAX),
    a.abs_diff(b),
    a.saturating_mul(count),
    a.checked_div(count).unwrap_or_default(),
    (small + GRACE) * 3 - 2 * small / 7,
    [small, GRACE].iter().sum(),
    Duration::from_micros(b.as_secs()) + Duration::from_nanos(a.as_secs()) + Duration::from_millis(a.subsec_millis().into()),
    Duration::from_nanos_u128(a.as_nanos() / 3 + a.as_micros() / 3 + b.as_millis()),
    Duration::from_hours(count.into()) + Duration::from_mins(a.is_zero().into()),
    Duration::from_secs_f32(f32::from_bits(0x2f00_0000 + a.subsec_nanos() % 0x3000_0000)),
    Duration::from_secs_f64(f64::from_bits(0x3de0_0000_0000_0000 + b.as_secs() % (0x600 << 48))),
    Duration::from_secs_f64(f64::from(count % 64) / 1024.0),
    small.mul_f64(1.5) + small.div_f64(4.0),
}
