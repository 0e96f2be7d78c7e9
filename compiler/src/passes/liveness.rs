//! Which variables may still be read, at each point of a function.

use crate::ir::*;
use std::collections::{BTreeSet, HashMap};

pub(super) type Vars = BTreeSet<Var>;

/// Names a statement for as long as its function is not changed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
}

impl<'a> Liveness<'a> {
    pub fn of(function: &'a Function) -> Self {
        let (after_label, around_branch, store_is_read) = Default::default();
        let mut liveness = Self { function, after_label, around_branch, store_is_read };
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
                Stmt::Store(..) | Stmt::Watch(..) | Stmt::Call(..) => {}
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
        }
        live
    }
}
