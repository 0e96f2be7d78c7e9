//! Writes a batch of random, well-typed kernels for `main.rs` to include.
//!
//! `STRIATE_FUZZ_SEEDS=first..end` picks the batch. A kernel depends on its own seed alone.

mod expressions;
mod statements;

use fastrand::Rng;
use std::error::Error;
use std::path::PathBuf;

/// Writes one kernel.
struct Generator {
    random: Rng,
    /// The types that this kernel uses.
    types: Vec<&'static str>,
    /// Whether it may divide or index with no guard.
    may_fault: bool,
    variables: Vec<Variable>,
    /// The labels of the enclosing loops.
    loops: Vec<String>,
    /// The helpers so far, each a function of two `u32`s.
    helpers: Vec<String>,
    /// Whether this is the kernel's own body, which has its parameters.
    in_kernel: bool,
    names: u32,
}

struct Variable {
    name: String,
    ty: &'static str,
    mutable: bool,
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn any_type(&mut self) -> &'static str {
        self.pick(&self.types.clone())
    }

    fn name(&mut self, kind: &str) -> String {
        self.names += 1;
        format!("{kind}{}", self.names)
    }

    fn declare(&mut self, name: &str, ty: &'static str, mutable: bool) {
        self.variables.push(Variable { name: name.into(), ty, mutable });
    }

    fn helper(&mut self) -> String {
        let name = self.name("helper");
        self.declare("p", "u32", true);
        self.declare("q", "u32", false);
        let body = self.body(2, |generator| generator.digest());
        self.variables.clear();
        self.helpers.push(name.clone());
        format!("#[kernel]\nfn {name}(mut p: u32, q: u32) -> u32 {body}\n")
    }

    fn kernel(&mut self) -> String {
        self.in_kernel = true;
        for (name, ty, mutable) in
            [("u", "u32", false), ("(*a)", "u32", false), ("(*b)", "i32", false), ("(*out)", "u32", true)]
        {
            self.declare(name, ty, mutable);
        }
        let items = self.pick(&["", "", "items = 1", "items = 2", "items = 4"]);
        let body = self.body(3, |generator| format!("*out ^= {};", generator.digest()));
        let params = "t: Thread, u: u32, table: &[u32], a: &u32, b: &i32, own: &mut [u32], out: &mut u32";
        format!("#[kernel({items})]\npub fn subject({params}) {body}\n")
    }
}

fn module(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut types = vec!["u32", "i32", "bool"];
    let has_floats = random.u8(..3) == 0;
    types.extend(["u8", "i8", "u16", "i16", "u64", "i64"].into_iter().filter(|_| random.u8(..4) == 0));
    types.extend(["f32", "f64"].into_iter().filter(|ty| has_floats && (*ty == "f32" || random.bool())));
    let (may_fault, helpers) = (random.u8(..6) == 0, random.u8(..3));
    let (variables, loops) = Default::default();
    let mut generator = Generator {
        random,
        types,
        may_fault,
        variables,
        loops,
        helpers: Vec::new(),
        in_kernel: false,
        names: 0,
    };
    let helpers: String = (0..helpers).map(|_| generator.helper()).collect();
    let kernel = generator.kernel();
    format!("mod seed_{seed} {{\nuse striate::prelude::*;\n{helpers}{kernel}compare!({has_floats});\n}}\n\n")
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=STRIATE_FUZZ_SEEDS");
    let seeds = std::env::var("STRIATE_FUZZ_SEEDS").unwrap_or_else(|_| "0..24".into());
    let (first, end) = seeds.split_once("..").ok_or("STRIATE_FUZZ_SEEDS is written `first..end`")?;
    let source: String = (first.parse()?..end.parse()?).map(module).collect();
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("kernels.rs"), source)?)
}
