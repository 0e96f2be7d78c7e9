//! What the branches and checks of a function establish, and where.

use crate::ir::{Prim::*, *};
use crate::passes::liveness::StmtId;
use std::collections::HashMap;
use std::ops::Range;

/// The longest chain of operations that still counts as launch-wide. It bounds the recursion that copies one.
const MOST_DEPTH: u32 = 24;

/// A comparison of one value with another, which holds in a stretch of the function.
#[derive(Clone)]
pub(super) struct Comparison {
    pub other: Value,
    /// Whether the other is the greater.
    pub is_upper: bool,
    pub is_strict: bool,
    /// Whether it comes from a check. That says what a value must not exceed, and nothing of how near it comes.
    pub is_checked: bool,
    stretch: Range<usize>,
}

#[derive(Default)]
pub(super) struct Facts {
    /// The number of each check and value, among all statements in source order.
    pub positions: HashMap<StmtId, usize>,
    /// What is stored in each variable, and where.
    pub stores: HashMap<Var, Vec<(Value, usize)>>,
    comparisons: HashMap<Value, Vec<Comparison>>,
    /// The branches on launch-wide conditions, each with its truth in a stretch.
    conditions: Vec<(Value, bool, Range<usize>)>,
    /// For each value that is the same throughout a launch, the depth of its expression.
    depths: Vec<Option<u32>>,
    next: usize,
}

/// A condition that holds from a position to the end of a body.
struct Assumed {
    cond: Value,
    truth: bool,
    is_checked: bool,
    from: usize,
}

impl Facts {
    pub fn of(function: &Function) -> Self {
        let mut facts = Self::default();
        for Definition { op, ty, .. } in &function.values {
            let is_repeatable = match op {
                Op::Const(_) | Op::Len(_) => true,
                Op::Known(known) => matches!(known, Known::Generic(_) | Known::Host(_) | Known::SizeOf(_)),
                Op::Thread(query) => query.is_extent(),
                Op::Load(Place::Argument(param, _)) => function[*param].kind == ParamKind::Value,
                Op::Apply(prim, _) => !matches!(prim, Shuffle | Agreed),
                _ => false,
            };
            let is_whole = ty.is_integer() || *ty == Scalar::Bool;
            let deeper = |depth: u32, operand: Value| Some(depth.max(facts.depths[operand.index()]? + 1));
            let depth = op.operands().into_iter().try_fold(0, deeper);
            facts.depths.push(depth.filter(|&depth| is_repeatable && is_whole && depth <= MOST_DEPTH));
        }
        facts.body(function, &function.body, None);
        facts
    }

    /// Whether a value is an integer or a `bool` that is known before any item runs.
    pub fn is_launch_wide(&self, value: Value) -> bool {
        self.depths[value.index()].is_some()
    }

    /// What is known of a value at a position.
    pub fn comparisons(&self, value: Value, at: usize) -> Vec<Comparison> {
        let all = self.comparisons.get(&value).into_iter().flatten();
        all.filter(|comparison| comparison.stretch.contains(&at)).cloned().collect()
    }

    /// The launch-wide conditions that lead to a position, each with its truth.
    pub fn launch_wide_conditions(&self, at: usize) -> Vec<(Value, bool)> {
        let leading = self.conditions.iter().filter(|(.., stretch)| stretch.contains(&at));
        leading.map(|&(cond, truth, _)| (cond, truth)).collect()
    }

    fn body(&mut self, function: &Function, body: &[Stmt], entered_if: Option<(Value, bool)>) {
        let branch = |cond, truth, from| Assumed { cond, truth, is_checked: false, from };
        let mut assumed = Vec::from_iter(entered_if.map(|(cond, truth)| branch(cond, truth, self.next)));
        for stmt in body {
            let at = self.next;
            self.next += 1;
            match *stmt {
                Stmt::Store(Place::Var(var), value) => self.stores.entry(var).or_default().push((value, at)),
                Stmt::Let(_) => _ = self.positions.insert(StmtId::of(stmt), at),
                Stmt::Check { ok, .. } => {
                    self.positions.insert(StmtId::of(stmt), at);
                    assumed.push(Assumed { cond: ok, truth: true, is_checked: true, from: self.next });
                }
                Stmt::If { cond, ref then, ref otherwise } => {
                    self.body(function, then, Some((cond, true)));
                    self.body(function, otherwise, Some((cond, false)));
                    if function.falls_through(then) != function.falls_through(otherwise) {
                        assumed.push(branch(cond, function.falls_through(then), self.next));
                    }
                }
                _ => stmt.bodies().for_each(|inner| self.body(function, inner, None)),
            }
        }
        while let Some(assumption) = assumed.pop() {
            self.record(function, assumption, &mut assumed);
        }
    }

    /// Notes an assumption of the body that has just ended, or adds its parts to those that are `pending`.
    fn record(&mut self, function: &Function, assumed: Assumed, pending: &mut Vec<Assumed>) {
        let Assumed { cond, truth, is_checked, from } = assumed;
        let stretch = from..self.next;
        match (function.applied(cond), truth) {
            _ if self.is_launch_wide(cond) && is_checked => {}
            _ if self.is_launch_wide(cond) => self.conditions.push((cond, truth, stretch)),
            (Some((Not, &[inner])), _) => pending.push(Assumed { cond: inner, truth: !truth, ..assumed }),
            (Some((And, &[a, b])), true) | (Some((Or, &[a, b])), false) => {
                pending.extend([a, b].map(|cond| Assumed { cond, ..assumed }));
            }
            (Some((test @ (Lt | Le), &[a, b])), _) if function[a].ty.is_integer() => {
                let [less, more] = if truth { [a, b] } else { [b, a] };
                let is_strict = (test == Lt) == truth;
                for (value, other, is_upper) in [(less, more, true), (more, less, false)] {
                    let comparison =
                        Comparison { other, is_upper, is_strict, is_checked, stretch: stretch.clone() };
                    self.comparisons.entry(value).or_default().push(comparison);
                }
            }
            _ => {}
        }
    }
}
