//! Writes out dot products of bytes, for the targets that have no instruction for them.

use crate::ir::{Prim::*, *};

struct Expand;

impl Rewrite for Expand {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let Stmt::Let(value) = *stmt else { return rebuild.copy(self, stmt) };
        let Some((DotBytes, &[a, b])) = rebuild.old.applied(value) else { return rebuild.copy(self, stmt) };
        let words = [a, b].map(|word| rebuild.value(word));
        let new = &mut *rebuild.new;
        let mut sum = new.int(rebuild.old[value].ty, 0);
        for above in [0, 8, 16, 24] {
            let bytes = words.map(|word| {
                let highest = new.apply_int(Shl, word, above);
                new.apply_int(Shr, highest, 24)
            });
            let product = new.apply(Mul, bytes);
            sum = new.apply(Add, [sum, product]);
        }
        rebuild.define(value, sum);
    }
}

/// The function with no `DotBytes`, if it has any.
pub(crate) fn expand(function: &Function) -> Option<Function> {
    function.computes(|op| matches!(op, Op::Apply(DotBytes, _))).then(|| Expand.rewrite(function))
}
