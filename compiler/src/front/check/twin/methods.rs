//! Which method each call was taken for: whose it is, and how it takes `self`.

use super::super::calls::Callee;
use super::*;
use crate::front::{Library, standard};

/// A method call that has been checked.
pub(super) struct MethodCall {
    name: syn::Ident,
    arity: usize,
    receiver: Ty,
    wrappers: Vec<Ty>,
    member: Option<Member>,
}

/// A member of an `impl` or a trait.
#[derive(Clone)]
pub(super) struct Member {
    /// `Self`.
    pub owner: Ty,
    takes_self: PassMode,
    pub home: Option<MethodTrait>,
}

/// The trait that a method is of.
#[derive(Clone)]
pub(super) enum MethodTrait {
    Standard(String),
    Marked(syn::Path),
    /// A marked one, which bounds a generic type or is that of a `dyn`. Rust lets nothing else have the same name there.
    Bound,
    /// One of glam's, such as `Vec3Swizzles`.
    Swizzles,
}

/// Whether a type is any but a struct or an enum of the user's.
pub(in super::super) fn is_standard(library: &Library, ty: &Ty) -> bool {
    !matches!(ty, Ty::Named(id, _) if library.types.get(id).is_none_or(|def| *id != standard::id(&def.name)))
}

/// How a value is passed or held.
#[derive(Clone, Copy, PartialEq)]
pub(in super::super) enum PassMode {
    Value,
    Ref,
    Mut,
}

impl PassMode {
    pub fn of(ty: &Ty) -> Self {
        match ty {
            Ty::Ref(_) => Self::Ref,
            Ty::Mut(_) => Self::Mut,
            _ => Self::Value,
        }
    }
}

/// The method that a call was taken for.
pub(super) struct Method {
    /// For each `Deref` that the call goes through first, the references that its type is behind.
    pub wrappers: Vec<Vec<PassMode>>,
    /// The references that the receiver is behind, outermost first.
    pub references: Vec<PassMode>,
    /// What is behind them.
    pub target: Ty,
    /// How many of the innermost of them are part of `Self`.
    pub kept: usize,
    /// Whether the target is an array, and `Self` a slice.
    pub unsizes: bool,
    pub takes_self: PassMode,
    /// Its trait, unless it is the type's own.
    pub home: Option<MethodTrait>,
    /// Whether the target is a struct or an enum of the user's, and whether an `impl` was found for it.
    pub is_on_users_type: bool,
    pub is_member: bool,
}

/// The trait that a number has a function from, unless it is the number's own.
pub(super) fn trait_of_number(ty: Scalar, name: &str) -> Option<&'static str> {
    match name {
        "min" | "max" | "clamp" if !ty.is_generic() && (ty.is_integer() || ty == Scalar::Bool) => Some("Ord"),
        "cmp" => Some("Ord"),
        "partial_cmp" => Some("PartialOrd"),
        _ => None,
    }
}

/// The trait of a built-in type's method, unless it is the type's own.
fn trait_of(target: &Ty, name: &str) -> Option<&'static str> {
    match (target, name) {
        (_, "clone") => Some("Clone"),
        (_, "into") => Some("Into"),
        (_, "into_iter") => Some("IntoIterator"),
        (_, "try_into") => Some("TryInto"),
        (Ty::Iterator(_), "remainder" | "into_remainder") => None,
        (Ty::Iterator(_), _) => Some("Iterator"),
        (Ty::Scalar(ty), _) => trait_of_number(*ty, name),
        _ => None,
    }
}

/// How a built-in type's method takes `self`. If this is wrong for a method of the type's own, no kernel that
/// calls it compiles.
fn takes_self(target: &Ty, name: &str) -> PassMode {
    match (target, name) {
        (_, "into" | "try_into" | "into_iter") | (Ty::Array(..), "map") => PassMode::Value,
        (_, "clone" | "cmp" | "partial_cmp" | "total_cmp") | (Ty::Atomic(_), _) => PassMode::Ref,
        (Ty::Iterator(_), _) => iterators::takes_self(name).unwrap_or(PassMode::Value),
        (Ty::Array(..) | Ty::Slice(_), _) => slice_takes_self(name),
        _ => PassMode::Value,
    }
}

pub(in super::super) fn slice_takes_self(name: &str) -> PassMode {
    if name.contains("_mut") || matches!(name, "fill" | "copy_from_slice" | "swap" | "reverse") {
        PassMode::Mut
    } else {
        PassMode::Ref
    }
}

impl Checker<'_, '_> {
    /// Notes a method call on a receiver of this type, which the `Deref`s of some others led to.
    pub(in super::super) fn took_method(
        &mut self,
        written: &syn::ExprMethodCall,
        receiver: Ty,
        wrappers: Vec<Ty>,
    ) {
        if self.has_twin() {
            let member = self.twin.members.remove(&std::ptr::from_ref(written));
            let call = MethodCall {
                name: written.method.clone(),
                arity: written.args.len(),
                receiver,
                wrappers,
                member,
            };
            self.twin.unsettled.push((written, call));
        }
    }

    /// Notes that a method call is of a member of an `impl` or a trait.
    pub(in super::super) fn took_member(
        &mut self,
        written: &syn::ExprMethodCall,
        callee: &Callee,
    ) -> Result<()> {
        if self.has_twin() {
            let mut member = self.member_of(callee, &written.method)?;
            // A method may say that `self` is a reference to a reference.
            if let (Ty::Ref(owner) | Ty::Mut(owner), PassMode::Ref | PassMode::Mut) =
                (&callee.params[0], member.takes_self)
            {
                member.owner = (**owner).clone();
            }
            self.twin.members.insert(written, member);
        }
        Ok(())
    }

    /// Notes that it is of one that `Iterator` provides.
    pub(in super::super) fn took_iterator_method(
        &mut self,
        written: &syn::ExprMethodCall,
        takes_self: PassMode,
    ) {
        if self.has_twin() {
            let home = Some(MethodTrait::Standard("Iterator".into()));
            self.twin
                .members
                .insert(written, Member { owner: Ty::Iterator(Box::new(Ty::UNIT)), takes_self, home });
        }
    }

    pub(super) fn member_of(&mut self, callee: &Callee, name: &syn::Ident) -> Result<Member> {
        let Signature { owner, params, of_trait, .. } = self.unit.signature(callee.function)?;
        let declared = owner.map_or(Ty::UNIT, |(owner, _)| owner);
        let takes_self =
            params.first().filter(|first| **first != declared).map_or(PassMode::Value, PassMode::of);
        let owner = declared.substitute(&callee.generics);
        let home = match of_trait.map(|of| (of, self.unit.library.traits[&of].name.clone())) {
            None if standard::Glam::of(&owner).and_then(|glam| glam.swizzle(&name.to_string())).is_some() => {
                Some(MethodTrait::Swizzles)
            }
            None => trait_of(&owner, &name.to_string())
                .filter(|_| matches!(owner, Ty::Iterator(_)))
                .map(|home| MethodTrait::Standard(home.into())),
            Some((of, home)) if of == standard::id(&home) => Some(MethodTrait::Standard(home)),
            Some((of, _))
                if self
                    .assumed
                    .iter()
                    .any(|bound| bound.of == of && bound.types[0] == self.inference.resolve(&owner)) =>
            {
                Some(MethodTrait::Bound)
            }
            _ if self.unit.library.is_virtual(callee.function, &[self.inference.resolve(&owner)]) => {
                Some(MethodTrait::Bound)
            }
            Some((of, home)) => Some(MethodTrait::Marked(self.path_of_trait(of, &home, name)?)),
        };
        Ok(Member { owner, takes_self, home })
    }

    /// A path that names a marked trait here. It is imported, to be sure of that.
    fn path_of_trait(&mut self, id: Id, name: &str, at: &syn::Ident) -> Result<syn::Path> {
        let implemented = self.context.block.and_then(|block| block.trait_.as_ref()).map(|(path, _)| path);
        if let Some(path) =
            implemented.filter(|_| self.context.implemented.as_ref().is_some_and(|header| header.of == id))
        {
            return Ok(paths::without_arguments(path));
        }
        let imported = self
            .unit
            .imports
            .iter()
            .find(|import| matches!(import.export.item, Item::Trait(own) if own == id));
        let path = imported.map_or_else(|| self.imported_path(name, at), |import| import.path.clone());
        match self.unit.resolve(&path)? {
            Item::Trait(found) if found == id => Ok(path),
            _ => Err(refuse(
                at,
                format_args!("a kernel finds this in a trait `{name}`, but that name means another here"),
                "rename one of them",
            )),
        }
    }

    /// Works out the method of each call, now that the types are known.
    pub(in super::super) fn settle_methods(&mut self) -> Result<()> {
        for (written, call) in std::mem::take(&mut self.twin.unsettled) {
            let method = self.method_of(&call);
            self.twin.start_with(|number| probes::exists(&method, &call.name, call.arity, number));
            self.twin.methods.insert(written, method);
        }
        Ok(())
    }

    /// The references that a type is behind, and what is behind them.
    fn references_of(&self, ty: &Ty) -> (Vec<PassMode>, Ty) {
        let mut references = Vec::new();
        let mut target = self.inference.finish(ty);
        while let Ty::Ref(inner) | Ty::Mut(inner) = &target {
            references.push(PassMode::of(&target));
            target = (**inner).clone();
        }
        (references, target)
    }

    fn method_of(&self, call: &MethodCall) -> Method {
        let (references, target) = self.references_of(&call.receiver);
        let name = call.name.unraw().to_string();
        let is_on_users_type = !is_standard(&self.unit.library, &target);
        let (home, mut takes_self, owner) = match call.member.clone() {
            Some(Member { owner, takes_self, home }) => {
                (home, takes_self, Some(self.inference.finish(&owner)))
            }
            None => (
                trait_of(&target, &name).map(|home| MethodTrait::Standard(home.into())),
                takes_self(&target, &name),
                None,
            ),
        };
        let standard = if let Some(MethodTrait::Standard(home)) = &home { Some(home.as_str()) } else { None };
        let mut kept = match (standard, &owner) {
            (_, Some(owner)) if !matches!(owner, Ty::Iterator(_)) => self.indirection(owner),
            (None | Some("Clone"), _) => 0,
            (Some("IntoIterator"), _) => references.len().min(1),
            (Some("TryInto"), _) if references.is_empty() && matches!(target, Ty::Slice(_)) => 1,
            // References have the other traits too, so the search ends at the outermost that `self` can be.
            _ => references.len() - usize::from(references.first() == Some(&takes_self)),
        };
        // `Self` is a reference that Rust takes for the call.
        if kept > references.len() {
            (kept, takes_self) = (references.len(), owner.as_ref().map_or(PassMode::Ref, PassMode::of));
        }
        let unsizes = matches!(target, Ty::Array(..))
            && match &owner {
                Some(owner) => matches!(self.behind(owner), Ty::Slice(_)),
                None => home.is_none() && !matches!(&*name, "map" | "as_slice" | "as_mut_slice"),
            };
        Method {
            wrappers: call.wrappers.iter().map(|wrapper| self.references_of(wrapper).0).collect(),
            references,
            target,
            kept,
            unsizes,
            takes_self,
            home,
            is_on_users_type,
            is_member: owner.is_some(),
        }
    }
}
