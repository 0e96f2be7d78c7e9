//! Runs each generated kernel on every device and on `checked`, beside the plain function.
//!
//! A failing test is named for its seed. `STRIATE_FUZZ_SEEDS=7` builds that kernel alone, and the
//! failure gives the path of its source.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{LazyLock, Once};
use striate::{Device, Element, Error};
use striate_tests::{checked, devices, exact, is_finding, random, report_skip};

/// Rows long enough for a full tile at every level, and a ragged one.
const EXTENT: [usize; 2] = [150, 3];
const COUNT: usize = EXTENT[0] * EXTENT[1];

/// Opening a GPU takes longer than running a small kernel on it.
static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| devices().into_iter().chain([checked()]).collect());

/// A generated kernel. Nothing here is generic, so that each kernel adds little to the build.
struct Subject {
    source: &'static str,
    /// With floats, only the devices that promise Rust's bits are compared.
    has_floats: bool,
    /// Whether several items may store one value in one element.
    races: bool,
    plain: fn(usize, &Inputs, &mut Outputs),
    launch: fn(&Device, &Inputs, &mut Outputs) -> striate::Result<()>,
    cell_size: usize,
    /// A hash of one cell, in which all NaNs are equal.
    cell_digest: fn(&mut Cells, usize) -> u32,
}

struct Inputs {
    u: u32,
    table: Vec<u32>,
    a: Vec<u32>,
    b: Vec<i32>,
}

#[derive(Clone)]
struct Outputs {
    own: Vec<u32>,
    out: Vec<u32>,
    cells: Cells,
}

/// Memory for `COUNT` elements of a type that the kernel chooses.
#[derive(Clone)]
struct Cells(Vec<u64>);

impl Cells {
    /// No float in it starts as a NaN, since Rust does not say what `min` makes of a signalling one.
    fn new(size: usize) -> Self {
        let byte = |x: u32| if x & 0x7c == 0x7c { x as u8 & 7 } else { x as u8 };
        let bytes = Vec::from_iter(random((COUNT * size).next_multiple_of(8), 4).into_iter().map(byte));
        Self(bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect())
    }

    fn view<T: Element>(&mut self) -> &mut [T] {
        assert!(COUNT * size_of::<T>() <= size_of_val(&self.0[..]) && align_of::<T>() <= align_of::<u64>());
        // SAFETY: the memory is large enough and aligned. An element is made of numbers with no padding,
        // so it and `u64` accept each other's bytes.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), COUNT) }
    }
}

/// Numbers of which some are equal in all lanes, some small, some extreme and the rest anything.
fn varied(len: usize, seed: u64) -> Vec<u32> {
    let edges = [0, 1, u32::MAX, 1 << 31, (1 << 31) - 1, 32, 255];
    let vary = |(i, x): (usize, u32)| match i / 75 {
        0 => seed as u32,
        1 | 2 => x % 12,
        3 => edges[x as usize % edges.len()],
        _ => x,
    };
    random(len, seed).into_iter().enumerate().map(vary).collect()
}

/// Runs the plain function on every item, and gives those that panic.
fn run_plain(subject: &Subject, inputs: &Inputs, outputs: &mut Outputs) -> Vec<usize> {
    thread_local!(static EXPECTING: Cell<bool> = const { Cell::new(false) });
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !EXPECTING.get() {
                report(panic);
            }
        }));
    });
    EXPECTING.set(true);
    let panics =
        |i: &usize| panic::catch_unwind(AssertUnwindSafe(|| (subject.plain)(*i, inputs, outputs))).is_err();
    let panicking = (0..COUNT).filter(panics).collect();
    EXPECTING.set(false);
    panicking
}

/// The first element in which they differ.
fn difference(subject: &Subject, mut found: Outputs, mut expected: Outputs) -> Option<String> {
    let digests = |cells: &mut Cells| Vec::from_iter((0..COUNT).map(|i| (subject.cell_digest)(cells, i)));
    let cells = ("the hash of cells", digests(&mut found.cells), digests(&mut expected.cells));
    [("out", found.out, expected.out), ("own", found.own, expected.own), cells].into_iter().find_map(
        |(name, found, expected)| {
            let i = found.iter().zip(&expected).position(|(found, expected)| found != expected)?;
            Some(format!("{name}[{i}] is {:#x}, not {:#x}", found[i], expected[i]))
        },
    )
}

/// This crate is not optimised, so each temporary of its SIMD code has a place of its own on the stack.
fn compare(subject: &Subject) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(64 << 20).build();
    pool.expect("two threads can be started").install(|| compare_here(subject));
}

fn compare_here(subject: &Subject) {
    let mut mistakes = Vec::new();
    for u in [3, 70] {
        let b = varied(COUNT, 1).into_iter().map(|x| x as i32).collect();
        let mut table = varied(COUNT + 5, 9);
        table.reverse();
        let inputs = Inputs { u, table, a: varied(COUNT, u.into()), b };
        let cells = Cells::new(subject.cell_size);
        let start = Outputs { own: random(7 * COUNT + 5, 2), out: random(COUNT, 3), cells };
        let mut expected = start.clone();
        let panics = run_plain(subject, &inputs, &mut expected);
        for device in DEVICES.iter().filter(|device| !subject.has_floats || exact(device)) {
            let mut found = start.clone();
            let outcome = (subject.launch)(device, &inputs, &mut found);
            let is_tolerated = |error: &Error| {
                let Error::Fault { cause, .. } = error else { return false };
                device.spec() == "checked" && is_finding(error) && (subject.races || !cause.contains("race"))
            };
            let mistake = match outcome {
                Err(Error::Unsupported { message, .. })
                    if ["`f64`", "64-bit integers"].iter().any(|feature| message.contains(feature)) =>
                {
                    report_skip(&format!("{}, since {message}", device.spec()));
                    None
                }
                Err(Error::Fault { item, .. }) if panics.contains(&item) => None,
                Err(error) if !is_tolerated(&error) => Some(format!("{error}, where Rust does not panic")),
                // After a finding, `checked` goes on as the other devices do.
                _ if panics.is_empty() => difference(subject, found, expected.clone()),
                Err(_) => None,
                Ok(()) => Some(format!("no fault, but item {} panics", panics[0])),
            };
            mistakes.extend(mistake.map(|mistake| format!("on {} with u = {u}: {mistake}", device.spec())));
        }
    }
    assert!(mistakes.is_empty(), "{}\n{}", subject.source, mistakes.join("\n"));
}

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all, reason = "the code is random")]
mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels/all.rs"));
}
