//! Operators and methods of numbers.
//!
//! Each is written for a known type. A half goes by way of `f32`, and a generic number gets a branch for
//! each type that it may be, of which rustc keeps one.

use super::*;
use crate::front::intrinsics::{self, Built, Intrinsic, Role};
use crate::front::math;
use crate::front::operators::{self, Operator};
use crate::ir::{Bound, Known};

/// Builds an operation for a known type, given operands of that type.
type Build<'b, 'a> = &'b dyn Fn(&mut Emitter<'a>, &[Value], Scalar) -> Flow<Operand>;

/// An operation on a number that may be generic, or a half.
struct Operation<'b, 'a> {
    ty: Scalar,
    operands: &'b [Value],
    result: Form,
    /// Whether it knows halves, or should be given them as `f32`s.
    knows_halves: bool,
    build: Build<'b, 'a>,
}

impl<'a> Emitter<'a> {
    fn for_any_type(&mut self, operation: &Operation<'_, 'a>) -> Flow<Operand> {
        let as_single = |ty: &Scalar| !operation.knows_halves && (ty.is_half() || *ty == Scalar::F32);
        let candidates = match operation.ty {
            Scalar::Generic(_, bound) => bound.numbers(),
            ref known => std::slice::from_ref(known),
        };
        let own = candidates.iter().copied().filter(|ty| !as_single(ty));
        let types: Vec<Scalar> = own.chain(candidates.iter().any(as_single).then_some(Scalar::F32)).collect();
        self.for_types(operation, &types)
    }

    fn for_types(&mut self, operation: &Operation<'_, 'a>, types: &[Scalar]) -> Flow<Operand> {
        match (operation.ty, types) {
            (_, &[known]) => {
                let convert = |&operand: &Value| {
                    if self.builder.ty(operand) == operation.ty {
                        self.builder.cast(operand, known)
                    } else {
                        operand
                    }
                };
                let operands: Vec<Value> = operation.operands.iter().map(convert).collect();
                let mut leaves = operation.result.leaves().into_iter();
                (operation.build)(self, &operands, known)?.map(&mut |part| match (part, leaves.next()) {
                    (Operand::Value(value), Some(leaf)) => {
                        Ok(Operand::Value(self.builder.cast(value, leaf.ty)))
                    }
                    _ => Err(self.invalid()),
                })
            }
            (Scalar::Generic(position, _), [first, ..]) => {
                let is_first = self.builder.value(Op::Known(Known::Is(position, *first)), Scalar::Bool);
                self.choose(is_first, &operation.result, |emitter, side| {
                    emitter.for_types(operation, [&types[..1], &types[1..]][side])
                })
            }
            _ => Err(self.invalid()),
        }
    }

    fn one_for_any_type(
        &mut self,
        operands: &[Value],
        build: impl Fn(&mut Builder, &[Value]) -> Option<Value>,
    ) -> Flow<Operand> {
        let ty = self.builder.ty(operands[0]);
        let build: Build<'_, 'a> = &|emitter, operands, _| {
            build(&mut emitter.builder, operands).map(Operand::Value).ok_or_else(|| emitter.invalid())
        };
        self.for_any_type(&Operation { ty, operands, result: Form::Scalar(ty), knows_halves: true, build })
    }

    /// The three words by which a generic number is shown.
    pub(super) fn tagged_words(&mut self, value: Value) -> Flow<Vec<Value>> {
        let build: Build<'_, 'a> = &|emitter, operands, ty| {
            let tag = Scalar::ALL.iter().take_while(|other| **other != ty).count();
            let mut words = vec![emitter.builder.int(Scalar::U32, tag as i128)];
            words.extend(crate::passes::gpu::fault_values::words(&mut emitter.builder, operands[0]));
            words.resize(3, emitter.builder.int(Scalar::U32, 0));
            Ok(Operand::Tuple(words.into_iter().map(Operand::Value).collect()))
        };
        let ty = self.builder.ty(value);
        let result = Form::tuple([Scalar::U32; 3].map(Form::Scalar));
        let words =
            self.for_any_type(&Operation { ty, operands: &[value], result, knows_halves: true, build })?;
        self.scalars(words)
    }

    pub(super) fn unary(&mut self, prim: Prim, value: Value) -> Flow<Operand> {
        let ty = self.builder.ty(value);
        if prim == Prim::Not {
            return if prim.accepts(&[ty], ty) {
                Ok(Operand::Value(self.builder.apply(prim, [value])))
            } else {
                Err(self.invalid())
            };
        }
        // A bound of the user's own may allow it for a generic type that could otherwise be unsigned.
        let valid = ty.is_number() && !ty.is_unsigned();
        self.one_for_any_type(&[value], |builder, x| {
            valid.then(|| operators::change_sign(builder, prim, x[0]))
        })
    }

    /// `a op b` for an operator that is no comparison.
    pub(super) fn arithmetic(&mut self, prim: Prim, a: Value, b: Value) -> Flow<Operand> {
        let ty = self.builder.ty(a);
        if self.frame().fast_math
            && ty.is_float()
            && self.builder.ty(b) == ty
            && !self.builder.watching
            && let Some(fused) = contract(&mut self.builder, prim, a, b)
        {
            return Ok(Operand::Value(fused));
        }
        let needs_checks = matches!(prim, Prim::Div | Prim::Rem | Prim::Shl | Prim::Shr);
        if needs_checks && matches!(ty, Scalar::Generic(_, Bound::Number | Bound::Integer)) {
            return self
                .one_for_any_type(&[a, b], |builder, x| operators::arithmetic(builder, prim, x[0], x[1]));
        }
        operators::arithmetic(&mut self.builder, prim, a, b).map(Operand::Value).ok_or_else(|| self.invalid())
    }

    pub(super) fn compare(&mut self, operator: Operator, mut sides: [Operand; 2]) -> Flow<Value> {
        if matches!(operator.prim, Prim::Eq | Prim::Ne) && !matches!(sides[0], Operand::Value(_)) {
            let equal = self.equal(sides)?;
            return Ok(if operator.prim == Prim::Eq {
                equal
            } else {
                self.builder.apply(Prim::Not, [equal])
            });
        } else if operator.swapped {
            sides.reverse();
        }
        let [a, b] = sides;
        let a = self.scalars(a)?;
        let b = self.scalars(b)?;
        let types = |values: &[Value]| values.iter().map(|&value| self.builder.ty(value)).collect::<Vec<_>>();
        if types(&a) != types(&b) {
            return Err(self.invalid());
        } else if types(&a).iter().any(|ty| ty.is_generic() && !ty.is_number()) {
            return Err(
                self.refuse("a kernel can compare a generic type only if it is a `Number`", "add that bound")
            );
        }
        Ok(operators::compare(&mut self.builder, operator.prim, &a, &b))
    }

    fn equal(&mut self, [a, b]: [Operand; 2]) -> Flow<Value> {
        match [self.view(a)?, self.view(b)?] {
            sides @ [Operand::Value(_), _] => {
                self.compare(Operator { prim: Prim::Eq, swapped: false }, sides)
            }
            [Operand::Ref(a), b] | [b, Operand::Ref(a)] => self.equal([*a, b]),
            // The flags of the `Option`s decide.
            [Operand::Absent, _] | [_, Operand::Absent] => Ok(self.builder.constant(true)),
            [Operand::Tuple(a), Operand::Tuple(b)] => {
                a.into_iter().zip(b).try_fold(self.builder.constant(true), |all, pair| {
                    self.equal(pair.into()).map(|same| self.builder.apply(Prim::And, [all, same]))
                })
            }
            [a, b] => {
                let lens = [self.len(&a)?, self.len(&b)?];
                let all = Place::Var(self.builder.var(Scalar::Bool));
                let equally_long = self.builder.apply(Prim::Eq, lens);
                self.builder.store(all, equally_long);
                self.either_way(equally_long, |emitter, side| match side {
                    0 => emitter.for_each(&a, |emitter, index| {
                        let pair = [emitter.element(&a, index)?, emitter.element(&b, index)?];
                        let both = [emitter.equal(pair)?, emitter.builder.load(all)];
                        let still = emitter.builder.apply(Prim::And, both);
                        emitter.builder.store(all, still);
                        Ok(())
                    }),
                    _ => Ok(()),
                })?;
                Ok(self.builder.load(all))
            }
        }
    }

    /// A constant such as `T::MAX`.
    pub(super) fn associated(&mut self, ty: Scalar, name: &str, result: Form) -> Flow<Operand> {
        if let "ZERO" | "ONE" = name {
            return Ok(Operand::Value(self.builder.int(ty, (name == "ONE").into())));
        }
        let build: Build<'_, 'a> = &|emitter, _, ty| {
            let constant = intrinsics::constant(ty, name).ok_or_else(|| emitter.invalid())?;
            Ok(Operand::Value(emitter.builder.constant(constant)))
        };
        self.for_any_type(&Operation { ty, operands: &[], result, knows_halves: true, build })
    }

    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        ty: Scalar,
        operands: &[Value],
        result: Form,
    ) -> Flow<Operand> {
        let intrinsic = Intrinsic::named(name);
        if let Some(intrinsic) =
            intrinsic.filter(|intrinsic| ty.is_generic() && ty.is_number() && intrinsic.is_direct())
        {
            return Ok(Operand::Value((intrinsic.build)(&mut self.builder, operands, ty).value));
        }
        let build: Build<'_, 'a> = &|emitter, operands, ty| {
            let result = match intrinsic {
                Some(intrinsic) => emitter.known_intrinsic(intrinsic, operands, ty)?,
                None => emitter.math(name, operands, ty)?,
            };
            let from_numbers = intrinsic.is_none_or(|intrinsic| intrinsic.params[0] == Role::Same);
            if let Operand::Value(result) = result
                && emitter.builder.watching
                && from_numbers
                && emitter.builder.ty(result).is_float()
            {
                operators::watch_for_nan(&mut emitter.builder, name, operands, result);
            }
            Ok(result)
        };
        let knows_halves = intrinsic.is_some_and(|intrinsic| (intrinsic.on)(Scalar::F16));
        self.for_any_type(&Operation {
            ty,
            operands,
            result,
            knows_halves: knows_halves && name != "clamp",
            build,
        })
    }

    fn known_intrinsic(&mut self, intrinsic: &Intrinsic, operands: &[Value], ty: Scalar) -> Flow<Operand> {
        if ty == Scalar::Usize
            && matches!(intrinsic.name, "ilog2" | "count_ones" | "trailing_zeros" | "leading_zeros")
        {
            let fits = self.builder.apply_int(Prim::Le, operands[0], u32::MAX.into());
            let is_zero = self.builder.apply_int(Prim::Eq, operands[0], 0);
            self.builder.require(fits, Fault::WideUsize);
            let word = self.builder.cast(operands[0], Scalar::U32);
            let count = (intrinsic.build)(&mut self.builder, &[word], Scalar::U32).value;
            if intrinsic.name == "leading_zeros" {
                return Ok(Operand::Value(self.builder.apply_int(Prim::Add, count, 32)));
            }
            let of_zero =
                self.builder.int(Scalar::U32, if intrinsic.name == "trailing_zeros" { 64 } else { 0 });
            return Ok(Operand::Value(self.builder.apply(Prim::Select, [is_zero, of_zero, count])));
        } else if ty.is_size() && intrinsic.depends_on_width(ty) {
            let name = intrinsic.name;
            let problem = format!(
                "`{name}` on `{ty}` is not the same on the host and in a kernel, where it has 32 bits"
            );
            return Err(self
                .refuse(problem, if ty.is_signed() { "use `i32` or `i64`" } else { "use `u32` or `u64`" }));
        } else if !(intrinsic.on)(ty) {
            return Err(self.invalid());
        }
        let Built { value, missing } = (intrinsic.build)(&mut self.builder, operands, ty);
        let Some(missing) = missing else { return Ok(Operand::Value(value)) };
        let present = self.builder.apply(Prim::Not, [missing]);
        let zero = self.builder.int(self.builder.ty(value), 0);
        let payload = self.builder.apply(Prim::Select, [missing, zero, value]);
        Ok(Operand::Tuple(vec![Operand::Value(present), Operand::Value(payload)]))
    }

    /// A call of the math library, whose own steps are neither watched nor contracted.
    fn math(&mut self, name: &str, operands: &[Value], ty: Scalar) -> Flow<Operand> {
        let instance = self.frame().instance;
        let fast_math = std::mem::take(&mut self.frame().fast_math);
        let watching = std::mem::take(&mut self.builder.watching);
        let is_there = |id: &_| fast_math && instance.template.library.functions.contains_key(id);
        let [precise, on_gpu, on_cpu] = math::versions(ty, name);
        let ids = [on_gpu, on_cpu].map(|id| Some(id).filter(is_there).unwrap_or(precise));
        let call = |emitter: &mut Self, side: usize| {
            emitter.call_in(
                instance,
                ids[side],
                Vec::new(),
                operands.iter().copied().map(Operand::Value).collect(),
            )
        };
        let result = if ids[0] == ids[1] {
            call(self, 0)
        } else {
            let is_gpu = self.builder.value(Op::Known(Known::OnGpu), Scalar::Bool);
            self.choose(is_gpu, &Form::Scalar(ty), call)
        };
        (self.frame().fast_math, self.builder.watching) = (fast_math, watching);
        result
    }
}

/// A sum or difference with a product in it, as one operation.
fn contract(builder: &mut Builder, prim: Prim, a: Value, b: Value) -> Option<Value> {
    let factors = |value: Value| match builder.function().applied(value) {
        Some((Prim::Mul, &[x, y])) => Some([x, y]),
        _ => None,
    };
    let operands = match (prim, factors(a), factors(b)) {
        (Prim::Add, Some([x, y]), _) => [x, y, b],
        (Prim::Add, _, Some([x, y])) => [x, y, a],
        (Prim::Sub, Some([x, y]), _) => [x, y, builder.apply(Prim::Neg, [b])],
        (Prim::Sub, _, Some([x, y])) => [builder.apply(Prim::Neg, [x]), y, a],
        _ => return None,
    };
    Some(builder.apply(Prim::Contracted, operands))
}
