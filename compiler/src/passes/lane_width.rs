//! Finds the narrowest lanes that a gang's code can run in.

use super::uniformity::{Shape::*, Uniformity};
use crate::ir::{Prim::*, *};

/// 8, 16 or 32 bits, as far as the types that are not generic decide it.
pub fn bits(function: &Function, uniformity: &Uniformity) -> u32 {
    let scan = Scan { function, uniformity };
    function.results.iter().map(|&var| of_type(function[var])).fold(scan.body(&function.body), u32::max)
}

/// Whether a value compares a linear number with a uniform one, which needs neither in lanes.
pub fn tests_run(function: &Function, uniformity: &Uniformity, value: Value) -> bool {
    matches!(function.applied(value), Some((Eq | Lt | Le, &[a, b]))
        if matches!([a, b].map(|operand| uniformity.value(operand)), [Linear, Uniform] | [Uniform, Linear]))
}

/// Halves are computed as `f32`s.
fn of_type(ty: Scalar) -> u32 {
    match ty {
        _ if ty.is_generic() => 8,
        _ if ty.is_half() => 32,
        _ => ty.bits().clamp(8, 32),
    }
}

struct Scan<'a> {
    function: &'a Function,
    uniformity: &'a Uniformity,
}

impl Scan<'_> {
    fn body(&self, body: &[Stmt]) -> u32 {
        body.iter().map(|stmt| self.stmt(stmt)).fold(8, u32::max)
    }

    fn stmt(&self, stmt: &Stmt) -> u32 {
        match *stmt {
            Stmt::Let(value) if self.uniformity.value(value) == Varying => self.value(value),
            Stmt::Store(Place::Var(var), _) if self.uniformity.var(var) != Varying => 8,
            Stmt::Store(place, value) => {
                let is_uniform = |value: Value| self.uniformity.value(value) == Uniform;
                match place {
                    Place::Cell(array, _)
                        if !self.function[array].shared && !self.uniformity.array_varies(array) =>
                    {
                        8
                    }
                    Place::Element(_, index, _) | Place::Cell(_, index)
                        if self.is_shared(place) && is_uniform(index) =>
                    {
                        // Lanes that write to one place are scattered.
                        if is_uniform(value) { self.place(place) } else { 32 }
                    }
                    _ => self.place(place).max(self.widest(&[value])),
                }
            }
            Stmt::Call(_, ref arguments) => self.widest(arguments),
            Stmt::If { cond, ref then, ref otherwise } => {
                let own = match (&self.function[cond].op, self.body(then)) {
                    // The arm is compiled only for this type, which will ask for so much itself.
                    (&Op::Known(Known::Is(_, ty)), bits) if bits <= of_type(ty) => 8,
                    (_, bits) => bits,
                };
                own.max(self.body(otherwise))
            }
            _ => stmt.bodies().map(|inner| self.body(inner)).fold(8, u32::max),
        }
    }

    fn value(&self, value: Value) -> u32 {
        let operands = match self.function[value].op {
            _ if tests_run(self.function, self.uniformity, value) => 8,
            Op::Load(place) => self.place(place),
            // Only wide lanes have instructions for these.
            Op::Apply(Div | Rem, _) => 32,
            Op::Apply(Shl | Shr, ref operands) if self.uniformity.value(operands[1]) != Uniform => 32,
            ref op => self.widest(&op.operands()),
        };
        operands.max(self.widest(&[value]))
    }

    /// What it takes to find a place. A run of memory that all lanes share is found by a scalar.
    fn place(&self, place: Place) -> u32 {
        let needs_lanes = |(position, &operand): (usize, &Value)| match self.uniformity.value(operand) {
            Uniform => false,
            Linear => position > 0 || !self.is_shared(place),
            Varying => true,
        };
        if place.operands().iter().enumerate().any(needs_lanes) { 32 } else { 8 }
    }

    fn is_shared(&self, place: Place) -> bool {
        match place {
            Place::Element(..) => true,
            Place::Cell(array, _) => self.function[array].shared,
            Place::Var(_) | Place::Argument(..) => false,
        }
    }

    fn widest(&self, values: &[Value]) -> u32 {
        values.iter().map(|&value| of_type(self.function[value].ty)).fold(8, u32::max)
    }
}
