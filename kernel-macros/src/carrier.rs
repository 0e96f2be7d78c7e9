//! How one `#[kernel]` item gets another, though a macro sees only its own.
//!
//! Each item also defines a `macro_rules!` of its own name, its *carrier*, which holds it as bytes. A user
//! expands to `name! { [resume] state }`, and the carrier calls `resume` with the state and those bytes.
//! Macros follow `use`, so the name resolves just as the item's does.
//!
//! A crate with public items also has a *table*: one more such macro, which holds its `impl`s. Their carriers name it.

use crate::registry;
use crate::state::{Failure, State, Task};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use striate_compiler::front::check::{Import, Need, Stop};
use striate_compiler::front::{Id, decode, encode};
use syn::LitByteStr;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};

/// Macros and attributes that are usually in scope. A carrier of the same name would make every use
/// of them in its module ambiguous.
const TAKEN: &str = "allow assert assert_eq assert_ne bench cfg cold column concat dbg debug_assert deny derive doc env eprint \
    eprintln expect file format ignore include inline kernel line link matches op panic path print println repr \
    stringify test todo unimplemented unreachable used vec warn write writeln \
    Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";

/// The name of an item's carrier.
pub fn carrier_name(name: &syn::Ident) -> syn::Ident {
    if TAKEN.split(' ').any(|taken| name.unraw() == taken) {
        format_ident!("__kernel_{}", name)
    } else {
        name.clone()
    }
}

/// What a macro may add to a state, after an `@` and the id of a table.
pub enum Addition {
    /// The crate of the item that was fetched.
    Crate(Id, proc_macro2::TokenTree),
    Table(Id, LitByteStr),
}

impl Parse for Addition {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (_, table) =
            (input.parse::<syn::Token![@]>()?, Id(input.parse::<syn::LitInt>()?.base10_parse()?));
        if input.peek(LitByteStr) {
            Ok(Self::Table(table, input.parse()?))
        } else {
            Ok(Self::Crate(table, input.parse()?))
        }
    }
}

fn table_name(table: Id) -> syn::Ident {
    format_ident!("__striate_impls_{:x}", table.0)
}

/// The table, once every unit of the crate has been checked.
pub fn table(id: Id) -> TokenStream {
    let library = Literal::byte_string(&encode(&registry::get().other_units().library));
    let name = table_name(id);
    let id = id.0;
    quote! {
        #[macro_export]
        #[doc(hidden)]
        #[allow(non_local_definitions)]
        macro_rules! #name {
            ([$($resume:tt)*] $($state:tt)*) => { $($resume)*! { $($state)* @ #id #library } };
        }
    }
}

impl State {
    /// Goes on, once it has the table of any other crate that it has fetched from.
    pub fn resume(self, addition: Option<Addition>) -> TokenStream {
        match addition {
            Some(Addition::Crate(table, home)) if !registry::get().has_table(table) => {
                let name = table_name(table);
                let runtime = self.runtime();
                return self.in_place(quote!(#home::#name! { [#runtime::__private::resume] #self }));
            }
            Some(Addition::Table(table, library)) => registry::get().share(table, library.value()),
            _ => {}
        }
        self.go_on()
    }

    /// Some items, as they can stand where the expansion does.
    pub fn in_place(&self, request: TokenStream) -> TokenStream {
        if self.task == Task::FunctionValue { quote!({ #request }) } else { request }
    }

    /// The imports that can be read, and the failure if there are others.
    pub fn decode(&self) -> (Vec<Import>, Option<Failure>) {
        let mut imports = Vec::new();
        let mut failure = None;
        for (path, bytes) in &self.imports {
            let bytes = bytes.value();
            match decode(&bytes) {
                Some(export) => imports.push(Import { path: path.clone(), export }),
                None if bytes.is_empty() => failure = Some(Failure::Inherited),
                None => {
                    failure =
                        Some(syn::Error::new_spanned(path, "this is from another version of Striate").into())
                }
            }
        }
        (imports, failure)
    }

    /// What a failure expands to: a later attempt, or else what `give_up` makes of a message, which may be empty.
    pub fn answer(self, failure: Failure, give_up: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
        let message = match failure {
            Failure::Early(need) => return self.wait(need),
            Failure::Stopped(Stop::Import(path)) => return self.fetch(path),
            Failure::Stopped(Stop::Refused(error)) => error.into_compile_error(),
            Failure::Stopped(Stop::Invalid(span)) => unless_rustc_objects(
                span.token(),
                "`#[kernel]` could not infer the types here, though rustc could; add a type annotation",
            ),
            Failure::Inherited if self.gave_up => unless_rustc_objects(
                Span::call_site(),
                "`#[kernel]` gave up waiting for an `impl` that this needs; put the two in one `#[kernel] mod`",
            ),
            Failure::Inherited => TokenStream::new(),
        };
        registry::get().fail(self.id);
        give_up(message)
    }

    /// The carrier of one of its items. The first public one starts the table.
    pub fn carrier(&self, vis: &syn::Visibility, name: &syn::Ident, encoded: &[u8]) -> TokenStream {
        registry::get().export(name.unraw().to_string(), encoded);
        let own = carrier_name(name);
        // A `pub` carrier lives at the crate's root, so its name has to be unique in the crate.
        let unique = format_ident!("__striate_{}_{:x}", name, self.id.0);
        let encoded = Literal::byte_string(encoded);
        let [mut export, mut home, mut table] = <[TokenStream; 3]>::default();
        if matches!(vis, syn::Visibility::Public(_)) {
            let known = registry::get().table;
            let Id(id) = *registry::get().table.get_or_insert(self.id.child("the table"));
            (export, home) = (quote!(#[macro_export]), quote!(@ #id $crate));
            if known.is_none() {
                let mut state = Self::new(Task::Table, self.runtime(), TokenStream::new());
                state.id = Id(id);
                table = state.wait(Need::Bodies);
            }
        }
        quote! {
            #export
            #[doc(hidden)]
            #[allow(non_local_definitions, unused_macros)]
            macro_rules! #unique {
                ([$($resume:tt)*] $($state:tt)*) => { $($resume)*! { $($state)* #encoded #home } };
            }
            #[doc(hidden)]
            #[allow(unused_imports)]
            #vis use #unique as #own;
            #table
        }
    }
}

/// An error that shows only once rustc has accepted the crate.
///
/// The front end thinks that the code is invalid. If it is right, rustc's message is the only one. If it
/// is wrong, this still keeps the program from being built.
fn unless_rustc_objects(span: Span, message: &str) -> TokenStream {
    let refusal = quote_spanned!(span=> ::core::panic!(#message));
    quote! {
        const _: () = {
            fn refuse<const NOW: bool>() {
                const { if NOW { #refusal } }
            }
            #[used]
            static REFUSAL: fn() = refuse::<true>;
        };
    }
}
