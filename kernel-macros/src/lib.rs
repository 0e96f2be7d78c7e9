//! The `#[kernel]` macro of Striate. Depend on `striate`, which exports and documents it.

mod assertions;
mod carrier;
mod definition;
mod expand;
mod launcher;
mod options;

use proc_macro::TokenStream;

#[expect(missing_docs, reason = "documented where `striate` exports it, so that its examples run")]
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::start(options.into(), item.into()).into()
}

/// Internal: goes on with a `#[kernel]` once a callee's code has been fetched.
#[doc(hidden)]
#[proc_macro]
pub fn resume(state: TokenStream) -> TokenStream {
    expand::resume(state.into()).into()
}
