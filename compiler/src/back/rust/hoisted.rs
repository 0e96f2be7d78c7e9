//! What is worked out once for a *span* of neighbouring items, before its tiles run.
//!
//! The span ends with its shortest [window](windows), or where a guard of the interior first fails.
//!
//! What does not depend on the row is worked out once for a whole *band* of rows.

use super::routes::{Path, Route, each_with_route};
use super::windows::{self, Group, Reads, Window};
use crate::ir::*;
use crate::passes::cpu::affine::Guard;
use crate::passes::cpu::hoisting::{Hoistable, same_in_each_row};
use crate::passes::cpu::interior::inside;
use crate::passes::cpu::loop_guards::{self, Sweep};
use crate::passes::cpu::row_pitches::RowPitches;
use crate::passes::cpu::uniformity::{Shape::*, Uniformity};
use crate::sorted::{SortedMap, SortedSet};

/// What lets a band's rows share the tests of their windows.
pub(super) struct Strips {
    pub pitches: RowPitches,
    /// What must hold in each row of a strip.
    pub guards: SortedSet<Guard>,
}

#[derive(Default)]
pub(super) struct Hoisted {
    pub windows: Vec<Window>,
    pub groups: Vec<Group>,
    /// Each must hold if its path does.
    pub guards: SortedMap<Guard, Path>,
    /// Likewise, in every trip of a loop.
    pub swept: SortedMap<Sweep, SortedMap<Guard, Path>>,
    /// The values whose guards are among those, and the conditions of checks that are.
    guarded: SortedSet<Value>,
    checked: SortedSet<Value>,
    /// The edge tests that come out one way in all of the interior.
    pub settled: SortedMap<Value, bool>,
    /// What those are computed from. A value's number is greater than those of its operands.
    pub values: SortedSet<Value>,
    /// Whether tiles take those values from the start of their span, and do not compute them again.
    pub is_reused: bool,
    /// For a kernel that runs in bands: whether each value is the same in all their rows.
    banded: Option<Vec<bool>>,
    pub strips: Option<Strips>,
}

impl Hoisted {
    /// The windows of a function that has no guards.
    pub fn windows(function: &Function, uniformity: &Uniformity) -> Self {
        Self::of(function, uniformity, false, &|window| uniformity.value(window.index) == Linear)
    }

    fn of(
        function: &Function,
        uniformity: &Uniformity,
        is_interior: bool,
        is_wanted: &dyn Fn(&Window) -> bool,
    ) -> Self {
        let early = Hoistable::of(function, uniformity);
        let mut found = Self { is_reused: is_interior, ..Self::default() };
        let mut reads = Reads::default();
        let sweeps = loop_guards::find(function, uniformity, &early);
        each_with_route(&early, &function.body, &mut |stmt, route| {
            let is_open = |(cond, truth): &(Value, bool)| found.settled.get(cond) != Some(truth);
            let path = Path::from_iter(route.path.iter().copied().filter(is_open));
            reads.note(function, uniformity, &early, stmt, Route { path: path.clone(), ..*route });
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
                }
                // A span in which it would fail is left to the code that reports it.
                Stmt::Check { ok, .. } if is_interior && early.has(ok) && function.body.contains(stmt) => {
                    found.checked.insert(ok);
                    found.require(Guard::Is(ok, true), &Path::new());
                }
                _ => {}
            }
        });
        found.windows = reads.windows().filter(is_wanted).collect();
        found.groups = windows::groups(function, uniformity, &found.windows);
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
        let mut found = Self::of(function, shapes, true, &|window| shapes.value(window.index) == Linear);
        let same = same_in_each_row(function);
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
            let guards = found.swept.values_mut().chain([&mut found.guards]).flat_map(SortedMap::values_mut);
            guards.for_each(|path| path.retain(|(cond, _)| same[cond.index()]));
            found.banded = Some(same);
            found.strips = found.find_strips(RowPitches::of(function, shapes));
        }
        found
    }

    /// For the items at the edges of a band: the integers that are the same all down a column, and windows of one element.
    pub fn column(function: &Function) -> Self {
        let same = same_in_each_row(function);
        let one_lane = Uniformity::one_lane(function);
        let pitches = RowPitches::of(function, &one_lane);
        // An item whose windows do not open is then sure to fault. That would not hold for a group, whose indices may wrap.
        let mut found = Self::of(function, &one_lane, false, &|Window { index, path, is_sure, .. }| {
            *is_sure && pitches.is_regular(*index) && path.iter().all(|&(cond, _)| pitches.is_fixed(cond))
        });
        found.groups = (0..found.windows.len()).map(Group::single).collect();
        found.strips = found.find_strips(pitches);
        let mut integers = Vec::new();
        walk(&function.body, &mut |stmt| match *stmt {
            Stmt::Let(value) if same[value.index()] && function[value].ty.is_integer() => {
                integers.push(value)
            }
            _ => {}
        });
        found.values.extend(sources(function, &one_lane, integers));
        Self { is_reused: true, banded: Some(same), ..found }
    }

    /// There are strips if there are windows, each has a pitch, and all else that opens a span can stay as it is.
    fn find_strips(&self, pitches: RowPitches) -> Option<Strips> {
        let paths = self.windows.iter().map(|window| &window.path).chain(self.guards.values());
        let conditions = paths.flatten().map(|(cond, _)| *cond);
        let mut tested = conditions.chain(self.guards.keys().flat_map(|guard| guard.operands()));
        let are_regular = tested.all(|value| pitches.is_fixed(value))
            && self.windows.iter().all(|window| pitches.is_regular(window.index));
        // A strip's rows share each hoisted value that is fixed, whether or not a window depends on it.
        let guards = self.values.iter().flat_map(|&value| pitches.guards(value)).copied().collect();
        (are_regular && !self.windows.is_empty()).then_some(Strips { pitches, guards })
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

fn require(guards: &mut SortedMap<Guard, Path>, guard: Guard, path: &Path) {
    let known = guards.entry(guard).or_insert_with(|| path.clone());
    *known = known.intersection(path);
}

/// Some values and all that they are computed from, constants aside.
pub(super) fn sources(function: &Function, shapes: &Uniformity, mut pending: Vec<Value>) -> SortedSet<Value> {
    let mut found = SortedSet::new();
    while let Some(value) = pending.pop() {
        if function.constant(value).is_none() && found.insert(value) {
            pending.extend(shapes.operands(function, value));
        }
    }
    found
}
