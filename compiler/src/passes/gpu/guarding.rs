//! Puts a finalized function's body under a test of a word in a new, last parameter.
//!
//! The word is in an input, and a block's items are its blocks, so all the threads of a block take the same branch.

use crate::Guard;
use crate::ir::{Prim::*, Scalar::*, *};

/// The guarded function, which has the same fault sites.
pub fn guard(function: &Function, guard: Guard) -> Function {
    Guarding { guard, count: None }.rewrite(function)
}

struct Guarding {
    guard: Guard,
    /// What stands for the launch's count and width.
    count: Option<Value>,
}

impl Rewrite for Guarding {
    fn function(&mut self, rebuild: &mut Rebuild<'_>) {
        let old = rebuild.old;
        let new = &mut *rebuild.new;
        let slice = new.param(Param::new("guard", ParamKind::Slice, Form::Scalar(U32)));
        new.set_purpose(slice, Purpose::Guard);
        let zero = new.int(U32, 0);
        let word = new.load(Place::Element(slice, zero, Part { offset: zero, ty: U32 }));
        let below = match self.guard {
            Guard::Gate => zero,
            Guard::Count => {
                self.count = Some(word);
                new.value(Op::Thread(Query::Index), U32)
            }
        };
        let cond = new.apply(Lt, [below, word]);
        let then = rebuild.arm(self, &old.body, cond, true);
        rebuild.new.push(Stmt::If { cond, then, otherwise: Vec::new() });
    }

    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        match (stmt, self.count) {
            (&Stmt::Let(value), Some(count))
                if matches!(rebuild.old[value].op, Op::Thread(Query::Count | Query::Width)) =>
            {
                rebuild.define(value, count)
            }
            _ => rebuild.copy(self, stmt),
        }
    }
}
