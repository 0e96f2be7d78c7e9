//! What the tasks do to a folder that is not empty. A stand-in takes the place of each validator.

use super::OUTSIDE;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const TASKS: [(&str, &str); 3] = [("gen-ptx", "ptx"), ("gen-wgsl", "wgsl"), ("gen-spirv", "spv")];

/// The bytes of each file, or the target of each link, by name.
type Contents = BTreeMap<String, Vec<u8>>;

struct Folder(TempDir);

impl Folder {
    /// With one run's output in it.
    fn after(task: &str) -> Result<Self> {
        let folder = Self(tempfile::tempdir()?);
        fs::create_dir(folder.0.path().join("bin"))?;
        for name in ["ptxas", "tint", "spirv-val"] {
            let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stand-ins/validator");
            symlink(stand_in, folder.0.path().join("bin").join(name))?;
        }
        folder.run(task, "").map(|()| folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("out").join(name)
    }

    /// The validator refuses the file that `refused` names.
    fn run(&self, task: &str, refused: &str) -> Result<()> {
        let output = Command::new(env!("CARGO_BIN_EXE_xtask"))
            .args([task, "--require-validator", "--manifest-path", &OUTSIDE, "--out"])
            .arg(self.path(""))
            .env("PATH", format!("{}/bin:{}", self.0.path().display(), std::env::var("PATH")?))
            .env("REFUSED", refused)
            .output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    fn contents(&self) -> Result<Contents> {
        let read = |entry: std::io::Result<fs::DirEntry>| {
            let entry = entry?;
            let target =
                fs::read_link(entry.path()).map(|target| target.into_os_string().into_encoded_bytes());
            Ok((entry.file_name().display().to_string(), target.or_else(|_| fs::read(entry.path()))?))
        };
        fs::read_dir(self.path(""))?.map(read).collect()
    }

    /// Rewrites the manifest of `lookup` with no digests, as that of a kernel with this name, and copies its code.
    fn write_without_digests(&self, name: &str, extension: &str) -> Result<()> {
        let mut manifest: Value = serde_json::from_slice(&fs::read(self.path("lookup.json"))?)?;
        manifest.as_object_mut().map(|keys| keys.shift_remove("digests"));
        manifest["code"] = format!("{name}.{extension}").into();
        fs::write(self.path(&format!("{name}.json")), format!("{manifest:#}\n"))?;
        let code = fs::read(self.path(&format!("lookup.{extension}")))?;
        Ok(fs::write(self.path(&format!("{name}.{extension}")), code)?)
    }

    /// The run must fail, say these things, and change nothing.
    fn assert_refuses(&self, task: &str, refused: &str, words: &[&str]) -> Result<()> {
        let before = self.contents()?;
        let error = self.run(task, refused).unwrap_err().to_string();
        assert!(words.iter().chain(&["nothing was written"]).all(|word| error.contains(word)), "{error}");
        assert_eq!(self.contents()?, before);
        Ok(())
    }
}

#[test]
fn stale_files_go_and_the_users_stay() -> Result<()> {
    for (task, extension) in TASKS {
        let folder = Folder::after(task)?;
        let code = |name: &str| folder.path(&format!("{name}.{extension}"));
        fs::write(folder.path("settings.json"), r#"{ "version": 1, "code": "settings.ptx" }"#)?;
        fs::write(code("settings"), "mine")?;
        fs::copy(folder.path("lookup.json"), folder.path("backup.json"))?;
        fs::copy(code("lookup"), code("backup"))?;
        folder.write_without_digests("rewritten", extension)?;
        fs::write(code("rewritten"), "mine")?;
        let expected = folder.contents()?;

        folder.write_without_digests("renamed", extension)?;
        folder.write_without_digests("lookup", extension)?;
        fs::remove_file(code("größe"))?;
        folder.run(task, "")?;
        assert_eq!(folder.contents()?, expected);
    }
    Ok(())
}

#[test]
fn a_refused_kernel_changes_nothing() -> Result<()> {
    for (task, extension) in TASKS {
        let (folder, refused) = (Folder::after(task)?, format!("größe.{extension}"));
        folder.write_without_digests("renamed", extension)?;
        fs::remove_file(folder.path(&refused))?;
        folder.assert_refuses(task, &refused, &[&refused, "1 of 4 kernels did not pass"])?;
    }
    Ok(())
}

#[test]
fn what_the_task_did_not_write_is_never_replaced() -> Result<()> {
    let folder = Folder::after("gen-ptx")?;
    let edit = |name: &str, from: &str, to: &str| {
        fs::write(folder.path(name), fs::read_to_string(folder.path(name))?.replace(from, to))
    };
    folder.assert_refuses("gen-wgsl", "", &["gen-wgsl did not write", "`lookup.json`"])?;
    edit("lookup.ptx", "\n", "\r\n")?;
    edit("lookup.json", "\n", "\r\n")?;
    folder.run("gen-ptx", "")?;

    folder.write_without_digests("renamed", "ptx")?;
    edit("lookup.ptx", "sm_80", "sm_90")?;
    edit("größe.json", "\"line\"", "\"note\": \"mine\", \"line\"")?;
    fs::write(folder.path("clear-lib-13.json"), "{}")?;
    fs::remove_file(folder.path("clear-lib-14.ptx"))?;
    symlink("../nowhere", folder.path("clear-lib-14.ptx"))?;
    let named =
        ["`lookup.ptx`", "`größe.json`", "`clear-lib-13.json`", "`clear-lib-13.ptx`", "`clear-lib-14.ptx`"];
    folder.assert_refuses("gen-ptx", "", &named)
}
