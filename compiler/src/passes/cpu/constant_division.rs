//! Divides integers of up to 32 bits by a constant with a multiplication.
//!
//! GPU drivers do this for themselves; SIMD units have no integer division at all.

use crate::ir::{Prim::*, Scalar::*, *};
use crate::passes::optimize;

/// Rewrites each such division and remainder that passes a test.
pub fn expand(function: &Function, is_wanted: &dyn Fn(Value) -> bool) -> Function {
    optimize(ConstantDivision(is_wanted).rewrite(function))
}

struct ConstantDivision<'a>(&'a dyn Fn(Value) -> bool);

impl Rewrite for ConstantDivision<'_> {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let old = rebuild.old;
        if let Stmt::Let(value) = *stmt
            && self.0(value)
            && let Some((prim @ (Div | Rem), &[a, b])) = old.applied(value)
            && let Some(by) =
                old.constant(b).filter(|by| by.ty.is_integer() && by.ty.bits() <= 32 && by.bits != 0)
        {
            let a = rebuild.value(a);
            let mut result = quotient(rebuild.new, a, by);
            if prim == Rem {
                let whole = rebuild.new.apply_int(Mul, result, by.int());
                result = rebuild.new.apply(Sub, [a, whole]);
            }
            rebuild.define(value, result);
        } else {
            rebuild.copy(self, stmt);
        }
    }
}

fn quotient(new: &mut Builder, a: Value, by: Const) -> Value {
    // Short integers stay within 16 bits, so that their lanes can.
    let word = if by.ty.bits() <= 16 { U16 } else { U32 };
    let wide = new.cast(a, word.with_sign(by.ty.is_signed()));
    let top = word.bits() - 1;
    if by.ty.is_unsigned() {
        let result = unsigned_quotient(new, wide, by.ty.bits(), by.int());
        return new.cast(result, by.ty);
    }
    let magnitude = new.apply(Abs, [wide]);
    let magnitude = new.cast(magnitude, word);
    let result = unsigned_quotient(new, magnitude, top, by.int().abs());
    // `sign` is all ones if the quotient is negative, and `(q ^ sign) - sign` then negates it.
    let sign = new.apply_int(Shr, wide, top.into());
    let sign = if by.int() < 0 { new.apply(Not, [sign]) } else { sign };
    let result = new.cast(result, word.with_sign(true));
    let flipped = new.apply(Xor, [result, sign]);
    let result = new.apply(Sub, [flipped, sign]);
    new.cast(result, by.ty)
}

/// `a / by` for an `a` of at most 2^`bits`, by Granlund and Montgomery's method.
fn unsigned_quotient(new: &mut Builder, a: Value, bits: u32, by: i128) -> Value {
    let shift = i128::from(by.ilog2());
    if by.count_ones() == 1 {
        return new.apply_int(Shr, a, shift);
    }
    let scale = 1 << (i128::from(new.ty(a).bits()) + shift);
    let multiplier = scale / by + 1;
    if (multiplier * by - scale) << bits < scale {
        let high = new.apply_int(MulHigh, a, multiplier);
        return new.apply_int(Shr, high, shift);
    }
    // The multiplier needs one bit more than there is. Its top bit stands for adding `a`, halved so as not to overflow.
    let high = new.apply_int(MulHigh, a, 2 * scale / by + 1);
    let gap = new.apply(Sub, [a, high]);
    let half = new.apply_int(Shr, gap, 1);
    let sum = new.apply(Add, [half, high]);
    new.apply_int(Shr, sum, shift)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotients_are_exact_around_the_extreme_multiples() {
        for ty in [I8, U8, I16, U16, I32, U32] {
            let large =
                [641, 768, 1000, 65_535, 1_000_000_007, ty.max() / 2 + 2, ty.max() - 1, ty.max(), ty.min()];
            for by in (-130..260).chain(large).map(|by| Const::from_int(ty, by)).filter(|by| by.bits != 0) {
                let multiples = [0, by.int(), ty.max() / by.int() * by.int(), ty.min() / by.int() * by.int()];
                let near = multiples.into_iter().flat_map(|m| [m - 1, m, m + 1]).chain([ty.min(), ty.max()]);
                for a in near.map(|a| Const::from_int(ty, a)) {
                    let mut builder = Builder::new(String::new(), Vec::new());
                    let dividend = builder.constant(a);
                    let found = quotient(&mut builder, dividend, by);
                    assert_eq!(
                        builder.function().constant(found),
                        Some(Div.evaluate(&[a, by], ty)),
                        "{a} / {by}"
                    );
                }
            }
        }
    }
}
