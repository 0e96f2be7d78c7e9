//! Finds what differs between the lanes of a gang, and where their control flow parts.
//!
//! Lanes that skip an arm or leave a loop early *wait* for the others at the point where they go
//! on. A store must spare the waiting lanes only if its variable is live at such a point. A variable
//! that needs no sparing, and is only given uniform values, is itself uniform: the counter of a loop
//! with a varying bound stays scalar.

use super::affine::{self, Guard};
use crate::ir::*;
use crate::passes::liveness::{Liveness, StmtId, Vars};
use std::collections::{HashMap, HashSet};

pub use super::affine::Shape;
use Shape::*;

/// The findings for one finalized function. A gang is taken to lie within one row of the launch.
pub struct Uniformity {
    values: Vec<Shape>,
    vars: Vec<Option<Shape>>,
    varying_arrays: HashSet<ArrayId>,
    divergent: HashSet<Label>,
    blended: HashSet<StmtId>,
    guards: HashMap<Value, Vec<Guard>>,
    most_lanes: u32,
    lanes_are_items: bool,
}

impl Uniformity {
    /// The findings for a gang of one lane, in which everything is uniform.
    pub fn one_lane(function: &Function) -> Self {
        let values = vec![Uniform; function.values.len()];
        let vars = vec![None; function.vars.len()];
        Self {
            values,
            vars,
            varying_arrays: HashSet::new(),
            divergent: HashSet::new(),
            blended: HashSet::new(),
            guards: HashMap::new(),
            most_lanes: 1024,
            lanes_are_items: true,
        }
    }

    /// The findings for a gang with an item in each lane.
    pub fn of(function: &Function) -> Self {
        Self::assuming(function, &|_| false)
    }

    /// The same, where the values that pass a test stay within one piece if that keeps them from varying.
    pub fn assuming(function: &Function, is_guarded: &dyn Fn(Value) -> bool) -> Self {
        Self::one_lane(function).settled(function, &Vec::from_iter(&function.body), is_guarded)
    }

    /// The findings for a gang with a trip of one item's loop in each lane, given the shapes of what the loop carries.
    pub(super) fn of_trips(
        function: &Function,
        trip: &[&Stmt],
        carried: &[(Var, Shape)],
        is_guarded: &dyn Fn(Value) -> bool,
    ) -> Self {
        let mut found = Self { lanes_are_items: false, ..Self::one_lane(function) };
        carried.iter().for_each(|&(var, shape)| found.vars[var.index()] = Some(shape));
        found.settled(function, trip, is_guarded)
    }

    fn settled(self, function: &Function, body: &[&Stmt], is_guarded: &dyn Fn(Value) -> bool) -> Self {
        let liveness = Liveness::of(function);
        let mut analysis =
            Analysis { function, is_guarded, liveness, found: self, enclosing: Vec::new(), changed: true };
        while std::mem::take(&mut analysis.changed) {
            body.iter().for_each(|stmt| analysis.body(std::slice::from_ref(stmt)));
        }
        analysis.found
    }

    /// Whether each lane has an item, and not a trip of a loop.
    pub fn lanes_are_items(&self) -> bool {
        self.lanes_are_items
    }

    /// The most lanes for which the findings hold.
    pub fn most_lanes(&self) -> u32 {
        self.most_lanes
    }

    /// What must hold for a value to have its shape.
    pub fn guards(&self, value: Value) -> &[Guard] {
        self.guards.get(&value).map_or(&[], Vec::as_slice)
    }

    /// The operand that a select, a clamp or an absolute value is taken to give.
    pub fn side(&self, function: &Function, value: Value) -> Option<Value> {
        match (self.guards(value), function.applied(value)?) {
            (&[Guard::Is(_, truth)], (_, &[_, a, b])) => Some(if truth { a } else { b }),
            (&[Guard::AtMost(run, _) | Guard::AtLeast(run, _) | Guard::Natural(run)], _) => Some(run),
            _ => None,
        }
    }

    /// The values that one is computed from, where its guards hold.
    pub fn operands(&self, function: &Function, value: Value) -> Vec<Value> {
        self.side(function, value).map_or_else(|| function[value].op.operands(), |side| vec![side])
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
    is_guarded: &'a dyn Fn(Value) -> bool,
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
                Stmt::Store(Place::Cell(array, index), value)
                    if !self.function[*array].shared && self.found.lanes_are_items =>
                {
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

    fn shape(&mut self, value: Value) -> Shape {
        let function = self.function;
        let lanes_are_items = self.found.lanes_are_items;
        let op = &function[value].op;
        let operands: Vec<Shape> = op.operands().iter().map(|&operand| self.found.value(operand)).collect();
        self.found.guards.remove(&value);
        if let Some((shape, lanes)) = affine::within_block(function, value).filter(|_| lanes_are_items) {
            self.found.most_lanes = self.found.most_lanes.min(lanes);
            return shape;
        }
        let shape = match op {
            Op::Load(Place::Argument(param, _)) if function[*param].kind.is_item() && lanes_are_items => {
                Varying
            }
            Op::Load(Place::Cell(array, _)) if self.found.array_varies(*array) => Varying,
            Op::Passed(..) | Op::Atomic(..) => Varying,
            Op::Apply(Prim::Agreed, _) => Uniform,
            Op::Thread(Query::Member) if lanes_are_items => Linear,
            Op::Thread(Query::Index | Query::X) if function.threads.is_none() && lanes_are_items => Linear,
            Op::Load(Place::Var(var)) => self.found.var(*var),
            _ if operands.iter().all(|&shape| shape == Uniform) => Uniform,
            _ => affine::exact(function, value, &operands),
        };
        if shape == Varying
            && (self.is_guarded)(value)
            && let Some((shape, guards)) = affine::piecewise(function, value, &operands)
        {
            self.found.guards.insert(value, guards);
            return shape;
        }
        shape
    }
}
