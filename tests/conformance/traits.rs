//! `impl`s and traits, wherever they stand.

use std::cmp::{Ordering, Reverse};
use std::iter::Sum;
use std::marker::PhantomData;
use std::num::{NonZeroU32, Wrapping};
use std::ops::{Add, ControlFlow, Index, IndexMut, Mul, Neg, Range};
use striate::prelude::*;
use striate_tests::*;

#[test]
fn a_kernel_may_come_before_all_that_it_uses() {
    agree!(early);
}

#[kernel]
fn early(x: &u32, out: &mut u32) {
    let mut pair = -(Pair::new(*x % 100, 7) + 2 * Pair::UNIT) * 3;
    pair[1] += elsewhere::norm(pair);
    let total: Pair = (0..3).map(Pair::from).sum();
    *out = pair.swapped()[0] ^ total.a;
}

#[kernel]
impl Pair {
    const UNIT: Self = Self::new(1, 1);

    const fn new(a: u32, b: u32) -> Self {
        Self { a, b }
    }
}

#[kernel]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Pair {
    a: u32,
    b: u32,
}

macro_rules! operator {
    ($trait:ident $method:ident $left:ty, $right:ty: |$x:ident, $y:ident| $value:expr) => {
        #[kernel]
        impl $trait<$right> for $left {
            type Output = Pair;

            fn $method(self, $y: $right) -> Self::Output {
                let $x = self;
                $value
            }
        }
    };
}
operator!(Add add Pair, Pair: |p, q| Pair::new(p.a + q.a, p.b + q.b));
operator!(Mul mul Pair, u32: |p, n| Pair::new(p.a * n, p.b * n));
operator!(Mul mul u32, Pair: |n, p| p * n);

mod elsewhere {
    use super::*;

    const MASK: u32 = 0xff;

    /// This uses one `impl`, and another uses this.
    #[kernel]
    pub(super) fn norm(pair: Pair) -> u32 {
        (pair + Pair::UNIT).a & MASK
    }

    #[kernel]
    impl Pair {
        pub(super) fn swapped(self) -> Self {
            Self::new(self.b, self.a + norm(self) + MASK)
        }
    }

    #[kernel]
    impl Neg for Pair {
        type Output = Self;

        fn neg(self) -> Self {
            self.swapped()
        }
    }
}

#[kernel]
impl Index<usize> for Pair {
    type Output = u32;

    fn index(&self, i: usize) -> &u32 {
        if i == 0 { &self.a } else { &self.b }
    }
}

#[kernel]
impl IndexMut<usize> for Pair {
    fn index_mut(&mut self, i: usize) -> &mut Self::Output {
        if i == 0 { &mut self.a } else { &mut self.b }
    }
}

#[kernel]
impl From<u32> for Pair {
    fn from(n: u32) -> Self {
        Self::new(n, n + 1)
    }
}

#[kernel]
impl Sum for Pair {
    fn sum<I: Iterator<Item = Self>>(pairs: I) -> Self {
        pairs.fold(Self::default(), Add::add)
    }
}

#[test]
fn generic_code_calls_the_impl_of_each_type() {
    #[kernel]
    trait Source {
        type Item: Into<u32> + Copy;
        const STEP: u32 = 1;

        fn start() -> Self;
        fn read(&mut self) -> Self::Item;

        fn twice(&mut self, f: impl Fn(u32) -> u32) -> u32 {
            f(self.read().into()) + self.read().into() * Self::STEP
        }
    }
    #[kernel]
    trait Seeded<T = u32>: Source {
        fn seed(&mut self, value: T);
    }
    #[kernel]
    struct Counter(u8);
    #[kernel]
    impl Source for Counter {
        type Item = u8;
        const STEP: u32 = 5;

        fn start() -> Self {
            Self(3)
        }

        fn read(&mut self) -> u8 {
            self.0 = self.0.wrapping_add(1);
            self.0
        }
    }
    #[kernel]
    impl Seeded for Counter {
        fn seed(&mut self, value: u32) {
            self.0 = value as u8;
        }
    }
    #[kernel]
    struct Doubled<S>(S);
    #[kernel]
    impl<S> Source for Doubled<S>
    where
        S: Source,
    {
        type Item = u32;

        fn start() -> Self {
            Doubled(S::start())
        }

        fn read(&mut self) -> u32 {
            2 * self.0.read().into()
        }

        fn twice(&mut self, f: impl Fn(u32) -> u32) -> u32 {
            f(self.read()) + 1000
        }
    }
    #[kernel]
    fn seeded<S: Seeded>(value: u32) -> S::Item {
        let mut source = S::start();
        source.seed(value);
        source.read()
    }
    #[kernel]
    fn mixed(x: &u32, out: &mut u32) {
        let mut nested = <Doubled<Doubled<Counter>> as Source>::start();
        *out = nested.twice(|n| n ^ (*x % 999)) + Counter::start().twice(|n| n + 1) + Counter::STEP;
        *out += u32::from(seeded::<Counter>(*x)) + Source::read(&mut nested);
    }
    agree!(mixed);
}

#[test]
fn a_trait_can_extend_numbers_and_slices() {
    #[kernel]
    trait Folded {
        fn folded(&self) -> u32;
    }
    #[kernel]
    impl Folded for u32 {
        fn folded(&self) -> u32 {
            self >> 16 ^ self & 0xffff
        }
    }
    #[kernel]
    impl<T: Folded> Folded for [T] {
        fn folded(&self) -> u32 {
            self.iter().map(T::folded).sum()
        }
    }
    #[kernel]
    fn fold(x: &u32, out: &mut u32) {
        *out = x.folded() + [*x, 9, *x / 2].folded();
    }
    agree!(fold);
}

#[test]
fn the_trait_in_scope_is_meant_where_two_have_one_name() {
    #[kernel]
    trait Folded {
        fn folded(&self) -> u32;
    }
    #[kernel]
    impl Folded for u32 {
        fn folded(&self) -> u32 {
            self % 3
        }
    }
    #[kernel]
    fn fold(x: &u32, out: &mut u32) {
        *out = x.folded();
    }
    check!(fold, [4, 65_537] => [1, 2]);
}

#[test]
fn impls_reach_other_crates_with_their_private_constants() {
    use striate_tests::shapes::{Shape, Square, both};

    #[kernel]
    struct Strip(u32);
    #[kernel]
    impl Shape for Strip {
        const SIDES: u32 = 2;

        fn area(&self) -> u32 {
            self.0
        }
    }
    #[kernel]
    fn areas(x: &u32, out: &mut u32) {
        *out = both(&Strip(*x), &Square(*x)) + Square(2).bordered();
    }
    check!(areas, [0, 5] => [(6 + 1) + 16, (11 + 26) + 16]);
}

#[test]
fn comparisons_clones_and_defaults_may_be_written_by_hand() {
    /// Ordered by its last digit.
    #[kernel]
    #[derive(Debug)]
    struct Digit(u32);
    #[kernel]
    impl PartialEq for Digit {
        fn eq(&self, other: &Self) -> bool {
            self.0 % 10 == other.0 % 10
        }
    }
    #[kernel]
    impl Eq for Digit {}
    #[kernel]
    impl PartialOrd for Digit {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }
    #[kernel]
    impl Ord for Digit {
        fn cmp(&self, other: &Self) -> Ordering {
            (self.0 % 10).cmp(&(other.0 % 10))
        }
    }
    #[kernel]
    impl Clone for Digit {
        fn clone(&self) -> Self {
            Self(self.0 % 10)
        }
    }
    #[kernel]
    impl Default for Digit {
        fn default() -> Self {
            Self(17)
        }
    }
    #[kernel]
    #[derive(Default)]
    struct Holder(Digit, u32);
    #[kernel]
    fn larger<T: PartialOrd + Clone>(a: &T, b: &T) -> T {
        if a >= b { a.clone() } else { b.clone() }
    }
    #[kernel]
    fn compare(x: &u32, out: &mut u32) {
        let (own, Holder(usual, zero)) = (Digit(*x % 1000), Holder::default());
        let greatest = (0..3).map(|i| Digit(own.0 + 4 * i)).max().unwrap();
        *out = (own == usual) as u32 + 2 * (own < usual) as u32 + 4 * larger(&own, &usual).0 + zero;
        *out += 100 * greatest.0 + larger(&(1, *x % 7), &(1, 3)).1 + own.min(usual).0;
    }
    agree!(compare);
}

#[test]
fn a_struct_can_be_an_iterator() {
    #[kernel]
    struct Digits(u32);
    #[kernel]
    impl Iterator for Digits {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            let digit = (self.0 > 0).then_some(self.0 % 10)?;
            self.0 /= 10;
            Some(digit)
        }
    }
    #[kernel]
    fn weighed(digits: impl IntoIterator<Item = u32>, mut weight: u32) -> impl Iterator<Item = u32> {
        digits.into_iter().map(move |digit| {
            weight += 1;
            digit * weight
        })
    }
    #[kernel]
    fn digits(x: &u32, out: &mut u32) {
        let mut rest = Digits(*x);
        let (first, has_seven) = (rest.next().unwrap_or(0), rest.by_ref().take(2).any(|digit| digit == 7));
        *out = first + 10 * has_seven as u32 + weighed([1, 2], first).sum::<u32>();
        for (i, digit) in weighed(rest, 1).enumerate() {
            *out += digit << i;
        }
    }
    agree!(digits);
}

#[test]
fn a_trait_can_extend_iterators() {
    #[kernel]
    trait Capped: Iterator<Item = u32> + Sized {
        fn capped_sum(mut self, cap: u32) -> u32 {
            let flow = self.try_fold(0, |sum, x| {
                if sum + x > cap { ControlFlow::Break(sum) } else { ControlFlow::Continue(sum + x) }
            });
            flow.break_value().unwrap_or(cap) + 1000 * self.count() as u32
        }
    }
    #[kernel]
    impl<I: Iterator<Item = u32>> Capped for I {}
    #[kernel]
    fn capped(x: &u32, out: &mut u32) {
        let mut room = [3, 9, 4];
        if let Some((i, free)) = room.iter_mut().enumerate().find(|(_, free)| **free >= *x % 11) {
            *free += i as u32 + 1;
        }
        room.sort_by_key(|&free| (Reverse(free % 2), free));
        *out = room.into_iter().capped_sum(*x % 19);
    }
    agree!(capped);
}

#[test]
fn structs_hold_slices_closures_and_ranges() {
    #[kernel]
    struct Window<'a, F: Fn(u32) -> u32> {
        cells: &'a mut [u32],
        part: Range<usize>,
        change: F,
    }
    #[kernel]
    impl<F: Fn(u32) -> u32> Window<'_, F> {
        fn apply(&mut self, extra: Option<&[u32]>) {
            for cell in &mut self.cells[self.part.clone()] {
                *cell = (self.change)(*cell) + extra.map_or(0, |extra| extra[1]);
            }
        }
    }
    #[kernel]
    fn windowed(x: &u32, out: &mut u32) {
        let (mut cells, start) = ([1, 2, 3, 4, 5], *x as usize % 4);
        let mut window = Window { cells: &mut cells, part: start..start + 2, change: |n| n * 10 };
        window.apply(x.is_multiple_of(3).then_some(&[7, 8][..]));
        *out = cells.iter().fold(0, |all, cell| all * 7 + cell);
    }
    agree!(windowed);
}

#[test]
fn a_launch_passes_structs_that_hold_slices() {
    #[kernel]
    struct Table<'a, T> {
        cells: &'a [T],
        width: usize,
    }
    #[kernel]
    struct Job<'a> {
        out: &'a mut [u32],
        bias: Option<&'a [u32]>,
    }
    #[kernel]
    fn rows(t: Thread, table: &Table<'_, u8>, job: Job<'_>, (scale, flags): (u32, &[bool])) {
        let (i, row) = (t.index(), &table.cells[t.index() * table.width..][..table.width]);
        let sum: u32 = row.iter().map(|&cell| u32::from(cell)).sum();
        job.out[i] = scale * sum + job.bias.map_or(0, |bias| bias[i]) + flags[i] as u32;
    }
    on_devices_and_checked(&[], |device| {
        let table = Table { cells: &[1, 2, 3, 4], width: 2 };
        let mut out = [0; 2];
        for (bias, expected) in [(None, [31, 70]), (Some(&[100, 200][..]), [131, 270])] {
            rows::over(2).launch(device, &table, Job { out: &mut out, bias }, (10, &[true, false]))?;
            assert_eq!(out, expected);
        }
        let short =
            rows::over(2).launch(device, &table, Job { out: &mut out, bias: Some(&[1]) }, (0, &[true; 2]));
        assert!(fault(short).contains("`job_bias`"));
        Ok(())
    });
}

#[test]
fn an_array_can_list_slices_and_places() {
    #[kernel]
    struct Scaled<T = u32, const BY: u32 = 3>(T);
    #[kernel]
    fn total(rows: &[&[u32]], Scaled(factor): Scaled) -> u32 {
        rows.iter().copied().flatten().sum::<u32>() * factor
    }
    #[kernel]
    fn listed(x: &u32, out: &mut u32) {
        let (mut a, mut b, short, long) = (1, 2, [*x % 9], [4, 5, *x % 7]);
        for (place, row) in [(&mut a, &short[..]), (&mut b, &long)] {
            *place += row[row.len() - 1];
        }
        let rows: &[&[u32]] = if x.is_multiple_of(2) { &[&short, &long] } else { &[&long[1..]] };
        *out = total(rows, Scaled(a)) + 1000 * b;
    }
    agree!(listed);
}

#[test]
fn markers_wrappers_and_function_pointers_cost_nothing() {
    #[kernel]
    struct Tagged<Unit>(Wrapping<u32>, PhantomData<Unit>);
    #[kernel]
    fn twice(f: fn(Wrapping<u32>) -> Wrapping<u32>, x: Wrapping<u32>) -> Wrapping<u32> {
        f(f(x))
    }
    #[kernel]
    fn hash(x: &u32, out: &mut u32) {
        let mut tagged = Tagged::<u8>(Wrapping(*x), PhantomData);
        tagged.0 *= 0x9e37_79b9;
        *out = twice(|n| (n << 5) - n, tagged.0).0 ^ size_of::<Pair>() as u32;
        *out ^= NonZeroU32::new(*x % 5).map_or(9, |divisor| *x / divisor + divisor.get());
    }
    agree!(hash);
}

#[test]
fn a_function_value_waits_for_impls_too() {
    #[kernel]
    fn apply(f: impl Fn(u32) -> u32, x: &mut u32) {
        *x = f(*x);
    }
    on_devices_and_checked(&[], |device| {
        let mut values = [1, 2];
        apply::launch(device, op!(|x: u32| (Pair::from(x) * 2).b), &mut values)?;
        assert_eq!(values, [4, 6]);
        Ok(())
    });
}

#[test]
fn a_mod_leaves_to_the_host_what_a_kernel_cannot_run() {
    #[kernel]
    mod mixed {
        #[derive(Clone, Copy)]
        pub struct Level(pub u32);

        pub trait Named {
            fn name(&self) -> String;
        }

        pub trait Raised {
            fn raised(self) -> u32;

            fn spelled(self) -> usize
            where
                Self: Sized,
            {
                self.raised().to_string().len()
            }
        }

        impl Named for Level {
            fn name(&self) -> String {
                self.to_string()
            }
        }

        impl Raised for Level {
            fn raised(self) -> u32 {
                self.0 / 2 + 1
            }
        }

        impl std::fmt::Display for Level {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "level {}", self.0)
            }
        }
    }
    use mixed::{Level, Named, Raised};

    #[kernel]
    fn raise(x: &u32, out: &mut u32) {
        *out = Level(*x).raised();
    }
    agree!(raise);
    assert_eq!((Level(30).name(), Level(30).spelled()), ("level 30".into(), 2));
}
