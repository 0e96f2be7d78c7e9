//! Random types, constants and helpers, for a kernel to use.

use crate::scope::{Feature, Generator};
use crate::types::{Bound, Record, Type, U32, USIZE, listed};
use std::cmp::Reverse;
use std::rc::Rc;

impl Generator {
    /// Draws the program's types, and gives their definitions.
    pub fn types(&mut self) -> String {
        self.scope.types = vec![U32, Type::Integer("i32"), Type::Bool];
        let numbers: [(Feature, &[Type]); 5] = [
            (Feature::Narrow, &["u8", "i8", "u16", "i16"].map(Type::Integer)),
            (Feature::Wide, &["u64", "i64"].map(Type::Integer)),
            (Feature::Sizes, &["usize", "isize"].map(Type::Size)),
            (Feature::Floats, &["f32", "f32", "f64"].map(Type::Float)),
            (Feature::Halves, &["f16", "bf16"].map(Type::Half)),
        ];
        for (feature, choices) in numbers {
            if self.has(feature) {
                let drawn = [self.pick(choices), self.pick(choices)];
                self.scope.types.extend(drawn);
            }
        }
        let mut text = String::new();
        if self.has(Feature::Enums) {
            let variants = self.pick(&["A, B, C", "A = 3, B, C = 200", "A = 1, B = -7, C = 70_000"]);
            text += "#[kernel]\n#[derive(Clone, Copy, PartialEq, PartialOrd)]\n";
            text += &format!("pub enum Kind {{ {variants} }}\n");
            self.add_type(Type::Enum);
        }
        // Any of these may hold those before it.
        let mut compounds =
            vec![Feature::Arrays, Feature::Arrays, Feature::Tuples, Feature::Options, Feature::Structs];
        compounds.extend(self.has(Feature::Variants).then_some(Feature::Variants));
        self.random.shuffle(&mut compounds);
        for feature in compounds {
            if !self.has(feature) {
                continue;
            }
            let part = self.any_type();
            match feature {
                Feature::Arrays if self.has(Feature::Slices) && self.one_in(2) => self.add_array(U32),
                Feature::Arrays => self.add_array(part),
                Feature::Tuples => {
                    let other = self.any_type();
                    self.add_type(Type::Tuple(vec![part, other]));
                }
                Feature::Options => self.add_type(Type::Optional(Rc::new(part))),
                Feature::Variants => text += &self.choice(),
                _ => text += &format!("#[kernel]\n{}", self.record().1),
            }
        }
        text
    }

    /// Adds it twice, so that it is drawn more often than the types that every program has.
    pub fn add_type(&mut self, ty: Type) {
        self.scope.types.extend([ty.clone(), ty]);
    }

    fn add_array(&mut self, element: Type) {
        let lengths: &[usize] = if element.parts().is_empty() && !matches!(element, Type::Choice(_)) {
            &[1, 2, 3, 3, 4, 5, 8, 19]
        } else {
            &[2, 3]
        };
        let len = self.pick(lengths);
        self.add_type(Type::Array(Rc::new(element), len));
    }

    /// A struct and its definition. If the program has a buffer for it, it is an element.
    fn record(&mut self) -> (Type, String) {
        let is_element = self.has(Feature::Cells);
        let field = |g: &mut Self| g.type_that(|ty| !is_element || ty.layout().is_some()).unwrap_or(U32);
        let mut parts = Vec::from_iter((0..self.random.u8(2..4)).map(|_| field(self)));
        if is_element {
            parts.sort_by_key(|part| Reverse(part.layout().map(|(_, align)| align)));
            let layouts = Vec::from_iter(parts.iter().filter_map(Type::layout));
            let size: usize = layouts.iter().map(|(size, _)| size).sum();
            let padding = size.next_multiple_of(layouts[0].1) - size;
            parts.extend((padding > 0).then(|| Type::Array(Rc::new(Type::Integer("u8")), padding)));
        }
        let name = self.name("Record");
        let prefix = self.pick(&["", "field", "field"]);
        let fields =
            Vec::from_iter(parts.into_iter().enumerate().map(|(at, ty)| (format!("{prefix}{at}"), ty)));
        let body = match prefix {
            "" => format!("({});", listed(fields.iter().map(|(_, ty)| format!("pub {ty}")))),
            _ => format!(" {{ {} }}", listed(fields.iter().map(|(name, ty)| format!("pub {name}: {ty}")))),
        };
        let text = format!("#[derive(Clone, Copy, PartialEq, PartialOrd)]\npub struct {name}{body}\n");
        let ty = Type::Struct(Rc::new(Record { name, fields }));
        self.add_type(ty.clone());
        (ty, text)
    }

    /// The body of a function with these parameters, each as the text that stands for it and whether it
    /// can change.
    fn function(&mut self, parameters: &[(&str, &Type, bool)], result: Option<&Type>) -> String {
        self.nested(|g| {
            parameters.iter().for_each(|(text, ty, mutable)| g.declare(text, ty, *mutable));
            g.scope.result = result.cloned();
            let size = g.random.u32(..3);
            g.body(size)
        })
    }

    /// A struct with methods and operators, in a module or each marked by itself.
    pub fn module(&mut self) -> String {
        let (ty, mut text) = self.record();
        let mut kinds = [0, 1, 2, 3, 4, 5];
        self.random.shuffle(&mut kinds);
        for kind in &kinds[..2] {
            let name = self.name("method");
            let other = self.any_type();
            let (operator, method, sign) =
                self.pick(&[("Add", "add", "+"), ("Mul", "mul", "*"), ("BitXor", "bitxor", "^")]);
            let (header, receiver, template, result) = match kind {
                0 => (
                    format!("{ty} {{ pub fn {name}(&self"),
                    "(*self)",
                    format!("$0.{name}($1)"),
                    Some(self.any_type()),
                ),
                1 => (format!("{ty} {{ pub fn {name}(&mut self"), "(*self)", format!("$0.{name}($1)"), None),
                2 => (
                    format!("{ty} {{ pub fn {name}(mut self"),
                    "self",
                    format!("{ty}::{name}($0, $1)"),
                    Some(ty.clone()),
                ),
                3 => {
                    let header = format!(
                        "std::ops::{operator}<{other}> for {ty} {{ type Output = Self; fn {method}(mut self"
                    );
                    (header, "self", format!("($0 {sign} $1)"), Some(ty.clone()))
                }
                4 => {
                    let header = format!(
                        "std::ops::{operator}Assign<{other}> for {ty} {{ fn {method}_assign(&mut self"
                    );
                    (header, "(*self)", format!("$0 {sign}= $1"), None)
                }
                _ => {
                    let body = self.function(&[("self", &ty, true), ("SEVEN", &U32, false)], Some(&ty));
                    text += &format!(
                        "const SEVEN: u32 = 7;\nimpl std::ops::Neg for {ty} {{ type Output = Self;\n"
                    );
                    text += &format!("fn neg(mut self) -> Self {body} }}\n");
                    self.define("(-$0)".into(), vec![ty.clone()], Some(ty.clone()));
                    continue;
                }
            };
            let body = self.function(&[(receiver, &ty, *kind != 0), ("q", &other, true)], result.as_ref());
            let arrow = result.as_ref().map(|result| format!("-> {result}")).unwrap_or_default();
            text += &format!("impl {header}, mut q: {other}) {arrow} {body} }}\n");
            self.define(template, vec![ty.clone(), other], result);
        }
        if self.one_in(2) {
            let marked = text
                .replace("\nimpl ", "\n#[kernel]\nimpl ")
                .replace("\nconst SEVEN", "\n#[kernel]\nconst SEVEN");
            return format!("#[kernel]\n{marked}");
        }
        format!("#[kernel]\nmod model {{\nuse super::*;\n{text}}}\nuse model::{ty};\n")
    }

    /// A marked constant of any type, and a host constant that is used only where its type is evident.
    pub fn constants(&mut self) -> String {
        let primitive = |ty: &Type| matches!(ty, Type::Integer(_) | Type::Size(_) | Type::Float(_));
        let (marked, host) = (self.any_type(), self.type_that(primitive).unwrap_or(U32));
        let text = format!("#[kernel]\nconst MARKED: {marked} = {};\n", self.constant(&marked));
        self.declare("MARKED", &marked, false);
        let uses = [format!("(HOST as {host})"), format!("({{ let host: {host} = HOST; host }})")];
        let chosen = self.pick(&uses);
        self.declare(&chosen, &host, false);
        format!("{text}const HOST: {host} = {};\n", self.constant(&host))
    }

    pub fn helper(&mut self) -> String {
        let (name, p) = (self.name("helper"), self.any_type());
        let result = self
            .type_that(|ty| matches!(ty, Type::Optional(_) | Type::Choice(_)))
            .unwrap_or_else(|| self.any_type());
        let q = match self.random.u8(..3) {
            0 | 1 if self.has(Feature::Slices) => Type::Slice,
            0 | 1 if self.has(Feature::Closures) => {
                Type::Function(Rc::new(p.clone()), Rc::new(self.any_type()))
            }
            _ => self.any_type(),
        };
        if q != Type::Slice && !matches!(q, Type::Function(..)) && self.one_in(3) {
            let body = self.function(&[("(*p)", &p, true), ("f", &q, false)], None);
            self.define(format!("{name}(&mut $0, $1)"), vec![p.clone(), q.clone()], None);
            return format!("#[kernel(helper)]\nfn {name}(p: &mut {p}, f: {q}) {body}\n");
        }
        let body = self.function(&[("p", &p, true), ("f", &q, false)], Some(&result));
        self.define(format!("{name}($0, $1)"), vec![p.clone(), q.clone()], Some(result.clone()));
        format!("#[kernel]\nfn {name}(mut p: {p}, f: {q}) -> {result} {body}\n")
    }

    /// A helper of one argument, which can be passed by name.
    pub fn unary_helper(&mut self, argument: &Type, result: &Type) -> String {
        let (name, body) = (self.name("helper"), self.function(&[("p", argument, true)], Some(result)));
        self.define(format!("{name}($0)"), vec![argument.clone()], Some(result.clone()));
        format!("#[kernel]\nfn {name}(mut p: {argument}) -> {result} {body}\n")
    }

    /// A bound that one of the program's types meets, and that type.
    pub fn bound(&mut self) -> (Bound, Type) {
        loop {
            let bound =
                self.pick(&[Bound::Element, Bound::Number, Bound::Number, Bound::Integer, Bound::Float]);
            if let Some(ty) = self.type_that(|ty| ty.meets(bound)) {
                return (bound, ty);
            }
        }
    }

    /// A generic helper, of which the program calls two instances.
    pub fn generic_helper(&mut self) -> String {
        let (name, (bound, first)) = (self.name("generic"), self.bound());
        let t = Type::Parameter(bound);
        let f =
            if self.one_in(2) { Type::Function(Rc::new(t.clone()), Rc::new(t.clone())) } else { t.clone() };
        let body = self.nested(|g| {
            g.add_type(t.clone());
            let elements = [("row[q as usize % N]", &t, true), ("row[N - 1]", &t, true)];
            let others = [("p", &t, true), ("q", &U32, false), ("f", &f, false), ("N", &USIZE, false)];
            g.function(&[&others[..], &elements].concat(), Some(&t))
        });
        for actual in [self.type_that(|ty| ty.meets(bound)).unwrap_or(first.clone()), first] {
            let len = self.random.usize(1..4);
            let given = if self.one_in(2) { format!("::<{actual}, {len}>") } else { String::new() };
            let parameters =
                vec![actual.clone(), U32, Type::Array(Rc::new(actual.clone()), len), f.instance(&actual)];
            self.define(format!("{name}{given}($0, $1, $2, $3)"), parameters, Some(actual));
        }
        let parameters = format!("mut p: T, q: u32, mut row: [T; N], f: {f}");
        format!("#[kernel]\nfn {name}<T: {bound:?}, const N: usize>({parameters}) -> T {body}\n")
    }
}
