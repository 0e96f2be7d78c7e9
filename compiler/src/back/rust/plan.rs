//! Chooses what the lanes of a kernel's SIMD code hold, and prepares its functions for that.

use crate::Kernel;
use crate::ir::*;
use crate::passes::cpu::cost::{self, Gathers};
use crate::passes::cpu::uniformity::{Shape, Uniformity};
use crate::passes::cpu::vector_loops::{self, VectorLoop};
use crate::passes::cpu::{constant_division, counters, in_place, interior, lane_width, planes, short_lanes};
use crate::passes::phases::{self, Phased};
use crate::passes::settle;
use crate::sorted::SortedMap;

/// What lies across the lanes.
pub(super) enum Axis {
    /// Nothing, since the scalar lane is quicker.
    None,
    /// The threads of a block.
    Threads(Phased),
    /// Items.
    Items(Gangs),
    /// The items of the interior. Those outside it run one at a time, or in `general` gangs if they are many and that is quicker.
    Interior { interior: Gangs, general: Option<Box<Gangs>> },
    /// The trips of this function's inner loops.
    Trips(Function),
}

/// A function for gangs of items, and the shapes in it. Those hold on to its statements, so it must not be changed.
pub(super) struct Gangs {
    pub function: Function,
    pub shapes: Uniformity,
}

pub(super) struct Plan {
    /// The kernel for launches that meet the precondition, which are the only ones that get SIMD code.
    pub kernel: Kernel,
    /// Its function for one item at a time.
    pub scalar: Function,
    pub axis: Axis,
    /// Whether the scalar lane is quicker after all where gathers are slow.
    pub mostly_gathers: bool,
}

impl Plan {
    pub fn of(kernel: &Kernel, simd: bool) -> Self {
        let kernel = kernel.assuming_precondition().with_unit_strides();
        let scalar = settle::for_cpu(kernel.function());
        let (axis, mostly_gathers) = match scalar.threads {
            _ if !simd => (Axis::None, false),
            Some(Count::Fixed(1)) => (Axis::None, false),
            Some(_) => (Axis::Threads(phases::split(for_gangs(&scalar, &Uniformity::of(&scalar)))), false),
            None => choose(&scalar, kernel.has_fast_math()),
        };
        Self { kernel, scalar, axis, mostly_gathers }
    }
}

fn choose(scalar: &Function, fast_math: bool) -> (Axis, bool) {
    let interior = narrowest(scalar, &interior::find);
    let general = match interior {
        // It runs only in the guarded body, whose lanes are words.
        Some(_) => prepared(scalar, &Uniformity::of(scalar), &|function| Some(Uniformity::of(function))),
        None => narrowest(scalar, &|function| Some(Uniformity::of(function))),
    };
    let alone = in_place::alias(scalar.clone());
    // What a function value costs is not known here. It is taken to be worth lanes.
    let is_open = contains(&scalar.body, &|stmt| matches!(stmt, Stmt::Call(..)));
    let plain = if is_open { f64::INFINITY } else { cost::one_by_one(&alone, &SortedMap::new()) };
    let cost = |gangs: Option<&Gangs>, gathers| {
        gangs.map_or(f64::INFINITY, |Gangs { function, shapes }| cost::in_gangs(function, shapes, gathers))
    };
    let [quick, slow] =
        [Gathers::Quick, Gathers::Slow].map(|gathers| cost(interior.as_ref().or(general.as_ref()), gathers));
    if !is_open && contains(&alone.body, &|stmt| matches!(stmt, Stmt::Loop(..))) {
        let by_trips = constant_division::expand(&alone, &|_| true);
        let loops = loops_in_lanes(&by_trips, fast_math);
        if !loops.is_empty() && cost::one_by_one(&by_trips, &loops) < slow.min(plain) {
            return (Axis::Trips(by_trips), false);
        }
    }
    let general_pays = cost(general.as_ref(), Gathers::Slow) < plain;
    let axis = match (interior, general) {
        _ if plain < quick => return (Axis::None, false),
        (Some(interior), general) => {
            Axis::Interior { interior, general: general.filter(|_| general_pays).map(Box::new) }
        }
        (None, general) => general.map_or(Axis::None, Axis::Items),
    };
    (axis, plain < slow)
}

/// What finds the shapes in a function, if it can run in that way.
type Analysis<'a> = &'a dyn Fn(&Function) -> Option<Uniformity>;

/// A function for gangs in the narrowest lanes that it can have.
fn narrowest(function: &Function, analyse: Analysis<'_>) -> Option<Gangs> {
    let shapes = analyse(function)?;
    let short = (lane_width::bits(function, &shapes) == 32)
        .then(|| short_lanes::narrow(function, &shapes))
        .flatten()
        .and_then(|short| prepared(&short, &analyse(&short)?, analyse));
    short
        .filter(|short| lane_width::bits(&short.function, &short.shapes) < 32)
        .or_else(|| prepared(function, &shapes, analyse))
}

fn prepared(function: &Function, shapes: &Uniformity, analyse: Analysis<'_>) -> Option<Gangs> {
    let function = for_gangs(function, shapes);
    Some(Gangs { shapes: analyse(&function)?, function })
}

/// The inner loops that can run in lanes, and gain from it.
pub(super) fn loops_in_lanes(function: &Function, fast_math: bool) -> SortedMap<Label, VectorLoop<'_>> {
    let mut found = vector_loops::find(function, fast_math);
    let mut paying = SortedMap::new();
    walk(&function.body, &mut |stmt| {
        if let Stmt::Loop(label, body) = stmt
            && let Some(Ok(vector)) = found.remove(label)
            && cost::pays(function, body, &vector)
        {
            paying.insert(*label, vector);
        }
    });
    paying
}

/// A function for gangs in which its values have these shapes.
pub(super) fn for_gangs(function: &Function, shapes: &Uniformity) -> Function {
    let expanded = constant_division::expand(function, &|value| shapes.value(value) == Shape::Varying);
    counters::keep_uniform(planes::separate(expanded))
}
