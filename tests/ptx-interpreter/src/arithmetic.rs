//! The table of instructions that compute one value from up to three others.

use crate::approximation;
use crate::types::Type::{self, B32, B64, F32, F64, Pred, S32, S64, U32, U64};
use crate::types::Value;

/// What an instruction computes, on the bits of its operands.
pub(crate) enum Function {
    Unary(fn(u64) -> u64),
    Binary(fn(u64, u64) -> u64),
    Ternary(fn(u64, u64, u64) -> u64),
    /// Has no specified result for some operands, and then describes them.
    Partial(fn(u64, u64) -> Result<u64, &'static str>),
}

/// Makes a [`Function`] of an expression on values of one Rust type.
macro_rules! lift {
    ($rust:ty, |$a:ident| $body:expr) => {
        Function::Unary(|a| {
            let $a = <$rust>::from_slot(a);
            Value::to_slot($body)
        })
    };
    ($rust:ty, |$a:ident, $b:ident| $body:expr) => {
        Function::Binary(|a, b| {
            let ($a, $b) = (<$rust>::from_slot(a), <$rust>::from_slot(b));
            Value::to_slot($body)
        })
    };
    ($rust:ty, |$a:ident, $b:ident, $c:ident| $body:expr) => {
        Function::Ternary(|a, b, c| {
            let ($a, $b, $c) = (<$rust>::from_slot(a), <$rust>::from_slot(b), <$rust>::from_slot(c));
            Value::to_slot($body)
        })
    };
    ($rust:ty, try |$a:ident, $b:ident| $body:expr) => {
        Function::Partial(|a, b| {
            let ($a, $b) = (<$rust>::from_slot(a), <$rust>::from_slot(b));
            $body.map(Value::to_slot)
        })
    };
}

/// Lifts an expression for the Rust type that stands for `$ty`.
macro_rules! lift_for {
    ($ty:expr, $($expression:tt)*) => {
        match $ty {
            S32 => lift!(i32, $($expression)*),
            S64 => lift!(i64, $($expression)*),
            U32 | B32 => lift!(u32, $($expression)*),
            U64 | B64 => lift!(u64, $($expression)*),
            _ => return None,
        }
    };
}

/// The function of the instruction `name`, which includes every modifier but the type.
pub(crate) fn function(name: &str, ty: Type) -> Option<Function> {
    match (name, ty) {
        ("selp", B32 | B64 | U32 | U64 | S32 | S64 | F32 | F64) => {
            Some(Function::Ternary(|a, b, condition| if condition != 0 { a } else { b }))
        }
        // A generic address of global memory is the same as its global address.
        ("cvta.to.global", U64) => Some(Function::Unary(|address| address)),
        (_, Pred | B32 | B64) => bitwise(name, ty),
        (_, U32 | U64 | S32 | S64) => integer(name, ty),
        (_, F32) => float(name, ty).or_else(|| approximation::function(name)),
        (_, F64) => float(name, ty),
        _ => None,
    }
}

/// The types of an instruction's result and of its sources, as far as it has them.
pub(crate) fn signature(name: &str, ty: Type) -> (Type, [Type; 3]) {
    match name {
        "selp" => (ty, [ty, ty, Pred]),
        "shl" | "shr" => (ty, [ty, U32, ty]),
        "popc" | "clz" => (U32, [ty; 3]),
        "mul.wide" | "mad.wide" => {
            let wide = if ty == S32 { S64 } else { U64 };
            (wide, [ty, ty, wide])
        }
        _ => (ty, [ty; 3]),
    }
}

fn bitwise(name: &str, ty: Type) -> Option<Function> {
    Some(match (name, ty) {
        ("and", _) => Function::Binary(|a, b| a & b),
        ("or", _) => Function::Binary(|a, b| a | b),
        ("xor", _) => Function::Binary(|a, b| a ^ b),
        ("not", Pred) => Function::Unary(|a| a ^ 1),
        ("not", _) => lift_for!(ty, |a| !a),
        // Counts beyond the width are clamped to it, where Rust and x86 would mask them.
        ("shl", _) => lift_for!(ty, |a, count| a.unbounded_shl(count as u32)),
        ("shr", _) => return integer(name, ty),
        ("popc", _) => lift_for!(ty, |a| a.count_ones()),
        ("clz", _) => lift_for!(ty, |a| a.leading_zeros()),
        ("brev", _) => lift_for!(ty, |a| a.reverse_bits()),
        _ => return None,
    })
}

fn integer(name: &str, ty: Type) -> Option<Function> {
    Some(match (name, ty) {
        ("add", _) => lift_for!(ty, |a, b| a.wrapping_add(b)),
        ("sub", _) => lift_for!(ty, |a, b| a.wrapping_sub(b)),
        ("mul.lo", _) => lift_for!(ty, |a, b| a.wrapping_mul(b)),
        ("mad.lo", _) => lift_for!(ty, |a, b, c| a.wrapping_mul(b).wrapping_add(c)),
        ("mul.hi", S32) => lift!(i32, |a, b| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        ("mul.hi", U32) => lift!(u32, |a, b| (u64::from(a) * u64::from(b)) >> 32),
        ("mul.hi", S64) => lift!(i64, |a, b| ((i128::from(a) * i128::from(b)) >> 64) as i64),
        ("mul.hi", U64) => lift!(u64, |a, b| ((u128::from(a) * u128::from(b)) >> 64) as u64),
        ("dp4a.s32", S32) => lift!(i32, |a, b, c| (0..4).fold(c, |sum, byte| {
            sum.wrapping_add(i32::from((a >> (8 * byte)) as i8) * i32::from((b >> (8 * byte)) as i8))
        })),
        ("dp4a.u32", U32) => lift!(u32, |a, b, c| (0..4)
            .fold(c, |sum, byte| { sum.wrapping_add((a >> (8 * byte) & 255) * (b >> (8 * byte) & 255)) })),
        ("mul.wide", S32) => lift!(i32, |a, b| i64::from(a) * i64::from(b)),
        ("mul.wide", U32) => lift!(u64, |a, b| a * b),
        ("mad.wide", S32) => lift!(i64, |a, b, c| c.wrapping_add(i64::from(a as i32) * i64::from(b as i32))),
        ("mad.wide", U32) => lift!(u64, |a, b, c| c.wrapping_add(a * b)),
        ("div", _) => lift_for!(ty, try |a, b| match b {
            0 => Err("a division by zero"),
            _ => a.checked_div(b).ok_or("dividing the least integer by -1"),
        }),
        ("rem", _) => lift_for!(ty, try |a, b| match b {
            0 => Err("a remainder by zero"),
            _ if i128::from(a | b) < 0 => Err("a remainder with a negative operand"),
            _ => Ok(a % b),
        }),
        ("neg", S32 | S64) => lift_for!(ty, |a| a.wrapping_neg()),
        ("abs", S32) => lift!(i32, |a| a.wrapping_abs()),
        ("abs", S64) => lift!(i64, |a| a.wrapping_abs()),
        ("min", _) => lift_for!(ty, |a, b| a.min(b)),
        ("max", _) => lift_for!(ty, |a, b| a.max(b)),
        ("shr", _) => lift_for!(ty, |a, count| a.unbounded_shr(count as u32)),
        _ => return None,
    })
}

fn float(name: &str, ty: Type) -> Option<Function> {
    macro_rules! lift_float {
        ($($expression:tt)*) => {
            if ty == F32 { lift!(f32, $($expression)*) } else { lift!(f64, $($expression)*) }
        };
    }
    Some(match name {
        "add.rn" => lift_float!(|a, b| a + b),
        "sub.rn" => lift_float!(|a, b| a - b),
        "mul.rn" => lift_float!(|a, b| a * b),
        "div.rn" => lift_float!(|a, b| a / b),
        "fma.rn" => lift_float!(|a, b, c| a.mul_add(b, c)),
        "sqrt.rn" => lift_float!(|a| a.sqrt()),
        "neg" => lift_float!(|a| -a),
        "abs" => lift_float!(|a| a.abs()),
        // A NaN gives way to the other operand, and -0 is less than +0.
        "min" => {
            lift_float!(|a, b| if a.is_nan() || b < a || (b == a && b.is_sign_negative()) { b } else { a })
        }
        "max" => {
            lift_float!(|a, b| if a.is_nan() || b > a || (b == a && b.is_sign_positive()) { b } else { a })
        }
        // The sign comes first, the other way round from C and Rust.
        "copysign" if ty == F32 => lift!(u32, |sign, value| (sign >> 31 << 31) | (value << 1 >> 1)),
        "copysign" => lift!(u64, |sign, value| (sign >> 63 << 63) | (value << 1 >> 1)),
        _ => return None,
    })
}
