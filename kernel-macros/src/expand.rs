//! The steps of a `#[kernel]`: fetch what it uses, check it, and write the results beside it.

use crate::carrier::{self, Failure, State};
use crate::options::{self, Options};
use crate::{assertions, definition, launcher, nesting, types};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use striate_compiler::front::check::{Import, Unit, require_launchable};
use striate_compiler::front::{Item, Signature, Ty};
use syn::ext::IdentExt;
use syn::{Attribute, ItemFn, Visibility};

/// The lints that generated code is excused from.
pub fn allow_all() -> TokenStream {
    quote!(#[allow(warnings, unused, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)])
}

/// Keeps the item as it was written, and adds what the rest of the expansion gives.
pub fn start(options: TokenStream, written: TokenStream) -> TokenStream {
    if let Err(error) = nesting::require_shallow(written.clone()) {
        return [written, error.into_compile_error()].into_iter().collect();
    }
    let state = State { is_function_value: false, options, written, imports: Vec::new() };
    let (written, refusal) =
        (&state.written, |at: Span, message: &str| syn::Error::new(at, message).into_compile_error());
    let added = match syn::parse2(written.clone()) {
        Ok(syn::Item::Mod(mut module)) if module.content.is_some() => {
            let (options, added) = (&state.options, step(&state));
            let items = &mut module.content.get_or_insert_default().1;
            items.iter_mut().filter(|item| is_included(item)).for_each(|item| prepare_member(item, options));
            items.push(syn::Item::Verbatim(added));
            return module.into_token_stream();
        }
        Ok(syn::Item::Struct(mut item)) => {
            types::fix_layout(&mut item);
            return [item.into_token_stream(), step(&state)].into_iter().collect();
        }
        Ok(item) if Unit::name_of(&item).is_some() => step(&state),
        Ok(syn::Item::Impl(_)) => refusal(
            Span::call_site(),
            "`#[kernel]` cannot go on an `impl`\nhelp: put the type and its `impl` in a `#[kernel] mod`",
        ),
        Ok(_) => refusal(
            Span::call_site(),
            "`#[kernel]` can go on a function, a struct, an enum, a type alias, a `const` or an inline `mod`",
        ),
        Err(error) => error.into_compile_error(),
    };
    quote!(#written #added)
}

/// The attributes and the visibility of an item that kernels may use.
fn heading(item: &mut syn::Item) -> Option<(&mut Vec<Attribute>, &Visibility)> {
    Some(match item {
        syn::Item::Fn(item) => (&mut item.attrs, &item.vis),
        syn::Item::Struct(item) => (&mut item.attrs, &item.vis),
        syn::Item::Enum(item) => (&mut item.attrs, &item.vis),
        syn::Item::Type(item) => (&mut item.attrs, &item.vis),
        syn::Item::Const(item) => (&mut item.attrs, &item.vis),
        syn::Item::Mod(item) => (&mut item.attrs, &item.vis),
        syn::Item::Impl(item) => (&mut item.attrs, &Visibility::Inherited),
        _ => return None,
    })
}

/// What may not be there, such as a test, is left to the host.
fn is_included(item: &syn::Item) -> bool {
    let is_conditional =
        |attribute: &Attribute| attribute.path().is_ident("cfg") || attribute.path().is_ident("test");
    heading(&mut item.clone()).is_some_and(|(attributes, _)| !attributes.iter().any(is_conditional))
}

/// An item of a `#[kernel] mod` is compiled with the rest, but an inner `mod` on its own.
fn prepare_member(item: &mut syn::Item, options: &TokenStream) {
    match item {
        syn::Item::Mod(inner) if inner.content.is_none() || inner.attrs.iter().any(options::is_kernel) => {
            return;
        }
        syn::Item::Mod(inner) => {
            let runtime = Options::parse(options.clone()).0.runtime;
            return inner.attrs.push(syn::parse_quote!(#[#runtime::kernel(#options)]));
        }
        syn::Item::Struct(item) => types::fix_layout(item),
        _ => {}
    }
    heading(item)
        .into_iter()
        .for_each(|(attributes, _)| attributes.retain(|attribute| !options::is_kernel(attribute)));
}

/// What is under one `#[kernel]`.
struct Expansion<'a> {
    state: &'a State,
    options: Options,
    is_module: bool,
}

pub fn step(state: &State) -> TokenStream {
    let ((options, error), (imports, failure)) = (Options::parse(state.options.clone()), state.decode());
    let (items, is_module) = match syn::parse2(state.written.clone()) {
        Ok(syn::Item::Mod(module)) => {
            (module.content.unwrap_or_default().1.into_iter().filter(is_included).collect(), true)
        }
        Ok(item) => (vec![item], false),
        Err(error) => return error.into_compile_error(),
    };
    let expansion = Expansion { state, options, is_module };
    let mut unit = Unit::new(state.id(), &items, &imports);
    let is_fast = |own: &&ItemFn| expansion.options_of(own).is_ok_and(|options| options.fast_math);
    unit.fast_functions =
        items.iter().filter_map(function).filter(is_fast).map(|own| own.sig.ident.clone()).collect();
    unit.fast_members = expansion.options.fast_math;
    let failure = match error
        .map(Failure::from)
        .or(failure)
        .map_or_else(|| expansion.compile(&mut unit, &imports), Err)
    {
        Ok(compiled) => return compiled,
        Err(failure) => failure,
    };
    state.answer(failure, &expansion.options.runtime).unwrap_or_else(|message| {
        // Stand-ins for all that the items would have had, so that one mistake gives one message.
        let stand_ins = items.iter().map(|item| expansion.stand_in(&mut unit, item));
        stand_ins.chain([message]).collect()
    })
}

fn function(item: &syn::Item) -> Option<&ItemFn> {
    if let syn::Item::Fn(function) = item { Some(function) } else { None }
}

impl Expansion<'_> {
    fn options_of(&self, function: &ItemFn) -> syn::Result<Options> {
        self.options.within(if self.is_module { &function.attrs } else { &[] })
    }

    /// A function that returns a value, or is marked as a helper, is only called. So is one in a `mod`
    /// that has no attribute of its own and could not be launched.
    fn is_launched(&self, function: &ItemFn, signature: Option<&Signature>, unit: &Unit<'_>) -> bool {
        let returns_nothing = signature
            .map_or(matches!(function.sig.output, syn::ReturnType::Default), |known| {
                known.result == Ty::UNIT
            });
        let is_meant = !self.is_module || function.attrs.iter().any(options::is_kernel);
        returns_nothing
            && !self.options_of(function).is_ok_and(|options| options.helper)
            && (is_meant
                || signature.is_some_and(|known| {
                    require_launchable(known, &function.sig, &unit.library).is_ok()
                        && (!known.params.contains(&Ty::Block) || self.options.tile[0].is_some())
                }))
    }

    fn carrier(&self, item: &syn::Item, encoded: &[u8]) -> Option<TokenStream> {
        Some(carrier::define(self.state.id(), heading(&mut item.clone())?.1, Unit::name_of(item)?, encoded))
    }

    fn compile(&self, unit: &mut Unit<'_>, imports: &[Import]) -> Result<TokenStream, Failure> {
        let (runtime, mut visible, mut hidden) =
            (&self.options.runtime, TokenStream::new(), TokenStream::new());
        for (item, meaning) in unit.check()? {
            let (Some(function), &Item::Function(id)) = (function(item), &meaning) else {
                if !self.is_module
                    && (self.options.helper
                        || self.options.fast_math
                        || self.options.scalar
                        || self.options.has_tile())
                {
                    return Err(syn::Error::new_spanned(
                        &self.state.options,
                        "these options are for a function",
                    )
                    .into());
                }
                hidden.extend([
                    types::expand(item, &meaning, &unit.library, runtime),
                    assertions::for_type(item, &meaning),
                ]);
                visible.extend(self.carrier(item, &unit.export(meaning).encode()));
                continue;
            };
            let (options, signature) = (self.options_of(function)?, unit.library.signature(id));
            let is_launched = self.is_launched(function, Some(signature), unit);
            if is_launched {
                require_launchable(signature, &function.sig, &unit.library)?;
                if signature.params.contains(&Ty::Block) && options.tile[0].is_none() {
                    let problem = "a kernel that takes a `Block` must say how many threads that has\n\
                        help: write `#[kernel(block = 256)]`, or `#[kernel(helper)]` \
                        if only other kernels call this function";
                    return Err(syn::Error::new_spanned(&function.sig.ident, problem).into());
                }
                let kernel = definition::kernel(
                    function,
                    &options,
                    unit.template(id, options.tuning(signature)?),
                    !imports.is_empty(),
                )?;
                hidden.extend(quote!(const _: () = { #kernel };));
            } else if options.has_tile() && (!self.is_module || options.tile != self.options.tile) {
                let problem = "a helper is not launched, so it has no `block` or `items`";
                return Err(syn::Error::new_spanned(&function.sig.ident, problem).into());
            } else if options.scalar && !(self.is_module && self.options.scalar) {
                let problem = "a helper runs on the lanes of its caller\nhelp: put `scalar` on the kernel that is launched";
                return Err(syn::Error::new_spanned(&function.sig.ident, problem).into());
            } else {
                unit.try_helper(id)?;
            }
            hidden.extend(assertions::for_function(&function.sig.ident, signature, runtime));
            visible.extend(
                [declaration(function, is_launched)]
                    .into_iter()
                    .chain(self.carrier(item, &unit.export(meaning).encode())),
            );
        }
        let (allow, shared) = (allow_all(), assertions::expand(unit, imports, runtime));
        let twins = &unit.assumptions.twins;
        Ok(quote!(#visible #allow const _: () = { #shared #hidden #twins };))
    }

    fn stand_in(&self, unit: &mut Unit<'_>, item: &syn::Item) -> TokenStream {
        let (runtime, carrier, allow) = (&self.options.runtime, self.carrier(item, &[]), allow_all());
        let (declaration, hidden) = match function(item) {
            Some(function) => {
                let signature = unit.signature_of(&function.sig.ident);
                let is_launched = self.is_launched(function, signature.as_ref(), unit);
                let usable =
                    signature.filter(|known| require_launchable(known, &function.sig, &unit.library).is_ok());
                (
                    Some(declaration(function, is_launched)),
                    is_launched.then(|| launcher::stand_ins(function, usable.as_ref(), runtime)),
                )
            }
            None => {
                let meaning = Unit::name_of(item).and_then(|name| unit.meaning_of(name));
                (None, meaning.map(|meaning| types::expand(item, &meaning, &unit.library, runtime)))
            }
        };
        quote!(#declaration #carrier #allow const _: () = { use #runtime::__private::cpu as __cpu; #hidden };)
    }
}

/// The struct that shares a function's name. Unlike a module, it sees items local to a function.
fn declaration(function: &ItemFn, is_launched: bool) -> TokenStream {
    let (vis, name) = (&function.vis, &function.sig.ident);
    let summary = format!("The launchers of the kernel [`{}()`].", name.unraw());
    let doc = if is_launched { quote!(#[doc = #summary]) } else { quote!(#[doc(hidden)]) };
    quote! {
        #doc
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations, missing_copy_implementations)]
        #vis struct #name {}
    }
}
