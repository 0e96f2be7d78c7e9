//! How many steps a history has, known without walking it.
//!
//! To add up the inputs' lengths counts a shared step once for each path to it, which in `x = x * x` doubles at every turn.
//! Depth is no measure either, since a shallow graph may be wide. So beside that sum there is a sample of the steps, which is
//! the same however often a step is reached (*linear counting*): now and then a step sets a random bit, and it has those of
//! its inputs too.

use super::Operation;
use super::tracing::history_limit;
use crate::random::Philox;
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How many steps are sampled, on average, in a history of the greatest length.
const SAMPLED: u64 = 128;

/// How many of the 128 bits those are likely to set: 128 × (1 − 1/e).
const FULL: u32 = 81;

/// A name takes about as much memory as a step for each so many of its bytes.
const STEP_BYTES: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Length {
    /// The steps, with each counted as often as it is reached.
    at_most: u32,
    sample: [u32; 4],
}

impl Length {
    /// That of a new step, given those of its inputs.
    pub fn of(operation: &Operation, inputs: impl ExactSizeIterator<Item = Self>) -> Self {
        let own = match operation {
            Operation::Scalar(_) => 0,
            Operation::Input(name, _) => 1 + name.as_str().len() / STEP_BYTES,
            _ => inputs.len().saturating_sub(1).max(1),
        };
        inputs.fold(
            Self { at_most: own.try_into().unwrap_or(u32::MAX), sample: sample(own) },
            |sum, input| Self {
                at_most: sum.at_most.saturating_add(input.at_most),
                sample: std::array::from_fn(|word| sum.sample[word] | input.sample[word]),
            },
        )
    }

    /// Whether it seems to be more than `limit`. With no shared steps, it then is.
    pub fn exceeds(self, limit: usize) -> bool {
        let bits: u32 = self.sample.iter().map(|word| word.count_ones()).sum();
        // A limit below the size of the sample leaves no choice but to count shared steps again.
        self.at_most as usize > limit && (bits >= FULL || (limit as u64) < SAMPLED)
    }
}

/// The bits that so many new steps set.
fn sample(steps: usize) -> [u32; 4] {
    static THREADS: AtomicU64 = AtomicU64::new(0);
    thread_local! {
        /// The seed is fixed, so a program with one thread cuts its histories at the same steps in every run.
        static RANDOM: RefCell<Philox> = RefCell::new(Philox::new(0, THREADS.fetch_add(1, Relaxed)));
    }
    let mut bits = [0; 4];
    RANDOM.with_borrow_mut(|random| {
        for _ in 0..steps {
            let number = u64::from(random.next_u32()) << 32 | u64::from(random.next_u32());
            let bit = number % (history_limit() as u64).max(SAMPLED);
            if bit < SAMPLED {
                bits[bit as usize / 32] |= 1 << (bit % 32);
            }
        }
    });
    bits
}
