//! Runs a rank's share of a launch on sharded buffers.

use super::Shard;
use super::halos::{self, Run};
use super::window::Window;
use crate::Group;
use crate::partition::{Partition, outside};
use std::any::Any;
use std::cell::{Ref, RefMut};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use striate::__private::distributed::{Distributed, Footprint, Parameter, WholeLaunch};
use striate::{Error, Result};

impl Distributed for Shard {
    fn total(&self) -> usize {
        self.partition.total()
    }

    fn launch(&self, whole: &WholeLaunch<'_>) -> Result<()> {
        let launch = Launch::new(&self.group, whole)?;
        if launch.slices().next().is_some() {
            launch.with_halos()
        } else {
            launch.start(launch.items.clone())
        }
    }
}

struct Launch<'a> {
    group: &'a Group,
    whole: &'a WholeLaunch<'a>,
    sharded: Vec<(Parameter<'a>, &'a Shard)>,
    /// This rank's.
    items: Range<usize>,
}

/// A window while a kernel uses it.
enum Borrowed<'a> {
    Input(Ref<'a, Window>),
    Output(RefMut<'a, Window>),
}

impl<'a> Launch<'a> {
    fn new(group: &'a Group, whole: &'a WholeLaunch<'a>) -> Result<Self> {
        let name = whole.kernel.name();
        let mut sharded = Vec::new();
        for parameter in whole.parameters() {
            let shard = (parameter.elements as &dyn Any).downcast_ref::<Shard>();
            let shard =
                shard.filter(|shard| Rc::ptr_eq(&shard.group.0, &group.0) && group.device() == whole.device);
            let elsewhere = || {
                Error::wrong_device(format!(
                    "kernel `{name}`: `{}` is sharded, so the launch must be on its group's `device()`",
                    parameter.name
                ))
            };
            sharded.push((parameter, shard.ok_or_else(elsewhere)?));
        }

        // A rank runs the items whose elements it has, or else those whose outputs it is likely to have.
        let by_extent = Partition { extent: whole.dimensions(), ranks: group.size() };
        let mut with_items = sharded.iter().filter(|(parameter, _)| !parameter.is_slice);
        let like_items = sharded
            .iter()
            .find(|(parameter, shard)| parameter.is_output && shard.total() == by_extent.total());
        let leader = with_items.next().or(like_items);
        let partition = leader.map_or(by_extent, |(_, shard)| shard.partition);
        if let Some(((first, _), (other, shard))) =
            leader.zip(with_items.find(|(_, shard)| !shard.partition.matches(partition)))
        {
            return Err(Error::length_mismatch(format!(
                "kernel `{name}`: `{}` has the extent {:?} and `{}` has {:?}, so they are split at different places",
                first.name, partition.extent, other.name, shard.partition.extent
            )));
        }
        Ok(Self { group, whole, items: partition.range(group.rank()), sharded })
    }

    fn slices(&self) -> impl Iterator<Item = &(Parameter<'a>, &'a Shard)> {
        self.sharded.iter().filter(|(parameter, _)| parameter.is_slice)
    }

    /// Runs the first items, once the ranks can no longer refuse the launch.
    ///
    /// A buffer loses its fault here if the launch overwrites all of it, since the runtime sees only parts of that launch.
    fn start(&self, items: Range<usize>) -> Result<()> {
        let mut overwritten =
            self.sharded.iter().filter(|(own, _)| own.is_output && !own.is_slice && !own.is_read).peekable();
        if overwritten.peek().is_some() {
            self.whole.require_support()?;
        }
        for (_, shard) in overwritten {
            shard.window_mut()?.clear_fault();
        }
        self.run(items)
    }

    /// Runs some items. A fault waits for the next collective, so that all ranks learn of it at the same call.
    fn run(&self, items: Range<usize>) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let borrow = |&(parameter, shard): &(Parameter<'a>, &'a Shard)| match parameter.is_output {
            true => shard.window_mut().map(Borrowed::Output),
            false => Ok(Borrowed::Input(shard.window())),
        };
        let mut windows = self.sharded.iter().map(borrow).collect::<Result<Vec<_>>>()?;
        let mut pieces = Vec::new();
        for ((parameter, shard), window) in self.sharded.iter().zip(&mut windows) {
            let own = (!parameter.is_slice).then(|| shard.own());
            pieces.push(match window {
                Borrowed::Input(window) => window.input(own)?,
                Borrowed::Output(window) => window.output(own)?,
            });
        }
        match self.whole.run(items, &mut pieces) {
            fault @ Err(Error::Fault { .. }) => _ = self.group.defer(fault),
            other => other?,
        }
        Ok(())
    }

    /// Runs the items that need nothing from other ranks while the halos travel, and then the rest.
    fn with_halos(&self) -> Result<()> {
        let (needed, interior) = self.group.defer(self.plan()).unwrap_or_default();
        let slices = Vec::from_iter(self.slices().map(|&(_, shard)| shard));
        let shapes =
            Vec::from_iter(slices.iter().map(|shard| (shard.partition.extent, shard.window().element_bytes)));
        let name = self.whole.kernel.name();
        let extent = self.whole.dimensions();
        let call = format_args!(
            "launches `{name}` over {extent:?}, on slices with the extents and element sizes {shapes:?}"
        );
        let mut ran = Ok(());
        let run_interior = || ran = self.start(interior.clone()).and_then(|()| self.group.device().flush());
        halos::exchange(self.group, call, &slices, &needed, run_interior)?;
        ran?;
        self.run(self.items.start..interior.start)?;
        self.run(interior.end..self.items.end)
    }

    /// Makes room for what this rank needs of the others' elements. It gives those, and the items that need none.
    fn plan(&self) -> Result<(Vec<Run>, Range<usize>)> {
        let footprints = self.footprints()?;
        let mut needed = Vec::new();
        for (slice, (parameter, shard)) in self.slices().enumerate() {
            let footprint = &footprints[parameter.position];
            let own = shard.own();
            if let Some(foreign) = outside(&footprint.writes, &own).first() {
                return Err(Error::invalid_argument(format!(
                    "kernel `{}`: items {:?} may write elements {foreign:?} of `{}`, and their rank has only {own:?}. \
                     Have each item write its own element, or send the values with `all_to_all`",
                    self.whole.kernel.name(),
                    self.items,
                    parameter.name
                )));
            }
            needed
                .extend(outside(&footprint.reads, &own).into_iter().map(|elements| Run { slice, elements }));
        }
        for (_, shard) in self.slices() {
            // One buffer may be several of the slices.
            let is_of_shard = |run: &&Run| {
                self.slices().nth(run.slice).is_some_and(|(_, other)| std::ptr::eq(*other, *shard))
            };
            let halo = Vec::from_iter(needed.iter().filter(is_of_shard).map(|run| run.elements.clone()));
            let mut window = shard.window_mut()?;
            window.make_room(shard.own(), &halo)?;
            window.elements(shard.own())?.check_fault()?;
        }
        Ok((needed, self.interior()?))
    }

    /// Those of this rank's items. Where an index is bounded in several steps, as in a sub-slice, the bounds can be out by as much as the items'
    /// own range. So if a halo looks large, it asks again about parts, which get shorter toward each end.
    fn footprints(&self) -> Result<Arc<[Footprint]>> {
        let rough = self.whole.footprints(self.items.clone())?;
        let is_small = |(own, shard): &(Parameter<'_>, &Shard)| {
            let Footprint { reads, writes } = &rough[own.position];
            let halo: usize = outside(reads, &shard.own()).iter().map(Range::len).sum();
            halo <= shard.own().len() / 4 && outside(writes, &shard.own()).is_empty()
        };
        if self.slices().all(is_small) {
            return Ok(rough);
        }
        let Range { start, end } = self.items;
        let mut cuts = Vec::from_iter(self.margins(2).flat_map(|margin| [start + margin, end - margin]));
        cuts.push(start.midpoint(end));
        cuts.sort_unstable();
        let mut all = vec![Footprint::default(); rough.len()];
        for part in cuts.windows(2) {
            Footprint::add_each(&mut all, &self.whole.footprints(part[0]..part[1])?);
        }
        Ok(all.into())
    }

    /// Numbers of items that are less than half this rank's: none, a row, and then ever more by a factor.
    fn margins(&self, factor: usize) -> impl Iterator<Item = usize> {
        let row = Partition { extent: self.whole.dimensions(), ranks: 1 }.unit();
        let half = self.items.len().div_ceil(2);
        let growing = std::iter::successors(Some(row), move |margin| margin.checked_mul(factor));
        [0].into_iter().chain(growing).take_while(move |&margin| margin < half)
    }

    /// Leaves out ever more rows at each end, until the items between read only this rank's elements.
    fn interior(&self) -> Result<Range<usize>> {
        let Range { start, end } = self.items;
        for margin in self.margins(4) {
            let footprints = self.whole.footprints(start + margin..end - margin)?;
            if self
                .slices()
                .all(|(own, shard)| outside(&footprints[own.position].reads, &shard.own()).is_empty())
            {
                return Ok(start + margin..end - margin);
            }
        }
        Ok(start..start)
    }
}
