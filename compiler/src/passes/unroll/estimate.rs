//! Foresees what a function becomes if some of its loops are written out, by running the parts of it that are constants.

use crate::ir::*;
use crate::sorted::SortedMap;
use std::collections::{HashMap, HashSet};

/// What a statement costs to compile, where a primitive costs 1. Constants, variables and repeated values are free.
mod weights {
    pub const CELL: usize = 2;
    pub const MEMORY: usize = 4;
    pub const CHECK: usize = 3;
    pub const BRANCH: usize = 4;
    pub const ATOMIC: usize = 8;
    pub const BARRIER: usize = 8;
    /// A function value is inlined, and may be of any size.
    pub const CALL: usize = 16;
}

/// The most statements that are run for each one of weight. Loops of constants weigh nothing, but take time here.
const STEPS_FOR_WEIGHT: usize = 32;

/// The largest element that moves as whole vectors, in bytes.
const SMALL_ELEMENT: u32 = 32;

/// The longest inner array that is worth a plane for each position.
const MOST_PLANES: u64 = 8;

/// The outcome of one run.
#[derive(Default)]
pub(super) struct Estimate {
    /// The weight of the statements that stay.
    pub weight: usize,
    /// The checks among them.
    pub checks: usize,
    /// How many times the code reads or writes anything but a variable.
    pub accesses: usize,
    /// The loops that can be reached.
    pub loops: SortedMap<Label, Repeat>,
    /// The positions that do not become constants.
    pub positions: Vec<Position>,
}

/// What is found of a loop, over all its copies.
#[derive(Clone, Copy, Default)]
pub(super) struct Repeat {
    /// If it is written out: the most times that its body starts.
    pub trips: usize,
    /// The weight of its heaviest copy.
    pub weight: usize,
    /// Whether it was to be written out, and did not end.
    pub overran: bool,
    /// The loop whose counter decides one of its exits.
    pub ended_by: Option<Label>,
    /// Whether its counter goes through a large element.
    pub walks_element: bool,
    /// Whether a constant has decided an exit in the current trip.
    is_tested: bool,
}

/// An index or an offset that is not a constant.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub within: Container,
    pub source: Source,
    /// How many loops are around it.
    pub depth: usize,
}

/// What a position is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Container {
    Private(ArrayId),
    /// The short arrays that a shared array is made of.
    Planes(ArrayId),
    SmallElement,
    Table,
    LargeElement,
    Slice,
    Shared,
}

/// Why a value is not a constant.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Source {
    /// The innermost loop that is kept and changes it. A rebuilt function numbers its labels from the outside in.
    pub counter: Option<Label>,
    /// Whether it depends on something that only a launch knows.
    pub has_data: bool,
}

impl Source {
    const DATA: Self = Self { counter: None, has_data: true };

    fn and(self, other: Self) -> Self {
        Self { counter: self.counter.max(other.counter), has_data: self.has_data || other.has_data }
    }

    /// The loop to write out next to make the value a constant, if that can help.
    pub fn sole_counter(self) -> Option<Label> {
        self.counter.filter(|_| !self.has_data)
    }
}

/// What a value is known to be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    Known(Const),
    /// An index into [`Run::sources`]. Values with the same one are computed once.
    Unknown(usize),
}

/// What the variables hold, unless control cannot get here.
type State = Option<Vec<Fact>>;

impl Estimate {
    /// Writes out each of `loops` for up to so many trips. It gives up past a `limit` on the weight.
    pub fn of(function: &Function, loops: &SortedMap<Label, usize>, limit: usize) -> Option<Self> {
        let known = |value| function.constant(Value(value)).map_or(Fact::Unknown(0), Fact::Known);
        let mut run = Run {
            function,
            written_out: loops,
            limit,
            steps: 0,
            facts: (0..function.values.len() as u32).map(known).collect(),
            sources: vec![Source::DATA],
            computed: HashMap::new(),
            checked: HashSet::new(),
            exits: HashMap::new(),
            kept: Vec::new(),
            depth: 0,
            constant_cells: SortedMap::new(),
            estimate: Self::default(),
        };
        run.body(&function.body, &mut Some(vec![Fact::Unknown(0); function.vars.len()]))?;
        let Run { mut estimate, mut constant_cells, .. } = run;
        // An array stays in memory if any of its indices is not a constant.
        for position in &estimate.positions {
            if let Container::Private(array) = position.within {
                estimate.weight += weights::CELL * constant_cells.remove(&array).unwrap_or(0);
            }
        }
        Some(estimate)
    }
}

struct Run<'a> {
    function: &'a Function,
    written_out: &'a SortedMap<Label, usize>,
    limit: usize,
    steps: usize,
    facts: Vec<Fact>,
    sources: Vec<Source>,
    computed: HashMap<(Prim, Scalar, Vec<Fact>), Fact>,
    checked: HashSet<Fact>,
    /// What the variables hold at the breaks so far from each enclosing block and loop.
    exits: HashMap<Label, Vec<Fact>>,
    /// The enclosing loops that stay loops.
    kept: Vec<Label>,
    depth: usize,
    /// How many times each private array is used at a constant index.
    constant_cells: SortedMap<ArrayId, usize>,
    estimate: Estimate,
}

impl Run<'_> {
    fn body(&mut self, body: &[Stmt], state: &mut State) -> Option<()> {
        for stmt in body {
            let Some(vars) = state else { break };
            self.steps += 1;
            match *stmt {
                Stmt::Let(value) => self.facts[value.index()] = self.value(value, vars),
                Stmt::Store(Place::Var(var), value) => vars[var.index()] = self.facts[value.index()],
                Stmt::Store(place, _) => self.access(place),
                Stmt::Check { ok, .. } => match self.facts[ok.index()] {
                    Fact::Known(ok) => *state = state.take().filter(|_| ok.bits != 0),
                    ok if self.checked.insert(ok) => {
                        self.estimate.weight += weights::CHECK;
                        self.estimate.checks += 1;
                    }
                    _ => {}
                },
                Stmt::Watch(..) | Stmt::Report(..) => self.estimate.weight += weights::CHECK,
                Stmt::Sync => self.estimate.weight += weights::BARRIER,
                Stmt::Call(..) => self.estimate.weight += weights::CALL,
                Stmt::If { cond, ref then, ref otherwise } => self.branch(cond, [then, otherwise], state)?,
                Stmt::Block(label, ref body) => {
                    self.body(body, state)?;
                    let exit = self.exits.remove(&label);
                    *state = self.join(state.take(), exit);
                }
                Stmt::Loop(label, ref body) => self.repeat(label, body, state)?,
                Stmt::Break(label) => {
                    let earlier = self.exits.remove(&label);
                    let exit = self.join(state.take(), earlier);
                    self.exits.extend(exit.map(|exit| (label, exit)));
                }
            }
        }
        (self.estimate.weight.max(self.steps / STEPS_FOR_WEIGHT) <= self.limit).then_some(())
    }

    fn branch(&mut self, cond: Value, arms: [&Vec<Stmt>; 2], state: &mut State) -> Option<()> {
        let cond = self.facts[cond.index()];
        let counter = self.source(cond).sole_counter();
        for arm in arms {
            if let Some(Stmt::Break(label)) = arm.last()
                && let Some(repeat) = self.estimate.loops.get_mut(label)
            {
                repeat.is_tested |= matches!(cond, Fact::Known(_));
                // What is left of a loop that overran has a counter again, which is not what its copies lacked.
                if !repeat.overran {
                    repeat.ended_by = repeat.ended_by.max(counter);
                }
            }
        }
        if let Fact::Known(cond) = cond {
            return self.body(arms[usize::from(cond.bits == 0)], state);
        }
        self.estimate.weight += weights::BRANCH;
        let mut other = state.clone();
        self.body(arms[0], state)?;
        self.body(arms[1], &mut other)?;
        *state = self.join(state.take(), other);
        Some(())
    }

    fn repeat(&mut self, label: Label, body: &[Stmt], state: &mut State) -> Option<()> {
        let before = self.estimate.weight;
        let most_trips = self.written_out.get(&label).copied();
        self.depth += 1;
        for trip in 1..=most_trips.unwrap_or(0) {
            self.found(label).is_tested = false;
            self.body(body, state)?;
            let repeat = self.found(label);
            repeat.trips = repeat.trips.max(trip);
            if state.is_none() || !repeat.is_tested {
                break;
            }
        }
        if let Some(vars) = state {
            self.found(label).overran |= most_trips.is_some();
            self.estimate.weight += weights::BRANCH;
            walk(body, &mut |stmt| {
                if let Stmt::Store(Place::Var(var), _) = stmt {
                    let source = Source { counter: Some(label), ..self.source(vars[var.index()]) };
                    vars[var.index()] = self.unknown(source);
                }
            });
            self.kept.push(label);
            self.body(body, state)?;
            self.kept.pop();
        }
        self.depth -= 1;
        self.found(label).weight = self.found(label).weight.max(self.estimate.weight - before);
        *state = self.exits.remove(&label);
        Some(())
    }

    fn found(&mut self, label: Label) -> &mut Repeat {
        self.estimate.loops.entry(label).or_default()
    }

    /// Where two paths meet. A counter may have chosen between them.
    fn join(&mut self, first: State, second: State) -> State {
        match (first, second) {
            (Some(mut first), Some(second)) => {
                let counter = self.kept.last().copied();
                let choice = Source { counter, has_data: counter.is_none() };
                for (own, other) in first.iter_mut().zip(second).filter(|(own, other)| *own != other) {
                    *own = self.unknown(choice.and(self.source(*own)).and(self.source(other)));
                }
                Some(first)
            }
            (first, second) => first.or(second),
        }
    }

    fn value(&mut self, value: Value, vars: &[Fact]) -> Fact {
        let function = self.function;
        let ty = self.function[value].ty;
        match function[value].op {
            Op::Load(Place::Var(var)) => return vars[var.index()],
            Op::Apply(prim, ref operands) => return self.apply(prim, operands, ty),
            Op::Load(place @ Place::Cell(array, index)) if !function[array].table.is_empty() => {
                self.access(place);
                let index = self.facts[index.index()];
                let Fact::Known(index) = index else { return self.unknown(self.source(index)) };
                if let Some(&Op::Const(bits)) = function[array].table.get(index.bits as usize) {
                    return Fact::Known(Const { ty, bits });
                }
            }
            Op::Load(place) => self.access(place),
            Op::Atomic(_, place, _) => {
                self.access(place);
                self.estimate.weight += weights::ATOMIC;
            }
            // These are the same in every trip.
            Op::Known(_) | Op::Len(_) | Op::Thread(_) if self.facts[value.index()] != Fact::Unknown(0) => {
                return self.facts[value.index()];
            }
            _ => {}
        }
        self.unknown(Source::DATA)
    }

    fn apply(&mut self, prim: Prim, operands: &[Value], ty: Scalar) -> Fact {
        let facts = Vec::from_iter(operands.iter().map(|operand| self.facts[operand.index()]));
        if let (Prim::Select, &[Fact::Known(cond), a, b]) = (prim, &facts[..]) {
            return if cond.bits != 0 { a } else { b };
        }
        let known = |fact: &Fact| if let Fact::Known(constant) = *fact { Some(constant) } else { None };
        let folds = !ty.is_generic() && !matches!(prim, Prim::Opaque | Prim::Shuffle);
        if folds && let Some(constants) = facts.iter().map(known).collect::<Option<Vec<_>>>() {
            return Fact::Known(prim.evaluate(&constants, ty));
        }
        let key = (prim, ty, facts);
        if let Some(&earlier) = self.computed.get(&key) {
            return earlier;
        }
        let own = if folds { Source::default() } else { Source::DATA };
        let fact = self.unknown(key.2.iter().fold(own, |source, &fact| source.and(self.source(fact))));
        self.estimate.weight += 1;
        self.computed.insert(key, fact);
        fact
    }

    /// Weighs a read or a write, and notes its positions.
    fn access(&mut self, place: Place) {
        let function = self.function;
        self.estimate.accesses += 1;
        match place {
            Place::Cell(array, index) if !function[array].shared => {
                let is_private = function[array].is_private();
                if self
                    .note(index, if is_private { Container::Private(array) } else { Container::Table })
                    .is_some()
                {
                    self.estimate.weight += weights::CELL;
                    // A look-up, such as a math function has, gains nothing from being written out.
                    self.estimate.accesses -= usize::from(!is_private);
                } else if is_private {
                    *self.constant_cells.entry(array).or_default() += 1;
                }
                return;
            }
            Place::Cell(array, index) => {
                self.note(index, Container::Shared);
                if let Some(inner) = inner_index(function, array, index) {
                    self.note(inner, Container::Planes(array));
                }
            }
            Place::Element(_, index, _) => _ = self.note(index, Container::Slice),
            Place::Var(_) | Place::Argument(..) => {}
        }
        self.estimate.weight += weights::MEMORY;
        if let Some((param, part)) = place.in_param() {
            if is_small(&function[param].form) {
                self.note(part.offset, Container::SmallElement);
            } else if let Some(Source { counter: Some(label), .. }) =
                self.note(part.offset, Container::LargeElement)
            {
                self.found(label).walks_element = true;
            }
        }
    }

    /// Records a position unless it is a constant.
    fn note(&mut self, position: Value, within: Container) -> Option<Source> {
        let Fact::Unknown(id) = self.facts[position.index()] else { return None };
        self.estimate.positions.push(Position { within, source: self.sources[id], depth: self.depth });
        Some(self.sources[id])
    }

    fn source(&self, fact: Fact) -> Source {
        if let Fact::Unknown(id) = fact { self.sources[id] } else { Source::default() }
    }

    fn unknown(&mut self, source: Source) -> Fact {
        self.sources.push(source);
        Fact::Unknown(self.sources.len() - 1)
    }
}

/// A generic number is taken to have four bytes.
fn is_small(form: &Form) -> bool {
    match form.is_generic() {
        true => form.scalars().is_some_and(|scalars| scalars <= u64::from(SMALL_ELEMENT / 4)),
        false => form.bytes() <= SMALL_ELEMENT,
    }
}

/// In an array of short arrays: the part of an index that must be a constant for [`planes`](crate::passes::cpu::planes), if any.
fn inner_index(function: &Function, array: ArrayId, index: Value) -> Option<Value> {
    let [_, .., Count::Fixed(inner @ 2..=MOST_PLANES)] = function[array].lengths[..] else { return None };
    let is_start = |value: Value| {
        matches!(function.applied(value), Some((Prim::Mul, &[_, stride]))
            if function.constant(stride).is_some_and(|stride| stride.bits == inner))
    };
    match function.applied(index) {
        Some((Prim::Add, &[start, position])) if is_start(start) => Some(position),
        _ => (!is_start(index)).then_some(index),
    }
}
