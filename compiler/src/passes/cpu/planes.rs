//! Stores a shared array of short arrays, such as `[[f32; 4]; 64]`, as one plane for each inner position.
//!
//! Neighbouring threads then use neighbouring cells, which on the CPU is a vector move and not a scatter.

use crate::ir::{Prim::*, *};
use crate::passes::optimize;
use std::collections::HashMap;

/// Rewrites the arrays whose inner index is a constant wherever they are used.
pub fn separate(function: Function) -> Function {
    let mut separable: HashMap<ArrayId, bool> = HashMap::new();
    for place in function.places() {
        if let Place::Cell(array, index) = place {
            *separable.entry(array).or_insert(true) &= locate(&function, array, index).is_some();
        }
    }
    separable.retain(|_, is_separable| *is_separable);
    let is_atomic = |place| matches!(place, Place::Cell(array, _) if separable.contains_key(&array));
    if separable.is_empty() || function.has_atomic(is_atomic) {
        return function;
    }
    optimize(Planes(separable).rewrite(&function))
}

/// A cell's place when it is in a plane: its outer index, unless that is a constant, and the number to add.
fn locate(function: &Function, array: ArrayId, index: Value) -> Option<(Option<Value>, u64)> {
    let array = &function[array];
    let (true, [_, .., Count::Fixed(inner @ 2..)]) = (array.shared, &array.lengths[..]) else { return None };
    let plane = array.cells()? / inner;
    let (start, position) = match (function.constant(index), function.applied(index)) {
        (Some(Const { bits, .. }), _) => return Some((None, bits % inner * plane + bits / inner)),
        (_, Some((Add, &[start, position]))) => (start, function.constant(position)?.bits),
        _ => (index, 0),
    };
    let (Mul, &[outer, stride]) = function.applied(start)? else { return None };
    (function.constant(stride)?.bits == *inner && position < *inner)
        .then_some((Some(outer), position * plane))
}

struct Planes(HashMap<ArrayId, bool>);

impl Rewrite for Planes {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let old = rebuild.old;
        let Some(place @ Place::Cell(array, index)) = old.place_of(stmt) else {
            return rebuild.copy(self, stmt);
        };
        let located = locate(old, array, index).filter(|_| self.0.contains_key(&array));
        let (Some((outer, offset)), Place::Cell(array, _)) = (located, rebuild.place(place)) else {
            return rebuild.copy(self, stmt);
        };
        let offset = rebuild.new.int(Scalar::U32, offset.into());
        let index = outer
            .map(|outer| rebuild.value(outer))
            .map_or(offset, |outer| rebuild.new.apply(Add, [outer, offset]));
        match *stmt {
            Stmt::Store(_, value) => {
                let value = rebuild.value(value);
                rebuild.new.store(Place::Cell(array, index), value);
            }
            Stmt::Let(value) => {
                let loaded = rebuild.new.load(Place::Cell(array, index));
                rebuild.define(value, loaded);
            }
            _ => rebuild.copy(self, stmt),
        }
    }
}
