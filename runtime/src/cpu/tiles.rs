//! Walks through a batch's items, a tile at a time.

use super::gang::{Gang, MOST_LANES, Mask, One};
use super::Level;
use crate::Thread;
use crate::fault::Trap;

/// Where a kernel's code stopped, or the fault that stopped it.
pub type Progress = Result<Cursor, Trap>;

/// A position among a batch's items.
///
/// If the kernel asks for `x`, `y` or `z`, no tile crosses the end of a row, so that `x` is linear in
/// it and the others uniform. Otherwise the whole batch counts as one row.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// The next item, counted from the start of the batch.
    offset: usize,
    row_end: usize,
    end: usize,
    batch_start: usize,
    position: [u32; 3],
}

impl Cursor {
    /// The start of a batch of `len` items.
    #[inline]
    pub(super) fn new(first: Thread, len: usize, by_rows: bool) -> Self {
        let ([x, y, z], in_row) = match by_rows {
            true => ([first.x(), first.y(), first.z()], first.width() - first.x()),
            false => ([0; 3], len),
        };
        Self { offset: 0, row_end: in_row.min(len), end: len, batch_start: first.index(), position: [x as u32, y as u32, z as u32] }
    }

    #[inline(always)]
    pub(super) fn is_done(self) -> bool {
        self.offset >= self.end
    }

    /// The same position, with the end brought in to at most `len` items of this row.
    #[inline]
    pub(super) fn take(self, len: usize) -> Self {
        let end = self.row_end.min(self.offset + len);
        Self { row_end: end, end, ..self }
    }

    /// The position after what [`take`](Self::take) covers.
    #[inline]
    pub(super) fn skip(mut self, len: usize) -> Self {
        self.advance(len.min(self.row_end - self.offset));
        self
    }

    /// The next tile of this row: a `FULL` one, or else any with an item.
    #[inline(always)]
    pub fn tile<const FULL: bool>(self, lanes: usize) -> Option<Tile> {
        let left = self.row_end - self.offset;
        let (len, fewest) = if FULL { (lanes, lanes) } else { (lanes.min(left), 1) };
        (left >= fewest).then_some(Tile { offset: self.offset, len, index: self.batch_start + self.offset, position: self.position })
    }

    /// Moves along the row.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.offset += len;
        self.position[0] = self.position[0].wrapping_add(len as u32);
    }

    /// Moves to the next row, if this one is finished and there is one.
    #[inline(always)]
    pub fn next_row(&mut self, One(width): One<u32>, One(height): One<u32>) -> bool {
        let moves = self.offset == self.row_end && !self.is_done();
        if moves {
            let [_, y, z] = self.position;
            self.position = if y + 1 == height { [0, 0, z + 1] } else { [0, y + 1, z] };
            self.row_end = self.end.min(self.offset + width as usize);
        }
        moves
    }
}

/// Neighbouring items that run together, one to a lane.
#[derive(Clone, Copy)]
pub struct Tile {
    /// Where the first item is within the batch.
    pub(super) offset: usize,
    len: usize,
    index: usize,
    position: [u32; 3],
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
        One(self.index as u32)
    }

    /// The first lane's column.
    #[inline(always)]
    pub fn x(self) -> One<u32> {
        One(self.position[0])
    }

    /// The row.
    #[inline(always)]
    pub fn y(self) -> One<u32> {
        One(self.position[1])
    }

    /// The plane.
    #[inline(always)]
    pub fn z(self) -> One<u32> {
        One(self.position[2])
    }

    /// The fault of the first lane.
    #[inline(always)]
    pub fn fault(self, site: u32, detail: One<u32>) -> Progress {
        rarely();
        Err(Trap { site, item: self.index, detail: detail.0 })
    }

    /// The fault of the first lane that failed.
    #[inline(always)]
    pub fn fault_among<S: Level, const K: usize>(self, failed: Mask<S, K>, site: u32, detail: Gang<u32, S, K>) -> Progress {
        rarely();
        let lane = failed.bits().trailing_zeros() as usize % MOST_LANES;
        Err(Trap { site, item: self.index + lane, detail: detail.to_array()[lane] })
    }
}

/// Tells the optimiser that the path which calls it is seldom taken.
#[cold]
#[inline]
pub(super) fn rarely() {}
