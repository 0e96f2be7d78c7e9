//! The ways in which compiling stops, and the words for what kernels cannot do.

use crate::front::{Refusal, Span};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use std::fmt::Display;
use syn::Expr;

/// Why a function was not compiled.
#[derive(Clone)]
pub enum Stop {
    /// It does something that a kernel cannot.
    Refused(syn::Error),
    /// It seems not to be valid Rust. rustc will say why, and better.
    Invalid(Span),
    /// It needs a `#[kernel]` item that is not among the imports yet.
    Import(syn::Path),
}

impl From<syn::Error> for Stop {
    fn from(error: syn::Error) -> Self {
        Self::Refused(error)
    }
}

impl From<Refusal> for Stop {
    fn from(Refusal { span, message }: Refusal) -> Self {
        message.map_or(Self::Invalid(span), |message| Self::Refused(syn::Error::new(span.token(), message)))
    }
}

/// The reasons for which compiling will stop, once it has looked for more.
#[derive(Default)]
pub(super) struct Problems(Option<Stop>);

impl Problems {
    /// An import is asked for at once. What seems ill-typed after a refusal may only follow from it.
    pub fn add(&mut self, stop: Stop) -> Result<()> {
        match (&mut self.0, stop) {
            (_, import @ Stop::Import(_)) => return Err(import),
            (Some(Stop::Refused(known)), Stop::Refused(errors)) => {
                let key = |error: &syn::Error| (error.to_string(), error.span().start());
                let seen = Vec::from_iter((&*known).into_iter().map(|error| key(&error)));
                known.extend(errors.into_iter().filter(|error| !seen.contains(&key(error))));
            }
            (Some(_), Stop::Invalid(_)) => {}
            (first, stop) => *first = Some(stop),
        }
        Ok(())
    }

    pub fn report(self) -> Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}

/// Tokens of the checker's own, as if they were written where one of the user's is.
pub(super) fn placed_at(tokens: TokenStream, span: Span) -> TokenStream {
    let place = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), placed_at(group.stream(), span)).into();
        }
        token.set_span(span.token());
        token
    };
    tokens.into_iter().map(place).collect()
}

pub(super) type Result<T> = std::result::Result<T, Stop>;

/// An error at some tokens, with the way to write them instead.
pub(super) fn refuse(at: impl ToTokens, problem: impl Display, help: impl Display) -> Stop {
    Stop::Refused(syn::Error::new_spanned(at, format!("{problem}\nhelp: {help}")))
}

/// The same, at one token's span.
pub(super) fn refuse_at(span: Span, problem: impl Display, help: impl Display) -> Stop {
    refuse(proc_macro2::Ident::new("_", span.token()), problem, help)
}

/// An error for what a later release may allow.
pub(super) fn not_yet(at: impl ToTokens, what: impl Display, help: impl Display) -> Stop {
    refuse(at, format_args!("a kernel cannot use {what} yet"), help)
}

pub(super) fn allocation(at: impl ToTokens) -> Stop {
    refuse(
        at,
        "a kernel cannot allocate",
        "use an array, such as `[0.0; 16]`, or take a `&mut [T]` parameter",
    )
}

/// The error for a kind of expression that the checker has no rule for.
pub(super) fn expression(expr: &Expr) -> Stop {
    match expr {
        Expr::Unsafe(block) => {
            refuse(block.unsafe_token, "a kernel cannot have `unsafe` code", "remove the keyword")
        }
        Expr::RawAddr(_) => refuse(expr, "a kernel cannot use raw pointers", "use a reference or an index"),
        _ => refuse(
            expr,
            "a kernel cannot use this kind of expression",
            "compute it outside and pass the result in",
        ),
    }
}

pub(super) fn macro_call(call: &syn::Macro) -> Stop {
    let name = call.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
    match name.as_str() {
        "vec" | "format" => allocation(&call.path),
        "write" | "writeln" => {
            refuse(&call.path, "a kernel has nothing to write to", "use `print!` or `println!`")
        }
        _ => not_yet(
            &call.path,
            format_args!("`{name}!`"),
            "if it is yours, define it in this file or in the function",
        ),
    }
}

/// Refuses attributes that could change what the code means, such as `cfg`.
pub(super) fn attributes<'a>(attributes: impl IntoIterator<Item = &'a syn::Attribute>) -> Result<()> {
    const HARMLESS: [&str; 8] = ["allow", "expect", "warn", "deny", "forbid", "doc", "rustfmt", "clippy"];
    let harmless = |attribute: &&syn::Attribute| {
        attribute.path().segments.first().is_some_and(|first| HARMLESS.iter().any(|name| first.ident == name))
    };
    match attributes.into_iter().find(|attribute| !harmless(attribute)) {
        Some(other) => Err(refuse(
            other,
            "this attribute cannot be used inside a kernel",
            "put it on the whole function",
        )),
        None => Ok(()),
    }
}
