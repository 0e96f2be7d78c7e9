//! Runs the benchmark's slowest rows on `cuda` under Nsight Compute, which says what limits each kernel.

use crate::deadline::Deadline;
use crate::devices::Device;
use crate::kit::Kit;
use crate::table::Row;

const ROWS: usize = 3;

const SECTIONS: [&str; 5] =
    ["SpeedOfLight", "LaunchStats", "Occupancy", "MemoryWorkloadAnalysis", "WarpStateStats"];

pub fn run(kit: &mut Kit, cuda: &Device, rows: &[Row], deadline: Deadline) {
    let Some(ncu) = kit.machine.tool("ncu") else { return kit.report.omit("ncu, which was not found") };
    // The copy is the driver's, and has no kernel.
    let mut slowest = Vec::from_iter(rows.iter().filter(|row| row.spec == cuda.spec && row.case != "copy"));
    let standing = |row: &Row| row.standing(rows).unwrap_or(f64::INFINITY);
    slowest.sort_by(|a, b| standing(a).total_cmp(&standing(b)));
    slowest.truncate(ROWS);
    for (row, deadline) in deadline.turns(&slowest) {
        let title = format!("ncu on {}", row.case);
        kit.report.heading(&title);
        let mut command = cuda.command(&ncu);
        // By default it would lock the GPU's clocks, which on a borrowed machine are not ours to set.
        command.args(["--clock-control", "none", "--launch-count", "6"]);
        command.args(SECTIONS.iter().flat_map(|section| ["--section", section]));
        command.arg(kit.program("benchmark")).args(["once", &cuda.spec, &row.case, &row.len.to_string()]);
        let ending = kit.run(command, deadline).ending;
        if !ending.is_success() {
            kit.report.omit(format_args!("{title}, which {ending}"));
        }
    }
}
