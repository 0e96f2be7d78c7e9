//! What is worked out once for a *span* of neighbouring items, before its tiles run.
//!
//! A read such as `input[t.index() - 1]` moves along with the items. At the start of a span its index is already known,
//! so one test gives a *window* of the input that the span's tiles read with no further tests, whether or not their
//! lanes are active. The span ends with the shortest window, or where a guard of the interior first fails.

use super::{Emitter, param_name, values};
use crate::ir::*;
use crate::passes::affine::Guard;
use crate::passes::early::Early;
use crate::passes::interior::inside;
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
    /// The values whose guards are among those, and the conditions of checks that are.
    guarded: BTreeSet<Value>,
    checked: BTreeSet<Value>,
    /// The edge tests that come out one way in all of the interior.
    settled: BTreeMap<Value, bool>,
    /// What those are computed from. A value's number is greater than those of its operands.
    values: BTreeSet<Value>,
    /// Whether tiles take those values from the start of their span, and do not compute them again.
    is_reused: bool,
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
        each_with_path(&early, &function.body, Path::new(), false, &mut |stmt, path, in_loop| {
            let path = Path::from_iter(
                path.iter().copied().filter(|(cond, truth)| found.settled.get(cond) != Some(truth)),
            );
            match *stmt {
                Stmt::Let(value) => {
                    if early.guards(value) {
                        found.guarded.insert(value);
                        uniformity.guards(value).iter().for_each(|&guard| found.require(guard, &path));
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
        let paths = found.windows.iter().map(|window| &window.path).chain(found.guards.values());
        let mut pending = Vec::from_iter(paths.flatten().map(|(cond, _)| *cond));
        pending.extend(found.windows.iter().map(|window| window.index));
        pending.extend(found.guards.keys().flat_map(|guard| guard.operands()));
        while let Some(value) = pending.pop() {
            if function.constant(value).is_none() && found.values.insert(value) {
                pending.extend(uniformity.operands(function, value));
            }
        }
        found
    }

    /// The windows and guards of an interior.
    pub fn interior(function: &Function, shapes: &Uniformity) -> Self {
        Self::of(function, shapes, true)
    }

    fn require(&mut self, guard: Guard, path: &Path) {
        self.guards.entry(guard).and_modify(|known| *known = &*known & path).or_insert_with(|| path.clone());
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
    fn root_and_offset(&self, index: Value) -> (Value, i32) {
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

    /// Code for the start of a span, which sets `__span` to its number of items. It computes values out of their
    /// place, which is safe since no primitive can trap.
    pub(super) fn open_span(&self) -> TokenStream {
        let Hoisted { windows, guards, values, .. } = self.hoisted;
        let values = values.iter().map(|&value| self.define_unmasked(value));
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
        let reaches = guards.iter().map(|(&guard, path)| {
            let (reach, matters) = (self.reach(guard), self.leads_here(path));
            quote!(if #matters { #reach } else { __span })
        });
        quote! {
            let __tile = __cursor.tile(0, 0);
            #(#values)*
            let mut __span = __cursor.left();
            #(__span = ::core::cmp::min(__span, #reaches);)*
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
