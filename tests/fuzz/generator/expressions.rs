//! Random expressions of a given type. None depends on what Rust leaves unspecified, such as a NaN's bits.

use super::Generator;

impl Generator {
    pub fn expression(&mut self, ty: &'static str, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(ty);
        }
        let depth = self.random.u32(depth / 2..depth);
        let text = match self.random.u8(..10) {
            0 => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.expression("bool", depth),
                self.expression(ty, depth),
                self.expression(ty, depth)
            ),
            _ if ty == "bool" => self.test(depth),
            1 | 2 => {
                let from = Some(self.any_type()).filter(|from| *from != "bool").unwrap_or("u32");
                format!("{} as {ty}", self.expression(from, depth))
            }
            3 if ty == "u32" && !self.helpers.is_empty() => {
                format!(
                    "{}({}, {})",
                    self.pick(&self.helpers.clone()),
                    self.expression(ty, depth),
                    self.expression(ty, depth)
                )
            }
            4 | 5 if ty == "u32" && self.in_kernel => self.element(depth),
            _ if ty.starts_with('f') => self.float(ty, depth),
            _ => self.integer(ty, depth),
        };
        format!("({text})")
    }

    fn leaf(&mut self, ty: &'static str) -> String {
        let fitting: Vec<String> =
            self.variables.iter().filter(|variable| variable.ty == ty).map(|v| v.name.clone()).collect();
        match self.random.u8(..8) {
            0..5 if !fitting.is_empty() => self.pick(&fitting),
            _ if ty == "bool" => format!("({} & {} == 0)", self.leaf("u32"), self.pick(&[1, 2, 6, 0x180])),
            0..4 => format!("({} as {ty})", self.leaf("u32")),
            5 if self.in_kernel => {
                format!("(t.{}() as {ty})", self.pick(&["index", "index", "x", "x", "y", "width", "count"]))
            }
            _ if ty.starts_with('f') && self.random.bool() => {
                format!("{ty}::{}", self.pick(&["NAN", "INFINITY", "MAX", "MIN_POSITIVE"]))
            }
            _ if ty.starts_with('f') => {
                format!("({}{ty})", self.pick(&["0.0", "-0.0", "0.1", "-2.5", "3e9"]))
            }
            6 => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
            _ => {
                format!("({}i64 as {ty})", self.pick(&[0, 1, -1, 2, 3, 7, 10, 31, 32, 40, 255, -128, 65_536]))
            }
        }
    }

    fn test(&mut self, depth: u32) -> String {
        if self.in_kernel && self.random.u8(..6) == 0 {
            let tests = [
                "t.x() > 0",
                "t.x() + 2 < t.width()",
                "t.index() >= u as usize",
                "t.x() == 37",
                "t.x().wrapping_sub(9) < 30",
            ];
            return self.pick(&tests).into();
        }
        let ty = self.any_type();
        let operators: &[&str] = if ty == "bool" {
            &["&&", "||", "&&", "||", "^", "==", "<"]
        } else {
            &["<", "<=", ">", ">=", "==", "!="]
        };
        format!("{} {} {}", self.expression(ty, depth), self.pick(operators), self.expression(ty, depth))
    }

    fn element(&mut self, depth: u32) -> String {
        let at = self.expression("u32", depth);
        match self.random.u8(..7) {
            0 if self.may_fault => format!("table[{at} as usize % (table.len() + 1)]"),
            0 | 1 => format!("table[{at} as usize % table.len()]"),
            2 => format!("table.get(t.index() + {at} as usize % 50).copied().unwrap_or(9)"),
            3 => "if t.x() > 1 { table[t.index() - 2] } else { table[t.index()] }".into(),
            4 => "table[if t.x() + 1 < t.width() { t.index() + 1 } else { t.index() }]".into(),
            5 => format!("table.iter().skip({at} as usize % 9).take(3).fold(0u32, |sum, x| sum ^ x)"),
            _ => "own[t.index()]".into(),
        }
    }

    fn integer(&mut self, ty: &'static str, depth: u32) -> String {
        let (a, b) = (self.expression(ty, depth), self.expression(ty, depth));
        match self.random.u8(..12) {
            0 if self.may_fault => format!("{a} {} {b}", self.pick(&["/", "%"])),
            0 => format!(
                "{a}.{}({b}).unwrap_or(5)",
                self.pick(&["checked_div", "checked_rem", "checked_mul", "checked_add"])
            ),
            1 => format!("{a} {} {}", self.pick(&["/", "%"]), self.pick(&[2, 3, 7, 10, 64, 127])),
            2 => format!("{a} {} {}", self.pick(&["<<", ">>"]), self.expression("u32", depth)),
            3 => format!(
                "{a}.{}({b})",
                self.pick(&["min", "max", "saturating_add", "saturating_sub", "saturating_mul"])
            ),
            4 => format!(
                "{a}.{}() as {ty}",
                self.pick(&["wrapping_neg", "count_ones", "leading_zeros", "trailing_zeros", "swap_bytes"])
            ),
            5 => format!("!{a}"),
            _ => format!("{a} {} {b}", self.pick(&["+", "+", "-", "*", "&", "|", "^"])),
        }
    }

    fn float(&mut self, ty: &'static str, depth: u32) -> String {
        let (a, b) = (self.expression(ty, depth), self.expression(ty, depth));
        match self.random.u8(..8) {
            // The sum makes either zero positive.
            0 => format!("{a}.{}({b}) + 0.0", self.pick(&["min", "max"])),
            1 => format!("{a}.{}()", self.pick(&["abs", "sqrt", "floor", "round", "fract", "signum"])),
            2 => format!("(-{a}).mul_add({b}, {})", self.leaf(ty)),
            _ => format!("{a} {} {b}", self.pick(&["+", "-", "*", "/", "+", "*", "%"])),
        }
    }
}
