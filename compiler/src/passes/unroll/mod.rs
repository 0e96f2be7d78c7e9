//! Decides which loops to write out, within one budget for the whole function.
//!
//! A loop is written out only to make a position a constant, or to show each of a few accesses to a slice. Each such
//! gain is judged by an [`Estimate`] of the function with all the loops that it needs, and is had whole or not at all.

mod estimate;

use crate::ir::*;
use crate::sorted::{SortedMap, SortedSet};
use estimate::{Container, Estimate, Position};
use std::cmp::Reverse;

/// The most trips that are written out for the sake of a whole array.
const MOST_TRIPS: usize = 64;

/// The most for the sake of a table or a small element.
const SHORT: usize = 32;

/// The most for the sake of any other access.
const VERY_SHORT: usize = 9;

/// A loop that comes to no more weight than this, as a polynomial does, is hardly larger written out. It is free.
const SLIGHT: usize = 32;

/// Where the gain is in accesses and not in a whole array: the most weight that each new one may bring.
const MOST_FOR_ACCESS: usize = 24;

/// What a kind of device allows.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The weight that a function may gain in all.
    budget: usize,
    /// The most trips of a loop that goes through a large element.
    element_trips: usize,
    /// The most trips of a loop over shared memory.
    shared_trips: usize,
    /// The most checks that one choice may add. Each is a way out, and a driver is slow to compile many in a row.
    checks: usize,
}

impl Limits {
    /// These suit the CPU, whose code rustc compiles several times, and which runs a long loop over an element in vectors.
    pub const ANY_DEVICE: Self = Self { budget: 512, element_trips: 16, shared_trips: 0, checks: 64 };

    /// A GPU has many registers, and an array that is not in them is far away.
    pub const GPU: Self =
        Self { budget: 3000, element_trips: MOST_TRIPS, shared_trips: VERY_SHORT, checks: 64 };

    /// NVIDIA's assembler merges the accesses of neighbouring trips, and is quick on long code.
    pub const PTX: Self = Self { shared_trips: SHORT, ..Self::GPU };

    /// The same, for a function that uses matrix units. Their tiles are many values each, and of no use unless they stay in registers.
    pub fn for_tiles(self) -> Self {
        Self { budget: 4 * self.budget, checks: 8 * self.checks, ..self }
    }
}

/// The loops to write out, each with a number of copies of its body by which it has surely ended.
pub(super) type Plan = SortedMap<Label, usize>;

/// Chooses loops, and adds their cost to [`Function::unrolled`].
pub(super) fn plan(function: &mut Function, limits: Limits) -> Plan {
    if !contains(&function.body, &|stmt| matches!(stmt, Stmt::Loop(..))) {
        return Plan::new();
    }
    let mut single_trips = Plan::new();
    walk(&function.body, &mut |stmt| match stmt {
        Stmt::Loop(label, body) if ends_after_one_trip(function, body) => _ = single_trips.insert(*label, 2),
        _ => {}
    });
    if !single_trips.is_empty() {
        return single_trips;
    }
    let Some(estimate) = Estimate::of(function, &SortedMap::new(), usize::MAX) else { return Plan::new() };
    let spent = function.unrolled as usize;
    let mut planner =
        Planner { function, limits, spent, chosen: Choice { loops: SortedMap::new(), estimate } };
    planner.choose_slight();
    planner.choose_for_arrays();
    planner.choose_for_accesses();
    let Planner { spent, chosen: Choice { loops, estimate }, .. } = planner;
    function.unrolled = spent as u32;
    loops.keys().filter_map(|label| Some((*label, estimate.loops.get(label)?.trips))).collect()
}

/// Whether a loop starts by testing a counter, and ends by setting that to its bound. That is what ranges leave of `for _ in 0..1`.
fn ends_after_one_trip(function: &Function, body: &[Stmt]) -> bool {
    let [Stmt::Let(count), Stmt::Let(test), Stmt::If { cond, otherwise, .. }, .., Stmt::Store(place, next)] =
        body
    else {
        return false;
    };
    cond == test
        && matches!(place, Place::Var(_))
        && function[*count].op == Op::Load(*place)
        && function.applied(*test) == Some((Prim::Lt, &[*count, *next]))
        && function.constant(*next).is_some()
        && !function.falls_through(otherwise)
}

struct Planner<'a> {
    function: &'a Function,
    limits: Limits,
    spent: usize,
    chosen: Choice,
}

/// Some loops, each with the most times that its body may start, and an estimate in which all of them end.
struct Choice {
    loops: SortedMap<Label, usize>,
    estimate: Estimate,
}

impl Planner<'_> {
    /// Takes the slight loops over tables all at once, since each call of a math function has one.
    fn choose_slight(&mut self) {
        let is_slight = |estimate: &Estimate, label: &Label| {
            estimate.loops.get(label).is_some_and(|repeat| !repeat.overran && repeat.weight <= SLIGHT)
        };
        let kept = &self.chosen.estimate;
        let in_tables = kept.positions.iter().filter(|position| position.within == Container::Table);
        let counters = in_tables.filter_map(|position| position.source.sole_counter());
        let mut loops: SortedMap<_, _> =
            counters.filter(|label| is_slight(kept, label)).map(|label| (label, SHORT + 1)).collect();
        let limit = (kept.weight + SLIGHT) * SHORT;
        while !loops.is_empty()
            && let Some(estimate) = Estimate::of(self.function, &loops, limit)
        {
            let tried = loops.len();
            loops.retain(|label, _| is_slight(&estimate, label));
            if loops.len() == tried {
                self.chosen = Choice { loops, estimate };
                return;
            }
        }
    }

    /// Puts private arrays in variables, and lets shared ones be planes. One index that stays would undo the gain.
    fn choose_for_arrays(&mut self) {
        let mut depths = SortedMap::new();
        for Position { within, depth, .. } in &self.chosen.estimate.positions {
            if matches!(within, Container::Private(_) | Container::Planes(_)) {
                let deepest = depths.entry(*within).or_insert(0);
                *deepest = *depth.max(deepest);
            }
        }
        let mut arrays = Vec::from_iter(depths);
        arrays.sort_by_key(|&(_, depth)| Reverse(depth));
        for (array, _) in arrays {
            let counters = |estimate: &Estimate| {
                let positions = estimate.positions.iter().filter(|position| position.within == array);
                positions.map(|position| position.source.sole_counter()).collect()
            };
            if let Some(choice) = self.attempt(MOST_TRIPS, counters) {
                self.adopt(choice);
            }
        }
    }

    /// Takes short loops one at a time from the inside out, so that the inner part of a large nest is still written out.
    fn choose_for_accesses(&mut self) {
        let mut tried = SortedSet::new();
        loop {
            let wishes = self.chosen.estimate.positions.iter().filter_map(|position| self.wish(position));
            let Some((_, trips, label)) = wishes.filter(|wish| !tried.contains(&wish.2)).max() else {
                return;
            };
            tried.insert(label);
            let is_kept = |estimate: &Estimate| estimate.loops.get(&label).is_some_and(|own| own.trips == 0);
            let choice = self
                .attempt(trips, |estimate| Some(is_kept(estimate).then_some(label).into_iter().collect()));
            if let Some(choice) = choice {
                let old = &self.chosen.estimate;
                let new = &choice.estimate;
                if new.weight <= old.weight + MOST_FOR_ACCESS * new.accesses.saturating_sub(old.accesses) {
                    self.adopt(choice);
                }
            }
        }
    }

    /// The depth of an access that would gain, the most trips that it is worth, and the loop to write out.
    fn wish(&self, &Position { within, source, depth }: &Position) -> Option<(usize, usize, Label)> {
        let (trips, counter) = match within {
            Container::Table => (SHORT, source.sole_counter()),
            // The size of a generic number is not a constant yet.
            Container::SmallElement => (SHORT, source.counter),
            Container::Private(_) | Container::LargeElement => (VERY_SHORT, source.sole_counter()),
            // Only for items are the indices of a slice looked at before a tile runs.
            Container::Slice if self.function.threads.is_none() => (VERY_SHORT, source.counter),
            Container::Shared if self.limits.shared_trips > 0 => (self.limits.shared_trips, source.counter),
            Container::Slice | Container::Shared | Container::Planes(_) => return None,
        };
        Some((depth, trips, counter?))
    }

    /// Adds the loops that are `needed`, and those that their ends depend on, until there are no more.
    fn attempt(
        &self,
        trips: usize,
        needed: impl Fn(&Estimate) -> Option<SortedSet<Label>>,
    ) -> Option<Choice> {
        let limit = self.chosen.estimate.weight + self.left();
        let mut loops = self.chosen.loops.clone();
        let mut latest = None;
        loop {
            let estimate = latest.as_ref().unwrap_or(&self.chosen.estimate);
            let overrun = estimate.loops.values().filter(|repeat| repeat.overran);
            let mut more = overrun.map(|repeat| repeat.ended_by).collect::<Option<SortedSet<_>>>()?;
            if more.is_empty() {
                more = needed(estimate)?;
            }
            if more.is_empty() {
                return latest.map(|estimate| Choice { loops, estimate });
            }
            for label in more {
                let repeat = estimate.loops.get(&label).filter(|repeat| repeat.ended_by.is_some())?;
                let trips = if repeat.walks_element { trips.min(self.limits.element_trips) } else { trips };
                // The last start of a body may only be to leave.
                if loops.insert(label, trips + 1).is_some() {
                    return None;
                }
            }
            latest = Some(Estimate::of(self.function, &loops, limit)?);
        }
    }

    fn adopt(&mut self, choice: Choice) {
        let growth = choice.estimate.weight.saturating_sub(self.chosen.estimate.weight);
        if growth <= self.left() && choice.estimate.checks <= self.chosen.estimate.checks + self.limits.checks
        {
            self.spent += growth;
            self.chosen = choice;
        }
    }

    fn left(&self) -> usize {
        self.limits.budget.saturating_sub(self.spent)
    }
}
