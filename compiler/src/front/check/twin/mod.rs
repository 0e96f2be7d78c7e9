//! Has rustc confirm what each call means.
//!
//! The checker cannot see which traits are in scope, and a trait's method may win over the one that it has in
//! mind. So each function gets a *twin*: a copy that is type-checked and never run, in which each call is
//! written so that it compiles only if Rust resolves it as the checker did. A twin starts by diverging, so
//! rustc neither checks its borrows nor generates its code.
//!
//! `methods` says which method a call was taken for, `probes` writes the tests of that, and `copy` puts them in
//! the twin. They use the runtime's `confirm` module, as `__confirm`.

mod copy;
mod methods;
mod probes;

use super::*;
use crate::spelling::rust_type;
use methods::{Member, Method, MethodCall, MethodTrait};
pub(super) use methods::{PassMode, is_standard, slice_takes_self};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::HashMap;

/// How a twin differs from its function. A piece of syntax is known by its address, since the tokens that a
/// `macro_rules!` repeats have the same text and spans, but may mean something else each time.
#[derive(Default)]
pub(super) struct Twin {
    /// The method calls whose receivers' types are still being inferred.
    unsettled: Vec<(*const syn::ExprMethodCall, MethodCall)>,
    /// The calls that were found to be of a member of an `impl` or a trait.
    members: HashMap<*const syn::ExprMethodCall, Member>,
    methods: HashMap<*const syn::ExprMethodCall, Method>,
    /// Each path of a function, and another that can only mean what it was taken for.
    functions: HashMap<*const syn::ExprPath, TokenStream>,
    /// Each path of a trait's constant, and the import of that trait which it must use.
    constants: HashMap<*const syn::ExprPath, TokenStream>,
    /// Each name in such a macro's rule that means a variable from outside it, and that variable.
    variables: HashMap<*const syn::ExprPath, syn::Ident>,
    macros: HashMap<*const syn::Macro, MacroInput>,
    /// The fields of structs that the unit has no name for: each one's witness, and whether its struct may be unaligned.
    fields: HashMap<*const syn::ExprField, (syn::Ident, bool)>,
    /// What the twin starts with: each part, after the text that tells it from the others.
    preamble: Vec<(String, TokenStream)>,
}

pub(super) struct Unsettled(Vec<(*const syn::ExprMethodCall, MethodCall)>);

/// The parsed input of a macro. Its expressions are on the heap, and so keep their addresses.
pub(super) enum MacroInput {
    /// Those of an assertion or a print.
    Arguments(Vec<syn::Expr>),
    Matches(Box<syn::Expr>, Box<syn::Pat>, Option<Box<syn::Expr>>),
    Panic,
    /// What a macro of the user's was taken to expand to.
    Expansion(Vec<syn::Stmt>),
}

impl Twin {
    /// Adds to the preamble, unless that has the same. The part is given a number, to name its items by.
    fn start_with(&mut self, part: impl Fn(usize) -> TokenStream) {
        let text = part(0).to_string();
        if !text.is_empty() && self.preamble.iter().all(|(known, _)| *known != text) {
            self.preamble.push((text, part(self.preamble.len())));
        }
    }

    /// What was noted of a copy of a path holds for the path itself.
    pub fn transfer(&mut self, copy: &syn::ExprPath, written: &syn::ExprPath) {
        if let Some(meant) = self.functions.remove(&std::ptr::from_ref(copy)) {
            self.functions.insert(written, meant);
        }
        if let Some(import) = self.constants.remove(&std::ptr::from_ref(copy)) {
            self.constants.insert(written, import);
        }
    }

    /// Gives it to a nested function, but for the calls whose types that one does not know.
    pub fn lend(&mut self) -> (Self, Unsettled) {
        let unsettled = Unsettled(std::mem::take(&mut self.unsettled));
        (std::mem::take(self), unsettled)
    }

    pub fn take_back(&mut self, lent: Self, Unsettled(unsettled): Unsettled) {
        *self = Self { unsettled, ..lent };
    }
}

/// The name of a hidden method of a struct, which is as visible as one of its fields and gives `&Self`.
pub fn field_witness(owner: &str, field: &syn::Member) -> syn::Ident {
    let span = probes::at(syn::spanned::Spanned::span(field));
    quote::format_ident!("__field_{}_of_{owner}", structs::member_name(field), span = span)
}

/// The path of one of the standard traits that the checker knows.
pub(super) fn standard_trait(name: &str) -> TokenStream {
    let module = match name {
        "Clone" => quote!(clone),
        "Default" => quote!(default),
        "Copy" => quote!(marker),
        "Debug" => quote!(fmt),
        "From" | "Into" | "TryFrom" | "TryInto" | "AsRef" | "AsMut" => quote!(convert),
        "FromStr" => quote!(str),
        "Iterator" | "DoubleEndedIterator" | "IntoIterator" | "FromIterator" | "Sum" | "Product" => {
            quote!(iter)
        }
        "PartialEq" | "Eq" | "PartialOrd" | "Ord" => quote!(cmp),
        _ => quote!(ops),
    };
    let name = quote::format_ident!("{name}");
    quote!(::core::#module::#name)
}

/// The same for a type.
pub(super) fn standard_type(name: &str) -> Option<TokenStream> {
    let known = crate::front::standard::TYPES.iter().find(|known| known.name == name)?;
    let [module, name] = [known.module, name].map(|name| quote::format_ident!("{name}"));
    Some(quote!(::core::#module::#name))
}

/// A trait's path, as a `use` can have it.
fn importable(path: &syn::Path) -> TokenStream {
    let path = DeclarationSite::route(&paths::without_arguments(path), Clone::clone);
    quote!(#path)
}

/// Whether a trait is that of an arithmetic operator.
pub(super) fn is_operator(name: &str) -> bool {
    const BINARY: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];
    BINARY.contains(&name.strip_suffix("Assign").unwrap_or(name)) || matches!(name, "Neg" | "Not")
}

impl Checker<'_, '_> {
    /// Whether the syntax being checked is the user's, and goes into the twin.
    pub(super) fn has_twin(&self) -> bool {
        self.is_written && !self.is_constant && !self.unit.is_built_in
    }

    /// Notes that a path in a constant was taken for the `const fn` at `meant`. Both have a type, given `arguments`.
    pub(super) fn took_const_function(
        &mut self,
        written: &syn::ExprPath,
        meant: TokenStream,
        arguments: TokenStream,
    ) {
        // Only a module can hide such a function, and `Self` or `<T>` is none.
        let may_be_module = written.qself.is_none() && written.path.segments[0].ident != "Self";
        if self.is_written && self.is_constant && !self.unit.is_built_in && may_be_module {
            let written = paths::without_arguments(&written.path);
            self.unit.assumptions.functions.push((quote!(#written #arguments), quote!(#meant #arguments)));
        }
    }

    /// Notes that a field was taken to be a struct's own, and not one of what the struct dereferences to.
    pub(super) fn took_field(&mut self, written: &syn::ExprField, base: &Expr) {
        let Some(owner) = self
            .named_behind(&base.ty)
            .filter(|_| !methods::is_standard(&self.unit.library, &self.behind(&base.ty)))
        else {
            return;
        };
        if self.unit.names_type(owner)
            && !self.unit.library.types[&owner].generics.iter().any(|it| it.is_constrained)
        {
            self.unit.assumptions.fields.push((owner, written.member.clone()));
        } else if self.has_twin() {
            let is_packed = |outer: &Expr| {
                self.named_behind(&outer.ty).is_some_and(|id| self.unit.library.types[&id].has_own_layout)
            };
            let within = std::iter::successors(Some(base), |part| match &part.kind {
                Kind::Field(whole, _) | Kind::Index(whole, _) => Some(&**whole),
                _ => None,
            });
            let witness = field_witness(&self.unit.library.types[&owner].name, &written.member);
            self.twin.fields.insert(written, (witness, within.skip(1).any(is_packed)));
        }
    }

    /// Notes that a path was taken for the function at `meant`.
    pub(super) fn took_function(&mut self, written: &syn::ExprPath, meant: TokenStream) {
        if self.has_twin() {
            self.twin.functions.insert(written, meant);
        }
    }

    /// Notes that a path was taken for a function of a standard trait.
    pub(super) fn took_trait_function(&mut self, written: &syn::ExprPath, home: &str, name: &syn::Ident) {
        let home = standard_trait(home);
        self.took_function(written, quote!(#home::#name));
    }

    /// Notes that a path was taken for a function that a number has.
    pub(super) fn took_number_function(&mut self, written: &syn::ExprPath, ty: Scalar, name: &syn::Ident) {
        if let Some(home) = methods::trait_of_number(ty, &name.to_string()) {
            return self.took_trait_function(written, home, name);
        }
        self.took_associated_item(&Ty::Scalar(ty), name);
        // A module may have the name of a primitive type.
        if !ty.is_generic() {
            let ty = rust_type(ty);
            self.took_function(written, quote!(<#ty>::#name));
            self.took_const_function(written, quote!(<#ty>::#name), quote!());
        }
    }

    /// Notes that a path was taken for a member of an `impl` or a trait.
    pub(super) fn took_member_by_path(
        &mut self,
        written: &syn::ExprPath,
        callee: &calls::Callee,
        is_constant: bool,
    ) -> Result<()> {
        let Some(syn::PathSegment { ident: name, .. }) =
            written.path.segments.last().filter(|_| self.has_twin())
        else {
            return Ok(());
        };
        let Member { owner, home, .. } = self.member_of(callee, name)?;
        match (home, &written.qself) {
            (Some(MethodTrait::Standard(home)), _) => self.took_trait_function(written, &home, name),
            (Some(MethodTrait::Marked(path)), _) if !is_constant => {
                self.took_function(written, quote!(#path::#name))
            }
            (Some(MethodTrait::Marked(path)), _) => {
                _ = self.twin.constants.insert(written, probes::needed_import(&importable(&path), name))
            }
            (Some(MethodTrait::Bound), _) => {}
            (Some(MethodTrait::Swizzles), _) => {
                return Err(not_yet(written, "a swizzle by its path", "call it as a method"));
            }
            (None, qualified) => match (self.inference.resolve(&owner), qualified) {
                (Ty::Scalar(ty), _) if !is_constant => self.took_number_function(written, ty, name),
                (owner, Some(syn::QSelf { ty, as_token: Some(_), .. })) if !is_constant => {
                    self.took_associated_item(&owner, name);
                    self.took_function(written, quote!(<#ty>::#name));
                }
                (owner, _) => self.took_associated_item(&owner, name),
            },
        }
        Ok(())
    }

    /// Notes that a path was taken for an item of the type itself, or of Striate's bound on it.
    pub(super) fn took_associated_item(&mut self, owner: &Ty, name: &syn::Ident) {
        if self.has_twin() {
            self.twin.start_with(|number| probes::inherent_item(owner, name, number));
        }
    }

    /// Notes that a name from a macro's rule means this variable.
    pub(super) fn took_variable(&mut self, written: &syn::ExprPath, variable: syn::Ident) {
        if self.has_twin() {
            self.twin.variables.insert(written, variable);
        }
    }

    /// Notes a call of a macro.
    pub(super) fn took_macro(&mut self, written: &syn::Macro, input: MacroInput) {
        if self.has_twin() {
            self.twin.macros.insert(written, input);
        }
    }
}
