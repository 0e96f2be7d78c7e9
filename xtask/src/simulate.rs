//! Runs a command with the CUDA simulator in place of NVIDIA's driver.

use crate::cargo;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::process::Command;

pub fn run(command: &[OsString]) -> Result<()> {
    let artifacts = cargo::artifacts(
        cargo::command("build", &cargo::own_manifest()).args(["--package", "cuda-simulator"]),
    )?;
    let own = artifacts.iter().filter(|artifact| artifact.target.name == "cuda_simulator");
    let library = own.flat_map(|artifact| &artifact.filenames).find(|file| file.extension() == Some("so"));
    let (library, folder) = (library.context("the simulator needs Linux")?, tempfile::tempdir()?);
    // Programs ask for either name, and must get one copy.
    std::fs::copy(library, folder.path().join("libcuda.so"))?;
    std::fs::hard_link(folder.path().join("libcuda.so"), folder.path().join("libcuda.so.1"))?;

    let inherited = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let inherited = std::env::split_paths(&inherited).filter(|path| !path.as_os_str().is_empty());
    let path = std::env::join_paths([folder.path().to_owned()].into_iter().chain(inherited))?;
    cargo::succeed(Command::new(&command[0]).args(&command[1..]).env("LD_LIBRARY_PATH", path))
}
