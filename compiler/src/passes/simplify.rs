//! Forwards stores to loads, resolves known branches, turns small branches into selects, and writes
//! out the loops that `unroll` has chosen.

use super::{reconvergence, unroll};
use crate::ir::*;
use crate::sorted::SortedMap;

/// The most values that a branch may compute and still be flattened.
const MOST_SPECULATED: usize = 12;

pub(super) struct Simplify {
    /// The loops of the old function to write out.
    plan: unroll::Plan,
    /// What each variable of the new function is known to hold.
    known: SortedMap<Var, Value>,
}

impl Rewrite for Simplify {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        match stmt {
            Stmt::Let(value) => match rebuild.old[*value].op {
                Op::Load(Place::Var(var)) => {
                    let var = rebuild.var(var);
                    let held = self.load(rebuild.new, var);
                    rebuild.define(*value, held);
                }
                _ => rebuild.copy(self, stmt),
            },
            Stmt::Store(Place::Var(var), value) => {
                let var = rebuild.var(*var);
                let value = rebuild.value(*value);
                self.store(rebuild.new, var, value);
            }
            Stmt::If { cond, then, otherwise } => {
                let written = *cond;
                let cond = rebuild.value(*cond);
                match rebuild.new.function().applied(cond) {
                    Some((Prim::Not, &[inner])) => self.branch(rebuild, [written, inner], otherwise, then),
                    _ => self.branch(rebuild, [written, cond], then, otherwise),
                }
            }
            Stmt::Block(label, body) | Stmt::Loop(label, body) => {
                let repeats = matches!(stmt, Stmt::Loop(..));
                if !repeats && !breaks_to(body, *label) {
                    return rebuild.body(self, body);
                }
                let mut after = self.known.clone();
                walk(body, &mut |stmt| {
                    if let Stmt::Store(Place::Var(var), _) = stmt {
                        after.remove(&rebuild.var(*var));
                    }
                });
                if let Some(&trips) = self.plan.get(label) {
                    let label = rebuild.label(*label);
                    rebuild.new.open();
                    for _ in 0..trips {
                        rebuild.forget_labels(body);
                        rebuild.body(self, body);
                    }
                    let written_out = Stmt::Block(label, rebuild.new.close());
                    rebuild.new.push(written_out);
                } else {
                    if repeats {
                        self.known.clone_from(&after);
                    }
                    rebuild.copy(self, stmt);
                }
                self.known = after;
            }
            _ => rebuild.copy(self, stmt),
        }
    }
}

impl Simplify {
    pub(super) fn new(plan: unroll::Plan) -> Self {
        Self { plan, known: SortedMap::new() }
    }

    fn load(&mut self, builder: &mut Builder, var: Var) -> Value {
        *self.known.entry(var).or_insert_with(|| builder.load(Place::Var(var)))
    }

    fn store(&mut self, builder: &mut Builder, var: Var, value: Value) {
        if self.known.insert(var, value) != Some(value) {
            builder.store(Place::Var(var), value);
        }
    }

    /// The condition is given in the old function and in the new, where it may have lost a `not`.
    fn branch(
        &mut self,
        rebuild: &mut Rebuild<'_>,
        [written, cond]: [Value; 2],
        then: &[Stmt],
        otherwise: &[Stmt],
    ) {
        if let Some(truth) = rebuild.new.truth(cond) {
            return rebuild.body(self, if truth { then } else { otherwise });
        }
        let old = rebuild.old;
        for (faults_if, arm, rest) in [(true, then, otherwise), (false, otherwise, then)] {
            // An arm that only faults, as an assertion's does, is a check. What it quotes is worked out in front of that.
            if let [ref steps @ .., Stmt::Check { site, detail, ref quoted, .. }] = *arm
                && !old.falls_through(arm)
                && steps.iter().all(|step| {
                    !quoted.is_empty() && matches!(step, Stmt::Let(value) if old.can_speculate(*value))
                })
            {
                rebuild.body(self, steps);
                let quoted = rebuild.values(quoted);
                let ok = if faults_if { rebuild.new.apply(Prim::Not, [cond]) } else { cond };
                let detail = rebuild.value(detail);
                rebuild.new.check_quoting(ok, site, detail, quoted);
                return rebuild.body(self, rest);
            }
        }
        // The arm for another type, or for another kind of device, is best not compiled at all.
        let is_settled = matches!(
            rebuild.new.function()[cond].op,
            Op::Known(Known::Is(..) | Known::OnGpu | Known::Has(_))
        );
        if !is_settled
            && can_flatten(old, then, otherwise)
            && !steers_its_reads(old, written, then, otherwise)
        {
            return self.flatten(rebuild, cond, then, otherwise);
        }
        let before = self.known.clone();
        let exits_if = !old.falls_through(then);
        let (exit, rest) = if exits_if { (then, otherwise) } else { (otherwise, then) };
        if !old.falls_through(exit) && old.falls_through(rest) && !may_part_threads(old, exit) {
            // The arm that goes on moves out of the branch, where later code can use its values.
            let exit = rebuild.arm(self, exit, cond, exits_if);
            let (then, otherwise) = if exits_if { (exit, Vec::new()) } else { (Vec::new(), exit) };
            rebuild.new.push(Stmt::If { cond, then, otherwise });
            rebuild.new.assume(cond, !exits_if);
            self.known = before;
            return rebuild.body(self, rest);
        }
        let then = rebuild.arm(self, then, cond, true);
        let after_then = std::mem::replace(&mut self.known, before);
        let otherwise = rebuild.arm(self, otherwise, cond, false);
        self.known.retain(|var, value| after_then.get(var) == Some(value));
        rebuild.new.push(Stmt::If { cond, then, otherwise });
    }

    /// Runs both arms, and selects between what they would have stored.
    fn flatten(&mut self, rebuild: &mut Rebuild<'_>, cond: Value, then: &[Stmt], otherwise: &[Stmt]) {
        let stored = [then, otherwise].map(|arm| {
            let mut stored = SortedMap::new();
            for stmt in arm {
                match *stmt {
                    Stmt::Store(Place::Var(var), value) => {
                        stored.insert(rebuild.var(var), rebuild.value(value));
                    }
                    Stmt::Let(value) => match rebuild.old[value].op {
                        Op::Load(Place::Var(var)) if stored.contains_key(&rebuild.var(var)) => {
                            let held = stored[&rebuild.var(var)];
                            rebuild.define(value, held);
                        }
                        _ => rebuild.body(self, std::slice::from_ref(stmt)),
                    },
                    _ => unreachable!("only values and variables are flattened"),
                }
            }
            stored
        });
        let only_in_second = stored[1].keys().filter(|var| !stored[0].contains_key(var));
        for &var in stored[0].keys().chain(only_in_second) {
            let [a, b] = [0, 1]
                .map(|arm| stored[arm].get(&var).copied().unwrap_or_else(|| self.load(rebuild.new, var)));
            let chosen = rebuild.new.apply(Prim::Select, [cond, a, b]);
            self.store(rebuild.new, var, chosen);
        }
    }
}

/// Whether a block's threads may leave an arm by different breaks. What comes after the branch then counts as run by
/// only some of them, where its other arm does not, so no barrier or agreed value may move there.
fn may_part_threads(function: &Function, arm: &[Stmt]) -> bool {
    let last_breaks = usize::from(matches!(arm.last(), Some(Stmt::Break(_))));
    function.threads.is_some_and(|threads| threads != Count::Fixed(1))
        && reconvergence::targets(function, arm).len() > last_breaks
}

/// Whether a branch moves the index of a read that its condition depends on, as in a merge. With selects, each trip of
/// the loop around it would wait for that read. Whether that is worse than a wrong guess is left to the next compiler.
pub(super) fn steers_its_reads(function: &Function, cond: Value, then: &[Stmt], otherwise: &[Stmt]) -> bool {
    /// How many operations back to look.
    const REACH: u32 = 5;
    fn reaches(function: &Function, value: Value, within: u32, test: &dyn Fn(Place) -> bool) -> bool {
        match &function[value].op {
            Op::Load(place) => test(*place),
            Op::Apply(_, operands) if within > 0 => {
                operands.iter().any(|&from| reaches(function, from, within - 1, test))
            }
            _ => false,
        }
    }
    let is_moved = |place: Place| {
        then.iter().chain(otherwise).any(|stmt| matches!(stmt, Stmt::Store(to, _) if *to == place))
    };
    reaches(
        function,
        cond,
        REACH,
        &|place| matches!(place, Place::Element(_, index, _) if reaches(function, index, REACH, &is_moved)),
    )
}

fn can_flatten(function: &Function, then: &[Stmt], otherwise: &[Stmt]) -> bool {
    let mut stmts = then.iter().chain(otherwise);
    stmts.clone().filter(|stmt| matches!(stmt, Stmt::Let(_))).count() <= MOST_SPECULATED
        && stmts.all(|stmt| match stmt {
            Stmt::Let(value) => function.can_speculate(*value),
            stmt => matches!(stmt, Stmt::Store(Place::Var(_), _)),
        })
}
