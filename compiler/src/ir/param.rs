//! A function's parameters, and the forms of the data in them.

use super::Scalar;
use nanoserde::{DeBin, SerBin};

/// One argument of a launch.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Param {
    /// Its name in Rust.
    pub name: String,
    /// How it is passed.
    pub kind: ParamKind,
    /// Its form, or the [spaced](Form::spaced) form of its elements.
    pub form: Form,
    /// What else is known of it.
    pub purpose: Purpose,
}

impl Param {
    /// An ordinary one.
    pub fn new(name: &str, kind: ParamKind, form: Form) -> Self {
        Self { name: name.into(), kind, form, purpose: Purpose::Ordinary }
    }
}

/// What a parameter is for, where the code for a launch depends on its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Purpose {
    /// Anything else.
    Ordinary,
    /// A `u32`, the stride of a view's last axis. The CPU's gangs take it to be one.
    LastStride,
    /// The length of a shared slice, for which a GPU's code must have room.
    SharedLength,
    /// The slice whose first word says which items run.
    Guard,
}

impl super::Function {
    /// Its parameters that have a purpose.
    pub fn params_with(&self, purpose: Purpose) -> Vec<super::ParamId> {
        self.params().filter(|(_, param)| param.purpose == purpose).map(|(id, _)| id).collect()
    }
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum ParamKind {
    /// `T`: one value for all items.
    Value,
    /// `&T`: this item's element of an input.
    Item,
    /// `&mut T`: this item's element of an output.
    ItemMut,
    /// `&[T]`: a whole input.
    Slice,
    /// `&mut [T]`: a whole output.
    SliceMut,
    /// A function value that is not known yet. Its form is a pair: its arguments, and its result.
    Function,
    /// In the code of a function value: whoever calls it. Its form is the same pair.
    Caller,
}

impl ParamKind {
    /// Whether each item has its own element.
    #[inline]
    pub fn is_item(self) -> bool {
        matches!(self, Self::Item | Self::ItemMut)
    }

    /// Whether every item sees the whole buffer.
    #[inline]
    pub fn is_slice(self) -> bool {
        matches!(self, Self::Slice | Self::SliceMut)
    }

    /// Whether it is a buffer.
    #[inline]
    pub fn is_buffer(self) -> bool {
        self.is_item() || self.is_slice()
    }

    /// Whether the kernel may write to it.
    #[inline]
    pub fn is_output(self) -> bool {
        matches!(self, Self::ItemMut | Self::SliceMut)
    }
}

/// What a type is made of. In memory its scalars lie in order, with no gaps.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum Form {
    /// One scalar.
    Scalar(Scalar),
    /// The named fields of a tuple, a struct or an `Option`.
    Record(Vec<(String, Form)>),
    /// An array.
    Array(Box<Form>, Count),
    /// A reference, a closure or an iterator. None outlives the front end.
    Handle,
}

/// An array's length, or any other const generic argument.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Count {
    /// The bits of a known one.
    Fixed(u64),
    /// The generic parameter at this position.
    Generic(u8),
}

/// One scalar within a form.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    /// The fields and indices that lead to it, each after a dot.
    pub path: String,
    /// Its offset in bytes.
    pub offset: u32,
    /// Its type.
    pub ty: Scalar,
}

impl Form {
    /// A record whose fields are numbered.
    pub fn tuple(fields: impl IntoIterator<Item = Self>) -> Self {
        Self::Record(fields.into_iter().enumerate().map(|(i, field)| (i.to_string(), field)).collect())
    }

    /// Whether the form, or any part of it, passes the test.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Record(fields) => fields.iter().any(|(_, field)| field.has(test)),
                Self::Array(element, _) => element.has(test),
                Self::Scalar(_) | Self::Handle => false,
            }
    }

    /// Whether its size depends on a generic parameter.
    pub fn is_generic(&self) -> bool {
        self.has(&|part| {
            matches!(part, Self::Scalar(Scalar::Generic(..)) | Self::Array(_, Count::Generic(_)))
        })
    }

    /// The number of its scalars, if no length in it is generic.
    pub fn scalars(&self) -> Option<u64> {
        self.total(&|_| 1)
    }

    /// Its size, if it is not generic.
    pub fn bytes(&self) -> u32 {
        self.total(&|ty| ty.stored().bytes().into()).map_or(0, |bytes| bytes.min(u32::MAX.into()) as u32)
    }

    /// Whether it has a known size that is more than the CPU transposes, as one of a gang's elements.
    pub fn is_large(&self) -> bool {
        !self.is_generic() && self.bytes() > 32
    }

    fn total(&self, each: &impl Fn(Scalar) -> u64) -> Option<u64> {
        match self {
            Self::Scalar(ty) => Some(each(*ty)),
            Self::Record(fields) => {
                fields.iter().try_fold(0, |sum, (_, field)| Some(field.total(each)?.saturating_add(sum)))
            }
            Self::Array(element, Count::Fixed(len)) => Some(element.total(each)?.saturating_mul(*len)),
            Self::Array(_, Count::Generic(_)) | Self::Handle => None,
        }
    }

    /// Its scalars in order. An array of generic length has none.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.add_leaves(String::new(), &mut leaves);
        leaves
    }

    fn add_leaves(&self, path: String, leaves: &mut Vec<Leaf>) {
        match self {
            Self::Scalar(ty) => {
                let offset = leaves.last().map_or(0, |last| last.offset + last.ty.stored().bytes());
                leaves.push(Leaf { path, offset, ty: *ty });
            }
            Self::Record(fields) => {
                fields.iter().for_each(|(name, field)| field.add_leaves(format!("{path}.{name}"), leaves));
            }
            Self::Array(element, Count::Fixed(len)) => {
                (0..*len).for_each(|i| element.add_leaves(format!("{path}.{i}"), leaves));
            }
            Self::Array(_, Count::Generic(_)) | Self::Handle => {}
        }
    }

    /// The type of all its scalars, if they have just one.
    pub fn sole_type(&self) -> Option<Scalar> {
        let mut present = Scalar::ALL.into_iter().filter(|ty| self.has(&|part| *part == Self::Scalar(*ty)));
        present.next().filter(|_| present.next().is_none())
    }
}
