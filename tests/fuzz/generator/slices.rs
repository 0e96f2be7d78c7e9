//! Random slices of `u32`, and what is read from them and written to them.

use crate::scope::{Feature, Generator};
use crate::types::{Type, U32};

impl Generator {
    /// An array of `u32`s that is a variable or part of one, and its length.
    fn words(&mut self, mutable: bool) -> Option<(String, usize)> {
        let ty = self.type_that(|ty| matches!(ty, Type::Array(element, _) if **element == U32))?;
        let Type::Array(_, len) = ty else { return None };
        Some((self.place(&ty, mutable)?, len))
    }

    /// A slice of a few elements, which may borrow a local.
    pub fn slice(&mut self, depth: u32) -> String {
        if depth > 0 && self.one_in(4) {
            let cond = self.expression(&Type::Bool, 0);
            return format!(
                "(if {cond} {{ {} }} else {{ {} }})",
                self.slice(depth - 1),
                self.slice(depth - 1)
            );
        }
        match self.words(false) {
            Some((array, len)) if self.one_in(2) => format!("(&{array}[{}])", self.range(&len.to_string())),
            _ if self.scope.in_kernel && self.one_in(6) => {
                "(&own[3 * t.count() + 4 * t.index()..][..4])".into()
            }
            _ => self.lasting_slice().unwrap_or_else(|| "(&WORDS[1..])".into()),
        }
    }

    /// A slice that a variable can keep: within one function, all are parts of one buffer that never changes.
    pub fn lasting_slice(&mut self) -> Option<String> {
        Some(match self.variable_that(|variable| variable.ty == Type::Slice).map(|variable| variable.text) {
            Some(whole) if !self.one_in(4) || !self.scope.in_kernel => match self.random.u8(..4) {
                0 => whole,
                1 => {
                    let at = self.index(&format!("{whole}.len() + 1"), 0);
                    format!("{whole}.split_at({at}).{}", self.random.u8(..2))
                }
                _ => format!("(&{whole}[{}])", self.range(&format!("{whole}.len()"))),
            },
            _ if !self.scope.in_kernel => return None,
            _ if self.one_in(2) => format!("(&table[t.index()..][..{}])", self.index("6", 0)),
            _ => format!("(&table[{}..][..5])", self.index("t.count()", 0)),
        })
    }

    fn range(&mut self, len: &str) -> String {
        let at = self.index(&format!("{len} + 1"), 0);
        match self.random.u8(..6) {
            0 => "..".into(),
            1 => format!("{at} / 2..{at}"),
            2 if self.dares() => format!("1..={at}"),
            2 | 3 => format!("..{at}"),
            _ => format!("{at}.."),
        }
    }

    /// A `u32` that is worked out from a slice.
    pub fn summary(&mut self, depth: u32) -> String {
        #[rustfmt::skip]
        let forms = [
            "$s.len() as u32", "$s.get($i).copied().unwrap_or(9)", "$s.first().copied().unwrap_or($x)",
            "$s.last().map_or($x, |x| *x)", "$s.contains(&$x) as u32", "$s.iter().copied().sum::<u32>()",
            "$s.iter().copied().min().unwrap_or(9)", "$s.iter().copied().map($f).max().unwrap_or(9)",
            "$s.iter().copied().position($p).map_or(9, |i| i as u32)", "$s.iter().copied().any($p) as u32",
            "$s.iter().rev().find(|x| **x > $x).copied().unwrap_or(9)",
            "$s.iter().skip($i).step_by(2).fold($x, |hash, x| hash * 3 + x)",
            "$s.iter().enumerate().filter(|(i, x)| (*i as u32 ^ **x) & 1 == 0).count() as u32",
            "$s.iter().zip($r).map(|(p, q)| p ^ (q >> 1)).sum::<u32>()",
            "$s.windows($i + 1).map(|window| window[0] - window[window.len() - 1] / 2).sum::<u32>()",
            "$s.rchunks($i + 1).fold($x, |hash, chunk| hash * 3 + chunk[0])",
            "$s.chunks_exact(2).fold($x, |hash, pair| hash * pair[0] + pair[1])",
            "match $s { [] => $x, [only] => *only, [first, .., last] => first - last }",
            "match $s { [first, rest @ ..] if *first > $x => rest.len() as u32, \
             [.., n, _] | [n] => *n, _ => 9 }",
        ];
        let mut text = String::from(if self.dares() { "$s[$i]" } else { self.pick(&forms) });
        for hole in ["$s", "$r", "$i", "$x", "$f", "$p"] {
            if text.contains(hole) {
                let filling = match hole {
                    "$s" | "$r" => self.slice(depth + 1),
                    "$i" => self.index("4", 0),
                    "$x" => self.leaf(&U32),
                    "$f" => self.closure(&U32, &U32, 0),
                    _ => self.closure(&U32, &Type::Bool, 0),
                };
                text = text.replace(hole, &filling);
            }
        }
        text
    }

    /// A read of one of the kernel's buffers.
    pub fn element(&mut self, depth: u32) -> String {
        match self.random.u8(..6) {
            0 | 1 => format!("table[{}]", self.index("table.len()", depth)),
            2 => format!("table.get(t.index() + {}).copied().unwrap_or(9)", self.index("50", depth)),
            3 => "if t.x() > 1 { table[t.index() - 2] } else { table[t.index()] }".into(),
            4 => "table[if t.x() + 1 < t.width() { t.index() + 1 } else { t.index() }]".into(),
            _ => "own[t.index()]".into(),
        }
    }

    /// A write to `own`, in which an item has three scattered elements and a row of four. The last four
    /// elements are shared, and all items agree on what goes there.
    pub fn store(&mut self) -> String {
        if self.has(Feature::SharedStores) && !self.one_in(3) {
            let at = self.index("4", 0);
            return format!("{{ let at = {at}; own[7 * t.count() + at] = u ^ table[at]; }}");
        }
        let index = self.pick(&["t.index()", "t.count() + t.index()", "3 * t.count() - 1 - t.index()"]);
        format!("own[{index}] {} {};", self.pick(&["=", "+="]), self.expression(&U32, 1))
    }

    /// A change to a part of an array, or of the item's row.
    pub fn slice_edit(&mut self) -> Option<String> {
        let row = self.scope.in_kernel.then(|| ("own[3 * t.count() + 4 * t.index()..][..4]".into(), 4));
        let (whole, len) = self.words(true).filter(|_| !self.one_in(3)).or(row)?;
        let range = self.range(&len.to_string());
        let value = self.expression(&U32, 1);
        let at = self.index("4", 0);
        let edit = self.pick(&[
            "part.fill(value);",
            "part.sort_unstable();",
            "part.sort_by_key(|x| (*x ^ value) % 4);",
            "if at <= part.len() { part.rotate_left(at); }",
            "for chunk in part.chunks_mut(at + 1) { chunk.reverse(); chunk[0] += value; }",
            "let mut rest = part.iter_mut(); if value % 2 == 0 { rest.next(); } \
             if let Some(last) = rest.next_back() { for x in rest { *x += *last; *last ^= value; } }",
            "if at < part.len() { part.swap(0, at); }",
            "if let Some(x) = part.get_mut(at) { *x ^= value; }",
            "for (i, x) in part.iter_mut().enumerate() { *x += value + i as u32; }",
            "if let [first, .., last] = part { std::mem::swap(first, last); *first += value; }",
            "if part.len() >= 2 { part[..2].copy_from_slice(&[value, at as u32]); }",
            "let half = part.len() / 2; let (low, high) = part.split_at_mut(half); \
             low.copy_from_slice(&high[..half]);",
        ]);
        // The bounds may read the array, so they are worked out before it is borrowed.
        let (start, end) = range.split_once("..")?;
        let (dots, end) = end.strip_prefix('=').map_or(("..", end), |end| ("..=", end));
        let mut bounds = String::new();
        let mut range = Vec::new();
        for (name, bound) in [("start", start), ("end", end)] {
            bounds += &if bound.is_empty() { String::new() } else { format!("let {name} = {bound}; ") };
            range.push(if bound.is_empty() { "" } else { name });
        }
        let part = format!("&mut {whole}[{}]", range.join(dots));
        Some(format!("{{ let (value, at) = ({value}, {at}); {bounds}let part = {part}; {edit} }}"))
    }
}
