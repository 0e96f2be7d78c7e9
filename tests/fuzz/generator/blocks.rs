//! Random block kernels, which have no race and no barrier that only some threads reach.
//!
//! A call in which the threads wait for one another is written `@all.method(…)@wait`, since the kernel and its
//! plain twin spell it differently. `tile` has an element for each thread, and `cell` and `counters` are shared too.

use crate::expressions::combined;
use crate::scope::{Feature, Generator};
use crate::types::{Bound, Type, U32};

const SYNC: &str = "@all.sync()@wait;";

impl Generator {
    /// The statements of a block kernel, of which there are about `size`.
    pub fn block_body(&mut self, size: u32, tile: &Type) -> String {
        self.scope.agreed =
            ["u", "(block.index() as u32)", "table[block.index() + 1]"].map(String::from).into();
        self.fuel = size;
        let mut text = String::new();
        for feature in self.features.clone() {
            let statement = match feature {
                Feature::Barriers => self.branch_or_loop(tile, 2),
                Feature::Collectives => self.collective(),
                Feature::LostValues => self.lost_value(),
                Feature::SharedMemory => self.exchange(tile),
                _ => self.apart(|g| g.featured(feature).unwrap_or_default()),
            };
            text += &(statement + "\n");
        }
        text + &self.ending(tile, 2)
    }

    /// The last statements, among which a thread may return on its own once no barrier is to come.
    fn ending(&mut self, tile: &Type, depth: u32) -> String {
        if depth > 0 && self.has(Feature::Barriers) && self.one_in(2) {
            let cond = self.agreed_test();
            let [then, otherwise] = [(); 2].map(|()| {
                self.nested(|g| {
                    let first = if g.one_in(2) { g.together(tile, 0) } else { String::new() };
                    format!("{{\n{first}\n{}\n}}", g.ending(tile, 0))
                })
            });
            return format!("if {cond} {then} else {otherwise}");
        }
        let mut text = String::new();
        if depth > 0 && self.fuel > 1 {
            text += &(self.together(tile, 1) + "\n");
        }
        if self.one_in(2) {
            let cond = self.expression(&Type::Bool, 0);
            let leave = self.jump();
            text += &match self.one_in(2) {
                true => format!("if {cond} {{ {leave} }}\n"),
                false => format!("for n in 0..u % 4 {{ if (*a) % 5 == n {{ {leave} }} }}\n"),
            };
        }
        let calls = self.due_calls();
        format!("{text}{calls}{}{}", self.conclusion(), self.pick(&["", " return;"]))
    }

    /// A statement that all the threads of a block start and finish.
    fn together(&mut self, tile: &Type, depth: u32) -> String {
        self.fuel = self.fuel.saturating_sub(1);
        match self.random.u8(..8) {
            0 | 1 if self.has(Feature::Collectives) => self.collective(),
            2 | 3 if self.has(Feature::SharedMemory) => self.exchange(tile),
            4 if self.has(Feature::LostValues) => self.lost_value(),
            5 if depth > 0 => self.branch_or_loop(tile, depth),
            6 => self.apart(|g| g.statement(1)),
            _ => format!("{} {SYNC} {}", self.assignment(), self.assignment()),
        }
    }

    /// What each thread does on its own before a barrier. To leave early, it breaks out of this.
    fn apart(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let label = self.name("'apart");
        self.nested(|g| {
            g.scope.exit = Some(label.clone());
            let text = write(g);
            match text.is_empty() {
                true => text,
                false => format!("{label}: {{ {text}\n{} }}", g.conclusion()),
            }
        })
    }

    /// A `u32` that is the same in all threads.
    fn agreed(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| self.pick(&self.scope.agreed.clone()));
        self.pick(&["$a", "$a", "($a + $b)", "($a >> 1 ^ $b)"]).replace("$a", &a).replace("$b", &b)
    }

    fn agreed_test(&mut self) -> String {
        format!("{} {}", self.agreed(), self.pick(&["% 2 == 0", "% 3 != 1", "> 9", "< 2"]))
    }

    /// A branch or a loop that all threads take alike, with barriers inside.
    fn branch_or_loop(&mut self, tile: &Type, depth: u32) -> String {
        let kind = self.random.u8(..6);
        let counter = self.name("x");
        let label = self.name("'l");
        let cond = self.agreed_test();
        let bound = format!("{} % 4", self.agreed());
        let is_loop = kind > 1;
        let arm = |g: &mut Self| {
            g.nested(|g| {
                if is_loop {
                    g.declare(&counter, &U32, false);
                    g.scope.agreed.extend([counter.clone(), counter.clone()]);
                    g.scope.agreed_loops.push(label.clone());
                }
                let mut parts = vec![g.together(tile, depth - 1)];
                if !parts[0].contains("@all") {
                    parts.push(SYNC.into());
                }
                if g.one_in(2) {
                    let at = g.random.usize(..=parts.len());
                    // It may look at what `reduce` gave, if that comes first.
                    let cond = if at == 0 { cond.clone() } else { g.agreed_test() };
                    parts.insert(at, format!("if {cond} {{ {} }}", g.agreed_jump()));
                }
                format!("{{\n{}\n{}\n}}", parts.join("\n"), g.conclusion())
            })
        };
        let body = arm(self);
        match kind {
            0 => format!("if {cond} {body}"),
            1 => format!("if {cond} {body} else {}", arm(self)),
            2 => format!(
                "let mut {counter} = {bound}; {label}: while {counter} > 0 {{ {counter} /= 2; {body} }}"
            ),
            3 => format!(
                "let mut {counter} = 0u32; {label}: loop {{ {counter} += 1; if {counter} > {bound} {{ break; }} {body} }}"
            ),
            _ => format!("{label}: for {counter} in 0..={bound} {body}"),
        }
    }

    fn agreed_jump(&mut self) -> String {
        match self.random.choice(self.scope.agreed_loops.clone()) {
            Some(label) if !self.one_in(3) => format!("{} {label};", self.pick(&["break", "continue"])),
            _ => "(*out) ^= 77; return;".into(),
        }
    }

    /// Threads write what is their own, and between two barriers read what is another's.
    fn exchange(&mut self, tile: &Type) -> String {
        #[rustfmt::skip]
        let other = match self.random.u8(..4) {
            0 => self.plain_index("t.width()", 0),
            _ => self.pick(&[
                "t.width() - 1 - t.x()", "(t.x() + 1) % t.width()", "t.x().saturating_sub(1)", "t.x() / 2",
                "u as usize % t.width()", "if t.x() + 3 < t.width() { t.x() + 3 } else { 0 }",
            ]).into(),
        };
        let (write, ty, read) = match self.random.u8(..6) {
            0 => {
                let value = self.expression(&U32, 1);
                let method = self.pick(&["add", "max", "xor"]);
                let at = self.plain_index("4", 0);
                let write = format!("counters[{at}].fetch_{method}({value}, Relaxed);");
                (write, &U32, format!("counters[({other}) % 4].load(Relaxed)"))
            }
            1 => {
                let write = format!("own[t.index()] = {};", self.expression(&U32, 1));
                (write, &U32, format!("own[t.y() * t.width() + ({other})]"))
            }
            _ => {
                let value = self.mixed("(*a)", &U32, tile, 1);
                let cond = self.expression(&Type::Bool, 0);
                let write = format!("tile[t.x()] = {value};");
                let write = if self.one_in(3) { format!("if {cond} {{ {write} }}") } else { write };
                (write, tile, format!("tile[{other}]"))
            }
        };
        format!("{write} {SYNC}\n{} {SYNC}", self.local(ty, &read))
    }

    /// A call of `reduce`, a scan or `load_striped`.
    fn collective(&mut self) -> String {
        let kind = self.random.u8(..9);
        if kind == 0 {
            let name = self.name("items");
            let items = self.random.usize(1..4);
            let digest = combined(Vec::from_iter((0..items).map(|i| format!("{name}[{i}]"))));
            let load =
                format!("let {name} = block.load_striped::<u32, {items}>(table, {});", self.leaf(&U32));
            return load + &self.local(&U32, &digest);
        }
        let is_reduce = kind < 5;
        let fits =
            |ty: &Type| if is_reduce { ty.meets(Bound::Integer) } else { !matches!(ty, Type::Parameter(_)) };
        let ty = self.type_that(fits).unwrap_or(U32);
        let name = self.name("x");
        let operation = match ty {
            Type::Integer(_) if is_reduce || self.one_in(2) => {
                self.pick(&["p.wrapping_add(q)", "p.min(q)", "p.max(q)", "p ^ q"]).into()
            }
            // The last value that passes a test. That is associative for any type, and not commutative.
            _ => format!("if {} % 3 == 0 {{ q }} else {{ p }}", self.digest_of("q", &ty)),
        };
        let value = self.mixed("(*a)", &U32, &ty, 1);
        let f = format!("|p: {ty}, q: {ty}| {operation}");
        let call = match kind {
            _ if is_reduce => format!("reduce(value, {f})"),
            5 | 6 => format!("inclusive_scan(value, {f})"),
            _ => format!("exclusive_scan(value, {}, {f})", self.constant(&ty)),
        };
        // Twice, so that it is drawn often.
        (0..2).for_each(|_| self.declare(&name, &ty, false));
        if is_reduce {
            self.scope.agreed.extend([format!("({name} as u32)"), format!("({name} as u32)")]);
        }
        format!(
            "let value: {ty} = {value}; let {name} = @all.{call}@wait; (*out) += {};",
            self.digest_of(&name, &ty)
        )
    }

    /// A thread may fault while it works out a step, without which the others' loop would never end.
    fn lost_value(&mut self) -> String {
        let form = self.pick(&[
            "table[table.len() - 1 + $f as usize]",
            "{ assert!($f == 0); 3 - 3 * $f }",
            "7 / (1 - $f) * (1 - $f)",
            "table.get(table.len() - 1 + $f as usize).copied().unwrap()",
        ]);
        let (value, step, n) = (form.replace("$f", &self.flag()), self.name("step"), self.name("x"));
        let writer = self.pick(&["0", "t.width() - 1", "2 % t.width()"]);
        let (passed, is_agreed) = match self.random.u8(..4) {
            0 => (format!("let {step} = @all.reduce({value}, |p: u32, q: u32| p.min(q))@wait;"), true),
            1 => {
                (format!("let {step} = @all.inclusive_scan({value}, |p: u32, q: u32| p.min(q))@wait;"), false)
            }
            _ => {
                let place = self.pick(&["cell[0]", "cell[0]", "own[t.y() * t.width()]"]);
                let write = format!("if t.x() == {writer} {{ {place} = {value}; }}");
                (format!("{SYNC} {write} {SYNC} let {step} = {place}; {SYNC}"), false)
            }
        };
        let (start, barrier) = if is_agreed && !self.one_in(3) { ("0u32", SYNC) } else { ("(*a) % 4", "") };
        let work = self.pick(&["(*out) += 1;", "(*out) ^= table[$n as usize % 8];", ""]).replace("$n", &n);
        let repetition = match self.random.u8(..3) {
            0 => format!("loop {{ {work} {barrier} {n} += {step}; if {n} >= 20 {{ break; }} }}"),
            1 => format!("while {n} < 20 {{ for _ in 0..{step}.min(9) {{ {n} += 1; }} {work} {barrier} }}"),
            _ => format!("while {n} < 20 {{ {work} {barrier} {n} += {step}; }}"),
        };
        self.declare(&n, &U32, false);
        format!("{passed}\nlet mut {n} = {start}; {repetition} (*out) += {n};")
    }
}
