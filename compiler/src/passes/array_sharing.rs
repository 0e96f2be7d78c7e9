//! Lets large arrays that are never in use together share their storage. Each copy of an array is one
//! of its own to the front end, and most are soon done with.

use crate::ir::*;
use crate::sorted::SortedMap;
use std::ops::RangeInclusive;

/// A smaller array keeps its own, since sharing can make a uniform array varying.
const LEAST_CELLS: u64 = 64;

/// With this many cells in all, room matters more than that.
const CROWDED: u64 = 4096;

pub(super) fn share(function: Function) -> Function {
    let (mut uses, mut loops) = Default::default();
    find_uses(&function, &function.body, &mut 0, &mut uses, &mut loops);
    let total = uses.keys().filter_map(|array| function[*array].cells()).fold(0, u64::saturating_add);
    uses.retain(|array, _| {
        total > CROWDED || function[*array].cells().is_none_or(|cells| cells >= LEAST_CELLS)
    });
    let mut uses = Vec::from_iter(uses);
    // An array that is used only within a loop is written before it is read, on each trip. Any other is in
    // use throughout each loop that touches it.
    for (_, span) in &mut uses {
        for repeat in &loops {
            if repeat.contains(span.start()) != repeat.contains(span.end()) {
                *span = *span.start().min(repeat.start())..=*span.end().max(repeat.end());
            }
        }
    }
    uses.sort_by_key(|(_, span)| *span.start());
    // Each array that keeps its storage, and where that is last used so far.
    let (mut owners, mut homes): (Vec<(ArrayId, usize)>, _) = (Vec::new(), SortedMap::new());
    for (array, span) in uses {
        match owners.iter_mut().find(|(owner, end)| end < span.start() && function[*owner] == function[array])
        {
            Some((owner, end)) => {
                homes.insert(array, *owner);
                *end = *span.end();
            }
            None => owners.push((array, *span.end())),
        }
    }
    if homes.is_empty() { function } else { Share(homes).rewrite(&function) }
}

/// Finds the positions from each array's first use to its last, and those of each loop, inner ones first.
fn find_uses(
    function: &Function,
    body: &[Stmt],
    position: &mut usize,
    uses: &mut SortedMap<ArrayId, RangeInclusive<usize>>,
    loops: &mut Vec<RangeInclusive<usize>>,
) {
    for stmt in body {
        *position += 1;
        let start = *position;
        if let Some(Place::Cell(array, _)) = function.place_of(stmt)
            && function[array].table.is_empty()
        {
            uses.insert(array, uses.get(&array).map_or(start, |span| *span.start())..=start);
        }
        stmt.bodies().for_each(|inner| find_uses(function, inner, position, uses, loops));
        loops.extend(matches!(stmt, Stmt::Loop(..)).then_some(start..=*position));
    }
}

struct Share(SortedMap<ArrayId, ArrayId>);

impl Rewrite for Share {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let Some(Place::Cell(array, index)) = rebuild.old.place_of(stmt) else {
            return rebuild.copy(self, stmt);
        };
        let place = Place::Cell(self.0.get(&array).copied().unwrap_or(array), index);
        match *stmt {
            Stmt::Let(value) => {
                let place = rebuild.place(place);
                let loaded = rebuild.new.load(place);
                rebuild.define(value, loaded);
            }
            Stmt::Store(_, value) => rebuild.copy(self, &Stmt::Store(place, value)),
            _ => {}
        }
    }
}
