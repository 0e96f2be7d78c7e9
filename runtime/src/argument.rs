//! A launch's arguments with their types erased, so that one copy of the launch code serves all kernels.

use crate::buffer::{Memory, Storage};
use crate::view::Source;
use crate::{Element, Input, Output, element};
use std::marker::PhantomData;
use std::ptr::NonNull;
use striate_compiler::ir::ParamKind;

/// One argument.
pub struct Argument<'a> {
    pub(crate) kind: ParamKind,
    /// A by-value argument's bits, extended to 64.
    pub(crate) bits: u64,
    /// The number of elements; or the value of a `usize`, which has the same limit as a length.
    pub(crate) len: usize,
    pub(crate) element_size: usize,
    /// The elements if the host can reach them. They are borrowed for `'a`, exclusively if `kind` is
    /// an output, and are `len` initialised numbers of `element_size` bytes.
    pub(crate) host: Option<NonNull<u8>>,
    /// The buffer that holds the elements, unless they are the caller's own memory.
    pub(crate) storage: Option<&'a Storage>,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: an argument is a borrow of plain numbers and of a `Storage`, which is `Sync`. Threads write
// through it only by way of `Batch`, which gives them disjoint ranges or atomic access.
unsafe impl Sync for Argument<'_> {}

/// A type that is passed by value.
pub trait ByValue: Copy {
    /// The bits, extended to 64.
    fn to_word(self) -> u64;
    /// The reverse.
    fn from_word(word: u64) -> Self;
}

macro_rules! by_value {
    ($($($ty:ident)*: $value:ident => $to:expr, $word:ident => $from:expr;)*) => {$($(
        impl ByValue for $ty {
            #[inline]
            fn to_word(self) -> u64 {
                let $value = self;
                $to
            }

            #[inline]
            fn from_word($word: u64) -> Self {
                $from
            }
        }
    )*)*};
}
by_value! {
    i8 i16 i32 i64 u8 u16 u32 u64: value => value as _, word => word as _;
    f32 f64: value => value.to_bits() as _, word => Self::from_bits(word as _);
    bool: value => value.into(), word => word != 0;
}

impl<'a> Argument<'a> {
    /// For a by-value parameter.
    #[inline]
    pub fn value(value: impl ByValue) -> Self {
        let (kind, bits) = (ParamKind::Value, value.to_word());
        Self { kind, bits, len: 0, element_size: 0, host: None, storage: None, borrow: PhantomData }
    }

    /// For a `usize` parameter.
    #[inline]
    pub fn usize(value: usize) -> Self {
        Self { len: value, ..Self::value(value as u64) }
    }

    /// For a `&T` parameter, or a `&[T]` if it is passed `whole`.
    #[inline]
    pub fn input<T: Element>(input: &'a (impl Input<T> + ?Sized), whole: bool) -> Self {
        let view = input.view();
        let (host, storage) = match view.0 {
            Source::Host(elements) => (Some(element::bytes(elements)), None),
            Source::Buffer(buffer) => match &buffer.storage.memory {
                Memory::Host(memory) => (Some(memory.bytes()), Some(&buffer.storage)),
                Memory::Gpu(_) => (None, Some(&buffer.storage)),
            },
        };
        let kind = if whole { ParamKind::Slice } else { ParamKind::Item };
        Self::buffer::<T>(kind, view.len(), host.map(NonNull::from), storage)
    }

    /// For a `&mut T` parameter, or a `&mut [T]` if it is passed `whole`.
    #[inline]
    pub fn output<T: Element>(output: &'a mut (impl Output<T> + ?Sized), whole: bool) -> Self {
        let view = output.view_mut();
        let len = view.len();
        let (host, storage) = match view.0 {
            Source::Host(elements) => (Some(NonNull::from(element::bytes_mut(elements))), None),
            Source::Buffer(buffer) => match &mut buffer.storage.memory {
                Memory::Host(memory) => (Some(NonNull::from(memory.bytes_mut())), Some(&buffer.storage)),
                Memory::Gpu(_) => (None, Some(&buffer.storage)),
            },
        };
        Self::buffer::<T>(if whole { ParamKind::SliceMut } else { ParamKind::ItemMut }, len, host, storage)
    }

    #[inline]
    fn buffer<T>(
        kind: ParamKind,
        len: usize,
        host: Option<NonNull<[u8]>>,
        storage: Option<&'a Storage>,
    ) -> Self {
        Self {
            kind,
            bits: 0,
            len,
            element_size: size_of::<T>(),
            host: host.map(NonNull::cast),
            storage,
            borrow: PhantomData,
        }
    }

    /// The size of the elements.
    pub(crate) fn bytes(&self) -> usize {
        self.len * self.element_size
    }

    /// The elements, if the host can reach them.
    pub(crate) fn host_bytes(&self) -> Option<&[u8]> {
        // SAFETY: by the invariant of `host`. Writing takes either `&mut self` or a `Batch`, which
        // exists only while the CPU runs a launch that holds the arguments exclusively.
        self.host.map(|host| unsafe { std::slice::from_raw_parts(host.as_ptr(), self.bytes()) })
    }

    /// The elements of an output, if the host can reach them.
    pub(crate) fn host_bytes_mut(&mut self) -> Option<&mut [u8]> {
        let host = self.host.filter(|_| self.kind.is_output())?;
        // SAFETY: an output's elements are borrowed exclusively, and any bytes are valid numbers.
        Some(unsafe { std::slice::from_raw_parts_mut(host.as_ptr(), self.bytes()) })
    }
}
