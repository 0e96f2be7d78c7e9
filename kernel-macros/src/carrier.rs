//! How one `#[kernel]` gets the code of another, though a macro sees only its own item.
//!
//! Each function also defines a `macro_rules!` of its own name, its *carrier*, which holds its IR. A
//! caller expands to `callee! { [resume] state }`, and the carrier calls `resume` with the state and
//! that IR. Macros follow `use`, so the name resolves just as the function's does.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::hash::{DefaultHasher, Hash, Hasher};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{ItemFn, LitByteStr};

/// Macros and attributes that are usually in scope. A carrier of the same name would make every use
/// of them in its module ambiguous.
const TAKEN: &[&str] = &[
    "allow",
    "assert",
    "assert_eq",
    "assert_ne",
    "bench",
    "cfg",
    "cold",
    "column",
    "concat",
    "dbg",
    "debug_assert",
    "deny",
    "derive",
    "doc",
    "env",
    "eprint",
    "eprintln",
    "expect",
    "file",
    "format",
    "ignore",
    "include",
    "inline",
    "kernel",
    "line",
    "link",
    "matches",
    "op",
    "panic",
    "path",
    "print",
    "println",
    "repr",
    "stringify",
    "test",
    "todo",
    "unimplemented",
    "unreachable",
    "used",
    "vec",
    "warn",
    "write",
    "writeln",
];

/// Whether a function of this name can have a carrier, and so be called from kernels.
pub fn is_possible(name: &syn::Ident) -> bool {
    !TAKEN.contains(&name.unraw().to_string().as_str())
}

/// An expansion in progress.
pub struct State {
    pub options: TokenStream,
    pub item: ItemFn,
    /// The encoded callees so far. An empty one failed to compile.
    pub imports: Vec<LitByteStr>,
}

impl Parse for State {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let options;
        syn::parenthesized!(options in input);
        let (options, item, mut imports) = (options.parse()?, input.parse()?, Vec::new());
        while !input.is_empty() {
            imports.push(input.parse()?);
        }
        Ok(Self { options, item, imports })
    }
}

/// Asks a callee's carrier for its code.
pub fn request(
    callee: &syn::Path,
    runtime: &syn::Path,
    State { options, item, imports }: &State,
) -> TokenStream {
    quote!(#callee! { [#runtime::__private::resume] (#options) #item #(#imports)* })
}

/// The carrier of a function.
pub fn define(item: &ItemFn, encoded: &[u8]) -> TokenStream {
    let (vis, name) = (&item.vis, &item.sig.ident);
    if !is_possible(name) {
        return TokenStream::new();
    }
    // A `pub` carrier lives at the crate's root, so its name has to be unique in the crate.
    let mut hasher = DefaultHasher::new();
    encoded.hash(&mut hasher);
    hash_positions(item.to_token_stream(), &mut hasher);
    let (unique, encoded) =
        (format_ident!("__striate_{}_{:x}", name, hasher.finish()), Literal::byte_string(encoded));
    let export = matches!(vis, syn::Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #export
        #[doc(hidden)]
        #[allow(non_local_definitions, unused_macros)]
        macro_rules! #unique {
            ([$($resume:tt)*] $($state:tt)*) => { $($resume)*! { $($state)* #encoded } };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        #vis use #unique as #name;
    }
}

/// A span's debug form has its expansion too, which tells apart two uses of one `macro_rules!`.
fn hash_positions(tokens: TokenStream, hasher: &mut DefaultHasher) {
    for token in tokens {
        let span = token.span();
        (format!("{span:?}"), span.start().line, span.start().column).hash(hasher);
    }
}
