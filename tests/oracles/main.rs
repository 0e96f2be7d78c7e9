//! Compares the library with cfavml, base R, SystemDS and PyTorch, on the device that `STRIATE_DEVICE` names or else the best.
//!
//! One that is not installed is skipped by name.

mod base_r;
mod pytorch;
mod systemds;
mod vecmath;

use anyhow::{Context, Result, ensure};
use std::process::Command;
use striate::Device;

/// A computation, in the oracle's words, with our numbers and its.
struct Comparison {
    case: String,
    ours: Vec<f64>,
    theirs: Vec<f64>,
    /// How far apart they may be, as a share of the greater of 1 and the oracle's.
    tolerance: f64,
}

impl Comparison {
    fn difference(&self) -> Option<String> {
        let is_close = |(ours, theirs): &(&f64, &f64)| {
            let is_near =
                theirs.is_finite() && (*ours - *theirs).abs() <= self.tolerance * theirs.abs().max(1.0);
            ours == theirs || is_near || (ours.is_nan() && theirs.is_nan())
        };
        if self.ours.len() != self.theirs.len() {
            return Some(format!(
                "{}: we give {} numbers, and it gives {}",
                self.case,
                self.ours.len(),
                self.theirs.len()
            ));
        }
        let (ours, theirs) = self.ours.iter().zip(&self.theirs).find(|pair| !is_close(pair))?;
        Some(format!("{}: we give {ours} where it gives {theirs}", self.case))
    }
}

/// Runs a script that prints a line of `=` and numbers for each case.
fn ask(script: &mut Command, cases: Vec<(String, Vec<f64>)>, tolerance: f64) -> Result<Vec<Comparison>> {
    let output = script.output().with_context(|| format!("cannot run {:?}", script.get_program()))?;
    let text = String::from_utf8(output.stdout)?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let lines = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix('=')));
    ensure!(
        lines.len() == cases.len(),
        "it answered {} of {} cases:\n{text}{errors}",
        lines.len(),
        cases.len()
    );
    let compare = |((case, ours), line): (_, &str)| {
        let theirs =
            line.split_whitespace().map(str::parse).collect::<Result<_, _>>().context(line.to_owned())?;
        Ok(Comparison { case, ours, theirs, tolerance })
    };
    cases.into_iter().zip(lines).map(compare).collect()
}

/// The folder of a package that `python3` has.
fn python_package(name: &str) -> Option<String> {
    let find =
        format!("import importlib.util as u; print(u.find_spec('{name}').submodule_search_locations[0])");
    let output =
        Command::new("python3").args(["-c", &find]).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}

/// Numbers from −1 to 1.
fn numbers(len: usize, seed: u64) -> Vec<f64> {
    striate_tests::random(len, seed).into_iter().map(|word| f64::from(word as i32) / 2f64.powi(31)).collect()
}

/// It gives nothing if it is not installed.
type Oracle = fn(&Device) -> Result<Option<Vec<Comparison>>>;

fn main() -> Result<()> {
    let oracles: [(&str, &str, Oracle); 4] = [
        ("cfavml", "", vecmath::compare),
        ("base R", "`Rscript` on the PATH", base_r::compare),
        ("SystemDS", "`java`, and `pip install systemds`", systemds::compare),
        ("PyTorch", "`pip install torch`", pytorch::compare),
    ];
    let device = Device::best()?;
    let mut differing = 0;
    println!("on {}", device.name());
    for (name, needs, oracle) in oracles {
        let Some(comparisons) = oracle(&device).context(name)? else {
            println!("skipped: {name}, which needs {needs}");
            continue;
        };
        let differences = Vec::from_iter(comparisons.iter().filter_map(Comparison::difference));
        println!("{name}: {} of {} cases agree", comparisons.len() - differences.len(), comparisons.len());
        differences.iter().for_each(|difference| println!("  {difference}"));
        differing += differences.len();
    }
    ensure!(differing == 0, "{differing} cases differ");
    Ok(())
}
