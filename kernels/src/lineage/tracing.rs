//! Whether a thread's results remember how they were made, and the lineages of those that are plain numbers.

use super::Lineage;
use std::cell::Cell;
use striate::{Error, Result};

thread_local! {
    static IS_TRACING: Cell<bool> = const { Cell::new(true) };
    /// Within `of_scalar`, the lineage of the latest number.
    static LATEST: Cell<Option<Option<Lineage>>> = const { Cell::new(None) };
}

/// Turns tracing on or off for this thread, and gives what it was. It starts on.
///
/// While it is off, each result is a new unnamed input, so a long loop holds no more memory than its arrays.
pub fn set_tracing(on: bool) -> bool {
    IS_TRACING.replace(on)
}

/// The lineage that a result is to have.
pub(crate) fn kept(lineage: Lineage) -> Result<Lineage> {
    if IS_TRACING.get() { Ok(lineage) } else { Lineage::unnamed(lineage.kind(), lineage.shape()) }
}

/// Runs `compute`, and gives with its result the lineage of the last number that `array` or `nary` gave it.
///
/// ```
/// use striate_kernels::{array::Vector, lineage};
///
/// let x = Vector::from_slice(&striate::Device::cpu(), &[3, 4])?;
/// let (norm, lineage) = lineage::of_scalar(|| x.dot(&x))?;
/// assert_eq!((norm, lineage.operation()), (25, "dot"));
/// # striate::Result::<()>::Ok(())
/// ```
pub fn of_scalar<R>(compute: impl FnOnce() -> Result<R>) -> Result<(R, Lineage)> {
    let outer = LATEST.replace(Some(None));
    let result = compute();
    let latest = LATEST.take().flatten();
    LATEST.set(outer.map(|earlier| latest.clone().or(earlier)));
    let none = || Error::invalid_argument("`of_scalar` was given a closure that computes no number");
    Ok((result?, latest.ok_or_else(none)?))
}

pub(crate) fn note_scalar(lineage: &Lineage) {
    LATEST.set(LATEST.take().map(|_| Some(lineage.clone())));
}
