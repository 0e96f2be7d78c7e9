//! The operators, between every pair of arrays, expressions, references to them, and numbers.

use super::{Array, Entry, Expr, Formula};
use crate::lineage::{Binary, Unary};
use std::ops::{Add, Div, Mul, Neg, Sub};
use striate::Result;
use striate::half::{bf16, f16};

/// What can meet each entry of an array of `N` dimensions: a number, or an array or an [`Expr`] of its shape, by value or by
/// reference. The trait is sealed.
pub trait Operand<T: Entry, const N: usize>: sealed::Source<T> {}

/// What can be added to such an array, or taken from it: an [`Operand`]; or, between a vector and a matrix, one with an entry
/// for each row of the other. The trait is sealed.
pub trait Summand<T: Entry, const N: usize>: sealed::Source<T> {
    /// The [`Expr`] that results.
    type Sum: sealed::Wrapper<T>;
}

mod sealed {
    use super::*;

    pub trait Source<T: Entry> {
        fn formula(this: Self) -> Result<Formula<T>>;
    }

    pub trait Wrapper<T: Entry> {
        fn wrap(formula: Result<Formula<T>>) -> Self;
    }
}

pub(super) fn formula_of<T: Entry>(source: impl sealed::Source<T>) -> Result<Formula<T>> {
    sealed::Source::formula(source)
}

fn combine<T: Entry, E: sealed::Wrapper<T>>(
    operation: Binary,
    a: impl sealed::Source<T>,
    b: impl sealed::Source<T>,
) -> E {
    E::wrap(formula_of(a).and_then(|a| a.binary(operation, &formula_of(b)?, None)))
}

impl<T: Entry, const N: usize> sealed::Wrapper<T> for Expr<T, N> {
    fn wrap(formula: Result<Formula<T>>) -> Self {
        Self(formula)
    }
}

impl<T: Entry> sealed::Source<T> for T {
    fn formula(this: Self) -> Result<Formula<T>> {
        Formula::scalar(this)
    }
}

impl<T: Entry, const N: usize> Operand<T, N> for T {}

impl<T: Entry, const N: usize> Summand<T, N> for T {
    type Sum = Expr<T, N>;
}

/// `$form` is a type that lacks only its generic arguments.
macro_rules! operands {
    ($([$($form:tt)*] $this:ident => $formula:expr;)*) => {$(
        impl<T: Entry, const N: usize> sealed::Source<T> for $($form)*<T, N> {
            fn formula($this: Self) -> Result<Formula<T>> {
                $formula
            }
        }

        impl<T: Entry, const N: usize> Operand<T, N> for $($form)*<T, N> {}

        impl<T: Entry, const N: usize> Summand<T, N> for $($form)*<T, N> {
            type Sum = Expr<T, N>;
        }

        impl<T: Entry> Summand<T, 1> for $($form)*<T, 2> {
            type Sum = Expr<T, 2>;
        }

        impl<T: Entry> Summand<T, 2> for $($form)*<T, 1> {
            type Sum = Expr<T, 2>;
        }

        impl<T: Entry, const N: usize> Neg for $($form)*<T, N> {
            type Output = Expr<T, N>;

            fn neg(self) -> Expr<T, N> {
                Expr(formula_of(self).and_then(|x| x.unary(Unary::Neg, None)))
            }
        }

        operands!(@operator [$($form)*] Add add Summand R::Sum);
        operands!(@operator [$($form)*] Sub sub Summand R::Sum);
        operands!(@operator [$($form)*] Mul mul Operand Expr<T, N>);
        operands!(@operator [$($form)*] Div div Operand Expr<T, N>);
    )*};
    (@operator [$($form:tt)*] $operator:ident $method:ident $bound:ident $output:ty) => {
        impl<T: Entry, const N: usize, R: $bound<T, N>> $operator<R> for $($form)*<T, N> {
            type Output = $output;

            fn $method(self, other: R) -> $output {
                combine::<T, _>(Binary::$operator, self, other)
            }
        }

        operands!(@number [$($form)*] $operator $method i32);
        operands!(@number [$($form)*] $operator $method f32);
        operands!(@number [$($form)*] $operator $method f64);
        operands!(@number [$($form)*] $operator $method f16);
        operands!(@number [$($form)*] $operator $method bf16);
    };
    (@number [$($form:tt)*] $operator:ident $method:ident $number:ident) => {
        impl<const N: usize> $operator<$($form)*<$number, N>> for $number {
            type Output = Expr<$number, N>;

            fn $method(self, other: $($form)*<$number, N>) -> Self::Output {
                combine::<$number, _>(Binary::$operator, self, other)
            }
        }
    };
}
operands! {
    [Array] this => Ok(this.0.into());
    [&Array] this => Ok(this.0.clone().into());
    [Expr] this => this.0;
    [&Expr] this => this.0.clone();
}
