//! Cooperating threads, atomics, and the algorithms that are built on them, on every device.

#![forbid(unsafe_code)]

mod algorithms;
mod applications;
mod atomics;
mod barriers;
mod collectives;
mod exact_floats;
mod mistakes;
#[cfg(target_os = "linux")]
mod simulated;
