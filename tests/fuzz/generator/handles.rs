//! Values that stand for code or for places: references that are pointed elsewhere, closures and `dyn`s that are chosen at run time,
//! `Deref`, ranges and macros. Also numbers of 128 bits.

use crate::scope::Generator;
use crate::types::U32;

/// What the forms use.
pub const ITEMS: &str = "#[kernel]
pub trait Mix { fn mix(&self, x: u32) -> u32; fn bump(&mut self) {} }
#[kernel]
pub struct Scale(u32);
#[kernel]
impl Mix for Scale { fn mix(&self, x: u32) -> u32 { x * self.0 + 1 } fn bump(&mut self) { self.0 += 3; } }
#[kernel]
impl Mix for (u8, u32) { fn mix(&self, x: u32) -> u32 { x >> (self.0 % 8) ^ self.1 } }
#[kernel]
impl std::ops::Deref for Scale { type Target = u32; fn deref(&self) -> &u32 { &self.0 } }
#[kernel]
impl std::ops::DerefMut for Scale { fn deref_mut(&mut self) -> &mut u32 { &mut self.0 } }
macro_rules! hashed { ($($part:expr),*) => {{ let mut x = 7u32; $(x = x * 33 + $part;)* x }}; }
";

/// Each has a place for a step, `STEP`, and gives a `u32`. The steps are its second part.
const FORMS: [(&str, &[&str]); 5] = [
    (
        "let (mut one, mut two, mut row) = ($k, $k / 3, [1, $k, 3]); let (mut p, mut q) = (&mut one, &mut two); \
         let (first, rest) = row.split_at_mut(1); let mut spare = &mut first[0]; let mut far = &mut rest[$n % 2]; STEP \
         hashed!(one, two, row[0], row[1], row[2])",
        &[
            "std::mem::swap(&mut p, &mut q);",
            "(p, spare) = (spare, p);",
            "std::mem::swap(&mut q, &mut far);",
            "*p += $f;",
            "*q ^= *p + x;",
        ],
    ),
    (
        "let (one, two) = ([$k, 1, 2], [5, $k]); let mut part: &[u32] = &one; let mut best: Option<&u32> = None; STEP \
         hashed!(part.len() as u32, part.last().map_or(9, |x| *x), best.copied().unwrap_or(9))",
        &[
            "part = &two;",
            "part = $s;",
            "part = part.get(1..).unwrap_or(&one);",
            "best = part.first().or(best);",
        ],
    ),
    (
        "let (mut scale, mut pair) = (Scale($k), ($k as u8, 5u32)); let mut sum = 0; let x = $k; \
         let chosen: &mut dyn Mix = if $p { &mut scale } else { &mut pair }; \
         let (one, two) = (|x: u32| $f, |x: u32| $f + 1); let f: &dyn Fn(u32) -> u32 = if $p { &one } else { &two }; \
         let mut g: fn(u32) -> u32 = |x| x / 3; STEP \
         *scale += 2; hashed!(sum, *scale, scale.count_ones())",
        &["chosen.bump();", "sum += chosen.mix(x);", "g = |x| x * 5 + 1;", "sum = f(g(sum) + x);"],
    ),
    (
        "let (mut open, mut closed) = ($k % 4..$k % 9, $k % 3..=$k % 7); let mut sum = 0; STEP \
         hashed!(sum, open.start, open.end, closed.is_empty() as u32, closed.sum::<u32>())",
        &[
            "sum += open.next().unwrap_or(9);",
            "sum += closed.next_back().unwrap_or(9);",
            "open = open.start / 2..open.end + 1;",
            "sum = sum * 2 + closed.contains(&x) as u32;",
        ],
    ),
    (
        "let mut wide = ($k as u128) << 70 | $k as u128; STEP \
         hashed!(wide as u32, (wide >> 50) as u32, (wide >> 96) as u32, wide.leading_zeros())",
        &[
            "wide = wide.wrapping_mul(wide >> 9 | 1);",
            "wide = wide.rotate_left($f);",
            "wide = wide.wrapping_sub(($f as u128) << 60);",
            "wide = (wide as i128 >> ($f % 128)) as u128;",
        ],
    ),
];

impl Generator {
    /// Declares a `u32` that one of the forms gives.
    pub fn statement_with_handles(&mut self) -> String {
        let numbers = [self.name("k"), self.name("k")];
        let lanes = if self.scope.in_kernel { " ^ (*a)" } else { "" };
        let [first, second] = self.operands(&U32, 0);
        let (form, steps) = self.pick(&FORMS);
        let form =
            form.replace("STEP", &format!("let x = $k; {} {}", self.steps(steps, 2), self.steps(steps, 1)));
        let value = format!("{{ {} }}", self.filled(&form, &numbers));
        format!(
            "let ({}): (u32, u32) = ({first}{lanes}, {second});\n{}",
            numbers.join(", "),
            self.local(&U32, &value)
        )
    }

    /// Some of the steps, under conditions and in loops.
    fn steps(&mut self, steps: &[&str], depth: u32) -> String {
        if depth == 0 {
            return self.pick(steps).into();
        }
        let [one, other] = [(); 2].map(|()| self.steps(steps, depth - 1));
        match self.random.u8(..4) {
            0 => format!("if $p {{ {one} }} else {{ {other} }}"),
            1 => format!("for x in 0..$n as u32 + 1 {{ {one} if $p {{ continue; }} {other} }}"),
            2 => format!("if $p {{ {one} }} {other}"),
            _ => one + &other,
        }
    }
}
