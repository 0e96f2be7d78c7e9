//! Sentence embeddings with sentence-transformers/all-MiniLM-L6-v2, on any device.

#![forbid(unsafe_code)]

mod files;
mod model;

pub use files::load;
pub use model::{Config, Model, Weights};
