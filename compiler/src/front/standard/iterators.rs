//! The iterator adapters that are not primitives.
//!
//! One that has state and that Rust can reverse is made with `from_fn`, not `_step`, so that `rev` is refused.

impl<T> Iter<T> {
    fn inspect<F: FnMut(&T)>(self, mut f: F) -> Iter<T> {
        self.map(|x| {
            f(&x);
            x
        })
    }

    fn filter_map<B, F: FnMut(T) -> Option<B>>(self, mut f: F) -> Iter<B> {
        self._step(|x| match f(x) {
            Some(y) => Step::Yield(y),
            None => Step::Skip,
        })
    }

    fn map_while<B, P: FnMut(T) -> Option<B>>(self, mut f: P) -> Iter<B> {
        self._step(|x| match f(x) {
            Some(y) => Step::Yield(y),
            None => Step::Done,
        })
    }

    fn take_while<P: FnMut(&T) -> bool>(self, mut predicate: P) -> Iter<T> {
        self._step_until_done(|x| if predicate(&x) { Step::Yield(x) } else { Step::Done })
    }

    fn skip_while<P: FnMut(&T) -> bool>(self, mut predicate: P) -> Iter<T> {
        let mut skipping = true;
        self._step(|x| {
            skipping = skipping && predicate(&x);
            if skipping { Step::Skip } else { Step::Yield(x) }
        })
    }

    fn scan<St, B, F: FnMut(&mut St, T) -> Option<B>>(self, initial: St, mut f: F) -> Iter<B> {
        let mut state = initial;
        self.map_while(|x| f(&mut state, x))
    }

    fn fuse(self) -> Iter<T> {
        let mut source = self;
        let mut ended = false;
        from_fn(|| {
            let item = if ended { None } else { source.next() };
            ended = item.is_none();
            item
        })
    }

    fn chain(self, other: impl IntoIterator<Item = T>) -> Iter<T> {
        if self._nests() || other._nests() {
            self._then(other)
        } else {
            let mut first = self.fuse();
            let mut second = other;
            from_fn(|| first.next().or_else(|| second.next()))
        }
    }

    fn peekable(self) -> Peekable<T> {
        Peekable { iter: self, peeked: None }
    }
}

impl<T> Peekable<T> {
    fn peek(&mut self) -> Option<&T> {
        self._peeked().as_ref()
    }

    fn peek_mut(&mut self) -> Option<&mut T> {
        self._peeked().as_mut()
    }

    fn next_if(&mut self, accepts: impl FnOnce(&T) -> bool) -> Option<T> {
        self.next_if_map(|x| if accepts(&x) { Ok(x) } else { Err(x) })
    }

    fn next_if_map<R>(&mut self, f: impl FnOnce(T) -> Result<R, T>) -> Option<R> {
        let (taken, kept) = match self.next().map(f) {
            Some(Ok(y)) => (Some(y), None),
            Some(Err(x)) => (None, Some(Some(x))),
            None => (None, Some(None)),
        };
        self.peeked = kept;
        taken
    }

    fn next_if_map_mut<R>(&mut self, f: impl FnOnce(&mut T) -> Option<R>) -> Option<R> {
        self.next_if_map(|mut x| f(&mut x).ok_or(x))
    }

    fn _peeked(&mut self) -> &mut Option<T> {
        let item = self.next();
        self.peeked.insert(item)
    }
}

impl<T: PartialEq> Peekable<T> {
    fn next_if_eq(&mut self, expected: &T) -> Option<T> {
        self.next_if(|x| *x == *expected)
    }
}

impl<T> Iterator for Peekable<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        match self.peeked.take() {
            Some(item) => item,
            None => self.iter.next(),
        }
    }
}
