//! Decides which loops to write out, by running the parts of them that are constants.
//!
//! An array whose indices all become constants can live in registers, which is the point.

use crate::ir::*;
use std::collections::{HashMap, HashSet};

/// The most trips that are written out.
const MOST_TRIPS: usize = 64;

/// The most statements that one loop may become.
const MOST_STATEMENTS: usize = 1500;

/// No loop is written out once a function has this many values.
pub(super) const MOST_VALUES: usize = 4000;

/// How many times a loop's body starts, if that is known and writing them out pays.
///
/// `start` gives the constant that a variable holds on entry, and `outer` that of an earlier value.
pub(super) fn trips(
    function: &Function,
    (label, body): (Label, &[Stmt]),
    start: &HashMap<Var, Const>,
    outer: impl Fn(Value) -> Option<Const>,
) -> Option<usize> {
    let (mut size, mut inside, mut indexes, mut unsteady) = (0, HashSet::new(), false, HashSet::new());
    walk(body, &mut |stmt| {
        size += 1;
        let position = match function.place_of(stmt) {
            Some(Place::Cell(_, index)) => Some(index),
            place => place.and_then(Place::in_param).map(|(_, part)| part.offset),
        };
        indexes |= position.is_some_and(|position| inside.contains(&position));
        if let Stmt::Let(value) = stmt {
            inside.insert(*value);
        }
    });
    for inner in body.iter().flat_map(Stmt::bodies) {
        walk(inner, &mut |stmt| {
            if let Stmt::Store(Place::Var(var), _) = stmt {
                unsteady.insert(*var);
            }
        });
    }
    if !indexes {
        return None;
    }
    let (mut vars, mut values) = (start.clone(), HashMap::new());
    for trip in 1..=(MOST_TRIPS + 1).min(MOST_STATEMENTS / size) {
        values.clear();
        for stmt in body {
            let known = |value: Value| {
                if inside.contains(&value) { values.get(&value).copied() } else { outer(value) }
            };
            match *stmt {
                Stmt::Let(value) => {
                    let Definition { op, ty, .. } = &function[value];
                    let constant = match op {
                        Op::Load(Place::Var(var)) if !unsteady.contains(var) => vars.get(var).copied(),
                        Op::Apply(prim, operands)
                            if !ty.is_generic() && !matches!(prim, Prim::Opaque | Prim::Shuffle) =>
                        {
                            let operands: Option<Vec<Const>> = operands.iter().map(|&v| known(v)).collect();
                            operands.map(|operands| prim.evaluate(&operands, *ty))
                        }
                        _ => None,
                    };
                    values.extend(constant.map(|constant| (value, constant)));
                }
                Stmt::Store(Place::Var(var), value) => {
                    vars.remove(&var);
                    vars.extend(known(value).map(|constant| (var, constant)));
                }
                Stmt::If { cond, ref then, ref otherwise } => {
                    let taken = known(cond).map(|cond| if cond.bits != 0 { then } else { otherwise });
                    if taken.is_some_and(|arm| arm.last() == Some(&Stmt::Break(label))) {
                        return Some(trip);
                    }
                }
                _ => {}
            }
        }
    }
    None
}
