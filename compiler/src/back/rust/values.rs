//! Values and checks, each in the cheapest form that its shape allows.

use super::{Emitter, Region, param_name, types};
use crate::ir::*;
use crate::passes::cpu::uniformity::Shape::{self, *};
use crate::spelling::rust_type;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

impl Emitter<'_> {
    /// A value as it is held: a `One` for a uniform value or for a run's first lane.
    pub(super) fn held(&self, value: Value) -> TokenStream {
        let Definition { op, ty, .. } = &self.function[value];
        let name = format_ident!("__v{}", value.0);
        if matches!(op, Op::Const(_)) { one(op, *ty) } else { quote!(#name) }
    }

    /// A value as a `Gang`.
    pub(super) fn gang(&self, value: Value) -> TokenStream {
        let held = self.held(value);
        match self.uniformity.value(value) {
            Uniform => quote!(__lanes.splat(#held)),
            Linear => quote!(__lanes.ramp(#held)),
            Strided(step) => quote!(__lanes.stride(#held, #step)),
            Varying => held,
        }
    }

    /// A value as an operand of something of the given shape.
    pub(super) fn operand(&self, value: Value, of: Shape) -> TokenStream {
        if of == Varying { self.gang(value) } else { self.held(value) }
    }

    pub(super) fn declare(&self, var: Var) -> TokenStream {
        let name = var_name(var);
        let zero = one(
            if self.function[var].is_generic() { &Op::Known(Known::Zero) } else { &Op::Const(0) },
            self.function[var],
        );
        match self.uniformity.var(var) {
            Varying => quote!(let mut #name = __lanes.splat(#zero);),
            _ => quote!(let mut #name = #zero;),
        }
    }

    /// What a variable holds: as a `Gang`, if there is more than one lane.
    pub(super) fn var_in_every_lane(&self, var: Var) -> TokenStream {
        let name = var_name(var);
        match self.uniformity.var(var) {
            Uniform if self.wide => quote!(__lanes.splat(#name)),
            Linear => quote!(__lanes.ramp(#name)),
            Strided(step) => quote!(__lanes.stride(#name, #step)),
            _ => quote!(#name),
        }
    }

    pub(super) fn define(&self, value: Value, region: &Region) -> TokenStream {
        let load = match self.function[value].op {
            _ if self.strided_checks.contains(&value) => return TokenStream::new(),
            Op::Load(Place::Element(slice, index, part)) => {
                let load = self.load_element(slice, index, part, region);
                self.walk_row(value, region).map_or(load.clone(), |walk| self.if_full(walk, load))
            }
            Op::Atomic(operation, place, ref operands) => self.atomic(operation, place, operands, region),
            Op::Load(Place::Cell(array, index)) => self.load_cell(array, index, region),
            _ => {
                let guard = self.guard(value);
                let definition = self.reuse(value).unwrap_or_else(|| self.define_unmasked(value));
                return quote!(#guard #definition);
            }
        };
        let result = self.held(value);
        quote!(let #result = #load;)
    }

    /// A value that comes from no slice and no array.
    pub(super) fn define_unmasked(&self, value: Value) -> TokenStream {
        let Definition { op, ty, .. } = &self.function[value];
        let expression = match *op {
            Op::Const(_) | Op::Known(_) => one(op, *ty),
            Op::Passed(param, position) => self.passed(param, position),
            Op::Load(Place::Argument(param, part)) => self.load_argument(param, part),
            Op::Len(slice) => {
                let name = param_name(slice);
                quote!(#name.len())
            }
            Op::Thread(Query::Member) => quote!(__tile.x()),
            Op::Thread(Query::Index) if self.function.threads.is_some() => quote!(__block.index()),
            Op::Apply(Prim::Agreed, ref operands) => {
                let held = self.held(operands[0]);
                let varies = self.uniformity.value(operands[0]) == Varying;
                if varies { quote!(#held.first_lane()) } else { held }
            }
            Op::Thread(query) => {
                let method = format_ident!("{}", query.name());
                if query.is_extent() { quote!(__cursor.#method()) } else { quote!(__tile.#method()) }
            }
            Op::Load(Place::Var(var)) => {
                let name = var_name(var);
                quote!(#name)
            }
            Op::Faulted | Op::Matrix(..) => unreachable!("this is for a GPU alone"),
            Op::Load(_) | Op::Atomic(..) => unreachable!("this access needs a mask"),
            Op::Apply(prim, ref operands) => self.apply(value, prim, operands),
        };
        let name = self.held(value);
        quote!(let #name = #expression;)
    }

    /// `n += 1` under a mask, as one instruction and not an addition and a blend.
    pub(super) fn count(
        &self,
        store: &Stmt,
        earlier: &[Stmt],
        Region { mask, .. }: &Region,
    ) -> Option<TokenStream> {
        let &Stmt::Store(place @ Place::Var(var), value) = store else { return None };
        let (Prim::Add, &[old, step]) = self.function.applied(value)? else { return None };
        let since = &earlier[earlier.iter().rposition(|stmt| *stmt == Stmt::Let(old))?..];
        let unchanged = self.function[old].op == Op::Load(place)
            && !contains(since, &|stmt| matches!(stmt, Stmt::Store(other, _) if *other == place));
        let by_one = self
            .function
            .constant(step)
            .is_some_and(|step| step.bits == 1 && matches!(step.ty, Scalar::I32 | Scalar::U32));
        let name = var_name(var);
        (unchanged && by_one && self.uniformity.blends(store)).then(|| quote!(#name = #name.count(#mask);))
    }

    pub(super) fn check(
        &self,
        ok: Value,
        site: SiteId,
        detail: Value,
        quoted: &[Value],
        Region { mask, is_outermost, .. }: &Region,
    ) -> TokenStream {
        let is_in_window = matches!(self.function.applied(ok), Some((Prim::Lt, &[index, len])) if self.window_proves(index, len));
        if self.hoisted.checks(ok) || (is_in_window && !self.wide) {
            return TokenStream::new();
        }
        let is_hoisted = self.knows_precondition && self.function[site].fault == Fault::WideIndex;
        let held = self.held(ok);
        let site = Literal::u32_unsuffixed(site.0);
        let site = quote!(&__SITES[#site]);
        if !self.wide {
            let detail = self.held(detail);
            let unless_met = is_hoisted.then(|| quote!(!__precondition_is_met &&));
            let fault = self.quoting(quote!(__tile.fault(#site, #detail)), quoted);
            return quote!(if #unless_met !#held.0 { return #fault; });
        }
        let each = self.gang(ok);
        let details = self.held(detail);
        let fault = match self.uniformity.value(detail) {
            Uniform => quote!(fault_in_run(__failed, #site, #details, 0)),
            Linear => quote!(fault_in_run(__failed, #site, #details, 1)),
            Strided(step) => quote!(fault_in_run(__failed, #site, #details, #step)),
            Varying => quote!(fault_among(__failed, #site, #details)),
        };
        // A loop's faults are found again by its scalar copy, in their order.
        let of_items = self.uniformity.lanes_are_items();
        let fault = self.quoting(quote!(__tile.#fault), quoted);
        let leave = if of_items { Some(quote!(return #fault;)) } else { self.escape.code(quote!(0)) };
        let by_lane = quote! {
            let __failed = #mask.and(#each.not());
            if __failed.any() {
                #leave
            }
        };
        let check = match (self.uniformity.value(ok), self.function.applied(ok)) {
            (Uniform, _) => quote!(if !#held.0 { #by_lane }),
            // One scalar test shows that a whole run of indices is in bounds.
            (_, Some((Prim::Lt, &[index, len])))
                if self.function[index].ty == Scalar::U32
                    && [index, len].map(|operand| self.uniformity.value(operand)) == [Linear, Uniform] =>
            {
                let hoisted =
                    self.window_proves(index, len).then(|| self.if_full(quote!(false), quote!(true)));
                let hoisted = hoisted.map(|is_needed| quote!((#is_needed) &&));
                let first = self.held(index);
                let len = self.held(len);
                let closer = if detail == index && of_items {
                    quote!(__tile.require_below(#mask, #site, #first, #len)?;)
                } else {
                    by_lane
                };
                // Some lane is all but sure to fault. With no way back in, the optimiser can take the test out of a loop.
                let escape = self.escape.code(quote!(0)).filter(|_| *is_outermost && !self.committed);
                let closer = escape.map_or(closer.clone(), |escape| self.if_full(escape, closer));
                quote!(if #hoisted !__lanes.run_is_below(#first, #len) { #closer })
            }
            (_, Some((_, &[index, len]))) if self.strided_checks.contains(&ok) => {
                let run = self.run(index);
                let len = self.held(len);
                let closer = match of_items {
                    true => quote!(__tile.require_run_below(#mask, #site, #run, #len)?;),
                    false => quote!(#leave),
                };
                quote!(if !__lanes.stride_is_below(#run, #len) { #closer })
            }
            _ => by_lane,
        };
        let Some(column) = self.walk_that_checks(ok) else { return check };
        let is_needed = self.if_full(quote!(!#column.is_in_bounds()), quote!(true));
        quote!(if #is_needed { #check })
    }

    /// A fault, with the words of some values as the first lane of `__failed` has them.
    fn quoting(&self, fault: TokenStream, quoted: &[Value]) -> TokenStream {
        let words = |&value: &Value| {
            let held = self.held(value);
            let ty = self.function[value].ty;
            let name = rust_type(ty);
            let lane = quote!(__failed.first_set());
            let in_run = |step: i32| {
                let distance = times(lane.clone(), step, ty);
                quote!(#name::wrapping_add(#held.0, #distance.0))
            };
            let own = match if self.wide { self.uniformity.value(value) } else { Uniform } {
                Uniform => quote!(#held.0),
                Linear => in_run(1),
                Strided(step) => in_run(step),
                Varying if ty == Scalar::Bool => quote!(#held.is_set(#lane)),
                Varying => quote!(#held.lane(#lane)),
            };
            let bits = if ty.is_float() || ty.is_half() { quote!(#name::to_bits(#own)) } else { own };
            let [word, wide] = [Scalar::U32, Scalar::U64].map(rust_type);
            let high = (ty.bits() == 64).then(|| quote!(((#bits as #wide) >> 32) as #word,));
            quote!(#bits as #word, #high)
        };
        let words = quoted.iter().map(words);
        if quoted.is_empty() { fault } else { quote!(__cpu::quoting(#fault, [#(#words)*])) }
    }
}

pub(super) fn var_name(var: Var) -> Ident {
    format_ident!("__var{}", var.0)
}

/// `count * step` as a `One` of an integer type, wrapping.
pub(super) fn times(count: TokenStream, step: i32, ty: Scalar) -> TokenStream {
    let ty = rust_type(ty);
    quote!(__cpu::One(#ty::wrapping_mul(#count as #ty, #step as #ty)))
}

fn one(op: &Op, ty: Scalar) -> TokenStream {
    let value = types::settled(op, ty);
    quote!(__cpu::One(#value))
}
