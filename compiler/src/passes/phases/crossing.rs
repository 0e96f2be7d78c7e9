//! Finds what one phase leaves for another.

use super::pieces::{Piece, visit};
use crate::ir::*;
use crate::passes::block_coordinate::BlockCoordinate;
use crate::passes::convergence::Convergence;
use crate::passes::liveness::{Liveness, StmtId, Vars};
use crate::sorted::SortedSet;
use std::collections::{HashMap, HashSet};

/// How many operations deep a value may be for a phase to compute it again, and not load it.
const MOST_DEPTH: u32 = 8;

#[derive(Default)]
pub(super) struct Crossing {
    /// The values that are stored where they are computed.
    pub values: HashSet<Value>,
    /// The variables that are stored at the end of a phase that sets them.
    pub vars: Vars,
    /// The arrays that each thread keeps from phase to phase.
    pub arrays: HashSet<ArrayId>,
    /// By the first statement of each phase: the values from other phases that it has to load or compute, in order.
    pub imports: HashMap<StmtId, SortedSet<Value>>,
    /// By the same: the variables that are live there.
    pub live: HashMap<StmtId, Vars>,
}

impl Crossing {
    pub fn of(function: &Function, convergence: &Convergence, pieces: &[Piece<'_>]) -> Self {
        let mut phases = Vec::new();
        let mut homes = HashMap::new();
        visit(pieces, &mut |piece| {
            phases.extend(if let Piece::Phase { body, .. } = piece { Some(*body) } else { None })
        });
        for body in &phases {
            homes.extend(body.iter().filter_map(|stmt| {
                if let Stmt::Let(value) = stmt { Some((*value, StmtId::of(&body[0]))) } else { None }
            }));
        }
        let live = Liveness::at(function, phases.iter().map(|body| StmtId::of(&body[0])));
        let found = Self { vars: live.values().flatten().copied().collect(), live, ..Self::default() };
        let mut search = Search { function, convergence, homes, users: HashMap::new(), found };
        search.pieces(pieces, false);
        search.found
    }
}

struct Search<'a> {
    function: &'a Function,
    convergence: &'a Convergence,
    /// The phase of each value that later pieces can see.
    homes: HashMap<Value, StmtId>,
    /// A phase that uses each array.
    users: HashMap<ArrayId, Option<StmtId>>,
    found: Crossing,
}

impl Search<'_> {
    fn pieces(&mut self, pieces: &[Piece<'_>], in_loop: bool) {
        for piece in pieces {
            match piece {
                Piece::Once(stmt) => self.statements(std::slice::from_ref(stmt), None, in_loop),
                Piece::Phase { body, .. } => self.statements(body, Some(StmtId::of(&body[0])), in_loop),
                Piece::If { cond, arms } => {
                    self.import(*cond, None);
                    arms.iter().for_each(|arm| self.pieces(arm, in_loop));
                }
                Piece::Labelled { repeats, pieces, .. } => self.pieces(pieces, in_loop || *repeats),
            }
        }
    }

    fn statements(&mut self, body: &[Stmt], phase: Option<StmtId>, in_loop: bool) {
        walk(body, &mut |stmt| {
            stmt.operands(self.function).into_iter().for_each(|value| self.import(value, phase));
            match self.function.place_of(stmt) {
                Some(Place::Var(var)) if phase.is_none() => _ = self.found.vars.insert(var),
                Some(Place::Cell(array, _)) if self.function[array].is_private() => {
                    let has_other_users = *self.users.entry(array).or_insert(phase) != phase;
                    self.found.arrays.extend((in_loop || has_other_users).then_some(array));
                }
                _ => {}
            }
        });
    }

    fn import(&mut self, value: Value, phase: Option<StmtId>) {
        if self.homes.get(&value).is_none_or(|home| Some(*home) == phase) {
            return;
        }
        let Some(into) = phase.filter(|_| self.convergence.differs(value)) else {
            self.found.values.insert(value);
            return;
        };
        if !self.found.imports.entry(into).or_default().insert(value) {
            return;
        }
        if self.is_cheap(value, MOST_DEPTH) {
            self.function[value].op.operands().into_iter().for_each(|operand| self.import(operand, phase));
        } else {
            self.found.values.insert(value);
        }
    }

    /// Whether a value is a few steps from the thread's number. An index that is computed again is known to be
    /// linear, where one that is loaded would need a gather.
    fn is_cheap(&self, value: Value, depth: u32) -> bool {
        match &self.function[value].op {
            _ if !self.convergence.differs(value) => true,
            Op::Thread(_) | Op::Len(_) | Op::Known(_) => true,
            _ if BlockCoordinate::of(self.function, value).is_some() => true,
            Op::Apply(Prim::Div | Prim::Rem | Prim::Sqrt, _) => false,
            Op::Apply(_, operands) => {
                depth > 0 && operands.iter().all(|&operand| self.is_cheap(operand, depth - 1))
            }
            _ => false,
        }
    }
}
