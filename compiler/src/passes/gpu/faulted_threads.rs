//! Lets a thread of a block go on after a fault, where the others need it: at a shader's barriers, or at PTX's `mma`.
//!
//! It reports the fault and carries on with whatever numbers it has, so every access and division is made safe
//! for any operands. [`polling`](super::polling) sees to it that loops end.

use crate::ir::{Prim::*, Scalar::*, *};

/// Rewrites a block kernel that can fault, so that it has no checks.
pub(super) fn keep_running(function: &Function) -> Function {
    KeepRunning.rewrite(function)
}

struct KeepRunning;

impl Rewrite for KeepRunning {
    fn function(&mut self, rebuild: &mut Rebuild<'_>) {
        clear_variables(rebuild);
        rebuild.body(self, &rebuild.old.body);
    }

    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let Stmt::Check { ok, site, detail, ref quoted } = *stmt else {
            return copy_safely(rebuild, self, stmt);
        };
        let cond = rebuild.value(ok);
        let words = rebuild.values(&[&[detail], &quoted[..]].concat());
        let otherwise = vec![Stmt::Report(site, words)];
        rebuild.new.push(Stmt::If { cond, then: Vec::new(), otherwise });
    }
}

/// A thread that has faulted may read what it would have set on the way.
pub(super) fn clear_variables(rebuild: &mut Rebuild<'_>) {
    for (var, &ty) in (0..).map(Var).zip(&rebuild.old.vars) {
        let place = rebuild.place(Place::Var(var));
        let zero = rebuild.new.constant(Const { ty, bits: 0 });
        rebuild.new.store(place, zero);
    }
}

/// Copies a statement so that it does no harm, whatever its operands.
pub(super) fn copy_safely(rebuild: &mut Rebuild<'_>, pass: &mut impl Rewrite, stmt: &Stmt) {
    let old = rebuild.old;
    if let Stmt::Let(value) = *stmt
        && let Some((prim @ (Div | Rem), &[a, b])) = old.applied(value)
        && old[value].ty.is_integer()
    {
        let a = rebuild.value(a);
        let b = rebuild.value(b);
        let divisor = safe_divisor(rebuild.new, a, b);
        let result = rebuild.new.apply(prim, [a, divisor]);
        return rebuild.define(value, result);
    }
    match old.place_of(stmt).map(|place| rebuild.place(place)) {
        Some(Place::Cell(array, index)) => {
            let last = rebuild.new.function()[array].cells().unwrap_or(0).saturating_sub(1);
            let place = Place::Cell(array, rebuild.new.apply_int(Min, index, last.into()));
            rebuild.access(stmt, place);
        }
        Some(Place::Argument(param, part)) => {
            let place = Place::Argument(param, within_element(rebuild.new, param, part));
            rebuild.access(stmt, place);
        }
        Some(Place::Element(slice, index, part)) => {
            let place = Place::Element(slice, index, within_element(rebuild.new, slice, part));
            let len = rebuild.new.value(Op::Len(slice), U32);
            let inside = rebuild.new.apply(Lt, [index, len]);
            access_if(rebuild, stmt, place, inside);
        }
        _ => rebuild.copy(pass, stmt),
    }
}

fn safe_divisor(new: &mut Builder, a: Value, b: Value) -> Value {
    let ty = new.ty(b);
    let mut harmful = new.apply_int(Eq, b, 0);
    if ty.is_signed() {
        let conditions = [new.apply_int(Eq, a, ty.min()), new.apply_int(Eq, b, -1)];
        let overflows = new.apply(And, conditions);
        harmful = new.apply(Or, [harmful, overflows]);
    }
    let one = new.int(ty, 1);
    new.apply(Select, [harmful, one, b])
}

/// The part, or if its offset is past the end of the element, the first.
fn within_element(new: &mut Builder, param: ParamId, part: Part) -> Part {
    let last = new.function()[param].form.bytes().saturating_sub(part.ty.bytes());
    let fits = new.apply_int(Le, part.offset, last.into());
    let zero = new.int(U32, 0);
    Part { offset: new.apply(Select, [fits, part.offset, zero]), ..part }
}

/// Copies an access of a new place. Unless a condition holds, nothing is written and zero is read.
pub(super) fn access_if(rebuild: &mut Rebuild<'_>, stmt: &Stmt, place: Place, cond: Value) {
    let ty = rebuild.new.function().place_type(place);
    let found = Place::Var(rebuild.new.var(ty));
    let zero = rebuild.new.constant(Const { ty, bits: 0 });
    rebuild.new.store(found, zero);
    rebuild.new.open_arm(cond, true);
    rebuild.access(stmt, place);
    if let Stmt::Let(value) = *stmt {
        let value = rebuild.value(value);
        rebuild.new.store(found, value);
    }
    let then = rebuild.new.close();
    rebuild.new.push(Stmt::If { cond, then, otherwise: Vec::new() });
    if let Stmt::Let(value) = *stmt {
        let found = rebuild.new.load(found);
        rebuild.define(value, found);
    }
}
