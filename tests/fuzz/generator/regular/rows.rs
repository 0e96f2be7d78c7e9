//! Bodies in which each item walks a row of its own. In the loop, `k` is the position and `v` the element there.

use super::{Kernel, digest};

/// The text before the loop, in it and after it.
#[derive(Default)]
struct Parts {
    before: String,
    trip: String,
    after: String,
}

impl Kernel {
    pub(super) fn row_loop(&mut self) -> String {
        let element = self.element;
        let most = self.array_len;
        let mut len =
            if self.one_in(6) { format!("{most}usize") } else { format!("(u as usize).min({most})") };
        let pitch = if self.one_in(3) { format!("{most}usize") } else { len.clone() };
        let need = format!("(count - 1) * {pitch} + {len}");
        if self.one_in(5) {
            len = format!("{len}.saturating_sub({} as usize % 16)", self.datum());
        }
        let mut header = self.header();
        let mut read = String::new();
        match self.random.u8(..8) {
            0 | 1 => {
                let arrays = format!("&crate::data::NUMBERS.{element}.as_chunks::<{most}>().0[..count]");
                read = format!(
                    "let v = {}[k];",
                    self.own("array", "&", &format!("[{element}; {most}]"), arrays)
                );
            }
            2 => {
                let row = self.flat("row..row + len", &need);
                header = format!("for (k, &v) in {row}.iter().enumerate() {{");
            }
            _ => {
                let index = self.pick(&["row + k", "k + row", "row + len - 1 - k", "row + k / 2", "k"]);
                let index = if self.one_in(2) { "row + k" } else { index };
                read = format!("let v = {};", self.flat(index, &need));
            }
        }
        let mut parts = Parts::default();
        let mut row = None;
        for _ in 0..self.random.u8(1..4) {
            let statement = match self.random.u8(..12) {
                0..6 => self.reduction(&mut parts),
                6 | 7 => self.recurrence(&mut parts),
                _ => {
                    let row = row.get_or_insert_with(|| self.output_row(&mut parts));
                    self.row_store(row)
                }
            };
            parts.trip += &match self.one_in(4) {
                true => format!("if {} {{ {statement} }}\n", self.condition()),
                false => statement + "\n",
            };
            if self.one_in(12) {
                let jump = self.pick(&["break", "break", "continue", "return"]);
                parts.trip += &format!("if v as u8 % 32 == 5 {{ {jump}; }}\n");
            }
        }
        let Parts { before, trip, after } = parts;
        let mut walk = format!("{header}\n{read}\n{trip}}}");
        if self.one_in(6) {
            walk = format!("if {} % 3 != 0 {{ {walk} }}", self.datum());
        }
        let out = self.out();
        let operator = self.pick(&["=", "^="]);
        format!(
            "let (len, row, mut sum) = ({len}, t.index() * {pitch}, 0u32);\n{before}{walk}\n{after}{out} {operator} sum;"
        )
    }

    /// The start of a loop in which `k` stays below `len`.
    fn header(&mut self) -> String {
        let unusual = [
            "for k in 1..len {",
            "for k in u as usize % 5..len {",
            "for k in (0..len).rev() {",
            "for k in (0..len).step_by(2) {",
            "for k in 1..=len { let k = k - 1;",
            "for k in 0..len as u32 { let k = k as usize;",
            "for k in -3..len as i32 - 3 { let k = (k + 3) as usize;",
            "let mut next = 0usize; while next < len { let k = next; next += 1;",
        ];
        if self.one_in(2) { "for k in 0..len {" } else { self.pick(&unusual) }.into()
    }

    /// A condition that holds in some trips.
    fn condition(&mut self) -> String {
        let tests =
            ["v > 50 as $e", "v as u8 % 4 != 0", "v as u8 % 16 == 1", "k % 3 != 0", "k + 3 < len", "k >= 9"];
        self.pick(&tests).replace("$e", self.element)
    }

    /// Declares a variable for the loop to change, whose last value counts.
    fn variable(&mut self, parts: &mut Parts, ty: &str) -> String {
        let name = self.name("s");
        let start = self.pick(&["0", "1", "77", "u"]);
        parts.before += &format!("let mut {name} = {start} as {ty};\n");
        parts.after += &format!("sum = sum * 31 + {};\n", digest(&name, ty));
        name
    }

    /// A statement whose trips could run in any order, unless it sums floats.
    fn reduction(&mut self, parts: &mut Parts) -> String {
        let wider = self.pick(&["u32", "i32", "i32", "u16", "i64", "f32"]);
        let ty = if self.one_in(2) { self.element } else { wider };
        let extremes = [
            "$s = $s.min($x);",
            "$s = $x.max($s);",
            "if $x > $s { $s = $x; }",
            "$s = if $s < $x { $s } else { $x };",
        ];
        let mut term = format!("(v as {ty})");
        let form = match self.random.u8(..3) {
            0 => self.pick(&extremes),
            _ if !ty.starts_with('f') => self.pick(&[
                "$s += $x;",
                "$s += $x * $x;",
                "$s -= $x ^ k as $t;",
                "$s *= $x | 1;",
                "$s &= $x | !(1 << (k % 7));",
                "$s |= $x & (1 << (k % 7));",
                "$s ^= $x;",
                "$s += 1;",
                "$s += ($x > 9) as $t;",
            ]),
            _ => self.pick(&["$s += $x;", "$s -= $x * 0.3;"]),
        };
        // With integer elements, floats stay whole and small, so `fast_math` changes no result.
        if ty == "f32" && !self.has_floats() {
            (self.fast_math, term) = (self.fast_math || self.one_in(2), "(v as i8 as f32)".into());
        }
        let form = if self.has_floats() { form.into() } else { form.replace("0.3", "3.0") };
        form.replace("$s", &self.variable(parts, ty)).replace("$x", &term).replace("$t", ty)
    }

    /// A statement that looks like a reduction, and needs the trips in order.
    fn recurrence(&mut self, parts: &mut Parts) -> String {
        let ty = self.pick(&["i32", "i32", "u32", "i16", "u8"]);
        let form = self.pick(&[
            "if $x > $s { $s = $x; $r = k as $t; }",
            "if $x <= $s { $s = $x; $r = k as $t; }",
            "$s += $x; $r ^= $s;",
            "$r = $r.max($s); $s += $x;",
            "$r += ($x > $s) as $t; $s = $x;",
            "$s = $s * 3 + $x;",
            "$s = $x - $s;",
            "$s = $s.saturating_add($x);",
            "$s = ($s + $x).min(100);",
            "$s += $x; $s ^= 5;",
            "if $s < 99 { $s += $x & 7; }",
            "$s = $x; $r = k as $t;",
            "($s, $r) = ($r + $x, $s);",
        ]);
        let mut text = form.replace("$s", &self.variable(parts, ty));
        if text.contains("$r") {
            text = text.replace("$r", &self.variable(parts, ty));
        }
        text.replace("$x", &format!("(v as {ty})")).replace("$t", ty)
    }

    /// Element `$i` of a row that the item may write: in its own element, in a slice, or in a private array.
    fn output_row(&mut self, parts: &mut Parts) -> String {
        let element = self.element;
        let len = self.array_len;
        match self.random.u8(..5) {
            0 => {
                parts.before += &format!("let mut private = [2 as {element}; {len}];\n");
                parts.after +=
                    &format!("for k in 0..len {{ sum = sum * 31 + {}; }}\n", digest("private[k]", element));
                parts.after += &format!("sum ^= {};\n", digest(&format!("private[len % {len}]"), element));
                "private[$i]".into()
            }
            1 => {
                let cells = self.cells(len);
                self.own("cells", "&mut ", &format!("[{element}; {len}]"), cells) + "[$i]"
            }
            2 => {
                let cells = self.cells(len);
                self.take("cells", format!("&mut [[{element}; {len}]]"), cells, false);
                "cells[t.index()][$i]".into()
            }
            _ => {
                let numbers = format!("{}.as_flattened_mut()", self.cells(len));
                self.take("cells", format!("&mut [{element}]"), numbers, false);
                "cells[row + $i]".into()
            }
        }
    }

    /// A store to that row, which may depend on what another trip stores.
    fn row_store(&mut self, row: &str) -> String {
        let distance = self.pick(&["1", "1", "3", "8", "17", "(u as usize % 20)"]);
        let (guard, to, from) = match self.random.u8(..12) {
            0..4 => (None, "k", None),
            4..7 => (None, "k", Some("k")),
            7 => (Some("k >= $d"), "k", Some("k - $d")),
            8 => (Some("k + $d < len"), "k", Some("k + $d")),
            9 => (Some("k + $d < len"), "k + $d", Some("k")),
            _ => (
                None,
                self.pick(&["len - 1 - k", "k / 2", "k", "0"]),
                self.pick(&[None, Some("k"), Some("len / 2")]),
            ),
        };
        let other = from.map_or_else(|| format!("k as {}", self.element), |from| row.replace("$i", from));
        let statement = format!("{} = v {} {other};", row.replace("$i", to), self.pick(&["+", "-"]));
        guard
            .map_or(statement.clone(), |guard| format!("if {guard} {{ {statement} }}"))
            .replace("$d", distance)
    }
}
