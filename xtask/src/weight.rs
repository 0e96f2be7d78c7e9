//! Measures what Striate costs a user's build, in crates, CPU seconds and bytes.

use crate::cargo;
use crate::outside::{Crate, by_path, first_program};
use anyhow::{Context, Result};
use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

const NO_FEATURES: &str = ", default-features = false";

/// The modules that `twenty.rs` takes its kernels from.
const MODULES: [(&str, &str); 5] = [
    ("kernels", "benchmarks/src/kernels.rs"),
    ("ray_tracer", "benchmarks/src/ray_tracer.rs"),
    ("timing", "benchmarks/src/timing.rs"),
    ("grid", "kernels/src/grid.rs"),
    ("linear", "kernels/src/linear.rs"),
];

/// Measures this checkout. With a commit to compare with, each cold build follows that commit's.
pub fn run(against: Option<&str>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let program = first_program("README.md")?;
    let earlier = against.map(|commit| check_out(commit, &folder.path().join("earlier"))).transpose()?;
    let build = |name: &str, features: &str| -> Result<Crate> {
        if let Some((commit, dependency)) = against.zip(earlier.as_ref()) {
            let folder = folder.path().join(format!("{name}, earlier"));
            let newcomer = Crate::new(folder, &format!("{dependency}{features}"), "", &program)?;
            cold_build(&format!("{name}, at {commit}"), &newcomer)?;
        }
        let newcomer = Crate::new(folder.path().join(name), &(by_path() + features), "", &program)?;
        cold_build(name, &newcomer)?;
        Ok(newcomer)
    };
    let cpu_only = build("CPU only", NO_FEATURES)?;
    twenty_kernels(&build("default features", "")?)?;
    single_kernels(&cpu_only)
}

/// Copies a commit to a folder, and gives the dependency on it.
fn check_out(commit: &str, folder: &Path) -> Result<String> {
    cargo::succeed(
        Command::new("git").args(["clone", "--quiet", "--no-checkout"]).arg(cargo::root()).arg(folder),
    )?;
    cargo::succeed(
        Command::new("git").args(["switch", "--quiet", "--detach", "--", commit]).current_dir(folder),
    )?;
    Ok(format!("path = {:?}", folder.join("runtime")))
}

fn cold_build(name: &str, newcomer: &Crate) -> Result<()> {
    cargo::succeed(newcomer.cargo("fetch").arg("--quiet"))?;
    let (artifacts, seconds) =
        timed(|| cargo::artifacts(newcomer.cargo("build").args(["--release", "--quiet"])))?;
    let crates = artifacts.iter().map(|artifact| &artifact.package_id).collect::<HashSet<_>>().len() - 1;
    let program = artifacts
        .iter()
        .rev()
        .find_map(|artifact| artifact.executable.as_ref())
        .context("nothing was linked")?;
    cargo::succeed(Command::new("strip").arg("-o").arg(newcomer.path("stripped")).arg(program))?;
    let megabytes = newcomer.path("stripped").metadata()?.len() as f64 / 1e6;
    println!("one kernel, {name}: {crates} crates, {seconds:.0} CPU seconds, {megabytes:.1} MB stripped");
    Ok(())
}

fn twenty_kernels(newcomer: &Crate) -> Result<()> {
    let mut main = std::fs::read_to_string(cargo::root().join("benchmarks/src/bin/twenty.rs"))?;
    main += "extern crate self as striate_benchmarks;\nextern crate self as striate_kernels;\n";
    for (name, file) in MODULES {
        std::fs::copy(cargo::root().join(file), newcomer.path(&format!("src/{name}.rs")))?;
        main += &format!("pub mod {name};\n");
    }
    for words in [&["check"][..], &["build"], &["build", "--release"]] {
        let build = |main: &str| {
            std::fs::write(newcomer.path("src/main.rs"), main)?;
            timed(|| cargo::succeed(newcomer.cargo(words[0]).arg("--quiet").args(&words[1..])))
        };
        // A release build is not incremental, so it gains nothing from an earlier one.
        if !words.contains(&"--release") {
            build(&main)?;
        }
        let ((), seconds) = build(&main.replace("0.299", "0.3"))?;
        println!("twenty kernels, cargo {} after an edit: {seconds:.1} CPU seconds", words.join(" "));
    }
    println!("unoptimised, on one thread, a launch's time over a loop's:");
    cargo::succeed(newcomer.cargo("run").arg("--quiet").env("RAYON_NUM_THREADS", "1"))
}

/// Times the release build of each program in `benchmarks/weight/`, once the libraries are built.
fn single_kernels(newcomer: &Crate) -> Result<()> {
    let library =
        format!("striate-kernels = {{ path = {:?}{NO_FEATURES} }}\n", cargo::root().join("kernels"));
    let manifest = newcomer.path("Cargo.toml");
    std::fs::write(&manifest, std::fs::read_to_string(&manifest)? + &library)?;
    let build = |name: &str, main: &str| {
        std::fs::write(newcomer.path("src/main.rs"), main)?;
        let ((), seconds) = timed(|| cargo::succeed(newcomer.cargo("run").args(["--release", "--quiet"])))?;
        println!("{name}: {seconds:.1} CPU seconds");
        anyhow::Ok(())
    };
    build("striate-kernels", "fn main() {}")?;
    for entry in std::fs::read_dir(cargo::root().join("benchmarks/weight"))? {
        let entry = entry?;
        build(&entry.file_name().to_string_lossy(), &std::fs::read_to_string(entry.path())?)?;
    }
    Ok(())
}

/// What some work gives, and the CPU seconds of the processes that it waited for.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    /// Linux reports times in these, on every architecture that has a SIMD level.
    const TICKS_A_SECOND: f64 = 100.0;
    let spent = || -> Result<f64> {
        let status = std::fs::read_to_string("/proc/self/stat").context("this needs Linux's /proc")?;
        let fields = status.rsplit(") ").next().unwrap_or_default().split(' ');
        // The children's user and system times.
        Ok(fields.skip(13).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_A_SECOND)
    };
    let before = spent()?;
    Ok((work()?, spent()? - before))
}
