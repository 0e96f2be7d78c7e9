//! Runs the suites on the CPU under valgrind's memcheck.

use crate::cargo;
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::process::Command;

/// A vector load that is partly outside its allocation is an error too, though valgrind allows it by default.
const RUNNER: &str = "valgrind --quiet --error-exitcode=1 --partial-loads-ok=no --fair-sched=yes --leak-check=full \
                      --show-leak-kinds=definite --errors-for-leak-kinds=definite";

/// The tests that open other devices than they are told to. What those drivers do is not ours to check.
const SKIPPED: [&str; 5] = ["it_opens_by_name_only", "simulated::", "devices::", "dump::", "failures::"];

pub fn run(arguments: &[OsString]) -> Result<()> {
    ensure!(Command::new("valgrind").arg("--version").output().is_ok(), "valgrind is not on the PATH");
    let mut test = cargo::command("test", &cargo::own_manifest());
    test.args(cargo::suites()).args(["--no-fail-fast", "--"]);
    test.args(SKIPPED.iter().flat_map(|name| ["--skip", name])).args(arguments);
    // valgrind has no AVX-512.
    test.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER", RUNNER).env("STRIATE_TEST_DEVICES", "cpu:avx2");
    cargo::succeed(&mut test)
}
