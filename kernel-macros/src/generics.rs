//! Generic parameters as the generated code has them: each type stands for its parts.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use striate_compiler::back::rust::{from_bits, generic_name, rust_type};
use striate_compiler::front::{Generic, GenericKind};
use striate_compiler::ir::Bound;

/// The parameters that the generated code has, each with its position.
fn of_code(generics: &[Generic]) -> impl Iterator<Item = (Ident, &Generic)> {
    let named = (0..).map(generic_name).zip(generics);
    named.filter(|(_, generic)| !matches!(generic.kind, GenericKind::Function(_)))
}

/// Their declarations.
pub fn params(generics: &[Generic]) -> Vec<TokenStream> {
    let declare = |(name, generic): (Ident, &Generic)| match generic.kind {
        GenericKind::Const(ty) => {
            let ty = rust_type(ty);
            quote!(const #name: #ty)
        }
        GenericKind::Type(Bound::Integer) => quote!(#name: __cpu::Integer),
        GenericKind::Type(Bound::Number | Bound::Float) => quote!(#name: __cpu::Number),
        _ => quote!(#name: __cpu::Stored),
    };
    of_code(generics).map(declare).collect()
}

/// Their names.
pub fn names(generics: &[Generic]) -> Vec<Ident> {
    of_code(generics).map(|(name, _)| name).collect()
}

/// The names of those that are types.
pub fn type_names(generics: &[Generic]) -> Vec<Ident> {
    of_code(generics)
        .filter(|(_, generic)| matches!(generic.kind, GenericKind::Type(_)))
        .map(|(name, _)| name)
        .collect()
}

/// The names of the parameters of a written list, lifetimes aside.
pub fn written_names(written: &syn::Generics) -> Vec<TokenStream> {
    let name = |param: &syn::GenericParam| match param {
        syn::GenericParam::Type(param) => Some(param.ident.to_token_stream()),
        syn::GenericParam::Const(param) => Some(param.ident.to_token_stream()),
        syn::GenericParam::Lifetime(_) => None,
    };
    written.params.iter().filter_map(name).collect()
}

/// The generated code's arguments, given the user's.
pub fn arguments(generics: &[Generic], written: &[TokenStream], runtime: &syn::Path) -> Vec<TokenStream> {
    let argument = |(generic, written): (&Generic, &TokenStream)| match generic.kind {
        GenericKind::Type(_) => Some(quote!(<#written as #runtime::__private::Data>::Parts)),
        GenericKind::Const(_) => Some(written.clone()),
        GenericKind::Function(_) => None,
    };
    generics.iter().zip(written).filter_map(argument).collect()
}

/// Generated code with those arguments in place of its parameters.
pub fn substitute(code: TokenStream, generics: &[Generic], arguments: &[TokenStream]) -> TokenStream {
    let replace = |token: TokenTree| match &token {
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), substitute(group.stream(), generics, arguments)).into_token_stream()
        }
        TokenTree::Ident(name) => names(generics)
            .iter()
            .position(|known| known == name)
            .map_or(token.to_token_stream(), |at| arguments[at].clone()),
        _ => token.into(),
    };
    code.into_iter().map(replace).collect()
}

/// What the runtime fills a template in with.
pub fn for_source(generics: &[Generic], runtime: &syn::Path) -> TokenStream {
    let arguments = (0..).map(generic_name).zip(generics).map(|(name, generic)| match generic.kind {
        GenericKind::Type(_) => quote!(Type(<#name as __cpu::Stored>::form)),
        GenericKind::Const(ty) if ty.is_size() => {
            let signed = ty.is_signed();
            quote!(Const(#runtime::__private::narrow(#name as i128, #signed)))
        }
        GenericKind::Const(_) => quote!(Const(#name as u64)),
        GenericKind::Function(_) => quote!(Const(0)),
    });
    quote!(&[#(#runtime::__private::Generic::#arguments),*])
}

/// A turbofish with some argument for each parameter.
pub fn samples(generics: &[Generic]) -> TokenStream {
    let samples = generics.iter().map(|generic| match generic.kind {
        GenericKind::Type(bound) => rust_type(bound.sample()),
        GenericKind::Const(ty) => {
            Group::new(proc_macro2::Delimiter::Brace, from_bits(ty, quote!(1u64))).into_token_stream()
        }
        GenericKind::Function(_) => Ident::new("_", Span::call_site()).into_token_stream(),
    });
    if generics.is_empty() { TokenStream::new() } else { quote!(::<#(#samples),*>) }
}
