//! The items that one call of a kernel's code runs, cut into rows and tiles, and their arguments.

use super::Level;
use super::gang::{Gang, Mask, Number, One};
use super::items::{Items, ItemsMut};
use super::slices::{Slice, SliceMut};
use crate::Thread;
use crate::argument::{Argument, ByValue};
use crate::fault::Trap;
use crate::launch::Launch;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use striate_compiler::ir::ParamKind;

/// How a batch ended.
pub type Outcome = Result<(), Trap>;

/// A range of a launch's items, which one thread has to itself.
pub struct Batch<'a> {
    arguments: &'a [Argument<'a>],
    dimensions: [usize; 3],
    count: usize,
    start: usize,
    len: usize,
    one_thread: PhantomData<Cell<()>>,
}

impl<'a> Batch<'a> {
    /// # Safety
    ///
    /// `items` must lie within the launch. While the batch lives, nothing may use the arguments'
    /// elements but other batches, whose items must not overlap these.
    #[inline]
    pub(super) unsafe fn new(launch: &'a Launch<'a>, items: Range<usize>) -> Self {
        let Launch { dimensions, count, .. } = *launch;
        Self {
            arguments: launch.arguments,
            dimensions,
            count,
            start: items.start,
            len: items.len(),
            one_thread: PhantomData,
        }
    }

    /// A by-value argument.
    #[inline(always)]
    pub fn value<T: ByValue>(&self, position: usize) -> One<T> {
        One(T::from_word(self.arguments[position].bits))
    }

    /// The elements of a buffer argument, once it is known to be of this kind and size of number.
    #[inline(always)]
    fn elements<T: Number>(&self, position: usize, kind: ParamKind) -> (*mut T, usize) {
        let argument = &self.arguments[position];
        let fits = argument.kind == kind
            && argument.element_size == size_of::<T>()
            && (kind.is_slice() || argument.len == self.count);
        let host = argument
            .host
            .filter(|_| fits)
            .expect("the macro gives a kernel's code and its launcher the same parameters");
        (host.as_ptr().cast(), argument.len)
    }

    /// This batch's elements of a `&T` argument.
    #[inline(always)]
    pub fn items<T: Number>(&self, position: usize) -> Items<'_, T> {
        let (all, _) = self.elements::<T>(position, ParamKind::Item);
        // SAFETY: there is an element for each item, and an input is not written during its launch.
        Items(unsafe { std::slice::from_raw_parts(all.add(self.start), self.len) })
    }

    /// This batch's elements of a `&mut T` argument.
    #[inline(always)]
    pub fn items_mut<T: Number>(&self, position: usize) -> ItemsMut<'_, T> {
        let (all, _) = self.elements::<T>(position, ParamKind::ItemMut);
        // SAFETY: there is an element for each item, and only this batch, on this thread, uses these.
        ItemsMut(unsafe { std::slice::from_raw_parts(all.add(self.start).cast::<Cell<T>>(), self.len) })
    }

    /// A `&[T]` argument.
    #[inline(always)]
    pub fn slice<T: Number>(&self, position: usize) -> Slice<'_, T> {
        let (all, len) = self.elements::<T>(position, ParamKind::Slice);
        // SAFETY: these are the argument's elements, and an input is not written during its launch.
        Slice(unsafe { std::slice::from_raw_parts(all, len) })
    }

    /// A `&mut [T]` argument.
    #[inline(always)]
    pub fn slice_mut<T: Number>(&self, position: usize) -> SliceMut<'_, T> {
        let (all, len) = self.elements::<T>(position, ParamKind::SliceMut);
        // SAFETY: these are an output's elements, and every batch reaches them only as a `SliceMut`.
        unsafe { SliceMut::new(all, len) }
    }

    /// The launch's width.
    #[inline(always)]
    pub fn width(&self) -> One<u32> {
        One(self.dimensions[0] as u32)
    }

    /// The launch's height.
    #[inline(always)]
    pub fn height(&self) -> One<u32> {
        One(self.dimensions[1] as u32)
    }

    /// The launch's depth.
    #[inline(always)]
    pub fn depth(&self) -> One<u32> {
        One(self.dimensions[2] as u32)
    }

    /// The launch's number of items.
    #[inline(always)]
    pub fn count(&self) -> One<u32> {
        One(self.count as u32)
    }

    /// The batch's part of each row that it touches; or, unless `by_rows`, all of it as one row.
    #[inline(always)]
    pub fn rows(&self, by_rows: bool) -> Rows {
        let first = Thread::new(self.start, self.dimensions);
        let [x, y, z, width] =
            if by_rows { [first.x(), first.y(), first.z(), first.width()] } else { [0, 0, 0, self.len] };
        let next = Tile { offset: 0, len: 0, batch_start: self.start, x: x as u32, y: y as u32, z: z as u32 };
        Rows { next, end: self.len, width, height: self.dimensions[1] as u32 }
    }
}

/// The rows of a batch.
pub struct Rows {
    next: Tile,
    end: usize,
    width: usize,
    height: u32,
}

impl Rows {
    #[inline(always)]
    pub fn next_row(&mut self) -> Option<Row> {
        let first = self.next;
        if first.offset >= self.end {
            return None;
        }
        let end = self.end.min(first.offset + (self.width - first.x as usize));
        let (y, z) = if first.y + 1 == self.height { (0, first.z + 1) } else { (first.y + 1, first.z) };
        self.next = Tile { offset: end, x: 0, y, z, ..first };
        Some(Row { next: first, end })
    }
}

/// The tiles of a row.
pub struct Row {
    next: Tile,
    end: usize,
}

impl Row {
    /// The next `lanes` items, or those that are left.
    #[inline(always)]
    pub fn next_tile(&mut self, lanes: usize) -> Option<Tile> {
        let first = self.next;
        if first.offset >= self.end {
            return None;
        }
        self.next =
            Tile { offset: first.offset.wrapping_add(lanes), x: first.x.wrapping_add(lanes as u32), ..first };
        Some(Tile { len: lanes.min(self.end - first.offset), ..first })
    }
}

/// Neighbouring items that run together, one to a lane.
#[derive(Clone, Copy)]
pub struct Tile {
    /// Where the first item is within the batch.
    pub(super) offset: usize,
    len: usize,
    batch_start: usize,
    x: u32,
    y: u32,
    z: u32,
}

impl Tile {
    /// The number of lanes that have an item.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// The first lane's index.
    #[inline(always)]
    pub fn index(self) -> One<u32> {
        One((self.batch_start + self.offset) as u32)
    }

    /// The first lane's column.
    #[inline(always)]
    pub fn x(self) -> One<u32> {
        One(self.x)
    }

    /// The row.
    #[inline(always)]
    pub fn y(self) -> One<u32> {
        One(self.y)
    }

    /// The plane.
    #[inline(always)]
    pub fn z(self) -> One<u32> {
        One(self.z)
    }

    /// The fault of the first lane.
    #[inline(always)]
    pub fn fault(self, site: u32, detail: One<u32>) -> Outcome {
        trap(site, self.batch_start + self.offset, detail.0)
    }

    /// The fault of the first lane that failed.
    #[inline(always)]
    pub fn fault_among<S: Level, const K: usize>(
        self,
        failed: Mask<S, K>,
        site: u32,
        detail: Gang<u32, S, K>,
    ) -> Outcome {
        let lane = failed.bits().trailing_zeros() as usize;
        trap(site, self.batch_start + self.offset + lane, detail.to_array()[lane % super::gang::MOST_LANES])
    }
}

#[cold]
fn trap(site: u32, item: usize, detail: u32) -> Outcome {
    Err(Trap { site, item, detail })
}
