//! Runs a few trips of a loop for one item alone, from many made-up states, in search of a trip that changes nothing.
//!
//! Each value is a number, so that only paths which can be taken are, and also a *term*, a hash of how it was computed.
//! Two values count as the same only if both agree. So `i + stride` is progress even where the stride happens to be
//! zero, and `next[i]` even where the list happens to be a ring.

use super::super::dependence::Holder;
use super::super::trip_counts::Counter;
use crate::ir::{Prim::*, *};
use crate::sorted::{SortedMap, SortedSet};
use std::collections::HashMap;

/// How many states are tried.
const STATES: u32 = 256;

/// How many trips are run from each. A wait may take a few to settle.
const TRIPS: usize = 5;

/// How many trips of an inner loop are run.
const INNER_TRIPS: usize = 8;

/// The most statements that are run for one loop, which keeps builds quick.
const MOST_STEPS: usize = 200_000;

/// How many operations back the values from before the loop are worked out, and not made up.
const REACH: u32 = 4;

/// Whether a trip can decide by one of the `watched` reads to go on, and leave all as it was. `used` are its operands.
pub(super) fn finds_idle_trip(
    function: &Function,
    body: &[Stmt],
    used: &SortedSet<Value>,
    watched: &SortedSet<Value>,
) -> bool {
    let mut outer = used.clone();
    let mut counted = SortedSet::new();
    walk(body, &mut |stmt| match stmt {
        Stmt::Let(value) => _ = outer.remove(value),
        Stmt::Loop(label, inner) => counted.extend(Counter::of(function, inner).map(|_| *label)),
        _ => {}
    });
    let mut simulation = Simulation {
        function,
        watched,
        counted,
        values: vec![Sample::default(); function.values.len()],
        steps: 0,
        state: State::default(),
    };
    (0..STATES).any(|seed| simulation.start(seed, &outer).and_then(|()| simulation.run(body)).is_ok())
}

/// What a value is in one run.
#[derive(Clone, Copy, Default)]
struct Sample {
    bits: u64,
    term: u32,
    /// A hash of the operation that gave it and its right operand, if doing that again would change nothing.
    settled_by: u32,
    sources: Sources,
}

impl Sample {
    fn identity(&self) -> (u64, u32) {
        (self.bits, self.term)
    }
}

/// The memory that something was computed from.
#[derive(Clone, Copy, Default)]
struct Sources {
    /// A bit for each cell. After 64 cells they are used again.
    cells: u64,
    any_watched: bool,
}

impl Sources {
    fn with(self, other: Self) -> Self {
        Self { cells: self.cells | other.cells, any_watched: self.any_watched || other.any_watched }
    }
}

/// A scalar in memory.
#[derive(Clone, Copy)]
struct Cell {
    content: Sample,
    /// The term of the address that it was first reached by.
    address: u32,
    bit: u64,
    /// Whether an inner loop has looked at it.
    is_searched: bool,
}

/// Which cell: what holds it, and the numbers that say where.
type Key = (Holder, Vec<u64>);

/// Why statements did not run to their end.
enum Stop {
    Break(Label),
    /// This run can show nothing.
    Abandon,
}

#[derive(Default)]
struct State {
    random: u32,
    /// What made-up numbers are drawn from: small ones, and those that the loop compares with.
    pool: Vec<Const>,
    /// What all watched memory holds at first, in some runs.
    fill: Option<Const>,
    vars: SortedMap<Var, Sample>,
    cells: SortedMap<Key, Cell>,
    /// What the launch and the item's position give.
    facts: HashMap<Op, Sample>,
    /// The arguments of the last call of a function value.
    arguments: Vec<Sample>,
    /// What the branches of this trip have depended on.
    decisions: Sources,
    /// What each cell that this trip wrote held before it.
    overwritten: SortedMap<Key, Sample>,
    inner_loops: usize,
}

struct Simulation<'a> {
    function: &'a Function,
    watched: &'a SortedSet<Value>,
    /// The inner loops that have a counter.
    counted: SortedSet<Label>,
    values: Vec<Sample>,
    steps: usize,
    state: State,
}

impl Simulation<'_> {
    /// Makes up the values from before the loop. All else is made up when it is first read.
    fn start(&mut self, seed: u32, outer: &SortedSet<Value>) -> Result<(), Stop> {
        let small = (0..4).map(|number| Const::from_int(Scalar::U32, number));
        self.state = State { random: seed, pool: small.collect(), ..State::default() };
        let mut known = SortedSet::new();
        for &value in outer {
            self.prepare(value, REACH, &mut known)?;
            let number = self.number(value);
            match number.ty {
                Scalar::F32 => self.state.pool.extend([number, Const { ty: Scalar::U32, ..number }]),
                ty if ty.is_integer() => {
                    self.state.pool.extend([-1, 0, 1].map(|by| Const::from_int(ty, number.int() + by)))
                }
                _ => {}
            }
        }
        self.state.fill = seed.is_multiple_of(2).then(|| self.draw(Scalar::U32));
        Ok(())
    }

    fn prepare(&mut self, value: Value, reach: u32, known: &mut SortedSet<Value>) -> Result<(), Stop> {
        if !known.insert(value) {
            return Ok(());
        }
        let function = self.function;
        self.values[value.index()] = match &function[value].op {
            Op::Apply(_, operands) if reach > 0 => {
                operands.iter().try_for_each(|&operand| self.prepare(operand, reach - 1, known))?;
                self.compute(value)?
            }
            Op::Const(_) | Op::Known(_) | Op::Len(_) | Op::Thread(_) => self.compute(value)?,
            _ => self.made_up(function[value].ty),
        };
        Ok(())
    }

    /// Succeeds at an idle trip.
    fn run(&mut self, body: &[Stmt]) -> Result<(), Stop> {
        for _ in 0..TRIPS {
            let before = self.state.vars.clone();
            (self.state.decisions, self.state.overwritten) = Default::default();
            self.body(body)?;
            let State { vars, cells, decisions, overwritten, .. } = &self.state;
            let read = vars.values().fold(*decisions, |read, held| read.with(held.sources));
            let vars_stay =
                vars.iter().all(|(var, now)| before.get(var).map(Sample::identity) == Some(now.identity()));
            let cells_stay = overwritten.iter().all(|(key, before)| {
                cells[key].bit & read.cells == 0 || cells[key].content.identity() == before.identity()
            });
            if decisions.any_watched && vars_stay && cells_stay {
                return Ok(());
            }
        }
        Err(Stop::Abandon)
    }

    fn body(&mut self, body: &[Stmt]) -> Result<(), Stop> {
        self.steps += body.len();
        if self.steps > MOST_STEPS {
            return Err(Stop::Abandon);
        }
        for stmt in body {
            match *stmt {
                Stmt::Let(value) => self.values[value.index()] = self.compute(value)?,
                Stmt::Store(Place::Var(var), value) => {
                    _ = self.state.vars.insert(var, self.values[value.index()])
                }
                Stmt::Store(place, value) => self.write(place, self.values[value.index()])?,
                Stmt::Call(_, ref arguments) => self.state.arguments = self.samples(arguments),
                Stmt::If { cond, ref then, ref otherwise } => {
                    let cond = self.values[cond.index()];
                    self.state.decisions = self.state.decisions.with(cond.sources);
                    self.body(if cond.bits != 0 { then } else { otherwise })?;
                }
                Stmt::Block(label, ref inner) => until(label, self.body(inner))?,
                Stmt::Loop(label, ref inner) => {
                    self.state.inner_loops += 1;
                    let trips = (0..INNER_TRIPS).try_for_each(|_| self.body(inner));
                    self.state.inner_loops -= 1;
                    // The first trips of a counted loop stand for all of them.
                    until(
                        label,
                        if self.counted.contains(&label) { trips } else { trips.and(Err(Stop::Abandon)) },
                    )?;
                }
                Stmt::Break(label) => return Err(Stop::Break(label)),
                Stmt::Check { .. } | Stmt::Watch(..) | Stmt::Report(..) | Stmt::Sync => {
                    return Err(Stop::Abandon);
                }
            }
        }
        Ok(())
    }

    fn compute(&mut self, value: Value) -> Result<Sample, Stop> {
        let Definition { op, ty, .. } = &self.function[value];
        let plain = |bits: u64| Sample { bits, term: bits as u32, ..Sample::default() };
        Ok(match *op {
            Op::Const(bits) => plain(bits),
            Op::Known(Known::Zero) => plain(0),
            Op::Known(Known::Is(_, ty)) => plain(matches!(ty, Scalar::I32 | Scalar::F32).into()),
            Op::Known(_) | Op::Len(_) | Op::Thread(_) | Op::Faulted | Op::Matrix(..) => {
                let fresh = self.made_up(*ty);
                *self.state.facts.entry(op.clone()).or_insert(fresh)
            }
            Op::Apply(prim, ref operands) => return self.apply(prim, operands, concrete(*ty)),
            Op::Load(Place::Var(var)) => {
                let fresh = self.made_up(*ty);
                *self.state.vars.entry(var).or_insert(fresh)
            }
            Op::Load(place) => self.read(value, Holder::of(place), &self.samples(&place.operands())),
            Op::Passed(function, position) => {
                let address = [&self.state.arguments[..], &[plain(position.into())]].concat();
                self.read(value, Holder::Param(function), &address)
            }
            Op::Atomic(operation, place, ref operands) => {
                return self.atomic(value, operation, place, operands);
            }
        })
    }

    fn apply(&self, prim: Prim, operands: &[Value], ty: Scalar) -> Result<Sample, Stop> {
        let numbers = Vec::from_iter(operands.iter().map(|&v| self.number(v)));
        let samples = self.samples(operands);
        // Programs may take it that there are no NaNs, which make `x == x` fail.
        if prim.is_test() && numbers.iter().any(|number| number.ty.is_float() && number.float().is_nan()) {
            return Err(Stop::Abandon);
        }
        let bits = if prim == Opaque { numbers[0].bits } else { prim.evaluate(&numbers, ty).bits };
        let result = match (prim, &samples[..]) {
            _ if ty == Scalar::Bool => Sample { term: bits as u32, ..Sample::default() },
            (Select, &[cond, a, b]) => [b, a][cond.bits as usize],
            (Cast | Bitcast | Opaque, &[a]) => a,
            (_, &[a, b]) => combine(prim, a, b),
            _ => Sample { term: hash(prim as u32, &samples), ..Sample::default() },
        };
        Ok(Sample { bits, sources: sources(&samples), ..result })
    }

    fn atomic(
        &mut self,
        value: Value,
        operation: Atomic,
        place: Place,
        operands: &[Value],
    ) -> Result<Sample, Stop> {
        let address = self.samples(&place.operands());
        let operands = self.samples(operands);
        let found = self.read(value, Holder::of(place), &address);
        let is_searching = self.state.inner_loops > 0;
        let cell = self.cell(Holder::of(place), &address, found);
        let content = match (operation, &operands[..]) {
            (_, []) => {
                cell.is_searched |= is_searching;
                return Ok(found);
            }
            (Atomic::CompareExchange, [expected, new]) if expected.bits == found.bits => *new,
            // What a search has just found is there, in any state that the program can be in.
            (Atomic::CompareExchange, _) => {
                return if cell.is_searched { Err(Stop::Abandon) } else { Ok(found) };
            }
            (Atomic::Store | Atomic::Swap, [new]) => *new,
            (_, [operand, ..]) => {
                let prim = match operation {
                    Atomic::Add => Add,
                    Atomic::Xor => Xor,
                    // With an operand from memory these can move a structure on, by rules that made-up states break.
                    Atomic::Or | Atomic::And | Atomic::Min | Atomic::Max if !operand.sources.any_watched => {
                        Or
                    }
                    _ => Mul,
                };
                let bits = operation.evaluate(self.function[value].ty, found.bits, [operand.bits, 0]);
                Sample { bits, sources: sources(&[found, *operand]), ..combine(prim, found, *operand) }
            }
        };
        self.write(place, content).map(|()| found)
    }

    /// What `value` finds in a cell.
    fn read(&mut self, value: Value, holder: Holder, address: &[Sample]) -> Sample {
        let ty = self.function[value].ty;
        let is_watched = self.watched.contains(&value);
        let mut fresh = self.made_up(ty);
        let entry = match (holder, address) {
            (Holder::Array(array), [index]) => self.function[array].table.get(index.bits as usize),
            _ => None,
        };
        match (entry, self.state.fill) {
            (Some(Op::Const(bits)), _) => fresh.bits = *bits,
            (_, Some(fill)) if is_watched => fresh.bits = converted(fill, concrete(ty)).bits,
            _ => {}
        }
        let Cell { content, address: first, bit, .. } = *self.cell(holder, address, fresh);
        let term = if first == hash(0, address) { content.term } else { hash(content.term, address) };
        let own = Sources { cells: bit, any_watched: is_watched };
        Sample { term, sources: own.with(content.sources).with(sources(address)), ..content }
    }

    fn write(&mut self, place: Place, content: Sample) -> Result<(), Stop> {
        let holder = Holder::of(place);
        let address = self.samples(&place.operands());
        let cell = self.cell(holder, &address, content);
        // Two indices that are equal only by chance.
        if cell.address != hash(0, &address) {
            return Err(Stop::Abandon);
        }
        let before = std::mem::replace(&mut cell.content, content);
        self.state.overwritten.entry(key(holder, &address)).or_insert(before);
        Ok(())
    }

    /// The cell at an address, which holds `content` if it is new.
    fn cell(&mut self, holder: Holder, address: &[Sample], content: Sample) -> &mut Cell {
        let bit = 1 << (self.state.cells.len() % 64);
        let cell = Cell { content, address: hash(0, address), bit, is_searched: false };
        self.state.cells.entry(key(holder, address)).or_insert(cell)
    }

    fn samples(&self, values: &[Value]) -> Vec<Sample> {
        values.iter().map(|value| self.values[value.index()]).collect()
    }

    fn number(&self, value: Value) -> Const {
        Const { ty: concrete(self.function[value].ty), bits: self.values[value.index()].bits }
    }

    fn made_up(&mut self, ty: Scalar) -> Sample {
        Sample { bits: self.draw(concrete(ty)).bits, term: self.random(), ..Sample::default() }
    }

    fn draw(&mut self, ty: Scalar) -> Const {
        let position = self.random() as usize % self.state.pool.len();
        converted(self.state.pool[position], ty)
    }

    fn random(&mut self) -> u32 {
        self.state.random = mix(self.state.random);
        self.state.random
    }
}

/// How a labelled statement ends, given how its body did.
fn until(label: Label, outcome: Result<(), Stop>) -> Result<(), Stop> {
    match outcome {
        Err(Stop::Break(left)) if left == label => Ok(()),
        other => other,
    }
}

/// The term of a binary operation, by which `x + 1 - 1` is `x`, and `x | y | y` is `x | y`.
fn combine(prim: Prim, a: Sample, b: Sample) -> Sample {
    let settled_by = if matches!(prim, And | Or | Min | Max) { hash(prim as u32, &[b]) | 1 } else { 0 };
    let term = match prim {
        Add => a.term.wrapping_add(b.term),
        Sub => a.term.wrapping_sub(b.term),
        Xor => a.term ^ b.term,
        _ if settled_by != 0 && a.settled_by == settled_by => a.term,
        _ => hash(prim as u32, &[a, b]),
    };
    Sample { term, settled_by, ..Sample::default() }
}

fn key(holder: Holder, address: &[Sample]) -> Key {
    (holder, address.iter().map(|part| part.bits).collect())
}

fn sources(samples: &[Sample]) -> Sources {
    samples.iter().fold(Sources::default(), |all, sample| all.with(sample.sources))
}

fn concrete(ty: Scalar) -> Scalar {
    if let Scalar::Generic(_, bound) = ty { bound.sample() } else { ty }
}

fn converted(number: Const, ty: Scalar) -> Const {
    if ty == Scalar::Bool { (number.bits & 1 == 1).into() } else { Cast.evaluate(&[number], ty) }
}

fn hash(start: u32, samples: &[Sample]) -> u32 {
    samples.iter().fold(mix(start), |hash, sample| mix(hash ^ sample.term))
}

/// Spreads each bit of a word over all of them.
fn mix(word: u32) -> u32 {
    /// 2^32 divided by the golden ratio.
    const ODD: u32 = 0x9e37_79b9;
    (0..3).fold(word.wrapping_add(ODD), |word, _| (word ^ word >> 15).wrapping_mul(ODD))
}
