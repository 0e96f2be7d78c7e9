//! What the machine is, and where it keeps NVIDIA's programs and libraries.

use crate::deadline::Deadline;
use crate::kit::Kit;
use std::env::{consts::ARCH, split_paths, var_os};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Machine {
    root: PathBuf,
}

impl Machine {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn path(&self, from_root: &str) -> PathBuf {
        self.root.join(from_root)
    }

    /// The folders of CUDA toolkits.
    pub fn toolkits(&self) -> Vec<PathBuf> {
        let named = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(var_os).map(PathBuf::from);
        named.chain(starting_with(&self.path("usr/local"), "cuda")).chain([self.path("opt/cuda")]).collect()
    }

    /// A program on the `PATH`, or where NVIDIA's installers put it.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        let path = var_os("PATH").unwrap_or_default();
        let folders = split_paths(&path)
            .chain(self.toolkits().into_iter().map(|toolkit| toolkit.join("bin")))
            .chain([self.path("usr/local/nvidia/bin")])
            .chain(starting_with(&self.path("opt/nvidia/nsight-compute"), "").into_iter().rev());
        folders.map(|folder| folder.join(name)).find(|program| program.is_file())
    }

    /// The files of a library of NVIDIA's driver, with any version. Containers often keep them off the library path.
    pub fn driver_files(&self, library: &str) -> Vec<PathBuf> {
        let multiarch = format!("usr/lib/{ARCH}-linux-gnu");
        let usual = [
            "usr/local/nvidia/lib64",
            "usr/local/nvidia/lib",
            &multiarch,
            &format!("{multiarch}/nvidia/current"),
            "usr/lib64",
            "usr/lib",
        ];
        let folders = library_path().into_iter().chain(usual.map(|folder| self.path(folder)));
        folders.flat_map(|folder| starting_with(&folder, library)).filter(|file| file.is_file()).collect()
    }
}

/// The folders of `LD_LIBRARY_PATH`.
pub fn library_path() -> Vec<PathBuf> {
    split_paths(&var_os("LD_LIBRARY_PATH").unwrap_or_default())
        .filter(|path| !path.as_os_str().is_empty())
        .collect()
}

/// The entries of a folder whose names start so, in order.
pub fn starting_with(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let matching = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut paths = Vec::from_iter(matching.map(|entry| entry.path()));
    paths.sort();
    paths
}

/// Reports the system and its GPUs, and gives whether `nvidia-smi` lists one.
pub fn describe(kit: &mut Kit, deadline: Deadline) -> bool {
    kit.report.heading("machine");
    for words in [["date", "-u"], ["uname", "-srm"]] {
        let mut command = Command::new(words[0]);
        command.arg(words[1]);
        kit.run(command, deadline);
    }
    let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    processors
        .lines()
        .find(|line| line.starts_with("model name"))
        .into_iter()
        .for_each(|line| kit.report.say(line));
    let Some(program) = kit.machine.tool("nvidia-smi") else { return false };
    let mut command = Command::new(program);
    command.args(["--query-gpu=name,driver_version,memory.total", "--format=csv,noheader"]);
    let outcome = kit.run(command, deadline.at_most(15));
    // It hangs only where there is a GPU to wait for.
    outcome.ending.is_violent() || outcome.ending.is_success() && !outcome.lines.is_empty()
}
