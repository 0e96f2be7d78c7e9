//! The items under one `#[kernel]`: one item, or all those of a `mod`. Each is checked when it is first needed.

use super::*;
use crate::Tuning;
use crate::front::standard::{self, Topic};
use crate::front::{Export, Library, Template};
use crate::sorted::{SortedMap, SortedSet};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::cell::Cell;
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

/// What other units have that no path leads to.
#[derive(Default)]
pub struct OtherUnits {
    /// Their `impl`s and traits.
    pub library: Library,
    /// The names of their items.
    pub names: SortedSet<String>,
}

/// How much of the other units a result depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// None of them.
    #[default]
    Nothing,
    /// Which names are marked.
    Names,
    /// The `impl`s and their signatures.
    Declarations,
    /// Their functions too.
    Bodies,
}

/// A function or an associated constant that has not been checked yet.
#[derive(Clone)]
pub(super) struct Source<'a> {
    pub context: Context<'a>,
    pub code: Code<'a>,
    pub attributes: &'a [syn::Attribute],
    /// Whether it is left to the host if a kernel cannot run it.
    pub is_optional: bool,
}

/// In a trait, either may lack its body.
#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Function(&'a syn::Signature, Option<&'a syn::Block>),
    Constant(&'a syn::Ident, &'a syn::Type, Option<&'a syn::Expr>),
}

impl<'a> Code<'a> {
    pub fn name(self) -> &'a syn::Ident {
        match self {
            Self::Function(signature, _) => &signature.ident,
            Self::Constant(name, ..) => name,
        }
    }

    pub fn has_body(self) -> bool {
        matches!(self, Self::Function(_, Some(_)) | Self::Constant(_, _, Some(_)))
    }

    /// Its tokens, if it has a body.
    fn tokens(self) -> Option<TokenStream> {
        match self {
            Self::Function(signature, body) => body.map(|body| quote::quote!(#signature #body)),
            Self::Constant(name, _, value) => value.map(|value| quote::quote!(#name #value)),
        }
    }
}

/// A checked `op!`.
pub struct FunctionValue {
    /// The function, whose first parameter is a tuple of its captures.
    pub entry: Id,
    /// The expression of each capture.
    pub captures: Vec<syn::Expr>,
}

/// Items that see one another.
pub struct Unit<'a> {
    pub(super) id: Id,
    pub(super) items: &'a [syn::Item],
    pub(super) imports: &'a [Import],
    pub(super) other_units: Option<&'a OtherUnits>,
    pub(super) need: Cell<Need>,
    pub(super) sources: SortedMap<Id, Source<'a>>,
    pub(super) signatures: HashMap<Id, Signature>,
    /// What each name means; nothing while that is being worked out.
    pub(super) meanings: HashMap<String, Option<Item>>,
    /// The `impl`s and traits among the items.
    pub(super) declared: Vec<Id>,
    /// The functions whose callees are being checked.
    callers: Vec<Id>,
    /// The unmarked constants whose declarations are to be looked for in the whole crate.
    pub(super) sought: Vec<String>,
    /// Whether these are the math functions, the methods of `Block` or a topic of the standard library.
    pub(super) is_built_in: bool,
    pub(super) topic: Option<Topic>,
    /// The topics whose declarations are in the library.
    pub(super) loaded: Vec<Topic>,
    /// Whether the items are those of a `mod`, and so may not all be meant for kernels.
    pub is_module: bool,
    /// Whether the runtime has its `glam` feature.
    pub has_glam: bool,
    /// The free functions that have `fast_math`, by name.
    pub fast_functions: Vec<syn::Ident>,
    /// Whether the functions of `impl`s have it.
    pub fast_members: bool,
    /// All that has been checked or imported.
    pub library: Library,
    /// What names were taken to mean.
    pub assumptions: Assumptions,
}

impl<'a> Unit<'a> {
    /// Prepares to check some items. The id must be unique to them, and the same in every attempt.
    pub fn new(id: Id, items: &'a [syn::Item], imports: &'a [Import]) -> Self {
        let mut unit = Self::bare(id, items, imports);
        unit.load(Topic::Prelude);
        for Import { export, .. } in imports {
            unit.library.take_from(&[&export.library], export.item.roots());
        }
        unit
    }

    pub(super) fn bare(id: Id, items: &'a [syn::Item], imports: &'a [Import]) -> Self {
        Self {
            id,
            items,
            imports,
            other_units: None,
            need: Cell::default(),
            sources: SortedMap::new(),
            signatures: HashMap::new(),
            meanings: HashMap::new(),
            declared: Vec::new(),
            callers: Vec::new(),
            sought: Vec::new(),
            is_built_in: false,
            topic: None,
            loaded: Vec::new(),
            is_module: false,
            has_glam: false,
            fast_functions: Vec::new(),
            fast_members: false,
            library: Library::default(),
            assumptions: Assumptions::default(),
        }
    }

    /// Lets it see the `impl`s of other units.
    pub fn within(mut self, other_units: &'a OtherUnits) -> Self {
        self.library.take_declarations(&other_units.library);
        Self { other_units: Some(other_units), ..self }
    }

    /// How much of the other units has been looked at. Until they have that much, the results may be wrong.
    pub fn need(&self) -> Need {
        self.need.get()
    }

    pub(super) fn needs(&self, need: Need) {
        self.need.set(self.need.get().max(need));
    }

    /// Whether any item of a path's last name has the attribute.
    pub(super) fn is_marked(&self, path: &syn::Path) -> bool {
        self.needs(Need::Names);
        let name = paths::names(path).pop().unwrap_or_default();
        self.other_units.is_some_and(|around| {
            around.names.contains(&name) || around.library.traits.values().any(|def| def.name == name)
        })
    }

    pub(super) fn load(&mut self, topic: Topic) {
        if !self.loaded.contains(&topic) {
            self.loaded.push(topic);
            self.library.take_declarations(&standard::declarations(topic));
        }
    }

    /// The name of an item that kernels can use.
    pub fn name_of(item: &syn::Item) -> Option<&syn::Ident> {
        match item {
            syn::Item::Fn(item) => Some(&item.sig.ident),
            syn::Item::Struct(item) => Some(&item.ident),
            syn::Item::Enum(item) => Some(&item.ident),
            syn::Item::Trait(item) => Some(&item.ident),
            syn::Item::Type(item) => Some(&item.ident),
            syn::Item::Static(item) => Some(&item.ident),
            syn::Item::Const(item) if item.ident != "_" => Some(&item.ident),
            _ => None,
        }
    }

    /// Reads all but the functions' bodies, and gives what each name means.
    pub fn declare(&mut self) -> Result<Vec<(&'a syn::Item, Item)>> {
        for (position, item) in self.items.iter().enumerate() {
            if let syn::Item::Impl(block) = item {
                self.declare_impl(position, block)?;
            }
        }
        let mut meanings = Vec::new();
        for item in self.items {
            let meaning = Self::name_of(item).map(|name| self.own(name)).transpose()?.flatten();
            meanings.extend(meaning.map(|meaning| (item, meaning)));
        }
        Ok(meanings)
    }

    /// Checks the body of every function that has been declared, and reports the problems of all.
    pub fn check_bodies(&mut self) -> Result<()> {
        let mut functions =
            Vec::from_iter(self.sources.iter().map(|(id, source)| (Span::of(source.code.name()).line, *id)));
        functions.sort();
        let mut problems = Problems::default();
        for (_, function) in functions {
            self.complete(function).or_else(|stop| problems.add(stop))?;
        }
        problems.report()
    }

    /// Checks every item, and gives what each name means.
    pub fn check(&mut self) -> Result<Vec<(&'a syn::Item, Item)>> {
        let meanings = self.declare()?;
        self.check_bodies().map(|()| meanings)
    }

    /// What a name means, if it is that of one of these items.
    pub(super) fn own(&mut self, name: &syn::Ident) -> Result<Option<Item>> {
        let (text, Some(item)) = (name.unraw().to_string(), self.item(name)) else { return Ok(None) };
        if let Some(meaning) = self.meanings.get(&text) {
            return meaning.clone().map(Some).ok_or(Stop::Invalid(Span::of(name)));
        }
        let id = self.id.child(&text);
        if let syn::Item::Trait(item) = item {
            return self.declare_trait(id, item).map(|()| Some(Item::Trait(id)));
        }
        self.meanings.insert(text.clone(), None);
        let mut checker = Checker::new(self, Context::default(), Span::of(name));
        let meaning = match item {
            syn::Item::Struct(item) => checker.define_struct(id, item),
            syn::Item::Enum(item) => checker.define_enum(id, item),
            syn::Item::Type(item) => checker.define_alias(item),
            syn::Item::Const(item) => checker.define_constant(item),
            syn::Item::Static(item) => checker.define_static(item),
            _ => Ok(Item::Function(id)),
        };
        if let syn::Item::Fn(syn::ItemFn { sig, block, attrs, .. }) = item {
            let context = Context::default();
            let code = Code::Function(sig, Some(block));
            self.sources
                .insert(id, Source { context, code, attributes: attrs, is_optional: self.topic.is_some() });
        }
        self.meanings.remove(&text);
        self.meanings.insert(text, Some(meaning.as_ref().map_err(Stop::clone)?.clone()));
        meaning.map(Some)
    }

    pub(super) fn item(&self, name: &syn::Ident) -> Option<&'a syn::Item> {
        self.items.iter().find(|item| Self::name_of(item).is_some_and(|own| own.unraw() == name.unraw()))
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
            [name] if path.leading_colon.is_none() => {
                self.own(&name.ident)?.or_else(|| self.within_standard(&name.ident))
            }
            [module, name] if module.ident == "self" && !self.is_single() => self.own(&name.ident)?,
            _ => None,
        };
        let name = import_name(path);
        let imported = || self.imports.iter().find(|import| import_name(&import.path) == name);
        Ok(own.or_else(|| imported().map(|import| import.export.item.clone())))
    }

    /// What a path means. If it is not known, it has to be imported.
    pub(super) fn resolve(&mut self, path: &syn::Path) -> Result<Item> {
        self.known(path)?.ok_or_else(|| Stop::Import(paths::without_arguments(path)))
    }

    pub(super) fn signature(&mut self, function: Id) -> Result<Signature> {
        let of_tree = || self.library.functions.get(&function).map(|tree| &tree.signature);
        if let Some(known) =
            self.signatures.get(&function).or(self.library.members.get(&function)).or_else(of_tree)
        {
            return Ok(known.clone());
        }
        let Source { context, code, .. } =
            self.sources.get(&function).ok_or(Stop::Invalid(Span::default()))?.clone();
        let signature = Checker::new(self, context, Span::of(code.name())).signature(code)?;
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
        let Some(source) = self.sources.get(&function).cloned() else { return Ok(()) };
        let (name, Some(tokens)) = (source.code.name(), source.code.tokens()) else { return Ok(()) };
        if self.callers.contains(&function) {
            return Err(refuse(
                name,
                format_args!("`{name}` calls itself, which a kernel cannot"),
                "use a loop",
            ));
        } else if self.library.functions.contains_key(&function) {
            return Ok(());
        }
        let fast_math = if source.context.owner.is_some() {
            self.fast_members
        } else {
            self.fast_functions.contains(name)
        };
        self.callers.push(function);
        let added = self.retrying(|unit| unit.check_source(function, &source)).and_then(|(tree, twin)| {
            self.add(function, Tree { fast_math, ..tree }, tokens)?;
            self.assumptions.twins.extend(twin.of_item(source.code, source.attributes, &source.context));
            Ok(())
        });
        self.callers.pop();
        added.or_else(|stop| {
            let reason = self.excuse(stop, source.is_optional)?;
            let signature = self.signature(function)?;
            let (name, span) = (name.unraw().to_string(), Span::of(name));
            let body =
                Expr::new(Kind::Refused(format!("a kernel cannot call `{name}`: {reason}")), Ty::UNIT, span);
            let (tree, _) =
                Checker::new(self, Context::default(), span).finish(name, signature, Vec::new(), body)?;
            self.add(function, tree, TokenStream::new())
        })
    }

    fn check_source(&mut self, function: Id, source: &Source<'a>) -> Result<(Tree, Twin)> {
        // Reading the signature again brings its generic parameters and bounds into scope.
        let mut checker = Checker::new(self, source.context.clone(), Span::of(source.code.name()));
        checker.id = function;
        checker.item_body(source.code)
    }

    /// Why something is left to the host, if it may be. It asks only for imports that are sure to come.
    pub(super) fn excuse(&self, stop: Stop, is_optional: bool) -> Result<String> {
        match stop {
            Stop::Refused(error) if is_optional => Ok(error.to_string()),
            Stop::Invalid(span) if is_optional => {
                Ok(format!("its types could not be inferred at line {}", span.line))
            }
            Stop::Import(path) if is_optional && !self.is_marked(&path) => {
                let name = import_name(&path).replace(' ', "");
                Ok(format!(
                    "it uses `{name}`\nhelp: put `#[kernel]` on that, and on this function's `impl` or trait"
                ))
            }
            _ => Err(stop),
        }
    }

    /// Checks again, for as long as that stops at a constant whose declaration can be found.
    fn retrying<T>(&mut self, check: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        loop {
            let hosts = self.assumptions.hosts.len();
            match check(self) {
                Err(Stop::Import(path))
                    if !self.sought.contains(&import_name(&path)) && constants::is_capitalised(&path) =>
                {
                    self.sought.push(import_name(&path));
                    for (id, ..) in self.assumptions.hosts.split_off(hosts) {
                        self.library.constants.remove(&id);
                    }
                }
                other => return other,
            }
        }
    }

    pub(super) fn add(&mut self, id: Id, mut tree: Tree, tokens: TokenStream) -> Result<()> {
        // Which function a trait's member stands for is not known yet.
        let is_direct =
            |used: &&Id| self.library.members.get(used).is_none_or(|member| member.of_trait.is_none());
        let called: Vec<Id> = tree.uses.iter().filter(is_direct).copied().collect();
        called.into_iter().try_for_each(|used| self.complete(used))?;
        if !self.is_built_in {
            add_files(tokens, &mut tree.files);
        }
        let imports_function =
            self.imports.iter().any(|import| matches!(import.export.item, Item::Function(_)));
        self.library.functions.insert(id, Tree { importer: imports_function.then_some(self.id), ..tree });
        Ok(())
    }

    /// A function with all that it calls.
    pub fn template(&self, entry: Id, tuning: Tuning) -> Template {
        Template { library: self.linked(entry), entry, tuning }
    }

    /// Checks the closure of an `op!`.
    pub fn closure(&mut self, generics: &syn::Generics, closure: &syn::ExprClosure) -> Result<FunctionValue> {
        let span = Span::of(&closure.inputs_begin);
        let (tree, twin, captures) = self.retrying(|unit| {
            Checker::new(unit, Context::default(), span).function_value(generics, closure)
        })?;
        self.assumptions.twins = twin.of_closure(closure);
        self.add(self.id, tree, closure.to_token_stream())?;
        Ok(FunctionValue { entry: self.id, captures })
    }

    /// The function value that calls a helper, and has the same generic parameters.
    pub fn helper(&mut self, path: &syn::Path) -> Result<FunctionValue> {
        let (Item::Function(function), span) = (self.resolve(path)?, Span::of(path)) else {
            return Err(Stop::Invalid(Span::of(path)));
        };
        let tree = Checker::new(self, Context::default(), span).forward(function, path)?;
        self.add(self.id, tree, path.to_token_stream())?;
        Ok(FunctionValue { entry: self.id, captures: Vec::new() })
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
