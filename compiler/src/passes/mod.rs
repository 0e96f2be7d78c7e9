//! Analyses and transformations of the IR.

pub mod constant_division;
pub mod counters;
mod dead_code;
mod float_remainder;
pub mod inline;
mod items;
mod liveness;
pub mod lower;
mod narrow_usize;
pub mod pressure;

mod simplify;
mod tail_breaks;
pub mod uniformity;

use crate::ir::{Function, Rewrite};

/// Runs the clean-up passes until they find nothing more to do.
pub fn optimize(mut function: Function) -> Function {
    /// Every round gives a correct function, so stopping early costs only speed.
    const MOST_ROUNDS: usize = 8;
    for _ in 0..MOST_ROUNDS {
        let mut next = simplify::Simplify::default().rewrite(&function);
        tail_breaks::remove(&mut next);
        dead_code::remove(&mut next);
        if next == function {
            break;
        }
        function = next;
    }
    function
}

/// Puts a function in the form that back ends take.
///
/// No value is a `usize`, each `&mut T` is read only by [`Op::Param`](crate::ir::Op::Param) and is
/// written only by the last statements, and only the fault sites that can be reached remain.
pub fn close(function: &Function) -> Function {
    let function = optimize(items::hold_in_variables(function));
    let mut function = optimize(narrow_usize::narrow(&function));
    dead_code::remove_unused_sites(&mut function);
    function
}
