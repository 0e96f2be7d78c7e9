//! Which elements some of a launch's items can use, with a cache for launches that repeat.

use super::{Footprint, WholeLaunch};
use crate::Result;
use crate::base::lock;
use crate::code::{boxes, coordinates, launch_input};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use striate_compiler::ir::Op;
use striate_compiler::passes::footprint::footprints;

/// When so many answers are kept, all are forgotten.
const MOST_ANSWERS: usize = 1024;

/// A kernel, an extent, some items and each length; and the by-value arguments.
type Question = (Vec<usize>, Vec<u8>);

impl WholeLaunch<'_> {
    /// A footprint for each argument. Its lists may overlap, and are in no order.
    pub fn footprints(&self, items: Range<usize>) -> Result<Arc<[Footprint]>> {
        static ANSWERS: Mutex<BTreeMap<Question, Arc<[Footprint]>>> = Mutex::new(BTreeMap::new());
        let arguments = Vec::from_iter(self.arguments.iter().map(|argument| argument.for_host()));
        let numbers = [self.kernel.key(), items.start, items.end].into_iter().chain(self.dimensions);
        let question = (
            numbers.chain(arguments.iter().map(|argument| argument.len)).collect(),
            arguments.iter().flat_map(|argument| argument.value()).copied().collect(),
        );
        if let Some(known) = lock(&ANSWERS).get(&question) {
            return Ok(known.clone());
        }

        let compiled = self.compiled()?;
        let len = |position: usize| arguments.get(position).map_or(0, |argument| argument.len);
        let input = |op: &Op, offset| {
            launch_input(op, offset, self.dimensions, len, |position| arguments[position].value())
        };
        let mut all = vec![Footprint::default(); arguments.len()];
        for (first, [width, height, depth]) in boxes(items, self.dimensions) {
            let [x, y, z] = coordinates(first, self.dimensions);
            let positions =
                [first..first + width * height * depth, x..x + width, y..y + height, z..z + depth];
            Footprint::add_each(&mut all, &footprints(compiled.function(), &positions, &input));
        }

        let mut answers = lock(&ANSWERS);
        if answers.len() == MOST_ANSWERS {
            answers.clear();
        }
        Ok(answers.entry(question).or_insert(all.into()).clone())
    }
}
