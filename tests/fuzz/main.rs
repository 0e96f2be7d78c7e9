//! Runs each generated kernel on every device and on `checked`, beside plain Rust.
//!
//! A failing test is named for its seed. `STRIATE_FUZZ_SEEDS=7` builds that kernel alone, and the
//! failure gives the path of its source.

#![allow(dead_code, reason = "a batch of kernels may use only a part of the harness")]

mod block;
mod data;
mod plain;

use data::{Cells, Inputs, Outputs};
use plain::Mishaps;
use std::sync::LazyLock;
use striate::{Device, Error};
use striate_tests::{checked, devices, exact, is_finding, report_skip};

/// Opening a GPU takes longer than running a small kernel on it.
static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| devices().into_iter().chain([checked()]).collect());

/// This crate is not optimised, so each temporary of its SIMD code has a place of its own on the stack.
static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .stack_size(64 << 20)
        .build()
        .expect("two threads can be started")
});

/// What a kernel does with floats.
#[derive(Clone, Copy, PartialEq)]
enum Floats {
    None,
    /// Only what every device does as Rust does.
    Portable,
    /// Also what wgpu may do otherwise, such as to divide.
    Any,
}

/// A generated kernel. Nothing here is generic, so that each kernel adds little to the build.
struct Subject {
    source: &'static str,
    seed: u64,
    /// Each extent and `u` that it runs with. An extent is the items in a row, and the rows; or the threads in a
    /// block, and the blocks.
    cases: &'static [([usize; 2], u32)],
    floats: Floats,
    /// Whether several items may store one value in one element.
    races: bool,
    /// Whether a fault must quote the index that Rust's panic does.
    has_exact_indices: bool,
    plain: fn(&Inputs, &mut Outputs) -> Mishaps,
    launch: fn(&Device, &Inputs, &mut Outputs) -> striate::Result<()>,
    cell_size: usize,
    /// A hash of one cell, in which all NaNs are equal.
    cell_digest: fn(&mut Cells, usize) -> u32,
}

impl Subject {
    fn devices(&self) -> Vec<&'static Device> {
        let (mut exact, mut shading): (Vec<_>, Vec<_>) = DEVICES.iter().partition(|device| exact(device));
        if self.floats == Floats::Any {
            shading.clear();
        } else if let Ok(every) = std::env::var("STRIATE_FUZZ_SHADER_EVERY") {
            // A long run has them take turns, a dozen seeds at a time, since a dozen has most kinds of kernel.
            let dozen = self.seed as usize / 12;
            let every = every.parse::<usize>().expect("it is a number");
            let turn = shading.get(dozen / every % shading.len().max(1));
            shading = turn.filter(|_| dozen.is_multiple_of(every)).copied().into_iter().collect();
        }
        exact.append(&mut shading);
        exact
    }

    /// What the outputs hold before a launch.
    fn outputs(&self, extent: [usize; 2]) -> Outputs {
        // No float starts as a NaN, since Rust does not say what `min` makes of a signalling one.
        let byte: fn(u8) -> u8 = match self.floats {
            // Nor may it be tiny, since a product could then be subnormal.
            Floats::Portable => |byte| byte & 0x87 | 0x40,
            _ => |byte| if byte & 0x7c == 0x7c { byte & 7 } else { byte },
        };
        Outputs::new(Cells::new(extent[0] * extent[1], self.cell_size, byte))
    }

    /// The first element in which they differ.
    fn difference(&self, mut found: Outputs, mut expected: Outputs) -> Option<String> {
        let count = found.out.len();
        let digests = |cells: &mut Cells| Vec::from_iter((0..count).map(|i| (self.cell_digest)(cells, i)));
        let cells = ("the hash of cells", digests(&mut found.cells), digests(&mut expected.cells));
        [("out", found.out, expected.out), ("own", found.own, expected.own), cells].into_iter().find_map(
            |(name, found, expected)| {
                let i =
                    (found != expected).then(|| found.iter().zip(&expected).position(|(a, b)| a != b))??;
                Some(format!("{name}[{i}] is {:#x}, not {:#x}", found[i], expected[i]))
            },
        )
    }

    /// Whether it is a finding that a random kernel may well have.
    fn tolerates(&self, device: &Device, error: &Error) -> bool {
        let Error::Fault { cause, .. } = error else { return false };
        device.spec() == "checked" && is_finding(error) && (self.races || !cause.contains("race"))
    }
}

fn compare(subject: &Subject) {
    let cases = subject.cases.iter().flat_map(|&(extent, u)| mistakes(subject, &Inputs::new(extent, u)));
    let mistakes = POOL.install(|| Vec::from_iter(cases));
    assert!(mistakes.is_empty(), "{}\n{}", subject.source, mistakes.join("\n"));
}

/// How each device's launch differs from plain Rust.
fn mistakes(subject: &Subject, inputs: &Inputs) -> Vec<String> {
    let start = subject.outputs(inputs.extent);
    let mut expected = start.clone();
    let Mishaps { panics, indices, overflows } = (subject.plain)(inputs, &mut expected);
    let mistake_of = |device: &Device| {
        let mut found = start.clone();
        let mistake = match (subject.launch)(device, inputs, &mut found) {
            Err(Error::Unsupported { message, .. })
                if ["`f64`", "64-bit integers"].iter().any(|feature| message.contains(feature)) =>
            {
                report_skip(&format!("{}, since {message}", device.spec()));
                None
            }
            Err(ref error @ Error::Fault { item, ref cause, .. }) if panics.contains(&item) => {
                let index = indices.get(&item).filter(|_| subject.has_exact_indices && !is_finding(error));
                let other = index.filter(|index| !cause.starts_with(&format!("index {index} is")));
                other.map(|index| format!("{error}, where Rust's index is {index}"))
            }
            Err(Error::Fault { item, cause, .. })
                if overflows.contains(&item) && cause.starts_with("a `usize` overflows") =>
            {
                None
            }
            Err(error) if !subject.tolerates(device, &error) => {
                Some(format!("{error}, where Rust does not panic"))
            }
            // After a finding, `checked` goes on as the other devices do, but does not report a fault.
            Err(_) if !panics.is_empty() || !overflows.is_empty() => None,
            Ok(()) if !panics.is_empty() => Some(format!("no fault, but item {} panics", panics[0])),
            _ => subject.difference(found, expected.clone()),
        };
        mistake.map(|mistake| {
            format!("on {} over {:?} with u = {}: {mistake}", device.spec(), inputs.extent, inputs.u)
        })
    };
    subject.devices().into_iter().filter_map(mistake_of).collect()
}

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all, reason = "the code is random")]
mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels/all.rs"));
}
