//! What block kernels add: phases, shared arrays, and atomics, which item kernels have too.

use super::{Emitter, Region, memory::array_name, param_name, rust_type, types};
use crate::ir::*;
use crate::passes::cpu::uniformity::Shape::*;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// Declares a shared array.
pub(super) fn declare_shared(id: ArrayId, array: &Array) -> TokenStream {
    let name = array_name(id);
    let ty = rust_type(array.ty);
    let len = types::cells(array);
    quote! {
        let mut #name = __cpu::SharedStorage::<#ty>::empty();
        let mut #name = #name.cells(#len);
    }
}

impl Emitter<'_> {
    /// Runs a body for each gang of a block's threads in turn.
    pub(super) fn phase(&mut self, body: &[Stmt]) -> TokenStream {
        let threads = self.function.threads.map(types::length);
        let region = self.region();
        let body = self.body(body, &region);
        let Region { mask, label, .. } = region;
        let (width, entry) = match self.wide {
            true => (quote!(__lanes.count()), quote!(let mut #mask = __lanes.first(__tile.len());)),
            false => (quote!(1), quote!()),
        };
        quote! {
            let mut __first = 0;
            while __first < #threads {
                let __tile = __block.threads(__first, #width, #threads);
                #entry
                #label: { #body }
                __first += #width;
            }
        }
    }

    pub(super) fn store_shared(
        &self,
        array: ArrayId,
        index: Value,
        value: Value,
        Region { mask, .. }: &Region,
    ) -> TokenStream {
        let name = array_name(array);
        let at = self.held(index);
        let each = self.gang(index);
        let held = self.held(value);
        let gang = self.gang(value);
        match (self.uniformity.value(index), self.uniformity.value(value)) {
            (Uniform, Uniform) => quote!(#name.set(#at, #held);),
            (Linear, _) => quote!(#name.store(#at, #gang, #mask);),
            _ => quote!(#name.scatter(#each, #gang, #mask);),
        }
    }

    pub(super) fn atomic(
        &self,
        operation: Atomic,
        place: Place,
        operands: &[Value],
        Region { mask, .. }: &Region,
    ) -> TokenStream {
        let (memory, index) = match place {
            Place::Cell(array, index) => (array_name(array), index),
            Place::Element(slice, index, _) => (param_name(slice), index),
            Place::Var(_) | Place::Argument(..) => {
                unreachable!("an atomic is in a slice or in shared memory")
            }
        };
        let operation = format_ident!("{}", format!("{operation:?}"));
        let ty = rust_type(self.function.place_type(place));
        let operation = quote!(__cpu::Atomic::#operation);
        let none = quote!(__cpu::One(0 as #ty));
        if !self.wide {
            let at = self.held(index);
            let [a, b] = [0, 1].map(|i| operands.get(i).map_or(none.clone(), |&value| self.held(value)));
            return quote!(#memory.atomic(#operation, #at, [#a, #b]));
        }
        let each = self.gang(index);
        let [a, b] =
            [0, 1].map(|i| operands.get(i).map_or(quote!(__lanes.splat(#none)), |&value| self.gang(value)));
        quote!(#mask.in_turn(#each, [#a, #b], |__index, __operands| #memory.atomic(#operation, __index, __operands)))
    }
}
