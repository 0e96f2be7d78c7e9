//! Packs the suites and the GPU benchmark for a machine that has no Rust.

use crate::cargo;
use anyhow::{Context, Result, ensure};
use cargo_metadata::Artifact;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The most that a kit may weigh, so that it is quick to send.
const MOST_BYTES: u64 = 50 << 20;

pub fn build(out: Option<PathBuf>) -> Result<()> {
    let out = out.map_or_else(|| cargo::in_target("gpu-kit"), Ok)?;
    std::fs::create_dir_all(&out).with_context(|| format!("cannot create {}", out.display()))?;
    // These are the very programs that `cargo test` builds, which saves a second build of every kernel in them.
    let suites = cargo::artifacts(cargo::command("build", &cargo::own_manifest()).args(cargo::suites()))?;
    let mut build = cargo::command("build", &cargo::own_manifest());
    build.args(["--release", "--package", "striate-benchmarks", "--features", "gpu", "--bin", "gpu"]);
    let benchmark = cargo::artifacts(&mut build)?;

    let mut bytes = std::fs::copy(cargo::root().join("xtask/kit/run"), out.join("run"))?;
    bytes += strip(&benchmark, "gpu", &out.join("benchmark"))?;
    for suite in cargo::SUITES {
        strip(&suites, suite, &out.join(suite))?;
        cargo::succeed(Command::new("gzip").args(["--force", "--no-name"]).arg(out.join(suite)))?;
        bytes += out.join(format!("{suite}.gz")).metadata()?.len();
    }
    ensure!(bytes < MOST_BYTES, "the kit has {bytes} bytes, and must have fewer than {MOST_BYTES}");
    println!(
        "wrote {} ({:.1} MiB); copy it to the machine and run ./run there",
        out.display(),
        bytes as f64 / f64::from(1 << 20)
    );
    Ok(())
}

/// Writes a target's program without its symbols, and gives its size.
fn strip(artifacts: &[Artifact], target: &str, file: &Path) -> Result<u64> {
    let mut built = artifacts.iter().filter(|artifact| artifact.target.name == target);
    let program = built.find_map(|artifact| artifact.executable.as_ref());
    let program = program.with_context(|| format!("`{target}` was not built"))?;
    cargo::succeed(Command::new("strip").arg("-o").arg(file).arg(program))?;
    Ok(file.metadata()?.len())
}
