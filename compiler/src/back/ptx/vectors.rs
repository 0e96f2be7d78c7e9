//! Finds neighbouring loads or stores that can be one instruction, if their buffer starts at a multiple of 16 bytes.

use crate::back::vectors::WIDEST;
use crate::ir::{Prim::*, *};
use crate::sorted::{SortedMap, SortedSet};

/// The positions in a body of two or four accesses, in order both there and in memory. Nothing between them could tell if they
/// were all made at once.
pub(super) type Vector = Vec<usize>;

/// What an access is to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Memory {
    Buffer(ParamId),
    Shared(ArrayId),
}

impl Memory {
    fn of(function: &Function, place: Place) -> Option<Self> {
        match (place, place.in_param()) {
            (Place::Cell(array, _), _) if function[array].shared => Some(Self::Shared(array)),
            (_, Some((buffer, _))) if function[buffer].kind.is_buffer() => Some(Self::Buffer(buffer)),
            _ => None,
        }
    }
}

/// An address: a part that several accesses have in common, and a constant.
#[derive(Clone, PartialEq)]
pub(super) struct Access {
    pub memory: Memory,
    is_store: bool,
    pub size: u32,
    /// What varies in the element's index, and in the offset within the element.
    pub terms: [Terms; 2],
    /// A power of two that divides what those add.
    alignment: u32,
    pub offset: i128,
}

/// Values, each with its factor in a sum.
type Terms = SortedMap<Value, u32>;

impl Access {
    pub fn of(function: &Function, stmt: &Stmt) -> Option<Self> {
        let place = function.place_of(stmt)?;
        let memory = Memory::of(function, place)?;
        let size = function.place_type(place).bytes();
        let pitch = if let Memory::Buffer(buffer) = memory { function[buffer].form.bytes() } else { size };
        let zeros = |terms: &Terms| {
            let each = terms
                .iter()
                .map(|(&term, factor)| trailing_zeros(function, term, 0) + factor.trailing_zeros());
            each.min().unwrap_or(u32::BITS)
        };
        let (index, elements) = match place {
            Place::Element(_, index, _) | Place::Cell(_, index) => split(function, index),
            _ => (Terms::new(), 0),
        };
        let index_zeros = if matches!(place, Place::Argument(..)) { 0 } else { zeros(&index) };
        let (within, bytes) =
            place.in_param().map_or((Terms::new(), 0), |(_, part)| split(function, part.offset));
        let is_atomic = matches!(*stmt, Stmt::Let(value) if matches!(function[value].op, Op::Atomic(..)));
        (!is_atomic && size >= 4).then(|| Self {
            memory,
            is_store: matches!(stmt, Stmt::Store(..)),
            size,
            alignment: 1 << zeros(&within).min(index_zeros + pitch.trailing_zeros()).min(WIDEST.ilog2()),
            terms: [index, within],
            offset: i128::from(elements) * i128::from(pitch) + i128::from(bytes),
        })
    }
}

/// A word as what varies plus a constant. The sum may wrap, but only between two vectors, since 2³² is a multiple of their size.
fn split(function: &Function, value: Value) -> (Terms, u32) {
    const MOST_DEPTH: u32 = 8;
    let constant = |value| function.constant(value).map(|constant| constant.bits as u32);
    let mut terms = Terms::new();
    let mut sum = 0u32;
    let mut pending = vec![(value, 1u32, 0)];
    while let Some((value, factor, depth)) = pending.pop() {
        let step = function.applied(value).filter(|_| depth < MOST_DEPTH);
        match (
            constant(value),
            step.map(|(prim, operands)| (prim, operands, constant(operands[operands.len() - 1]))),
        ) {
            (Some(added), _) => sum = sum.wrapping_add(added.wrapping_mul(factor)),
            (_, Some((Add, &[a, b], _))) => pending.extend([a, b].map(|term| (term, factor, depth + 1))),
            (_, Some((Mul, &[a, _], Some(by)))) => pending.push((a, factor.wrapping_mul(by), depth + 1)),
            (_, Some((Shl, &[a, _], Some(by)))) => pending.push((a, factor.wrapping_shl(by), depth + 1)),
            _ => {
                let known = terms.entry(value).or_default();
                *known = known.wrapping_add(factor);
            }
        }
    }
    (terms, sum)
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
    let mut taken = SortedSet::new();
    let accesses = Vec::from_iter(body.iter().map(|stmt| Access::of(function, stmt)));
    for (position, access) in accesses.iter().enumerate() {
        let Some(first) = access.as_ref().filter(|it| it.size < it.alignment && !taken.contains(&position))
        else {
            continue;
        };
        let mut vector = neighbours(function, body.iter().zip(&accesses).enumerate().skip(position), first);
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

/// The accesses that follow on from the first of some statements, up to the first statement that they cannot be moved across.
///
/// They can cross a check. If it fails, the launch's results are lost anyway, and the rest of an aligned vector can be read wherever part of it can.
fn neighbours<'a>(
    function: &Function,
    stmts: impl Iterator<Item = (usize, (&'a Stmt, &'a Option<Access>))>,
    first: &Access,
) -> Vector {
    let mut found = Vec::new();
    let mut next = first.clone();
    for (position, (stmt, access)) in stmts {
        let memory = function.place_of(stmt).and_then(|place| Memory::of(function, place));
        let only_reads = !first.is_store && access.as_ref().is_some_and(|other| !other.is_store);
        let is_straight = matches!(stmt, Stmt::Let(_) | Stmt::Store(..) | Stmt::Check { .. });
        if access.as_ref() == Some(&next) {
            found.push(position);
            next.offset += i128::from(first.size);
        } else if !is_straight || (memory == Some(first.memory) && !only_reads) {
            break;
        }
        if found.len() == 4 {
            break;
        }
    }
    found
}

/// The buffers that have any.
pub(super) fn buffers(function: &Function) -> SortedSet<ParamId> {
    let mut buffers = SortedSet::new();
    let mut note = |body: &[Stmt]| {
        let firsts =
            find(function, body).into_iter().filter_map(|vector| Access::of(function, &body[vector[0]]));
        buffers.extend(firsts.filter_map(|access| match access.memory {
            Memory::Buffer(buffer) => Some(buffer),
            Memory::Shared(_) => None,
        }));
    };
    note(&function.body);
    walk(&function.body, &mut |stmt| stmt.bodies().for_each(|body| note(body)));
    buffers
}
