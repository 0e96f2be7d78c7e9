//! The CPU back end: Rust on the runtime's gang types.
//!
//! The same emitter writes two functions. One is generic over the SIMD level, the number of registers
//! to a value, and whether tiles are full; in the other, for one scalar lane, everything is uniform.
//! Uniform and linear values are the runtime's `One`, varying values its `Gang`, and both have a method
//! for each primitive. Neither function has any `unsafe`.

mod blocks;
mod calls;
mod control;
mod elements;
mod memory;
mod operators;
mod rows;
mod types;
mod values;

pub use types::{from_bits, parts_type, rust_type};

use crate::Kernel;
use crate::ir::*;
use crate::passes::serial::{Work, main_work};
use crate::passes::uniformity::Uniformity;
use crate::passes::{constant_division, counters, lane_width, lower, phases, planes, pressure};
use control::Region;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use rows::Foresight;
use std::collections::{BTreeSet, HashSet};

/// The generated code's name for the generic parameter at a position.
pub fn generic_name(position: u8) -> Ident {
    format_ident!("__G{position}")
}

/// Its name for the type of a function parameter.
pub fn function_name(param: ParamId) -> Ident {
    format_ident!("__F{}", param.0)
}

/// The bound of that type.
pub fn function_bound(param: &Param) -> TokenStream {
    let [arguments, result] = calls::forms(param).map(parts_type);
    quote!(__cpu::Function<Arguments = #arguments, Result = #result>)
}

/// The static `__SITES`, which the code refers to. `__cpu` names the runtime's module, here and below.
pub fn sites(kernel: &Kernel) -> TokenStream {
    let function = kernel.function();
    let sites = function.sites.iter().map(|Site { fault, span }| {
        let (file, line, cause) = (&function.files[span.file as usize], span.line, fault.describe(function));
        let slice = match fault {
            Fault::OutOfBounds(ParamId(slice)) => quote!(Some(#slice)),
            _ => quote!(None),
        };
        let has_index = fault.is_of_index();
        quote!(__cpu::Site { file: #file, line: #line, cause: #cause, has_index: #has_index, slice: ::core::option::Option::#slice })
    });
    let len = function.sites.len();
    quote!(static __SITES: [__cpu::Site<'static>; #len] = [#(#sites),*];)
}

/// The items of an `impl Code`, which without `simd` has only the scalar lane. The host's constants are in `__CONSTANTS`.
pub fn code(kernel: &Kernel, simd: bool) -> TokenStream {
    let by_rows = kernel.asks(&[Query::X, Query::Y, Query::Z]);
    let phases::Phased { function, phases } = &phases::split(lower::for_cpu(kernel.function()));
    let none = Foresight::default();
    let mut emitter = Emitter {
        phases: phases.clone(),
        knows_precondition: true,
        ..Emitter::new(function, Uniformity::one_lane(function), &none, false)
    };
    let (arrays, tile) = (emitter.declare_arrays(), emitter.tile());
    // Gangs run only the launches that meet the precondition.
    let (precondition, usual) = (precondition(kernel), &kernel.assuming_precondition());
    let lowered = lower::for_cpu(usual.function());
    let work = main_work(&lowered, &Uniformity::of(&lowered, &[]));
    // So short a loop would otherwise wait on its own branch.
    let unrolled = (work != Work::Parallel).then(|| {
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
    let open_row = quote!(let __span = __cursor.left(); #unrolled);
    let tiles = each_tile(function, by_rows, open_row, one_by_one(), tile);
    let (traits, lane_bits, gang) = match simd
        && function.threads != Some(Count::Fixed(1))
        && work != Work::Serial
    {
        true => gangs(usual, &lowered, by_rows),
        false => {
            (traits(usual, function, &emitter.uniformity), 32, quote!(Self::lane(__batch, __start, __end)))
        }
    };
    let params = quote!(__batch: &__cpu::Batch<'_>, __start: usize, __end: ::core::option::Option<usize>);
    let [bytes, shorts] = [8, 16].map(|bits: u32| format_ident!("Bits{}", bits.max(lane_bits)));
    let is_met = kernel.precondition().map(
        |_| quote!(let __precondition_is_met = Self::PRECONDITION.is_none_or(|__test| __test(__batch));),
    );
    quote! {
        #traits
        #precondition
        type Bytes<__L: __cpu::Level> = __cpu::#bytes<__L>;
        type Shorts<__L: __cpu::Level> = __cpu::#shorts<__L>;

        #[inline(never)]
        fn lane(#params) -> __cpu::Progress {
            #is_met #arrays #tiles
        }

        #[inline(always)]
        fn gang<__S: __cpu::Width, const __K: usize, const __FULL: bool>(__simd: __S, #params) -> __cpu::Progress {
            let __lanes = __cpu::Lanes::<__S, __K>::new(__simd);
            #gang
        }
    }
}

/// The constant `PRECONDITION`, unless every launch meets it.
fn precondition(kernel: &Kernel) -> Option<TokenStream> {
    let (function, none) = (kernel.precondition()?, Foresight::default());
    let body = Emitter::new(function, Uniformity::one_lane(function), &none, false).entered(quote!());
    let params = function.params().filter(|&(id, _)| {
        function
            .computes(|op| matches!(*op, Op::Len(param) | Op::Load(Place::Argument(param, _)) if param == id))
    });
    let (params, result) = (params.map(bind), values::var_name(function.results[0]));
    Some(quote! {
        const PRECONDITION: ::core::option::Option<fn(&__cpu::Batch<'_>) -> ::core::primitive::bool> =
            ::core::option::Option::Some(|__batch| {
                #(#params)*
                let __cursor = __batch.cursor(0, ::core::option::Option::None, false);
                #body
                #result.0
            });
    })
}

/// Whether there is a tile at `__at`, and its length.
fn one_by_one() -> [TokenStream; 2] {
    [quote!(__at < __span), quote!(1)]
}

/// The same for gangs: a full tile, or else any with an item.
fn by_gangs() -> [TokenStream; 2] {
    [
        quote!(if const { __FULL } { __at + __lanes.count() <= __span } else { __at < __span }),
        quote!(if const { __FULL } {
            __lanes.count()
        } else {
            ::core::cmp::min(__lanes.count(), __span - __at)
        }),
    ]
}

/// The constant `TRAITS`, the least width of a lane, and the body of the function for SIMD levels.
fn gangs(kernel: &Kernel, lowered: &Function, by_rows: bool) -> (TokenStream, u32, TokenStream) {
    let phases::Phased { function, phases } = &phases::split(for_gangs(lowered));
    let (uniformity, is_block) = (Uniformity::of(function, &[]), function.threads.is_some());
    let (traits, lane_bits) =
        (traits(kernel, function, &uniformity), lane_width::bits(function, &uniformity));
    let foresight = if is_block { Foresight::default() } else { Foresight::of(function, &uniformity) };
    let mut emitter = Emitter {
        phases: phases.clone(),
        committed: is_block,
        ..Emitter::new(function, uniformity, &foresight, true)
    };
    let (arrays, mut tile) = (emitter.declare_arrays(), emitter.tile());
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
        if is_block { one_by_one() } else { by_gangs() },
        tile,
    );
    (traits, lane_bits, quote!(#arrays #gang))
}

/// The items of an `impl Function`, for code whose parameters are its captures and its caller.
pub fn function_value(kernel: &Kernel) -> TokenStream {
    let (function, none) = (&lower::for_cpu(kernel.function()), Foresight::default());
    let lane = Emitter::new(function, Uniformity::one_lane(function), &none, false).called();
    let function = &for_gangs(function);
    let uniformity = Uniformity::of(function, &[]);
    let traits = traits(kernel, function, &uniformity);
    let gang = Emitter::new(function, uniformity, &none, true).called();
    let (captures, [arguments, result]) =
        (parts_type(&function.params[0].form), calls::forms(&function.params[1]).map(parts_type));
    let params = quote!(__p0: __cpu::Value<Self::Captures>, __tile: __cpu::Tile);
    quote! {
        type Captures = #captures;
        type Arguments = #arguments;
        type Result = #result;
        #traits

        #[inline(always)]
        fn lane(#params, __passed1: __cpu::One<Self::Arguments>) -> __cpu::Called<__cpu::One<Self::Result>> {
            #lane
        }

        #[inline(always)]
        fn gang<__S: __cpu::Width, const __K: usize>(
            #params,
            __entry: __cpu::Gang<bool, __S, __K>,
            __passed1: __cpu::Gang<Self::Arguments, __S, __K>,
        ) -> __cpu::Called<__cpu::Gang<Self::Result, __S, __K>> {
            let __lanes = __entry.lanes();
            #gang
        }
    }
}

fn for_gangs(function: &Function) -> Function {
    counters::keep_uniform(planes::separate(constant_division::expand(function)))
}

/// The constant `TRAITS`, which takes in the generic types and the function values.
fn traits(kernel: &Kernel, function: &Function, uniformity: &Uniformity) -> TokenStream {
    let [narrow, wide] = [1, 2].map(|width| pressure::registers(function, uniformity, width));
    let generics: BTreeSet<u8> = (function.values.iter())
        .filter_map(|value| if let Scalar::Generic(position, _) = value.ty { Some(position) } else { None })
        .collect();
    let generics = Vec::from_iter(generics.into_iter().map(generic_name));
    let lane_bits = lane_width::bits(function, uniformity);
    // Beside a loop, the shuffles before and after it do not matter.
    let shuffling = if kernel.has_loop() { 0 } else { elements::registers(function) };
    // An array has to stay in the cache, which it may not with several registers to each scalar.
    let (registers, growth) = (narrow + shuffling + kernel.cells() as usize / 8, wide - narrow);
    let [items, threads] = [kernel.tuning().items, function.threads]
        .map(|count| types::length(count.unwrap_or(Count::Fixed(0))));
    let [block, each] = [kernel.tuning().block, kernel.tuning().items]
        .map(|count| types::length(count.unwrap_or(Count::Fixed(1))));
    let mostly_gathers = main_work(function, uniformity) == Work::Gathers;
    let (size, has_loop) = (kernel.size(), kernel.has_loop());
    let parts = |stmt: &Stmt| matches!(stmt, Stmt::Break(label) if uniformity.diverges(*label));
    let diverges =
        contains(&function.body, &|stmt| matches!(stmt, Stmt::Loop(_, body) if contains(body, &parts)));
    let by_rows = kernel.asks(&[Query::X, Query::Y, Query::Z]);
    let own_arrays = kernel.function().arrays.iter().filter(|array| array.is_private());
    let (cell_types, cell_counts): (Vec<_>, Vec<_>) =
        own_arrays.map(|array| (rust_type(array.ty), types::cells(array))).unzip();
    let functions = function
        .params()
        .filter(|(_, param)| param.kind == ParamKind::Function)
        .map(|(id, _)| function_name(id));
    quote! {
        const TRAITS: __cpu::Traits =
            __cpu::Traits {
                registers: #registers,
                cells: 0,
                has_large_values: false,
                lane_bits: #lane_bits,
                items: #items,
                threads: #threads,
                size: #size,
                has_loop: #has_loop,
                diverges: #diverges,
                mostly_gathers: #mostly_gathers,
                by_rows: #by_rows,
            }
                .with_tile(#block, #each)
                #(.with_array::<#cell_types>(#cell_counts))*
                #(.holding::<#generics>())*
                .widened(#growth, &[#(::core::mem::size_of::<#generics>()),*])
                #(.calling(#functions::TRAITS))*;
    }
}

/// The loops over rows and tiles. `open_row` sets `__span`, and the two expressions cut that into tiles.
fn each_tile(
    function: &Function,
    by_rows: bool,
    open_row: TokenStream,
    [has_tile, len]: [TokenStream; 2],
    tile: TokenStream,
) -> TokenStream {
    let params = function.params().map(bind);
    let items: Vec<Ident> =
        function.params().filter(|(_, param)| param.kind.is_item()).map(|(id, _)| param_name(id)).collect();
    quote! {
        #(#params)*
        let mut __cursor = __batch.cursor(__start, __end, #by_rows);
        loop {
            #(let #items = #items.row(&__cursor);)*
            let mut __at = 0;
            #open_row
            while #has_tile {
                let __len = #len;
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

/// Takes a parameter from `__batch`.
fn bind((id, param): (ParamId, &Param)) -> TokenStream {
    let (accessor, ty) = match param.kind {
        ParamKind::Value => (quote!(value), parts_type(&param.form)),
        ParamKind::Item => (quote!(items), parts_type(&param.form)),
        ParamKind::ItemMut => (quote!(items_mut), parts_type(&param.form)),
        ParamKind::Slice => (quote!(slice), parts_type(&param.form)),
        ParamKind::SliceMut => (quote!(slice_mut), parts_type(&param.form)),
        ParamKind::Function | ParamKind::Caller => {
            let function = function_name(id);
            (quote!(value), quote!(#function::Captures))
        }
    };
    let (name, position) = (param_name(id), Literal::u32_unsuffixed(id.0));
    quote!(let #name = __batch.#accessor::<#ty>(#position);)
}

struct Emitter<'a> {
    function: &'a Function,
    uniformity: Uniformity,
    foresight: &'a Foresight,
    /// Whether there is more than one lane.
    wide: bool,
    /// Whether a store to a slice may have run, after which a tile cannot be given up and run again.
    committed: bool,
    /// Whether `__precondition_is_met` is in scope, if the kernel has one.
    knows_precondition: bool,
    regions: u32,
    /// The labels at which the lanes that arrive have to be collected.
    collecting: HashSet<Label>,
    /// The labels of the blocks that are run for each thread of a block kernel.
    phases: HashSet<Label>,
}

impl<'a> Emitter<'a> {
    fn new(function: &'a Function, uniformity: Uniformity, foresight: &'a Foresight, wide: bool) -> Self {
        Self {
            function,
            uniformity,
            foresight,
            wide,
            committed: false,
            knows_precondition: false,
            regions: 0,
            collecting: HashSet::new(),
            phases: HashSet::new(),
        }
    }

    /// The code of one tile. That of a block kernel is one block, and outside the phases its first thread.
    fn tile(&mut self) -> TokenStream {
        let block = self
            .function
            .threads
            .map(types::length)
            .map(|threads| quote!(let (__block, __tile) = (__tile, __tile.threads(0, 1, #threads));));
        let body = self.entered(quote!(__lanes.first(__tile.len())));
        quote!(#block #body)
    }

    /// The whole body, for the lanes of a mask.
    fn entered(&mut self, lanes: TokenStream) -> TokenStream {
        let used = self.function.places().into_iter();
        let used = used.filter_map(|place| if let Place::Var(var) = place { Some(var) } else { None });
        let vars: BTreeSet<Var> = used.chain(self.function.results.iter().copied()).collect();
        let vars: TokenStream = vars.into_iter().map(|var| self.declare(var)).collect();
        let region = self.region();
        let (body, Region { mask, .. }) = (self.body(&self.function.body, &region), region);
        let entry = self.wide.then(|| quote!(let mut #mask = #lanes;));
        quote!(#entry #vars #body)
    }
}

fn param_name(param: ParamId) -> Ident {
    format_ident!("__p{}", param.0)
}
