use striate::prelude::*;

#[kernel] #[derive(Clone, Copy)] struct Gap { flag: u8, value: f32 }
#[kernel] #[derive(Clone, Copy)] struct Tail { value: f32, flag: u8 }
#[kernel] #[derive(Clone, Copy)] #[repr(C, align(16))] struct Aligned(f32);
#[kernel] #[derive(Clone, Copy, Default)] enum Mode { Off, #[default] On }
#[kernel] struct Borrowing<'a>(&'a f32);
#[kernel] enum Shape { Circle(f32) }
#[kernel] #[repr(u32)] enum Huge { Top = 0x8000_0000 }
#[kernel] struct Conditional { #[cfg(any())] field: u32 }
#[kernel] impl Gap { fn outside(self) -> f32 { self.value } }
impl std::ops::Neg for Gap { type Output = f32; fn neg(self) -> f32 { -self.value } }
impl PartialEq for Tail { fn eq(&self, _: &Self) -> bool { true } }

#[kernel] fn padded(_x: &mut Gap) {}
#[kernel] fn padded_at_the_end(_x: &[Tail]) {}
#[kernel] fn own_layout(_x: &Aligned) {}
#[kernel] fn modes(_x: &[Mode]) {}
#[kernel] fn unseen_method(gap: Gap, x: &mut f32) { *x = gap.outside(); }
#[kernel] fn unseen_operator(gap: Gap, x: &mut f32) { *x = -gap; }
#[kernel] fn own_equality(tail: Tail, x: &mut u32) { *x = (tail == tail) as u32; }
#[kernel] fn default_variant(x: &mut u32) { *x = Mode::default() as u32; }

#[kernel]
mod recursive {
    pub fn even(n: u32) -> bool { n == 0 || odd(n - 1) }
    pub fn odd(n: u32) -> bool { n != 0 && even(n - 1) }
}

#[kernel]
mod elsewhere {
    impl super::Tail { pub fn twice(self) -> f32 { 2.0 * self.value } }
}

fn main() -> striate::Result<()> {
    Device::cpu().upload(&[Gap { flag: 0, value: 0.0 }]).map(drop)
}
