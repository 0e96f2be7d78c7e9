//! What a type comes down to, once its generic parameters are filled in.

use super::*;
use crate::front::{Body, Library, Variant};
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
    /// The form of a type that is fully inferred. An enum is its tag, and then the fields of all its variants.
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
            _ if ty.is_unsized() => Form::Handle,
            Ty::Named(id, arguments) => {
                let field = |name: String, ty: &Ty| (name, form(&ty.substitute(arguments)));
                match self.types.get(id).map(|def| &def.body) {
                    Some(Body::Struct(fields)) => {
                        Form::Record(fields.iter().map(|(name, ty)| field(name.clone(), ty)).collect())
                    }
                    Some(Body::Enum(variants)) => {
                        let Some(tag) = Variant::tag(variants, 0) else { return Form::Scalar(Scalar::I32) };
                        // These names are in the manifests of generated code.
                        let is_option = ty.as_standard("Option").is_some();
                        let mut parts = vec![(
                            if is_option { "is_some" } else { "variant" }.into(),
                            Form::Scalar(tag.value.ty),
                        )];
                        for Variant { name: variant, fields, .. } in variants {
                            let name =
                                |name| if is_option { "value".into() } else { format!("{variant}.{name}") };
                            parts.extend(fields.iter().map(|(own, ty)| field(name(own), ty)));
                        }
                        Form::Record(parts)
                    }
                    None => Form::Handle,
                }
            }
            Ty::Associated(..) => match self.normalize(ty) {
                Ty::Associated(..) => Form::Handle,
                known => form(&known),
            },
            Ty::Atomic(ty) => Form::atomic(*ty),
            Ty::Mut(_) | Ty::Slice(_) | Ty::Iterator(_) | Ty::Function(..) | Ty::Object(..) => Form::Handle,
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
    /// A type of the current function, in the terms of the instance.
    pub(super) fn ty(&self, ty: &Ty) -> Ty {
        let Frame { instance, tree, types, .. } = &self.frames[self.current];
        let ty = tree.inference.finish(ty);
        if types.is_empty() { ty } else { instance.template.library.normalize(&ty.substitute(types)) }
    }

    pub(super) fn form_in_instance(&self, ty: &Ty) -> Form {
        let Instance { template, generics, .. } = self.frames[self.current].instance;
        template.library.form(ty, generics)
    }

    pub(super) fn form(&self, ty: &Ty) -> Form {
        self.form_in_instance(&self.ty(ty))
    }

    pub(super) fn scalar_type(&self, ty: &Ty) -> Flow<Scalar> {
        if let Form::Scalar(scalar) = self.form(ty) { Ok(scalar) } else { Err(self.invalid()) }
    }

    /// The value of a const generic parameter.
    pub(super) fn const_argument(&self, position: u8) -> Count {
        count(&self.ty(&Ty::Param(position)), &self.frames[self.current].instance.generics)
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
