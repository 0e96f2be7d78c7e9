//! Checked items, each with all that it depends on.

use super::Ty;
use super::traits::{Impl, Predicate, TraitDef};
use super::tree::{Tag, Tree};
use crate::ir::{Bound, Const, Scalar};
use crate::sorted::{SortedMap, SortedSet};
use nanoserde::{DeBin, SerBin};

/// Names a function, a type or a host constant, and is the same wherever that is imported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, SerBin, DeBin)]
pub struct Id(pub u64);

impl Id {
    /// What the id of each method of `Block` is a child of.
    pub(super) fn block_methods() -> Self {
        Self::default().child("Block")
    }

    /// The id of something that is called `name` within this.
    pub fn child(self, name: &str) -> Self {
        Self(crate::checksum::checksum(&[&self.0.to_le_bytes(), name.as_bytes()].concat()))
    }
}

/// Functions and types, with every name in them resolved.
#[derive(Clone, Default, SerBin, DeBin)]
pub struct Library {
    pub(super) functions: SortedMap<Id, Tree>,
    /// The members of `impl`s and traits, whether or not their trees are here.
    pub(super) members: SortedMap<Id, Signature>,
    pub(super) traits: SortedMap<Id, TraitDef>,
    pub(super) impls: SortedMap<Id, Impl>,
    /// The structs and enums.
    pub types: SortedMap<Id, TypeDef>,
    /// The host's constants that the functions use, each with the number of its scalars.
    pub constants: SortedMap<Id, u32>,
}

/// A generic parameter.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Generic {
    /// Its name.
    pub name: String,
    /// What it stands for.
    pub kind: GenericKind,
    /// Whether it has a bound that a number may not meet, or is an `impl Trait` and cannot be written.
    pub is_constrained: bool,
}

/// What a generic parameter stands for.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum GenericKind {
    /// A type with this bound.
    Type(Bound),
    /// A constant of this type.
    Const(Scalar),
    /// A closure or an iterator, which has this type whichever one it is.
    Function(Ty),
}

impl Generic {
    /// A type parameter that was not written, and that a turbofish leaves out.
    pub fn unnamed(bound: Bound) -> Self {
        Self { name: String::new(), kind: GenericKind::Type(bound), is_constrained: true }
    }

    /// What its name means, if it is the parameter at `position`.
    pub fn ty(&self, position: usize) -> Ty {
        match &self.kind {
            GenericKind::Type(bound) => Ty::Scalar(Scalar::Generic(position as u8, *bound)),
            GenericKind::Const(_) => Ty::Param(position as u8),
            GenericKind::Function(ty) => ty.clone(),
        }
    }
}

/// The Rust types of a function's parameters and result.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Signature {
    /// The generic parameters: those of its `impl`, and then its own.
    pub generics: Vec<Generic>,
    /// The type of its `impl`, and how many of the generic parameters are that one's.
    pub owner: Option<(Ty, u8)>,
    /// The trait that declares it. `Self` is then the first generic parameter.
    pub of_trait: Option<Id>,
    /// The traits that its types must implement.
    pub bounds: Vec<Predicate>,
    /// Whether its first parameter is `self`.
    pub is_method: bool,
    /// The parameters' types.
    pub params: Vec<Ty>,
    /// The result's type.
    pub result: Ty,
}

impl Signature {
    /// That of a function outside any `impl`, with no bounds.
    pub fn free(generics: Vec<Generic>, params: Vec<Ty>, result: Ty) -> Self {
        Self { generics, owner: None, of_trait: None, bounds: Vec::new(), is_method: false, params, result }
    }

    /// What each generic parameter's name means.
    pub(super) fn own_types(&self) -> Vec<Ty> {
        self.generics.iter().enumerate().map(|(position, generic)| generic.ty(position)).collect()
    }

    /// How many of the generic parameters are those of its `impl` or trait.
    pub(super) fn inherited(&self) -> usize {
        self.owner.as_ref().map_or(0, |(_, count)| usize::from(*count))
    }

    /// The types and traits that it names.
    pub(super) fn named(&self) -> Vec<Id> {
        let types = self.params.iter().chain([&self.result]).chain(self.owner.iter().map(|(owner, _)| owner));
        types.flat_map(Ty::named).chain(self.bounds.iter().flat_map(Predicate::named)).collect()
    }
}

/// A struct or an enum.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct TypeDef {
    /// Its name.
    pub name: String,
    /// Its generic parameters.
    pub generics: Vec<Generic>,
    /// The default of each of those.
    pub defaults: Vec<Option<Ty>>,
    /// Its fields or variants.
    pub body: Body,
    /// The traits that it derives.
    pub derives: Vec<String>,
    /// Whether it has a `repr` that moves its fields from where `repr(C)` has them.
    pub has_own_layout: bool,
}

impl TypeDef {
    /// What its name means, given its id.
    pub fn item(&self, id: Id) -> Item {
        let arguments = self.generics.iter().enumerate().map(|(position, generic)| generic.ty(position));
        Item::Type(Ty::Named(id, arguments.collect()), self.generics.clone())
    }
}

/// What a type is made of.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Body {
    /// The names and types of a struct's fields.
    Struct(Vec<(String, Ty)>),
    /// An enum's variants.
    Enum(Vec<Variant>),
}

/// One variant of an enum.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Variant {
    /// Its name.
    pub name: String,
    /// Its discriminant.
    pub discriminant: i32,
    /// The names and types of its fields.
    pub fields: Vec<(String, Ty)>,
    /// Whether it is marked `#[default]`.
    pub is_default: bool,
}

impl Variant {
    /// The tag of one of an enum's variants, unless none has a field: a value is then only its discriminant.
    pub(super) fn tag(all: &[Self], position: usize) -> Option<Tag> {
        let value = match all.len() {
            2 => Const::from(position == 1),
            _ => Const::from_int(Scalar::I32, all.get(position)?.discriminant.into()),
        };
        let first = 1 + all[..position].iter().map(|variant| variant.fields.len()).sum::<usize>();
        all.iter().any(|variant| !variant.fields.is_empty()).then_some(Tag { value, first })
    }
}

/// What the name of a `#[kernel]` item means.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Item {
    /// A function.
    Function(Id),
    /// A struct, an enum or an alias, with its generic parameters.
    Type(Ty, Vec<Generic>),
    /// A trait.
    Trait(Id),
    /// A constant's type and, if the front end could work it out, its scalars.
    Constant(Ty, Option<Vec<Const>>),
}

/// An item, as those that use it receive it.
#[derive(Clone, SerBin, DeBin)]
pub struct Export {
    /// What it is.
    pub item: Item,
    /// All that it depends on.
    pub library: Library,
}

/// The bytes that carry something from one macro to another.
pub fn encode(value: &impl SerBin) -> Vec<u8> {
    let mut bytes = env!("CARGO_PKG_VERSION").to_owned().serialize_bin();
    value.ser_bin(&mut bytes);
    bytes
}

/// Reads those bytes, unless another version of the compiler wrote them.
pub fn decode<T: DeBin>(bytes: &[u8]) -> Option<T> {
    let mut at = 0;
    (String::de_bin(&mut at, bytes).ok()? == env!("CARGO_PKG_VERSION"))
        .then(|| T::de_bin(&mut at, bytes).ok())?
}

impl Library {
    /// A function's signature.
    pub fn signature(&self, function: Id) -> &Signature {
        self.members.get(&function).unwrap_or_else(|| &self.functions[&function].signature)
    }

    /// The units whose functions are here and call those of others.
    pub fn importers(&self) -> SortedSet<Id> {
        self.functions.values().filter_map(|tree| tree.importer).collect()
    }

    /// The fields of a struct with these generic arguments.
    pub fn fields(&self, id: Id, arguments: &[Ty]) -> Option<Vec<(String, Ty)>> {
        let Body::Struct(fields) = &self.types.get(&id)?.body else { return None };
        Some(fields.iter().map(|(name, ty)| (name.clone(), ty.substitute(arguments))).collect())
    }

    /// The variants of an enum.
    pub fn variants(&self, id: Id) -> Option<&[Variant]> {
        if let Body::Enum(variants) = &self.types.get(&id)?.body { Some(variants) } else { None }
    }

    /// The types of all the fields of a struct or an enum with these generic arguments.
    pub fn contents(&self, id: Id, arguments: &[Ty]) -> Vec<Ty> {
        let of_variants = self.variants(id).into_iter().flatten().flat_map(|variant| &variant.fields);
        let of_struct = self.fields(id, arguments).into_iter().flatten().map(|(_, ty)| ty);
        of_variants.map(|(_, ty)| ty.substitute(arguments)).chain(of_struct).collect()
    }

    /// Whether a type, or that of any field within it, passes the test.
    pub fn holds(&self, ty: &Ty, test: &impl Fn(&Ty) -> bool) -> bool {
        match ty {
            _ if test(ty) => true,
            Ty::Named(id, arguments) => {
                self.contents(*id, arguments).iter().any(|part| self.holds(part, test))
            }
            _ => ty.parts().into_iter().any(|part| self.holds(part, test)),
        }
    }

    /// Copies some items from other libraries, and all that they use, but for the `impl`s of traits.
    pub fn take_from(&mut self, sources: &[&Self], mut pending: Vec<Id>) {
        /// Copies an entry, and gives it if it is new.
        fn copy<'s, T: Clone>(
            id: Id,
            own: &mut SortedMap<Id, T>,
            mut others: impl Iterator<Item = &'s SortedMap<Id, T>>,
        ) -> Option<&'s T> {
            let found = others.find_map(|other| other.get(&id)).filter(|_| !own.contains_key(&id))?;
            own.insert(id, found.clone());
            Some(found)
        }
        while let Some(id) = pending.pop() {
            let all = || sources.iter();
            if let Some(tree) = copy(id, &mut self.functions, all().map(|source| &source.functions)) {
                pending.extend(&tree.uses);
            }
            if let Some(signature) = copy(id, &mut self.members, all().map(|source| &source.members)) {
                pending.extend(signature.named());
            }
            if copy(id, &mut self.types, all().map(|source| &source.types)).is_some() {
                pending.extend(self.contents(id, &[]).iter().flat_map(Ty::named));
            }
            if let Some(def) = copy(id, &mut self.traits, all().map(|source| &source.traits)) {
                pending.extend(def.implied.iter().flat_map(Predicate::named));
            }
            copy(id, &mut self.constants, all().map(|source| &source.constants));
        }
    }

    /// Copies the types, traits, `impl`s and signatures of another library.
    pub fn take_declarations(&mut self, source: &Self) {
        self.members.extend(source.members.clone());
        self.types.extend(source.types.clone());
        self.traits.extend(source.traits.clone());
        self.impls.extend(source.impls.clone());
    }

    /// Adds all that another library has.
    pub fn absorb(&mut self, source: Self) {
        self.take_declarations(&source);
        self.functions.extend(source.functions);
        self.constants.extend(source.constants);
    }

    /// The members that are called here, and whose trees are not.
    #[cfg(feature = "syntax")]
    pub(super) fn missing(&self) -> impl Iterator<Item = (Id, &Signature)> {
        let all = self.members.iter().map(|(id, signature)| (*id, signature));
        all.filter(|(id, _)| !self.functions.contains_key(id))
    }
}

impl Ty {
    /// The structs, enums and traits that it names.
    pub fn named(&self) -> Vec<Id> {
        let own = if let Self::Named(id, _) | Self::Associated(id, ..) | Self::Object(id, ..) = self {
            Some(*id)
        } else {
            None
        };
        self.parts().into_iter().flat_map(Self::named).chain(own).collect()
    }
}

impl Item {
    /// What it needs of a library.
    pub fn roots(&self) -> Vec<Id> {
        match self {
            Self::Function(id) | Self::Trait(id) => vec![*id],
            Self::Type(ty, _) | Self::Constant(ty, _) => ty.named(),
        }
    }
}
