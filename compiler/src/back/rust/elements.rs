//! Moves an item's element whole or in large pieces, and not a field at a time, so that the runtime can transpose it.

use super::memory::array_name;
use super::{Emitter, param_name, rust_type};
use crate::ir::*;
use crate::passes::cpu::in_place::Transfer;
use crate::sorted::SortedMap;
use proc_macro2::TokenStream;
use quote::quote;

fn is_transposed(form: &Form) -> bool {
    has_words(form) && !form.is_large()
}

fn has_words(form: &Form) -> bool {
    !matches!(form, Form::Scalar(_)) && !form.is_generic() && form.bytes().is_multiple_of(4)
}

/// One gang of several.
fn record(fields: &[TokenStream]) -> TokenStream {
    fields.iter().rfold(quote!(__lanes.splat(__cpu::One(()))), |rest, first| quote!(#first.pair(#rest)))
}

/// The registers that transposing the items' elements keeps busy: two for each word, before a shuffle and after it.
pub(super) fn registers(function: &Function) -> usize {
    let items = function.params().filter(|(_, param)| param.kind.is_item() && is_transposed(&param.form));
    items.map(|(_, param)| param.form.bytes() as usize / 4).filter(|&words| words > 1).sum::<usize>() * 2
}

impl Emitter<'_> {
    /// The code for a loop that copies an array between an item's element and its cells, if it is one.
    pub(super) fn transfer(&self, stmt: &Stmt) -> Option<TokenStream> {
        let Transfer { param, offset, array, is_load } = Transfer::of(self.function, stmt)?;
        let is_of_all = self.function.body.iter().any(|outermost| std::ptr::eq(outermost, stmt));
        let method = if is_load { quote!(load_array) } else { quote!(store_array) };
        let element = param_name(param);
        let cells = array_name(array);
        (is_of_all && self.uniformity.lanes_are_items() && self.uniformity.array_varies(array))
            .then(|| quote!(#element.#method(__lanes, __tile, #offset, &mut #cells);))
    }

    /// The stores to a large element, four words at a time where they fill so many.
    fn store_in_fours(&self, param: ParamId, fields: &SortedMap<u32, (Scalar, Value)>) -> TokenStream {
        let name = param_name(param);
        let fields = Vec::from_iter(fields);
        let mut code = TokenStream::new();
        let mut rest = &fields[..];
        while let [(&start, _), ..] = *rest {
            let mut end = start;
            let adjoin = rest.iter().take_while(|(offset, (ty, _))| {
                let follows = **offset == end && end + ty.bytes() <= start + 16;
                end += if follows { ty.bytes() } else { 0 };
                follows
            });
            let adjoining = adjoin.count();
            let (piece, later) = rest.split_at(if end == start + 16 { adjoining } else { 1 });
            let gangs = Vec::from_iter(piece.iter().map(|(_, (_, value))| self.gang(*value)));
            let values = if let [only] = &gangs[..] { only.clone() } else { record(&gangs) };
            code.extend(quote!(#name.part(__cpu::One(#start)).store(__tile, #values);));
            rest = later;
        }
        code
    }

    /// The code for a store to a `&mut T` that is written whole: nothing, but for the last of them.
    ///
    /// Words that the kernel leaves alone are written back as they were, if they are at most half.
    pub(super) fn store_whole(&self, store: &Stmt, param: ParamId) -> Option<TokenStream> {
        let form = &self.function[param].form;
        if !self.wide || !has_words(form) {
            return None;
        }
        let mut fields = SortedMap::new();
        let mut last = None;
        let mut everywhere = 0;
        let is_own = |stmt: &Stmt| matches!(stmt, Stmt::Store(Place::Argument(to, _), _) if *to == param);
        walk(&self.function.body, &mut |stmt| everywhere += usize::from(is_own(stmt)));
        for stmt in self.function.body.iter().filter(|stmt| is_own(stmt)) {
            let &Stmt::Store(Place::Argument(_, part), value) = stmt else { continue };
            let offset = self.function.constant(part.offset).filter(|_| part.ty.bytes() >= 4)?;
            fields.insert(offset.bits as u32, (part.ty, value));
            last = Some(stmt);
        }
        let written: u32 = fields.values().map(|(ty, _)| ty.bytes()).sum();
        if fields.len() != everywhere || fields.len() < 2 || (2 * written < form.bytes() && !form.is_large())
        {
            return None;
        } else if last != Some(store) {
            return Some(TokenStream::new());
        } else if form.is_large() {
            return Some(self.store_in_fours(param, &fields));
        }

        let has_small_field = form.has(&|part| matches!(part, Form::Scalar(ty) if ty.stored().bytes() < 8));
        let name = param_name(param);
        let filler = if has_small_field { Scalar::U32 } else { Scalar::U64 };
        let mut gangs = Vec::new();
        let mut offset = 0;
        while offset < form.bytes() {
            let (ty, gang) =
                fields.get(&offset).map(|&(ty, value)| (ty, self.gang(value))).unwrap_or_else(|| {
                    let ty = rust_type(filler);
                    (filler, quote!(#name.part::<#ty>(__cpu::One(#offset)).load(__lanes, __tile)))
                });
            gangs.push(gang);
            offset += ty.bytes();
        }
        let whole = record(&gangs);
        Some(quote!(#name.part(__cpu::One(0)).store(__tile, #whole);))
    }
}
