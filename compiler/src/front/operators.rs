//! Rust's binary operators on scalars, with the checks and masks that they imply.

use crate::ir::{Prim::*, *};
use syn::BinOp;

#[derive(Clone, Copy)]
pub(super) struct Operator {
    pub prim: Prim,
    /// `a > b` is `b < a`.
    pub swapped: bool,
}

impl Operator {
    /// The operator of a token other than `&&` and `||`, and whether it also assigns.
    pub fn of(token: BinOp) -> Option<(Self, bool)> {
        let (prim, assigns) = match token {
            BinOp::Add(_) => (Add, false),
            BinOp::Sub(_) => (Sub, false),
            BinOp::Mul(_) => (Mul, false),
            BinOp::Div(_) => (Div, false),
            BinOp::Rem(_) => (Rem, false),
            BinOp::BitAnd(_) => (And, false),
            BinOp::BitOr(_) => (Or, false),
            BinOp::BitXor(_) => (Xor, false),
            BinOp::Shl(_) => (Shl, false),
            BinOp::Shr(_) => (Shr, false),
            BinOp::Eq(_) => (Eq, false),
            BinOp::Ne(_) => (Ne, false),
            BinOp::Lt(_) | BinOp::Gt(_) => (Lt, false),
            BinOp::Le(_) | BinOp::Ge(_) => (Le, false),
            BinOp::AddAssign(_) => (Add, true),
            BinOp::SubAssign(_) => (Sub, true),
            BinOp::MulAssign(_) => (Mul, true),
            BinOp::DivAssign(_) => (Div, true),
            BinOp::RemAssign(_) => (Rem, true),
            BinOp::BitAndAssign(_) => (And, true),
            BinOp::BitOrAssign(_) => (Or, true),
            BinOp::BitXorAssign(_) => (Xor, true),
            BinOp::ShlAssign(_) => (Shl, true),
            BinOp::ShrAssign(_) => (Shr, true),
            _ => return None,
        };
        Some((Self { prim, swapped: matches!(token, BinOp::Gt(_) | BinOp::Ge(_)) }, assigns))
    }

    pub fn is_shift(self) -> bool {
        matches!(self.prim, Shl | Shr)
    }
}

/// `a op b` for an operator that is no comparison, or `None` if the types do not have it.
pub(super) fn arithmetic(builder: &mut Builder, prim: Prim, a: Value, b: Value) -> Option<Value> {
    let (ty, right) = (builder.ty(a), builder.ty(b));
    match prim {
        Shl | Shr => (ty.is_integer() && right.is_integer()).then(|| shift(builder, prim, a, b)),
        _ if !prim.accepts(&[ty, right], ty) => None,
        Div | Rem if ty.is_integer() => {
            require_quotient(builder, a, b);
            Some(builder.apply(prim, [a, b]))
        }
        _ => Some(builder.apply(prim, [a, b])),
    }
}

pub(super) fn require_quotient(builder: &mut Builder, a: Value, b: Value) {
    require_divisor(builder, b);
    let overflows = division_overflows(builder, a, b);
    let fits = builder.apply(Not, [overflows]);
    builder.require(fits, Fault::DivisionOverflow);
}

pub(super) fn require_divisor(builder: &mut Builder, divisor: Value) {
    let nonzero = builder.apply_int(Ne, divisor, 0);
    builder.require(nonzero, Fault::ZeroDivisor);
}

/// Whether `a / b` is `MIN / -1`.
pub(super) fn division_overflows(builder: &mut Builder, a: Value, b: Value) -> Value {
    let ty = builder.ty(a);
    if !ty.is_signed() {
        return builder.constant(false);
    }
    let (least, minus_one) = (builder.apply_int(Eq, a, ty.min()), builder.apply_int(Eq, b, -1));
    builder.apply(And, [least, minus_one])
}

/// A shift by the low bits of `by`, as in a release build.
pub(super) fn shift(builder: &mut Builder, prim: Prim, a: Value, by: Value) -> Value {
    let ty = builder.ty(a);
    let by = builder.cast(by, Scalar::U32);
    let by = builder.apply_int(And, by, (ty.bits() - 1).into());
    let by = builder.cast(by, ty);
    builder.apply(prim, [a, by])
}

/// Compares two lists of scalars in dictionary order, as tuples compare.
pub(super) fn compare(builder: &mut Builder, prim: Prim, a: &[Value], b: &[Value]) -> Value {
    match (a, b) {
        (&[a], &[b]) => builder.apply(prim, [a, b]),
        ([a_first, a_rest @ ..], [b_first, b_rest @ ..]) => {
            let (firsts, rest) = ([*a_first, *b_first], compare(builder, prim, a_rest, b_rest));
            let tied = builder.apply(Eq, firsts);
            let by_first =
                if prim == Eq { tied } else { builder.apply(if prim == Ne { Ne } else { Lt }, firsts) };
            builder.apply(Select, [tied, rest, by_first])
        }
        _ => builder.constant(matches!(prim, Eq | Le)),
    }
}
