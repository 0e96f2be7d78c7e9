//! A function that is ready for the back ends, and what a launch needs to know about it.

use crate::ir::*;
use crate::sorted::SortedMap;
#[cfg(feature = "generate")]
use crate::{Guard, passes};
use nanoserde::{DeBin, SerBin};

/// The tile shape that a kernel's author asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Tuning {
    /// Threads in a block.
    pub block: Option<Count>,
    /// Items for each thread.
    pub items: Option<Count>,
}

/// The optional GPU features that a kernel uses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    /// `f64`.
    pub f64: bool,
    /// `i64` or `u64`.
    pub int64: bool,
    /// Atomic operations on those.
    pub int64_atomics: bool,
}

/// A verified function in the form that [`passes::finalize`] gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    function: Function,
    precondition: Option<Precondition>,
    tuning: Tuning,
    fast_math: bool,
    /// Whether it has been changed to suit some launches.
    is_specialised: bool,
}

impl Kernel {
    /// Finalizes a function from the front end. An error is a bug in the compiler.
    #[cfg(feature = "generate")]
    pub fn new(function: Function, tuning: Tuning, fast_math: bool) -> Result<Self, String> {
        function.verify()?;
        let (function, precondition) = passes::finalize(function);
        function.verify()?;
        if function.threads.is_some_and(|threads| threads != Count::Fixed(1))
            && passes::convergence::Convergence::of(&function).stray.is_some()
        {
            return Err(format!("a barrier has moved under a condition in\n{function}"));
        }
        Ok(Self { function, precondition, tuning, fast_math, is_specialised: false })
    }

    /// The finalized function.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// A function of the launch's extent, lengths and by-value arguments. If its one result is true, no `WideIndex` check fails.
    pub fn precondition(&self) -> Option<&Function> {
        self.precondition.as_ref().map(|precondition| &precondition.test)
    }

    /// Whether it has a precondition, and a launch on a GPU meets it. `input` gives the bits of a length, an extent, or the part
    /// of an argument at an offset.
    pub fn meets_precondition(&self, input: impl Fn(&Op, u32) -> u64) -> bool {
        self.precondition.as_ref().is_some_and(|precondition| precondition.is_met(input))
    }

    /// The kernel for launches that meet the precondition. It has the same fault sites.
    #[cfg(feature = "generate")]
    pub fn assuming_precondition(&self) -> Self {
        match &self.precondition {
            Some(met) => self.specialised(passes::finalize_assuming(met, &self.function)),
            None => self.clone(),
        }
    }

    /// The kernel for launches in which the last stride of each view is one.
    #[cfg(feature = "syntax")]
    pub(crate) fn with_unit_strides(self) -> Self {
        match &self.function.params_with(Purpose::LastStride)[..] {
            [] => self,
            strides => self.specialised(passes::with_unit_strides(&self.function, strides)),
        }
    }

    #[cfg(feature = "generate")]
    fn specialised(&self, function: Function) -> Self {
        Self { function, precondition: None, is_specialised: true, ..*self }
    }

    /// Whether it has been changed to suit some launches, so that code which was written for all does not stand for it.
    pub fn is_specialised(&self) -> bool {
        self.is_specialised
    }

    /// The kernel with its dot products of bytes written out, if it has any.
    #[cfg(feature = "generate")]
    pub(crate) fn without_byte_dots(&self) -> Option<Self> {
        passes::gpu::byte_dots::expand(&self.function).map(|function| self.with_same_tile(function))
    }

    /// The same kernel for a GPU, with a last parameter, `guard: &[u32]`, whose first element says which items run.
    ///
    /// That element is read with no check. The fault sites and the tile stay as they are, and an item that does not run
    /// writes nothing.
    #[cfg(feature = "generate")]
    pub fn guarded(&self, guard: Guard) -> Self {
        self.with_same_tile(passes::gpu::guarding::guard(&self.function, guard))
    }

    /// The same kernel for a GPU that runs only a box of a launch, and holds only a window on some slices. It has a
    /// [last parameter](passes::gpu::placement) that says where those are. The fault sites and the tile stay as they are.
    #[cfg(feature = "generate")]
    pub fn placed(&self, windows: &[ParamId]) -> Self {
        self.with_same_tile(passes::gpu::placement::place(&self.function, windows))
    }

    #[cfg(feature = "generate")]
    fn with_same_tile(&self, function: Function) -> Self {
        let tuning = Tuning { items: Some(Count::Fixed(self.items_per_thread().into())), ..self.tuning };
        Self { tuning, ..self.specialised(function) }
    }

    /// How many items each thread of a GPU runs.
    pub fn items_per_thread(&self) -> u32 {
        /// Kernels up to this size wait mostly for memory, and gain from several loads in flight.
        const STREAMING_SIZE: usize = 48;
        match self.tuning.items {
            _ if self.function.threads.is_some() => 1,
            Some(Count::Fixed(items)) => items as u32,
            _ if !self.has_loop() && self.size() <= STREAMING_SIZE => 4,
            _ => 1,
        }
    }

    /// The tile shape that its author asked for.
    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// Whether all of it has `fast_math`, and not only some of what it calls.
    pub fn has_fast_math(&self) -> bool {
        self.fast_math
    }

    /// Whether any item could fault.
    pub fn can_fault(&self) -> bool {
        !self.function.sites.is_empty()
    }

    /// How many scalars a thread's own arrays hold, those of generic length aside.
    pub fn cells(&self) -> u64 {
        let arrays = self.function.arrays.iter().filter(|array| array.is_private());
        arrays.filter_map(Array::cells).fold(0, u64::saturating_add)
    }

    /// The shared memory that a GPU needs for it. Narrow numbers take a word each, and each array whole 16 bytes.
    pub fn shared_bytes(&self) -> u64 {
        let arrays = self.function.arrays.iter().filter(|array| array.shared);
        let bytes =
            arrays.map(|array| array.cells().unwrap_or(0).max(1) * u64::from(array.ty.promoted().bytes()));
        // One thread tells the others of a fault through a cell of their own.
        let flag = (self.function.threads.is_some() && self.can_fault()).then_some(4);
        // Cooperative matrices pass through half as much again as the cells of the plain arithmetic.
        let stage = self.function.threads.filter(|_| self.multiplies_tiles(|_| true));
        let stage = stage.map(|threads| if let Count::Fixed(threads) = threads { 16 * threads } else { 0 });
        bytes.chain(flag).chain(stage).map(|bytes| bytes.next_multiple_of(16)).sum()
    }

    /// Whether it has an operation on tiles that passes a test.
    pub fn multiplies_tiles(&self, test: impl Fn(MatrixOp) -> bool) -> bool {
        self.function.computes(|op| matches!(op, Op::Matrix(operation, ..) if test(*operation)))
    }

    /// Whether it has a loop, so that an item's cost is unknown.
    pub fn has_loop(&self) -> bool {
        contains(&self.function.body, &|stmt| matches!(stmt, Stmt::Loop(..)))
    }

    /// Whether it reads a constant array at an index that is not known.
    pub fn has_table(&self) -> bool {
        let function = &self.function;
        function.computes(
            |op| matches!(op, Op::Load(Place::Cell(array, _)) if !function[*array].table.is_empty()),
        )
    }

    /// How many statements it has: a rough measure of an item's cost, loops aside.
    pub fn size(&self) -> usize {
        let mut size = 0;
        walk(&self.function.body, &mut |_| size += 1);
        size
    }

    /// Whether it asks `Thread` one of these.
    pub fn asks(&self, queries: &[Query]) -> bool {
        self.function.computes(|op| matches!(op, Op::Thread(query) if queries.contains(query)))
    }

    /// Whether its items ask for their `x`, `y` or `z`.
    pub fn has_coordinates(&self) -> bool {
        self.asks(&[Query::X, Query::Y, Query::Z])
    }

    /// Whether its results can depend on what this buffer held before the launch.
    pub fn reads(&self, param: ParamId) -> bool {
        let function = &self.function;
        let lies_in_it = |place: Place| place.in_param().is_some_and(|(within, _)| within == param);
        function.computes(|op| matches!(op, Op::Load(place) | Op::Atomic(_, place, _) if lies_in_it(*place)))
            || (function[param].kind == ParamKind::ItemMut && !self.overwrites(param))
    }

    /// Whether every scalar of a `&mut T` is surely written.
    fn overwrites(&self, param: ParamId) -> bool {
        let stored = self.function.body.iter().filter_map(|stmt| match stmt {
            Stmt::Store(Place::Argument(to, part), _) if *to == param => {
                Some((self.function.constant(part.offset)?.bits, part.ty.bytes()))
            }
            _ => None,
        });
        let stored = SortedMap::from_iter(stored);
        match &self.function[param].form {
            Form::Scalar(_) => !stored.is_empty(),
            form => !form.is_generic() && stored.values().sum::<u32>() == form.bytes() - form.padding(),
        }
    }

    /// The optional GPU features that it uses.
    pub fn needs(&self) -> Needs {
        let function = &self.function;
        let holds = |form: &Form, ty: Scalar| form.has(&|part| *part == Form::Scalar(ty));
        let uses = |ty: Scalar| {
            let involves =
                |stmt: &Stmt| stmt.operands(function).into_iter().any(|value| function[value].ty == ty);
            function.params.iter().any(|param| holds(&param.form, ty)) || contains(&function.body, &involves)
        };
        // Shaders get at these `f64`s by way of their bits.
        let by_bits =
            function.params.iter().any(|Param { kind, form, .. }| {
                kind.is_buffer() && holds(form, Scalar::F64) && form.sole_type().is_none()
            }) || function.arrays.iter().any(|array| array.ty == Scalar::F64 && !array.table.is_empty());
        let is_f64 = |value: &Value| function[*value].ty == Scalar::F64;
        let quotes_f64 =
            |stmt: &Stmt| matches!(stmt, Stmt::Check { quoted, .. } if quoted.iter().any(is_f64));
        let by_bits = by_bits || contains(&function.body, &quotes_f64);
        let int64_atomics = function.has_atomic(|place| function.place_type(place).bits() == 64);
        Needs {
            f64: uses(Scalar::F64),
            int64: by_bits || int64_atomics || uses(Scalar::I64) || uses(Scalar::U64),
            int64_atomics,
        }
    }
}
