//! Loads and stores of arguments, elements and arrays, each in the cheapest form that its shapes allow.

use super::{Emitter, Region, param_name, rust_type, types};
use crate::ir::*;
use crate::passes::uniformity::Shape::*;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

pub(super) fn array_name(array: ArrayId) -> Ident {
    format_ident!("__array{}", array.0)
}

impl Emitter<'_> {
    pub(super) fn declare_arrays(&self) -> TokenStream {
        let varying =
            (0..).zip(&self.function.arrays).filter(|&(id, _)| self.uniformity.array_varies(ArrayId(id)));
        let gang_bytes = Vec::from_iter(varying.map(|(_, array)| {
            let (ty, cells) = (rust_type(array.ty), types::cells(array));
            quote!(::core::mem::size_of::<__cpu::Gang<#ty, __S, __K>>() * #cells)
        }));
        let declare = |(id, array): (u32, &Array)| {
            let (name, ty) = (array_name(ArrayId(id)), rust_type(array.ty));
            if array.shared {
                return super::blocks::declare_shared(ArrayId(id), array);
            } else if !array.table.is_empty() {
                let entries = array.table.iter().map(|entry| types::settled(entry, array.ty));
                return quote!(let #name = __cpu::Slice::table(const { &[#(#entries),*] }););
            }
            let zero = match self.uniformity.array_varies(ArrayId(id)) {
                true => quote!(__lanes.splat(__cpu::One(__cpu::zero::<#ty>()))),
                false => quote!(__cpu::One(__cpu::zero::<#ty>())),
            };
            let lengths: Vec<TokenStream> = array.lengths.iter().map(|&len| types::length(len)).collect();
            let cells = lengths.iter().fold(zero.clone(), |inner, len| quote!([#inner; #len]));
            let flatten = lengths[1..].iter().map(|_| quote!(.as_flattened_mut()));
            let mut storage = quote!({ __stack = #cells; __stack.as_mut_slice() #(#flatten)* });
            let mut holders = quote!(let mut __stack;);
            if self.uniformity.array_varies(ArrayId(id)) {
                let len = types::cells(array);
                holders.extend(quote!(let mut __heap;));
                storage = quote! {
                    if const { __cpu::fit_the_stack(&[#(#gang_bytes),*]) } #storage else {
                        __heap = __cpu::on_the_heap(#zero, #len);
                        &mut __heap[..#len]
                    }
                };
            }
            quote! {
                #holders
                let mut #name = __cpu::Cells::new(#storage, #zero);
            }
        };
        (0..).zip(&self.function.arrays).map(declare).collect()
    }

    /// What gives access to one part of each of a parameter's elements.
    fn part(&self, whole: impl ToTokens, param: ParamId, part: Part) -> TokenStream {
        let (ty, offset) = (rust_type(part.ty), self.held(part.offset));
        match self.function[param].form {
            Form::Scalar(_) => whole.into_token_stream(),
            _ => quote!(#whole.part::<#ty>(#offset)),
        }
    }

    pub(super) fn load_argument(&self, param: ParamId, part: Part) -> TokenStream {
        let source = self.part(param_name(param), param, part);
        match (self.function[param].kind.is_item(), self.wide) {
            (false, _) => quote!(#source.get()),
            (true, true) => quote!(#source.load(__lanes, __tile)),
            (true, false) => quote!(#source.get(__at)),
        }
    }

    pub(super) fn load_cell(
        &self,
        array: ArrayId,
        index: Value,
        Region { mask, .. }: &Region,
    ) -> TokenStream {
        let (name, at, each) = (array_name(array), self.held(index), self.gang(index));
        match (self.uniformity.value(index), self.uniformity.array_varies(array)) {
            (Uniform, _) => quote!(#name.get(#at)),
            (_, false) => quote!(#name.gather(#each)),
            (_, true) => quote!(#name.pick(#each, #mask)),
        }
    }

    pub(super) fn load_element(
        &self,
        slice: ParamId,
        index: Value,
        part: Part,
        Region { mask, .. }: &Region,
    ) -> TokenStream {
        let (whole, at) = (param_name(slice), self.held(index));
        if self.uniformity.value(part.offset) != Uniform {
            let (ty, each, offsets) = (rust_type(part.ty), self.gang(index), self.gang(part.offset));
            return quote!(#each.by_lane(#offsets, |__index, __offset| #whole.part::<#ty>(__offset).get(__index)));
        }
        let (name, can_give_up) =
            (self.part(whole, slice, part), !self.committed && !self.function[slice].kind.is_output());
        match (self.uniformity.value(index), self.window(slice, index)) {
            (Uniform, _) => quote!(#name.get(#at)),
            (Varying, _) => quote!(#name.gather(#at)),
            (Linear, Some(window)) => {
                let window = self.part(window, slice, part);
                let load = match self.neighbour(slice, index) {
                    Some((other, by)) => quote!(load_beside(__lanes, __at, #other, #by)),
                    None => quote!(load_at(__lanes, __at)),
                };
                quote!(if const { __FULL } { #window.#load } else { #name.load(__lanes, #at) })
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
        }
    }

    pub(super) fn store(
        &self,
        stmt: &Stmt,
        place: Place,
        value: Value,
        region @ Region { mask, .. }: &Region,
    ) -> TokenStream {
        let (held, gang, blends) = (self.held(value), self.gang(value), self.uniformity.blends(stmt));
        match place {
            Place::Var(var) => {
                let (name, value) =
                    (super::values::var_name(var), self.operand(value, self.uniformity.var(var)));
                if blends { quote!(#name = #mask.select(#value, #name);) } else { quote!(#name = #value;) }
            }
            Place::Cell(array, index) if self.function[array].shared => {
                self.store_shared(array, index, value, region)
            }
            Place::Cell(array, index) => {
                let (name, at, each) = (array_name(array), self.held(index), self.gang(index));
                match (self.uniformity.value(index), self.uniformity.array_varies(array)) {
                    (_, false) => quote!(#name.set(#at, #held);),
                    (Uniform, true) if blends => quote!(#name.blend(#at, #gang, #mask);),
                    (Uniform, true) => quote!(#name.set(#at, #gang);),
                    (_, true) => quote!(#name.put(#each, #gang, #mask);),
                }
            }
            Place::Argument(param, part) => {
                if let Some(whole) = self.store_whole(stmt, param) {
                    return whole;
                }
                let name = self.part(param_name(param), param, part);
                if self.wide { quote!(#name.store(__tile, #gang);) } else { quote!(#name.set(__at, #held);) }
            }
            Place::Element(slice, index, part) => {
                let (whole, at, each) = (param_name(slice), self.held(index), self.gang(index));
                if self.uniformity.value(part.offset) != Uniform {
                    let offsets = self.gang(part.offset);
                    return quote!(#whole.scatter_parts(#each, #offsets, #gang, #mask););
                }
                let name = self.part(whole, slice, part);
                match (self.uniformity.value(index), self.uniformity.value(value)) {
                    (Uniform, Uniform) => quote!(#name.set(#at, #held);),
                    (Linear, _) => quote!(#name.store(#at, #gang, #mask);),
                    _ => quote!(#name.scatter(#each, #gang, #mask);),
                }
            }
        }
    }
}
