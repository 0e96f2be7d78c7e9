//! Sorts slices, and searches sorted ones. Every sort is stable and in place.

impl<T: Ord> [T] {
    fn sort(&mut self) {
        // Of equal elements, `min` gives the first and `max` the second.
        self._sort(|x, y| *x < *y, |x, y| (x.min(y), x.max(y)));
    }

    fn sort_unstable(&mut self) {
        self.sort();
    }

    fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T]) {
        self.sort();
        self._around(index)
    }

    fn binary_search(&self, wanted: &T) -> Result<usize, usize> {
        self.binary_search_by(|x| (*x).cmp(wanted))
    }
}

impl<T: PartialOrd> [T] {
    fn is_sorted(&self) -> bool {
        self.is_sorted_by(|x, y| *x <= *y)
    }
}

impl<T> [T] {
    fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F) {
        self._sort_by(|x, y| compare(x, y).is_lt());
    }

    fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        self._sort_by(|x, y| key(x) < key(y));
    }

    fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) {
        self.sort_by(compare);
    }

    fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, key: F) {
        self.sort_by_key(key);
    }

    fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
        &mut self,
        index: usize,
        compare: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        self.sort_by(compare);
        self._around(index)
    }

    fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(
        &mut self,
        index: usize,
        key: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        self.sort_by_key(key);
        self._around(index)
    }

    fn is_sorted_by<F: FnMut(&T, &T) -> bool>(&self, mut in_order: F) -> bool {
        (1..self.len()).all(|i| in_order(&self[i - 1], &self[i]))
    }

    fn is_sorted_by_key<F: FnMut(&T) -> K, K: PartialOrd>(&self, key: F) -> bool {
        self.iter().is_sorted_by_key(key)
    }

    /// It finds the last of equal elements. The trips depend only on the length, so lanes stay together.
    fn binary_search_by<F: FnMut(&T) -> Ordering>(&self, mut compare: F) -> Result<usize, usize> {
        if self.is_empty() {
            return Err(0);
        }
        let mut at = 0;
        let mut candidates = self.len();
        while candidates > 1 {
            let step = candidates / 2;
            at += if compare(&self[at + step]).is_gt() { 0 } else { step };
            candidates -= step;
        }
        let order = compare(&self[at]);
        if order.is_eq() { Ok(at) } else { Err(at + order.is_lt() as usize) }
    }

    fn binary_search_by_key<B: Ord, F: FnMut(&T) -> B>(
        &self,
        wanted: &B,
        mut key: F,
    ) -> Result<usize, usize> {
        self.binary_search_by(|x| key(x).cmp(wanted))
    }

    fn partition_point<P: FnMut(&T) -> bool>(&self, mut is_before: P) -> usize {
        match self.binary_search_by(|x| if is_before(x) { Ordering::Less } else { Ordering::Greater }) {
            Ok(at) => at,
            Err(at) => at,
        }
    }

    fn _around(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T]) {
        let chosen = &mut self[index];
        (&mut self[..index], chosen, &mut self[index + 1..])
    }

    fn _sort_by(&mut self, mut less: impl FnMut(&T, &T) -> bool) {
        self._sort(|x, y| less(x, y), |x, y| if less(&y, &x) { (y, x) } else { (x, y) });
    }

    /// A short slice goes through a network, whose indices do not depend on the elements.
    fn _sort(&mut self, less: impl FnMut(&T, &T) -> bool, mut ordered: impl FnMut(T, T) -> (T, T)) {
        if self.len() <= 32 {
            for pass in 1..self.len() {
                for i in 0..self.len() - pass {
                    (self[i], self[i + 1]) = ordered(self[i], self[i + 1]);
                }
            }
        } else {
            self._merge_sort(less);
        }
    }

    /// Merges runs of each `width` in turn, by parting ever smaller blocks. It takes n log² n steps and no stack.
    fn _merge_sort(&mut self, mut less: impl FnMut(&T, &T) -> bool) {
        let mut width = 1;
        while width < self.len() {
            let mut half = width;
            while half > 0 {
                for block in self.chunks_mut(half + half) {
                    block._part(half, |x, y| less(x, y));
                }
                half /= 2;
            }
            width += width;
        }
    }

    /// Given two sorted runs, brings the least `count` elements to the front. Each side is then two sorted runs.
    fn _part(&mut self, count: usize, mut less: impl FnMut(&T, &T) -> bool) {
        if self.len() <= count {
            return;
        }
        let Some(second) = (1..self.len()).find(|&i| less(&self[i], &self[i - 1])) else { return };
        // Bounds on how many of those elements the first run has.
        let mut least = count.saturating_sub(self.len() - second);
        let mut most = count.min(second);
        while least < most {
            let taken = least + (most - least) / 2;
            if less(&self[second + count - taken - 1], &self[taken]) {
                most = taken;
            } else {
                least = taken + 1;
            }
        }
        self[least..second + count - least].rotate_left(second - least);
    }
}
