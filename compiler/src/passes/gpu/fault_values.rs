//! Splits the values that a check quotes into the words of a GPU's fault record.

use crate::ir::{Prim::*, Scalar::*, *};

/// The function with nothing quoted but `u32`s.
pub(super) fn split(function: Function) -> Function {
    if function.quoted_words() == 0 { function } else { Split.rewrite(&function) }
}

/// The bits of a value whose type is known, the low word first. Of a `usize`, there is only that one.
pub(crate) fn words(new: &mut Builder, value: Value) -> Vec<Value> {
    let ty = new.ty(value);
    let bits = if ty.is_float() || ty.is_half() { new.bitcast(value, ty.with_sign(false)) } else { value };
    let mut words = vec![new.cast(bits, U32)];
    if ty.stored().bits() == 64 {
        let high = new.apply_int(Shr, bits, 32);
        words.push(new.cast(high, U32));
    }
    words
}

struct Split;

impl Rewrite for Split {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let Stmt::Check { ok, site, detail, ref quoted } = *stmt else { return rebuild.copy(self, stmt) };
        let ok = rebuild.value(ok);
        let detail = rebuild.value(detail);
        let quoted = rebuild.values(quoted);
        let quoted = quoted.into_iter().flat_map(|value| words(rebuild.new, value)).collect();
        rebuild.new.check_quoting(ok, site, detail, quoted);
    }
}
