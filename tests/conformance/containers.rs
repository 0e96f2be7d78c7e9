//! Types of the user's that are used as something else: through `Deref`, `IntoIterator` and `DoubleEndedIterator`.

use std::ops::{Deref, DerefMut};
use striate::prelude::*;
use striate_tests::*;

#[kernel]
struct Stack<T, const N: usize> {
    items: [T; N],
    len: usize,
}

#[kernel]
impl<T, const N: usize> Stack<T, N> {
    fn push(&mut self, item: T) {
        self.items[self.len] = item;
        self.len += 1;
    }

    /// It hides the slice's.
    fn first(&self) -> u32 {
        77
    }
}

#[kernel]
impl<T, const N: usize> Deref for Stack<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

#[kernel]
impl<T, const N: usize> DerefMut for Stack<T, N> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}

#[kernel]
impl<'a, T, const N: usize> IntoIterator for &'a Stack<T, N> {
    type Item = &'a T;
    type IntoIter = std::iter::Rev<std::slice::Iter<'a, T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter().rev()
    }
}

#[kernel]
struct Labelled<T> {
    label: u32,
    inner: T,
}

#[kernel]
impl<T> Deref for Labelled<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

#[kernel]
impl<T> DerefMut for Labelled<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.inner
    }
}

#[kernel]
fn digest(items: &[u32]) -> u32 {
    items.iter().fold(1, |digest, item| digest * 5 + item)
}

#[test]
fn methods_fields_indices_and_arguments_go_through_deref() {
    #[kernel]
    fn run(x: &u32, out: &mut [u32; 8]) {
        let mut stack = Labelled { label: *x, inner: Stack { items: [0; 6], len: 0 } };
        for i in 0..2 + x % 4 {
            stack.push(x >> i & 7);
        }
        stack[1] += stack.label % 3;
        stack.sort_unstable();
        stack.swap(0, 1);
        stack.len -= 1;
        let mut number = Labelled { label: 1, inner: *x };
        *number += 5;
        let mut backwards = 0;
        for item in &*stack {
            backwards = backwards * 10 + item;
        }
        let shared = &stack;
        *out = [
            digest(&stack),
            stack.len() as u32 + 10 * stack.len as u32,
            stack.first(),
            *shared.last().unwrap(),
            digest(&shared[1..]),
            number.count_ones() + *number + number.label,
            backwards,
            (1..9).zip(&stack.inner).map(|(weight, item)| weight * item).sum(),
        ];
    }
    as_plain!(run(), assorted());
}

#[kernel]
#[derive(Clone, Copy)]
struct Set(u32);

#[kernel]
struct Members(u32);

#[kernel]
impl IntoIterator for Set {
    type Item = u32;
    type IntoIter = Members;

    fn into_iter(self) -> Members {
        Members(self.0)
    }
}

#[kernel]
impl Iterator for Members {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let least = (self.0 != 0).then_some(self.0.trailing_zeros())?;
        self.0 ^= 1 << least;
        Some(least)
    }
}

#[kernel]
impl DoubleEndedIterator for Members {
    fn next_back(&mut self) -> Option<u32> {
        let greatest = self.0.checked_ilog2()?;
        self.0 ^= 1 << greatest;
        Some(greatest)
    }
}

#[test]
fn an_iterator_of_the_users_can_be_gone_through_from_both_ends() {
    #[kernel]
    fn two(items: &mut impl Iterator<Item = u32>) -> u32 {
        items.next().unwrap_or(20) * 100 + items.next().unwrap_or(21)
    }
    #[kernel]
    fn run(x: &u32, out: &mut [u32; 6]) {
        let hash = |digest: u32, member: u32| digest.wrapping_mul(17).wrapping_add(member);
        let mut members = Members(*x);
        let mut forwards = 0;
        for member in Set(*x) {
            forwards = hash(forwards, member);
        }
        *out = [
            forwards,
            Set(*x).into_iter().map(|member| member + 1).filter(|member| member % 3 != 0).rev().fold(0, hash),
            members.next_back().unwrap_or(99),
            two(&mut members),
            members.by_ref().rev().take(2).fold(0, hash),
            members.0,
        ];
    }
    as_plain!(run(), assorted());
}
