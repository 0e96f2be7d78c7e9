//! Adds to an atomic `f32` with a loop of comparing and exchanging.

use super::lower::Target;
use crate::ir::{Prim::*, Scalar::*, *};

/// With an addend of at least this size, a subnormal number is neither felt in a sum nor can come of one.
const LEAST_UNFLUSHED: f32 = 1e-30;

/// Adds the float with the bits `addend` to that in a place, and gives the bits that were there.
pub(super) fn add(new: &mut Builder, target: Target, place: Place, addend: Value) -> Value {
    let found = Place::Var(new.var(U32));
    let done = new.label();
    let float = new.bitcast(addend, F32);
    new.open();
    if target.is_ptx() {
        // PTX has the instruction, but it flushes subnormal numbers.
        let least = new.constant(Const::from_float(F32, LEAST_UNFLUSHED.into()));
        let size = new.apply(Abs, [float]);
        let is_exact = new.apply(Le, [least, size]);
        new.when(is_exact, |new| {
            let before = new.value(Op::Atomic(Atomic::AddFloat, place, vec![addend]), U32);
            new.store(found, before);
            new.push(Stmt::Break(done));
        });
    }
    let first = new.value(Op::Atomic(Atomic::Load, place, Vec::new()), U32);
    let again = new.label();
    new.store(found, first);
    new.open();
    let expected = new.load(found);
    let before = new.bitcast(expected, F32);
    let sum = new.apply(Add, [before, float]);
    let sum = new.bitcast(sum, U32);
    let actual = new.value(Op::Atomic(Atomic::CompareExchange, place, vec![expected, sum]), U32);
    new.store(found, actual);
    let was_written = new.apply(Eq, [actual, expected]);
    new.when(was_written, |new| new.push(Stmt::Break(again)));
    let repeat = Stmt::Loop(again, new.close());
    new.push(repeat);
    let whole = Stmt::Block(done, new.close());
    new.push(whole);
    new.load(found)
}
