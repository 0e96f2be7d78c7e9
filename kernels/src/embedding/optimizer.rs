//! The rules by which a gradient changes a table.

use super::kernels::{Method, Rule};
use striate::{Error, Float, Result};

/// How a [`Lookup`](super::Lookup) learns. Each has PyTorch's formula and default `epsilon`, and sees a row only when it is used.
///
/// `rate` is the learning rate. A `momentum` or `decay` is from 0 up to but not including 1.
#[derive(Clone, Copy, Debug)]
pub struct Optimizer<T: Float>(pub(super) Rule<T>);

impl<T: Float> Optimizer<T> {
    fn new(method: Method, rate: T, decays: [T; 2], epsilon: f64) -> Self {
        Self(Rule { method, rate, decays, epsilon: T::cast_from(epsilon) })
    }

    /// Plain gradient descent.
    pub fn sgd(rate: T) -> Self {
        Self::new(Method::Sgd, rate, [T::ZERO; 2], 1e-8)
    }

    /// Descent along a velocity, which is `momentum` times the last one plus the gradient.
    pub fn momentum(rate: T, momentum: T) -> Self {
        Self::new(Method::Momentum, rate, [momentum, T::ZERO], 1e-8)
    }

    /// The same, looking one step ahead.
    pub fn nesterov(rate: T, momentum: T) -> Self {
        Self::new(Method::Nesterov, rate, [momentum, T::ZERO], 1e-8)
    }

    /// Divides by the root of the sum of all squared gradients. `epsilon` is 10⁻¹⁰.
    pub fn adagrad(rate: T) -> Self {
        Self::new(Method::Adagrad, rate, [T::ZERO; 2], 1e-10)
    }

    /// Scales by the ratio of recent steps to recent gradients. `rate` is usually 1, and `decay` 0.9; `epsilon` is 10⁻⁶.
    pub fn adadelta(rate: T, decay: T) -> Self {
        Self::new(Method::Adadelta, rate, [decay, T::ZERO], 1e-6)
    }

    /// Divides by the root of a running mean of squared gradients. `decay` is usually 0.99; `epsilon` is 10⁻⁸.
    pub fn rmsprop(rate: T, decay: T) -> Self {
        Self::new(Method::RmsProp, rate, [decay, T::ZERO], 1e-8)
    }

    /// Running means of the gradient and of its square, which usually decay by 0.9 and 0.999. `epsilon` is 10⁻⁸.
    ///
    /// Their bias is corrected by the number of times that each row has been updated.
    pub fn adam(rate: T, first_decay: T, second_decay: T) -> Self {
        Self::new(Method::Adam, rate, [first_decay, second_decay], 1e-8)
    }

    /// Sets the small positive number that keeps a divisor from being zero.
    #[must_use]
    pub fn epsilon(self, epsilon: T) -> Self {
        Self(Rule { epsilon, ..self.0 })
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Rule { rate, decays, epsilon, .. } = self.0;
        let problem = if !(T::ZERO..T::INFINITY).contains(&rate) {
            format!("a learning rate must be finite and not negative, and this is {rate}")
        } else if let Some(decay) = decays.iter().find(|decay| !(T::ZERO..T::ONE).contains(decay)) {
            format!("a momentum or decay must be at least 0 and less than 1, and this is {decay}")
        } else if !(T::MIN_POSITIVE..T::INFINITY).contains(&epsilon) {
            format!("epsilon must be finite and positive, and this is {epsilon}")
        } else {
            return Ok(());
        };
        Err(Error::invalid_argument(problem))
    }

    /// How many numbers it remembers for each entry.
    pub(super) fn moments(&self) -> usize {
        match self.0.method {
            Method::Sgd => 0,
            Method::Momentum | Method::Nesterov | Method::Adagrad | Method::RmsProp => 1,
            Method::Adadelta | Method::Adam => 2,
        }
    }

    pub(super) fn counts_updates(&self) -> bool {
        matches!(self.0.method, Method::Adam)
    }

    /// By what factors the running mean and the root mean square fall short, in the update after so many.
    pub(super) fn biases(&self, updates: u32) -> [T; 2] {
        // Taken from 1, a power of a decay near 1 would lose its digits.
        let bias = |decay: T| -(decay.cast::<f64>().ln() * (f64::from(updates) + 1.0)).exp_m1();
        [bias(self.0.decays[0]), bias(self.0.decays[1]).sqrt()].map(T::cast_from)
    }
}
