//! Finds neighbouring loads or stores of a buffer that can be one instruction, if the buffer starts at a multiple of 16 bytes.

use crate::ir::{Prim::*, *};
use std::collections::BTreeSet;

/// The bytes of the widest access, and what a buffer's address must be a multiple of.
pub(super) const WIDEST: u32 = 16;

/// The positions in a body of two or four accesses, in order both there and in memory. Nothing between them could tell if they
/// were all made at once.
pub(super) type Vector = Vec<usize>;

/// An address in a buffer: a part that several accesses have in common, and a constant.
#[derive(Clone, Copy, PartialEq)]
struct Access {
    buffer: ParamId,
    is_store: bool,
    size: u32,
    /// What varies in the element's index, and in the offset within the element.
    terms: [Option<Value>; 2],
    /// A power of two that divides what those add.
    alignment: u32,
    offset: i128,
}

impl Access {
    fn of(function: &Function, stmt: &Stmt) -> Option<Self> {
        let place = function.place_of(stmt)?;
        let is_store = matches!(stmt, Stmt::Store(..));
        let is_atomic = matches!(*stmt, Stmt::Let(value) if matches!(function[value].op, Op::Atomic(..)));
        let (buffer, part) = place.in_param().filter(|(buffer, _)| function[*buffer].kind.is_buffer())?;
        let pitch = function[buffer].form.bytes();
        let (index, elements, index_zeros) = match place {
            Place::Element(_, index, _) => {
                let (term, constant) = split(function, index);
                (term, constant, term.map_or(u32::BITS, |term| trailing_zeros(function, term, 0)))
            }
            _ => (None, 0, 0),
        };
        let (within, bytes) = split(function, part.offset);
        let zeros = within.map_or(u32::BITS, |term| trailing_zeros(function, term, 0));
        let zeros = zeros.min(index_zeros + pitch.trailing_zeros()).min(WIDEST.ilog2());
        (!is_atomic && part.ty.bytes() >= 4).then_some(Self {
            buffer,
            is_store,
            size: part.ty.bytes(),
            terms: [index, within],
            alignment: 1 << zeros,
            offset: elements * i128::from(pitch) + bytes,
        })
    }
}

/// A value as what varies plus a constant. The sum may wrap, but only between two vectors, since 2³² is a multiple of their size.
fn split(function: &Function, value: Value) -> (Option<Value>, i128) {
    if let Some(constant) = function.constant(value) {
        return (None, constant.int());
    }
    match function.applied(value) {
        Some((Add, &[term, added])) if function.constant(added).is_some() => {
            (Some(term), split(function, added).1)
        }
        _ => (Some(value), 0),
    }
}

/// How many low bits of a value are sure to be zero.
fn trailing_zeros(function: &Function, value: Value, depth: u32) -> u32 {
    const MOST_DEPTH: u32 = 6;
    if let Some(constant) = function.constant(value) {
        return (constant.bits as u32).trailing_zeros();
    }
    let of = |operand| trailing_zeros(function, operand, depth + 1);
    match function.applied(value).filter(|_| depth < MOST_DEPTH) {
        Some((Mul, &[a, b])) => (of(a) + of(b)).min(u32::BITS),
        Some((Shl, &[a, by])) => {
            (of(a) + function.constant(by).map_or(0, |by| by.bits as u32)).min(u32::BITS)
        }
        Some((And, &[a, b])) => of(a).max(of(b)),
        Some((Add | Sub | Or | Min | Max, &[a, b]) | (Select, &[_, a, b])) => of(a).min(of(b)),
        _ => 0,
    }
}

/// Those of a body's own statements.
pub(super) fn find(function: &Function, body: &[Stmt]) -> Vec<Vector> {
    let mut vectors: Vec<Vector> = Vec::new();
    let mut taken = BTreeSet::new();
    for (position, stmt) in body.iter().enumerate() {
        let Some(first) = Access::of(function, stmt).filter(|_| !taken.contains(&position)) else { continue };
        let mut vector = neighbours(function, body, position, first);
        vector.truncate(vector.iter().take_while(|position| !taken.contains(*position)).count());
        let fits = |len: &u32| {
            let bytes = len * first.size;
            *len as usize <= vector.len() && bytes <= first.alignment && first.offset % i128::from(bytes) == 0
        };
        if let Some(len) = [4, 2].into_iter().find(fits) {
            vector.truncate(len as usize);
            taken.extend(vector.iter().copied());
            vectors.push(vector);
        }
    }
    vectors
}

/// The accesses that follow on from the one at `start`, up to the first statement that they cannot be moved across.
fn neighbours(function: &Function, body: &[Stmt], start: usize, first: Access) -> Vector {
    let (mut found, mut next) = (Vec::new(), first);
    for (position, stmt) in body.iter().enumerate().skip(start) {
        let is_same_buffer = function
            .place_of(stmt)
            .and_then(Place::in_param)
            .is_some_and(|(buffer, _)| buffer == first.buffer);
        let access = Access::of(function, stmt);
        let only_reads = !first.is_store && access.is_some_and(|other| !other.is_store);
        if access == Some(next) {
            found.push(position);
            next.offset += i128::from(first.size);
        } else if !matches!(stmt, Stmt::Let(_) | Stmt::Store(..)) || (is_same_buffer && !only_reads) {
            break;
        }
        if found.len() == 4 {
            break;
        }
    }
    found
}

/// The buffers that have any.
pub(super) fn buffers(function: &Function) -> BTreeSet<ParamId> {
    let mut buffers = BTreeSet::new();
    let mut note = |body: &[Stmt]| {
        let firsts =
            find(function, body).into_iter().filter_map(|vector| Access::of(function, &body[vector[0]]));
        buffers.extend(firsts.map(|access| access.buffer));
    };
    note(&function.body);
    walk(&function.body, &mut |stmt| stmt.bodies().for_each(|body| note(body)));
    buffers
}
