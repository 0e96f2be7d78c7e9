//! Random statements, with control flow that lanes take differently. Every loop ends.

use super::Generator;

impl Generator {
    /// A block of statements, and then what `last` writes while their variables are in scope.
    pub fn body(&mut self, depth: u32, last: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.variables.len();
        let statements: String =
            (0..self.random.u32(1..3 + depth)).map(|_| self.statement(depth) + "\n").collect();
        let last = last(self);
        self.variables.truncate(outer);
        format!("{{\n{statements}{last}\n}}")
    }

    /// A `u32` that depends on most variables in scope. The others are dead, which is a case too.
    pub fn digest(&mut self) -> String {
        let kept = self.variables.iter().filter(|_| self.random.u8(..4) > 0);
        kept.fold("0u32".into(), |digest, variable| {
            format!("({digest}).wrapping_mul(31) ^ ({} as u32)", variable.name)
        })
    }

    /// A block that may end in a jump.
    fn arm(&mut self, depth: u32) -> String {
        self.body(
            depth - 1,
            |generator| if generator.random.u8(..3) == 0 { generator.jump() } else { String::new() },
        )
    }

    fn jump(&mut self) -> String {
        if !self.loops.is_empty() && self.random.u8(..5) > 0 {
            return format!("{} {};", self.pick(&["break", "continue"]), self.pick(&self.loops.clone()));
        }
        let digest = self.digest();
        if self.in_kernel { format!("*out = {digest}; return;") } else { format!("return {digest};") }
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.random.u8(..if depth == 0 { 8 } else { 15 }) {
            0..3 => {
                let (name, ty, depth) = (self.name("v"), self.any_type(), self.random.u32(..3));
                let value = self.expression(ty, depth);
                self.declare(&name, ty, true);
                format!("let mut {name}: {ty} = {value};")
            }
            3 if self.in_kernel => {
                let index =
                    self.pick(&["t.index()", "t.count() + t.index()", "3 * t.count() - 1 - t.index()"]);
                format!("own[{index}] {} {};", self.pick(&["=", "+="]), self.expression("u32", 1))
            }
            4 => format!("if {} {{ {} }}", self.expression("bool", 2), self.jump()),
            3..8 => self.assignment(),
            8..10 => format!("if {} {}", self.expression("bool", 2), self.arm(depth)),
            10 => format!("if {} {} else {}", self.expression("bool", 2), self.arm(depth), self.arm(depth)),
            11 => {
                let (value, guard) = (self.expression("u32", 1), self.expression("bool", 1));
                let [first, second, last] = [(); 3].map(|()| self.arm(depth));
                format!("match {value} % 6 {{ 0 | 5 => {first} 1..=3 if {guard} => {second} _ => {last} }}")
            }
            _ => self.repetition(depth),
        }
    }

    fn assignment(&mut self) -> String {
        let mutable: Vec<_> = self
            .variables
            .iter()
            .filter(|variable| variable.mutable)
            .map(|v| (v.name.clone(), v.ty))
            .collect();
        let ((name, ty), (other, other_type)) = (self.pick(&mutable), self.pick(&mutable));
        match self.random.u8(..5) {
            0 => format!(
                "({name}, {other}) = ({}, {});",
                self.expression(ty, 1),
                self.expression(other_type, 1)
            ),
            1 if ty != "bool" => format!("{name} += 1 as {ty};"),
            2 if ty != "bool" => {
                format!("{name} {} {};", self.pick(&["+=", "-=", "*="]), self.expression(ty, 2))
            }
            _ => format!("{name} = {};", self.expression(ty, 2)),
        }
    }

    fn repetition(&mut self, depth: u32) -> String {
        let (label, counter) = (self.name("'l"), self.name("n"));
        let bound = if self.random.bool() {
            format!("{} % 5", self.expression("u32", 1))
        } else {
            self.pick(&["3u32", "1u32"]).into()
        };
        let (cond, outer, kind) = (self.expression("bool", 1), self.variables.len(), self.random.u8(..6));
        self.declare(&counter, "u32", false);
        self.loops.push(label.clone());
        let body = self.body(depth - 1, |_| String::new());
        self.loops.pop();
        // A `while` loop's counter outlives it.
        self.variables.truncate(outer + usize::from(kind < 2));
        match kind {
            0 => format!(
                "let mut {counter} = 0u32; {label}: while {counter} < {bound} && {cond} {{ {counter} += 1; {body} }}"
            ),
            1 => format!(
                "let mut {counter} = 0u32; {label}: loop {{ {counter} += 1; if {counter} > {bound} {{ break; }} {body} }}"
            ),
            2 => format!("{label}: for {counter} in (0..={bound}).rev().step_by(2) {body}"),
            3 => format!("{label}: for {counter} in 1..={bound} {body}"),
            _ => format!("{label}: for {counter} in 0..{bound} {body}"),
        }
    }
}
