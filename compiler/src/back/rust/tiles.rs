//! The loops over a batch's rows and tiles.

use super::plan::Gangs;
use super::rows::Hoisted;
use super::{Emitter, Escape, bind, param_name};
use crate::ir::*;
use crate::passes::access::is_idempotent;
use crate::passes::uniformity::Uniformity;
use proc_macro2::TokenStream;
use quote::quote;

/// Runs one item, or one block, at a time. A `short` body is also written out eight times, or it would wait on its own branch.
pub(super) fn one_by_one(mut emitter: Emitter<'_>, by_rows: bool, short: bool) -> TokenStream {
    let (arrays, tile) = (emitter.declare_arrays(), emitter.tile());
    let unrolled = short.then(|| {
        quote! {
            while __span - __at >= 8 {
                let __end = __at + 8;
                while __at != __end {
                    let __tile = __cursor.tile(__at, 1);
                    #tile
                    __at += 1;
                }
            }
        }
    });
    let row = quote! {
        let __span = __cursor.left();
        #unrolled
        while __at < __span {
            let __tile = __cursor.tile(__at, 1);
            #tile
            __at += 1;
        }
    };
    each_row(emitter.function, by_rows, arrays, row)
}

/// Runs gangs of items: full tiles, or else any with an item. With `overlaps`, a row's last full tile goes back over the one before.
pub(super) fn in_gangs(
    function: &Function,
    uniformity: &Uniformity,
    by_rows: bool,
    overlaps: bool,
) -> TokenStream {
    let hoisted = Hoisted::windows(function, uniformity);
    let mut emitter = Emitter { escape: Escape::Stop, ..Emitter::wide(function, uniformity, &hoisted) };
    let (arrays, tile, open) = (emitter.declare_arrays(), emitter.tile(), emitter.open_span());
    let mut tiles = quote! {
        while if const { __FULL } { __at + __lanes.count() <= __span } else { __at < __span } {
            let __len = if const { __FULL } { __lanes.count() } else { ::core::cmp::min(__lanes.count(), __span - __at) };
            let __tile = __cursor.tile(__at, __len);
            #tile
            __at += __len;
        }
    };
    if overlaps {
        tiles = quote! {
            loop {
                #tiles
                if const { !__FULL } || __at == __span || __span < __lanes.count() {
                    break;
                }
                __at = __span - __lanes.count();
            }
        };
    }
    let row = quote! {
        #open
        let __span = if const { __FULL } { ::core::cmp::min(__span, __cursor.left()) } else { __cursor.left() };
        #tiles
    };
    each_row(function, by_rows, arrays, row)
}

/// `row` moves `__at` along one row.
fn each_row(function: &Function, by_rows: bool, arrays: TokenStream, row: TokenStream) -> TokenStream {
    let (params, items) = (function.params().map(bind), rest_of_row(function));
    quote! {
        #arrays
        #(#params)*
        let mut __cursor = __batch.cursor(__start, __end, #by_rows);
        loop {
            #items
            let mut __at = 0;
            #row
            __cursor.advance(__at);
            if !(#by_rows && __cursor.next_row()) {
                return __cursor.tile(0, 0).stop();
            }
        }
    }
}

/// Narrows each item parameter to the elements from the cursor on.
fn rest_of_row(function: &Function) -> TokenStream {
    let items = function.params().filter(|(_, param)| param.kind.is_item()).map(|(id, _)| param_name(id));
    items.map(|name| quote!(let #name = #name.row(&__cursor);)).collect()
}

/// Runs each span of the interior in full tiles, and the few items between spans one at a time. The runtime's `Edges` says
/// when those are too many: the wide copy then stops, and the other runs a `general` tile or goes on one at a time.
pub(super) fn by_spans(
    scalar: &Function,
    Gangs { function: interior, shapes }: &Gangs,
    general: Option<&Gangs>,
    by_rows: bool,
) -> TokenStream {
    let (one_lane, none) = (Uniformity::one_lane(scalar), Hoisted::default());
    let mut edge = Emitter { fuses: Some(true), ..Emitter::scalar(scalar, &one_lane, &none) };
    let (edge_arrays, edge) = (edge.declare_arrays(), edge.tile());

    let hoisted = Hoisted::interior(interior, shapes);
    let mut inner =
        Emitter { full: Some(true), escape: Escape::Shorten, ..Emitter::wide(interior, shapes, &hoisted) };
    let (inner_arrays, open, inner) = (inner.declare_arrays(), inner.open_span(), inner.tile());

    let outside = general.map_or(quote!(__edges.go_on();), |Gangs { function, shapes }| {
        let mut emitter = Emitter { full: Some(false), ..Emitter::wide(function, shapes, &none) };
        let (arrays, tile) = (emitter.declare_arrays(), emitter.tile());
        quote! {
            #arrays
            __done = ::core::cmp::min(__lanes.count(), __cursor.left());
            let __tile = __cursor.tile(0, __done);
            #tile
        }
    });

    let expect_trail = quote!(__span = ::core::cmp::min(__span, __edges.before_trail(__cursor.left())););
    let is_guarded_late =
        |stmt: &Stmt| matches!(*stmt, Stmt::Let(value) if hoisted.is_guarded_late(shapes, value));
    let expect_trail = contains(&interior.body, &is_guarded_late).then_some(expect_trail);
    let (params, items, overlaps) = (scalar.params().map(bind), rest_of_row(scalar), is_idempotent(scalar));
    quote! {
        #(#params)*
        let mut __cursor = __batch.cursor(__start, __end, #by_rows);
        let mut __edges = __cpu::Edges::default();
        loop {
            let __due = __edges.take(__cursor.left());
            if __due > 0 {
                #items
                #edge_arrays
                let mut __at = 0;
                while __at < __due {
                    let __tile = __cursor.tile(__at, 1);
                    #edge
                    __at += 1;
                }
                __cursor.advance(__due);
            }
            if __cursor.left() == 0 {
                if !(#by_rows && __cursor.next_row()) {
                    return __cursor.tile(0, 0).stop();
                }
                __edges.start_row();
                continue;
            }
            #items
            #open
            let (__opened, mut __done) = (::core::cmp::min(__span, __cursor.left()), 0);
            #expect_trail
            if __span >= __lanes.count() {
                #inner_arrays
                let mut __stretches = __cpu::Stretches::new(__lanes.count(), __cursor.tile(0, 0).index(), __span, #overlaps);
                'tiles: while let ::core::option::Option::Some((mut __at, __stop)) = __stretches.next(__done, __span) {
                    let __stop = ::core::cmp::min(__stop, __opened);
                    while __at + __lanes.count() <= __stop {
                        let __tile = __cursor.tile(__at, __lanes.count());
                        #inner
                        __at += __lanes.count();
                        __done = __at;
                    }
                }
            }
            if !__edges.follow(__done, __span, __cursor.left()) {
                if const { __FULL } {
                    return __cursor.tile(0, 0).stop();
                } else {
                    #outside
                }
            }
            __cursor.advance(__done);
        }
    }
}
