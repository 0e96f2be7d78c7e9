//! The primitives of `Block`, the atomics, and the rules for where a barrier may be and what a loop may wait for.

use super::runs::{Owner, Run};
use super::*;
use crate::ir::{Array, Atomic, Function, Known, contains};
use crate::passes::convergence::Convergence;
use crate::passes::reconvergence::rejoin;
use crate::passes::waiting::{SharedWrites, first_wait};

/// What is noted of a kernel while its code is built.
#[derive(Default)]
pub(super) struct Cooperation {
    /// The shared memory of `reduce` and the scans, for each form.
    scratch: Vec<(Form, Run)>,
    /// For each call of `shared`: a value that is computed there.
    declarations: Vec<Value>,
    /// The expression that each value was computed for.
    pub origins: Vec<Span>,
    /// Where each `while` and `loop` is.
    pub loops: HashMap<Label, Span>,
    /// What other items may write, if loops are to be tested for waiting on it.
    pub shared_writes: Option<SharedWrites>,
}

impl Cooperation {
    /// Refuses what items could not do together on every device.
    pub fn require_sound(&self, function: &mut Function) -> Result<(), Refusal> {
        self.require_no_wait(function)?;
        if function.threads.is_some_and(|threads| threads != Count::Fixed(1)) {
            rejoin(function);
        }
        self.require_convergence(function)
    }

    fn require_no_wait(&self, function: &Function) -> Result<(), Refusal> {
        let Some(label) = self.shared_writes.and_then(|shared_writes| first_wait(function, shared_writes))
        else {
            return Ok(());
        };
        let message = "this loop can go round unchanged until another item writes what it reads, and no device promises to run that item meanwhile\n\
             help: instead of a lock, make the change with a `fetch_` method, or retry `compare_exchange` with the value that it found; \
             instead of waiting, use a block's `sync()` or a second launch";
        Err(Refusal {
            span: self.loops.get(&label).copied().unwrap_or_default(),
            message: Some(message.into()),
        })
    }

    fn require_convergence(&self, function: &Function) -> Result<(), Refusal> {
        let refusal = |at: Value, message: &str| {
            Err(Refusal {
                span: self.origins.get(at.index()).copied().unwrap_or_default(),
                message: Some(message.into()),
            })
        };
        let is_in_loop = |value: &&Value| {
            contains(
                &function.body,
                &|stmt| matches!(stmt, Stmt::Loop(_, body) if contains(body, &|inner| *inner == Stmt::Let(**value))),
            )
        };
        if let Some(&declaration) = self.declarations.iter().find(is_in_loop) {
            return refusal(
                declaration,
                "shared memory cannot be declared inside a loop\nhelp: call `shared` before the loop",
            );
        }
        match function
            .threads
            .filter(|threads| *threads != Count::Fixed(1))
            .and_then(|_| Convergence::of(function).stray)
        {
            Some(condition) => refusal(
                condition,
                "this condition may differ between a block's threads, so some may not reach a `sync`, `shared`, `reduce` or scan\n\
                 help: make that call in every thread, outside this branch or loop and before any early exit",
            ),
            None => Ok(()),
        }
    }
}

impl Emitter<'_> {
    /// The threads in a block. A helper that is tried on its own gets some number.
    fn threads(&self) -> Count {
        self.builder.function().threads.unwrap_or(Count::Fixed(64))
    }

    pub(super) fn cooperate(&mut self, operation: BlockOp, operands: &[Expr], result: &Ty) -> Flow<Operand> {
        let operands = self.values(operands)?;
        let target = self.tree().inference.finish(result);
        let target = target.parts().first().map(|&target| target.clone());
        match (operation, &operands[1..], target) {
            (BlockOp::Query(query), [], _) => {
                Ok(Operand::Value(self.builder.value(Op::Thread(query), Scalar::Usize)))
            }
            (BlockOp::Size, [], _) => Ok(Operand::Value(self.builder.count(self.threads(), Scalar::Usize))),
            (BlockOp::Sync, [], _) => {
                self.builder.push(Stmt::Sync);
                Ok(Operand::UNIT)
            }
            (BlockOp::Cells, [], Some(array)) => {
                let Form::Array(element, len) = self.form(&array) else { return Err(self.invalid()) };
                let mark = Place::Var(self.builder.var(Scalar::U32));
                self.cooperation.declarations.push(self.builder.load(mark));
                self.shared_array(&element, len).map(|run| Operand::Run(run).reference())
            }
            (BlockOp::Scratch, [], Some(Ty::Slice(element))) => {
                let form = self.form(&element);
                let run = match self.cooperation.scratch.iter().find(|(known, _)| *known == form) {
                    Some((_, run)) => run.clone(),
                    None => self.shared_array(&form, self.threads())?,
                };
                self.cooperation.scratch.push((form, run.clone()));
                self.unsize(&Operand::Run(run)).map(Operand::reference)
            }
            (BlockOp::Agreed, [Operand::Ref(cells), Operand::Value(index)], _) => {
                let cell = self.element(cells, *index)?;
                self.each_scalar(cell, &|builder, value| builder.apply(Prim::Agreed, [value]))
            }
            (BlockOp::Shuffle, [Operand::Value(lane), value], _) => self
                .each_scalar(value.clone(), &|builder, value| builder.apply(Prim::Shuffle, [*lane, value])),
            (BlockOp::SwapWord, [value, Operand::Value(index), Operand::Value(word)], _) => {
                self.swap_word(value, *index, *word)
            }
            (BlockOp::Has(units), [], _) => {
                Ok(Operand::Value(self.builder.value(Op::Known(Known::Has(units)), Scalar::Bool)))
            }
            (BlockOp::Matrix(operation), operands, _) => {
                let operands = self.scalars(Operand::Tuple(operands.to_vec()))?;
                let form = self.form(result);
                let results = (0..).zip(form.leaves()).map(|(position, leaf)| {
                    self.builder.value(Op::Matrix(operation, position, operands.clone()), leaf.ty)
                });
                let results = Vec::from_iter(results);
                self.assemble(&form, &mut results.into_iter())
            }
            _ => Err(self.invalid()),
        }
    }

    pub(super) fn shared_array(&mut self, element: &Form, len: Count) -> Flow<Run> {
        let run = self.new_array_with(element, len, |array| Array { shared: true, ..array })?;
        Ok(Run { owner: Owner::Variable, ..run })
    }

    /// A copy of a value, with each scalar passed through `change` as a number of a fixed width.
    pub(super) fn each_scalar(
        &mut self,
        source: Operand,
        change: &impl Fn(&mut Builder, Value) -> Value,
    ) -> Flow<Operand> {
        source.map(&mut |part| {
            let (value, ty) = match part {
                Operand::Value(value) => (value, self.builder.ty(value)),
                Operand::Place(place, ty) => {
                    self.watch_access(place);
                    (self.builder.load(place), ty)
                }
                array => {
                    let copy = self.allocate(&self.form_of_value(&array))?;
                    self.for_each(&copy, |emitter, index| {
                        let value = emitter
                            .element(&array, index)
                            .and_then(|element| emitter.each_scalar(element, change))?;
                        emitter.element(&copy, index).and_then(|place| emitter.write(&place, &value))
                    })?;
                    return Ok(copy);
                }
            };
            let stored = self.stored_scalars(Operand::Value(value))?[0];
            let changed = change(&mut self.builder, stored);
            Ok(Operand::Value(self.restore(changed, ty)))
        })
    }

    /// An `f32` is kept as its bits.
    pub(super) fn atomic(&mut self, operation: Atomic, operands: &[Expr], result: &Form) -> Flow<Operand> {
        let Operand::Tuple(fields) = self.operand(&operands[0])? else { return Err(self.invalid()) };
        let cell = fields.first().ok_or_else(|| self.invalid()).and_then(|array| self.nth(array, 0))?;
        let mut values =
            operands[1..].iter().map(|operand| self.scalar(operand)).collect::<Flow<Vec<_>>>()?;
        let takes_floats = values.iter().any(|&value| self.builder.ty(value) == Scalar::F32);
        for value in &mut values {
            if self.builder.ty(*value) == Scalar::F32 {
                *value = self.builder.bitcast(*value, Scalar::U32);
            }
        }
        let found = self.atomic_at(operation, &cell, &values)?;
        Ok(match (operation, result) {
            (Atomic::Store, _) => Operand::UNIT,
            (Atomic::CompareExchange, _) => {
                let is_err = self.builder.apply(Prim::Ne, [found, values[0]]);
                let [found, zero] = [found, self.builder.int(self.builder.ty(found), 0)]
                    .map(|bits| if takes_floats { self.builder.bitcast(bits, Scalar::F32) } else { bits });
                let [ok, err] = [[zero, found], [found, zero]]
                    .map(|[a, b]| self.builder.apply(Prim::Select, [is_err, a, b]));
                Operand::Tuple([is_err, ok, err].map(Operand::Value).into())
            }
            (_, Form::Scalar(Scalar::F32)) => Operand::Value(self.builder.bitcast(found, Scalar::F32)),
            _ => Operand::Value(found),
        })
    }

    fn atomic_at(&mut self, operation: Atomic, cell: &Operand, values: &[Value]) -> Flow<Value> {
        let found = match cell {
            &Operand::Place(place, ty) => {
                self.watch_access(place);
                Operand::Value(self.builder.value(Op::Atomic(operation, place, values.to_vec()), ty))
            }
            Operand::Either(cond, sides) => {
                self.choose(*cond, &self.form_of_value(cell), |emitter, side| {
                    emitter.atomic_at(operation, &sides[side], values).map(Operand::Value)
                })?
            }
            _ => Operand::Absent,
        };
        if let Operand::Value(found) = found { Ok(found) } else { Err(self.invalid()) }
    }
}
