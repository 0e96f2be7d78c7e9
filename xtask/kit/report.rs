//! All that the run says, to the terminal and to `report.txt` at once, and its verdict.

use crate::devices::Device;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

/// How many failures, and how many omissions, the summary repeats.
const MOST_REPEATED: usize = 25;

pub struct Report {
    file: File,
    began: Instant,
    failures: Vec<String>,
    omissions: Vec<String>,
    /// The devices on which a test or a case has given a result.
    gpus: BTreeSet<String>,
    others: BTreeSet<String>,
}

impl Report {
    pub fn create(folder: &Path) -> Result<Self> {
        let path = folder.join("report.txt");
        let file = std::fs::create_dir_all(folder)
            .and_then(|()| File::create(&path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        let (failures, omissions, gpus, others) = Default::default();
        Ok(Self { file, began: Instant::now(), failures, omissions, gpus, others })
    }

    /// Nothing is buffered, and a closed terminal or a full disk does not keep the other from getting it.
    pub fn say(&mut self, line: impl Display) {
        let line = format!("{line}\n");
        _ = self.file.write_all(line.as_bytes());
        _ = std::io::stdout().write_all(line.as_bytes());
    }

    pub fn heading(&mut self, title: impl Display) {
        self.say(format_args!("\n== {title} (at {} s)", self.began.elapsed().as_secs()));
    }

    /// Something that fails the run.
    pub fn fail(&mut self, what: impl Display) {
        self.say(format_args!("failed: {what}"));
        self.failures.push(format!("failed: {what}"));
    }

    /// Something that was not checked or measured, through no fault of Striate's.
    pub fn omit(&mut self, what: impl Display) {
        self.say(format_args!("skipped: {what}"));
        self.omissions.push(format!("skipped: {what}"));
    }

    pub fn tested(&mut self, device: &Device) {
        let tested = if device.is_gpu { &mut self.gpus } else { &mut self.others };
        tested.insert(device.spec.clone());
    }

    /// Prints the summary, whose last line is the verdict, and gives whether the run is a success.
    pub fn conclude(mut self, requires_gpu: bool) -> bool {
        if crate::deadline::is_interrupted() {
            self.failures.insert(0, "failed: the run was interrupted".into());
        }
        self.heading("summary");
        for lines in [self.omissions.clone(), self.failures.clone()] {
            lines.iter().take(MOST_REPEATED).for_each(|line| self.say(line));
            if lines.len() > MOST_REPEATED {
                self.say(format_args!("and {} more, above", lines.len() - MOST_REPEATED));
            }
        }
        let [gpus, others] = [&self.gpus, &self.others].map(|specs| Vec::from_iter(specs.clone()).join(", "));
        let (is_success, verdict) = match (self.failures.is_empty(), gpus.is_empty()) {
            (true, false) => (true, format!("passed on {gpus}")),
            (false, false) => (false, format!("FAILED, having tested {gpus}")),
            (_, true) if requires_gpu => (false, "FAILED: no GPU was tested, and one was required".into()),
            (false, true) => (false, "FAILED, and no GPU was tested".into()),
            (true, true) if others.is_empty() => (true, "no GPU was tested".into()),
            (true, true) => (true, format!("no GPU was tested; nothing failed on {others}")),
        };
        self.say(verdict);
        is_success
    }
}
