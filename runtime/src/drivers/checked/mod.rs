//! The `checked` device: an interpreter of the IR that also finds races, overflows and new NaNs.
//!
//! Items run one at a time, in order; so do blocks, and their threads from barrier to barrier. A finding stops nothing, so
//! the results are those of any other device; the first one is reported at the end, unless a fault came before it.

mod interpreter;
mod races;

use crate::Result;
use crate::code::printing::with_log;
use crate::code::{InstanceCache, Launch, dump};
use striate_compiler::passes::{phases, settle};

pub(crate) fn run(launch: &Launch<'_>) -> Result<()> {
    static COMPILED: InstanceCache<phases::Phased> = InstanceCache::new();
    let kernel = launch.kernel;
    let lengths = kernel.shared_lengths(|position| launch.arguments[position].value());
    let compiled = COMPILED.get(kernel, lengths, |capacities| {
        let compiled = kernel.compiled(true, capacities)?;
        let function = compiled.function();
        dump::write(kernel, "checked.ir", function.to_string().as_bytes())?;
        kernel.with_room(|| {
            phases::split(if function.threads.is_some() {
                settle::for_cpu(function)
            } else {
                function.clone()
            })
        })
    })?;
    match &compiled.function.prints[..] {
        [] => interpreter::run(launch, &compiled),
        prints => with_log(launch, || prints.to_vec(), |launch| interpreter::run(launch, &compiled)),
    }
}
