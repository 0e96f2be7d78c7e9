//! Finds the narrowest lanes that a gang's code can run in.

use super::access::Access;
use super::uniformity::{Shape::*, Uniformity};
use super::vector_loops::VectorLoop;
use crate::ir::{Prim::*, *};
use std::collections::HashSet;

/// 8, 16 or 32 bits, as far as the types that are not generic decide it.
pub fn bits(function: &Function, uniformity: &Uniformity) -> u32 {
    let scan = Scan::new(function, uniformity);
    function.results.iter().map(|&var| of_type(function[var])).fold(scan.body(&function.body), u32::max)
}

/// The same for the trips of a loop.
pub fn bits_in_loop(function: &Function, vector: &VectorLoop<'_>) -> u32 {
    let scan = Scan::new(function, &vector.uniformity);
    let totals = vector.accumulators.iter().map(|&(var, _)| of_type(function[var]));
    vector.trip.iter().map(|stmt| scan.stmt(stmt)).chain(totals).fold(8, u32::max)
}

/// Whether a value compares a linear number with a uniform one, which needs neither in lanes.
pub fn tests_run(function: &Function, uniformity: &Uniformity, value: Value) -> bool {
    matches!(function.applied(value), Some((Eq | Lt | Le, &[a, b]))
        if function[a].ty.bits() == 32 && matches!([a, b].map(|operand| uniformity.value(operand)), [Linear, Uniform] | [Uniform, Linear]))
}

/// The conditions that only checks use, and that compare a strided index with a length. They too need no lanes.
pub fn strided_checks(function: &Function, uniformity: &Uniformity) -> HashSet<Value> {
    let mut checked = HashSet::new();
    let mut used = HashSet::new();
    walk(&function.body, &mut |stmt| match *stmt {
        Stmt::Check { ok, detail, ref quoted, .. } => {
            used.extend(quoted);
            let is_strided = matches!(function.applied(ok), Some((Lt, &[index, len]))
                if index == detail && matches!([index, len].map(|operand| uniformity.value(operand)), [Strided(_), Uniform]));
            let is_apt = is_strided && function[detail].ty == Scalar::U32 && uniformity.value(ok) == Varying;
            if is_apt { &mut checked } else { &mut used }.insert(ok);
        }
        _ => used.extend(stmt.operands(function)),
    });
    &checked - &used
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
    strided_checks: HashSet<Value>,
}

impl<'a> Scan<'a> {
    fn new(function: &'a Function, uniformity: &'a Uniformity) -> Self {
        Self { function, uniformity, strided_checks: strided_checks(function, uniformity) }
    }

    fn body(&self, body: &[Stmt]) -> u32 {
        body.iter().map(|stmt| self.stmt(stmt)).fold(8, u32::max)
    }

    fn stmt(&self, stmt: &Stmt) -> u32 {
        match *stmt {
            Stmt::Let(value) if self.uniformity.value(value) == Varying => self.value(value),
            Stmt::Store(Place::Var(var), _) if self.uniformity.var(var) != Varying => 8,
            Stmt::Store(place, value) => match Access::of(self.function, self.uniformity, stmt) {
                Some((_, Access::Scattered)) => 32,
                Some((Place::Cell(array, _), Access::Broadcast)) if !self.uniformity.array_varies(array) => 8,
                Some((Place::Element(..), Access::Broadcast)) => 8,
                _ => of_type(self.function.place_type(place)).max(self.widest(&[value])),
            },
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
            _ if tests_run(self.function, self.uniformity, value) || self.strided_checks.contains(&value) => {
                8
            }
            Op::Load(place) => self.place(place),
            // Only wide lanes have instructions for these.
            Op::Apply(Div | Rem, _) => 32,
            Op::Apply(Shl | Shr, ref operands) if self.uniformity.value(operands[1]) != Uniform => 32,
            ref op => self.widest(&op.operands()),
        };
        operands.max(self.widest(&[value]))
    }

    /// What it takes to read a place. A run of memory is found by a scalar.
    fn place(&self, place: Place) -> u32 {
        match Access::read(self.function, self.uniformity, place) {
            // Their rows may be walked, which is done in words.
            Access::Neighbours if matches!(place, Place::Element(slice, ..) if self.function[slice].form.is_large()) => {
                32
            }
            Access::Broadcast | Access::Neighbours | Access::Within => 8,
            // With a longer stride, each register would take too many shuffles.
            Access::Strided(-4..=4) => 8,
            Access::Strided(_) | Access::Scattered => 32,
        }
    }

    fn widest(&self, values: &[Value]) -> u32 {
        values.iter().map(|&value| of_type(self.function[value].ty)).fold(8, u32::max)
    }
}
