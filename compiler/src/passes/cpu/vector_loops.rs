//! Finds the inner loops whose trips can run side by side, one to a lane.
//!
//! That suits an item that walks its own row, where lanes across items would gather. Such a loop still follows as it was
//! written, and makes the trips that are left. It also takes over where a check fails or a search ends, so it is the one to
//! report a fault or to leave early.

use super::access::Access;
use super::inductions;
use super::interior::Sources;
use super::uniformity::{Shape, Uniformity};
use crate::ir::{Prim::*, *};
use crate::passes::liveness::{Liveness, StmtId};
use crate::sorted::SortedMap;
use std::collections::{HashMap, HashSet};

/// A loop with fewer trips than this is not worth it.
const FEWEST_TRIPS: i128 = 16;

/// A loop that can run in lanes.
pub struct VectorLoop<'a> {
    /// The variable that grows by one in each trip.
    pub counter: Var,
    /// The loop goes on while the counter is below this, which is computed before it.
    pub bound: Value,
    /// Whether it tests that at the end of a trip, and so makes one with the counter at the bound.
    pub is_inclusive: bool,
    /// Each variable that grows by a constant, the counter among them.
    pub inductions: Vec<Var>,
    /// The variables that each trip adds to, and how.
    pub accumulators: Vec<(Var, Reduction)>,
    /// The values that hold an accumulator's total so far.
    pub totals: HashSet<Value>,
    /// The variables that mean nothing outside one trip.
    pub locals: Vec<Var>,
    /// A trip's statements, without its exit and the stores to `inductions`.
    pub trip: Vec<&'a Stmt>,
    /// The positions there of its early exits, each with the truth of its condition that leaves.
    pub exits: SortedMap<usize, bool>,
    /// How many of those statements come before any that changes what the loop reads. Until then, the trips can be made again.
    pub undoable: usize,
    /// The shapes of their values.
    pub uniformity: Uniformity,
}

/// A way to combine numbers whose order does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// By a primitive.
    By(Prim),
    /// The first of the least or greatest, as `if x > most { most = x }` finds it. Order matters only to the sign of a zero.
    First(Prim),
}

/// Why a loop's trips must run in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It has no counter and bound, or a way out that is not a plain `if`.
    Uncounted,
    /// It has few trips.
    Short,
    /// It has a call or an atomic.
    Effects,
    /// A trip needs a variable from the one before.
    Carried,
    /// It sums floats, without `fast_math`.
    FloatOrder,
    /// A trip may use memory that another writes.
    Memory,
}

/// Judges each loop that has no other in it. `fast_math` lets floats be summed in any order.
pub fn find(function: &Function, fast_math: bool) -> SortedMap<Label, Result<VectorLoop<'_>, Obstacle>> {
    let mut loops = Vec::new();
    let is_loop = |stmt: &Stmt| matches!(stmt, Stmt::Loop(..));
    walk(&function.body, &mut |stmt| match stmt {
        Stmt::Loop(label, body) if !contains(body, &is_loop) => loops.push((*label, stmt, &body[..])),
        _ => {}
    });
    let before = Liveness::at(function, loops.iter().map(|(_, stmt, _)| StmtId::of(stmt)));
    let after = Liveness::of(function).after_label;
    let sources = Sources::of(function);
    let judge = |(label, stmt, written): (Label, _, _)| {
        let live = |var: Var| before[&StmtId::of(stmt)].contains(&var) || after[&label].contains(&var);
        let body = &without_exits(function, written);
        let candidate =
            Candidate { function, written, body, carried: inductions::carried(function, body), fast_math };
        (label, candidate.judge(label, &live, &sources))
    };
    loops.into_iter().map(judge).collect()
}

/// If a statement leaves its loop in one arm, and has no other: the truth of its condition that leaves.
fn leaves_if(function: &Function, stmt: &Stmt) -> Option<bool> {
    match stmt {
        Stmt::If { then, otherwise, .. } if otherwise.is_empty() && !function.falls_through(then) => {
            Some(true)
        }
        Stmt::If { then, otherwise, .. } if then.is_empty() && !function.falls_through(otherwise) => {
            Some(false)
        }
        _ => None,
    }
}

/// A loop's body, with only the tests of its exits. What they do is left to the scalar loop.
fn without_exits(function: &Function, body: &[Stmt]) -> Vec<Stmt> {
    let test_only = |stmt: &Stmt| match (stmt, leaves_if(function, stmt)) {
        (&Stmt::If { cond, .. }, Some(_)) => Stmt::If { cond, then: Vec::new(), otherwise: Vec::new() },
        _ => stmt.clone(),
    };
    body.iter().map(test_only).collect()
}

struct Candidate<'a, 'b> {
    function: &'a Function,
    written: &'a [Stmt],
    /// The same, without its exits.
    body: &'b [Stmt],
    carried: SortedMap<Var, Shape>,
    fast_math: bool,
}

impl<'a> Candidate<'a, '_> {
    fn judge(
        &self,
        label: Label,
        is_live: &dyn Fn(Var) -> bool,
        sources: &Sources<'_>,
    ) -> Result<VectorLoop<'a>, Obstacle> {
        let Self { function, written: body, .. } = *self;
        let (exit, counter, bound) = self.exit(label).ok_or(Obstacle::Uncounted)?;
        if function.constant(bound).is_some_and(|bound| (0..FEWEST_TRIPS - 1).contains(&bound.int())) {
            return Err(Obstacle::Short);
        }
        let mut inductions = Vec::new();
        let mut accumulators = Vec::new();
        let mut locals = Vec::new();
        let mut totals = HashSet::new();
        for (&var, shape) in &self.carried {
            match shape.is_run() {
                true => inductions.push(var),
                false if is_live(var) => accumulators.push((var, self.reduction(var, &mut totals)?)),
                false => locals.push(var),
            }
        }
        let counts = |stmt: &Stmt| inductions.iter().any(|var| is_store_to(stmt, *var));
        let trip =
            Vec::from_iter(body.iter().filter(|stmt| !std::ptr::eq(*stmt, &body[exit]) && !counts(stmt)));
        let is_inclusive = body[exit + 1..].iter().any(|stmt| is_store_to(stmt, counter))
            && body[exit + 1..].iter().all(|stmt| match stmt {
                Stmt::Let(value) => function.applied(*value).is_some(),
                stmt => is_store_to(stmt, counter),
            });

        let exits = SortedMap::from_iter(
            (0..).zip(&trip).filter_map(|(at, stmt)| Some((at, leaves_if(function, stmt)?))),
        );
        let run = Vec::from_iter(trip.iter().copied().filter(|stmt| leaves_if(function, stmt).is_none()));
        // The lanes after one that leaves must not have written anything.
        let before_exits = &trip[..exits.keys().last().copied().unwrap_or(0)];
        let writes = |stmt: &&Stmt| {
            leaves_if(function, stmt).is_none()
                && contains(std::slice::from_ref(stmt), &|stmt| written(stmt).is_some())
        };
        if before_exits.iter().any(writes) {
            return Err(Obstacle::Memory);
        }
        let undoable = self.undoable(&trip)?;
        let mut roots = Vec::new();
        let mut guardable = HashSet::new();
        for (at, stmt) in trip.iter().enumerate() {
            walk(std::slice::from_ref(stmt), &mut |stmt| {
                roots.extend(function.place_of(stmt).into_iter().flat_map(Place::operands));
                guardable.extend(if let (Stmt::Let(value), true) = (stmt, at < undoable) {
                    Some(*value)
                } else {
                    None
                });
            });
        }
        guardable = &guardable & &(&sources.behind(roots) | &sources.overflow_tests());
        let shapes = self.carried.iter().filter(|(var, _)| !locals.contains(var));
        let shapes = Vec::from_iter(shapes.map(|(&var, &shape)| (var, shape)));
        let uniformity = Uniformity::of_trips(function, &run, &shapes, &|value| guardable.contains(&value));
        let is_apart = |stmt: &Stmt| match Access::of(function, &uniformity, stmt) {
            Some((Place::Argument(..), Access::Scattered)) => false,
            Some((_, access)) if matches!(stmt, Stmt::Store(..)) => {
                matches!(access, Access::Neighbours | Access::Within | Access::Strided(_))
            }
            _ => true,
        };
        if contains(self.body, &|stmt| !is_apart(stmt)) {
            return Err(Obstacle::Memory);
        }
        Ok(VectorLoop {
            counter,
            bound,
            is_inclusive,
            inductions,
            accumulators,
            totals,
            locals,
            trip,
            exits,
            undoable,
            uniformity,
        })
    }

    /// The position of the exit that ends the count, its counter and its bound.
    fn exit(&self, label: Label) -> Option<(usize, Var, Value)> {
        let Self { function, body, .. } = *self;
        let mut inner = Vec::new();
        let mut exits = 0;
        walk(body, &mut |stmt| match stmt {
            Stmt::Block(own, _) => inner.push(*own),
            Stmt::Break(to) => exits += usize::from(!inner.contains(to)),
            _ => {}
        });
        self.written.iter().enumerate().filter(|_| exits == 0).find_map(|(at, stmt)| {
            let Stmt::If { cond, then, otherwise } = stmt else { return None };
            let (count, bound) = match (function.applied(*cond)?, &then[..], &otherwise[..]) {
                ((Lt, &[count, bound]), [], &[Stmt::Break(to)])
                | ((Le, &[bound, count]), &[Stmt::Break(to)], [])
                    if to == label =>
                {
                    (count, bound)
                }
                _ => return None,
            };
            let Op::Load(Place::Var(counter)) = function[count].op else { return None };
            let is_counted = self.carried.get(&counter) == Some(&Shape::Linear) && self.defines(count);
            (is_counted && !self.defines(bound)).then_some((at, counter, bound))
        })
    }

    fn defines(&self, value: Value) -> bool {
        contains(self.body, &|stmt| *stmt == Stmt::Let(value))
    }

    /// How a variable accumulates, if all that is stored in it is its own value combined with others, and nothing else sees it.
    fn reduction(&self, var: Var, all_totals: &mut HashSet<Value>) -> Result<Reduction, Obstacle> {
        let function = self.function;
        let ty = self.function[var];
        // The values that hold the total so far, and the comparisons with one.
        let mut totals = HashSet::new();
        let mut tests = HashSet::new();
        let mut ways = Vec::new();
        let mut is_seen = false;
        walk(self.body, &mut |stmt| {
            let operands = stmt.operands(function);
            let own = Vec::from_iter(operands.iter().map(|value| totals.contains(value)));
            let is_tested = operands.iter().any(|value| tests.contains(value));
            let value = match *stmt {
                Stmt::Let(value) if function[value].op == Op::Load(Place::Var(var)) => {
                    totals.insert(value);
                    return;
                }
                _ if is_store_to(stmt, var) => {
                    is_seen |= own != [true];
                    return;
                }
                _ if !(is_tested || own.contains(&true)) => return,
                Stmt::Let(value) => value,
                _ => {
                    is_seen = true;
                    return;
                }
            };
            match (function.applied(value).map(|(prim, _)| prim), &own[..]) {
                (Some(Select), [false, true, false] | [false, false, true]) if is_tested => {
                    let [a, b] = [operands[1], operands[2]];
                    match function.applied(operands[0]) {
                        Some((test, compared)) if compared == [a, b] || compared == [b, a] => {
                            let prim = if compared == [a, b] { Min } else { Max };
                            // A NaN, or an equal zero, must leave the total as it is.
                            is_seen |= ty.is_float() && (test != Lt || own[1]);
                            ways.push(if ty.is_float() {
                                Reduction::First(prim)
                            } else {
                                Reduction::By(prim)
                            });
                        }
                        _ => is_seen = true,
                    }
                }
                _ if is_tested => is_seen = true,
                (Some(Lt | Le), [true, false] | [false, true]) => {
                    tests.insert(value);
                    return;
                }
                (Some(Select), [false, true, true]) => {}
                (Some(prim @ (Add | Mul | And | Or | Xor | Min | Max)), [true, false] | [false, true]) => {
                    ways.push(Reduction::By(prim));
                }
                (Some(Sub), [true, false]) | (Some(Contracted), [false, false, true]) => {
                    ways.push(Reduction::By(Add))
                }
                _ => is_seen = true,
            }
            totals.insert(value);
        });
        all_totals.extend(totals);
        ways.dedup();
        let is_closed = !is_seen && !ty.is_generic();
        match ways[..] {
            [Reduction::By(Add | Mul)] if is_closed && ty.is_float() && !self.fast_math => {
                Err(Obstacle::FloatOrder)
            }
            // The loop is run again if the sign of a zero is in doubt.
            [Reduction::First(_)] if contains(self.body, &|stmt| written(stmt).is_some()) => {
                Err(Obstacle::Carried)
            }
            [way] if is_closed && !ty.is_half() => Ok(way),
            _ => Err(Obstacle::Carried),
        }
    }

    /// The statements before the first that writes memory which the loop also reads. No check may come after them.
    fn undoable(&self, trip: &[&Stmt]) -> Result<usize, Obstacle> {
        let function = self.function;
        let mut places = HashMap::new();
        let mut read = HashSet::new();
        let has_effect = |stmt: &Stmt| match *stmt {
            Stmt::Let(value) => matches!(function[value].op, Op::Atomic(..)),
            _ => matches!(stmt, Stmt::Call(..)),
        };
        if contains(self.body, &has_effect) {
            return Err(Obstacle::Effects);
        }
        walk(self.body, &mut |stmt| places.extend(written(stmt).map(|place| (Memory::of(place), place))));
        let mut overlaps = false;
        walk(self.body, &mut |stmt| {
            let Some(place) = function.place_of(stmt) else { return };
            // Fields at constant offsets lie in the same element, which is one trip's alone.
            let position = |place: Place| {
                Vec::from_iter(
                    place.operands().into_iter().map(|at| function.constant(at).is_none().then_some(at)),
                )
            };
            let is_same = |other: &Place| {
                *other == place
                    || (matches!(place, Place::Element(_, index, _) if function.constant(index).is_none())
                        && position(*other) == position(place))
            };
            overlaps |= places.get(&Memory::of(place)).is_some_and(|other| !is_same(other));
            read.extend(matches!(stmt, Stmt::Let(_)).then_some(Memory::of(place)));
        });
        let any = |stmt: &Stmt, test: &dyn Fn(&Stmt) -> bool| contains(std::slice::from_ref(stmt), &test);
        let commits = |stmt: &Stmt| written(stmt).is_some_and(|place| read.contains(&Memory::of(place)));
        let undoable = trip.iter().take_while(|stmt| !any(stmt, &commits)).count();
        // Within one statement, too, checks may come first.
        let mut is_committed = false;
        let mut is_late = false;
        walk(self.body, &mut |stmt| {
            is_late |= is_committed && matches!(stmt, Stmt::Check { .. });
            is_committed |= commits(stmt);
        });
        if overlaps || is_late { Err(Obstacle::Memory) } else { Ok(undoable) }
    }
}

/// An array or a parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Memory {
    Array(ArrayId),
    Param(ParamId),
}

impl Memory {
    fn of(place: Place) -> Option<Self> {
        match place {
            Place::Var(_) => None,
            Place::Cell(array, _) => Some(Self::Array(array)),
            Place::Argument(param, _) | Place::Element(param, ..) => Some(Self::Param(param)),
        }
    }
}

/// The memory that a statement stores to.
fn written(stmt: &Stmt) -> Option<Place> {
    match *stmt {
        Stmt::Store(place, _) => Memory::of(place).map(|_| place),
        _ => None,
    }
}

fn is_store_to(stmt: &Stmt, var: Var) -> bool {
    matches!(stmt, Stmt::Store(Place::Var(to), _) if *to == var)
}
