//! `STRIATE_DUMP=DIR`, which writes the code that each launch uses to files, and `STRIATE_EXPLAIN=1`, which says how the CPU runs it.

use crate::base::error;
use crate::base::lock;
use crate::simd::Cpu;
use crate::{Kernel, Result};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

static FOLDER: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("STRIATE_DUMP").filter(|folder| !folder.is_empty()).map(PathBuf::from));

static EXPLAINS: LazyLock<bool> = LazyLock::new(|| {
    std::env::var_os("STRIATE_EXPLAIN").is_some_and(|value| !value.is_empty() && value != "0")
});

/// Whether either is asked for.
#[inline]
pub(crate) fn is_on() -> bool {
    static EITHER: LazyLock<bool> = LazyLock::new(|| FOLDER.is_some() || *EXPLAINS);
    *EITHER
}

/// Writes a kernel's code. The file's name has a hash of it, since a generic kernel has many versions.
pub(crate) fn write(kernel: &Kernel, extension: &str, code: &[u8]) -> Result<()> {
    let (Some(folder), mut hasher) = (&*FOLDER, DefaultHasher::new()) else { return Ok(()) };
    code.hash(&mut hasher);
    let file = folder.join(format!("{}-{:08x}.{extension}", kernel.name(), hasher.finish() as u32));
    let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&file, code));
    written.map_err(|reason| error!(Unsupported, "STRIATE_DUMP: cannot write {}: {reason}", file.display()))
}

/// The CPU's machine code is part of the program, so this writes the IR that it stands for. It does that, or explains it, once.
pub(crate) fn write_for_cpu(kernel: &'static Kernel, cpu: Cpu) -> Result<()> {
    static WRITTEN: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    if is_on() && !lock(&WRITTEN).contains(&kernel.key()) {
        if FOLDER.is_some() {
            write(kernel, "cpu.ir", kernel.compiled(false, &[])?.function().to_string().as_bytes())?;
        }
        if *EXPLAINS {
            // A launch does not fail for want of a stderr.
            _ = std::io::stderr().write_all(kernel.explain_on(cpu).as_bytes());
        }
        lock(&WRITTEN).push(kernel.key());
    }
    Ok(())
}
