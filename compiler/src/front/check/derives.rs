//! The traits whose meaning a kernel knows only if they are derived.

use super::*;
use crate::front::TypeDef;
use std::collections::BTreeSet;

/// Those traits. A trait's position is its bit in the runtime's `Data::UNDERIVED`.
pub const DERIVABLE: [&str; 5] = ["Clone", "Default", "PartialEq", "PartialOrd", "Ord"];

impl Checker<'_, '_> {
    /// Those of them that a type derives with the standard library's macros.
    pub(super) fn derives(&mut self, attributes: &[syn::Attribute]) -> Vec<String> {
        let mut derives = Vec::new();
        for path in structs::listed_paths(attributes, "derive") {
            let mut names = paths::names(&path);
            let Some(name) = names.pop().filter(|name| DERIVABLE.contains(&name.as_str())) else { continue };
            // Another crate's macro is the host's affair, if its path shows that.
            if names
                .first()
                .is_none_or(|first| matches!(&**first, "std" | "core" | "clone" | "cmp" | "default"))
            {
                self.unit.assumptions.same_macro(&path, twin::standard_trait(&name));
                derives.push(name);
            }
        }
        derives
    }

    /// Checks the types that have to derive a trait, now that they are known. Gives what is left to ask of the
    /// function's generic arguments.
    pub(super) fn settle_derives(&mut self) -> Result<Vec<(u8, String)>> {
        let mut generic = BTreeSet::new();
        for (ty, derived, span) in &self.derived {
            self.require_derived(&self.inference.finish(ty), derived, *span, &mut generic)?;
        }
        for (function, arguments, span) in std::mem::take(&mut self.instances) {
            self.unit.complete(function)?;
            for (position, derived) in self.unit.library.derives(function) {
                let argument = self.inference.finish(&arguments[usize::from(*position)]);
                self.require_derived(&argument, derived, span, &mut generic)?;
            }
        }
        Ok(generic.into_iter().collect())
    }

    /// A trait's meaning is known only if every type within this one derives it.
    fn require_derived(
        &self,
        ty: &Ty,
        derived: &str,
        span: Span,
        generic: &mut BTreeSet<(u8, String)>,
    ) -> Result<()> {
        let (id, arguments) = match (ty, derived) {
            (Ty::Named(id, arguments), _) => (id, arguments),
            (Ty::Ref(_), "Clone") | (Ty::Option(_), "Default") => return Ok(()),
            // That would clone what it has taken, which its type does not tell.
            (Ty::Function(..), "Clone") => {
                return Err(refuse_at(
                    span,
                    "a kernel cannot clone a closure",
                    "copy it, or borrow it as `&f`",
                ));
            }
            (&Ty::Scalar(any @ Scalar::Generic(position, _)), _) if !any.is_number() => {
                generic.insert((position, derived.to_owned()));
                return Ok(());
            }
            _ => {
                return ty
                    .parts()
                    .into_iter()
                    .try_for_each(|part| self.require_derived(part, derived, span, generic));
            }
        };
        let (TypeDef { name, derives, .. }, fields) =
            (&self.unit.library.types[id], self.unit.library.fields(*id, arguments));
        if derived == "Default" && fields.is_none() {
            return Err(refuse_at(
                span,
                format_args!("a kernel cannot use the default of the enum `{name}` yet"),
                "name the variant",
            ));
        } else if !derives.iter().any(|known| known == derived) {
            let help = format!("write `#[derive({derived})]` on it, below `#[kernel]`");
            return Err(refuse_at(
                span,
                format_args!("a kernel can use `{derived}` for `{name}` only if it is derived"),
                help,
            ));
        }
        fields
            .into_iter()
            .flatten()
            .try_for_each(|(_, field)| self.require_derived(&field, derived, span, generic))
    }
}
