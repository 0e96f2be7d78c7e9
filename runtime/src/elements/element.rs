//! The types that buffers hold.

use super::Data;
use crate::simd::Spaced;
use half::{bf16, f16};
use std::any::TypeId;
use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::mem::offset_of;
use std::num::{NonZero, Wrapping};

/// A type that a buffer can hold: a number, `bool`, `char`, `Duration`, a `#[kernel]` struct or enum, or an array, tuple, range, `Option` or `Result` of those.
/// Most are `Copy`, and so are [`Element`]s. The trait is sealed.
///
/// Numbers of a fixed width of up to 64 bits are *plain*, and so are arrays and structs of plain types with no padding. A device holds those just as the host
/// does. It has a layout of its own for any other type, so the host's values are converted whenever they are passed, copied or read.
/// `T::IS_PLAIN` says which it is. A `usize` or an `isize` has 32 bits there, and one that does not fit is
/// [`Error::TooLarge`](crate::Error::TooLarge).
///
/// A type that is not `Copy` can be lent to a launch. If it is `Clone`, it can also be [uploaded](crate::Device::upload) and
/// [read back](crate::Buffer::to_vec). Nothing else makes or copies one, but for stores that race and for a fault, which may leave any value.
#[diagnostic::on_unimplemented(
    message = "a buffer cannot hold `{Self}`",
    note = "it holds numbers, `bool`, `char`, `#[kernel]` structs and enums, and arrays, tuples, `Option`s and `Result`s",
    note = "no part can be a reference"
)]
pub trait Storable: Send + Sync + 'static + sealed::Storable {}

/// A [`Storable`] type that is `Copy`. A buffer of these can also be zeroed, filled, copied and cast.
///
/// As the bound of a kernel's generic type, it lets the kernel move values of that type and pass them to functions. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `Element`",
    note = "those are numbers, `bool`, `char`, `#[kernel]` structs and enums that are `Copy`, and arrays, tuples, `Option`s and `Result`s of them"
)]
pub trait Element: Copy + Storable {}

#[diagnostic::do_not_recommend]
impl<T: Copy + Storable> Element for T {}

pub(crate) mod sealed {
    use std::any::TypeId;

    /// # Safety
    ///
    /// If it is plain, any bytes must be a valid value, and it must be laid out as its parts are, with no gaps in a buffer. Only an
    /// array may have another type as its innermost.
    pub unsafe trait Storable: crate::elements::Data + 'static {
        /// Whether a buffer has the same bytes for it as the host.
        const IS_PLAIN: bool = false;

        /// What is left of it once all its arrays are taken away.
        fn innermost() -> TypeId {
            TypeId::of::<Self>()
        }
    }
}

macro_rules! elements {
    ($($is_plain:literal: $($ty:ty),*;)*) => {$($(
        impl Storable for $ty {}
        // SAFETY: a number is its own parts, and `()` has no bytes.
        unsafe impl sealed::Storable for $ty {
            const IS_PLAIN: bool = $is_plain;
        }
    )*)*};
}
elements! {
    true: i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, ();
    false: bool, char, Ordering, usize, isize, u128, i128, std::time::Duration;
    false: NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<isize>;
    false: NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>;
}

impl<T: Storable, const N: usize> Storable for [T; N] {}
// SAFETY: an array is its elements, side by side.
unsafe impl<T: Storable, const N: usize> sealed::Storable for [T; N] {
    const IS_PLAIN: bool = T::IS_PLAIN;

    fn innermost() -> TypeId {
        T::innermost()
    }
}

macro_rules! wrappers {
    ($($wrapper:ident)*) => {$(
        impl<T: Storable> Storable for $wrapper<T> {}
        // SAFETY: it is `repr(transparent)`.
        unsafe impl<T: Storable> sealed::Storable for $wrapper<T> {
            const IS_PLAIN: bool = T::IS_PLAIN;
        }
    )*};
}
wrappers!(Reverse Wrapping);

impl<T: ?Sized + Send + Sync + 'static> Storable for PhantomData<T> {}
// SAFETY: it has no bytes.
unsafe impl<T: ?Sized + 'static> sealed::Storable for PhantomData<T> {
    const IS_PLAIN: bool = true;
}

impl<T: Storable> Storable for Option<T> {}
// SAFETY: it is not plain.
unsafe impl<T: Storable> sealed::Storable for Option<T> {}

impl<T: Storable, E: Storable> Storable for Result<T, E> {}
// SAFETY: it is not plain.
unsafe impl<T: Storable, E: Storable> sealed::Storable for Result<T, E> {}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($name:ident $position:tt)*] $next:ident $last:tt $($rest:tt)*) => {
        tuples!(@one $($name $position)* $next $last);
        tuples!([$($name $position)* $next $last] $($rest)*);
    };
    (@one $($name:ident $position:tt)*) => {
        impl<$($name: Storable),*> Storable for ($($name,)*) {}
        // SAFETY: `is_plain_record` is given every field.
        unsafe impl<$($name: Storable),*> sealed::Storable for ($($name,)*) {
            const IS_PLAIN: bool = is_plain_record::<Self>(&[$(Field::at::<$name>(offset_of!(Self, $position))),*]);
        }
    };
}
tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);

/// A field of a struct or a tuple, as the host has it.
pub struct Field {
    offset: usize,
    bytes: usize,
    is_plain: bool,
}

impl Field {
    /// A `T` at an offset.
    pub const fn at<T: sealed::Storable>(offset: usize) -> Self {
        Self { offset, bytes: size_of::<T>(), is_plain: T::IS_PLAIN }
    }
}

/// Whether these fields of a `T` are plain and in order, and neither the host nor a buffer leaves a gap.
pub const fn is_plain_record<T: Data>(mut fields: &[Field]) -> bool {
    let mut end = 0;
    while let [field, rest @ ..] = fields {
        if !field.is_plain || (field.offset != end && field.bytes > 0) {
            return false;
        }
        (end, fields) = (end + field.bytes, rest);
    }
    end == size_of::<T>() && end == T::Parts::SPACED_BYTES
}

/// The bytes that one takes in a buffer.
#[inline(always)]
pub(crate) const fn size<T: Storable>() -> usize {
    T::Parts::SPACED_BYTES
}

/// The bytes of the elements, if they are plain.
#[inline]
pub(crate) fn bytes<T: Storable>(elements: &[T]) -> Option<&[u8]> {
    // SAFETY: every byte of a plain element is part of a number.
    T::IS_PLAIN
        .then(|| unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) })
}

/// The same. If they are not plain, it gives them back.
#[inline]
pub(crate) fn bytes_mut<T: Storable>(elements: &mut [T]) -> Result<&mut [u8], &mut [T]> {
    if !T::IS_PLAIN {
        return Err(elements);
    }
    // SAFETY: as above, and any bytes are a valid plain element.
    Ok(unsafe { std::slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements)) })
}

/// Whether a `T`'s clone may be more than a copy of its parts, since some part's `Clone` is not derived.
pub(crate) const fn has_own_clone<T: Storable>() -> bool {
    /// The first of the traits that `Data::UNDERIVED` has bits for.
    const CLONE: u8 = 1;
    T::UNDERIVED & CLONE != 0
}

/// The element that zeros stand for. Only an [`Element`]'s may be given to the caller.
pub(crate) fn zero<T: Storable>() -> T {
    T::rejoin(crate::simd::zero())
}

/// `len` of those, or `None` if there is no memory for them.
pub(crate) fn zeros<T: Storable>(len: usize) -> Option<Vec<T>> {
    if !T::IS_PLAIN {
        let mut zeros = Vec::new();
        zeros.try_reserve_exact(len).ok()?;
        zeros.resize_with(len, zero);
        return Some(zeros);
    }
    let zeros = bytemuck::allocation::try_zeroed_slice_box::<std::mem::MaybeUninit<T>>(len).ok()?;
    // SAFETY: any bytes are a valid plain element.
    Some(unsafe { zeros.assume_init() }.into_vec())
}
