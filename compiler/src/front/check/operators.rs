//! Unary and binary operators, built in or overloaded, and casts.

use super::*;
use crate::front::operators::Operator;
use crate::ir::{Prim, Prim::*};
use syn::{BinOp, UnOp};

/// The operator of a token other than `&&` and `||`, and whether it also assigns.
fn operator(token: BinOp) -> Option<(Operator, bool)> {
    let (prim, assigns) = match token {
        BinOp::Add(_) => (Add, false),
        BinOp::Sub(_) => (Sub, false),
        BinOp::Mul(_) => (Mul, false),
        BinOp::Div(_) => (Div, false),
        BinOp::Rem(_) => (Rem, false),
        BinOp::BitAnd(_) => (And, false),
        BinOp::BitOr(_) => (Or, false),
        BinOp::BitXor(_) => (Xor, false),
        BinOp::Shl(_) => (Shl, false),
        BinOp::Shr(_) => (Shr, false),
        BinOp::Eq(_) => (Eq, false),
        BinOp::Ne(_) => (Ne, false),
        BinOp::Lt(_) | BinOp::Gt(_) => (Lt, false),
        BinOp::Le(_) | BinOp::Ge(_) => (Le, false),
        BinOp::AddAssign(_) => (Add, true),
        BinOp::SubAssign(_) => (Sub, true),
        BinOp::MulAssign(_) => (Mul, true),
        BinOp::DivAssign(_) => (Div, true),
        BinOp::RemAssign(_) => (Rem, true),
        BinOp::BitAndAssign(_) => (And, true),
        BinOp::BitOrAssign(_) => (Or, true),
        BinOp::BitXorAssign(_) => (Xor, true),
        BinOp::ShlAssign(_) => (Shl, true),
        BinOp::ShrAssign(_) => (Shr, true),
        _ => return None,
    };
    Some((Operator { prim, swapped: matches!(token, BinOp::Gt(_) | BinOp::Ge(_)) }, assigns))
}

/// The trait method that overloads an operator, as a type's members name it.
fn overloader(prim: Prim, assigns: bool) -> String {
    let name = match prim {
        And | Or | Xor => format!("Bit{prim:?}"),
        _ => format!("{prim:?}"),
    };
    let (suffix, method) = (if assigns { "Assign" } else { "" }, name.to_lowercase());
    format!("{name}{suffix}::{method}{}", if assigns { "_assign" } else { "" })
}

impl Checker<'_, '_> {
    pub(super) fn unary(&mut self, written: &syn::ExprUnary) -> Result<Expr> {
        let (operand, span) = (self.expr(&written.expr)?, Span::of(&written.op));
        let prim = match written.op {
            UnOp::Neg(_) => Neg,
            UnOp::Not(_) => Not,
            _ => return self.target_of(operand, span),
        };
        if self.named_behind(&operand.ty).is_some() {
            return self.overloaded(&overloader(prim, false), vec![operand], span);
        }
        let operand = self.peel(operand);
        self.require_number(&operand.ty, span)?;
        Ok(Expr { ty: operand.ty.clone(), kind: Kind::Unary(prim, Box::new(operand)), span })
    }

    pub(super) fn binary(&mut self, written: &syn::ExprBinary) -> Result<Expr> {
        let span = Span::of(&written.op);
        let Some((operator, assigns)) = operator(written.op) else {
            return self.short_circuit(written, span);
        };
        let (left, is_shift) = (self.expr(&written.left)?, matches!(operator.prim, Shl | Shr));
        // A count may have any type, so this use does not fix that of a constant.
        let count = if is_shift { self.outside_cast(&written.right, Scalar::U32, false)? } else { None };
        let right = count.map_or_else(|| self.expr(&written.right), Ok)?;
        if operator.prim.is_test() {
            return self.comparison(operator, left, right, span);
        } else if [&left, &right].iter().any(|side| self.named_behind(&side.ty).is_some()) {
            let left = if assigns { left.borrowed(true) } else { left };
            return self.overloaded(&overloader(operator.prim, assigns), vec![left, right], span);
        }
        let by_trait = self.indirection(&right.ty) > 0
            || matches!(self.inference.shallow(&left.ty), Ty::Scalar(ty) if ty.is_generic() || ty.is_half());
        let (left, right, value_first) = (Box::new(self.peel(left)), Box::new(self.peel(right)), !by_trait);
        self.require_number(&left.ty, span)?;
        if !is_shift {
            self.doubtful
                .extend([&left, &right].map(|side| self.open_constant(&side.ty)).into_iter().flatten());
            self.unify(&left.ty, &right.ty, span)?;
        }
        Ok(match assigns {
            true => {
                Expr::new(Kind::Update { operator, place: left, value: right, value_first }, Ty::UNIT, span)
            }
            false => Expr { ty: left.ty.clone(), kind: Kind::Binary(operator, left, right), span },
        })
    }

    pub(super) fn comparison(
        &mut self,
        operator: Operator,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Result<Expr> {
        // Only an `impl` of the user's could compare these.
        if self.named_behind(&left.ty).and(self.named_behind(&right.ty)).is_some()
            && self.indirection(&left.ty) != self.indirection(&right.ty)
        {
            return Err(refuse_at(
                span,
                "a kernel cannot compare a value with a reference",
                "write `*` before the reference",
            ));
        }
        let (left, right) = (self.peel(left), self.peel(right));
        match [&left, &right].map(|side| self.inference.shallow(&side.ty).clone()) {
            [Ty::Slice(a), Ty::Array(b, _)] | [Ty::Array(a, _), Ty::Slice(b)] => self.unify(&a, &b, span)?,
            [a, b] => self.unify(&a, &b, span)?,
        }
        let derived = if matches!(operator.prim, Eq | Ne) { "PartialEq" } else { "PartialOrd" };
        self.derived.push((left.ty.clone(), derived, span));
        Ok(Expr::new(Kind::Binary(operator, Box::new(left), Box::new(right)), Ty::BOOL, span))
    }

    fn require_number(&self, ty: &Ty, span: Span) -> Result<()> {
        match *self.inference.shallow(ty) {
            Ty::Scalar(generic @ Scalar::Generic(position, _)) if !generic.is_number() => {
                let name = &self.context.generics[usize::from(position)].name;
                let problem =
                    format!("a kernel can compute with `{name}` only if it knows that it is a number");
                Err(refuse_at(span, problem, "bound it by Striate's `Number`, `Integer` or `Float`"))
            }
            _ => Ok(()),
        }
    }

    /// A call of the one trait method, among those of the operands' types, that takes these operands.
    pub(super) fn overloaded(&mut self, method: &str, operands: Vec<Expr>, span: Span) -> Result<Expr> {
        let owners: Vec<Id> = operands.iter().filter_map(|operand| self.named_behind(&operand.ty)).collect();
        let function = self.overload(
            &owners,
            method,
            &Vec::from_iter(operands.iter().map(|operand| operand.ty.clone())),
            None,
            span,
        )?;
        let callee = self.instantiate(function, None, None, span)?;
        self.apply(callee, operands)
    }

    pub(super) fn overload(
        &mut self,
        owners: &[Id],
        method: &str,
        operands: &[Ty],
        result: Option<&Ty>,
        span: Span,
    ) -> Result<Id> {
        let members = owners.iter().flat_map(|owner| &self.unit.library.types[owner].members);
        let candidates: std::collections::BTreeSet<Id> =
            members.filter(|(name, _)| name == method).map(|(_, id)| *id).collect();
        let mut fitting = Vec::new();
        for candidate in candidates {
            let (before, signature) = (self.inference.clone(), self.unit.signature(candidate)?);
            let generics: Vec<Ty> = signature.generics.iter().map(|_| self.unknown()).collect();
            let fits = self
                .inference
                .unify(&Ty::Tuple(signature.params).substitute(&generics), &Ty::Tuple(operands.to_vec()))
                && result.is_none_or(|result| {
                    self.inference.unify(&signature.result.substitute(&generics), result)
                });
            fitting.extend(fits.then_some(candidate));
            self.inference = before;
        }
        let name = method.split(':').next().unwrap_or(method);
        match fitting[..] {
            [only] => Ok(only),
            [] => Err(refuse_at(
                span,
                format_args!("a kernel sees no `impl {name}` for these types"),
                "put it in the `#[kernel] mod` that defines the type",
            )),
            _ => {
                operands.iter().try_for_each(|ty| self.require_known(ty))?;
                Err(refuse_at(
                    span,
                    format_args!("more than one `impl {name}` could fit here"),
                    "write the operands' types",
                ))
            }
        }
    }

    pub(super) fn cast(&mut self, written: &syn::ExprCast) -> Result<Expr> {
        /// Whether rustc lets the target of a cast decide this expression's type: `!0 as u64`.
        fn takes_hint(expr: &Expr) -> bool {
            match &expr.kind {
                Kind::Integer(_) | Kind::Float(_) => true,
                Kind::Unary(_, inner) | Kind::Block(_, Some(inner)) => takes_hint(inner),
                _ => false,
            }
        }
        let ty = self.read_type(&written.ty)?;
        if let Ty::Scalar(target) = ty
            && let Some(outside) = self.outside_cast(&written.expr, target, true)?
        {
            return Ok(outside);
        }
        let operand = self.expr(&written.expr)?;
        if self.indirection(&ty) > 0 {
            return self.coerce(operand, &ty);
        } else if takes_hint(&operand) && matches!(ty, Ty::Scalar(_)) {
            // It is only a hint: `1 as f32` casts an `i32`.
            let _ = self.inference.unify(&operand.ty, &ty);
        }
        Ok(Expr { span: Span::of(&written.as_token), ..operand.cast(ty) })
    }
}
