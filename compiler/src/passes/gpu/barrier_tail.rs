//! Keeps a shader's barriers out of any block that threads leave at different points.
//!
//! In `'0: { sync; if own { break '0 }; … }` all threads reach the barrier. But HLSL has such a block only as a
//! `do … while (false)`, and one with many exits is a loop in WGSL too. To their analyses, a thread that left would miss
//! the barrier's next trip. So what follows the last barrier becomes a block of its own, and threads leave that instead.

use crate::ir::{Prim::*, Scalar::*, *};
use crate::passes::convergence::Convergence;
use crate::passes::dead_code;
use crate::sorted::{SortedMap, SortedSet};

/// Rewrites a function that has barriers. The clean-up passes could undo that, so it comes last.
pub fn separate(function: Function) -> Function {
    if !function.body.iter().any(has_barrier) {
        return function;
    }
    let convergence = Convergence::of(&function);
    if convergence.stray.is_some() {
        return function;
    }
    let mut parted = BarrierTail { convergence, flags: SortedMap::new(), tail: None }.rewrite(&function);
    dead_code::remove(&mut parted);
    parted
}

fn has_barrier(stmt: &Stmt) -> bool {
    contains(std::slice::from_ref(stmt), &|stmt| *stmt == Stmt::Sync)
}

struct BarrierTail {
    convergence: Convergence,
    /// For each enclosing block with a barrier: whether this thread has left it, and is skipping what remains.
    flags: SortedMap<Label, Var>,
    /// The new block that is being written. It has no barrier, so there is none within another.
    tail: Option<Label>,
}

impl BarrierTail {
    /// The flag that a statement raises, if it is a break that only some threads take.
    fn flag_of(&self, stmt: &Stmt) -> Option<Var> {
        let Stmt::Break(label) = stmt else { return None };
        self.flags.get(label).copied().filter(|_| self.convergence.is_apart(stmt))
    }

    fn raised_in(&self, body: &[Stmt]) -> SortedSet<Var> {
        let mut raised = SortedSet::new();
        walk(body, &mut |stmt| raised.extend(self.flag_of(stmt)));
        raised
    }

    /// Gives what one body of a statement with a barrier becomes.
    fn body(&mut self, rebuild: &mut Rebuild<'_>, body: &[Stmt]) -> Vec<Stmt> {
        // No barrier can follow a break that parts the threads, so none comes before the last statement with a barrier.
        let after_barriers = body.iter().rposition(has_barrier).map_or(0, |last| last + 1);
        let raised = self.raised_in(&body[..after_barriers]);
        let is_parted = |&at: &usize| !raised.is_empty() || !self.raised_in(&body[at..=at]).is_empty();
        let (head, tail) = body.split_at((after_barriers..body.len()).find(is_parted).unwrap_or(body.len()));
        rebuild.new.open();
        rebuild.body(self, head);
        if !tail.is_empty() {
            let end = *self.tail.insert(rebuild.new.label());
            rebuild.new.open();
            for flag in raised {
                let has_left = rebuild.new.load(Place::Var(flag));
                let stays = rebuild.new.apply(Not, [has_left]);
                rebuild.new.break_unless(stays, end);
            }
            rebuild.body(self, tail);
            let block = Stmt::Block(end, rebuild.new.close());
            rebuild.new.push(block);
        }
        rebuild.new.close()
    }

    fn block(&mut self, rebuild: &mut Rebuild<'_>, old: Label, body: &[Stmt]) {
        let flag = rebuild.new.var(Bool);
        let lowered = rebuild.new.constant(false);
        rebuild.new.store(Place::Var(flag), lowered);
        self.flags.insert(old, flag);
        let label = rebuild.label(old);
        let body = self.body(rebuild, body);
        self.flags.remove(&old);
        if breaks_to(&body, label) {
            rebuild.new.push(Stmt::Block(label, body));
        } else {
            body.into_iter().for_each(|stmt| rebuild.new.push(stmt));
        }
    }
}

impl Rewrite for BarrierTail {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        if let Some(flag) = self.flag_of(stmt) {
            let raised = rebuild.new.constant(true);
            rebuild.new.store(Place::Var(flag), raised);
            return rebuild.new.push(Stmt::Break(self.tail.expect("threads part only after the barriers")));
        }
        let new = match stmt {
            _ if !has_barrier(stmt) => return rebuild.copy(self, stmt),
            Stmt::Block(label, body) => return self.block(rebuild, *label, body),
            Stmt::Loop(label, body) => Stmt::Loop(rebuild.label(*label), self.body(rebuild, body)),
            Stmt::If { cond, then, otherwise } => Stmt::If {
                cond: rebuild.value(*cond),
                then: self.body(rebuild, then),
                otherwise: self.body(rebuild, otherwise),
            },
            _ => return rebuild.copy(self, stmt),
        };
        rebuild.new.push(new);
    }
}
