//! Turns the checks of a shader with no loop into plain arithmetic, so that its reads need not wait for branches.
//!
//! An item notes its first fault and goes on with whatever numbers it has, but writes nothing more. The function's results are
//! one more than the fault's site, or else zero; its detail; and what it quotes. The back end has to keep each read of a slice within its binding.

use super::faulted_threads;
use crate::ir::{Prim::*, Scalar::*, *};

/// Whether a function can fault, and is of the kind that this suits. A loop might never end on such numbers.
pub(super) fn suits(function: &Function) -> bool {
    let has_loop = contains(&function.body, &|stmt| matches!(stmt, Stmt::Loop(..)));
    !function.sites.is_empty() && function.threads.is_none() && !has_loop
}

pub(super) fn defer(function: &Function) -> Function {
    let mut pass = Defer { fault: Vec::new() };
    let deferred = pass.rewrite(function);
    Function { results: pass.fault, ..deferred }
}

struct Defer {
    /// The variables of the results.
    fault: Vec<Var>,
}

impl Defer {
    fn is_sound(&self, new: &mut Builder) -> Value {
        let mark = new.load(Place::Var(self.fault[0]));
        new.apply_int(Eq, mark, 0)
    }
}

impl Rewrite for Defer {
    fn function(&mut self, rebuild: &mut Rebuild<'_>) {
        let zero = rebuild.new.int(U32, 0);
        self.fault = (0..2 + rebuild.old.quoted_words()).map(|_| rebuild.new.var(U32)).collect();
        self.fault.iter().for_each(|&var| rebuild.new.store(Place::Var(var), zero));
        faulted_threads::clear_variables(rebuild);
        rebuild.body(self, &rebuild.old.body);
    }

    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let old = rebuild.old;
        let has_effect = match *stmt {
            Stmt::Let(value) => matches!(old[value].op, Op::Atomic(..)),
            _ => old.place_of(stmt).is_some_and(|place| place.in_param().is_some()),
        };
        match (stmt, old.place_of(stmt)) {
            (&Stmt::Check { ok, site, detail, ref quoted }, _) => {
                let quoted = rebuild.values(quoted);
                let ok = rebuild.value(ok);
                let detail = rebuild.value(detail);
                let new = &mut *rebuild.new;
                let fails = new.apply(Not, [ok]);
                let was_sound = self.is_sound(new);
                let is_first = new.apply(And, [was_sound, fails]);
                let mark = new.int(U32, i128::from(site.0) + 1);
                for (&var, fact) in self.fault.iter().zip([mark, detail].into_iter().chain(quoted)) {
                    let before = new.load(Place::Var(var));
                    let after = new.apply(Select, [is_first, fact, before]);
                    new.store(Place::Var(var), after);
                }
            }
            (_, Some(place)) if has_effect => {
                let place = rebuild.place(place);
                let is_sound = self.is_sound(rebuild.new);
                faulted_threads::access_if(rebuild, stmt, place, is_sound);
            }
            (_, Some(Place::Element(..))) => rebuild.copy(self, stmt),
            _ => faulted_threads::copy_safely(rebuild, self, stmt),
        }
    }
}
