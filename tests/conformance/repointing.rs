//! Variables that are pointed at one thing and then at another, and references to references.

use std::mem;
use striate::prelude::*;
use striate_tests::*;

#[kernel]
#[derive(Clone, Copy)]
struct Player {
    score: u32,
    streak: Option<u8>,
}

#[test]
fn a_generic_parameter_takes_the_inner_reference_and_not_its_target() {
    #[kernel]
    fn first<'a, T>(a: &'a T, _: &'a T) -> &'a T {
        a
    }
    #[kernel]
    fn exchange(x: &u32, out: &mut [u32; 6]) {
        let (mut a, mut b) = (*x, *x + 1);
        let (mut p, mut q) = (&mut a, &mut b);
        mem::swap(&mut p, &mut q);
        *p += 100;
        let (mut c, mut d) = (*x + 2, *x + 3);
        let mut r = &mut c;
        *mem::replace(&mut r, &mut d) += 1000;
        *r += 10;
        let table = [1, 2, 3, *x];
        let mut rest = &table[..];
        let taken = mem::replace(&mut rest, &table[3..]);
        *out = [a, b, c, d, (10 * taken.len() + rest.len()) as u32, **first(&x, &&5)];
    }
    as_plain!(exchange(), assorted());
}

#[test]
fn two_references_take_turns_in_a_loop() {
    #[kernel]
    fn turns(x: &u32, out: &mut [u32; 12]) {
        let (mut first, mut second) =
            (Player { score: *x, streak: None }, Player { score: 3, streak: Some(1) });
        let (mut mover, mut other) =
            if x.is_multiple_of(3) { (&mut first, &mut second) } else { (&mut second, &mut first) };
        for round in 0..x % 6 {
            mover.score += other.score % 7 + round;
            other.streak = mover.streak.take().map(|streak| streak + 1);
            mem::swap(&mut mover, &mut other);
        }
        let (mut even, mut odd) = ([*x, 1, 2, 3], [0; 4]);
        let (mut old, mut new) = (&mut even, &mut odd);
        for _ in 0..x % 5 {
            for i in 0..4 {
                new[i] = old[i] + old[(i + 1) % 4];
            }
            (old, new) = (new, old);
        }
        let streak = |player: Player| player.streak.map_or(99, u32::from);
        out[..4].copy_from_slice(&[first.score, second.score, streak(first), streak(second)]);
        out[4..8].copy_from_slice(&even);
        out[8..].copy_from_slice(&odd);
    }
    as_plain!(turns(), assorted());
}

#[test]
fn a_variable_may_start_as_none_or_unset_and_go_from_buffer_to_buffer() {
    #[kernel]
    fn wander(left: &[u32], right: &[u32], x: &u32, out: &mut [u32; 6]) {
        let mut longest: Option<&[u32]> = None;
        for part in left.split(|n| n % 5 == x % 5).chain([&right[..*x as usize % 4]]) {
            if longest.is_none_or(|known| known.len() % 4 < part.len() % 4) {
                longest = Some(part);
            }
        }
        let mut own = [*x % 9, 4, 7];
        let mut least: Option<&mut u32> = None;
        for cell in &mut own {
            match &least {
                Some(known) if **known <= *cell => {}
                _ => least = Some(cell),
            }
        }
        *least.unwrap() += 50;
        #[allow(clippy::needless_late_init, reason = "that is the case")]
        let name;
        if x.is_multiple_of(2) {
            name = "even";
        } else {
            name = "odd";
        }
        // Each trip passes a target on through one more variable.
        let (mut a, mut b, mut c) = (left, right, &own[..]);
        for _ in 0..x % 4 {
            (a, b, c) = (b, c, &a[1..]);
        }
        let mut words = "to be or not".split(' ').skip(*x as usize % 5).peekable();
        let next = words.peek().map_or(0, |word| word.len() as u32) + 10 * words.count() as u32;
        let sum = longest.unwrap().iter().sum();
        *out = [sum, own[0] + 100 * own[1], name.len() as u32, a[0] + b[1], c.len() as u32, next];
    }
    let left = Vec::from_iter((0..20).map(|i| i * i % 23));
    let right = [7, 8, 9, 10];
    as_plain!(wander(&left[..], &right[..]), assorted());
}
