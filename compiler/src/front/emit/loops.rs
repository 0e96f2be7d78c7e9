//! The loop that runs an iterator.

use super::iterators::{Counting, Node, Sequence};
use super::runs::Len;
use super::*;
use crate::ir::Prim::*;

/// What to leave when an item is left out, and when there are no more.
#[derive(Clone, Copy)]
struct Exits {
    skip: Label,
    done: Label,
}

impl Emitter<'_> {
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
            emitter.end_unless(inside, other, exits.done);
        };
        match counting {
            &Counting::Take((taken, is_vast)) => {
                let below = self.builder.apply(Lt, [count, taken]);
                let wanted = self.builder.apply(Or, [below, is_vast]);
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
            Counting::Skip((skipped, is_vast)) => {
                let is_past = [self.builder.apply(Le, [skipped, count]), self.builder.apply(Not, [is_vast])];
                self.builder.apply(And, is_past)
            }
            Counting::StepBy((step, is_vast)) => {
                let rest = self.builder.apply(Rem, [count, step]);
                let beyond = self.builder.apply(Select, [is_vast, count, rest]);
                self.builder.apply_int(Eq, beyond, 0)
            }
        };
        self.builder.break_unless(kept, exits.skip);
        Ok(item)
    }

    /// Faults if a sequence that the host would go on with has no `more` items here.
    fn require_whole(&mut self, more: Value, sequence: &Sequence) {
        let is_whole = self.builder.apply(Not, [sequence.is_cut]);
        let ok = self.builder.apply(Or, [more, is_whole]);
        let problem = "a range with no end passes the last number of its type, where a `usize` has 32 bits";
        self.builder.require(ok, Fault::Panic(problem.into()));
    }

    /// Leaves a loop unless its sequence has `more` items.
    fn end_unless(&mut self, more: Value, sequence: &Sequence, label: Label) {
        self.require_whole(more, sequence);
        self.builder.break_unless(more, label);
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
        self.require_whole(entered, &sequence);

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
            self.end_unless(before_end, &sequence, label);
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
                let zero = self.builder.int(self.builder.function()[*counter], 0);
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
