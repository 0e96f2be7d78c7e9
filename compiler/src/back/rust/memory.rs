//! Loads and stores of arguments, elements and arrays, each in the cheapest form that its shapes allow.

use super::{Emitter, Escape, Region, param_name, rust_type, types};
use crate::ir::*;
use crate::passes::cpu::access::{Access, is_gradual, is_short_table, is_shuffled};
use crate::passes::cpu::uniformity::Shape::*;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

pub(super) fn array_name(array: ArrayId) -> Ident {
    format_ident!("__array{}", array.0)
}

fn walk_names(value: Value) -> [Ident; 2] {
    [format_ident!("__walk{}", value.0), format_ident!("__column{}", value.0)]
}

impl Emitter<'_> {
    pub(super) fn declare_arrays(&self) -> TokenStream {
        let varying =
            (0..).zip(&self.function.arrays).filter(|&(id, _)| self.uniformity.array_varies(ArrayId(id)));
        let gang_bytes = Vec::from_iter(varying.map(|(_, array)| {
            let ty = rust_type(array.ty);
            let cells = types::cells(array);
            quote!(::core::mem::size_of::<__cpu::Gang<#ty, __S, __K>>() * #cells)
        }));
        let declare = |(id, array): (u32, &Array)| {
            let name = array_name(ArrayId(id));
            let ty = rust_type(array.ty);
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
        let walks = self.row_walks.keys().map(|&value| {
            let [walk, _] = walk_names(value);
            quote!(let mut #walk = __cpu::RowWalk::new(__lanes);)
        });
        (0..).zip(&self.function.arrays).map(declare).chain(walks).collect()
    }

    /// What comes before a loop whose lanes walk their own rows.
    pub(super) fn start_rows(&self, label: Label) -> TokenStream {
        let columns =
            self.row_walks.iter().filter(|(_, own)| **own == label).map(|(&value, _)| walk_names(value));
        columns.map(|[_, column]| quote!(let mut #column = __cpu::Column::default();)).collect()
    }

    /// The column of such a read, if `ok` is the test of its index and it is in the same loop.
    pub(super) fn walk_that_checks(&self, ok: Value) -> Option<Ident> {
        let (Prim::Lt, &[index, len]) = self.function.applied(ok)? else { return None };
        let reads_it = |value: &&Value| {
            matches!(self.function[**value].op, Op::Load(Place::Element(slice, at, _))
                if at == index && self.function[len].op == Op::Len(slice) && self.function[slice].form.bytes() == self.function[**value].ty.bytes())
        };
        // The index of a number changes in each trip, so the loop holds its test too.
        let [_, column] = walk_names(*self.row_walks.keys().find(reads_it)?);
        Some(column)
    }

    /// A read, if it is one of those.
    pub(super) fn walk_row(&self, value: Value, Region { mask, .. }: &Region) -> Option<TokenStream> {
        let (Some(_), &Op::Load(Place::Element(slice, index, part))) =
            (self.row_walks.get(&value), &self.function[value].op)
        else {
            return None;
        };
        let [walk, column] = walk_names(value);
        let slice = param_name(slice);
        let indices = self.gang(index);
        let offset = self.held(part.offset);
        let ty = rust_type(part.ty);
        Some(quote!(#walk.next::<#ty, _>(&mut #column, #slice, (#indices, #offset), #mask)))
    }

    /// What gives access to one part of each of a parameter's elements.
    fn part(&self, whole: impl ToTokens, param: ParamId, part: Part) -> TokenStream {
        let ty = rust_type(part.ty);
        let offset = self.held(part.offset);
        match self.function[param].form {
            Form::Scalar(_) => whole.into_token_stream(),
            _ => quote!(#whole.part::<#ty>(#offset)),
        }
    }

    pub(super) fn load_argument(&self, param: ParamId, part: Part) -> TokenStream {
        let name = param_name(param);
        let is_item = self.function[param].kind.is_item();
        let source = self.part(&name, param, part);
        let ty = rust_type(part.ty);
        let offset = self.held(part.offset);
        match (Access::read(self.function, self.uniformity, Place::Argument(param, part)), is_item) {
            (Access::Within, true) => quote!(#name.load_within::<#ty, _, _>(__lanes, __at, #offset)),
            (Access::Within, false) => quote!(#name.load_within::<#ty, _, _>(__lanes, #offset)),
            (_, false) => quote!(#source.get()),
            _ if self.wide && self.uniformity.lanes_are_items() => quote!(#source.load(__lanes, __tile)),
            _ => quote!(#source.get(__at)),
        }
    }

    pub(super) fn load_cell(
        &self,
        array: ArrayId,
        index: Value,
        Region { mask, .. }: &Region,
    ) -> TokenStream {
        let name = array_name(array);
        let at = self.held(index);
        let each = self.gang(index);
        let Array { ty, shared, ref table, .. } = self.function[array];
        let slice = if table.is_empty() { quote!(#name.slice()) } else { quote!(#name) };
        match Access::read(self.function, self.uniformity, Place::Cell(array, index)) {
            Access::Broadcast => quote!(#name.get(#at)),
            Access::Scattered if self.uniformity.array_varies(array) => quote!(#name.pick(#each, #mask)),
            Access::Neighbours if shared => quote!(#name.load(__lanes, #at)),
            Access::Neighbours if self.escape == Escape::Trips => self.load_run(slice, at, mask),
            Access::Neighbours => quote!(#slice.load(__lanes, #at)),
            Access::Strided(step) => {
                let offset = quote!(__cpu::Run::new(__cpu::One(0u32), 0));
                self.load_strided(slice, [self.run(index), offset], [step, 0], ty)
            }
            _ if is_short_table(&self.function[array]) => quote!(#slice.look_up(#each)),
            _ => quote!(#slice.gather(#each)),
        }
    }

    pub(super) fn load_element(
        &self,
        slice: ParamId,
        index: Value,
        part: Part,
        Region { mask, .. }: &Region,
    ) -> TokenStream {
        let whole = param_name(slice);
        let at = self.held(index);
        let is_output = self.function[slice].kind.is_output();
        let name = self.part(&whole, slice, part);
        let ty = rust_type(part.ty);
        let by_lane = || {
            let each = self.gang(index);
            let offsets = self.gang(part.offset);
            quote!(#each.by_lane(#offsets, |__index, __offset| #whole.part::<#ty>(__offset).get(__index)))
        };
        let runs = || [index, part.offset].map(|value| self.run(value));
        match Access::read(self.function, self.uniformity, Place::Element(slice, index, part)) {
            Access::Broadcast => match self.window(slice, index) {
                Some(window) => {
                    let window = self.part(window, slice, part);
                    quote!(#window.get_at(__at))
                }
                None => quote!(#name.get(#at)),
            },
            Access::Neighbours => match self.window(slice, index) {
                Some(window) => {
                    let window = self.part(window, slice, part);
                    let load = match self.neighbour(slice, index) {
                        Some((other, by)) => quote!(load_beside(__lanes, __at, #other, #by)),
                        None => quote!(load_at(__lanes, __at)),
                    };
                    self.if_full(quote!(#window.#load), quote!(#name.load(__lanes, #at)))
                }
                None if is_output => quote!(#name.load(__lanes, #at)),
                None => self.load_run(name, at, mask),
            },
            Access::Within if is_output => {
                let offset = self.held(part.offset);
                quote!(#whole.load_within::<#ty, _, _>(__lanes, #at, #offset))
            }
            Access::Within => self.load_strided(quote!(#whole), runs(), [part.ty.bytes() as i32, 0], part.ty),
            Access::Strided(step) => {
                self.load_strided(quote!(#whole), runs(), [step, self.lead(slice, index, part)], part.ty)
            }
            Access::Scattered if self.uniformity.value(part.offset) != Uniform => by_lane(),
            Access::Scattered => {
                let each = self.gang(index);
                match is_gradual(self.function, self.uniformity, Place::Element(slice, index, part)) {
                    true => quote!(#name.gather_nearby(#each)),
                    false => quote!(#name.gather(#each)),
                }
            }
        }
    }

    /// The neighbouring elements of a `Slice`.
    fn load_run(&self, slice: TokenStream, first: TokenStream, mask: &Ident) -> TokenStream {
        let careful = quote!(#slice.load(__lanes, #first));
        self.quickly(quote!(#slice.try_load(#first, #mask)), careful.clone()).unwrap_or(careful)
    }

    /// How many bytes into its step a strided read is likely to be. `x[3 * i + 1]` then loads the same vectors as `x[3 * i]`.
    fn lead(&self, slice: ParamId, index: Value, part: Part) -> i32 {
        let (Some(step), Some(offset)) =
            (self.uniformity.value(index).step(), self.function.constant(part.offset))
        else {
            return 0;
        };
        let elements = self.root_and_offset(index).1.checked_rem_euclid(step).unwrap_or(0);
        elements * self.function[slice].form.bytes() as i32 + offset.bits as i32
    }

    /// The numbers of a `Slice` at a run of indices and a run of offsets, which are `step` bytes apart.
    fn load_strided(
        &self,
        slice: TokenStream,
        [index, offset]: [TokenStream; 2],
        [step, lead]: [i32; 2],
        ty: Scalar,
    ) -> TokenStream {
        let name = rust_type(ty);
        let apart = step.unsigned_abs() as usize;
        let lead = lead as usize;
        let quick = match ty {
            _ if step == ty.bytes() as i32 || !is_shuffled(ty) => {
                quote!(__strided.pick::<#name, #apart, _, _>(__lanes))
            }
            _ => quote!(__strided.shuffle::<#name, { #step }, #lead, _, _>(__lanes)),
        };
        let careful = quote! {
            match #quick {
                ::core::option::Option::Some(__run) => __run,
                ::core::option::Option::None => __strided.by_lane::<#name, _, _>(__lanes),
            }
        };
        let load = self.quickly(quick, careful.clone()).unwrap_or(careful);
        quote!({ let __strided = #slice.strided(#index, #offset); #load })
    }

    /// A read that gives up a full tile if `attempt` gives nothing, where that can still be done.
    fn quickly(&self, attempt: TokenStream, careful: TokenStream) -> Option<TokenStream> {
        let escape = self.escape.code(quote!(0)).filter(|_| !self.committed)?;
        let quick = quote!({ let ::core::option::Option::Some(__run) = #attempt else { #escape }; __run });
        Some(self.if_full(quick, careful))
    }

    pub(super) fn store(
        &self,
        stmt: &Stmt,
        place: Place,
        value: Value,
        region @ Region { mask, .. }: &Region,
    ) -> TokenStream {
        let held = self.held(value);
        let gang = self.gang(value);
        let blends = self.uniformity.blends(stmt);
        match place {
            Place::Var(var) => {
                let name = super::values::var_name(var);
                let value = self.operand(value, self.uniformity.var(var));
                if blends { quote!(#name = #mask.select(#value, #name);) } else { quote!(#name = #value;) }
            }
            Place::Cell(array, index) if self.function[array].shared => {
                self.store_shared(array, index, value, region)
            }
            Place::Cell(array, index) => {
                let name = array_name(array);
                let at = self.held(index);
                let each = self.gang(index);
                match (self.uniformity.value(index), self.uniformity.array_varies(array)) {
                    (Linear, false) => quote!(#name.store(#at, #gang, #mask);),
                    (_, false) => quote!(#name.set(#at, #held);),
                    (Uniform, true) if blends => quote!(#name.blend(#at, #gang, #mask);),
                    (Uniform, true) => quote!(#name.set(#at, #gang);),
                    (_, true) => quote!(#name.put(#each, #gang, #mask);),
                }
            }
            Place::Argument(param, part) => {
                if !self.uniformity.lanes_are_items() {
                    let name = param_name(param);
                    let offset = self.held(part.offset);
                    return quote!(#name.store_within(__at, #offset, #gang, #mask););
                } else if let Some(whole) = self.store_whole(stmt, param) {
                    return whole;
                }
                let name = self.part(param_name(param), param, part);
                if self.wide { quote!(#name.store(__tile, #gang);) } else { quote!(#name.set(__at, #held);) }
            }
            Place::Element(slice, index, part) => {
                let whole = param_name(slice);
                let at = self.held(index);
                let each = self.gang(index);
                let access = Access::write(self.function, self.uniformity, place);
                if access == Access::Within {
                    let offset = self.held(part.offset);
                    return quote!(#whole.store_within(#at, #offset, #gang, #mask););
                } else if self.uniformity.value(part.offset) != Uniform {
                    let offsets = self.gang(part.offset);
                    return quote!(#whole.scatter_parts(#each, #offsets, #gang, #mask););
                }
                let name = self.part(whole, slice, part);
                match (self.uniformity.value(index), self.uniformity.value(value)) {
                    (Uniform, Uniform) => quote!(#name.set(#at, #held);),
                    (Linear, _) => quote!(#name.store(#at, #gang, #mask);),
                    _ if matches!(access, Access::Strided(_)) => {
                        quote!(#name.store_backward(#at, #gang, #mask);)
                    }
                    _ => quote!(#name.scatter(#each, #gang, #mask);),
                }
            }
        }
    }
}
