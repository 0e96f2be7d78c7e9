//! The functions that launch a kernel: `launch`, `over(…).launch` and `kernel`.

use crate::options::Options;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use striate_compiler::back::rust::rust_type;
use striate_compiler::front::{Callee, Signature, Ty};
use striate_compiler::ir::{Op, Query, Scalar};
use syn::{FnArg, ItemFn, Pat};

/// The launchers of a kernel whose definition is in scope as `__KERNEL`.
pub fn expand(item: &ItemFn, options: &Options, Callee { signature, function }: &Callee) -> TokenStream {
    let (runtime, (device, extent)) = (&options.runtime, own_names());
    let (mut params, mut arguments) = (Vec::new(), Vec::new());
    for (name, ty) in names(item).zip(&signature.params).filter(|(_, ty)| **ty != Ty::Thread) {
        let passed = passed_type(ty, runtime);
        params.push(quote!(#name: #passed));
        add_arguments(quote!(#name), ty, &quote!(#runtime::__private::Argument), &mut arguments);
    }
    let asks_shape = function.computes(
        |op| matches!(op, Op::Thread(query) if !matches!(query, Query::Index | Query::X | Query::Count)),
    );
    let knows_length = !asks_shape && function.params.iter().any(|param| param.kind.is_item());
    let launch = quote!(#runtime::__private::launch(#device, &__KERNEL, #extent, [#(#arguments),*]));
    launchers(item, runtime, &params, knows_length, &launch, &quote!(&__KERNEL))
}

/// Launchers that accept what the real ones would, for a kernel that did not compile.
pub fn stand_ins(item: &ItemFn, Options { runtime, .. }: &Options) -> TokenStream {
    let params = names(item).zip(&item.sig.inputs).filter_map(|(name, input)| {
        // Each parameter is read alone, since another may be the mistake.
        let alone: syn::Signature = syn::parse_quote!(fn alone(#input));
        let known =
            Signature::of(&alone).ok().filter(|signature| signature.require_launchable(&alone).is_ok());
        let passed = match known.as_ref().and_then(|signature| signature.params.first()) {
            Some(Ty::Thread) => return None,
            Some(ty) => passed_type(ty, runtime),
            None => quote!(impl ::core::marker::Sized),
        };
        Some(quote!(#name: #passed))
    });
    let never = quote!(::core::unreachable!("this kernel did not compile"));
    let launchers = launchers(item, runtime, &params.collect::<Vec<_>>(), true, &never, &never);
    quote! {
        #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = { #launchers };
    }
}

fn launchers(
    item: &ItemFn,
    runtime: &syn::Path,
    params: &[TokenStream],
    knows_length: bool,
    launch: &TokenStream,
    kernel: &TokenStream,
) -> TokenStream {
    let (vis, name, (device, extent)) = (&item.vis, &item.sig.ident, own_names());
    // The `for` keeps rustc from testing the bound until someone calls the function.
    let (hidden, refusal) = match knows_length {
        true => Default::default(),
        false => (quote!(#[doc(hidden)]), quote!(where for<'any> #name: #runtime::__private::KnowsItsLength)),
    };
    quote! {
        impl #name {
            /// Runs one item for each element of the `&T` and `&mut T` arguments, which must be equally long.
            #hidden
            #[inline]
            #vis fn launch(#device: &#runtime::Device, #(#params),*) -> #runtime::Result<()> #refusal {
                let #extent: ::core::option::Option<[::core::primitive::usize; 3]> = ::core::option::Option::None;
                #launch
            }

            /// Sets the size of a launch: `n`, `[width, height]` or `[width, height, depth]` items.
            /// Call `launch(&device, …)` on the result.
            #[inline]
            #vis fn over(#extent: impl #runtime::Extent) -> __Over {
                __Over(#runtime::__private::dimensions(#extent))
            }

            /// The kernel's code.
            #vis fn kernel() -> &'static #runtime::Kernel {
                #kernel
            }
        }

        /// A kernel and the size of its launch.
        #[must_use = "nothing runs until `launch` is called"]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        pub struct __Over([::core::primitive::usize; 3]);

        impl __Over {
            /// Runs that many items. Each `&T` and `&mut T` argument must have an element for each.
            #[inline]
            pub fn launch(self, #device: &#runtime::Device, #(#params),*) -> #runtime::Result<()> {
                let #extent = ::core::option::Option::Some(self.0);
                #launch
            }
        }
    }
}

/// The launchers' own variables, which cannot clash with a parameter of the same name.
fn own_names() -> (Ident, Ident) {
    (Ident::new("device", Span::mixed_site()), Ident::new("extent", Span::mixed_site()))
}

fn names(item: &ItemFn) -> impl Iterator<Item = Ident> {
    item.sig.inputs.iter().enumerate().map(|(position, input)| {
        if let FnArg::Typed(param) = input
            && let Pat::Ident(binding) = &*param.pat
        {
            return binding.ident.clone();
        }
        format_ident!("arg{}", position, span = Span::mixed_site())
    })
}

/// The element type behind a reference, and whether it is a whole slice of them.
fn element(target: &Ty) -> (TokenStream, bool) {
    match target {
        Ty::Scalar(ty) => (rust_type(*ty), false),
        Ty::Slice(ty) => (rust_type(*ty), true),
        _ => unreachable!("a launchable kernel refers only to numbers and slices"),
    }
}

/// What a launch takes for a parameter.
fn passed_type(ty: &Ty, runtime: &syn::Path) -> TokenStream {
    match ty {
        Ty::Ref(target) => {
            let (element, _) = element(target);
            quote!(&(impl #runtime::Input<#element> + ?::core::marker::Sized))
        }
        Ty::Mut(target) => {
            let (element, _) = element(target);
            quote!(&mut (impl #runtime::Output<#element> + ?::core::marker::Sized))
        }
        Ty::Tuple(fields) => {
            let fields = fields.iter().map(|field| passed_type(field, runtime));
            quote!((#(#fields,)*))
        }
        _ => element(ty).0,
    }
}

/// Adds an erased argument for each IR parameter that `value` stands for.
fn add_arguments(value: TokenStream, ty: &Ty, argument: &TokenStream, arguments: &mut Vec<TokenStream>) {
    match ty {
        Ty::Ref(target) | Ty::Mut(target) => {
            let (constructor, (element, whole)) =
                (if matches!(ty, Ty::Mut(_)) { quote!(output) } else { quote!(input) }, element(target));
            arguments.push(quote!(#argument::#constructor::<#element>(#value, #whole)));
        }
        Ty::Tuple(fields) => {
            for (position, field) in fields.iter().enumerate() {
                let position = syn::Index::from(position);
                add_arguments(quote!(#value.#position), field, argument, arguments);
            }
        }
        Ty::Scalar(Scalar::Usize) => arguments.push(quote!(#argument::usize(#value))),
        _ => arguments.push(quote!(#argument::value(#value))),
    }
}
