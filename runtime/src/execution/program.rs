//! A kernel as one GPU runs it, and the cache of those.

use super::compiling::untimed;
use super::pace::Cost;
use super::{Job, Opaque, Queue, Rules};
use crate::base::error;
use crate::base::lock;
use crate::code::Specialisation;
use crate::{Kernel, Result};
use std::sync::{Arc, Mutex, OnceLock};
use striate_compiler::Guard;
use striate_compiler::back::bindings::{Bindings, Workarounds, may_loop, shared_unit};
use striate_compiler::back::layout::{Layout, Patch, Tile};
use striate_compiler::back::vectors::{Alignment, OwnElements, has_vector_elements};
use striate_compiler::ir::{Function, MatrixOp, Param, ParamId, ParamKind, Query, Scalar};

/// The most versions of one kernel with other than the plain bindings that are kept.
const MOST_VARIANTS: usize = 32;

/// A kernel that one GPU can run.
pub(super) struct Program {
    pub kernel: &'static Kernel,
    pub compiled: striate_compiler::Kernel,
    /// One for each parameter.
    pub shapes: Vec<Shape>,
    pub tile: Tile,
    /// Whether an item's number in the launch matters to it.
    pub numbers_items: bool,
    /// The buffers on whose contents it depends that its loops end.
    pub steering: Vec<ParamId>,
    /// The bindings that most launches use: one for each buffer.
    pub plain: Bindings,
    /// Whether its items ask for their `x`, `y` or `z`.
    has_coordinates: bool,
    /// The buffers whose elements it moves in vectors of several items, if they are aligned alike.
    pub own_elements: Option<OwnElements>,
    /// Whether it has better code for buffers that are all aligned.
    pub gains_from_alignment: bool,
    /// For the plain bindings at each alignment: without a patch, and then with each.
    plain_code: [[OnceLock<Box<Code>>; 1 + Patch::SHAPES]; Alignment::COUNT],
    /// The longest unused first.
    variants: Mutex<Vec<Arc<Code>>>,
}

/// What planning a launch needs to know of a parameter.
pub(super) struct Shape {
    pub kind: ParamKind,
    /// The bytes in an element.
    pub size: usize,
    /// What the code takes the offset of its first element to be a multiple of.
    pub alignment: usize,
    /// Only buffers that agree in this can share a binding.
    pub unit: Scalar,
    /// Whether what it holds before a launch matters: it is read, or may not be written whole.
    pub keeps_contents: bool,
}

impl Shape {
    fn of(function: &Function, id: ParamId, keeps_contents: bool) -> Self {
        let Param { kind, form, .. } = &function[id];
        let size = form.bytes() as usize;
        // Views are aligned for each number in an element, but the narrow ones are moved a word at a time if they can be.
        let alignment = if size.is_multiple_of(4) { 4 } else { 1 };
        Self { kind: *kind, size, alignment, unit: shared_unit(function, id), keeps_contents }
    }
}

/// A kernel that a driver has compiled.
pub(crate) struct Code {
    pub bindings: Bindings,
    pub layout: Layout,
    /// The bytes in an element of each parameter.
    pub sizes: Vec<usize>,
    /// Whether each can be written.
    pub writes: Vec<bool>,
    /// As in its [`Program`].
    pub numbers_items: bool,
    pub(super) cost: Arc<Cost>,
    /// Whether an item's cost is unknown.
    pub has_loop: bool,
    pub has_record: bool,
    pub opaque: Opaque,
}

impl Queue {
    /// The program for a launch.
    pub(super) fn program_for(&self, job: &Job<'_, '_>, guard: Option<Guard>) -> Result<Arc<Program>> {
        let shared = self.shared_capacities(job);
        let general = Specialisation { shared, ..Default::default() };
        let program = self.program(job.kernel, &general)?;
        // The precondition is of the true count, which the host does not know if a buffer has it.
        let meets_precondition = guard != Some(Guard::Count)
            && program.compiled.meets_precondition(|op, offset| job.input(op, offset));
        let windows = job
            .visible_placement()
            .map(|placement| placement.windows.iter().map(|window| window.slice).collect());
        if meets_precondition || guard.is_some() || windows.is_some() {
            return self
                .program(job.kernel, &Specialisation { guard, meets_precondition, windows, ..general });
        }
        Ok(program)
    }

    /// Shared slices get spare room where the GPU has it, so that few lengths need code of their own.
    fn shared_capacities(&self, job: &Job<'_, '_>) -> Vec<u64> {
        let lengths = job.kernel.shared_lengths(|position| job.operands[position].value());
        if lengths.is_empty() {
            return lengths;
        }
        let roomy =
            lengths.iter().map(|len| len.next_multiple_of((len.next_power_of_two() / 8).max(64))).collect();
        let [exact, roomy] = [lengths, roomy].map(|shared| Specialisation { shared, ..Default::default() });
        let is_known = lock(&self.gpu.programs).contains_key(&(job.kernel.key(), exact.clone()));
        if !is_known && self.program(job.kernel, &roomy).is_ok() { roomy.shared } else { exact.shared }
    }

    /// Compiles a kernel as far as its IR, once for each specialisation.
    pub(super) fn program(&self, kernel: &'static Kernel, to: &Specialisation) -> Result<Arc<Program>> {
        let key = (kernel.key(), to.clone());
        if let Some(program) = lock(&self.gpu.programs).get(&key) {
            return Ok(program.clone());
        }
        // Other threads go on launching meanwhile. If two compile the same kernel, one result is kept.
        let program = untimed(self.timeline(), || {
            let compiled = kernel.specialised(to)?;
            self.require_support(&compiled)?;
            let mut workarounds =
                if may_loop(&compiled) { self.rules().workarounds } else { Workarounds::default() };
            workarounds.guards_loops = workarounds.guards_loops && self.cuts_loops()?;
            // Shuffles of 64-bit numbers are a further feature.
            let shuffles = compiled.asks(&[Query::Lanes]);
            let has_subgroups =
                self.rules().has_subgroups && !(shuffles && compiled.needs() != Default::default());
            let has_f16_tiles = compiled.multiplies_tiles(|_| true)
                && !compiled.multiplies_tiles(|operation| operation == MatrixOp::MmaBf16);
            let matrix_side = self.rules().matrix_side.filter(|_| has_subgroups && has_f16_tiles);
            let subgroups = has_subgroups && (shuffles || matrix_side.is_some());
            let mut plain = Bindings { workarounds, subgroups, matrix_side, ..Bindings::plain(&compiled) };
            plain.immediate = self.driver().layout(&compiled, &plain).bytes().next_multiple_of(8) as usize
                <= self.rules().immediate_bytes;
            Ok(Program::new(kernel, to.guard, compiled, plain, self.rules()))
        })?;
        Ok(lock(&self.gpu.programs).entry(key).or_insert(Arc::new(program)).clone())
    }

    /// The code for the plain bindings.
    pub(super) fn plain_code<'p>(
        &self,
        program: &'p Program,
        patch: Option<Patch>,
        alignment: Alignment,
    ) -> Result<&'p Code> {
        let kept = &program.plain_code[alignment.number()][patch.map_or(0, |patch| 1 + patch.number)];
        if let Some(code) = kept.get() {
            return Ok(code);
        }
        let code = self.compile(program, Bindings { patch, alignment, ..program.plain.clone() })?;
        Ok(kept.get_or_init(|| Box::new(code)))
    }

    /// The patch for a launch that is one dispatch, if it gains from one.
    pub(super) fn patch(program: &Program, dimensions: [usize; 3]) -> Option<Patch> {
        program.has_coordinates.then(|| Patch::fitting(program.tile, dimensions))?
    }

    /// The code for any others.
    pub(super) fn variant(&self, program: &Program, bindings: &Bindings) -> Result<Arc<Code>> {
        let mut variants = lock(&program.variants);
        let code = match variants.iter().rposition(|code| code.bindings == *bindings) {
            Some(known) => variants.remove(known),
            None => Arc::new(self.compile(program, bindings.clone())?),
        };
        if variants.len() == MOST_VARIANTS {
            variants.remove(0);
        }
        variants.push(code.clone());
        Ok(code)
    }

    fn compile(
        &self,
        Program { kernel, compiled, shapes, numbers_items, .. }: &Program,
        bindings: Bindings,
    ) -> Result<Code> {
        Ok(Code {
            opaque: untimed(self.timeline(), || self.driver().compile(kernel, compiled, &bindings))?,
            layout: self.driver().layout(compiled, &bindings),
            sizes: shapes.iter().map(|shape| shape.size).collect(),
            writes: shapes.iter().map(|shape| shape.kind.is_output()).collect(),
            numbers_items: *numbers_items,
            cost: Arc::default(),
            has_loop: compiled.has_loop(),
            has_record: bindings.has_record(compiled),
            bindings,
        })
    }

    /// No driver is relied on to look into the code that it is given.
    pub fn require_support(&self, compiled: &striate_compiler::Kernel) -> Result<()> {
        let name = &compiled.function().name;
        let device = self.name();
        let needs = compiled.needs();
        let limits = self.rules().limits;
        let features = [
            (needs.f64, limits.has_f64, "`f64`"),
            (needs.int64, limits.has_int64, "64-bit integers"),
            (needs.int64_atomics, limits.has_int64_atomics, "64-bit atomics"),
        ];
        if let Some((.., what)) = features.into_iter().find(|&(needed, present, _)| needed && !present) {
            return Err(error!(Unsupported, "kernel `{name}` needs {what}, which {device} lacks"));
        }
        let layout = self.driver().layout(compiled, &Bindings::plain(compiled));
        let amounts = [
            (layout.tile.block as usize, limits.max_block_threads, "threads in a block"),
            (compiled.shared_bytes() as usize, limits.max_shared_bytes, "bytes of shared memory"),
            (layout.bytes() as usize, self.rules().argument_bytes, "bytes of arguments"),
        ];
        match amounts.into_iter().find(|(needed, limit, _)| needed > limit) {
            Some((needed, limit, what)) => {
                Err(error!(Unsupported, "kernel `{name}` needs {needed} {what}, and {device} allows {limit}"))
            }
            None => Ok(()),
        }
    }
}

impl Program {
    pub fn new(
        kernel: &'static Kernel,
        guard: Option<Guard>,
        compiled: striate_compiler::Kernel,
        plain: Bindings,
        rules: &Rules,
    ) -> Self {
        let own_elements = match rules.runs_shaders {
            true => OwnElements::in_shader(&compiled),
            false => OwnElements::of(&compiled).filter(|own| own.width > 1),
        };
        let gains_from_alignment = !rules.runs_shaders
            || own_elements.is_some()
            || compiled.function().params().any(|(id, _)| has_vector_elements(compiled.function(), id));
        let is_counted = guard == Some(Guard::Count);
        let shape = |(id, param): (ParamId, &Param)| {
            let is_read = kernel.0.parameters.get(id.index()).is_none_or(|parameter| parameter.is_read);
            Shape::of(compiled.function(), id, is_read || is_counted || param.kind == ParamKind::SliceMut)
        };
        Self {
            kernel,
            shapes: compiled.function().params().map(shape).collect(),
            numbers_items: kernel.0.takes_thread || is_counted,
            tile: Tile::of(&compiled),
            #[cfg(feature = "compiler")]
            steering: striate_compiler::passes::trip_counts::steering(compiled.function()),
            #[cfg(not(feature = "compiler"))]
            steering: Vec::new(),
            plain,
            own_elements,
            gains_from_alignment,
            has_coordinates: compiled.has_coordinates(),
            compiled,
            plain_code: Default::default(),
            variants: Mutex::default(),
        }
    }
}
