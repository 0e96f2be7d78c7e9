//! The steps of a `#[kernel]`: fetch what it uses, check it, and write the results beside it.

use crate::options::Options;
use crate::registry::{self, Stage};
use crate::state::{Failure, State, Task};
use crate::{assertions, definition, launcher, nesting, types};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use striate_compiler::front::check::{Import, Need, Stop, Unit, is_kernel, require_launchable};
use striate_compiler::front::{Item, Signature, Ty, encode};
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
    let begin = |written: &TokenStream| {
        let mut state = State::new(Task::Items, options.clone(), written.clone());
        let (items, _) = items_of(written).unwrap_or_default();
        let names = items.iter().filter_map(Unit::name_of).map(|name| name.unraw().to_string());
        let has_members = items.iter().any(|item| matches!(item, syn::Item::Impl(_) | syn::Item::Trait(_)));
        state.id = registry::get().start(state.id, names, has_members);
        state.go_on()
    };
    let added = match syn::parse2(written.clone()) {
        Ok(syn::Item::Mod(mut module)) if module.content.is_some() => {
            let items = &mut module.content.get_or_insert_default().1;
            items.iter_mut().filter(|item| is_included(item)).for_each(|item| prepare_member(item, &options));
            items.push(syn::Item::Verbatim(begin(&written)));
            return module.into_token_stream();
        }
        Ok(syn::Item::Struct(mut item)) => {
            types::fix_layout(&mut item);
            return [item.into_token_stream(), begin(&written)].into_iter().collect();
        }
        Ok(syn::Item::Fn(function)) => {
            let excuse = excuse_disuse(&function);
            let added = begin(&written);
            return quote!(#excuse #written #added);
        }
        Ok(item) if Unit::name_of(&item).is_some() || matches!(item, syn::Item::Impl(_)) => begin(&written),
        Ok(_) => {
            let problem =
                "`#[kernel]` can go on a function, a type, a trait, an `impl`, a constant or an inline `mod`";
            syn::Error::new(Span::call_site(), problem).into_compile_error()
        }
        Err(error) => error.into_compile_error(),
    };
    quote!(#written #added)
}

/// A launch does not call the function, and the expansion cannot always name an instance of a generic one.
fn excuse_disuse(function: &ItemFn) -> Option<Attribute> {
    (!function.sig.generics.params.is_empty()).then(|| syn::parse_quote!(#[allow(dead_code)]))
}

/// The items under an attribute, and whether they are those of a `mod`.
fn items_of(written: &TokenStream) -> syn::Result<(Vec<syn::Item>, bool)> {
    Ok(match syn::parse2(written.clone())? {
        syn::Item::Mod(module) => {
            (module.content.unwrap_or_default().1.into_iter().filter(is_included).collect(), true)
        }
        item => (vec![item], false),
    })
}

/// The attributes and the visibility of an item that kernels may use.
fn heading(item: &mut syn::Item) -> Option<(&mut Vec<Attribute>, &Visibility)> {
    Some(match item {
        syn::Item::Fn(item) => (&mut item.attrs, &item.vis),
        syn::Item::Struct(item) => (&mut item.attrs, &item.vis),
        syn::Item::Enum(item) => (&mut item.attrs, &item.vis),
        syn::Item::Type(item) => (&mut item.attrs, &item.vis),
        syn::Item::Const(item) => (&mut item.attrs, &item.vis),
        syn::Item::Trait(item) => (&mut item.attrs, &item.vis),
        syn::Item::Static(item) => (&mut item.attrs, &item.vis),
        syn::Item::Mod(item) => (&mut item.attrs, &item.vis),
        syn::Item::Impl(item) => (&mut item.attrs, &Visibility::Inherited),
        _ => return None,
    })
}

/// What may not be there, such as a test, is left to the host.
fn is_included(item: &syn::Item) -> bool {
    let is_conditional =
        |attribute: &Attribute| attribute.path().is_ident("cfg") || attribute.path().is_ident("test");
    // A `static` may be of any type, and is found in the source if it is used.
    !matches!(item, syn::Item::Static(_))
        && heading(&mut item.clone()).is_some_and(|(attributes, _)| !attributes.iter().any(is_conditional))
}

/// An item of a `#[kernel] mod` is compiled with the rest, but an inner `mod` on its own.
fn prepare_member(item: &mut syn::Item, options: &TokenStream) {
    match item {
        syn::Item::Mod(inner) if inner.content.is_none() || inner.attrs.iter().any(is_kernel) => {
            return;
        }
        syn::Item::Mod(inner) => {
            let runtime = Options::parse(options.clone()).0.runtime;
            return inner.attrs.push(syn::parse_quote!(#[#runtime::kernel(#options)]));
        }
        syn::Item::Struct(item) => types::fix_layout(item),
        syn::Item::Fn(function) => function.attrs.extend(excuse_disuse(function)),
        _ => {}
    }
    heading(item)
        .into_iter()
        .for_each(|(attributes, _)| attributes.retain(|attribute| !is_kernel(attribute)));
}

/// What is under one `#[kernel]`.
struct Expansion<'a> {
    state: &'a State,
    options: Options,
    is_module: bool,
}

/// Does all that can be done now, and arranges for the rest.
pub fn step(mut state: State) -> TokenStream {
    let (options, error) = Options::parse(state.options.clone());
    let (imports, failure) = state.decode();
    let other_units = state.other_units();
    let (items, is_module) = items_of(&state.written).unwrap_or_default();
    let expansion = Expansion { state: &state, options, is_module };
    let mut unit = Unit::new(state.id, &items, &imports).within(&other_units);
    unit.has_glam = cfg!(feature = "glam");
    let is_fast = |own: &&ItemFn| expansion.options_of(own).is_ok_and(|options| options.fast_math);
    unit.fast_functions =
        items.iter().filter_map(function).filter(is_fast).map(|own| own.sig.ident.clone()).collect();
    (unit.fast_members, unit.is_module) = (expansion.options.fast_math, is_module);

    let mut output = TokenStream::new();
    let mut stage = state.stage;
    let mut deliver = |reached: Stage, tokens: TokenStream, unit: &Unit<'_>| {
        let shared = registry::get().has_members(state.id).then(|| encode(&unit.shared()));
        shared.into_iter().for_each(|shared| registry::get().share(state.id, shared));
        registry::get().reach(state.id, reached);
        output.extend(tokens);
        stage = reached;
    };
    let failure = error.map(Failure::from).or(failure);
    let Err(failure) = failure.map_or_else(|| expansion.compile(&mut unit, &imports, &mut deliver), Err)
    else {
        return output;
    };
    // Stand-ins for all that the items would have had, so that one mistake gives one message.
    let failure = state.unless_in_vain(failure);
    let is_final = !matches!(failure, Failure::Early(_) | Failure::Stopped(Stop::Import(_)));
    let stand_ins: TokenStream =
        items.iter().filter(|_| is_final).map(|item| expansion.stand_in(&mut unit, item, stage)).collect();
    state.stage = stage;
    output.extend(state.answer(failure, |message| quote!(#stand_ins #message)));
    output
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
        let is_meant = !self.is_module || function.attrs.iter().any(is_kernel);
        returns_nothing
            && !self.options_of(function).is_ok_and(|options| options.helper)
            && (is_meant
                || signature.is_some_and(|known| {
                    require_launchable(known, &function.sig, &unit.library).is_ok()
                        && (!known.params.contains(&Ty::Block) || self.options.tile[0].is_some())
                }))
    }

    fn carrier(&self, item: &syn::Item, encoded: &[u8]) -> Option<TokenStream> {
        Some(self.state.carrier(heading(&mut item.clone())?.1, Unit::name_of(item)?, encoded))
    }

    /// Items that nothing outside names, with the runtime's modules in scope.
    fn hidden(&self, items: TokenStream) -> Option<TokenStream> {
        let allow = allow_all();
        let runtime = &self.options.runtime;
        let imports = quote!(use #runtime::__private::{confirm as __confirm, cpu as __cpu};);
        (!items.is_empty()).then(|| quote!(#allow const _: () = { #imports #items };))
    }

    /// Goes through the stages, and delivers the output of each that has none yet. Other units may be waiting for that.
    fn compile(
        &self,
        unit: &mut Unit<'_>,
        imports: &[Import],
        deliver: &mut impl FnMut(Stage, TokenStream, &Unit<'_>),
    ) -> Result<(), Failure> {
        let state = self.state;
        let declared = unit.declare();
        let meanings = state.settled(declared, unit.need(), Need::Names)?;
        if state.stage < Stage::Declared {
            deliver(Stage::Declared, self.types(unit, &meanings)?, unit);
        }
        let checked = unit.check_bodies();
        state.settled(checked, unit.need(), Need::Declarations)?;
        let code = self.code(unit, &meanings);
        let code = state.settled(code, unit.need(), Need::Bodies);
        if state.stage < Stage::Checked && matches!(code, Ok(_) | Err(Failure::Early(_))) {
            deliver(Stage::Checked, self.functions(unit, &meanings, imports), unit);
        }
        code.map(|code| deliver(Stage::Checked, self.hidden(code).into_token_stream(), unit))
    }

    /// What the items that are no functions get.
    fn types(&self, unit: &Unit<'_>, meanings: &[(&syn::Item, Item)]) -> Result<TokenStream, Failure> {
        let Options { helper, fast_math, scalar, runtime, .. } = &self.options;
        let has_no_function = meanings.iter().all(|(item, _)| function(item).is_none());
        let has_code = registry::get().has_members(self.state.id);
        if !self.is_module
            && has_no_function
            && (*helper || (*fast_math && !has_code) || *scalar || self.options.has_tile())
        {
            return Err(
                syn::Error::new_spanned(&self.state.options, "these options are for a function").into()
            );
        }
        let mut visible = TokenStream::new();
        let mut hidden = TokenStream::new();
        for (item, meaning) in meanings.iter().filter(|(item, _)| function(item).is_none()) {
            hidden.extend([
                types::expand(item, meaning, &unit.library, runtime),
                assertions::for_type(item, meaning),
            ]);
            visible.extend(self.carrier(item, &encode(&unit.export(meaning.clone()))));
        }
        Ok(visible.into_iter().chain(self.hidden(hidden).into_iter().flatten()).collect())
    }

    /// What other units need of the functions, and what has rustc confirm the unit's guesses.
    fn functions(&self, unit: &Unit<'_>, meanings: &[(&syn::Item, Item)], imports: &[Import]) -> TokenStream {
        let runtime = &self.options.runtime;
        let mut visible = TokenStream::new();
        let mut hidden = assertions::expand(unit, self.state.id, imports, runtime);
        for (item, meaning) in meanings {
            let (Some(function), &Item::Function(id)) = (function(item), meaning) else { continue };
            let signature = unit.library.signature(id);
            hidden.extend(assertions::for_function(&function.sig.ident, signature, runtime));
            visible.extend(declaration(function, self.is_launched(function, Some(signature), unit)));
            visible.extend(self.carrier(item, &encode(&unit.export(meaning.clone()))));
        }
        hidden.extend(unit.assumptions.twins.clone());
        visible.into_iter().chain(self.hidden(hidden).into_iter().flatten()).collect()
    }

    /// The code of the kernels that are launched. The other functions are only tried.
    fn code(&self, unit: &Unit<'_>, meanings: &[(&syn::Item, Item)]) -> Result<TokenStream, Failure> {
        let mut kernels = Vec::new();
        unit.try_members()?;
        for (item, meaning) in meanings {
            let (Some(function), &Item::Function(id)) = (function(item), meaning) else { continue };
            let options = self.options_of(function)?;
            let signature = unit.library.signature(id);
            let problem = if self.is_launched(function, Some(signature), unit) {
                require_launchable(signature, &function.sig, &unit.library)?;
                if !signature.params.contains(&Ty::Block) || options.tile[0].is_some() {
                    kernels.push((function, unit.template(id, options.tuning(signature)?), options));
                    continue;
                }
                "a kernel that takes a `Block` must say how many threads that has\n\
                 help: write `#[kernel(block = 256)]`, or `#[kernel(helper)]` if only other kernels call this function"
            } else if options.has_tile() && (!self.is_module || options.tile != self.options.tile) {
                "a helper is not launched, so it has no `block` or `items`"
            } else if options.scalar && !(self.is_module && self.options.scalar) {
                "a helper runs on the lanes of its caller\nhelp: put `scalar` on the kernel that is launched"
            } else {
                unit.try_helper(id)?;
                continue;
            };
            return Err(syn::Error::new_spanned(&function.sig.ident, problem).into());
        }
        self.state.settled(Ok::<_, Failure>(()), unit.need(), Need::Bodies)?;
        let kernels = kernels
            .into_iter()
            .map(|(function, template, options)| definition::kernel(function, &options, template));
        kernels.map(|kernel| kernel.map(|kernel| quote!(const _: () = { #kernel };))).collect()
    }

    /// What an item has not been given by a stage.
    fn stand_in(&self, unit: &mut Unit<'_>, item: &syn::Item, stage: Stage) -> TokenStream {
        let (runtime, Some(function)) = (&self.options.runtime, function(item)) else {
            let meaning = Unit::name_of(item).and_then(|name| unit.meaning_of(name));
            let parts = meaning.and_then(|meaning| {
                self.hidden(types::expand(item, &meaning, &unit.library, &self.options.runtime))
            });
            let carrier = (stage < Stage::Declared).then(|| self.carrier(item, &[]));
            return carrier.map(|carrier| quote!(#carrier #parts)).unwrap_or_default();
        };
        let signature = unit.signature_of(&function.sig.ident);
        let is_launched = self.is_launched(function, signature.as_ref(), unit);
        let usable =
            signature.filter(|known| require_launchable(known, &function.sig, &unit.library).is_ok());
        let launchers = is_launched
            .then(|| self.hidden(launcher::stand_ins(function, usable.as_ref(), &unit.library, runtime)));
        let names = (stage < Stage::Checked)
            .then(|| [Some(declaration(function, is_launched)), self.carrier(item, &[])]);
        names.into_iter().flatten().chain(launchers).flatten().collect()
    }
}

/// The struct that shares a function's name. Unlike a module, it sees items local to a function.
fn declaration(function: &ItemFn, is_launched: bool) -> TokenStream {
    let vis = &function.vis;
    let name = &function.sig.ident;
    let summary = format!("The launchers of the kernel [`{}()`].", name.unraw());
    let doc = if is_launched { quote!(#[doc = #summary]) } else { quote!(#[doc(hidden)]) };
    quote! {
        #doc
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations, missing_copy_implementations)]
        #vis struct #name {}
    }
}
