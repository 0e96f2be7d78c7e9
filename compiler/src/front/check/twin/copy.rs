//! Writes a twin: the syntax of a function, with the tests of its calls put in.

use super::super::unit::Code;
use super::*;
use quote::{format_ident, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr as Written, Stmt};

impl Twin {
    /// The twin of a function or an associated constant, as an item. `block` is the `impl` that it is in.
    pub fn of_item(
        &self,
        code: Code<'_>,
        attributes: &[syn::Attribute],
        block: Option<&syn::ItemImpl>,
    ) -> TokenStream {
        let implemented = block.and_then(|block| block.trait_.as_ref()).map(|(path, _)| path);
        if self.is_needless() && implemented.is_none() {
            return TokenStream::new();
        }
        let (name, preamble) = (
            format_ident!("__twin_of_{}", code.name(), span = proc_macro2::Span::call_site()),
            self.preamble(),
        );
        let attributes = kept(block.iter().flat_map(|block| &block.attrs).chain(attributes));
        let function = match (code, block.zip(implemented)) {
            (Code::Function(signature, body), Some((block, implemented))) => {
                let twin = self.of_trait_method(signature, body, block, implemented);
                return quote!(#attributes const _: () = { #twin };);
            }
            (Code::Function(signature, body), None) => {
                let signature =
                    syn::Signature { ident: name, constness: None, abi: None, ..signature.clone() };
                let body = self.copy(body);
                quote!(#signature { #preamble #body })
            }
            (Code::Constant(syn::ImplItemConst { ty, expr, .. }), _) => {
                let value = self.copy(expr);
                quote!(fn #name() { #preamble let _: #ty = #value; })
            }
        };
        let Some(syn::ItemImpl { generics, self_ty, .. }) = block else {
            return quote!(#attributes #function);
        };
        let (params, _, bounds) = generics.split_for_impl();
        quote!(#attributes impl #params #self_ty #bounds { #function })
    }

    /// The twin of an `op!`'s closure, as a statement.
    pub fn of_closure(&self, closure: &syn::ExprClosure) -> TokenStream {
        if self.is_needless() {
            return TokenStream::new();
        }
        let mut copy = closure.clone();
        closure.rewrite(&mut copy, Scope { twin: self, is_const: false });
        let preamble = self.preamble();
        quote!(if false { #preamble let _ = #copy; })
    }

    /// A trait of its own gives the twin the same `Self` and `Self::Output`. It also confirms the written trait.
    fn of_trait_method(
        &self,
        signature: &syn::Signature,
        body: &syn::Block,
        block: &syn::ItemImpl,
        implemented: &syn::Path,
    ) -> TokenStream {
        let Some(last) = implemented.segments.last() else { return TokenStream::new() };
        let (meant, other) =
            (standard_trait(&last.ident.to_string()), types::sole_type_argument(&last.arguments));
        let (syn::Signature { ident: name, generics: own, output, .. }, receiver) =
            (signature, signature.receiver());
        let same = quote_spanned!(probes::at(last.ident.span())=> __confirm::same((<Self as #implemented>::#name, #meant::#name)););
        let associated = block
            .items
            .iter()
            .filter_map(|item| if let syn::ImplItem::Type(ty) = item { Some(ty) } else { None });
        let (names, types): (Vec<_>, Vec<_>) = associated.map(|item| (&item.ident, &item.ty)).unzip();
        let params = signature.inputs.iter().filter(|input| matches!(input, syn::FnArg::Typed(_)));
        let ((generics, _, bounds), owner) = (block.generics.split_for_impl(), &block.self_ty);
        let (other, preamble, body) = (other.into_iter(), self.preamble(), self.copy(body));
        quote! {
            trait __Twin<__Other>: ::core::marker::Sized {
                #(type #names;)*
                fn __twin #own (#receiver) {}
            }

            impl #generics __Twin<(#(#other,)*)> for #owner #bounds {
                #(type #names = #types;)*

                #[inline]
                fn __twin #own (#receiver) {
                    #preamble
                    #same
                    let _ = |#(#params),*| #output { __confirm::diverge(); #body };
                }
            }
        }
    }

    fn is_needless(&self) -> bool {
        self.methods.is_empty()
            && self.functions.is_empty()
            && self.macros.is_empty()
            && self.fields.is_empty()
            && self.preamble.is_empty()
    }

    fn preamble(&self) -> TokenStream {
        let parts = self.preamble.iter().map(|(_, tokens)| tokens);
        quote!(__confirm::diverge(); #(#parts)*)
    }

    fn copy<T: Rewrite + Clone>(&self, written: &T) -> T {
        Scope { twin: self, is_const: false }.copy(written)
    }
}

/// The attributes that a twin shares with its function: whether it is there, and the lints that it is let off.
fn kept<'a>(attributes: impl Iterator<Item = &'a syn::Attribute>) -> TokenStream {
    let keep = |attribute: &syn::Attribute| {
        let syn::MetaList { path, tokens, .. } = attribute.meta.require_list().ok()?;
        match &*path.get_ident()?.to_string() {
            "cfg" => Some(quote!(#[cfg(#tokens)])),
            "allow" | "expect" => Some(quote!(#[allow(#tokens)])),
            _ => None,
        }
    };
    attributes.filter_map(keep).collect()
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    twin: &'a Twin,
    /// Whether rustc evaluates this. It then calls no trait's method, and could not call a probe's.
    is_const: bool,
}

impl Scope<'_> {
    fn copy<T: Rewrite + Clone>(self, written: &T) -> T {
        let mut copy = written.clone();
        written.rewrite(&mut copy, self);
        copy
    }
}

/// Syntax that may have calls in it.
trait Rewrite {
    /// Makes a clone of it into its part of the twin.
    fn rewrite(&self, copy: &mut Self, scope: Scope<'_>);
}

impl Rewrite for Written {
    fn rewrite(&self, copy: &mut Self, scope: Scope<'_>) {
        macro_rules! parts {
            ($($variant:ident($($part:ident)*))*) => {
                match (self, &mut *copy) {
                    $((Self::$variant(written), Self::$variant(copy)) => {
                        $(written.$part.rewrite(&mut copy.$part, scope);)*
                    })*
                    (Self::Closure(written), Self::Closure(copy)) => written.rewrite(copy, scope),
                    (Self::Const(written), Self::Const(copy)) => {
                        written.block.rewrite(&mut copy.block, Scope { is_const: true, ..scope });
                    }
                    _ => {}
                }
            };
        }
        parts! {
            Array(elems) Assign(left right) Binary(left right) Block(block) Break(expr) Call(func args) Cast(expr)
            Field(base) ForLoop(expr body) Group(expr) If(cond then_branch else_branch) Index(expr index) Let(expr)
            Loop(body) Macro(mac) Match(expr arms) MethodCall(receiver args) Paren(expr) Range(start end)
            Reference(expr) Repeat(expr) Return(expr) Struct(fields rest) Try(expr) Tuple(elems) Unary(expr)
            While(cond body)
        }
        *copy = match (self, std::mem::replace(copy, Self::PLACEHOLDER)) {
            (Self::MethodCall(written), Self::MethodCall(call)) => {
                match scope.twin.methods.get(&std::ptr::from_ref(written)) {
                    Some(method) if !scope.is_const => probes::call(method, call),
                    _ => Self::MethodCall(call),
                }
            }
            (Self::Field(written), Self::Field(mut field)) => {
                let found = scope.twin.fields.get(&std::ptr::from_ref(written)).filter(|_| !scope.is_const);
                if let Some((witness, is_packed)) = found {
                    let base = &field.base;
                    let base = if *is_packed { quote!({ #base }) } else { quote!(#base) };
                    *field.base = Self::Verbatim(quote_spanned!(witness.span()=> (#base).#witness()));
                }
                Self::Field(field)
            }
            (Self::Path(written), path) => match scope.twin.functions.get(&std::ptr::from_ref(written)) {
                Some(meant) => Self::Verbatim(
                    quote_spanned!(probes::at(written.span())=> (__confirm::same((#path, #meant)).0)),
                ),
                None => path,
            },
            // rustc does not see the bounds of a `macro_rules!` argument once it has been taken apart.
            (_, Self::Group(group)) if has_operator(&group.expr) => Self::Verbatim(quote!((#group))),
            (_, copy) => copy,
        };
    }
}

fn has_operator(expr: &Written) -> bool {
    use Written::*;
    matches!(
        expr,
        Assign(_)
            | Binary(_)
            | Cast(_)
            | Closure(_)
            | Lit(_)
            | Range(_)
            | Reference(_)
            | Struct(_)
            | Unary(_)
    )
}

impl Rewrite for syn::ExprClosure {
    fn rewrite(&self, copy: &mut Self, scope: Scope<'_>) {
        self.body.rewrite(&mut copy.body, Scope { is_const: false, ..scope });
        let body = &copy.body;
        *copy.body = Written::Verbatim(quote!({ __confirm::diverge(); #body }));
    }
}

impl Rewrite for syn::Macro {
    fn rewrite(&self, copy: &mut Self, scope: Scope<'_>) {
        match scope.twin.macros.get(&std::ptr::from_ref(self)) {
            Some(MacroInput::Assertion(args)) => {
                let args = scope.copy(args);
                copy.tokens = quote!(#(#args),*);
            }
            Some(MacroInput::Matches(value, pattern, guard)) => {
                let (value, guard) = (scope.copy(value), scope.copy(guard).into_iter());
                copy.tokens = quote!(#value, #pattern #(if #guard)*);
            }
            // `core` and `std` have different `panic!`s, and any macro that never returns means the same.
            Some(MacroInput::Panic) if !scope.is_const => {
                let span = probes::at(self.path.span());
                copy.tokens = quote_spanned!(span=> "{}", __confirm::panics(|| #self));
                copy.path = syn::parse_quote_spanned!(span=> ::core::panic);
            }
            _ => {}
        }
    }
}

impl Rewrite for Stmt {
    fn rewrite(&self, copy: &mut Self, scope: Scope<'_>) {
        match (self, copy) {
            (Self::Local(written), Self::Local(copy)) => written.init.rewrite(&mut copy.init, scope),
            (Self::Expr(written, _), Self::Expr(copy, _)) => written.rewrite(copy, scope),
            (Self::Macro(written), Self::Macro(copy)) => written.mac.rewrite(&mut copy.mac, scope),
            (Self::Item(syn::Item::Const(written)), Self::Item(syn::Item::Const(copy))) => {
                written.expr.rewrite(&mut copy.expr, Scope { is_const: true, ..scope });
            }
            _ => {}
        }
    }
}

impl Rewrite for syn::Pat {
    fn rewrite(&self, copy: &mut Self, scope: Scope<'_>) {
        if let (Self::Guard(written), Self::Guard(copy)) = (self, copy) {
            written.guard.rewrite(&mut copy.guard, scope);
        }
    }
}

macro_rules! by_parts {
    ($($ty:ty: [$($part:tt)*])*) => {$(
        impl Rewrite for $ty {
            fn rewrite(&self, copy: &mut Self, scope: Scope<'_>) {
                $(self.$part.rewrite(&mut copy.$part, scope);)*
            }
        }
    )*};
}
by_parts! {
    syn::Arm: [pat body]
    syn::Block: [stmts]
    syn::FieldValue: [expr]
    syn::LocalInit: [expr diverge]
    (syn::Token![else], Box<Written>): [1]
}

macro_rules! by_elements {
    ($($ty:ty),*) => {$(
        impl<T: Rewrite> Rewrite for $ty {
            fn rewrite(&self, copy: &mut Self, scope: Scope<'_>) {
                self.iter().zip(copy).for_each(|(written, copy)| written.rewrite(copy, scope));
            }
        }
    )*};
}
by_elements!(Option<T>, Vec<T>, Punctuated<T, syn::Token![,]>);

impl<T: Rewrite> Rewrite for Box<T> {
    fn rewrite(&self, copy: &mut Self, scope: Scope<'_>) {
        T::rewrite(self, copy, scope);
    }
}
