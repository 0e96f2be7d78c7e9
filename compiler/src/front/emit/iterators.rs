//! The loops that iterators stand for.
//!
//! Every iterator here can give its item at any position, so a loop has one counter and each adapter
//! is arithmetic on it. Only `filter` breaks that, and the adapters that would need to count its items
//! are refused after it.

use super::runs::Len;
use super::*;
use crate::ir::Prim::*;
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
        Sequence { any, last, node: Node::Range { start, end, inclusive }, calls: false, filters: false }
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
        Ok(Sequence { any, last: b.apply(Div, [spare, step]), node, calls: false, filters: false })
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
        let Sequence { mut any, mut last, mut calls, mut filters, .. } = **inner;
        // Rust calls a closure even for the items that these two pass over.
        let passes_over = matches!(adapter, Adapter::StepBy | Adapter::Skip) && calls;
        let counts = !matches!(adapter, Adapter::Map | Adapter::Filter | Adapter::Rev | Adapter::Copied)
            && (filters || matches!(argument, Some(Operand::Iterator(other)) if other.filters));
        if passes_over || counts {
            let problem =
                format!("a kernel cannot yet use this after `{}`", if counts { "filter" } else { "map" });
            return Err(self.refuse(problem, "change their order, or write a `for` loop"));
        }
        let (inner, zero, one) =
            (inner.clone(), self.builder.int(Scalar::U32, 0), self.builder.int(Scalar::U32, 1));
        // No iterator here has more items than 32 bits count, unless its own positions have 64.
        let count = |emitter: &mut Self, count: Value| {
            let bounded = emitter.builder.apply_int(Min, count, u32::MAX.into());
            emitter.builder.cast(bounded, Scalar::U32)
        };
        let node = match (adapter, argument) {
            (Adapter::Rev, None) => Node::Stride { inner, first: last, step: None },
            (Adapter::Copied, None) => Node::Copied(inner),
            (Adapter::Enumerate, None) => Node::Enumerate(inner),
            (Adapter::StepBy, Some(&Operand::Value(step))) => {
                let step = count(self, step);
                let moves = self.builder.apply_int(Ne, step, 0);
                self.builder.require(moves, Fault::Panic("the step of `step_by` is zero".into()));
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
        Ok(Sequence { any, last, node, calls, filters })
    }

    /// The item at a position. One that is filtered out leaves `skip`.
    fn item(&mut self, sequence: &Sequence, position: Value, skip: Label) -> Flow<Operand> {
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
                let reference = self.item(inner, position, skip)?;
                self.follow(reference).and_then(|target| self.read(target))?
            }
            Node::Stride { inner, first, step } => {
                let offset = step.map_or(position, |step| self.apply_alike(Mul, [position, step]));
                let position = self.apply_alike(if step.is_some() { Add } else { Sub }, [*first, offset]);
                self.item(inner, position, skip)?
            }
            Node::Enumerate(inner) => Operand::Tuple(vec![
                Operand::Value(self.builder.cast(position, Scalar::Usize)),
                self.item(inner, position, skip)?,
            ]),
            Node::Zip(left, right) => {
                Operand::Tuple(vec![self.item(left, position, skip)?, self.item(right, position, skip)?])
            }
            Node::Map(inner, function) => {
                let item = self.item(inner, position, skip)?;
                self.invoke(function, vec![item])?
            }
            Node::Filter(inner, test) => {
                let item = self.item(inner, position, skip)?;
                let shown = self.share(item.clone(), self.form_of_value(&item).is_copied())?;
                if let Operand::Value(kept) = self.invoke(test, vec![shown])? {
                    self.builder.break_unless(kept, skip);
                }
                item
            }
        })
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
            self.require_narrow(&sequence);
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
        let item = if bare { Ok(Operand::Value(current)) } else { self.item(&sequence, current, skip) };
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

    /// Positions in a range of `usize` have 32 bits, so its end must too.
    fn require_narrow(&mut self, sequence: &Sequence) {
        match &sequence.node {
            Node::Range { end, .. } if self.builder.ty(*end) == Scalar::Usize => {
                let (fits, empty) = (
                    self.builder.apply_int(Le, *end, u32::MAX.into()),
                    self.builder.apply(Not, [sequence.any]),
                );
                let harmless = self.builder.apply(Or, [fits, empty]);
                self.builder.require(harmless, Fault::WideUsize);
            }
            Node::Range { .. } | Node::Elements { .. } | Node::Parts { .. } => {}
            Node::Zip(left, right) => [left, right].into_iter().for_each(|side| self.require_narrow(side)),
            Node::Stride { inner, .. }
            | Node::Copied(inner)
            | Node::Enumerate(inner)
            | Node::Map(inner, _)
            | Node::Filter(inner, _) => self.require_narrow(inner),
        }
    }
}
