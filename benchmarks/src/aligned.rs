//! Data whose place in the cache is the same in every run.

use std::ops::{Deref, DerefMut};

/// Elements that start on a page.
pub struct Aligned<T> {
    storage: Vec<T>,
    start: usize,
}

impl<T: Copy> Aligned<T> {
    /// A copy of at least one element.
    pub fn new(elements: &[T]) -> Self {
        const PAGE: usize = 4096;
        let mut storage: Vec<T> = Vec::with_capacity(elements.len() + PAGE);
        let start = storage.as_ptr().addr().wrapping_neg() % PAGE / size_of::<T>();
        storage.resize(start, elements[0]);
        storage.extend_from_slice(elements);
        Self { storage, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.storage[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..]
    }
}
