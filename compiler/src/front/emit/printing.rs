//! The code of a print: atomic stores to the [`log`], which becomes the kernel's last parameter.

use super::*;
use crate::ir::{Atomic, Message, Param, ParamId, ParamKind, Part, Piece, Print, Query, Word, log};
use crate::passes::gpu::fault_values;

/// Where a function's prints go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Log {
    /// It gets a parameter at its first print.
    Unused,
    At(ParamId),
    /// It is a function value, whose code for the CPU is written without its caller's.
    Missing,
    /// It is a helper that is tried on its own, whose generic types may turn out to be any.
    #[cfg(feature = "syntax")]
    Tried,
}

impl Emitter<'_> {
    pub(super) fn print(&mut self, is_error: bool, Format { segments, arguments }: &Format) -> Flow<Operand> {
        if self.log == Log::Missing {
            return Err(self.refuse("a function value cannot print", "print in the kernel that calls it"));
        }
        let arguments = Vec::from_iter(arguments.iter().flatten());
        let values = arguments.iter().map(|argument| self.value(argument)).collect::<Flow<Vec<_>>>()?;
        let mut message = Message::default();
        let mut given = Vec::new();
        for segment in segments {
            let placeholder = match segment {
                Segment::Text(text) => {
                    message.pieces.push(Piece::Text(text.clone()));
                    continue;
                }
                Segment::Value(placeholder) => placeholder,
            };
            let argument = arguments[placeholder.argument];
            let ty = self.ty(&argument.ty);
            #[cfg(feature = "syntax")]
            if self.log == Log::Tried && ty.has(&is_open) {
                continue;
            }
            let shown = self.shown_by(&placeholder.specifier, &ty).map_err(|(problem, help)| {
                self.move_to(argument.span);
                self.refuse(problem, help)
            })?;
            message.pieces.push(Piece::Value(placeholder.specifier.clone(), shown));
            for position in placeholder.arguments() {
                for scalar in self.scalars(values[position].clone())? {
                    for word in self.words(scalar)? {
                        message.words.push(match self.builder.function().constant(word) {
                            Some(constant) => Word::Fixed(constant.bits as u32),
                            None => Word::Given(given.len() as u32),
                        });
                        given.extend(self.builder.function().constant(word).is_none().then_some(word));
                    }
                }
            }
        }
        let number = self.builder.print(Print { is_error, message });
        let head = [self.builder.int(Scalar::U32, number.into()), self.item()];
        self.append(&[&head[..], &given].concat());
        self.require_room().map(|()| Operand::UNIT)
    }

    fn words(&mut self, value: Value) -> Flow<Vec<Value>> {
        let ty = self.builder.ty(value);
        if ty.is_generic() {
            return self.tagged_words(value);
        }
        let new = &mut self.builder;
        let all_ones = i128::from(u32::MAX);
        let mut words = fault_values::words(new, value);
        if ty == Scalar::Usize {
            // A kernel does not have the high word, but can tell those of a number that fits and of one that wrapped.
            let fits = new.apply_int(Prim::Le, value, all_ones);
            let least = new.int(ty, all_ones << 32);
            let wrapped = new.apply(Prim::Le, [least, value]);
            let is_known = new.apply(Prim::Or, [fits, wrapped]);
            new.require(is_known, Fault::WideUsize);
            let [zero, ones] = [0, all_ones].map(|high| new.int(Scalar::U32, high));
            words.push(new.apply(Prim::Select, [fits, zero, ones]));
        }
        Ok(words)
    }

    /// The number that a fault would give this item.
    fn item(&mut self) -> Value {
        let new = &mut self.builder;
        let ask = |new: &mut Builder, query| {
            let answer = new.value(Op::Thread(query), Scalar::Usize);
            new.cast(answer, Scalar::U32)
        };
        let index = ask(new, Query::Index);
        let Some(threads) = new.function().threads else { return index };
        let threads = new.count(threads, Scalar::U32);
        let member = ask(new, Query::Member);
        let first = new.apply(Prim::Mul, [index, threads]);
        new.apply(Prim::Add, [first, member])
    }

    fn log_parameter(&mut self) -> ParamId {
        if let Log::At(log) = self.log {
            return log;
        }
        let form = Form::Scalar(Scalar::U32);
        let log = self.builder.param(Param::new("print_log", ParamKind::SliceMut, form));
        if self.log == Log::Unused {
            self.log = Log::At(log);
        }
        log
    }

    /// Adds an entry if there is room for all of it, and else counts it. A log that is too short for its header is left alone.
    fn append(&mut self, entry: &[Value]) {
        let param = self.log_parameter();
        let new = &mut self.builder;
        let word = |new: &mut Builder, number: usize| new.int(Scalar::U32, number as i128);
        let atomic = |new: &mut Builder, operation, index: Value, operands: &[Value]| {
            let part = Part { offset: word(new, 0), ty: Scalar::U32 };
            let place = Place::Element(param, new.cast(index, Scalar::Usize), part);
            new.value(Op::Atomic(operation, place, operands.to_vec()), Scalar::U32)
        };
        let [cursor, last, dropped, carries, header, size, none, one] =
            [log::CURSOR, log::END, log::DROPPED, log::DROPPED + 1, log::HEADER, entry.len(), 0, 1]
                .map(|number| word(new, number));
        let len = new.value(Op::Len(param), Scalar::Usize);
        let len = new.cast(len, Scalar::U32);
        let has_header = new.apply(Prim::Le, [header, len]);
        new.when(has_header, |new| {
            // Once the log is full the cursor stays where it is, so it cannot wrap.
            let used = atomic(new, Atomic::Load, cursor, &[]);
            let is_open = new.apply(Prim::Lt, [used, len]);
            let wanted = new.apply(Prim::Select, [is_open, size, none]);
            let before = atomic(new, Atomic::Add, cursor, &[wanted]);
            let start = new.apply(Prim::Add, [before, header]);
            let end = new.apply(Prim::Add, [start, size]);
            let fits = new.apply(Prim::Le, [end, len]);
            let is_full = new.apply(Prim::Lt, [len, end]);
            new.when(fits, |new| {
                for (offset, &value) in (0..).zip(entry) {
                    let index = new.apply_int(Prim::Add, start, offset);
                    atomic(new, Atomic::Store, index, &[value]);
                }
                atomic(new, Atomic::Max, last, &[end]);
            });
            new.when(is_full, |new| {
                let count = atomic(new, Atomic::Add, dropped, &[one]);
                let wraps = new.apply_int(Prim::Eq, count, u32::MAX.into());
                new.when(wraps, |new| _ = atomic(new, Atomic::Add, carries, &[one]));
            });
        });
    }
}

/// Whether a type depends on a generic parameter.
pub(super) fn is_open(ty: &Ty) -> bool {
    matches!(ty, Ty::Scalar(Scalar::Generic(..)) | Ty::Param(_) | Ty::Associated(..))
}
