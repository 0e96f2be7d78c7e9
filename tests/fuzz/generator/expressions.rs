//! Random expressions of a given type. None has an effect other than a panic, and each can stand as an
//! operand or a receiver.

use crate::scope::{Callee, Feature, Generator};
use crate::types::{Bound, Type, U32, VARIANTS, listed};
use std::rc::Rc;

impl Generator {
    pub fn expression(&mut self, ty: &Type, depth: u32) -> String {
        match ty {
            Type::Function(argument, result) => return self.function_value(argument, result),
            Type::Slice => return self.slice(depth),
            _ if depth == 0 => return self.leaf(ty),
            _ => {}
        }
        let depth = self.random.u32(depth / 2..depth);
        let special = match self.random.u8(..10) {
            0 => {
                let cond = self.expression(&Type::Bool, depth);
                let [then, otherwise] = self.operands(ty, depth);
                Some(format!("if {cond} {{ {then} }} else {{ {otherwise} }}"))
            }
            1 => {
                let callee = self.callee_that(|callee| callee.result.as_ref() == Some(ty));
                callee.map(|callee| self.call(&callee, depth))
            }
            2 | 3 => self.extraction(ty, depth),
            4 | 7 if *ty == U32 && self.goes_far() => Some(self.use_of_large()),
            4 | 5 if *ty == U32 && self.has(Feature::Slices) => Some(self.summary(depth)),
            6 if *ty == U32 && self.scope.in_kernel => Some(self.element(depth)),
            _ => None,
        };
        format!("({})", special.unwrap_or_else(|| self.operation(ty, depth)))
    }

    pub fn operands<const N: usize>(&mut self, ty: &Type, depth: u32) -> [String; N] {
        [(); N].map(|()| self.expression(ty, depth))
    }

    fn operation(&mut self, ty: &Type, depth: u32) -> String {
        match ty {
            Type::Bool => self.test(depth),
            Type::Array(element, len) => self.array(element, *len, depth),
            Type::Optional(inner) => self.option(inner, depth),
            Type::Choice(choice) => self.any_variant(choice, depth),
            Type::Struct(record) if self.one_in(2) => {
                let (field, part) = self.pick(&record.fields);
                format!("{ty} {{ {field}: {}, ..{} }}", self.expression(&part, depth), self.leaf(ty))
            }
            Type::Struct(_) | Type::Tuple(_) => self.assembled(ty, &mut |g, part| g.expression(part, depth)),
            Type::Enum => format!("[{}][{}]", listed(VARIANTS), self.index("3", depth)),
            Type::Parameter(Bound::Element) => self.leaf(ty),
            _ => self.arithmetic(ty, depth),
        }
    }

    pub fn leaf(&mut self, ty: &Type) -> String {
        let needs_variable = *ty == Type::Parameter(Bound::Element);
        if (needs_variable || !self.one_in(5))
            && let Some(place) = self.place(ty, false)
        {
            return place;
        }
        let text = match ty {
            Type::Bool => format!("{} & {} == 0", self.leaf(&U32), self.pick(&[1, 2, 6, 0x180])),
            Type::Array(..) | Type::Tuple(_) | Type::Struct(_) => self.assembled(ty, &mut Self::leaf),
            Type::Choice(choice) if !self.one_in(3) => self.variant(choice, &mut Self::leaf),
            Type::Optional(_) | Type::Enum | Type::Choice(_) => self.operation(ty, 0),
            _ if self.scope.in_kernel && self.one_in(4) => {
                let position = self.pick(&["index", "index", "x", "x", "y", "width", "count"]);
                self.converted(&format!("(t.{position}() as u32)"), &U32, ty)
            }
            _ if *ty != U32 && self.one_in(2) => {
                let word = self.leaf(&U32);
                self.converted(&word, &U32, ty)
            }
            _ => return self.constant(ty),
        };
        format!("({text})")
    }

    /// An expression that a `const` item can hold.
    pub fn constant(&mut self, ty: &Type) -> String {
        let text = match ty {
            Type::Bool => self.random.bool().to_string(),
            Type::Enum => self.pick(&VARIANTS).into(),
            Type::Choice(choice) => self.variant(choice, &mut Self::constant),
            Type::Optional(inner) if self.one_in(3) => format!("None::<{inner}>"),
            Type::Optional(inner) => format!("Some({})", self.constant(inner)),
            Type::Array(..) | Type::Tuple(_) | Type::Struct(_) => self.assembled(ty, &mut Self::constant),
            _ => self.edge_value(ty),
        };
        format!("({text})")
    }

    /// An array, tuple or struct, of the parts that `part` writes.
    fn assembled(&mut self, ty: &Type, part: &mut dyn FnMut(&mut Self, &Type) -> String) -> String {
        let mut parts = Vec::from_iter(ty.parts().iter().map(|ty| part(self, ty)));
        match ty {
            Type::Array(element, len) if *len <= 4 && !self.one_in(4) => {
                parts.extend((1..*len).map(|_| part(self, element)));
                format!("[{}]", listed(parts))
            }
            Type::Array(_, len) => format!("[{}; {len}]", parts[0]),
            _ => Self::shaped(ty, parts),
        }
    }

    /// A tuple or struct, as an expression or a pattern.
    pub fn shaped(ty: &Type, parts: Vec<String>) -> String {
        match ty {
            Type::Struct(record) if record.fields[0].0 == "0" => format!("{ty}({})", listed(parts)),
            Type::Struct(record) => {
                let fields =
                    record.fields.iter().zip(parts).map(|((name, _), part)| format!("{name}: {part}"));
                format!("{ty} {{ {} }}", listed(fields.rev()))
            }
            _ => format!("({})", listed(parts)),
        }
    }

    /// A variable of this type, or such a part of one.
    pub fn place(&mut self, ty: &Type, mutable: bool) -> Option<String> {
        let variable =
            self.variable_that(|variable| variable.ty.holds(ty) && (variable.mutable || !mutable))?;
        Some(self.projected(variable.text, &variable.ty, ty))
    }

    /// The fields and indices that lead from one type to another that it holds.
    pub fn projected(&mut self, whole: String, from: &Type, to: &Type) -> String {
        if from == to {
            return whole;
        }
        let (at, part) =
            self.pick(&Vec::from_iter(from.parts().into_iter().enumerate().filter(|(_, ty)| ty.holds(to))));
        let text = match from {
            Type::Array(_, len) if self.one_in(4) => format!("{whole}[{}]", self.random.usize(..*len)),
            Type::Array(_, len) => format!("{whole}[{}]", self.index(&len.to_string(), 0)),
            Type::Struct(record) => format!("{whole}.{}", record.fields[at].0),
            _ => format!("{whole}.{at}"),
        };
        self.projected(text, &part, to)
    }

    /// A `usize` that is below `len`, unless it is meant to fault.
    pub fn index(&mut self, len: &str, depth: u32) -> String {
        let index = self.plain_index(len, depth);
        if self.goes_far() { self.enlarged(&index) } else { index }
    }

    /// The same, with no large number on the way.
    pub fn plain_index(&mut self, len: &str, depth: u32) -> String {
        // Even a leaf may have indices of its own, so a whole variable ends the recursion.
        let whole =
            self.variable_that(|variable| variable.ty == U32).or_else(|| self.variable_that(|_| true));
        let word = match whole {
            _ if depth > 0 => self.expression(&U32, depth),
            Some(variable) if variable.ty == U32 => variable.text,
            Some(variable) => self.digest_of(&variable.text, &variable.ty),
            None => self.constant(&U32),
        };
        format!("({word} as usize % ({len}{}))", if self.dares() && self.one_in(3) { " + 1" } else { "" })
    }

    pub fn call(&mut self, callee: &Callee, depth: u32) -> String {
        self.uncalled.retain(|other| other != callee);
        let mut text = callee.template.clone();
        for (number, ty) in callee.parameters.iter().enumerate() {
            if text.contains(&format!("${number}")) {
                text = text.replace(&format!("${number}"), &self.expression(ty, depth));
            }
        }
        text
    }

    /// A closure, or the name of a helper.
    fn function_value(&mut self, argument: &Type, result: &Type) -> String {
        match self.helper_named(argument, result) {
            Some(name) => name,
            None => self.closure(argument, result, 1),
        }
    }

    pub fn helper_named(&mut self, argument: &Type, result: &Type) -> Option<String> {
        let fits = |callee: &Callee| {
            callee.template.starts_with("helper")
                && callee.parameters == [argument.clone()]
                && callee.result.as_ref() == Some(result)
        };
        self.callee_that(fits)?.template.strip_suffix("($0)").map(String::from)
    }

    pub fn closure(&mut self, argument: &Type, result: &Type, depth: u32) -> String {
        self.nested(|g| {
            // Without this, the arguments of a call could hold calls without end.
            g.scope
                .callees
                .retain(|callee| !callee.parameters.iter().any(|ty| matches!(ty, Type::Function(..))));
            let name = g.bind(argument);
            format!("|{name}: {argument}| {}", g.mixed(&name, argument, result, depth))
        })
    }

    /// An expression that is likely to depend on `input`.
    pub fn mixed(&mut self, input: &str, from: &Type, ty: &Type, depth: u32) -> String {
        let digest = self.digest_of(input, from);
        let other = self.expression(ty, depth);
        if ty.has_arithmetic() {
            return format!("({} - {other})", self.converted(&digest, &U32, ty));
        }
        format!("(if {digest} % 3 == 0 {{ {} }} else {{ {other} }})", self.leaf(ty))
    }

    /// A value that is taken out of an array, struct, `Option` or enum.
    fn extraction(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let optional = Type::Optional(Rc::new(ty.clone()));
        let whole = self.type_that(|whole| {
            (whole != ty && whole.holds(ty)) || [&optional, &Type::Enum].contains(&whole)
        })?;
        let value = self.expression(&whole, depth);
        Some(match &whole {
            Type::Enum => {
                let [first, second] = self.operands(ty, depth);
                let variant = self.pick(&VARIANTS);
                format!("match {value} {{ {variant} => {first}, _ => {second} }}")
            }
            Type::Optional(_) if self.dares() => format!("{value}.unwrap()"),
            Type::Optional(_) if self.one_in(2) => format!("{value}.unwrap_or({})", self.leaf(ty)),
            Type::Optional(_) => {
                format!("{value}.map_or({}, {})", self.leaf(ty), self.closure(ty, ty, depth))
            }
            Type::Array(element, _) if **element == *ty && self.one_in(2) => {
                let start = self.leaf(ty);
                let at = self.index("9", 0);
                match self.random.u8(..3) {
                    0 => format!("{value}.get({at}).copied().unwrap_or({start})"),
                    1 => format!(
                        "{value}.into_iter().find(|x| ({})(*x)).unwrap_or({start})",
                        self.closure(ty, &Type::Bool, 0)
                    ),
                    _ => self.nested(|g| {
                        let so_far = g.bind(ty);
                        let next = g.bind(ty);
                        format!(
                            "{value}.into_iter().fold({start}, |{so_far}, {next}| {})",
                            g.mixed(&next, ty, ty, 0)
                        )
                    }),
                }
            }
            _ => self.projected(value, &whole, ty),
        })
    }

    fn array(&mut self, element: &Type, len: usize, depth: u32) -> String {
        let ty = Type::Array(Rc::new(element.clone()), len);
        match self.random.u8(..3) {
            0 => format!("{}.map({})", self.expression(&ty, depth), self.closure(element, element, 0)),
            1 => {
                let name = self.name("made");
                let each = self.closure(&Type::Size("usize"), element, depth);
                format!("{{ let {name}: {ty} = std::array::from_fn({each}); {name} }}")
            }
            _ => self.assembled(&ty, &mut |g, part| g.expression(part, depth)),
        }
    }

    fn option(&mut self, inner: &Type, depth: u32) -> String {
        let ty = Type::Optional(Rc::new(inner.clone()));
        match self.random.u8(..5) {
            0 if depth > 0 => {
                format!("{}.map({})", self.expression(&ty, depth), self.closure(inner, inner, 0))
            }
            1 | 2 if inner.meets(Bound::Integer) => {
                let [a, b] = self.operands(inner, depth);
                format!("{a}.checked_{}({b})", self.pick(&["add", "sub", "mul", "div", "rem"]))
            }
            _ => {
                let cond = self.expression(&Type::Bool, depth);
                format!("if {cond} {{ Some({}) }} else {{ None }}", self.expression(inner, depth))
            }
        }
    }

    fn test(&mut self, depth: u32) -> String {
        if self.scope.in_kernel && self.one_in(6) {
            let tests = [
                "t.x() > 0",
                "t.x() + 2 < t.width()",
                "t.index() >= u as usize",
                "t.x() == 37",
                "t.x().wrapping_sub(9) < 30",
            ];
            return self.pick(&tests).into();
        }
        let ty = self.type_that(|ty| *ty != Type::Parameter(Bound::Element)).unwrap_or(U32);
        let [a, b] = self.operands(&ty, depth);
        let operators: &[&str] = match ty {
            Type::Bool => &["&&", "||", "&&", "||", "^", "==", "<"],
            Type::Array(..) | Type::Tuple(_) | Type::Struct(_) | Type::Optional(_) => &["==", "!="],
            Type::Float(_) | Type::Half(_) if self.one_in(3) => {
                #[rustfmt::skip]
                let form = self.pick(&[
                    "$a.is_nan()", "$a.is_finite()", "$a.is_infinite()", "$s.is_sign_negative()", "$a == $a",
                    "!($a < $b)", "!($a >= $b)", "$a - $b == $a - $a",
                ]);
                return form.replace("$s", &self.without_nan(&a, &ty)).replace("$a", &a).replace("$b", &b);
            }
            Type::Integer(_) | Type::Float(_) | Type::Half(_) if self.one_in(4) => {
                let question = self.pick(&["is_lt", "is_le", "is_eq", "is_ne", "is_gt", "reverse().is_ge"]);
                return format!("{}.{question}()", self.ordering(&a, &b, &ty));
            }
            _ => &["<", "<=", ">", ">=", "==", "!="],
        };
        format!("{a} {} {b}", self.pick(operators))
    }

    /// A `u32` that depends on all of a value. `value` may be evaluated more than once.
    pub fn digest_of(&mut self, value: &str, ty: &Type) -> String {
        let text = match ty {
            Type::Integer("u64" | "i64") => format!("{value} as u32 ^ ({value} >> 32) as u32"),
            Type::Float("f64") => {
                let bits = format!("{}.to_bits()", self.without_nan(value, ty));
                format!("{{ let bits = {bits}; {} }}", self.digest_of("bits", &Type::Integer("u64")))
            }
            Type::Float(_) | Type::Half(_) => format!("{}.to_bits() as u32", self.without_nan(value, ty)),
            Type::Parameter(Bound::Element) => "0u32".into(),
            Type::Parameter(_) => format!("{value}.cast::<i32>() as u32"),
            Type::Choice(choice) => self.digest_of_variant(value, choice),
            Type::Slice => format!("{value}.len() as u32 ^ {value}.first().copied().unwrap_or(3)"),
            Type::Optional(inner) => {
                format!("{value}.map_or(77, |inner| {})", self.digest_of("inner", inner))
            }
            Type::Array(element, _) => {
                let each = self.digest_of("each", element);
                format!("{value}.into_iter().fold(0u32, |hash, each| hash.wrapping_mul(33) ^ {each})")
            }
            Type::Tuple(parts) => {
                let digests =
                    parts.iter().enumerate().map(|(at, ty)| self.digest_of(&format!("{value}.{at}"), ty));
                combined(digests.collect())
            }
            Type::Struct(record) => {
                let digests =
                    record.fields.iter().map(|(name, ty)| self.digest_of(&format!("{value}.{name}"), ty));
                combined(digests.collect())
            }
            _ => format!("{value} as u32"),
        };
        format!("({text})")
    }
}

/// One `u32` from several.
pub fn combined(digests: Vec<String>) -> String {
    let mixed = digests.into_iter().reduce(|hash, next| format!("({hash}.wrapping_mul(31) ^ {next})"));
    mixed.unwrap_or_else(|| "0u32".into())
}
