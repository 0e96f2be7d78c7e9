//! Has rustc confirm what the front end took names to mean, so that a wrong guess is an error.

use crate::{constants, generics};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use striate_compiler::back::rust::{parts_type, rust_type};
use striate_compiler::front::check::{
    Assumptions, DERIVABLE, Import, Unit, field_witness, import_name, is_data,
};
use striate_compiler::front::{Argument, Generic, GenericKind, Id, Item, Library, Signature, Ty};
use striate_compiler::ir::{Const, Count, Form};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

/// What the items of a unit share: `__cpu`, `__confirm`, `__constant`, `__shadowed_callee`, and the assertions.
pub fn expand(unit: &Unit<'_>, imports: &[Import], runtime: &syn::Path) -> TokenStream {
    let Assumptions {
        bindings,
        variants,
        results,
        constants,
        macros,
        functions,
        fields,
        orderings,
        types,
        bounds,
        ..
    } = &unit.assumptions;
    let types = types.iter().map(|(written, meant)| same_type(written, meant));
    let variants = variants.iter().map(|(path, is_some)| {
        let (variant, payload) = if *is_some { (quote!(Some), quote!((()))) } else { (quote!(None), quote!()) };
        quote_spanned!(path.span()=> const _: () = ::core::assert!(::core::matches!(#path #payload, ::core::option::Option::<()>::#variant #payload));)
    });
    let results = results.iter().map(|(path, is_ok)| {
        let variant = if *is_ok { quote!(Ok) } else { quote!(Err) };
        quote_spanned!(path.span()=> const _: () = ::core::assert!(::core::matches!(::core::result::Result::<(), ()>::#variant(()), #path(())));)
    });
    let constants = constants.iter().map(|(path, constant)| same_constant(path, *constant));
    let macros = macros.iter().map(|(written, meant)| same_macro(written, meant));
    let functions = functions.iter().map(
        |(written, meant)| quote_spanned!(written.span()=> let _ = __confirm::same((#written, #meant));),
    );
    let fields = imports.iter().map(|import| visible_fields(import, fields));
    let orderings = orderings.iter().map(|path| {
        quote_spanned! {path.span()=>
            const _: () = ::core::assert!(::core::matches!(#path, ::core::sync::atomic::Ordering::Relaxed));
        }
    });
    let bounds = bounds.iter().map(|(path, bound)| {
        let meant = format_ident!("{}", format!("{bound:?}"));
        quote_spanned!(path.span()=> { fn meant<__T: #runtime::#meant>() {} fn written<__T: #path>() { meant::<__T>() } })
    });
    let (imported, provider) =
        (imports.iter().map(|import| confirm(import, runtime)), constants::provider(unit, imports, runtime));
    let (callees, holders) = (
        imports.iter().filter_map(|import| same_function(import, runtime)),
        imports.iter().filter_map(holder),
    );
    quote! {
        use #runtime::__private::{confirm as __confirm, cpu as __cpu};

        fn __assertions() {
            #(#types)*
            #(#variants)*
            #(#results)*
            #(#constants)*
            #(#macros)*
            #(#functions)*
            #(#fields)*
            #(#orderings)*
            #(#bounds)*
            #(#imported)*
            // This pattern is an error if the name is that of a constant or a unit struct.
            #({ let #bindings @ _ = (); })*
        }

        #provider

        #[inline]
        fn __shadowed_callee() -> ::core::option::Option<&'static str> {
            #(#callees)*
            #(if let __found @ ::core::option::Option::Some(_) = #holders::__shadowed_callee() { return __found; })*
            ::core::option::Option::None
        }
    }
}

fn same_type(written: &TokenStream, meant: &TokenStream) -> TokenStream {
    quote_spanned!(written.span()=> let _: ::core::marker::PhantomData<#meant> = ::core::marker::PhantomData::<#written>;)
}

fn same_constant(written: &TokenStream, meant: Const) -> TokenStream {
    let (ty, span) = (rust_type(meant.ty), written.span());
    let (bits, int) = (Literal::u64_unsuffixed(meant.bits), Literal::i128_suffixed(meant.int()));
    let holds = match meant.ty.is_integer() {
        true => quote!(::core::convert::identity::<#ty>(#written) as ::core::primitive::i128 == #int),
        false if meant.float().is_nan() => quote!(#ty::is_nan(#written)),
        false => quote!(#ty::to_bits(#written) == #bits),
    };
    let message = "this is not the standard constant, which a kernel would use; give yours another name";
    quote_spanned!(span=> const _: () = ::core::assert!(#holds, #message);)
}

/// A name that a glob imports is ambiguous if the scope around it has another macro of that name. The two enums
/// keep traits and other types out of the comparison, and the name is all that rustc's message has of ours.
fn same_macro(written: &syn::Path, meant: &TokenStream) -> TokenStream {
    let Some(syn::PathSegment { ident: name, .. }) = written.segments.last() else {
        return TokenStream::new();
    };
    let span = proc_macro2::Span::mixed_site().located_at(name.span());
    let alias = format_ident!("a_kernel_takes_this_for_the_standard_{}__rename_yours", name, span = span);
    let hider = format_ident!("{}", name, span = span);
    quote_spanned! {span=> {
        enum #hider {}
        use #written as #alias;
        {
            mod __standard { pub(super) use #meant as #alias; }
            use __standard::*;
            { enum #alias {} use #alias as _; }
        }
    }}
}

/// Where a struct's field is private, Rust looks for one in what the struct dereferences to.
fn visible_fields(import: &Import, used: &[(Id, syn::Member)]) -> TokenStream {
    let (Item::Type(Ty::Named(id, _), _), Some(ty)) = (&import.export.item, holder(import)) else {
        return TokenStream::new();
    };
    let mut members: Vec<&syn::Member> = Vec::new();
    for (_, member) in used.iter().filter(|(owner, _)| owner == id) {
        members.extend((!members.contains(&member)).then_some(member));
    }
    quote!(#(let _ = ::core::mem::offset_of!(#ty, #members);)*)
}

/// The bits of `Data::UNDERIVED` for the traits that pass a test.
pub fn trait_bits(test: impl Fn(&str) -> bool) -> u8 {
    (0..).zip(DERIVABLE).filter(|(_, name)| test(name)).map(|(bit, _)| 1 << bit).sum()
}

/// Statements that fail the build of an instance, unless its `arguments` derive what the function uses of them.
pub fn for_instance(
    library: &Library,
    function: Id,
    arguments: &[TokenStream],
    runtime: &syn::Path,
) -> TokenStream {
    let assertion = |(position, derived): &(u8, String)| {
        let (argument, bit) = (arguments.get(usize::from(*position))?, trait_bits(|name| name == derived));
        let message = format!(
            "a kernel can use `{derived}` for `{argument}` only if it is derived; \
             write `#[derive({derived})]` on that struct and those in it, below `#[kernel]`"
        );
        let underived = quote!(<#argument as #runtime::__private::Data>::UNDERIVED);
        Some(
            quote_spanned!(argument.span()=> const { ::core::assert!(#underived & #bit == 0, "{}", #message) };),
        )
    };
    library.derives(function).iter().filter_map(assertion).collect()
}

/// The type whose hidden functions stand for an import's unit.
pub fn holder(Import { path, export }: &Import) -> Option<TokenStream> {
    match &export.item {
        Item::Function(_) => Some(quote!(#path)),
        Item::Type(Ty::Named(..), own) => Some([quote!(#path), generics::samples(own)].into_iter().collect()),
        _ => None,
    }
}

/// An item without `#[kernel]` may hide one with it, while the macro still finds the old carrier.
fn confirm(import @ Import { path, export }: &Import, runtime: &syn::Path) -> TokenStream {
    match &export.item {
        Item::Constant(ty, Some(value)) => constants::confirm(path, ty, value, &export.library, runtime),
        Item::Type(Ty::Scalar(ty), own) if own.is_empty() => same_type(&quote!(#path), &rust_type(*ty)),
        Item::Type(ty, own) if is_data(ty) => {
            let sample = |generic: &Generic| match generic.kind {
                GenericKind::Type(bound) => Argument::Type(Form::Scalar(bound.sample())),
                _ => Argument::Const(Count::Fixed(1)),
            };
            let (samples, form) =
                (generics::samples(own), export.library.form(ty, &Vec::from_iter(own.iter().map(sample))));
            let same_parts = same_type(
                &quote_spanned!(path.span()=> <#path #samples as #runtime::__private::Data>::Parts),
                &parts_type(&form),
            );
            let (Ty::Named(id, _), Some(holder)) = (ty, holder(import)) else { return same_parts };
            let (id, message) = (id.0, "a type without `#[kernel]` hides one with it; mark it or rename it");
            quote_spanned!(path.span()=> #same_parts const _: () = ::core::assert!(#holder::__ID == #id, #message);)
        }
        _ => TokenStream::new(),
    }
}

/// Stable Rust cannot compare two functions at compile time, so a launch runs this.
fn same_function(Import { path, export }: &Import, runtime: &syn::Path) -> Option<TokenStream> {
    let Item::Function(id) = export.item else { return None };
    let (found, written) =
        (identity(&quote!(#path), export.library.signature(id), runtime), import_name(path).replace(' ', ""));
    Some(quote!(if #path::__identity() != #found { return ::core::option::Option::Some(#written); }))
}

/// The `TypeId` of a function, or of one instance of it if it is generic.
fn identity(function: &TokenStream, signature: &Signature, runtime: &syn::Path) -> TokenStream {
    /// A type that leaves to inference all but a function pointer for each closure, and its references.
    fn sketch(ty: &Ty) -> TokenStream {
        let parts: Vec<TokenStream> = ty.parts().into_iter().map(sketch).collect();
        match (ty, &parts[..]) {
            (Ty::Function(..), [params @ .., result]) => quote!(fn(#(#params),*) -> #result),
            (Ty::Ref(_), [target]) => quote!(&#target),
            (Ty::Mut(_), [target]) => quote!(&mut #target),
            (Ty::Option(_), [payload]) => quote!(::core::option::Option<#payload>),
            (Ty::Tuple(_), _) => quote!((#(#parts,)*)),
            _ => quote!(_),
        }
    }
    let (samples, params) = (generics::samples(&signature.generics), signature.params.iter().map(sketch));
    let takes_function =
        signature.params.iter().any(|param| param.has(&|part| matches!(part, Ty::Function(..))));
    let call = takes_function
        .then(|| quote!(if false { __function(#(#runtime::__private::never::<#params>()),*); }));
    quote!({ let __function = #function #samples; #call #runtime::__private::identity(&__function) })
}

/// The hidden functions by which other units reach this one.
fn forwarders() -> TokenStream {
    quote! {
        #[doc(hidden)]
        pub const fn __constant(__id: ::core::primitive::u64) -> &'static [::core::primitive::u64] {
            __constant(__id)
        }

        /// A callee, at any depth, whose name rustc resolves to a function other than the one that was inlined.
        #[doc(hidden)]
        #[inline]
        pub fn __shadowed_callee() -> ::core::option::Option<&'static str> {
            __shadowed_callee()
        }
    }
}

pub fn for_function(name: &syn::Ident, signature: &Signature, runtime: &syn::Path) -> TokenStream {
    let (forwarders, identity) = (forwarders(), identity(&quote!(#name), signature, runtime));
    quote! {
        impl #name {
            #forwarders

            #[doc(hidden)]
            #[inline]
            pub fn __identity() -> ::core::any::TypeId #identity
        }
    }
}

pub fn for_type(item: &syn::Item, meaning: &Item) -> TokenStream {
    let (name, generics, id) = match (item, meaning) {
        (syn::Item::Struct(item), Item::Type(Ty::Named(id, _), _)) => (&item.ident, &item.generics, id.0),
        (syn::Item::Enum(item), Item::Type(Ty::Named(id, _), _)) => (&item.ident, &item.generics, id.0),
        _ => return TokenStream::new(),
    };
    let (forwarders, (params, arguments, bounds)) = (forwarders(), generics.split_for_impl());
    let fields = if let syn::Item::Struct(item) = item { &item.fields } else { &syn::Fields::Unit };
    let witnesses = fields.members().zip(fields).map(|(member, syn::Field { vis, .. })| {
        let witness = field_witness(&name.unraw().to_string(), &member);
        quote!(#[doc(hidden)] #[inline] #[allow(non_snake_case)] #vis fn #witness(&self) -> &Self { self })
    });
    quote! {
        impl #params #name #arguments #bounds {
            #forwarders
            #(#witnesses)*

            #[doc(hidden)]
            pub const __ID: ::core::primitive::u64 = #id;
        }

        #[doc(hidden)]
        impl #params __confirm::Named<#id> for #name #arguments #bounds {}
    }
}
