//! Lazy expressions, and the functions that make them.

use super::operators::formula_of;
use super::{Array, Entry, Formula, Operand};
use crate::lineage::{Binary, Unary};
use striate::{Float, Result};

/// Operations on each entry of some arrays, which have not run yet. It holds its inputs as they were when it was made.
///
/// [`eval`](Self::eval) runs them all in one launch, which reads each input from memory once and writes only the result. If shapes
/// or devices did not conform anywhere in it, `eval` gives that error.
///
/// An expression with more than 8 arrays, more than 256 operations, or more than 3 values set aside at once, computes
/// a part of itself as soon as it is made.
#[derive(Clone)]
#[must_use = "nothing runs until `eval` is called"]
pub struct Expr<T: Entry, const N: usize>(pub(super) Result<Formula<T>>);

impl<T: Entry, const N: usize> Expr<T, N> {
    /// Computes the array.
    pub fn eval(&self) -> Result<Array<T, N>> {
        self.0.clone()?.eval().map(Array)
    }
}

impl<T: Entry, const N: usize> std::fmt::Debug for Expr<T, N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Expr").field(&self.0.as_ref().map(Formula::lineage)).finish()
    }
}

impl<T: Entry, const N: usize> From<&Array<T, N>> for Expr<T, N> {
    fn from(array: &Array<T, N>) -> Self {
        Self(formula_of(array))
    }
}

fn power<T: Entry>(base: Result<Formula<T>>, exponent: Result<Formula<T>>) -> Result<Formula<T>> {
    base?.binary(Binary::Pow, &exponent?, Some(T::FUNCTIONS))
}

/// Gives arrays and expressions the same functions.
macro_rules! functions {
    ($($ty:ident)*; $floats:tt) => {$(
        impl<T: Entry, const N: usize> $ty<T, N> {
            /// Each entry's absolute value.
            pub fn abs(&self) -> Expr<T, N> {
                Expr(formula_of(self).and_then(|x| x.unary(Unary::Abs, None)))
            }

            /// 1 for a positive entry and −1 for a negative one. Zero and NaN stay as they are.
            pub fn sign(&self) -> Expr<T, N> {
                Expr(formula_of(self).and_then(|x| x.unary(Unary::Sign, None)))
            }

            /// Each entry to the power of a number, or of another array's entry. For `i32`, a negative power is a fault.
            pub fn pow(&self, exponent: impl Operand<T, N>) -> Expr<T, N> {
                Expr(power(formula_of(self), formula_of(exponent)))
            }

            /// `base` to the power of each entry.
            pub fn exp_base(&self, base: T) -> Expr<T, N> {
                Expr(power(Formula::scalar(base), formula_of(self)))
            }
        }

        functions!(@floats $ty $floats);
    )*};
    (@floats $ty:ident [$($name:ident $variant:ident $what:literal)*]) => {
        impl<T: Entry + Float, const N: usize> $ty<T, N> {
            $(
                #[doc = concat!("Each entry's ", $what, ".")]
                pub fn $name(&self) -> Expr<T, N> {
                    Expr(formula_of(self).and_then(|x| x.unary(Unary::$variant, Some(T::FUNCTIONS))))
                }
            )*

            /// Each entry's logarithm to this base.
            pub fn log(&self, base: T) -> Expr<T, N> {
                self.ln() / base.ln()
            }
        }
    };
}
functions!(Array Expr; [
    sqrt Sqrt "square root" exp Exp "exponential" ln Ln "natural logarithm" log10 Log10 "logarithm to base 10"
    sin Sin "sine" asin Asin "arcsine" sinh Sinh "hyperbolic sine"
    cos Cos "cosine" acos Acos "arccosine" cosh Cosh "hyperbolic cosine"
    tan Tan "tangent" atan Atan "arctangent" tanh Tanh "hyperbolic tangent"
]);
