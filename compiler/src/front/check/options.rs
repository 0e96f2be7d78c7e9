//! `Some`, `None`, `?` and the methods of `Option`, each as the `match` that it stands for.

use super::control::Role;
use super::*;

impl Checker<'_, '_> {
    /// Whether a path is `Some` or `None`, if it is either.
    pub(super) fn variant(&mut self, path: &syn::Path) -> Option<bool> {
        let is_some = match paths::names(path).last()?.as_str() {
            "Some" => true,
            "None" => false,
            _ => return None,
        };
        self.unit.assumptions.variants.push((paths::without_arguments(path), is_some));
        Some(is_some)
    }

    /// The type inside a `None` or `Some` that may have a turbofish.
    pub(super) fn payload_type(&mut self, path: &syn::Path) -> Result<Ty> {
        let written = path.segments.iter().find_map(|segment| types::sole_type_argument(&segment.arguments));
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
        let (option, span) = (self.expr(&written.expr)?, Span::of(&written.question_token));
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
            (written.method.to_string(), Span::of(&written.method), Vec::from_iter(&written.args));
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
                self.derived.extend((name == "cloned").then(|| (none.ty.clone(), "Clone", span)));
                self.unpack(option, |checker, inner| checker.target_of(inner, span).map(Expr::some), none)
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
}
