//! Loops whose trips run in lanes: first in whole gangs, then in single registers, and what is left as it was written.
//!
//! If a trip can be made twice, the last register goes back over the one before, and so leaves none.

use super::hoisted::Hoisted;
use super::values::{times, var_name};
use super::{Emitter, Escape, Region, types};
use crate::ir::{Prim::*, *};
use crate::passes::cpu::vector_loops::{Reduction, VectorLoop};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

fn total_name(var: Var) -> Ident {
    format_ident!("__total{}", var.0)
}

impl Emitter<'_> {
    /// The code for a loop, given that for running it a trip at a time. It works on copies of the variables, which it may yet discard.
    pub(super) fn vector_loop(&mut self, vector: &VectorLoop<'_>, scalar: TokenStream) -> TokenStream {
        let VectorLoop { counter, bound, is_inclusive, ref inductions, ref accumulators, .. } = *vector;
        let none = Hoisted::default();
        let mut emitter = Emitter {
            full: Some(true),
            escape: Escape::Trips,
            // Only a least or a greatest is asked about, and one that starts as a NaN is left to the scalar loop.
            numbers: vector.totals.clone(),
            regions: self.regions,
            ..Emitter::wide(self.function, &vector.uniformity, &none)
        };
        let trip = emitter.trip(vector);
        let overlaps = vector.undoable == vector.trip.len();
        let [whole, rest] = [false, overlaps].map(|overlaps| emitter.trips(vector, &trip, overlaps));
        self.regions = emitter.regions;

        let counter = var_name(counter);
        let bound = self.held(bound);
        let names = Vec::from_iter(inductions.iter().map(|&var| var_name(var)));
        let mut each = Totals::default();
        accumulators.iter().for_each(|&(var, way)| each.add(var, self.function[var], way));
        let Totals { can_start, start, fold, is_sure, finish } = each;
        quote! {
            let mut __left = __cpu::trips_left(#counter, #bound, #is_inclusive);
            let mut __is_over = false;
            if __left >= __cpu::Lanes::<__S, 1>::COUNT #can_start {
                let mut __is_sure = true;
                let __reached = {
                    #(let mut #names = #names;)*
                    #start
                    if const { __K > 1 || #overlaps } {
                        #whole
                    }
                    #is_sure
                    #fold
                    let __lanes = __cpu::Lanes::<__S, 1>::new(__simd);
                    #rest
                    #is_sure
                    if __is_sure {
                        #finish
                    }
                    (#(#names,)*)
                };
                if __is_sure {
                    (#(#names,)*) = __reached;
                    if #is_inclusive && __left == 0 {
                        (#counter, __is_over) = (#bound, true);
                    }
                }
            }
            if !__is_over { #scalar }
        }
    }

    /// Makes as many whole gangs of trips as there are. With `overlaps` it makes them all, and `__back` of them a second time.
    fn trips(&self, vector: &VectorLoop<'_>, trip: &TokenStream, overlaps: bool) -> TokenStream {
        let names = Vec::from_iter(vector.inductions.iter().map(|&var| var_name(var)));
        let steps = |count: TokenStream| {
            let step = |&var: &Var| {
                times(count.clone(), self.uniformity.var(var).step().unwrap_or(0), self.function[var])
            };
            Vec::from_iter(vector.inductions.iter().map(step))
        };
        let (vars, totals): (Vec<_>, Vec<_>) =
            vector.accumulators.iter().map(|&(var, _)| (var_name(var), total_name(var))).unzip();
        let forward = steps(quote!(__made));
        let back = steps(quote!(__back));
        let [least, rewind, keep] = match overlaps {
            true => [
                quote!(1),
                quote!(let __back = __lanes.count() - __made; #(let #names = #names.sub(#back);)*),
                quote!(#(#totals = __lanes.first(__back).select(#totals, #vars);)*),
            ],
            false => [quote!(__lanes.count()), quote!(), quote!(#(#totals = #vars;)*)],
        };
        quote! {
            'trips: while __left >= #least {
                let __made = ::core::cmp::min(__left, __lanes.count());
                {
                    #rewind
                    #(let mut #vars = #totals;)*
                    #trip
                    #keep
                }
                #(#names = #names.add(#forward);)*
                __left -= __made;
            }
        }
    }

    fn trip(&mut self, vector: &VectorLoop<'_>) -> TokenStream {
        let region = self.region();
        let mut code = TokenStream::from_iter(vector.locals.iter().map(|&var| self.declare(var)));
        for (at, stmt) in vector.trip.iter().enumerate() {
            self.committed = at >= vector.undoable;
            code.extend(match (stmt, vector.exits.get(&at)) {
                (Stmt::If { cond, .. }, Some(&truth)) => {
                    let cond = self.gang(*cond);
                    let negated = (!truth).then(|| quote!(.not()));
                    quote!(if #cond #negated.any() { break 'trips; })
                }
                _ => self.body(std::slice::from_ref(stmt), &region),
            });
        }
        let Region { mask, label, .. } = region;
        quote!(let mut #mask = __lanes.first(__lanes.count()); #label: { #code })
    }
}

/// The code for a loop's accumulators, at each of its stages.
#[derive(Default)]
struct Totals {
    can_start: TokenStream,
    start: TokenStream,
    /// From a whole gang to one register.
    fold: TokenStream,
    is_sure: TokenStream,
    finish: TokenStream,
}

impl Totals {
    fn add(&mut self, var: Var, ty: Scalar, way: Reduction) {
        let name = var_name(var);
        let total = total_name(var);
        let (Reduction::By(prim) | Reduction::First(prim)) = way;
        let method = format_ident!("{}", prim.name());
        let [of_gangs, of_ones] = match prim {
            Min if ty.is_float() => [quote!(__a.if_less(__b)), quote!(__a.lt(__b).select(__a, __b))],
            Max if ty.is_float() => [quote!(__a.if_greater(__b)), quote!(__b.lt(__a).select(__a, __b))],
            _ => [quote!(__a.#method(__b)), quote!(__a.#method(__b))],
        };
        let combined = match (prim, ty) {
            (Or, Scalar::Bool) => quote!(__cpu::One(#total.any())),
            (And, Scalar::Bool) => quote!(__cpu::One(!#total.not().any())),
            (_, Scalar::Bool) => quote!(#total.parity()),
            _ => quote!(#total.reduce(#[inline(always)] |__a, __b| #of_ones)),
        };
        let identity = match prim {
            Add if ty.is_float() => Some(Const::from_float(ty, -0.0)),
            Add | Xor => Some(Const::from_int(ty, 0)),
            Mul => Some(Const::from_int(ty, 1)),
            // Each lane may as well take in the variable.
            _ => None,
        };
        let (first, result) = match identity.map(|identity| types::settled(&Op::Const(identity.bits), ty)) {
            Some(identity) => (quote!(__cpu::One(#identity)), quote!(#name.#method(#combined))),
            None => (quote!(#name), combined),
        };
        self.can_start.extend((identity.is_none() && ty.is_float()).then(|| quote!(&& !#name.is_nan().0)));
        self.start.extend(quote!(let mut #total = __lanes.splat(#first);));
        self.fold.extend(quote!(let mut #total = #total.fold(#[inline(always)] |__a, __b| #of_gangs);));
        self.is_sure.extend(
            matches!(way, Reduction::First(_)).then(|| quote!(__is_sure &= !#total.has_both_zeros();)),
        );
        self.finish.extend(quote!(#name = #result;));
    }
}
