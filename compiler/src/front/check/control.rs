//! Blocks, statements, branches, loops and jumps.

use super::*;
use crate::front::refusal::{self, not_yet};
use crate::ir::Scalar;
use syn::Stmt;

/// Something that a jump can leave.
pub(super) struct Exit {
    role: Role,
    label: Option<syn::Ident>,
    target: Target,
    ty: Ty,
    taken: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Function,
    Block,
    Loop,
    /// One trip through a loop, which `continue` leaves.
    Iteration,
}

impl Checker<'_> {
    pub(super) fn function_body(&mut self, block: &syn::Block, result: &Ty) -> Result<Expr> {
        self.exitable(Role::Function, None, block, result)
    }

    pub(super) fn labelled_block(&mut self, label: &syn::Label, block: &syn::Block) -> Result<Expr> {
        let ty = self.unknown();
        self.exitable(Role::Block, Some(label), block, &ty)
    }

    fn enter(&mut self, role: Role, label: Option<&syn::Label>, ty: &Ty) -> Target {
        let (label, target) = (label.map(|label| label.name.ident.clone()), Target(self.targets));
        self.targets += 1;
        self.exits.push(Exit { role, label, target, ty: ty.clone(), taken: false });
        target
    }

    fn exitable(
        &mut self,
        role: Role,
        label: Option<&syn::Label>,
        block: &syn::Block,
        ty: &Ty,
    ) -> Result<Expr> {
        let target = self.enter(role, label, ty);
        let body = self.block(block)?;
        let body = self.coerce(body, ty)?;
        Ok(match self.exits.pop() {
            Some(Exit { taken: true, ty, .. }) => {
                Expr { ty, span: body.span, kind: Kind::Labelled(target, Box::new(body)) }
            }
            _ => body,
        })
    }

    pub(super) fn block(&mut self, block: &syn::Block) -> Result<Expr> {
        let outer = self.scope.len();
        let mut stmts = block.stmts.iter().map(|stmt| self.stmt(stmt)).collect::<Result<Vec<_>>>()?;
        self.scope.truncate(outer);
        let tail = matches!(block.stmts.last(), Some(Stmt::Expr(_, None))).then(|| stmts.pop()).flatten();
        // With no tail the type is `()`, or anything if the block never ends. rustc knows which.
        let ty = tail.as_ref().map_or_else(|| self.inference.fresh(Class::Any), |tail| tail.ty.clone());
        Ok(Expr { kind: Kind::Block(stmts, tail.map(Box::new)), ty, span: block.brace_token.span.open() })
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<Expr> {
        match stmt {
            Stmt::Local(local) => self.declaration(local),
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Macro(call) => Err(refusal::macro_call(&call.mac)),
            Stmt::Item(item) => {
                Err(not_yet(item, "items in its body", "move this out of the function, or use `let`"))
            }
        }
    }

    fn declaration(&mut self, local: &syn::Local) -> Result<Expr> {
        refusal::attributes(&local.attrs)?;
        let (pattern, annotation) = match &local.pat {
            syn::Pat::Type(typed) => (&*typed.pat, Some(self.read_type(&typed.ty)?)),
            pattern => (pattern, None),
        };
        let value = match (&local.init, &annotation) {
            (Some(syn::LocalInit { diverge: Some((keyword, _)), .. }), _) => {
                return Err(not_yet(keyword, "`let … else`", "test with `if`"));
            }
            (Some(init), Some(ty)) => Some(self.expr_as(&init.expr, ty)?),
            (Some(init), None) => Some(self.expr(&init.expr)?),
            (None, _) => None,
        };
        let ty =
            annotation.or(value.as_ref().map(|value| value.ty.clone())).unwrap_or_else(|| self.unknown());
        let pattern = self.pattern(pattern, &ty, Binding::Move)?;
        Ok(Expr { kind: Kind::Let(pattern, value.map(Box::new)), ty: Ty::UNIT, span: local.let_token.span })
    }

    pub(super) fn condition(&mut self, cond: &syn::Expr) -> Result<Expr> {
        self.expr_as(cond, &Ty::Scalar(Scalar::Bool))
    }

    pub(super) fn branch(&mut self, cond: Expr, then: Expr, otherwise: Expr, span: Span) -> Result<Expr> {
        let otherwise = self.coerce(otherwise, &then.ty)?;
        Ok(Expr {
            ty: then.ty.clone(),
            span,
            kind: Kind::If(Box::new(cond), Box::new(then), Box::new(otherwise)),
        })
    }

    pub(super) fn conditional(&mut self, written: &syn::ExprIf) -> Result<Expr> {
        let (cond, then, span) =
            (self.condition(&written.cond)?, self.block(&written.then_branch)?, written.if_token.span);
        let otherwise =
            written.else_branch.as_ref().map_or(Ok(Expr::unit(span)), |(_, other)| self.expr(other))?;
        self.branch(cond, then, otherwise, span)
    }

    /// `loop`, or `while` if there is a condition.
    pub(super) fn repetition(
        &mut self,
        label: Option<&syn::Label>,
        cond: Option<&syn::Expr>,
        body: &syn::Block,
        span: Span,
    ) -> Result<Expr> {
        let ty = if cond.is_some() { Ty::UNIT } else { self.unknown() };
        let target = self.enter(Role::Loop, label, &ty);
        let mut steps = Vec::new();
        if let Some(cond) = cond {
            let leave = Expr { kind: Kind::Break(target, Box::new(Expr::unit(span))), ty: Ty::UNIT, span };
            let cond = self.condition(cond)?;
            steps.push(self.branch(cond, Expr::unit(span), leave, span)?);
        }
        steps.push(self.exitable(Role::Iteration, label, body, &Ty::UNIT)?);
        self.exits.pop();
        let body = Expr { kind: Kind::Block(steps, None), ty: Ty::UNIT, span };
        Ok(Expr { kind: Kind::Loop(target, Box::new(body)), ty, span })
    }

    pub(super) fn for_loop(&mut self, written: &syn::ExprForLoop) -> Result<Expr> {
        let syn::Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) =
            expressions::bare(&written.expr)
        else {
            return Err(not_yet(
                &written.expr,
                "this iterator",
                "loop over `a..b` or `a..=b`, or use `while`",
            ));
        };
        let (start, span) = (self.expr(start)?, written.for_token.span);
        let end = self.expr_as(end, &start.ty)?;
        let (outer, target) = (self.scope.len(), self.enter(Role::Loop, written.label.as_ref(), &Ty::UNIT));
        let pattern = self.pattern(&written.pat, &start.ty, Binding::Move)?;
        let body = self.exitable(Role::Iteration, written.label.as_ref(), &written.body, &Ty::UNIT)?;
        self.exits.pop();
        self.scope.truncate(outer);
        let inclusive = matches!(limits, syn::RangeLimits::Closed(_));
        let kind = Kind::For(Box::new(ForLoop { target, pattern, start, end, inclusive, body }));
        Ok(Expr { kind, ty: Ty::UNIT, span })
    }

    /// `return`, `break` or `continue`: leaves the innermost exit with this role and label.
    pub(super) fn jump(
        &mut self,
        role: Role,
        label: Option<&syn::Lifetime>,
        value: Option<&syn::Expr>,
        span: Span,
    ) -> Result<Expr> {
        let fits = |exit: &Exit| match label {
            Some(label) => {
                let has_role = exit.role == role || (exit.role, role) == (Role::Block, Role::Loop);
                has_role && exit.label.as_ref() == Some(&label.ident)
            }
            None => exit.role == role,
        };
        let exit = self.exits.iter_mut().rfind(|exit| fits(exit)).ok_or(Stop::Invalid(span))?;
        exit.taken = true;
        let (target, ty) = (exit.target, exit.ty.clone());
        let value = value.map_or(Ok(Expr::unit(span)), |value| self.expr(value))?;
        let value = self.coerce(value, &ty)?;
        Ok(Expr { kind: Kind::Break(target, Box::new(value)), ty: self.unknown(), span })
    }
}
