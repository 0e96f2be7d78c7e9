//! The types that buffers hold.

/// A type that a buffer can hold: an integer of 8 to 64 bits, `f32` or `f64`.
///
/// `bool`, `usize` and tuples are not elements, since their layout is not the same on every device.
/// The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a buffer cannot hold `{Self}`",
    note = "the element types are `f32`, `f64` and the integers of a fixed width"
)]
pub trait Element: Copy + Send + Sync + 'static + sealed::Element {}

pub(crate) mod sealed {
    pub trait Element: Sized {
        /// The same type, as bytemuck knows it. `Element` itself promises no trait of another crate.
        type Plain: bytemuck::Pod;

        fn as_plain(elements: &[Self]) -> &[Self::Plain];
        fn as_plain_mut(elements: &mut [Self]) -> &mut [Self::Plain];
        fn from_plain(elements: Vec<Self::Plain>) -> Vec<Self>;
    }
}

macro_rules! elements {
    ($($ty:ty)*) => {$(
        impl Element for $ty {}

        impl sealed::Element for $ty {
            type Plain = Self;

            fn as_plain(elements: &[Self]) -> &[Self] {
                elements
            }

            fn as_plain_mut(elements: &mut [Self]) -> &mut [Self] {
                elements
            }

            fn from_plain(elements: Vec<Self>) -> Vec<Self> {
                elements
            }
        }
    )*};
}
elements!(i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);

pub(crate) fn bytes<T: Element>(elements: &[T]) -> &[u8] {
    bytemuck::cast_slice(T::as_plain(elements))
}

pub(crate) fn bytes_mut<T: Element>(elements: &mut [T]) -> &mut [u8] {
    bytemuck::cast_slice_mut(T::as_plain_mut(elements))
}

/// `len` zeros, or `None` if there is no memory for them.
pub(crate) fn zeros<T: Element>(len: usize) -> Option<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len).ok().map(T::from_plain)
}
