//! The `checked` device: an interpreter of the IR that also finds races, overflows and new NaNs.
//!
//! Items run one at a time, in order. A finding stops nothing, so the results are those of any other
//! device; the first one is reported at the end, unless a fault came before it.

mod interpreter;
mod races;

use crate::fault::lock;
use crate::launch::Launch;
use crate::{Result, dump};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use striate_compiler::Kernel;

pub(crate) const NAME: &str = "checked (an interpreter that finds races, overflows and NaNs)";

pub(crate) fn run(launch: &Launch<'_>) -> Result<()> {
    static COMPILED: Mutex<BTreeMap<usize, Arc<Kernel>>> = Mutex::new(BTreeMap::new());
    let known = lock(&COMPILED).get(&launch.kernel.key()).cloned();
    let compiled = match known {
        Some(compiled) => compiled,
        None => {
            let compiled = launch.kernel.compiled(true)?;
            dump::write(launch.kernel, "checked.ir", compiled.function().to_string().as_bytes())?;
            lock(&COMPILED).entry(launch.kernel.key()).or_insert(Arc::new(compiled)).clone()
        }
    };
    interpreter::run(launch, compiled.function())
}
