//! Calls of the user's own macros.
//!
//! The tokens that an expansion takes from its rule all get one span, its *mark*. A variable with a mark is seen only by names with the
//! same, and those otherwise see what the macro's definition did.

use super::scopes::Nested;
use super::twin::MacroInput;
use super::*;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Stmt;
use syn::parse::Parser;

/// The most expansions in one function.
const MOST_EXPANSIONS: usize = 4096;

/// A `macro_rules!`.
#[derive(Clone)]
pub(super) struct Definition {
    rules: TokenStream,
    /// How many variables were in scope there.
    pub scope: usize,
}

#[derive(Default)]
pub(super) struct Expansions {
    /// Each mark so far, with the `scope` of its macro.
    marks: Vec<(String, usize)>,
    /// Those of the expansions that are being checked.
    open: Vec<String>,
    /// Where the tokens of the outermost call are. A mark is at one of them, so that messages and faults name that line.
    places: Vec<proc_macro2::Span>,
    /// How many variables were in scope at the innermost `move` closure.
    pub outside_move: usize,
}

fn key(span: proc_macro2::Span) -> String {
    format!("{span:?}")
}

fn add_places(tokens: TokenStream, places: &mut Vec<proc_macro2::Span>) {
    for token in tokens {
        places.push(token.span());
        if let TokenTree::Group(group) = token {
            places.extend([group.span_open(), group.span_close()]);
            add_places(group.stream(), places);
        }
    }
}

impl Expansions {
    /// The mark of a name, and how many variables its macro's definition sees.
    pub fn mark_of(&self, name: &syn::Ident) -> Option<&(String, usize)> {
        let own = (!self.marks.is_empty()).then(|| key(name.span()))?;
        self.marks.iter().rfind(|(mark, _)| *mark == own)
    }

    /// Whether a name can mean a variable of that name, which is at some position in the scope.
    pub fn can_see(&self, name: &syn::Ident, variable: &syn::Ident, position: usize) -> bool {
        match (self.mark_of(name), self.mark_of(variable)) {
            (Some((own, _)), Some((other, _))) => own == other,
            (Some((_, scope)), None) => position < *scope,
            (None, other) => other.is_none(),
        }
    }
}

impl Checker<'_, '_> {
    pub(super) fn define_macro(&mut self, item: &syn::ItemMacro) -> Result<()> {
        refusal::attributes(&item.attrs)?;
        if !self.expansions.open.is_empty() {
            return Err(not_yet(item, "a macro that is defined inside the call of another", "move it out"));
        }
        let name = item.ident.as_ref().ok_or_else(|| refusal::macro_call(&item.mac))?;
        let definition = Definition { rules: item.mac.tokens.clone(), scope: self.scope.len() };
        self.nested.push((format!("{}!", name.unraw()), Nested::Macro(definition)));
        Ok(())
    }

    /// The macro that a call names, if it is defined in the function; or, unless it is a standard one, earlier in the file.
    pub(super) fn users_macro(&self, call: &syn::Macro) -> Option<Definition> {
        let name = call.path.get_ident()?;
        if let Some((_, Nested::Macro(found))) =
            self.nested.iter().rfind(|(own, _)| *own == format!("{}!", name.unraw()))
        {
            return Some(found.clone());
        }
        // The name means what is in scope where it ends up, which another macro may have made somewhere else.
        let is_in_place = self.expansions.mark_of(name).is_some() || paths::hygiene(name).starts_with("#0 ");
        let found = self
            .site(name)
            .filter(|_| is_in_place && !macros::is_standard(name))?
            .macro_before(&name.to_string())?;
        let item: syn::ItemMacro = syn::parse_str(&found.text).ok()?;
        Some(Definition { rules: item.mac.tokens, scope: 0 })
    }

    /// Checks a call. The variables of one that `is_statement` stay in scope.
    pub(super) fn expansion(
        &mut self,
        call: &syn::Macro,
        definition: Definition,
        is_statement: bool,
        expected: Option<&Ty>,
    ) -> Result<Expr> {
        let cannot = |why: &str| {
            let name = import_name(&call.path);
            refuse(
                &call.path,
                format_args!("a kernel cannot expand `{name}!`: {why}"),
                "write out what the macro does",
            )
        };
        let mark = self
            .new_mark(call, definition.scope)
            .ok_or_else(|| cannot("it leads to too many calls of macros"))?;
        let tokens = macro_rules::expand(definition.rules, call.tokens.clone(), mark).map_err(cannot)?;
        let stmts =
            syn::Block::parse_within.parse2(tokens).map_err(|_| Stop::Invalid(Span::of(&call.path)))?;

        self.expansions.open.push(key(mark));
        let checked = match &stmts[..] {
            [Stmt::Expr(value, None)] => self.expr_like(value, expected),
            [Stmt::Expr(value, _)] if !is_statement => self.expr_like(value, expected),
            _ => self.statements(&stmts, expected, Span::of(&call.path)),
        };
        self.expansions.open.pop();
        self.took_macro(call, MacroInput::Expansion(stmts));
        checked
    }

    /// A span that no open expansion and no variable in scope has.
    fn new_mark(&mut self, call: &syn::Macro, scope: usize) -> Option<proc_macro2::Span> {
        let Expansions { marks, open, places, .. } = &mut self.expansions;
        if open.is_empty() {
            places.clear();
            add_places(call.to_token_stream(), places);
        }
        let in_scope = Vec::from_iter(self.scope.iter().map(|(name, _)| key(name.span())));
        let mut candidates = places.iter().map(|place| proc_macro2::Span::mixed_site().located_at(*place));
        let mark = candidates.find(|mark| !open.contains(&key(*mark)) && !in_scope.contains(&key(*mark)))?;
        marks.push((key(mark), scope));
        (marks.len() <= MOST_EXPANSIONS && open.len() < expressions::MOST_DEPTH / 2).then_some(mark)
    }

    /// Notes that a name from a macro's rule means a variable from around its definition, if it does.
    pub(super) fn reach_out(&mut self, written: &syn::ExprPath, local: LocalId) -> Result<()> {
        let name = &written.path.segments[0].ident;
        let Some((_, scope)) = self.expansions.mark_of(name) else { return Ok(()) };
        let Some(position) = self.scope[..].iter().take(*scope).rposition(|(_, own)| *own == local) else {
            return Ok(());
        };
        let variable = self.scope[position].0.clone();
        let is_hidden = self.local(&variable.clone().into()) != Some(local);
        if is_hidden || (self.locals[local.0].mutable && position < self.expansions.outside_move) {
            let problem = format!(
                "the `{name}` that this macro uses has been hidden since, or is taken by a `move` closure"
            );
            return Err(refuse(name, problem, "pass it to the macro"));
        }
        self.took_variable(written, variable);
        Ok(())
    }
}
