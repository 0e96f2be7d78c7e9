//! Takes the last strides of a kernel's views to be one, so that neighbouring indices are neighbouring elements.

use crate::ir::*;

struct Assume<'p>(&'p [ParamId]);

impl Rewrite for Assume<'_> {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        match *stmt {
            Stmt::Let(value) if matches!(rebuild.old[value].op, Op::Load(Place::Argument(param, _)) if self.0.contains(&param)) =>
            {
                let one = rebuild.new.int(Scalar::U32, 1);
                rebuild.define(value, one);
            }
            _ => rebuild.copy(self, stmt),
        }
    }
}

/// The function for the launches in which these parameters are one.
pub(super) fn assume(function: &Function, strides: &[ParamId]) -> Function {
    Assume(strides).rewrite(function)
}
