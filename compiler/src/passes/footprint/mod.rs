//! Finds which elements of each slice some of a launch's items can read and write, by abstract interpretation.
//!
//! The launch's extent, lengths and by-value arguments are known. What comes from memory, or from a float, can be anything. So a
//! footprint has every element that is really used, and may have more.

mod numbers;

use super::interval::{Range, is_tracked};
use crate::ir::{Prim::*, *};
use crate::sorted::SortedMap;
use numbers::Numbers;

/// A loop is followed for so many trips before its variables are widened.
const EXACT_TRIPS: usize = 80;

/// After so many statements in all, they are widened at once.
const FUEL: usize = 100_000;

/// How many operations deep a value is computed again, under the conditions that have come to hold since.
const DEPTH: usize = 4;

/// The elements of one slice that some items may use. All are within the slice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Footprint {
    /// Those that they may read.
    pub reads: Vec<std::ops::Range<usize>>,
    /// Those that they may write.
    pub writes: Vec<std::ops::Range<usize>>,
}

impl Footprint {
    /// Adds those of more items to those of each parameter. The lists may then overlap, and are in no order.
    pub fn add_each(all: &mut [Self], more: &[Self]) {
        for (all, more) in all.iter_mut().zip(more) {
            all.reads.extend_from_slice(&more.reads);
            all.writes.extend_from_slice(&more.writes);
        }
    }
}

/// A footprint for each parameter of a finalized function. Each list is in order.
///
/// `positions` has the items' indices, `x`s, `y`s and `z`s. `input` gives the bits of a length, an extent, or the part of an argument at an offset.
pub fn footprints(
    function: &Function,
    positions: &[std::ops::Range<usize>; 4],
    input: &dyn Fn(&Op, u32) -> u64,
) -> Vec<Footprint> {
    let start = |(number, definition): (u32, &Definition)| match function.constant(Value(number)) {
        Some(constant) if is_tracked(definition.ty) => Numbers::only(constant.int()),
        _ => Numbers::any(definition.ty),
    };
    let mut walk = Walk {
        function,
        positions,
        input,
        values: (0..).zip(&function.values).map(start).collect(),
        narrowed: Vec::new(),
        exits: SortedMap::new(),
        used: vec![Default::default(); function.params.len()],
        steps: 0,
    };
    walk.body(&function.body, None, vec![Numbers::only(0); function.vars.len()]);
    let listed =
        |set: &Numbers| set.intervals().map(|range| range.low as usize..range.high as usize + 1).collect();
    walk.used
        .iter()
        .map(|[reads, writes]| Footprint { reads: listed(reads), writes: listed(writes) })
        .collect()
}

/// What each variable can hold.
type Variables = Vec<Numbers>;

/// Those where two paths meet, of which either may never run.
fn merge(a: Option<Variables>, b: Option<Variables>) -> Option<Variables> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.iter().zip(&b).map(|(a, b)| a.union(b)).collect()),
        (a, b) => a.or(b),
    }
}

struct Walk<'a> {
    function: &'a Function,
    positions: &'a [std::ops::Range<usize>; 4],
    input: &'a dyn Fn(&Op, u32) -> u64,
    /// What each value can be at the present statement.
    values: Vec<Numbers>,
    /// What some were before each narrowing that is in force.
    narrowed: Vec<(Value, Numbers)>,
    /// The variables at the breaks from each open block and loop.
    exits: SortedMap<Label, Variables>,
    /// The elements of each parameter that are read, and those that are written.
    used: Vec<[Numbers; 2]>,
    steps: usize,
}

impl Walk<'_> {
    /// The variables at the end of a body, if that can be reached.
    fn body(
        &mut self,
        body: &[Stmt],
        entered_if: Option<(Value, bool)>,
        variables: Variables,
    ) -> Option<Variables> {
        let outer = self.narrowed.len();
        let is_entered = entered_if.is_none_or(|(cond, truth)| self.assume(cond, truth));
        let end =
            is_entered.then(|| body.iter().try_fold(variables, |variables, stmt| self.stmt(stmt, variables)));
        self.restore(outer);
        end.flatten()
    }

    fn stmt(&mut self, stmt: &Stmt, mut variables: Variables) -> Option<Variables> {
        self.steps += 1;
        match *stmt {
            Stmt::Let(value) => {
                match self.function[value].op {
                    Op::Load(place) => self.access(place, false),
                    Op::Atomic(atomic, place, _) => {
                        self.access(place, false);
                        self.access(place, atomic != Atomic::Load);
                    }
                    _ => {}
                }
                let ty = self.function[value].ty;
                let known = is_tracked(ty).then(|| self.evaluate(value, &variables)).flatten();
                self.values[value.index()] = known.unwrap_or_else(|| Numbers::any(ty));
            }
            Stmt::Store(Place::Var(var), value) => variables[var.index()] = self.refreshed(value, 1),
            Stmt::Store(place, _) => self.access(place, true),
            Stmt::Check { ok, .. } => return self.assume(ok, true).then_some(variables),
            Stmt::If { cond, ref then, ref otherwise } => {
                let then = self.body(then, Some((cond, true)), variables.clone());
                let otherwise = self.body(otherwise, Some((cond, false)), variables);
                if then.is_some() != otherwise.is_some() {
                    self.assume(cond, then.is_some());
                }
                return merge(then, otherwise);
            }
            Stmt::Block(label, ref body) => {
                let end = self.body(body, None, variables);
                return merge(end, self.exits.remove(&label));
            }
            Stmt::Loop(label, ref body) => {
                self.repeat(body, variables);
                return self.exits.remove(&label);
            }
            Stmt::Break(label) => {
                let merged = merge(self.exits.remove(&label), Some(variables));
                self.exits.extend(merged.map(|merged| (label, merged)));
                return None;
            }
            Stmt::Watch(..) | Stmt::Report(..) | Stmt::Sync | Stmt::Call(..) => {}
        }
        Some(variables)
    }

    /// Follows a loop's first trips one by one, and then all the rest together.
    fn repeat(&mut self, body: &[Stmt], mut start: Variables) {
        for _ in 0..EXACT_TRIPS {
            match self.body(body, None, start.clone()) {
                Some(next) if next != start => start = next,
                _ => return,
            }
            if self.steps > FUEL {
                break;
            }
        }
        // Widening finds what holds at the start of every later trip. One more trip from there brings back the loop's bounds,
        // so only a trip from that narrower start is counted.
        let counted = (self.used.clone(), self.exits.clone());
        let mut widened = start.clone();
        let later = loop {
            let Some(next) = self.body(body, None, widened.clone()) else { break None };
            let pairs = widened.iter().zip(&next).zip(&self.function.vars);
            let wider: Variables = pairs.map(|((old, new), &ty)| old.widened(new, ty)).collect();
            if wider == widened {
                break Some(next);
            }
            widened = wider;
        };
        (self.used, self.exits) = counted;
        merge(Some(start), later).and_then(|start| self.body(body, None, start));
    }

    fn access(&mut self, place: Place, writes: bool) {
        if let Place::Element(slice, index, _) = place {
            let len = (self.input)(&Op::Len(slice), 0);
            let elements = self.refreshed(index, DEPTH).between(0, i128::from(len) - 1);
            let used = &mut self.used[slice.index()][usize::from(writes)];
            *used = used.union(&elements);
        }
    }

    /// What an integer or a `bool` can be, unless that is anything.
    fn evaluate(&mut self, value: Value, variables: &Variables) -> Option<Numbers> {
        let function = self.function;
        let Definition { op, ty, .. } = &function[value];
        let given =
            |offset: i128| Numbers::only(Const { ty: *ty, bits: (self.input)(op, offset as u32) }.int());
        Some(match *op {
            Op::Load(Place::Var(var)) => variables[var.index()].clone(),
            Op::Load(Place::Argument(param, part)) if function[param].kind == ParamKind::Value => {
                given(self.values[part.offset.index()].single()?)
            }
            Op::Load(Place::Cell(array, index)) if !function[array].table.is_empty() => {
                let entries = (0..).zip(&function[array].table);
                let entries =
                    entries.filter(|&(at, _)| !self.values[index.index()].between(at, at).is_empty());
                let number = |entry: &Op| {
                    if let Op::Const(bits) = *entry { Some(Const { ty: *ty, bits }.int()) } else { None }
                };
                entries.map(|(_, entry)| number(entry).map(Range::only)).collect::<Option<_>>()?
            }
            Op::Len(_) => given(0),
            Op::Thread(query) if query.is_extent() => given(0),
            Op::Thread(Query::Member) => {
                let Count::Fixed(threads) = function.threads? else { return None };
                Numbers::of(Range { low: 0, high: i128::from(threads) - 1 })
            }
            Op::Thread(query) => {
                let positions = self.positions.get(query as usize)?;
                Numbers::of(Range { low: positions.start as i128, high: positions.end as i128 - 1 })
            }
            Op::Apply(Select, ref operands) => {
                let [a, b] = [(operands[1], true), (operands[2], false)].map(|(side, truth)| {
                    let outer = self.narrowed.len();
                    let chosen = self.assume(operands[0], truth).then(|| self.refreshed(side, DEPTH));
                    self.restore(outer);
                    chosen.unwrap_or_default()
                });
                a.union(&b)
            }
            _ => self.applied(value, 0)?,
        })
    }

    /// The result of a primitive on integers, whose operands are refreshed to some depth.
    fn applied(&self, value: Value, depth: usize) -> Option<Numbers> {
        let function = self.function;
        let (prim, operands) = function.applied(value)?;
        let &first = operands.first()?;
        let &last = operands.last()?;
        let operand = function[last].ty;
        let result = function[value].ty;
        if operands.len() > 2 || !is_tracked(operand) || !is_tracked(result) {
            return None;
        }
        let a = self.refreshed(first, depth);
        Some(match prim {
            // These are another thread's values, and the conditions here do not hold there.
            Shuffle | Agreed | WordOf => return None,
            Not => Numbers::apply(
                Sub,
                [&Numbers::only(if result == Scalar::Bool { 1 } else { -1 }), &a],
                operand,
                result,
            ),
            // That is the length of a sub-slice, after the check of its ends.
            Sub if result.is_unsigned() && self.is_known_at_most(last, first) => {
                let a = a.hull()?;
                let b = self.refreshed(last, depth).hull()?;
                Numbers::of(Range { low: (a.low - b.high).max(0), high: a.high - b.low })
            }
            _ if first == last => {
                let each =
                    |own| Numbers::apply(prim, [&Numbers::of(own), &Numbers::of(own)], operand, result);
                a.intervals().map(each).fold(Numbers::default(), |all, more| all.union(&more))
            }
            _ => Numbers::apply(prim, [&a, &self.refreshed(last, depth)], operand, result),
        })
    }

    /// Whether a test that is in force has put two values in order.
    fn is_known_at_most(&self, less: Value, more: Value) -> bool {
        self.narrowed.iter().any(|&(test, _)| {
            match (self.function.applied(test), self.values[test.index()].single()) {
                (Some((Lt | Le, &[a, b])), Some(1)) | (Some((Lt | Le, &[b, a])), Some(0)) => {
                    (a, b) == (less, more)
                }
                _ => false,
            }
        })
    }

    /// What a value can be here. Its operands may have been narrowed since it was computed.
    fn refreshed(&self, value: Value, depth: usize) -> Numbers {
        let known = &self.values[value.index()];
        let again = (depth > 0 && known.single().is_none()).then(|| self.applied(value, depth - 1)).flatten();
        again.map_or_else(|| known.clone(), |again| again.intersection(known))
    }

    /// Narrows values by a condition, and gives whether it can be so.
    fn assume(&mut self, cond: Value, truth: bool) -> bool {
        if let Some(known) = self.values[cond.index()].single() {
            return (known != 0) == truth;
        }
        self.narrow(cond, Numbers::only(truth.into()));
        match (self.function.applied(cond), truth) {
            (Some((Not, &[inner])), _) => self.assume(inner, !truth),
            (Some((And, &[a, b])), true) | (Some((Or, &[a, b])), false) => {
                self.assume(a, truth) && self.assume(b, truth)
            }
            // If one side is known not to decide it, the other does.
            (Some((And | Or, &[a, b])), _) => {
                let is_idle = |side: Value| self.values[side.index()].single() == Some((!truth).into());
                let decisive = [(a, b), (b, a)].into_iter().find(|&(_, other)| is_idle(other));
                decisive.is_none_or(|(side, _)| self.assume(side, truth))
            }
            (Some((test @ (Lt | Le | Eq), &[a, b])), _) if self.function[a].ty.is_integer() => {
                let [a, b] = if truth { [a, b] } else { [b, a] };
                let [left, right] = [a, b].map(|side| self.refreshed(side, DEPTH));
                let (Some(lower), Some(upper)) = (left.hull(), right.hull()) else { return false };
                let margin = i128::from((test == Lt) == truth);
                let other_than = |own: &Numbers, other: &Numbers| {
                    other.single().map_or(own.clone(), |number| own.without(number))
                };
                let [left, right] = match (test, truth) {
                    (Eq, true) => [left.intersection(&right), left.intersection(&right)],
                    (Eq, false) => [other_than(&left, &right), other_than(&right, &left)],
                    _ => [
                        left.between(lower.low, upper.high - margin),
                        right.between(lower.low + margin, upper.high),
                    ],
                };
                self.narrow(a, left) & self.narrow(b, right)
            }
            _ => true,
        }
    }

    /// Gives whether the value can still be anything.
    fn narrow(&mut self, value: Value, to: Numbers) -> bool {
        let is_possible = !to.is_empty();
        self.narrowed.push((value, std::mem::replace(&mut self.values[value.index()], to)));
        is_possible
    }

    /// Undoes all but the first so many narrowings.
    fn restore(&mut self, outer: usize) {
        for (value, numbers) in self.narrowed.drain(outer..).rev() {
            self.values[value.index()] = numbers;
        }
    }
}
