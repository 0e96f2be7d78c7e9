//! What is worked out once for a *span* of neighbouring items, before its tiles run.
//!
//! A read such as `input[t.index() - 1]` moves along with the items. At the start of a span its index is already known,
//! so one test gives a *window* of the input that the span's tiles read with no further tests, whether or not their
//! lanes are active. The span ends with the shortest window, or where a guard of the interior first fails.
//!
//! What does not depend on the row is worked out once for a whole *band* of rows.

use super::{Emitter, param_name, values};
use crate::ir::*;
use crate::passes::affine::Guard;
use crate::passes::early::{Early, same_in_each_row};
use crate::passes::interior::inside;
use crate::passes::sweeps::{self, Sweep, Trips};
use crate::passes::uniformity::{Shape::*, Uniformity};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::collections::{BTreeMap, BTreeSet};

/// Uniform conditions, each with its truth.
type Path = BTreeSet<(Value, bool)>;

struct Window {
    slice: ParamId,
    index: Value,
    /// It is needed only if all of these hold.
    path: Path,
}

#[derive(Default)]
pub(super) struct Hoisted {
    windows: Vec<Window>,
    /// Each must hold if its path does.
    guards: BTreeMap<Guard, Path>,
    /// Likewise, in every trip of a loop.
    swept: BTreeMap<Sweep, BTreeMap<Guard, Path>>,
    /// The values whose guards are among those, and the conditions of checks that are.
    guarded: BTreeSet<Value>,
    checked: BTreeSet<Value>,
    /// The edge tests that come out one way in all of the interior.
    settled: BTreeMap<Value, bool>,
    /// What those are computed from. A value's number is greater than those of its operands.
    values: BTreeSet<Value>,
    /// Whether tiles take those values from the start of their span, and do not compute them again.
    is_reused: bool,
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
    fn is_of_band(&self, value: Value) -> bool {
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

    fn position(&self, slice: ParamId, index: Value) -> Option<usize> {
        self.windows.iter().position(|window| (window.slice, window.index) == (slice, index))
    }
}

fn require(guards: &mut BTreeMap<Guard, Path>, guard: Guard, path: &Path) {
    guards.entry(guard).and_modify(|known| *known = &*known & path).or_insert_with(|| path.clone());
}

/// Some values and all that they are computed from, constants aside.
fn sources(function: &Function, shapes: &Uniformity, mut pending: Vec<Value>) -> BTreeSet<Value> {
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

fn window_name(number: usize) -> Ident {
    format_ident!("__window{number}")
}

impl Emitter<'_> {
    /// The window that serves a read, if there is one.
    pub(super) fn window(&self, slice: ParamId, index: Value) -> Option<Ident> {
        self.hoisted.position(slice, index).map(window_name)
    }

    /// Another window, from which a read's elements can be slid, and how many elements it starts before them.
    ///
    /// Of those that are a few elements apart, it is the one that is likeliest to be aligned.
    pub(super) fn neighbour(&self, slice: ParamId, index: Value) -> Option<(Ident, isize)> {
        /// Fewer than the lanes of a register that slides.
        const FURTHEST: u32 = 15;
        let (windows, (root, own)) = (&self.hoisted.windows, self.root_and_offset(index));
        let path = &windows[self.hoisted.position(slice, index)?].path;
        let near = windows.iter().enumerate().filter_map(|(number, other)| {
            let (other_root, offset) = self.root_and_offset(other.index);
            let is_near = other.slice == slice && other_root == root && offset.abs_diff(own) <= FURTHEST;
            (is_near && other.path.is_subset(path)).then_some((number, offset))
        });
        let (number, offset) =
            near.min_by_key(|(_, offset)| offset.unsigned_abs()).filter(|(_, offset)| *offset != own)?;
        Some((window_name(number), (own - offset) as isize))
    }

    /// An index as another plus a constant.
    pub(super) fn root_and_offset(&self, index: Value) -> (Value, i32) {
        let step = match self.function.applied(index) {
            Some((prim @ (Prim::Add | Prim::Sub), &[root, step])) => {
                self.function.constant(step).map(|step| {
                    let step = step.bits as i32;
                    (root, if prim == Prim::Add { step } else { step.wrapping_neg() })
                })
            }
            _ => None,
        };
        let Some((inner, step)) = step else { return (index, 0) };
        let (root, offset) = self.root_and_offset(inner);
        (root, offset.wrapping_add(step))
    }

    /// Whether a window shows that `index < len` in every full tile.
    pub(super) fn window_proves(&self, index: Value, len: Value) -> bool {
        matches!(self.function[len].op, Op::Len(slice) if self.hoisted.has_window(slice, index))
    }

    /// The hoisted values that are worked out for a band, or else the others. They are computed out of their place, which is
    /// safe since no primitive can trap.
    pub(super) fn hoisted_values(&self, of_band: bool) -> TokenStream {
        let values = self.hoisted.values.iter().filter(|&&value| self.hoisted.is_of_band(value) == of_band);
        values.map(|&value| self.define_unmasked(value)).collect()
    }

    /// Likewise the values and the guards, which shorten `__span`.
    fn hoisted_guards(&self, of_band: bool) -> TokenStream {
        let is_of_band =
            |guard: Guard| guard.operands().into_iter().all(|value| self.hoisted.is_of_band(value));
        let guards = self.hoisted.guards.iter().filter(|(guard, _)| is_of_band(**guard) == of_band);
        let guards = guards.map(|(&guard, path)| self.shorten(self.reach(guard), path));
        let swept = self.hoisted.swept.iter().filter(|_| self.hoisted.is_banded() == of_band);
        let (values, swept) =
            (self.hoisted_values(of_band), swept.map(|(&sweep, guards)| self.sweep(sweep, guards)));
        quote!(let __tile = __cursor.tile(0, 0); #values #(#guards)* #(#swept)*)
    }

    fn shorten(&self, reach: TokenStream, path: &Path) -> TokenStream {
        let matters = self.leads_here(path);
        quote!(if #matters { __span = ::core::cmp::min(__span, #reach); })
    }

    /// Tests guards in the trip where their runs start earliest, and leaves room for the other trips.
    fn sweep(&self, Sweep { trips, pace }: Sweep, guards: &BTreeMap<Guard, Path>) -> TokenStream {
        let Trips { counter, start, bound, is_inclusive } = trips;
        let (name, start, bound) = (values::var_name(counter), self.held(start), self.held(bound));
        let skipped = values::times(quote!(__later), (pace < 0).into(), self.function[counter]);
        let moving = sources(
            self.function,
            self.uniformity,
            guards.keys().flat_map(|guard| guard.operands()).collect(),
        );
        let moving = moving.difference(&self.hoisted.values).map(|&value| self.define_unmasked(value));
        let pace = pace.unsigned_abs() as usize;
        let guards = guards.iter().map(|(&guard, path)| {
            let reach = self.reach(guard);
            self.shorten(
                quote!(::core::primitive::usize::saturating_sub(#reach, __later.saturating_mul(#pace))),
                path,
            )
        });
        quote! {{
            let __later = __cpu::trips_left(#start, #bound, #is_inclusive).saturating_sub(1);
            let #name = #start.add(#skipped);
            #(#moving)*
            #(#guards)*
        }}
    }

    /// Code for the start of a span in all rows of a band, which sets `__span` to the most items that it can have.
    pub(super) fn open_band(&self) -> TokenStream {
        let guards = self.hoisted_guards(true);
        quote!(let mut __span = __cursor.left(); #guards)
    }

    /// Code for its start in one row, which may shorten it.
    pub(super) fn open_span(&self) -> TokenStream {
        let (windows, guards) = (&self.hoisted.windows, self.hoisted_guards(false));
        let names = Vec::from_iter((0..windows.len()).map(window_name));
        let opened = windows.iter().map(|Window { slice, index, path }| {
            let (slice, start) = (param_name(*slice), self.held(*index));
            let is_made = self.leads_here(path);
            quote! {
                match #slice.window(#start, __span, #is_made) {
                    ::core::result::Result::Ok(__window) => __window,
                    ::core::result::Result::Err(__shorter) => {
                        __span = __shorter;
                        continue;
                    }
                }
            }
        });
        quote! {
            #guards
            let (#(#names,)*) = loop {
                break (#(#opened,)*);
            };
        }
    }

    /// Whether a path's conditions all hold.
    fn leads_here(&self, path: &Path) -> TokenStream {
        let (conditions, truths): (Vec<_>, Vec<_>) =
            path.iter().map(|&(cond, truth)| (self.held(cond), truth)).unzip();
        quote!(true #(&& #conditions.0 == #truths)*)
    }

    /// A tile's copy of a value that its span has computed.
    pub(super) fn reuse(&self, value: Value) -> Option<TokenStream> {
        let name = self.held(value);
        if let Some(truth) = self.hoisted.settled.get(&value) {
            return Some(quote!(let #name = __cpu::One(#truth);));
        }
        // The optimiser should see what follows from those.
        let is_logic = matches!(self.function.applied(value), Some((Prim::And | Prim::Or | Prim::Not, _)))
            && self.function[value].ty == Scalar::Bool;
        let is_at_hand = !is_logic && self.hoisted.is_reused && self.hoisted.values.contains(&value);
        let step = self.uniformity.value(value).step().filter(|_| is_at_hand)?;
        let by = values::times(quote!(__at), step, self.function[value].ty);
        Some(if step == 0 { TokenStream::new() } else { quote!(let #name = #name.add(#by);) })
    }

    /// Tests the guards of a value that its span has not, and gives up the tile if one fails.
    pub(super) fn guard(&self, value: Value) -> TokenStream {
        let guards = self
            .uniformity
            .guards(value)
            .iter()
            .filter(|_| self.hoisted.is_guarded_late(self.uniformity, value));
        let test = |&guard: &Guard| {
            let (reach, escape) = (self.reach(guard), self.escape.code(quote!(__reach)));
            quote!(let __reach = #reach; if __lanes.exceed(__reach) { #escape })
        };
        guards.map(test).collect()
    }

    /// The number of items, from the first lane's on, for which a guard holds.
    fn reach(&self, guard: Guard) -> TokenStream {
        let method = match guard {
            Guard::Is(cond, truth) => {
                let cond = self.held(cond);
                return quote!(if #cond.0 == #truth { ::core::primitive::usize::MAX } else { 0 });
            }
            Guard::Unwrapped(_) => quote!(unwrapped),
            Guard::Natural(_) => quote!(natural),
            Guard::AtMost(..) => quote!(at_most),
            Guard::AtLeast(..) => quote!(at_least),
            Guard::Before(..) => quote!(before),
            Guard::Through(..) => quote!(through),
            Guard::Quotient(..) => quote!(quotient),
            Guard::AboveMask(..) => quote!(above_mask),
            Guard::Shifted(..) => quote!(shifted),
            Guard::Product(..) => quote!(product),
        };
        let operands = guard.operands();
        let (run, other) = (self.run(operands[0]), operands.get(1).map(|&other| self.held(other)));
        quote!(#run.#method(#other))
    }

    /// A linear or strided value as the runtime's `Run`.
    pub(super) fn run(&self, value: Value) -> TokenStream {
        let (first, step) = (self.held(value), self.uniformity.value(value).step());
        quote!(__cpu::Run::new(#first, #step))
    }
}
