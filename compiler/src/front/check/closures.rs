//! Closures. A body is checked once, where it is written, and its code is built at each call.

use super::*;
use crate::front::intrinsics::Intrinsic;
use crate::front::math;
use crate::sorted::SortedSet;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

/// Whether a name is among some tokens, or may be in a format string there.
fn has_name(tokens: TokenStream, name: &syn::Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(found) => found.unraw() == *name,
        TokenTree::Group(group) => has_name(group.stream(), name),
        TokenTree::Literal(text) => text.to_string().contains(&format!("{{{name}")),
        TokenTree::Punct(_) => false,
    })
}

impl Checker<'_, '_> {
    /// A closure, whose parameters have the `expected` types if those are known.
    pub(super) fn closure(&mut self, written: &syn::ExprClosure, expected: Option<&[Ty]>) -> Result<Expr> {
        refusal::attributes(&written.attrs)?;
        if let Some(keyword) = written.asyncness {
            return Err(refuse(keyword, "a kernel cannot be `async`", "remove the keyword"));
        }
        let outer = self.scope.len();
        let span = Span::of(&written.inputs_begin);
        let (steps, copies) =
            if written.capture.is_some() { self.copy_variables(&written.body) } else { Default::default() };
        if expected.is_some_and(|expected| expected.len() != written.inputs.len()) {
            return Err(Stop::Invalid(span));
        }
        let first_local = self.locals.len();
        let first_use = self.named.len();
        let mut params = Vec::new();
        let mut types = Vec::new();
        for (position, input) in written.inputs.iter().enumerate() {
            let (pattern, ty) = match input {
                syn::Pat::Type(typed) => (&*typed.pat, self.read_type(&typed.ty)?),
                pattern => (pattern, self.unknown()),
            };
            expected.map_or(Ok(()), |expected| self.unify(&ty, &expected[position], span))?;
            params.push(self.irrefutable(pattern, &ty)?);
            types.push(ty);
        }
        let result = match &written.output {
            syn::ReturnType::Type(_, ty) => self.read_type(ty)?,
            syn::ReturnType::Default => self.unknown(),
        };
        // `return` leaves the closure, and no `break` can.
        let exits = std::mem::take(&mut self.exits);
        let earlier = self.closures.len();
        let outside_move = self.expansions.outside_move;
        self.expansions.outside_move = if written.capture.is_some() { outer } else { outside_move };
        let body = self.function_body(&result, |checker| checker.expr_like(&written.body, Some(&result)));
        (self.exits, self.expansions.outside_move) = (exits, outside_move);
        let body = body?;
        self.scope.truncate(outer);
        let used: SortedSet<usize> = self.named[first_use..].iter().map(|local| local.0).collect();
        let captures = used.into_iter().filter(|&local| local < first_local).map(LocalId).collect();
        self.closures.push(Closure {
            params,
            copies,
            captures,
            makes_closures: self.closures.len() > earlier,
            body,
        });
        Ok(Expr::sequence(
            steps,
            Expr::new(Kind::Closure(self.closures.len() - 1), Ty::Function(types, Box::new(result)), span),
        ))
    }

    /// Gives a `move` closure its own copy of each variable that it names and that could change.
    fn copy_variables(&mut self, body: &syn::Expr) -> (Vec<Expr>, Vec<LocalId>) {
        let tokens = body.to_token_stream();
        let is_taken =
            |(name, id): &&(_, LocalId)| self.locals[id.0].mutable && has_name(tokens.clone(), name);
        let mutable: Vec<_> = self.scope.iter().filter(is_taken).cloned().collect();
        let mut steps = Vec::new();
        let mut copies = Vec::new();
        for (name, id) in mutable {
            if self.local(&name.clone().into()).is_some_and(|visible| visible.0 == id.0) {
                self.named.push(id);
                let Local { ty, span, .. } = &self.locals[id.0];
                let (step, copy) =
                    self.hold(Expr { kind: Kind::Local(id), ty: ty.clone(), span: *span }, Binding::Move);
                (self.locals[copy.id.0].mutable, self.locals[copy.id.0].is_named) = (true, true);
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
                let span = Span::of(path).token();
                let names: Vec<_> =
                    (0..params.len()).map(|i| quote::format_ident!("__argument{i}", span = span)).collect();
                let closure: syn::ExprClosure =
                    syn::parse_quote_spanned!(span=> |#(#names),*| #path(#(#names),*));
                let function = self.closure(&closure, Some(params))?;
                if let syn::Expr::Call(call) = &*closure.body
                    && let syn::Expr::Path(copy) = expressions::bare(&call.func)
                {
                    self.twin.transfer(copy, path);
                }
                Ok(function)
            }
            _ => self.expr(written),
        }
    }

    /// How many parameters a path's function has, if the path names one.
    pub(super) fn arity(&mut self, written: &syn::ExprPath) -> Result<Option<usize>> {
        let path = &written.path;
        if self.local(path).is_some()
            || constants::is_capitalised(path)
            || self.is_constant
            || self.generic(path).is_some()
        {
            return Ok(None);
        }
        let function = match (self.nested_function(path), self.owner(written)?) {
            (Some(function), _) => function,
            (_, Some((owner, name))) => {
                match (self.member(&owner, name, self.span)?, Intrinsic::named(&name.ident.to_string())) {
                    (Some(callee), _) => callee.function,
                    (_, intrinsic) => {
                        return Ok(intrinsic
                            .map(|it| it.params.len())
                            .or(math::arity(&name.ident.to_string())));
                    }
                }
            }
            _ => match self.unit.known(path)? {
                Some(Item::Function(function)) => function,
                None if self.reach == outside::Reach::Constants
                    && DeclarationSite::of(path)
                        .is_some_and(|found| found.keyword == "fn" && found.is_certain) =>
                {
                    return Err(Stop::Import(paths::without_arguments(path)));
                }
                _ => return Ok(None),
            },
        };
        self.unit.signature(function).map(|signature| Some(signature.params.len()))
    }

    /// The closure that a function's name stands for, where nothing says what it takes.
    pub(super) fn function_by_name(&mut self, written: &syn::Expr, arity: usize) -> Result<Expr> {
        let params = Vec::from_iter((0..arity).map(|_| self.unknown()));
        self.function_argument(written, &params)
    }

    /// The closure of an `op!` as a function whose first parameter is its captures, its twin, and their expressions. The
    /// buffers come last among them, and that parameter has their names.
    pub(super) fn function_value(
        mut self,
        generics: &syn::Generics,
        written: &syn::ExprClosure,
    ) -> Result<(Tree, Twin, Vec<syn::Expr>)> {
        self.add_generics(generics)?;
        self.reach = outside::Reach::Variables;
        let mut patterns = Vec::new();
        let mut types = Vec::new();
        for input in &written.inputs {
            let syn::Pat::Type(typed) = input else {
                return Err(refuse(
                    input,
                    "`op!` needs the type of each parameter",
                    "write it, as in `|a: f32|`",
                ));
            };
            patterns.push(&*typed.pat);
            types.push(self.written_out(&typed.ty)?);
        }
        let mut params = self.parameters(patterns.into_iter(), &types)?;
        let result = if let syn::ReturnType::Type(_, ty) = &written.output {
            self.read_type(ty)?
        } else {
            self.unknown()
        };
        let body = self.function_body(&result, |checker| checker.expr(&written.body));
        let body = self.outcome(body)?;
        self.settle_constants()?;
        if self.inference.class(&result).is_some_and(|class| class != Class::Any) {
            return Err(refuse(
                &written.body,
                "`op!` cannot tell the type of this result",
                "write it, as in `|a: f32| -> u32 { … }`",
            ));
        }
        let is_buffer = |local: &LocalId| self.inference.resolve(&self.locals[local.0].ty).sliced().is_some();
        let mut captures = self.captures();
        captures.sort_by_key(|(_, local)| is_buffer(local));
        let buffers = captures.iter().filter(|(_, local)| is_buffer(local));
        let name =
            |written: &syn::Expr| written.to_token_stream().to_string().replace(" . ", "_").replace("r#", "");
        let names = Vec::from_iter(buffers.map(|(written, _)| name(written))).join(" ");
        let (captures, locals): (Vec<_>, Vec<_>) = captures.into_iter().unzip();
        types.insert(
            0,
            Ty::Tuple(locals.iter().map(|local| self.inference.finish(&self.locals[local.0].ty)).collect()),
        );
        params.insert(
            0,
            (
                names,
                Pattern::Tuple(locals.into_iter().map(|local| Pattern::Bind(local, Binding::Move)).collect()),
            ),
        );
        let signature = Signature::free(self.context.generics.clone(), types, self.inference.finish(&result));
        if !signature.params[1..].iter().chain([&signature.result]).all(|ty| self.is_data(ty)) {
            return Err(refuse(
                &written.inputs,
                "a function value can take and give only values",
                "remove the references",
            ));
        }
        self.finish("op".into(), signature, params, body).map(|(tree, twin)| (tree, twin, captures))
    }

    pub(super) fn invoke(&mut self, closure: Expr, args: Vec<Expr>) -> Result<Expr> {
        let closure = self.peel(closure);
        let (Ty::Function(params, ty), span) = (self.inference.shallow(&closure.ty).clone(), closure.span)
        else {
            return Err(Stop::Invalid(closure.span));
        };
        if params.len() != args.len() {
            return Err(Stop::Invalid(span));
        }
        let args =
            args.into_iter().zip(&params).map(|(arg, ty)| self.coerce(arg, ty)).collect::<Result<_>>()?;
        Ok(Expr { kind: Kind::Invoke(Box::new(closure), args), ty: *ty, span })
    }
}
