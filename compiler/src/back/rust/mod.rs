//! The CPU back end: Rust on the runtime's gang types.
//!
//! The same emitter writes two functions. One is generic over the SIMD level, the number of registers
//! to a value, and whether tiles are full; in the other, for one scalar lane, everything is uniform.
//! Uniform and linear values are the runtime's `One`, varying values its `Gang`, and both have a method
//! for each primitive. Neither function has any `unsafe`.

mod control;
mod rows;
mod values;

use crate::Kernel;
use crate::ir::*;
use crate::passes::uniformity::Uniformity;
use crate::passes::{constant_division, counters, pressure};
use control::Region;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use rows::Foresight;
use std::collections::{BTreeSet, HashSet};

/// The items of an `impl Code`, where `__cpu` names the runtime's module of that trait.
pub fn code(kernel: &Kernel) -> TokenStream {
    let (function, by_rows) = (kernel.function(), kernel.asks(&[Query::X, Query::Y, Query::Z]));
    let tile = Emitter::new(function, Uniformity::one_lane(function), &Foresight::default(), false).tile();
    let lane = each_tile(
        function,
        by_rows,
        quote!(let __span = __cursor.left();),
        quote!(tile_len::<true>(__span, __at, 1)),
        tile,
    );

    let function = &counters::keep_uniform(constant_division::expand(function));
    let uniformity = Uniformity::of(function, &[]);
    let (registers, foresight) =
        (pressure::registers(function, &uniformity), Foresight::of(function, &uniformity));
    let mut emitter = Emitter::new(function, uniformity, &foresight, true);
    let mut tile = emitter.tile();
    if !foresight.edge_tests.is_empty() {
        let interior =
            Emitter::new(function, Uniformity::of(function, &foresight.edge_tests), &foresight, true).tile();
        let is_interior = emitter.is_interior();
        tile = quote!(if const { __FULL } && #is_interior { #interior } else { #tile });
    }
    let gang = each_tile(
        function,
        by_rows,
        emitter.open_windows(),
        quote!(tile_len::<__FULL>(__span, __at, __lanes.count())),
        tile,
    );

    let (items, size, has_loop) =
        (kernel.tuning().items.unwrap_or(0) as usize, kernel.size(), kernel.has_loop());
    let params = quote!(__batch: &__cpu::Batch<'_>, __start: usize, __end: ::core::option::Option<usize>);
    quote! {
        const TRAITS: __cpu::Traits =
            __cpu::Traits { registers: #registers, items: #items, size: #size, has_loop: #has_loop, by_rows: #by_rows };

        fn lane(#params) -> __cpu::Progress {
            #lane
        }

        #[inline(always)]
        fn gang<__S: __cpu::Level, const __K: usize, const __FULL: bool>(__simd: __S, #params) -> __cpu::Progress {
            let __lanes = __cpu::Lanes::<__S, __K>::new(__simd);
            #gang
        }
    }
}

/// The loops over rows and tiles. `open_row` sets `__span`, and `tile_len` cuts that into tiles.
fn each_tile(
    function: &Function,
    by_rows: bool,
    open_row: TokenStream,
    tile_len: TokenStream,
    tile: TokenStream,
) -> TokenStream {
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
    let items: Vec<Ident> =
        function.params().filter(|(_, param)| param.kind.is_item()).map(|(id, _)| param_name(id)).collect();
    quote! {
        #(#params)*
        let mut __cursor = __batch.cursor(__start, __end, #by_rows);
        loop {
            #(let #items = #items.row(&__cursor);)*
            #open_row
            let mut __at = 0;
            while let ::core::option::Option::Some(__len) = __cpu::#tile_len {
                let __tile = __cursor.tile(__at, __len);
                #tile
                __at += __len;
            }
            __cursor.advance(__at);
            if !(#by_rows && __cursor.next_row()) {
                return __cursor.tile(0, 0).stop();
            }
        }
    }
}

struct Emitter<'a> {
    function: &'a Function,
    uniformity: Uniformity,
    foresight: &'a Foresight,
    /// Whether there is more than one lane.
    wide: bool,
    /// Whether a store to a slice may have run, after which a tile cannot be given up and run again.
    committed: bool,
    regions: u32,
    /// The labels at which the lanes that arrive have to be collected.
    collecting: HashSet<Label>,
}

impl<'a> Emitter<'a> {
    fn new(function: &'a Function, uniformity: Uniformity, foresight: &'a Foresight, wide: bool) -> Self {
        Self {
            function,
            uniformity,
            foresight,
            wide,
            committed: false,
            regions: 0,
            collecting: HashSet::new(),
        }
    }

    /// The code of one tile.
    fn tile(&mut self) -> TokenStream {
        let mut vars = BTreeSet::new();
        walk(&self.function.body, &mut |stmt| {
            if let Stmt::Store(Place::Var(var), _) = stmt {
                vars.insert(*var);
            }
        });
        let vars: TokenStream = vars.into_iter().map(|var| self.declare(var)).collect();
        let region = self.region();
        let (body, Region { mask, .. }) = (self.body(&self.function.body, &region), region);
        let entry = self.wide.then(|| quote!(let mut #mask = __lanes.first(__tile.len());));
        quote!(#entry #vars #body)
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
