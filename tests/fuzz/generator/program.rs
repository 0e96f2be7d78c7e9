//! A whole program: its items, the kernel `subject`, and the test that hands that kernel to the harness.

use crate::scope::{Feature, Generator, Scope};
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

/// The source of a seed's module.
pub fn write(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    // Most programs are small, since many of those find more than a few large ones in the same time.
    let (count, size) = match random.u8(..40) {
        0 => (6, random.u32(12..24)),
        1..7 => (4, random.u32(5..10)),
        _ => (3, random.u32(2..5)),
    };
    // These have the most ways to meet the others.
    let favoured = [
        Feature::Arrays,
        Feature::Arrays,
        Feature::Slices,
        Feature::Structs,
        Feature::Narrow,
        Feature::Helpers,
    ];
    let features = random.choose_multiple(Feature::ALL.into_iter().chain(favoured), count);
    let (scope, uncalled) = Default::default();
    Generator { random, features, scope, uncalled, fuel: 0, names: 0 }.program(size)
}

impl Generator {
    fn program(&mut self, size: u32) -> String {
        let mut text =
            format!("// {:?}\nuse striate::half::{{bf16, f16}};\nuse striate::prelude::*;\n", self.features);
        if self.has(Feature::Slices) {
            text += "#[kernel]\nconst WORDS: [u32; 4] = [3, 1, 4, 1];\n";
        }
        text += &self.types();
        let writers = [
            (Feature::Constants, Self::constants as fn(&mut Self) -> String),
            (Feature::Methods, Self::module),
            (Feature::Helpers, Self::helper),
            (Feature::GenericHelpers, Self::generic_helper),
        ];
        for (feature, write) in writers {
            if self.has(feature) {
                text += &write(self);
            }
        }
        text + &self.kernel(size)
    }

    fn kernel(&mut self, size: u32) -> String {
        let generic = self.has(Feature::GenericKernel).then(|| self.bound());
        let actual = generic.as_ref().map_or(U32, |(_, actual)| actual.clone());
        // The arguments are written in the host's scope, which has `u` and no `T`.
        let mut host = self.scope.clone();
        let (mut text, mut extras, mut values) = (String::new(), Extras::default(), Vec::new());
        let (mut generics, mut given) = (String::new(), String::new());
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
            let (argument, result) = (self.any_type(), self.any_type());
            let (from, to) = (argument.instance(&actual), result.instance(&actual));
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

        self.scope.in_kernel = true;
        self.declare("u", &U32, false);
        self.declare("(*a)", &U32, false);
        self.declare("(*b)", &Type::Integer("i32"), false);
        self.declare("(*out)", &U32, true);
        // Four registers to a value, which is the default for a small kernel, take longest to build.
        let items = self.pick(&["", "items = 1", "items = 1", "items = 2", "items = 4"]);
        let (body, Extras { parameters, plain, launched }) = (self.body(size), extras);
        let has_floats = self.has(Feature::Floats) || self.has(Feature::Halves);
        let (races, digest) = (self.has(Feature::SharedStores), self.digest_of("cell", &cell));
        format!(
            "{text}#[kernel({items})]
fn subject{generics}(t: Thread, u: u32, table: &[u32], a: &u32, b: &i32,
own: &mut [u32], out: &mut u32{parameters}) {body}
#[test]
fn agrees_with_rust() {{
crate::compare(&crate::Subject {{
source: file!(),
has_floats: {has_floats},
races: {races},
plain: |i, &crate::Inputs {{ u, ref table, ref a, ref b }}, crate::Outputs {{ own, out, cells }}| {{
subject{given}(Thread::new(i, crate::EXTENT), u, table, &a[i], &b[i], own, &mut out[i]{plain})
}},
launch: |device, &crate::Inputs {{ u, ref table, ref a, ref b }}, crate::Outputs {{ own, out, cells }}| {{
subject::over(crate::EXTENT).launch{given}(device, u, &table[..], &a[..], &b[..],
&mut own[..], &mut out[..]{launched})
}},
cell_size: size_of::<{cell}>(),
cell_digest: |cells, i| {{ let cell = cells.view::<{cell}>()[i]; {digest} }},
}});
}}
"
        )
    }

    fn on_host(&mut self, host: &mut Scope, write: impl FnOnce(&mut Self) -> String) -> String {
        std::mem::swap(&mut self.scope, host);
        let text = write(self);
        std::mem::swap(&mut self.scope, host);
        text
    }

    /// A by-value argument. The host computes it, so it must not panic.
    fn argument(&mut self, ty: &Type) -> String {
        let features = std::mem::take(&mut self.features);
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
