//! Keeps a loop's counter scalar even though each lane needs the count at which it left.
//!
//! In `while n < limit && … { n += 1 }`, `n` differs between lanes only once some have left. So the
//! loop gets a second counter for its own use, which is uniform: `n < limit` is then one scalar test,
//! and `input[n]` one scalar read and not a gather.

use super::uniformity::{Shape, Uniformity};
use crate::ir::*;
use crate::passes::optimize;
use std::collections::HashMap;

/// Rewrites the loops that gain from it.
pub fn keep_uniform(function: Function) -> Function {
    let varying_vars = |function: &Function| {
        let uniformity = Uniformity::of(function);
        (0..function.vars.len() as u32).filter(|&var| uniformity.var(Var(var)) == Shape::Varying).count()
    };
    let mut pass = Shadow { uniformity: Uniformity::of(&function), shadows: HashMap::new(), any: false };
    let shadowed = pass.rewrite(&function);
    // A counter that starts at a varying value has a varying shadow too, and nothing is gained.
    let shadowed = pass
        .any
        .then(|| optimize(shadowed))
        .filter(|shadowed| varying_vars(shadowed) <= varying_vars(&function));
    let mut function = shadowed.unwrap_or(function);
    let uniformity = Uniformity::of(&function);
    let mut body = std::mem::take(&mut function.body);
    split_exits(&function, &uniformity, &mut body);
    Function { body, ..function }
}

struct Shadow {
    uniformity: Uniformity,
    /// For each counter of an enclosing loop, its shadow and its step.
    shadows: HashMap<Var, (Place, Value)>,
    any: bool,
}

impl Shadow {
    /// The variable and step of a statement that is the only one in its loop to change a counter.
    fn counter(&self, function: &Function, stmt: &Stmt, body: &[Stmt]) -> Option<(Var, Value)> {
        let &Stmt::Store(place @ Place::Var(var), value) = stmt else { return None };
        let (Prim::Add, &[old, step]) = function.applied(value)? else { return None };
        let counts = function[old].op == Op::Load(place)
            && body.contains(&Stmt::Let(old))
            && function.constant(step).is_some();
        let alone = !contains(
            body,
            &|other| matches!(other, Stmt::Store(to, _) if *to == place && !std::ptr::eq(other, stmt)),
        );
        (counts && alone && function[var].is_integer() && self.uniformity.var(var) == Shape::Varying)
            .then_some((var, step))
    }
}

impl Rewrite for Shadow {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let old = rebuild.old;
        match *stmt {
            Stmt::Loop(_, ref body) => {
                let counters: Vec<_> = body.iter().filter_map(|stmt| self.counter(old, stmt, body)).collect();
                for &(var, step) in &counters {
                    let counter = rebuild.place(Place::Var(var));
                    let shadow = Place::Var(rebuild.new.var(old[var]));
                    let start = rebuild.new.load(counter);
                    rebuild.new.store(shadow, start);
                    self.shadows.insert(var, (shadow, rebuild.value(step)));
                    self.any = true;
                }
                rebuild.copy(self, stmt);
                self.shadows.retain(|var, _| counters.iter().all(|(own, _)| own != var));
            }
            Stmt::Let(value) => match old[value].op {
                Op::Load(Place::Var(var)) if self.shadows.contains_key(&var) => {
                    let count = rebuild.new.load(self.shadows[&var].0);
                    rebuild.define(value, count);
                }
                _ => rebuild.copy(self, stmt),
            },
            Stmt::Store(place @ Place::Var(var), _) if self.shadows.contains_key(&var) => {
                let (shadow, step) = self.shadows[&var];
                for place in [shadow, rebuild.place(place)] {
                    let count = rebuild.new.load(place);
                    let next = rebuild.new.apply(Prim::Add, [count, step]);
                    rebuild.new.store(place, next);
                }
            }
            _ => rebuild.copy(self, stmt),
        }
    }
}

/// Gives the uniform half of an exit's condition an exit of its own, so that it need not become a mask.
fn split_exits(function: &Function, uniformity: &Uniformity, body: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(body) {
        stmt.bodies_mut().for_each(|inner| split_exits(function, uniformity, inner));
        if let Stmt::If { cond, then, otherwise } = &mut stmt
            && let (Some((Prim::And, &[a, b])), [], [Stmt::Break(_)])
            | (Some((Prim::Or, &[a, b])), [Stmt::Break(_)], []) =
                (function.applied(*cond), &then[..], &otherwise[..])
            && let Some([uniform, varying]) = [[a, b], [b, a]].into_iter().find(|[first, second]| {
                uniformity.value(*first) == Shape::Uniform && uniformity.value(*second) != Shape::Uniform
            })
        {
            body.push(Stmt::If { cond: uniform, then: then.clone(), otherwise: otherwise.clone() });
            *cond = varying;
        }
        body.push(stmt);
    }
}
