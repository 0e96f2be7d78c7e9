//! Turns the typed tree into IR.

mod control;
mod expressions;
mod operand;

use super::refusal::Stop;
use super::tree::*;
use super::{Callee, Ty};
use crate::ir::{Builder, Function, Label, Op, Param, ParamKind, Place, Scalar};
use operand::Operand;
use std::collections::HashMap;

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

pub(super) fn function(tree: &Tree, imports: &[Callee]) -> Result<Function, Stop> {
    let (builder, locals) = (Builder::new(tree.name.clone(), Vec::new()), vec![None; tree.locals.len()]);
    let mut emitter = Emitter { tree, imports, builder, locals, targets: HashMap::new() };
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
}

impl Emitter<'_> {
    fn move_to(&mut self, span: proc_macro2::Span) {
        self.builder.span = self.builder.span_at(&span.file(), span.start().line as u32);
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
            Ty::Thread | Ty::Unknown(_) => Operand::UNIT,
        }
    }

    fn bind(&mut self, pattern: &Pattern, source: Operand) -> Result<(), Stop> {
        match (pattern, source) {
            (Pattern::Bind(local, Binding::Mut), source) => {
                self.locals[local.0] = Some(Operand::Mut(Box::new(self.addressable(source))));
            }
            (Pattern::Bind(local, _), source) => {
                let value = self.read(source);
                self.locals[local.0] =
                    Some(if self.tree.locals[local.0].mutable { self.addressable(value) } else { value });
            }
            (Pattern::Tuple(patterns), Operand::Tuple(fields)) => {
                patterns.iter().zip(fields).try_for_each(|(pattern, field)| self.bind(pattern, field))?;
            }
            (Pattern::ThroughMut(pattern), Operand::Mut(target)) => self.bind(pattern, *target)?,
            _ => {}
        }
        Ok(())
    }

    /// Gives a place to each name of a `let` that has no value yet.
    fn declare(&mut self, pattern: &Pattern) -> Result<(), Stop> {
        match pattern {
            Pattern::Bind(id, _) => {
                let local = &self.tree.locals[id.0];
                let places = self.allocate(&local.ty, local.span)?;
                // rustc sees that it is assigned before it is read; a later pass may not.
                for var in places.vars() {
                    let zero = self.builder.int(self.builder.function()[var], 0);
                    self.builder.store(Place::Var(var), zero);
                }
                self.locals[id.0] = Some(places);
            }
            Pattern::Tuple(patterns) => patterns.iter().try_for_each(|pattern| self.declare(pattern))?,
            Pattern::ThroughMut(pattern) => self.declare(pattern)?,
            Pattern::Wild => {}
        }
        Ok(())
    }
}
