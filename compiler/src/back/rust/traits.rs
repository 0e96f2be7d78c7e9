//! The constant `TRAITS`: what the runtime needs to know to pick a tile's shape.

use super::{elements, function_name, generic_name, rust_type, types};
use crate::Kernel;
use crate::ir::*;
use crate::passes::cpu::uniformity::Uniformity;
use crate::passes::cpu::{lane_width, register_pressure};
use crate::sorted::SortedSet;
use proc_macro2::TokenStream;
use quote::quote;

/// What depends on the way that a kernel is run.
pub(super) struct Traits {
    pub lane_bits: u32,
    /// The registers that it keeps busy if its generic types take one each, and two.
    registers: [usize; 2],
    pub most_lanes: usize,
    diverges: bool,
    pub mostly_gathers: bool,
    pub has_edges: bool,
    /// The registers to a value, if the lanes are trips of a loop.
    pub trips: Option<u64>,
}

impl Traits {
    pub fn of(function: &Function, uniformity: &Uniformity) -> Self {
        let parts = |stmt: &Stmt| matches!(stmt, Stmt::Break(label) if uniformity.diverges(*label));
        Self {
            lane_bits: lane_width::bits(function, uniformity),
            registers: [1, 2].map(|width| register_pressure::registers(function, uniformity, width)),
            most_lanes: uniformity.most_lanes() as usize,
            diverges: contains(
                &function.body,
                &|stmt| matches!(stmt, Stmt::Loop(_, body) if contains(body, &parts)),
            ),
            mostly_gathers: false,
            has_edges: false,
            trips: None,
        }
    }

    /// Whether lanes can leave one of its loops at different times.
    pub fn diverges(&self) -> bool {
        self.diverges
    }

    /// The constant, which takes in the generic types and the function values.
    pub fn constant(&self, kernel: &Kernel) -> TokenStream {
        let Self {
            lane_bits,
            registers: [narrow, wide],
            most_lanes,
            diverges,
            mostly_gathers,
            has_edges,
            trips,
        } = *self;
        let function = kernel.function();
        let tuning = kernel.tuning();
        let has_loop = kernel.has_loop();
        let generics: SortedSet<u8> = (function.values.iter())
            .filter_map(
                |value| if let Scalar::Generic(position, _) = value.ty { Some(position) } else { None },
            )
            .collect();
        let generics = Vec::from_iter(generics.into_iter().map(generic_name));
        // Beside a loop, the shuffles before and after it do not matter.
        let shuffling = if has_loop { 0 } else { elements::registers(function) };
        // An array has to stay in the cache, which it may not with several registers to each scalar.
        let registers = narrow + shuffling + kernel.cells() as usize / 8;
        let growth = wide - narrow;
        let [items, threads] = [trips.map(Count::Fixed).or(tuning.items), function.threads]
            .map(|count| types::length(count.unwrap_or(Count::Fixed(0))));
        let [block, each] =
            [tuning.block, tuning.items].map(|count| types::length(count.unwrap_or(Count::Fixed(1))));
        let size = kernel.size();
        let by_rows = kernel.has_coordinates();
        let lanes_are_trips = trips.is_some();
        let own_arrays = function.arrays.iter().filter(|array| array.is_private());
        let (cell_types, cell_counts): (Vec<_>, Vec<_>) =
            own_arrays.map(|array| (rust_type(array.ty), types::cells(array))).unzip();
        let shared = function.arrays.iter().filter(|array| array.shared && array.cells().is_none());
        let shared_counts = shared.map(types::cells);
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
                    most_lanes: #most_lanes,
                    items: #items,
                    threads: #threads,
                    size: #size,
                    has_loop: #has_loop,
                    diverges: #diverges,
                    mostly_gathers: #mostly_gathers,
                    by_rows: #by_rows,
                    has_edges: #has_edges,
                    lanes_are_trips: #lanes_are_trips,
                }
                    .with_tile(#block, #each)
                    #(.with_array::<#cell_types>(#cell_counts))*
                    #(.with_shared(#shared_counts))*
                    #(.holding::<#generics>())*
                    .widened(#growth, &[#(::core::mem::size_of::<#generics>()),*])
                    #(.calling(#functions::TRAITS))*;
        }
    }
}
