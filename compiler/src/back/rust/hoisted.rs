//! What is worked out once for a *span* of neighbouring items, before its tiles run.
//!
//! A read such as `input[t.index() - 1]` moves along with the items. At the start of a span its index is already known,
//! so one test gives a *window* of the input that the span's tiles read with no further tests, whether or not their
//! lanes are active. The span ends with the shortest window, or where a guard of the interior first fails.
//!
//! What does not depend on the row is worked out once for a whole *band* of rows.

use crate::ir::*;
use crate::passes::affine::Guard;
use crate::passes::early::{Early, same_in_each_row};
use crate::passes::interior::inside;
use crate::passes::sweeps::{self, Sweep};
use crate::passes::uniformity::{Shape::*, Uniformity};
use std::collections::{BTreeMap, BTreeSet};

/// Uniform conditions, each with its truth.
pub(super) type Path = BTreeSet<(Value, bool)>;

pub(super) struct Window {
    pub slice: ParamId,
    pub index: Value,
    /// It is needed only if all of these hold.
    pub path: Path,
}

#[derive(Default)]
pub(super) struct Hoisted {
    pub windows: Vec<Window>,
    /// Each must hold if its path does.
    pub guards: BTreeMap<Guard, Path>,
    /// Likewise, in every trip of a loop.
    pub swept: BTreeMap<Sweep, BTreeMap<Guard, Path>>,
    /// The values whose guards are among those, and the conditions of checks that are.
    guarded: BTreeSet<Value>,
    checked: BTreeSet<Value>,
    /// The edge tests that come out one way in all of the interior.
    pub settled: BTreeMap<Value, bool>,
    /// What those are computed from. A value's number is greater than those of its operands.
    pub values: BTreeSet<Value>,
    /// Whether tiles take those values from the start of their span, and do not compute them again.
    pub is_reused: bool,
    /// For a kernel that runs in bands: whether each value is the same in all their rows.
    banded: Option<Vec<bool>>,
}

impl Hoisted {
    /// The windows of a function that has no guards.
    pub fn windows(function: &Function, uniformity: &Uniformity) -> Self {
        Self::of(function, uniformity, false)
    }

    fn of(function: &Function, uniformity: &Uniformity, is_interior: bool) -> Self {
        let (early, mut found) =
            (Early::of(function, uniformity), Self { is_reused: is_interior, ..Self::default() });
        let (mut uses, mut reads) = (Vec::new(), Vec::new());
        let sweeps = sweeps::find(function, uniformity, &early);
        each_with_path(&early, &function.body, Path::new(), false, &mut |stmt, path, in_loop| {
            let path = Path::from_iter(
                path.iter().copied().filter(|(cond, truth)| found.settled.get(cond) != Some(truth)),
            );
            match *stmt {
                Stmt::Let(value) => {
                    if early.guards(value) {
                        found.guarded.insert(value);
                        uniformity.guards(value).iter().for_each(|&guard| found.require(guard, &path));
                    } else if let Some(&sweep) = sweeps.get(&value) {
                        found.guarded.insert(value);
                        let guards = found.swept.entry(sweep).or_default();
                        uniformity.guards(value).iter().for_each(|&guard| require(guards, guard, &path));
                    }
                    if let Some(truth) = inside(function, uniformity, value).filter(|_| early.has(value)) {
                        found.settled.insert(value, truth);
                        found.require(Guard::Is(value, truth), &path);
                    }
                    if let Op::Load(Place::Element(slice, index, part)) = function[value].op {
                        uses.push((slice, index, path));
                        let moves = [index, part.offset].map(|at| (early.has(at), uniformity.value(at)))
                            == [(true, Linear), (true, Uniform)];
                        // A read that stays put in a loop is seldom made, and its slice may well be empty.
                        if moves
                            && !in_loop
                            && !function[slice].kind.is_output()
                            && !reads.contains(&(slice, index))
                        {
                            reads.push((slice, index));
                        }
                    }
                }
                Stmt::Check { ok, .. } => {
                    // A span in which it would fail is left to the code that reports it.
                    if is_interior && early.has(ok) && function.body.contains(stmt) {
                        found.checked.insert(ok);
                        found.require(Guard::Is(ok, true), &Path::new());
                    }
                    if let Some((Prim::Lt, &[index, len])) = function.applied(ok)
                        && let Op::Len(slice) = function[len].op
                    {
                        uses.push((slice, index, path));
                    }
                }
                _ => {}
            }
        });
        for (slice, index) in reads {
            let paths =
                uses.iter().filter(|(of, at, _)| (*of, *at) == (slice, index)).map(|(.., path)| path.clone());
            found.windows.push(Window {
                slice,
                index,
                path: paths.reduce(|a, b| &a & &b).unwrap_or_default(),
            });
        }
        let guards = || found.swept.values().flatten().chain(&found.guards);
        let paths = found.windows.iter().map(|window| &window.path).chain(guards().map(|(_, path)| path));
        let mut pending = Vec::from_iter(paths.flatten().map(|(cond, _)| *cond));
        pending.extend(found.windows.iter().map(|window| window.index));
        pending.extend(guards().flat_map(|(guard, _)| guard.operands()));
        pending.extend(found.swept.keys().flat_map(|sweep| [sweep.trips.start, sweep.trips.bound]));
        found.values = sources(function, uniformity, pending);
        found.values.retain(|&value| early.has(value));
        found
    }

    /// The windows and guards of an interior. It runs in bands if it goes `by_rows`, and its spans are the same in each.
    pub fn interior(function: &Function, shapes: &Uniformity, by_rows: bool) -> Self {
        let (mut found, same) = (Self::of(function, shapes, true), same_in_each_row(function));
        let is_same = |value: &Value| same[value.index()] || !found.values.contains(value);
        let are_same = |values: Vec<Value>| sources(function, shapes, values).iter().all(is_same);
        let spans_agree =
            found.swept.keys().all(|sweep| are_same(vec![sweep.trips.start, sweep.trips.bound]))
                && (found.swept.values().flatten().chain(&found.guards)).all(|(guard, _)| {
                    matches!(guard, Guard::Is(ok, _) if found.checked.contains(ok))
                        || are_same(guard.operands())
                });
        if by_rows && spans_agree {
            // A guard that matters in some rows is required in all.
            let guards = found.swept.values_mut().flatten().chain(&mut found.guards);
            guards.for_each(|(_, path)| path.retain(|(cond, _)| same[cond.index()]));
            found.banded = Some(same);
        }
        found
    }

    /// For the items at the edges of a band: the integers that are the same all down a column.
    pub fn column(function: &Function) -> Self {
        let (same, mut integers) = (same_in_each_row(function), Vec::new());
        walk(&function.body, &mut |stmt| match *stmt {
            Stmt::Let(value) if same[value.index()] && function[value].ty.is_integer() => {
                integers.push(value)
            }
            _ => {}
        });
        let values = sources(function, &Uniformity::one_lane(function), integers);
        Self { values, is_reused: true, banded: Some(same), ..Self::default() }
    }

    /// Whether the kernel runs in bands.
    pub fn is_banded(&self) -> bool {
        self.banded.is_some()
    }

    /// Whether a value is worked out once for a band. With no bands, all is worked out for each row.
    pub fn is_of_band(&self, value: Value) -> bool {
        self.banded.as_ref().is_some_and(|same| same[value.index()])
    }

    fn require(&mut self, guard: Guard, path: &Path) {
        require(&mut self.guards, guard, path);
    }

    /// Whether a value has guards that are left to each tile.
    pub fn is_guarded_late(&self, shapes: &Uniformity, value: Value) -> bool {
        !shapes.guards(value).is_empty() && !self.guarded.contains(&value)
    }

    /// Whether the start of a span makes the checks of a condition.
    pub fn checks(&self, ok: Value) -> bool {
        self.checked.contains(&ok)
    }

    /// Whether a read has a window, which also stands for its bounds check.
    pub fn has_window(&self, slice: ParamId, index: Value) -> bool {
        self.position(slice, index).is_some()
    }

    /// The number of a read's window.
    pub fn position(&self, slice: ParamId, index: Value) -> Option<usize> {
        self.windows.iter().position(|window| (window.slice, window.index) == (slice, index))
    }
}

fn require(guards: &mut BTreeMap<Guard, Path>, guard: Guard, path: &Path) {
    guards.entry(guard).and_modify(|known| *known = &*known & path).or_insert_with(|| path.clone());
}

/// Some values and all that they are computed from, constants aside.
pub(super) fn sources(function: &Function, shapes: &Uniformity, mut pending: Vec<Value>) -> BTreeSet<Value> {
    let mut found = BTreeSet::new();
    while let Some(value) = pending.pop() {
        if function.constant(value).is_none() && found.insert(value) {
            pending.extend(shapes.operands(function, value));
        }
    }
    found
}

/// Visits each statement, with the early conditions that lead to it and whether it is in a loop.
fn each_with_path(
    early: &Early,
    body: &[Stmt],
    mut path: Path,
    in_loop: bool,
    visit: &mut impl FnMut(&Stmt, &Path, bool),
) {
    for stmt in body {
        visit(stmt, &path, in_loop);
        let cond = if let Stmt::If { cond, .. } = *stmt { early.has(cond).then_some(cond) } else { None };
        for (inner, truth) in stmt.bodies().zip([true, false]) {
            let within = path.iter().copied().chain(cond.map(|cond| (cond, truth))).collect();
            each_with_path(early, inner, within, in_loop || matches!(stmt, Stmt::Loop(..)), visit);
        }
        for (arm, truth) in stmt.bodies().zip([true, false]) {
            path.extend(
                cond.filter(|_| matches!(arm.last(), Some(Stmt::Break(_)))).map(|cond| (cond, !truth)),
            );
        }
    }
}
