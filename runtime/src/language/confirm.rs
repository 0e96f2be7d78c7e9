//! What the twin of a kernel uses to have rustc confirm what each call means. None of it is ever run.

use crate::Shared;
pub use crate::code::never;
pub use crate::{Element, Float, Integer, Number};

/// What a macro of the user's was taken to expand to, in the place of its call.
#[doc(hidden)]
#[macro_export]
macro_rules! __expanded {
    ($($tokens:tt)*) => { $($tokens)* };
}
pub use __expanded as expanded;

/// Makes the rest of a body unreachable, so that rustc checks only its types.
pub const fn diverge() -> ! {
    panic!("a twin is never run")
}

/// The `#[kernel]` struct or enum that has this id.
pub trait Named<const ID: u64> {}

/// Compiles only if a constant array has the length that it was taken to have.
pub const fn of_length<T, const LEN: usize>(array: &[T; LEN]) -> &[T; LEN] {
    array
}

/// The same for a constant slice, when it is evaluated.
pub const fn exactly<T, const LEN: usize>(slice: &[T]) -> &[T; LEN] {
    match slice.first_chunk() {
        Some(array) if slice.len() == LEN => array,
        _ => panic!("a kernel took this for another constant of the same name; make it an array"),
    }
}

/// What a probe asks of a type if it is called in place of the type's own item. No type has it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use this, since it is not `{Self}`'s own or is not visible here",
    label = "a kernel sees no trait of yours",
    note = "write it as a `#[kernel]` function, or make it `pub`; Striate's docs/language.md lists the methods there are"
)]
pub trait Own {}

/// What a probe gives, if no other trait's method comes before it.
pub struct Unclaimed;

/// That type alone.
#[diagnostic::on_unimplemented(
    message = "Rust calls a trait's method here, and a kernel would run another of the same name",
    label = "a trait that is in scope has this method, and comes first",
    note = "a kernel cannot call a trait of yours: make its method a `#[kernel]` function with another name",
    note = "if the other is meant, take the trait out of scope or avoid it, as in `(*x).abs()` or `array[..].len()`"
)]
pub trait IsUnclaimed {}

#[diagnostic::do_not_recommend]
impl IsUnclaimed for Unclaimed {}

/// Compiles only if a probe answered the call.
pub fn unclaimed(_: impl IsUnclaimed) {}

/// A reference, or what the front end takes for one.
pub trait Pointer {
    /// The same, unless it is shared: then one that has no methods.
    type Exclusive;
}

impl<T: ?Sized> Pointer for &T {
    type Exclusive = &'static mut Unclaimed;
}

impl<T: ?Sized> Pointer for &mut T {
    type Exclusive = Self;
}

impl<T, const LEN: usize> Pointer for Shared<T, LEN> {
    type Exclusive = Self;
}

/// Where one branch gives a `&mut T` and the next a `&T`, the front end keeps the first type and Rust the second.
/// There is then no `&mut T` to test.
pub fn exclusive<P: Pointer>(_: &P) -> P::Exclusive {
    never()
}

/// A pair of the function that was written and the one that was meant. Each function has a type of its own.
#[diagnostic::on_unimplemented(
    message = "Rust calls one function here, and a kernel would run another of the same name",
    label = "the two are `{Self}`",
    note = "make yours a `#[kernel]` function with another name, or write the full path of the other"
)]
pub trait Same {}

#[diagnostic::do_not_recommend]
impl<F> Same for (F, F) {}

/// Compiles only if the two are one.
pub const fn same<Functions: Same>(functions: Functions) -> Functions {
    functions
}

/// Only a macro that never returns has this type. Its name is all that rustc's message has of ours.
#[expect(non_camel_case_types, reason = "it is read as a sentence")]
pub enum a_kernel_would_panic_here__rename_your_macro {}

/// Compiles only if the closure never returns.
pub fn panics(_: impl FnOnce() -> a_kernel_would_panic_here__rename_your_macro) -> &'static str {
    never()
}
