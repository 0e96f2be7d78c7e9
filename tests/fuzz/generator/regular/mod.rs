//! Small kernels that walk memory in regular ways, which the CPU turns into vector moves or vectorised loops.
//!
//! Each always has SIMD code, and runs at several extents. `u` is at most 140: a shift, a divisor, a radius or a length.

mod accesses;
mod harness;
mod indices;
mod rows;

use fastrand::Rng;

/// What a kernel is mostly about.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// Indices that clamp, wrap or mirror.
    Edges,
    /// Indices that are multiples of the item's.
    Strides,
    /// A loop along a row of the item's own.
    Rows,
    /// A block whose threads divide their number.
    Coordinates,
}

const KINDS: [Kind; 6] = [Kind::Edges, Kind::Rows, Kind::Strides, Kind::Coordinates, Kind::Edges, Kind::Rows];

/// One seed in this many is of this family.
const EVERY: u64 = 5;

/// One of a kernel's parameters.
struct Parameter {
    name: &'static str,
    ty: String,
    /// What the host passes to a launch.
    value: String,
    /// Whether an item gets one element of that.
    is_per_item: bool,
}

/// A kernel, while it is written and afterwards.
pub struct Kernel {
    seed: u64,
    random: Rng,
    kind: Kind,
    /// The type of the numbers in its buffers.
    element: &'static str,
    /// The length of its arrays.
    array_len: usize,
    /// The numbers in each item's cell of the output.
    cell_len: usize,
    /// The threads of a block, if it is a block kernel.
    threads: Option<usize>,
    /// Whether its rows are in two layers.
    is_deep: bool,
    fast_math: bool,
    /// The option of that name that it is tested with, if any.
    items: &'static str,
    /// The extents that it is tested at, each with a value of `u`.
    cases: Vec<([usize; 2], u32)>,
    parameters: Vec<Parameter>,
    /// The lengths that `x` must have, in terms of `count` and `u`. It gets the largest and no more.
    needs: Vec<String>,
    body: String,
    names: u32,
}

impl Kernel {
    /// The kernel of a seed, if the seed is of this family.
    pub fn new(seed: u64) -> Option<Self> {
        if seed % EVERY != 2 {
            return None;
        }
        let mut random = Rng::with_seed(seed);
        let kind = KINDS[(seed / EVERY) as usize % KINDS.len()];
        let elements =
            ["u8", "u8", "i8", "u16", "i16", "u32", "u32", "i32", "f32", "f32", "u64", "i64", "f64"];
        let threads = [16, 24, 32, 48, 64, 96, 100, 128, 256][random.usize(..9)];
        let mut kernel = Self {
            seed,
            kind,
            element: elements[random.usize(..elements.len())],
            array_len: [33, 40, 64, 67, 100, 140][random.usize(..6)],
            cell_len: 1,
            threads: (kind == Kind::Coordinates).then_some(threads),
            is_deep: kind == Kind::Edges && random.u8(..4) == 0,
            fast_math: false,
            // Four registers to a value, which is the default for a small kernel, take longest to build.
            items: ["", "items = 1", "items = 1", "items = 1", "items = 2"][random.usize(..5)],
            cases: Vec::new(),
            parameters: Vec::new(),
            needs: Vec::new(),
            body: String::new(),
            names: 0,
            random,
        };
        kernel.take("u", "u32".into(), "u".into(), false);
        kernel.body = if kind == Kind::Rows { kernel.row_loop() } else { kernel.reads_and_a_store() };
        kernel.cases = kernel.random_cases().into();
        Some(kernel)
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.random.u32(..chances) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn name(&mut self, kind: &str) -> String {
        self.names += 1;
        format!("{kind}{}", self.names)
    }

    /// Adds a parameter, unless the kernel has it.
    fn take(&mut self, name: &'static str, ty: String, value: String, is_per_item: bool) {
        if self.parameters.iter().all(|parameter| parameter.name != name) {
            self.parameters.push(Parameter { name, ty, value, is_per_item });
        }
    }

    /// The item's own element of a buffer. `access` is `&` or `&mut `.
    fn own(&mut self, name: &'static str, access: &str, element: &str, value: String) -> String {
        if self.threads.is_some() {
            self.take(name, format!("{access}[{element}]"), value, false);
            format!("{name}[t.index()]")
        } else {
            self.take(name, format!("{access}{element}"), value, true);
            format!("(*{name})")
        }
    }

    /// A `u32` on which lanes both agree and part.
    fn datum(&mut self) -> String {
        self.own("a", "&", "u32", "&a[..]".into())
    }

    fn out(&mut self) -> String {
        self.own("out", "&mut ", "u32", "&mut out[..]".into())
    }

    /// The host's slice of `len` numbers.
    fn numbers(&self, len: &str) -> String {
        format!("crate::data::first(&crate::data::NUMBERS.{}, {len}, u)", self.element)
    }

    /// An element of `x`, which has at least `len`.
    fn flat(&mut self, index: &str, len: &str) -> String {
        self.take("x", format!("&[{}]", self.element), self.numbers("needed"), false);
        self.needs.push(len.into());
        format!("x[{index}]")
    }

    /// The host's slice of the items' cells, each of `len` numbers.
    fn cells(&mut self, len: usize) -> String {
        self.cell_len = len;
        format!("cells.view::<[{}; {len}]>()", self.element)
    }

    fn has_floats(&self) -> bool {
        self.element.starts_with('f')
    }
}

/// A `u32` that depends on all of a number, but for which NaN or which zero it is.
fn digest(value: &str, ty: &str) -> String {
    match ty {
        "f32" => format!("{{ let f: f32 = {value}; if f.is_nan() {{ 1 }} else {{ (f + 0.0).to_bits() }} }}"),
        "f64" => digest(&format!("{value} as f32"), "f32"),
        "u64" | "i64" => format!("{{ let n: {ty} = {value}; (n ^ (n >> 32)) as u32 }}"),
        _ => format!("({value} as u32)"),
    }
}
