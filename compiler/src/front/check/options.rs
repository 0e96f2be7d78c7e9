//! `Some`, `None`, `?` and the methods of `Option`, each as the `match` that it stands for.

use super::control::Role;
use super::*;
use crate::front::refusal::not_yet;
use crate::ir::Scalar;
use syn::spanned::Spanned;

impl Checker<'_> {
    /// Whether a path is `Some` or `None`, if it is either.
    pub(super) fn variant(&mut self, path: &syn::Path) -> Option<bool> {
        let is_some = match expressions::names(path).last()?.as_str() {
            "Some" => true,
            "None" => false,
            _ => return None,
        };
        self.assumptions.variants.push((without_arguments(path), is_some));
        Some(is_some)
    }

    /// The type inside a `None` or `Some` that may have a turbofish.
    pub(super) fn payload_type(&mut self, path: &syn::Path) -> Result<Ty> {
        let written = path
            .segments
            .iter()
            .find_map(|segment| crate::front::signature::sole_type_argument(&segment.arguments));
        match written {
            Some(ty) => self.read_type(ty),
            None => Ok(self.unknown()),
        }
    }

    /// `match option { Some(x) => present(x), None => absent }`.
    fn unpack(
        &mut self,
        option: Expr,
        present: impl FnOnce(&mut Self, Expr) -> Result<Expr>,
        absent: Expr,
    ) -> Result<Expr> {
        let (payload, span) = (self.unknown(), option.span);
        self.unify(&option.ty, &Ty::Option(Box::new(payload.clone())), span)?;
        let (fail, inner) = (self.target(), self.temporary(payload, span));
        let pattern = Pattern::Some(Box::new(Pattern::Bind(inner.id, Binding::Move)));
        let tests = vec![Expr::require(pattern, option, Expr::leave(fail, Expr::unit(span)))];
        let present = present(self, inner.expr())?;
        self.first_of(vec![(fail, tests, present)], absent)
    }

    fn none(&mut self, span: Span) -> Expr {
        Expr::none(self.unknown(), span)
    }

    pub(super) fn question_mark(&mut self, written: &syn::ExprTry) -> Result<Expr> {
        let (option, span) = (self.expr(&written.expr)?, written.question_token.span());
        let none = self.none(span);
        let leave = self.jump_with(Role::Function, None, none)?;
        self.unpack(option, |_, inner| Ok(inner), leave)
    }

    pub(super) fn option_method(
        &mut self,
        option: Expr,
        payload: &Ty,
        written: &syn::ExprMethodCall,
    ) -> Result<Expr> {
        let (name, span, args) =
            (written.method.to_string(), written.method.span(), Vec::from_iter(&written.args));
        // The receiver and the arguments are evaluated first, whichever way it goes.
        let (first, option) = self.hold(option, Binding::Move);
        let (mut steps, option) = (vec![first], option.expr());
        let mut keep = |checker: &mut Self, value: Expr| {
            let (step, held) = checker.hold(value, Binding::Move);
            steps.push(step);
            held.expr()
        };
        let (truth, inner) =
            (|value: bool| Expr::constant(value.into(), span), |_: &mut Self, inner| Ok(inner));
        let result = match (name.as_str(), &args[..]) {
            ("is_some" | "is_none", []) => {
                self.unpack(option, |_, _| Ok(truth(name == "is_some")), truth(name == "is_none"))
            }
            ("copied" | "cloned", []) => {
                let none = self.none(span);
                self.unpack(
                    option,
                    |checker, inner| checker.deref(inner).map(Expr::some).map_err(|_| Stop::Invalid(span)),
                    none,
                )
            }
            ("unwrap", []) => {
                let panic = self.panic("`unwrap` found `None`".into(), span);
                self.unpack(option, inner, panic)
            }
            ("expect", [syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(message), .. })]) => {
                let panic = self.panic(message.value(), span);
                self.unpack(option, inner, panic)
            }
            ("unwrap_or", [default]) => {
                let default = self.expr_as(default, payload).map(|default| keep(self, default))?;
                self.unpack(option, inner, default)
            }
            ("unwrap_or_else", [default]) => {
                let default = self.function_argument(default, &[]).map(|default| keep(self, default))?;
                let default = self.invoke(default, Vec::new())?;
                self.unpack(option, inner, default)
            }
            ("map" | "and_then" | "is_some_and" | "is_none_or", [function]) | ("map_or", [_, function]) => {
                let absent = match name.as_str() {
                    "map_or" => self.expr(args[0]).map(|default| keep(self, default))?,
                    "map" | "and_then" => self.none(span),
                    _ => truth(name == "is_none_or"),
                };
                let function = self
                    .function_argument(function, std::slice::from_ref(payload))
                    .map(|function| keep(self, function))?;
                let wrap = |result: Expr| if name == "map" { result.some() } else { result };
                self.unpack(option, |checker, inner| checker.invoke(function, vec![inner]).map(wrap), absent)
            }
            _ => Err(not_yet(
                &written.method,
                format_args!("`{name}` on an `Option` like this"),
                "use `match` or `if let`",
            )),
        };
        Ok(Expr::sequence(steps, result?))
    }

    /// `slice.get(index)`.
    pub(super) fn get(&mut self, slice: Expr, element: Scalar, index: Expr) -> Result<Expr> {
        let span = slice.span;
        let ((first, slice), (second, index)) =
            (self.hold(slice, Binding::Alias), self.hold(index, Binding::Move));
        let inside = Expr::binary(crate::ir::Prim::Lt, index.expr(), slice.expr().len());
        let found = Expr {
            kind: Kind::Index(Box::new(slice.expr()), Box::new(index.expr())),
            ty: Ty::Scalar(element),
            span,
        };
        let none = self.none(span);
        Ok(Expr::sequence(
            vec![first, second],
            self.branch(inside, found.borrowed(false).some(), none, span)?,
        ))
    }
}

pub(in crate::front) fn without_arguments(path: &syn::Path) -> syn::Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    path
}
