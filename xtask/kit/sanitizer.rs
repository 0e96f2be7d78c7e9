//! Runs the suites on `cuda` under NVIDIA's compute-sanitizer.

use crate::deadline::Deadline;
use crate::devices::Device;
use crate::kit::Kit;
use crate::process::Ending;
use crate::suites::SELECTION;

/// The suite with barriers and shared memory.
const BLOCKS: &str = "blocks";

/// What starts each of the sanitizer's own lines.
const MARK: &str = "=========";

const OPTIONS: [[&str; 2]; 7] = [
    ["--error-exitcode", "86"],
    // The time limit is ours.
    ["--launch-timeout", "0"],
    // Tests ask the driver for too much on purpose, and the processes that they start have limits on their memory.
    ["--report-api-errors", "no"],
    ["--target-processes", "application-only"],
    // The programs have no symbols to show.
    ["--show-backtrace", "device"],
    ["--print-limit", "10"],
    // Without it, an access just past one allocation may be inside the next.
    ["--padding", "64"],
];

pub fn run(kit: &mut Kit, cuda: &Device, deadline: Deadline) {
    let Some(sanitizer) = kit.machine.tool("compute-sanitizer") else {
        return kit.report.omit("compute-sanitizer, which was not found");
    };
    let mut checks = Vec::from_iter(kit.suites.iter().map(|suite| ("memcheck", suite.clone())));
    if kit.suites.iter().any(|suite| suite == BLOCKS) {
        checks.extend(["synccheck", "racecheck"].map(|tool| (tool, BLOCKS.into())));
    }
    for ((tool, suite), deadline) in deadline.turns(&checks) {
        let title = format!("compute-sanitizer's {tool} of {suite}");
        kit.report.heading(&title);
        let mut command = cuda.command(&sanitizer);
        let options = OPTIONS.iter().filter(|[name, _]| *tool == "memcheck" || *name != "--padding");
        command.args(["--tool", tool]).args(options.flatten()).arg(kit.program(suite)).args(SELECTION);
        // Some of these tests race on purpose.
        command.args((*tool == "racecheck").then_some(["--skip", "mistakes::"]).into_iter().flatten());
        let is_pass = |line: &str| line.starts_with("test ") && line.ends_with(" ... ok");
        let outcome = kit.run_showing(command, deadline, |line| !is_pass(line));
        let passes = outcome.lines.iter().filter(|line| is_pass(line)).count();
        let says = |words: &str| outcome.lines.iter().any(|line| line.contains(MARK) && line.contains(words));
        if says("Device not supported") {
            return kit
                .report
                .omit("compute-sanitizer, which does not support this GPU or this kind of machine");
        }
        if passes > 0 {
            kit.report.tested(cuda);
        }
        // Every finding says where it is `at`. A run that is stopped has no exit status to tell of them.
        match outcome.ending {
            ending if ending.is_success() => {}
            _ if says(" at ") => kit.report.fail(format_args!("{title} found errors")),
            ending @ Ending::Exited(_) if passes > 0 => kit.report.fail(format_args!("{title} {ending}")),
            ending => kit.report.omit(format_args!("{title} beyond {passes} tests, since it {ending}")),
        }
    }
}
