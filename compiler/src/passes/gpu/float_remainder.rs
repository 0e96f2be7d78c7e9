//! The exact remainder of two floats, which no GPU has as an instruction.
//!
//! It is long division in base two. Doubling and halving are exact, and so is each subtraction,
//! whose operands are within a factor of two of each other.

use crate::ir::{Prim::*, *};

/// Appends the code for `x % y`.
pub(super) fn expand(new: &mut Builder, x: Value, y: Value) -> Value {
    let ty = new.ty(x);
    let dividend = new.apply(Abs, [x]);
    let divisor = new.apply(Abs, [y]);
    let result = Place::Var(new.var(ty));
    let done = new.label();
    new.open();

    let [nan, infinity, zero] =
        [f64::NAN, f64::INFINITY, 0.0].map(|x| new.constant(Const::from_float(ty, x)));
    new.store(result, nan);
    for operand in [x, y] {
        let is_nan = new.apply(IsNan, [operand]);
        let is_number = new.apply(Not, [is_nan]);
        new.break_unless(is_number, done);
    }
    for [less, more] in [[dividend, infinity], [zero, divisor]] {
        let defined = new.apply(Lt, [less, more]);
        new.break_unless(defined, done);
    }
    new.store(result, x);
    let divides = new.apply(Le, [divisor, dividend]);
    new.break_unless(divides, done);

    let rest = long_division(new, dividend, divisor);
    // The sign comes from a product, since drivers may write `-rest` as `0 - rest` and lose a -0.
    let negative = new.apply(Lt, [x, zero]);
    let minus_one = new.int(ty, -1);
    let one = new.int(ty, 1);
    let sign = new.apply(Select, [negative, minus_one, one]);
    let signed = new.apply(Mul, [rest, sign]);
    new.store(result, signed);

    let body = new.close();
    new.push(Stmt::Block(done, body));
    new.load(result)
}

fn long_division(new: &mut Builder, dividend: Value, divisor: Value) -> Value {
    let ty = new.ty(dividend);
    let rest = Place::Var(new.var(ty));
    let step = Place::Var(new.var(ty));
    new.store(rest, dividend);
    new.store(step, divisor);

    let rising = new.label();
    new.open();
    let current = new.load(step);
    let doubled = new.apply(Add, [current, current]);
    let fits = new.apply(Le, [doubled, dividend]);
    new.break_unless(fits, rising);
    new.store(step, doubled);
    let body = new.close();
    new.push(Stmt::Loop(rising, body));

    let falling = new.label();
    new.open();
    let left = new.load(rest);
    let current = new.load(step);
    let fits = new.apply(Le, [current, left]);
    let reduced = new.apply(Sub, [left, current]);
    let left = new.apply(Select, [fits, reduced, left]);
    new.store(rest, left);
    let more = new.apply(Lt, [divisor, current]);
    new.break_unless(more, falling);
    let half = new.constant(Const::from_float(ty, 0.5));
    let halved = new.apply(Mul, [current, half]);
    new.store(step, halved);
    let body = new.close();
    new.push(Stmt::Loop(falling, body));
    new.load(rest)
}
