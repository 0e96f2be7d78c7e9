//! The passes that make code for GPUs. [`lower`] runs most of them.

pub mod barrier_tail;
pub(crate) mod byte_dots;
mod deferred_faults;
pub(crate) mod fault_values;
mod faulted_threads;
mod float_atomics;
mod float_remainder;
pub mod guarding;
mod halves;
pub mod lower;
pub mod placement;
mod polling;
