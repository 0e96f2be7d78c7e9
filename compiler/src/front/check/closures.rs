//! Closures. A body is checked once, where it is written, and its code is built at each call.

use super::*;
use crate::front::refusal::{self, refuse};
use syn::spanned::Spanned;

impl Checker<'_> {
    /// A closure, whose parameters have the `expected` types if those are known.
    pub(super) fn closure(&mut self, written: &syn::ExprClosure, expected: Option<&[Ty]>) -> Result<Expr> {
        refusal::attributes(&written.attrs)?;
        if let Some(keyword) = written.asyncness {
            return Err(refuse(keyword, "a kernel cannot be `async`", "remove the keyword"));
        }
        let (outer, span) = (self.scope.len(), written.span());
        let (steps, copies) =
            if written.capture.is_some() { self.copy_variables() } else { Default::default() };
        if expected.is_some_and(|expected| expected.len() != written.inputs.len()) {
            return Err(Stop::Invalid(span));
        }
        let mut params = Vec::new();
        for (position, input) in written.inputs.iter().enumerate() {
            let (pattern, ty) = match input {
                syn::Pat::Type(typed) => (&*typed.pat, self.read_type(&typed.ty)?),
                pattern => (pattern, self.unknown()),
            };
            expected.map_or(Ok(()), |expected| self.unify(&ty, &expected[position], span))?;
            params.push((self.pattern(pattern, &ty, Binding::Move)?, ty));
        }
        let result = match &written.output {
            syn::ReturnType::Type(_, ty) => self.read_type(ty)?,
            syn::ReturnType::Default => self.unknown(),
        };
        // `return` leaves the closure, and no `break` can.
        let exits = std::mem::take(&mut self.exits);
        let body = self.function_body(&result, |checker| checker.expr(&written.body))?;
        self.exits = exits;
        self.scope.truncate(outer);
        self.closures.push(Closure { params, copies, body });
        Ok(Expr::sequence(
            steps,
            Expr { kind: Kind::Closure, ty: Ty::Closure(self.closures.len() as u32 - 1), span },
        ))
    }

    /// Gives a `move` closure its own copy of each variable that could change. Unused copies cost nothing.
    fn copy_variables(&mut self) -> (Vec<Expr>, Vec<LocalId>) {
        let mutable: Vec<_> =
            self.scope.iter().filter(|(_, id)| self.locals[id.0].mutable).cloned().collect();
        let (mut steps, mut copies) = (Vec::new(), Vec::new());
        for (name, id) in mutable {
            if self.local(&name.clone().into()).is_some_and(|visible| visible.0 == id.0) {
                let Local { ty, span, .. } = &self.locals[id.0];
                let (step, copy) =
                    self.hold(Expr { kind: Kind::Local(id), ty: ty.clone(), span: *span }, Binding::Move);
                self.locals[copy.id.0].mutable = true;
                self.scope.push((name, copy.id));
                steps.push(step);
                copies.push(copy.id);
            }
        }
        (steps, copies)
    }

    /// A function passed to a method: a closure, or a path such as `f32::abs` or that of a helper.
    pub(super) fn function_argument(&mut self, written: &syn::Expr, params: &[Ty]) -> Result<Expr> {
        match expressions::bare(written) {
            syn::Expr::Closure(closure) => self.closure(closure, Some(params)),
            syn::Expr::Path(path) if self.local(&path.path).is_none() => {
                let span = path.span();
                let names: Vec<_> =
                    (0..params.len()).map(|i| quote::format_ident!("__argument{i}", span = span)).collect();
                self.closure(
                    &syn::parse_quote_spanned!(span=> |#(#names),*| #path(#(#names),*)),
                    Some(params),
                )
            }
            _ => self.expr(written),
        }
    }

    /// The parameter types and the result type of a closure.
    pub(super) fn closure_types(&self, closure: &Expr) -> Result<(Vec<Ty>, Ty)> {
        let &Ty::Closure(id) = self.inference.shallow(&closure.ty) else {
            return Err(Stop::Invalid(closure.span));
        };
        let Closure { params, body, .. } = &self.closures[id as usize];
        Ok((params.iter().map(|(_, ty)| ty.clone()).collect(), body.ty.clone()))
    }

    pub(super) fn invoke(&mut self, closure: Expr, args: Vec<Expr>) -> Result<Expr> {
        let closure = self.peel(closure);
        let ((params, ty), span) = (self.closure_types(&closure)?, closure.span);
        if params.len() != args.len() {
            return Err(Stop::Invalid(span));
        }
        let args =
            args.into_iter().zip(&params).map(|(arg, ty)| self.coerce(arg, ty)).collect::<Result<_>>()?;
        Ok(Expr { kind: Kind::Invoke(Box::new(closure), args), ty, span })
    }
}
