//! What a type comes down to, once its generic parameters are filled in.

use super::*;
use crate::front::{Body, Library};
use crate::ir::Known;

/// The most scalars that may be behind a shared reference that is held as a copy, if some are in an array.
const MOST_COPIED: u64 = 16;

/// The one field of an atomic's form, which no struct can have.
const ATOMIC: &str = "<atomic>";

impl Form {
    /// An atomic is held as an array of one number, since a reference to an array is to its place.
    fn atomic(ty: Scalar) -> Self {
        let bits = if ty == Scalar::F32 { Scalar::U32 } else { ty };
        Self::Record(vec![(ATOMIC.into(), Self::Array(Box::new(Self::Scalar(bits)), Count::Fixed(1)))])
    }
    /// Whether it is nothing but scalars.
    pub(super) fn is_plain(&self) -> bool {
        !self.has(&|part| *part == Self::Handle)
    }

    /// Whether a shared reference to it is held as a copy of it. Nothing can change the target meanwhile.
    pub(super) fn is_copied(&self) -> bool {
        let has_array = self.has(&|part| matches!(part, Self::Array(..)));
        let has_atomic = self.has(
            &|part| matches!(part, Self::Record(fields) if fields.iter().any(|(name, _)| name == ATOMIC)),
        );
        self.is_plain()
            && !has_atomic
            && (!has_array || self.scalars().is_some_and(|scalars| scalars <= MOST_COPIED))
    }
}

impl Library {
    /// The form of a type that is fully inferred. An enum is its discriminant.
    pub fn form(&self, ty: &Ty, generics: &[Argument]) -> Form {
        let form = |ty: &Ty| self.form(ty, generics);
        match ty {
            Ty::Scalar(generic @ Scalar::Generic(position, _)) => {
                match generics.get(usize::from(*position)) {
                    Some(Argument::Type(form)) => form.clone(),
                    _ => Form::Scalar(*generic),
                }
            }
            Ty::Scalar(scalar) => Form::Scalar(*scalar),
            Ty::Tuple(fields) => Form::tuple(fields.iter().map(form)),
            Ty::Ref(target) => Some(form(target)).filter(Form::is_copied).unwrap_or(Form::Handle),
            Ty::Array(element, len) => Form::Array(Box::new(form(element)), count(len, generics)),
            Ty::Option(payload) => Form::Record(vec![
                ("is_some".into(), Form::Scalar(Scalar::Bool)),
                ("value".into(), form(payload)),
            ]),
            Ty::Named(id, arguments) => match self.types.get(id).map(|def| &def.body) {
                Some(Body::Struct(fields)) => Form::Record(
                    fields.iter().map(|(name, ty)| (name.clone(), form(&ty.substitute(arguments)))).collect(),
                ),
                _ => Form::Scalar(Scalar::I32),
            },
            Ty::Ordering => Form::Scalar(Scalar::I32),
            Ty::Atomic(ty) => Form::atomic(*ty),
            Ty::Exchange(ty) => Form::tuple([Scalar::Bool, *ty].map(Form::Scalar)),
            Ty::Mut(_) | Ty::Slice(_) | Ty::Iterator(_) | Ty::Function(..) => Form::Handle,
            Ty::Thread | Ty::Block | Ty::Const(_) | Ty::Param(_) | Ty::Unknown(_) => Form::tuple([]),
        }
    }
}

fn count(ty: &Ty, generics: &[Argument]) -> Count {
    match *ty {
        Ty::Const(bits) => Count::Fixed(bits),
        Ty::Param(position) => match generics.get(usize::from(position)) {
            Some(Argument::Const(count)) => *count,
            _ => Count::Generic(position),
        },
        _ => Count::Fixed(0),
    }
}

impl Emitter<'_> {
    pub(super) fn form(&self, ty: &Ty) -> Form {
        let Frame { instance, tree, generics, .. } = &self.frames[self.current];
        instance.template.library.form(&tree.inference.finish(ty), generics)
    }

    pub(super) fn scalar_type(&self, ty: &Ty) -> Flow<Scalar> {
        if let Form::Scalar(scalar) = self.form(ty) { Ok(scalar) } else { Err(self.invalid()) }
    }

    pub(super) fn argument(&self, ty: &Ty) -> Argument {
        match self.tree().inference.shallow(ty) {
            constant @ (Ty::Const(_) | Ty::Param(_)) => {
                Argument::Const(count(constant, &self.frames[self.current].generics))
            }
            _ => Argument::Type(self.form(ty)),
        }
    }

    /// The size of a form in memory, as a `u32`.
    pub(super) fn size_of(&mut self, form: &Form) -> Value {
        match form {
            Form::Scalar(Scalar::Generic(position, _)) => {
                self.builder.value(Op::Known(Known::SizeOf(*position)), Scalar::U32)
            }
            Form::Record(fields) if form.is_generic() => {
                fields.iter().fold(self.builder.int(Scalar::U32, 0), |sum, (_, field)| {
                    let size = self.size_of(field);
                    self.builder.apply(Prim::Add, [sum, size])
                })
            }
            Form::Array(element, len) if form.is_generic() => {
                let factors = [self.size_of(element), self.builder.count(*len, Scalar::U32)];
                self.builder.apply(Prim::Mul, factors)
            }
            _ => self.builder.int(Scalar::U32, form.bytes().into()),
        }
    }
}
