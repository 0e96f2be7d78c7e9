//! Says in words how the SIMD code runs each line of a kernel.

use super::plan::{Axis, Gangs, Plan, loops_in_lanes};
use crate::ir::*;
use crate::passes::cpu::access::{Access, is_gradual, is_short_table};
use crate::passes::cpu::inductions;
use crate::passes::cpu::uniformity::{Shape, Uniformity};
use crate::passes::cpu::vector_loops::{self, Obstacle};
use crate::passes::phases::Phased;
use crate::sorted::SortedMap;
use std::fmt::Write;

/// A line for the kernel as a whole, and then one for each kind of thing that happens on each of its lines.
pub(super) fn of(plan: &Plan) -> String {
    let mut notes = Notes::default();
    let fast_math = plan.kernel.has_fast_math();
    let (summary, function) = match &plan.axis {
        Axis::None if plan.scalar.threads.is_some() => ("no SIMD code", &plan.scalar),
        Axis::None => {
            notes.body(&plan.scalar, &Uniformity::of(&plan.scalar), &plan.scalar.body, false);
            notes.0.retain(|(.., text), _| text.contains(SCATTERED));
            ("no SIMD code, since it is `scalar` or its lanes would gather or scatter", &plan.scalar)
        }
        Axis::Threads(Phased { function, .. }) => {
            notes.body(function, &Uniformity::of(function), &function.body, false);
            ("a thread of a block in each lane", function)
        }
        Axis::Items(Gangs { function, shapes }) => {
            notes.body(function, shapes, &function.body, false);
            ("an item in each lane", function)
        }
        Axis::Interior { interior: Gangs { function, shapes }, .. } => {
            notes.body(function, shapes, &function.body, false);
            ("an item in each lane, and those at the edges one at a time", function)
        }
        Axis::Trips(function) => {
            for vector in loops_in_lanes(function, fast_math).values() {
                for stmt in &vector.trip {
                    notes.body(function, &vector.uniformity, std::slice::from_ref(stmt), true);
                }
            }
            ("one item at a time, with a trip of its inner loop in each lane", function)
        }
    };
    if matches!(plan.axis, Axis::Trips(_)) || notes.0.keys().any(|(.., text)| text.contains(SCATTERED)) {
        notes.obstacles(&plan.scalar, fast_math);
    }
    let mut size = 0;
    walk(&function.body, &mut |_| size += 1);
    let mut text = format!("{summary}; {size} statements\n");
    for ((file, line, note), count) in notes.0 {
        let count = if count > 1 { format!(" ({count} times)") } else { String::new() };
        _ = writeln!(text, "  {file}:{line}: {note}{count}");
    }
    text
}

const SCATTERED: &str = "a lane at a time";

/// How often each thing is said of each line.
#[derive(Default)]
struct Notes(SortedMap<(String, u32, String), usize>);

impl Notes {
    fn add(&mut self, function: &Function, span: Span, text: String) {
        if let Some(file) = function.files.get(span.file as usize) {
            *self.0.entry((file.clone(), span.line, text)).or_default() += 1;
        }
    }

    fn body(&mut self, function: &Function, shapes: &Uniformity, body: &[Stmt], in_loop: bool) {
        let walks =
            if shapes.lanes_are_items() { inductions::row_walks(function, shapes) } else { SortedMap::new() };
        let mut pending = Vec::from_iter(body.iter().map(|stmt| (stmt, in_loop)));
        while let Some((stmt, in_loop)) = pending.pop() {
            pending.extend(
                stmt.bodies().flatten().map(|inner| (inner, in_loop || matches!(stmt, Stmt::Loop(..)))),
            );
            if let Stmt::Check { site, .. } = *stmt
                && in_loop
            {
                let kind = if function[site].fault.is_of_index() { "bounds check" } else { "check" };
                self.add(function, function[site].span, format!("a {kind} stays in the loop"));
            }
            let Some((place, access)) = Access::of(function, shapes, stmt) else { continue };
            let name = match place {
                Place::Argument(param, _) if !function[param].kind.is_buffer() => continue,
                Place::Argument(param, _) | Place::Element(param, ..) => {
                    format!("`{}`", function[param].name)
                }
                Place::Cell(array, _) if function[array].shared => "shared memory".into(),
                _ => "an array".into(),
            };
            let (verb, value) = match *stmt {
                Stmt::Let(value) if matches!(function[value].op, Op::Atomic(..)) => ("updates", value),
                Stmt::Let(value) => ("reads", value),
                _ => (
                    "writes",
                    stmt.operands(function)
                        .into_iter()
                        .max_by_key(|&value| function.constant(value).is_none())
                        .unwrap_or(Value(0)),
                ),
            };
            let is_large = place.in_param().is_some_and(|(param, _)| function[param].form.is_large());
            let how = match (access, place) {
                _ if verb == "reads" && walks.contains_key(&value) => {
                    "in tiles of each lane's row, transposed".into()
                }
                (Access::Broadcast, Place::Cell(array, _)) if shapes.array_varies(array) => {
                    "in vectors".into()
                }
                (Access::Broadcast, _) => "once for all lanes".into(),
                (Access::Neighbours, _) if is_large && function.place_type(place).bits() >= 32 => {
                    "in tiles of each lane's element, transposed".into()
                }
                (Access::Scattered, Place::Cell(array, _)) if is_short_table(&function[array]) => {
                    "from registers, if two can hold it".into()
                }
                (Access::Scattered, _) if verb == "reads" && is_gradual(function, shapes, place) => {
                    "in vectors where its index changes slowly, and otherwise by a gather".into()
                }
                (Access::Neighbours, _) if is_large => format!("{SCATTERED}, since its elements are large"),
                (Access::Neighbours | Access::Within, _) => "in vectors".into(),
                (Access::Strided(bytes), _) => format!("with a stride of {bytes} bytes"),
                (Access::Scattered, _) => {
                    format!("{SCATTERED}, since {}", cause(function, shapes, stmt, place))
                }
            };
            self.add(function, function[value].span, format!("{verb} {name} {how}"));
        }
    }

    /// Why inner loops do not run in lanes.
    fn obstacles(&mut self, function: &Function, fast_math: bool) {
        let verdicts = vector_loops::find(function, fast_math);
        walk(&function.body, &mut |stmt| {
            let Stmt::Loop(label, body) = stmt else { return };
            let (Some(Err(obstacle)), Some(Stmt::Let(first))) = (verdicts.get(label), body.first()) else {
                return;
            };
            let reason = match obstacle {
                Obstacle::Uncounted => "it does not just count up to a bound",
                Obstacle::Short => "they are few",
                Obstacle::Effects => "it has an atomic or calls a function value",
                Obstacle::Carried => "each needs a variable from the one before",
                Obstacle::FloatOrder => "it sums floats in order; `fast_math` would allow any",
                Obstacle::Memory => "one may use memory that another writes",
            };
            self.add(
                function,
                function[*first].span,
                format!("this loop's trips cannot run in lanes, since {reason}"),
            );
        });
    }
}

/// Why the lanes' places are unrelated: the first step of the index that has no constant stride.
fn cause(function: &Function, shapes: &Uniformity, stmt: &Stmt, place: Place) -> &'static str {
    let varying =
        |values: Vec<Value>| values.into_iter().find(|&value| shapes.value(value) == Shape::Varying);
    let origin = std::iter::successors(varying(place.operands()), |&value| {
        function.applied(value).and_then(|(_, operands)| varying(operands.to_vec()))
    });
    match (origin.last().map(|value| &function[value].op), stmt) {
        (_, Stmt::Let(value)) if matches!(function[*value].op, Op::Atomic(..)) => "it is an atomic",
        (None, _) if matches!(place, Place::Cell(array, _) if shapes.array_varies(array)) => {
            "each lane has its own index"
        }
        (None, Stmt::Store(..)) => "the lanes do not write side by side",
        (None, _) => "its stride is long",
        (Some(Op::Load(Place::Var(_))), _) => "its index is a variable that differs between lanes",
        (Some(Op::Apply(Prim::Mul, _)), _) => "its stride is not a small constant",
        (Some(Op::Apply(Prim::MulHigh | Prim::Div | Prim::Rem | Prim::Shr | Prim::And, _)), _) => {
            "its index is a quotient or remainder that changes within a gang"
        }
        (Some(Op::Apply(..)), _) => "its index has no constant stride",
        (Some(_), _) => "its index comes from memory",
    }
}
