//! The types of generated values.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub enum Type {
    Bool,
    /// One of fixed width, by name.
    Integer(&'static str),
    /// `usize` or `isize`. Its values stay within 16 bits, so that no product overflows a kernel's 32.
    Size(&'static str),
    Float(&'static str),
    /// `f16` or `bf16`.
    Half(&'static str),
    /// The type parameter `T`.
    Parameter(Bound),
    /// The enum `Kind`, whose variants are [`VARIANTS`].
    Enum,
    Array(Rc<Type>, usize),
    Tuple(Vec<Type>),
    Optional(Rc<Type>),
    Struct(Rc<Record>),
    /// An enum with fields, or a `Result`.
    Choice(Rc<Choice>),
    /// `&[u32]`.
    Slice,
    /// `impl Fn(A) -> R`.
    Function(Rc<Type>, Rc<Type>),
}

pub const U32: Type = Type::Integer("u32");
pub const USIZE: Type = Type::Size("usize");
pub const VARIANTS: [&str; 3] = ["Kind::A", "Kind::B", "Kind::C"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Element,
    Number,
    Integer,
    Float,
}

#[derive(PartialEq)]
pub struct Record {
    pub name: String,
    /// Those of a tuple struct are named `0`, `1` and so on.
    pub fields: Vec<(String, Type)>,
}

#[derive(PartialEq)]
pub struct Choice {
    pub name: String,
    /// Each is named by its path.
    pub variants: Vec<Rc<Record>>,
}

impl Type {
    /// The types that lie directly inside it and can be assigned to.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Self::Array(element, _) => vec![(**element).clone()],
            Self::Tuple(parts) => parts.clone(),
            Self::Struct(record) => record.fields.iter().map(|(_, ty)| ty.clone()).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether fields and indices lead from it to `other`.
    pub fn holds(&self, other: &Type) -> bool {
        self == other || self.parts().iter().any(|part| part.holds(other))
    }

    pub fn meets(&self, bound: Bound) -> bool {
        match (self, bound) {
            (Self::Integer(_), Bound::Number | Bound::Integer) => true,
            (Self::Float(_) | Self::Half(_), Bound::Number | Bound::Float) => true,
            (_, Bound::Element) => self.layout().is_some(),
            _ => false,
        }
    }

    /// Whether it has `+`, `-` and `*` for any operands.
    pub fn has_arithmetic(&self) -> bool {
        self.meets(Bound::Number) || matches!(self, Self::Parameter(bound) if *bound != Bound::Element)
    }

    /// Whether a buffer can hold it, in a layout that need not be the host's.
    pub fn can_be_stored(&self) -> bool {
        match self {
            Self::Size(_) | Self::Parameter(_) | Self::Slice | Self::Function(..) => false,
            Self::Optional(inner) => inner.can_be_stored(),
            Self::Choice(choice) => {
                choice.variants.iter().flat_map(|variant| &variant.fields).all(|(_, ty)| ty.can_be_stored())
            }
            _ => self.parts().iter().all(Self::can_be_stored),
        }
    }

    /// Its size and alignment, if any bytes are a value of it.
    pub fn layout(&self) -> Option<(usize, usize)> {
        match self {
            Self::Integer(name) | Self::Float(name) | Self::Half(name) => {
                let bits: usize = name.trim_start_matches(char::is_alphabetic).parse().ok()?;
                Some((bits / 8, bits / 8))
            }
            Self::Array(element, len) => element.layout().map(|(size, align)| (size * len, align)),
            Self::Struct(record) => {
                let mut end = 0usize;
                let mut widest = 1;
                for (_, field) in &record.fields {
                    let (size, align) = field.layout().filter(|(_, align)| end.is_multiple_of(*align))?;
                    (end, widest) = (end + size, widest.max(align));
                }
                end.is_multiple_of(widest).then_some((end, widest))
            }
            _ => None,
        }
    }

    /// What it is where `T` is `actual`.
    pub fn instance(&self, actual: &Type) -> Type {
        let of = |ty: &Rc<Type>| Rc::new(ty.instance(actual));
        match self {
            Self::Parameter(_) => actual.clone(),
            Self::Function(argument, result) => Self::Function(of(argument), of(result)),
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Integer(name) | Self::Size(name) | Self::Float(name) | Self::Half(name) => {
                f.write_str(name)
            }
            Self::Parameter(_) => f.write_str("T"),
            Self::Enum => f.write_str("Kind"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Tuple(parts) => write!(f, "({})", listed(parts)),
            Self::Optional(inner) => write!(f, "Option<{inner}>"),
            Self::Struct(record) => f.write_str(&record.name),
            Self::Choice(choice) => f.write_str(&choice.name),
            Self::Slice => f.write_str("&[u32]"),
            Self::Function(argument, result) => write!(f, "impl Fn({argument}) -> {result}"),
        }
    }
}

/// The items, with commas between them.
pub fn listed(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
