//! Runs each generated kernel on every device, beside the plain function.
//!
//! A failing test is named for its seed. `STRIATE_FUZZ_SEEDS=7..8` builds that kernel alone, and the
//! failure gives the path of its source.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use striate::{Device, Error, Thread};
use striate_tests::{exact, on_devices_with, random};

const SOURCE: &str = concat!(env!("OUT_DIR"), "/kernels.rs");

/// Rows long enough for a full tile at every level, and a ragged one.
const EXTENT: [usize; 2] = [150, 3];
const COUNT: usize = EXTENT[0] * EXTENT[1];

type Plain = fn(Thread, u32, &[u32], &u32, &i32, &mut [u32], &mut u32);
type Launch = fn(&Device, u32, &[u32], &[u32], &[i32], &mut [u32], &mut [u32]) -> striate::Result<()>;

/// Numbers of which some are equal in all lanes, some small, some extreme and the rest anything.
fn inputs(seed: u64) -> Vec<u32> {
    let edges = [0, 1, u32::MAX, 1 << 31, (1 << 31) - 1, 32, 255];
    let vary = |(i, x): (usize, u32)| match i / 75 {
        0 => seed as u32,
        1 | 2 => x % 12,
        3 => edges[x as usize % edges.len()],
        _ => x,
    };
    random(COUNT, seed).into_iter().enumerate().map(vary).collect()
}

/// With floats, only the devices that promise Rust's bits are compared.
fn compare(plain: Plain, launch: Launch, has_floats: bool) {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        // The plain function's own panics are expected.
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if panic.location().is_none_or(|at| at.file() != SOURCE) {
                report(panic);
            }
        }));
    });
    let cases = [3, 70].map(|u| {
        let (table, a, b) =
            (random(COUNT + 5, 9), inputs(u.into()), Vec::from_iter(inputs(1).into_iter().map(|x| x as i32)));
        let start = (random(3 * COUNT, 2), random(COUNT, 3));
        let (mut own, mut out) = start.clone();
        let mut item =
            |i: usize| plain(Thread::new(i, EXTENT), u, &table, &a[i], &b[i], &mut own, &mut out[i]);
        let panics: Vec<usize> =
            (0..COUNT).filter(|&i| panic::catch_unwind(AssertUnwindSafe(|| item(i))).is_err()).collect();
        (u, table, a, b, start, (own, out), panics)
    });
    on_devices_with(&["`f64`", "64-bit integers"], |device| {
        for (u, table, a, b, start, expected, panics) in cases.iter().filter(|_| !has_floats || exact(device))
        {
            let mut found = start.clone();
            match launch(device, *u, table, a, b, &mut found.0, &mut found.1) {
                Err(Error::Fault { item, .. }) => {
                    assert!(panics.contains(&item), "item {item} does not panic in {SOURCE}")
                }
                outcome => {
                    outcome?;
                    assert!(panics.is_empty(), "items {panics:?} panic in {SOURCE}");
                    let differs = |i: &usize| {
                        found.0[*i] != expected.0[*i] || found.1[i % COUNT] != expected.1[i % COUNT]
                    };
                    assert_eq!(
                        (0..3 * COUNT).find(differs),
                        None,
                        "an element differs with u = {u} in {SOURCE}"
                    );
                }
            }
        }
        Ok(())
    });
}

macro_rules! compare {
    ($has_floats:literal) => {
        #[test]
        fn agrees_with_rust() {
            let launch: crate::Launch = |device, u, table, a, b, own, out| {
                subject::over(crate::EXTENT).launch(device, u, table, a, b, own, out)
            };
            crate::compare(subject, launch, $has_floats);
        }
    };
}

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all, reason = "the code is random")]
mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}
