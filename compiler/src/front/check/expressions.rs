//! Literals, names, operators and places.

use super::control::Role;
use super::*;
use crate::front::intrinsics;
use crate::front::operators::Operator;
use crate::front::refusal::{self, not_yet, refuse};
use crate::ir::{Const, Prim, Scalar};
use syn::spanned::Spanned;
use syn::{Expr as Written, Lit, UnOp};

/// The deepest that expressions may nest. It keeps the compiler's own recursion within its stack.
const MOST_DEPTH: usize = 256;

/// An expression without the parentheses around it.
pub(super) fn bare(expr: &Written) -> &Written {
    match expr {
        Written::Paren(inner) if inner.attrs.is_empty() => bare(&inner.expr),
        Written::Group(inner) if inner.attrs.is_empty() => bare(&inner.expr),
        _ => expr,
    }
}

pub(super) fn names(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

impl Checker<'_> {
    pub(super) fn expr(&mut self, written: &Written) -> Result<Expr> {
        if self.depth == MOST_DEPTH {
            let problem = format!("this kernel nests expressions more than {MOST_DEPTH} deep");
            return Err(refuse(self.name, problem, "give some parts a `let` of their own"));
        }
        self.depth += 1;
        let expr = self.dispatch(written)?;
        self.depth -= 1;
        Ok(expr)
    }

    fn dispatch(&mut self, written: &Written) -> Result<Expr> {
        macro_rules! rules {
            ($($variant:ident($e:ident) => $rule:expr,)*) => {
                match written {
                    $(Written::$variant($e) => {
                        refusal::attributes(&$e.attrs)?;
                        $rule
                    })*
                    _ => Err(refusal::expression(written)),
                }
            };
        }
        rules! {
            Paren(e) => self.expr(&e.expr),
            Group(e) => self.expr(&e.expr),
            Lit(e) => self.literal(&e.lit),
            Path(e) => self.path(e),
            Tuple(e) => self.tuple(e),
            Field(e) => self.field(e),
            Index(e) => self.index(e),
            Reference(e) => self.expr(&e.expr).map(|place| place.borrowed(e.mutability.is_some())),
            Unary(e) => self.unary(e),
            Binary(e) => self.binary(e),
            Cast(e) => self.cast(e),
            Assign(e) => self.assignment(e),
            Call(e) => self.call(e),
            MethodCall(e) => self.method_call(e),
            Block(e) => match &e.label {
                Some(label) => self.labelled_block(label, &e.block),
                None => self.block(&e.block),
            },
            If(e) => self.conditional(e),
            Match(e) => self.choice(e),
            Try(e) => self.question_mark(e),
            Macro(e) => self.macro_call(&e.mac),
            Closure(e) => self.closure(e, None),
            Range(e) => self.range(e),
            Loop(e) => self.repetition(e.label.as_ref(), None, &e.body, e.loop_token.span),
            While(e) => self.repetition(e.label.as_ref(), Some(&e.cond), &e.body, e.while_token.span),
            ForLoop(e) => self.for_loop(e),
            Break(e) => self.jump(Role::Loop, e.label.as_ref(), e.expr.as_deref(), e.break_token.span),
            Continue(e) => self.jump(Role::Iteration, e.label.as_ref(), None, e.continue_token.span),
            Return(e) => self.jump(Role::Function, None, e.expr.as_deref(), e.return_token.span),
        }
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> Result<Expr> {
        let span = literal.span();
        let (kind, class) = match literal {
            Lit::Bool(truth) => return Ok(Expr::constant(truth.value.into(), span)),
            Lit::Byte(byte) => {
                return Ok(Expr::constant(Const::from_int(Scalar::U8, byte.value().into()), span));
            }
            Lit::Int(number) if number.suffix().starts_with('f') => {
                (Kind::Float(number.base10_digits().into()), Class::Float)
            }
            Lit::Int(number) => {
                (Kind::Integer(number.base10_parse().map_err(|_| Stop::Invalid(span))?), Class::Integer)
            }
            Lit::Float(number) => (Kind::Float(number.base10_digits().into()), Class::Float),
            _ => {
                return Err(refuse(
                    literal,
                    "a kernel cannot use text",
                    "use numbers, or a byte such as `b'a'`",
                ));
            }
        };
        let ty = match (literal.suffix(), Scalar::named(literal.suffix())) {
            ("", _) => self.inference.fresh(class),
            (_, Some(ty)) if class.admits(ty) => Ty::Scalar(ty),
            (suffix, _) => {
                return Err(not_yet(literal, format_args!("`{suffix}`"), "use a type of 32 or 64 bits"));
            }
        };
        Ok(Expr { kind, ty, span })
    }

    pub(super) fn local(&self, path: &syn::Path) -> Option<LocalId> {
        let name = path.get_ident()?.unraw();
        self.scope.iter().rfind(|(known, _)| *known == name).map(|(_, local)| *local)
    }

    pub(super) fn path(&mut self, written: &syn::ExprPath) -> Result<Expr> {
        let (path, span) = (&written.path, written.span());
        if let Some(local) = self.local(path).filter(|_| written.qself.is_none()) {
            return Ok(Expr { kind: Kind::Local(local), ty: self.locals[local.0].ty.clone(), span });
        }
        if self.variant(path) == Some(false) {
            return Ok(Expr::none(self.payload_type(path)?, span));
        }
        if let [.., ty, consts, name] = &names(path)[..]
            && let Some(constant) = Scalar::named(ty)
                .filter(|_| consts == "consts")
                .and_then(|ty| intrinsics::mathematical(ty, name))
        {
            self.assumptions.constants.push((path.clone(), constant));
            return Ok(Expr::constant(constant, span));
        }
        match self.primitive_item(written)? {
            Some((Scalar::Usize, name)) if name == "MAX" || name == "BITS" => {
                let problem = format!(
                    "`usize::{name}` is not the same on the host and in a kernel, where `usize` has 32 bits"
                );
                Err(refuse(written, problem, "use `u32` or `u64`"))
            }
            Some((ty, name)) => match intrinsics::constant(ty, &name) {
                Some(constant) => Ok(Expr::constant(constant, span)),
                None => {
                    Err(not_yet(written, format_args!("`{ty}::{name}` as a value"), "write the value out"))
                }
            },
            // Most likely a misspelt variable.
            None if path.get_ident().is_some_and(|name| !name.to_string().contains(char::is_uppercase)) => {
                Err(Stop::Invalid(span))
            }
            None => Err(not_yet(
                written,
                "constants, statics or enums from outside it",
                "pass the value as a parameter, or use `let`",
            )),
        }
    }

    /// The type and the name in a path such as `f32::MAX` or `<f32>::from_bits`.
    pub(super) fn primitive_item(&mut self, written: &syn::ExprPath) -> Result<Option<(Scalar, String)>> {
        let segments: Vec<&syn::PathSegment> = written.path.segments.iter().collect();
        let (owner, item) = match (&written.qself, &segments[..]) {
            (Some(owner), [item]) => (self.read_type(&owner.ty)?, item),
            (None, [owner, item]) if Scalar::named(&owner.ident.to_string()).is_some() => {
                let mut reader = TypeReader { assumptions: &mut self.assumptions, inference: None };
                (reader.named(&owner.ident.clone().into())?, item)
            }
            _ => return Ok(None),
        };
        Ok(if let Ty::Scalar(ty) = owner { Some((ty, item.ident.to_string())) } else { None })
    }

    fn tuple(&mut self, written: &syn::ExprTuple) -> Result<Expr> {
        let fields = written.elems.iter().map(|field| self.expr(field)).collect::<Result<Vec<_>>>()?;
        let ty = Ty::Tuple(fields.iter().map(|field| field.ty.clone()).collect());
        Ok(Expr { kind: Kind::Tuple(fields), ty, span: written.paren_token.span.open() })
    }

    pub(super) fn peeled(&mut self, written: &Written) -> Result<Expr> {
        self.expr(written).map(|expr| self.peel(expr))
    }

    fn field(&mut self, written: &syn::ExprField) -> Result<Expr> {
        let (base, span) = (self.peeled(&written.base)?, written.member.span());
        match (self.inference.shallow(&base.ty), &written.member) {
            (Ty::Tuple(fields), syn::Member::Unnamed(position))
                if (position.index as usize) < fields.len() =>
            {
                let position = position.index as usize;
                Ok(Expr { ty: fields[position].clone(), kind: Kind::Field(Box::new(base), position), span })
            }
            _ => Err(Stop::Invalid(span)),
        }
    }

    fn index(&mut self, written: &syn::ExprIndex) -> Result<Expr> {
        let (slice, span) = (self.peeled(&written.expr)?, written.bracket_token.span.open());
        if matches!(bare(&written.index), Written::Range(_)) {
            return Err(not_yet(&written.index, "sub-slices", "add the start to each index"));
        }
        let index = self.expr_as(&written.index, &Ty::Scalar(Scalar::Usize))?;
        let &Ty::Slice(element) = self.inference.shallow(&slice.ty) else { return Err(Stop::Invalid(span)) };
        Ok(Expr { kind: Kind::Index(Box::new(slice), Box::new(index)), ty: Ty::Scalar(element), span })
    }

    fn unary(&mut self, written: &syn::ExprUnary) -> Result<Expr> {
        let (operand, span) = (self.expr(&written.expr)?, written.op.span());
        let prim = match written.op {
            UnOp::Neg(_) => Prim::Neg,
            UnOp::Not(_) => Prim::Not,
            _ => return self.deref(operand).map_err(|_| Stop::Invalid(span)),
        };
        let operand = self.peel(operand);
        Ok(Expr { ty: operand.ty.clone(), kind: Kind::Unary(prim, Box::new(operand)), span })
    }

    fn binary(&mut self, written: &syn::ExprBinary) -> Result<Expr> {
        let span = written.op.span();
        let Some((operator, assigns)) = Operator::of(written.op) else {
            return self.short_circuit(written, span);
        };
        let (left, right) = (self.peeled(&written.left)?, self.expr(&written.right)?);
        let value_first = self.indirection(&right.ty) == 0;
        let (left, right) = (Box::new(left), Box::new(self.peel(right)));
        if !operator.is_shift() {
            self.unify(&left.ty, &right.ty, span)?;
        }
        Ok(if assigns {
            Expr {
                kind: Kind::Update { operator, place: left, value: right, value_first },
                ty: Ty::UNIT,
                span,
            }
        } else {
            let ty = if operator.prim.is_test() { Ty::Scalar(Scalar::Bool) } else { left.ty.clone() };
            Expr { kind: Kind::Binary(operator, left, right), ty, span }
        })
    }

    fn cast(&mut self, written: &syn::ExprCast) -> Result<Expr> {
        /// Whether rustc lets the target of a cast decide this expression's type: `!0 as u64`.
        fn takes_hint(expr: &Expr) -> bool {
            match &expr.kind {
                Kind::Integer(_) | Kind::Float(_) => true,
                Kind::Unary(_, inner) | Kind::Block(_, Some(inner)) => takes_hint(inner),
                _ => false,
            }
        }
        let (operand, ty) = (self.expr(&written.expr)?, self.read_type(&written.ty)?);
        if self.indirection(&ty) > 0 {
            return self.coerce(operand, &ty);
        }
        if takes_hint(&operand) && matches!(ty, Ty::Scalar(_)) {
            // It is only a hint: `1 as f32` casts an `i32`.
            let _ = self.inference.unify(&operand.ty, &ty);
        }
        Ok(Expr { kind: Kind::Cast(Box::new(operand)), ty, span: written.as_token.span })
    }

    fn assignment(&mut self, written: &syn::ExprAssign) -> Result<Expr> {
        let value = self.expr(&written.right)?;
        let assignee = self.assignee(&written.left, &value.ty)?;
        Ok(Expr { kind: Kind::Assign(assignee, Box::new(value)), ty: Ty::UNIT, span: written.eq_token.span })
    }
}
