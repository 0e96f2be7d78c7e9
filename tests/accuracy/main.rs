//! Measures the worst error of each math function on every device, in ULP of the true value.
//!
//! The CPU levels and CUDA must agree to the bit and keep the promised bounds. wgpu's drivers are only
//! reported on. The table goes to stdout, and the worst arguments to stderr.

mod functions;
mod samples;
mod truth;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use rayon::prelude::*;
use striate::{Device, Error};

use functions::{FUNCTIONS, Function};
use samples::Float;
use truth::{Truth, is_special, same};

/// Measures the worst error of each math function on every device.
#[derive(Parser)]
struct Options {
    /// Also try every argument of the `f32` functions that have one, on the best CPU level.
    #[arg(long)]
    exhaustive: bool,
    /// The functions to measure [default: all].
    names: Vec<String>,
}

/// The worst of some results.
#[derive(Clone, Copy, Default)]
struct Worst {
    /// The largest finite error.
    error: f64,
    /// The arguments that give it.
    at: [f64; 2],
    /// How many results have the wrong sign or special value.
    wrong: u64,
    /// The arguments of one of them.
    wrong_at: [f64; 2],
}

impl Worst {
    /// Takes one more result into account.
    fn add(&mut self, error: f64, at: [f64; 2]) {
        if !error.is_finite() {
            (self.wrong, self.wrong_at) = (self.wrong + 1, at);
        } else if error > self.error {
            (self.error, self.at) = (error, at);
        }
    }

    /// The worst of both.
    fn merge(self, other: Self) -> Self {
        let larger = if other.error > self.error { other } else { self };
        let wrong_at = if self.wrong > 0 { self.wrong_at } else { other.wrong_at };
        Self { wrong: self.wrong + other.wrong, wrong_at, ..larger }
    }

    /// The largest finite error, as text.
    fn size(&self) -> String {
        if self.error < 1e4 { format!("{:.2}", self.error) } else { format!("{:.0e}", self.error) }
    }

    /// Its cell in the table.
    fn cell(&self) -> String {
        if self.wrong == 0 { self.size() } else { format!("{} ({} wrong)", self.size(), self.wrong) }
    }

    /// Prints its arguments, and adds to `failures` if there is a bound and it breaks it.
    fn report<T: Float>(&self, function: &Function, device: &Device, failures: &mut Vec<String>) {
        let mut say = |at, what: String, broken| {
            let line = format!("{} on {}: {what}", call::<T>(function, at), device.spec());
            eprintln!("{line}");
            if broken && is_strict(device) {
                failures.push(line);
            }
        };
        say(self.at, format!("{} ULP", self.size()), self.error > function.bound);
        if self.wrong > 0 {
            say(self.wrong_at, format!("wrong sign or special value, one of {}", self.wrong), true);
        }
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(name) = options.names.iter().find(|&name| FUNCTIONS.iter().all(|f| f.name != name)) {
        let names: Vec<_> = FUNCTIONS.iter().map(|function| function.name).collect();
        bail!("`{name}` is not one of: {}", names.join(" "));
    }
    let devices = Device::all();
    let drivers = devices.iter().filter(|device| !is_strict(device));
    let columns: Vec<_> = ["CPU"].into_iter().chain(drivers.map(Device::name)).collect();
    let header: String = columns.iter().map(|name| format!(" {name} f32 | {name} f64 |")).collect();
    let mut table = format!("| function |{header}\n|---|{}\n", "---:|".repeat(2 * columns.len()));

    let mut failures = Vec::new();
    let is_chosen = |name| options.names.is_empty() || options.names.iter().any(|chosen| chosen == name);
    for function in FUNCTIONS.iter().filter(|function| is_chosen(function.name)) {
        let mut single = sample::<f32>(function, &devices, &mut failures)?;
        let double = sample::<f64>(function, &devices, &mut failures)?;
        if options.exhaustive && !function.binary {
            let cpu = Device::cpu();
            let worst = sweep(function, &cpu)?;
            worst.report::<f32>(function, &cpu, &mut failures);
            single[0] = Some(worst);
        }
        table += &format!("| `{}` |", function.name);
        for worst in single.into_iter().zip(double).flat_map(<[_; 2]>::from) {
            table += &format!(" {} |", worst.map_or("-".to_owned(), |worst| worst.cell()));
        }
        table.push('\n');
    }
    print!("{table}");
    ensure!(failures.is_empty(), "promises are broken:\n{}", failures.join("\n"));
    Ok(())
}

/// Whether the bounds are promised for this device.
fn is_strict(device: &Device) -> bool {
    device.spec().starts_with("cpu") || device.spec().starts_with("cuda")
}

/// A call as text, such as `f32 exp(1e0)`.
fn call<T: Float>(function: &Function, [x, y]: [f64; 2]) -> String {
    let second = if function.binary { format!(", {y:e}") } else { String::new() };
    format!("{} {}({x:e}{second})", T::NAME, function.name)
}

/// Runs the samples on every device. Returns the worst of the strict devices, and then that of each other
/// device that can run the kernel.
fn sample<T: Float>(
    function: &Function,
    devices: &[Device],
    failures: &mut Vec<String>,
) -> Result<Vec<Option<Worst>>> {
    let (x, y) = samples::arguments::<T>(function);
    let truths: Vec<_> = x.par_iter().zip(&y).map(|(&x, &y)| Truth::of(function, x, y)).collect();
    let at = |i: usize| [x[i].into(), y[i].into()];
    let is_subnormal = |x: f64| x != 0.0 && x.abs() < T::MIN_NORMAL;

    let mut columns = vec![None];
    let mut first: Option<(&Device, Vec<T>)> = None;
    for device in devices {
        let strict = is_strict(device);
        let mut results = vec![T::default(); x.len()];
        let subject = format!("{} {} on {}", T::NAME, function.name, device.spec());
        match T::kernel(function)(device, &x, &y, &mut results) {
            Err(error @ Error::Unsupported { .. }) => {
                eprintln!("skipped {subject}: {error}");
                columns.extend((!strict).then_some(None));
                continue;
            }
            outcome => outcome.context(subject)?,
        }
        if strict && let Some((other, expected)) = &first {
            // A device that gives the first one's bits has its errors too.
            if let Some(i) = (0..x.len()).find(|&i| !same(results[i].into(), expected[i].into())) {
                let call = call::<T>(function, at(i));
                let here = results[i].into();
                let there = expected[i].into();
                failures.push(format!(
                    "{call} is {here:e} on {}, but {there:e} on {}",
                    device.spec(),
                    other.spec()
                ));
            }
            continue;
        }
        let mut worst = Worst::default();
        for (i, truth) in truths.iter().enumerate() {
            if strict || !(at(i).into_iter().any(is_subnormal) || is_subnormal(truth.value)) {
                worst.add(truth.error(results[i]), at(i));
            }
        }
        worst.report::<T>(function, device, failures);
        if strict {
            (columns[0], first) = (Some(worst), Some((device, results)));
        } else {
            columns.push(Some(worst));
        }
    }
    ensure!(first.is_some(), "no CPU level can run {} {}", T::NAME, function.name);
    Ok(columns)
}

/// Tries every `f32`.
fn sweep(function: &Function, device: &Device) -> Result<Worst> {
    /// Magnitudes a launch: few enough to stay in the cache.
    const CHUNK: u32 = 1 << 12;
    let chunks = (0..(1 << 31) / CHUNK).into_par_iter().map(|chunk| {
        let magnitudes = (chunk * CHUNK..(chunk + 1) * CHUNK).map(f32::from_bits);
        let x = magnitudes.map(|x| [x, -x]).collect::<Vec<_>>().into_flattened();
        let mut results = vec![0.0; x.len()];
        (function.single)(device, &x, &x, &mut results)?;
        let mut worst = Worst::default();
        for (x, results) in x.chunks_exact(2).zip(results.chunks_exact(2)) {
            let x = f64::from(x[0]);
            let value = if x.is_nan() { x } else { (function.reference)(x, 1.0) };
            let mirrored = match function.mirror {
                Some(mirror) if x != 0.0 => mirror(value),
                _ => (function.reference)(-x, 1.0),
            };
            for (x, value, result) in [(x, value, results[0]), (-x, mirrored, results[1])] {
                // Most results are correctly rounded, and those are not the worst.
                if !same(result.into(), (value as f32).into()) {
                    worst.add(Truth::near::<f32>(value, is_special(x)).error(result), [x, 1.0]);
                }
            }
        }
        Ok(worst)
    });
    chunks.try_reduce(Worst::default, |a, b| Ok(a.merge(b)))
}
