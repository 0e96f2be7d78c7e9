//! Tests values against patterns, and binds their names.

use super::*;
use crate::ir::{Prim, Stmt, Value};

impl Emitter<'_> {
    /// Binds a pattern if the value matches it, and otherwise runs code that does not come back.
    pub(super) fn require(&mut self, pattern: &Pattern, value: &Expr, otherwise: &Expr) -> Flow<()> {
        let source = self.operand(value)?;
        let cond = self.test(pattern, &source)?;
        self.builder.open_arm(cond, false);
        contain(self.operand(otherwise).map(drop))?;
        let otherwise = self.builder.close();
        self.builder.push(Stmt::If { cond, then: Vec::new(), otherwise });
        self.builder.assume(cond, true);
        Ok(self.bind(pattern, source)?)
    }

    fn test(&mut self, pattern: &Pattern, source: &Operand) -> Flow<Value> {
        let (prim, parts) = match (pattern, source) {
            (Pattern::Tuple(patterns), Operand::Tuple(fields)) => (
                Prim::And,
                patterns
                    .iter()
                    .zip(fields)
                    .map(|(pattern, field)| self.test(pattern, field))
                    .collect::<Flow<_>>()?,
            ),
            (Pattern::Either(patterns), _) => {
                (Prim::Or, patterns.iter().map(|pattern| self.test(pattern, source)).collect::<Flow<_>>()?)
            }
            (Pattern::ThroughMut(pattern), Operand::Mut(target)) => return self.test(pattern, target),
            (Pattern::Both(_, pattern), _) => return self.test(pattern, source),
            (Pattern::Some(_) | Pattern::None, Operand::Option(parts)) => {
                let Operand::Value(present) = self.read(parts.0.clone()) else {
                    unreachable!("an option has a flag")
                };
                let Pattern::Some(pattern) = pattern else {
                    return Ok(self.builder.apply(Prim::Not, [present]));
                };
                (Prim::And, vec![present, self.test(pattern, &parts.1)?])
            }
            (Pattern::Compare(bounds), _) => {
                let (value, mut parts) = (self.read(source.clone()), Vec::new());
                for (operator, bound) in bounds {
                    let Operand::Value(value) = value else { return Err(Stop::Invalid(bound.span).into()) };
                    let bound = self.scalar(bound)?;
                    parts.push(self.builder.apply(
                        operator.prim,
                        if operator.swapped { [bound, value] } else { [value, bound] },
                    ));
                }
                (Prim::And, parts)
            }
            _ => (Prim::And, Vec::new()),
        };
        let neutral = self.builder.constant(prim == Prim::And);
        Ok(parts.into_iter().fold(neutral, |all, part| self.builder.apply(prim, [all, part])))
    }

    /// Gives each name of a pattern its part of a value that matches.
    pub(super) fn bind(&mut self, pattern: &Pattern, source: Operand) -> Result<(), Stop> {
        match (pattern, source) {
            (Pattern::Bind(local, Binding::Alias), source) => self.locals[local.0] = Some(source),
            (Pattern::Bind(local, Binding::Mut), source) => {
                self.locals[local.0] = Some(Operand::Mut(Box::new(self.addressable(source))));
            }
            (Pattern::Bind(local, _), source) => {
                let value = self.read(source);
                self.locals[local.0] =
                    Some(if self.tree.locals[local.0].mutable { self.addressable(value) } else { value });
            }
            (Pattern::Both(whole, parts), source) => {
                [whole, parts].into_iter().try_for_each(|pattern| self.bind(pattern, source.clone()))?
            }
            (Pattern::Tuple(patterns), Operand::Tuple(fields)) => {
                patterns.iter().zip(fields).try_for_each(|(pattern, field)| self.bind(pattern, field))?;
            }
            (Pattern::ThroughMut(pattern), Operand::Mut(target)) => self.bind(pattern, *target)?,
            (Pattern::Some(pattern), Operand::Option(parts)) => self.bind(pattern, parts.1)?,
            _ => {}
        }
        Ok(())
    }

    /// Gives a place to each name of a `let` that has no value yet.
    pub(super) fn declare(&mut self, pattern: &Pattern) -> Result<(), Stop> {
        match pattern {
            Pattern::Bind(id, _) => {
                // rustc sees that it is assigned before it is read; a later pass may not.
                let zero = self.zero(&self.tree.locals[id.0].ty, self.tree.locals[id.0].span)?;
                self.locals[id.0] = Some(self.addressable(zero));
            }
            Pattern::Tuple(patterns) => patterns.iter().try_for_each(|pattern| self.declare(pattern))?,
            Pattern::ThroughMut(pattern) => self.declare(pattern)?,
            _ => {}
        }
        Ok(())
    }
}
