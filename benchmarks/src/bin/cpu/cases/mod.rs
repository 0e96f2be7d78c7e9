//! Each kernel's data, and its three implementations.

mod data;
mod divergent;
mod indexed;
mod math;
mod plain;
mod products;
mod rows;
mod stencils;
mod streams;

use crate::contest::{Contest, Row};
use anyhow::Result;
pub use divergent::{LIMIT, PICTURE};

/// A name, and the function that runs the contest.
pub type Case = (&'static str, fn(&Contest) -> Result<Row>);

pub const ALL: [Case; 30] = [
    ("saxpy", streams::run_saxpy),
    ("hash", streams::run_hash),
    ("silu", math::run_silu),
    ("black_scholes", math::run_black_scholes),
    ("mandelbrot", divergent::run_mandelbrot),
    ("ray_tracer", divergent::run_ray_tracer),
    ("curvature", stencils::run_curvature),
    ("stencil", stencils::run_stencil),
    ("lookup", indexed::run_lookup),
    ("permute", indexed::run_permute),
    ("convolve", stencils::run_convolve),
    ("bounce", streams::run_bounce),
    ("blend", streams::run_blend),
    ("lorenz", math::run_lorenz),
    ("potential", math::run_potential),
    // The rest are naive on Striate's side, and tuned on ISPC's.
    ("box_filter", stencils::run_box_filter),
    ("life", stencils::run_life),
    ("heat", stencils::run_heat),
    ("periodic", stencils::run_periodic),
    ("blur", stencils::run_blur),
    ("rgb_to_grey", indexed::run_rgb_to_grey),
    ("downsample", indexed::run_downsample),
    ("row_max", rows::run_row_max),
    ("row_abs_sum", rows::run_row_abs_sum),
    ("matrix_vector", rows::run_matrix_vector),
    ("scale_row", rows::run_scale_row),
    ("merge_lists", divergent::run_merge_lists),
    ("binomial_tree", math::run_binomial_tree),
    ("nested_product", products::run_nested_product),
    ("tiled_product", products::run_tiled_product),
];
