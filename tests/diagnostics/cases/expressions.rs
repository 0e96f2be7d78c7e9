use striate::prelude::*;

#[kernel] fn allocates(_x: &mut u32) { let _v = Vec::<u32>::new(); }
#[kernel] fn allocates_by_macro(_x: &mut u32) { let _v = vec![1]; }
#[kernel] fn prints(x: &[u32]) { println!("{:?}", x); }
#[kernel] fn wide(x: &mut u32) { for _ in 0..u128::from(*x) { *x += 1; } }
#[kernel] fn conditional(_x: &mut u32) { #[cfg(any())] let _y = 1; }
#[kernel] fn raw(x: &mut u32) { let _p = &raw const *x; }
#[kernel] fn unchecked(x: &mut u32) { *x = unsafe { x.unchecked_add(1) }; }
#[kernel] fn future(_x: &mut u32) { let _f = async {}; }
#[kernel] fn recursive(x: &mut u32) { if *x > 0 { *x -= 1; recursive(x); } }
#[kernel] fn new_iterator(a: &[u32], x: &mut u32) { let mut all = a.iter(); all.next(); all = a[1..].iter(); *x = all.sum(); }
#[kernel] fn widest(x: &mut u32) { *x = isize::MAX as u32; }
#[kernel] fn wraps(x: &mut u32) { *x = (*x as usize).wrapping_mul(31) as u32; }
#[kernel] fn too_long(x: &mut u32) { *x = (5_000_000_000usize / 2) as u32; }
#[kernel] fn other_macro(x: &mut u32) { *x = line!(); }
#[kernel] fn slices_ordered(a: &[u32], x: &mut u32) { *x = (a < a) as u32; }
#[kernel] fn own_type(x: &mut u32) { struct Inner(u32); *x = Inner(1).0; }
#[kernel] fn reversed_late(x: &mut u32) { *x = (0..*x).map(|i| i * i).skip(2).rev().sum(); }
#[kernel] fn guarded_either(x: &mut u32) { match (*x, 1) { (0, y) | (y, 0) if y > 2 => *x = y, _ => {} } }
#[kernel] fn chosen_iterator(x: &mut u32) { *x = (if *x > 0 { (0..2).rev() } else { (0..3).rev() }).sum(); }
#[kernel] fn least(x: &mut i32) { *x = isize::MIN as i32; }
#[kernel] fn saturates(x: &mut i32) { *x = (*x as isize).saturating_add(1) as i32; }
#[kernel] fn half_sum(a: &[striate::half::f16], x: &mut striate::half::f16) { *x = a.iter().sum(); }
#[kernel] fn compares<T: Element + PartialEq>(x: &T, same: &mut bool) { *same = x == x; }
#[kernel] fn unknown_function(x: &mut u32) { *x = std::process::id(); }
#[kernel] fn unknown_method(x: &mut u32) { *x = ('a'.is_alphabetic()) as u32; }
#[kernel] fn collects(x: &mut u32) { let _all: Vec<u32> = (0..*x).collect(); }
#[kernel] fn paused(x: &mut u32) { *x = (0..*x).flat_map(|i| 0..i).next().unwrap(); }
#[kernel] fn cloned_state(x: &mut u32) { *x = (0..*x).skip_while(|i| *i < 2).clone().sum(); }
#[kernel] fn copied_state(x: &mut u32) { let mut n = 0; let mut f = move || { n += 1; n }; let mut g = f; *x = f() + g(); }
#[kernel] fn changed_list(a: &[u32], x: &mut u32) { let mut both = [a, &a[1..]]; both.swap(0, 1); *x = both[0][0]; }
#[kernel] fn three_at_once(x: &mut u32) { let text = c"a"; *x = line!(); if *x > 0 { *x = isize::MAX as u32; } let _ = text; }

fn main() {}
