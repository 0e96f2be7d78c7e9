//! Runs tests again in a new process, since the drivers, the environment and the limits belong to a whole one.

use crate::Outcome;
use std::process::Command;

/// The variable that tells a child which test it was started for.
const ALONE: &str = "STRIATE_TEST_ALONE";

/// Whether the tests that `filters` select passed, and what they printed.
fn outcome(command: &mut Command, filters: &[&str]) -> Outcome<(bool, String)> {
    if let ["--exact", name] = filters {
        command.env(ALONE, name);
    }
    let output = command.args(filters).output()?;
    Ok((output.status.success(), String::from_utf8([output.stdout, output.stderr].concat())?))
}

/// Runs `case` if this is a child. If not, has `start` run this test alone in one, given the arguments for that.
fn as_child(
    start: impl FnOnce(&[&str]) -> Outcome<(bool, String)>,
    case: impl FnOnce() -> Outcome,
) -> Outcome {
    let this = std::thread::current();
    let name = this.name().ok_or("a test has a name")?;
    if std::env::var_os(ALONE).is_some_and(|alone| alone == name) {
        return case();
    }
    let (passed, output) = start(&["--exact", name])?;
    assert!(passed && output.contains(" 1 passed"), "{output}");
    output.lines().filter_map(|line| Some(line.split_once("skipped: ")?.1)).for_each(crate::report_skip);
    Ok(())
}

/// Runs the tests that `filters` select on the CUDA simulator, and gives whether they passed and what they printed.
pub fn simulate(settings: &[(&str, &str)], filters: &[&str]) -> Outcome<(bool, String)> {
    let program = std::env::current_exe()?;
    let folder = tempfile::tempdir()?;
    std::fs::copy(program.with_file_name("libcuda_simulator.so"), folder.path().join("libcuda.so"))?;
    std::fs::hard_link(folder.path().join("libcuda.so"), folder.path().join("libnccl.so.2"))?;
    let mut child = Command::new(program);
    child
        .env("LD_LIBRARY_PATH", folder.path())
        .env("STRIATE_TEST_DEVICES", "cuda")
        .env("STRIATE_TEST_CHECKED", "0")
        .env_remove("STRIATE_DEVICE");
    outcome(
        child.envs(settings.iter().map(|(name, value)| (format!("CUDA_SIMULATOR_{name}"), value))),
        filters,
    )
}

/// Runs the tests that `filters` select with some variables set, and gives whether they passed and what they printed.
pub fn again_with(variables: &[(&str, &str)], filters: &[&str]) -> Outcome<(bool, String)> {
    outcome(Command::new(std::env::current_exe()?).envs(variables.iter().copied()), filters)
}

/// Runs `case` in a new process, on a CUDA simulator with these settings.
pub fn scenario(settings: &[(&str, &str)], case: impl FnOnce() -> Outcome) -> Outcome {
    as_child(|filters| simulate(settings, filters), case)
}

/// Runs `case` in a new process, after a line of shell such as `export NAME=value`.
pub fn after(prelude: &str, case: impl FnOnce() -> Outcome) -> Outcome {
    let mut child = Command::new("sh");
    child.arg("-c").arg(format!("{prelude} && exec \"$0\" \"$@\"")).arg(std::env::current_exe()?);
    as_child(|filters| outcome(&mut child, filters), case)
}
