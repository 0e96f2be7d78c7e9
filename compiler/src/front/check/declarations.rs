//! `impl` blocks and traits: all of them but their functions' bodies.

use super::unit::{Code, Source};
use super::*;
use crate::front::standard;
use crate::front::traits::{Impl, Rank, TraitDef};
use crate::ir::Bound;
use quote::ToTokens;
use syn::{ImplItem, TraitItem};

/// Whether an attribute is `#[kernel]`, by any path.
pub fn is_kernel(attribute: &syn::Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "kernel")
}

/// A function or a constant of an `impl` or a trait.
type Member<'a> = (Code<'a>, &'a [syn::Attribute]);

/// A member that came from a macro, or that may not be there, could hide a trait's default.
fn require_plain(attributes: &[syn::Attribute]) -> Result<()> {
    match attributes.iter().find(|attribute| attribute.path().is_ident("cfg")) {
        Some(cfg) => Err(refuse(
            cfg,
            "`cfg` cannot be used inside a `#[kernel]` trait or its `impl`",
            "put it on the whole item",
        )),
        None => Ok(()),
    }
}

fn unreadable(item: impl ToTokens) -> Stop {
    refuse(
        item,
        "`#[kernel]` cannot see what a macro writes here",
        "have the macro write the whole item, with its `#[kernel]`",
    )
}

impl<'a> Unit<'a> {
    /// In a `mod`, an `impl` of most traits is for kernels only if they can run it, or if it has the attribute itself.
    pub(super) fn declare_impl(&mut self, position: usize, block: &'a syn::ItemImpl) -> Result<()> {
        let implemented = block.trait_.as_ref().and_then(|(path, _)| paths::names(path).pop());
        let is_expected =
            implemented.is_none_or(|name| twin::is_operator(&name) || name == "Default" || name == "From");
        let is_optional =
            self.topic.is_some() || (self.is_module && !is_expected && !block.attrs.iter().any(is_kernel));
        let id = match self.topic {
            // One of these is read again for each of its functions, alone.
            Some(topic) => {
                let generics = &block.generics;
                let ty = &block.self_ty;
                let of = block.trait_.iter().map(|(path, _)| path);
                self.id.child(
                    &format!("{topic:?} {}", quote::quote!(#generics #(#of)* for #ty)).replace(' ', ""),
                )
            }
            None => self.id.child(&position.to_string()),
        };
        let context = Context { block: Some(block), ..Context::default() };
        let declared = Checker::new(self, context, Span::of(&block.impl_token)).impl_header(block).and_then(
            |(context, mut found, members)| {
                found.members = self.declare_members(id, &context, members, is_optional)?;
                Ok(found)
            },
        );
        match declared {
            Ok(mut found) => {
                let earlier = self.library.impls.remove(&id).into_iter().flat_map(|earlier| earlier.members);
                let others = Vec::from_iter(earlier.filter(|name| !found.members.contains(name)));
                found.members.extend(others);
                self.library.impls.insert(id, found);
                self.declared.push(id);
                Ok(())
            }
            Err(stop) => self.excuse(stop, is_optional && self.topic.is_none()).map(drop),
        }
    }

    /// One that is left to the host has a name, but no definition.
    pub(super) fn declare_trait(&mut self, id: Id, item: &'a syn::ItemTrait) -> Result<()> {
        let name = item.ident.unraw().to_string();
        let is_optional = self.is_module && !item.attrs.iter().any(is_kernel);
        self.meanings.insert(name.clone(), Some(Item::Trait(id)));
        let context = Context { definition: Some(item), ..Context::default() };
        let declared = Checker::new(self, context, Span::of(&item.ident)).trait_header(id, item).and_then(
            |(context, members)| {
                self.declare_members(id, &context, members, is_optional || self.topic.is_some())
            },
        );
        match declared {
            Ok(members) => {
                if let Some(def) = self.library.traits.get_mut(&id) {
                    def.members = members;
                }
                self.declared.push(id);
                Ok(())
            }
            Err(stop) => {
                self.library.traits.remove(&id);
                self.excuse(stop, is_optional).map(drop).inspect_err(|_| _ = self.meanings.remove(&name))
            }
        }
    }

    /// Declares them all, or none, and gives their names.
    fn declare_members(
        &mut self,
        id: Id,
        context: &Context<'a>,
        mut members: Vec<Member<'a>>,
        is_optional: bool,
    ) -> Result<Vec<String>> {
        // An array of a `usize`'s bytes has no length here.
        if matches!(self.topic, Some(standard::Topic::Number(ty)) if ty.is_size()) {
            members.retain(|(code, _)| !code.name().to_string().ends_with("e_bytes"));
        }
        if matches!(self.topic, Some(standard::Topic::Wide(_))) {
            members.retain(|(code, _)| code.name() != "from_str_radix");
        }
        let signature = |(code, _): &Member<'a>| {
            Checker::new(self, context.clone(), Span::of(code.name())).signature(*code)
        };
        let signatures = members.iter().map(signature).collect::<Result<Vec<_>>>()?;
        let mut names = Vec::new();
        for ((code, attributes), signature) in members.into_iter().zip(signatures) {
            let name = code.name().unraw().to_string();
            self.library.members.insert(id.child(&name), signature);
            self.sources
                .insert(id.child(&name), Source { context: context.clone(), code, attributes, is_optional });
            names.push(name);
        }
        Ok(names)
    }
}

impl<'a> Checker<'_, 'a> {
    fn impl_header(mut self, block: &'a syn::ItemImpl) -> Result<(Context<'a>, Impl, Vec<Member<'a>>)> {
        self.add_parameters(&block.generics)?;
        self.add_bounds(&block.generics, false)?;
        let owner = self.written_out(&block.self_ty)?;
        self.context.owner = Some((owner.clone(), self.context.generics.len() as u8));
        self.add_bounds(&block.generics, true)?;
        let mut header = match &block.trait_ {
            Some((path, _)) => {
                let of = self.trait_named(path)?.ok_or_else(|| self.unknown_trait(path))?;
                self.predicate(of, owner.clone(), path)?
            }
            None => Predicate::new(Id::default(), vec![owner.clone()]),
        };
        self.context.implemented = block.trait_.is_some().then(|| header.clone());
        let mut members = Vec::new();
        for item in &block.items {
            let member: Member<'a> = match item {
                ImplItem::Fn(it) => (Code::Function(&it.sig, Some(&it.block)), &it.attrs),
                ImplItem::Const(it) => (Code::Constant(&it.ident, &it.ty, Some(&it.expr)), &it.attrs),
                ImplItem::Type(it) => {
                    require_plain(&it.attrs)?;
                    header.associated.push((it.ident.unraw().to_string(), self.written_out(&it.ty)?));
                    continue;
                }
                _ if block.trait_.is_none() => continue,
                _ => return Err(unreadable(item)),
            };
            let name = member.0.name();
            let def = self.unit.library.traits.get(&header.of);
            match def {
                // A kernel calls neither.
                Some(_) if name == "size_hint" || name == "clone_from" => continue,
                Some(def)
                    if header.of == standard::id(&def.name) && !def.members.contains(&name.to_string()) =>
                {
                    return Err(not_yet(
                        name,
                        format_args!("a `{name}` of your own"),
                        "remove it, and let the trait provide it",
                    ));
                }
                Some(_) => require_plain(member.1)?,
                None => {}
            }
            members.push(member);
        }
        let rank = match self.unit.topic {
            Some(standard::Topic::Derived) => Rank::Derived,
            Some(_) => Rank::Standard,
            None if matches!(owner, Ty::Scalar(Scalar::Generic(..))) => Rank::Blanket,
            None => Rank::Written,
        };
        let generics = self.context.generics.clone();
        let bounds = self.context.bounds.clone();
        Ok((self.context, Impl { generics, bounds, header, members: Vec::new(), rank }, members))
    }

    fn trait_header(mut self, id: Id, item: &'a syn::ItemTrait) -> Result<(Context<'a>, Vec<Member<'a>>)> {
        let own = Generic { name: "Self".into(), kind: GenericKind::Type(Bound::Any), is_constrained: true };
        let owner = own.ty(0);
        self.context.generics.push(own);
        self.add_parameters(&item.generics)?;
        let generics = self.context.generics.clone();
        self.context.owner = Some((owner.clone(), generics.len() as u8));
        let defaults = [vec![None], self.defaults(&item.generics)].concat();
        let types = Vec::from_iter(
            item.items.iter().filter_map(|it| if let TraitItem::Type(it) = it { Some(it) } else { None }),
        );
        let associated = types.iter().map(|it| it.ident.unraw().to_string()).collect();
        let arguments =
            Vec::from_iter(generics.iter().enumerate().map(|(position, generic)| generic.ty(position)));
        let name = item.ident.unraw().to_string();
        let implied = Vec::new();
        let members = Vec::new();
        self.unit
            .library
            .traits
            .insert(id, TraitDef { name, generics, defaults, implied, associated, members });

        self.assume(Predicate::new(id, arguments.clone()));
        self.add_bounds(&item.generics, false)?;
        self.add_bounds(&item.generics, true)?;
        self.bound_by(&owner, &item.supertraits)?;
        for it in types {
            self.bound_by(&Ty::Associated(id, it.ident.unraw().to_string(), arguments.clone()), &it.bounds)?;
        }
        let implied = self.context.bounds[1..].to_vec();
        if let Some(def) = self.unit.library.traits.get_mut(&id) {
            def.implied = implied;
        }

        let mut members: Vec<Member<'a>> = Vec::new();
        for it in &item.items {
            match it {
                TraitItem::Fn(it) => members.push((Code::Function(&it.sig, it.default.as_ref()), &it.attrs)),
                TraitItem::Const(it) => {
                    members.push((
                        Code::Constant(&it.ident, &it.ty, it.default.as_ref().map(|(_, value)| value)),
                        &it.attrs,
                    ));
                }
                TraitItem::Type(_) => {}
                _ => return Err(unreadable(it)),
            }
        }
        members.iter().try_for_each(|(_, attributes)| require_plain(attributes))?;
        self.context.of_trait = Some(id);
        Ok((self.context, members))
    }
}
