//! Resolves names and infers types, turning syn's tree into the typed one.

mod calls;
mod closures;
mod control;
mod expressions;
mod iterators;
mod macros;
mod matching;
mod options;
mod patterns;

pub(super) use options::without_arguments;

use super::infer::{Class, Inference};
use super::refusal::{Result, Stop};
use super::signature::TypeReader;
use super::tree::*;
use super::{Assumptions, Callee, Signature, Ty};
use control::Exit;
use proc_macro2::Span;
use syn::ext::IdentExt;

pub(super) fn function(item: &syn::ItemFn, imports: &[Callee]) -> Result<(Tree, Assumptions)> {
    let mut assumptions = Assumptions::default();
    let signature = Signature::read(&item.sig, &mut assumptions)?;
    let (inference, locals, closures, scope, exits) = Default::default();
    let name = &item.sig.ident;
    let mut checker = Checker {
        name,
        imports,
        assumptions,
        inference,
        locals,
        closures,
        scope,
        exits,
        targets: 0,
        depth: 0,
    };

    let mut params = Vec::new();
    for (position, (input, ty)) in item.sig.inputs.iter().zip(&signature.params).enumerate() {
        if let syn::FnArg::Typed(param) = input {
            let name = patterns::sole_name(&param.pat)
                .map_or(format!("arg{position}"), |name| name.unraw().to_string());
            params.push((name, checker.pattern(&param.pat, ty, Binding::Move)?));
        }
    }
    let body = checker.function_body(&signature.result, |checker| checker.block(&item.block))?;
    let Checker { locals, closures, inference, assumptions, .. } = checker;
    Ok((
        Tree { name: name.unraw().to_string(), signature, params, body, locals, closures, inference },
        assumptions,
    ))
}

struct Checker<'a> {
    name: &'a syn::Ident,
    imports: &'a [Callee],
    assumptions: Assumptions,
    inference: Inference,
    locals: Vec<Local>,
    closures: Vec<Closure>,
    /// The variables in scope, innermost last.
    scope: Vec<(syn::Ident, LocalId)>,
    /// What can be left from here, innermost last.
    exits: Vec<Exit>,
    targets: usize,
    depth: usize,
}

/// A variable that the checker made for its own use.
struct Temporary {
    id: LocalId,
    ty: Ty,
    span: Span,
}

impl Temporary {
    fn expr(&self) -> Expr {
        Expr { kind: Kind::Local(self.id), ty: self.ty.clone(), span: self.span }
    }
}

impl Checker<'_> {
    fn target(&mut self) -> Target {
        self.targets += 1;
        Target(self.targets)
    }

    fn temporary(&mut self, ty: Ty, span: Span) -> Temporary {
        self.locals.push(Local { ty: ty.clone(), mutable: false, span });
        Temporary { id: LocalId(self.locals.len() - 1), ty, span }
    }

    /// A statement that evaluates an expression once, and the variable that then stands for it.
    fn hold(&mut self, value: Expr, binding: Binding) -> (Expr, Temporary) {
        let held = self.temporary(value.ty.clone(), value.span);
        (Expr::bind(Pattern::Bind(held.id, binding), value), held)
    }
    fn read_type(&mut self, ty: &syn::Type) -> Result<Ty> {
        TypeReader { assumptions: &mut self.assumptions, inference: Some(&mut self.inference) }.read(ty)
    }

    fn unknown(&mut self) -> Ty {
        self.inference.fresh(Class::Any)
    }

    fn unify(&mut self, a: &Ty, b: &Ty, span: Span) -> Result<()> {
        if self.inference.unify(a, b) { Ok(()) } else { Err(Stop::Invalid(span)) }
    }

    /// `*expr`, or `expr` again if it is no reference.
    fn deref(&self, expr: Expr) -> std::result::Result<Expr, Expr> {
        match self.inference.shallow(&expr.ty) {
            Ty::Ref(to) | Ty::Mut(to) => {
                Ok(Expr { ty: (**to).clone(), span: expr.span, kind: Kind::Deref(Box::new(expr)) })
            }
            _ => Err(expr),
        }
    }

    /// What is behind all of an expression's references.
    fn peel(&self, expr: Expr) -> Expr {
        self.deref(expr).map_or_else(|peeled| peeled, |inner| self.peel(inner))
    }

    /// How many references a type is behind.
    fn indirection(&self, ty: &Ty) -> usize {
        match self.inference.shallow(ty) {
            Ty::Ref(to) | Ty::Mut(to) => 1 + self.indirection(to),
            _ => 0,
        }
    }

    /// Converts as Rust does where a type is expected: `&mut T` and `&&T` both serve as `&T`.
    fn coerce(&mut self, mut expr: Expr, to: &Ty) -> Result<Expr> {
        let (have, want) = (self.indirection(&expr.ty), self.indirection(to));
        if want > 0 && have >= want {
            for _ in want..=have {
                expr = self.deref(expr).unwrap_or_else(|same| same);
            }
            expr = expr.borrowed(matches!(self.inference.shallow(to), Ty::Mut(_)));
        }
        self.unify(&expr.ty, to, expr.span)?;
        Ok(expr)
    }

    fn expr_as(&mut self, expr: &syn::Expr, ty: &Ty) -> Result<Expr> {
        let expr = self.expr(expr)?;
        self.coerce(expr, ty)
    }
}
