//! Variables that grow by a constant in each trip of a loop, and the reads that they walk through memory.

use super::access::Access;
use super::affine::holds_runs;
use super::uniformity::{Shape, Uniformity};
use crate::ir::*;
use crate::sorted::{SortedMap, SortedSet};

/// Each variable that a loop stores to, and its shape from trip to trip: varying, unless it is an induction variable.
pub(super) fn carried(function: &Function, body: &[Stmt]) -> SortedMap<Var, Shape> {
    let mut stored = SortedSet::new();
    walk(body, &mut |stmt| {
        stored.extend(if let Stmt::Store(Place::Var(var), _) = *stmt { Some(var) } else { None })
    });
    stored.into_iter().map(|var| (var, shape(function, body, var).unwrap_or(Shape::Varying))).collect()
}

/// Each trip must add the constant once, after all its reads.
fn shape(function: &Function, body: &[Stmt], var: Var) -> Option<Shape> {
    let place = Place::Var(var);
    let is_store = |stmt: &Stmt| matches!(stmt, Stmt::Store(to, _) if *to == place);
    let at = body.iter().position(is_store)?;
    let Stmt::Store(_, next) = body[at] else { return None };
    let (Prim::Add, &[old, step]) = function.applied(next)? else { return None };
    let step = function.constant(step).filter(|step| holds_runs(step.ty))?;
    let is_steady = function[old].op == Op::Load(place)
        && body.contains(&Stmt::Let(old))
        && !contains(&body[..at], &is_store)
        && !contains(&body[at + 1..], &|stmt| function.place_of(stmt) == Some(place));
    Some(Shape::stepping(Const::from_int(step.ty.with_sign(true), step.int()).int()))
        .filter(|shape| is_steady && shape.is_run())
}

/// The reads of an input in which each lane walks its own row, a number in each trip, and the loop of each.
///
/// A gang can read several words of each row at once, and transpose them.
pub fn row_walks(function: &Function, lanes: &Uniformity) -> SortedMap<Value, Label> {
    /// A loop with fewer trips would read many words that it never uses.
    const FEWEST_TRIPS: i128 = 12;
    let mut found = SortedMap::new();
    walk(&function.body, &mut |stmt| {
        let Stmt::Loop(label, body) = stmt else { return };
        let apart = Vec::from_iter(body.iter().filter_map(|stmt| {
            let (&Stmt::Let(value), Some((place @ Place::Element(slice, _, part), access))) =
                (stmt, Access::of(function, lanes, stmt))
            else {
                return None;
            };
            let Param { kind, form, .. } = &function[slice];
            let is_apart = access == Access::Scattered || (access == Access::Neighbours && form.is_large());
            let has_numbers = *kind == ParamKind::Slice && !form.is_generic() && !part.ty.is_half();
            (is_apart && has_numbers && lanes.value(part.offset) == Shape::Uniform).then_some((value, place))
        }));
        let most = || crate::passes::trip_counts::Counter::of(function, body)?.most_trips(function);
        if apart.is_empty() || most().is_some_and(|trips| trips < FEWEST_TRIPS) {
            return;
        }
        let trips = Uniformity::of_trips(
            function,
            &Vec::from_iter(body),
            &Vec::from_iter(carried(function, body)),
            &|_| false,
        );
        // Memory that the loop changes looks the same in each trip to that analysis.
        let is_steady = |place: Place| !depends_on_memory(function, body, place.operands());
        let walks = |&(_, place): &(Value, Place)| match (Access::read(function, &trips, place), place) {
            (Access::Neighbours, Place::Element(slice, _, part)) => {
                function[slice].form.bytes() == part.ty.bytes() && is_steady(place)
            }
            (access, _) => access == Access::Within && is_steady(place),
        };
        found.extend(apart.into_iter().filter(walks).map(|(value, _)| (value, *label)));
    });
    found
}

/// Whether any of some values comes from a read, within a loop, of memory that can change.
fn depends_on_memory(function: &Function, body: &[Stmt], mut pending: Vec<Value>) -> bool {
    let mut seen = SortedSet::new();
    while let Some(value) = pending.pop() {
        if seen.insert(value) && body.contains(&Stmt::Let(value)) {
            match function[value].op {
                Op::Load(Place::Cell(..)) => return true,
                Op::Load(Place::Element(slice, ..)) if function[slice].kind.is_output() => return true,
                ref op => pending.extend(op.operands()),
            }
        }
    }
    false
}
