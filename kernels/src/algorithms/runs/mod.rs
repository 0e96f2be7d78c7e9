//! Runs of equal neighbours: one element for each, their lengths, and the runs again from those.

pub mod decode;
pub mod encode;
pub mod unique;
