//! Uses Striate as a newcomer would: from a new crate, in a folder outside the checkout.

use crate::cargo;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The packages that a user's build needs, each after those that it depends on.
const PUBLISHED: [&str; 4] = ["striate-compiler", "striate-macros", "striate", "striate-kernels"];

/// A program whose only dependency is `striate`.
pub struct Crate(PathBuf);

impl Crate {
    /// Writes it in `folder`. `dependency` is the inside of the table for `striate`, and `rest` ends the manifest.
    pub fn new(folder: PathBuf, dependency: &str, rest: &str, main: &str) -> Result<Self> {
        std::fs::create_dir_all(folder.join("src"))?;
        let package = "[package]\nname = \"newcomer\"\nedition = \"2024\"\n\n[workspace]\n";
        let manifest = format!("{package}\n[dependencies]\nstriate = {{ {dependency} }}\n\n{rest}");
        std::fs::write(folder.join("Cargo.toml"), manifest)?;
        std::fs::write(folder.join("src/main.rs"), main)?;
        Ok(Self(folder))
    }

    /// A file of the crate.
    pub fn path(&self, file: &str) -> PathBuf {
        self.0.join(file)
    }

    /// Cargo, with none of this checkout's configuration.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = cargo::command(subcommand, &self.path("Cargo.toml"));
        command.current_dir(&self.0).env("CARGO_TARGET_DIR", self.path("target"));
        command
    }
}

/// The dependency on this checkout.
pub fn by_path() -> String {
    format!("path = {:?}", cargo::root().join("runtime"))
}

/// The program that opens the README.
pub fn first_program() -> Result<String> {
    let readme = std::fs::read_to_string(cargo::root().join("README.md"))?;
    let block = readme.split_once("```rust").and_then(|(_, rest)| rest.split_once("```"));
    Ok(block.context("the README has no Rust")?.0.to_owned())
}

/// Runs that program with `striate` from the last commit by a git URL, from its packages, and with no default features.
pub fn run() -> Result<()> {
    let (folder, program) = (tempfile::tempdir()?, first_program()?);
    let ways = [
        ("git", format!("git = {:?}", format!("file://{}", cargo::root().display())), String::new()),
        ("package", format!("version = {:?}", version()?), unpack(&folder.path().join("registry"))?),
        ("cpu-only", format!("{}, default-features = false", by_path()), String::new()),
    ];
    for (way, dependency, patch) in ways {
        let newcomer = Crate::new(folder.path().join(way), &dependency, &patch, &program)?;
        // They share what they can of one build.
        let mut run = newcomer.cargo("run");
        run.arg("--quiet").env("CARGO_TARGET_DIR", folder.path().join("target"));
        cargo::succeed(&mut run).with_context(|| format!("with `striate = {{ {dependency} }}`"))?;
        println!("{way}: the README's program ran");
    }
    Ok(())
}

fn version() -> Result<String> {
    let packages = cargo::metadata(&cargo::own_manifest())?.packages;
    let runtime = packages.iter().find(|package| package.name.as_str() == "striate");
    Ok(runtime.context("the workspace has no `striate`")?.version.to_string())
}

/// Packages the crates and unpacks them in a folder. Gives the patch that stands them in for the registry's.
fn unpack(folder: &Path) -> Result<String> {
    std::fs::create_dir_all(folder)?;
    let mut package = cargo::command("package", &cargo::own_manifest());
    package.args(["--quiet", "--no-verify", "--allow-dirty", "--target-dir"]).arg(folder);
    cargo::succeed(package.args(PUBLISHED.iter().flat_map(|name| ["--package", name])))?;
    let (version, mut patch) = (version()?, String::from("[patch.crates-io]\n"));
    for name in PUBLISHED.into_iter().filter(|name| *name != "striate-kernels") {
        let archive = format!("package/{name}-{version}.crate");
        cargo::succeed(Command::new("tar").args(["xzf", &archive]).current_dir(folder))?;
        patch += &format!("{name} = {{ path = {:?} }}\n", folder.join(format!("{name}-{version}")));
    }
    Ok(patch)
}
