//! What a kernel knows of a derived trait: it goes part by part, so every part must derive it too.

use super::{Library, Ty};
use crate::ir::Scalar;
use crate::sorted::SortedSet;

/// Generic types that must derive a trait: the position of each parameter, and the trait.
pub type Derives = SortedSet<(u8, String)>;

/// What is wrong, and the fix.
type Problem = (String, String);

impl Library {
    /// Whether a struct or an enum has `#[derive]` of a trait.
    pub(super) fn derives(&self, id: super::Id, derived: &str) -> bool {
        self.types.get(&id).is_some_and(|def| def.derives.iter().any(|known| known == derived))
    }

    pub(super) fn underived(&self, ty: &Ty, derived: &str) -> Problem {
        (
            format!("a kernel can use `{derived}` for `{}` here only if it is derived", self.describe(ty)),
            format!(
                "write `#[derive({derived})]` on it, below `#[kernel]`; or put `#[kernel]` on its `impl`, \
                 and use that on values of this very type"
            ),
        )
    }

    /// Checks that every type within this one derives a trait, and notes the generic ones.
    pub(super) fn require_derived(
        &self,
        ty: &Ty,
        derived: &str,
        generic: &mut Derives,
    ) -> Result<(), Problem> {
        let parts = match ty {
            Ty::Ref(_) if derived == "Clone" => return Ok(()),
            // That would clone what it has taken, which its type does not tell.
            Ty::Function(..) if derived == "Clone" => {
                return Err((
                    "a kernel cannot clone a closure".into(),
                    "copy it, or borrow it as `&f`".into(),
                ));
            }
            Ty::Iterator(_) if derived == "Clone" => {
                return Err(("a kernel cannot clone what holds an iterator".into(), "make it again".into()));
            }
            &Ty::Scalar(any @ Scalar::Generic(position, _)) if !any.is_number() => {
                generic.insert((position, derived.to_owned()));
                return Ok(());
            }
            Ty::Named(id, arguments) if self.derives(*id, derived) => self.contents(*id, arguments),
            Ty::Named(..) | Ty::Associated(..) => return Err(self.underived(ty, derived)),
            _ => ty.parts().into_iter().cloned().collect(),
        };
        parts.iter().try_for_each(|part| self.require_derived(&self.normalize(part), derived, generic))
    }
}
