//! The kernel library, on every device.

#![forbid(unsafe_code)]

mod applications;
mod arrays;
mod embeddings;
mod expressions;
mod futures;
mod history;
mod layers;
mod lineage;
mod lineage_text;
mod nary;
mod numerics;
mod products;
mod random;
mod recycling;
#[cfg(target_os = "linux")]
mod simulated;
mod tensors;
mod tuning;
mod vecmath;

use striate::Error;

/// Whether numbers print alike, which tells zeros apart and takes NaN as equal to NaN.
fn alike<T: std::fmt::Debug>(found: &[T], expected: &[T]) -> bool {
    format!("{found:?}") == format!("{expected:?}")
}

/// The error of a call that must have been refused, in words that include these.
#[track_caller]
fn refused<T>(result: striate::Result<T>, words: &[&str]) -> Error {
    let error = result.err().expect("it was not refused");
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
    error
}
