//! The kernels that the benchmarks time, and how they are timed.

pub mod kernels;
pub mod ray_tracer;
pub mod scaling;
pub mod timing;
