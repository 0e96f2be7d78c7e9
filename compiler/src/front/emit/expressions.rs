//! The code of expressions, evaluated in Rust's order.

use super::*;
use crate::front::intrinsics::{Built, Intrinsic};
use crate::front::operators::{self, Operator};
use crate::front::refusal::refuse_at;
use crate::ir::{Const, Fault, ParamId, Prim, Value};
use crate::passes::inline::{self, Argument};
use proc_macro2::Span;

impl Emitter<'_> {
    /// Evaluates an expression and reads its value.
    pub(super) fn value(&mut self, expr: &Expr) -> Flow<Operand> {
        self.operand(expr).map(|operand| self.read(operand))
    }

    pub(super) fn value_into(&mut self, expr: &Expr, target: &Operand) -> Flow<()> {
        let value = self.value(expr)?;
        Ok(self.write(target, &value, expr.span)?)
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Flow<Value> {
        if let Operand::Value(value) = self.value(expr)? {
            Ok(value)
        } else {
            Err(Stop::Invalid(expr.span).into())
        }
    }

    fn slice(&mut self, expr: &Expr) -> Flow<ParamId> {
        if let Operand::Slice(slice) = self.operand(expr)? {
            Ok(slice)
        } else {
            Err(Stop::Invalid(expr.span).into())
        }
    }

    /// Evaluates an expression without reading it, so a place stays a place.
    pub(super) fn operand(&mut self, expr: &Expr) -> Flow<Operand> {
        let outer = self.builder.span;
        self.move_to(expr.span);
        let operand = self.dispatch(expr);
        self.builder.span = outer;
        if operand.is_ok() && !self.builder.reachable() { Err(Halt::Diverged) } else { operand }
    }

    fn dispatch(&mut self, expr: &Expr) -> Flow<Operand> {
        let (span, inference) = (expr.span, &self.tree.inference);
        let invalid = || Halt::Stop(Stop::Invalid(span));
        Ok(match &expr.kind {
            Kind::Integer(_) | Kind::Float(_) | Kind::Const(_) => Operand::Value(self.literal(expr)?),
            Kind::Local(local) => self.locals[local.0].clone().ok_or_else(invalid)?,
            Kind::Tuple(fields) => {
                Operand::Tuple(fields.iter().map(|field| self.value(field)).collect::<Flow<_>>()?)
            }
            Kind::Field(tuple, position) => match self.operand(tuple)? {
                Operand::Tuple(fields) => fields.into_iter().nth(*position).ok_or_else(invalid)?,
                _ => return Err(invalid()),
            },
            Kind::Index(slice, index) => self.element(slice, index)?,
            Kind::Deref(reference) => match (inference.shallow(&reference.ty), self.operand(reference)?) {
                (Ty::Mut(_), Operand::Mut(target)) => *target,
                (_, target) => self.read(target),
            },
            Kind::Borrow(place) if matches!(expr.ty, Ty::Mut(_)) => {
                let target = self.operand(place)?;
                Operand::Mut(Box::new(self.addressable(target)))
            }
            Kind::Borrow(place) => self.value(place)?,
            Kind::Unary(prim, operand) => Operand::Value(self.unary(*prim, operand, span)?),
            Kind::Binary(operator, left, right) => Operand::Value(self.binary(*operator, left, right, span)?),
            Kind::Cast(operand) => Operand::Value(self.cast(operand, &expr.ty, span)?),
            Kind::Assign(assignee, value) => {
                let value = self.value(value)?;
                self.assign(assignee, value, span).map(|()| Operand::UNIT)?
            }
            Kind::Update { operator, place, value, value_first } => {
                self.update(operator.prim, place, value, *value_first, span).map(|()| Operand::UNIT)?
            }
            Kind::Intrinsic(intrinsic, owner, args) => self.intrinsic(intrinsic, owner, args, span)?,
            Kind::Len(slice) => {
                let slice = self.slice(slice)?;
                Operand::Value(self.builder.value(Op::Len(slice), Scalar::Usize))
            }
            Kind::Thread(query, thread) => {
                self.operand(thread)?;
                Operand::Value(self.builder.value(Op::Thread(*query), Scalar::Usize))
            }
            Kind::Call(import, args) => self.call(&self.imports[*import], args, span)?,
            Kind::Closure => self.closure(expr)?,
            Kind::Invoke(closure, args) => {
                let Operand::Closure(closure) = self.operand(closure)? else { return Err(invalid()) };
                let args = args.iter().map(|arg| self.value(arg)).collect::<Flow<_>>()?;
                self.invoke(closure, args)?
            }
            Kind::Option(None) => self.zero(&expr.ty, span)?,
            Kind::Option(Some(payload)) => {
                Operand::Option(Box::new((Operand::Value(self.builder.constant(true)), self.value(payload)?)))
            }
            Kind::Iterator(adapter, parts) => self.iterator(*adapter, parts, span)?,
            Kind::Panic(message) => {
                let never = self.builder.constant(false);
                self.builder.require(never, Fault::Panic(message.clone()));
                return Err(Halt::Diverged);
            }
            Kind::Require(pattern, value, otherwise) => {
                self.require(pattern, value, otherwise).map(|()| Operand::UNIT)?
            }
            Kind::Let(pattern, Some(value)) => {
                let source = self.operand(value)?;
                self.bind(pattern, source).map(|()| Operand::UNIT)?
            }
            Kind::Let(pattern, None) => self.declare(pattern).map(|()| Operand::UNIT)?,
            Kind::Block(stmts, tail) => self.block(stmts, tail.as_deref())?,
            Kind::If(cond, then, otherwise) => self.branch(expr, cond, [then, otherwise])?,
            Kind::Labelled(target, body) => self.labelled(expr, *target, body, false)?,
            Kind::Loop(target, body) => self.labelled(expr, *target, body, true)?,
            Kind::For(repeat) => self.for_loop(repeat).map(|()| Operand::UNIT)?,
            Kind::Break(target, value) => return self.leave(*target, value),
        })
    }

    fn literal(&mut self, expr: &Expr) -> Result<Value, Stop> {
        let ty = self.scalar_type(&expr.ty, expr.span)?;
        let constant = match &expr.kind {
            Kind::Integer(value) if ty == Scalar::Usize && *value > u32::MAX.into() => {
                return Err(refuse_at(
                    expr.span,
                    "this does not fit a kernel's `usize`, which has 32 bits",
                    "use `u64`",
                ));
            }
            Kind::Integer(value) => Some(Const::from_int(ty, *value)),
            Kind::Float(digits) if ty == Scalar::F32 => {
                digits.parse::<f32>().ok().map(|x| Const::from_float(ty, x.into()))
            }
            Kind::Float(digits) => digits.parse().ok().map(|x| Const::from_float(ty, x)),
            Kind::Const(constant) => Some(*constant),
            _ => None,
        };
        Ok(self.builder.constant(constant.ok_or(Stop::Invalid(expr.span))?))
    }

    fn element(&mut self, slice: &Expr, index: &Expr) -> Flow<Operand> {
        let (slice, index) = (self.slice(slice)?, self.scalar(index)?);
        let len = self.builder.value(Op::Len(slice), Scalar::Usize);
        let (ok, site) =
            (self.builder.apply(Prim::Lt, [index, len]), self.builder.site(Fault::OutOfBounds(slice)));
        self.builder.check(ok, site, index);
        Ok(Operand::Place(Place::Element(slice, index)))
    }

    fn unary(&mut self, prim: Prim, operand: &Expr, span: Span) -> Flow<Value> {
        let value = self.scalar(operand)?;
        let ty = self.builder.ty(value);
        let valid = if prim == Prim::Neg { ty.is_float() || ty.is_signed() } else { !ty.is_float() };
        if valid { Ok(self.builder.apply(prim, [value])) } else { Err(Stop::Invalid(span).into()) }
    }

    fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr, span: Span) -> Flow<Value> {
        if !operator.prim.is_test() {
            let (a, b) = (self.scalar(left)?, self.scalar(right)?);
            return Ok(
                operators::arithmetic(&mut self.builder, operator.prim, a, b).ok_or(Stop::Invalid(span))?
            );
        }
        let mut sides = [self.value(left)?, self.value(right)?];
        if !self.tree.inference.finish(&left.ty).is_data() {
            return Err(refuse_at(
                span,
                "a kernel cannot compare slices or ranges yet",
                "compare their elements in a loop",
            )
            .into());
        }
        if operator.swapped {
            sides.reverse();
        }
        let [a, b] = sides.map(|side| {
            let scalars = side.leaves().into_iter().filter_map(|leaf| match leaf {
                Argument::Value(value) => Some(value),
                Argument::Place(place) => Some(self.builder.load(place)),
                Argument::Slice(_) => None,
            });
            scalars.collect::<Vec<_>>()
        });
        Ok(operators::compare(&mut self.builder, operator.prim, &a, &b))
    }

    fn cast(&mut self, operand: &Expr, ty: &Ty, span: Span) -> Flow<Value> {
        let (value, ty) = (self.scalar(operand)?, self.scalar_type(ty, span)?);
        if ty == Scalar::Bool && self.builder.ty(value) != ty {
            return Err(Stop::Invalid(span).into());
        }
        Ok(self.builder.cast(value, ty))
    }

    fn assign(&mut self, assignee: &Assignee, value: Operand, span: Span) -> Flow<()> {
        match (assignee, value) {
            (Assignee::Place(place), value) => {
                let target = self.operand(place)?;
                Ok(self.write(&target, &value, span)?)
            }
            (Assignee::Tuple(assignees), Operand::Tuple(fields)) => assignees
                .iter()
                .zip(fields)
                .try_for_each(|(assignee, field)| self.assign(assignee, field, span)),
            _ => Ok(()),
        }
    }

    fn update(&mut self, prim: Prim, place: &Expr, value: &Expr, value_first: bool, span: Span) -> Flow<()> {
        let (right, target) = if value_first {
            (self.scalar(value)?, self.operand(place)?)
        } else {
            let target = self.operand(place)?;
            (self.scalar(value)?, target)
        };
        let Operand::Value(left) = self.read(target.clone()) else { return Err(Stop::Invalid(span).into()) };
        let result =
            operators::arithmetic(&mut self.builder, prim, left, right).ok_or(Stop::Invalid(span))?;
        Ok(self.write(&target, &Operand::Value(result), span)?)
    }

    fn intrinsic(&mut self, intrinsic: &Intrinsic, owner: &Ty, args: &[Expr], span: Span) -> Flow<Operand> {
        let args = args.iter().map(|arg| self.scalar(arg)).collect::<Flow<Vec<_>>>()?;
        let ty = self.scalar_type(owner, span)?;
        if ty == Scalar::Usize && intrinsic.depends_on_width() {
            let problem = format!(
                "`{}` on a `usize` is not the same on the host and in a kernel, where it has 32 bits",
                intrinsic.name
            );
            return Err(refuse_at(span, problem, "use `u32` or `u64`").into());
        }
        if !(intrinsic.on)(ty) {
            return Err(Stop::Invalid(span).into());
        }
        let Built { value, missing } = (intrinsic.build)(&mut self.builder, &args, ty);
        let Some(missing) = missing else { return Ok(Operand::Value(value)) };
        let (present, zero) = (self.builder.apply(Prim::Not, [missing]), self.builder.int(ty, 0));
        let payload = self.builder.apply(Prim::Select, [missing, zero, value]);
        Ok(Operand::Option(Box::new((Operand::Value(present), Operand::Value(payload)))))
    }

    fn call(&mut self, callee: &Callee, args: &[Expr], span: Span) -> Flow<Operand> {
        let mut arguments = Vec::new();
        for arg in args {
            arguments.extend(self.value(arg)?.leaves());
        }
        let params = &callee.function.params;
        let fits = |(argument, param): (&Argument, &Param)| match argument {
            Argument::Value(_) => matches!(param.kind, ParamKind::Value | ParamKind::Item),
            Argument::Place(_) => param.kind == ParamKind::ItemMut,
            Argument::Slice(_) => param.kind.is_slice(),
        };
        if arguments.len() != params.len() || !arguments.iter().zip(params).all(fits) {
            return Err(Stop::Invalid(span).into());
        }
        for argument in &arguments {
            if let Argument::Place(place) = argument {
                self.require_writable(*place, span)?;
            }
        }
        self.require_room(callee.function.values.len(), span)?;
        let mut results = inline::call(&mut self.builder, &callee.function, &arguments).into_iter();
        let result = operand::shaped(&callee.signature.result, &mut |_| {
            Operand::Place(Place::Var(results.next().expect("a variable for each scalar")))
        });
        Ok(self.read(result.ok_or(Stop::Invalid(span))?))
    }
}
