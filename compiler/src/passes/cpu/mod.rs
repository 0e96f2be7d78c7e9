//! The passes that make SIMD code. Only the macro runs them, so a program does not contain them.

pub mod access;
pub mod affine;
pub mod constant_division;
pub mod cost;
pub mod counters;
pub mod hoisting;
pub mod in_place;
pub mod inductions;
pub mod interior;
pub mod lane_width;
pub mod loop_guards;
pub mod offsets;
pub mod planes;
pub mod register_pressure;
pub mod row_pitches;
pub mod short_lanes;
pub mod uniformity;
pub mod vector_loops;
