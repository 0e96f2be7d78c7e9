//! Runs items as plain Rust, and notes which of them a launch may fault in.

use crate::data::Outputs;
use std::any::Any;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Whether a panic on this thread is an item's, and so is not to be printed.
    static IS_IN_ITEM: Cell<bool> = const { Cell::new(false) };
    static HAS_OVERFLOWED: Cell<bool> = const { Cell::new(false) };
}

/// A twin passes each `usize` that may be large through this.
pub fn noted(size: usize) -> usize {
    HAS_OVERFLOWED.set(HAS_OVERFLOWED.get() || u32::try_from(size).is_err());
    size
}

/// The items in which something went wrong.
#[derive(Default)]
pub struct Mishaps {
    /// Those that panic. A launch must fault.
    pub panics: Vec<usize>,
    /// For those that panic at an index that fits 32 bits, that index.
    pub indices: BTreeMap<usize, u32>,
    /// Those with a `usize` that needs more than 32 bits. A launch may fault.
    pub overflows: Vec<usize>,
}

impl Mishaps {
    /// Runs an item, or a stretch of a thread. It gives nothing if that panics.
    pub fn watch<T>(&mut self, item: usize, run: impl FnOnce() -> T) -> Option<T> {
        static QUIET: Once = Once::new();
        QUIET.call_once(|| {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if !IS_IN_ITEM.get() {
                    report(panic);
                }
            }));
        });
        IS_IN_ITEM.set(true);
        let result = panic::catch_unwind(AssertUnwindSafe(run));
        IS_IN_ITEM.set(false);
        if let Err(panic) = &result {
            self.panics.push(item);
            self.indices.extend(quoted_index(&**panic).map(|index| (item, index)));
        }
        self.overflows.extend(HAS_OVERFLOWED.take().then_some(item));
        result.ok()
    }
}

fn quoted_index(panic: &dyn Any) -> Option<u32> {
    panic.downcast_ref::<String>()?.split_once(" but the index is ")?.1.parse().ok()
}

/// Calls an ordinary kernel's function for each item.
pub fn each_item(outputs: &mut Outputs, function: &dyn Fn(usize, &mut Outputs)) -> Mishaps {
    let mut mishaps = Mishaps::default();
    for item in 0..outputs.out.len() {
        mishaps.watch(item, || function(item, outputs));
    }
    mishaps
}
