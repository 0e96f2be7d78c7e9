use striate::prelude::*;

const SCALE: f32 = 2.0;
struct Pair(u32);

#[kernel] fn allocates(_x: &mut u32) { let _v = Vec::<u32>::new(); }
#[kernel] fn allocates_by_macro(_x: &mut u32) { let _v = vec![1]; }
#[kernel] fn prints(x: &mut u32) { println!("{x}"); }
#[kernel] fn array(x: &mut u32) { *x = [1, 2][0]; }
#[kernel] fn sub_slice(x: &mut [u32]) { x[1..][0] = 1; }
#[kernel] fn slices_compared(a: &[u32], x: &mut u32) { *x = (a == a) as u32; }
#[kernel] fn tuple_method(x: &mut u32) { *x = (1, 2).max((*x, 0)).0; }
#[kernel] fn method(x: &mut f32) { *x = x.sin(); }
#[kernel] fn constant(x: &mut f32) { *x *= SCALE; }
#[kernel] fn associated(x: &mut u32) { *x = f32::DIGITS; }
#[kernel] fn constructs(x: &mut u32) { *x = Pair(1).0; }
#[kernel] fn literal_struct(x: &mut u32) { *x = Pair { 0: 1 }.0; }
#[kernel] fn standard(x: &mut u32) { *x = std::cmp::min(*x, 1); }
#[kernel] fn text(_x: &mut u32) { let _s = "text"; }
#[kernel] fn wide(_x: &mut u32) { let _w = 1u128; }
#[kernel] fn inline_const(x: &mut u32) { *x = const { 1 }; }
#[kernel] fn item(x: &mut u32) { const ONE: u32 = 1; *x = ONE; }
#[kernel] fn conditional(_x: &mut u32) { #[cfg(any())] let _y = 1; }
#[kernel] fn raw(x: &mut u32) { let _p = &raw const *x; }
#[kernel] fn unchecked(x: &mut u32) { *x = unsafe { x.unchecked_add(1) }; }
#[kernel] fn future(_x: &mut u32) { let _f = async {}; }
#[kernel] fn recursive(x: &mut u32) { if *x > 0 { *x -= 1; recursive(x); } }
#[kernel] fn chosen_slice(a: &[u32], b: &[u32], x: &mut u32) { *x = (if *x > 0 { a } else { b })[0]; }
#[kernel] fn moved_reference(a: &mut u32, b: &mut u32) { let mut to = a; *to = 1; to = b; *to = 2; }
#[kernel] fn widest(x: &mut u32) { *x = usize::MAX as u32; }
#[kernel] fn wraps(x: &mut u32) { *x = (*x as usize).wrapping_mul(31) as u32; }
#[kernel] fn too_long(x: &mut u32) { *x = (5_000_000_000usize / 2) as u32; }
#[kernel] fn other_macro(x: &mut u32) { *x = line!(); }
#[kernel] fn open_range(x: &mut u32) { for i in 0.. { *x += i; } }
#[kernel] fn slice_method(x: &mut [u32]) { x.sort(); }
#[kernel] fn iterator_method(x: &mut u32) { *x = (0..*x).last().unwrap(); }
#[kernel] fn option_method(x: &mut u32) { *x = Some(*x).or(None).unwrap(); }
#[kernel] fn option_iterated(x: &mut u32) { *x = (0..2).zip(Some(1)).count() as u32; }
#[kernel] fn counts_filtered(x: &mut u32) { *x = (0..*x).filter(|i| *i > 2).take(2).sum(); }
#[kernel] fn skips_mapped(x: &mut u32) { *x = (0..*x).map(|i| i * i).skip(2).sum(); }
#[kernel] fn partly_consumed(x: &mut u32) { let mut all = 0..*x; *x = all.any(|i| i > 2) as u32; }
#[kernel] fn kept_range(x: &mut u32) { let all = 0..9; *x = all.contains(x) as u32; }
#[kernel] fn names_in_either(x: &mut u32) { if let (0, y) | (y, 0) = (*x, 1) { *x = y; } }
#[kernel] fn pattern(x: &[u32], out: &mut u32) { if let [first, ..] = x { *out = *first; } }
#[kernel] fn stateful(x: &mut u32) { let mut n = 0; let mut next = move || { n += 1; n }; *x = next(); }
#[kernel] fn curried(x: &mut u32) { let add = |a: u32| move |b: u32| a + b; *x = add(1)(2); }

fn main() {}
