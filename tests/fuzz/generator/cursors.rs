//! Iterators and closures that keep a state, used a part at a time across branches and loops.

use crate::pipelines::Pipeline;
use crate::scope::Generator;
use crate::types::{Type, U32};

/// What pipelines may start from.
pub const ITERATORS: &str = "#[kernel]
pub struct Steps { state: u32, left: u8 }
#[kernel]
impl Iterator for Steps { type Item = u32;
fn next(&mut self) -> Option<u32> { self.left = self.left.checked_sub(1)?; self.state = self.state * 5 + 1; Some(self.state) } }
#[kernel]
pub struct Reader<'a> { rest: &'a [u32] }
#[kernel]
impl Iterator for Reader<'_> { type Item = u32;
fn next(&mut self) -> Option<u32> { let (first, rest) = self.rest.split_first()?; self.rest = rest; Some(*first) } }
";

/// Each makes a `u32` of all of an iterator.
const CONSUMERS: [&str; 9] = [
    "fold(1u32, |hash, x| hash * 33 + x)",
    "fold(1u32, |hash, x| hash * 33 + x)",
    "count() as u32",
    "last().unwrap_or(9)",
    "max_by_key(|x| *x % 4).unwrap_or(9)",
    "min_by_key(|x| *x % 4).unwrap_or(9)",
    "reduce(|hash, x| hash * 3 + x).unwrap_or(9)",
    "is_sorted() as u32",
    "cmp($k % 3..4) as i32 as u32",
];

/// Each makes one of its first items, and leaves the rest.
const SEARCHES: [&str; 6] = [
    "nth($n).unwrap_or(9)",
    "find(|&x| $p).unwrap_or(9)",
    "position(|x| $p).map_or(9, |i| i as u32)",
    "all(|x| $p) as u32",
    "find_map(|x| $p.then_some($f)).unwrap_or(9)",
    "try_fold(1u32, |hash, x| $p.then_some(hash * 3 + x)).unwrap_or(9)",
];

const FROM_THE_BACK: [&str; 4] = [
    "next_back().unwrap_or(9)",
    "next_back().unwrap_or(9)",
    "nth_back($n).unwrap_or(9)",
    "rfind(|&x| $p).unwrap_or(9)",
];

const PEEKS: [&str; 3] = [
    "peek().copied().unwrap_or(9)",
    "next_if(|&x| $p).unwrap_or(9)",
    "peek_mut().map_or(9, |x| { *x += $k; *x })",
];

/// A variable that holds an iterator.
#[derive(Clone)]
pub struct Cursor {
    /// Its text is the variable's name.
    it: Pipeline,
    peeks: bool,
    /// The variable that hashes what has been taken from it.
    seen: String,
    /// Some `u32`s that never change.
    numbers: Vec<String>,
}

impl Cursor {
    /// A `u32` that depends on what it has given, and on where it is.
    pub fn digest(&self) -> String {
        format!("({} ^ {}.next().unwrap_or(5))", self.seen, self.it.text)
    }

    fn noting(&self, value: &str) -> String {
        format!("{{ let taken: u32 = {value}; {0} = {0} * 31 + taken; }}", self.seen)
    }
}

impl Generator {
    pub fn iteration(&mut self) -> String {
        if let Some(cursor) = self.random.choice(&self.scope.cursors).cloned() {
            return self.use_of(&cursor, 1);
        }
        let numbers = vec![self.name("k"), self.name("k")];
        let seen = self.name("seen");
        let lanes = if self.scope.in_kernel { " ^ (*a)" } else { "" };
        let [first, second] = self.operands(&U32, 0);
        let mut text = format!("let ({}): (u32, u32) = ({first}{lanes}, {second});\n", numbers.join(", "));
        text += &format!("let mut {seen} = 0u32;\n");
        let it = self.source(&numbers);
        let kind = self.random.u8(..8);
        let mut cursor = Cursor { it, peeks: false, seen, numbers };
        if kind < 3 {
            self.declare(&cursor.seen, &U32, true);
            return text
                + &if kind == 0 { self.stateful_closures(&cursor) } else { self.at_once(&cursor, 3, 1) };
        }
        // The second adapts what is left of the first.
        for most in [2, 1].into_iter().take(self.random.usize(1..3)) {
            cursor.it = self.adapted(cursor.it, most, false, &cursor.numbers);
            cursor.peeks = self.one_in(5);
            if cursor.peeks {
                cursor.it = Pipeline::forward(cursor.it.text + ".peekable()");
            }
            let name = self.name("it");
            text += &format!("let mut {name} = {};\n", std::mem::replace(&mut cursor.it.text, name.clone()));
            text += &self.nested(|g| {
                g.scope.cursors.push(cursor.clone());
                g.use_of(&cursor, 2) + "\n"
            });
        }
        self.scope.cursors.push(cursor);
        text
    }

    /// A statement that moves a cursor on, in some lanes or in all.
    fn use_of(&mut self, cursor: &Cursor, depth: u32) -> String {
        let Cursor { it, numbers, .. } = cursor;
        let name = &it.text;
        let form = match self.random.u8(if depth > 1 { 0..5 } else { 4 - 2 * depth as u8..14 }) {
            0..3 if depth > 0 => {
                let cond = self.expression(&Type::Bool, 0);
                let first = self.use_of(cursor, depth - 1);
                return match self.random.u8(..3) {
                    0 => format!("if {cond} {{ {first} }} else {{ {} }}", self.use_of(cursor, 0)),
                    1 => format!("for _ in 0..{} {{ {first} }}", self.filled("$n", numbers)),
                    _ => format!("if {cond} {{ {first} }}"),
                };
            }
            3 if depth > 0 => {
                let (label, item, body) = self.trip(cursor, true);
                return format!("{label}: while let Some({item}) = {name}.next() {body}");
            }
            4 | 5 => {
                let it = match it.clones && self.one_in(2) {
                    true => it.copy(),
                    false => {
                        Pipeline::forward(format!("{name}.by_ref().take({})", self.filled("$n", numbers)))
                    }
                };
                return self.at_once(&Cursor { it, ..cursor.clone() }, 2, depth);
            }
            6..9 if cursor.peeks => self.pick(&PEEKS),
            6..9 if it.reverses => self.pick(&FROM_THE_BACK),
            9 if it.has_len => "len() as u32",
            9..12 => self.pick(&SEARCHES),
            _ => "next().unwrap_or(9)",
        };
        cursor.noting(&format!("{name}.{}", self.filled(form, numbers)))
    }

    /// Goes through an iterator with up to `most` more adapters.
    fn at_once(&mut self, cursor: &Cursor, most: u8, depth: u32) -> String {
        let it = self.adapted(cursor.it.clone(), most, true, &cursor.numbers).text;
        if depth > 0 && self.one_in(2) {
            let (label, item, body) = self.trip(cursor, false);
            return format!("{label}: for {item} in {it} {body}");
        }
        let form = if self.one_in(4) { self.pick(&SEARCHES) } else { self.pick(&CONSUMERS) };
        cursor.noting(&format!("{it}.{}", self.filled(form, &cursor.numbers)))
    }

    /// A loop's label, item and body. Unless the cursor `is_free`, the loop has borrowed it.
    fn trip(&mut self, cursor: &Cursor, is_free: bool) -> (String, String, String) {
        let label = self.name("'l");
        self.nested(|g| {
            g.scope.cursors.retain(|_| is_free);
            g.scope.loops.push(label.clone());
            let item = g.bind(&U32);
            let more = if is_free && g.one_in(2) { g.use_of(cursor, 0) } else { String::new() };
            let (cond, jump) = (g.filled("$p", &cursor.numbers), g.jump());
            let body = format!(
                "{{ {} if {{ let x = {item}; !{cond} }} {{ {jump} }} {more} }}",
                cursor.noting(&item)
            );
            (label, item, body)
        })
    }

    /// Two closures that each change a copy of one variable.
    fn stateful_closures(&mut self, cursor: &Cursor) -> String {
        let closure = "move |x: u32| { state = state * 3 + $f; state }";
        let made = match self.one_in(2) {
            true => {
                format!("let mut state = $k; let mut one = {closure}; state += 1; let mut other = {closure};")
            }
            false => format!(
                "let mut state = $k; let make = |mut state: u32| {closure}; \
                 let (mut one, mut other) = (make(state), make($k / 2));"
            ),
        };
        let [one, other, both] = ["one($k)", "other(i as u32)", "one(1) ^ other(2) * 3 ^ state * 5"]
            .map(|call| cursor.noting(call));
        let form = format!(
            "{{ {made} for i in 0..$n + 1 {{ let x = i as u32; if $p {one} else {other} }} {both} }}"
        );
        self.filled(&form, &cursor.numbers)
    }
}
