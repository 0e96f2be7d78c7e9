//! Turns the typed tree into IR.

mod control;
mod expressions;
mod iterators;
mod operand;
mod patterns;

use super::refusal::Stop;
use super::tree::*;
use super::{Callee, Ty};
use crate::ir::{Builder, Function, Label, Op, Param, ParamKind, Place, Scalar};
use operand::Operand;
use std::collections::{HashMap, HashSet};

/// Why an expression gave no value.
enum Halt {
    /// Control does not get past it.
    Diverged,
    Stop(Stop),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

type Flow<T> = Result<T, Halt>;

/// Ends the effect of a divergence, at the end of the body that it cut short.
fn contain(flow: Flow<()>) -> Result<(), Stop> {
    if let Err(Halt::Stop(stop)) = flow { Err(stop) } else { Ok(()) }
}

/// The most values that a function may have with its calls inlined.
const MOST_VALUES: usize = 100_000;

pub(super) fn function(tree: &Tree, imports: &[Callee]) -> Result<Function, Stop> {
    let (builder, locals) = (Builder::new(tree.name.clone(), Vec::new()), vec![None; tree.locals.len()]);
    let mut emitter =
        Emitter { tree, imports, builder, locals, targets: HashMap::new(), moved: HashSet::new() };
    emitter.move_to(tree.body.span);
    for ((name, pattern), ty) in tree.params.iter().zip(&tree.signature.params) {
        let argument = emitter.parameter(name, ty, ParamKind::Value);
        emitter.bind(pattern, argument)?;
    }
    let result = emitter.allocate(&tree.signature.result, tree.body.span)?;
    contain(emitter.value_into(&tree.body, &result))?;
    Ok(emitter.builder.finish(result.vars()))
}

struct Emitter<'a> {
    tree: &'a Tree,
    imports: &'a [Callee],
    builder: Builder,
    locals: Vec<Option<Operand>>,
    /// The label of each thing that can be left, and where its value goes.
    targets: HashMap<Target, (Label, Operand)>,
    /// The places of what closures took by `move`.
    moved: HashSet<Place>,
}

impl Emitter<'_> {
    fn move_to(&mut self, span: proc_macro2::Span) {
        self.builder.span = self.builder.span_at(&span.file(), span.start().line as u32);
    }

    /// Refuses to inline `more` values if that would be too many.
    fn require_room(&self, more: usize, span: proc_macro2::Span) -> Result<(), Stop> {
        if self.builder.function().values.len() + more <= MOST_VALUES {
            return Ok(());
        }
        let problem = format!("with its calls inlined, this kernel has more than {MOST_VALUES} operations");
        Err(super::refusal::refuse_at(span, problem, "make repeated calls from a loop"))
    }

    fn scalar_type(&self, ty: &Ty, span: proc_macro2::Span) -> Result<Scalar, Stop> {
        if let Ty::Scalar(scalar) = self.tree.inference.finish(ty) {
            Ok(scalar)
        } else {
            Err(Stop::Invalid(span))
        }
    }

    /// Adds an IR parameter for each scalar and slice in a type that is reached as `kind`.
    fn parameter(&mut self, name: &str, ty: &Ty, kind: ParamKind) -> Operand {
        let mut add = |kind, ty| self.builder.param(Param { name: name.to_owned(), kind, ty });
        match ty {
            Ty::Scalar(ty) if kind == ParamKind::ItemMut => Operand::Place(Place::Item(add(kind, *ty))),
            Ty::Scalar(ty) => {
                let param = add(kind, *ty);
                Operand::Value(self.builder.value(Op::Param(param), *ty))
            }
            Ty::Slice(ty) => Operand::Slice(add(
                if kind.is_output() { ParamKind::SliceMut } else { ParamKind::Slice },
                *ty,
            )),
            Ty::Tuple(fields) => Operand::Tuple(
                fields
                    .iter()
                    .enumerate()
                    .map(|(i, field)| self.parameter(&format!("{name}.{i}"), field, kind))
                    .collect(),
            ),
            Ty::Ref(to) => self.parameter(name, to, if kind.is_output() { kind } else { ParamKind::Item }),
            Ty::Mut(to) => Operand::Mut(Box::new(self.parameter(name, to, ParamKind::ItemMut))),
            Ty::Option(payload) => {
                let present = self.parameter(name, &Ty::Scalar(Scalar::Bool), kind);
                Operand::Option(Box::new((present, self.parameter(name, payload, kind))))
            }
            // No signature has the others.
            _ => Operand::UNIT,
        }
    }
}
