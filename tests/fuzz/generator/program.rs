//! A whole program: its items, the kernel `subject`, and the test that hands that kernel to the harness.

use crate::scope::{Feature, Generator, Scope};
use crate::spelling;
use crate::types::{Bound, Type, U32, USIZE};
use fastrand::Rng;
use std::rc::Rc;

/// What a kernel takes beyond the parameters that all have. Each entry starts with a comma.
#[derive(Default)]
struct Extras {
    parameters: String,
    /// The arguments of the plain function, for item `i`.
    plain: String,
    /// Those of the launch.
    launched: String,
}

impl Extras {
    fn add(&mut self, parameter: &str, plain: &str, launched: &str) {
        self.parameters += &format!(", {parameter}");
        self.plain += &format!(", {plain}");
        self.launched += &format!(", {launched}");
    }
}

/// What the kernel and its twin have in common, beyond the parameters that all have.
struct Signature {
    generics: String,
    /// The generic arguments.
    given: String,
    extras: Extras,
}

/// A kernel and any twin, and how to run them.
struct Functions {
    definitions: String,
    /// The items in a row, and the rows; or the threads in a block, and the blocks.
    extent: [usize; 2],
    /// An expression that runs every item as plain Rust.
    plain: String,
    launcher: &'static str,
}

/// The features that programs start from, in turn, so that two dozen seeds in a row have them all.
const LEADING: [&[Feature]; 12] = [
    &[Feature::Iterators],
    &[Feature::Barriers],
    &[Feature::Large],
    &[Feature::Floats],
    &[Feature::Handles],
    &[Feature::Collectives],
    &[Feature::MixedCells, Feature::Variants],
    &[Feature::LostValues],
    &[Feature::Large],
    &[Feature::Traits],
    &[Feature::SharedMemory],
    &[],
];

/// The source of a seed's module.
pub fn write(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    // Most programs are small, since many of those find more than a few large ones in the same time.
    let (count, size) = match random.u8(..100) {
        0 => (6, random.u32(12..24)),
        1..9 => (4, random.u32(4..9)),
        _ => (3, random.u32(1..3)),
    };
    // These have the most ways to meet the others.
    let favoured = [
        Feature::Arrays,
        Feature::Arrays,
        Feature::Slices,
        Feature::Structs,
        Feature::Narrow,
        Feature::Helpers,
        Feature::Iterators,
        Feature::Variants,
    ];
    let mut features = Vec::from(LEADING[(seed % 12) as usize]);
    let is_block = features.iter().any(|feature| Feature::OF_BLOCKS.contains(feature));
    if is_block {
        features.extend(random.choice(Feature::OF_BLOCKS).filter(|other| *other != features[0]));
    }
    // A block kernel has no element of its own to take, and these are what would race in it.
    let fits = |feature: &Feature| {
        !is_block || ![Feature::Cells, Feature::MixedCells, Feature::SharedStores].contains(feature)
    };
    let others = Feature::GENERAL.into_iter().chain(favoured).filter(fits);
    // `cargo test` has the lengthy ones only where they lead, and then with less beside them.
    let is_dear = |feature: &Feature| seed < crate::DEFAULT_COUNT && Feature::LENGTHY.contains(feature);
    let (count, size) = if features.iter().any(is_dear) { (2, 1) } else { (count, size) };
    features
        .extend(random.choose_multiple(others.filter(|feature| !is_dear(feature)), count - features.len()));
    random.shuffle(&mut features);
    let portable_floats = random.u8(..3) > 0;
    // SIMD code takes longer to build than all the rest, so in a long run only some kernels have any.
    let has_gangs = seed < crate::DEFAULT_COUNT || seed.is_multiple_of(5);
    let (scope, uncalled) = Default::default();
    Generator { random, features, portable_floats, has_gangs, scope, uncalled, fuel: 0, names: 0 }
        .program(seed, size)
}

impl Generator {
    fn program(&mut self, seed: u64, size: u32) -> String {
        let mut text =
            format!("// {:?}\nuse striate::half::{{bf16, f16}};\nuse striate::prelude::*;\n", self.features);
        if self.has(Feature::Iterators) {
            text += crate::cursors::ITERATORS;
        }
        if self.has(Feature::Handles) {
            text += crate::handles::ITEMS;
        }
        if [Feature::Slices, Feature::Iterators, Feature::Handles]
            .into_iter()
            .any(|feature| self.has(feature))
        {
            text += "#[kernel]\nconst WORDS: [u32; 4] = [3, 1, 4, 1];\n";
        }
        text += &self.types();
        let writers = [
            (Feature::Constants, Self::constants as fn(&mut Self) -> String),
            (Feature::Methods, Self::module),
            (Feature::Traits, Self::traits),
            (Feature::Helpers, Self::helper),
            (Feature::GenericHelpers, Self::generic_helper),
        ];
        for (feature, write) in writers {
            if self.has(feature) {
                text += &write(self);
            }
        }
        text + &self.kernel(seed, size)
    }

    fn kernel(&mut self, seed: u64, size: u32) -> String {
        let generic = self.has(Feature::GenericKernel).then(|| self.bound());
        let actual = generic.as_ref().map_or(U32, |(_, actual)| actual.clone());
        // The arguments are written in the host's scope, which has `u` and no `T`.
        let mut host = self.scope.clone();
        let mut text = String::new();
        let mut extras = Extras::default();
        let mut values = Vec::new();
        let mut generics = String::new();
        let mut given = String::new();
        if let Some((bound, _)) = generic {
            generics = format!("<T: {bound:?}, const N: usize>");
            given = format!("::<{actual}, {}>", self.random.usize(..40));
            self.add_type(Type::Parameter(bound));
            self.declare("N", &USIZE, false);
            values.push(Type::Parameter(bound));
        }
        if self.has(Feature::Values) {
            values.extend([self.any_type(), self.any_type()]);
        }
        if self.has(Feature::Ops) {
            let argument = self.any_type();
            let result = self.any_type();
            let from = argument.instance(&actual);
            let to = result.instance(&actual);
            let op = self.on_host(&mut host, |g| {
                if g.one_in(3) {
                    text += &g.unary_helper(&from, &to);
                }
                g.helper_named(&from, &to).unwrap_or_else(|| g.op(&from, &to))
            });
            let ty = Type::Function(Rc::new(argument), Rc::new(result));
            extras.add(&format!("f: {ty}"), &op, &format!("op!({op})"));
            self.declare("f", &ty, false);
        }
        for ty in values {
            let name = self.name("given");
            let value = self.on_host(&mut host, |g| g.argument(&ty.instance(&actual)));
            extras.add(&format!("mut {name}: {ty}"), &value, &value);
            self.declare(&name, &ty, true);
        }
        let cell = if self.has(Feature::Cells) { self.cells(&mut extras).instance(&actual) } else { U32 };
        if self.has(Feature::MixedCells) && !self.has(Feature::Cells) {
            self.mixed_cells(&mut extras, &mut host);
        }
        self.reals(&mut extras);

        self.scope.in_kernel = true;
        self.declare("u", &U32, false);
        self.declare("(*a)", &U32, false);
        self.declare("(*b)", &Type::Integer("i32"), false);
        self.declare("(*out)", &U32, true);
        let signature = Signature { generics, given, extras };
        let Functions { definitions, extent, plain, launcher } = match self.is_block() {
            true => self.block_kernel(size, &signature),
            false => self.item_kernel(size, &signature),
        };
        let floats = match self.has_floats() {
            true if self.portable_floats => "Portable",
            true => "Any",
            false => "None",
        };
        let races = self.has(Feature::SharedStores);
        let digest = self.digest_of("cell", &cell);
        let given = signature.given;
        let launched = signature.extras.launched;
        format!(
            "{text}{definitions}
#[test]
fn agrees_with_rust() {{
crate::compare(&crate::Subject {{
source: file!(),
seed: {seed},
cases: &[({extent:?}, 3), ({extent:?}, 70)],
floats: crate::Floats::{floats},
races: {races},
has_exact_indices: false,
plain: |&crate::Inputs {{ extent, u, ref table, ref a, ref b }}, outputs| {plain},
launch: |device, &crate::Inputs {{ extent, u, ref table, ref a, ref b }}, crate::Outputs {{ own, out, cells }}| {{
subject::{launcher}.launch{given}(device, u, &table[..], &a[..], &b[..], &mut own[..], &mut out[..]{launched})
}},
cell_size: size_of::<{cell}>(),
cell_digest: |cells, i| {{ let cell = cells.view::<{cell}>()[i]; {digest} }},
}});
}}
"
        )
    }

    fn is_block(&self) -> bool {
        Feature::OF_BLOCKS.iter().any(|&feature| self.has(feature))
    }

    fn item_kernel(&mut self, size: u32, Signature { generics, given, extras }: &Signature) -> Functions {
        // Four registers to a value, which is the default for a small kernel, take longest to build.
        let options = self.pick(&["", "items = 1", "items = 1", "items = 2", "items = 4"]);
        let options = if self.has_gangs { options } else { "scalar, items = 1" };
        let body = self.body(size);
        let Extras { parameters, plain, .. } = extras;
        let rest = format!(
            "{generics}(t: Thread, u: u32, table: &[u32], a: &u32, b: &i32,\nown: &mut [u32], out: &mut u32{parameters})"
        );
        let mut definitions =
            format!("#[kernel({options})]\nfn subject{rest} {}\n", spelling::as_kernel(&body));
        let mut oracle = "subject";
        if body.contains("@noted") {
            oracle = "twin";
            definitions += &format!("fn twin{rest} {}\n", spelling::as_twin(&body));
        }
        let plain = format!(
            "crate::plain::each_item(outputs, &|i, crate::Outputs {{ own, out, cells }}| {{
{oracle}{given}(Thread::new(i, extent), u, table, &a[i], &b[i], own, &mut out[i]{plain})
}})"
        );
        // Rows long enough for a full tile at every level, and a ragged one.
        Functions { definitions, extent: [150, 3], plain, launcher: "over(extent)" }
    }

    fn block_kernel(&mut self, size: u32, Signature { generics, given, extras }: &Signature) -> Functions {
        // Some are whole gangs, warps and subgroups, and some are not.
        let threads = self.pick(&[1, 2, 5, 8, 12, 16, 24, 31, 32, 32, 33, 64, 100]);
        let tile = self.type_that(|ty| ty.meets(Bound::Element)).unwrap_or(U32);
        if self.has(Feature::SharedMemory) {
            self.declare("tile[t.x()]", &tile, true);
        }
        let body = spelling::for_block(&self.block_body(size, &tile));
        let Extras { parameters, plain, .. } = extras;
        let mut kernel = String::new();
        let mut twin = String::new();
        for (name, element, len) in [
            ("tile", tile.to_string(), threads),
            ("cell", "u32".into(), 1),
            ("counters", "AtomicU32".into(), 4),
        ] {
            if body.contains(&format!("{name}[")) {
                kernel += &format!("let mut {name} = block.shared::<{element}, {len}>();\n");
            }
        }
        kernel += &spelling::as_kernel(&body);
        twin += &spelling::as_block_twin(&body);
        let options = if self.has_gangs { "" } else { ", scalar" };
        let inputs = "u: u32, table: &[u32], a: &[u32], b: &[i32]";
        let definitions = format!(
            "use std::sync::atomic::{{AtomicU32, Ordering::Relaxed}};
#[kernel(block = {threads}{options})]
fn subject{generics}(block: Block, {inputs},\nown: &mut [u32], out: &mut [u32]{parameters}) {{\n{kernel}\n}}
async fn twin{generics}(block: crate::block::Position, mut turn: crate::block::Turn<{tile}>,
{inputs}{parameters}) {{\n{twin}\n}}
"
        );
        let plain = format!(
            "crate::block::each_block(extent, outputs, &|block, turn| {{
Box::pin(twin{given}(block, turn, u, table, a, b{plain}))
}})"
        );
        Functions { definitions, extent: [threads, 3], plain, launcher: "blocks(extent[1])" }
    }

    /// If the program has floats, adds a buffer of them with NaNs, infinities and both zeros.
    fn reals(&mut self, extras: &mut Extras) {
        let Some(ty) = self.type_that(|ty| ty.meets(Bound::Float)) else { return };
        let argument = format!("&crate::data::REALS.{ty}[..]");
        extras.add(&format!("reals: &[{ty}]"), &argument, &argument);
        for index in ["t.index()", "t.index()", "(*a) as usize % reals.len()", "u as usize + t.y()"] {
            self.declare(&format!("reals[{index}]"), &ty, false);
        }
    }

    fn on_host(&mut self, host: &mut Scope, write: impl FnOnce(&mut Self) -> String) -> String {
        std::mem::swap(&mut self.scope, host);
        let text = write(self);
        std::mem::swap(&mut self.scope, host);
        text
    }

    /// A by-value argument. The host computes it, so it must not panic.
    fn argument(&mut self, ty: &Type) -> String {
        let floats =
            [Feature::Floats, Feature::Halves].into_iter().filter(|&feature| self.has(feature)).collect();
        let features = std::mem::replace(&mut self.features, floats);
        let text = self.nested(|g| {
            g.scope.callees.clear();
            g.declare("u", &U32, false);
            g.expression(ty, 1)
        });
        self.features = features;
        text
    }

    /// A closure that captures `u`, in a way that shows its type.
    fn op(&mut self, argument: &Type, result: &Type) -> String {
        self.nested(|g| {
            g.declare("captured", &U32, false);
            g.declare("p", argument, false);
            format!("|p: {argument}| {{ let captured: u32 = u; {} }}", g.mixed("p", argument, result, 2))
        })
    }

    /// Adds a buffer whose elements have tags or padding. The host makes each from a word, and hashes it into that again.
    fn mixed_cells(&mut self, extras: &mut Extras, host: &mut Scope) {
        let mixed = self.type_that(|ty| ty.can_be_stored() && ty.layout().is_none() && *ty != Type::Bool);
        let ty = mixed.unwrap_or_else(|| Type::Tuple(vec![Type::Bool, U32]));
        let value = self.on_host(host, |g| g.argument(&ty));
        let digest = self.digest_of("cell", &ty);
        let made = |words| format!("crate::data::Made::<{ty}>::new({words}, |u| {value}, |cell| {digest})");
        let [one, all] = ["&mut cells.view()[i..=i]", "cells.view()"].map(made);
        extras.add(
            &format!("cells: &mut {ty}"),
            &format!("&mut {one}.values[0]"),
            &format!("&mut {all}.values[..]"),
        );
        (0..2).for_each(|_| self.declare("(*cells)", &ty, true));
    }

    /// Adds a buffer of arrays, structs or other elements, and gives their type.
    fn cells(&mut self, extras: &mut Extras) -> Type {
        let fits = |ty: &Type| ty.meets(Bound::Element) || matches!(ty, Type::Parameter(_));
        let unusual = self.type_that(|ty| fits(ty) && !matches!(ty, Type::Integer("u32" | "i32")));
        let ty = unusual.unwrap_or_else(|| {
            let element = Type::Integer(self.pick(&["u8", "i16", "u32"]));
            let array = Type::Array(Rc::new(element.clone()), self.random.usize(2..6));
            self.add_type(element);
            array
        });
        let (parameter, plain, launched, place) = self.pick(&[
            ("&$t", "&cells.view()[i]", "&*cells.view()", "(*cells)"),
            ("&mut $t", "&mut cells.view()[i]", "cells.view()", "(*cells)"),
            ("&[$t]", "cells.view()", "&*cells.view()", "cells[*a as usize % cells.len()]"),
            ("&[$t]", "cells.view()", "&*cells.view()", "cells[u as usize]"),
            ("&mut [$t]", "cells.view()", "cells.view()", "cells[t.index()]"),
            ("&mut [$t]", "cells.view()", "cells.view()", "cells[t.count() - 1 - t.index()]"),
        ]);
        extras.add(&format!("cells: {}", parameter.replace("$t", &ty.to_string())), plain, launched);
        // Twice, so that it is drawn often.
        (0..2).for_each(|_| self.declare(place, &ty, parameter.starts_with("&mut")));
        ty
    }
}
