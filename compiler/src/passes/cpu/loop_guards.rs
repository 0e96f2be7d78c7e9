//! Finds the guards in a loop that can be tested once, before it, for all its trips.
//!
//! In `for dx in -r..=r { row[(x + dx).clamp(0, last)] }`, each trip moves the run `x + dx` on by one lane. Together the trips
//! *sweep* one longer run, and a guard that holds along that holds in each of them.

use super::affine::{self, Guard, Shape};
use super::hoisting::Hoistable;
use super::inductions;
use super::uniformity::Uniformity;
use crate::ir::*;
use crate::passes::trip_counts::Counter;
use crate::sorted::SortedMap;
use std::collections::HashMap;

/// The numbers that a loop's counter goes through, one by one. Both ends are known before a tile runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trips {
    /// The counter.
    pub counter: Var,
    /// Its first number.
    pub start: Value,
    /// What it stays below.
    pub bound: Value,
    /// Whether it may reach that too.
    pub is_inclusive: bool,
}

/// How a loop moves the run that a value's guards are about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sweep {
    /// The loop's trips.
    pub trips: Trips,
    /// The lanes by which each moves it: forward, or if negative back.
    pub pace: i32,
}

/// The values whose guards are swept. None of them is early.
pub fn find(function: &Function, shapes: &Uniformity, early: &Hoistable) -> SortedMap<Value, Sweep> {
    let mut search = Search { function, shapes, early, steps: HashMap::new(), found: SortedMap::new() };
    search.body(&function.body, &[]);
    search.found
}

/// What each trip of one loop adds to a value, where the guards hold.
#[derive(Clone, Copy)]
struct Induction {
    counter: Var,
    step: i32,
}

struct Search<'a> {
    function: &'a Function,
    shapes: &'a Uniformity,
    early: &'a Hoistable,
    /// For each value that follows from one counter and from early values.
    steps: HashMap<Value, Induction>,
    found: SortedMap<Value, Sweep>,
}

impl Search<'_> {
    fn body(&mut self, body: &[Stmt], loops: &[Trips]) {
        for stmt in body {
            match stmt {
                Stmt::Let(value) if !self.early.has(*value) => self.define(*value, loops),
                Stmt::Loop(_, body) => {
                    let Some((trips, exit)) = self.trips(body) else {
                        self.body(body, loops);
                        continue;
                    };
                    self.body(&body[..=exit], &[loops, &[Trips { is_inclusive: true, ..trips }]].concat());
                    self.body(&body[exit + 1..], &[loops, &[trips]].concat());
                }
                _ => stmt.bodies().for_each(|inner| self.body(inner, loops)),
            }
        }
    }

    /// A loop's trips as they are after its exit, and the position of that.
    fn trips(&self, body: &[Stmt]) -> Option<(Trips, usize)> {
        let Counter { var: counter, starts, bound, exit, .. } = Counter::of(self.function, body)?;
        let [start] = starts[..] else { return None };
        let is_fixed = |end: Value| self.early.has(end) && self.shapes.value(end) == Shape::Uniform;
        let counts = inductions::carried(self.function, body)[&counter] == Shape::Linear
            && self.shapes.var(counter) == Shape::Uniform
            && is_set_before(&self.function.body, body, counter, false);
        (counts && is_fixed(start) && is_fixed(bound))
            .then_some((Trips { counter, start, bound, is_inclusive: false }, exit))
    }

    fn define(&mut self, value: Value, loops: &[Trips]) {
        let induction = match self.function[value].op {
            Op::Load(Place::Var(counter)) => {
                loops.iter().any(|trips| trips.counter == counter).then_some(Induction { counter, step: 1 })
            }
            Op::Apply(..) => self.applied(value, loops),
            _ => None,
        };
        self.steps.extend(induction.map(|induction| (value, induction)));
    }

    fn applied(&mut self, value: Value, loops: &[Trips]) -> Option<Induction> {
        let guards = self.shapes.guards(value);
        let mut sources = self.shapes.operands(self.function, value);
        sources.extend(guards.iter().flat_map(|guard| guard.operands()));
        let counter = sources.iter().find_map(|source| self.steps.get(source))?.counter;
        let step = |source: Value| match self.steps.get(&source) {
            Some(induction) => (induction.counter == counter).then_some(induction.step),
            None => self.early.has(source).then_some(0),
        };
        let steps: Vec<i32> = sources.iter().map(|&source| step(source)).collect::<Option<_>>()?;
        if guards.is_empty() {
            let steps = Vec::from_iter(steps.into_iter().map(|step| Shape::stepping(step.into())));
            let step = match steps.iter().all(|&step| step == Shape::Uniform) {
                true => 0,
                false => affine::exact(self.function, value, &steps).step()?,
            };
            return (self.shapes.value(value) != Shape::Varying).then_some(Induction { counter, step });
        }

        let pace = |guard: &Guard| match guard.operands()[..] {
            [cond] if matches!(guard, Guard::Is(..)) => (step(cond)? == 0).then_some(0),
            [run, ref other @ ..] if other.iter().all(|&other| step(other) == Some(0)) => {
                let trip = step(run)?;
                let lane = self.shapes.value(run).step()?;
                (trip.checked_rem(lane)? == 0).then_some(trip / lane)
            }
            _ => None,
        };
        let paces: Vec<i32> = guards.iter().map(pace).collect::<Option<_>>()?;
        let pace = paces.iter().all(|&pace| pace == paces[0]).then_some(paces[0])?;
        let step = match self.shapes.side(self.function, value) {
            Some(side) => step(side)?,
            None => self.shapes.value(value).step()?.checked_mul(pace)?,
        };
        let trips = *loops.iter().find(|trips| trips.counter == counter)?;
        self.found.insert(value, Sweep { trips, pace });
        Some(Induction { counter, step })
    }
}

/// Whether a loop's counter is set each time before the loop is entered, and so does not go on from where it last ended.
fn is_set_before(outer: &[Stmt], body: &[Stmt], counter: Var, mut is_set: bool) -> bool {
    outer.iter().any(|stmt| match stmt {
        Stmt::Store(Place::Var(var), _) => {
            is_set |= *var == counter;
            false
        }
        Stmt::Loop(_, own) if std::ptr::eq(&own[..], body) => is_set,
        _ => {
            let still_is = is_set && !matches!(stmt, Stmt::Loop(..));
            stmt.bodies().any(|inner| is_set_before(inner, body, counter, still_is))
        }
    })
}
