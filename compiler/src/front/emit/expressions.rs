//! The code of expressions, evaluated in Rust's order.

use super::*;
use crate::ir::Known;

impl Emitter<'_> {
    /// Evaluates an expression and reads its value.
    pub(super) fn value(&mut self, expr: &Expr) -> Flow<Operand> {
        self.at(expr, |emitter| emitter.dispatch(expr).and_then(|operand| emitter.read(operand)))
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Flow<Vec<Operand>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Flow<Value> {
        if let Operand::Value(value) = self.value(expr)? { Ok(value) } else { Err(self.invalid()) }
    }

    /// Evaluates an expression without reading it, so a place stays a place.
    pub(super) fn operand(&mut self, expr: &Expr) -> Flow<Operand> {
        self.at(expr, |emitter| emitter.dispatch(expr))
    }

    fn at(&mut self, expr: &Expr, evaluate: impl FnOnce(&mut Self) -> Flow<Operand>) -> Flow<Operand> {
        let outer = (self.builder.span, self.span, self.depth);
        self.note_origins();
        self.move_to(expr.span);
        self.depth += 1;
        let operand = evaluate(self);
        self.note_origins();
        (self.builder.span, self.span, self.depth) = outer;
        if operand.is_ok() && !self.builder.reachable() { Err(Halt::Diverged) } else { operand }
    }

    /// Puts the values that have no origin yet down to the current expression.
    fn note_origins(&mut self) {
        self.cooperation.origins.resize(self.builder.function().values.len(), self.span);
    }

    /// Each arm is a call, since this frame is on the stack once for each level of nesting.
    fn dispatch(&mut self, expr: &Expr) -> Flow<Operand> {
        match &expr.kind {
            Kind::Local(_) => self.variable(expr),
            Kind::Tuple(fields) => self.values(fields).map(Operand::Tuple),
            Kind::Field(base, position) => self.field(base, *position),
            Kind::Deref(reference) => self.operand(reference).and_then(|reference| self.follow(reference)),
            Kind::Borrow(place) => self.borrow(place, &expr.ty),
            Kind::Binary(operator, left, right) => self.binary(*operator, left, right),
            Kind::Call(function, generics, args) => self.call(*function, generics, args),
            Kind::Closure(number) => self.closure(*number),
            Kind::Iterator(adapter, parts) => self.iterator(*adapter, parts),
            Kind::Block(stmts, tail) => self.block(stmts, tail.as_deref()),
            Kind::If(cond, then, otherwise) => self.branch(expr, cond, [then, otherwise]),
            Kind::Labelled(target, body) => self.labelled(expr, *target, body, false),
            Kind::Loop(target, body) => self.labelled(expr, *target, body, true),
            Kind::Break(target, value) => self.leave(*target, value),
            Kind::Assign(..)
            | Kind::Update { .. }
            | Kind::Debug(_)
            | Kind::Let(..)
            | Kind::Require(..)
            | Kind::For(_) => self.statement(&expr.kind).map(|()| Operand::UNIT),
            _ => self.operation(expr),
        }
    }

    /// The built-in libraries, and the checker's own variables, only ever move a closure.
    fn variable(&mut self, variable: &Expr) -> Flow<Operand> {
        let value = self.in_place(variable)?;
        let tree = self.tree();
        let is_users = !tree.files.is_empty()
            && matches!(variable.kind, Kind::Local(local) if tree.locals[local.0].is_named);
        if is_users { self.copy_closures(&value).map(|()| value) } else { Ok(value) }
    }

    fn statement(&mut self, kind: &Kind) -> Flow<()> {
        match kind {
            Kind::Assign(assignee, value) => self.value(value).and_then(|value| self.assign(assignee, value)),
            Kind::Update { operator, place, value, value_first } => {
                self.update(operator.prim, place, value, *value_first)
            }
            Kind::Debug(assertion) if self.builder.watching => self.operand(assertion).map(drop),
            Kind::Let(pattern, Some(value)) => {
                self.operand(value).and_then(|source| self.bind(pattern, source))
            }
            Kind::Let(pattern, None) => self.declare(pattern),
            Kind::Require(pattern, value, otherwise) => self.require(pattern, value, otherwise),
            Kind::For(repeat) => self.for_loop(repeat),
            _ => Ok(()),
        }
    }

    fn operation(&mut self, expr: &Expr) -> Flow<Operand> {
        let form = self.form(&expr.ty);
        match &expr.kind {
            Kind::Const(scalars) => {
                let scalars: Vec<Value> =
                    scalars.iter().map(|&scalar| self.builder.constant(scalar)).collect();
                self.assemble(&form, &mut scalars.into_iter())
            }
            Kind::Host(constant) => self.host_constant(*constant, &form),
            Kind::Associated(owner, name) => self.associated(self.scalar_type(owner)?, name, form),
            Kind::Zero => self.zero(&form),
            Kind::Default => self.default_of(&self.ty(&expr.ty)),
            Kind::Neutral(prim) => self.neutral(*prim, &expr.ty),
            Kind::IsPlain(ty) => Ok(Operand::Value(self.builder.constant(self.form(ty).is_plain()))),
            Kind::Variant(tag, fields) => {
                self.values(fields).and_then(|fields| self.variant(&form, *tag, fields))
            }
            Kind::Cast(operand) => self.cast(operand, &expr.ty),
            Kind::Erase(reference) => self.erase(reference),
            Kind::Iterate(operation, iterator) => self.on_iterator(*operation, iterator, &form),
            Kind::Refused(message) => {
                Err(Halt::Refused(Refusal { span: self.span, message: Some(message.clone()) }))
            }
            Kind::Array(_) | Kind::Repeat(_) | Kind::FromFn(_) => self.array(&expr.kind, &form),
            Kind::Index(run, index) => {
                let run = self.operand(run)?;
                let index = self.scalar(index)?;
                self.index(&run, index)
            }
            Kind::Slice(operation, operands) => {
                self.on_slice(*operation, &operands[0], &operands[1..], &expr.ty)
            }
            Kind::Unary(prim, operand) => match self.value(operand)? {
                Operand::Value(value) => self.unary(*prim, value),
                wide => {
                    self.wide_sign(&expr.ty).and_then(|is_signed| self.wide_unary(*prim, wide, is_signed))
                }
            },
            &Kind::Integer(value) if matches!(form, Form::Record(_)) => {
                self.wide_sign(&expr.ty).map(|is_signed| self.wide_literal(value, is_signed))
            }
            Kind::Intrinsic(name, owner, args) => {
                let operands = args.iter().map(|arg| self.scalar(arg)).collect::<Flow<Vec<_>>>()?;
                self.intrinsic(name, self.scalar_type(owner)?, &operands, form)
            }
            Kind::Thread(query, thread) => self
                .operand(thread)
                .map(|_| Operand::Value(self.builder.value(Op::Thread(*query), Scalar::Usize))),
            Kind::Cooperate(operation, operands) => self.cooperate(*operation, operands, &expr.ty),
            Kind::Atomic(operation, operands) => self.atomic(*operation, operands, &form),
            Kind::Invoke(function, args) => {
                let function = self.in_place(function)?;
                let args = self.values(args)?;
                self.invoke(&function, args)
            }
            Kind::Panic(message) => Err(self.panic(message.clone())),
            Kind::Fail(failure) => Err(self.fail(failure)),
            Kind::Print(is_error, format) => self.print(*is_error, format),
            kind => self.number(kind, self.scalar_type(&expr.ty)?).map(Operand::Value),
        }
    }

    fn number(&mut self, kind: &Kind, ty: Scalar) -> Flow<Value> {
        let float = match *kind {
            Kind::Integer(value) if ty == Scalar::Usize && value > u32::MAX.into() => {
                return Err(
                    self.refuse("this does not fit a kernel's `usize`, which has 32 bits", "use `u64`")
                );
            }
            Kind::Integer(value) if ty == Scalar::Isize && value > 1 << 31 => {
                return Err(
                    self.refuse("this does not fit a kernel's `isize`, which has 32 bits", "use `i64`")
                );
            }
            Kind::Integer(value) => return Ok(self.builder.int(ty, value)),
            Kind::Float(ref digits) if ty == Scalar::F32 => digits.parse::<f32>().ok().map(f64::from),
            Kind::Float(ref digits) => digits.parse().ok(),
            Kind::Generic(position) => return Ok(self.builder.count(self.const_argument(position), ty)),
            _ => None,
        };
        Ok(self.builder.constant(Const::from_float(ty, float.ok_or_else(|| self.invalid())?)))
    }

    fn host_constant(&mut self, constant: Id, form: &Form) -> Flow<Operand> {
        let Instance { template, constants, .. } = self.frame().instance;
        let earlier = template.library.constants.iter().take_while(|(id, _)| **id < constant);
        let first: u32 = earlier.map(|(_, scalars)| scalars).sum();
        let scalars = (first..).zip(form.leaves()).map(|(position, leaf)| {
            match constants.as_ref().and_then(|all| all.get(position as usize)) {
                Some(&bits) => self
                    .builder
                    .constant(Const { ty: leaf.ty, bits: bits & (u64::MAX >> (64 - leaf.ty.bits())) }),
                None => self.builder.value(Op::Known(Known::Host(position)), leaf.ty),
            }
        });
        let scalars: Vec<Value> = scalars.collect();
        self.assemble(form, &mut scalars.into_iter())
    }

    fn field(&mut self, base: &Expr, position: usize) -> Flow<Operand> {
        let fields = if let Operand::Tuple(fields) = self.operand(base)? { fields } else { Vec::new() };
        fields.into_iter().nth(position).ok_or_else(|| self.invalid())
    }

    fn borrow(&mut self, place: &Expr, reference: &Ty) -> Flow<Operand> {
        let target = self.in_place(place)?;
        self.refer_to(target, reference)
    }

    /// A reference of a type to an operand.
    pub(super) fn refer_to(&mut self, target: Operand, reference: &Ty) -> Flow<Operand> {
        self.reference_as(target, &self.ty(reference))
    }

    /// The same, for a type in the kernel's own terms.
    pub(super) fn reference_as(&mut self, mut target: Operand, reference: &Ty) -> Flow<Operand> {
        if matches!(reference, Ty::Mut(_)) {
            target = self.addressable(target)?;
        }
        match reference {
            Ty::Ref(to) | Ty::Mut(to) if matches!(**to, Ty::Object(..)) => Ok(target.reference()),
            Ty::Ref(to) | Ty::Mut(to) if to.is_unsized() => self.unsize(&target).map(Operand::reference),
            Ty::Mut(_) => Ok(target.reference()),
            _ => self.share(target, self.form_in_instance(reference) != Form::Handle),
        }
    }

    fn array(&mut self, kind: &Kind, form: &Form) -> Flow<Operand> {
        let (Kind::Repeat(source) | Kind::FromFn(source)) = kind else {
            let elements = if let Kind::Array(elements) = kind { self.values(elements)? } else { Vec::new() };
            if let (Form::Array(element, len), false) = (form, form.is_plain()) {
                let base = runs::Base::Listed(elements);
                let element = (**element).clone().into();
                let start = self.usize(0);
                let len = runs::Len::Fixed(*len);
                return Ok(Operand::Run(runs::Run { base, start, len, element, owner: runs::Owner::Frozen }));
            } else if form.scalars().is_some() {
                let scalars = self.scalars(Operand::Tuple(elements))?;
                return self.assemble(form, &mut scalars.into_iter());
            }
            let array = self.allocate(form)?;
            for (i, element) in (0..).zip(&elements) {
                self.nth(&array, i).and_then(|place| self.write(&place, element))?;
            }
            return Ok(array);
        };
        let source = self.value(source)?;
        let array = self.allocate(form)?;
        if matches!(kind, Kind::Repeat(_)) {
            return self.fill(&array, &source).map(|()| array);
        }
        self.for_each(&array, |emitter, index| {
            let value = emitter.invoke(&source, vec![Operand::Value(index)])?;
            emitter.element(&array, index).and_then(|place| emitter.write(&place, &value))
        })?;
        Ok(array)
    }

    fn on_slice(&mut self, operation: SliceOp, run: &Expr, args: &[Expr], result: &Ty) -> Flow<Operand> {
        let run = self.operand(run)?;
        let args = self.values(args)?;
        match (operation, &args[..]) {
            (SliceOp::Len, []) => self.len(&run).map(Operand::Value),
            (SliceOp::At, &[Operand::Value(index)]) => self.element(&run, index),
            (SliceOp::Part, &[Operand::Value(start)]) => self.range_of(&run, start, None),
            (SliceOp::Part, &[Operand::Value(start), Operand::Value(end)]) => {
                self.range_of(&run, start, Some(end))
            }
            (SliceOp::Array, &[Operand::Value(start)]) => {
                let Form::Array(_, len) = self.form(result) else { return Err(self.invalid()) };
                Ok(self.part(&run, start, runs::Len::Fixed(len))?.owned_as(runs::Owner::Variable))
            }
            (SliceOp::Chunks | SliceOp::Flattened, []) => {
                let Ty::Slice(element) = self.ty(result) else { return Err(self.invalid()) };
                self.regroup(&run, &self.form_in_instance(&element), operation == SliceOp::Chunks)
            }
            (SliceOp::Fill, [value]) => self.fill(&run, value).map(|()| Operand::UNIT),
            (SliceOp::CopyFrom, [Operand::Ref(source)]) => {
                let lens = [self.len(&run)?, self.len(source)?];
                let equally_long = self.builder.apply(Prim::Eq, lens);
                self.builder.require(
                    equally_long,
                    Fault::Panic("the slices of `copy_from_slice` differ in length".into()),
                );
                self.copy(&run, source).map(|()| Operand::UNIT)
            }
            _ => Err(self.invalid()),
        }
    }

    fn binary(
        &mut self,
        operator: crate::front::operators::Operator,
        left: &Expr,
        right: &Expr,
    ) -> Flow<Operand> {
        if operator.prim.is_test() {
            let sides = [
                self.operand(left).and_then(|left| self.view(left))?,
                self.operand(right).and_then(|right| self.view(right))?,
            ];
            let sides = self.in_order(sides, &self.ty(&left.ty))?;
            return self.compare(operator, sides).map(Operand::Value);
        }
        let sides = [self.value(left)?, self.value(right)?];
        self.operate(operator.prim, sides, &left.ty)
    }

    /// Whether a type, which has to be one of 128 bits, is signed.
    fn wide_sign(&self, ty: &Ty) -> Flow<bool> {
        self.ty(ty).wide_sign().ok_or_else(|| self.invalid())
    }

    /// `a op b`, given the type of `a`.
    fn operate(&mut self, prim: Prim, sides: [Operand; 2], ty: &Ty) -> Flow<Operand> {
        match sides {
            [Operand::Value(a), Operand::Value(b)] => self.arithmetic(prim, a, b),
            // Only the low half of a 128-bit count matters.
            [Operand::Value(a), Operand::Tuple(count)] if matches!(prim, Prim::Shl | Prim::Shr) => {
                let [_, Operand::Value(low)] = count[..] else { return Err(self.invalid()) };
                self.arithmetic(prim, a, low)
            }
            sides => self.wide_sign(ty).and_then(|is_signed| self.wide_arithmetic(prim, sides, is_signed)),
        }
    }

    fn assign(&mut self, assignee: &Assignee, value: Operand) -> Flow<()> {
        match assignee {
            Assignee::Wild => Ok(()),
            Assignee::Place(place) => self.operand(place).and_then(|target| self.write(&target, &value)),
            Assignee::Parts(assignees) => (0..).zip(assignees).try_for_each(|(i, assignee)| {
                let part = match &value {
                    Operand::Tuple(fields) => fields.get(i).cloned().ok_or_else(|| self.invalid())?,
                    array => self.nth(array, i as u64).and_then(|element| self.view(element))?,
                };
                self.assign(assignee, part)
            }),
        }
    }

    fn update(&mut self, prim: Prim, place: &Expr, value: &Expr, value_first: bool) -> Flow<()> {
        let (right, target) = if value_first {
            (self.value(value)?, self.operand(place)?)
        } else {
            let target = self.operand(place)?;
            (self.value(value)?, target)
        };
        let left = self.view(target.clone())?;
        let result = self.operate(prim, [left, right], &place.ty)?;
        self.write(&target, &result)
    }
}
