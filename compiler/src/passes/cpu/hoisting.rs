//! Finds what can be worked out before a tile runs, as scalars.

use super::uniformity::{Shape::*, Uniformity};
use crate::ir::*;
use std::collections::HashSet;

/// Whether each value follows from nothing but an item's column, its plane and the launch, and so is the same in all rows of a band.
pub fn same_in_each_row(function: &Function) -> Vec<bool> {
    let mut same = Vec::with_capacity(function.values.len());
    for Definition { op, .. } in &function.values {
        let can_be = match op {
            Op::Const(_) | Op::Known(_) | Op::Len(_) | Op::Apply(..) => true,
            Op::Thread(query) => query.is_extent() || matches!(query, Query::X | Query::Z),
            Op::Load(Place::Argument(param, _)) => function[*param].kind == ParamKind::Value,
            _ => false,
        };
        same.push(can_be && op.operands().iter().all(|operand| same[operand.index()]));
    }
    same
}

/// The findings for one function.
pub struct Hoistable {
    values: Vec<bool>,
    guarded: HashSet<Value>,
}

impl Hoistable {
    /// The findings for a function with these shapes.
    pub fn of(function: &Function, shapes: &Uniformity) -> Self {
        let values = function.values.iter().map(|value| matches!(value.op, Op::Const(_))).collect();
        let mut early = Self { values, guarded: HashSet::new() };
        early.body(function, shapes, &function.body, false);
        early
    }

    /// Whether a value can be computed then.
    pub fn has(&self, value: Value) -> bool {
        self.values[value.index()]
    }

    /// Whether its guards, if it has any, should be tested then.
    pub fn guards(&self, value: Value) -> bool {
        self.guarded.contains(&value)
    }

    /// A body `is_optional` if all lanes may skip it, for a reason that is not known early. A guard in it may fail and never matter.
    fn body(&mut self, function: &Function, shapes: &Uniformity, body: &[Stmt], is_optional: bool) {
        for stmt in body {
            let skips =
                matches!(*stmt, Stmt::If { cond, .. } if shapes.value(cond) == Uniform && !self.has(cond));
            stmt.bodies().for_each(|inner| self.body(function, shapes, inner, is_optional || skips));
            let Stmt::Let(value) = *stmt else { continue };
            let mut tested = shapes.guards(value).iter().flat_map(|guard| guard.operands());
            let is_guarded = tested.all(|operand| !is_optional && self.has(operand));
            self.guarded.extend(is_guarded.then_some(value));
            self.values[value.index()] = is_guarded
                && !matches!(
                    function[value].op,
                    Op::Load(Place::Var(_) | Place::Cell(..) | Place::Element(..))
                )
                && shapes.value(value) != Varying
                && shapes.operands(function, value).into_iter().all(|operand| self.has(operand));
        }
    }
}
