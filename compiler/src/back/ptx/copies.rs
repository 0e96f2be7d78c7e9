//! Finds the copies from an input to shared memory that can be `cp.async`, and keeps track of those that are under way.
//!
//! A thread waits for them before anything could tell: a barrier, another use of their cells, or a jump.

use super::vectors::{self, Access, Memory, Vector};
use crate::back::vectors::WIDEST;
use crate::ir::*;
use std::collections::HashMap;

/// A vector of loads, and the vector of stores that is the only use of their values.
pub(super) struct Copy {
    pub loads: Vector,
    pub stores: Vector,
}

/// Those among a body's own statements. `uses` counts the function's uses of each value.
pub(super) fn find(function: &Function, body: &[Stmt], uses: &HashMap<Value, u32>) -> Vec<Copy> {
    let vectors = vectors::find(function, body);
    let access = |vector: &Vector| Access::of(function, &body[vector[0]]);
    let is_from_input = |vector: &&Vector| {
        access(vector).is_some_and(|first| {
            matches!(first.memory, Memory::Buffer(buffer) if function[buffer].kind == ParamKind::Slice)
                && first.size * vector.len() as u32 == WIDEST
        })
    };
    let is_to_shared =
        |vector: &&Vector| access(vector).is_some_and(|it| matches!(it.memory, Memory::Shared(_)));
    let moves = |(&load, &store): (&usize, &usize)| {
        matches!((&body[load], &body[store]), (Stmt::Let(loaded), Stmt::Store(_, stored))
            if loaded == stored && uses[loaded] == 1)
    };
    let copy = |loads: &Vector| {
        let mut candidates = vectors.iter().filter(is_to_shared);
        let stores = candidates.find(|it| it.len() == loads.len() && loads.iter().zip(*it).all(moves))?;
        Some(Copy { loads: loads.clone(), stores: stores.clone() })
    };
    vectors.iter().filter(is_from_input).filter_map(copy).collect()
}

pub(super) fn count_uses(function: &Function) -> HashMap<Value, u32> {
    let mut uses = HashMap::new();
    walk(&function.body, &mut |stmt| {
        stmt.operands(function).into_iter().for_each(|value| *uses.entry(value).or_default() += 1);
    });
    uses
}

/// The first store of each copy that may not have landed.
#[derive(Clone, Default)]
pub(super) struct InFlight(pub Vec<Access>);

impl InFlight {
    /// Takes in those of another path.
    pub fn join(&mut self, mut other: Self) {
        other.0.retain(|copy| !self.0.contains(copy));
        self.0.extend(other.0);
    }

    /// Whether they must land before a statement runs. A branch or a block is judged by what is in it.
    pub fn conflicts_with(&self, function: &Function, stmt: &Stmt) -> bool {
        let Some(Place::Cell(array, _)) = function.place_of(stmt) else {
            return !self.0.is_empty() && matches!(stmt, Stmt::Sync | Stmt::Loop(..) | Stmt::Break(_));
        };
        let own = Access::of(function, stmt);
        let is_apart = |copy: &Access| {
            own.as_ref().is_some_and(|own| {
                own.terms == copy.terms
                    && !(0..WIDEST.into()).contains(&(own.offset - copy.offset).rem_euclid(1 << 32))
            })
        };
        self.0.iter().any(|copy| copy.memory == Memory::Shared(array) && !is_apart(copy))
    }
}
