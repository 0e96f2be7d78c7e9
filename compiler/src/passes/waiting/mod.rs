//! Finds a loop in which an item waits for another.
//!
//! No device promises that one item moves on while another loops: the two may be lanes of one gang, or the other
//! may not have started. So a loop has to be *obstruction-free*, able to end while all other items stand still. It
//! *waits* if a trip can test memory that others write, go on, and change nothing that its end depends on. A retry
//! of `compare_exchange` is no such trip, since left alone it would succeed.

mod simulation;

use super::convergence::Convergence;
use super::dependence::{Dependence, Holder, exits, written};
use super::liveness::{Liveness, StmtId};
use super::trip_counts::Counter;
use crate::ir::*;
use crate::sorted::SortedSet;

/// The memory that other items are taken to write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SharedWrites {
    /// Only atomics, since a helper's slice may be an item's own array.
    Atomics,
    /// Plain outputs and shared memory too.
    All,
}

/// The first loop that waits.
pub fn first_wait(function: &Function, shared_writes: SharedWrites) -> Option<Label> {
    let mut barriers = 0;
    let mut loops = Vec::new();
    let mut writes = SortedSet::new();
    walk(&function.body, &mut |stmt| match stmt {
        Stmt::Sync => barriers += 1,
        Stmt::Loop(label, body) => loops.push((*label, body, barriers)),
        _ => writes.extend(written(function, stmt).map(|place| (Holder::of(place), barriers))),
    });
    // An inner loop comes before the one around it, which may wait only because it does.
    loops.sort_by_key(|(_, body, _)| contains(body, &|stmt| matches!(stmt, Stmt::Loop(..))));
    let waits = |&(_, body, barriers): &(Label, &Vec<Stmt>, usize)| {
        let has_writer = |place: Place| match Holder::of(place) {
            holder @ Holder::Array(array) => function[array].shared && writes.contains(&(holder, barriers)),
            holder @ Holder::Param(_) => writes.iter().any(|(written, _)| *written == holder),
            Holder::Var(_) => false,
        };
        let is_exposed = |op: &Op| match *op {
            Op::Atomic(_, place, _) => matches!(place, Place::Element(..)) || has_writer(place),
            Op::Load(place) => {
                shared_writes == SharedWrites::All && has_writer(place) && !is_own(function, body, place)
            }
            _ => false,
        };
        waits(function, body, &is_exposed)
    };
    loops.into_iter().find(waits).map(|(label, ..)| label)
}

fn waits(function: &Function, body: &[Stmt], is_exposed: &dyn Fn(&Op) -> bool) -> bool {
    let exposed = |body: &[Stmt]| {
        let mut values = SortedSet::new();
        walk(body, &mut |stmt| match *stmt {
            Stmt::Let(value) if is_exposed(&function[value].op) => _ = values.insert(value),
            _ => {}
        });
        values
    };
    if Counter::of(function, body).is_some() || exposed(body).is_empty() {
        return false;
    }
    let dependence = Dependence::of(function, body, &exits(function, body), &[]);
    let deciding = dependence.pruned(body);
    let watched = exposed(&deciding);
    if contains(body, &|stmt| *stmt == Stmt::Sync) {
        let is_in_buffer =
            |value: &Value| matches!(function.place_of(&Stmt::Let(*value)), Some(Place::Element(..)));
        watched.iter().any(is_in_buffer) && block_stands_still(function, &body[0], &deciding)
    } else {
        !watched.is_empty() && simulation::finds_idle_trip(function, &deciding, &dependence.values, &watched)
    }
}

/// Whether a loop writes the plain place that it reads and then goes on, as one does that works on its own data.
fn is_own(function: &Function, whole: &[Stmt], read: Place) -> bool {
    let is_alike = |place: Place| {
        Holder::of(place) == Holder::of(read)
            && are_alike(function, place.operands()[0], read.operands()[0], 4)
    };
    let ways_out = exits(function, whole);
    let mut pending = vec![whole];
    while let Some(body) = pending.pop() {
        if function.falls_through(body) || exits(function, body).iter().any(|exit| !ways_out.contains(exit)) {
            if body.iter().any(|stmt| written(function, stmt).is_some_and(is_alike)) {
                return true;
            }
            pending.extend(body.iter().flat_map(Stmt::bodies).map(Vec::as_slice));
        }
    }
    false
}

/// Whether two values are written the same way, looking at most `depth` operations back.
fn are_alike(function: &Function, a: Value, b: Value, depth: u32) -> bool {
    match (&function[a].op, &function[b].op) {
        _ if a == b => true,
        (Op::Load(first @ Place::Var(_)), Op::Load(second)) => first == second,
        (Op::Apply(first, ours), Op::Apply(second, theirs)) if first == second && depth > 0 => {
            ours.iter().zip(theirs).all(|(&a, &b)| are_alike(function, a, b, depth - 1))
        }
        _ => false,
    }
}

/// A block runs a loop with barriers as one, and any of its threads may do the work. So it waits only if none can
/// leave anything for the next trip, which starts at `head`.
fn block_stands_still(function: &Function, head: &Stmt, deciding: &[Stmt]) -> bool {
    let head = StmtId::of(head);
    let live = Liveness::at(function, [head].into_iter());
    let convergence = Convergence::of(function);
    // The cells of a `reduce` are written before they are read.
    let is_scratch = |array: ArrayId| {
        let is_read_there =
            |value: Value| matches!(function[value].op, Op::Load(Place::Cell(from, _)) if from == array);
        function.computes(|op| matches!(op, Op::Apply(Prim::Agreed, of) if is_read_there(of[0])))
    };
    // Trying one lock again leaves it as it was.
    let tries_a_lock = |stmt: &Stmt, index: Value| {
        let &Stmt::Let(value) = stmt else { return false };
        let Op::Atomic(Atomic::Swap | Atomic::CompareExchange | Atomic::Or, _, operands) =
            &function[value].op
        else {
            return false;
        };
        !convergence.differs(index) && operands.iter().all(|&operand| function.constant(operand).is_some())
    };
    !contains(deciding, &|stmt| match written(function, stmt) {
        Some(Place::Var(var)) => live[&head].contains(&var),
        Some(Place::Cell(array, _)) => !is_scratch(array),
        Some(Place::Element(_, index, _)) => !tries_a_lock(stmt, index),
        Some(Place::Argument(..)) | None => false,
    })
}
