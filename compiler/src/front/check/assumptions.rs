//! What the checker took names to mean. The expansion has rustc confirm each.

use crate::front::{Id, Ty};
use crate::ir::{Bound, Const};
use proc_macro2::TokenStream;
use quote::ToTokens;

/// The guesses of one unit.
#[derive(Default)]
pub struct Assumptions {
    /// Names in patterns, taken to be new variables and not constants.
    pub bindings: Vec<syn::Ident>,
    /// Paths taken to name `Some`, `None`, `Ok` or `Err`, each with which.
    pub variants: Vec<(syn::Path, String)>,
    /// Paths taken to name the standard library's traits, each with the full path of that one.
    pub traits: Vec<(syn::Path, TokenStream)>,
    /// Unmarked constants whose values were worked out from their source.
    pub values: Vec<(syn::Path, Ty, Vec<Const>)>,
    /// Statements that compile only if names from a `macro_rules!` mean the variables that they were taken to.
    pub variables: std::cell::RefCell<Vec<TokenStream>>,
    /// Statements that compile only if other guesses are right, such as what an unmarked alias means.
    pub statements: Vec<TokenStream>,
    /// Statements that compile only if some paths name glam's types and functions.
    pub glam: Vec<TokenStream>,
    /// Paths taken to name the standard library's constants.
    pub constants: Vec<(TokenStream, Const)>,
    /// Paths taken to name its macros and derives, each with the full path of that one.
    pub macros: Vec<(syn::Path, TokenStream)>,
    /// Paths in constants taken to name its functions, likewise.
    pub functions: Vec<(TokenStream, TokenStream)>,
    /// Fields taken to be a struct's own, and not those of what it dereferences to.
    pub fields: Vec<(Id, syn::Member)>,
    /// Paths taken to name `Ordering::Relaxed`.
    pub orderings: Vec<syn::Path>,
    /// Types as they are written, and what each is taken to be. There `__cpu` names the runtime's module.
    pub types: Vec<(TokenStream, TokenStream)>,
    /// Paths taken to name the runtime's traits.
    pub bounds: Vec<(syn::Path, Bound)>,
    /// The host's constants: the expression of each, and its type.
    pub hosts: Vec<(Id, syn::Expr, Ty)>,
    /// The twins of the functions, which confirm their calls: items, or for an `op!` a statement. There `__confirm`
    /// names another module of the runtime.
    pub twins: TokenStream,
}

impl Assumptions {
    pub(super) fn in_glam(&mut self, statement: TokenStream) {
        let text = statement.to_string();
        if !self.glam.iter().any(|known| known.to_string() == text) {
            self.glam.push(statement);
        }
    }

    pub(super) fn same_macro(&mut self, written: &syn::Path, meant: TokenStream) {
        if !self.macros.iter().any(|(known, _)| super::import_name(known) == super::import_name(written)) {
            self.macros.push((written.clone(), meant));
        }
    }

    pub(super) fn same_trait(&mut self, written: &syn::Path, meant: TokenStream) {
        if !self.traits.iter().any(|(known, _)| super::import_name(known) == super::import_name(written)) {
            self.traits.push((written.clone(), meant));
        }
    }

    pub(super) fn same_variant(&mut self, written: syn::Path, meant: &str) {
        if !self.variants.iter().any(|(known, _)| super::import_name(known) == super::import_name(&written)) {
            self.variants.push((written, meant.into()));
        }
    }

    pub(super) fn same_constant(&mut self, written: TokenStream, meant: Const) {
        let text = written.to_string();
        if !self.constants.iter().any(|(known, _)| known.to_string() == text) {
            self.constants.push((written, meant));
        }
    }

    pub(super) fn same_type(&mut self, written: impl ToTokens, meant: TokenStream) {
        let (written, text) = (written.to_token_stream(), written.to_token_stream().to_string());
        if !self.types.iter().any(|(known, _)| known.to_string() == text) {
            self.types.push((written, meant));
        }
    }
}
