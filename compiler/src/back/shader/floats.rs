//! Makes a driver do each operation on floats as it is written.
//!
//! A driver may regroup and fuse operations, and take every float to be finite and every zero to have no sign. WGSL has
//! no way to forbid that, and wgpu leaves Metal's fast math on. So each operand is *hidden*: it goes through a step that
//! changes nothing, since an argument is zero. The driver then sees one operation at a time, on unrelated numbers of which
//! it knows nothing, and can only leave it to the hardware.
//!
//! For an `f32` that step is an integer operation on its bits. WGSL has those of an `f64` only with 64-bit integers, which
//! a GPU may lack, so there it is a choice of another number that is never made.

use super::body::Expr;
use super::item::Item;
use crate::Kernel;
use crate::back::bindings::Bindings;
use crate::back::layout::Field;
use crate::ir::{Scalar::*, *};
use crate::sorted::SortedSet;
use naga::{BinaryOperator as Binary, Expression, Literal};
use std::collections::HashMap;

const SIGN: u32 = 1 << 31;

/// What holds a driver to Rust's arithmetic.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strictness {
    /// Nothing, since the kernel has `fast_math`.
    Relaxed,
    /// The decorations and execution modes of the SPIR-V.
    Declared,
    /// Hidden operands.
    Hidden,
}

impl Strictness {
    pub fn of(kernel: &Kernel, bindings: &Bindings) -> Self {
        if kernel.has_fast_math() {
            Self::Relaxed
        } else if bindings.float_controls.used_by(kernel).all(|(_, modes)| modes.preserves_specials) {
            Self::Declared
        } else {
            Self::Hidden
        }
    }

    /// How the float at this position among a primitive's operands is hidden, if it is.
    fn hiding(self, prim: Prim, position: usize) -> Option<Hiding> {
        match (self, prim) {
            (Self::Relaxed, _) | (_, Prim::Select | Prim::Shuffle | Prim::Agreed) => None,
            (Self::Hidden, Prim::Sub) if position == 1 => Some(Hiding::Subtrahend),
            // No declaration keeps a driver from merging two conversions, or from sharing a reciprocal.
            (Self::Hidden, _) | (Self::Declared, Prim::Cast | Prim::Div) => Some(Hiding::Usual),
            (Self::Declared, _) => None,
        }
    }
}

/// One of the ways to hide a float.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Hiding {
    Usual,
    /// For what is subtracted, so that `x - x` does not look like zero.
    Subtrahend,
}

/// The hidden forms of a function's floats. Each is computed beside its value, and so once for all its uses.
pub(super) struct Floats {
    strictness: Strictness,
    wanted: SortedSet<(Value, Hiding)>,
    hidden: HashMap<(Value, Hiding), Expr>,
}

impl Floats {
    pub fn of(function: &Function, strictness: Strictness) -> Self {
        let mut wanted = SortedSet::new();
        walk(&function.body, &mut |stmt| {
            let Stmt::Let(value) = *stmt else { return };
            let Some((prim, operands)) = function.applied(value) else { return };
            for (position, &operand) in operands.iter().enumerate() {
                let hiding = strictness.hiding(prim, position).filter(|_| function[operand].ty.is_float());
                wanted.extend(hiding.map(|hiding| (operand, hiding)));
            }
        });
        Self { strictness, wanted, hidden: HashMap::new() }
    }
}

impl Item<'_> {
    /// Adds the hidden forms that later operations want of a value that has just been computed.
    pub fn prepare_disguises(&mut self, value: Value, expr: Expr) {
        for hiding in [Hiding::Usual, Hiding::Subtrahend] {
            if self.floats.wanted.contains(&(value, hiding)) {
                let hidden = self.hidden_as(expr, self.function[value].ty, hiding);
                let prefix = if hiding == Hiding::Usual { "hidden" } else { "subtrahend" };
                self.out.name(hidden, format!("{prefix}{}", value.0));
                self.floats.hidden.insert((value, hiding), hidden);
            }
        }
    }

    /// The operands of a primitive, as the driver is to see them.
    pub fn arguments(&mut self, prim: Prim, operands: &[Value]) -> Vec<Expr> {
        let argument = |(position, &operand): (usize, &Value)| {
            let ty = self.function[operand].ty;
            let hiding = self.floats.strictness.hiding(prim, position).filter(|_| ty.is_float());
            let Some(hiding) = hiding else { return self.operand(operand) };
            let Some(constant) = self.function.constant(operand) else {
                return self.floats.hidden[&(operand, hiding)];
            };
            // A division by a literal would become a product. Any other constant is hidden once already.
            let needs_hiding =
                if self.is_literal(constant) { prim == Prim::Div } else { hiding == Hiding::Subtrahend };
            let constant = self.float_constant(constant);
            if needs_hiding { self.hidden_as(constant, ty, hiding) } else { constant }
        };
        operands.iter().enumerate().map(argument).collect()
    }

    /// What a primitive on floats gives, if the shader's own operation would not do.
    pub fn on_floats(&mut self, prim: Prim, operands: &[Value], args: &[Expr]) -> Option<Expr> {
        let ty = self.function[operands[0]].ty;
        let comparison = match (prim, self.floats.strictness) {
            (Prim::IsNan, _) => return Some(self.against_infinity(args[0], ty, Binary::Greater)),
            (Prim::Opaque, _) => return Some(self.hidden_as(args[0], ty, Hiding::Usual)),
            (Prim::Div, Strictness::Hidden | Strictness::Declared) => {
                return Some(self.divide(args[0], args[1], ty));
            }
            // As `0 - x`, which a driver may take it for, a negation would lose the sign of a zero.
            (Prim::Neg, Strictness::Hidden) if ty == F32 => {
                let bits = self.out.bitcast(args[0], U32);
                let negated = self.out.binary_word(Binary::ExclusiveOr, bits, SIGN);
                return Some(self.out.bitcast(negated, F32));
            }
            (Prim::Eq, Strictness::Hidden) => Binary::Equal,
            (Prim::Lt, Strictness::Hidden) => Binary::Less,
            (Prim::Le, Strictness::Hidden) => Binary::LessEqual,
            _ => return None,
        };
        // A driver may take `!(a < b)` for `a >= b`, so the bits say whether there is a NaN.
        let mut holds = self.out.binary(comparison, args[0], args[1]);
        for (&operand, &arg) in operands.iter().zip(args) {
            if self.function.constant(operand).is_none_or(|constant| constant.float().is_nan()) {
                let is_number = self.against_infinity(arg, ty, Binary::LessEqual);
                holds = self.out.binary(Binary::And, holds, is_number);
            }
        }
        Some(holds)
    }

    pub fn float_constant(&mut self, constant: Const) -> Expr {
        let double = constant.float();
        let single = constant.float() as f32;
        if self.is_literal(constant) {
            return self.out.literal(if constant.ty == F32 {
                Literal::F32(single)
            } else {
                Literal::F64(double)
            });
        }
        let zero = self.zero();
        let bits = if constant.ty == F32 { constant.bits as u32 } else { single.to_bits() };
        let bits = self.out.binary_word(Binary::Add, zero, bits);
        let single = self.out.bitcast(bits, F32);
        if constant.ty == F32 { single } else { self.convert(single, F64) }
    }

    /// Shader compilers refuse or misread the extreme numbers, and drop a sum or a product with zero.
    fn is_literal(&self, constant: Const) -> bool {
        let float = constant.float();
        match constant.ty {
            _ if constant.bits == 0 => self.floats.strictness == Strictness::Relaxed,
            F32 => (float as f32).is_normal() && float.abs() != f32::MAX.into(),
            _ => float.is_finite() && float != 0.0,
        }
    }

    fn hidden_as(&mut self, float: Expr, ty: Scalar, hiding: Hiding) -> Expr {
        let zero = self.zero();
        self.hide(float, ty, hiding, zero)
    }

    fn hide(&mut self, float: Expr, ty: Scalar, hiding: Hiding, zero: Expr) -> Expr {
        if ty == F32 {
            // Hidden twice in the usual way, a number must stay hidden, and two exclusive ors would cancel.
            let op = if hiding == Hiding::Usual { Binary::Add } else { Binary::ExclusiveOr };
            let bits = self.out.bitcast(float, U32);
            let hidden = self.out.binary(op, bits, zero);
            return self.out.bitcast(hidden, F32);
        }
        let condition = self.out.binary_word(Binary::Equal, zero, 1 + hiding as u32);
        let other = self.out.bitcast(zero, F32);
        let accept = self.convert(other, F64);
        self.out.expr(Expression::Select { condition, accept, reject: float })
    }

    /// The divisor is made to depend on the dividend, so that no two divisions seem to share it.
    fn divide(&mut self, dividend: Expr, divisor: Expr, ty: Scalar) -> Expr {
        let bits = self.single_bits(dividend, ty);
        let zero = self.zero();
        let own_zero = self.out.binary(Binary::And, bits, zero);
        let divisor = self.hide(divisor, ty, Hiding::Usual, own_zero);
        self.out.binary(Binary::Divide, dividend, divisor)
    }

    /// Compares the bits of a float's magnitude with those of infinity. Only a NaN's are greater.
    fn against_infinity(&mut self, float: Expr, ty: Scalar, comparison: Binary) -> Expr {
        let bits = self.single_bits(float, ty);
        let magnitude = self.out.binary_word(Binary::And, bits, !SIGN);
        self.out.binary_word(comparison, magnitude, f32::INFINITY.to_bits())
    }

    /// The bits of a float as an `f32`, which is a NaN exactly if the float is one.
    fn single_bits(&mut self, mut float: Expr, ty: Scalar) -> Expr {
        if ty == F64 {
            let single = self.convert(float, F32);
            float = self.hidden_as(single, F32, Hiding::Usual);
        }
        self.out.bitcast(float, U32)
    }

    fn zero(&mut self) -> Expr {
        self.zero.unwrap_or_else(|| self.shader.argument(&mut self.out, Field::Zero))
    }
}
