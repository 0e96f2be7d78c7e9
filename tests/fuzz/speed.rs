//! Times each generated regular kernel on one thread, as a launch and as a plain loop, and lists the slowest.
//!
//! `cargo xtask fuzz --speed` runs it. It is a report, which no speed makes fail.

#![allow(dead_code, reason = "the tests use the rest of `data`")]

mod data;

use data::{Cells, Inputs, Outputs};
use std::hint::black_box;
use std::time::{Duration, Instant};
use striate::Device;

/// How many kernels are listed.
const SLOWEST: usize = 20;

/// How long each kernel is timed for.
const TIME: Duration = Duration::from_millis(100);

/// A generated kernel and its plain twin.
struct Contest {
    source: &'static str,
    seed: u64,
    kind: &'static str,
    /// The extent, and `u`.
    case: ([usize; 2], u32),
    plain: fn(&Inputs, &mut Outputs),
    launch: fn(&Device, &Inputs, &mut Outputs) -> striate::Result<()>,
    cell_size: usize,
}

impl Contest {
    /// The least time of a launch and of the plain loop, in nanoseconds for each item.
    fn times(&self, device: &Device) -> striate::Result<[f64; 2]> {
        let (extent, u) = self.case;
        let inputs = Inputs::new(extent, u);
        let count = extent[0] * extent[1];
        // Floats that start so are neither NaNs nor subnormal.
        let mut outputs = Outputs::new(Cells::new(count, self.cell_size, |byte| byte & 0x87 | 0x40));
        let began = Instant::now();
        let mut least = [Duration::MAX; 2];
        while began.elapsed() < TIME {
            let start = Instant::now();
            (self.launch)(device, black_box(&inputs), black_box(&mut outputs))?;
            let between = Instant::now();
            (self.plain)(black_box(&inputs), black_box(&mut outputs));
            least = [least[0].min(between - start), least[1].min(between.elapsed())];
        }
        Ok(least.map(|time| time.as_secs_f64() * 1e9 / count as f64))
    }
}

/// A `Thread` for nested loops, which need not divide to know where they are.
#[derive(Clone, Copy)]
struct Place {
    at: [usize; 3],
    shape: [usize; 3],
}

macro_rules! place_methods {
    ($place:ident; $($name:ident: $value:expr),*) => {
        impl Place {$(
            #[inline]
            fn $name(self) -> usize {
                let $place = self;
                $value
            }
        )*}
    };
}
place_methods! {
    t; x: t.at[0], y: t.at[1], z: t.at[2], width: t.shape[0], height: t.shape[1], depth: t.shape[2],
    index: (t.z() * t.height() + t.y()) * t.width() + t.x(), count: t.width() * t.height() * t.depth()
}

#[inline]
fn each_place(shape: [usize; 3], mut item: impl FnMut(Place)) {
    for z in 0..shape[2] {
        for y in 0..shape[1] {
            (0..shape[0]).for_each(|x| item(Place { at: [x, y, z], shape }));
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::cpu();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let mut rows = Vec::new();
    for contest in kernels::CONTESTS {
        match pool.install(|| contest.times(&device)) {
            Ok([launch, plain]) => rows.push((plain / launch, launch, plain, contest)),
            Err(error) => println!("seed {} is not timed: {error}", contest.seed),
        }
    }
    if rows.is_empty() {
        return Err("no kernel was timed".into());
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("{}, one thread. Times are in nanoseconds for each item.", device.name());
    println!("{:>7} {:>9} {:>9}  {:<11} {:>13}  source", "speed", "launch", "plain", "kind", "seed");
    for (speed, launch, plain, Contest { kind, seed, source, .. }) in rows.iter().take(SLOWEST) {
        println!("{speed:>6.2}× {launch:>9.2} {plain:>9.2}  {kind:<11} {seed:>13}  {source}");
    }
    let mean = (rows.iter().map(|row| row.0.ln()).sum::<f64>() / rows.len() as f64).exp();
    let slower = rows.iter().filter(|row| row.0 < 1.0).count();
    println!("{slower} of {} are slower than the plain loop; the geometric mean is {mean:.2}×", rows.len());
    Ok(())
}

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all, reason = "the code is random")]
mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels/timed.rs"));
}
