//! Runs the programs of `benchmarks/`.

use crate::cargo;
use anyhow::Result;
use std::process::Command;

/// The CPU's benchmarks that are programs of their own, and not cases of `cpu`.
const SEPARATE: [&str; 2] = ["algorithms", "library"];

/// The command that runs a program, ready for its arguments.
pub fn program(name: &str) -> Command {
    let mut command = cargo::command("run", &cargo::own_manifest());
    command.args(["--release", "--package", "striate-benchmarks", "--bin", name]);
    command.args(matches!(name, "gpu" | "soak").then_some("--features=gpu")).arg("--");
    command
}

/// Runs the named benchmarks on a device, or all if none is named.
pub fn run(device: &str, names: &[String]) -> Result<()> {
    if !device.trim().to_lowercase().starts_with("cpu") {
        return cargo::succeed(program("gpu").arg(device).args(names));
    }
    let (separate, cases): (Vec<&str>, Vec<&str>) =
        names.iter().map(String::as_str).partition(|name| SEPARATE.contains(name));
    if names.is_empty() || !cases.is_empty() {
        cargo::succeed(program("cpu").arg(device).args(cases))?;
    }
    let separate = if names.is_empty() { &SEPARATE[..] } else { &separate };
    separate.iter().try_for_each(|name| cargo::succeed(program(name).arg(device)))
}
