//! Runs each case of the benchmark in a process of its own, and reports its row at once.

use crate::Options;
use crate::deadline::Deadline;
use crate::devices::Device;
use crate::kit::Kit;
use crate::process::Ending;
use crate::table::{self, Row};
use std::collections::BTreeSet;

const SECONDS_FOR_A_CASE: u32 = 60;

pub fn run(kit: &mut Kit, devices: &[Device], options: &Options, deadline: Deadline) -> Vec<Row> {
    let devices = Vec::from_iter(devices.iter().filter(|device| !device.spec.starts_with("cpu")));
    let all = BTreeSet::from_iter(devices.iter().flat_map(|device| device.cases.clone()));
    if let Some(unknown) = options.cases.iter().find(|&case| !all.is_empty() && !all.contains(case)) {
        kit.report.fail(format_args!(
            "no device has the case `{unknown}`; the choices are {}",
            Vec::from_iter(all).join(", ")
        ));
    }
    let mut rows = Vec::new();
    for (device, deadline) in deadline.turns(&devices) {
        kit.report.heading(format_args!("benchmark on {}", device.spec));
        table::print_header(&mut kit.report, device);
        let len = if device.is_gpu { options.length } else { options.emulated_length };
        let is_wanted = |case: &&String| options.cases.is_empty() || options.cases.contains(case);
        for (case, deadline) in deadline.turns(&Vec::from_iter(device.cases.iter().filter(is_wanted))) {
            let mut command = device.command(kit.program("benchmark"));
            command.args(["time", &device.spec, case, &len.to_string()]);
            let outcome = kit.run(command, deadline.at_most(SECONDS_FOR_A_CASE));
            let row = Row::read(device, case, &outcome);
            let has_row = row.is_some();
            if let Some(row) = row {
                kit.report.tested(device);
                kit.report.say(row.line(&rows));
                rows.push(row);
            }
            let what = format!("the case {case} on {}", device.spec);
            match outcome.ending {
                ending if ending.is_success() && has_row => {}
                ending if ending.is_success() => kit.report.fail(format_args!("{what} gave no result")),
                Ending::NoTime => kit.report.omit(format_args!("{what}, for lack of time")),
                ending => kit.report.fail(format_args!("{what} {ending}")),
            }
        }
    }
    rows
}
