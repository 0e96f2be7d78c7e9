//! Splits a block kernel at its barriers, so that one thread of the host can run all of a block.
//!
//! The result is a function of the block. Its *phases* are the blocks of statements that are run for each thread in
//! turn; all else is the same in every thread, and runs once. What a thread keeps from one phase to the next goes
//! through a shared array with a cell for each thread.

mod crossing;
mod pieces;

use super::convergence::Convergence;
use super::liveness::StmtId;
use crate::ir::{Prim::*, Scalar::*, *};
use crate::sorted::SortedMap;
use crossing::Crossing;
use pieces::{Cutter, Piece, visit};
use std::collections::{HashMap, HashSet};

/// A split kernel. No other pass may be run on it.
pub struct Phased {
    /// The function.
    pub function: Function,
    /// The labels of its phases.
    pub phases: HashSet<Label>,
}

/// Splits a finalized function that has no shuffles. One with no second thread has no phases.
pub fn split(function: Function) -> Phased {
    let Some(threads) = function.threads.filter(|threads| *threads != Count::Fixed(1)) else {
        return Phased { function, phases: HashSet::new() };
    };
    let convergence = &Convergence::of(&function);
    let pieces = &Cutter { function: &function, convergence, labels: Vec::new() }.cut(&function.body);
    let crossing = Crossing::of(&function, convergence, pieces);
    let (homes, carriers, enclosing, phases) = Default::default();
    let mut split =
        Split { threads, convergence, pieces, crossing, homes, carriers, enclosing, phases, phase: None };
    Phased { function: split.rewrite(&function), phases: split.phases }
}

/// Something of which each thread has its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kept {
    Value(Value),
    Var(Var),
    Array(ArrayId),
    /// Whether it has left this label.
    Left(Label),
}

struct Split<'a> {
    threads: Count,
    convergence: &'a Convergence,
    pieces: &'a [Piece<'a>],
    crossing: Crossing,
    homes: HashMap<Kept, ArrayId>,
    /// The variable that takes a value out of its phase, if all threads agree on it.
    carriers: HashMap<Value, Var>,
    /// The labels around the current piece, each with whether threads have to note that they left it.
    enclosing: Vec<(Label, bool)>,
    phases: HashSet<Label>,
    phase: Option<Phase>,
}

/// The phase being written.
struct Phase {
    /// Where a thread goes that leaves an enclosing label.
    end: Label,
    /// What stands for each variable while one thread has its turn.
    vars: SortedMap<Var, Var>,
}

impl Rewrite for Split<'_> {
    fn function(&mut self, rebuild: &mut Rebuild<'_>) {
        self.pieces(rebuild, self.pieces);
    }

    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let (old, Some(phase)) = (rebuild.old, &self.phase) else { return rebuild.copy(self, stmt) };
        match (stmt, old.place_of(stmt)) {
            (Stmt::Break(label), _) if self.enclosing.iter().any(|(outer, _)| outer == label) => {
                let end = phase.end;
                let yes = rebuild.new.constant(true);
                if self.enclosing.contains(&(*label, true)) {
                    self.put(rebuild.new, Kept::Left(*label), yes);
                }
                rebuild.new.push(Stmt::Break(end));
            }
            (_, Some(Place::Var(var))) if phase.vars.contains_key(&var) => {
                rebuild.access(stmt, Place::Var(phase.vars[&var]))
            }
            (_, Some(Place::Cell(array, index))) if self.crossing.arrays.contains(&array) => {
                let index = rebuild.value(index);
                let threads = rebuild.new.count(self.threads, U32);
                let row = rebuild.new.apply(Mul, [index, threads]);
                let member = rebuild.new.value(Op::Thread(Query::Member), U32);
                let home = self.home(rebuild.new, Kept::Array(array), old[array].ty, &old[array].lengths);
                let place = Place::Cell(home, rebuild.new.apply(Add, [row, member]));
                rebuild.access(stmt, place);
            }
            _ => rebuild.copy(self, stmt),
        }
        if let Stmt::Let(value) = *stmt
            && self.crossing.values.contains(&value)
        {
            let computed = rebuild.value(value);
            if self.convergence.differs(value) {
                return self.put(rebuild.new, Kept::Value(value), computed);
            }
            let carrier = rebuild.new.var(old[value].ty);
            let agreed = agree(rebuild.new, computed);
            rebuild.new.store(Place::Var(carrier), agreed);
            self.carriers.insert(value, carrier);
        }
    }
}

impl Split<'_> {
    fn pieces(&mut self, rebuild: &mut Rebuild<'_>, pieces: &[Piece<'_>]) {
        for piece in pieces {
            match *piece {
                _ if !rebuild.new.reachable() => break,
                Piece::Once(stmt) => rebuild.body(self, std::slice::from_ref(stmt)),
                Piece::Phase { body, guarded } => self.phase(rebuild, body, guarded),
                Piece::If { cond, ref arms } => {
                    let cond = rebuild.value(cond);
                    let [then, otherwise] = arms.each_ref().map(|arm| self.nested(rebuild, arm));
                    rebuild.new.push(Stmt::If { cond, then, otherwise });
                }
                Piece::Labelled { label, repeats, ref pieces } => {
                    let mut is_guarded = false;
                    let mut is_left = false;
                    visit(pieces, &mut |piece| {
                        if let Piece::Phase { body, guarded } = piece {
                            (is_guarded, is_left) =
                                (is_guarded || *guarded, is_left || breaks_to(body, label));
                        }
                    });
                    if is_guarded && is_left {
                        let no = rebuild.new.constant(false);
                        rebuild.new.open();
                        self.put(rebuild.new, Kept::Left(label), no);
                        self.end_phase(rebuild.new);
                    }
                    self.enclosing.push((label, is_guarded && is_left));
                    let label = rebuild.label(label);
                    let body = self.nested(rebuild, pieces);
                    self.enclosing.pop();
                    rebuild.new.push(if repeats {
                        Stmt::Loop(label, body)
                    } else {
                        Stmt::Block(label, body)
                    });
                }
            }
        }
    }

    fn nested(&mut self, rebuild: &mut Rebuild<'_>, pieces: &[Piece<'_>]) -> Vec<Stmt> {
        rebuild.new.open();
        self.pieces(rebuild, pieces);
        rebuild.new.close()
    }

    fn end_phase(&mut self, new: &mut Builder) {
        let label = new.label();
        let body = new.close();
        self.phases.insert(label);
        new.push(Stmt::Block(label, body));
    }

    fn phase(&mut self, rebuild: &mut Rebuild<'_>, body: &[Stmt], guarded: bool) {
        let old = rebuild.old;
        let mut written = SortedMap::new();
        walk(body, &mut |stmt| {
            if let Some(Place::Var(var)) = old.place_of(stmt) {
                *written.entry(var).or_insert(false) |= matches!(stmt, Stmt::Store(..));
            }
        });
        // One that all agree on and none changes can be read where it is.
        written.retain(|var, is_written| *is_written || self.convergence.var_differs(*var));
        let vars: SortedMap<Var, Var> = written.keys().map(|&var| (var, rebuild.new.var(old[var]))).collect();
        let (differing, agreed): (Vec<Var>, Vec<Var>) = written
            .into_iter()
            .filter_map(|(var, is_written)| (is_written && self.crossing.vars.contains(&var)).then_some(var))
            .partition(|var| self.convergence.var_differs(*var));

        rebuild.new.open();
        let mut is_here = rebuild.new.constant(true);
        for (label, _) in self.enclosing.clone().into_iter().filter(|(_, is_noted)| guarded && *is_noted) {
            let left = self.get(rebuild.new, Kept::Left(label), Bool);
            let stayed = rebuild.new.apply(Not, [left]);
            is_here = rebuild.new.apply(And, [is_here, stayed]);
        }
        rebuild.new.open();
        self.restore(rebuild, StmtId::of(&body[0]), &vars);
        let end = rebuild.new.label();
        self.phase = Some(Phase { end, vars: vars.clone() });
        let turn = Stmt::Block(end, rebuild.nested(self, body));
        self.phase = None;
        rebuild.new.push(turn);
        for var in differing {
            let value = rebuild.new.load(Place::Var(vars[&var]));
            self.put(rebuild.new, Kept::Var(var), value);
        }
        let then = rebuild.new.close();
        rebuild.new.push(Stmt::If { cond: is_here, then, otherwise: Vec::new() });
        self.end_phase(rebuild.new);

        for var in agreed {
            let last = rebuild.new.load(Place::Var(vars[&var]));
            let place = rebuild.place(Place::Var(var));
            let value = agree(rebuild.new, last);
            rebuild.new.store(place, value);
        }
        for (value, carrier) in SortedMap::from_iter(self.carriers.drain()) {
            let carried = rebuild.new.load(Place::Var(carrier));
            rebuild.define(value, carried);
        }
    }

    /// Gives a thread what it had at the end of its last turn.
    fn restore(&mut self, rebuild: &mut Rebuild<'_>, phase: StmtId, vars: &SortedMap<Var, Var>) {
        for value in self.crossing.imports.remove(&phase).unwrap_or_default() {
            if self.crossing.values.contains(&value) {
                let kept = self.get(rebuild.new, Kept::Value(value), rebuild.old[value].ty);
                rebuild.define(value, kept);
            } else {
                rebuild.copy(self, &Stmt::Let(value));
            }
        }
        for var in self.crossing.live.remove(&phase).unwrap_or_default() {
            let Some(&own) = vars.get(&var) else { continue };
            let value = if self.convergence.var_differs(var) {
                self.get(rebuild.new, Kept::Var(var), rebuild.old[var])
            } else {
                let place = rebuild.place(Place::Var(var));
                rebuild.new.load(place)
            };
            rebuild.new.store(Place::Var(own), value);
        }
    }

    fn home(&mut self, new: &mut Builder, kept: Kept, ty: Scalar, lengths: &[Count]) -> ArrayId {
        let array = Array { shared: true, ..Array::new(ty, [lengths, &[self.threads]].concat()) };
        *self.homes.entry(kept).or_insert_with(|| new.array(array))
    }

    /// This thread's cell for a scalar.
    fn cell(&mut self, new: &mut Builder, kept: Kept, ty: Scalar) -> Place {
        let home = self.home(new, kept, if ty == Bool { U32 } else { ty }, &[]);
        Place::Cell(home, new.value(Op::Thread(Query::Member), U32))
    }

    fn put(&mut self, new: &mut Builder, kept: Kept, value: Value) {
        let cell = self.cell(new, kept, new.ty(value));
        let stored = new.cast(value, new.function().place_type(cell));
        new.store(cell, stored);
    }

    fn get(&mut self, new: &mut Builder, kept: Kept, ty: Scalar) -> Value {
        let cell = self.cell(new, kept, ty);
        let stored = new.load(cell);
        if ty == Bool { new.apply_int(Ne, stored, 0) } else { stored }
    }
}

/// A value of which all threads have the same, as one number and not one for each lane.
fn agree(new: &mut Builder, value: Value) -> Value {
    if new.ty(value) != Bool {
        return new.apply(Agreed, [value]);
    }
    let number = new.cast(value, U32);
    let agreed = new.apply(Agreed, [number]);
    new.apply_int(Ne, agreed, 0)
}
