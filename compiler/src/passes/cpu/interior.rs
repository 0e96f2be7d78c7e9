//! Finds the *interior* of a kernel: the items for which no index is clamped, wrapped or mirrored, and no edge test changes.
//!
//! There each such index is a run, so its access is a vector move, and each such test is uniform, so it needs no mask.
//! Most guards can be tested before a row starts, and tell how far the interior reaches. So can those that a loop
//! sweeps. Any other that depends on a loop or on memory is tested where it stands, and the tile is given up if it fails.

use super::access::{Access, commits};
use super::hoisting::Hoistable;
use super::loop_guards;
use super::uniformity::{Shape::*, Uniformity};
use crate::ir::*;
use std::collections::{HashMap, HashSet};

/// The arrays of a kernel with an interior are cleared for each span and edge, so they must be small.
const MOST_CELLS: u64 = 256;

/// A kernel of so many statements is quick to build in any case.
const SMALL: usize = 120;

/// How many statements are worth compiling twice more, to make one gather a vector move or one test uniform.
const WORTH_OF_A_MOVE: usize = 48;
const WORTH_OF_A_TEST: usize = 128;

/// The shapes in a function's interior, if it has one.
pub fn find(function: &Function) -> Option<Uniformity> {
    let mut cells = function.arrays.iter().filter(|array| array.is_private()).map(Array::cells);
    if function.threads.is_some() || cells.try_fold(0, |sum, cells| Some(sum + cells?))? > MOST_CELLS {
        return None;
    }
    let general = Uniformity::of(function);
    let hopeful = Uniformity::assuming(function, &|_| true);
    let early = Hoistable::of(function, &hopeful);
    let mut undoable = HashSet::new();
    before_commit(function, &function.body, &mut undoable);
    let can_guard = |value: Value| early.has(value) || undoable.contains(&value);
    let possible = Uniformity::assuming(function, &can_guard);

    let mut indices = Vec::new();
    let mut branches = Vec::new();
    let mut size = 0;
    let mut gain = 0;
    walk(&function.body, &mut |stmt| {
        size += 1;
        let [before, after] = [&general, &possible].map(|shapes| Access::of(function, shapes, stmt));
        if let Some((place, _)) = after.filter(|_| before != after) {
            indices.extend(place.operands());
            gain += WORTH_OF_A_MOVE;
        }
        if let Stmt::If { cond: value, .. } | Stmt::Store(_, value) = *stmt {
            branches.push(value);
        }
    });
    let sources = Sources::of(function);
    let mut wanted = sources.behind(indices);
    // Next to a loop, a few masks cost too little to be worth more copies of the code. Those in it do not.
    let has_loop = contains(&function.body, &|stmt| matches!(stmt, Stmt::Loop(..)));
    let swept = loop_guards::find(function, &possible, &Hoistable::of(function, &possible));
    let is_edge_test = |&value: &Value| {
        let is_of_runs = |operands: &[Value]| {
            operands.iter().all(|&run| general.value(run) != Varying || wanted.contains(&run))
        };
        let is_test =
            function.applied(value).is_some_and(|(prim, operands)| prim.is_test() && is_of_runs(operands));
        let moves = swept.get(&value).is_some_and(|sweep| sweep.pace != 0);
        is_test && !possible.guards(value).is_empty() && if has_loop { moves } else { early.has(value) }
    };
    let tests = Vec::from_iter(sources.behind(branches).into_iter().filter(is_edge_test));
    gain += tests.len() * WORTH_OF_A_TEST;
    wanted.extend(tests);
    if SMALL + gain < size {
        return None;
    }
    let checks = sources.overflow_tests();
    let shapes = Uniformity::assuming(function, &|value| {
        can_guard(value) && (wanted.contains(&value) || checks.contains(&value))
    });
    let early = Hoistable::of(function, &shapes);
    let is_testable =
        |&value: &Value| shapes.guards(value).is_empty() || undoable.contains(&value) || early.guards(value);
    let has_edges = wanted.iter().any(|&value| !shapes.guards(value).is_empty());
    (has_edges && wanted.iter().chain(&checks).all(is_testable)).then_some(shapes)
}

/// How a guarded test comes out away from the ends of a row, if it is clearly one of those: of `x` or a neighbour of it, against a
/// small constant or the width.
pub fn inside(function: &Function, shapes: &Uniformity, value: Value) -> Option<bool> {
    /// The furthest that an edge is taken to reach.
    const MARGIN: i128 = 8;
    let is_small = |value: Value| function.constant(value).is_some_and(|by| by.int().abs() <= MARGIN);
    let root = |value: Value| {
        let before = |&value: &Value| match function.applied(value)? {
            (Prim::Cast, &[source]) => Some(source),
            (Prim::Add | Prim::Sub, &[source, by]) => is_small(by).then_some(source),
            _ => None,
        };
        std::iter::successors(Some(value), before).last().map(|root| &function[root].op)
    };
    // Whether it is near the start of a row, within it or near its end.
    let place = |value: Value| match root(value)? {
        _ if is_small(value) => Some(0),
        Op::Thread(Query::X | Query::Index) => Some(1),
        Op::Thread(Query::Width | Query::Count) => Some(2),
        _ => None,
    };
    let (prim, &[a, b]) = function.applied(value).filter(|_| !shapes.guards(value).is_empty())? else {
        return None;
    };
    let roots = [root(a)?, root(b)?];
    // A row's width says nothing of where an index is.
    let is_mixed = roots.contains(&&Op::Thread(Query::Index)) && roots.contains(&&Op::Thread(Query::Width));
    let a = place(a)?;
    let b = place(b)?;
    (prim.is_test() && a != b && !is_mixed).then_some(prim != Prim::Eq && a < b)
}

/// Collects the values that are computed before any slice can have been written. Gives whether none has been by the end.
fn before_commit(function: &Function, body: &[Stmt], values: &mut HashSet<Value>) -> bool {
    body.iter().all(|stmt| match stmt {
        _ if commits(function, stmt) => false,
        Stmt::Let(value) => {
            values.insert(*value);
            true
        }
        _ => stmt.bodies().all(|inner| before_commit(function, inner, values)),
    })
}

/// What the shape of each value follows from.
pub(super) struct Sources<'a> {
    function: &'a Function,
    /// What is stored in each variable, and the conditions under which.
    stored: HashMap<Var, Vec<Value>>,
}

impl<'a> Sources<'a> {
    pub fn of(function: &'a Function) -> Self {
        Self::with(function, true)
    }

    /// The same, without the conditions.
    pub fn stored(function: &'a Function) -> Self {
        Self::with(function, false)
    }

    fn with(function: &'a Function, conditions: bool) -> Self {
        let mut stored: HashMap<Var, Vec<Value>> = HashMap::new();
        walk(&function.body, &mut |outer| {
            let ((&Stmt::If { cond: source, .. }, true) | (&Stmt::Store(_, source), _)) = (outer, conditions)
            else {
                return;
            };
            walk(std::slice::from_ref(outer), &mut |stmt| {
                if let Stmt::Store(Place::Var(var), _) = *stmt {
                    stored.entry(var).or_default().push(source);
                }
            });
        });
        Self { function, stored }
    }

    /// Some values, and all that they are computed from, short of memory.
    pub fn behind(&self, mut pending: Vec<Value>) -> HashSet<Value> {
        let mut found = HashSet::new();
        while let Some(value) = pending.pop() {
            match &self.function[value].op {
                _ if !found.insert(value) => {}
                Op::Apply(_, operands) => pending.extend(operands),
                Op::Load(Place::Var(var)) => pending.extend(self.stored.get(var).into_iter().flatten()),
                _ => {}
            }
        }
        found
    }

    /// The carries, signs and high words behind checks, whose pieces are so long that a guard costs nothing but its test.
    /// Bounds checks have a scalar test of their own.
    pub fn overflow_tests(&self) -> HashSet<Value> {
        let function = self.function;
        let mut conditions = Vec::new();
        walk(&function.body, &mut |stmt| match *stmt {
            Stmt::Check { ok, site, .. } if !function[site].fault.is_of_index() => conditions.push(ok),
            _ => {}
        });
        let mut values = self.behind(conditions);
        values.retain(|&value| match function.applied(value) {
            Some((Prim::Shr, &[_, by])) => function.constant(by).is_some_and(|by| by.bits >= 31),
            Some((prim, _)) => prim.is_test() || matches!(prim, Prim::Cast | Prim::MulHigh),
            None => false,
        });
        values
    }
}
