//! The loops that iterators stand for.
//!
//! Every iterator here can give its item at any position, so a loop has one counter and each adapter
//! is arithmetic on it. Only `filter` breaks that: an adapter after it counts the items that reach it.

use super::runs::Len;
use super::*;
use crate::ir::{Prim::*, Var};
use std::rc::Rc;

/// An iterator that has not started.
#[derive(PartialEq)]
pub(super) struct Sequence {
    /// Whether there is any item and, if so, the position of the last. A count could overflow.
    any: Value,
    last: Value,
    node: Node,
    /// Whether it calls a closure for each item, and whether it leaves some out.
    calls: bool,
    filters: bool,
    /// Whether an adapter counts items, so that they have to come in order.
    counts: bool,
}

#[derive(PartialEq)]
enum Node {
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
enum Counting {
    Enumerate,
    StepBy(Value),
    Skip(Value),
    Take(Value),
    /// With the other iterator, and whether that one is the left of the two.
    Zip(Rc<Sequence>, bool),
}

/// What to leave when an item is left out, and when there are no more.
#[derive(Clone, Copy)]
struct Exits {
    skip: Label,
    done: Label,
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
                self.range(start, end, true)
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

    fn apply_alike(&mut self, prim: Prim, values: [Value; 2]) -> Value {
        let values = self.alike(values);
        self.builder.apply(prim, values)
    }

    fn adapt(
        &mut self,
        adapter: Adapter,
        inner: &Rc<Sequence>,
        argument: Option<&Operand>,
    ) -> Flow<Sequence> {
        let Sequence { mut any, mut last, mut calls, mut filters, counts, .. } = **inner;
        // No iterator here has more items than 32 bits count, unless its own positions have 64.
        let count = |emitter: &mut Self, count: Value| {
            let bounded = emitter.builder.apply_int(Min, count, u32::MAX.into());
            let count = emitter.builder.cast(bounded, Scalar::U32);
            if adapter == Adapter::StepBy {
                let moves = emitter.builder.apply_int(Ne, count, 0);
                emitter.builder.require(moves, Fault::Panic("the step of `step_by` is zero".into()));
            }
            count
        };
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
            let node = Node::Counted(source.clone(), self.builder.var(Scalar::U32), counting);
            return Ok(Sequence {
                any: source.any,
                last: source.last,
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
                let step = count(self, step);
                last = self.apply_alike(Div, [last, step]);
                Node::Stride { inner, first: zero, step: Some(step) }
            }
            (Adapter::Skip, Some(&Operand::Value(skipped))) => {
                let first = count(self, skipped);
                let some_left = self.apply_alike(Le, [first, last]);
                (any, last) =
                    (self.builder.apply(And, [any, some_left]), self.apply_alike(Sub, [last, first]));
                Node::Stride { inner, first, step: Some(one) }
            }
            (Adapter::Take, Some(&Operand::Value(taken))) => {
                let taken = count(self, taken);
                let (some_taken, last_taken) =
                    (self.builder.apply_int(Ne, taken, 0), self.builder.apply_int(Sub, taken, 1));
                (any, last) =
                    (self.builder.apply(And, [any, some_taken]), self.apply_alike(Min, [last, last_taken]));
                Node::Stride { inner, first: zero, step: Some(one) }
            }
            (Adapter::Zip, Some(Operand::Iterator(other))) => {
                (any, last) =
                    (self.builder.apply(And, [any, other.any]), self.apply_alike(Min, [last, other.last]));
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
        Ok(Sequence { any, last, node, calls, filters, counts })
    }

    /// The item at a position.
    fn item(&mut self, sequence: &Sequence, position: Value, exits: Exits) -> Flow<Operand> {
        Ok(match &sequence.node {
            Node::Range { start, .. } => {
                let offset = self.builder.cast(position, self.builder.ty(*start));
                Operand::Value(self.builder.apply(Add, [*start, offset]))
            }
            Node::Elements { run, mutable } => {
                let index = self.builder.cast(position, Scalar::Usize);
                let element = self.element(run, index)?;
                if *mutable {
                    element.reference()
                } else {
                    self.share(element, Self::has_copied_elements(run))?
                }
            }
            Node::Parts { run, len, step } => {
                let index = self.builder.cast(position, Scalar::Usize);
                let first = self.position(Mul, index, *step);
                self.part(run, first, Len::Value(*len))?.reference()
            }
            Node::Copied(inner) => {
                let reference = self.item(inner, position, exits)?;
                self.follow(reference).and_then(|target| self.read(target))?
            }
            Node::Stride { inner, first, step } => {
                let offset = step.map_or(position, |step| self.apply_alike(Mul, [position, step]));
                let position = self.apply_alike(if step.is_some() { Add } else { Sub }, [*first, offset]);
                self.item(inner, position, exits)?
            }
            Node::Enumerate(inner) => Operand::Tuple(vec![
                Operand::Value(self.builder.cast(position, Scalar::Usize)),
                self.item(inner, position, exits)?,
            ]),
            Node::Zip(left, right) => {
                Operand::Tuple(vec![self.item(left, position, exits)?, self.item(right, position, exits)?])
            }
            Node::Map(inner, function) => {
                let item = self.item(inner, position, exits)?;
                self.invoke(function, vec![item])?
            }
            Node::Counted(inner, counter, counting) => {
                self.counted_item(inner, Place::Var(*counter), counting, position, exits)?
            }
            Node::Filter(inner, test) => {
                let item = self.item(inner, position, exits)?;
                let shown = self.share(item.clone(), self.form_of_value(&item).is_copied())?;
                if let Operand::Value(kept) = self.invoke(test, vec![shown])? {
                    self.builder.break_unless(kept, exits.skip);
                }
                item
            }
        })
    }

    fn counted_item(
        &mut self,
        inner: &Sequence,
        counter: Place,
        counting: &Counting,
        position: Value,
        exits: Exits,
    ) -> Flow<Operand> {
        let count = self.builder.load(counter);
        let leave_unless_in = |emitter: &mut Self, other: &Sequence| {
            let inside = [other.any, emitter.apply_alike(Le, [count, other.last])];
            let inside = emitter.builder.apply(And, inside);
            emitter.builder.break_unless(inside, exits.done);
        };
        match counting {
            &Counting::Take(taken) => {
                let wanted = self.builder.apply(Lt, [count, taken]);
                self.builder.break_unless(wanted, exits.done);
            }
            Counting::Zip(left, true) => leave_unless_in(self, left),
            _ => {}
        }
        let (item, next) = (self.item(inner, position, exits)?, self.builder.apply_int(Add, count, 1));
        self.builder.store(counter, next);
        let kept = match *counting {
            Counting::Take(_) => return Ok(item),
            Counting::Enumerate => {
                return Ok(Operand::Tuple(vec![
                    Operand::Value(self.builder.cast(count, Scalar::Usize)),
                    item,
                ]));
            }
            Counting::Zip(ref other, is_left) => {
                leave_unless_in(self, other);
                let position = self.builder.cast(count, self.builder.ty(other.last));
                let partner = self.item(other, position, exits)?;
                return Ok(Operand::Tuple(if is_left { vec![partner, item] } else { vec![item, partner] }));
            }
            Counting::Skip(skipped) => self.builder.apply(Le, [skipped, count]),
            Counting::StepBy(step) => {
                let beyond = self.builder.apply(Rem, [count, step]);
                self.builder.apply_int(Eq, beyond, 0)
            }
        };
        self.builder.break_unless(kept, exits.skip);
        Ok(item)
    }

    /// A bare range counts in its own numbers, which lets `for i in 0..x.len()` prove `x[i]` in bounds.
    pub(super) fn for_loop(&mut self, repeat: &ForLoop) -> Flow<()> {
        let Operand::Iterator(sequence) = self.value(&repeat.source)? else {
            return Err(self.invalid());
        };
        let (start, end, inclusive, bare) = match sequence.node {
            Node::Range { start, end, inclusive } => (start, end, inclusive, true),
            _ => (self.builder.int(self.builder.ty(sequence.last), 0), sequence.last, true, false),
        };
        if !bare {
            self.start(&sequence);
        }
        let (label, skip, counter) = (
            self.builder.label(),
            self.builder.label(),
            Place::Var(self.builder.var(self.builder.ty(start))),
        );
        self.frame().targets.insert(repeat.target, (label, Join::Plain(Operand::UNIT)));
        self.builder.store(counter, start);
        let entered = if inclusive { sequence.any } else { self.builder.constant(true) };

        // The counter is tested before it grows, so it never overflows, even up to `..=MAX`.
        self.builder.open();
        let current = self.builder.load(counter);
        let before_end = self.builder.apply(Lt, [current, end]);
        if !inclusive {
            self.builder.break_unless(before_end, label);
        }
        self.builder.open();
        let item = if bare {
            Ok(Operand::Value(current))
        } else {
            self.item(&sequence, current, Exits { skip, done: label })
        };
        contain(
            item.and_then(|item| self.bind(&repeat.pattern, item))
                .and_then(|()| self.operand(&repeat.body).map(drop)),
        )?;
        let trip = self.builder.close();
        self.builder.push(Stmt::Block(skip, trip));
        if inclusive {
            self.builder.break_unless(before_end, label);
        }
        let next = self.builder.apply_int(Add, current, 1);
        self.builder.store(counter, next);
        let then = vec![Stmt::Loop(label, self.builder.close())];
        self.builder.push(Stmt::If { cond: entered, then, otherwise: Vec::new() });
        Ok(())
    }

    /// Sets the counts to zero. Positions in a range of `usize` have 32 bits, so its end must too.
    fn start(&mut self, sequence: &Sequence) {
        match &sequence.node {
            Node::Range { end, .. } if self.builder.ty(*end) == Scalar::Usize => {
                let (fits, empty) = (
                    self.builder.apply_int(Le, *end, u32::MAX.into()),
                    self.builder.apply(Not, [sequence.any]),
                );
                let harmless = self.builder.apply(Or, [fits, empty]);
                self.builder.require(harmless, Fault::WideUsize);
            }
            Node::Counted(inner, counter, counting) => {
                let zero = self.builder.int(Scalar::U32, 0);
                self.builder.store(Place::Var(*counter), zero);
                self.start(inner);
                if let Counting::Zip(other, _) = counting {
                    self.start(other);
                }
            }
            Node::Range { .. } | Node::Elements { .. } | Node::Parts { .. } => {}
            Node::Zip(left, right) => [left, right].into_iter().for_each(|side| self.start(side)),
            Node::Stride { inner, .. }
            | Node::Copied(inner)
            | Node::Enumerate(inner)
            | Node::Map(inner, _)
            | Node::Filter(inner, _) => self.start(inner),
        }
    }
}
