//! The CPU back end: Rust on the runtime's gang types.
//!
//! `plan` chooses what lies across the lanes, and `tiles` writes the loops around a kernel's body.
//! The same emitter writes two functions. One is generic over the SIMD level, the number of registers
//! to a value, and whether tiles are full; in the other, for one scalar lane, everything is uniform.
//! Uniform and linear values are the runtime's `One`, varying values its `Gang`, and both have a method
//! for each primitive. Neither function has any `unsafe`.

mod blocks;
mod calls;
mod control;
mod elements;
mod explanation;
mod hoisted;
mod memory;
mod operators;
mod plan;
mod routes;
mod rows;
mod strips;
mod tiles;
mod traits;
mod trips;
mod types;
mod values;
mod windows;

pub use crate::spelling::{generic_name, rust_type};
pub use types::{from_bits, parts_type};

use crate::Kernel;
use crate::ir::*;
use crate::passes::cpu::access::is_idempotent;
use crate::passes::cpu::uniformity::Uniformity;
use crate::passes::cpu::vector_loops::VectorLoop;
use crate::passes::cpu::{in_place, inductions, lane_width};
use crate::passes::{phases, settle};
use crate::sorted::{SortedMap, SortedSet};
use control::Region;
use hoisted::Hoisted;
use plan::{Axis, Gangs, Plan};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashSet;
use traits::Traits;

/// The generated code's name for the type of a function parameter.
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
        let file = &function.files[span.file as usize];
        let line = span.line;
        let cause = fault.describe(function);
        let slice = match fault {
            Fault::OutOfBounds(ParamId(slice)) => quote!(Some(#slice)),
            _ => quote!(None),
        };
        let has_index = fault.is_of_index();
        let message = Literal::byte_string(&fault.message().map(Message::encode).unwrap_or_default());
        quote!(__cpu::Site { file: #file, line: #line, cause: #cause, message: #message, has_index: #has_index, slice: ::core::option::Option::#slice })
    });
    let len = function.sites.len();
    quote!(static __SITES: [__cpu::Site<'static>; #len] = [#(#sites),*];)
}

/// The items of an `impl Code`, which without `simd` has only the scalar lane. The host's constants are in `__CONSTANTS`.
pub fn code(kernel: &Kernel, simd: bool) -> TokenStream {
    let plan = Plan::of(kernel, simd);
    let lane = lane(kernel, simd && (matches!(plan.axis, Axis::None) || plan.mostly_gathers));
    let (mut traits, gang) = gangs(&plan, kernel.has_coordinates());
    traits.mostly_gathers = plan.mostly_gathers;
    let lane_bits = traits.lane_bits;
    let traits = traits.constant(&plan.kernel);
    let precondition = precondition(kernel);
    let explanation = explanation::of(&plan);
    let params = quote!(__batch: &__cpu::Batch<'_>, __start: usize, __end: ::core::option::Option<usize>);
    let [bytes, shorts] = [8, 16].map(|bits: u32| format_ident!("Bits{}", bits.max(lane_bits)));
    let is_met = kernel.precondition().map(
        |_| quote!(let __precondition_is_met = Self::PRECONDITION.is_none_or(|__test| __test(__batch));),
    );
    quote! {
        #traits
        #precondition
        const EXPLANATION: &'static ::core::primitive::str = #explanation;
        type Bytes<__L: __cpu::Level> = __cpu::#bytes<__L>;
        type Shorts<__L: __cpu::Level> = __cpu::#shorts<__L>;

        #[inline(never)]
        fn lane(#params) -> __cpu::Progress {
            #is_met #lane
        }

        #[inline(always)]
        fn gang<__S: __cpu::Width, const __K: usize, const __FULL: bool>(__simd: __S, #params) -> __cpu::Progress {
            let __lanes = __cpu::Lanes::<__S, __K>::new(__simd);
            #gang
        }
    }
}

/// How the SIMD code runs each line, in words.
pub fn explain(kernel: &Kernel) -> String {
    explanation::of(&Plan::of(kernel, true))
}

/// The constant `PRECONDITION`, unless every launch meets it.
fn precondition(kernel: &Kernel) -> Option<TokenStream> {
    let strides = kernel.function().params_with(Purpose::LastStride).into_iter().map(|ParamId(position)| {
        let position = Literal::u32_unsuffixed(position);
        quote!(__batch.value::<::core::primitive::u32>(#position).get().0 == 1)
    });
    let tests = Vec::from_iter(strides.chain(kernel.precondition().map(indices_fit)));
    (!tests.is_empty()).then(|| {
        quote! {
            const PRECONDITION: ::core::option::Option<fn(&__cpu::Batch<'_>) -> ::core::primitive::bool> =
                ::core::option::Option::Some(|__batch| #(#tests)&&*);
        }
    })
}

/// A block that gives the result of the kernel's own precondition.
fn indices_fit(function: &Function) -> TokenStream {
    let body =
        Emitter::scalar(function, &Uniformity::one_lane(function), &Hoisted::default()).entered(quote!());
    let params = function.params().filter(|&(id, _)| {
        function
            .computes(|op| matches!(*op, Op::Len(param) | Op::Load(Place::Argument(param, _)) if param == id))
    });
    let params = params.map(|(id, _)| bind(function, id));
    let result = values::var_name(function.results[0]);
    quote!({
        #(#params)*
        let __cursor = __batch.cursor(0, ::core::option::Option::None, false);
        #body
        #result.0
    })
}

/// The body of the function for one scalar lane. If that `is_usual` for the kernel, it is worth a second, quicker copy.
fn lane(kernel: &Kernel, is_usual: bool) -> TokenStream {
    let phases::Phased { function, phases } =
        &phases::split(in_place::alias(settle::for_cpu(kernel.function())));
    let one_lane = Uniformity::one_lane(function);
    let none = Hoisted::default();
    let emitter = |hoisted| Emitter {
        phases: phases.clone(),
        knows_precondition: true,
        ..Emitter::scalar(function, &one_lane, hoisted)
    };
    let windows = (is_usual && function.threads.is_none())
        .then(|| Hoisted::windows(function, &Uniformity::of(function)));
    let first = windows.as_ref().and_then(|windows| tiles::in_windows(emitter(windows), kernel.has_loop()));
    tiles::one_by_one(emitter(&none), kernel.has_coordinates(), first)
}

/// The body of the function for SIMD levels.
fn gangs(Plan { kernel, scalar, axis, .. }: &Plan, by_rows: bool) -> (Traits, TokenStream) {
    /// A loop with more statements than this has work enough to overlap with two registers to a value.
    const SHORT_TRIP: usize = 60;
    let none = Hoisted::default();
    match axis {
        Axis::None => {
            let mut traits = Traits::of(scalar, &Uniformity::one_lane(scalar));
            (traits.lane_bits, traits.most_lanes) = (32, 1);
            (traits, quote!(Self::lane(__batch, __start, __end)))
        }
        Axis::Trips(function) => {
            let one_lane = Uniformity::one_lane(function);
            let loops = plan::loops_in_lanes(function, kernel.has_fast_math());
            let mut traits = Traits::of(function, &one_lane);
            traits.lane_bits =
                loops.values().map(|vector| lane_width::bits_in_loop(function, vector)).fold(8, u32::max);
            traits.trips =
                Some(if loops.values().all(|vector| vector.trip.len() <= SHORT_TRIP) { 4 } else { 2 });
            let emitter =
                Emitter { vector_loops: Some(&loops), ..Emitter::scalar(function, &one_lane, &none) };
            (traits, tiles::one_by_one(emitter, by_rows, None))
        }
        Axis::Threads(phases::Phased { function, phases }) => {
            let shapes = Uniformity::of(function);
            let emitter = Emitter { phases: phases.clone(), ..Emitter::wide(function, &shapes, &none) };
            (Traits::of(function, &shapes), tiles::one_by_one(emitter, by_rows, None))
        }
        Axis::Items(Gangs { function, shapes }) => {
            let traits = Traits::of(function, shapes);
            let overlaps = by_rows && !traits.diverges() && is_idempotent(function);
            (traits, tiles::in_gangs(function, shapes, by_rows, overlaps))
        }
        Axis::Interior { interior, general } => {
            let mut traits = Traits::of(&interior.function, &interior.shapes);
            traits.has_edges = true;
            (traits, tiles::by_spans(scalar, interior, general.as_deref(), by_rows))
        }
    }
}

/// The items of an `impl Function`, for code whose parameters are its captures, its caller and its buffers.
pub fn function_value(kernel: &Kernel) -> TokenStream {
    let function = &settle::for_cpu(kernel.function());
    let none = Hoisted::default();
    let one_lane = Uniformity::one_lane(function);
    let lane = Emitter { fuses: None, ..Emitter::scalar(function, &one_lane, &none) }.called();
    let function = &plan::for_gangs(function, &Uniformity::of(function));
    let uniformity = Uniformity::of(function);
    let traits = Traits::of(function, &uniformity).constant(kernel);
    let gang = Emitter { full: Some(false), ..Emitter::wide(function, &uniformity, &none) }.called();
    let captures = parts_type(&function.params[0].form);
    let [arguments, result] = calls::forms(&function.params[1]).map(parts_type);
    let (names, types): (Vec<_>, Vec<_>) =
        function.params().skip(2).map(|(id, buffer)| (param_name(id), parts_type(&buffer.form))).unzip();
    let positions = 0..names.len();
    let params =
        quote!((__p0, (#(#names,)*)): (__cpu::Value<Self::Captures>, Self::Slices<'_>), __tile: __cpu::Tile);
    quote! {
        type Captures = #captures;
        type Slices<'a> = (#(__cpu::Slice<'a, #types>,)*);
        type Arguments = #arguments;
        type Result = #result;
        #traits

        #[inline(always)]
        fn slices<'a>(__batch: &'a __cpu::Batch<'_>, __first: usize) -> Self::Slices<'a> {
            (#(__batch.slice(__first + #positions),)*)
        }

        #[inline(always)]
        fn lane<const __FUSES: bool>(#params, __passed1: __cpu::One<Self::Arguments>) -> __cpu::Called<__cpu::One<Self::Result>> {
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

/// Takes a parameter from `__batch`. There the buffers of the function values follow the kernel's own arguments, and the log follows those.
fn bind(function: &Function, id: ParamId) -> TokenStream {
    let own = function.params.len() - usize::from(!function.prints.is_empty());
    let earlier = function.params().take(id.index()).filter(|(_, param)| param.kind == ParamKind::Function);
    let earlier = earlier.map(|(id, _)| function_name(id));
    let after_buffers = quote!(#own #(+ #earlier::SOURCE.buffers.len())*);
    let position = if id.index() < own {
        Literal::u32_unsuffixed(id.0).into_token_stream()
    } else {
        after_buffers.clone()
    };
    let name = param_name(id);
    let param = &function[id];
    let accessor = match param.kind {
        ParamKind::Value => quote!(value),
        ParamKind::Item => quote!(items),
        ParamKind::ItemMut => quote!(items_mut),
        ParamKind::Slice => quote!(slice),
        ParamKind::SliceMut => quote!(slice_mut),
        ParamKind::Function | ParamKind::Caller => {
            let function = function_name(id);
            return quote! {
                let #name = (__batch.value::<#function::Captures>(#position), #function::slices(__batch, #after_buffers));
            };
        }
    };
    let ty = parts_type(&param.form);
    quote!(let #name = __batch.#accessor::<#ty>(#position);)
}

/// What a gang does when it cannot go on at full speed, before it has changed anything.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Escape {
    /// It has no way out, and takes the slow path.
    None,
    /// A full tile leaves the rest to the guarded body.
    Stop,
    /// It ends its span early.
    Shorten,
    /// It leaves the remaining trips to the scalar loop.
    Trips,
}

impl Escape {
    /// `reach` is the number of lanes that could have gone on.
    fn code(self, reach: TokenStream) -> Option<TokenStream> {
        Some(match self {
            Self::None => return None,
            Self::Stop => quote!(return __tile.stop();),
            Self::Shorten => quote!(__span = __at + #reach; continue 'tiles;),
            Self::Trips => quote!(break 'trips;),
        })
    }
}

struct Emitter<'a> {
    function: &'a Function,
    uniformity: &'a Uniformity,
    hoisted: &'a Hoisted,
    /// The loops whose trips run in lanes, where all else is scalar.
    vector_loops: Option<&'a SortedMap<Label, VectorLoop<'a>>>,
    /// The reads that are transposed in full tiles, each with its loop.
    row_walks: SortedMap<Value, Label>,
    /// The conditions that are never computed, since their checks test a run.
    strided_checks: HashSet<Value>,
    /// The values that are known to be no NaN.
    numbers: HashSet<Value>,
    /// Whether there is more than one lane.
    wide: bool,
    /// Whether the tile is full, unless `__FULL` says.
    full: Option<bool>,
    escape: Escape,
    /// Whether a store to a slice may have run, after which a tile cannot be given up and run again.
    committed: bool,
    /// Whether a contracted product is fused, as it is in the gangs beside this scalar code, unless `__FUSES` says.
    fuses: Option<bool>,
    /// Whether `__precondition_is_met` is in scope, if the kernel has one.
    knows_precondition: bool,
    regions: u32,
    /// The labels at which the lanes that arrive have to be collected.
    collecting: HashSet<Label>,
    /// The labels of the blocks that are run for each thread of a block kernel.
    phases: HashSet<Label>,
}

impl<'a> Emitter<'a> {
    fn scalar(function: &'a Function, uniformity: &'a Uniformity, hoisted: &'a Hoisted) -> Self {
        Self {
            function,
            uniformity,
            hoisted,
            vector_loops: None,
            strided_checks: HashSet::new(),
            numbers: HashSet::new(),
            row_walks: SortedMap::new(),
            wide: false,
            full: None,
            escape: Escape::None,
            committed: false,
            fuses: Some(false),
            knows_precondition: false,
            regions: 0,
            collecting: HashSet::new(),
            phases: HashSet::new(),
        }
    }

    fn wide(function: &'a Function, uniformity: &'a Uniformity, hoisted: &'a Hoisted) -> Self {
        let row_walks = if uniformity.lanes_are_items() {
            inductions::row_walks(function, uniformity)
        } else {
            SortedMap::new()
        };
        let strided_checks = lane_width::strided_checks(function, uniformity);
        Self { wide: true, row_walks, strided_checks, ..Self::scalar(function, uniformity, hoisted) }
    }

    /// One expression for full tiles, and another for the rest.
    fn if_full(&self, full: TokenStream, guarded: TokenStream) -> TokenStream {
        match self.full {
            Some(true) => full,
            Some(false) => guarded,
            None => quote!(if const { __FULL } { #full } else { #guarded }),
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
        let vars: SortedSet<Var> = used.chain(self.function.results.iter().copied()).collect();
        let vars: TokenStream = vars.into_iter().map(|var| self.declare(var)).collect();
        let region = self.region();
        let body = self.body(&self.function.body, &region);
        let Region { mask, .. } = region;
        let entry = self.wide.then(|| quote!(let mut #mask = #lanes;));
        quote!(#entry #vars #body)
    }
}

fn param_name(param: ParamId) -> Ident {
    format_ident!("__p{}", param.0)
}
