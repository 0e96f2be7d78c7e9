//! Spells out Rust's meaning in the operations that GPUs agree on.
//!
//! Afterwards no value has 8 or 16 bits, and no item asks for its `x`, `y` or `z` unless the dispatch gives them. Neither a
//! float's nor a signed integer's remainder is left, and a conversion from a float is only trusted
//! where the target defines it as Rust does.

use super::{
    barrier_tail, deferred_faults, faulted_threads, float_atomics, float_remainder, halves, polling,
};
use crate::ir::{Prim::*, Scalar::*, *};
use crate::passes::settle::Settle;
use crate::passes::unroll::Limits;
use crate::passes::{optimize, write_out_loops};

/// What the lowered function is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// NVIDIA's PTX.
    Ptx {
        /// Whether the entry point tells an item its `x`, `y` and `z`.
        has_coordinates: bool,
        /// Whether an instruction rounds to `bf16`.
        has_bf16: bool,
    },
    /// WGSL and SPIR-V.
    Shader {
        /// Whether the kernel leaves its arithmetic to the driver.
        fast_math: bool,
        /// Whether the entry point tells an item its `x`, `y` and `z`.
        has_coordinates: bool,
    },
}

/// Lowers a finalized function. `lanes` is how many threads can shuffle, unless only the GPU knows.
///
/// If the result has results, they are its fault: see `deferred_faults`.
pub fn lower(
    function: &Function,
    mut target: Target,
    lanes: Option<u32>,
    matrix_units: Option<MatrixUnits>,
) -> Function {
    let keeps_opaque = matches!(target, Target::Shader { fast_math: true, .. });
    let settled =
        Settle { on_gpu: true, fuses: target.is_ptx(), keeps_opaque, lanes, matrix_units }.run(function);
    let mut limits = if target.is_ptx() { Limits::PTX } else { Limits::GPU };
    if settled.computes(|op| matches!(op, Op::Matrix(..))) {
        limits = limits.for_tiles();
    }
    let mut function = super::fault_values::split(write_out_loops(settled, limits));
    if !target.is_ptx() && deferred_faults::suits(&function) {
        function = deferred_faults::defer(&function);
    } else if !function.sites.is_empty() {
        // In PTX a thread may exit while others wait at a barrier, but its warp's `mma` would then be undefined.
        let exiting = target.is_ptx().then(|| polling::poll(function.clone(), false));
        function = match exiting.filter(|exiting| !may_exit_before_mma(exiting)) {
            Some(exiting) => exiting,
            None if function.threads.is_some() => {
                polling::poll(faulted_threads::keep_running(&function), true)
            }
            None => polling::poll(function, false),
        };
    }
    if target.is_ptx() {
        function = Cleared.rewrite(&function);
    }
    let function = optimize(target.rewrite(&function));
    if target.is_ptx() { function } else { barrier_tail::separate(function) }
}

fn may_exit_before_mma(function: &Function) -> bool {
    let is_check = |stmt: &Stmt| matches!(stmt, Stmt::Check { .. });
    let is_mma =
        |stmt: &Stmt| matches!(stmt, Stmt::Let(value) if matches!(function[*value].op, Op::Matrix(..)));
    let mut has_checked = false;
    let mut may_exit = false;
    walk(&function.body, &mut |stmt| {
        has_checked |= is_check(stmt) || matches!(stmt, Stmt::Loop(_, body) if contains(body, &is_check));
        may_exit |= has_checked && is_mma(stmt);
    });
    may_exit
}

/// Starts variables as zeros, as a shader's are. A select may read one that only its other side's path has set.
struct Cleared;

impl Rewrite for Cleared {
    fn function(&mut self, rebuild: &mut Rebuild<'_>) {
        faulted_threads::clear_variables(rebuild);
        rebuild.body(self, &rebuild.old.body);
    }

    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        rebuild.copy(self, stmt);
    }
}

impl Rewrite for Target {
    fn retype(ty: Scalar) -> Scalar {
        ty.promoted()
    }

    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let Stmt::Let(value) = *stmt else { return rebuild.copy(self, stmt) };
        let Definition { op, ty, .. } = &rebuild.old[value];
        let new = match op {
            Op::Thread(query @ (Query::X | Query::Y | Query::Z))
                if !matches!(
                    self,
                    Self::Shader { has_coordinates: true, .. } | Self::Ptx { has_coordinates: true, .. }
                ) =>
            {
                coordinate(rebuild.new, *query)
            }
            Op::Atomic(Atomic::AddFloat, place, operands) => {
                let place = rebuild.place(*place);
                let addend = rebuild.value(operands[0]);
                float_atomics::add(rebuild.new, *self, place, addend)
            }
            Op::Apply(prim, operands)
                if !matches!(prim, Select | Shuffle | Agreed)
                    && (ty.is_half() || rebuild.old[operands[0]].ty.is_half()) =>
            {
                let from = rebuild.old[operands[0]].ty;
                let operand = rebuild.value(operands[0]);
                match prim {
                    Cast if from == F16 && self.is_ptx() => {
                        rebuild.new.value(Op::Apply(WidenHalf, vec![operand]), F32)
                    }
                    Cast if *ty == F16 && self.is_ptx() => {
                        rebuild.new.value(Op::Apply(NarrowHalf, vec![operand]), U32)
                    }
                    Cast if *ty == BF16 && matches!(self, Self::Ptx { has_bf16: true, .. }) => {
                        rebuild.new.value(Op::Apply(NarrowBf16, vec![operand]), U32)
                    }
                    Cast if from.is_half() => halves::widen(rebuild.new, from, operand),
                    Cast => halves::narrow(rebuild.new, *ty, operand),
                    _ => operand,
                }
            }
            Op::Apply(prim, operands) => {
                let operands = rebuild.values(operands);
                self.apply(rebuild.new, *prim, operands, *ty)
            }
            _ => return rebuild.copy(self, stmt),
        };
        rebuild.define(value, new);
    }
}

impl Target {
    pub(super) fn is_ptx(self) -> bool {
        matches!(self, Self::Ptx { .. })
    }

    fn apply(self, new: &mut Builder, prim: Prim, operands: Vec<Value>, ty: Scalar) -> Value {
        let from = new.ty(operands[0]);
        let shader = !self.is_ptx();
        match (prim, &operands[..]) {
            (Cast, &[a]) if from.is_float() && ty.is_integer() => self.saturate(new, a, ty),
            (Rem, &[a, b]) if from.is_float() => float_remainder::expand(new, a, b),
            (Div, &[a, b]) if from == F32 && matches!(self, Self::Shader { fast_math: false, .. }) => {
                divide(new, a, b)
            }
            (Rem, &[a, b]) if from.is_signed() => {
                let quotient = new.apply(Div, [a, b]);
                let whole = new.apply(Mul, [quotient, b]);
                new.apply(Sub, [a, whole])
            }
            (Agreed, &[a]) if !shader => a,
            (Shuffle, &[lane, a]) if ty.bits() == 64 => shuffle_words(new, lane, a),
            (RoundTiesEven, &[a]) if shader && from == F64 => round_ties_even(new, a),
            (Trunc, &[a]) if shader && from == F64 => truncate(new, a),
            (MulHigh, &[a, b]) if shader => high_product(new, a, b),
            (Min | Max, &[a, b]) if shader && from.is_float() => {
                let a_is_nan = new.apply(IsNan, [a]);
                let b_is_nan = new.apply(IsNan, [b]);
                let chosen = new.apply(prim, [a, b]);
                let chosen = new.apply(Select, [b_is_nan, a, chosen]);
                new.apply(Select, [a_is_nan, b, chosen])
            }
            (Eq | Ne | Le, &[a, b]) if shader && from.is_float() && a == b => {
                let is_nan = new.apply(IsNan, [a]);
                if prim == Ne { is_nan } else { new.apply(Not, [is_nan]) }
            }
            (Ne, &[a, b]) if shader => {
                let equal = new.apply(Eq, [a, b]);
                new.apply(Not, [equal])
            }
            _ => {
                let result = new.value(Op::Apply(prim, operands), ty.promoted());
                if matches!(prim, Not | Abs | Cast | Add | Sub | Mul | Shl) {
                    wrap(new, result, ty)
                } else {
                    result
                }
            }
        }
    }

    /// `a as ty`, from a float to an integer.
    fn saturate(self, new: &mut Builder, a: Value, ty: Scalar) -> Value {
        let from = new.ty(a);
        let register = ty.promoted();
        let mut result = new.cast(a, register);
        if !self.is_ptx() {
            let floor = new.int(from, ty.min());
            let ceiling = new.int(from, ty.max() + 1);
            let below = new.apply(Le, [a, floor]);
            let above = new.apply(Le, [ceiling, a]);
            let least = new.int(register, ty.min());
            let greatest = new.int(register, ty.max());
            result = new.apply(Select, [below, least, result]);
            result = new.apply(Select, [above, greatest, result]);
        } else if ty != register {
            result = new.apply_int(Min, result, ty.max());
            result = new.apply_int(Max, result, ty.min());
        }
        if !self.is_ptx() || from == F64 || ty.bits() == 64 {
            let is_nan = new.apply(IsNan, [a]);
            let zero = new.int(register, 0);
            result = new.apply(Select, [is_nan, zero, result]);
        }
        result
    }
}

/// A GPU may multiply by the divisor's reciprocal, and flush that to zero if it is subnormal. So above 2¹²⁶, for which
/// Vulkan and WGSL promise nothing, both operands are made smaller.
fn divide(new: &mut Builder, a: Value, b: Value) -> Value {
    let bits = new.bitcast(b, U32);
    let magnitude = new.apply_int(And, bits, I32.max());
    let is_moderate = new.apply_int(Le, magnitude, f32::MIN_POSITIVE.recip().to_bits().into());
    let quarter = new.constant(Const::from_float(F32, 0.25));
    let scaled = [a, b].map(|operand| {
        let smaller = new.apply(Mul, [operand, quarter]);
        new.apply(Select, [is_moderate, operand, smaller])
    });
    new.apply(Div, scaled)
}

/// Shuffles a 64-bit value as its two words.
fn shuffle_words(new: &mut Builder, lane: Value, value: Value) -> Value {
    let ty = new.ty(value);
    let bits = if ty.is_float() { new.bitcast(value, U64) } else { new.cast(value, U64) };
    let words = [0, 32].map(|shift| {
        let lowered = new.apply_int(Shr, bits, shift);
        let word = new.cast(lowered, U32);
        let shuffled = new.apply(Shuffle, [lane, word]);
        let widened = new.cast(shuffled, U64);
        new.apply_int(Shl, widened, shift)
    });
    let bits = new.apply(Or, words);
    if ty.is_float() { new.bitcast(bits, ty) } else { new.cast(bits, ty) }
}

/// Brings a promoted value back into the range of `ty`.
fn wrap(new: &mut Builder, value: Value, ty: Scalar) -> Value {
    if ty == ty.promoted() {
        value
    } else if ty.is_signed() {
        let spare = i128::from(32 - ty.bits());
        let raised = new.apply_int(Shl, value, spare);
        new.apply_int(Shr, raised, spare)
    } else {
        new.apply_int(And, value, ty.max())
    }
}

fn coordinate(new: &mut Builder, query: Query) -> Value {
    let [index, width, height] =
        [Query::Index, Query::Width, Query::Height].map(|q| new.value(Op::Thread(q), U32));
    if query == Query::X {
        return new.apply(Rem, [index, width]);
    }
    let row = new.apply(Div, [index, width]);
    new.apply(if query == Query::Y { Rem } else { Div }, [row, height])
}

/// From `floor`, since lavapipe's own `trunc` leaves a large `f64` as it is.
fn truncate(new: &mut Builder, a: Value) -> Value {
    let negative = new.apply_int(Lt, a, 0);
    let magnitude = new.apply(Abs, [a]);
    let down = new.apply(Floor, [a]);
    let whole = new.apply(Floor, [magnitude]);
    let up = new.apply(Neg, [whole]);
    new.apply(Select, [negative, up, down])
}

/// From `trunc`, since lavapipe's own rounding of an `f64` takes 1.5 to 1.
fn round_ties_even(new: &mut Builder, a: Value) -> Value {
    let half = new.constant(Const::from_float(F64, 0.5));
    let split = |new: &mut Builder, x: Value| {
        let whole = truncate(new, x);
        let fraction = new.apply(Sub, [x, whole]);
        (whole, new.apply(Abs, [fraction]))
    };
    let (whole, distance) = split(new, a);
    let halved = new.apply(Mul, [whole, half]);
    let parity = split(new, halved).1;
    let odd = new.apply(Eq, [parity, half]);
    let tied = new.apply(Eq, [distance, half]);
    let beyond = new.apply(Lt, [half, distance]);
    let odd_tie = new.apply(And, [odd, tied]);
    let negative = new.apply_int(Lt, a, 0);
    let down = new.int(F64, -1);
    let up = new.int(F64, 1);
    let step = new.apply(Select, [negative, down, up]);
    let moves = new.apply(Or, [beyond, odd_tie]);
    let next = new.apply(Add, [whole, step]);
    new.apply(Select, [moves, next, whole])
}

/// The upper half of a 32-bit product, from 16-bit pieces.
fn high_product(new: &mut Builder, a: Value, b: Value) -> Value {
    let halves = |new: &mut Builder, x| (new.apply_int(And, x, 0xffff), new.apply_int(Shr, x, 16));
    let mul_add = |new: &mut Builder, x, y, z| {
        let product = new.apply(Mul, [x, y]);
        new.apply(Add, [product, z])
    };
    let (a_low, a_high) = halves(new, a);
    let (b_low, b_high) = halves(new, b);
    let lowest = new.apply(Mul, [a_low, b_low]);
    let carry = halves(new, lowest).1;
    let first = mul_add(new, a_high, b_low, carry);
    let (first_low, first_high) = halves(new, first);
    let second = mul_add(new, a_low, b_high, first_low);
    let carry = halves(new, second).1;
    let high = mul_add(new, a_high, b_high, first_high);
    new.apply(Add, [high, carry])
}
