//! Which method each call was taken for: whose it is, and how it takes `self`.

use super::*;

/// A method call that has been checked.
pub(super) struct MethodCall {
    name: syn::Ident,
    arity: usize,
    receiver: Ty,
    /// The member of a struct or an enum that it calls, and that one's trait.
    member: Option<(Id, Option<String>)>,
}

/// How a value is passed or held.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum By {
    Value,
    Ref,
    Mut,
}

impl By {
    fn of(ty: &Ty) -> Self {
        match ty {
            Ty::Ref(_) => Self::Ref,
            Ty::Mut(_) => Self::Mut,
            _ => Self::Value,
        }
    }
}

/// The method that a call was taken for.
pub(super) struct Method {
    /// The references that the receiver is behind, outermost first.
    pub references: Vec<By>,
    /// What is behind them.
    pub target: Ty,
    /// How many of the innermost of them are part of `Self`.
    pub kept: usize,
    /// Whether the target is an array, and `Self` a slice.
    pub unsizes: bool,
    pub takes_self: By,
    /// Its trait, unless it is the type's own.
    pub home: Option<String>,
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
        (Ty::Iterator(_), _) if name != "contains" => Some("Iterator"),
        (Ty::Scalar(ty), _) => trait_of_number(*ty, name),
        _ => None,
    }
}

/// How a built-in type's method takes `self`. If this is wrong for a method of the type's own, no kernel that
/// calls it compiles.
fn takes_self(target: &Ty, name: &str) -> By {
    match (target, name) {
        (_, "into" | "into_iter") | (Ty::Array(..), "map") => By::Value,
        (_, "clone" | "contains" | "cmp" | "partial_cmp" | "total_cmp")
        | (Ty::Option(_) | Ty::Exchange(_), "is_some" | "is_none" | "is_ok" | "is_err")
        | (Ty::Atomic(_), _) => By::Ref,
        (Ty::Iterator(_), "any" | "all" | "find" | "position")
        | (Ty::Array(..) | Ty::Slice(_), "fill" | "copy_from_slice" | "swap" | "reverse") => By::Mut,
        (Ty::Array(..) | Ty::Slice(_), _) if name.contains("_mut") => By::Mut,
        (Ty::Array(..) | Ty::Slice(_), _) => By::Ref,
        _ => By::Value,
    }
}

impl Checker<'_, '_> {
    /// Notes that `call` came of a method call on a receiver of this type.
    pub(in super::super) fn took_method(&mut self, written: &syn::ExprMethodCall, receiver: Ty, call: &Expr) {
        if self.has_twin() {
            let member = self.member_called(&receiver, &written.method, call);
            let call =
                MethodCall { name: written.method.clone(), arity: written.args.len(), receiver, member };
            self.twin.unsettled.push((written, call));
        }
    }

    /// Works out the method of each call, now that the types are known.
    pub(in super::super) fn settle_methods(&mut self) -> Result<()> {
        for (written, call) in std::mem::take(&mut self.twin.unsettled) {
            let method = self.method_of(&call)?;
            self.twin.start_with(|number| probes::exists(&method, &call.name, call.arity, number));
            self.twin.methods.insert(written, method);
        }
        Ok(())
    }

    fn method_of(&mut self, call: &MethodCall) -> Result<Method> {
        let (mut references, mut target) = (Vec::new(), self.inference.finish(&call.receiver));
        while let Ty::Ref(inner) | Ty::Mut(inner) = &target {
            references.push(By::of(&target));
            target = (**inner).clone();
        }
        if let Some((function, home)) = call.member.clone() {
            let Signature { owner, params, .. } = self.unit.signature(function)?;
            let is_for_reference = owner.is_some_and(|(owner, _)| By::of(&owner) != By::Value);
            let takes_self = params.first().filter(|_| !is_for_reference).map_or(By::Value, By::of);
            return Ok(Method {
                references,
                target,
                kept: is_for_reference.into(),
                unsizes: false,
                takes_self,
                home,
            });
        }
        let name = call.name.unraw().to_string();
        let (home, takes_self) = (trait_of(&target, &name), takes_self(&target, &name));
        let kept = match home {
            None | Some("Clone") => 0,
            Some("IntoIterator") => references.len().min(1),
            // References have the other traits too, so the search ends at the outermost that `self` can be.
            Some(_) => references.len() - usize::from(references.first() == Some(&takes_self)),
        };
        let is_arrays_own = home.is_some() || matches!(&*name, "map" | "as_slice" | "as_mut_slice");
        let unsizes = matches!(target, Ty::Array(..)) && !is_arrays_own;
        Ok(Method { references, target, kept, unsizes, takes_self, home: home.map(str::to_owned) })
    }
}
