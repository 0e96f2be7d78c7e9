//! Packs the suites and the GPU benchmark for a machine that has no Rust.

use crate::cargo;
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::process::Command;

/// The most that a kit may weigh, so that it is quick to send.
const MOST_BYTES: u64 = 50 << 20;

pub fn build(out: Option<PathBuf>) -> Result<()> {
    let out = out.map_or_else(|| cargo::in_target("gpu-kit"), Ok)?;
    std::fs::create_dir_all(&out).with_context(|| format!("cannot create {}", out.display()))?;
    let mut build = cargo::command("build", &cargo::own_manifest());
    build.args(["--release", "--package", "striate-tests"]).args(cargo::suites());
    build.args(["--package", "striate-benchmarks", "--features", "striate-benchmarks/gpu", "--bin", "gpu"]);
    let artifacts = cargo::artifacts(&mut build)?;

    let mut bytes = std::fs::copy(cargo::root().join("xtask/kit/run"), out.join("run"))?;
    for (target, name) in cargo::SUITES.map(|suite| (suite, suite)).into_iter().chain([("gpu", "benchmark")])
    {
        let built = artifacts
            .iter()
            .filter(|artifact| artifact.target.name == target)
            .find_map(|artifact| artifact.executable.as_ref());
        cargo::succeed(
            Command::new("strip")
                .arg("-o")
                .arg(out.join(name))
                .arg(built.with_context(|| format!("`{target}` was not built"))?),
        )?;
        bytes += out.join(name).metadata()?.len();
    }
    ensure!(bytes < MOST_BYTES, "the kit has {bytes} bytes, and must have fewer than {MOST_BYTES}");
    println!(
        "wrote {} ({:.1} MiB); copy it to the machine and run ./run there",
        out.display(),
        bytes as f64 / f64::from(1 << 20)
    );
    Ok(())
}
