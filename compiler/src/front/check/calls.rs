//! Calls by a path: of other kernels, of variants, and of the functions of types and traits.

use super::*;
use crate::front::standard;
use quote::quote;
use syn::punctuated::Punctuated;

pub(super) type Arguments = Punctuated<syn::Expr, syn::Token![,]>;

/// A function with an argument, known or not, for each generic parameter.
pub(super) struct Callee {
    pub function: Id,
    pub generics: Vec<Ty>,
    pub params: Vec<Ty>,
    result: Ty,
    span: Span,
}

impl Checker<'_, '_> {
    pub(super) fn call(&mut self, written: &syn::ExprCall, expected: Option<&Ty>) -> Result<Expr> {
        let callee = match expressions::bare(&written.func) {
            syn::Expr::Path(callee) if self.local(&callee.path).is_none() => callee,
            closure => {
                let closure = self.peeled(closure)?;
                let args = match self.inference.shallow(&closure.ty).clone() {
                    Ty::Function(params, _) => self.arguments(&written.args, &params, closure.span)?,
                    _ => self.exprs(&written.args)?,
                };
                return self.invoke(closure, args);
            }
        };
        match self.expanded(&callee.path).filter(|_| callee.qself.is_none()) {
            Some(path) => {
                let whole = syn::ExprPath { path, ..callee.clone() };
                self.call_by_path(&whole, &written.args, expected)
                    .inspect(|_| self.twin.transfer(&whole, callee))
            }
            None => self.call_by_path(callee, &written.args, expected),
        }
    }

    fn call_by_path(
        &mut self,
        callee: &syn::ExprPath,
        args: &Arguments,
        expected: Option<&Ty>,
    ) -> Result<Expr> {
        let path = &callee.path;
        let span = Span::of(callee);
        let function = match self.nested_function(path) {
            Some(function) => function,
            None => {
                if let Some(call) = self.standard_function(callee, args)? {
                    return Ok(call);
                } else if let Some(member) = self.trait_member(callee)? {
                    self.took_member_by_path(callee, &member, false)?;
                    return self
                        .arguments(args, &member.params, span)
                        .and_then(|args| self.apply(member, args));
                } else if callee.qself.is_none()
                    && constants::is_capitalised(path)
                    && let Some(case) = self.variant(path, None)?
                {
                    // What is expected may say what a field is to be coerced to.
                    let hint = expected.and_then(|ty| self.case(ty, &paths::names(path).pop()?));
                    if let Some(hint) =
                        hint.filter(|hint| hint.fields.iter().any(|(_, ty)| self.indirection(ty) > 0))
                    {
                        let _ = self.inference.unify(&hint.ty, &case.ty);
                    }
                    let fields = Vec::from_iter(case.fields.iter().map(|(_, ty)| ty.clone()));
                    return self.arguments(args, &fields, span).map(|fields| case.value(fields, span));
                } else if let Some((owner, name)) = self.owner(callee)? {
                    return self.associated_function(callee, owner, name, args);
                } else if let Some(call) = self.runtime_function(callee, args)? {
                    return Ok(call);
                } else if let Some(call) = self.glam_function(path, args)? {
                    return Ok(call);
                }
                let is_type = path.is_ident("Self")
                    || (constants::is_capitalised(path) && self.unit.known(path)?.is_none());
                let item = if is_type {
                    None
                } else {
                    Some(self.require_no_glob(path).and_then(|()| self.unit.resolve(path))?)
                };
                let Some(Item::Function(function)) = item else {
                    let ty = self.named(path)?;
                    let fields: Vec<Ty> = self
                        .fields_of(&ty)
                        .ok_or(Stop::Invalid(span))?
                        .into_iter()
                        .map(|(_, ty)| ty)
                        .collect();
                    return Ok(Expr::new(Kind::Tuple(self.arguments(args, &fields, span)?), ty, span));
                };
                let generics = self.unit.signature(function)?.generics;
                self.require_unhidden(path, &generics).map(|()| function)?
            }
        };
        let callee = self.instantiate(
            function,
            &[],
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
        self.solve();
        values
            .into_iter()
            .zip(written.iter().zip(params))
            .map(|(value, (arg, ty))| value.map_or_else(|| self.expr_as(arg, ty), Ok))
            .collect()
    }

    /// A function, given `Self` and the other arguments of its trait as far as they are `known`.
    pub(super) fn instantiate(
        &mut self,
        function: Id,
        known: &[Ty],
        written: Option<&syn::AngleBracketedGenericArguments>,
        span: Span,
    ) -> Result<Callee> {
        let signature = self.unit.signature(function)?;
        let (outer, own) = signature.generics.split_at(signature.inherited());
        let generics = [self.generic_arguments(outer, None)?, self.generic_arguments(own, written)?].concat();
        let declared = signature
            .owner
            .iter()
            .map(|(owner, _)| owner.substitute(&generics))
            .chain(generics.iter().skip(1).cloned());
        declared.zip(known).try_for_each(|(declared, known)| self.unify(&declared, known, span))?;
        self.uses.push(function);
        let informative = signature.bounds.iter().filter(|bound| {
            bound.types.len() + bound.associated.len() > 1
                || Some(bound.of) == signature.of_trait
                || bound.of == standard::id("_Indices")
                || !self.is_standard_trait(bound.of)
        });
        self.pending.extend(Vec::from_iter(informative.map(|bound| (bound.substitute(&generics), span))));
        let outer = std::mem::replace(&mut self.span, span);
        let params = signature.params.iter().map(|ty| self.normalize(&ty.substitute(&generics))).collect();
        let result = self.normalize(&signature.result.substitute(&generics));
        self.span = outer;
        Ok(Callee { function, params, result, generics, span })
    }

    pub(super) fn is_standard_trait(&self, id: Id) -> bool {
        self.unit.library.traits.get(&id).is_some_and(|def| id == standard::id(&def.name))
    }

    pub(super) fn apply(
        &mut self,
        Callee { function, generics, params, result, span }: Callee,
        args: Vec<Expr>,
    ) -> Result<Expr> {
        self.unify(&Ty::Tuple(args.iter().map(|arg| arg.ty.clone()).collect()), &Ty::Tuple(params), span)?;
        self.solve();
        Ok(Expr::new(Kind::Call(function, generics, args), result, span))
    }

    fn associated_function(
        &mut self,
        callee: &syn::ExprPath,
        owner: Ty,
        segment: &syn::PathSegment,
        args: &Arguments,
    ) -> Result<Expr> {
        let name = segment.ident.unraw().to_string();
        let span = Span::of(callee);
        match (name.as_str(), &owner) {
            ("default", _) if args.is_empty() && !self.has_own_member(&owner, &name) => {
                self.took_trait_function(callee, "Default", &segment.ident);
                Ok(self.default_value(owner, span))
            }
            ("from", _) if args.len() == 1 && !self.has_own_member(&owner, &name) => {
                self.took_trait_function(callee, "From", &segment.ident);
                self.expr(&args[0]).and_then(|source| self.conversion(source, owner, span))
            }
            (_, Ty::Slice(_))
                if self.is_slice_primitive(&owner, &name)
                    && args.len() == 1
                    && callee.qself.as_ref().is_some_and(|it| it.as_token.is_none()) =>
            {
                let slice = owner.reference(twin::slice_takes_self(&name) == twin::PassMode::Mut);
                let name = &segment.ident;
                self.arguments(args, &[slice], span)
                    .and_then(|slice| self.desugar(slice, quote!(__a.#name()), span))
            }
            (_, &Ty::Scalar(ty)) if self.is_number_function(&owner, &name) => {
                let args = self.exprs(args)?.into_iter().map(|arg| self.peel(arg)).collect();
                self.took_number_function(callee, ty, &segment.ident);
                self.number_function(owner, &segment.ident, types::angled(&segment.arguments), args)
            }
            _ => {
                let member = self
                    .member(&owner, segment, span)?
                    .ok_or_else(|| self.no_member(&owner, &segment.ident))?;
                self.took_member_by_path(callee, &member, false)?;
                self.arguments(args, &member.params, span).and_then(|args| self.apply(member, args))
            }
        }
    }

    pub(super) fn default_value(&mut self, ty: Ty, span: Span) -> Expr {
        self.derived.push((ty.clone(), "Default", span));
        Expr::new(Kind::Default, ty, span)
    }

    /// Whether a type is a number or a `bool`, though perhaps it is not known which.
    pub(super) fn is_primitive(&self, ty: &Ty) -> bool {
        matches!(self.inference.finish(ty), Ty::Scalar(ty) if ty.is_number() || ty == Scalar::Bool)
    }

    /// `To::from(source)`.
    pub(super) fn conversion(&mut self, source: Expr, to: Ty, span: Span) -> Result<Expr> {
        // Nothing has said yet what a constant from outside is, or an error that cannot happen.
        let is_open = self.inference.class(&source.ty) == Some(Class::Any);
        match to {
            _ if self.inference.resolve(&source.ty) == to => Ok(source),
            // rustc allows only the conversions that lose nothing, and those are casts.
            Ty::Scalar(ty)
                if self.is_primitive(&to)
                    && (self.is_primitive(&source.ty) || self.open_constant(&source.ty).is_some()) =>
            {
                // These come from no narrower number of their kind, so rustc gives an open literal their type.
                if matches!(ty, Scalar::F32 | Scalar::I8 | Scalar::U8) && !is_open {
                    let _ = self.inference.unify(&source.ty, &to);
                }
                Ok(source.cast(to))
            }
            _ => self.trait_call("From", "from", vec![to, source.ty.clone()], vec![source], span),
        }
    }

    /// The body of a function value that passes its arguments on to a helper.
    pub(super) fn forward(mut self, function: Id, path: &syn::Path) -> Result<Tree> {
        let mut signature = self.unit.signature(function)?;
        let span = self.span;
        let written = path
            .segments
            .last()
            .and_then(|last| types::angled(&last.arguments))
            .map_or(0, |written| written.args.len());
        if !signature.params.iter().chain([&signature.result]).all(|ty| self.is_data(ty)) {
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
        let generics = signature.own_types();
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
