//! Finds what limits the trips of each loop: a counter, or what some buffers hold.

use super::dependence::{Dependence, Holder, exits};
use crate::ir::*;

/// A variable that grows by a constant in each trip of a loop, which ends once it reaches a bound.
#[cfg_attr(not(feature = "syntax"), expect(dead_code, reason = "only the CPU's passes read some fields"))]
pub(super) struct Counter {
    pub var: Var,
    /// All that it is set to outside the loop.
    pub starts: Vec<Value>,
    step: i128,
    /// It is the same in every trip.
    pub bound: Value,
    /// The position of its test in the loop's body.
    pub exit: usize,
}

impl Counter {
    /// That of the loop with this body.
    pub fn of(function: &Function, body: &[Stmt]) -> Option<Self> {
        body.iter().enumerate().find_map(|(exit, stmt)| match stmt {
            Stmt::If { cond, otherwise, .. } if !function.falls_through(otherwise) => {
                Self::tested(function, body, exit, *cond, true)
            }
            Stmt::If { cond, then, .. } if !function.falls_through(then) => {
                Self::tested(function, body, exit, *cond, false)
            }
            _ => None,
        })
    }

    /// The same, for a loop that goes on only while `cond` is `truth`.
    fn tested(function: &Function, body: &[Stmt], exit: usize, cond: Value, truth: bool) -> Option<Self> {
        let (count, bound) = match (function.applied(cond)?, truth) {
            ((Prim::Not, &[inner]), _) => return Self::tested(function, body, exit, inner, !truth),
            ((Prim::And, parts), true) | ((Prim::Or, parts), false) => {
                return parts.iter().find_map(|&part| Self::tested(function, body, exit, part, truth));
            }
            ((Prim::Lt, &[count, bound]), true) | ((Prim::Le, &[bound, count]), false) => (count, bound),
            _ => return None,
        };
        let (Op::Load(place @ Place::Var(var)), ty) = (&function[count].op, function[count].ty) else {
            return None;
        };
        let is_fresh =
            |value: Value| function[value].op == Op::Load(*place) && body.contains(&Stmt::Let(value));
        let [next] = stored(body, *place)[..] else { return None };
        let (Prim::Add, &[before, step]) = function.applied(next)? else { return None };
        let step = function.constant(step).filter(|step| step.ty.is_integer())?.int();
        let counts =
            step > 0 && is_fresh(count) && is_fresh(before) && body.contains(&Stmt::Store(*place, next));
        let wraps = function.constant(bound).is_some_and(|bound| bound.int() - 1 + step > ty.max());
        (counts && !wraps && is_invariant(function, body, bound)).then(|| {
            let mut starts = stored(&function.body, *place);
            starts.retain(|start| *start != next);
            Self { var: *var, starts, step, bound, exit }
        })
    }

    /// The most trips that the loop can make, if constants decide that.
    pub fn most_trips(&self, function: &Function) -> Option<i128> {
        let bound = function.constant(self.bound)?;
        let start = |start: &Value| function.constant(*start).map_or(bound.ty.min(), Const::int);
        Some((bound.int() - self.starts.iter().map(start).min()?) / self.step + 1)
    }
}

/// Each value that a body stores in a place.
fn stored(body: &[Stmt], place: Place) -> Vec<Value> {
    let mut values = Vec::new();
    walk(body, &mut |stmt| match *stmt {
        Stmt::Store(to, value) if to == place => values.push(value),
        _ => {}
    });
    values
}

/// Whether a value is computed before a loop, or in one step from such values.
fn is_invariant(function: &Function, body: &[Stmt], value: Value) -> bool {
    let is_outside = |value: &Value| !body.contains(&Stmt::Let(*value));
    is_outside(&value) || function.applied(value).is_some_and(|(_, operands)| operands.iter().all(is_outside))
}

/// Whether each trip of a loop halves a variable, and leaves once that is below a fixed bound. It then ends within 64 trips, from any start.
fn halves_until_small(function: &Function, body: &[Stmt]) -> bool {
    let is_positive = |value: Value| {
        function[value].op == Op::Thread(Query::Lanes)
            || function.constant(value).is_some_and(|it| it.int() > 0)
    };
    let is_halved = |tested: Value| {
        let Op::Load(place @ Place::Var(_)) = function[tested].op else { return false };
        let [next] = stored(body, place)[..] else { return false };
        let Some((Prim::Shr, &[before, by])) = function.applied(next) else { return false };
        [Stmt::Let(tested), Stmt::Let(before), Stmt::Store(place, next)]
            .iter()
            .all(|stmt| body.contains(stmt))
            && function[before].op == Op::Load(place)
            && function[next].ty.is_unsigned()
            && function.constant(by).is_some_and(|by| by.int() > 0)
    };
    body.iter().any(|stmt| {
        let Stmt::If { cond, then, otherwise } = stmt else { return false };
        match (function.applied(*cond), function.falls_through(then), function.falls_through(otherwise)) {
            (Some((Prim::Le, &[bound, tested])), _, false)
            | (Some((Prim::Lt, &[tested, bound])), false, _) => is_positive(bound) && is_halved(tested),
            (Some((Prim::Lt, &[bound, tested])), _, false)
            | (Some((Prim::Le, &[tested, bound])), false, _) => {
                function.constant(bound).is_some() && is_halved(tested)
            }
            _ => false,
        }
    })
}

/// The buffers that *steer* a function: on other contents, one of its loops might never end, or not for hours.
pub fn steering(function: &Function) -> Vec<ParamId> {
    let mut stmts = Vec::new();
    let mut values = Vec::new();
    walk(&function.body, &mut |stmt| {
        let Stmt::Loop(_, body) = stmt else { return };
        match Counter::of(function, body) {
            Some(Counter { starts, bound, .. }) => values.extend(starts.into_iter().chain([bound])),
            None if halves_until_small(function, body) => {}
            None => stmts.extend(exits(function, body)),
        }
    });
    let holders = Dependence::of(function, &function.body, &stmts, &values).holders;
    let buffers = function.params().filter(|(_, param)| param.kind.is_buffer());
    buffers.map(|(id, _)| id).filter(|id| holders.contains(&Holder::Param(*id))).collect()
}
