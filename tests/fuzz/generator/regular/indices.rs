//! Compositions of the operations that are linear in pieces, in every type that an index is computed in.

use super::{Kernel, Kind};

/// What is known of an integer. A `usize` is always `Natural` and an `isize` never `Any`, or a launch could fault.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Range {
    Natural,
    /// Far from wrapping, and perhaps negative.
    Small,
    Any,
}

/// A variable that moves with the items.
pub struct Index {
    /// The statements that compute it.
    text: String,
    name: String,
    ty: &'static str,
    range: Range,
}

impl Index {
    fn is_signed(&self) -> bool {
        self.ty.starts_with('i')
    }

    /// Adds a step, in which `$v` is the variable and `$t` its type.
    fn then(&mut self, step: &str, range: Range) {
        let value = step.replace("$v", &self.name).replace("$t", self.ty);
        self.text += &format!("let {}: {} = {value};\n", self.name, self.ty);
        self.range = if range == Range::Small && !self.is_signed() { Range::Any } else { range };
    }

    /// A block that gives it as a `u32`.
    pub fn number(self) -> String {
        format!("{{\n{}{} as u32 }}", self.text, self.name)
    }
}

impl Kernel {
    /// Takes a `usize` through some steps. Any `offset` is a small `i32` that is added first.
    pub(super) fn index(&mut self, start: &str, offset: Option<&str>, steps: u32) -> Index {
        let ty = self.pick(&["usize", "usize", "usize", "u32", "i32", "i32", "isize", "i64"]);
        let mut index = Index { text: String::new(), name: self.name("v"), ty, range: Range::Natural };
        index.then(&format!("{start} as $t"), Range::Natural);
        match offset {
            Some(offset) if ty == "usize" => {
                let form =
                    self.pick(&["($v + ($o + 12) as usize).saturating_sub(12)", "$v + ($o + 12) as usize"]);
                index.then(&form.replace("$o", offset), Range::Natural);
            }
            Some(offset) => index.then(&format!("$v + {offset} as $t"), Range::Small),
            None => {}
        }
        if self.kind == Kind::Coordinates && !self.one_in(4) {
            let operator = self.pick(&["%", "/"]);
            let by = self.pick(&[4, 8, 16, 16, 24, 32, 48, 64]);
            index.then(&format!("$v {operator} {by}"), index.range);
        }
        (0..steps).for_each(|_| self.step(&mut index));
        index
    }

    /// A number that is not negative, and the same in all items of a row.
    fn amount(&mut self) -> String {
        match self.random.u8(..8) {
            0..4 => self.random.u8(1..5).to_string(),
            4 => self.random.u8(5..70).to_string(),
            _ => self.pick(&["(u as $t)", "((u % 8) as $t)", "(t.y() as $t)"]).into(),
        }
    }

    /// A positive number, which most often leaves room for a tile below it.
    fn limit(&mut self) -> String {
        match self.random.u8(..8) {
            0 => self.random.u8(1..20).to_string(),
            1 | 2 => self.pick(&[16, 32, 48, 64, 100, 128, 256]).to_string(),
            _ => self
                .pick(&["(t.width() as $t)", "(t.width() as $t)", "(t.count() as $t)", "(u as $t + 1)"])
                .into(),
        }
    }

    fn step(&mut self, index: &mut Index) {
        use Range::*;
        let range = index.range;
        let is_signed = index.is_signed();
        let wraps = !index.ty.ends_with("size");
        let lowered = if range == Natural { Small } else { range };
        let (step, range) = match self.random.u8(..20) {
            0 | 1 => ("$v + $a", range),
            2 | 3 if index.ty != "usize" => (self.pick(&["$v - $a", "$v - $a", "$l - $v"]), lowered),
            2..5 if index.ty != "isize" => ("$v.saturating_sub($a)", if is_signed { lowered } else { range }),
            5 => ("$v.min($l)", range),
            6 => ("$v.max($a)", range),
            7 => ("$v.clamp($a, $a + $l)", Natural),
            8 if is_signed => ("($v - $a).abs()", if range == Any { Any } else { Natural }),
            9 => ("$v % $l", if is_signed && range != Natural { Small } else { Natural }),
            10 => ("$v / $l", range),
            11 if is_signed => (self.pick(&["$v % -$l", "$v / -$l", "$v.div_euclid($l)"]), lowered),
            11 | 12 => ("$v.rem_euclid($l)", Natural),
            13 => (self.pick(&["$v & 7", "$v & 31", "$v & 63", "$v & 255", "$v as u8 as $t"]), Natural),
            14 => (self.pick(&["$v >> 1", "$v >> 4", "$v >> 6", "$v & !63", "$v >> (u % 8)"]), range),
            15 => (self.pick(&["$v * 2", "$v * 3", "$v << 2", "$l - $v.min($l)"]), range),
            // These wrap within a row.
            16 | 17 if wraps => (
                self.pick(&["$v + 0x7fff_ffb5", "$v + 0xffff_ffb5u32 as $t", "$v + ($t::MAX - u as $t)"]),
                Any,
            ),
            18 => {
                let types = ["u32", "i32", "i64", "isize", "usize"];
                index.ty = self.pick(&types[..[5, 4, 3][range as usize]]);
                ("$v as $t", range)
            }
            _ => {
                let forms = [
                    "if $v >= $l { $v - $l } else { $v }",
                    "if $v + $a < $l { $v + $a } else { $v }",
                    "if $v > $a { $v - $a } else { $l }",
                    "if $v == $a { $l } else { $v }",
                    "if $v >= $a && $v <= $l { $v } else { 0 }",
                ];
                (self.pick(&forms), range)
            }
        };
        let step = step.replace("$a", &self.amount()).replace("$l", &self.limit());
        index.then(&step, range);
    }

    /// A block that gives `access`, with `$i` for the index once that is within `len`, a positive `usize`.
    pub(super) fn within(&mut self, mut index: Index, len: &str, access: &str) -> String {
        let last = format!("({len} as $t - 1)");
        let mut access = access.replace("$i", &format!("({} as usize)", index.name));
        let is_natural = index.range == Range::Natural || !index.is_signed();
        let step = match self.random.u8(..16) {
            0..3 if is_natural => format!("$v.min({last})"),
            0..3 => format!("$v.max(0).min({last})"),
            3..6 => format!("$v.clamp(0, {last})"),
            6..8 if is_natural => format!("$v % {len} as $t"),
            6..10 => format!("$v.rem_euclid({len} as $t)"),
            10..12 if index.is_signed() && index.range != Range::Any => {
                format!("({last} - ({last} - $v.abs()).abs()).max(0)")
            }
            // This may fault.
            12 if index.range == Range::Natural && self.one_in(2) => "$v".into(),
            _ => {
                let name = &index.name;
                let ty = index.ty;
                let element = self.element;
                access = format!(
                    "if {name} >= 0 && {name} < {len} as {ty} {{ {access} }} else {{ 3 as {element} }}"
                );
                "$v".into()
            }
        };
        index.then(&step, index.range);
        format!("{{\n{}{access} }}", index.text)
    }
}
