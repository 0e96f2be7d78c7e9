//! The conformance suite: on every device, a launch gives what the plain function gives.

#![forbid(unsafe_code)]

mod buffers;
mod control_flow;
mod devices;
mod faults;
mod floats;
mod helpers;
mod inference;
mod integers;
mod iterators;
mod launch;
mod matching;
mod shapes;
#[cfg(target_os = "linux")]
mod simulated;
mod slices;
mod usize_width;
