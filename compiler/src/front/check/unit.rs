//! The items under one `#[kernel]`: one item, or all those of a `mod`. Each is checked when it is first needed.

use super::*;
use crate::Tuning;
use crate::front::{Export, Library, Template, emit};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::HashMap;

/// An item from outside, and the path that it was asked for by.
pub struct Import {
    /// The path, with no generic arguments.
    pub path: syn::Path,
    /// The item.
    pub export: Export,
}

/// What tells one import from another.
pub fn import_name(path: &syn::Path) -> String {
    paths::without_arguments(path).to_token_stream().to_string()
}

/// A function or an associated constant that has not been checked yet.
#[derive(Clone)]
pub(super) struct Source<'a> {
    pub context: Context<'a>,
    pub code: Code<'a>,
    pub attributes: &'a [syn::Attribute],
}

#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Function(&'a syn::Signature, &'a syn::Block),
    Constant(&'a syn::ImplItemConst),
}

impl<'a> Code<'a> {
    pub fn name(self) -> &'a syn::Ident {
        match self {
            Self::Function(signature, _) => &signature.ident,
            Self::Constant(constant) => &constant.ident,
        }
    }
}

/// A checked `op!`.
pub struct FunctionValue {
    /// Its code, whose first parameter is a tuple of its captures.
    pub template: Template,
    /// The expression of each capture.
    pub captures: Vec<syn::Expr>,
}

/// Items that see one another.
pub struct Unit<'a> {
    pub(super) id: Id,
    items: &'a [syn::Item],
    imports: &'a [Import],
    pub(super) sources: HashMap<Id, Source<'a>>,
    signatures: HashMap<Id, Signature>,
    /// What each name means; nothing while that is being worked out.
    meanings: HashMap<String, Option<Item>>,
    /// The functions whose callees are being checked.
    callers: Vec<Id>,
    /// Whether these are the math functions or the methods of `Block`.
    pub(super) is_built_in: bool,
    /// The free functions that have `fast_math`, by name.
    pub fast_functions: Vec<syn::Ident>,
    /// Whether the functions of `impl`s have it.
    pub fast_members: bool,
    /// All that has been checked or imported.
    pub library: Library,
    /// What names were taken to mean.
    pub assumptions: Assumptions,
}

/// The name of an item that kernels can use.
pub(super) fn name_of(item: &syn::Item) -> Option<&syn::Ident> {
    match item {
        syn::Item::Fn(item) => Some(&item.sig.ident),
        syn::Item::Struct(item) => Some(&item.ident),
        syn::Item::Enum(item) => Some(&item.ident),
        syn::Item::Type(item) => Some(&item.ident),
        syn::Item::Const(item) if item.ident != "_" => Some(&item.ident),
        _ => None,
    }
}

impl<'a> Unit<'a> {
    /// Prepares to check some items. The id must be unique to them, and the same in every attempt.
    pub fn new(id: Id, items: &'a [syn::Item], imports: &'a [Import]) -> Self {
        let (sources, signatures, meanings, callers, assumptions, mut library): (_, _, _, _, _, Library) =
            Default::default();
        for Import { export, .. } in imports {
            library.take_from(&export.library, export.item.roots(), true);
        }

        Self {
            id,
            items,
            imports,
            sources,
            signatures,
            meanings,
            callers,
            is_built_in: false,
            fast_functions: Vec::new(),
            fast_members: false,
            library,
            assumptions,
        }
    }

    /// The name of an item that kernels can use.
    pub fn name_of(item: &syn::Item) -> Option<&syn::Ident> {
        name_of(item)
    }

    pub(in crate::front) fn built_in(id: Id, items: &'a [syn::Item]) -> Library {
        let mut unit = Self { is_built_in: true, ..Self::new(id, items, &[]) };
        match unit.check() {
            Ok(_) => unit.library,
            Err(Stop::Refused(error)) => unreachable!("a built-in library is refused: {error}"),
            Err(Stop::Import(path)) => unreachable!("a built-in library lacks `{}`", import_name(&path)),
            Err(Stop::Invalid(span)) => unreachable!("a built-in library is ill-typed at line {}", span.line),
        }
    }

    /// Checks every item, and gives what each name means.
    pub fn check(&mut self) -> Result<Vec<(&'a syn::Item, Item)>> {
        for (position, item) in self.items.iter().enumerate() {
            if let syn::Item::Impl(block) = item {
                self.declare_members(self.id.child(&position.to_string()), block)?;
            }
        }
        let mut meanings = Vec::new();
        for item in self.items {
            meanings.extend(
                name_of(item)
                    .map(|name| self.own(name))
                    .transpose()?
                    .flatten()
                    .map(|meaning| (item, meaning)),
            );
        }
        let members = meanings.iter().filter_map(|(item, meaning)| match (item, meaning) {
            (syn::Item::Struct(_) | syn::Item::Enum(_), Item::Type(Ty::Named(id, _), _)) => {
                Some(&self.library.types[id].members)
            }
            _ => None,
        });
        let members: Vec<Id> = members.flatten().map(|(_, member)| *member).collect();
        for function in
            meanings.iter().flat_map(|(_, meaning)| meaning.roots()).chain(members.iter().copied())
        {
            self.complete(function)?;
        }
        members.into_iter().try_for_each(|member| self.try_helper(member)).map(|()| meanings)
    }

    /// What a name means, if it is that of one of these items.
    pub(super) fn own(&mut self, name: &syn::Ident) -> Result<Option<Item>> {
        let (text, Some(item)) = (name.unraw().to_string(), self.item(name)) else { return Ok(None) };
        if let Some(meaning) = self.meanings.get(&text) {
            return meaning.clone().map(Some).ok_or(Stop::Invalid(Span::of(name)));
        }
        self.meanings.insert(text.clone(), None);
        let (id, mut checker) =
            (self.id.child(&text), Checker::new(self, Context::default(), Span::of(name)));
        let meaning = match item {
            syn::Item::Struct(item) => checker.define_struct(id, item),
            syn::Item::Enum(item) => checker.define_enum(id, item),
            syn::Item::Type(item) => checker.define_alias(item),
            syn::Item::Const(item) => checker.define_constant(item),
            _ => Ok(Item::Function(id)),
        };
        if let syn::Item::Fn(item) = item {
            self.sources.insert(
                id,
                Source {
                    context: Context::default(),
                    code: Code::Function(&item.sig, &item.block),
                    attributes: &item.attrs,
                },
            );
        }
        self.meanings.remove(&text);
        self.meanings.insert(text, Some(meaning.as_ref().map_err(Stop::clone)?.clone()));
        meaning.map(Some)
    }

    pub(super) fn item(&self, name: &syn::Ident) -> Option<&'a syn::Item> {
        self.items.iter().find(|item| name_of(item).is_some_and(|own| own.unraw() == name.unraw()))
    }

    /// Whether a struct is one of these items or of their imports, and not only what one of those holds or gives.
    pub(super) fn names_type(&self, id: Id) -> bool {
        let is_it = |item: &Item| matches!(item, Item::Type(Ty::Named(named, _), _) if *named == id);
        self.meanings
            .values()
            .flatten()
            .chain(self.imports.iter().map(|import| &import.export.item))
            .any(is_it)
    }

    /// Whether there is nothing here but one item.
    pub(super) fn is_single(&self) -> bool {
        self.items.len() == 1
    }

    /// What a path means, if it names one of these items or one that has been imported.
    pub(super) fn known(&mut self, path: &syn::Path) -> Result<Option<Item>> {
        let own = match Vec::from_iter(&path.segments)[..] {
            [name] if path.leading_colon.is_none() => self.own(&name.ident)?,
            [module, name] if module.ident == "self" && !self.is_single() => self.own(&name.ident)?,
            _ => None,
        };
        let name = import_name(path);
        Ok(own.or_else(|| {
            self.imports
                .iter()
                .find(|import| import_name(&import.path) == name)
                .map(|import| import.export.item.clone())
        }))
    }

    /// What a path means. If it is not known, it has to be imported.
    pub(super) fn resolve(&mut self, path: &syn::Path) -> Result<Item> {
        self.known(path)?.ok_or_else(|| Stop::Import(paths::without_arguments(path)))
    }

    pub(super) fn signature(&mut self, function: Id) -> Result<Signature> {
        if let Some(known) = self.signatures.get(&function).or(self
            .library
            .functions
            .get(&function)
            .map(|tree| &tree.signature))
        {
            return Ok(known.clone());
        }
        let Source { context, code, .. } = self.sources[&function].clone();
        let signature = Checker::new(self, context, Span::default()).signature(code)?;
        Ok(self.signatures.entry(function).or_insert(signature).clone())
    }

    /// The signature of one of these functions, even if its body has a mistake.
    pub fn signature_of(&mut self, name: &syn::Ident) -> Option<Signature> {
        let Ok(Some(Item::Function(function))) = self.own(name) else { return None };
        self.signature(function).ok()
    }

    /// What the name of one of these items means, even if another item has a mistake.
    pub fn meaning_of(&mut self, name: &syn::Ident) -> Option<Item> {
        self.own(name).ok().flatten()
    }

    /// Checks a function of this unit, and those that it calls.
    pub(super) fn complete(&mut self, function: Id) -> Result<()> {
        let Some(Source { mut context, code, attributes }) = self.sources.get(&function).cloned() else {
            return Ok(());
        };
        let name = code.name();
        let tokens = match code {
            Code::Function(signature, block) => quote::quote!(#signature #block),
            Code::Constant(constant) => constant.to_token_stream(),
        };
        if self.callers.contains(&function) {
            return Err(refuse(
                name,
                format_args!("`{name}` calls itself, which a kernel cannot"),
                "use a loop",
            ));
        } else if self.library.functions.contains_key(&function) {
            return Ok(());
        }
        let (signature, fast_math) = (
            self.signature(function)?,
            if context.owner.is_some() { self.fast_members } else { self.fast_functions.contains(name) },
        );
        context.generics.clone_from(&signature.generics);
        self.callers.push(function);
        let (block, checker) = (context.block, Checker::new(self, context, Span::of(name)));
        let tree = match code {
            Code::Function(written, block) => {
                let patterns: Vec<syn::Pat> = written.inputs.iter().map(signature::pattern_of).collect();
                checker.function(name.unraw().to_string(), signature, patterns.iter(), |checker, result| {
                    checker.block(block, Some(result))
                })
            }
            Code::Constant(constant) => {
                checker.function(name.to_string(), signature, [].iter(), |checker, _| {
                    checker.expr(&constant.expr)
                })
            }
        };
        let added = tree.and_then(|(tree, twin)| {
            self.assumptions.twins.extend(twin.of_item(code, attributes, block));
            self.add(function, Tree { fast_math, ..tree }, tokens)
        });
        self.callers.pop();
        added
    }

    pub(super) fn add(&mut self, id: Id, mut tree: Tree, tokens: TokenStream) -> Result<()> {
        tree.uses.iter().try_for_each(|&used| self.complete(used))?;
        if !self.is_built_in {
            add_files(tokens, &mut tree.files);
        }
        self.library.functions.insert(id, tree);
        Ok(())
    }

    /// A function with all that it calls.
    pub fn template(&self, entry: Id, tuning: Tuning) -> Template {
        let mut library = Library::default();
        library.take_from(&self.library, vec![entry], false);
        Template { library, entry, tuning }
    }

    /// Finds what a function that is only called cannot do, so that the error is at its own tokens.
    pub fn try_helper(&self, function: Id) -> Result<()> {
        Ok(emit::trial(&self.template(function, Tuning::default()).open())?)
    }

    /// An item with all that those who use it need.
    pub fn export(&self, item: Item) -> Export {
        let mut library = Library::default();
        library.take_from(&self.library, item.roots(), true);
        Export { item, library }
    }

    /// Checks the closure of an `op!`.
    pub fn closure(&mut self, generics: &syn::Generics, closure: &syn::ExprClosure) -> Result<FunctionValue> {
        let checker = Checker::new(self, Context::default(), Span::of(&closure.inputs_begin));
        let (tree, twin, captures) = checker.function_value(generics, closure)?;
        self.assumptions.twins = twin.of_closure(closure);
        self.add(self.id, tree, closure.to_token_stream())?;
        Ok(FunctionValue { template: self.template(self.id, Tuning::default()), captures })
    }

    /// The function value that calls a helper, and has the same generic parameters.
    pub fn helper(&mut self, path: &syn::Path) -> Result<FunctionValue> {
        let (Item::Function(function), span) = (self.resolve(path)?, Span::of(path)) else {
            return Err(Stop::Invalid(Span::of(path)));
        };
        let tree = Checker::new(self, Context::default(), span).forward(function, path)?;
        self.add(self.id, tree, path.to_token_stream())?;
        Ok(FunctionValue { template: self.template(self.id, Tuning::default()), captures: Vec::new() })
    }
}

fn add_files(tokens: TokenStream, files: &mut Vec<String>) {
    for token in tokens {
        let file = token.span().file();
        files.extend((!files.contains(&file)).then_some(file));
        if let TokenTree::Group(group) = token {
            add_files(group.stream(), files);
        }
    }
}
