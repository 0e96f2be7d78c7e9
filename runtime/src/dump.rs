//! `STRIATE_DUMP=DIR`: the code that each launch uses, as files.

use crate::error::error;
use crate::fault::lock;
use crate::{Kernel, Result};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

static FOLDER: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("STRIATE_DUMP").filter(|folder| !folder.is_empty()).map(PathBuf::from));

#[inline]
pub(crate) fn is_on() -> bool {
    FOLDER.is_some()
}

/// Writes a kernel's code. The file's name has a hash of it, since a generic kernel has many versions.
pub(crate) fn write(kernel: &Kernel, extension: &str, code: &[u8]) -> Result<()> {
    let (Some(folder), mut hasher) = (&*FOLDER, DefaultHasher::new()) else { return Ok(()) };
    code.hash(&mut hasher);
    let file = folder.join(format!("{}-{:08x}.{extension}", kernel.name(), hasher.finish() as u32));
    let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&file, code));
    written.map_err(|reason| error!(Unsupported, "STRIATE_DUMP: cannot write {}: {reason}", file.display()))
}

/// The CPU's machine code is part of the program, so this writes the IR that it stands for, once.
pub(crate) fn write_for_cpu(kernel: &'static Kernel) -> Result<()> {
    static WRITTEN: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    if is_on() && !lock(&WRITTEN).contains(&kernel.key()) {
        write(kernel, "cpu.ir", kernel.compiled(false)?.function().to_string().as_bytes())?;
        lock(&WRITTEN).push(kernel.key());
    }
    Ok(())
}
