//! What a `#[kernel]` struct or enum gets: its parts, and if it can be one, the standing of an element.

use crate::{assertions, generics};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use striate_compiler::back::rust::parts_type;
use striate_compiler::front::check::is_element;
use striate_compiler::front::{Body, Generic, GenericKind, Item, Library, Ty};
use striate_compiler::ir::{Bound, Scalar};
use syn::parse_quote;

/// Gives a struct the layout that it has on every device, unless it asks for another.
pub fn fix_layout(item: &mut syn::ItemStruct) {
    if !item.attrs.iter().any(|attribute| attribute.path().is_ident("repr")) {
        item.attrs.push(parse_quote!(#[repr(C)]));
    }
}

pub fn expand(item: &syn::Item, meaning: &Item, library: &Library, runtime: &syn::Path) -> TokenStream {
    match (item, meaning) {
        (syn::Item::Struct(item), Item::Type(ty, generics)) => {
            structure(item, ty, generics, library, runtime)
        }
        (syn::Item::Enum(item), Item::Type(Ty::Named(id, _), _)) => {
            let Body::Enum(variants) = &library.types[id].body else { return TokenStream::new() };
            let (name, values) = (&item.ident, variants.iter().map(|(_, value)| value));
            let derives = &library.types[id].derives;
            let underived = assertions::trait_bits(|name| {
                name == "Default" || !derives.iter().any(|known| known == name)
            });
            let names: Vec<_> = item.variants.iter().map(|variant| &variant.ident).collect();
            quote! {
                impl #name {
                    #[doc(hidden)]
                    pub const fn __discriminant(&self) -> ::core::primitive::i32 {
                        match self { #(Self::#names => const { ::core::assert!(Self::#names as i128 == #values as i128); #values },)* }
                    }
                }

                #[doc(hidden)]
                impl #runtime::__private::Data for #name {
                    type Parts = ::core::primitive::i32;
                    const UNDERIVED: ::core::primitive::u8 = #underived;

                    #[inline]
                    fn split(__value: &Self) -> Self::Parts {
                        __value.__discriminant()
                    }
                }
            }
        }
        _ => TokenStream::new(),
    }
}

fn structure(
    item: &syn::ItemStruct,
    ty: &Ty,
    own: &[Generic],
    library: &Library,
    runtime: &syn::Path,
) -> TokenStream {
    let (name, data) = (&item.ident, quote!(#runtime::__private::Data));
    let arguments = generics::arguments(own, &generics::written_names(&item.generics), runtime);
    let parts = generics::substitute(parts_type(&library.form(ty, &[])), own, &arguments);
    // A field of a packed struct can be copied, but not borrowed.
    let is_packed = item.attrs.iter().any(|attribute| {
        attribute.path().is_ident("repr") && attribute.to_token_stream().to_string().contains("packed")
    });
    let (members, types): (Vec<_>, Vec<_>) =
        item.fields.members().zip(item.fields.iter().map(|field| &field.ty)).unzip();
    let fields: Vec<_> = members
        .iter()
        .map(|member| if is_packed { quote!(&{ __value.#member }) } else { quote!(&__value.#member) })
        .collect();
    let split =
        fields.iter().rfold(quote!(()), |rest, field| quote!(__cpu::Pair(#data::split(#field), #rest)));
    let borrowed = (!is_packed).then(
        || quote!(#[doc(hidden)] pub const fn __fields(&self) -> (#(&#types,)*) { (#(&self.#members,)*) }),
    );

    let (mut as_data, (params, arguments, bounds)) = (item.generics.clone(), item.generics.split_for_impl());
    for param in item.generics.type_params().map(|param| &param.ident) {
        as_data.make_where_clause().predicates.push(parse_quote!(#param: #data));
    }
    // The `for` keeps rustc from refusing a bound that does not hold.
    let mut as_element = as_data.clone();
    let predicates = &mut as_element.make_where_clause().predicates;
    predicates.push(parse_quote!(for<'any> Self: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static));
    predicates.extend(
        types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(for<'any> #ty: #runtime::Element) }),
    );
    let as_elements = (0..).zip(own).map(|(position, generic)| match generic.kind {
        GenericKind::Type(_) => Ty::Scalar(Scalar::Generic(position, Bound::Element)),
        _ => Ty::Param(position),
    });
    let (as_data, as_element) = (as_data.where_clause, as_element.where_clause);
    let element = is_element(&ty.substitute(&Vec::from_iter(as_elements)), library).then(|| {
        // The `unsafe` is sound since the struct is `repr(C)`, and the bounds make every field an element.
        quote! {
            #[doc(hidden)]
            unsafe impl #params #runtime::__private::Element for #name #arguments #as_element {}
            impl #params #runtime::Element for #name #arguments #as_element {}
        }
    });
    let (samples, derives) = (generics::samples(own), ty.named().last().map(|id| &library.types[id].derives));
    let underived = assertions::trait_bits(|name| !derives.into_iter().flatten().any(|known| known == name));
    quote! {
        const _: () = ::core::assert!(!::core::mem::needs_drop::<#name #samples>(), "a `#[kernel]` struct cannot implement `Drop`");

        impl #params #name #arguments #bounds {
            #borrowed
        }

        #[doc(hidden)]
        impl #params #data for #name #arguments #as_data {
            type Parts = #parts;
            const UNDERIVED: ::core::primitive::u8 = #underived #(| <#types as #data>::UNDERIVED)*;

            #[inline]
            fn split(__value: &Self) -> Self::Parts {
                #split
            }

            #[inline]
            fn misfit(__value: &Self) -> ::core::primitive::usize {
                0usize #(.max(#data::misfit(#fields)))*
            }
        }

        #element
    }
}
