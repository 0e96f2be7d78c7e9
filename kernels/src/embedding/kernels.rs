//! The layer's two kernels. Each is launched over the table's columns and some rows.

pub use layer::*;

#[striate::kernel]
mod layer {
    use striate::prelude::*;

    /// The id of a row past the end of its example.
    pub const PADDING: u32 = u32::MAX;

    pub fn gather<T: Float>(t: Thread, padding: T, ids: &[u32], table: &[T], out: &mut T) {
        let id = ids[t.y()];
        *out = if id == PADDING { padding } else { table[id as usize * t.width() + t.x()] };
    }

    #[derive(Clone, Copy, Debug)]
    pub enum Method {
        Sgd,
        Momentum,
        Nesterov,
        Adagrad,
        Adadelta,
        RmsProp,
        Adam,
    }

    #[derive(Clone, Copy, Debug)]
    pub struct Rule<T: Float> {
        pub rate: T,
        pub decays: [T; 2],
        pub epsilon: T,
        pub method: Method,
    }

    /// A row of the table that a batch used.
    #[derive(Clone, Copy)]
    pub struct Touched<T: Float> {
        /// What Adam divides its two means by.
        pub biases: [T; 2],
        pub id: u32,
        /// Where its rows of the batch are listed.
        pub start: u32,
        pub end: u32,
        /// What their sum is divided by.
        pub examples: u32,
    }

    /// Moves a running mean towards a value, and gives it.
    fn towards<T: Float>(mean: &mut T, decay: T, value: T) -> T {
        *mean = decay * *mean + (T::ONE - decay) * value;
        *mean
    }

    /// Each item has one entry of the table to itself, so nothing need be atomic.
    pub fn update<T: Float>(
        t: Thread,
        rule: Rule<T>,
        touched: &[Touched<T>],
        rows: &[u32],
        gradient: &[T],
        table: &mut [T],
        first: &mut [T],
        second: &mut [T],
    ) {
        let (own, mut sum) = (touched[t.y()], T::ZERO);
        for listed in own.start..own.end {
            sum += gradient[rows[listed as usize] as usize * t.width() + t.x()];
        }
        let (g, i) = (sum / T::cast_from(own.examples), own.id as usize * t.width() + t.x());
        let Rule { rate, decays: [decay, second_decay], epsilon, method } = rule;
        let step = match method {
            Method::Sgd => g,
            Method::Momentum | Method::Nesterov => {
                let velocity = decay * first[i] + g;
                first[i] = velocity;
                if matches!(method, Method::Momentum) { velocity } else { g + decay * velocity }
            }
            Method::Adagrad => {
                first[i] += g * g;
                g / (first[i].sqrt() + epsilon)
            }
            Method::Adadelta => {
                let step = (second[i] + epsilon).sqrt()
                    / (towards(&mut first[i], decay, g * g) + epsilon).sqrt()
                    * g;
                towards(&mut second[i], decay, step * step);
                step
            }
            Method::RmsProp => g / (towards(&mut first[i], decay, g * g).sqrt() + epsilon),
            Method::Adam => {
                let mean = towards(&mut first[i], decay, g) / own.biases[0];
                mean / ((towards(&mut second[i], second_decay, g * g) / own.biases[1]).sqrt() + epsilon)
            }
        };
        table[i] -= rate * step;
    }
}
