//! What an expression stands for while its code is built.
//!
//! References exist only here, never in the IR. Nothing can change the target of a `&T` while it
//! lives, so it is held as a copy of that target. A `&mut T` is held as the places that it points to.

use super::Emitter;
use super::iterators::Sequence;
use crate::front::Ty;
use crate::front::refusal::{Result, Stop, refuse_at};
use crate::ir::{ParamId, Place, Scalar, Value, Var};
use crate::passes::inline::Argument;
use proc_macro2::Span;
use std::rc::Rc;

#[derive(Clone)]
pub(super) enum Operand {
    Value(Value),
    /// A scalar that has not been read yet, and can be written.
    Place(Place),
    Tuple(Vec<Operand>),
    Mut(Box<Operand>),
    Slice(ParamId),
    /// Whether it is `Some`, and its payload, which in a `None` is zeros.
    Option(Box<(Operand, Operand)>),
    Closure(u32),
    Iterator(Rc<Sequence>),
}

impl Operand {
    /// `()`, and also a `Thread`, whose methods need no data.
    pub const UNIT: Self = Self::Tuple(Vec::new());

    /// Its scalars and slices, in the order of a callee's parameters.
    pub fn leaves(&self) -> Vec<Argument> {
        match self {
            Self::Value(value) => vec![Argument::Value(*value)],
            Self::Place(place) => vec![Argument::Place(*place)],
            Self::Slice(slice) => vec![Argument::Slice(*slice)],
            Self::Tuple(fields) => fields.iter().flat_map(Self::leaves).collect(),
            Self::Mut(target) => target.leaves(),
            Self::Option(parts) => [parts.0.leaves(), parts.1.leaves()].concat(),
            Self::Closure(_) | Self::Iterator(_) => Vec::new(),
        }
    }

    /// The same, with each scalar that is not behind a `&mut` replaced.
    pub fn map(self, replace: &mut impl FnMut(Self) -> Self) -> Self {
        match self {
            Self::Tuple(fields) => Self::Tuple(fields.into_iter().map(|field| field.map(replace)).collect()),
            Self::Option(parts) => Self::Option(Box::new((parts.0.map(replace), parts.1.map(replace)))),
            other => replace(other),
        }
    }

    pub fn vars(&self) -> Vec<Var> {
        let var = |leaf| if let Argument::Place(Place::Var(var)) = leaf { Some(var) } else { None };
        self.leaves().into_iter().filter_map(var).collect()
    }
}

/// An operand of type `ty` whose scalars come from `scalar`, if the type has nothing else.
pub(super) fn shaped(ty: &Ty, scalar: &mut impl FnMut(Scalar) -> Operand) -> Option<Operand> {
    match ty {
        Ty::Scalar(ty) => Some(scalar(*ty)),
        Ty::Tuple(fields) => {
            fields.iter().map(|field| shaped(field, scalar)).collect::<Option<_>>().map(Operand::Tuple)
        }
        Ty::Option(payload) => {
            Some(Operand::Option(Box::new((scalar(Scalar::Bool), shaped(payload, scalar)?))))
        }
        Ty::Ref(to) => shaped(to, scalar),
        Ty::Thread | Ty::Unknown(_) => Some(Operand::UNIT),
        Ty::Mut(_) | Ty::Slice(_) | Ty::Iterator(_) | Ty::Closure(_) => None,
    }
}

fn chosen_at_run_time(span: Span) -> Stop {
    let problem =
        "a kernel cannot yet choose, return or reassign a slice, a `&mut`, a closure or an iterator";
    refuse_at(span, problem, "choose the index or the value instead, or use each one in its own branch")
}

impl Emitter<'_> {
    /// What the operand holds now.
    pub(super) fn read(&mut self, operand: Operand) -> Operand {
        operand.map(&mut |part| {
            if let Operand::Place(place) = part { Operand::Value(self.builder.load(place)) } else { part }
        })
    }

    /// The operand, with a new variable for each scalar that has no place.
    pub(super) fn addressable(&mut self, operand: Operand) -> Operand {
        operand.map(&mut |part| {
            let Operand::Value(value) = part else { return part };
            let place = Place::Var(self.builder.var(self.builder.ty(value)));
            self.builder.store(place, value);
            Operand::Place(place)
        })
    }

    /// New variables for a value of type `ty`.
    pub(super) fn allocate(&mut self, ty: &Ty, span: Span) -> Result<Operand> {
        let ty = self.tree.inference.finish(ty);
        shaped(&ty, &mut |ty| Operand::Place(Place::Var(self.builder.var(ty))))
            .ok_or_else(|| chosen_at_run_time(span))
    }

    /// A value of type `ty` that is all zeros.
    pub(super) fn zero(&mut self, ty: &Ty, span: Span) -> Result<Operand> {
        let ty = self.tree.inference.finish(ty);
        shaped(&ty, &mut |ty| Operand::Value(self.builder.int(ty, 0))).ok_or_else(|| chosen_at_run_time(span))
    }

    pub(super) fn require_writable(&self, place: Place, span: Span) -> Result<()> {
        match place {
            Place::Element(slice, _) if !self.builder.function()[slice].kind.is_output() => {
                Err(Stop::Invalid(span))
            }
            _ if self.moved.contains(&place) => Err(refuse_at(
                span,
                "a `move` closure in a kernel cannot yet change what it took",
                "remove `move`",
            )),
            _ => Ok(()),
        }
    }

    /// Stores an operand that has been read.
    pub(super) fn write(&mut self, target: &Operand, source: &Operand, span: Span) -> Result<()> {
        match (target, source) {
            (Operand::Place(place), Operand::Value(value)) => {
                self.require_writable(*place, span)?;
                self.builder.store(*place, *value);
                Ok(())
            }
            (Operand::Tuple(targets), Operand::Tuple(sources)) if targets.len() == sources.len() => {
                targets.iter().zip(sources).try_for_each(|(target, source)| self.write(target, source, span))
            }
            (Operand::Option(target), Operand::Option(source)) => {
                self.write(&target.0, &source.0, span).and_then(|()| self.write(&target.1, &source.1, span))
            }
            (Operand::Mut(_) | Operand::Slice(_) | Operand::Closure(_) | Operand::Iterator(_), _) => {
                Err(chosen_at_run_time(span))
            }
            _ => Err(Stop::Invalid(span)),
        }
    }
}
