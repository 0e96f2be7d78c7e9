//! Has rustc confirm what the front end took names to mean, so that a wrong guess is an error.

use crate::options::Options;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use striate_compiler::back::rust::rust_type;
use striate_compiler::front::{Assumptions, Ty};
use syn::ItemFn;
use syn::spanned::Spanned;

pub fn expand(item: &ItemFn, Options { runtime, .. }: &Options, assumptions: &Assumptions) -> TokenStream {
    let (name, Assumptions { bindings, variants, constants, types, callees }) =
        (&item.sig.ident, assumptions);
    let types = types.iter().map(|(path, ty)| {
        let (meant, argument) = match ty {
            Ty::Scalar(ty) => (rust_type(*ty), quote!()),
            Ty::Option(_) => (quote!(::core::option::Option<()>), quote!(<()>)),
            _ => (quote!(#runtime::Thread), quote!()),
        };
        quote_spanned!(path.span()=> let _: ::core::marker::PhantomData<#meant> = ::core::marker::PhantomData::<#path #argument>;)
    });
    let variants = variants.iter().map(|(path, is_some)| {
        let (variant, payload) = if *is_some { (quote!(Some), quote!((()))) } else { (quote!(None), quote!()) };
        quote_spanned!(path.span()=> const _: () = ::core::assert!(::core::matches!(#path #payload, ::core::option::Option::<()>::#variant #payload));)
    });
    let constants = constants.iter().map(|(path, constant)| {
        let (ty, bits) = (rust_type(constant.ty), proc_macro2::Literal::u64_unsuffixed(constant.bits));
        quote_spanned!(path.span()=> const _: () = ::core::assert!(#ty::to_bits(#path) == #bits, "this is not the standard constant");)
    });
    let written = callees.iter().map(|path| path.to_token_stream().to_string().replace(' ', ""));
    quote! {
        impl #name {
            /// Whether `function` is the one that this struct was made for.
            #[doc(hidden)]
            #[inline]
            pub fn __is(__function: ::core::any::TypeId) -> bool {
                #(#types)*
                #(#variants)*
                #(#constants)*
                // This pattern is an error if the name is that of a constant or a unit struct.
                #({ let #bindings @ _ = (); })*
                __function == #runtime::__private::identity(&#name)
            }

            /// A callee, at any depth, whose name rustc resolves to a function other than the one that was inlined.
            #[doc(hidden)]
            #[inline]
            pub fn __shadowed_callee() -> ::core::option::Option<&'static str> {
                #(
                    if !#callees::__is(#runtime::__private::identity(&#callees)) {
                        return ::core::option::Option::Some(#written);
                    }
                    if let __found @ ::core::option::Option::Some(_) = #callees::__shadowed_callee() {
                        return __found;
                    }
                )*
                ::core::option::Option::None
            }
        }
    }
}
