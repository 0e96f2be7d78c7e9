//! Which variables may still be read, at each point of a function.

use crate::ir::*;
use crate::sorted::SortedSet;
use std::collections::HashMap;

pub(super) type Vars = SortedSet<Var>;

/// Names a statement for as long as its function is not changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct StmtId(*const Stmt);

impl StmtId {
    pub fn of(stmt: &Stmt) -> Self {
        Self(stmt)
    }
}

pub(super) struct Liveness<'a> {
    function: &'a Function,
    /// The variables live after each block and loop.
    pub after_label: HashMap<Label, Vars>,
    /// For each branch, the variables live where its second arm starts, and those live after it.
    pub around_branch: HashMap<StmtId, [Vars; 2]>,
    /// For each store to a variable, whether the value can be read.
    pub store_is_read: HashMap<StmtId, bool>,
    /// The variables live before each statement that was asked about.
    before_stmt: HashMap<StmtId, Vars>,
}

impl<'a> Liveness<'a> {
    pub fn of(function: &'a Function) -> Self {
        Self::watching(function, HashMap::new())
    }

    /// The variables live before each of some statements.
    pub fn at(function: &'a Function, stmts: impl Iterator<Item = StmtId>) -> HashMap<StmtId, Vars> {
        Self::watching(function, stmts.map(|stmt| (stmt, Vars::new())).collect()).before_stmt
    }

    fn watching(function: &'a Function, before_stmt: HashMap<StmtId, Vars>) -> Self {
        let (after_label, around_branch, store_is_read) = Default::default();
        let mut liveness = Self { function, after_label, around_branch, store_is_read, before_stmt };
        liveness.before(&function.body, function.results.iter().copied().collect(), true);
        liveness
    }

    /// The variables live before `body`, given those live after it.
    ///
    /// One trip through a loop finds what is live at its head. The facts inside it need a second
    /// trip, which is made only if `settle` is set, to keep nested loops from taking exponential time.
    fn before(&mut self, body: &[Stmt], mut live: Vars, settle: bool) -> Vars {
        for stmt in body.iter().rev() {
            match stmt {
                Stmt::Let(value) => {
                    if let Op::Load(Place::Var(var)) = self.function[*value].op {
                        live.insert(var);
                    }
                }
                Stmt::Store(Place::Var(var), _) => {
                    self.store_is_read.insert(StmtId::of(stmt), live.remove(var));
                }
                Stmt::Store(..) | Stmt::Watch(..) | Stmt::Report(..) | Stmt::Sync | Stmt::Call(..) => {}
                Stmt::Check { .. } if self.function.falls_through(std::slice::from_ref(stmt)) => {}
                Stmt::Check { .. } => live.clear(),
                Stmt::If { then, otherwise, .. } => {
                    let second = self.before(otherwise, live.clone(), settle);
                    self.around_branch.insert(StmtId::of(stmt), [second.clone(), live.clone()]);
                    live = self.before(then, live, settle);
                    live.extend(second);
                }
                Stmt::Block(label, body) => {
                    self.after_label.insert(*label, live.clone());
                    live = self.before(body, live, settle);
                }
                Stmt::Loop(label, body) => {
                    self.after_label.insert(*label, live);
                    live = self.before(body, Vars::new(), false);
                    if settle {
                        live = self.before(body, live, true);
                    }
                }
                Stmt::Break(label) => live.clone_from(&self.after_label[label]),
            }
            if let Some(asked) = self.before_stmt.get_mut(&StmtId::of(stmt)) {
                asked.clone_from(&live);
            }
        }
        live
    }
}
