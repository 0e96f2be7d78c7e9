use striate::prelude::*;

#[kernel] trait Size { fn size(&self) -> u32; }
#[kernel] struct Seen;
#[kernel] struct Unseen;
#[kernel] impl Size for Seen { fn size(&self) -> u32 { self.again() } }
#[kernel] impl Seen { fn again(&self) -> u32 { self.size() } }
impl Size for Unseen { fn size(&self) -> u32 { 2 } }
#[kernel] impl Size for u32 { fn size(&self) -> u32 { 4 } }
#[kernel] fn measure(value: &impl Size) -> u32 { value.size() }

#[kernel] fn unmarked_impl(x: &mut u32) { *x = measure(&Unseen); }
#[kernel] fn open_type<T: Element + Size>(value: &T, x: &mut u32) { *x = value.size(); }
#[kernel] fn objects(x: &mut u32) { let _any: &dyn std::fmt::Debug = &*x; }

fn main() {}
