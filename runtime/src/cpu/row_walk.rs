//! Serves a read in which each lane walks its own row, by reading a cache line's worth of each and transposing them.

use super::gang::{Gang, Lanes, MOST_LANES, Mask, One, Stored, zero};
use super::{Slice, Width};

/// The words of each row that are read at once.
const COLUMNS: usize = 16;

/// The next few values of one read in a loop.
pub struct RowWalk<T: Stored, S: Width, const K: usize> {
    columns: [Gang<T, S, K>; COLUMNS],
}

/// How far a loop has got through a [`RowWalk`]. It is apart from that so that it can be in a register.
#[derive(Clone, Copy, Default)]
pub struct Column {
    number: usize,
    /// Whether all the words that were last read are in bounds.
    is_whole: bool,
}

impl Column {
    /// Whether the next word is known to be in bounds, in each active lane.
    #[inline(always)]
    pub fn is_in_bounds(self) -> bool {
        self.number != 0 && self.is_whole
    }
}

impl<T: Stored, S: Width, const K: usize> RowWalk<T, S, K> {
    /// One for a type of four bytes.
    #[inline(always)]
    pub fn new(lanes: Lanes<S, K>) -> Self {
        Self { columns: [lanes.splat(One(zero())); COLUMNS] }
    }

    /// The word at an offset in each active lane's element. Since `column` was made, each call must ask for the words after the last's.
    #[inline(always)]
    pub fn next<E: Stored>(
        &mut self,
        column: &mut Column,
        slice: Slice<'_, E>,
        (indices, offset): (Gang<u32, S, K>, One<u32>),
        active: Mask<S, K>,
    ) -> Gang<T, S, K> {
        if column.number == 0 {
            let lanes = active.lanes();
            let bytes = slice.bytes().get(offset.0 as usize..).unwrap_or_default();
            column.is_whole = self.read::<E>(bytes, active.select(indices, lanes.splat(One(0))));
        }
        let values = self.columns[column.number % COLUMNS];
        column.number = (column.number + 1) % COLUMNS;
        values
    }

    /// Gives whether all the words were in bounds.
    #[inline(always)]
    fn read<E>(&mut self, bytes: &[u8], indices: Gang<u32, S, K>) -> bool {
        let (lanes, each) = (indices.lanes(), indices.to_array());
        let last = bytes
            .len()
            .checked_sub(4 * COLUMNS)
            .map(|room| (room / size_of::<E>()).min(u32::MAX as usize) as u32);
        let is_whole = last.is_some() && indices.le(lanes.splat(One(last.unwrap_or(0)))).all();
        if is_whole {
            for (four, columns) in self.columns.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                // SAFETY: each lane's element is followed by so many words.
                *columns = unsafe { lanes.load_columns::<E, T>(bytes.as_ptr().add(16 * four), &each) };
            }
        } else {
            let words = read_near_the_end(bytes, &each, size_of::<E>());
            for (column, words) in self.columns.iter_mut().zip(&words) {
                *column = lanes.load(bytemuck::cast_slice(words));
            }
        }
        is_whole
    }
}

/// The columns, with zeros for what is out of bounds.
#[cold]
#[inline(never)]
fn read_near_the_end(bytes: &[u8], indices: &[u32; MOST_LANES], size: usize) -> [[u32; MOST_LANES]; COLUMNS] {
    let mut columns = [[0; MOST_LANES]; COLUMNS];
    for (lane, &index) in indices.iter().enumerate() {
        let row = bytes.get((index as usize).saturating_mul(size)..).unwrap_or_default();
        for (column, word) in columns.iter_mut().zip(row.as_chunks().0) {
            column[lane] = u32::from_ne_bytes(*word);
        }
    }
    columns
}
