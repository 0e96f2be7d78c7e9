//! Writes the code that starts a band or a span, and that uses what was [hoisted](super::hoisted) there.

use super::hoisted::sources;
use super::routes::Path;
use super::windows::{Group, Window};
use super::{Emitter, param_name, values};
use crate::ir::*;
use crate::passes::cpu::affine::Guard;
use crate::passes::cpu::loop_guards::{Sweep, Trips};
use crate::sorted::SortedMap;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

fn window_name(number: usize) -> Ident {
    format_ident!("__window{number}")
}

pub(super) fn group_name(number: usize) -> Ident {
    format_ident!("__group{number}")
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
        let windows = &self.hoisted.windows;
        let (root, own) = self.root_and_offset(index);
        let path = &windows[self.hoisted.position(slice, index)?].path;
        let near = windows.iter().enumerate().filter_map(|(number, other)| {
            let (other_root, offset) = self.root_and_offset(other.index);
            let is_near = other.slice == slice && other_root == root && offset.abs_diff(own) <= FURTHEST;
            (is_near && other.path.iter().all(|step| path.contains(step))).then_some((number, offset))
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
        let guards = guards.map(|(&guard, path)| self.shorten(self.reach_in_row(guard), path));
        let swept = self.hoisted.swept.iter().filter(|_| self.hoisted.is_banded() == of_band);
        let values = self.hoisted_values(of_band);
        let swept = swept.map(|(&sweep, guards)| self.sweep(sweep, guards));
        quote!(let __tile = __cursor.tile(0, 0); #values #(#guards)* #(#swept)*)
    }

    fn shorten(&self, reach: TokenStream, path: &Path) -> TokenStream {
        let matters = self.leads_here(path);
        quote!(if #matters { __span = ::core::cmp::min(__span, #reach); })
    }

    /// Tests guards in the trip where their runs start earliest, and leaves room for the other trips.
    fn sweep(&self, Sweep { trips, pace }: Sweep, guards: &SortedMap<Guard, Path>) -> TokenStream {
        let Trips { counter, start, bound, is_inclusive } = trips;
        let name = values::var_name(counter);
        let start = self.held(start);
        let bound = self.held(bound);
        let skipped = values::times(quote!(__later), (pace < 0).into(), self.function[counter]);
        let moving = sources(
            self.function,
            self.uniformity,
            guards.keys().flat_map(|guard| guard.operands()).collect(),
        );
        let moving = moving.iter().filter(|value| !self.hoisted.values.contains(value));
        let moving = moving.map(|&value| self.define_unmasked(value));
        let pace = pace.unsigned_abs() as usize;
        let guards = guards.iter().map(|(&guard, path)| {
            let reach = self.reach_in_row(guard);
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
        let groups = &self.hoisted.groups;
        let guards = self.hoisted_guards(false);
        let names = (0..groups.len()).map(group_name);
        let in_step = groups.iter().map(|group| self.in_step(group));
        let opened = groups.iter().map(|group| self.open_group(group));
        quote! {
            #guards
            #(#in_step)*
            let (#(#names,)*) = loop {
                break (#(#opened,)*);
            };
        }
    }

    /// Cuts each read's window from its group's.
    pub(super) fn name_windows(&self) -> TokenStream {
        let windows = self.hoisted.groups.iter().enumerate().flat_map(|(group, Group { members, .. })| {
            members.iter().map(move |&(number, offset)| {
                let window = window_name(number);
                let group = group_name(group);
                quote!(let #window = #group.shifted(#offset);)
            })
        });
        windows.collect()
    }

    /// Leaves no span where one window of a group has wrapped around, and another has not.
    fn in_step(&self, Group { members, may_wrap }: &Group) -> TokenStream {
        let windows = &self.hoisted.windows;
        let Window { index, ref path, .. } = windows[members[0].0];
        let first = self.held(index);
        let others = members[1..].iter().filter(|_| *may_wrap).map(|&(number, offset)| {
            let start = self.held(windows[number].index);
            self.shorten(
                quote!(if #start.0 == #first.0.wrapping_add(#offset.into()) { __span } else { 0 }),
                path,
            )
        });
        others.collect()
    }

    /// Opens a group's window, or starts again with a shorter span.
    fn open_group(&self, Group { members, .. }: &Group) -> TokenStream {
        let Window { slice, index, ref path, .. } = self.hoisted.windows[members[0].0];
        let slice = param_name(slice);
        let start = self.held(index);
        let is_made = self.leads_here(path);
        let (_, margin) = members[members.len() - 1];
        quote! {
            match #slice.window(#start, __span, #margin, #is_made) {
                ::core::result::Result::Ok(__window) => __window,
                ::core::result::Result::Err(__shorter) => {
                    __span = __shorter;
                    continue;
                }
            }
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
            let reach = self.reach_in_row(guard);
            let escape = self.escape.code(quote!(__reach));
            quote!(let __reach = #reach; if __lanes.exceed(__reach) { #escape })
        };
        guards.map(test).collect()
    }

    /// The number of items, from the first lane's on, for which a guard holds.
    fn reach_in_row(&self, guard: Guard) -> TokenStream {
        self.reach(guard, |run| self.uniformity.value(run).step())
    }

    /// The same along any axis, given the `step` of a run there.
    pub(super) fn reach(&self, guard: Guard, step: impl Fn(Value) -> Option<i32>) -> TokenStream {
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
        let first = self.held(operands[0]);
        let step = step(operands[0]);
        let other = operands.get(1).map(|&other| self.held(other));
        quote!(__cpu::Run::new(#first, #step).#method(#other))
    }

    /// A linear or strided value as the runtime's `Run`.
    pub(super) fn run(&self, value: Value) -> TokenStream {
        let first = self.held(value);
        let step = self.uniformity.value(value).step();
        quote!(__cpu::Run::new(#first, #step))
    }
}
