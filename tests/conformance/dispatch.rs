//! Closures, function pointers and `dyn` values that are chosen as the kernel runs.

use striate::prelude::*;
use striate_tests::*;

#[kernel]
trait Named {
    fn tag(&self) -> u32;
}

#[kernel]
trait Stage: Named {
    type Unit;

    fn apply(&mut self, x: u32) -> Self::Unit;

    fn weight(&self) -> [u32; 2] {
        [self.tag() * 2, 1]
    }
}

#[kernel]
struct Counter(u32);

#[kernel]
struct Table<'a>(&'a [u32]);

#[kernel]
impl Named for Counter {
    fn tag(&self) -> u32 {
        self.0
    }
}

#[kernel]
impl Named for Table<'_> {
    fn tag(&self) -> u32 {
        self.0.len() as u32
    }
}

#[kernel]
impl Named for u32 {
    fn tag(&self) -> u32 {
        self % 11
    }
}

#[kernel]
impl Stage for Counter {
    type Unit = u32;

    fn apply(&mut self, x: u32) -> u32 {
        self.0 += 1;
        x + self.0
    }
}

#[kernel]
impl Stage for Table<'_> {
    type Unit = u32;

    fn apply(&mut self, x: u32) -> u32 {
        self.0[x as usize % self.0.len()]
    }

    fn weight(&self) -> [u32; 2] {
        [self.0[0], 2]
    }
}

#[kernel]
fn total(all: &[&dyn Named]) -> u32 {
    all.iter().fold(0, |sum, one| sum * 13 + one.tag())
}

#[kernel]
fn doubled<T: Named + ?Sized>(one: &T) -> u32 {
    2 * one.tag()
}

#[test]
fn a_dyn_calls_the_method_of_what_it_is() {
    #[kernel]
    fn run(table: &[u32], x: &u32, out: &mut [u32; 7]) {
        let (mut first, mut second, mut lookup) = (Counter(*x % 7), Counter(2), Table(table));
        let mut value = *x;
        let stages: [&mut dyn Stage<Unit = u32>; 3] = [&mut first, &mut lookup, &mut second];
        for (i, stage) in stages.into_iter().enumerate() {
            if x >> i & 1 == 1 {
                value = stage.apply(value) + stage.weight()[i % 2] + stage.tag();
            }
        }
        let chosen: &dyn Stage<Unit = u32> = if x.is_multiple_of(3) { &first } else { &lookup };
        let general: &dyn Named = chosen;
        let mut best: Option<&dyn Named> = None;
        for one in [&first as &dyn Named, x, &lookup] {
            if best.is_none_or(|known| known.tag() < one.tag()) {
                best = Some(one);
            }
        }
        *out = [
            value,
            first.0 + 100 * second.0,
            chosen.weight()[0],
            general.tag(),
            total(&[&second, x, &lookup]),
            doubled(general),
            best.map_or(99, |best| best.tag()),
        ];
    }
    as_plain!(run(&[5, 9, 2, 6][..]), assorted());
}

#[kernel]
fn halve(x: u32) -> u32 {
    x / 2
}

#[kernel]
fn operation(code: u32) -> Option<fn(u32) -> u32> {
    match code {
        0 => Some(halve),
        1 => Some(|x| x + 7),
        2 => Some(u32::count_ones),
        _ => None,
    }
}

#[kernel]
fn adder(step: u32) -> impl Fn(u32) -> u32 {
    move |x| x + step
}

#[test]
fn a_function_is_chosen_by_a_branch_an_index_or_an_assignment() {
    #[kernel]
    fn run(x: &u32, out: &mut [u32; 6]) {
        let table: [fn(u32, u32) -> u32; 3] = [u32::min, |a, b| a ^ b, u32::max];
        let mut step: fn(u32) -> u32 = halve;
        let mut value = *x;
        for _ in 0..x % 4 {
            value = step(value);
            if value % 2 == 1 {
                step = |x| 3 * x + 1;
            }
        }
        let add = if x.is_multiple_of(2) { adder(x / 3) } else { adder(x % 5 + 1) };
        let (mut ups, mut downs) = (0, 0);
        let (mut up, mut down) = (|by: u32| ups += by, |by: u32| downs += 2 * by);
        for i in 0..3 {
            let count: &mut dyn FnMut(u32) = if x >> i & 1 == 0 { &mut up } else { &mut down };
            count(i + 1);
        }
        *out = [
            table[*x as usize % 3](*x, 40),
            operation(x % 4).map_or(99, |f| f(*x)),
            value,
            add(1),
            ups,
            downs,
        ];
    }
    as_plain!(run(), assorted());
}
