//! What an expression stands for while its code is built.
//!
//! References exist only here, never in the IR. Nothing can change the target of a `&T` while it
//! lives, so it is held as a copy of that target. A `&mut T` is held as the places that it points to.

use super::Emitter;
use crate::front::Ty;
use crate::front::refusal::{Result, Stop, refuse_at};
use crate::ir::{ParamId, Place, Value, Var};
use crate::passes::inline::Argument;
use proc_macro2::Span;

#[derive(Clone)]
pub(super) enum Operand {
    Value(Value),
    /// A scalar that has not been read yet, and can be written.
    Place(Place),
    Tuple(Vec<Operand>),
    Mut(Box<Operand>),
    Slice(ParamId),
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
        }
    }

    pub fn vars(&self) -> Vec<Var> {
        let var = |leaf| if let Argument::Place(Place::Var(var)) = leaf { Some(var) } else { None };
        self.leaves().into_iter().filter_map(var).collect()
    }
}

fn chosen_at_run_time(span: Span) -> Stop {
    let problem = "a kernel cannot yet choose, return or reassign a slice or a `&mut`";
    refuse_at(span, problem, "choose the index or the value instead, or use each one in its own branch")
}

impl Emitter<'_> {
    /// What the operand holds now.
    pub(super) fn read(&mut self, operand: Operand) -> Operand {
        match operand {
            Operand::Place(place) => Operand::Value(self.builder.load(place)),
            Operand::Tuple(fields) => {
                Operand::Tuple(fields.into_iter().map(|field| self.read(field)).collect())
            }
            other => other,
        }
    }

    /// The operand, with a new variable for each scalar that has no place.
    pub(super) fn addressable(&mut self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => {
                let place = Place::Var(self.builder.var(self.builder.ty(value)));
                self.builder.store(place, value);
                Operand::Place(place)
            }
            Operand::Tuple(fields) => {
                Operand::Tuple(fields.into_iter().map(|field| self.addressable(field)).collect())
            }
            other => other,
        }
    }

    /// New variables for a value of type `ty`.
    pub(super) fn allocate(&mut self, ty: &Ty, span: Span) -> Result<Operand> {
        let vars = &mut |emitter: &mut Self, ty| emitter.builder.var(ty);
        self.shaped(&self.tree.inference.finish(ty), vars).ok_or_else(|| chosen_at_run_time(span))
    }

    /// An operand of type `ty` whose scalars are the variables that `vars` gives.
    pub(super) fn shaped(
        &mut self,
        ty: &Ty,
        vars: &mut impl FnMut(&mut Self, crate::ir::Scalar) -> Var,
    ) -> Option<Operand> {
        match ty {
            Ty::Scalar(ty) => Some(Operand::Place(Place::Var(vars(self, *ty)))),
            Ty::Tuple(fields) => {
                fields.iter().map(|field| self.shaped(field, vars)).collect::<Option<_>>().map(Operand::Tuple)
            }
            Ty::Ref(to) => self.shaped(to, vars),
            Ty::Thread | Ty::Unknown(_) => Some(Operand::UNIT),
            Ty::Mut(_) | Ty::Slice(_) => None,
        }
    }

    /// Stores an operand that has been read.
    pub(super) fn write(&mut self, target: &Operand, source: &Operand, span: Span) -> Result<()> {
        match (target, source) {
            (Operand::Place(place), Operand::Value(value)) => {
                if matches!(place, Place::Element(slice, _) if !self.builder.function()[*slice].kind.is_output())
                {
                    return Err(Stop::Invalid(span));
                }
                self.builder.store(*place, *value);
                Ok(())
            }
            (Operand::Tuple(targets), Operand::Tuple(sources)) if targets.len() == sources.len() => {
                targets.iter().zip(sources).try_for_each(|(target, source)| self.write(target, source, span))
            }
            (Operand::Mut(_) | Operand::Slice(_), _) => Err(chosen_at_run_time(span)),
            _ => Err(Stop::Invalid(span)),
        }
    }
}
