//! Spells a kernel, its plain twin, and what hands both to the tests or to the report on speed.

use super::{Kernel, Kind, Parameter, digest};
use crate::spelling;

impl Kernel {
    /// The source of the module that tests it.
    pub fn test(&self) -> String {
        let cases = &self.cases;
        let seed = self.seed;
        let cell = self.cell();
        let floats = if self.has_floats() { "Portable" } else { "None" };
        let definitions = self.definitions("Thread", self.items);
        let launch = self.launch();
        let bindings = self.bindings();
        let arguments = self.arguments(true);
        let digest = digest("x", self.element);
        format!(
            "{definitions}
#[test]
fn agrees_with_rust() {{
crate::compare(&crate::Subject {{
source: file!(),
seed: {seed},
cases: &{cases:?},
floats: crate::Floats::{floats},
races: false,
has_exact_indices: true,
plain: |{INPUTS}, outputs| crate::plain::each_item(outputs, &|i, {OUTPUTS}| {{
{bindings}twin(Thread::new(i, shape){arguments})
}}),
launch: {launch},
cell_size: size_of::<{cell}>(),
cell_digest: |cells, i| cells.view::<{cell}>()[i].iter().fold(0, |hash, &x| hash * 31 + {digest}),
}});
}}
"
        )
    }

    /// The source of the module that has it timed.
    pub fn contest(&self) -> String {
        // No input is cut short at these values of `u`.
        let case = match self.kind {
            Kind::Rows => ([250, 1], 136),
            _ => ([self.threads.unwrap_or(500), 32], 3),
        };
        let seed = self.seed;
        let kind = self.kind;
        let cell = self.cell();
        let definitions = self.definitions("crate::Place", "");
        let launch = self.launch();
        let bindings = self.bindings();
        let arguments = self.arguments(true);
        format!(
            "{definitions}
pub const CONTEST: crate::Contest = crate::Contest {{
source: file!(),
seed: {seed},
kind: \"{kind:?}\",
case: {case:?},
plain: |{INPUTS}, {OUTPUTS}| {{
{bindings}crate::each_place(shape, |t| {{ let i = t.index(); twin(t{arguments}) }})
}},
launch: {launch},
cell_size: size_of::<{cell}>(),
}};
"
        )
    }

    fn cell(&self) -> String {
        format!("[{}; {}]", self.element, self.cell_len)
    }

    /// Extents, each with a value of `u`. The first has room for the widest tile, with edges on both sides.
    pub(super) fn random_cases(&mut self) -> [([usize; 2], u32); 6] {
        std::array::from_fn(|case| {
            let mut u = if self.kind == Kind::Rows || self.one_in(2) {
                self.random.u32(..=140)
            } else {
                self.random.u32(..7)
            };
            let near_a_tile = self.pick(&[8, 16, 32, 64, 128]) + self.random.usize(..6) - 1;
            let mut extent = match (self.kind, case) {
                (Kind::Rows, 0) => [self.random.usize(33..70), 1],
                (Kind::Rows, _) => [self.random.usize(1..10), 1],
                (_, 0) => [self.random.usize(150..300), 1],
                (_, 1) => [self.random.usize(1..11), self.random.usize(1..6)],
                // These are rows enough for a band.
                (_, 2) => [near_a_tile.min(69), self.random.usize(3..6)],
                (_, 3) => [near_a_tile, self.random.usize(1..4)],
                _ => [self.random.usize(11..150), self.random.usize(1..3)],
            };
            if self.kind == Kind::Rows && case < 2 {
                u %= 20;
            }
            extent[0] = self.threads.unwrap_or(extent[0]);
            extent[1] *= 1 + usize::from(self.is_deep);
            (extent, u)
        })
    }

    /// The kernel, and its twin, whose first parameter has the type `position`. `items` is that option, or empty.
    fn definitions(&self, position: &str, items: &str) -> String {
        let (options, first, body) = match self.threads {
            Some(threads) => (format!("block = {threads}"), "block: Block", spelling::in_block(&self.body)),
            None if self.fast_math => (format!("fast_math, {items}"), "t: Thread", self.body.clone()),
            None => (items.into(), "t: Thread", self.body.clone()),
        };
        let body = body.replace("@sync", "block.sync();").replace("@count", ".fetch_add(1, Relaxed)");
        let plain = self.body.replace("@sync", "").replace("@count", ".add_one()");
        let declare = |Parameter { name, ty, .. }: &Parameter| format!(", {name}: {ty}");
        let parameters = String::from_iter(self.parameters.iter().map(declare));
        let plain_parameters = parameters.replace("&[AtomicU32]", "&mut [u32]");
        let kind = self.kind;
        let element = self.element;
        let len = self.array_len;
        let mut text = format!(
            "// {kind:?}\nuse std::sync::atomic::{{AtomicU32, Ordering::Relaxed}};\nuse striate::prelude::*;\nuse crate::data::Counter;\n"
        );
        if parameters.contains("Record") {
            text += &format!(
                "#[kernel]\n#[derive(Clone, Copy)]\nstruct Record {{ tag: {element}, values: [{element}; {len}] }}\n"
            );
        }
        format!(
            "{text}#[kernel({options})]\nfn subject({first}{parameters}) {{\n{body}\n}}
#[inline]\nfn twin(t: {position}{plain_parameters}) {{\n{plain}\n}}"
        )
    }

    /// The host's statements that give `shape`, and a variable for each parameter.
    fn bindings(&self) -> String {
        let layers = 1 + usize::from(self.is_deep);
        let needed = String::from_iter(self.needs.iter().map(|need| format!(".max({need})")));
        let bind = |Parameter { name, value, .. }: &Parameter| format!("let {name} = {value};\n");
        format!(
            "let (count, shape) = (extent[0] * extent[1], [extent[0], extent[1] / {layers}, {layers}]);
let needed = 0usize{needed};\n{}",
            String::from_iter(self.parameters.iter().map(bind))
        )
    }

    /// The arguments of a launch, or those of item `i`. Each starts with a comma.
    fn arguments(&self, is_plain: bool) -> String {
        let pass = |Parameter { name, ty, is_per_item, .. }: &Parameter| match is_plain && *is_per_item {
            true if ty.starts_with("&mut") => format!(", &mut {name}[i]"),
            true => format!(", &{name}[i]"),
            false => format!(", {name}"),
        };
        self.parameters.iter().map(pass).collect()
    }

    fn launch(&self) -> String {
        let launcher = if self.threads.is_some() { "blocks(extent[1])" } else { "over(shape)" };
        let bindings = self.bindings();
        let arguments = self.arguments(false);
        format!(
            "|device, {INPUTS}, {OUTPUTS}| {{\n{bindings}subject::{launcher}.launch(device{arguments})\n}}"
        )
    }
}

const INPUTS: &str = "&crate::Inputs { extent, u, ref a, .. }";
const OUTPUTS: &str = "crate::Outputs { own, out, cells }";
