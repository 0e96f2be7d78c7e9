//! A launch as the CPU and the interpreter see it: a kernel, an extent, and pointers.

use super::Kernel;
use crate::simd::Stored;
use std::marker::PhantomData;
use std::ptr::NonNull;
use striate_compiler::ir::ParamKind;

/// A launch whose arguments have been checked. Nothing else uses them while it lives.
pub(crate) struct Launch<'a> {
    pub kernel: &'static Kernel,
    pub dimensions: &'a [usize; 3],
    /// The number of items, which is not zero. Every `&T` and `&mut T` argument has this many elements.
    pub count: usize,
    pub arguments: &'a [HostArgument<'a>],
}

impl Launch<'_> {
    /// The length of each argument.
    pub fn lengths(&self) -> Vec<usize> {
        self.arguments.iter().map(|argument| argument.len).collect()
    }
}

/// One argument, with its type erased.
#[derive(Clone, Copy)]
pub(crate) struct HostArgument<'a> {
    pub kind: ParamKind,
    /// The number of elements in a buffer.
    pub len: usize,
    pub element: Size,
    /// The elements, or the one value, if the host can reach them. They are borrowed for `'a`; an output's exclusively, and
    /// those start aligned for their widest number. They are initialised, unless the kernel only writes them.
    pub host: Option<NonNull<u8>>,
    pub borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: it is a borrow of plain numbers. Threads write through it only by way of `Batch`, which gives them disjoint
// ranges or atomic access.
unsafe impl Sync for HostArgument<'_> {}

impl HostArgument<'_> {
    /// The size of the elements.
    pub fn bytes(&self) -> usize {
        self.element.bytes() * if self.kind.is_buffer() { self.len } else { 1 }
    }

    /// The bytes of a by-value argument. A buffer has none.
    #[cfg(feature = "compiler")]
    pub fn value(&self) -> &[u8] {
        let host = self.host.filter(|_| !self.kind.is_buffer());
        // SAFETY: by the invariant of `host`. Nothing writes a by-value argument.
        host.map_or(&[], |host| unsafe { std::slice::from_raw_parts(host.as_ptr(), self.bytes()) })
    }

    /// The elements, or none if the host cannot reach them.
    ///
    /// # Safety
    ///
    /// Nothing else may use them while the result lives, and only an output's may be written.
    #[cfg(feature = "compiler")]
    pub unsafe fn cells(&self) -> &[std::cell::Cell<u8>] {
        // SAFETY: by the invariant of `host`, and the caller's promise.
        self.host
            .map_or(&[], |host| unsafe { std::slice::from_raw_parts(host.as_ptr().cast(), self.bytes()) })
    }
}

/// An element's size and that of its widest number, in one number so that one comparison checks both.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Size(u64);

impl Size {
    #[inline(always)]
    pub const fn of<T: Stored>() -> Self {
        Self((size_of::<T>() as u64) << 4 | T::ALIGNMENT as u64)
    }

    /// With the gaps that a buffer has in it.
    #[inline(always)]
    pub const fn in_buffer<T: Stored>() -> Self {
        Self((T::SPACED_BYTES as u64) << 4 | T::ALIGNMENT as u64)
    }

    #[inline]
    pub fn bytes(self) -> usize {
        (self.0 >> 4) as usize
    }
}
