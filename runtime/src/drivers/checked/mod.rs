//! The `checked` device: an interpreter of the IR that also finds races, overflows and new NaNs.
//!
//! Items run one at a time, in order; so do blocks, and their threads from barrier to barrier. A finding stops nothing, so
//! the results are those of any other device; the first one is reported at the end, unless a fault came before it.

mod interpreter;
mod races;

use crate::Result;
use crate::base::lock;
use crate::code::Launch;
use crate::code::dump;
use crate::code::printing::with_log;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use striate_compiler::passes::{lower, phases};

pub(crate) fn run(launch: &Launch<'_>) -> Result<()> {
    /// A kernel, and the capacities of its shared slices.
    type Key = (usize, Vec<u64>);
    static COMPILED: Mutex<BTreeMap<Key, Arc<phases::Phased>>> = Mutex::new(BTreeMap::new());
    let lengths = launch.kernel.shared_lengths(|position| launch.arguments[position].value());
    let key = (launch.kernel.key(), Vec::from_iter(lengths.into_iter().map(u64::next_power_of_two)));
    let known = lock(&COMPILED).get(&key).cloned();
    let compiled = match known {
        Some(compiled) => compiled,
        None => {
            let compiled = launch.kernel.compiled(true, &key.1)?;
            dump::write(launch.kernel, "checked.ir", compiled.function().to_string().as_bytes())?;
            let function = compiled.function();
            let split = launch.kernel.with_room(|| {
                phases::split(if function.threads.is_some() {
                    lower::for_cpu(function)
                } else {
                    function.clone()
                })
            })?;
            lock(&COMPILED).entry(key).or_insert(Arc::new(split)).clone()
        }
    };
    match &compiled.function.prints[..] {
        [] => interpreter::run(launch, &compiled),
        prints => with_log(launch, || prints.to_vec(), |launch| interpreter::run(launch, &compiled)),
    }
}
