//! Rust types as the front end sees them, and inference by unification.

use crate::ir::Scalar;
use nanoserde::{DeBin, SerBin};

/// A Rust type.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum Ty {
    /// A number or `bool`.
    Scalar(Scalar),
    /// A tuple; the unit type is the empty one.
    Tuple(Vec<Ty>),
    /// `&T`.
    Ref(Box<Ty>),
    /// `&mut T`.
    Mut(Box<Ty>),
    /// `[T]`.
    Slice(Scalar),
    /// `Option<T>`.
    Option(Box<Ty>),
    /// A range or an iterator, with the type of its items.
    Iterator(Box<Ty>),
    /// One of the function's closures, by number.
    Closure(u32),
    /// The runtime's `Thread`.
    Thread,
    /// A type that is still being inferred.
    Unknown(u32),
}

impl Ty {
    /// `()`.
    pub const UNIT: Self = Self::Tuple(Vec::new());

    /// Whether it comes down to scalars.
    pub(super) fn is_data(&self) -> bool {
        match self {
            Self::Tuple(fields) => fields.iter().all(Self::is_data),
            Self::Ref(inner) | Self::Mut(inner) | Self::Option(inner) => inner.is_data(),
            other => matches!(other, Self::Scalar(_) | Self::Thread),
        }
    }

    pub(super) fn reference(self, mutable: bool) -> Self {
        if mutable { Self::Mut(Box::new(self)) } else { Self::Ref(Box::new(self)) }
    }
}

/// What an unknown type may turn out to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Any,
    Integer,
    Float,
}

impl Class {
    pub fn admits(self, ty: Scalar) -> bool {
        match self {
            Self::Any => true,
            Self::Integer => ty.is_integer(),
            Self::Float => ty.is_float(),
        }
    }
}

/// What has been learnt about each unknown.
#[derive(Default)]
pub(super) struct Inference {
    unknowns: Vec<Result<Ty, Class>>,
}

impl Inference {
    pub fn fresh(&mut self, class: Class) -> Ty {
        self.unknowns.push(Err(class));
        Ty::Unknown(self.unknowns.len() as u32 - 1)
    }

    /// The type, with its outermost part as far as it is known.
    pub fn shallow<'a>(&'a self, mut ty: &'a Ty) -> &'a Ty {
        while let Ty::Unknown(unknown) = ty
            && let Ok(known) = &self.unknowns[*unknown as usize]
        {
            ty = known;
        }
        ty
    }

    /// The final type: as in Rust, an open integer is an `i32`, a float an `f64`, and the rest `()`.
    pub fn finish(&self, ty: &Ty) -> Ty {
        match self.shallow(ty) {
            Ty::Tuple(fields) => Ty::Tuple(fields.iter().map(|field| self.finish(field)).collect()),
            Ty::Ref(to) => self.finish(to).reference(false),
            Ty::Mut(to) => self.finish(to).reference(true),
            Ty::Option(inner) => Ty::Option(Box::new(self.finish(inner))),
            Ty::Unknown(unknown) => match self.unknowns[*unknown as usize] {
                Err(Class::Integer) => Ty::Scalar(Scalar::I32),
                Err(Class::Float) => Ty::Scalar(Scalar::F64),
                _ => Ty::UNIT,
            },
            known => known.clone(),
        }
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
            (Ty::Tuple(a), Ty::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| self.unify(a, b))
            }
            (Ty::Ref(a), Ty::Ref(b))
            | (Ty::Mut(a), Ty::Mut(b))
            | (Ty::Option(a), Ty::Option(b))
            | (Ty::Iterator(a), Ty::Iterator(b)) => self.unify(&a, &b),
            _ => false,
        }
    }

    fn bind(&mut self, unknown: u32, ty: &Ty) -> bool {
        let fits = match (&self.unknowns[unknown as usize], ty) {
            (Err(Class::Any), _) => !self.occurs(unknown, ty),
            (Err(class), Ty::Scalar(scalar)) => class.admits(*scalar),
            (class, Ty::Unknown(other)) => *class == self.unknowns[*other as usize],
            _ => false,
        };
        if fits {
            self.unknowns[unknown as usize] = Ok(ty.clone());
        }
        fits
    }

    fn occurs(&self, unknown: u32, ty: &Ty) -> bool {
        match self.shallow(ty) {
            Ty::Tuple(fields) => fields.iter().any(|field| self.occurs(unknown, field)),
            Ty::Ref(to) | Ty::Mut(to) | Ty::Option(to) | Ty::Iterator(to) => self.occurs(unknown, to),
            ty => *ty == Ty::Unknown(unknown),
        }
    }
}
