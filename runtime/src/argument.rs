//! A launch's arguments with their types erased, so that one copy of the launch code serves all kernels.

use crate::buffer::{Memory, Storage};
use crate::cpu::Stored;
use crate::view::Source;
use crate::{Element, Input, Output, element};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;
use striate_compiler::ir::ParamKind;

/// One argument.
pub struct Argument<'a> {
    pub(crate) kind: ParamKind,
    /// The number of elements; or, of a by-value argument, its [`misfit`](crate::data::Data::misfit).
    pub(crate) len: usize,
    pub(crate) element: Size,
    /// The elements, or the one value, if the host can reach them. They are initialised and borrowed for
    /// `'a`; an output's exclusively, and those are aligned to their grain.
    pub(crate) host: Option<NonNull<u8>>,
    /// The buffer that holds the elements, unless they are the caller's own memory.
    pub(crate) storage: Option<&'a Storage>,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: an argument is a borrow of plain numbers and of a `Storage`, which is `Sync`. Threads write
// through it only by way of `Batch`, which gives them disjoint ranges or atomic access.
unsafe impl Sync for Argument<'_> {}

/// An element's size and grain, in one number so that one comparison checks both.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Size(u64);

impl Size {
    #[inline(always)]
    pub const fn of<T: Stored>() -> Self {
        Self((size_of::<T>() as u64) << 4 | T::GRAIN as u64)
    }

    #[inline]
    pub fn bytes(self) -> usize {
        (self.0 >> 4) as usize
    }

    pub fn grain(self) -> usize {
        self.0 as usize & 15
    }
}

impl<'a> Argument<'a> {
    /// For a by-value parameter, given its parts and its misfit.
    #[inline(always)]
    pub fn value<T: Stored>((parts, misfit): (&'a T, usize)) -> Self {
        let (element, host) = (Size::of::<T>(), Some(NonNull::from(parts).cast()));
        Self { kind: ParamKind::Value, len: misfit, element, host, storage: None, borrow: PhantomData }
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
    fn buffer<T: Element>(
        kind: ParamKind,
        len: usize,
        host: Option<NonNull<[u8]>>,
        storage: Option<&'a Storage>,
    ) -> Self {
        Self {
            kind,
            len,
            element: Size::of::<T::Parts>(),
            host: host.map(NonNull::cast),
            storage,
            borrow: PhantomData,
        }
    }

    /// The size of the elements.
    pub(crate) fn bytes(&self) -> usize {
        self.element.bytes() * if self.kind.is_buffer() { self.len } else { 1 }
    }

    /// The elements, or none if the host cannot reach them.
    ///
    /// # Safety
    ///
    /// Nothing else may use them while the result lives, and only an output's may be written.
    pub(crate) unsafe fn cells(&self) -> &[Cell<u8>] {
        // SAFETY: by the invariant of `host`, and the caller's promise.
        self.host
            .map_or(&[], |host| unsafe { std::slice::from_raw_parts(host.as_ptr().cast(), self.bytes()) })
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
