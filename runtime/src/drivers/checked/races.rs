//! Remembers who has used each number of each `&mut [T]` and each shared array.

use std::collections::HashMap;
use striate_compiler::ir::{ArrayId, ParamId, SiteId};

/// A number that several threads can reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Address {
    /// At this byte of a buffer.
    Buffer(ParamId, usize),
    Shared(ArrayId, usize),
}

/// One thread's use of a number. An item is a block of one thread.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub block: usize,
    pub thread: usize,
    /// How many barriers came before it, in the whole launch.
    pub epoch: usize,
    pub site: SiteId,
    pub writes: bool,
}

impl Use {
    fn is_unordered_with(&self, other: &Self) -> bool {
        self.block != other.block || (self.epoch == other.epoch && self.thread != other.thread)
    }
}

/// Blocks run in order, and so do the stretches between barriers. So these few uses stand for all the others.
struct History {
    first: Use,
    last_write: Option<Use>,
    /// Those of two threads since the latest barrier.
    recent: [Use; 2],
}

#[derive(Default)]
pub(super) struct Uses(HashMap<Address, History>);

impl Uses {
    /// Records a use, and gives an earlier one that it races with.
    pub fn add(&mut self, address: Address, new: Use) -> Option<Use> {
        let history =
            self.0.entry(address).or_insert(History { first: new, last_write: None, recent: [new; 2] });
        if matches!(address, Address::Shared(..)) && history.first.block != new.block {
            *history = History { first: new, last_write: None, recent: [new; 2] };
        }
        let History { first, last_write, recent } = history;
        let any = [*first, recent[0], recent[1]].into_iter().filter(|_| new.writes);
        let rival = last_write.iter().copied().chain(any).find(|earlier| earlier.is_unordered_with(&new));
        if (recent[0].block, recent[0].epoch) != (new.block, new.epoch) {
            *recent = [new; 2];
        } else if recent[0].thread != new.thread {
            recent[1] = new;
        }
        *last_write = if new.writes { Some(new) } else { *last_write };
        rival
    }
}
