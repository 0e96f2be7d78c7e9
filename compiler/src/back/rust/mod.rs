//! The CPU back end: Rust on the runtime's gang types.
//!
//! The same emitter writes two bodies. One is generic over the SIMD level and the number of registers
//! to a value; in the other, for one scalar lane, everything is uniform. Uniform and linear values
//! are the runtime's `One`, varying values its `Gang`, and both have a method for each primitive.
//! Neither body has any `unsafe`.

mod control;
mod values;

use crate::Kernel;
use crate::ir::*;
use crate::passes::uniformity::Uniformity;
use crate::passes::{constant_division, pressure};
use control::Region;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use std::collections::{BTreeSet, HashSet};

/// The items of an `impl Code`, where `__cpu` names the runtime's module of that trait.
pub fn code(kernel: &Kernel) -> TokenStream {
    let by_rows = kernel.asks(&[Query::X, Query::Y, Query::Z]);
    let function = kernel.function();
    let lane = Emitter::new(function, Uniformity::one_lane(function), false).function();

    let function = &constant_division::expand(function);
    let uniformity = Uniformity::of(function);
    let registers = pressure::registers(function, &uniformity);
    let gang = Emitter::new(function, uniformity, true).function();

    let (items, size, has_loop) =
        (kernel.tuning().items.unwrap_or(0) as usize, kernel.size(), kernel.has_loop());
    quote! {
        const TRAITS: __cpu::Traits =
            __cpu::Traits { registers: #registers, items: #items, size: #size, has_loop: #has_loop, by_rows: #by_rows };

        fn lane(__batch: &__cpu::Batch<'_>, mut __cursor: __cpu::Cursor) -> __cpu::Progress {
            #lane
        }

        #[inline(always)]
        fn gang<__S: __cpu::Level, const __K: usize, const __FULL: bool>(
            __simd: __S,
            __batch: &__cpu::Batch<'_>,
            mut __cursor: __cpu::Cursor,
        ) -> __cpu::Progress {
            let __lanes = __cpu::Lanes::<__S, __K>::new(__simd);
            #gang
        }
    }
}

struct Emitter<'a> {
    function: &'a Function,
    uniformity: Uniformity,
    /// Whether there is more than one lane.
    wide: bool,
    /// Whether a store to a slice may have run, after which a tile cannot be given up and run again.
 committed: bool,
 regions: u32,
    /// The labels at which the lanes that arrive have to be collected.
    collecting: HashSet<Label>,
}

impl<'a> Emitter<'a> {
    fn new(function: &'a Function, uniformity: Uniformity, wide: bool) -> Self {
        Self { function, uniformity, wide, committed: false, regions: 0, collecting: HashSet::new() }
    }

    fn function(mut self) -> TokenStream {
        let function = self.function;
        let params = function.params().map(|(id, param)| {
            let accessor = match param.kind {
                ParamKind::Value => quote!(value),
                ParamKind::Item => quote!(items),
                ParamKind::ItemMut => quote!(items_mut),
                ParamKind::Slice => quote!(slice),
                ParamKind::SliceMut => quote!(slice_mut),
            };
            let (name, ty, position) = (param_name(id), rust_type(param.ty), Literal::u32_unsuffixed(id.0));
            quote!(let #name = __batch.#accessor::<#ty>(#position);)
        });
        let mut vars = BTreeSet::new();
        walk(&function.body, &mut |stmt| {
            if let Stmt::Store(Place::Var(var), _) = stmt {
                vars.insert(*var);
            }
        });
        let vars: Vec<TokenStream> = vars.into_iter().map(|var| self.declare(var)).collect();

        let region = self.region();
        let body = self.body(&function.body, &region);
        let Region { mask, .. } = region;
        let (next, entry) = match self.wide {
            true => (quote!(tile::<__FULL>(__lanes.count())), quote!(let mut #mask = __lanes.first(__tile.len());)),
            false => (quote!(tile::<true>(1)), quote!()),
        };
        quote! {
            #(#params)*
            loop {
                while let ::core::option::Option::Some(__tile) = __cursor.#next {
                    #entry
                    #(#vars)*
                    #body
                    __cursor.advance(__tile.len());
                }
                if !__cursor.next_row(__batch.width(), __batch.height()) {
                    return ::core::result::Result::Ok(__cursor);
                }
            }
        }
    }
}

fn param_name(param: ParamId) -> Ident {
    format_ident!("__p{}", param.0)
}

/// A path to a primitive type that no item of the user's can shadow.
pub fn rust_type(ty: Scalar) -> TokenStream {
    let name = format_ident!("{}", ty.name());
    quote!(::core::primitive::#name)
}
