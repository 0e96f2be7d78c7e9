//! Ranges as values. A loop over one of integers does not call its `next`: `emit` counts through it.

impl<T: PartialOrd> Range<T> {
    fn contains(&self, item: &T) -> bool {
        self.start <= *item && *item < self.end
    }

    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
}

impl<T> RangeInclusive<T> {
    fn new(start: T, end: T) -> Self {
        start..=end
    }

    fn start(&self) -> &T {
        &self.start
    }

    fn end(&self) -> &T {
        &self.end
    }

    fn into_inner(self) -> (T, T) {
        (self.start, self.end)
    }
}

impl<T: PartialOrd> RangeInclusive<T> {
    fn contains(&self, item: &T) -> bool {
        self.start <= *item && *item <= self.end && !self.exhausted
    }

    fn is_empty(&self) -> bool {
        self.exhausted || !(self.start <= self.end)
    }
}

impl<T: PartialOrd> RangeFrom<T> {
    fn contains(&self, item: &T) -> bool {
        self.start <= *item
    }
}

impl<T: PartialOrd> RangeTo<T> {
    fn contains(&self, item: &T) -> bool {
        *item < self.end
    }
}

impl<T: PartialOrd> RangeToInclusive<T> {
    fn contains(&self, item: &T) -> bool {
        *item <= self.end
    }
}

impl<T: Integer> _Successive for T {
    fn _after(self) -> T {
        self + T::ONE
    }

    fn _before(self) -> T {
        self - T::ONE
    }
}

/// The surrogates are no `char`s.
impl _Successive for char {
    fn _after(self) -> char {
        assert!(self.0 < 0x10ffff, "a range with no end passes the last `char`");
        char(if self.0 == 0xd7ff { 0xe000 } else { self.0 + 1 })
    }

    fn _before(self) -> char {
        char(if self.0 == 0xe000 { 0xd7ff } else { self.0 - 1 })
    }
}

impl<T: _Successive> Iterator for Range<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let first = self.start;
        (first < self.end).then(|| {
            self.start = first._after();
            first
        })
    }
}

impl<T: _Successive> DoubleEndedIterator for Range<T> {
    fn next_back(&mut self) -> Option<T> {
        (self.start < self.end).then(|| {
            self.end = self.end._before();
            self.end
        })
    }
}

impl<T: _Successive> Iterator for RangeInclusive<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let first = self.start;
        (!self.is_empty()).then(|| {
            if first < self.end { self.start = first._after() } else { self.exhausted = true }
            first
        })
    }
}

impl<T: _Successive> DoubleEndedIterator for RangeInclusive<T> {
    fn next_back(&mut self) -> Option<T> {
        let last = self.end;
        (!self.is_empty()).then(|| {
            if self.start < last { self.end = last._before() } else { self.exhausted = true }
            last
        })
    }
}

impl<T: _Successive> Iterator for RangeFrom<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let first = self.start;
        self.start = first._after();
        Some(first)
    }
}

impl _Indices for Range<usize> {
    fn _ends(&self, _: usize) -> (usize, usize) {
        (self.start, self.end)
    }
}

impl _Indices for RangeInclusive<usize> {
    fn _ends(&self, _: usize) -> (usize, usize) {
        (if self.exhausted { self.end + 1 } else { self.start }, self.end + 1)
    }
}

impl _Indices for RangeFrom<usize> {
    fn _ends(&self, len: usize) -> (usize, usize) {
        (self.start, len)
    }
}

impl _Indices for RangeTo<usize> {
    fn _ends(&self, _: usize) -> (usize, usize) {
        (0, self.end)
    }
}

impl _Indices for RangeToInclusive<usize> {
    fn _ends(&self, _: usize) -> (usize, usize) {
        (0, self.end + 1)
    }
}

impl _Indices for RangeFull {
    fn _ends(&self, len: usize) -> (usize, usize) {
        (0, len)
    }
}
