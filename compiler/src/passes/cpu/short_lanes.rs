//! Computes in 16 bits what a kernel on bytes or shorts has widened to 32, so that a register holds twice the lanes.
//!
//! The low bits of a sum, a product or a bit operation depend only on the low bits of its operands. Any other operation
//! needs its operands whole, so their ranges must fit.

use super::uniformity::{Shape::Varying, Uniformity};
use crate::ir::{Prim::*, Scalar::*, *};
use crate::passes::optimize;
use crate::passes::ranges::Ranges;
use std::collections::HashMap;

/// The function with no varying value of 32 bits, if there is one. Its lanes may need that width for other reasons.
pub fn narrow(function: &Function, shapes: &Uniformity) -> Option<Function> {
    let has_no_room = |stmt: &Stmt| match *stmt {
        Stmt::Let(value) if shapes.value(value) == Varying => {
            let Definition { op, ty, .. } = &function[value];
            ty.bits() > 16 && !(is_word(*ty) && matches!(op, Op::Apply(..) | Op::Load(Place::Var(_))))
        }
        _ => false,
    };
    if !function.results.is_empty() || contains(&function.body, &has_no_room) {
        return None;
    }
    let mut pass = Narrow { ranges: Ranges::of(function), shapes, vars: HashMap::new(), failed: false };
    let narrowed = pass.rewrite(function);
    (!pass.failed).then(|| optimize(narrowed))
}

fn is_word(ty: Scalar) -> bool {
    matches!(ty, I32 | U32)
}

/// Each varying word of the old function becomes a `u16` that holds its low bits.
struct Narrow<'a> {
    ranges: Ranges<'a>,
    shapes: &'a Uniformity,
    vars: HashMap<Var, Var>,
    failed: bool,
}

impl Narrow<'_> {
    fn is_narrowed(&self, function: &Function, value: Value) -> bool {
        is_word(function[value].ty) && self.shapes.value(value) == Varying
    }

    /// The type of 16 bits that holds all of some values.
    fn holder(&self, values: &[Value]) -> Option<Scalar> {
        [U16, I16].into_iter().find(|&ty| values.iter().all(|&value| self.ranges.value(value).fits(ty)))
    }

    fn place(&mut self, new: &mut Builder, var: Var) -> Place {
        Place::Var(*self.vars.entry(var).or_insert_with(|| new.var(U16)))
    }

    fn apply(
        &self,
        rebuild: &mut Rebuild<'_>,
        prim: Prim,
        operands: &[Value],
        result: Scalar,
    ) -> Option<Value> {
        let old = rebuild.old;
        let last = *operands.last()?;
        let is_near = || old.constant(last).is_some_and(|by| by.bits < 16);
        let within = match prim {
            Cast if !old[last].ty.is_integer() || !result.is_integer() || result.bits() > 32 => return None,
            Cast | Add | Sub | Mul | And | Or | Xor | Not | Select => U16,
            Shl if is_near() => U16,
            Shr if is_near() => self.holder(operands)?,
            // Neither may overflow where the word does not.
            Abs => self.holder(operands).filter(|_| self.ranges.value(last).low > I16.min())?,
            Div | Rem if old.constant(last)?.int() > 0 => self.holder(operands)?,
            Min | Max | Eq | Lt | Le => self.holder(operands)?,
            _ => return None,
        };
        let operands = Vec::from_iter(operands.iter().map(|&operand| {
            let new = rebuild.value(operand);
            if old[operand].ty == Bool { new } else { rebuild.new.cast(new, within) }
        }));
        let short = rebuild.new.value(Op::Apply(prim, operands), if prim.is_test() { Bool } else { within });
        Some(rebuild.new.cast(short, if is_word(result) { U16 } else { result }))
    }
}

impl Rewrite for Narrow<'_> {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let old = rebuild.old;
        let has_word = stmt.operands(old).into_iter().any(|operand| self.is_narrowed(old, operand));
        match (stmt, old.place_of(stmt)) {
            _ if self.failed => {}
            (&Stmt::Store(_, value), Some(Place::Var(var)))
                if is_word(old[var]) && self.shapes.var(var) == Varying =>
            {
                let place = self.place(rebuild.new, var);
                let value = rebuild.value(value);
                let low = rebuild.new.cast(value, U16);
                rebuild.new.store(place, low);
            }
            (&Stmt::Let(value), Some(Place::Var(var))) if self.is_narrowed(old, value) => {
                let place = self.place(rebuild.new, var);
                let low = rebuild.new.load(place);
                rebuild.define(value, low);
            }
            (&Stmt::Let(value), None) if has_word || self.is_narrowed(old, value) => {
                let applied = old.applied(value).filter(|_| self.shapes.value(value) == Varying);
                match applied.and_then(|(prim, operands)| self.apply(rebuild, prim, operands, old[value].ty))
                {
                    Some(new) => rebuild.define(value, new),
                    None => self.failed = true,
                }
            }
            (&Stmt::Check { ok, site, detail, ref quoted }, _)
                if has_word && !self.is_narrowed(old, detail) =>
            {
                let ok = rebuild.value(ok);
                let detail = rebuild.value(detail);
                let whole = |&value: &Value| {
                    let new = rebuild.value(value);
                    if self.is_narrowed(old, value) {
                        Some(rebuild.new.cast(new, self.holder(&[value])?))
                    } else {
                        Some(new)
                    }
                };
                match quoted.iter().map(whole).collect() {
                    Some(quoted) => rebuild.new.check_quoting(ok, site, detail, quoted),
                    None => self.failed = true,
                }
            }
            _ if has_word => self.failed = true,
            _ => rebuild.copy(self, stmt),
        }
    }
}
