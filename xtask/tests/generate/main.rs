//! `gen-ptx` and its siblings on a crate outside the workspace, and a launch of their output without Rust.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

#[cfg(unix)]
mod folder;

const LIBRARY: &str = "
use striate::prelude::*;

#[kernel]
fn twice(x: f32) -> f32 { x + x }

/// Private, and never launched.
#[kernel(block = 64, items = 2)]
fn lookup(bias: i8, table: &[f32], at: &u32, out: &mut f32) {
    *out = twice(table[*at as usize]) + bias as f32;
}

pub mod first { #[striate::kernel] pub fn clear(x: &mut u32) { *x = 0; } }
pub mod second { #[striate::kernel] pub fn clear(x: &mut u8) { *x = 0; } }
";

const PROGRAM: &str = "
fn main() {
    #[striate::kernel]
    fn größe(t: striate::Thread, out: &mut u32) { *out = (10 * t.y() + t.x()) as u32; }
    panic!(\"finding kernels runs none of the crate's code\");
}
";

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// The crate's manifest. The tests share one crate, and one build of it.
static OUTSIDE: LazyLock<String> = LazyLock::new(|| {
    outside_crate().expect("the crate can be written").join("Cargo.toml").display().to_string()
});

/// Writes the crate, in a folder that lasts between runs so that its build does too.
fn outside_crate() -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside crate");
    std::fs::create_dir_all(folder.join("src"))?;
    let striate = format!("striate = {{ path = {:?}, default-features = false }}", root().join("runtime"));
    let manifest = format!(
        "[package]\nname = \"outside\"\nedition = \"2021\"\n[dependencies]\n{striate}\n[workspace]\n"
    );
    std::fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    for (file, text) in [("Cargo.toml", manifest.as_str()), ("src/lib.rs", LIBRARY), ("src/main.rs", PROGRAM)]
    {
        std::fs::write(folder.join(file), text)?;
    }
    Ok(folder)
}

/// What xtask printed, as an error if it failed.
fn xtask(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new(env!("CARGO_BIN_EXE_xtask")).args(arguments).current_dir(folder).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

#[test]
fn every_kernel_of_another_crate_is_written_and_launches_by_its_manifest() -> Result<()> {
    let out = tempfile::tempdir()?;
    for (task, extension) in [("gen-wgsl", "wgsl"), ("gen-spirv", "spv"), ("gen-ptx", "ptx")] {
        let printed = xtask(out.path(), &[task, "--manifest-path", &OUTSIDE, "--out", task])?;
        assert!(printed.contains("wrote 4 kernels"), "{printed}");
        assert!(
            task != "gen-ptx"
                || printed.contains("skipped: ptxas")
                || printed.contains(" registers, 0 bytes of spill"),
            "{printed}"
        );
        for name in ["lookup", "clear-lib-13", "clear-lib-14", "größe"] {
            assert!(
                [extension, "json"]
                    .iter()
                    .all(|extension| out.path().join(format!("{task}/{name}.{extension}")).is_file()),
                "{name}"
            );
        }
    }

    let mut manifest: Value =
        serde_json::from_slice(&std::fs::read(out.path().join("gen-ptx/lookup.json"))?)?;
    assert!(manifest.as_object_mut().and_then(|keys| keys.shift_remove("digests")).is_some());
    let buffer = |name, role, element, writable, offset| json!({ "name": name, "role": role, "element": element, "writable": writable, "type": "u64", "offset": offset });
    let expected = json!({
        "version": 1,
        "kernel": "lookup",
        "source": { "package": "outside", "file": "src/lib.rs", "line": 9 },
        "format": "ptx",
        "code": "lookup.ptx",
        "entry": "lookup",
        "tile": { "block": 64, "items": 2 },
        "counts": "items",
        "parameters": [
            { "name": "bias", "role": "value", "type": "i32", "offset": 0 },
            buffer("table", "slice", "f32", false, 8),
            { "name": "table_len", "role": "length", "of": "table", "type": "u32", "offset": 16 },
            buffer("at", "items", "u32", false, 24),
            buffer("out", "items", "f32", true, 32),
            { "name": "count", "role": "count", "type": "u32", "offset": 40 },
            { "name": "fault", "role": "fault", "type": "u64", "offset": 48 },
        ],
        "faults": [
            { "file": "src/lib.rs", "line": 10, "cause": "index {index} is out of bounds for `table` (length {length})", "of": "table" },
        ],
        "arch": "sm_80",
    });
    assert_eq!(manifest, expected);

    if !cfg!(target_os = "linux") || Command::new("python3").arg("--version").output().is_err() {
        eprintln!("skipped: launch_ptx.py, which needs Linux and python3 here");
        return Ok(());
    }
    let script = root().join("examples/launch_ptx.py").display().to_string();
    let launch = |words: &str| {
        xtask(out.path(), &[vec!["simulate", "python3", &script], words.split(' ').collect()].concat())
    };
    assert_eq!(
        launch("gen-ptx/lookup.json bias=-1 table=5,6.5 at=1,0,1 out=0,0,0")?,
        "out = [12.0, 9.0, 12.0]\n"
    );
    assert_eq!(launch("gen-ptx/größe.json --over 3,2 out=0,0,0,0,0,0")?, "out = [0, 1, 2, 10, 11, 12]\n");
    for (words, complaint) in [
        (
            "bias=0 table=5,6 at=1,7 out=0,0",
            "src/lib.rs:10: index 7 is out of bounds for `table` (length 2), in item 1",
        ),
        ("bias=0 table=5,6 at=1,0 out=0", "2 items but `out` has 1"),
        ("bias=0", "takes bias, table, at, out"),
    ] {
        let error = launch(&format!("gen-ptx/lookup.json {words}")).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
    Ok(())
}

#[test]
fn a_mistaken_argument_names_the_choices() {
    for (arguments, words) in [
        (["gen-ptx", "--package", "kernals"], "striate-kernels"),
        (["gen-ptx", "--arch", "sm_35"], "sm_50, sm_52"),
        (["gen-wgsl", "--manifest-path", "missing/Cargo.toml"], "cannot read missing/Cargo.toml"),
    ] {
        let error = xtask(root(), &arguments).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
