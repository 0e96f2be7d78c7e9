//! Each item's own element of a `&T` or `&mut T` argument.
//!
//! A full tile is a few vector moves. The last tile of a row goes through a padded copy.

use super::Level;
use super::gang::{Gang, Lanes, MOST_LANES, Number, One};
use super::tiles::{Cursor, Tile};
use std::cell::Cell;

/// A batch's, or a row's, elements of an input.
#[derive(Clone, Copy)]
pub struct Items<'a, T>(pub(super) &'a [T]);

impl<T: Number> Items<'_, T> {
    /// The elements from the cursor to the end of its row.
    #[inline(always)]
    pub fn row(self, cursor: &Cursor) -> Self {
        Self(cursor.row(self.0))
    }

    /// The first lane's element.
    #[inline(always)]
    pub fn get(self, tile: Tile) -> One<T> {
        One(self.0[tile.at])
    }

    /// Each lane's element. Idle lanes get some number.
    #[inline(always)]
    pub fn load<S: Level, const K: usize>(self, lanes: Lanes<S, K>, tile: Tile) -> Gang<T, S, K> {
        let elements = &self.0[tile.at..tile.at + tile.len()];
        if tile.len() == lanes.count() { lanes.load(elements) } else { lanes.load(&pad(elements)) }
    }
}

/// A batch's, or a row's, elements of an output.
#[derive(Clone, Copy)]
pub struct ItemsMut<'a, T>(pub(super) &'a [Cell<T>]);

impl<T: Number> ItemsMut<'_, T> {
    /// The elements from the cursor to the end of its row.
    #[inline(always)]
    pub fn row(self, cursor: &Cursor) -> Self {
        Self(cursor.row(self.0))
    }

    /// The first lane's element.
    #[inline(always)]
    pub fn get(self, tile: Tile) -> One<T> {
        One(self.0[tile.at].get())
    }

    /// Writes the first lane's element.
    #[inline(always)]
    pub fn set(self, tile: Tile, value: One<T>) {
        self.0[tile.at].set(value.0);
    }

    /// Each lane's element. Idle lanes get some number.
    #[inline(always)]
    pub fn load<S: Level, const K: usize>(self, lanes: Lanes<S, K>, tile: Tile) -> Gang<T, S, K> {
        // SAFETY: a `Cell<T>` is laid out as a `T`, and no cell is set during this call.
        Items(unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast::<T>(), self.0.len()) })
            .load(lanes, tile)
    }

    /// Writes the element of each lane that has an item.
    #[inline(always)]
    pub fn store<S: Level, const K: usize>(self, tile: Tile, values: Gang<T, S, K>) {
        // SAFETY: cells may be written through a shared reference, and nothing else uses them during this call.
        let all =
            unsafe { std::slice::from_raw_parts_mut(self.0.as_ptr().cast::<T>().cast_mut(), self.0.len()) };
        let elements = &mut all[tile.at..tile.at + tile.len()];
        if tile.len() == Lanes::<S, K>::COUNT {
            values.store(elements)
        } else {
            unpad(&values.to_array(), elements)
        }
    }
}

/// The idle lanes repeat the first element, so that they hold no number that is slow to compute with.
#[cold]
#[inline(never)]
fn pad<T: Number>(elements: &[T]) -> [T; MOST_LANES] {
    let mut padded = [elements[0]; MOST_LANES];
    padded[..elements.len()].copy_from_slice(elements);
    padded
}

#[cold]
#[inline(never)]
fn unpad<T: Number>(padded: &[T; MOST_LANES], elements: &mut [T]) {
    elements.copy_from_slice(&padded[..elements.len()]);
}
