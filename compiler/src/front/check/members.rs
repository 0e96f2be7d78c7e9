//! Finds the functions and constants of `impl`s and traits, as Rust does.

use super::calls::Callee;
use super::twin::PassMode;
use super::*;
use crate::front::standard::{self, Glam, Topic};
use crate::front::traits::{Rank, Selection};

/// A member that a name may mean.
#[derive(Clone, Copy)]
struct Candidate {
    function: Id,
    of_trait: Option<Id>,
}

impl Checker<'_, '_> {
    /// Every member of this name, of the standard `impl`s for a type and of all others.
    fn candidates(&mut self, owner: &Ty, name: &str) -> Vec<Candidate> {
        Topic::of(owner).into_iter().for_each(|topic| self.unit.load(topic));
        if let Some(glam) = Glam::of(owner)
            && let Some(swizzle) = glam.swizzle(name)
        {
            self.unit.load(Topic::GlamSwizzle(glam, swizzle));
        }
        if name.starts_with('_') && self.is_written && !self.unit.is_built_in && Topic::of(owner).is_some() {
            return Vec::new();
        }
        let library = &self.unit.library;
        let name = name.to_owned();
        let own = library
            .impls
            .iter()
            .filter(|(_, found)| found.header.of == Id::default() && found.members.contains(&name));
        let traits = library.traits.iter().filter(|(_, def)| def.members.contains(&name));
        let own = own.map(|(id, _)| Candidate { function: id.child(&name), of_trait: None });
        own.chain(traits.map(|(id, _)| Candidate { function: id.child(&name), of_trait: Some(*id) }))
            .collect()
    }

    /// Whether a member can be called with what `expected` picks from its signature being this type.
    fn fits(&mut self, candidate: Candidate, ty: &Ty, expected: impl Fn(&Signature) -> Option<&Ty>) -> bool {
        let Ok(signature) = self.unit.signature(candidate.function) else { return false };
        let before = self.inference.clone();
        let pending = self.pending.len();
        let arguments: Vec<Ty> = signature.generics.iter().map(|_| self.unknown()).collect();
        let fits = expected(&signature)
            .is_some_and(|declared| self.inference.unify(&declared.substitute(&arguments), ty))
            && candidate.of_trait.is_none_or(|of| {
                self.may_hold(&Predicate::new(of, arguments[..signature.inherited()].to_vec()))
            });
        self.inference = before;
        self.pending.truncate(pending);
        fits
    }

    /// Whether some types may implement a trait.
    pub(super) fn may_hold(&mut self, goal: &Predicate) -> bool {
        let Selection::Impl(id, _) = (match self.select(goal, self.span) {
            Selection::None => return false,
            other => other,
        }) else {
            return true;
        };
        let library = &self.unit.library;
        let ty = self.inference.finish(&goal.types[0]);
        let name = &library.traits[&goal.of].name;
        let lacks = |part: &Ty| match *part {
            Ty::Named(id, _) => !library.derives(id, name),
            Ty::Scalar(ty) if name == "Ord" && (ty.is_float() || ty.is_half()) => true,
            _ => false,
        };
        let is_bare =
            matches!(ty, Ty::Scalar(Scalar::Generic(..)) | Ty::Associated(..) | Ty::Iterator(_) | Ty::Mut(_));
        library.impls[&id].rank != Rank::Derived || !(is_bare || ty.has(&lacks))
    }

    /// Of the members that fit, a type's own beats a trait's, and a bound's beats any other.
    fn best(
        &mut self,
        owner: &Ty,
        mut fitting: Vec<Candidate>,
        name: &syn::Ident,
    ) -> Result<Option<Candidate>> {
        let is_own = |candidate: &Candidate| candidate.of_trait.is_none();
        if !fitting.iter().any(is_own) || Topic::of(owner).is_none() {
            self.unit.needs(Need::Declarations);
        }
        let is_bound = |candidate: &Candidate| {
            self.assumed.iter().any(|bound| Some(bound.of) == candidate.of_trait && bound.types[0] == *owner)
        };
        let is_in_sight = |candidate: &Candidate| {
            let def = candidate.of_trait.map(|of| (of, &self.unit.library.traits[&of]));
            def.is_some_and(|(of, def)| {
                of != standard::id(&def.name) && neighbours::mentions(name, &def.name)
            })
        };
        for test in [&is_own as &dyn Fn(&Candidate) -> bool, &is_bound, &is_in_sight] {
            if fitting.len() > 1 && fitting.iter().any(test) {
                fitting.retain(test);
            }
        }
        // Two traits may have one name. Importing it tells which is meant.
        let names = Vec::from_iter(
            fitting.iter().filter_map(|it| it.of_trait).map(|of| self.unit.library.traits[&of].name.clone()),
        );
        if let [first, second, ..] = &names[..]
            && first == second
        {
            let meant = self.unit.resolve(&self.imported_path(first, name))?;
            fitting.retain(|it| matches!(meant, Item::Trait(of) if it.of_trait == Some(of)));
        }
        match fitting[..] {
            [] | [_] => Ok(fitting.pop()),
            _ => Err(refuse(
                name,
                format_args!("more than one `impl` has `{name}`"),
                "write the trait's name, or the type's generic arguments",
            )),
        }
    }

    /// The function or constant that `Type::name` means.
    pub(super) fn member(
        &mut self,
        owner: &Ty,
        name: &syn::PathSegment,
        span: Span,
    ) -> Result<Option<Callee>> {
        let mut fitting = self.candidates(owner, &name.ident.unraw().to_string());
        fitting.retain(|candidate| {
            self.fits(*candidate, owner, |signature| signature.owner.as_ref().map(|(ty, _)| ty))
        });
        let Some(found) = self.best(owner, fitting, &name.ident)? else { return Ok(None) };
        self.instantiate(found.function, std::slice::from_ref(owner), types::angled(&name.arguments), span)
            .map(Some)
    }

    pub(super) fn has_member(&mut self, owner: &Ty, name: &syn::PathSegment) -> Result<bool> {
        self.member(owner, name, self.span).map(|found| found.is_some())
    }

    /// Whether a type's own `impl`s have a member of this name.
    pub(super) fn has_own_member(&mut self, owner: &Ty, name: &str) -> bool {
        let Some(id) = self.named_behind(owner) else { return false };
        self.prepare_for(&Predicate::new(id, Vec::new()));
        let is_it = |found: &&crate::front::traits::Impl| {
            found.header.of == Id::default()
                && matches!(found.header.types[0], Ty::Named(own, _) if own == id)
        };
        self.unit
            .library
            .impls
            .values()
            .filter(is_it)
            .any(|found| found.members.iter().any(|known| known == name))
    }

    /// A call of the method that Rust finds, if it is in an `impl` or a trait. Otherwise the receiver is given back.
    pub(super) fn member_call(
        &mut self,
        mut receiver: Expr,
        written: &syn::ExprMethodCall,
    ) -> Result<std::result::Result<Expr, Expr>> {
        let span = Span::of(&written.method);
        let owner = self.behind(&receiver.ty);
        let candidates = self.candidates(&owner, &written.method.unraw().to_string());
        let mut steps = vec![receiver.ty.clone()];
        while let Some(Ty::Ref(to) | Ty::Mut(to)) = steps.last().map(|ty| self.inference.shallow(ty)) {
            steps.push((**to).clone());
        }
        let derefs = steps.len() - 1;
        steps.extend(if let Ty::Array(element, _) = &owner {
            Some(Ty::Slice(element.clone()))
        } else {
            None
        });
        for (step, ty) in steps.iter().enumerate() {
            for by in [PassMode::Value, PassMode::Ref, PassMode::Mut] {
                let adjusted = if by == PassMode::Value {
                    ty.clone()
                } else {
                    ty.clone().reference(by == PassMode::Mut)
                };
                if self.inference.shallow(&adjusted).is_unsized() {
                    continue;
                }
                let mut fitting = candidates.clone();
                fitting.retain(|it| {
                    self.fits(*it, &adjusted, |signature| {
                        signature.params.first().filter(|_| signature.is_method)
                    })
                });
                if fitting.is_empty() {
                    continue;
                }
                let Some(found) = self.best(&owner, fitting, &written.method)? else { continue };
                // A reference to an iterator is one too, and moves the other on.
                if by == PassMode::Value && step > 0 && matches!(self.inference.shallow(ty), Ty::Iterator(_))
                {
                    return self
                        .iterator_over(receiver)
                        .and_then(|(rest, _)| self.member_call(rest, written));
                }
                receiver = (0..step.min(derefs)).fold(receiver, |receiver, _| self.deref(receiver));
                let receiver = match (by, self.inference.shallow(ty)) {
                    (PassMode::Value, _) => receiver,
                    (PassMode::Mut, Ty::Iterator(item)) if !receiver.is_place() => {
                        iterators::iterator(Adapter::Temporary, vec![receiver], (**item).clone(), span)
                            .borrowed(true)
                    }
                    (_, Ty::Slice(element)) => receiver.into_slice((**element).clone(), by == PassMode::Mut),
                    _ => receiver.borrowed(by == PassMode::Mut),
                };
                let callee = self.instantiate(found.function, &[], written.turbofish.as_ref(), span)?;
                self.unify(&receiver.ty, &callee.params[0], span)?;
                self.took_member(written, &callee)?;
                let args = self.arguments(&written.args, &callee.params[1..], span)?;
                return self.apply(callee, [receiver].into_iter().chain(args).collect()).map(Ok);
            }
        }
        self.unit.needs(Need::Declarations);
        Ok(Err(receiver))
    }

    /// The error for a name that no `impl` has.
    pub(super) fn no_member(&self, owner: &Ty, name: &syn::Ident) -> Stop {
        let ty = self.unit.library.describe(&self.inference.finish(owner));
        match owner {
            Ty::Scalar(Scalar::Generic(..)) | Ty::Associated(..) => self.unless_unknown_bound(refuse(
                name,
                format_args!("a kernel sees no `{name}` in the bounds of this type"),
                "put `#[kernel]` on the trait that has it",
            )),
            _ if Glam::of(owner).is_some() => refuse(
                name,
                format_args!("a kernel sees no `{name}` for `{ty}`"),
                "if it is yours, put `#[kernel]` on its trait and its `impl`; Striate's docs/glam.md lists what is left out of glam",
            ),
            Ty::Named(..) if Topic::of(owner).is_none() => refuse(
                name,
                format_args!("a kernel sees no `{name}` for `{ty}`"),
                "put `#[kernel]` on the `impl` that has it",
            ),
            _ => refuse(
                name,
                format_args!("a kernel sees no `{name}` for `{ty}`"),
                "if it is yours, put `#[kernel]` on its trait and its `impl`; Striate's docs/standard-library.md lists the standard ones that are left out",
            ),
        }
    }

    /// A call of a standard trait's function, for these types.
    pub(super) fn trait_call(
        &mut self,
        home: &str,
        name: &str,
        types: Vec<Ty>,
        args: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let goal = Predicate::new(standard::id(home), types);
        if matches!(self.select(&goal, span), Selection::None) {
            goal.types.iter().try_for_each(|ty| self.require_known(ty))?;
            return Err(self.unseen(&goal, span));
        }
        let callee = self.instantiate(goal.of.child(name), &goal.types, None, span)?;
        self.apply(callee, args)
    }

    /// The member that `Trait::name` or `<Type as Trait>::name` means, if the trait is known.
    pub(super) fn trait_member(&mut self, written: &syn::ExprPath) -> Result<Option<Callee>> {
        let (prefix, Some(name)) = (paths::prefix(&written.path), written.path.segments.last()) else {
            return Ok(None);
        };
        if !constants::is_capitalised(&prefix)
            || self.generic(&prefix).is_some()
            || prefix.segments[0].ident == "Self"
        {
            return Ok(None);
        }
        let Some(of) = self.trait_named(&prefix)? else {
            let is_wanted = written.qself.is_some()
                && self.unit.known(&prefix)?.is_none()
                && self.unit.is_marked(&prefix);
            return if is_wanted { Err(Stop::Import(paths::without_arguments(&prefix))) } else { Ok(None) };
        };
        let function = of.child(&name.ident.unraw().to_string());
        let span = Span::of(written);
        if self.unit.signature(function).is_err() {
            self.unit.needs(Need::Declarations);
            return Err(not_yet(written, "this function by its trait's name", "call it as a method"));
        }
        let types = match &written.qself {
            Some(owner) => {
                self.read_type(&owner.ty).and_then(|owner| self.predicate(of, owner, &prefix))?.types
            }
            None => {
                let generics = self.unit.library.traits[&of].generics[1..].to_vec();
                let written = prefix.segments.last().and_then(|last| types::angled(&last.arguments));
                [vec![self.unknown()], self.generic_arguments(&generics, written)?].concat()
            }
        };
        self.instantiate(function, &types, types::angled(&name.arguments), span).map(Some)
    }
}
