//! The methods and constants of the primitive types. Each is one row of a table.

use super::operators::{division_overflows, require_divisor, shift};
use crate::ir::{Prim::*, *};

/// A type in an intrinsic's signature, relative to the type that it belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Same,
    Fixed(Scalar),
    /// The unsigned integer of the same width.
    Unsigned,
    /// The signed integer of the same width.
    Signed,
}

pub(super) struct Intrinsic {
    pub name: &'static str,
    /// Whether a type has it.
    pub on: fn(Scalar) -> bool,
    pub params: &'static [Role],
    pub result: Role,
    pub build: fn(&mut Builder, &[Value], Scalar) -> Value,
}

use Role::*;
const U32: Role = Fixed(Scalar::U32);
const ANY: fn(Scalar) -> bool = |_| true;
const FLOAT: fn(Scalar) -> bool = Scalar::is_float;
const INTEGER: fn(Scalar) -> bool = Scalar::is_integer;
const SIGNED: fn(Scalar) -> bool = Scalar::is_signed;
const HAS_SIGN: fn(Scalar) -> bool = |ty| ty.is_signed() || ty.is_float();
const FIXED_UNSIGNED: fn(Scalar) -> bool = |ty| ty.is_unsigned() && ty.is_element();

macro_rules! table {
    ($($name:ident ($($param:expr),*) -> $result:expr, $on:expr, $build:expr;)*) => {
        static INTRINSICS: &[Intrinsic] = &[$(
            Intrinsic { name: stringify!($name), on: $on, params: &[$($param),*], result: $result, build: $build },
        )*];
    };
}

table! {
    min(Same, Same) -> Same, ANY, |b, x, _| b.apply(Min, [x[0], x[1]]);
    max(Same, Same) -> Same, ANY, |b, x, _| b.apply(Max, [x[0], x[1]]);
    abs(Same) -> Same, HAS_SIGN, |b, x, _| b.apply(Abs, [x[0]]);
    sqrt(Same) -> Same, FLOAT, |b, x, _| b.apply(Sqrt, [x[0]]);
    mul_add(Same, Same, Same) -> Same, FLOAT, |b, x, _| b.apply(MulAdd, [x[0], x[1], x[2]]);
    floor(Same) -> Same, FLOAT, |b, x, _| b.apply(Floor, [x[0]]);
    ceil(Same) -> Same, FLOAT, |b, x, _| b.apply(Ceil, [x[0]]);
    trunc(Same) -> Same, FLOAT, |b, x, _| b.apply(Trunc, [x[0]]);
    is_nan(Same) -> Fixed(Scalar::Bool), FLOAT, |b, x, _| b.apply(IsNan, [x[0]]);
    to_bits(Same) -> Unsigned, FLOAT, |b, x, ty| b.bitcast(x[0], ty.with_sign(false));
    from_bits(Unsigned) -> Same, FLOAT, |b, x, ty| b.bitcast(x[0], ty);
    wrapping_add(Same, Same) -> Same, INTEGER, |b, x, _| b.apply(Add, [x[0], x[1]]);
    wrapping_sub(Same, Same) -> Same, INTEGER, |b, x, _| b.apply(Sub, [x[0], x[1]]);
    wrapping_mul(Same, Same) -> Same, INTEGER, |b, x, _| b.apply(Mul, [x[0], x[1]]);
    wrapping_neg(Same) -> Same, INTEGER, |b, x, _| b.apply(Neg, [x[0]]);
    wrapping_abs(Same) -> Same, SIGNED, |b, x, _| b.apply(Abs, [x[0]]);
    wrapping_shl(Same, U32) -> Same, INTEGER, |b, x, _| shift(b, Shl, x[0], x[1]);
    wrapping_shr(Same, U32) -> Same, INTEGER, |b, x, _| shift(b, Shr, x[0], x[1]);
    wrapping_pow(Same, U32) -> Same, INTEGER, |b, x, _| power(b, x[0], x[1]);
    wrapping_div(Same, Same) -> Same, INTEGER, |b, x, _| wrapping_division(b, Div, x);
    wrapping_rem(Same, Same) -> Same, INTEGER, |b, x, _| wrapping_division(b, Rem, x);
    wrapping_div_euclid(Same, Same) -> Same, INTEGER, |b, x, _| euclidean(b, Div, x);
    wrapping_rem_euclid(Same, Same) -> Same, INTEGER, |b, x, _| euclidean(b, Rem, x);
    wrapping_add_signed(Same, Signed) -> Same, FIXED_UNSIGNED, |b, x, _| mixed(b, Add, x);
    wrapping_sub_signed(Same, Signed) -> Same, FIXED_UNSIGNED, |b, x, _| mixed(b, Sub, x);
    wrapping_add_unsigned(Same, Unsigned) -> Same, SIGNED, |b, x, _| mixed(b, Add, x);
    wrapping_sub_unsigned(Same, Unsigned) -> Same, SIGNED, |b, x, _| mixed(b, Sub, x);
}

impl Intrinsic {
    pub fn named(name: &str) -> Option<&'static Self> {
        INTRINSICS.iter().find(|intrinsic| intrinsic.name == name)
    }

    /// Whether its purpose is to lose high bits, which for a `usize` would depend on the device.
    pub fn depends_on_width(&self) -> bool {
        matches!(self.name, "wrapping_mul" | "wrapping_pow" | "wrapping_shl")
    }
}

/// An associated constant, such as `f32::MAX`.
pub(super) fn constant(ty: Scalar, name: &str) -> Option<Const> {
    let float = |single: f32, double: f64| {
        Const::from_float(ty, if ty == Scalar::F32 { single.into() } else { double })
    };
    Some(match name {
        "MIN" if ty.is_integer() => Const::from_int(ty, ty.min()),
        "MAX" if ty.is_integer() => Const::from_int(ty, ty.max()),
        "BITS" if ty.is_integer() => Const::from_int(Scalar::U32, ty.bits().into()),
        _ if !ty.is_float() => return None,
        "MIN" => float(f32::MIN, f64::MIN),
        "MAX" => float(f32::MAX, f64::MAX),
        "MIN_POSITIVE" => float(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
        "EPSILON" => float(f32::EPSILON, f64::EPSILON),
        "INFINITY" => float(f32::INFINITY, f64::INFINITY),
        "NEG_INFINITY" => float(f32::NEG_INFINITY, f64::NEG_INFINITY),
        "NAN" => float(f32::NAN, f64::NAN),
        _ => return None,
    })
}

fn mixed(builder: &mut Builder, prim: Prim, x: &[Value]) -> Value {
    let right = builder.cast(x[1], builder.ty(x[0]));
    builder.apply(prim, [x[0], right])
}

/// `MIN / -1` wraps to `MIN` and leaves nothing, just as `MIN / 1` does.
fn wrapping_division(builder: &mut Builder, prim: Prim, x: &[Value]) -> Value {
    require_divisor(builder, x[1]);
    let (overflows, one) = (division_overflows(builder, x[0], x[1]), builder.int(builder.ty(x[0]), 1));
    let divisor = builder.apply(Select, [overflows, one, x[1]]);
    builder.apply(prim, [x[0], divisor])
}

fn euclidean(builder: &mut Builder, prim: Prim, x: &[Value]) -> Value {
    let (ty, truncated) = (builder.ty(x[0]), wrapping_division(builder, prim, x));
    if !ty.is_signed() {
        return truncated;
    }
    let rest = wrapping_division(builder, Rem, x);
    let step = if prim == Rem {
        builder.apply(Abs, [x[1]])
    } else {
        let (negative, up, down) = (builder.apply_int(Lt, x[1], 0), builder.int(ty, 1), builder.int(ty, -1));
        builder.apply(Select, [negative, up, down])
    };
    let (short, adjusted) = (builder.apply_int(Lt, rest, 0), builder.apply(Add, [truncated, step]));
    builder.apply(Select, [short, adjusted, truncated])
}

/// By repeated squaring.
fn power(builder: &mut Builder, base: Value, exponent: Value) -> Value {
    let one = builder.int(builder.ty(base), 1);
    let places = [one, base, exponent].map(|start| {
        let place = Place::Var(builder.var(builder.ty(start)));
        builder.store(place, start);
        place
    });
    let label = builder.label();
    builder.open();
    let [product, square, bits] = places.map(|place| builder.load(place));
    let more = builder.apply_int(Ne, bits, 0);
    builder.break_unless(more, label);
    let lowest = builder.apply_int(And, bits, 1);
    let (even, multiplied) = (builder.apply_int(Eq, lowest, 0), builder.apply(Mul, [product, square]));
    let next = [
        builder.apply(Select, [even, product, multiplied]),
        builder.apply(Mul, [square, square]),
        builder.apply_int(Shr, bits, 1),
    ];
    places.into_iter().zip(next).for_each(|(place, value)| builder.store(place, value));
    let body = builder.close();
    builder.push(Stmt::Loop(label, body));
    builder.load(places[0])
}
