//! The two precisions, and the arguments that are tried in each.

use std::f64::consts::{FRAC_PI_2, LN_2, SQRT_2};

use fastrand::Rng;

use crate::functions::{Function, Launch};

/// `f32` or `f64`.
pub trait Float: Copy + Default + Into<f64> + Send + Sync {
    /// The type's name.
    const NAME: &str;
    /// The bits of its significand.
    const DIGITS: i32;
    /// The exponent of the first power of two that overflows.
    const OVERFLOW: i32;
    /// The largest finite number.
    const MAX: f64;
    /// The smallest normal number.
    const MIN_NORMAL: f64;
    /// How many random arguments a function gets. A true value for `f64` is slow to compute.
    const SAMPLES: usize;

    /// The nearest number of this type.
    fn round(x: f64) -> Self;
    /// The number that is `steps` places further from zero.
    fn step(self, steps: i32) -> Self;
    /// The function's kernel for this type.
    fn kernel(function: &Function) -> Launch<Self>;
}

/// Implements [`Float`].
macro_rules! float {
    ($float:ident, $kernel:ident, $samples:literal) => {
        impl Float for $float {
            const NAME: &str = stringify!($float);
            const DIGITS: i32 = $float::MANTISSA_DIGITS as i32;
            const OVERFLOW: i32 = $float::MAX_EXP;
            const MAX: f64 = $float::MAX as f64;
            const MIN_NORMAL: f64 = $float::MIN_POSITIVE as f64;
            const SAMPLES: usize = $samples;

            fn round(x: f64) -> Self {
                x as $float
            }

            fn step(self, steps: i32) -> Self {
                let moved = $float::from_bits(self.to_bits().wrapping_add_signed(steps.into()));
                // A step past infinity gives a signalling NaN, on which C libraries differ.
                if moved.is_nan() { $float::NAN } else { moved }
            }

            fn kernel(function: &Function) -> Launch<Self> {
                function.$kernel
            }
        }
    };
}

float!(f32, single, 2_000_000);
float!(f64, double, 100_000);

/// The first and the second arguments to try. They are the same on every run.
pub fn arguments<T: Float>(function: &Function) -> (Vec<T>, Vec<T>) {
    let mut rng = Rng::with_seed(1);
    let edges = edges::<T>();
    let one = T::round(1.0);
    let mut pairs: Vec<(T, T)> = if function.binary {
        edges.iter().flat_map(|&x| edges.iter().map(move |&y| (x, y))).collect()
    } else {
        let multiples = (1..5000).map(|n| T::round(f64::from(n) * FRAC_PI_2));
        let neighbours = edges.iter().flat_map(|&x| (-8..=8).map(move |steps| x.step(steps)));
        neighbours.chain(multiples).map(|x| (x, one)).collect()
    };
    for i in 0..T::SAMPLES {
        let x = random::<T>(&mut rng);
        let y = match function.name {
            // Few random pairs have a power that is in range, and a negative base needs a whole exponent.
            "powf" if i % 4 != 0 => {
                let y = within(&mut rng, f64::from(T::OVERFLOW + T::DIGITS)) / x.into().abs().log2();
                T::round(if x.into() < 0.0 { y.round() } else { y })
            }
            "hypot" | "atan2" if i % 2 != 0 => T::round(x.into() * within(&mut rng, 4.0)),
            _ if function.binary => random(&mut rng),
            _ => one,
        };
        pairs.push((x, y));
    }
    pairs.into_iter().unzip()
}

/// Special values, and where results overflow or underflow or are hardest to reduce.
fn edges<T: Float>() -> Vec<T> {
    let limits = [T::OVERFLOW, T::OVERFLOW + 1, T::OVERFLOW - 2, T::OVERFLOW + T::DIGITS - 2].map(f64::from);
    let extremes = [T::default().step(1).into(), T::MIN_NORMAL, T::MAX, f64::INFINITY, f64::NAN];
    let small = [0.0, 0.5, 1.0, SQRT_2, 2.0, 2.5, 3.0, 10.0];
    // The `f32` and the `f64` that are nearest to a multiple of π/2.
    let angles = [libm::scalbn(16_367_173.0, 72), libm::scalbn(6_381_956_970_095_103.0, 797)];
    let all = [&limits[..], &limits.map(|e| e * LN_2), &extremes, &small, &angles].concat();
    all.into_iter().flat_map(|x| [T::round(x), T::round(-x)]).collect()
}

/// A number between `-reach` and `reach`.
fn within(rng: &mut Rng, reach: f64) -> f64 {
    // `Rng::f64` leaves the last bits of a small number empty, which would hide rounding errors.
    rng.i64(..) as f64 / i64::MAX as f64 * reach
}

/// A number from one of the ranges where errors have different causes.
fn random<T: Float>(rng: &mut Rng) -> T {
    let exponents = f64::from(T::OVERFLOW + T::DIGITS);
    T::round(match rng.u8(..8) {
        0 | 1 => libm::scalbn(within(rng, 2.0), rng.i32(3 - T::OVERFLOW - T::DIGITS..T::OVERFLOW)),
        2 => within(rng, 1.0),
        3 => within(rng, 4.0),
        4 => libm::scalbn(within(rng, 1.0), rng.i32(-30..30)),
        5 => within(rng, exponents),
        6 => (1.0 + libm::scalbn(within(rng, 1.0), -rng.i32(0..T::DIGITS))).copysign(within(rng, 1.0) + 0.5),
        _ => (rng.f64() * 24.0).exp2().round() * FRAC_PI_2,
    })
}
