//! Finds the reads whose bounds can be tested before a span's tiles run.
//!
//! A read such as `input[t.index() - 1]` moves along with the items. At the start of a span its index is already known, so one
//! test gives a *window* of the input that the span's tiles read with no further tests, whether or not their lanes are active.

use super::routes::{Path, Route};
use crate::ir::*;
use crate::passes::cpu::hoisting::Hoistable;
use crate::passes::cpu::offsets;
use crate::passes::cpu::uniformity::{Shape::Uniform, Uniformity};
use crate::sorted::SortedMap;

/// The most elements between the starts of two windows of a group.
const WIDEST_GROUP: u32 = 16;

pub(super) struct Window {
    pub slice: ParamId,
    pub index: Value,
    /// It is needed only if all of these hold.
    pub path: Path,
    /// Whether the read is then sure to be made, unless the item faults before.
    pub is_sure: bool,
}

/// A function's reads and bounds checks.
#[derive(Default)]
pub(super) struct Reads {
    /// The slice and index of each read that can have a window.
    early: Vec<(ParamId, Value)>,
    /// Where each slice is read or checked at each index.
    uses: SortedMap<(ParamId, Value), Vec<Route>>,
}

impl Reads {
    /// Takes in a statement.
    pub fn note(
        &mut self,
        function: &Function,
        shapes: &Uniformity,
        early: &Hoistable,
        stmt: &Stmt,
        route: Route,
    ) {
        let read = match (stmt, function.place_of(stmt)) {
            (&Stmt::Check { ok, .. }, _) => {
                let Some((Prim::Lt, &[index, len])) = function.applied(ok) else { return };
                let Op::Len(slice) = function[len].op else { return };
                (slice, index)
            }
            (Stmt::Let(_), Some(Place::Element(slice, index, part))) if !function[slice].kind.is_output() => {
                let is_early =
                    early.has(index) && early.has(part.offset) && shapes.value(part.offset) == Uniform;
                // A read that stays put in a loop is seldom made, and its slice may well be empty.
                if is_early && !route.in_loop && !self.early.contains(&(slice, index)) {
                    self.early.push((slice, index));
                }
                (slice, index)
            }
            _ => return,
        };
        self.uses.entry(read).or_default().push(route);
    }

    /// A window for each that can have one.
    pub fn windows(&self) -> impl Iterator<Item = Window> {
        self.early.iter().map(|read @ &(slice, index)| {
            let routes = &self.uses[read];
            let path = routes
                .iter()
                .map(|route| route.path.clone())
                .reduce(|a, b| a.intersection(&b))
                .unwrap_or_default();
            let is_sure = routes.iter().any(|route| route.is_sure && route.path == path);
            Window { slice, index, path, is_sure }
        })
    }
}

/// Windows that start a few elements apart, and so are cut from one. That takes one test, and one register.
pub(super) struct Group {
    /// The number of each, with how many elements it starts after the first.
    pub members: Vec<(usize, u8)>,
    /// Whether that has to be tested, since their indices wrap around.
    pub may_wrap: bool,
}

impl Group {
    /// That of one window.
    pub fn single(number: usize) -> Self {
        Self { members: vec![(number, 0)], may_wrap: false }
    }
}

/// Puts each window in a group.
pub(super) fn groups(function: &Function, shapes: &Uniformity, windows: &[Window]) -> Vec<Group> {
    let mut alike: SortedMap<_, Vec<(i32, usize)>> = SortedMap::new();
    for (number, Window { slice, index, path, .. }) in windows.iter().enumerate() {
        let (terms, offset) = offsets::split(function, shapes, *index);
        alike.entry((slice, path, terms)).or_default().push((offset, number));
    }
    let mut groups = Vec::new();
    for ((.., terms), mut rest) in alike {
        rest.sort_unstable();
        while let Some(&(first, _)) = rest.first() {
            let near = rest.partition_point(|(offset, _)| offset.abs_diff(first) <= WIDEST_GROUP);
            let members = rest.drain(..near).map(|(offset, number)| (number, offset.abs_diff(first) as u8));
            groups.push(Group { members: members.collect(), may_wrap: terms.wrap() });
        }
    }
    groups
}
