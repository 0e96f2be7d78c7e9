//! Patterns, and the left sides of assignments.

use super::*;
use crate::front::operators::Operator;
use crate::front::refusal::{self, not_yet};
use crate::ir::Prim;
use syn::Pat;
use syn::spanned::Spanned;

/// The name of a pattern that binds exactly the whole value, or what it refers to.
pub(super) fn sole_name(pattern: &Pat) -> Option<&syn::Ident> {
    match pattern {
        Pat::Ident(binding) => Some(&binding.ident),
        Pat::Reference(reference) => sole_name(&reference.pat),
        _ => None,
    }
}

impl Checker<'_> {
    /// Checks a pattern against `ty` and brings its names into scope. A name with no `ref` of its
    /// own binds as `default`.
    pub(super) fn pattern(&mut self, pattern: &Pat, ty: &Ty, default: Binding) -> Result<Pattern> {
        let through = |mutable, inner| if mutable { Pattern::ThroughMut(Box::new(inner)) } else { inner };
        Ok(match pattern {
            Pat::Wild(_) => Pattern::Wild,
            Pat::Paren(inner) => self.pattern(&inner.pat, ty, default)?,
            Pat::Ident(binding) if binding.ident != "None" => {
                let whole = self.binding(binding, ty, default)?;
                match &binding.subpat {
                    Some((_, parts)) => {
                        Pattern::Both(Box::new(whole), Box::new(self.pattern(parts, ty, default)?))
                    }
                    None => whole,
                }
            }
            Pat::Or(either) => {
                let names = self.scope.len();
                let cases =
                    either.cases.iter().map(|case| self.pattern(case, ty, default)).collect::<Result<_>>()?;
                if self.scope.len() > names {
                    return Err(not_yet(
                        pattern,
                        "names inside `|`",
                        "write an arm for each case, or `name @ (… | …)`",
                    ));
                }
                Pattern::Either(cases)
            }
            Pat::Reference(reference) => {
                let (target, mutable) = (self.unknown(), reference.mutability.is_some());
                self.unify(ty, &target.clone().reference(mutable), reference.and_token.span)?;
                through(mutable, self.pattern(&reference.pat, &target, Binding::Move)?)
            }
            // Any other pattern looks through references, and its names then bind by reference.
            _ => match self.inference.shallow(ty).clone() {
                Ty::Ref(to) => self.pattern(pattern, &to, Binding::Ref)?,
                Ty::Mut(to) => through(
                    true,
                    self.pattern(pattern, &to, if default == Binding::Ref { default } else { Binding::Mut })?,
                ),
                _ => self.structure(pattern, ty, default)?,
            },
        })
    }

    /// A pattern that says something about the value itself.
    fn structure(&mut self, pattern: &Pat, ty: &Ty, default: Binding) -> Result<Pattern> {
        let span = pattern.span();
        let (path, fields) = match pattern {
            Pat::Ident(name) => (Some(name.ident.clone().into()), Vec::new()),
            Pat::Path(variant) => (Some(variant.path.clone()), Vec::new()),
            Pat::TupleStruct(variant) => (Some(variant.path.clone()), Vec::from_iter(&variant.elems)),
            _ => (None, Vec::new()),
        };
        if let Some(is_some) = path.and_then(|path| self.variant(&path)) {
            let payload = self.unknown();
            self.unify(ty, &Ty::Option(Box::new(payload.clone())), span)?;
            return Ok(match fields[..] {
                [] if !is_some => Pattern::None,
                [Pat::Rest(_)] => Pattern::Some(Box::new(Pattern::Wild)),
                [inner] => Pattern::Some(Box::new(self.pattern(inner, &payload, default)?)),
                _ => return Err(Stop::Invalid(span)),
            });
        }
        let bounds = match pattern {
            Pat::Tuple(tuple) => {
                let fields = self.fields(
                    tuple.elems.iter().collect(),
                    |field| matches!(field, Pat::Rest(_)),
                    ty,
                    span,
                )?;
                let fields = fields.into_iter().map(|(field, ty)| {
                    field.map_or(Ok(Pattern::Wild), |field| self.pattern(field, &ty, default))
                });
                return fields.collect::<Result<_>>().map(Pattern::Tuple);
            }
            Pat::Lit(literal) => vec![(Prim::Eq, false, self.literal(&literal.lit)?)],
            Pat::Path(constant) => vec![(Prim::Eq, false, self.path(constant)?)],
            Pat::Range(range) => {
                let upper =
                    if matches!(range.limits, syn::RangeLimits::Closed(_)) { Prim::Le } else { Prim::Lt };
                let ends = [(Prim::Le, true, &range.start), (upper, false, &range.end)].into_iter();
                let ends = ends.filter_map(|(prim, swapped, end)| {
                    Some(self.expr(end.as_ref()?).map(|end| (prim, swapped, end)))
                });
                ends.collect::<Result<_>>()?
            }
            _ => {
                return Err(not_yet(
                    pattern,
                    "this kind of pattern",
                    "use names, literals, ranges, tuples and `Option`s",
                ));
            }
        };
        bounds.iter().try_for_each(|(.., bound)| self.unify(&bound.ty, ty, span))?;
        Ok(Pattern::Compare(
            bounds.into_iter().map(|(prim, swapped, bound)| (Operator { prim, swapped }, bound)).collect(),
        ))
    }

    fn binding(&mut self, written: &syn::PatIdent, ty: &Ty, default: Binding) -> Result<Pattern> {
        refusal::attributes(&written.attrs)?;
        let (by_ref, is_mut) = (written.by_ref.is_some(), written.mutability.is_some());
        let binding = match (by_ref, is_mut) {
            (true, true) => Binding::Mut,
            (true, false) => Binding::Ref,
            (false, true) => Binding::Move,
            (false, false) => default,
        };
        let ty =
            if binding == Binding::Move { ty.clone() } else { ty.clone().reference(binding == Binding::Mut) };
        let (local, name) = (LocalId(self.locals.len()), written.ident.unraw());
        self.locals.push(Local { ty, mutable: is_mut && !by_ref, span: name.span() });
        self.scope.push((name, local));
        self.assumptions.bindings.push(written.ident.clone());
        Ok(Pattern::Bind(local, binding))
    }

    pub(super) fn assignee(&mut self, written: &syn::Expr, ty: &Ty) -> Result<Assignee> {
        Ok(match written {
            syn::Expr::Infer(_) => Assignee::Wild,
            syn::Expr::Tuple(tuple) => {
                let is_rest = |field: &syn::Expr| matches!(field, syn::Expr::Range(r) if r.start.is_none() && r.end.is_none());
                let fields = self.fields(tuple.elems.iter().collect(), is_rest, ty, tuple.span())?;
                let fields = fields.into_iter().map(|(field, ty)| match field {
                    Some(field) => self.assignee(field, &ty),
                    None => Ok(Assignee::Wild),
                });
                Assignee::Tuple(fields.collect::<Result<_>>()?)
            }
            _ => {
                let place = self.expr(written)?;
                self.unify(&place.ty, ty, place.span)?;
                Assignee::Place(Box::new(place))
            }
        })
    }

    /// Pairs each field of the tuple type `ty` with what was written for it, or with nothing if `..`
    /// stands for it.
    fn fields<'w, T>(
        &mut self,
        written: Vec<&'w T>,
        is_rest: impl Fn(&T) -> bool,
        ty: &Ty,
        span: Span,
    ) -> Result<Vec<(Option<&'w T>, Ty)>> {
        let mut fields: Vec<Option<&T>> = written.iter().copied().map(Some).collect();
        if let Some(rest) = written.iter().position(|field| is_rest(field)) {
            let Ty::Tuple(known) = self.inference.shallow(ty) else { return Err(Stop::Invalid(span)) };
            fields.splice(rest..=rest, vec![None; (known.len() + 1).saturating_sub(written.len())]);
        }
        let types: Vec<Ty> = fields.iter().map(|_| self.unknown()).collect();
        self.unify(ty, &Ty::Tuple(types.clone()), span)?;
        Ok(fields.into_iter().zip(types).collect())
    }
}
