//! The methods of slices, but for those that sort and search in order.

impl<T> [T] {
    fn split_first(&self) -> Option<(&T, &[T])> {
        if self.is_empty() { None } else { Some((&self[0], &self[1..])) }
    }

    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        if self.is_empty() { None } else { Some((&mut self[0], &mut self[1..])) }
    }

    fn split_last(&self) -> Option<(&T, &[T])> {
        let last = self.len().checked_sub(1)?;
        Some((&self[last], &self[..last]))
    }

    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        let last = self.len().checked_sub(1)?;
        Some((&mut self[last], &mut self[..last]))
    }

    fn split_at_checked(&self, mid: usize) -> Option<(&[T], &[T])> {
        if mid <= self.len() { Some(self.split_at(mid)) } else { None }
    }

    fn split_at_mut_checked(&mut self, mid: usize) -> Option<(&mut [T], &mut [T])> {
        if mid <= self.len() { Some(self.split_at_mut(mid)) } else { None }
    }

    fn split_off_first(self: &mut &[T]) -> Option<&T> {
        let (first, rest) = self.split_first()?;
        *self = rest;
        Some(first)
    }

    fn split_off_first_mut(self: &mut &mut [T]) -> Option<&mut T> {
        let (first, rest) = self.split_first_mut()?;
        *self = rest;
        Some(first)
    }

    fn split_off_last(self: &mut &[T]) -> Option<&T> {
        let (last, rest) = self.split_last()?;
        *self = rest;
        Some(last)
    }

    fn split_off_last_mut(self: &mut &mut [T]) -> Option<&mut T> {
        let (last, rest) = self.split_last_mut()?;
        *self = rest;
        Some(last)
    }

    fn as_array<const N: usize>(&self) -> Option<&[T; N]> {
        if self.len() == N { Some(self._array::<N>(0)) } else { None }
    }

    fn as_mut_array<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        if self.len() == N { Some(self._array_mut::<N>(0)) } else { None }
    }

    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        if N <= self.len() { Some(self._array::<N>(0)) } else { None }
    }

    fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        if N <= self.len() { Some(self._array_mut::<N>(0)) } else { None }
    }

    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        if N <= self.len() { Some(self._array::<N>(self.len() - N)) } else { None }
    }

    fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        if N <= self.len() { Some(self._array_mut::<N>(self.len() - N)) } else { None }
    }

    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        Some((self.first_chunk::<N>()?, &self[N..]))
    }

    fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])> {
        Some((self.first_chunk_mut::<N>()?, &mut self[N..]))
    }

    fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
        let last = self.last_chunk::<N>()?;
        Some((&self[..self.len() - N], last))
    }

    fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])> {
        let last = self.last_chunk_mut::<N>()?;
        Some((&mut self[..self.len() - N], last))
    }

    fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        assert!(N != 0, "the size of a chunk is zero");
        let (whole, rest) = self.split_at(self.len() - self.len() % N);
        (whole._chunks::<N>(), rest)
    }

    fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) {
        assert!(N != 0, "the size of a chunk is zero");
        let (whole, rest) = self.split_at_mut(self.len() - self.len() % N);
        (whole._chunks_mut::<N>(), rest)
    }

    fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]) {
        assert!(N != 0, "the size of a chunk is zero");
        let (rest, whole) = self.split_at(self.len() % N);
        (rest, whole._chunks::<N>())
    }

    fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]) {
        assert!(N != 0, "the size of a chunk is zero");
        let (rest, whole) = self.split_at_mut(self.len() % N);
        (rest, whole._chunks_mut::<N>())
    }

    fn chunks(&self, size: usize) -> Iter<&[T]> {
        self._chunk_bounds(size).map(|(start, end)| &self[start..end])
    }

    fn chunks_mut(&mut self, size: usize) -> Iter<&mut [T]> {
        self._chunk_bounds(size).map(|(start, end)| &mut self[start..end])
    }

    fn rchunks(&self, size: usize) -> Iter<&[T]> {
        self._chunk_bounds(size).map(|(near, far)| self._from_back(near, far))
    }

    fn rchunks_mut(&mut self, size: usize) -> Iter<&mut [T]> {
        self._chunk_bounds(size).map(|(near, far)| self._from_back_mut(near, far))
    }

    fn rchunks_exact(&self, size: usize) -> Iter<&[T]> {
        assert!(size != 0, "the size of a chunk is zero");
        (0..self.len() / size).map(|i| &self[self.len() - size - i * size..][..size])
    }

    fn rchunks_exact_mut(&mut self, size: usize) -> Iter<&mut [T]> {
        assert!(size != 0, "the size of a chunk is zero");
        (0..self.len() / size).map(|i| &mut self[self.len() - size - i * size..][..size])
    }

    fn chunk_by<F: FnMut(&T, &T) -> bool>(&self, mut together: F) -> Iter<&[T]> {
        self._run_bounds(|start| (start + 1..self.len()).find(|&i| !together(&self[i - 1], &self[i])))
            .map(|(start, end)| &self[start..end])
    }

    fn chunk_by_mut<F: FnMut(&T, &T) -> bool>(&mut self, mut together: F) -> Iter<&mut [T]> {
        self._run_bounds(|start| (start + 1..self.len()).find(|&i| !together(&self[i - 1], &self[i])))
            .map(|(start, end)| &mut self[start..end])
    }

    fn split_inclusive<F: FnMut(&T) -> bool>(&self, mut is_last: F) -> Iter<&[T]> {
        self._run_bounds(|start| (start..self.len()).find(|&i| is_last(&self[i])).map(|i| i + 1))
            .map(|(start, end)| &self[start..end])
    }

    fn split_inclusive_mut<F: FnMut(&T) -> bool>(&mut self, mut is_last: F) -> Iter<&mut [T]> {
        self._run_bounds(|start| (start..self.len()).find(|&i| is_last(&self[i])).map(|i| i + 1))
            .map(|(start, end)| &mut self[start..end])
    }

    fn split<F: FnMut(&T) -> bool>(&self, separates: F) -> Iter<&[T]> {
        self.splitn(self.len() + 1, separates)
    }

    fn split_mut<F: FnMut(&T) -> bool>(&mut self, separates: F) -> Iter<&mut [T]> {
        self.splitn_mut(self.len() + 1, separates)
    }

    fn rsplit<F: FnMut(&T) -> bool>(&self, separates: F) -> Iter<&[T]> {
        self.rsplitn(self.len() + 1, separates)
    }

    fn rsplit_mut<F: FnMut(&T) -> bool>(&mut self, separates: F) -> Iter<&mut [T]> {
        self.rsplitn_mut(self.len() + 1, separates)
    }

    fn splitn<F: FnMut(&T) -> bool>(&self, n: usize, mut separates: F) -> Iter<&[T]> {
        self._piece_bounds(n, |i| separates(&self[i])).map(|(start, end)| &self[start..end])
    }

    fn splitn_mut<F: FnMut(&T) -> bool>(&mut self, n: usize, mut separates: F) -> Iter<&mut [T]> {
        self._piece_bounds(n, |i| separates(&self[i])).map(|(start, end)| &mut self[start..end])
    }

    fn rsplitn<F: FnMut(&T) -> bool>(&self, n: usize, mut separates: F) -> Iter<&[T]> {
        self._piece_bounds(n, |i| separates(&self[self.len() - 1 - i]))
            .map(|(near, far)| self._from_back(near, far))
    }

    fn rsplitn_mut<F: FnMut(&T) -> bool>(&mut self, n: usize, mut separates: F) -> Iter<&mut [T]> {
        self._piece_bounds(n, |i| separates(&self[self.len() - 1 - i]))
            .map(|(near, far)| self._from_back_mut(near, far))
    }

    fn array_windows<const N: usize>(&self) -> Iter<&[T; N]> {
        assert!(N != 0, "the size of a window is zero");
        (0..self.len().saturating_sub(N - 1)).map(|i| self._array::<N>(i))
    }

    fn rotate_left(&mut self, mid: usize) {
        assert!(mid <= self.len(), "the rotation is longer than the slice");
        self[..mid].reverse();
        self[mid..].reverse();
        self.reverse();
    }

    fn rotate_right(&mut self, count: usize) {
        self.rotate_left(self.len().wrapping_sub(count));
    }

    fn fill_with<F: FnMut() -> T>(&mut self, mut f: F) {
        for i in 0..self.len() {
            self[i] = f();
        }
    }

    fn copy_within<R: _Indices>(&mut self, source: R, to: usize) {
        let (from, end) = source._ends(self.len());
        let count = self[from..end].len();
        assert!(to <= self.len() - count, "the destination of `copy_within` is out of bounds");
        for step in 0..count {
            // Where the two overlap, each element is read before it is overwritten.
            let i = if to <= from { step } else { count - 1 - step };
            self[to + i] = self[from + i];
        }
    }

    fn swap_with_slice(&mut self, other: &mut [T]) {
        assert!(self.len() == other.len(), "the slices have different lengths");
        for i in 0..self.len() {
            mem::swap(&mut self[i], &mut other[i]);
        }
    }

    fn _from_back(&self, near: usize, far: usize) -> &[T] {
        &self[self.len() - far..self.len() - near]
    }

    fn _from_back_mut(&mut self, near: usize, far: usize) -> &mut [T] {
        &mut self[self.len() - far..self.len() - near]
    }

    fn _chunk_bounds(&self, size: usize) -> Iter<(usize, usize)> {
        assert!(size != 0, "the size of a chunk is zero");
        (0..self.len().div_ceil(size)).map(|i| (i * size, self.len().min(i * size + size)))
    }

    /// Runs that cover the slice. `next_start` is given the start of each, and gives `None` for the last.
    fn _run_bounds(&self, mut next_start: impl FnMut(usize) -> Option<usize>) -> Iter<(usize, usize)> {
        let mut start = 0;
        from_fn(|| {
            if start == self.len() {
                return None;
            }
            let end = next_start(start).unwrap_or(self.len());
            Some((mem::replace(&mut start, end), end))
        })
    }

    /// The pieces between separators. If there are more than `most`, the last has all the rest.
    fn _piece_bounds(&self, most: usize, mut separates: impl FnMut(usize) -> bool) -> Iter<(usize, usize)> {
        let mut start = 0;
        let mut left = most;
        from_fn(|| {
            if left == 0 {
                return None;
            }
            let separator = if left == 1 { None } else { (start..self.len()).find(|&i| separates(i)) };
            let end = separator.unwrap_or(self.len());
            left = if separator.is_some() { left - 1 } else { 0 };
            Some((mem::replace(&mut start, end + 1), end))
        })
    }
}

impl<T: Clone> [T] {
    fn clone_from_slice(&mut self, source: &[T]) {
        assert!(self.len() == source.len(), "the slices have different lengths");
        for i in 0..self.len() {
            self[i] = source[i].clone();
        }
    }
}

impl<T: PartialEq> [T] {
    fn starts_with(&self, prefix: &[T]) -> bool {
        prefix.len() <= self.len() && (0..prefix.len()).all(|i| prefix[i] == self[i])
    }

    fn ends_with(&self, suffix: &[T]) -> bool {
        suffix.len() <= self.len() && self[self.len() - suffix.len()..].starts_with(suffix)
    }

    fn strip_prefix(&self, prefix: &[T]) -> Option<&[T]> {
        if self.starts_with(prefix) { Some(&self[prefix.len()..]) } else { None }
    }

    fn strip_suffix(&self, suffix: &[T]) -> Option<&[T]> {
        if self.ends_with(suffix) { Some(&self[..self.len() - suffix.len()]) } else { None }
    }
}

impl<T, const N: usize> [[T; N]] {
    fn as_flattened(&self) -> &[T] {
        self._flattened()
    }

    fn as_flattened_mut(&mut self) -> &mut [T] {
        self._flattened_mut()
    }
}

impl [u8] {
    fn is_ascii(&self) -> bool {
        self.iter().fold(0u8, |bits, byte| bits | *byte).is_ascii()
    }

    fn eq_ignore_ascii_case(&self, other: &[u8]) -> bool {
        self.len() == other.len() && (0..self.len()).all(|i| self[i].eq_ignore_ascii_case(&other[i]))
    }

    fn make_ascii_uppercase(&mut self) {
        for byte in self.iter_mut() {
            byte.make_ascii_uppercase();
        }
    }

    fn make_ascii_lowercase(&mut self) {
        for byte in self.iter_mut() {
            byte.make_ascii_lowercase();
        }
    }

    fn trim_ascii_start(&self) -> &[u8] {
        let first = self.iter().position(|byte| !byte.is_ascii_whitespace());
        &self[first.unwrap_or(self.len())..]
    }

    fn trim_ascii_end(&self) -> &[u8] {
        let blanks = self.iter().rev().position(|byte| !byte.is_ascii_whitespace());
        &self[..self.len() - blanks.unwrap_or(self.len())]
    }

    fn trim_ascii(&self) -> &[u8] {
        self.trim_ascii_start().trim_ascii_end()
    }

    fn escape_ascii(&self) -> Iter<u8> {
        self.iter().flat_map(|byte| byte.escape_ascii())
    }
}
