//! Random statements, with control flow that lanes take differently. Every loop ends.

use crate::cursors::Cursor;
use crate::expressions::combined;
use crate::scope::{Callee, Feature, Generator};
use crate::types::{Bound, Type, U32, VARIANTS, listed};

impl Generator {
    /// A function's body, of about `size` statements.
    pub fn body(&mut self, size: u32) -> String {
        let mut text = String::new();
        self.fuel = size;
        // A kernel gets a variable of its most elaborate type, and a statement for each feature.
        if let Some(ty) =
            self.scope.types.last().cloned().filter(|ty| self.scope.in_kernel && *ty != Type::Bool)
        {
            let value = self.expression(&ty, 1);
            text += &(self.local(&ty, &value) + "\n");
        }
        let mut owed = self.features.clone();
        owed.retain(|_| self.scope.in_kernel || self.one_in(2));
        while self.fuel > 0 || !owed.is_empty() {
            let is_owed = self.fuel == 0 || self.one_in(2);
            let statement = match owed.pop_if(|_| is_owed) {
                Some(feature) => self.featured(feature),
                None => Some(self.statement(3)),
            };
            text.extend(statement.map(|statement| statement + "\n"));
        }
        format!("{{\n{text}{}{}\n}}", self.due_calls(), self.conclusion())
    }

    /// Calls what nothing has called yet.
    pub fn due_calls(&mut self) -> String {
        let mut text = String::new();
        let is_due = |g: &Self, callee: &Callee| {
            g.uncalled.contains(callee) && (g.scope.in_kernel || callee.template.starts_with("f("))
        };
        for callee in self.scope.callees.clone() {
            if is_due(self, &callee) {
                text += &(self.invocation(&callee) + "\n");
            }
        }
        text
    }

    /// A `u32` that depends on most variables in scope. The others are dead, which is a case too.
    fn digest(&mut self, most: usize) -> String {
        let mut kept = self.scope.variables.clone();
        let are_few = kept.len() <= 2;
        kept.retain(|variable| variable.text != "(*out)" && (are_few || !self.one_in(6)));
        // What can change goes last, where it is sure of a place.
        kept.sort_by_key(|variable| variable.mutable);
        let latest = kept.iter().rev().take(most);
        let mut digests = Vec::from_iter(latest.map(|variable| self.digest_of(&variable.text, &variable.ty)));
        digests.extend(self.scope.cursors.iter().map(Cursor::digest));
        combined(digests)
    }

    /// What makes the variables matter.
    pub fn conclusion(&mut self) -> String {
        let digest = self.digest(if self.scope.agreed.is_empty() { 6 } else { 3 });
        match self.scope.result.clone() {
            Some(ty) => format!("let digest = {digest};\n{}", self.mixed("digest", &U32, &ty, 0)),
            None if self.scope.in_kernel => format!("(*out) ^= {digest};"),
            None => self.assignment(),
        }
    }

    /// A block that may end in a jump.
    pub fn arm(&mut self, depth: u32) -> String {
        self.nested(|g| {
            let mut text = String::new();
            for _ in 0..g.random.u32(..3).min(g.fuel) {
                text += &(g.statement(depth - 1) + "\n");
            }
            let last = if g.one_in(4) { g.jump() } else { g.assignment() };
            format!("{{\n{text}{last}\n}}")
        })
    }

    pub fn jump(&mut self) -> String {
        if !self.scope.loops.is_empty() && !self.one_in(5) {
            return format!(
                "{} {};",
                self.pick(&["break", "continue"]),
                self.pick(&self.scope.loops.clone())
            );
        }
        match self.scope.result.clone() {
            Some(ty) => format!("return {};", self.expression(&ty, 1)),
            None if self.scope.in_kernel => {
                let exit = self.scope.exit.as_ref().map_or("return".into(), |label| format!("break {label}"));
                format!("(*out) ^= {}; {exit};", self.digest(2))
            }
            None => "return;".into(),
        }
    }

    pub fn statement(&mut self, depth: u32) -> String {
        self.fuel = self.fuel.saturating_sub(1);
        if self.one_in(2) {
            let feature = self.pick(&self.features.clone());
            if let Some(text) = self.featured(feature) {
                return text;
            }
        }
        match self.random.u8(..if depth == 0 { 7 } else { 14 }) {
            0..3 => {
                let ty = self.any_type();
                let depth = self.random.u32(1..3);
                let value = self.expression(&ty, depth);
                self.local(&ty, &value)
            }
            3 if self.scope.in_kernel => self.store(),
            4 if !self.scope.loops.is_empty() || self.one_in(2) => {
                format!("if {} {{ {} }}", self.expression(&Type::Bool, 2), self.jump())
            }
            3..7 => self.assignment(),
            7 | 8 => format!("if {} {}", self.expression(&Type::Bool, 2), self.arm(depth)),
            9 => {
                format!("if {} {} else {}", self.expression(&Type::Bool, 1), self.arm(depth), self.arm(depth))
            }
            10 => self.matching(depth),
            _ => self.repetition(depth),
        }
    }

    pub fn local(&mut self, ty: &Type, value: &str) -> String {
        let name = self.name("v");
        self.declare(&name, ty, true);
        format!("let mut {name}: {ty} = {value};")
    }

    /// A statement that only programs with this feature have.
    pub fn featured(&mut self, feature: Feature) -> Option<String> {
        match feature {
            Feature::Slices if self.one_in(2) => self.slice_edit(),
            Feature::Slices => {
                let part = self.lasting_slice()?;
                Some(match self.variable_that(|variable| variable.ty == Type::Slice && variable.mutable) {
                    Some(variable) => format!("{} = {part};", variable.text),
                    None => self.local(&Type::Slice, &part),
                })
            }
            Feature::Handles => Some(self.statement_with_handles()),
            Feature::Iterators => Some(self.iteration()),
            Feature::Variants => self.question().or_else(|| self.variant_edit()),
            Feature::Large if self.scope.in_kernel => Some(self.statement_with_large()),
            Feature::Floats | Feature::Halves => {
                let ty = self.type_that(|ty| ty.meets(Bound::Float))?;
                let value = self.arithmetic(&ty, 1);
                Some(self.local(&ty, &format!("({value})")))
            }
            Feature::SharedStores if self.scope.in_kernel => Some(self.store()),
            Feature::Closures => {
                let name = self.name("closure");
                let argument = self.any_type();
                let result = self.any_type();
                let closure = self.nested(|g| {
                    // It takes copies of locals, so that they stay free to change.
                    g.scope.variables.retain(|variable| variable.text.chars().all(char::is_alphanumeric));
                    g.scope.callees.retain(|callee| !callee.template.starts_with("f("));
                    g.scope.in_kernel = false;
                    g.closure(&argument, &result, 1)
                });
                self.define(format!("{name}($0)"), vec![argument], Some(result));
                Some(format!("let {name} = move {closure};"))
            }
            Feature::Constants if self.one_in(3) => {
                let name = self.name("LOCAL");
                let ty = self.type_that(|ty| !matches!(ty, Type::Parameter(_)))?;
                let text = format!("const {name}: {ty} = {};", self.constant(&ty));
                self.declare(&name, &ty, false);
                Some(text)
            }
            Feature::References => {
                let (first, ty) = self.target()?;
                let second = self.place(&ty, true)?;
                let cond = self.expression(&Type::Bool, 1);
                let value = self.expression(&ty, 1);
                let change = self.assigning_operator(&ty);
                let chosen = format!("if {cond} {{ &mut {first} }} else {{ &mut {second} }}");
                Some(if self.one_in(3) {
                    self.local(&ty, &format!("{{ let value = {value}; std::mem::replace({chosen}, value) }}"))
                } else {
                    format!("{{ let value = {value}; let chosen = {chosen}; *chosen {change} value; }}")
                })
            }
            Feature::Helpers
            | Feature::Methods
            | Feature::GenericHelpers
            | Feature::Ops
            | Feature::Traits => {
                let callee = self.callee_that(|_| true)?;
                Some(self.invocation(&callee))
            }
            Feature::Options if matches!(self.scope.result, Some(Type::Optional(_))) => {
                let ty = self.type_that(|ty| matches!(ty, Type::Optional(_)))?;
                let Type::Optional(inner) = &ty else { return None };
                let value = self.expression(&ty, 1);
                Some(self.local(inner, &format!("{value}?")))
            }
            Feature::Arrays | Feature::Structs | Feature::Tuples | Feature::Options if self.one_in(3) => {
                let ty = self.type_that(|ty| !ty.parts().is_empty() || matches!(ty, Type::Optional(_)))?;
                let value = self.expression(&ty, 1);
                let jump = self.jump();
                Some(format!("let {} = {value} else {{ {jump} }};", self.pattern(&ty, 2)))
            }
            Feature::Faults if self.one_in(4) => Some(format!("assert!({} != 11);", self.leaf(&U32))),
            _ => None,
        }
    }

    fn invocation(&mut self, callee: &Callee) -> String {
        if let Some(ty) = &callee.result {
            let value = self.call(callee, 0);
            return self.local(ty, &value);
        }
        let ty = &callee.parameters[0];
        let mut text = String::new();
        let place = self.place(ty, true).unwrap_or_else(|| {
            let value = self.leaf(ty);
            text = self.local(ty, &value);
            self.place(ty, true).expect("one has just been declared")
        });
        self.uncalled.retain(|other| other != callee);
        let argument = self.expression(&callee.parameters[1], 1);
        let call = &callee.template;
        format!(
            "{text} {{ let argument = {argument}; {}; }}",
            call.replace("$0", &place).replace("$1", "argument")
        )
    }

    /// Something to assign to: a variable or a part of one.
    fn target(&mut self) -> Option<(String, Type)> {
        let variable = self.variable_that(|variable| variable.mutable && variable.ty != Type::Slice)?;
        let mut ty = variable.ty.clone();
        while !ty.parts().is_empty() && !self.one_in(4) {
            ty = self.pick(&ty.parts());
        }
        Some((self.projected(variable.text, &variable.ty, &ty), ty))
    }

    fn assigning_operator(&mut self, ty: &Type) -> &'static str {
        match ty.has_arithmetic() {
            true if self.must_be_portable(ty) => self.pick(&["=", "+=", "-="]),
            true => self.pick(&["=", "+=", "+=", "-=", "*="]),
            false => "=",
        }
    }

    pub fn assignment(&mut self) -> String {
        let (Some((place, ty)), Some((other, other_type))) = (self.target(), self.target()) else {
            return String::new();
        };
        if self.one_in(6) {
            let values = [self.expression(&ty, 1), self.expression(&other_type, 0)];
            return format!("({place}, {other}) = ({});", listed(values));
        }
        let operator = self.assigning_operator(&ty);
        let depth = self.random.u32(1..3);
        let value = self.expression(&ty, depth);
        match ty {
            // An operator that is a method borrows its left side before it evaluates its right.
            Type::Half(_) | Type::Parameter(_) => {
                format!("{{ let value = {value}; {place} {operator} value; }}")
            }
            _ => format!("{place} {operator} {value};"),
        }
    }

    /// A pattern, whose names it declares.
    fn pattern(&mut self, ty: &Type, depth: u32) -> String {
        match ty {
            _ if depth == 0 => self.bind(ty),
            Type::Bool if self.one_in(2) => self.random.bool().to_string(),
            Type::Integer(_) if depth > 1 || self.one_in(4) => {
                self.pick(&["(0 | 5)", "1..=9", "(4..)"]).into()
            }
            Type::Enum => format!("({} | {})", self.pick(&VARIANTS), self.pick(&VARIANTS)),
            Type::Choice(choice) => self.variant_pattern(choice, &mut |g, ty| g.pattern(ty, depth - 1)),
            Type::Optional(inner) => format!("Some({})", self.pattern(inner, depth - 1)),
            Type::Array(element, len) if *len > 1 => {
                format!("[{}, .., {}]", self.pattern(element, depth - 1), self.pattern(element, depth - 1))
            }
            Type::Tuple(_) | Type::Struct(_) => {
                let part = |ty| if self.one_in(4) { "_".into() } else { self.pattern(ty, depth - 1) };
                Self::shaped(ty, ty.parts().iter().map(part).collect())
            }
            _ => self.bind(ty),
        }
    }

    fn matching(&mut self, depth: u32) -> String {
        let ty = self.any_type();
        let value = self.expression(&ty, 1);
        let arms = [true, false].map(|guarded| {
            self.nested(|g| {
                let pattern = g.pattern(&ty, 2);
                let guard =
                    if guarded { format!("if {}", g.expression(&Type::Bool, 1)) } else { String::new() };
                format!("{pattern} {guard} => {}", g.arm(depth))
            })
        });
        let last = if self.one_in(2) { self.arm(depth) } else { "{}".into() };
        let small = if ty.meets(Bound::Integer) { " % 11" } else { "" };
        format!("match {value}{small} {{ {} _ => {last} }}", arms.concat())
    }

    fn repetition(&mut self, depth: u32) -> String {
        let label = self.name("'l");
        let bound = match self.random.u8(..3) {
            0 if self.scope.in_kernel && self.one_in(2) => "u % 4".into(),
            0 => self.pick(&["3u32", "1u32"]).into(),
            _ => format!("{} % 5", self.expression(&U32, 1)),
        };
        let cond = self.expression(&Type::Bool, 1);
        let mut kind = self.random.u8(..7);
        let mut source = format!("0..{bound}");
        let mut item = U32;
        match self.type_that(|ty| matches!(ty, Type::Array(_, ..=8))) {
            Some(array) if kind >= 4 => {
                (source, item) = (self.expression(&array, 0), array.parts().remove(0))
            }
            _ if self.has(Feature::Slices) && self.one_in(2) => {
                if let Some(slice) = self.lasting_slice() {
                    (source, kind) = (format!("{slice}.iter().copied()"), 4);
                }
            }
            _ => {}
        }
        let (n, body) = self.nested(|g| {
            g.scope.loops.push(label.clone());
            (g.bind(&item), g.arm(depth))
        });
        if kind < 2 {
            // This counter outlives its loop.
            self.declare(&n, &U32, false);
        }
        match kind {
            0 => format!("let mut {n} = 0u32; {label}: while {n} < {bound} && {cond} {{ {n} += 1; {body} }}"),
            1 => format!(
                "let mut {n} = 0u32; {label}: loop {{ {n} += 1; if {n} > {bound} {{ break; }} {body} }}"
            ),
            2 => format!("{label}: for {n} in (0..={bound}).rev().step_by(2) {body}"),
            3 => format!("{label}: for {n} in 1..={bound} {body}"),
            _ => format!("{label}: for {n} in {source} {body}"),
        }
    }
}
