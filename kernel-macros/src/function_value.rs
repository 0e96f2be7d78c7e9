//! `op!`: a closure or a helper, as a value that a launch can pass.

use crate::expand::allow_all;
use crate::state::{Failure, State, Task};
use crate::{assertions, definition, generics, nesting};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use striate_compiler::Tuning;
use striate_compiler::front::check::{FunctionValue, Need, Unit};
use syn::parse::{Parse, ParseStream};

/// What is between the parentheses.
enum Written {
    Closure(syn::Generics, Box<syn::ExprClosure>),
    Helper(syn::Path),
}

impl Parse for Written {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (generics, mut function): (syn::Generics, syn::Expr) = (input.parse()?, input.parse()?);
        input.parse::<Option<syn::Token![,]>>()?;
        while let syn::Expr::Group(group) = function {
            function = *group.expr;
        }
        match function {
            syn::Expr::Closure(closure) => Ok(Self::Closure(generics, Box::new(closure))),
            syn::Expr::Path(helper) if helper.qself.is_none() => Ok(Self::Helper(helper.path)),
            other => Err(syn::Error::new_spanned(
                other,
                "`op!` takes a closure, or the name of a `#[kernel]` function",
            )),
        }
    }
}

pub fn start(input: TokenStream) -> TokenStream {
    if let Err(error) = nesting::require_shallow(input.clone()) {
        return error.into_compile_error();
    }
    let mut tokens = input.into_iter();
    let options = if let Some(TokenTree::Group(runtime)) = tokens.next() {
        runtime.stream()
    } else {
        TokenStream::new()
    };
    let mut state = State::new(Task::FunctionValue, options, tokens.collect());
    state.id = crate::registry::get().unique(state.id);
    state.go_on()
}

pub fn step(state: State) -> TokenStream {
    let (runtime, written): (syn::Path, Written) =
        match (syn::parse2(state.options.clone()), syn::parse2(state.written.clone())) {
            (Ok(runtime), Ok(written)) => (runtime, written),
            (Err(error), _) | (_, Err(error)) => return error.into_compile_error(),
        };
    compile(&state, &written, &runtime).unwrap_or_else(|failure| {
        let failure = state.unless_in_vain(failure);
        state.answer(failure, |message| match &written {
            // rustc still checks the closure, and may have the better message.
            Written::Closure(_, closure) => {
                let plain = plain(closure.to_token_stream(), closure.inputs.len());
                quote!({ #message #runtime::__private::stand_in(#plain) })
            }
            Written::Helper(_) => {
                quote!({ #message #runtime::__private::stand_in(|_| #runtime::__private::never()) })
            }
        })
    })
}

/// A closure of one tuple that calls the function as it is written.
fn plain(function: TokenStream, arity: usize) -> TokenStream {
    let names: Vec<Ident> =
        (0..arity).map(|position| format_ident!("__{}", position, span = Span::mixed_site())).collect();
    quote!(|(#(#names,)*)| { let __function = #function; __function(#(#names),*) })
}

/// Statements that borrow some buffers and make the name of each mean a slice; and the list of them.
fn borrow(
    buffers: &[syn::Expr],
    is_generic: impl Iterator<Item = bool>,
    runtime: &syn::Path,
) -> (TokenStream, TokenStream) {
    let names =
        (0..buffers.len()).map(|position| format_ident!("__buffer{}", position, span = Span::mixed_site()));
    let names = Vec::from_iter(names);
    let each = buffers.iter().zip(&names).zip(is_generic).map(|((buffer, name), is_generic)| {
        let as_slice =
            matches!(buffer, syn::Expr::Path(_)).then(|| quote!(let #buffer = #name.as_written();));
        quote! {
            let #name = { use #runtime::__private::Capture as _; #buffer.__capture(#is_generic) };
            #as_slice
        }
    });
    (each.collect(), names.iter().rfold(quote!(()), |rest, name| quote!((#name, #rest))))
}

fn compile(state: &State, written: &Written, runtime: &syn::Path) -> Result<TokenStream, Failure> {
    let (imports, failure) = state.decode();
    failure.map_or(Ok(()), Err)?;
    let other_units = state.other_units();
    let mut unit = Unit::new(state.id, &[], &imports).within(&other_units);
    unit.has_glam = cfg!(feature = "glam");
    let (checked, function, arguments) = match written {
        Written::Closure(own, closure) => {
            (unit.closure(own, closure), closure.to_token_stream(), generics::written_names(own))
        }
        Written::Helper(path) => {
            let arguments = match path.segments.last().map(|last| &last.arguments) {
                Some(syn::PathArguments::AngleBracketed(written)) => {
                    written.args.iter().map(ToTokens::to_token_stream).collect()
                }
                _ => Vec::new(),
            };
            (unit.helper(path), path.to_token_stream(), arguments)
        }
    };
    let checked =
        checked.map(|FunctionValue { entry, captures }| (unit.template(entry, Tuning::default()), captures));
    let (template, captures) = state.settled(checked, unit.need(), Need::Bodies)?;
    let signature = template.signature();
    let allow = allow_all();
    let instance = assertions::for_instance(&template, &arguments, runtime);
    let twin = &unit.assumptions.twins;
    let arguments = generics::arguments(&signature.generics, &arguments, runtime);
    let plain = plain(function, signature.params.len() - 1);
    let elements = template.captures().1;
    let (values, buffers) = captures.split_at(captures.len() - elements.len());
    let is_generic = elements.iter().map(|(_, element)| template.library.form(element, &[]).is_generic());
    let (borrowing, borrowed) = borrow(buffers, is_generic, runtime);
    let shared = assertions::expand(&unit, state.id, &imports, runtime);
    let code = definition::function_value(template, runtime)?;
    Ok(quote!({
        #allow
        let __op = {
            use #runtime::__private::{confirm as __confirm, cpu as __cpu};
            #shared
            #code
            #instance
            let __values = (#(#values,)*);
            #borrowing
            let __op = #runtime::__private::closure::<__Code<#(#arguments),*>, _, _, _, _>(__values, #borrowed, #plain);
            #twin
            __op
        };
        __op
    }))
}
