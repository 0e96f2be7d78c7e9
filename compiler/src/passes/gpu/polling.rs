//! Ends a GPU's loops once their launch has faulted.
//!
//! The CPU stops at a fault. A GPU's other threads go on, and one may loop for ever on a value that the fault kept
//! from being written, though it has not faulted itself. So loops read the launch's fault record now and then. The
//! claim and the reads are atomics on one word, so they do not race, and no thread waits for another to make a move.

use crate::ir::{Prim::*, Scalar::*, *};
use crate::passes::convergence::Convergence;
use crate::passes::dependence::{Dependence, Holder, exits};
use crate::passes::trip_counts::Counter;

/// How many trips, of all loops together, go by between two reads. A power of two.
const PATIENCE: i128 = 1024;

/// Rewrites a kernel that can fault. If its threads `keep_running` after a fault, it has no checks left, and they must go on to every barrier.
pub(super) fn poll(function: Function, keep_running: bool) -> Function {
    let mut is_exposed = keep_running;
    walk(&function.body, &mut |stmt| is_exposed = is_exposed || depends_on_others(&function, stmt));
    if !is_exposed {
        return function;
    }
    let convergence = keep_running.then(|| Convergence::of(&function));
    Polling { convergence, state: None }.rewrite(&function)
}

/// Whether a statement is a loop that another thread's fault could keep from ending.
fn depends_on_others(function: &Function, stmt: &Stmt) -> bool {
    let Stmt::Loop(_, body) = stmt else { return false };
    // A panic in one thread may be the only way out for its whole block.
    if function.threads.is_some() && Counter::of(function, body).is_none() {
        return true;
    }
    let Dependence { holders, values, .. } =
        Dependence::of(function, &function.body, &exits(function, body), &[]);
    let is_common = |holder: &Holder| match *holder {
        Holder::Array(array) => function[array].shared,
        Holder::Param(buffer) => function[buffer].kind == ParamKind::SliceMut,
        Holder::Var(_) => false,
    };
    holders.iter().any(is_common)
        || values.iter().any(|&value| matches!(function.applied(value), Some((Shuffle, _))))
}

struct Polling {
    /// That of a block kernel whose threads keep running after a fault.
    convergence: Option<Convergence>,
    state: Option<State>,
}

#[derive(Clone, Copy)]
struct State {
    /// The trips that are left before the next read: of a thread's own loops, and of those that all run together.
    countdowns: [Place; 2],
    /// The shared cell in which one thread tells the others what it read.
    verdict: Place,
    /// The end of the function.
    exit: Label,
}

impl Rewrite for Polling {
    fn function(&mut self, rebuild: &mut Rebuild<'_>) {
        let old = rebuild.old;
        let new = &mut *rebuild.new;
        let cell = new.array(Array { shared: true, ..Array::new(U32, vec![Count::Fixed(1)]) });
        let verdict = Place::Cell(cell, new.int(U32, 0));
        let exit = new.label();
        let full = new.int(U32, PATIENCE - 1);
        let countdowns = [(); 2].map(|()| Place::Var(new.var(U32)));
        countdowns.into_iter().for_each(|countdown| new.store(countdown, full));
        self.state = Some(State { countdowns, verdict, exit });
        let body = Stmt::Block(exit, rebuild.nested(self, &old.body));
        rebuild.new.push(body);
    }

    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let old = rebuild.old;
        let state = self.state.expect("the function has begun");
        let Stmt::Loop(label, body) = stmt else { return rebuild.copy(self, stmt) };
        let most_trips = Counter::of(old, body).and_then(|counter| counter.most_trips(old));
        let is_short = most_trips.is_some_and(|most| most <= PATIENCE);
        if is_short || (self.convergence.is_none() && !depends_on_others(old, stmt)) {
            return rebuild.copy(self, stmt);
        }
        let label = rebuild.label(*label);
        let [own, common] = state.countdowns;
        rebuild.new.open();
        match &self.convergence {
            Some(convergence) if body.first().is_some_and(|first| !convergence.is_apart(first)) => {
                now_and_then(rebuild.new, common, |new| leave_together(new, state))
            }
            // The thread has barriers still to go to. Its countdown stays at zero, so it leaves later loops at once.
            Some(_) => now_and_then(rebuild.new, own, |new| {
                let faulted = new.value(Op::Faulted, Bool);
                new.when(faulted, |new| new.push(Stmt::Break(label)));
            }),
            // The record has been claimed, so this check reports nothing.
            None => now_and_then(rebuild.new, own, |new| {
                let faulted = new.value(Op::Faulted, Bool);
                let none = new.int(U32, 0);
                let ok = new.apply(Not, [faulted]);
                new.check(ok, SiteId(0), none);
            }),
        }
        rebuild.body(self, body);
        let repeat = Stmt::Loop(label, rebuild.new.close());
        rebuild.new.push(repeat);
    }
}

/// Counts a trip, and runs what `then` adds if that is due.
fn now_and_then(new: &mut Builder, countdown: Place, then: impl FnOnce(&mut Builder)) {
    let left = new.load(countdown);
    let is_due = new.apply_int(Eq, left, 0);
    new.when(is_due, then);
    let less = new.apply_int(Sub, left, 1);
    let wrapped = new.apply_int(And, less, PATIENCE - 1);
    new.store(countdown, wrapped);
}

/// Ends the function in all of a block's threads or in none. They might each read the record at a different moment,
/// so the first reads it for all.
fn leave_together(new: &mut Builder, State { verdict, exit, .. }: State) {
    let member = new.value(Op::Thread(Query::Member), U32);
    let is_first = new.apply_int(Eq, member, 0);
    new.push(Stmt::Sync);
    new.when(is_first, |new| {
        let faulted = new.value(Op::Faulted, Bool);
        let word = new.cast(faulted, U32);
        new.store(verdict, word);
    });
    new.push(Stmt::Sync);
    let word = new.load(verdict);
    let agreed = new.apply(Agreed, [word]);
    let faulted = new.apply_int(Eq, agreed, 1);
    new.when(faulted, |new| new.push(Stmt::Break(exit)));
}
