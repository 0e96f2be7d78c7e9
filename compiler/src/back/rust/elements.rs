//! Writes an item's element at once, and not a field at a time, so that the runtime can transpose it.

use super::{Emitter, param_name, rust_type};
use crate::ir::*;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

fn is_transposed(form: &Form) -> bool {
    !matches!(form, Form::Scalar(_))
        && !form.is_generic()
        && !form.is_large()
        && form.bytes().is_multiple_of(4)
}

/// The registers that transposing the items' elements keeps busy: two for each word, before a shuffle and after it.
pub(super) fn registers(function: &Function) -> usize {
    let items = function.params().filter(|(_, param)| param.kind.is_item() && is_transposed(&param.form));
    items.map(|(_, param)| param.form.bytes() as usize / 4).filter(|&words| words > 1).sum::<usize>() * 2
}

impl Emitter<'_> {
    /// The code for a store to a `&mut T` that is written whole: nothing, but for the last of them.
    ///
    /// Words that the kernel leaves alone are written back as they were, if they are at most half.
    pub(super) fn store_whole(&self, store: &Stmt, param: ParamId) -> Option<TokenStream> {
        let form = &self.function[param].form;
        if !self.wide || !is_transposed(form) {
            return None;
        }
        let (mut fields, mut last, mut everywhere) = (BTreeMap::new(), None, 0);
        let is_own = |stmt: &Stmt| matches!(stmt, Stmt::Store(Place::Argument(to, _), _) if *to == param);
        walk(&self.function.body, &mut |stmt| everywhere += usize::from(is_own(stmt)));
        for stmt in self.function.body.iter().filter(|stmt| is_own(stmt)) {
            let &Stmt::Store(Place::Argument(_, part), value) = stmt else { continue };
            let offset = self.function.constant(part.offset).filter(|_| part.ty.bytes() >= 4)?;
            fields.insert(offset.bits as u32, (part.ty, value));
            last = Some(stmt);
        }
        let written: u32 = fields.values().map(|(ty, _)| ty.bytes()).sum();
        if fields.len() != everywhere || fields.len() < 2 || 2 * written < form.bytes() {
            return None;
        } else if last != Some(store) {
            return Some(TokenStream::new());
        }

        let has_small_field = form.has(&|part| matches!(part, Form::Scalar(ty) if ty.stored().bytes() < 8));
        let (name, filler) = (param_name(param), if has_small_field { Scalar::U32 } else { Scalar::U64 });
        let (mut gangs, mut offset) = (Vec::new(), 0);
        while offset < form.bytes() {
            let (ty, gang) =
                fields.get(&offset).map(|&(ty, value)| (ty, self.gang(value))).unwrap_or_else(|| {
                    let ty = rust_type(filler);
                    (filler, quote!(#name.part::<#ty>(__cpu::One(#offset)).load(__lanes, __tile)))
                });
            gangs.push(gang);
            offset += ty.bytes();
        }
        let whole = gangs
            .iter()
            .rfold(quote!(__lanes.splat(__cpu::One(()))), |rest, first| quote!(#first.pair(#rest)));
        Some(quote!(#name.part(__cpu::One(0)).store(__tile, #whole);))
    }
}
