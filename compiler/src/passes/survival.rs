//! Lets a thread of a GPU's block go on after a fault, since the others will wait for it at their barriers.
//!
//! It reports the fault and carries on with whatever numbers it has, so every access and division is made safe
//! for any operands. It leaves each loop that is its own. A loop that all threads run together, they leave together:
//! now and then they ask one another whether any has faulted.

use super::convergence::Convergence;
use crate::ir::{Prim::*, Scalar::*, *};

/// How many iterations go by between two askings. A power of two.
const PATIENCE: i128 = 256;

/// Rewrites a block kernel that can fault, so that it has no checks.
pub(super) fn survive(function: &Function) -> Function {
    Survival { convergence: Convergence::of(function), state: None }.rewrite(function)
}

struct Survival {
    convergence: Convergence,
    state: Option<State>,
}

#[derive(Clone, Copy)]
struct State {
    /// Whether this thread has faulted.
    dead: Place,
    /// The shared cell in which they tell one another.
    flag: Place,
    /// The end of the function.
    exit: Label,
}

impl Rewrite for Survival {
    fn function(&mut self, rebuild: &mut Rebuild<'_>) {
        let (old, new) = (rebuild.old, &mut *rebuild.new);
        let flag = new.array(Array { shared: true, ..Array::new(U32, vec![Count::Fixed(1)]) });
        let (dead, flag, exit) = (new.var(Bool), Place::Cell(flag, new.int(U32, 0)), new.label());
        self.state = Some(State { dead: Place::Var(dead), flag, exit });
        // A thread that has faulted may read what it would have set on the way.
        for var in Vec::from_iter((0..old.vars.len() as u32).map(|var| rebuild.var(Var(var))).chain([dead])) {
            let zero = rebuild.new.constant(Const { ty: rebuild.new.function()[var], bits: 0 });
            rebuild.new.store(Place::Var(var), zero);
        }
        let body = Stmt::Block(exit, rebuild.nested(self, &old.body));
        rebuild.new.push(body);
    }

    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let (old, state) = (rebuild.old, self.state.expect("the function has begun"));
        match *stmt {
            Stmt::Check { ok, site, detail } => {
                let (ok, detail, yes) =
                    (rebuild.value(ok), rebuild.value(detail), rebuild.new.constant(true));
                let otherwise = vec![Stmt::Report(site, detail), Stmt::Store(state.dead, yes)];
                rebuild.new.push(Stmt::If { cond: ok, then: Vec::new(), otherwise });
            }
            Stmt::Loop(label, ref body) => {
                let (label, together) = (
                    rebuild.label(label),
                    body.first().is_some_and(|first| !self.convergence.is_apart(first)),
                );
                let (turn, zero) = (Place::Var(rebuild.new.var(U32)), rebuild.new.int(U32, 0));
                rebuild.new.store(turn, zero);
                rebuild.new.open();
                if together {
                    ask_around(rebuild.new, state, turn);
                } else {
                    let dead = rebuild.new.load(state.dead);
                    rebuild.new.when(dead, |new| new.push(Stmt::Break(label)));
                }
                rebuild.body(self, body);
                let repeat = Stmt::Loop(label, rebuild.new.close());
                rebuild.new.push(repeat);
            }
            Stmt::Let(value)
                if old[value].ty.is_integer() && matches!(old[value].op, Op::Apply(Div | Rem, _)) =>
            {
                let Some((prim, &[a, b])) = old.applied(value) else {
                    unreachable!("a division has two operands")
                };
                let (a, b) = (rebuild.value(a), rebuild.value(b));
                let divisor = safe_divisor(rebuild.new, a, b);
                let result = rebuild.new.apply(prim, [a, divisor]);
                rebuild.define(value, result);
            }
            _ => match old.place_of(stmt).map(|place| rebuild.place(place)) {
                Some(Place::Cell(array, index)) => {
                    let last = rebuild.new.function()[array].cells().unwrap_or(0).saturating_sub(1);
                    let place = Place::Cell(array, rebuild.new.apply_int(Min, index, last.into()));
                    rebuild.access(stmt, place);
                }
                Some(Place::Argument(param, part)) => {
                    let place = Place::Argument(param, within_element(rebuild.new, param, part));
                    rebuild.access(stmt, place);
                }
                Some(Place::Element(slice, index, part)) => guard_element(rebuild, stmt, slice, index, part),
                _ => rebuild.copy(self, stmt),
            },
        }
    }
}

/// Counts an iteration, and now and then ends the function if any thread has faulted.
fn ask_around(new: &mut Builder, State { dead, flag, exit }: State, turn: Place) {
    let before = new.load(turn);
    let now = new.apply_int(Add, before, 1);
    new.store(turn, now);
    let phase = new.apply_int(And, now, PATIENCE - 1);
    let is_due = new.apply_int(Eq, phase, 0);
    new.when(is_due, |new| {
        let member = new.value(Op::Thread(Query::Member), U32);
        for (writes, word) in [(new.apply_int(Eq, member, 0), 0), (new.load(dead), 1)] {
            let word = new.int(U32, word);
            new.push(Stmt::Sync);
            new.when(writes, |new| new.store(flag, word));
        }
        new.push(Stmt::Sync);
        let word = new.load(flag);
        let agreed = new.apply(Agreed, [word]);
        let any = new.apply_int(Eq, agreed, 1);
        new.when(any, |new| new.push(Stmt::Break(exit)));
    });
}

fn safe_divisor(new: &mut Builder, a: Value, b: Value) -> Value {
    let (ty, mut harmful) = (new.ty(b), new.apply_int(Eq, b, 0));
    if ty.is_signed() {
        let conditions = [new.apply_int(Eq, a, ty.min()), new.apply_int(Eq, b, -1)];
        let overflows = new.apply(And, conditions);
        harmful = new.apply(Or, [harmful, overflows]);
    }
    let one = new.int(ty, 1);
    new.apply(Select, [harmful, one, b])
}

/// The part, or if its offset is past the end of the element, the first.
fn within_element(new: &mut Builder, param: ParamId, part: Part) -> Part {
    let last = new.function()[param].form.bytes().saturating_sub(part.ty.bytes());
    let (fits, zero) = (new.apply_int(Le, part.offset, last.into()), new.int(U32, 0));
    Part { offset: new.apply(Select, [fits, part.offset, zero]), ..part }
}

/// Past the end of a slice, nothing is written and zero is read.
fn guard_element(rebuild: &mut Rebuild<'_>, stmt: &Stmt, slice: ParamId, index: Value, part: Part) {
    let (place, len) = (
        Place::Element(slice, index, within_element(rebuild.new, slice, part)),
        rebuild.new.value(Op::Len(slice), U32),
    );
    let (inside, found) = (rebuild.new.apply(Lt, [index, len]), Place::Var(rebuild.new.var(part.ty)));
    let zero = rebuild.new.constant(Const { ty: part.ty, bits: 0 });
    rebuild.new.store(found, zero);
    rebuild.new.open_arm(inside, true);
    rebuild.access(stmt, place);
    if let Stmt::Let(value) = *stmt {
        let value = rebuild.value(value);
        rebuild.new.store(found, value);
    }
    let then = rebuild.new.close();
    rebuild.new.push(Stmt::If { cond: inside, then, otherwise: Vec::new() });
    if let Stmt::Let(value) = *stmt {
        let found = rebuild.new.load(found);
        rebuild.define(value, found);
    }
}
