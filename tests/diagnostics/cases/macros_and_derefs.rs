use striate::prelude::*;

#[kernel] struct Word([u8; 4]);
#[kernel] impl std::ops::Deref for Word { type Target = [u8]; fn deref(&self) -> &[u8] { &self.0 } }
impl Word { fn len(&self) -> usize { 1 } }
#[kernel] fn hidden_by_the_wrapper(word: &Word, x: &mut u32) { *x = word.len() as u32; }

#[cfg(all())] macro_rules! perhaps { () => { 1 }; }
#[kernel] fn may_not_be_compiled(x: &mut u32) { *x = perhaps!(); }

macro_rules! kind { ($t:ty) => { 1 }; ($e:expr) => { 2 }; }
macro_rules! forward { ($e:expr) => { kind!($e) }; }
#[kernel] fn kind_of_fragment(x: &mut u32) { *x = forward!(x); }

#[kernel] fn hidden_since(x: &mut u32) { let a = 1; macro_rules! get { () => { a }; } let a = a + 1; *x = get!() + a; }
#[kernel] fn moved(x: &mut u32) { let mut a = 1; macro_rules! get { () => { a }; } let f = move || get!(); a += 1; *x = f() + a; }

#[kernel] fn sentinel(x: &mut u32) { let parents = [usize::MAX; 4]; *x = parents[*x as usize] as u32; }
#[kernel] fn inner_target(x: &mut u32) { let mut p: &[u32]; for i in 0..*x { let own = [i; 2]; p = &own; *x += p[1]; } }

fn main() {
    let table = vec![1.0f32];
    let _ = op!(|i: u32| table[i as usize] * 2.0);
}
