//! Values, stores and checks, each in the cheapest form that its shape allows.

use super::{Emitter, Region, param_name, rust_type};
use crate::ir::*;
use crate::passes::uniformity::Shape::{self, *};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

impl Emitter<'_> {
    /// A value as it is held: a `One` for a uniform value or for a linear one's first lane.
    pub(super) fn held(&self, value: Value) -> TokenStream {
        self.function.constant(value).map_or_else(
            || {
                let name = format_ident!("__v{}", value.0);
                quote!(#name)
            },
            constant,
        )
    }

    /// A value as a `Gang`.
    pub(super) fn gang(&self, value: Value) -> TokenStream {
        let held = self.held(value);
        match self.uniformity.value(value) {
            Uniform => quote!(__lanes.splat(#held)),
            Linear => quote!(__lanes.ramp(#held)),
            Varying => held,
        }
    }

    /// A value as an operand of something of the given shape.
    fn operand(&self, value: Value, of: Shape) -> TokenStream {
        if of == Varying { self.gang(value) } else { self.held(value) }
    }

    pub(super) fn declare(&self, var: Var) -> TokenStream {
        let (name, zero) = (var_name(var), constant(Const::from_int(self.function[var], 0)));
        match self.uniformity.var(var) {
            Varying => quote!(let mut #name = __lanes.splat(#zero);),
            _ => quote!(let mut #name = #zero;),
        }
    }

    pub(super) fn define(&self, value: Value, Region { mask, .. }: &Region) -> TokenStream {
        let Op::Load(Place::Element(slice, index)) = self.function[value].op else {
            return self.define_unmasked(value);
        };
        let (result, name, at) = (self.held(value), param_name(slice), self.held(index));
        let can_give_up = !self.committed && !self.function[slice].kind.is_output();
        let load = match (self.uniformity.value(index), self.window(slice, index)) {
            (Uniform, _) => quote!(#name.get(#at)),
            (Varying, _) => quote!(#name.gather(#at)),
            (Linear, Some(window)) => {
                quote!(if const { __FULL } { #window.load(__lanes, __at) } else { #name.load(__lanes, #at) })
            }
            (Linear, None) if can_give_up => quote! {
                if const { __FULL } {
                    let ::core::option::Option::Some(__run) = #name.try_load(#at, #mask) else { return __tile.stop() };
                    __run
                } else {
                    #name.load(__lanes, #at)
                }
            },
            (Linear, None) => quote!(#name.load(__lanes, #at)),
        };
        quote!(let #result = #load;)
    }

    /// A value that is no element of a slice.
    pub(super) fn define_unmasked(&self, value: Value) -> TokenStream {
        let (Definition { op, ty, .. }, shape) = (&self.function[value], self.uniformity.value(value));
        let expression = match *op {
            Op::Const(_) => self.held(value),
            Op::Param(param) => {
                let name = param_name(param);
                match (self.function[param].kind, shape) {
                    (ParamKind::Value, _) => quote!(#name),
                    (_, Varying) => quote!(#name.load(__lanes, __tile)),
                    _ => quote!(#name.get(__tile)),
                }
            }
            Op::Len(slice) => {
                let name = param_name(slice);
                quote!(#name.len())
            }
            Op::Thread(query) => {
                let method = format_ident!("{}", query.name());
                if query.is_extent() { quote!(__cursor.#method()) } else { quote!(__tile.#method()) }
            }
            Op::Load(Place::Var(var)) => {
                let name = var_name(var);
                quote!(#name)
            }
            Op::Load(_) => unreachable!("a closed function does not read back its items"),
            Op::Apply(prim, ref operands) => {
                let (method, first) = (format_ident!("{}", prim.name()), self.operand(operands[0], shape));
                let rest = operands[1..].iter().map(|&operand| self.operand(operand, shape));
                let ty = rust_type(*ty);
                let target = matches!(prim, Prim::Cast | Prim::Bitcast).then(|| quote!(::<#ty>));
                quote!(#first.#method #target(#(#rest),*))
            }
        };
        let name = self.held(value);
        quote!(let #name = #expression;)
    }

    pub(super) fn store(
        &self,
        stmt: &Stmt,
        place: Place,
        value: Value,
        Region { mask, .. }: &Region,
    ) -> TokenStream {
        let (held, gang) = (self.held(value), self.gang(value));
        match place {
            Place::Var(var) => {
                let (name, value) = (var_name(var), self.operand(value, self.uniformity.var(var)));
                match self.uniformity.blends(stmt) {
                    true => quote!(#name = #mask.select(#value, #name);),
                    false => quote!(#name = #value;),
                }
            }
            Place::Item(param) => {
                let name = param_name(param);
                if self.wide {
                    quote!(#name.store(__tile, #gang);)
                } else {
                    quote!(#name.set(__tile, #held);)
                }
            }
            Place::Element(slice, index) => {
                let (name, at, each) = (param_name(slice), self.held(index), self.gang(index));
                match (self.uniformity.value(index), self.uniformity.value(value)) {
                    (Uniform, Uniform) => quote!(#name.set(#at, #held);),
                    (Linear, _) => quote!(#name.store(#at, #gang, #mask);),
                    _ => quote!(#name.scatter(#each, #gang, #mask);),
                }
            }
        }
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
        Region { mask, .. }: &Region,
    ) -> TokenStream {
        let (held, site) = (self.held(ok), Literal::u32_unsuffixed(site.0));
        if !self.wide {
            let detail = self.held(detail);
            return quote!(if !#held.0 { return __tile.fault(#site, #detail); });
        }
        let (each, detail) = (self.gang(ok), self.gang(detail));
        let by_lane = quote! {
            let __failed = #mask.and(#each.not());
            if __failed.any() {
                return __tile.fault_among(__failed, #site, #detail);
            }
        };
        match (self.uniformity.value(ok), self.function.applied(ok)) {
            (Uniform, _) => quote!(if !#held.0 { #by_lane }),
            // One scalar test shows that a whole run of indices is in bounds.
            (_, Some((Prim::Lt, &[index, len])))
                if self.function[index].ty == Scalar::U32
                    && [index, len].map(|operand| self.uniformity.value(operand)) == [Linear, Uniform] =>
            {
                let hoisted = self.window_proves(index, len).then(|| quote!(const { !__FULL } &&));
                let (index, len) = (self.held(index), self.held(len));
                quote!(if #hoisted !__lanes.run_is_below(#index, #len) { #by_lane })
            }
            _ => by_lane,
        }
    }
}

fn var_name(var: Var) -> Ident {
    format_ident!("__var{}", var.0)
}

fn constant(constant: Const) -> TokenStream {
    let ty = rust_type(constant.ty);
    let value = if constant.ty.is_float() && !constant.float().is_finite() {
        let bits = Literal::u64_unsuffixed(constant.bits);
        quote!(#ty::from_bits(#bits))
    } else {
        constant.to_string().parse().expect("a finite constant prints as a literal")
    };
    quote!(__cpu::One(#value))
}
