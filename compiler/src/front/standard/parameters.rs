//! The rest of the methods of the runtime's views, those of its rows and lists, and its functions.

impl<T> NdView<T, 1> {
    fn iter(&self) -> Iter<&T> {
        let view = *self;
        (0..view.shape[0]).map(|i| &view.elements[view._position([i])])
    }
}

impl<T, const D: usize> NdView<T, D> {
    fn view(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> NdViewMut<T, D> {
    fn view(&self) -> NdView<T, D> {
        NdView { elements: self.elements, offset: self.offset, shape: self.shape, strides: self.strides }
    }

    fn view_mut(&mut self) -> Self {
        NdViewMut { elements: self.elements, offset: self.offset, shape: self.shape, strides: self.strides }
    }

    fn get_mut(&mut self, index: [usize; D]) -> Option<&mut T> {
        self._holds(index).then(|| &mut self.elements[self._position(index)])
    }
}

impl<T, const D: usize> IndexMut<[usize; D]> for NdViewMut<T, D> {
    fn index_mut(&mut self, index: [usize; D]) -> &mut T {
        &mut self.elements[self._checked(index)]
    }
}

impl<T> Deref for Row<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<T> Deref for RowMut<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<T> DerefMut for RowMut<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.0
    }
}

impl<T> Deref for SharedSlice<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<T> DerefMut for SharedSlice<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.0
    }
}

impl<T> IntoIterator for Row<T> {
    type Item = &T;
    type IntoIter = Iter<&T>;

    fn into_iter(self) -> Iter<&T> {
        self.0.iter()
    }
}

impl<T> IntoIterator for &Row<T> {
    type Item = &T;
    type IntoIter = Iter<&T>;

    fn into_iter(self) -> Iter<&T> {
        self.0.iter()
    }
}

impl<T> IntoIterator for &RowMut<T> {
    type Item = &T;
    type IntoIter = Iter<&T>;

    fn into_iter(self) -> Iter<&T> {
        self.0.iter()
    }
}

impl<T> IntoIterator for RowMut<T> {
    type Item = &mut T;
    type IntoIter = Iter<&mut T>;

    fn into_iter(self) -> Iter<&mut T> {
        self.0.iter_mut()
    }
}

impl<T> IntoIterator for &mut RowMut<T> {
    type Item = &mut T;
    type IntoIter = Iter<&mut T>;

    fn into_iter(self) -> Iter<&mut T> {
        self.0.iter_mut()
    }
}

impl<T> List<T> {
    fn capacity(&self) -> usize {
        self.elements.len()
    }

    fn push(&mut self, element: T) {
        let at = self.count[0].fetch_add(1, Relaxed) as usize;
        let capacity = self.capacity();
        assert!(at < capacity, "a list is full, with {capacity} elements");
        self.elements[at] = element;
    }
}

fn dot4_i8(a: u32, b: u32) -> i32 {
    (a as i32).dot_bytes(b as i32)
}

fn dot4_u8(a: u32, b: u32) -> u32 {
    a.dot_bytes(b)
}
