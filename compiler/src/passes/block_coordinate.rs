//! Recognises `thread() % N` and `thread() / N`, by which a kernel lays its block out in rows.

use crate::ir::{Prim::*, *};

/// The lanes of the narrowest gang on the widest level. A shorter row would hold no gang there.
pub(super) const FEWEST_LANES: i128 = 16;

/// A thread's place in a row of its block, or the number of that row.
#[cfg_attr(not(feature = "syntax"), expect(dead_code, reason = "only the CPU's passes read the fields"))]
pub(super) struct BlockCoordinate {
    pub is_column: bool,
    /// The most lanes that never straddle two rows. Gangs start at multiples of their length, so that must divide the row's.
    pub lanes: u32,
}

impl BlockCoordinate {
    pub fn of(function: &Function, value: Value) -> Option<Self> {
        let (prim, &[thread, by]) = function.applied(value)? else { return None };
        let by = function.constant(by).filter(|_| function[thread].op == Op::Thread(Query::Member))?.int();
        let (is_column, row) = match prim {
            Rem => (true, by),
            And if (by + 1).count_ones() == 1 => (true, by + 1),
            Div => (false, by),
            Shr => (false, 1 << by.min(31)),
            _ => return None,
        };
        (row > 0 && row % FEWEST_LANES == 0)
            .then(|| Self { is_column, lanes: 1 << row.trailing_zeros().min(10) })
    }
}
