//! Structs, enums and aliases: their definitions, their literals, and what they derive.

use super::*;
use crate::front::{Body, TypeDef};
use syn::punctuated::Punctuated;

/// The paths in the attributes that are called `name`, such as `derive`.
pub(super) fn listed_paths(attributes: &[syn::Attribute], name: &str) -> Vec<syn::Path> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
    let entries = lists.filter_map(|list| {
        list.parse_args_with(Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated).ok()
    });
    entries.flatten().map(|entry| entry.path().clone()).collect()
}

/// The last name of each of those.
fn listed(attributes: &[syn::Attribute], name: &str) -> Vec<String> {
    listed_paths(attributes, name).iter().filter_map(|path| paths::names(path).pop()).collect()
}

pub(super) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.unraw().to_string(),
        syn::Member::Unnamed(position) => position.index.to_string(),
    }
}

fn require_unconditional(attributes: &[syn::Attribute]) -> Result<()> {
    match attributes.iter().find(|attribute| attribute.path().is_ident("cfg")) {
        Some(cfg) => {
            Err(refuse(cfg, "`cfg` cannot be used inside a `#[kernel]` type", "put it on the whole type"))
        }
        None => Ok(()),
    }
}

impl Checker<'_, '_> {
    pub(super) fn define_struct(&mut self, id: Id, item: &syn::ItemStruct) -> Result<Item> {
        self.add_generics(&item.generics)?;
        let mut fields = Vec::new();
        for (member, field) in item.fields.members().zip(&item.fields) {
            require_unconditional(&field.attrs)?;
            let ty = self.written_out(&field.ty)?;
            if !launchable::is_data(&ty) {
                return Err(not_yet(
                    &field.ty,
                    "a struct that holds a reference, a function or a `Thread`",
                    "pass that on its own",
                ));
            }
            fields.push((member_name(&member), ty));
        }
        Ok(self.define(id, &item.ident, &item.attrs, Body::Struct(fields)))
    }

    pub(super) fn define_enum(&mut self, id: Id, item: &syn::ItemEnum) -> Result<Item> {
        let (mut variants, mut next) = (Vec::new(), 0);
        let repr =
            listed(&item.attrs, "repr").iter().find_map(|name| Scalar::named(name)).unwrap_or(Scalar::Isize);
        if item.variants.is_empty() || !item.generics.params.is_empty() {
            return Err(not_yet(
                &item.ident,
                "an enum that is empty or generic",
                "give it variants and no parameters",
            ));
        }
        for variant in &item.variants {
            require_unconditional(&variant.attrs)?;
            if !matches!(variant.fields, syn::Fields::Unit) {
                return Err(not_yet(
                    &variant.fields,
                    "an enum with fields",
                    "use a struct of a fieldless enum and the data",
                ));
            } else if let Some((_, written)) = &variant.discriminant
                && let Ty::Const(bits) =
                    self.const_argument(written, if repr == Scalar::Isize { Scalar::I64 } else { repr })?
            {
                next = Const { ty: repr, bits }.int();
            }
            let value = i32::try_from(next).map_err(|_| {
                refuse(&variant.ident, "in a kernel, a discriminant must fit an `i32`", "use a smaller one")
            })?;
            variants.push((variant.ident.unraw().to_string(), value));
            next += 1;
        }
        Ok(self.define(id, &item.ident, &item.attrs, Body::Enum(variants)))
    }

    fn define(&mut self, id: Id, name: &syn::Ident, attributes: &[syn::Attribute], body: Body) -> Item {
        let (generics, derives) = (self.context.generics.clone(), self.derives(attributes));
        let has_own_layout =
            listed(attributes, "repr").iter().any(|repr| repr != "C" && repr != "transparent");
        let ty = Ty::Named(
            id,
            generics.iter().enumerate().map(|(position, generic)| generic.ty(position)).collect(),
        );
        let def = TypeDef {
            name: name.unraw().to_string(),
            generics: generics.clone(),
            body,
            derives,
            has_own_layout,
            members: Vec::new(),
        };
        self.unit.library.types.insert(id, def);
        Item::Type(ty, generics)
    }

    pub(super) fn define_alias(&mut self, item: &syn::ItemType) -> Result<Item> {
        self.add_generics(&item.generics)?;
        Ok(Item::Type(self.written_out(&item.ty)?, self.context.generics.clone()))
    }

    /// The fields of a type, if it is a struct or a tuple.
    pub(super) fn fields_of(&self, ty: &Ty) -> Option<Vec<(String, Ty)>> {
        match self.inference.shallow(ty) {
            Ty::Named(id, arguments) => self.unit.library.fields(*id, arguments),
            Ty::Tuple(fields) => {
                Some(fields.iter().enumerate().map(|(i, ty)| (i.to_string(), ty.clone())).collect())
            }
            _ => None,
        }
    }

    pub(super) fn field(&mut self, written: &syn::ExprField) -> Result<Expr> {
        if let Some(capture) = self.captured_field(written) {
            return Ok(capture);
        }
        let (base, span, name) =
            (self.peeled(&written.base)?, Span::of(&written.member), member_name(&written.member));
        self.require_known(&base.ty)?;
        let mut fields = self.fields_of(&base.ty).into_iter().flatten().enumerate();
        let (position, (_, ty)) = fields.find(|(_, (known, _))| *known == name).ok_or(Stop::Invalid(span))?;
        self.took_field(written, &base);
        Ok(Expr::new(Kind::Field(Box::new(base), position), ty, span))
    }

    /// The fields are evaluated in the order that they are written in, and the base last.
    pub(super) fn struct_literal(&mut self, written: &syn::ExprStruct) -> Result<Expr> {
        let (ty, span) = (self.named(&written.path)?, Span::of(&written.path));
        let fields = self.fields_of(&ty).ok_or(Stop::Invalid(span))?;
        let (mut steps, mut values) = (Vec::new(), vec![None; fields.len()]);
        for field in &written.fields {
            refusal::attributes(&field.attrs)?;
            let position = fields
                .iter()
                .position(|(name, _)| *name == member_name(&field.member))
                .ok_or(Stop::Invalid(span))?;
            let (step, held) = self
                .expr_as(&field.expr, &fields[position].1)
                .map(|value| self.hold(value, Binding::Move))?;
            steps.push(step);
            values[position] = Some(held.expr());
        }
        if let Some(base) = &written.rest {
            let (step, base) = self.expr_as(base, &ty).map(|base| self.hold(base, Binding::Alias))?;
            steps.push(step);
            for (position, (value, (_, ty))) in values.iter_mut().zip(fields).enumerate() {
                value
                    .get_or_insert_with(|| Expr::new(Kind::Field(Box::new(base.expr()), position), ty, span));
            }
        }
        let values = values.into_iter().collect::<Option<_>>().ok_or(Stop::Invalid(span))?;
        Ok(Expr::sequence(steps, Expr::new(Kind::Tuple(values), ty, span)))
    }
}
