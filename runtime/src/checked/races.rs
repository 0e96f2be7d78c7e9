//! Remembers who has used each byte of each `&mut [T]`.

use std::collections::HashMap;
use striate_compiler::ir::{ParamId, SiteId};

/// One item's use of an element.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub item: usize,
    pub site: SiteId,
    pub writes: bool,
}

/// Items run in order, so the first to use a byte and the first to write it stand for all the others.
#[derive(Default)]
pub(super) struct Uses(HashMap<(ParamId, usize), (Use, Option<Use>)>);

impl Uses {
    /// Records a use of the number at a byte of a buffer, and gives an earlier one that it races with.
    pub fn add(&mut self, buffer: ParamId, byte: usize, new: Use) -> Option<Use> {
        let (first, writer) = self.0.entry((buffer, byte)).or_insert((new, None));
        let rival = writer.or(new.writes.then_some(*first)).filter(|rival| rival.item != new.item);
        *writer = writer.or(new.writes.then_some(new));
        rival
    }
}
