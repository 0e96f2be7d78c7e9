//! The tests that a method call means what it was taken to.
//!
//! Rust tries types for `self` in order: the receiver's, `&` of that and `&mut` of that, then the same after
//! each dereference, and last of all a slice in place of an array. The first type with a method of that name
//! wins. There a type's own method beats a trait's, and two traits' are an error. So a call is right if nothing
//! comes before its method, and that method is there. Both are tested with a *probe*: a trait with a method of
//! the same name, put at one place in that order.

use super::*;
use crate::front::standard::{Glam, RuntimeType, TYPES};
use crate::ir::Bound;
use quote::{format_ident, quote_spanned};

/// Where a token is, for messages. Lints take what has this span for a macro's, and leave it alone.
pub(super) fn at(token: proc_macro2::Span) -> proc_macro2::Span {
    proc_macro2::Span::mixed_site().located_at(token)
}

/// The name of a probe's method, and that of its trait. If a probe ties with a trait of the user's, rustc's
/// message has nothing of ours but the latter.
fn names(method: &syn::Ident) -> (syn::Ident, syn::Ident) {
    let mut own = method.clone();
    let span = at(method.span());
    own.set_span(span);
    let advice = "a_kernel_cannot_call_the_other_candidate__rename_that_or_make_it_a_kernel_function";
    (own, syn::Ident::new(advice, span))
}

fn reference(by: PassMode) -> TokenStream {
    match by {
        PassMode::Value => quote!(),
        PassMode::Ref => quote!(&),
        PassMode::Mut => quote!(&mut),
    }
}

/// Puts a probe in scope, given what follows `impl` and `for` in each of its `impl`s.
fn probe(name: &syn::Ident, item: &TokenStream, impls: &[(TokenStream, TokenStream)]) -> TokenStream {
    let (_, probe) = names(name);
    let impls =
        impls.iter().map(|(generics, ty)| quote_spanned!(probe.span()=> impl<#generics> #probe for #ty {}));
    quote_spanned!(probe.span()=> trait #probe { #item } #(#impls)*)
}

/// The same, for a probe that shares its scope with others, and so has a number. It is for one family of types.
fn shared_probe(name: &syn::Ident, item: &TokenStream, owner: &Ty, number: usize) -> TokenStream {
    let Some((generics, ty)) = family(owner) else { return TokenStream::new() };
    let (_, advice) = names(name);
    let probe = format_ident!("{}_{}", advice, number, span = advice.span());
    quote_spanned!(probe.span()=> trait #probe { #item } impl<#generics> #probe for #ty {})
}

/// The generic parameters and the type of an `impl` for all types like this one.
fn family(ty: &Ty) -> Option<(TokenStream, TokenStream)> {
    Some(match ty {
        Ty::Scalar(ty) => (quote!(), rust_type(*ty)),
        Ty::Named(_, number) if ty.as_standard("NonZero").is_some() => {
            let (_, number) = family(&number[0])?;
            (quote!(), quote!(::core::num::NonZero<#number>))
        }
        _ if ty.as_standard("Peekable").is_some() => {
            (quote!(__T: ::core::iter::Iterator), quote!(::core::iter::Peekable<__T>))
        }
        _ if Glam::of(ty).is_some() => {
            let marker = glam::marker(Glam::of(ty)?);
            (quote!(__T: __confirm::glam::Is<#marker>), quote!(__T))
        }
        _ if RuntimeType::of(ty).is_some() => {
            let RuntimeType { name, generics } = RuntimeType::of(ty)?;
            let name = format_ident!("{name}");
            let params = [quote!(__T: __cpu::Storable), quote!(const __D: ::core::primitive::usize)];
            let params = &params[..*generics];
            let arguments = &[quote!(__T), quote!(__D)][..*generics];
            match &*name.to_string() {
                "List" => (quote!(__T: __cpu::Element), quote!(__cpu::List<__T>)),
                "OutOfView" | "SumTile" => (quote!(), quote!(__cpu::#name)),
                "FactorTile" => (quote!(__T), quote!(__cpu::FactorTile<__T>)),
                _ => (quote!(#(#params),*), quote!(__cpu::#name<'_, #(#arguments),*>)),
            }
        }
        Ty::Named(Id(id), _) => match TYPES.iter().find(|known| ty.as_standard(known.name).is_some()) {
            Some(known) => {
                let params = Vec::from_iter((0..known.arity).map(|position| format_ident!("__T{position}")));
                let path = standard_type(known.name)?;
                (quote!(#(#params),*), quote!(#path<#(#params),*>))
            }
            None => (quote!(__T: __confirm::Named<#id>), quote!(__T)),
        },
        Ty::Slice(_) => (quote!(__T), quote!([__T])),
        Ty::Array(..) => (quote!(__T, const __N: ::core::primitive::usize), quote!([__T; __N])),
        Ty::Thread => (quote!(), quote!(__cpu::Thread)),
        Ty::Block => (quote!(), quote!(__cpu::Block)),
        Ty::Atomic(Scalar::U32) => (quote!(), quote!(::core::sync::atomic::AtomicU32)),
        Ty::Atomic(Scalar::I32) => (quote!(), quote!(::core::sync::atomic::AtomicI32)),
        Ty::Atomic(Scalar::U64) => (quote!(), quote!(::core::sync::atomic::AtomicU64)),
        Ty::Atomic(Scalar::I64) => (quote!(), quote!(::core::sync::atomic::AtomicI64)),
        Ty::Atomic(_) => (quote!(), quote!(__cpu::AtomicF32)),
        _ => return None,
    })
}

/// What makes a path in the twin an error, unless the item that it names is the type's own and is visible.
pub(super) fn inherent_item(owner: &Ty, name: &syn::Ident, number: usize) -> TokenStream {
    let (name, _) = names(name);
    let item = quote_spanned!(name.span()=> fn #name() where Self: __confirm::Own {});
    let &Ty::Scalar(Scalar::Generic(_, bound)) = owner else {
        return shared_probe(&name, &item, owner, number);
    };
    // Every number has these two, and they cannot be named without a second type.
    if name == "cast" || name == "cast_from" {
        return TokenStream::new();
    }
    // Another bound of the user's would beat any probe, so this asks of a type that has only Striate's.
    let bound = format_ident!("{}", format!("{:?}", bound.max(Bound::Element)));
    let probe = probe(&name, &item, &[(quote!(__T), quote!(__T))]);
    quote_spanned!(name.span()=> { #probe fn __has<T: __confirm::#bound>() { let _ = T::#name; } })
}

/// What makes a call in the twin an error, unless its method is there to be found.
pub(super) fn exists(method: &Method, name: &syn::Ident, arity: usize, number: usize) -> TokenStream {
    let (name, _) = names(name);
    match (&method.home, &method.target) {
        // An operator's trait may not be in scope. `Wrapping` has them all.
        (Some(MethodTrait::Standard(home)), _) if is_operator(home) => {
            let count = home.starts_with("Sh").then(|| quote!(::core::primitive::usize));
            let home = standard_trait(home);
            let any = quote!(::core::num::Wrapping<::core::primitive::i8>);
            quote_spanned!(name.span()=> __confirm::same((<#any>::#name, <#any as #home<#count>>::#name));)
        }
        (Some(_), _) => TokenStream::new(),
        (None, _) if method.kept > 0 => TokenStream::new(),
        (None, Ty::Scalar(ty)) if ty.is_generic() => inherent_item(&method.target, &name, number),
        // This probe is where the type's own method should be, and loses only to that.
        (None, target) => {
            let by = reference(method.takes_self);
            let params = Vec::from_iter((0..arity).map(|i| format_ident!("__A{i}")));
            let sized = (method.takes_self == PassMode::Value).then(|| quote!(+ ::core::marker::Sized));
            let item = quote_spanned! {name.span()=>
                fn #name<#(#params,)* __R>(#by self, #(_: #params),*) -> __R where Self: __confirm::Own #sized {
                    __confirm::never()
                }
            };
            let slice = Ty::Slice(Box::new(Ty::UNIT));
            shared_probe(&name, &item, if method.unsizes { &slice } else { target }, number)
        }
    }
}

/// Rewrites a call of the twin so that it tests its receiver first.
pub(super) fn call(method: &Method, mut call: syn::ExprMethodCall) -> syn::Expr {
    let span = at(call.method.span());
    for references in &method.wrappers {
        let name = &call.method;
        let arity = call.args.len();
        let receiver = &call.receiver;
        let tests =
            (0..=references.len()).map(|steps| unclaimed(name, arity, references, steps, PassMode::Mut));
        let stars = (0..references.len() + 2).map(|_| quote_spanned!(span=> *));
        *call.receiver = syn::Expr::Verbatim(
            quote_spanned!(span=> (#(#stars)* { let __receiver = &(#receiver); #(#tests)* __receiver })),
        );
    }
    let receiver = &call.receiver;
    let tests: TokenStream = nothing_before(method, &call.method, call.args.len())
        .into_iter()
        .chain(implements(method, span))
        .chain(is_swizzle(method, &call.method))
        .collect();
    if !tests.is_empty() {
        // A field of a packed struct can be passed by value, but not borrowed.
        let is_moved = method.references.is_empty() && method.takes_self == PassMode::Value;
        let place =
            if is_moved { quote_spanned!(span=> { #receiver }) } else { quote_spanned!(span=> (#receiver)) };
        *call.receiver =
            syn::Expr::Verbatim(quote_spanned!(span=> (*{ let __receiver = &#place; #tests __receiver })));
    }
    let receiver = &call.receiver;
    let import = match (&method.home, &method.target) {
        (Some(MethodTrait::Marked(path)), _) => needed_import(&importable(path), &call.method),
        (Some(MethodTrait::Standard(home)), _) if method.is_on_users_type => {
            needed_import(&standard_trait(home), &call.method)
        }
        (Some(MethodTrait::Standard(home)), Ty::Scalar(ty)) if ty.is_generic() && home == "Into" => {
            return syn::Expr::Verbatim(quote_spanned!(span=> ::core::convert::Into::into(#receiver)));
        }
        _ => return syn::Expr::MethodCall(call),
    };
    syn::Expr::Verbatim(quote_spanned!(span=> ({ #import #call })))
}

/// An `impl` that the macro does not see may give a type an item of its own, which would beat a trait's and any
/// probe's alike. All that tells the two apart is whether the trait's import is used.
pub(super) fn needed_import(path: &TokenStream, at: &syn::Ident) -> TokenStream {
    let name = at.unraw();
    let home = path.clone().into_iter().last().map(|last| last.to_string()).unwrap_or_default();
    let reason = format!(
        "Rust calls a `{name}` of this type's own here, but a kernel would run `{home}::{name}`; \
         put `#[kernel]` on its `impl`, or rename it"
    );
    refusal::placed_at(quote!(#[deny(unused_imports, reason = #reason)] use #path as _;), Span::of(at))
}

/// The receiver, after so many dereferences.
fn place(steps: usize, span: proc_macro2::Span) -> TokenStream {
    let stars = (0..=steps).map(|_| quote_spanned!(span=> *));
    quote_spanned!(span=> (#(#stars)* __receiver))
}

/// A test that `Self` has the method's trait, where it might not: a range of floats is no iterator.
fn implements(method: &Method, span: proc_macro2::Span) -> Option<TokenStream> {
    let Some(MethodTrait::Standard(home)) = &method.home else { return None };
    let is_certain = match (home.as_str(), &method.target) {
        ("Iterator", Ty::Iterator(_)) => false,
        _ if method.is_member => true,
        ("Into" | "TryInto", _)
        | (_, Ty::Named(..))
        | ("IntoIterator", Ty::Array(..) | Ty::Slice(_) | Ty::Iterator(_)) => true,
        (_, Ty::Scalar(ty)) => ty.is_integer() && !ty.is_generic(),
        _ => false,
    };
    let place = Some(place(method.references.len(), span)).filter(|_| !is_certain)?;
    let path = standard_trait(home);
    let message = format!("a kernel would run `{home}`'s method here, which `{{Self}}` does not have");
    Some(quote_spanned! {span=> {
        #[diagnostic::on_unimplemented(message = #message, note = "write yours as a `#[kernel]` function")]
        trait __Has {}
        #[diagnostic::do_not_recommend]
        impl<__T: #path> __Has for __T {}
        fn __has(_: &impl __Has) {}
        __has(&#place);
    }})
}

/// A test that a method is from glam's trait, of whichever version: some method takes `self` by value, since a later
/// probe is not reached, and it does not tie with glam's.
fn is_swizzle(method: &Method, name: &syn::Ident) -> Option<TokenStream> {
    let (Some(MethodTrait::Swizzles), (name, _)) = (&method.home, names(name)) else { return None };
    let span = name.span();
    let place = place(method.references.len(), name.span());
    let item = quote_spanned!(span=> fn #name(&self) where Self: __confirm::Own {});
    let later = probe(&name, &item, &[(quote!(__T), quote!(__T))]);
    Some(quote_spanned! {span=>
        { #later let _ = #place.#name(); }
        { use __confirm::glam::swizzles::*; let _ = #place.#name(); }
    })
}

/// For each dereference before the method is found, a call that only a probe may answer. The probe is at the
/// last type that Rust tries there, short of the method's own `self`.
fn nothing_before(method: &Method, name: &syn::Ident, arity: usize) -> Vec<TokenStream> {
    let Method { references, kept, takes_self, .. } = method;
    let with = |by: PassMode, rest: &[PassMode]| {
        [by].iter().chain(rest).copied().filter(|by| *by != PassMode::Value).collect()
    };
    let meant: Vec<PassMode> = with(*takes_self, &references[references.len().saturating_sub(*kept)..]);
    let mut tests = Vec::new();
    for steps in 0..=references.len() {
        let rest = &references[steps..];
        let is_before = |by: &PassMode| method.unsizes || with(*by, rest) != meant;
        let last = [PassMode::Value, PassMode::Ref, PassMode::Mut].into_iter().take_while(is_before).last();
        // Nothing takes a slice by value.
        let is_possible =
            |by: &PassMode| *by != PassMode::Value || !rest.is_empty() || !method.target.is_unsized();
        tests.extend(last.filter(is_possible).map(|by| unclaimed(name, arity, references, steps, by)));
        if last != Some(PassMode::Mut) {
            return tests;
        }
    }
    if *takes_self == PassMode::Mut {
        let span = at(name.span());
        let array = place(references.len(), span);
        tests.push(probed_call(name, arity, &quote_spanned!(span=> #array[..]), &[], PassMode::Ref));
    }
    tests
}

/// That call, after so many dereferences of a receiver that is behind some references.
fn unclaimed(
    name: &syn::Ident,
    arity: usize,
    references: &[PassMode],
    steps: usize,
    by: PassMode,
) -> TokenStream {
    let rest = &references[steps..];
    let span = at(name.span());
    let mut place = place(steps, span);
    if rest == [PassMode::Mut] {
        place = quote_spanned!(span=> __confirm::exclusive(&#place));
    }
    probed_call(name, arity, &place, rest, by)
}

fn probed_call(
    name: &syn::Ident,
    arity: usize,
    place: &TokenStream,
    references: &[PassMode],
    by: PassMode,
) -> TokenStream {
    let (name, _) = names(name);
    let units = (0..arity).map(|_| quote!(_: ()));
    let args = (0..arity).map(|_| quote!(__confirm::never()));
    let sized = (by == PassMode::Value).then(|| quote!(where Self: ::core::marker::Sized));
    let receiver = reference(by);
    let item = quote_spanned! {name.span()=>
        fn #name(#receiver self, #(#units),*) -> __confirm::Unclaimed #sized { __confirm::never() }
    };
    let probe = probe(&name, &item, &shapes(references));
    quote_spanned!(name.span()=> { #probe __confirm::unclaimed(#place.#name(#(#args),*)); })
}

/// The `impl`s for any type behind these references. To the checker a `Shared` is a reference too.
fn shapes(references: &[PassMode]) -> Vec<(TokenStream, TokenStream)> {
    let any = quote!(__T: ?::core::marker::Sized);
    let Some((_, outer)) = references.split_last() else { return vec![(any, quote!(__T))] };
    let outer: TokenStream = outer.iter().copied().map(reference).collect();
    vec![
        (any.clone(), quote!(#outer &__T)),
        (any, quote!(#outer &mut __T)),
        (quote!(__T, const __N: ::core::primitive::usize), quote!(#outer __cpu::Shared<__T, __N>)),
    ]
}
