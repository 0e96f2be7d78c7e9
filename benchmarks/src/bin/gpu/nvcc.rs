//! Compiles and runs the CUDA C and CUB side.

use anyhow::{Context, Result, bail, ensure};
use std::process::{Command, Stdio};

const SOURCE: &str = include_str!("../../../peers/kernels.cu");

/// One peer's result for one kernel.
pub struct Timing {
    pub kernel: String,
    pub peer: String,
    pub seconds: f64,
    /// As a row's.
    pub checksum: u64,
}

/// The peers' timings on the first GPU; none if there is no `nvcc`.
pub fn timings(len: usize) -> Result<Vec<Timing>> {
    if Command::new("nvcc").arg("--version").output().is_err() {
        println!("skipped: CUDA C and CUB, since nvcc is not on the PATH");
        return Ok(Vec::new());
    }
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("kernels.cu"), SOURCE)?;
    let flags = ["-O3", "-std=c++17", "-arch=native", "-fmad=false", "kernels.cu", "-o", "kernels"];
    ensure!(Command::new("nvcc").args(flags).current_dir(&folder).status()?.success(), "nvcc failed");
    let output =
        Command::new(folder.path().join("kernels")).arg(len.to_string()).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the CUDA C program failed");
    let parse = |line: &str| {
        let [kernel, peer, seconds, checksum] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("it has no four fields")
        };
        Ok(Timing {
            kernel: kernel.into(),
            peer: peer.into(),
            seconds: seconds.parse()?,
            checksum: checksum.parse()?,
        })
    };
    String::from_utf8(output.stdout)?
        .lines()
        .map(|line| parse(line).with_context(|| format!("the CUDA C program wrote `{line}`")))
        .collect()
}
