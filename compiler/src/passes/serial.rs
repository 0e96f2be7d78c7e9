//! Finds the kernels that SIMD lanes would only slow down.

use super::uniformity::{Shape::*, Uniformity};
use crate::ir::*;

/// The operations that lanes must save for each access that is made a lane at a time, to pay for unpacking them.
const WORTH_UNPACKING: usize = 4;

/// What takes most of an item's time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Scattering, or atomics. Neither is any quicker in a gang.
    Serial,
    /// Gathering, which only some processors do more quickly in a gang.
    Gathers,
    /// Anything else.
    Parallel,
}

/// Weighs a kernel's statements.
pub fn main_work(function: &Function, uniformity: &Uniformity) -> Work {
    let (mut serial, mut gathers, mut parallel, mut is_open) = (0, 0, 0, function.threads.is_some());
    walk(&function.body, &mut |stmt| match *stmt {
        Stmt::Store(Place::Element(_, index, _), _) if uniformity.value(index) == Varying => serial += 1,
        Stmt::Let(value) if uniformity.value(value) == Varying => match function[value].op {
            Op::Atomic(..) => serial += 1,
            Op::Load(Place::Element(_, index, _)) if uniformity.value(index) == Varying => gathers += 1,
            Op::Apply(..) => parallel += 1,
            _ => {}
        },
        Stmt::Loop(..) | Stmt::Call(..) => is_open = true,
        _ => {}
    });
    match is_open {
        false if parallel < WORTH_UNPACKING * serial => Work::Serial,
        false if parallel < WORTH_UNPACKING * serial + 2 * gathers => Work::Gathers,
        _ => Work::Parallel,
    }
}
