//! How a gang reaches memory.

use super::uniformity::{Shape::*, Uniformity};
use crate::ir::*;

/// The most bytes between two lanes' numbers for which whole vectors are read and shuffled.
const LONGEST_STRIDE: i64 = 32;

/// How the lanes' places lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// At one index: a scalar, or one cell of an array of which each lane has its own.
    Broadcast,
    /// In neighbouring elements or cells.
    Neighbours,
    /// Side by side within one element.
    Within,
    /// This many bytes apart. Reads of inputs and arrays are made so, and writes that go back through a slice with no gaps.
    Strided(i32),
    /// Anywhere.
    Scattered,
}

impl Access {
    /// That of a read of a place that is no variable.
    pub fn read(function: &Function, uniformity: &Uniformity, place: Place) -> Self {
        let step = |value: Value| uniformity.value(value).step();
        let ty = function.place_type(place);
        let strided = |step: i32, size: u32| {
            let bytes = i64::from(step) * i64::from(size);
            // Other types are picked out one by one, which goes only forward.
            let least = if is_shuffled(ty) { -LONGEST_STRIDE } else { 1 };
            match (least..=LONGEST_STRIDE).contains(&bytes)
                && bytes != 0
                && bytes % i64::from(ty.bytes()) == 0
            {
                true => Self::Strided(bytes as i32),
                false => Self::Scattered,
            }
        };
        let (param, steps) = match place {
            Place::Var(_) => return Self::Broadcast,
            Place::Cell(array, index) => {
                return match step(index) {
                    Some(0) => Self::Broadcast,
                    _ if uniformity.array_varies(array) => Self::Scattered,
                    Some(1) => Self::Neighbours,
                    Some(step) if !ty.is_generic() => strided(step, ty.bytes()),
                    _ => Self::Scattered,
                };
            }
            Place::Argument(param, part) => {
                let is_own = function[param].kind.is_item() && uniformity.lanes_are_items();
                (param, [Some(is_own.into()), step(part.offset)])
            }
            Place::Element(slice, index, part) => (slice, [step(index), step(part.offset)]),
        };
        let Param { kind, form, .. } = &function[param];
        match steps {
            [Some(0), Some(0)] => Self::Broadcast,
            [Some(1), Some(0)] => Self::Neighbours,
            _ if ty.is_generic() => Self::Scattered,
            [Some(0), Some(step)] if step == ty.bytes() as i32 => Self::Within,
            _ if *kind != ParamKind::Slice => Self::Scattered,
            [Some(0), Some(step)] => strided(step, 1),
            [Some(step), Some(0)] if !form.is_generic() => strided(step, form.bytes()),
            _ => Self::Scattered,
        }
    }

    /// That of a write. The gaps of a strided one may be another item's.
    pub fn write(function: &Function, uniformity: &Uniformity, place: Place) -> Self {
        if let Place::Element(slice, index, part) = place
            && uniformity.value(index) == Strided(-1)
            && function[slice].form == Form::Scalar(part.ty)
            && !part.ty.is_generic()
        {
            return Self::Strided(-(part.ty.bytes() as i32));
        }
        match Self::read(function, uniformity, place) {
            Self::Strided(_) => Self::Scattered,
            access => access,
        }
    }

    /// The place in memory that a statement reads or writes, and how.
    pub fn of(function: &Function, uniformity: &Uniformity, stmt: &Stmt) -> Option<(Place, Self)> {
        let place = function.place_of(stmt).filter(|place| !matches!(place, Place::Var(_)))?;
        let access = match *stmt {
            Stmt::Let(value) if matches!(function[value].op, Op::Load(_)) => {
                Self::read(function, uniformity, place)
            }
            Stmt::Store(_, value) => match Self::write(function, uniformity, place) {
                Self::Broadcast if is_common(function, place) && uniformity.value(value) != Uniform => {
                    Self::Scattered
                }
                access => access,
            },
            _ => Self::Scattered,
        };
        Some((place, access))
    }
}

/// Whether strided numbers of a type are cut out of whole words.
pub fn is_shuffled(ty: Scalar) -> bool {
    ty.bits() <= 32 && !ty.is_half()
}

/// Whether a table may fit two registers, and can then be read by a permutation.
pub fn is_short_table(array: &Array) -> bool {
    !array.ty.is_generic()
        && is_shuffled(array.ty)
        && (1..=128).contains(&(array.table.len() * array.ty.bytes() as usize))
}

/// Whether a scattered read's index is likely to change by at most one from lane to lane, as it does where a picture is enlarged.
///
/// One register then holds all that its lanes read. The code tests that, and gathers if it is not so.
pub fn is_gradual(function: &Function, uniformity: &Uniformity, place: Place) -> bool {
    /// `is_divided` says that a later step makes up for a product.
    fn follows(function: &Function, shapes: &Uniformity, value: Value, is_divided: bool, depth: u32) -> bool {
        let Varying = shapes.value(value) else {
            return is_divided || matches!(shapes.value(value).step(), Some(-1..=1));
        };
        let Some((prim, operands)) = function.applied(value).filter(|_| depth > 0) else { return false };
        let [moving] =
            Vec::from_iter(operands.iter().filter(|&&operand| shapes.value(operand) != Uniform))[..]
        else {
            return false;
        };
        let is_divided = match prim {
            Prim::Div | Prim::Shr if *moving == operands[0] => true,
            Prim::Mul if is_divided => true,
            Prim::Mul | Prim::MulAdd | Prim::Contracted if function[value].ty.is_float() => is_divided,
            Prim::Add | Prim::Sub | Prim::Min | Prim::Max | Prim::Cast => is_divided,
            Prim::Floor | Prim::Ceil | Prim::Trunc | Prim::RoundTiesEven => is_divided,
            // A division by a constant has become this.
            Prim::MulHigh => true,
            _ => return false,
        };
        follows(function, shapes, *moving, is_divided, depth - 1)
    }
    let Place::Element(slice, index, part) = place else { return false };
    let Param { kind, form, .. } = &function[slice];
    *kind == ParamKind::Slice
        && !form.is_generic()
        && form.bytes() <= 4
        && is_shuffled(part.ty)
        && uniformity.value(part.offset) == Uniform
        && uniformity.value(index) == Varying
        && follows(function, uniformity, index, false, 12)
}

/// Whether all lanes have one copy of a place, whatever they store in it.
fn is_common(function: &Function, place: Place) -> bool {
    match place {
        Place::Element(..) => true,
        Place::Cell(array, _) => function[array].shared,
        Place::Var(_) | Place::Argument(..) => false,
    }
}

/// Whether a tile can no longer be given up once it reaches a statement: that writes to a slice, or is a loop that does.
pub fn commits(function: &Function, stmt: &Stmt) -> bool {
    match *stmt {
        Stmt::Let(value) => matches!(function[value].op, Op::Atomic(..)),
        Stmt::Loop(_, ref body) => {
            contains(body, &|inner| !matches!(inner, Stmt::Loop(..)) && commits(function, inner))
        }
        _ => matches!(stmt, Stmt::Store(Place::Element(..), _)),
    }
}

/// Whether running an item twice is the same as running it once: it reads nothing that it writes.
pub fn is_idempotent(function: &Function) -> bool {
    !function.computes(|op| match op {
        Op::Load(place) => place.in_param().is_some_and(|(param, _)| function[param].kind.is_output()),
        op => matches!(op, Op::Atomic(..)),
    })
}
