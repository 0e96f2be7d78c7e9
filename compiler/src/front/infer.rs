//! Rust types as the front end sees them, and inference by unification.

use super::Id;
use crate::ir::Scalar;
use nanoserde::{DeBin, SerBin};

/// A Rust type, or a const generic argument.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum Ty {
    /// A number, a `bool` or a generic type.
    Scalar(Scalar),
    /// A tuple; the unit type is the empty one.
    Tuple(Vec<Ty>),
    /// `&T`.
    Ref(Box<Ty>),
    /// `&mut T`.
    Mut(Box<Ty>),
    /// `[T]`.
    Slice(Box<Ty>),
    /// `[T; N]`.
    Array(Box<Ty>, Box<Ty>),
    /// A struct or an enum, with its generic arguments.
    Named(Id, Vec<Ty>),
    /// A trait's associated type of this name, with `Self` and the trait's other arguments.
    Associated(Id, String, Vec<Ty>),
    /// A `dyn` of a trait: the names of the associated types that it fixes; and the trait's arguments, followed by those types.
    Object(Id, Vec<String>, Vec<Ty>),
    /// Any of the standard library's iterators but a range, with the type of its items.
    Iterator(Box<Ty>),
    /// Any closure or function value with these parameters and this result.
    Function(Vec<Ty>, Box<Ty>),
    /// The runtime's `Thread`.
    Thread,
    /// The runtime's `Block`.
    Block,
    /// The atomic form of `f32`, or of an integer of 32 or 64 bits.
    Atomic(Scalar),
    /// The bits of a const generic argument.
    Const(u64),
    /// The const generic parameter at this position.
    Param(u8),
    /// A type that is still being inferred.
    Unknown(u32),
}

impl Ty {
    /// `()`.
    pub const UNIT: Self = Self::Tuple(Vec::new());
    /// `bool`.
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    /// `usize`.
    pub const USIZE: Self = Self::Scalar(Scalar::Usize);

    /// A reference to it.
    pub fn reference(self, mutable: bool) -> Self {
        if mutable { Self::Mut(Box::new(self)) } else { Self::Ref(Box::new(self)) }
    }

    /// Whether it is a closure, an iterator or a `dyn`, whose type does not say which.
    pub fn is_code(&self) -> bool {
        matches!(self, Self::Function(..) | Self::Iterator(_) | Self::Object(..))
    }

    /// The `T` of a `&[T]`.
    pub fn sliced(&self) -> Option<&Self> {
        let Self::Ref(target) = self else { return None };
        if let Self::Slice(element) = &**target { Some(element) } else { None }
    }

    /// The types directly inside it.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Tuple(parts)
            | Self::Named(_, parts)
            | Self::Associated(_, _, parts)
            | Self::Object(_, _, parts) => parts.iter().collect(),
            Self::Ref(part) | Self::Mut(part) | Self::Slice(part) | Self::Iterator(part) => vec![part],
            Self::Array(element, len) => vec![element, len],
            Self::Function(params, result) => params.iter().chain([&**result]).collect(),
            _ => Vec::new(),
        }
    }

    /// The same kind of type, with each of those replaced.
    pub(super) fn map(&self, mut replace: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(&mut replace).collect()),
            Self::Named(id, parts) => Self::Named(*id, parts.iter().map(&mut replace).collect()),
            Self::Ref(part) => Self::Ref(Box::new(replace(part))),
            Self::Mut(part) => Self::Mut(Box::new(replace(part))),
            Self::Slice(part) => Self::Slice(Box::new(replace(part))),
            Self::Associated(id, name, parts) => {
                Self::Associated(*id, name.clone(), parts.iter().map(&mut replace).collect())
            }
            Self::Object(id, names, parts) => {
                Self::Object(*id, names.clone(), parts.iter().map(&mut replace).collect())
            }
            Self::Iterator(part) => Self::Iterator(Box::new(replace(part))),
            Self::Array(element, len) => Self::Array(Box::new(replace(element)), Box::new(replace(len))),
            Self::Function(params, result) => {
                Self::Function(params.iter().map(&mut replace).collect(), Box::new(replace(result)))
            }
            other => other.clone(),
        }
    }

    /// Whether it, or any type inside it, passes the test.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.has(test))
    }

    /// The type, with an argument in place of each generic parameter.
    pub fn substitute(&self, arguments: &[Self]) -> Self {
        match self {
            Self::Scalar(Scalar::Generic(position, _)) | Self::Param(position) => {
                arguments.get(usize::from(*position)).unwrap_or(self).clone()
            }
            _ => self.map(|part| part.substitute(arguments)),
        }
    }

    /// Whether two types differ at most in the types inside them.
    fn same_kind(&self, other: &Self) -> bool {
        self.map(|_| Self::UNIT) == other.map(|_| Self::UNIT)
    }
}

/// What an unknown type may turn out to be.
#[derive(Clone, Copy, PartialEq, SerBin, DeBin)]
pub enum Class {
    Any,
    Integer,
    Float,
}

#[derive(Clone, SerBin, DeBin)]
enum Unknown {
    Open(Class),
    Known(Ty),
}

/// What has been learnt about each unknown.
#[derive(Clone, Default, SerBin, DeBin)]
pub struct Inference {
    unknowns: Vec<Unknown>,
}

impl Inference {
    /// The type, with its outermost part as far as it is known.
    pub fn shallow<'a>(&'a self, mut ty: &'a Ty) -> &'a Ty {
        while let Ty::Unknown(unknown) = ty
            && let Unknown::Known(known) = &self.unknowns[*unknown as usize]
        {
            ty = known;
        }
        ty
    }

    /// The final type: as in Rust, an open integer is an `i32`, a float an `f64`, and the rest `()`.
    pub fn finish(&self, ty: &Ty) -> Ty {
        match self.class(ty) {
            Some(Class::Integer) => Ty::Scalar(Scalar::I32),
            Some(Class::Float) => Ty::Scalar(Scalar::F64),
            Some(Class::Any) => Ty::UNIT,
            None => self.shallow(ty).map(|part| self.finish(part)),
        }
    }

    /// The type, with all that is known of it filled in.
    pub fn resolve(&self, ty: &Ty) -> Ty {
        self.shallow(ty).map(|part| self.resolve(part))
    }

    /// What a type may turn out to be, if nothing is known of it yet.
    pub fn class(&self, ty: &Ty) -> Option<Class> {
        let Ty::Unknown(unknown) = self.shallow(ty) else { return None };
        if let Unknown::Open(class) = self.unknowns[*unknown as usize] { Some(class) } else { None }
    }
}

impl Inference {
    pub fn fresh(&mut self, class: Class) -> Ty {
        self.unknowns.push(Unknown::Open(class));
        Ty::Unknown(self.unknowns.len() as u32 - 1)
    }

    /// Whether a type has no more parts than there is room for.
    #[cfg(feature = "syntax")]
    pub fn is_small(&self, ty: &Ty, room: &mut usize) -> bool {
        room.checked_sub(1).map(|left| *room = left).is_some()
            && self.shallow(ty).parts().into_iter().all(|part| self.is_small(part, room))
    }

    /// Whether any unknown has turned out to be a type that passes the test.
    #[cfg(feature = "syntax")]
    pub fn has_found(&self, test: impl Fn(&Ty) -> bool) -> bool {
        self.unknowns.iter().any(|unknown| matches!(unknown, Unknown::Known(ty) if test(ty)))
    }

    /// Whether every part of a type is known.
    pub fn is_fixed(&self, ty: &Ty) -> bool {
        self.class(ty).is_none() && self.shallow(ty).parts().into_iter().all(|part| self.is_fixed(part))
    }

    /// Makes two types the same, or says that they cannot be.
    #[must_use]
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        match (self.shallow(a).clone(), self.shallow(b).clone()) {
            (a, b) if a == b => true,
            (Ty::Unknown(a), Ty::Unknown(b)) => {
                self.bind(b, &Ty::Unknown(a)) || self.bind(a, &Ty::Unknown(b))
            }
            (Ty::Unknown(unknown), ty) | (ty, Ty::Unknown(unknown)) => self.bind(unknown, &ty),
            (a, b) => a.same_kind(&b) && a.parts().into_iter().zip(b.parts()).all(|(a, b)| self.unify(a, b)),
        }
    }

    fn bind(&mut self, unknown: u32, ty: &Ty) -> bool {
        let fits = match (self.class(&Ty::Unknown(unknown)), ty) {
            (Some(Class::Any), _) => !self.occurs(unknown, ty),
            (Some(Class::Integer), Ty::Scalar(scalar)) => scalar.is_integer(),
            (Some(Class::Integer), Ty::Named(..)) => ty.is_wide(),
            (Some(Class::Float), Ty::Scalar(scalar)) => scalar.is_float(),
            (class, _) => class == self.class(ty),
        };
        if fits {
            self.unknowns[unknown as usize] = Unknown::Known(ty.clone());
        }
        fits
    }

    fn occurs(&self, unknown: u32, ty: &Ty) -> bool {
        let ty = self.shallow(ty);
        *ty == Ty::Unknown(unknown) || ty.parts().into_iter().any(|part| self.occurs(unknown, part))
    }
}
