//! Random `usize` arithmetic near 2³², for indices, the ends of sub-slices and counts.
//!
//! One fault hides all of a launch's results, so most of it passes 32 bits only in the launch with the larger `u`. An
//! index then has low bits that are in bounds, which a device must not be content with.
//!
//! Each result that may be large is written `@noted(…)`, so that the plain function can tell in which items one is.

use crate::scope::{Feature, Generator};
use crate::types::U32;

/// `$b` and `$f` times 2³² or more. `$b` is a small `usize`, `$f` a `u32` that is 0 or 1, and `$h` is `$f` times 2³¹.
#[rustfmt::skip]
const BEYOND: &[&str] = &[
    "@noted(@noted(($f << 16) as usize * 65_536) + $b)", "@noted(($f << 24) as usize * 256 + $b)",
    "@noted($b + @noted($h * 2))", "@noted($h + $b + $h)", "@noted(($f * u32::MAX) as usize + $b + $f as usize)",
    "@noted(@noted(($f as usize) << 32) | $b)", "@noted($b ^ @noted($h << 1))", "@noted($b - @noted($h + $h))",
    "@noted(@noted(@noted(t.index() * $h) * 2) + $b)", "@noted($b + @noted($h * (u as usize & 6)))",
    "{ let mut far = $b; for _ in [0u32; 4] { far = @noted(far + $h / 2); } far }",
    "{ let (mut far, mut left) = ($b, 2 * $f); while left > 0 { far = @noted(far + (1 << 31)); left -= 1; } far }",
    "[1, @noted($h + $h + $b)][(u | 1) as usize % 2]", "Some($h).map_or(0, |half| @noted(half + half + $b))",
    "@noted($h + $h + $b).max(0)", "if $f > 0 { @noted($b + u32::MAX as usize + 1) } else { $b }",
];

/// `$b` itself, by way of a number that is just under 2³² or, if `$f` is 1, may be over it.
#[rustfmt::skip]
const AND_BACK: &[&str] = &[
    "{ let top = (u32::MAX - 999 + 997 * $f) as usize; @noted(top + $b) - top }",
    "{ let by = (4_000_000 << (9 * $f)) as usize; @noted($b * by) / by }",
    "@noted($b << (22 + 9 * $f)) >> (22 + 9 * $f)", "@noted(@noted($h + $h) + $b) & 0xffff",
    "@noted(@noted(-($f as i32) as usize) + $b) + $f as usize", "@noted($b + $h + $h).min($b)",
    "@noted($b + $h + $h) % 65_536", "@noted(@noted($b.wrapping_sub($h)).wrapping_add($h))",
];

/// What is made of a small `usize` `$i` that may have been made large, and of a `u32` `$x`.
#[rustfmt::skip]
const USES: &[&str] = &[
    "table[$i]", "table[$i]", "table.get($i).copied().unwrap_or(9)", "table[$i..].len() as u32",
    "table[..$i].len() as u32", "table[..=$i].len() as u32", "table[1..][$i]", "table.split_at($i).1[0]",
    "[$x, 5, u, 7][$i]", "table[..6].iter().skip($i).count() as u32", "table[..6].iter().take($i).sum::<u32>()",
    "table[..6].iter().step_by($i + 1).sum::<u32>()", "table[..6].chunks_exact($i + 1).count() as u32",
    "table[..6].windows($i + 1).count() as u32", "(0..$i).take(5).count() as u32",
    "(0..6u32).filter(|n| n & 1 == $x & 1).skip($i).count() as u32",
    "(0..$i).rev().take(2).fold($x, |hash, n| hash * 3 + (n > 3) as u32)",
    "(0..u32::MAX).step_by($i + 1).take(3).sum::<u32>()", "($i < table.len()) as u32", "($i >> 1) as u32",
];

/// The same, with 64-bit integers.
#[rustfmt::skip]
const WIDE_USES: &[&str] = &[
    "(0..5u64 << 32).step_by($i + 1).take(3).fold($x, |hash, n| hash * 3 + (n >> 31) as u32 + n as u32)",
    "(0..5u64 << 32).skip($i).find(|_| true).map_or(9, |n| (n >> 31) as u32 + n as u32)",
    "(0..5u64 << 32).take($i).take(5).count() as u32", "($i as u64 >> 30) as u32",
];

/// What can be made of any `usize` without a panic.
const USES_OF_ANY: &[&str] =
    &["$i as u32", "($i > 4_000_000_000) as u32", "table.get($i).copied().unwrap_or($x)"];

impl Generator {
    /// Whether to write such arithmetic here.
    pub fn goes_far(&mut self) -> bool {
        self.has(Feature::Large) && self.scope.in_kernel && self.one_in(2)
    }

    /// A `u32` that is 0 in the launch with the smaller `u`. In the other it is 1, in all items or in a few.
    pub fn flag(&mut self) -> String {
        self.pick(&[
            "(u / 64)",
            "(u / 64)",
            "(u / 64 & (*a))",
            "((u > 9 && (*a) % 12 == 7) as u32)",
            "((u > 9 && t.index() + 1 == t.count()) as u32)",
            "((u > 9 && t.index() == 2) as u32)",
        ])
        .into()
    }

    /// A `usize` that has the low 32 bits of `small`, which is below 1,000.
    pub fn enlarged(&mut self, small: &str) -> String {
        let mut forms = Vec::from(if self.one_in(3) { AND_BACK } else { BEYOND });
        if self.has(Feature::Wide) {
            forms.extend(["@noted((($f as u64) << 32 | $b as u64) as usize)"; 3]);
        }
        if self.has(Feature::Floats) {
            forms.extend(["@noted(@noted(($f as f32 * 4_294_967_296.0) as usize) + $b)"; 3]);
        }
        let form = self.pick(&forms).replace("$h", "(($f << 31) as usize)");
        format!("({})", form.replace("$f", &self.flag()).replace("$b", small))
    }

    /// A `u32` that depends on a large `usize`.
    pub fn use_of_large(&mut self) -> String {
        let small = self.plain_index("4", 0);
        let (form, index) = match self.random.u8(..8) {
            0 | 1 => (self.pick(USES_OF_ANY), self.large(2)),
            2 => ("table[$i]", self.enlarged("t.index()")),
            3..6 if self.has(Feature::Wide) => (self.pick(WIDE_USES), self.enlarged(&small)),
            _ => (self.pick(USES), self.enlarged(&small)),
        };
        format!("({})", form.replace("$x", &self.leaf(&U32)).replace("$i", &index))
    }

    /// Any arithmetic on numbers whose sums and products lie near 2³².
    fn large(&mut self, depth: u32) -> String {
        if depth == 0 {
            #[rustfmt::skip]
            let form = self.pick(&[
                "($x | !15) as usize", "($x % 4 + 65_534) as usize", "($x % 4 + 0x7fff_fffe) as usize", "$x as usize",
                "($x % 4) as usize", "($x % 4) as usize", "@noted((u as usize) << 26)", "@noted($x as i32 as usize)",
            ]);
            return format!("({})", form.replace("$x", &self.leaf(&U32)));
        }
        #[rustfmt::skip]
        let form = self.pick(&[
            "$a + $b", "$a + $b", "$a - $b", "$a * $b", "$a / ($b | 1)", "$a % ($b | 1)", "$a << ($b % 4)",
            "$a >> ($b % 34)", "$a & $b", "$a ^ $b", "$a.min($b)", "$a.max($b)", "$a.abs_diff($b)",
            "$a.saturating_sub($b)", "$a.checked_sub($b).unwrap_or(1)", "$a.div_ceil($b | 1)",
            "if $a < $b { $b } else { 3 }",
        ]);
        let depths = [depth - 1, self.random.u32(..depth)];
        let [a, b] = depths.map(|depth| self.large(depth));
        format!("(@noted({}))", form.replace("$a", &a).replace("$b", &b))
    }

    /// A statement that reads or writes by way of a large `usize`.
    pub fn statement_with_large(&mut self) -> String {
        if self.one_in(4) {
            let index = self.enlarged("t.index()");
            let value = self.leaf(&U32);
            return format!("{{ let value = {value}; own[{index}] = value; }}");
        }
        let value = self.use_of_large();
        self.local(&U32, &value)
    }
}
