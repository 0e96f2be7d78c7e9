//! Finds what differs between the lanes of a gang, and where their control flow parts.
//!
//! Lanes that skip an arm or leave a loop early *wait* for the others at the point where they go
//! on. A store must spare the waiting lanes only if its variable is live at such a point. A variable
//! that needs no sparing, and is only given uniform values, is itself uniform: the counter of a loop
//! with a varying bound stays scalar.

use super::liveness::{Liveness, StmtId, Vars};
use crate::ir::*;
use std::collections::HashSet;

/// How a value differs from lane to lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Not at all.
    Uniform,
    /// A 32-bit integer that grows by one with each lane, wrapping.
    Linear,
    /// In any way.
    Varying,
}

use Shape::*;

/// The findings for one closed function. A gang is taken to lie within one row of the launch.
pub struct Uniformity {
    values: Vec<Shape>,
    vars: Vec<Option<Shape>>,
    varying_arrays: HashSet<ArrayId>,
    divergent: HashSet<Label>,
    blended: HashSet<StmtId>,
}

impl Uniformity {
    /// The findings for a gang of one lane, in which everything is uniform.
    pub fn one_lane(function: &Function) -> Self {
        let (values, vars) = (vec![Uniform; function.values.len()], vec![None; function.vars.len()]);
        Self {
            values,
            vars,
            varying_arrays: HashSet::new(),
            divergent: HashSet::new(),
            blended: HashSet::new(),
        }
    }

    /// The findings for a gang of several lanes, in which the `agreed` values are known to be uniform.
    pub fn of(function: &Function, agreed: &[Value]) -> Self {
        let (liveness, found) = (Liveness::of(function), Self::one_lane(function));
        let mut analysis =
            Analysis { function, agreed, liveness, found, enclosing: Vec::new(), changed: true };
        while std::mem::take(&mut analysis.changed) {
            analysis.body(&function.body);
        }
        analysis.found
    }

    /// The shape of a value.
    pub fn value(&self, value: Value) -> Shape {
        self.values[value.index()]
    }

    /// The shape of a variable.
    pub fn var(&self, var: Var) -> Shape {
        self.vars[var.index()].unwrap_or(Uniform)
    }

    /// Whether each lane needs its own copy of an array.
    pub fn array_varies(&self, array: ArrayId) -> bool {
        self.varying_arrays.contains(&array)
    }

    /// Whether some lanes can leave a block or loop before others.
    pub fn diverges(&self, label: Label) -> bool {
        self.divergent.contains(&label)
    }

    /// Whether a store to a variable or an array must leave the inactive lanes as they are.
    pub fn blends(&self, store: &Stmt) -> bool {
        self.blended.contains(&StmtId::of(store))
    }
}

/// A construct around the current statement.
struct Enclosing {
    /// `None` for an arm of a varying branch.
    label: Option<Label>,
    /// The variables that lanes waiting on this construct will read.
    awaited: Vars,
}

struct Analysis<'a> {
    function: &'a Function,
    agreed: &'a [Value],
    liveness: Liveness<'a>,
    found: Uniformity,
    enclosing: Vec<Enclosing>,
    changed: bool,
}

impl Analysis<'_> {
    fn body(&mut self, body: &[Stmt]) {
        for stmt in body {
            match stmt {
                Stmt::Let(value) => self.found.values[value.index()] = self.shape(*value),
                Stmt::Store(Place::Var(var), value) => self.store(stmt, *var, *value),
                Stmt::Store(Place::Cell(array, index), value) if !self.function[*array].shared => {
                    self.store_cell(stmt, *array, [*index, *value])
                }
                Stmt::Store(..)
                | Stmt::Check { .. }
                | Stmt::Watch(..)
                | Stmt::Report(..)
                | Stmt::Sync
                | Stmt::Call(..) => {}
                Stmt::If { cond, .. } if self.found.value(*cond) == Uniform => {
                    stmt.bodies().for_each(|arm| self.body(arm));
                }
                Stmt::If { .. } => {
                    for (arm, awaited) in
                        stmt.bodies().zip(self.liveness.around_branch[&StmtId::of(stmt)].clone())
                    {
                        self.enclosing.push(Enclosing { label: None, awaited });
                        self.body(arm);
                        self.enclosing.pop();
                    }
                }
                Stmt::Block(label, body) | Stmt::Loop(label, body) => {
                    self.enclosing.push(Enclosing { label: Some(*label), awaited: Vars::new() });
                    if matches!(stmt, Stmt::Loop(..)) {
                        // Lanes may have left in an earlier iteration.
                        walk(body, &mut |inner| {
                            if let Stmt::Break(to) = inner {
                                self.wait_at(*to);
                            }
                        });
                    }
                    self.body(body);
                    self.enclosing.pop();
                }
                Stmt::Break(label) => {
                    let mut crossed =
                        self.enclosing.iter().rev().take_while(|outer| outer.label != Some(*label));
                    if crossed.any(|outer| outer.label.is_none_or(|label| self.found.diverges(label))) {
                        self.changed |= self.found.divergent.insert(*label);
                    }
                    self.wait_at(*label);
                }
            }
        }
    }

    fn wait_at(&mut self, label: Label) {
        let outer = self.enclosing.iter_mut().find(|outer| outer.label == Some(label));
        if let Some(outer) = outer.filter(|_| self.found.diverges(label)) {
            outer.awaited.clone_from(&self.liveness.after_label[&label]);
        }
    }

    fn store(&mut self, stmt: &Stmt, var: Var, value: Value) {
        let mut shape = self.found.value(value);
        if self.enclosing.iter().any(|outer| outer.awaited.contains(&var)) {
            self.found.blended.insert(StmtId::of(stmt));
            shape = Varying;
        }
        let known = &mut self.found.vars[var.index()];
        let joined = Some(if known.is_none_or(|known| known == shape) { shape } else { Varying });
        self.changed |= std::mem::replace(known, joined) != joined;
    }

    /// Any lane that is waiting is taken to read the array later.
    fn store_cell(&mut self, stmt: &Stmt, array: ArrayId, operands: [Value; 2]) {
        let some_wait =
            self.enclosing.iter().any(|outer| outer.label.is_none_or(|label| self.found.diverges(label)));
        if some_wait {
            self.found.blended.insert(StmtId::of(stmt));
        }
        if some_wait || operands.iter().any(|&operand| self.found.value(operand) != Uniform) {
            self.changed |= self.found.varying_arrays.insert(array);
        }
    }

    fn shape(&self, value: Value) -> Shape {
        let Definition { op, ty, .. } = &self.function[value];
        let operands: Vec<Shape> = op.operands().iter().map(|&operand| self.found.value(operand)).collect();
        match (op, &operands[..]) {
            _ if self.agreed.contains(&value) => Uniform,
            (Op::Load(Place::Argument(param, _)), _) if self.function[*param].kind.is_item() => Varying,
            (Op::Load(Place::Cell(array, _)), _) if self.found.array_varies(*array) => Varying,
            (Op::Passed(..) | Op::Atomic(..), _) => Varying,
            (Op::Apply(Prim::Agreed, _), _) => Uniform,
            (Op::Thread(Query::Member), _) => Linear,
            (Op::Thread(Query::Index | Query::X), _) if self.function.threads.is_none() => Linear,
            (Op::Load(Place::Var(var)), _) => self.found.var(*var),
            _ if operands.iter().all(|&shape| shape == Uniform) => Uniform,
            (Op::Apply(Prim::Add | Prim::Sub, _), [Linear, Uniform])
            | (Op::Apply(Prim::Add, _), [Uniform, Linear])
            | (Op::Apply(Prim::Select, _), [Uniform, Linear, Linear]) => Linear,
            (Op::Apply(Prim::Sub, _), [Linear, Linear]) => Uniform,
            (Op::Apply(Prim::Cast, _), [Linear]) if matches!(ty, Scalar::I32 | Scalar::U32) => Linear,
            _ => Varying,
        }
    }
}
