//! Integers that change by a constant step from lane to lane.
//!
//! Sums and constant multiples of such integers always do. A clamp, a remainder or a comparison does so only in *pieces*:
//! `x.min(last)` is `x` as long as `x <= last`. A [`Guard`] says that all of a gang lies in the piece that is wanted.

use crate::ir::{Prim::*, Scalar::*, *};
use crate::passes::block_coordinate::{BlockCoordinate, FEWEST_LANES};

/// The greatest step that is tracked. No access gains from a longer one.
const LONGEST_STEP: i128 = 1 << 16;

/// How a value differs from lane to lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Not at all.
    Uniform,
    /// An integer of 32 or 64 bits that grows by one with each lane, wrapping.
    Linear,
    /// The same with another step.
    Strided(i32),
    /// In any way.
    Varying,
}

use Shape::*;

impl Shape {
    /// What each lane adds to the one before.
    pub fn step(self) -> Option<i32> {
        match self {
            Uniform => Some(0),
            Linear => Some(1),
            Strided(step) => Some(step),
            Varying => None,
        }
    }

    /// The shape with a step.
    pub fn stepping(step: i128) -> Self {
        match step {
            0 => Uniform,
            1 => Linear,
            _ if step.abs() <= LONGEST_STEP => Strided(step as i32),
            _ => Varying,
        }
    }

    /// Whether it is a *run*: linear or strided.
    pub fn is_run(self) -> bool {
        matches!(self, Linear | Strided(_))
    }
}

/// What must hold in every lane. The first value is a run that must not wrap, and the second is uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    /// Nothing more.
    Unwrapped(Value),
    /// It is not negative.
    Natural(Value),
    /// It is no greater.
    AtMost(Value, Value),
    /// It is no less.
    AtLeast(Value, Value),
    /// `run < edge` comes out as in the first lane.
    Before(Value, Value),
    /// `run <= edge` comes out as in the first lane.
    Through(Value, Value),
    /// It is not negative, and its quotient is the first lane's.
    Quotient(Value, Value),
    /// The mask is one less than a power of two, and the bits above it are the first lane's.
    AboveMask(Value, Value),
    /// Shifted right, it is the first lane's.
    Shifted(Value, Value),
    /// The product fits 32 bits.
    Product(Value, Value),
    /// A uniform condition comes out this way.
    Is(Value, bool),
}

impl Guard {
    /// The values that it is about.
    pub fn operands(self) -> Vec<Value> {
        match self {
            Self::Unwrapped(only) | Self::Natural(only) | Self::Is(only, _) => vec![only],
            Self::AtMost(run, other)
            | Self::AtLeast(run, other)
            | Self::Before(run, other)
            | Self::Through(run, other)
            | Self::Quotient(run, other)
            | Self::AboveMask(run, other)
            | Self::Shifted(run, other)
            | Self::Product(run, other) => vec![run, other],
        }
    }
}

/// Whether a type can hold a run.
pub fn holds_runs(ty: Scalar) -> bool {
    matches!(ty, I32 | U32 | I64 | U64)
}

/// The shape that a primitive always has, given its operands'.
pub(super) fn exact(function: &Function, value: Value, shapes: &[Shape]) -> Shape {
    let (Some((prim, operands)), ty) = (function.applied(value), function[value].ty) else { return Varying };
    let steps: Option<Vec<i128>> = shapes.iter().map(|shape| shape.step().map(i128::from)).collect();
    let constant = || function.constant(operands[1]).map(|by| by.int());
    let step = match (prim, steps.as_deref()) {
        (Add, Some(&[a, b])) => Some(a + b),
        (Sub, Some(&[a, b])) => Some(a - b),
        (Not, Some(&[a])) => Some(-a),
        // A factor just below 2^32 stands for a negative one.
        (Mul, Some(&[a, 0])) => constant().map(|by| a * Const::from_int(ty.with_sign(true), by).int()),
        (Shl, Some(&[a, 0])) => constant().filter(|by| (0..32).contains(by)).map(|by| a << by),
        (Select, Some(&[0, a, b])) if a == b => Some(a),
        (Cast, Some(&[a])) if holds_runs(ty) && ty.bits() <= function[operands[0]].ty.bits() => Some(a),
        _ => None,
    };
    step.map_or(Varying, Shape::stepping)
}

/// For a thread's place in a row of its block, or the number of that row: its shape, and the most lanes for which that holds.
pub(super) fn within_block(function: &Function, value: Value) -> Option<(Shape, u32)> {
    let BlockCoordinate { is_column, lanes } = BlockCoordinate::of(function, value)?;
    Some((if is_column { Linear } else { Uniform }, lanes))
}

/// The shape that a varying primitive has within one piece, and the guards of that piece.
pub(super) fn piecewise(function: &Function, value: Value, shapes: &[Shape]) -> Option<(Shape, Vec<Guard>)> {
    let (prim, operands) = function.applied(value)?;
    match (prim, operands, shapes) {
        (Abs, &[a], &[run]) if run.is_run() => Some((run, vec![Guard::Natural(a)])),
        (Cast, &[a], &[run]) if run.is_run() && holds_runs(function[value].ty) => {
            Some((run, vec![Guard::Unwrapped(a)]))
        }
        (Select, &[cond, ..], &[Uniform, a, b]) if a.is_run() || b.is_run() => {
            // The other side is for the edge: a constant for one that clamps, a falling run for one that mirrors.
            let rank = |side: Shape| (side.is_run(), side == Linear, side.step() > Some(0));
            let takes_first = rank(a) >= rank(b);
            Some((if takes_first { a } else { b }, vec![Guard::Is(cond, takes_first)]))
        }
        (Eq | Lt | Le, &[a, b], &[first, second]) if first.is_run() && first == second => {
            Some((Uniform, vec![Guard::Unwrapped(a), Guard::Unwrapped(b)]))
        }
        (_, &[run, other], &[shape, Uniform]) if shape.is_run() => of_run(function, prim, run, other, shape),
        (_, &[other, run], &[Uniform, shape]) if shape.is_run() => match prim {
            Lt => of_run(function, Le, run, other, shape),
            Le => of_run(function, Lt, run, other, shape),
            _ if prim.commutes() => of_run(function, prim, run, other, shape),
            _ => None,
        },
        _ => None,
    }
}

/// The same, for a primitive of a run and then a uniform value.
fn of_run(
    function: &Function,
    prim: Prim,
    run: Value,
    other: Value,
    shape: Shape,
) -> Option<(Shape, Vec<Guard>)> {
    let constant = function.constant(other).map(Const::int);
    let shortest = FEWEST_LANES * i128::from(shape.step()?).abs();
    let (shape, guard) = match prim {
        Min => (shape, Guard::AtMost(run, other)),
        Max => (shape, Guard::AtLeast(run, other)),
        Lt => (Uniform, Guard::Before(run, other)),
        Le => (Uniform, Guard::Through(run, other)),
        Eq => return Some((Uniform, vec![Guard::Before(run, other), Guard::Through(run, other)])),
        Div | Rem if constant.is_none_or(|by| by >= shortest) => {
            (if prim == Div { Uniform } else { shape }, Guard::Quotient(run, other))
        }
        And if constant.is_none_or(|mask| mask + 1 >= shortest && (mask + 1).count_ones() == 1) => {
            (shape, Guard::AboveMask(run, other))
        }
        Shr if constant.is_none_or(|by| 1 << by.clamp(0, 63) >= shortest) => {
            (Uniform, Guard::Shifted(run, other))
        }
        MulHigh => (Uniform, Guard::Product(run, other)),
        _ => return None,
    };
    Some((shape, vec![guard]))
}
