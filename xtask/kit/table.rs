//! The benchmark's results, and their table.

use crate::devices::Device;
use crate::kit::Outcome;
use crate::report::Report;

/// Striate's result in one case on one device.
pub struct Row {
    pub spec: String,
    pub case: String,
    /// The elements in a buffer.
    pub len: usize,
    pub peers: Vec<PeerTiming>,
    seconds: f64,
    checksum: u64,
    /// What a launch moves, or zero if something else limits it.
    bytes: f64,
    /// Likewise its floating-point operations.
    operations: f64,
}

pub struct PeerTiming {
    pub peer: String,
    seconds: f64,
    checksum: u64,
}

impl PeerTiming {
    pub fn read_all(outcome: &Outcome) -> Vec<Self> {
        let read = |fields: Vec<&str>| {
            let [peer, seconds, checksum] = fields[..] else { return None };
            Some(Self { peer: peer.into(), seconds: seconds.parse().ok()?, checksum: checksum.parse().ok()? })
        };
        outcome.records("@peer").filter_map(read).collect()
    }
}

impl Row {
    pub fn read(device: &Device, case: &str, outcome: &Outcome) -> Option<Self> {
        let [seconds, checksum, len, bytes, operations] = outcome.records("@row").next()?[..] else {
            return None;
        };
        Some(Self {
            spec: device.spec.clone(),
            case: case.into(),
            len: len.parse().ok()?,
            peers: PeerTiming::read_all(outcome),
            seconds: seconds.parse().ok()?,
            checksum: checksum.parse().ok()?,
            bytes: bytes.parse().ok()?,
            operations: operations.parse().ok()?,
        })
    }

    pub fn agrees_with(&self, timing: &PeerTiming) -> bool {
        self.checksum == timing.checksum
    }

    /// Its bandwidth over that of the copy on the same device.
    fn share_of_copy(&self, rows: &[Self]) -> Option<f64> {
        let copy = rows.iter().chain([self]).find(|row| row.spec == self.spec && row.case == "copy")?;
        (self.bytes > 0.0).then(|| (self.bytes / self.seconds) / (copy.bytes / copy.seconds))
    }

    /// Its speed over that of its quickest peer, or with no peer its share of the copy's bandwidth.
    pub fn standing(&self, rows: &[Self]) -> Option<f64> {
        let quickest = self.peers.iter().map(|timing| timing.seconds).reduce(f64::min);
        quickest.map(|seconds| seconds / self.seconds).or_else(|| self.share_of_copy(rows))
    }

    /// Such as `0.97x CUB`.
    pub fn against(&self, timing: &PeerTiming) -> String {
        let remark = if self.agrees_with(timing) { "" } else { " (whose result differs)" };
        format!("{:.2}x {}{remark}", timing.seconds / self.seconds, timing.peer)
    }

    pub fn line(&self, rows: &[Self]) -> String {
        let rate = [(self.bytes, "GB/s"), (self.operations, "GFLOP/s")].into_iter().find(|work| work.0 > 0.0);
        let rate = rate.map(|(work, unit)| format!("{:.1} {unit}", work / self.seconds / 1e9));
        let share = self.share_of_copy(rows).map(|share| format!("{:.0}%", 100.0 * share));
        let line = format!(
            "{:<16}{:>8}{:>12.2}{:>17}{:>9}  {}",
            self.case,
            format!("2^{}", self.len.max(1).ilog2()),
            self.seconds * 1e6,
            rate.unwrap_or_default(),
            share.unwrap_or_default(),
            Vec::from_iter(self.peers.iter().map(|timing| self.against(timing))).join(", ")
        );
        line.trim_end().to_owned()
    }
}

pub fn print_header(report: &mut Report, device: &Device) {
    let remark = if device.is_gpu { "" } else { ". It is no GPU: these times say nothing about speed" };
    report.say(format_args!("{}: {}{remark}", device.spec, device.name));
    report.say(format_args!(
        "{:<16}{:>8}{:>12}{:>17}{:>9}  speed against peers",
        "case", "length", "µs", "rate", "of copy"
    ));
}

pub fn print(report: &mut Report, devices: &[Device], rows: &[Row]) {
    for device in devices.iter().filter(|device| rows.iter().any(|row| row.spec == device.spec)) {
        report.heading(format_args!("results on {}", device.spec));
        print_header(report, device);
        rows.iter().filter(|row| row.spec == device.spec).for_each(|row| report.say(row.line(rows)));
    }
}
