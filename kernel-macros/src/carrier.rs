//! How one `#[kernel]` item gets another, though a macro sees only its own.
//!
//! Each item also defines a `macro_rules!` of its own name, its *carrier*, which holds it as bytes. A user
//! expands to `name! { [resume] state }`, and the carrier calls `resume` with the state and those bytes.
//! Macros follow `use`, so the name resolves just as the item's does.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::hash::{DefaultHasher, Hash, Hasher};
use striate_compiler::front::check::{Import, Stop, Unit};
use striate_compiler::front::{Export, Id};
use syn::LitByteStr;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;

/// Macros and attributes that are usually in scope. A carrier of the same name would make every use
/// of them in its module ambiguous.
const TAKEN: &str = "allow assert assert_eq assert_ne bench cfg cold column concat dbg debug_assert deny derive doc env eprint \
    eprintln expect file format ignore include inline kernel line link matches op panic path print println repr \
    stringify test todo unimplemented unreachable used vec warn write writeln \
    Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";

/// Whether an item of this name can have a carrier, and so be used by kernels.
fn is_possible(name: &syn::Ident) -> bool {
    !TAKEN.split(' ').any(|taken| name.unraw() == taken)
}

/// An expansion in progress.
pub struct State {
    pub is_function_value: bool,
    /// The attribute's arguments, or for `op!` the path of the runtime.
    pub options: TokenStream,
    /// The item, or the function.
    pub written: TokenStream,
    /// The items that have been fetched. An empty one failed to compile.
    pub imports: Vec<(syn::Path, LitByteStr)>,
}

impl Parse for State {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let is_function_value = input.parse::<syn::LitBool>()?.value;
        let (options, written) =
            (input.parse::<proc_macro2::Group>()?.stream(), input.parse::<proc_macro2::Group>()?.stream());
        let mut imports = Vec::new();
        while !input.is_empty() {
            imports.push((input.call(syn::Path::parse_mod_style)?, input.parse()?));
        }
        Ok(Self { is_function_value, options, written, imports })
    }
}

/// Why an expansion has no code.
pub enum Failure {
    Stopped(Stop),
    /// An item that it uses has failed, and has said why.
    Inherited,
}

impl<T: Into<Stop>> From<T> for Failure {
    fn from(stop: T) -> Self {
        Self::Stopped(stop.into())
    }
}

impl State {
    /// What tells these tokens from any others, even the same ones from another use of a `macro_rules!`.
    pub fn id(&self) -> Id {
        let mut hasher = DefaultHasher::new();
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"].map(std::env::var_os).hash(&mut hasher);
        for token in self.written.clone() {
            // A span's debug form has its expansion too.
            let span = token.span();
            (token.to_string(), format!("{span:?}"), span.file(), span.start().line, span.start().column)
                .hash(&mut hasher);
        }
        Id(hasher.finish())
    }

    /// The imports that can be read, and the failure if there are others.
    pub fn decode(&self) -> (Vec<Import>, Option<Failure>) {
        let (mut imports, mut failure) = (Vec::new(), None);
        for (path, bytes) in &self.imports {
            let bytes = bytes.value();
            match Export::decode(&bytes) {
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

    /// What a failure expands to: a request to a carrier, or else a message if one is needed.
    pub fn answer(&self, failure: Failure, runtime: &syn::Path) -> Result<TokenStream, TokenStream> {
        Err(match failure {
            Failure::Stopped(Stop::Import(path)) => match path.segments.last().map(|last| &last.ident) {
                Some(name) if !is_possible(name) => {
                    let problem = format!(
                        "a kernel cannot use an item that has the name of the macro `{name}`\nhelp: rename it"
                    );
                    syn::Error::new_spanned(&path, problem).into_compile_error()
                }
                _ => return Ok(self.request(&path, runtime)),
            },
            Failure::Stopped(Stop::Refused(error)) => error.into_compile_error(),
            Failure::Stopped(Stop::Invalid(span)) => unless_rustc_objects(span.token()),
            Failure::Inherited => TokenStream::new(),
        })
    }

    /// If there is no carrier, rustc says that it cannot find the macro. The alias makes that say why.
    fn request(&self, path: &syn::Path, runtime: &syn::Path) -> TokenStream {
        let Self { is_function_value, options, written, imports } = self;
        // It has to differ from those of other items, here and in any module that is imported whole.
        let user = syn::parse2::<syn::Item>(written.clone())
            .ok()
            .as_ref()
            .and_then(Unit::name_of)
            .map(|name| name.unraw());
        let (user, line) =
            (user.map_or(String::new(), |user| format!("_for_{user}")), path.span().start().line);
        let alias = path.segments.last().map(|syn::PathSegment { ident, .. }| {
            format_ident!(
                "put_the_kernel_attribute_on_{}{}_{}_{}",
                ident,
                user,
                line,
                imports.len(),
                span = ident.span()
            )
        });
        let imports = imports.iter().map(|(path, bytes)| quote!(#path #bytes));
        let request = quote! {
        #[allow(unused_imports)]
        use #path as #alias;
        #alias! { [#runtime::__private::resume] #is_function_value (#options) (#written) #(#imports)* #path }
        };
        if *is_function_value { quote!({ #request }) } else { request }
    }
}

/// An error that shows only once rustc has accepted the crate.
///
/// The front end thinks that the code is invalid. If it is right, rustc's message is the only one. If it
/// is wrong, this still keeps the program from being built.
fn unless_rustc_objects(span: Span) -> TokenStream {
    let message = "`#[kernel]` could not infer the types here, though rustc could; add a type annotation";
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

/// The carrier of an item.
pub fn define(unit: Id, vis: &syn::Visibility, name: &syn::Ident, encoded: &[u8]) -> TokenStream {
    if !is_possible(name) {
        return TokenStream::new();
    }
    // A `pub` carrier lives at the crate's root, so its name has to be unique in the crate.
    let (unique, encoded) = (format_ident!("__striate_{}_{:x}", name, unit.0), Literal::byte_string(encoded));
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
