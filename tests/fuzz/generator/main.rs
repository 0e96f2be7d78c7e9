//! Writes a batch of random, well-typed kernels for `main.rs` and `speed.rs` to include, each in a file of its own.
//!
//! `STRIATE_FUZZ_SEEDS` picks the batch, as in `3,10..20`. A kernel depends on its own seed alone.

mod blocks;
mod cursors;
mod expressions;
mod handles;
mod items;
mod large;
mod numbers;
mod pipelines;
mod program;
mod regular;
mod scope;
mod slices;
mod spelling;
mod statements;
mod traits;
mod types;
mod variants;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

/// How many kernels `cargo test` builds.
const DEFAULT_COUNT: u64 = 30;

fn seeds(list: &str) -> Result<Vec<u64>, std::num::ParseIntError> {
    let mut seeds = Vec::new();
    for entry in list.split_terminator(',') {
        match entry.split_once("..") {
            Some((first, end)) => seeds.extend(first.parse::<u64>()?..end.parse()?),
            None => seeds.push(entry.parse()?),
        }
    }
    Ok(seeds)
}

/// Writes a module's file, and gives its declaration.
fn module(folder: &Path, name: &str, source: &str) -> std::io::Result<String> {
    let path = folder.join(format!("{name}.rs"));
    fs::write(&path, source)?;
    Ok(format!("#[path = {path:?}]\nmod {name};\n"))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=STRIATE_FUZZ_SEEDS");
    let list = std::env::var("STRIATE_FUZZ_SEEDS").unwrap_or_else(|_| format!("0..{DEFAULT_COUNT}"));
    let seeds = seeds(&list).map_err(|_| "STRIATE_FUZZ_SEEDS is written like `3,10..20`")?;
    let folder = PathBuf::from(std::env::var("OUT_DIR")?).join("kernels");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    let mut tested = String::new();
    let mut timed = String::new();
    let mut contests = String::new();
    for seed in seeds {
        let Some(kernel) = regular::Kernel::new(seed) else {
            tested += &module(&folder, &format!("seed_{seed}"), &program::write(seed))?;
            continue;
        };
        tested += &module(&folder, &format!("seed_{seed}"), &kernel.test())?;
        timed += &module(&folder, &format!("timed_{seed}"), &kernel.contest())?;
        contests += &format!("timed_{seed}::CONTEST, ");
    }
    fs::write(
        folder.join("timed.rs"),
        format!("{timed}pub const CONTESTS: &[crate::Contest] = &[{contests}];\n"),
    )?;
    Ok(fs::write(folder.join("all.rs"), tested)?)
}
