//! The consumers of iterators that are not primitives.

impl<T> Iter<T> {
    fn last(self) -> Option<T> {
        self._reduce(|_, x| x)
    }

    fn nth(&mut self, n: usize) -> Option<T> {
        let mut left = n;
        for x in self {
            if left == 0 {
                return Some(x);
            }
            left -= 1;
        }
        None
    }

    fn nth_back(&mut self, n: usize) -> Option<T> {
        for _ in 0..n {
            self.next_back()?;
        }
        self.next_back()
    }

    fn find_map<B, F: FnMut(T) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
        for x in self {
            if let Some(y) = f(x) {
                return Some(y);
            }
        }
        None
    }

    fn rfind<P: FnMut(&T) -> bool>(&mut self, mut predicate: P) -> Option<T> {
        while let Some(x) = self.next_back() {
            if predicate(&x) {
                return Some(x);
            }
        }
        None
    }

    fn rposition<P: FnMut(T) -> bool>(&mut self, mut predicate: P) -> Option<usize> {
        for i in (0..self.len()).rev() {
            if predicate(self.next_back()?) {
                return Some(i);
            }
        }
        None
    }

    fn rfold<B, F: FnMut(B, T) -> B>(self, initial: B, f: F) -> B {
        self.rev().fold(initial, f)
    }

    fn try_fold<B, F: FnMut(B, T) -> R, R: Try<Output = B>>(&mut self, initial: B, mut f: F) -> R {
        let mut state = initial;
        for x in self {
            let result = f(state, x);
            let Some(output) = result._output() else { return result };
            state = output;
        }
        R::from_output(state)
    }

    fn try_rfold<B, F: FnMut(B, T) -> R, R: Try<Output = B>>(&mut self, initial: B, f: F) -> R {
        from_fn(|| self.next_back()).try_fold(initial, f)
    }

    fn try_for_each<F: FnMut(T) -> R, R: Try<Output = ()>>(&mut self, mut f: F) -> R {
        self.try_fold((), |_, x| f(x))
    }

    /// Of equal keys, the least is the first and the greatest is the last.
    fn min_by_key<B: Ord, F: FnMut(&T) -> B>(self, mut key: F) -> Option<T> {
        let least = self.map(|x| (key(&x), x))._reduce(|old, new| if new.0 < old.0 { new } else { old });
        least.map(|(_, x)| x)
    }

    fn max_by_key<B: Ord, F: FnMut(&T) -> B>(self, mut key: F) -> Option<T> {
        let greatest = self.map(|x| (key(&x), x))._reduce(|old, new| if new.0 < old.0 { old } else { new });
        greatest.map(|(_, x)| x)
    }

    fn is_sorted_by<F: FnMut(&T, &T) -> bool>(mut self, mut in_order: F) -> bool {
        if _is_plain::<T>() {
            let mut last: Option<T> = None;
            // `all` would borrow it, which `flatten` does not allow.
            for x in self {
                if last.replace(x).is_some_and(|before| !in_order(&before, &x)) {
                    return false;
                }
            }
            true
        } else {
            let Some(mut last) = self.next() else { return true };
            self.all(|x| in_order(&mem::replace(&mut last, x), &x))
        }
    }

    fn is_sorted_by_key<F: FnMut(T) -> K, K: PartialOrd>(self, key: F) -> bool {
        self.map(key).is_sorted()
    }

    /// `reduce`, for items that cannot be put in a variable that began as `None` too.
    fn _reduce(mut self, f: impl FnMut(T, T) -> T) -> Option<T> {
        if _is_plain::<T>() {
            self.reduce(f)
        } else {
            let first = self.next()?;
            Some(self.fold(first, f))
        }
    }

    /// Dictionary order, which the first pair that is not equal decides.
    fn _compare(
        self,
        mut other: Iter<T>,
        mut compare: impl FnMut(T, T) -> Option<Ordering>,
    ) -> Option<Ordering> {
        for x in self {
            let order = match other.next() {
                Some(y) => compare(x, y),
                None => Some(Ordering::Greater),
            };
            if !matches!(order, Some(Ordering::Equal)) {
                return order;
            }
        }
        Some(if other.next().is_some() { Ordering::Less } else { Ordering::Equal })
    }
}

impl<T: PartialEq> Iter<T> {
    fn eq(self, other: impl IntoIterator<Item = T>) -> bool {
        matches!(self._compare(other, |x, y| (x == y).then_some(Ordering::Equal)), Some(Ordering::Equal))
    }

    fn ne(self, other: impl IntoIterator<Item = T>) -> bool {
        !self.eq(other)
    }
}

impl<T: PartialOrd> Iter<T> {
    fn partial_cmp(self, other: impl IntoIterator<Item = T>) -> Option<Ordering> {
        self._compare(other, |x, y| x.partial_cmp(&y))
    }

    fn lt(self, other: impl IntoIterator<Item = T>) -> bool {
        self.partial_cmp(other).is_some_and(|order| order.is_lt())
    }

    fn le(self, other: impl IntoIterator<Item = T>) -> bool {
        self.partial_cmp(other).is_some_and(|order| order.is_le())
    }

    fn gt(self, other: impl IntoIterator<Item = T>) -> bool {
        self.partial_cmp(other).is_some_and(|order| order.is_gt())
    }

    fn ge(self, other: impl IntoIterator<Item = T>) -> bool {
        self.partial_cmp(other).is_some_and(|order| order.is_ge())
    }

    fn is_sorted(self) -> bool {
        self.is_sorted_by(|x, y| *x <= *y)
    }
}

impl<T: Ord> Iter<T> {
    fn cmp(self, other: impl IntoIterator<Item = T>) -> Ordering {
        self._compare(other, |x, y| Some(x.cmp(&y))).unwrap_or(Ordering::Equal)
    }
}
