//! Finds indices that are a constant apart, such as a filter's, however they were written.

use super::affine::Guard;
use super::uniformity::Uniformity;
use crate::ir::{Prim::*, *};
use crate::sorted::SortedMap;

/// How many operations back to look.
const REACH: u32 = 12;

/// One of the things that an index adds up.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Value(Value),
    /// A sum that wraps around at a divisor or a mask.
    Wrapped(Terms, Value),
}

/// What an index adds to its constant: some terms, each times a factor.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Terms(SortedMap<Term, i32>);

impl Terms {
    /// Whether any of them wraps around.
    pub fn wrap(&self) -> bool {
        self.0.keys().any(|term| matches!(term, Term::Wrapped(..)))
    }
}

/// An index where its guards hold, as its terms and a constant. Two with the same terms differ by their constants, unless
/// one of them has wrapped around and the other has not yet.
pub fn split(function: &Function, shapes: &Uniformity, index: Value) -> (Terms, i32) {
    let mut sum = Sum { function, shapes, terms: Terms::default(), constant: 0 };
    sum.add(index, 1, REACH);
    sum.terms.0.retain(|_, factor| *factor != 0);
    (sum.terms, sum.constant)
}

struct Sum<'a> {
    function: &'a Function,
    shapes: &'a Uniformity,
    terms: Terms,
    constant: i32,
}

impl Sum<'_> {
    fn add(&mut self, value: Value, factor: i32, reach: u32) {
        let Self { function, shapes, .. } = *self;
        let constant = |value: Value| function.constant(value).map(|constant| constant.bits as i32);
        if let Some(constant) = constant(value) {
            self.constant = self.constant.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        let Some(reach) = reach.checked_sub(1) else { return self.add_term(Term::Value(value), factor) };
        if let Some(side) = shapes.side(function, value) {
            return self.add(side, factor, reach);
        }
        match (function.applied(value), shapes.guards(value)) {
            (Some((prim @ (Add | Sub), &[a, b])), _) => {
                self.add(a, factor, reach);
                self.add(b, if prim == Add { factor } else { factor.wrapping_neg() }, reach);
            }
            (Some((Mul, &[a, by])), _) => match constant(by) {
                Some(by) => self.add(a, factor.wrapping_mul(by), reach),
                None => self.add_term(Term::Value(value), factor),
            },
            (Some((Cast, &[a])), _) if function[a].ty.is_integer() && function[a].ty.bits() >= 32 => {
                self.add(a, factor, reach)
            }
            (Some((Rem | And, _)), &[Guard::Quotient(run, period) | Guard::AboveMask(run, period)]) => {
                let (terms, constant) = split(function, shapes, run);
                self.add_term(Term::Wrapped(terms, period), factor);
                self.constant = self.constant.wrapping_add(constant.wrapping_mul(factor));
            }
            _ => self.add_term(Term::Value(value), factor),
        }
    }

    fn add_term(&mut self, term: Term, factor: i32) {
        let sum = self.terms.0.entry(term).or_insert(0);
        *sum = sum.wrapping_add(factor);
    }
}
