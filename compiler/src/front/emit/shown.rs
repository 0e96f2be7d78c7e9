//! Which types can be shown as Rust shows them, and how.

use super::*;
use crate::front::{Variant, standard};
use crate::ir::{Bound, Shown, Specifier};

/// What is wrong, and the fix.
pub(super) type Problem = (String, &'static str);

/// The most numbers that one value may have.
const MOST_SHOWN: u64 = 128;

impl Emitter<'_> {
    /// How a placeholder shows a type in the kernel's own terms.
    pub(super) fn shown_by(&self, specifier: &Specifier, ty: &Ty) -> Result<Shown, Problem> {
        let shown = self.shown(ty)?;
        let is_integer = |ty: Scalar| ty.is_integer() || matches!(ty, Scalar::Generic(_, Bound::Integer));
        let is_known = match (specifier.notation, &shown) {
            _ if specifier.debug => true,
            (None, Shown::Scalar(_) | Shown::Char) | (_, Shown::Wide(_)) => true,
            (Some(b'x' | b'X' | b'o' | b'b'), &Shown::Scalar(ty)) => is_integer(ty),
            (Some(b'e' | b'E'), &Shown::Scalar(ty)) => is_integer(ty) || ty.is_float(),
            _ => false,
        };
        if !is_known {
            Err(self.unshown(ty, " in this format", "use `{:?}`"))
        } else if numbers(&shown) > MOST_SHOWN {
            Err((
                format!("a kernel can print a value of at most {MOST_SHOWN} numbers"),
                "print its parts in a loop",
            ))
        } else {
            Ok(shown)
        }
    }

    fn unshown(&self, mut ty: &Ty, how: &str, help: &'static str) -> Problem {
        while let Ty::Ref(target) | Ty::Mut(target) = ty {
            ty = target;
        }
        let name = self.frames[self.current].instance.template.library.describe(ty);
        (format!("a kernel cannot print `{name}`{how}"), help)
    }

    fn shown(&self, ty: &Ty) -> Result<Shown, Problem> {
        match (ty, self.form_in_instance(ty)) {
            (Ty::Scalar(own), Form::Scalar(known)) if own.is_number() || *own == Scalar::Bool => {
                Ok(Shown::Scalar(known))
            }
            (Ty::Scalar(_), _) => {
                Err(("a kernel can print a generic type only if it is a `Number`".into(), "add that bound"))
            }
            (Ty::Ref(target) | Ty::Mut(target), _) => self.shown(target),
            (Ty::Tuple(fields), _) => {
                let numbered = fields.iter().enumerate().map(|(i, ty)| (i.to_string(), ty.clone()));
                self.record("", &Vec::from_iter(numbered), &[])
            }
            (Ty::Array(element, _), Form::Array(_, Count::Fixed(len))) => {
                Ok(Shown::Array(Box::new(self.shown(element)?), len.try_into().unwrap_or(u32::MAX)))
            }
            (Ty::Array(..) | Ty::Slice(_), _) => Err((
                "a kernel cannot print a slice, or an array of generic length".into(),
                "print the elements in a loop",
            )),
            (Ty::Named(id, arguments), form) => self.shown_named(ty, *id, arguments, &form),
            _ => Err(self.unshown(ty, "", "print the numbers that it gives")),
        }
    }

    fn shown_named(&self, ty: &Ty, id: Id, arguments: &[Ty], form: &Form) -> Result<Shown, Problem> {
        let library = &self.frames[self.current].instance.template.library;
        let name = library.types.get(&id).map_or("", |def| &def.name);
        match (id == standard::id(name)).then_some(name) {
            Some("char") => return Ok(Shown::Char),
            Some("u128" | "i128") => return Ok(Shown::Wide(name == "i128")),
            Some("Option" | "Result" | "Ordering" | "Reverse") => {}
            Some("str") => return Err(self.unshown(ty, "", "write the text in the format string")),
            Some(_) => return Err(("a kernel cannot print this type".into(), "print the numbers in it")),
            None if library.derives(id, "Debug") => {}
            None => {
                let help = "write `#[derive(Debug)]` on it, below `#[kernel]`, and use `{:?}`";
                return Err(self.unshown(ty, ", which does not derive `Debug`", help));
            }
        }
        let Some(variants) = library.variants(id) else {
            return self.record(name, &library.fields(id, arguments).unwrap_or_default(), &[]);
        };
        if !form.is_plain() {
            return Err(self.unshown(ty, "", "match on it, and print what it refers to"));
        }
        let variant = |(position, Variant { name, discriminant, fields, .. }): (usize, &Variant)| {
            let tag =
                Variant::tag(variants, position).map_or(*discriminant as u32, |tag| tag.value.bits as u32);
            Ok((tag, self.record(name, fields, arguments)?))
        };
        variants.iter().enumerate().map(variant).collect::<Result<_, _>>().map(Shown::Enum)
    }

    /// Any `arguments` are yet to be put into the types of the fields.
    fn record(&self, name: &str, fields: &[(String, Ty)], arguments: &[Ty]) -> Result<Shown, Problem> {
        let library = &self.frames[self.current].instance.template.library;
        let field = |(name, ty): &(String, Ty)| {
            let ty = if arguments.is_empty() { ty.clone() } else { ty.substitute(arguments) };
            Ok((name.clone(), self.shown(&library.normalize(&ty))?))
        };
        Ok(Shown::Record(name.into(), fields.iter().map(field).collect::<Result<_, _>>()?))
    }
}

/// How many numbers a value has. An element of an array counts as one at least.
fn numbers(shown: &Shown) -> u64 {
    match shown {
        Shown::Scalar(_) | Shown::Char | Shown::Wide(_) => 1,
        Shown::Array(element, len) => numbers(element).max(1).saturating_mul((*len).into()),
        Shown::Record(_, fields) => {
            fields.iter().map(|(_, field)| numbers(field)).fold(0, u64::saturating_add)
        }
        Shown::Enum(variants) => {
            variants.iter().map(|(_, variant)| numbers(variant)).fold(1, u64::saturating_add)
        }
    }
}
