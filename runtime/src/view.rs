//! What a launch takes for a buffer parameter: device buffers and host memory alike.

use crate::{Buffer, Element};

/// Elements that a kernel can read: a [`Buffer`], a view, a slice, a `Vec` or an array.
///
/// Host memory is used in place on the CPU, and copied in on a GPU. Generic code can call `len()`
/// and `view()` on any `Input`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input of `{T}`",
    note = "pass a reference to a `Buffer<{T}>`, a `[{T}]`, a `Vec<{T}>` or an array"
)]
pub trait Input<T: Element>: sealed::Input<T> {}

/// Elements that a kernel can write: any [`Input`] but a shared view.
///
/// On a GPU, host memory is copied back before the launch returns. Generic code can call
/// `view_mut()` on any `Output`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output of `{T}`",
    note = "pass a `&mut` to a `Buffer<{T}>`, a `[{T}]`, a `Vec<{T}>` or an array"
)]
pub trait Output<T: Element>: Input<T> + sealed::Output<T> {}

/// The methods live here so that importing the traits changes no ordinary call, such as `array.len()`.
pub(crate) mod sealed {
    use super::*;

    pub trait Input<T: Element> {
        fn view(&self) -> View<'_, T>;

        fn len(&self) -> usize {
            self.view().len()
        }

        fn is_empty(&self) -> bool {
            self.len() == 0
        }
    }

    pub trait Output<T: Element> {
        fn view_mut(&mut self) -> ViewMut<'_, T>;
    }
}

/// Borrowed elements, on the host or on a device.
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T: Element>(pub(crate) Source<&'a [T], &'a Buffer<T>>);

/// Mutably borrowed elements, on the host or on a device.
#[derive(Debug)]
pub struct ViewMut<'a, T: Element>(pub(crate) Source<&'a mut [T], &'a mut Buffer<T>>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source<H, B> {
    Host(H),
    Buffer(B),
}

impl<T: Element> View<'_, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        match self.0 {
            Source::Host(elements) => elements.len(),
            Source::Buffer(buffer) => buffer.len(),
        }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<T: Element> ViewMut<'_, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        sealed::Input::view(self).len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

macro_rules! sources {
    ($([$($generics:tt)*] $ty:ty, $this:ident => $shared:expr $(, mut $exclusive:expr)?;)*) => {$(
        impl<T: Element, $($generics)*> Input<T> for $ty {}

        impl<T: Element, $($generics)*> sealed::Input<T> for $ty {
            #[inline]
            fn view(&$this) -> View<'_, T> {
                View($shared)
            }
        }

        sources!(@output [$($generics)*] $ty, $this $(, $exclusive)?);
    )*};
    (@output [$($generics:tt)*] $ty:ty, $this:ident) => {};
    (@output [$($generics:tt)*] $ty:ty, $this:ident, $exclusive:expr) => {
        impl<T: Element, $($generics)*> Output<T> for $ty {}

        impl<T: Element, $($generics)*> sealed::Output<T> for $ty {
            #[inline]
            fn view_mut(&mut $this) -> ViewMut<'_, T> {
                ViewMut($exclusive)
            }
        }
    };
}
sources! {
    [] [T], self => Source::Host(self), mut Source::Host(self);
    [] Vec<T>, self => Source::Host(self), mut Source::Host(self);
    [const N: usize] [T; N], self => Source::Host(self), mut Source::Host(self);
    [] Buffer<T>, self => Source::Buffer(self), mut Source::Buffer(self);
    [] View<'_, T>, self => self.0;
    [] ViewMut<'_, T>, self => match &self.0 {
        Source::Host(elements) => Source::Host(elements),
        Source::Buffer(buffer) => Source::Buffer(buffer),
    }, mut match &mut self.0 {
        Source::Host(elements) => Source::Host(elements),
        Source::Buffer(buffer) => Source::Buffer(buffer),
    };
}
