//! Runs batch after batch of random kernels, until the time is up or one differs from Rust.

use crate::{cargo, simulate};
use anyhow::{Context, Result};
use std::time::{Duration, Instant, SystemTime};

/// Kernels that are compiled together.
const BATCH: u64 = 50;

pub fn run(minutes: u64, seed: Option<u64>) -> Result<()> {
    let first = seed.unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() * 1000);
    let (start, mut next) = (Instant::now(), first);
    let simulator = cfg!(target_os = "linux").then(simulate::Simulator::build).transpose()?;
    while next == first || start.elapsed() < Duration::from_secs(minutes.saturating_mul(60)) {
        let seeds = format!("{next}..{}", next.checked_add(BATCH).context("the seeds have run out")?);
        let mut test = cargo::command("test", &cargo::own_manifest());
        test.args(["--quiet", "--package", "striate-fuzz"]).env("STRIATE_FUZZ_SEEDS", &seeds);
        simulator.iter().try_for_each(|simulator| simulator.install(&mut test))?;
        cargo::succeed(&mut test).with_context(|| format!("STRIATE_FUZZ_SEEDS={seeds}"))?;
        next += BATCH;
    }
    println!("{} kernels, seeds {first}..{next}: no difference", next - first);
    Ok(())
}
