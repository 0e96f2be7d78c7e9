//! The steps of an expansion: fetch each callee, compile, and write the results beside the function.

use crate::carrier::{self, State};
use crate::options::Options;
use crate::{assertions, definition, launcher};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use striate_compiler::front::{self, Callee, Signature, Stop, Ty};
use syn::ext::IdentExt;
use syn::{ItemFn, ReturnType};

/// Keeps the item as it was written, and adds what the rest of the expansion gives.
pub fn start(options: TokenStream, written: TokenStream) -> TokenStream {
    let added = match syn::parse2(written.clone()) {
        Ok(syn::Item::Fn(item)) => step(&State { options, item, imports: Vec::new() }),
        Ok(_) => syn::Error::new(Span::call_site(), "`#[kernel]` can only go on a function so far")
            .into_compile_error(),
        Err(error) => error.into_compile_error(),
    };
    quote!(#written #added)
}

pub fn resume(state: TokenStream) -> TokenStream {
    syn::parse2(state).map_or_else(syn::Error::into_compile_error, |state| step(&state))
}

/// Why there is no code for a function.
enum Failure {
    Stopped(Stop),
    /// A callee has failed, and has said why.
    Inherited,
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<syn::Error> for Failure {
    fn from(error: syn::Error) -> Self {
        Self::Stopped(Stop::Refused(error))
    }
}

fn step(state: &State) -> TokenStream {
    let (item, (options, error)) = (&state.item, Options::parse(state.options.clone()));
    let message = match error.map_or_else(|| compile(state, &options), |error| Err(error.into())) {
        Ok(expansion) => return expansion,
        Err(Failure::Stopped(Stop::Import(callee))) => match callee.segments.last().map(|last| &last.ident) {
            Some(name) if !carrier::is_possible(name) => {
                let problem = format!(
                    "a kernel cannot call a function that has the name of the macro `{name}`\nhelp: rename it"
                );
                syn::Error::new_spanned(&callee, problem).into_compile_error()
            }
            _ => return carrier::request(&callee, &options.runtime, state),
        },
        Err(Failure::Stopped(Stop::Refused(error))) => error.into_compile_error(),
        Err(Failure::Stopped(Stop::Invalid(span))) => unless_rustc_objects(span),
        Err(Failure::Inherited) => TokenStream::new(),
    };
    // Stand-ins for all that the function would have had, so that one mistake gives one message.
    let (declaration, carrier) = (declaration(item, &options), carrier::define(item, &[]));
    let launchers = is_launched(item, &options).then(|| launcher::stand_ins(item, &options));
    quote!(#message #declaration #carrier #launchers)
}

fn compile(state: &State, options: &Options) -> Result<TokenStream, Failure> {
    let (item, launched) = (&state.item, is_launched(&state.item, options));
    if launched {
        Signature::of(&item.sig)?.require_launchable(&item.sig)?;
    } else if options.tuning != Default::default() {
        return Err(syn::Error::new_spanned(
            &item.sig.ident,
            "a helper is not launched, so it has no `block` or `items`",
        )
        .into());
    }
    let imports = state.imports.iter().map(|encoded| match encoded.value() {
        encoded if encoded.is_empty() => Err(Failure::Inherited),
        encoded => Callee::decode(&encoded).ok_or_else(|| {
            syn::Error::new_spanned(&item.sig.ident, "this calls a function from another version of Striate")
                .into()
        }),
    });
    let (callee, assumptions) = front::compile(item, &imports.collect::<Result<Vec<_>, _>>()?)?;

    let (declaration, carrier) = (declaration(item, options), carrier::define(item, &callee.encode()));
    let assertions = assertions::expand(item, options, &assumptions);
    let kernel = launched.then(|| {
        let (definition, launchers) = (
            definition::expand(item, options, &callee, !state.imports.is_empty())?,
            launcher::expand(item, options, &callee),
        );
        syn::Result::Ok(quote!(#definition #launchers))
    });
    let kernel = kernel.transpose()?;
    Ok(quote! {
        #declaration
        #carrier
        #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = { #assertions #kernel };
    })
}

/// A function that returns a value, or is marked as a helper, is only called.
fn is_launched(item: &ItemFn, options: &Options) -> bool {
    let returns_nothing = matches!(item.sig.output, ReturnType::Default)
        || Signature::of(&item.sig).is_ok_and(|s| s.result == Ty::UNIT);
    returns_nothing && !options.helper
}

/// The struct that shares the function's name. Unlike a module, it sees items local to a function.
fn declaration(item: &ItemFn, options: &Options) -> TokenStream {
    let (vis, name) = (&item.vis, &item.sig.ident);
    let summary = format!("The launchers of the kernel [`{}()`].", name.unraw());
    let doc = if is_launched(item, options) { quote!(#[doc = #summary]) } else { quote!(#[doc(hidden)]) };
    quote! {
        #doc
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations, missing_copy_implementations)]
        #vis struct #name {}
    }
}

/// An error that shows only once rustc has accepted the crate.
///
/// The front end thinks that the function is invalid. If it is right, rustc's message is the only
/// one. If it is wrong, this still keeps the program from being built.
fn unless_rustc_objects(span: Span) -> TokenStream {
    let message = "`#[kernel]` could not infer the types here, though rustc could; add a type annotation";
    let refusal = quote_spanned!(span=> ::core::panic!(#message));
    quote! {
        const _: () = {
            fn refuse<const NOW: bool>() {
                const { if NOW { #refusal } }
            }
            #[used]
            static REFUSAL: fn() = refuse::<true>;
        };
    }
}
