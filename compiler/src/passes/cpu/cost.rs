//! Estimates the time that an item takes in each way of running it, in scalar operations.

use super::access::{Access, is_gradual, is_short_table};
use super::in_place::Transfer;
use super::inductions::row_walks;
use super::interior::Sources;
use super::uniformity::{Shape::*, Uniformity};
use super::vector_loops::VectorLoop;
use crate::ir::*;
use crate::passes::simplify::steers_its_reads;
use crate::passes::trip_counts::Counter;
use crate::sorted::SortedMap;
use std::collections::HashSet;

/// A vector operation's share for each lane, and that of a scalar one which serves a whole gang.
const VECTOR: f64 = 1.0 / 8.0;
const SHARED: f64 = 1.0 / 32.0;

/// What each lane of a scatter costs, with its unpacking.
const SCATTER: f64 = 5.0;

/// What each number costs that is moved between a large element and a lane.
const TRANSPOSED: f64 = 1.0;

/// What a branch on a number from memory costs, beyond its test, if it decides what is read next and so is hard to guess.
const WRONG_GUESS: f64 = 6.0;

/// The trips of a loop whose bound is not a constant.
const TRIPS: f64 = 64.0;

/// How many times longer a gang stays in a loop than its average lane, if the lanes follow indices of their own, between bounds of their own.
const DIVERGENCE: f64 = 3.0;

/// What it takes to enter a vector loop, and to combine its lanes afterwards.
const VECTOR_LOOP: f64 = 40.0;

/// How quickly a processor gathers.
#[derive(Clone, Copy)]
pub enum Gathers {
    /// About as quickly as it loads, as Intel's do.
    Quick,
    /// More slowly than a plain loop that checks and loads each index.
    Slow,
}

/// With items one at a time, and these loops in lanes.
pub fn one_by_one(function: &Function, loops: &SortedMap<Label, VectorLoop<'_>>) -> f64 {
    scalar(function, &function.body, loops)
}

/// With an item in each lane.
pub fn in_gangs(function: &Function, uniformity: &Uniformity, gathers: Gathers) -> f64 {
    let scan = Scan { function, uniformity, gathers, row_walks: row_walks(function, uniformity) };
    function.body.iter().map(|stmt| scan.stmt(stmt)).sum()
}

/// Whether a loop is quicker in lanes.
pub fn pays(function: &Function, body: &[Stmt], vector: &VectorLoop<'_>) -> bool {
    1.5 * vector_trip(function, vector) < scalar(function, body, &SortedMap::new())
}

fn vector_trip(function: &Function, vector: &VectorLoop<'_>) -> f64 {
    let scan = Scan {
        function,
        uniformity: &vector.uniformity,
        gathers: Gathers::Slow,
        row_walks: SortedMap::new(),
    };
    vector.trip.iter().map(|stmt| scan.stmt(stmt)).sum()
}

fn trips(function: &Function, body: &[Stmt]) -> f64 {
    let most = Counter::of(function, body).and_then(|counter| counter.most_trips(function));
    most.map_or(TRIPS, |trips| trips.clamp(1, 4096) as f64)
}

fn scalar(function: &Function, body: &[Stmt], loops: &SortedMap<Label, VectorLoop<'_>>) -> f64 {
    let cost = |stmt: &Stmt| match stmt {
        Stmt::Loop(label, body) => match loops.get(label) {
            Some(vector) => VECTOR_LOOP + trips(function, body) * vector_trip(function, vector),
            None => trips(function, body) * scalar(function, body, loops),
        },
        _ => {
            operations(function, stmt)
                + stmt.bodies().map(|inner| scalar(function, inner, loops)).sum::<f64>()
        }
    };
    body.iter().map(cost).sum()
}

/// The scalar operations in a statement itself.
fn operations(function: &Function, stmt: &Stmt) -> f64 {
    match *stmt {
        Stmt::Let(value) => match function[value].op {
            Op::Apply(Prim::Div | Prim::Rem, ref operands)
                if function[value].ty.is_integer() && function.constant(operands[1]).is_some() =>
            {
                3.0
            }
            Op::Apply(Prim::Div | Prim::Rem | Prim::Sqrt, _) => 8.0,
            // Without SIMD levels' instructions, each is a call.
            Op::Apply(Prim::MulAdd | Prim::Floor | Prim::Ceil | Prim::Trunc | Prim::RoundTiesEven, _) => 8.0,
            // A sum of floats mostly waits for the one before.
            Op::Apply(Prim::Add | Prim::Contracted, _) if function[value].ty.is_float() => 2.0,
            Op::Load(Place::Var(_)) => 0.0,
            Op::Apply(..) | Op::Load(_) | Op::Atomic(..) => 1.0,
            _ => 0.0,
        },
        Stmt::Store(Place::Var(_), _) => 0.0,
        Stmt::If { cond, ref then, ref otherwise } if steers_its_reads(function, cond, then, otherwise) => {
            1.0 + WRONG_GUESS
        }
        Stmt::Store(..) | Stmt::If { .. } => 1.0,
        _ => 0.0,
    }
}

struct Scan<'a> {
    function: &'a Function,
    uniformity: &'a Uniformity,
    gathers: Gathers,
    row_walks: SortedMap<Value, Label>,
}

impl Scan<'_> {
    fn stmt(&self, stmt: &Stmt) -> f64 {
        let Self { function, uniformity, .. } = *self;
        let inner: f64 = stmt.bodies().flatten().map(|stmt| self.stmt(stmt)).sum();
        if let Some((place, access)) = Access::of(function, uniformity, stmt) {
            return self.access(stmt, place, access);
        }
        match *stmt {
            Stmt::Loop(label, ref body) => {
                let scatters = |stmt: &Stmt| {
                    matches!(Access::of(function, uniformity, stmt), Some((_, Access::Scattered)))
                };
                if Transfer::of(function, stmt).is_some() {
                    return TRANSPOSED * trips(function, body);
                }
                let strays =
                    uniformity.diverges(label) && contains(body, &scatters) && !self.starts_together(body);
                inner * trips(function, body) * if strays { DIVERGENCE } else { 1.0 }
            }
            Stmt::Let(value) if uniformity.value(value) == Varying => {
                let ty = function[value].ty;
                let share = match function.applied(value) {
                    Some((Prim::Div | Prim::Rem, _)) if ty.is_integer() && ty.bits() == 64 => 1.25,
                    // It goes through `f64`.
                    Some((Prim::Div | Prim::Rem, _)) if ty.is_integer() && ty.bits() == 32 => 4.0 * VECTOR,
                    _ if ty.bits() == 64 => 2.0 * VECTOR,
                    _ => VECTOR,
                };
                share * operations(function, stmt)
            }
            _ => inner + SHARED * operations(function, stmt),
        }
    }

    /// Whether a loop's exits depend only on what is the same for all lanes when they enter it, and on its own branches.
    fn starts_together(&self, body: &[Stmt]) -> bool {
        let function = self.function;
        let mut exits = Vec::new();
        let mut inside = HashSet::new();
        walk(body, &mut |stmt| match *stmt {
            Stmt::If { cond, .. } if stmt.bodies().any(|arm| !function.falls_through(arm)) => {
                exits.push(cond)
            }
            Stmt::Let(value) => _ = inside.insert(value),
            _ => {}
        });
        Sources::stored(function).behind(exits).into_iter().all(|value| match function[value].op {
            _ if self.uniformity.value(value) == Uniform => true,
            Op::Apply(..) | Op::Load(Place::Var(_)) => inside.contains(&value),
            _ => false,
        })
    }

    fn access(&self, stmt: &Stmt, place: Place, access: Access) -> f64 {
        let is_read = matches!(*stmt, Stmt::Let(value) if matches!(self.function[value].op, Op::Load(_)));
        let is_large = place.in_param().is_some_and(|(param, _)| self.function[param].form.is_large());
        match (access, place, self.gathers) {
            _ if matches!(stmt, Stmt::Let(value) if self.row_walks.contains_key(value)) => 1.0,
            (Access::Broadcast, ..) => SHARED,
            (Access::Neighbours, ..) if is_large && self.function.place_type(place).bits() >= 32 => {
                let is_fixed =
                    place.in_param().is_some_and(|(_, part)| self.function.constant(part.offset).is_some());
                if is_fixed { TRANSPOSED } else { SCATTER }
            }
            (Access::Neighbours, ..) if is_large => 2.0 * SCATTER,
            (Access::Neighbours | Access::Within, ..) => VECTOR,
            (Access::Strided(_), ..) => 4.0 * VECTOR,
            _ if matches!(*stmt, Stmt::Let(value) if matches!(self.function[value].op, Op::Atomic(..))) => {
                2.0 * SCATTER
            }
            (_, Place::Cell(array, _), _) if self.uniformity.array_varies(array) => 2.0 * SCATTER,
            _ if !is_read => SCATTER,
            (_, Place::Cell(array, _), _) if is_short_table(&self.function[array]) => 4.0 * VECTOR,
            _ if is_gradual(self.function, self.uniformity, place) => 1.0,
            (.., Gathers::Slow) => 4.0,
            (.., Gathers::Quick) => 1.5,
        }
    }
}
