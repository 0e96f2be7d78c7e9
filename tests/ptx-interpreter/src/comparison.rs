//! The comparisons of `setp`.

use std::cmp::Ordering;

use crate::types::{Kind, Type, Value};

// Any two values stand in exactly one of these relations.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// A comparison of two values of one type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison {
    ty: Type,
    /// The relations in which it holds.
    relations: u8,
}

impl Comparison {
    /// The comparison with this name, if `ty` has it.
    pub(crate) fn named(name: &str, ty: Type) -> Option<Self> {
        use Kind::{Float, Signed, Unsigned};
        let relations = match (name, ty.kind()) {
            _ if ty.bits() < 32 => return None,
            ("eq", _) => EQUAL,
            // Unlike `!=` in C and Rust, this is false for a NaN.
            ("ne", _) => LESS | GREATER,
            ("lt", Signed | Unsigned | Float) | ("lo", Unsigned) => LESS,
            ("le", Signed | Unsigned | Float) | ("ls", Unsigned) => LESS | EQUAL,
            ("gt", Signed | Unsigned | Float) | ("hi", Unsigned) => GREATER,
            ("ge", Signed | Unsigned | Float) | ("hs", Unsigned) => GREATER | EQUAL,
            ("equ", Float) => UNORDERED | EQUAL,
            ("neu", Float) => UNORDERED | LESS | GREATER,
            ("ltu", Float) => UNORDERED | LESS,
            ("leu", Float) => UNORDERED | LESS | EQUAL,
            ("gtu", Float) => UNORDERED | GREATER,
            ("geu", Float) => UNORDERED | GREATER | EQUAL,
            ("num", Float) => LESS | EQUAL | GREATER,
            ("nan", Float) => UNORDERED,
            _ => return None,
        };
        Some(Self { ty, relations })
    }

    #[inline]
    pub(crate) fn holds(self, a: u64, b: u64) -> bool {
        let relation = match self.ty {
            Type::F32 => relation::<f32>(a, b),
            Type::F64 => relation::<f64>(a, b),
            Type::S32 => relation::<i32>(a, b),
            Type::S64 => relation::<i64>(a, b),
            _ => relation::<u64>(a, b),
        };
        self.relations & relation != 0
    }
}

#[inline]
fn relation<T: Value + PartialOrd>(a: u64, b: u64) -> u8 {
    match T::from_slot(a).partial_cmp(&T::from_slot(b)) {
        Some(Ordering::Less) => LESS,
        Some(Ordering::Equal) => EQUAL,
        Some(Ordering::Greater) => GREATER,
        None => UNORDERED,
    }
}
