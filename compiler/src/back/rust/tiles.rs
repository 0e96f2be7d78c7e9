//! The loops over a batch's rows and tiles.

use super::hoisted::Hoisted;
use super::plan::Gangs;
use super::{Emitter, Escape, bind, param_name};
use crate::ir::*;
use crate::passes::cpu::access::is_idempotent;
use crate::passes::cpu::uniformity::Uniformity;
use proc_macro2::TokenStream;
use quote::quote;

/// Runs one item, or one block, at a time. `first` may run some of each row's items beforehand.
pub(super) fn one_by_one(mut emitter: Emitter<'_>, by_rows: bool, first: Option<TokenStream>) -> TokenStream {
    let items = rest_of_row(emitter.function);
    let arrays = emitter.declare_arrays();
    let tile = emitter.tile();
    let row = quote! {
        let __span = __cursor.left();
        #first
        #items
        while __at < __span {
            let __tile = __cursor.tile(__at, 1);
            #tile
            __at += 1;
        }
    };
    each_row(emitter.function, by_rows, arrays, row)
}

/// Runs items one at a time as far as the emitter's windows reach, if that saves anything. A body with no loop runs eight
/// times over, or it would wait on its own branch.
pub(super) fn in_windows(mut emitter: Emitter<'_>, has_loop: bool) -> Option<TokenStream> {
    if has_loop && emitter.hoisted.windows.is_empty() {
        return None;
    }
    let items = rest_of_row(emitter.function);
    let open = emitter.open_span();
    let tile = emitter.tile();
    let windows = emitter.name_windows();
    let [repeat, least, most, opened] = match has_loop {
        true => [quote!(if), quote!(1), quote!(__span - __at), quote!(__span)],
        false => [quote!(while), quote!(8), quote!(8), quote!(8)],
    };
    Some(quote! {'windows: {
        #repeat __at + #least <= __span {
            let mut __span = #most;
            let __cursor = __cursor.part(__at, __span);
            #open
            if __span < #least {
                break 'windows;
            }
            let (__span, __cursor) = (#opened, __cursor.part(0, #opened));
            #items
            #windows
            __at += {
                let mut __at = 0;
                while __at < __span {
                    let __tile = __cursor.tile(__at, 1);
                    #tile
                    __at += 1;
                }
                __span
            };
        }
    }})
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
    let arrays = emitter.declare_arrays();
    let tile = emitter.tile();
    let open = emitter.open_span();
    let windows = emitter.name_windows();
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
    let items = rest_of_row(function);
    let row = quote! {
        #items
        let mut __span = __cursor.left();
        #open
        #windows
        let __span = if const { __FULL } { ::core::cmp::min(__span, __cursor.left()) } else { __cursor.left() };
        #tiles
    };
    each_row(function, by_rows, arrays, row)
}

/// `row` moves `__at` along one row.
fn each_row(function: &Function, by_rows: bool, arrays: TokenStream, row: TokenStream) -> TokenStream {
    let params = function.params().map(|(id, _)| bind(function, id));
    quote! {
        #arrays
        #(#params)*
        let mut __cursor = __batch.cursor(__start, __end, #by_rows);
        loop {
            let mut __at = 0;
            #row
            __cursor.advance(__at);
            if !(#by_rows && __cursor.next_row()) {
                return __cursor.tile(0, 0).stop();
            }
        }
    }
}

/// Narrows each item parameter from the batch's elements to those from the cursor on.
fn rest_of_row(function: &Function) -> TokenStream {
    let items = function.params().filter(|(_, param)| param.kind.is_item()).map(|(id, _)| param_name(id));
    items.map(|name| quote!(let #name = #name.row(&__cursor);)).collect()
}

/// Runs each span of the interior in full tiles, and the few items between spans one at a time, in all rows of a `Band`. The
/// runtime's `Edges` says when those are too many: the wide copy then stops, and the other runs `general` tiles or goes on one at a time.
pub(super) fn by_spans(
    scalar: &Function,
    Gangs { function: interior, shapes }: &Gangs,
    general: Option<&Gangs>,
    by_rows: bool,
) -> TokenStream {
    let hoisted = Hoisted::interior(interior, shapes, by_rows);
    let is_banded = hoisted.is_banded();
    let rows = if is_banded { quote!(__band.rows()) } else { quote!(1) };
    let edges = edges(scalar, is_banded, &rows);
    let span = span(scalar, interior, shapes, &hoisted, &rows);
    // The scalar lane is quicker along a row than the code for edges, but it does not fuse products as gangs do.
    let one_by_one = match scalar.computes(|op| matches!(op, Op::Apply(Prim::Contracted, _))) {
        true => quote!(__edges.go_on();),
        false => quote!(__done = __cursor.run_alone(__batch, Self::lane, __edges.detour())?;),
    };
    let outside = general.map_or(one_by_one, |Gangs { function, shapes }| {
        let none = Hoisted::default();
        let mut emitter = Emitter { full: Some(false), ..Emitter::wide(function, shapes, &none) };
        let items = rest_of_row(function);
        let arrays = emitter.declare_arrays();
        let tile = emitter.tile();
        quote! {
            #items
            #arrays
            __done = ::core::cmp::min(__edges.detour(), __cursor.left());
            let mut __at = 0;
            while __at < __done {
                let __tile = __cursor.tile(__at, ::core::cmp::min(__lanes.count(), __done - __at));
                #tile
                __at += __lanes.count();
            }
        }
    });
    let params = scalar.params().map(|(id, _)| bind(scalar, id));
    quote! {
        #(#params)*
        let mut __cursor = __batch.cursor(__start, __end, #by_rows);
        let (mut __edges, mut __band) = (__cpu::Edges::new(!__FULL), __cpu::Band::default());
        loop {
            let __due = __edges.take(__cursor.left());
            #edges
            __cursor.advance(__due);
            if __cursor.left() == 0 {
                if !(#by_rows && __band.next(&mut __cursor, #is_banded)) {
                    return __cursor.tile(0, 0).stop();
                }
                __edges.start_row();
                continue;
            }
            let (mut __done, __span) = { #span };
            if !__edges.follow(__done, __span, __cursor.left()) {
                let __can_stop = !#is_banded || __band.give_up(&__cursor);
                if const { !__FULL } {
                    #outside
                } else if __can_stop {
                    return __cursor.tile(0, 0).stop();
                } else {
                    __edges.go_on();
                }
            }
            __cursor.advance(__done);
        }
    }
}

/// Runs the items that are `__due`, a column at a time.
fn edges(scalar: &Function, is_banded: bool, rows: &TokenStream) -> TokenStream {
    let one_lane = Uniformity::one_lane(scalar);
    let hoisted = if is_banded { Hoisted::column(scalar) } else { Hoisted::default() };
    let mut emitter = Emitter { fuses: Some(true), ..Emitter::scalar(scalar, &one_lane, &hoisted) };
    let items = rest_of_row(scalar);
    let arrays = emitter.declare_arrays();
    let column = emitter.hoisted_values(true);
    let open = emitter.open_span();
    let item = emitter.tile();
    let next_row = next_row(quote!(__row >= #rows), quote!());
    let strip = emitter.down_strip(
        quote!(#rows - __row),
        quote! {
            #items
            let (__at, __tile) = (0, __cursor.tile(0, 1));
            #item
            #next_row
        },
    );
    quote! {
        let mut __column = 0;
        while __column < __due {
            #arrays
            let (mut __cursor, mut __row) = (__cursor, 0);
            __cursor.advance(__column);
            let __tile = __cursor.tile(0, 1);
            #column
            'rows: loop {
                let mut __span = 1usize;
                #open
                if __span == 0 {
                    __cursor.run_alone(__batch, Self::lane, 1)?;
                    ::core::unreachable!("an item has read out of bounds with no fault");
                }
                #strip
            }
            __column += 1;
        }
    }
}

/// Moves down the band, or leaves `'rows` with a result if it `is_over`.
fn next_row(is_over: TokenStream, result: TokenStream) -> TokenStream {
    quote! {
        __row += 1;
        if #is_over {
            break 'rows #result;
        }
        __cursor.descend(1);
    }
}

/// Runs the span at the cursor. It gives how many items the first row has done, and how long its span was.
fn span(
    scalar: &Function,
    interior: &Function,
    shapes: &Uniformity,
    hoisted: &Hoisted,
    rows: &TokenStream,
) -> TokenStream {
    let mut emitter =
        Emitter { full: Some(true), escape: Escape::Shorten, ..Emitter::wide(interior, shapes, hoisted) };
    let items = rest_of_row(scalar);
    let arrays = emitter.declare_arrays();
    let overlaps = is_idempotent(scalar);
    let open_band = emitter.open_band();
    let open_span = emitter.open_span();
    let tile = emitter.tile();
    let is_guarded_late =
        |stmt: &Stmt| matches!(*stmt, Stmt::Let(value) if hoisted.is_guarded_late(shapes, value));
    let expect_trail = contains(&interior.body, &is_guarded_late)
        .then(|| quote!(__span = ::core::cmp::min(__span, __edges.before_trail(__cursor.left()));));
    let next_row = next_row(quote!(__row >= #rows || __first.0 == 0), quote!(__first));
    let row = quote! {
        let (mut __span, mut __done) = (::core::cmp::min(__opened, __first.1), 0);
        #expect_trail
        if __span >= __lanes.count() {
            let __cursor = __cursor.part(0, __opened);
            #items
            #arrays
            let mut __tiling = __cpu::Tiling::new(__lanes.count(), __cursor.tile(0, 0).index(), __span, #overlaps);
            'tiles: while let ::core::option::Option::Some(__at) = __tiling.next(__done, ::core::cmp::min(__span, __opened)) {
                let __tile = __cursor.tile(__at, __lanes.count());
                #tile
                __done = __tiling.finish(__at);
            }
        }
        if __row == 0 {
            __first = (__done, __span);
        } else if __done != __first.0 {
            __band.cut(&__cursor, __row, __done);
        }
        #next_row
    };
    let strip = emitter.down_strip(quote!(#rows - __row), row);
    quote! {
        #open_band
        let (mut __cursor, mut __row, mut __first) = (__cursor, 0, (0, __span));
        'rows: loop {
            let mut __span = __first.1;
            #open_span
            let __opened = __span;
            #strip
        }
    }
}
