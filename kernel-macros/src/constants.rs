//! The host's constants, whose values only rustc knows.
//!
//! Each unit has a `const fn __constant(id)`, which gives the scalars of any constant that it uses at any
//! depth. It evaluates its own where they are visible, and asks its imports for the others.

use crate::assertions::holder;
use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use striate_compiler::back::rust::rust_type;
use striate_compiler::front::check::{Import, Unit};
use striate_compiler::front::{Library, Template, Ty};
use striate_compiler::ir::Const;
use syn::spanned::Spanned;

/// The function `__constant`.
pub fn provider(unit: &Unit<'_>, imports: &[Import], runtime: &syn::Path) -> TokenStream {
    let arms = unit.library.constants.keys().map(|id| {
        let own = unit.assumptions.hosts.iter().find(|(own, ..)| own == id);
        let from =
            imports.iter().filter(|import| import.export.library.constants.contains_key(id)).find_map(holder);
        let (id, unreachable) =
            (id.0, "a kernel reaches a method only by way of an alias or a constant; name its type");
        match (own, from) {
            (Some((_, written, ty)), _) => {
                let scalars = scalars(written, ty, &unit.library, runtime);
                quote!(#id => #scalars,)
            }
            (_, Some(from)) => quote!(#id => #from::__constant(#id),),
            _ => quote!(#id => ::core::panic!(#unreachable),),
        }
    });
    quote! {
        const fn __constant(__id: ::core::primitive::u64) -> &'static [::core::primitive::u64] {
            match __id { #(#arms)* _ => &[] }
        }
    }
}

/// The constant `__CONSTANTS`, with the scalars of all those that a template uses.
pub fn gathered(template: &Template, runtime: &syn::Path) -> TokenStream {
    let (len, ids) = (template.host_scalars(), template.library.constants.keys().map(|id| id.0));
    quote!(const __CONSTANTS: [::core::primitive::u64; #len] = #runtime::__private::concatenate(&[#(__constant(#ids)),*]);)
}

/// An assertion that a constant has the value that the front end worked out.
pub fn confirm(
    path: &syn::Path,
    ty: &Ty,
    value: &[Const],
    library: &Library,
    runtime: &syn::Path,
) -> TokenStream {
    let bits = |scalar: &Const| {
        Literal::u64_suffixed(if scalar.ty.is_signed() { scalar.int() as u64 } else { scalar.bits })
    };
    let (found, expected) = (scalars(path, ty, library, runtime), value.iter().map(bits));
    let message = "a constant without `#[kernel]` hides one with it; mark it or rename it";
    quote_spanned!(path.span()=> const _: () = ::core::assert!(#runtime::__private::same(#found, &[#(#expected),*]), #message);)
}

/// A `&'static [u64]` of the bits of a constant's scalars. It has rustc confirm the type too.
fn scalars(written: &impl quote::ToTokens, ty: &Ty, library: &Library, runtime: &syn::Path) -> TokenStream {
    let mut all = Vec::new();
    add_scalars(quote_spanned!(written.span()=> (*__value)), ty, library, runtime, &mut all);
    quote_spanned!(written.span()=> &const { let __value = &(#written); [#(#all),*] })
}

fn add_scalars(
    value: TokenStream,
    ty: &Ty,
    library: &Library,
    runtime: &syn::Path,
    all: &mut Vec<TokenStream>,
) {
    let mut parts = |parts: Vec<(TokenStream, &Ty)>| {
        parts.into_iter().for_each(|(part, ty)| add_scalars(part, ty, library, runtime, all))
    };
    let numbered = |of: TokenStream| (0..).map(syn::Index::from).map(move |position| quote!(#of.#position));
    match ty {
        Ty::Scalar(scalar) => {
            let (name, signed) = (rust_type(*scalar), scalar.is_signed());
            let typed = quote!(::core::convert::identity::<#name>(#value));
            all.push(match scalar {
                _ if scalar.is_size() => quote!(#runtime::__private::narrow(#typed as i128, #signed)),
                _ if scalar.is_float() || scalar.is_half() => quote!(#typed.to_bits() as u64),
                _ => quote!(#typed as u64),
            });
        }
        Ty::Tuple(fields) => parts(numbered(value).zip(fields).collect()),
        Ty::Array(element, len) => {
            let len = if let Ty::Const(len) = **len { len as usize } else { 0 };
            parts((0..len).map(|index| (quote!(#value[#index]), &**element)).collect());
        }
        Ty::Option(payload) => {
            let mut inner = Vec::new();
            add_scalars(quote!((*__inner)), payload, library, runtime, &mut inner);
            all.push(quote!(#value.is_some() as u64));
            all.extend(inner.iter().map(|scalar| quote!(if let ::core::option::Option::Some(__inner) = &#value { #scalar } else { 0 })));
        }
        Ty::Named(id, arguments) => match library.fields(*id, arguments) {
            Some(fields) => parts(
                numbered(quote!(#value.__fields()))
                    .map(|field| quote!((*#field)))
                    .zip(fields.iter().map(|(_, ty)| ty))
                    .collect(),
            ),
            None => all.push(quote!(#value.__discriminant() as u64)),
        },
        _ => all.push(quote!(::core::convert::identity::<::core::cmp::Ordering>(#value) as i32 as u64)),
    }
}
