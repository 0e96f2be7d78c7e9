//! Finds what the end of a loop depends on: a backward slice, in the sense of program slicing.

use super::liveness::StmtId;
use crate::ir::*;
use crate::sorted::SortedSet;
use std::collections::HashSet;

/// A variable, or all of an array or a parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holder {
    Var(Var),
    Array(ArrayId),
    Param(ParamId),
}

impl Holder {
    pub fn of(place: Place) -> Self {
        match place {
            Place::Var(var) => Self::Var(var),
            Place::Cell(array, _) => Self::Array(array),
            Place::Argument(param, _) | Place::Element(param, ..) => Self::Param(param),
        }
    }
}

/// The place that a statement may change, if it can be read back.
pub(super) fn written(function: &Function, stmt: &Stmt) -> Option<Place> {
    match *stmt {
        Stmt::Store(Place::Argument(..), _) => None,
        Stmt::Store(place, _) => Some(place),
        Stmt::Let(value) => match function[value].op {
            Op::Atomic(operation, place, _) if operation != Atomic::Load => Some(place),
            _ => None,
        },
        _ => None,
    }
}

/// The statements that leave a body: its breaks to outer labels, and its panics.
pub(super) fn exits<'a>(function: &Function, body: &'a [Stmt]) -> Vec<&'a Stmt> {
    let mut inside = Vec::new();
    let mut exits = Vec::new();
    walk(body, &mut |stmt| match *stmt {
        Stmt::Block(label, _) | Stmt::Loop(label, _) => inside.push(label),
        Stmt::Break(label) if !inside.contains(&label) => exits.push(stmt),
        Stmt::Check { ok, .. } if function.constant(ok).is_some() => exits.push(stmt),
        _ => {}
    });
    exits
}

/// The part of a body that decides whether some statements run, and what some values are.
#[derive(Default)]
pub(super) struct Dependence {
    /// The values that it uses, some of which may come from outside the body.
    pub values: SortedSet<Value>,
    /// What it reads.
    pub holders: SortedSet<Holder>,
    stmts: HashSet<StmtId>,
}

impl Dependence {
    /// The findings, which hold for as long as the function is not changed.
    pub fn of(function: &Function, body: &[Stmt], stmts: &[&Stmt], values: &[Value]) -> Self {
        let found = Self {
            values: values.iter().copied().collect(),
            stmts: stmts.iter().map(|stmt| StmtId::of(stmt)).collect(),
            ..Self::default()
        };
        let mut search = Search { function, found, enclosing: Vec::new() };
        loop {
            let before = search.found.size();
            search.body(body);
            if search.found.size() == before {
                return search.found;
            }
        }
    }

    fn size(&self) -> usize {
        self.values.len() + self.holders.len() + self.stmts.len()
    }

    /// A copy of a body with only the statements that are part of it.
    pub fn pruned(&self, body: &[Stmt]) -> Vec<Stmt> {
        let prune = |stmt: &Stmt| match stmt {
            Stmt::If { cond, then, otherwise } => {
                Stmt::If { cond: *cond, then: self.pruned(then), otherwise: self.pruned(otherwise) }
            }
            Stmt::Block(label, inner) => Stmt::Block(*label, self.pruned(inner)),
            Stmt::Loop(label, inner) => Stmt::Loop(*label, self.pruned(inner)),
            _ => stmt.clone(),
        };
        body.iter().filter(|stmt| self.stmts.contains(&StmtId::of(stmt))).map(prune).collect()
    }
}

struct Search<'a> {
    function: &'a Function,
    found: Dependence,
    /// The enclosing labels, each with whether a break to it from here would skip something that matters.
    enclosing: Vec<(Label, bool)>,
}

impl Search<'_> {
    /// Goes through a body from its end, and says whether it matters that it runs.
    fn body(&mut self, body: &[Stmt]) -> bool {
        body.iter().rev().fold(false, |any, stmt| self.stmt(stmt) | any)
    }

    fn stmt(&mut self, stmt: &Stmt) -> bool {
        let is_known = self.found.stmts.contains(&StmtId::of(stmt));
        let matters = match stmt {
            Stmt::Let(_) | Stmt::Store(..) => written(self.function, stmt)
                .is_some_and(|place| self.found.holders.contains(&Holder::of(place))),
            Stmt::Call(function, _) => self.found.holders.contains(&Holder::Param(*function)),
            Stmt::Break(label) => is_known || self.enclosing.contains(&(*label, true)),
            Stmt::If { then, otherwise, .. } => self.body(otherwise) | self.body(then),
            Stmt::Block(label, inner) | Stmt::Loop(label, inner) => {
                self.enclosing.push((*label, false));
                // A break from anywhere in a loop skips its later trips.
                if is_known && matches!(stmt, Stmt::Loop(..)) {
                    self.note_effect();
                }
                let matters = self.body(inner);
                self.enclosing.pop();
                matters
            }
            Stmt::Check { .. } | Stmt::Watch(..) | Stmt::Report(..) | Stmt::Sync => is_known,
        };
        if matters {
            self.note_effect();
        }
        if matters || matches!(stmt, Stmt::Let(value) if self.found.values.contains(value)) {
            self.found.stmts.insert(StmtId::of(stmt));
            self.found.values.extend(match *stmt {
                // What it quotes decides nothing.
                Stmt::Check { ok, detail, .. } => vec![ok, detail],
                _ => stmt.operands(self.function),
            });
            self.found.holders.extend(self.read(stmt));
        }
        matters
    }

    fn note_effect(&mut self) {
        self.enclosing.iter_mut().for_each(|(_, skips)| *skips = true);
    }

    fn read(&self, stmt: &Stmt) -> Option<Holder> {
        let &Stmt::Let(value) = stmt else { return None };
        match self.function[value].op {
            Op::Load(place) | Op::Atomic(_, place, _) => Some(Holder::of(place)),
            Op::Passed(function, _) => Some(Holder::Param(function)),
            _ => None,
        }
    }
}
