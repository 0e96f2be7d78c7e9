//! Calls by a path: of other kernels, of a type's functions, and of the few from the standard library.

use super::*;
use quote::quote;
use syn::punctuated::Punctuated;

pub(super) type Arguments = Punctuated<syn::Expr, syn::Token![,]>;

/// A function with an argument, known or not, for each generic parameter.
pub(super) struct Callee {
    function: Id,
    generics: Vec<Ty>,
    pub params: Vec<Ty>,
    result: Ty,
    span: Span,
}

impl Checker<'_, '_> {
    pub(super) fn call(&mut self, written: &syn::ExprCall) -> Result<Expr> {
        let callee = match expressions::bare(&written.func) {
            syn::Expr::Path(callee) if self.local(&callee.path).is_none() => callee,
            closure => {
                let (closure, args) = (self.expr(closure)?, self.exprs(&written.args)?);
                return self.invoke(closure, args);
            }
        };
        let (path, span, args) = (&callee.path, Span::of(callee), &written.args);
        if self.variant(path) == Some(true) {
            let payload = self.payload_type(path)?;
            return self
                .expr_as(args.first().filter(|_| args.len() == 1).ok_or(Stop::Invalid(span))?, &payload)
                .map(Expr::some);
        } else if let Some(call) = self.standard_function(callee, args)? {
            return Ok(call);
        } else if let Some((owner, name)) = self.owner(callee)? {
            return self.associated_function(callee, owner, name, args);
        }
        let item = if path.is_ident("Self") { None } else { Some(self.unit.resolve(path)?) };
        let Some(Item::Function(function)) = item else {
            let ty = self.named(path)?;
            let fields: Vec<Ty> =
                self.fields_of(&ty).ok_or(Stop::Invalid(span))?.into_iter().map(|(_, ty)| ty).collect();
            return Ok(Expr::new(Kind::Tuple(self.arguments(args, &fields, span)?), ty, span));
        };
        let callee = self.instantiate(
            function,
            None,
            path.segments.last().and_then(|last| types::angled(&last.arguments)),
            span,
        )?;
        self.arguments(args, &callee.params, span).and_then(|args| self.apply(callee, args))
    }

    pub(super) fn exprs(&mut self, written: &Arguments) -> Result<Vec<Expr>> {
        written.iter().map(|arg| self.expr(arg)).collect()
    }

    /// Functions are checked last, when the other arguments have said what they take.
    pub(super) fn arguments(&mut self, written: &Arguments, params: &[Ty], span: Span) -> Result<Vec<Expr>> {
        if written.len() != params.len() {
            return Err(Stop::Invalid(span));
        }
        let value = |(arg, ty): (&syn::Expr, &Ty)| {
            (!matches!(ty, Ty::Function(..))).then(|| self.expr_as(arg, ty)).transpose()
        };
        let values = written.iter().zip(params).map(value).collect::<Result<Vec<_>>>()?;
        values
            .into_iter()
            .zip(written.iter().zip(params))
            .map(|(value, (arg, ty))| value.map_or_else(|| self.expr_as(arg, ty), Ok))
            .collect()
    }

    pub(super) fn instantiate(
        &mut self,
        function: Id,
        owner: Option<&Ty>,
        written: Option<&syn::AngleBracketedGenericArguments>,
        span: Span,
    ) -> Result<Callee> {
        let signature = self.unit.signature(function)?;
        let (outer, own) =
            signature.generics.split_at(signature.owner.as_ref().map_or(0, |(_, count)| usize::from(*count)));
        let generics = [self.generic_arguments(outer, None)?, self.generic_arguments(own, written)?].concat();
        if let (Some((declared, _)), Some(owner)) = (&signature.owner, owner) {
            self.unify(&declared.substitute(&generics), owner, span)?;
        }
        self.uses.push(function);
        let params = signature.params.iter().map(|ty| ty.substitute(&generics)).collect();
        Ok(Callee { function, params, result: signature.result.substitute(&generics), generics, span })
    }

    pub(super) fn apply(
        &mut self,
        Callee { function, generics, params, result, span }: Callee,
        args: Vec<Expr>,
    ) -> Result<Expr> {
        self.unify(&Ty::Tuple(args.iter().map(|arg| arg.ty.clone()).collect()), &Ty::Tuple(params), span)?;
        self.instances.extend((!generics.is_empty()).then(|| (function, generics.clone(), span)));
        Ok(Expr::new(Kind::Call(function, generics, args), result, span))
    }

    /// The members of a struct or an enum that have this name, those of its own `impl`s first.
    fn members(&mut self, owner: &Ty, name: &str) -> Result<Vec<Id>> {
        let Some(id) = self.named_behind(owner) else { return Ok(Vec::new()) };
        let mut named = self.unit.library.types[&id].members.clone();
        named.retain(|(known, _)| known.rsplit(':').next() == Some(name));
        let has_own = named.iter().any(|(known, _)| known == name);
        let mut fitting = Vec::new();
        for (_, member) in named.into_iter().filter(|(known, _)| !has_own || known == name) {
            let (before, used) = (self.inference.clone(), self.uses.len());
            match self.instantiate(member, Some(owner), None, self.span) {
                Err(Stop::Invalid(_)) => {}
                other => other.map(|_| fitting.push(member))?,
            }
            self.inference = before;
            self.uses.truncate(used);
        }
        Ok(fitting)
    }

    pub(super) fn has_member(&mut self, owner: &Ty, name: &str) -> Result<bool> {
        self.members(owner, name).map(|members| !members.is_empty())
    }

    pub(super) fn member(&mut self, owner: &Ty, name: &syn::PathSegment, span: Span) -> Result<Callee> {
        match self.members(owner, &name.ident.unraw().to_string())?[..] {
            [only] => self.instantiate(only, Some(owner), types::angled(&name.arguments), span),
            [] => Err(refuse(
                &name.ident,
                format_args!("a kernel sees no `{}` for this type", name.ident),
                "put the type and its `impl` in one `#[kernel] mod`",
            )),
            _ => Err(refuse(
                &name.ident,
                format_args!("more than one `impl` has `{}`", name.ident),
                "use the operator, or write the type's generic arguments",
            )),
        }
    }

    fn associated_function(
        &mut self,
        callee: &syn::ExprPath,
        owner: Ty,
        segment: &syn::PathSegment,
        args: &Arguments,
    ) -> Result<Expr> {
        let (name, span) = (segment.ident.unraw().to_string(), Span::of(callee));
        let is_own = self
            .named_behind(&owner)
            .is_some_and(|id| self.unit.library.types[&id].members.iter().any(|(known, _)| *known == name));
        let call = match (name.as_str(), &owner) {
            ("default", _) if args.is_empty() && !self.has_member(&owner, "default")? => {
                self.took_trait_function(callee, "Default", &segment.ident);
                return Ok(self.derived_default(owner, span));
            }
            ("from", _) if args.len() == 1 && !is_own => {
                self.took_trait_function(callee, "From", &segment.ident);
                return self.expr(&args[0]).and_then(|source| self.conversion(source, owner, span));
            }
            (_, Ty::Named(..)) => {
                let callee = self.member(&owner, segment, span)?;
                self.arguments(args, &callee.params, span).and_then(|args| self.apply(callee, args))
            }
            (_, &Ty::Scalar(ty)) => {
                let args = self.exprs(args)?.into_iter().map(|arg| self.peel(arg)).collect();
                self.number_function(Ty::Scalar(ty), &segment.ident, types::angled(&segment.arguments), args)
            }
            _ => Err(not_yet(segment, format_args!("`{name}` of this type"), "call it as a method")),
        };
        call.inspect(|call| self.took_associated_function(callee, &owner, &segment.ident, call))
    }

    fn derived_default(&mut self, ty: Ty, span: Span) -> Expr {
        self.derived.push((ty.clone(), "Default", span));
        Expr::new(Kind::Zero, ty, span)
    }

    /// `To::from(source)`.
    pub(super) fn conversion(&mut self, source: Expr, to: Ty, span: Span) -> Result<Expr> {
        let owners: Vec<Id> = [&to, &source.ty].into_iter().filter_map(|ty| self.named_behind(ty)).collect();
        match to {
            _ if *self.inference.shallow(&source.ty) == to => Ok(source),
            // rustc allows only the conversions that lose nothing, and those are casts.
            Ty::Scalar(ty) if owners.is_empty() => {
                // These come from no narrower number of their kind, so rustc gives an open literal their type.
                if matches!(ty, Scalar::F32 | Scalar::I8 | Scalar::U8)
                    && self.inference.class(&source.ty) != Some(Class::Any)
                {
                    let _ = self.inference.unify(&source.ty, &to);
                }
                Ok(source.cast(to))
            }
            _ => {
                let function =
                    self.overload(&owners, "From::from", std::slice::from_ref(&source.ty), Some(&to), span)?;
                self.instantiate(function, Some(&to), None, span)
                    .and_then(|callee| self.apply(callee, vec![source]))
            }
        }
    }

    fn standard_function(&mut self, callee: &syn::ExprPath, args: &Arguments) -> Result<Option<Expr>> {
        let (names, span) = (paths::names(&callee.path), Span::of(callee));
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let Some(syn::PathSegment { ident: last, .. }) = callee.path.segments.last() else { return Ok(None) };
        let meaning = match (&names[..], args.len()) {
            _ if callee.qself.is_some() => return Ok(None),
            ([.., "Vec" | "Box" | "String", _], _) => return Err(refusal::allocation(callee)),
            // Only a twin could show that the function is the standard library's, and this has none.
            _ if matches!(self.reach, outside::Reach::Values | outside::Reach::ImportedValues) => {
                return Ok(None);
            }
            ([.., "Default", "default"], 0) => {
                self.took_trait_function(callee, "Default", last);
                let ty = self.unknown();
                return Ok(Some(self.derived_default(ty, span)));
            }
            (["array", "from_fn"] | ["std" | "core", "array", "from_fn"], 1) => {
                self.took_function(callee, quote!(::core::array::from_fn));
                return self.array_from_fn(callee, &args[0]).map(Some);
            }
            (["cmp", name @ ("min" | "max")] | ["std" | "core", "cmp", name @ ("min" | "max")], 2) => {
                self.took_function(callee, quote!(::core::cmp::#last));
                let values: Vec<Expr> =
                    self.exprs(args)?.into_iter().map(|arg| Expr::sequence(Vec::new(), arg)).collect();
                self.derived.push((values[0].ty.clone(), "Ord", span));
                let (lesser, otherwise) =
                    if *name == "min" { (quote!(__b), quote!(__a)) } else { (quote!(__a), quote!(__b)) };
                return self
                    .desugar(values, quote!(if __b < __a { #lesser } else { #otherwise }), span)
                    .map(Some);
            }
            (["mem", "swap"] | ["std" | "core", "mem", "swap"], 2) => quote!((*__a, *__b) = (*__b, *__a)),
            (["mem", "replace"] | ["std" | "core", "mem", "replace"], 2) => quote!({
                let __old = *__a;
                *__a = __b;
                __old
            }),
            (["std" | "core" | "alloc", ..] | ["drop"], _) if !paths::has_owner(callee) => {
                return Err(not_yet(
                    callee,
                    "this function of the standard library",
                    "use a method, or write a `#[kernel]` function",
                ));
            }
            _ => return Ok(None),
        };
        self.took_function(callee, quote!(::core::mem::#last));
        self.took_const_function(callee, quote!(::core::mem::#last), quote!(::<()>));
        let args = self.exprs(args)?;
        self.desugar(args, meaning, span).map(Some)
    }

    fn array_from_fn(&mut self, callee: &syn::ExprPath, function: &syn::Expr) -> Result<Expr> {
        let written = callee.path.segments.last().and_then(|last| types::angled(&last.arguments));
        let [element, len] = self.element_and_length(written)?.map(Box::new);
        let function = self.expr_as(function, &Ty::Function(vec![Ty::USIZE], element.clone()))?;
        Ok(Expr::new(Kind::FromFn(Box::new(function)), Ty::Array(element, len), Span::of(callee)))
    }

    /// The body of a function value that passes its arguments on to a helper.
    pub(super) fn forward(mut self, function: Id, path: &syn::Path) -> Result<Tree> {
        let (mut signature, span) = (self.unit.signature(function)?, self.span);
        let written = path
            .segments
            .last()
            .and_then(|last| types::angled(&last.arguments))
            .map_or(0, |written| written.args.len());
        if !signature.params.iter().chain([&signature.result]).all(launchable::is_data) {
            return Err(refuse(
                path,
                "a function value can take and give only values",
                "write a closure that calls this",
            ));
        } else if written != signature.generics.len() {
            return Err(refuse(
                path,
                "`op!` cannot infer a helper's generic arguments",
                "write them, as in `op!(helper::<f32>)`",
            ));
        }
        let held: Vec<Temporary> =
            signature.params.iter().map(|ty| self.temporary(ty.clone(), span)).collect();
        let generics: Vec<Ty> =
            signature.generics.iter().enumerate().map(|(position, generic)| generic.ty(position)).collect();
        self.instances.push((function, generics.clone(), span));
        let body = Expr::new(
            Kind::Call(function, generics, held.iter().map(Temporary::expr).collect()),
            signature.result.clone(),
            span,
        );
        let params =
            [Pattern::Wild].into_iter().chain(held.iter().map(|held| Pattern::Bind(held.id, Binding::Move)));
        signature.params.insert(0, Ty::UNIT);
        self.uses.push(function);
        self.finish("op".into(), signature, params.map(|pattern| (String::new(), pattern)).collect(), body)
            .map(|(tree, _)| tree)
    }
}
