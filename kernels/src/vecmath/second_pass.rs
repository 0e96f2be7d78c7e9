//! The kernels that judge a plain attempt at a sum or a distance, and compute it again if that left the range of its floats.

pub use kernels::*;

#[striate::kernel]
mod kernels {
    use crate::summation::{lift, sum_in_runs};
    use crate::unbounded::Unbounded;
    use striate::prelude::*;

    const THREADS: usize = 128;

    /// The elements for each block.
    pub const TILE: usize = 64 * THREADS;

    /// What is computed. Each is made of sums of products.
    #[derive(Clone, Copy, PartialEq)]
    pub enum Measure {
        Sum,
        Dot,
        SquaredEuclidean,
        /// Of the dot product and both squared norms.
        Cosine,
    }

    impl Measure {
        /// How many sums it is made of.
        pub fn sums(self) -> usize {
            if self == Self::Cosine { 3 } else { 1 }
        }

        /// The factors of a term in one of those.
        fn factors<S: Float>(self, sum: usize, x: S, y: S) -> (S, S) {
            match self {
                Self::Sum => (x, S::ONE),
                Self::SquaredEuclidean => (x - y, x - y),
                _ => (if sum == 2 { y } else { x }, if sum == 1 { x } else { y }),
            }
        }

        /// Whether the sums of a plain attempt lost nothing to overflow or underflow.
        pub fn is_sound<S: Float>(self, [sum, first, second]: [S; 3]) -> bool {
            let is_usable = |norm: S| norm.is_finite() && Unbounded::<S>::is_far_from_underflow(norm);
            sum.is_finite() && (self != Self::Cosine || (is_usable(first) && is_usable(second)))
        }

        /// What the sums of a sound attempt stand for.
        pub fn attempted<S: Float>(self, [sum, first, second]: [S; 3]) -> [Unbounded<S>; 3] {
            let is_lifted = self == Self::Dot || self == Self::SquaredEuclidean;
            let sum = if is_lifted { sum * (S::ONE / lift::<S>()) } else { sum };
            [Unbounded::new(sum), Unbounded::new(first), Unbounded::new(second)]
        }

        /// Its value, given its sums.
        pub fn result<T: Number, S: Float>(self, [sum, first, second]: [Unbounded<S>; 3]) -> T {
            let number =
                if self == Self::Cosine { cosine_distance(sum, first, second) } else { sum.rounded() };
            let is_integer = T::cast_from(0.5f32) == T::ZERO;
            T::cast_from(if is_integer { number.round() } else { number })
        }
    }

    fn cosine_distance<S: Float>(dot: Unbounded<S>, first: Unbounded<S>, second: Unbounded<S>) -> S {
        if first.value == S::ZERO || second.value == S::ZERO {
            return if first.value == second.value { S::ZERO } else { S::ONE };
        }
        // One root makes a vector's distance from itself exactly zero. Rounding can take another cosine past ±1.
        let cosine = (dot / (first * second).sqrt()).rounded();
        S::ONE - if cosine.abs() > S::ONE { S::ONE.copysign(cosine) } else { cosine }
    }

    /// Unless the attempt is sound, totals each tile. There is a row of blocks for each sum.
    #[kernel(block = 128, items = 1)]
    pub fn total_tiles<T: Number, S: Float>(
        b: Block,
        measure: Measure,
        attempt: &[[S; 3]],
        x: &[T],
        y: &[T],
        totals: &mut [Unbounded<S>],
    ) {
        if !measure.is_sound(attempt[0]) {
            let first = b.x() * TILE;
            let mut own = Unbounded::new(S::ZERO);
            for row in 0..TILE.min(x.len() - first).div_ceil(THREADS) {
                let i = first + row * THREADS + b.thread();
                if i < x.len() {
                    let (p, q) = measure.factors(b.y(), x[i].cast::<S>(), y[i].cast::<S>());
                    own = own + Unbounded::new(p) * Unbounded::new(q);
                }
            }
            let total = b.reduce(own, |p, q| p + q);
            if b.thread() == 0 {
                totals[b.index()] = total;
            }
        }
    }

    /// Gives the result from the attempt if that is sound, and otherwise from the totals of the tiles.
    #[kernel(scalar)]
    pub fn finish<T: Number, S: Float>(
        measure: Measure,
        attempt: &[S; 3],
        totals: &[Unbounded<S>],
        out: &mut T,
    ) {
        let mut sums = measure.attempted(*attempt);
        if !measure.is_sound(*attempt) {
            let tiles = totals.len() / measure.sums();
            for (row, sum) in sums.iter_mut().enumerate().take(measure.sums()) {
                *sum = sum_in_runs(tiles, Unbounded::new(S::ZERO), |p, q| p + q, |i| totals[row * tiles + i]);
            }
        }
        *out = measure.result::<T, S>(sums);
    }
}
