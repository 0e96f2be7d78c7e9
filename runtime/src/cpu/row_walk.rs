//! Serves a read in which each lane walks its own row, by reading a cache line's worth of each and transposing them.

use super::gang::{Gang, Lanes, MOST_LANES, Mask, One, Stored};
use super::{Slice, Width};

/// The words of each row that are read at once.
const COLUMNS: usize = 16;

/// The next few values of one read in a loop.
pub struct RowWalk<S: Width, const K: usize> {
    columns: [Gang<u32, S, K>; COLUMNS],
}

/// How far a loop has got through a [`RowWalk`]. It is apart from that so that it can be in a register.
#[derive(Clone, Copy, Default)]
pub struct Column {
    /// The bytes of each row that have been used.
    used: usize,
    /// Whether all the words that were last read are in bounds.
    is_whole: bool,
}

impl Column {
    /// Whether the next number is known to be in bounds, in each active lane.
    #[inline(always)]
    pub fn is_in_bounds(self) -> bool {
        self.used != 0 && self.is_whole
    }
}

impl<S: Width, const K: usize> RowWalk<S, K> {
    /// One that has read nothing.
    #[inline(always)]
    pub fn new(lanes: Lanes<S, K>) -> Self {
        Self { columns: [lanes.splat(One(0)); COLUMNS] }
    }

    /// The number at an offset in each active lane's element. Since `column` was made, each call must ask for the numbers after
    /// the last's. A `T` is no half.
    #[inline(always)]
    pub fn next<T: Stored + super::Number, E: Stored>(
        &mut self,
        column: &mut Column,
        slice: Slice<'_, E>,
        (indices, offset): (Gang<u32, S, K>, One<u32>),
        active: Mask<S, K>,
    ) -> Gang<T, S, K> {
        if column.used == 0 {
            let lanes = active.lanes();
            let bytes = slice.bytes().get(offset.0 as usize..).unwrap_or_default();
            column.is_whole = self.read::<E>(bytes, active.select(indices, lanes.splat(One(0))));
        }
        let (word, byte) = (column.used / 4, column.used % 4);
        column.used = (column.used + size_of::<T>()) % (4 * COLUMNS);
        let words = self.columns[word % COLUMNS];
        match const { size_of::<T>() } {
            8 => words.join(self.columns[(word + 1) % COLUMNS]),
            4 => words.reinterpret(),
            _ => words.shr_all(One(8 * byte as u32)).cast(),
        }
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
            // SAFETY: each lane's element is followed by so many words.
            unsafe { lanes.load_rows(&mut self.columns, (bytes.as_ptr(), size_of::<E>()), &each) };
        } else {
            let words = read_near_the_end(bytes, &each[..lanes.count()], size_of::<E>());
            for (column, words) in self.columns.iter_mut().zip(&words) {
                *column = lanes.load(words);
            }
        }
        is_whole
    }
}

/// The columns, with zeros for what is out of bounds.
#[cold]
#[inline(never)]
fn read_near_the_end(bytes: &[u8], indices: &[u32], size: usize) -> [[u32; MOST_LANES]; COLUMNS] {
    let mut columns = [[0; MOST_LANES]; COLUMNS];
    for (lane, &index) in indices.iter().enumerate() {
        let (row, mut words) =
            (bytes.get((index as usize).saturating_mul(size)..).unwrap_or_default(), [0; COLUMNS]);
        let len = row.len().min(4 * COLUMNS);
        bytemuck::bytes_of_mut(&mut words)[..len].copy_from_slice(&row[..len]);
        columns.iter_mut().zip(words).for_each(|(column, word)| column[lane] = word);
    }
    columns
}
