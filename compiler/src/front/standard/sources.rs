//! Reads the standard library, one topic at a time, and checks a function only once something calls it.

use super::RUNTIME_TYPES;
use super::glam::{Glam, Swizzle};
use crate::front::check::Unit;
use crate::front::{Id, Library, Ty};
use crate::ir::Scalar;
use nanoserde::{DeBin, SerBin};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

/// Some files that are read together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Prelude,
    Derived,
    Impls,
    Functions,
    Options,
    Results,
    Orderings,
    Chars,
    Text,
    Slices,
    Iterators,
    Ranges,
    Durations,
    Parsing,
    /// The runtime's views, rows, lists and functions.
    Parameters,
    Number(Scalar),
    WideArithmetic,
    /// The methods of `i128` if that is true, and else of `u128`; and their traits.
    Wide(bool),
    WideImpls(bool),
    /// The definitions of all glam's types.
    Glam,
    GlamMembers(Glam),
    GlamImpls(Glam),
    GlamSwizzle(Glam, Swizzle),
    /// The atomic of an integer.
    Atomic(Scalar),
}

macro_rules! files {
    ($($file:ident)*) => { [$(include_str!(concat!(stringify!($file), ".rs"))),*].concat() };
}

/// Each binary operator's trait and token, and the bound of the numbers that have it.
pub(super) const OPERATORS: [(&str, &str, &str); 10] = [
    ("Add", "+", "Number"),
    ("Sub", "-", "Number"),
    ("Mul", "*", "Number"),
    ("Div", "/", "Number"),
    ("Rem", "%", "Number"),
    ("BitAnd", "&", "Integer"),
    ("BitOr", "|", "Integer"),
    ("BitXor", "^", "Integer"),
    ("Shl", "<<", "Integer"),
    ("Shr", ">>", "Integer"),
];

const RANGES: [&str; 6] =
    ["Range", "RangeInclusive", "RangeFrom", "RangeTo", "RangeToInclusive", "RangeFull"];

fn operator_traits() -> String {
    let binary = OPERATORS.map(|(name, ..)| {
        let method = name.to_lowercase();
        format!(
            "trait {name}<R = Self> {{ type Output; fn {method}(self, right: R) -> Self::Output; }}
             trait {name}Assign<R = Self> {{ fn {method}_assign(&mut self, right: R); }}"
        )
    });
    let unary = ["Neg", "Not"].map(|name| {
        format!("trait {name} {{ type Output; fn {}(self) -> Self::Output; }}", name.to_lowercase())
    });
    binary.concat() + &unary.concat()
}

/// The operators of `Wrapping`; and those of numbers and `bool`s, for generic code to call.
fn operator_impls() -> String {
    let mut text = String::new();
    for (name, token, bound) in OPERATORS {
        let method = name.to_lowercase();
        let number = format!("T: {bound}");
        let (right, value) = match name {
            "Shl" | "Shr" => ("usize", format!("self.0.wrapping_{method}(right as u32)")),
            "BitAnd" | "BitOr" | "BitXor" => ("Self", format!("self.0 {token} right.0")),
            _ => ("Self", format!("self.0.wrapping_{method}(right.0)")),
        };
        text += &format!(
            "impl<T: Integer> {name}<{right}> for Wrapping<T> {{
                 type Output = Self;
                 fn {method}(self, right: {right}) -> Self {{ Wrapping({value}) }}
             }}
             impl<T: Integer> {name}Assign<{right}> for Wrapping<T> {{
                 fn {method}_assign(&mut self, right: {right}) {{ *self = *self {token} right }}
             }}"
        );
        if right == "Self" {
            text += &format!(
                "impl<T: Integer> {name}Assign<T> for Wrapping<T> {{
                     fn {method}_assign(&mut self, right: T) {{ *self = *self {token} Wrapping(right) }}
                 }}"
            );
        }
        let operands: &[_] = match &name[..2] {
            "Sh" => &[("T: Integer, U: Integer", "T", "U")],
            "Bi" => &[(&number, "T", "T"), ("", "bool", "bool")],
            _ => &[(&number, "T", "T"), (&number, "T", "&T"), (&number, "&T", "T"), (&number, "&T", "&T")],
        };
        for (generics, left, right) in operands {
            let output = left.trim_start_matches('&');
            text += &format!(
                "impl<{generics}> {name}<{right}> for {left} {{
                     type Output = {output};
                     fn {method}(self, right: {right}) -> {output} {{ self {token} right }}
                 }}"
            );
            if *left == output {
                text += &format!(
                    "impl<{generics}> {name}Assign<{right}> for {left} {{
                         fn {method}_assign(&mut self, right: {right}) {{ *self {token}= right }}
                     }}"
                );
            }
        }
    }
    text + "impl<T: Number> Neg for T { type Output = T; fn neg(self) -> T { -self } }
            impl<T: Integer> Not for T { type Output = T; fn not(self) -> T { !self } }
            impl<T: Integer> Neg for Wrapping<T> { type Output = Self; fn neg(self) -> Self { Wrapping(self.0.wrapping_neg()) } }
            impl<T: Integer> Not for Wrapping<T> { type Output = Self; fn not(self) -> Self { Wrapping(!self.0) } }
            impl Not for bool { type Output = bool; fn not(self) -> bool { !self } }"
}

/// The operators of a 128-bit integer, for generic code to call.
fn wide_operator_impls() -> String {
    let binary = OPERATORS.map(|(name, token, _)| {
        let method = name.to_lowercase();
        let (generics, right) = if name.starts_with("Sh") { ("U: Integer", "U") } else { ("", "Int") };
        format!(
            "impl<{generics}> {name}<{right}> for Int {{
                 type Output = Int;
                 fn {method}(self, right: {right}) -> Int {{ self {token} right }}
             }}
             impl<{generics}> {name}Assign<{right}> for Int {{
                 fn {method}_assign(&mut self, right: {right}) {{ *self {token}= right }}
             }}"
        )
    });
    binary.concat()
        + "impl Neg for Int { type Output = Int; fn neg(self) -> Int { -self } }
           impl Not for Int { type Output = Int; fn not(self) -> Int { !self } }"
}

impl Topic {
    /// The topic that has a type's own methods.
    pub fn of(ty: &Ty) -> Option<Self> {
        let named = [
            ("Option", Self::Options),
            ("Result", Self::Results),
            ("Ordering", Self::Orderings),
            ("char", Self::Chars),
            ("str", Self::Text),
            ("Peekable", Self::Iterators),
            ("NonZero", Self::Impls),
            ("ControlFlow", Self::Impls),
            ("Duration", Self::Durations),
            ("ParseIntError", Self::Parsing),
            ("u128", Self::Wide(false)),
            ("i128", Self::Wide(true)),
        ];
        let named = named.into_iter().chain(Self::families());
        match *ty {
            Ty::BOOL => Some(Self::Orderings),
            Ty::Scalar(ty) if ty.is_integer() || ty.is_float() => Some(Self::Number(ty)),
            Ty::Slice(_) | Ty::Array(..) => Some(Self::Slices),
            Ty::Iterator(_) => Some(Self::Iterators),
            _ if Glam::of(ty).is_some() => Glam::of(ty).map(Self::GlamMembers),
            _ => { named }.find(|(name, _)| ty.as_standard(name).is_some()).map(|(_, topic)| topic),
        }
    }

    /// Each type or trait whose `impl`s are not in `Derived` or `Impls`, but for glam's, and the topic that has them.
    pub fn homes_of_impls() -> impl Iterator<Item = (&'static str, Self)> {
        let named = [
            ("Peekable", Self::Iterators),
            ("str", Self::Text),
            ("Duration", Self::Durations),
            ("FromStr", Self::Parsing),
            ("u128", Self::WideImpls(false)),
            ("i128", Self::WideImpls(true)),
        ];
        named.into_iter().chain(Self::families())
    }

    /// The types that share a topic, which has both their methods and their traits.
    fn families() -> impl Iterator<Item = (&'static str, Self)> {
        let parameters = RUNTIME_TYPES.iter().map(|known| (known.name, Self::Parameters));
        RANGES.into_iter().map(|name| (name, Self::Ranges)).chain(parameters)
    }

    /// Those topics for some types and traits, with glam's.
    pub fn impls_of(named: impl IntoIterator<Item = Id>) -> impl Iterator<Item = Self> {
        static HOMES: LazyLock<HashMap<Id, Topic>> =
            LazyLock::new(|| Topic::homes_of_impls().map(|(name, topic)| (super::id(name), topic)).collect());
        named.into_iter().filter_map(|id| Glam::with_id(id).map(Self::GlamImpls).or(HOMES.get(&id).copied()))
    }

    fn items(self) -> Vec<syn::Item> {
        let text = match self {
            Self::Prelude => files!(prelude) + &operator_traits(),
            Self::Derived => files!(derived),
            Self::Impls => files!(impls) + &operator_impls(),
            Self::Functions => files!(functions),
            Self::Options => files!(option),
            Self::Results => files!(result),
            Self::Orderings => files!(ordering),
            Self::Chars => files!(chars),
            Self::Text => files!(text),
            Self::Slices => files!(slices sorting arrays),
            Self::Iterators => files!(iterators consumers),
            Self::Ranges => files!(ranges),
            Self::Durations => files!(duration),
            Self::Parsing => files!(parsing),
            Self::Parameters => {
                ["NdView", "NdViewMut"].map(|name| files!(views).replace("AnyView", name)).concat()
                    + &files!(parameters)
            }
            Self::WideArithmetic => files!(wide_arithmetic),
            Self::Wide(false) => files!(wide wide_unsigned integers unsigned),
            Self::Wide(true) => files!(wide wide_signed integers signed),
            Self::WideImpls(_) => files!(wide_impls) + &wide_operator_impls(),
            Self::Number(ty) if ty.is_float() => files!(floats),
            Self::Number(Scalar::U8) => files!(integers unsigned bytes),
            Self::Number(ty) if ty.is_signed() => files!(integers signed),
            Self::Number(_) => files!(integers unsigned),
            Self::Glam => Glam::definitions(),
            Self::GlamMembers(glam) => glam.members(),
            Self::GlamImpls(glam) => glam.impls(),
            Self::GlamSwizzle(glam, swizzle) => glam.swizzled(swizzle),
            Self::Atomic(Scalar::U32) => files!(atomics atomic_floats),
            Self::Atomic(_) => files!(atomics),
        };
        // Inner doc comments may only start a file.
        let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        parse(&code.join("\n"))
    }
}

fn parse(text: &str) -> Vec<syn::Item> {
    syn::parse_file(text).expect("the standard library parses").items
}

/// What has been read. None of it holds a token, so it outlasts the macro that read it.
#[derive(Default)]
struct Read {
    topics: HashMap<Topic, Rc<Library>>,
    /// Each function's topic, and an item that has only that function.
    sources: HashMap<Id, (Topic, String)>,
    functions: HashMap<Id, Rc<Library>>,
}

thread_local!(static READ: RefCell<Read> = RefCell::default());

fn without_tokens(library: &Library) -> Rc<Library> {
    Rc::new(Library::deserialize_bin(&library.serialize_bin()).expect("these bytes were just written"))
}

/// The types, traits, `impl`s and signatures of a topic.
pub fn declarations(topic: Topic) -> Rc<Library> {
    if let Some(known) = READ.with_borrow(|read| read.topics.get(&topic).cloned()) {
        return known;
    }
    let items = topic.items();
    let (library, sources) = Unit::standard(topic, &items).declared();
    let library = without_tokens(&library);
    READ.with_borrow_mut(|read| {
        read.sources.extend(sources.into_iter().map(|(id, text)| (id, (topic, text))));
        read.topics.insert(topic, library.clone());
    });
    library
}

/// A function of a topic that has been read, with the math functions and the signatures that it uses.
pub fn function(id: Id) -> Option<Rc<Library>> {
    if let Some(known) = READ.with_borrow(|read| read.functions.get(&id).cloned()) {
        return Some(known);
    }
    let (topic, text) = READ.with_borrow(|read| read.sources.get(&id).cloned())?;
    let library = without_tokens(&Unit::standard(topic, &parse(&text)).only(id));
    READ.with_borrow_mut(|read| read.functions.insert(id, library.clone()));
    Some(library)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::front::tree::Kind;

    #[test]
    fn every_function_is_accepted_but_those_that_ask_the_width_of_a_usize() {
        use Topic::*;
        let numbers = Scalar::ALL.into_iter().filter(|ty| ty.is_integer() || ty.is_float()).map(Number);
        let others =
            [Prelude, Derived, Impls, Functions, Options, Results, Orderings, Chars, Text, Slices, Iterators];
        let glam = super::Glam::all().flat_map(|glam| [GlamMembers(glam), GlamImpls(glam)]);
        let atomics = [Scalar::U32, Scalar::I32, Scalar::U64, Scalar::I64].map(Atomic);
        others
            .into_iter()
            .chain([Ranges, Durations, Parsing, Parameters, WideArithmetic])
            .chain([false, true].into_iter().flat_map(|is_signed| [Wide(is_signed), WideImpls(is_signed)]))
            .chain(numbers)
            .chain(atomics)
            .chain(glam)
            .for_each(|topic| drop(declarations(topic)));
        let mut refused = Vec::new();
        let all = READ.with_borrow(|read| read.sources.clone());
        for (id, (topic, _)) in &all {
            let tree = &function(*id).unwrap().functions[id];
            if let Kind::Refused(message) = &tree.body.kind
                && !message.contains("has 32 bits")
            {
                refused.push(format!("{topic:?} {}: {message}", tree.name));
            }
        }
        refused.sort();
        assert!(all.len() > 1000 && refused.is_empty(), "of {}:\n{}", all.len(), refused.join("\n"));
    }
}
