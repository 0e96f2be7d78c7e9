//! How integers change from one row of a launch to the next.
//!
//! Between the top and bottom edges, a filter's indices grow by the same *pitch* in each row. So rows form a *strip*, whose
//! reads are all tested at once. The rules and guards are those of [`affine`], with rows in place of lanes.

use super::affine::{self, Guard, Shape, Shape::*, holds_runs};
use super::hoisting::same_in_each_row;
use super::uniformity::Uniformity;
use crate::ir::{Prim::*, *};

/// What each row adds to a value.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    /// A constant, which may be zero.
    By(Shape),
    /// An amount that only the launch knows, wrapping.
    Pitch,
    /// Anything.
    Irregular,
}

/// The findings for the first lane of a function's gangs, which hold as long as their guards do.
pub struct RowPitches {
    changes: Vec<Change>,
    guards: Vec<Vec<Guard>>,
}

impl RowPitches {
    /// The findings for a function with these shapes.
    pub fn of(function: &Function, shapes: &Uniformity) -> Self {
        let same = same_in_each_row(function);
        let mut found = Self { changes: Vec::new(), guards: Vec::new() };
        for value in (0..function.values.len() as u32).map(Value) {
            let (change, guards) = match function[value].op {
                _ if same[value.index()] => (Change::By(Uniform), Vec::new()),
                Op::Thread(Query::Y) => (Change::By(Linear), Vec::new()),
                Op::Thread(Query::Index) => (Change::Pitch, Vec::new()),
                Op::Apply(prim, ref operands) => match shapes.side(function, value) {
                    Some(side) => (found.changes[side.index()], Vec::new()),
                    None => found.applied(function, value, prim, operands),
                },
                _ => (Change::Irregular, Vec::new()),
            };
            found.changes.push(change);
            found.guards.push(guards);
        }
        found
    }

    fn applied(
        &self,
        function: &Function,
        value: Value,
        prim: Prim,
        operands: &[Value],
    ) -> (Change, Vec<Guard>) {
        let steps: Option<Vec<Shape>> = operands.iter().map(|&operand| self.shape(operand)).collect();
        if let Some(steps) = steps {
            let exact = if steps.iter().all(|&step| step == Uniform) {
                Uniform
            } else {
                affine::exact(function, value, &steps)
            };
            if exact != Varying {
                return (Change::By(exact), Vec::new());
            } else if let Some((shape, guards)) = affine::piecewise(function, value, &steps) {
                return (Change::By(shape), guards);
            }
        }
        let ty = function[value].ty;
        let is_linear = match (prim, operands) {
            (Add | Sub | Not, _) => true,
            (Mul, &[a, b]) => self.is_fixed(a) || self.is_fixed(b),
            (Shl, &[_, fixed]) | (Select, &[fixed, ..]) => self.is_fixed(fixed),
            (Cast, &[a]) => holds_runs(function[a].ty) && ty.bits() <= function[a].ty.bits(),
            _ => false,
        };
        let has_pitch =
            is_linear && holds_runs(ty) && operands.iter().all(|&operand| self.is_regular(operand));
        (if has_pitch { Change::Pitch } else { Change::Irregular }, Vec::new())
    }

    fn shape(&self, value: Value) -> Option<Shape> {
        if let Change::By(shape) = self.changes[value.index()] { Some(shape) } else { None }
    }

    /// What each row adds to a value, if that is a constant.
    pub fn step(&self, value: Value) -> Option<i32> {
        self.shape(value)?.step()
    }

    /// Whether a value is the same in all rows of a strip.
    pub fn is_fixed(&self, value: Value) -> bool {
        self.step(value) == Some(0)
    }

    /// Whether each of them adds the same to it.
    pub fn is_regular(&self, value: Value) -> bool {
        self.changes[value.index()] != Change::Irregular
    }

    /// What must hold in all of them for that.
    pub fn guards(&self, value: Value) -> &[Guard] {
        &self.guards[value.index()]
    }
}
