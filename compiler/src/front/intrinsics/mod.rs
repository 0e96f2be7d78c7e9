//! The methods and constants of the primitive types. Each is one row of a table.

mod floats;
mod integers;

use super::operators::{self, shift};
use crate::ir::{Prim::*, *};
use floats as f;
use integers as i;

/// A type in an intrinsic's signature, relative to the type that it belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Same,
    Fixed(Scalar),
    /// The unsigned integer of the same width.
    Unsigned,
    /// The signed integer of the same width.
    Signed,
    /// An `Option` of the same type.
    Optional,
    /// An `Ordering`.
    Order,
    /// An `Option` of one.
    OptionalOrder,
}

#[cfg_attr(not(feature = "syntax"), expect(dead_code, reason = "only the checker reads the types"))]
pub(super) struct Intrinsic {
    pub name: &'static str,
    /// Whether a type has it.
    pub on: fn(Scalar) -> bool,
    pub params: &'static [Role],
    pub result: Role,
    pub build: fn(&mut Builder, &[Value], Scalar) -> Built,
}

/// An intrinsic's result and, for an optional one, whether it is missing.
pub(super) struct Built {
    pub value: Value,
    pub missing: Option<Value>,
}

impl From<Value> for Built {
    fn from(value: Value) -> Self {
        Self { value, missing: None }
    }
}

impl From<(Value, Value)> for Built {
    fn from((value, missing): (Value, Value)) -> Self {
        Self { value, missing: Some(missing) }
    }
}

use Role::*;
const BOOL: Role = Fixed(Scalar::Bool);
const I32: Role = Fixed(Scalar::I32);
const U32: Role = Fixed(Scalar::U32);
const ANY: fn(Scalar) -> bool = |_| true;
const NUMBER: fn(Scalar) -> bool = |ty| ty != Scalar::Bool;
const FLOAT: fn(Scalar) -> bool = Scalar::is_float;
const INTEGER: fn(Scalar) -> bool = Scalar::is_integer;
const SIGNED: fn(Scalar) -> bool = Scalar::is_signed;
const UNSIGNED: fn(Scalar) -> bool = Scalar::is_unsigned;
const BITS_OF: fn(Scalar) -> bool = |ty| ty.is_float() || ty.is_half();
const HAS_SIGN: fn(Scalar) -> bool = |ty| ty.is_signed() || ty.is_float();

macro_rules! table {
    (|$b:ident, $x:ident, $ty:ident| $($name:ident ($($param:expr),*) -> $result:expr, $on:expr, $build:expr;)*) => {
        static INTRINSICS: &[Intrinsic] = &[$(Intrinsic {
            name: stringify!($name),
            on: $on,
            params: &[$($param),*],
            result: $result,
            build: |$b, $x, #[allow(unused_variables, reason = "few rows need it")] $ty| $build.into(),
        }),*];
    };
}

table! { |b, x, ty|
    min(Same, Same) -> Same, ANY, b.apply(Min, [x[0], x[1]]);
    max(Same, Same) -> Same, ANY, b.apply(Max, [x[0], x[1]]);
    clamp(Same, Same, Same) -> Same, ANY, clamp(b, x[0], x[1], x[2]);
    cmp(Same, Same) -> Order, ANY, order(b, x[0], x[1]);
    partial_cmp(Same, Same) -> OptionalOrder, ANY, (order(b, x[0], x[1]), unordered(b, x[0], x[1]));
    abs(Same) -> Same, HAS_SIGN, operators::change_sign(b, Abs, x[0]);
    signum(Same) -> Same, HAS_SIGN, if ty.is_float() { f::signum(b, x[0]) } else { i::signum(b, x[0]) };
    div_euclid(Same, Same) -> Same, NUMBER, euclidean(b, Div, x, false);
    rem_euclid(Same, Same) -> Same, NUMBER, euclidean(b, Rem, x, false);

    sqrt(Same) -> Same, FLOAT, b.apply(Sqrt, [x[0]]);
    mul_add(Same, Same, Same) -> Same, FLOAT, b.apply(MulAdd, [x[0], x[1], x[2]]);
    recip(Same) -> Same, FLOAT, f::reciprocal(b, x[0]);
    powi(Same, I32) -> Same, FLOAT, f::power(b, x[0], x[1]);
    floor(Same) -> Same, FLOAT, b.apply(Floor, [x[0]]);
    ceil(Same) -> Same, FLOAT, b.apply(Ceil, [x[0]]);
    trunc(Same) -> Same, FLOAT, b.apply(Trunc, [x[0]]);
    round(Same) -> Same, FLOAT, f::round(b, x[0]);
    round_ties_even(Same) -> Same, FLOAT, b.apply(RoundTiesEven, [x[0]]);
    fract(Same) -> Same, FLOAT, f::fraction(b, x[0]);
    copysign(Same, Same) -> Same, FLOAT, f::copy_sign(b, x[0], x[1]);
    is_nan(Same) -> BOOL, FLOAT, b.apply(IsNan, [x[0]]);
    is_finite(Same) -> BOOL, FLOAT, f::against_infinity(b, Lt, x[0]);
    is_infinite(Same) -> BOOL, FLOAT, f::against_infinity(b, Eq, x[0]);
    is_sign_negative(Same) -> BOOL, FLOAT, f::sign_is(b, true, x[0]);
    is_sign_positive(Same) -> BOOL, FLOAT, f::sign_is(b, false, x[0]);
    to_degrees(Same) -> Same, FLOAT, f::scaled(b, x[0], 1f32.to_degrees(), 1f64.to_degrees());
    to_radians(Same) -> Same, FLOAT, f::scaled(b, x[0], 1f32.to_radians(), 1f64.to_radians());
    to_bits(Same) -> Unsigned, BITS_OF, b.bitcast(x[0], ty.with_sign(false));
    from_bits(Unsigned) -> Same, BITS_OF, b.bitcast(x[0], ty);
    total_cmp(Same, Same) -> Order, BITS_OF, { let keys = [0, 1].map(|i| f::rank(b, x[i])); order(b, keys[0], keys[1]) };

    opaque(Same) -> Same, FLOAT, b.apply(Opaque, [x[0]]);
    residual(Same, Same, Same) -> Same, FLOAT, b.apply(Residual, [x[0], x[1], x[2]]);
    mul_high(Same, Same) -> Same, UNSIGNED, b.apply(MulHigh, [x[0], x[1]]);
    dot_bytes(Same, Same) -> Same, INTEGER, b.apply(DotBytes, [x[0], x[1]]);
    hardware_exp2(Same) -> Same, FLOAT, b.apply(Exp2, [x[0]]);
    hardware_log2(Same) -> Same, FLOAT, b.apply(Log2, [x[0]]);
    hardware_sin(Same) -> Same, FLOAT, b.apply(Sin, [x[0]]);
    hardware_cos(Same) -> Same, FLOAT, b.apply(Cos, [x[0]]);

    pow(Same, U32) -> Same, INTEGER, power(b, x[0], x[1], true);
    abs_diff(Same, Same) -> Unsigned, INTEGER, i::distance(b, x[0], x[1]);
    unsigned_abs(Same) -> Unsigned, SIGNED, i::magnitude(b, x[0]);
    div_ceil(Same, Same) -> Same, UNSIGNED, i::quotient_up(b, x[0], x[1]);
    is_multiple_of(Same, Same) -> BOOL, UNSIGNED, i::is_multiple(b, x[0], x[1]);
    is_power_of_two(Same) -> BOOL, UNSIGNED, i::is_power_of_two(b, x[0]);
    count_ones(Same) -> U32, INTEGER, i::count_ones(b, x[0]);
    count_zeros(Same) -> U32, INTEGER, { let inverse = b.apply(Not, [x[0]]); i::count_ones(b, inverse) };
    leading_ones(Same) -> U32, INTEGER, { let inverse = b.apply(Not, [x[0]]); i::leading_zeros(b, inverse) };
    trailing_ones(Same) -> U32, INTEGER, { let inverse = b.apply(Not, [x[0]]); i::trailing_zeros(b, inverse) };
    ilog2(Same) -> U32, INTEGER, i::logarithm(b, x[0]);
    leading_zeros(Same) -> U32, INTEGER, i::leading_zeros(b, x[0]);
    trailing_zeros(Same) -> U32, INTEGER, i::trailing_zeros(b, x[0]);
    rotate_left(Same, U32) -> Same, INTEGER, i::rotate(b, [Shl, Shr], x[0], x[1]);
    rotate_right(Same, U32) -> Same, INTEGER, i::rotate(b, [Shr, Shl], x[0], x[1]);
    reverse_bits(Same) -> Same, INTEGER, i::reverse(b, x[0], 1);
    swap_bytes(Same) -> Same, INTEGER, i::reverse(b, x[0], 8);

    wrapping_add(Same, Same) -> Same, INTEGER, b.apply(Add, [x[0], x[1]]);
    wrapping_sub(Same, Same) -> Same, INTEGER, b.apply(Sub, [x[0], x[1]]);
    wrapping_mul(Same, Same) -> Same, INTEGER, b.apply(Mul, [x[0], x[1]]);
    wrapping_neg(Same) -> Same, INTEGER, b.apply(Neg, [x[0]]);
    wrapping_abs(Same) -> Same, SIGNED, b.apply(Abs, [x[0]]);
    wrapping_shl(Same, U32) -> Same, INTEGER, shift(b, Shl, x[0], x[1]);
    wrapping_shr(Same, U32) -> Same, INTEGER, shift(b, Shr, x[0], x[1]);
    wrapping_pow(Same, U32) -> Same, INTEGER, power(b, x[0], x[1], false);
    wrapping_div(Same, Same) -> Same, INTEGER, i::division(b, Div, x, true);
    wrapping_rem(Same, Same) -> Same, INTEGER, i::division(b, Rem, x, true);
    wrapping_div_euclid(Same, Same) -> Same, INTEGER, euclidean(b, Div, x, true);
    wrapping_rem_euclid(Same, Same) -> Same, INTEGER, euclidean(b, Rem, x, true);
    wrapping_add_signed(Same, Signed) -> Same, UNSIGNED, i::mixed(b, Add, x);
    wrapping_sub_signed(Same, Signed) -> Same, UNSIGNED, i::mixed(b, Sub, x);
    wrapping_add_unsigned(Same, Unsigned) -> Same, SIGNED, i::mixed(b, Add, x);
    wrapping_sub_unsigned(Same, Unsigned) -> Same, SIGNED, i::mixed(b, Sub, x);
    saturating_add(Same, Same) -> Same, INTEGER, i::saturating(b, Add, x[0], x[1]);
    saturating_sub(Same, Same) -> Same, INTEGER, i::saturating(b, Sub, x[0], x[1]);
    saturating_mul(Same, Same) -> Same, INTEGER, i::saturating(b, Mul, x[0], x[1]);
    checked_add(Same, Same) -> Optional, INTEGER, i::overflowing(b, Add, x[0], x[1]);
    checked_sub(Same, Same) -> Optional, INTEGER, i::overflowing(b, Sub, x[0], x[1]);
    checked_mul(Same, Same) -> Optional, INTEGER, i::overflowing(b, Mul, x[0], x[1]);
    checked_div(Same, Same) -> Optional, INTEGER, i::overflowing(b, Div, x[0], x[1]);
    checked_rem(Same, Same) -> Optional, INTEGER, i::overflowing(b, Rem, x[0], x[1]);
    checked_neg(Same) -> Optional, INTEGER, { let zero = b.int(ty, 0); i::overflowing(b, Sub, zero, x[0]) };
    checked_shl(Same, U32) -> Optional, INTEGER, i::overflowing(b, Shl, x[0], x[1]);
    checked_shr(Same, U32) -> Optional, INTEGER, i::overflowing(b, Shr, x[0], x[1]);
}

impl Intrinsic {
    pub fn named(name: &str) -> Option<&'static Self> {
        INTRINSICS.iter().find(|intrinsic| intrinsic.name == name)
    }

    /// Whether only the math library may use it.
    #[cfg(feature = "syntax")]
    pub fn is_internal(&self) -> bool {
        matches!(self.name, "opaque" | "residual" | "mul_high" | "dot_bytes")
            || self.name.starts_with("hardware_")
    }

    /// Whether it is one primitive that a generic number has too.
    pub fn is_direct(&self) -> bool {
        matches!(self.name, "min" | "max" | "wrapping_add" | "wrapping_sub" | "wrapping_mul")
    }

    /// Whether it is about the high bits, which for a `usize` or an `isize` would depend on the device.
    pub fn depends_on_width(&self, ty: Scalar) -> bool {
        let exact = ["ilog2", "reverse_bits", "swap_bytes", "wrapping_pow"];
        exact.contains(&self.name)
            || (ty == Scalar::Isize && self.name.starts_with("saturating"))
            || self.name.starts_with("rotate")
            || ["_mul", "_shl", "_ones", "_zeros"].iter().any(|end| self.name.ends_with(end))
    }
}

/// An associated constant, such as `f32::MAX`.
pub(super) fn constant(ty: Scalar, name: &str) -> Option<Const> {
    Some(match name {
        "ZERO" | "ONE" if ty != Scalar::Bool => Const::from_int(ty, (name == "ONE").into()),
        _ if ty.is_float() || ty.is_half() => return floats::associated(ty, name),
        "MIN" if ty.is_integer() => Const::from_int(ty, ty.min()),
        "MAX" if ty.is_integer() => Const::from_int(ty, ty.max()),
        "BITS" if ty.is_integer() => Const::from_int(Scalar::U32, ty.bits().into()),
        _ => return None,
    })
}

#[cfg(feature = "syntax")]
pub(super) use floats::mathematical;
pub(super) use integers::overflowing;

/// -1, 0 or 1, as an `Ordering` is held.
fn order(b: &mut Builder, x: Value, y: Value) -> Value {
    let [less, greater] = [[x, y], [y, x]].map(|sides| {
        let holds = b.apply(Lt, sides);
        b.cast(holds, Scalar::I32)
    });
    b.apply(Sub, [greater, less])
}

fn unordered(b: &mut Builder, x: Value, y: Value) -> Value {
    let either_way = [b.apply(Le, [x, y]), b.apply(Le, [y, x])];
    let ordered = b.apply(Or, either_way);
    b.apply(Not, [ordered])
}

/// A NaN fails both comparisons, and so is kept.
fn clamp(b: &mut Builder, x: Value, least: Value, greatest: Value) -> Value {
    let ordered = b.apply(Le, [least, greatest]);
    b.require(ordered, Fault::Panic("the bounds of `clamp` are out of order".into()));
    if !b.ty(x).is_float() {
        let raised = b.apply(Max, [x, least]);
        return b.apply(Min, [raised, greatest]);
    }
    let below = b.apply(Lt, [x, least]);
    let above = b.apply(Lt, [greatest, x]);
    let raised = b.apply(Select, [below, least, x]);
    b.apply(Select, [above, greatest, raised])
}

fn euclidean(b: &mut Builder, prim: Prim, x: &[Value], wraps: bool) -> Value {
    let ty = b.ty(x[0]);
    let [mut truncated, rest] = [prim, Rem]
        .map(|prim| if ty.is_float() { b.apply(prim, [x[0], x[1]]) } else { i::division(b, prim, x, wraps) });
    if ty.is_unsigned() {
        return truncated;
    }
    let short = b.apply_int(Lt, rest, 0);
    // An `isize` faults wherever it overflows, so it must not do so on the way to a result that is not used.
    if ty == Scalar::Isize {
        let zero = b.int(ty, 0);
        let is_negative = b.apply_int(Lt, x[1], 0);
        let choices = match prim {
            Rem => {
                let positive = b.apply(Max, [x[1], zero]);
                [x[1], b.apply(Sub, [zero, positive])]
            }
            _ => [b.int(ty, -1), b.int(ty, 1)],
        };
        let excess = b.apply(Select, [is_negative, choices[0], choices[1]]);
        let excess = b.apply(Select, [short, excess, zero]);
        return b.apply(Sub, [truncated, excess]);
    }
    let step = if prim == Rem {
        b.apply(Abs, [x[1]])
    } else {
        truncated = if ty.is_float() { b.apply(Trunc, [truncated]) } else { truncated };
        let negative = b.apply_int(Lt, x[1], 0);
        let up = b.int(ty, 1);
        let down = b.int(ty, -1);
        b.apply(Select, [negative, up, down])
    };
    let adjusted = b.apply(Add, [truncated, step]);
    b.apply(Select, [short, adjusted, truncated])
}

/// By repeated squaring, from the exponent's lowest bit. A constant exponent needs no loop.
fn power(b: &mut Builder, base: Value, exponent: Value, can_overflow: bool) -> Value {
    let multiply = |b: &mut Builder, x: Value, y: Value| {
        if can_overflow && b.watching && !b.ty(x).is_size() {
            let overflows = overflowing(b, Mul, x, y).1;
            b.watch(overflows, Fault::Overflow("pow".into()));
        }
        b.apply(Mul, [x, y])
    };
    let one = b.int(b.ty(base), 1);
    if let Some(exponent) = b.function().constant(exponent) {
        let mut product = one;
        let mut square = base;
        for bit in 0..u64::BITS - exponent.bits.leading_zeros() {
            square = if bit == 0 { square } else { multiply(b, square, square) };
            product = if exponent.bits >> bit & 1 == 1 { multiply(b, product, square) } else { product };
        }
        return product;
    }
    let places = [one, base, exponent].map(|start| {
        let place = Place::Var(b.var(b.ty(start)));
        b.store(place, start);
        place
    });
    let label = b.label();
    b.open();
    let [product, square, bits] = places.map(|place| b.load(place));
    let lowest = b.apply_int(And, bits, 1);
    let even = b.apply_int(Eq, lowest, 0);
    let one = b.int(b.ty(base), 1);
    // No product is formed that the result does not need, since for a `usize` it could be a fault.
    let factor = b.apply(Select, [even, one, square]);
    let product = multiply(b, product, factor);
    let bits = b.apply_int(Shr, bits, 1);
    b.store(places[0], product);
    let more = b.apply_int(Ne, bits, 0);
    b.break_unless(more, label);
    let square = multiply(b, square, square);
    b.store(places[1], square);
    b.store(places[2], bits);
    let body = b.close();
    b.push(Stmt::Loop(label, body));
    b.load(places[0])
}
