//! Analyses and transformations of the IR. Those of this folder serve every device.

mod array_sharing;
mod arrays;
mod block_coordinate;
pub mod convergence;
#[cfg(feature = "syntax")]
pub mod cpu;
mod dead_code;
mod dependence;
pub mod footprint;
pub mod gpu;
mod index_ranges;
mod interval;
mod liveness;
mod merge_accesses;
mod narrow_usize;
pub mod phases;
mod ranges;
pub mod reconvergence;
pub mod settle;
mod short_circuits;
mod simplify;
mod tail_breaks;
pub mod trip_counts;
mod unit_strides;
mod unroll;
pub mod waiting;

use crate::ir::{Fault, Function, Op, ParamId, Precondition, Rewrite};

/// Runs the clean-up passes, and writes out the loops that gain from it, until there is nothing more to do.
pub fn optimize(function: Function) -> Function {
    write_out_loops(clean_up(function, unroll::Plan::new()), unroll::Limits::ANY_DEVICE)
}

fn write_out_loops(mut function: Function, limits: unroll::Limits) -> Function {
    /// What an array held may turn out to be constants, which end other loops or index other arrays.
    const MOST_PLANS: usize = 4;
    for _ in 0..MOST_PLANS {
        let plan = unroll::plan(&mut function, limits);
        if plan.is_empty() {
            break;
        }
        function = clean_up(function, plan);
    }
    function
}

fn clean_up(mut function: Function, mut plan: unroll::Plan) -> Function {
    /// Every round gives a correct function, so stopping early costs only speed.
    const MOST_ROUNDS: usize = 8;
    for _ in 0..MOST_ROUNDS {
        let mut next =
            arrays::split(simplify::Simplify::new(std::mem::take(&mut plan)).rewrite(&function), 0);
        short_circuits::thread(&mut next);
        tail_breaks::remove(&mut next);
        dead_code::remove(&mut next);
        if next == function {
            break;
        }
        function = next;
    }
    function
}

/// Puts a function in the form that back ends take, and gives its precondition if it has one.
///
/// No value is a `usize` or an `isize`, and only the fault sites that can be reached remain.
pub fn finalize(function: Function) -> (Function, Option<Precondition>) {
    let (function, precondition) = narrow_usize::narrow(&optimize(function));
    let mut function = finish(function);
    dead_code::remove_unused_sites(&mut function);
    let is_checked = function.sites.iter().any(|site| site.fault == Fault::WideIndex);
    (function, precondition.filter(|precondition| is_checked || precondition.saves_words))
}

/// The finalized function for the launches that meet a precondition. It has the sites of the `general` one.
pub fn finalize_assuming(precondition: &Precondition, general: &Function) -> Function {
    dead_code::adopt_sites(finish(precondition.assuming.clone()), general)
}

/// A finalized function for the launches in which some strides are one. It keeps its sites.
pub fn with_unit_strides(finalized: &Function, strides: &[ParamId]) -> Function {
    dead_code::adopt_sites(finish(unit_strides::assume(finalized, strides)), finalized)
}

fn finish(narrowed: Function) -> Function {
    /// An array of up to this many scalars is quicker in registers, even with a select for each.
    const SMALL_ARRAY: u64 = 8;
    let mut function = ranges::fold(optimize(narrowed));
    if !function.arrays.is_empty() {
        // A matrix unit's tiles cannot be selected between. A GPU's larger budget will make their indices constants.
        let has_tiles = function.computes(|op| matches!(op, Op::Matrix(..)));
        function = optimize(arrays::split(function, if has_tiles { 0 } else { SMALL_ARRAY }));
        // Sharing storage could make threads seem to disagree on an array that they agree on.
        if function.threads.is_none() {
            function = array_sharing::share(function);
        }
    }
    function = merge_accesses::merge(function);
    dead_code::remove_idle_stores(&mut function);
    function
}
