//! The buffers that function values borrow. A launch passes them after its own arguments.

use super::argument::Argument;
use crate::simd::{Pair, Stored};
use crate::{Input, Storable, View};
use smallvec::SmallVec;

/// The arguments of a launch that has such buffers.
pub type Arguments<'a> = SmallVec<[Argument<'a>; 16]>;

/// One of them.
pub struct Captured<'a, T: Storable> {
    view: View<'a, T>,
    /// Whether the function's code for the CPU takes `T` packed.
    is_generic: bool,
}

impl<T: Storable> Clone for Captured<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Storable> Copy for Captured<'_, T> {}

impl<'a, T: Storable> Captured<'a, T> {
    /// What stands for it where rustc checks the closure, which is never called.
    pub fn as_written(self) -> &'a [T] {
        &[]
    }
}

/// A method, so that it is found through any references.
pub trait Capture<T: Storable>: Input<T> {
    /// Borrows the elements.
    #[inline]
    fn __capture(&self, is_generic: bool) -> Captured<'_, T> {
        Captured { view: self.view(), is_generic }
    }
}

impl<T: Storable, I: Input<T> + ?Sized> Capture<T> for I {}

/// A list of them, as nested pairs.
pub trait Buffers: Copy + Send + Sync {
    /// The parts of an element of each, nested alike.
    type Elements: Stored;

    /// How many there are.
    const LEN: usize;

    /// Adds an argument for each.
    fn append_to<'a>(&'a self, arguments: &mut Arguments<'a>);
}

impl Buffers for () {
    type Elements = ();
    const LEN: usize = 0;

    fn append_to(&self, _: &mut Arguments<'_>) {}
}

impl<T: Storable> Buffers for Captured<'_, T> {
    type Elements = T::Parts;
    const LEN: usize = 1;

    fn append_to<'a>(&'a self, arguments: &mut Arguments<'a>) {
        arguments.push(Argument::input(&self.view, true, self.is_generic));
    }
}

impl<First: Buffers, Rest: Buffers> Buffers for (First, Rest) {
    type Elements = Pair<First::Elements, Rest::Elements>;
    const LEN: usize = First::LEN + Rest::LEN;

    fn append_to<'a>(&'a self, arguments: &mut Arguments<'a>) {
        self.0.append_to(arguments);
        self.1.append_to(arguments);
    }
}
