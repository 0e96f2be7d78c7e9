//! Iterators, as descriptions of a loop.
//!
//! Every iterator here can give its item at any position, so a loop has one counter and each adapter
//! is arithmetic on it. Only `filter` breaks that: an adapter after it counts the items that reach it.

use super::*;
use crate::ir::{Prim::*, Var};
use std::rc::Rc;

/// An iterator that has not started.
#[derive(PartialEq)]
pub(super) struct Sequence {
    /// Whether there is any item and, if so, the position of the last. A count could overflow.
    pub any: Value,
    pub last: Value,
    /// Whether the host's iterator goes on after that, as one from a range with no end does. Getting so far is a fault.
    pub is_cut: Value,
    pub node: Node,
    /// Whether it calls a closure for each item, and whether it leaves some out.
    calls: bool,
    filters: bool,
    /// Whether an adapter counts items, so that they have to come in order.
    counts: bool,
}

#[derive(PartialEq)]
pub(super) enum Node {
    Range {
        start: Value,
        end: Value,
        inclusive: bool,
    },
    Elements {
        run: Operand,
        mutable: bool,
    },
    /// Item `i` is the `len` elements from `i * step`.
    Parts {
        run: Operand,
        len: Value,
        step: Value,
    },
    Copied(Rc<Sequence>),
    /// Item `i` is the inner one's `first + i * step`, or `first - i` with no step.
    Stride {
        inner: Rc<Sequence>,
        first: Value,
        step: Option<Value>,
    },
    Enumerate(Rc<Sequence>),
    Zip(Rc<Sequence>, Rc<Sequence>),
    Map(Rc<Sequence>, Operand),
    Filter(Rc<Sequence>, Operand),
    /// An adapter that keeps the number of items so far in a variable.
    Counted(Rc<Sequence>, Var, Counting),
}

#[derive(PartialEq)]
pub(super) enum Counting {
    Enumerate,
    /// These three have a count, and whether the true one is larger than any position.
    StepBy((Value, Value)),
    Skip((Value, Value)),
    Take((Value, Value)),
    /// With the other iterator, and whether that one is the left of the two.
    Zip(Rc<Sequence>, bool),
}

impl Emitter<'_> {
    pub(super) fn iterator(&mut self, adapter: Adapter, parts: &[Expr]) -> Flow<Operand> {
        let parts = self.values(parts)?;
        let sequence = match (adapter, &parts[..]) {
            (Adapter::Range { inclusive }, &[Operand::Value(start), Operand::Value(end)])
                if self.builder.ty(start).is_integer() =>
            {
                self.range(start, end, inclusive)
            }
            (Adapter::Range { .. }, &[Operand::Value(start)]) if self.builder.ty(start).is_integer() => {
                let ty = self.builder.ty(start);
                let end = self.builder.int(ty, ty.stored().max());
                Sequence { is_cut: self.builder.constant(true), ..self.range(start, end, true) }
            }
            (Adapter::Elements { mutable }, [Operand::Ref(run)]) => {
                let (zero, len) = (self.builder.int(Scalar::Usize, 0), self.len(run)?);
                Sequence {
                    node: Node::Elements { run: (**run).clone(), mutable },
                    ..self.range(zero, len, false)
                }
            }
            (Adapter::Parts { overlap }, &[Operand::Ref(ref run), Operand::Value(len)]) => {
                self.parts(run, len, overlap)?
            }
            (_, [Operand::Iterator(inner), rest @ ..]) => self.adapt(adapter, inner, rest.first())?,
            _ => return Err(self.invalid()),
        };
        Ok(Operand::Iterator(Rc::new(sequence)))
    }

    fn range(&mut self, start: Value, end: Value, inclusive: bool) -> Sequence {
        let b = &mut self.builder;
        let (any, distance) =
            (b.apply(if inclusive { Le } else { Lt }, [start, end]), b.apply(Sub, [end, start]));
        let distance = b.cast(distance, b.ty(start).with_sign(false));
        let distance =
            b.cast(distance, if b.ty(distance) == Scalar::U64 { Scalar::U64 } else { Scalar::U32 });
        let last = b.apply_int(Sub, distance, (!inclusive).into());
        Sequence {
            any,
            last,
            is_cut: b.constant(false),
            node: Node::Range { start, end, inclusive },
            calls: false,
            filters: false,
            counts: false,
        }
    }

    fn parts(&mut self, run: &Operand, len: Value, overlap: bool) -> Flow<Sequence> {
        let (whole, b) = (self.len(run)?, &mut self.builder);
        let (has_elements, any) = (b.apply_int(Ne, len, 0), b.apply(Le, [len, whole]));
        b.require(has_elements, Fault::Panic("the size of a chunk or a window is zero".into()));
        let [whole, narrow] = [whole, len].map(|value| b.cast(value, Scalar::U32));
        let spare = b.apply(Sub, [whole, narrow]);
        let step = if overlap { b.int(Scalar::U32, 1) } else { b.apply_int(Max, narrow, 1) };
        let node = Node::Parts {
            run: run.clone(),
            len: b.cast(narrow, Scalar::Usize),
            step: b.cast(step, Scalar::Usize),
        };
        Ok(Sequence {
            any,
            last: b.apply(Div, [spare, step]),
            is_cut: b.constant(false),
            node,
            calls: false,
            filters: false,
            counts: false,
        })
    }

    /// Two positions or counts, in the wider of their types.
    fn alike(&mut self, values: [Value; 2]) -> [Value; 2] {
        let wide = values.iter().any(|&value| self.builder.ty(value) == Scalar::U64);
        values.map(|value| self.builder.cast(value, if wide { Scalar::U64 } else { Scalar::U32 }))
    }

    pub(super) fn apply_alike(&mut self, prim: Prim, values: [Value; 2]) -> Value {
        let values = self.alike(values);
        self.builder.apply(prim, values)
    }

    /// The argument of `step_by`, `skip` or `take` in the type of a sequence's positions, and whether it is too large for
    /// that. It is then the largest that fits.
    fn item_count(&mut self, adapter: Adapter, count: Value, of: &Sequence) -> (Value, Value) {
        let b = &mut self.builder;
        let (count, is_vast) = if b.ty(of.last) == Scalar::U64 {
            (b.cast(count, Scalar::U64), b.constant(false))
        } else {
            let greatest = b.int(Scalar::Usize, u32::MAX.into());
            let bounded = b.apply(Min, [count, greatest]);
            (b.cast(bounded, Scalar::U32), b.apply(Lt, [greatest, count]))
        };
        if adapter == Adapter::StepBy {
            let moves = b.apply_int(Ne, count, 0);
            b.require(moves, Fault::Panic("the step of `step_by` is zero".into()));
        }
        (count, is_vast)
    }

    /// Whether the host has more items in one sequence than there are in another. Each is given as a [`Sequence`]'s fields.
    fn outlasts(&mut self, [any, last, is_cut]: [Value; 3], [other_any, other_last]: [Value; 2]) -> Value {
        let shorter = [self.builder.apply(Not, [other_any]), self.apply_alike(Lt, [other_last, last])];
        let shorter = self.builder.apply(Or, shorter);
        let has_more = self.builder.apply(And, [any, shorter]);
        self.builder.apply(Or, [is_cut, has_more])
    }

    fn adapt(
        &mut self,
        adapter: Adapter,
        inner: &Rc<Sequence>,
        argument: Option<&Operand>,
    ) -> Flow<Sequence> {
        let Sequence { mut any, mut last, mut is_cut, mut calls, mut filters, counts, .. } = **inner;
        let count = |emitter: &mut Self, count: Value| emitter.item_count(adapter, count, inner);
        // Rust calls a closure even for the items that `step_by` and `skip` pass over.
        let counted = match (adapter, argument) {
            (Adapter::Rev, _) if counts => {
                return Err(self.refuse(
                    "a kernel cannot yet use `rev` after `map` and then `skip` or `step_by`",
                    "put `map` last",
                ));
            }
            (Adapter::Enumerate, _) if filters => Some((inner, Counting::Enumerate)),
            (Adapter::StepBy, Some(&Operand::Value(step))) if calls => {
                Some((inner, Counting::StepBy(count(self, step))))
            }
            (Adapter::Skip, Some(&Operand::Value(skipped))) if calls => {
                Some((inner, Counting::Skip(count(self, skipped))))
            }
            (Adapter::Take, Some(&Operand::Value(taken))) if filters => {
                Some((inner, Counting::Take(count(self, taken))))
            }
            (Adapter::Zip, Some(Operand::Iterator(other))) if other.filters && calls => {
                return Err(self.refuse(
                    "a kernel cannot yet `zip` these two, which both call closures",
                    "swap them, or `map` after `zip`",
                ));
            }
            (Adapter::Zip, Some(Operand::Iterator(other))) if other.filters => {
                Some((other, Counting::Zip(inner.clone(), true)))
            }
            (Adapter::Zip, Some(Operand::Iterator(other))) if filters => {
                Some((inner, Counting::Zip(other.clone(), false)))
            }
            _ => None,
        };
        if let Some((source, counting)) = counted {
            let node =
                Node::Counted(source.clone(), self.builder.var(self.builder.ty(source.last)), counting);
            return Ok(Sequence {
                any: source.any,
                last: source.last,
                is_cut: source.is_cut,
                node,
                calls: true,
                filters: true,
                counts: true,
            });
        }
        let (inner, zero, one) =
            (inner.clone(), self.builder.int(Scalar::U32, 0), self.builder.int(Scalar::U32, 1));
        let node = match (adapter, argument) {
            (Adapter::Rev, None) => Node::Stride { inner, first: last, step: None },
            (Adapter::Copied, None) => Node::Copied(inner),
            (Adapter::Enumerate, None) => Node::Enumerate(inner),
            (Adapter::StepBy, Some(&Operand::Value(step))) => {
                let (step, is_vast) = count(self, step);
                let (first, steps) =
                    (self.builder.int(self.builder.ty(last), 0), self.builder.apply(Div, [last, step]));
                last = self.builder.apply(Select, [is_vast, first, steps]);
                Node::Stride { inner, first: zero, step: Some(step) }
            }
            (Adapter::Skip, Some(&Operand::Value(skipped))) => {
                let (first, is_vast) = count(self, skipped);
                let some_left = [self.builder.apply(Not, [is_vast]), self.builder.apply(Le, [first, last])];
                let some_left = self.builder.apply(And, some_left);
                (any, last) =
                    (self.builder.apply(And, [any, some_left]), self.apply_alike(Sub, [last, first]));
                Node::Stride { inner, first, step: Some(one) }
            }
            (Adapter::Take, Some(&Operand::Value(taken))) => {
                let (taken, is_vast) = count(self, taken);
                let b = &mut self.builder;
                let (some_taken, one_less) = (b.apply_int(Ne, taken, 0), b.apply_int(Sub, taken, 1));
                let last_taken = b.apply(Select, [is_vast, taken, one_less]);
                (any, last) = (b.apply(And, [any, some_taken]), b.apply(Min, [last, last_taken]));
                let wants_more = self.outlasts([some_taken, last_taken, is_vast], [any, last]);
                is_cut = self.builder.apply(And, [wants_more, is_cut]);
                Node::Stride { inner, first: zero, step: Some(one) }
            }
            (Adapter::Zip, Some(Operand::Iterator(other))) => {
                (any, last) =
                    (self.builder.apply(And, [any, other.any]), self.apply_alike(Min, [last, other.last]));
                let either_is_cut = self.builder.apply(Or, [is_cut, other.is_cut]);
                let both_go_on = [&inner, other]
                    .map(|side| self.outlasts([side.any, side.last, side.is_cut], [any, last]));
                let both_go_on = self.builder.apply(And, both_go_on);
                is_cut = self.builder.apply(And, [both_go_on, either_is_cut]);
                calls |= other.calls;
                Node::Zip(inner, other.clone())
            }
            (Adapter::Map | Adapter::Filter, Some(function)) => {
                (calls, filters) = (true, filters || adapter == Adapter::Filter);
                if adapter == Adapter::Map {
                    Node::Map(inner, function.clone())
                } else {
                    Node::Filter(inner, function.clone())
                }
            }
            _ => return Err(self.invalid()),
        };
        Ok(Sequence { any, last, is_cut, node, calls, filters, counts })
    }
}
