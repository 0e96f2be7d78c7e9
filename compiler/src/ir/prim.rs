//! The table of primitive operations, and what each computes.

use super::{Bound, Const, Scalar};
use nanoserde::{DeBin, SerBin};

/// The operand types that a primitive takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Any,
    Number,
    Integer,
    Float,
    /// Integers and `bool`.
    Bits,
}

macro_rules! prims {
    ($($(#[$($doc:tt)*])* $variant:ident: $name:literal, $arity:literal, $domain:ident;)*) => {
        /// An operation with no effect and no fault. Integers wrap and floats follow IEEE 754.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
        pub enum Prim { $($(#[$($doc)*])* $variant,)* }

        impl Prim {
            fn row(self) -> (&'static str, usize, Domain) {
                match self { $(Self::$variant => ($name, $arity, Domain::$domain),)* }
            }
        }
    };
}

prims! {
    /// `-a`.
    Neg: "neg", 1, Float;
    /// `!a`.
    Not: "not", 1, Bits;
    /// The absolute value.
    Abs: "abs", 1, Number;
    /// The square root.
    Sqrt: "sqrt", 1, Float;
    /// Rounds down.
    Floor: "floor", 1, Float;
    /// Rounds up.
    Ceil: "ceil", 1, Float;
    /// Rounds toward zero.
    Trunc: "trunc", 1, Float;
    /// Rounds to the nearest whole number, and a half to the even one.
    RoundTiesEven: "round_ties_even", 1, Float;
    /// The number of set bits in a `u32`.
    CountOnes: "count_ones", 1, Integer;
    /// The number of zeros above the highest set bit of a `u32`.
    LeadingZeros: "leading_zeros", 1, Integer;
    /// Whether `a` is a NaN.
    IsNan: "is_nan", 1, Float;
    /// `a`, though a shader's compiler cannot know that.
    Opaque: "opaque", 1, Float;
    /// `a`, in which all of a block's threads are known to agree.
    Agreed: "agreed", 1, Any;
    /// A GPU's own approximation of 2^`a`.
    Exp2: "ex2", 1, Float;
    /// A GPU's own approximation of the logarithm to base 2.
    Log2: "lg2", 1, Float;
    /// A GPU's own approximation of the sine.
    Sin: "sin", 1, Float;
    /// A GPU's own approximation of the cosine.
    Cos: "cos", 1, Float;
    /// PTX only: the `f32` that the bits of an `f16`, in a `u32`, stand for.
    WidenHalf: "widen_half", 1, Integer;
    /// The reverse, rounded to nearest.
    NarrowHalf: "narrow_half", 1, Float;
    /// The same, to a `bf16`.
    NarrowBf16: "narrow_bf16", 1, Float;
    /// `a as` the value's type.
    Cast: "cast", 1, Any;
    /// The bits of a float as an unsigned integer, or the reverse.
    Bitcast: "bitcast", 1, Number;
    /// `a + b`.
    Add: "add", 2, Number;
    /// `a - b`.
    Sub: "sub", 2, Number;
    /// `a * b`.
    Mul: "mul", 2, Number;
    /// The upper half of the product of two `u32`s or, on the CPU, `u16`s.
    MulHigh: "mul_high", 2, Integer;
    /// The sum of the products of the four bytes in two `u32`s; or of the signed bytes in two `i32`s.
    DotBytes: "dot_bytes", 2, Integer;
    /// `a / b`. An earlier check rules out an integer zero divisor and `MIN / -1`.
    Div: "div", 2, Number;
    /// `a % b`, checked as `Div` is.
    Rem: "rem", 2, Number;
    /// `a & b`.
    And: "and", 2, Bits;
    /// `a | b`.
    Or: "or", 2, Bits;
    /// `a ^ b`.
    Xor: "xor", 2, Bits;
    /// `a << b`, where `b` has the type of `a` and is less than its width.
    Shl: "shl", 2, Integer;
    /// `a >> b`, with `b` as for `Shl`.
    Shr: "shr", 2, Integer;
    /// The lesser operand, or the one that is no NaN.
    Min: "min", 2, Number;
    /// The greater operand, or the one that is no NaN.
    Max: "max", 2, Number;
    /// `a == b`.
    Eq: "eq", 2, Number;
    /// `a != b`.
    Ne: "ne", 2, Float;
    /// `a < b`.
    Lt: "lt", 2, Number;
    /// `a <= b`.
    Le: "le", 2, Number;
    /// The `b` of lane `a`, a `u32`, among the neighbouring threads that can shuffle. All of them must ask.
    Shuffle: "shuffle", 2, Any;
    /// CPU only: word `a` of the parts of `b`, whose type is generic.
    WordOf: "word_of", 2, Any;
    /// The same `c`, with its word `a` replaced by `b`.
    WithWord: "with_word", 3, Any;
    /// `a * b + c`, rounded once.
    MulAdd: "mul_add", 3, Float;
    /// `a * b + c`, rounded once or twice, whichever is quicker.
    Contracted: "contracted", 3, Float;
    /// `a * b + c`, where the two terms nearly cancel. The product is not rounded first, even where `MulAdd` may do that.
    Residual: "residual", 3, Float;
    /// `if a { b } else { c }`.
    Select: "select", 3, Any;
}

use Prim::*;

impl Prim {
    /// The name in printed IR, which is also the gang method that computes it.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// Whether the result is a `bool` whatever the operands are.
    pub fn is_test(self) -> bool {
        matches!(self, IsNan | Eq | Ne | Lt | Le)
    }

    /// Whether the operands can change places.
    pub fn commutes(self) -> bool {
        matches!(self, Add | Mul | MulHigh | DotBytes | And | Or | Xor | Min | Max | Eq | Ne)
    }

    /// Whether the primitive takes operands of these types and gives `result`.
    pub fn accepts(self, operands: &[Scalar], result: Scalar) -> bool {
        let (_, arity, domain) = self.row();
        let Some(&ty) = operands.last().filter(|_| operands.len() == arity) else { return false };
        let in_domain = match domain {
            Domain::Any => true,
            Domain::Number => ty.is_number(),
            Domain::Integer => ty.is_integer(),
            Domain::Float => ty.is_float(),
            Domain::Bits => {
                ty.is_integer() || matches!(ty, Scalar::Bool | Scalar::Generic(_, Bound::Integer))
            }
        };
        in_domain
            && match self {
                Cast => ty.is_number() && result.is_number(),
                Bitcast => ty.bits() == result.bits() && ty.is_integer() != result.is_integer(),
                WidenHalf => (ty, result) == (Scalar::U32, Scalar::F32),
                NarrowHalf | NarrowBf16 => (ty, result) == (Scalar::F32, Scalar::U32),
                Select => operands == [Scalar::Bool, result, result],
                Shuffle => operands == [Scalar::U32, result],
                WordOf => ty.is_generic() && [operands[0], result] == [Scalar::U32; 2],
                WithWord => ty.is_generic() && operands == [Scalar::U32, Scalar::U32, result],
                _ => {
                    operands.iter().all(|&t| t == ty)
                        && result == if self.is_test() { Scalar::Bool } else { ty }
                }
            }
    }

    /// Computes the primitive. Operands that a check would have ruled out give some value.
    #[inline]
    pub fn evaluate(self, operands: &[Const], result: Scalar) -> Const {
        let operand = |i: usize| operands[i.min(operands.len() - 1)];
        let a = operand(0);
        let b = operand(1);
        let c = operand(2);
        match self {
            Select => operand(if a.bits != 0 { 1 } else { 2 }),
            Shuffle => b,
            Bitcast | Agreed => Const { ty: result, bits: a.bits },
            WidenHalf => Const::from_float(result, Const { ty: Scalar::F16, bits: a.bits }.float()),
            NarrowHalf => Const { ty: result, bits: Const::from_float(Scalar::F16, a.float()).bits },
            NarrowBf16 => Const { ty: result, bits: Const::from_float(Scalar::BF16, a.float()).bits },
            Cast if !a.ty.is_integer() => Const::from_float(result, a.float()),
            Cast => Const::from_int(result, a.int()),
            Neg => Const { ty: result, bits: a.bits ^ 1 << (result.bits() - 1) },
            Abs if result.is_float() => Const { ty: result, bits: a.bits & !(1 << (result.bits() - 1)) },
            MulAdd | Contracted | Residual if result == Scalar::F32 => Const::from_float(
                result,
                (a.float() as f32).mul_add(b.float() as f32, c.float() as f32).into(),
            ),
            DotBytes => {
                let byte = |word: Const, at: u32| match (word.bits >> at) as u8 {
                    byte if result.is_signed() => i128::from(byte.cast_signed()),
                    byte => byte.into(),
                };
                Const::from_int(result, [0, 8, 16, 24].map(|at| byte(a, at) * byte(b, at)).iter().sum())
            }
            // The other operations on an `f32` round correctly by way of `f64`.
            _ if a.ty.is_float() => {
                Const::from_float(result, self.on_floats(a.float(), b.float(), c.float()))
            }
            _ => Const::from_int(result, self.on_integers(a.int(), b.int(), a.ty.bits())),
        }
    }

    #[inline]
    fn on_floats(self, a: f64, b: f64, c: f64) -> f64 {
        match self {
            Sqrt => a.sqrt(),
            Floor => a.floor(),
            Ceil => a.ceil(),
            Trunc => a.trunc(),
            RoundTiesEven => a.round_ties_even(),
            IsNan => a.is_nan().into(),
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            Div => a / b,
            Rem => a % b,
            Min => a.min(b),
            Max => a.max(b),
            Eq => (a == b).into(),
            Ne => (a != b).into(),
            Lt => (a < b).into(),
            Le => (a <= b).into(),
            MulAdd | Contracted | Residual => a.mul_add(b, c),
            Opaque => a,
            Exp2 => a.exp2(),
            Log2 => a.log2(),
            Sin => a.sin(),
            Cos => a.cos(),
            _ => unreachable!("`{}` takes no floats", self.name()),
        }
    }

    #[inline]
    fn on_integers(self, a: i128, b: i128, bits: u32) -> i128 {
        match self {
            Not => !a,
            CountOnes => (a as u32).count_ones().into(),
            LeadingZeros => (a as u32).leading_zeros().into(),
            Abs => a.abs(),
            Add => a + b,
            Sub => a - b,
            Mul => a.wrapping_mul(b),
            MulHigh => a.wrapping_mul(b) >> bits,
            Div => a.checked_div(b).unwrap_or(0),
            Rem => a.checked_rem(b).unwrap_or(0),
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a << (b as u32 % bits),
            Shr => a >> (b as u32 % bits),
            Min => a.min(b),
            Max => a.max(b),
            Eq => (a == b).into(),
            Lt => (a < b).into(),
            Le => (a <= b).into(),
            _ => unreachable!("`{}` takes no integers", self.name()),
        }
    }
}
