//! Settles what the IR leaves to the kind of device.

use super::optimize;
use crate::ir::{Prim::*, Scalar::*, *};

/// The function as the CPU runs it.
pub fn for_cpu(function: &Function) -> Function {
    Settle { on_gpu: false, fuses: true, keeps_opaque: false, lanes: Some(1), matrix_units: None }
        .run(function)
}

pub(super) struct Settle {
    pub on_gpu: bool,
    /// Whether `mul_add` is sure to round only once. A shader's is not.
    pub fuses: bool,
    /// Whether a driver could rearrange any step that is not marked.
    pub keeps_opaque: bool,
    /// How many threads can shuffle, unless only the GPU knows.
    pub lanes: Option<u32>,
    pub matrix_units: Option<MatrixUnits>,
}

impl Settle {
    pub fn run(mut self, function: &Function) -> Function {
        let is_open = |op: &Op| {
            matches!(
                op,
                Op::Known(Known::OnGpu | Known::Has(_))
                    | Op::Apply(Opaque | Residual, _)
                    | Op::Thread(Query::Lanes)
            )
        };
        if function.computes(is_open) { optimize(self.rewrite(function)) } else { function.clone() }
    }

    /// `a * b + c`, as the rounded product plus `c`, and then the product's error. Dekker's method finds that error from halves of
    /// the significands, whose products need no rounding. The first sum cancels and so is exact, which gives a fused operation's bits.
    fn residual_from_halves(&self, new: &mut Builder, [a, b, c]: [Value; 3]) -> Value {
        let ty = new.ty(a);
        let low_bits = if ty == F32 { 12 } else { 27 };
        let as_written = |new: &mut Builder, x| if self.keeps_opaque { new.apply(Opaque, [x]) } else { x };
        let [[a_high, a_low], [b_high, b_low]] = [a, b].map(|whole| {
            let word = ty.with_sign(false);
            let bits = new.bitcast(whole, word);
            let kept = new.apply_int(And, bits, word.max() >> low_bits << low_bits);
            let high = new.bitcast(kept, ty);
            let low = new.apply(Sub, [whole, high]);
            [high, as_written(new, low)]
        });
        let terms = [[a_high, b_high], [a_high, b_low], [a_low, b_high], [a_low, b_low]];
        let product = new.apply(Mul, [a, b]);
        let product = as_written(new, product);
        let negated = new.apply(Neg, [product]);
        let error = terms.into_iter().fold(negated, |sum, [x, y]| {
            let sum = new.apply(MulAdd, [x, y, sum]);
            as_written(new, sum)
        });
        let cancelled = new.apply(Add, [product, c]);
        let cancelled = as_written(new, cancelled);
        new.apply(Add, [cancelled, error])
    }
}

impl Rewrite for Settle {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let Stmt::Let(value) = *stmt else { return rebuild.copy(self, stmt) };
        let new = match (&rebuild.old[value].op, self.lanes) {
            (Op::Known(Known::OnGpu), _) => rebuild.new.constant(self.on_gpu),
            (Op::Known(Known::Has(units)), _) => rebuild.new.constant(self.matrix_units == Some(*units)),
            (Op::Apply(Opaque, operands), _) if !self.keeps_opaque => rebuild.value(operands[0]),
            (Op::Apply(Residual, operands), _) => {
                let operands = [0, 1, 2].map(|i| rebuild.value(operands[i]));
                if self.fuses {
                    rebuild.new.apply(MulAdd, operands)
                } else {
                    self.residual_from_halves(rebuild.new, operands)
                }
            }
            (Op::Thread(Query::Lanes), Some(lanes)) => rebuild.new.int(U32, lanes.into()),
            _ => return rebuild.copy(self, stmt),
        };
        rebuild.define(value, new);
    }
}
