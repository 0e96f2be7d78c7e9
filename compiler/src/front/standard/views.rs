//! What the runtime's `NdView` and `NdViewMut` have in common. It is read once for each, with that name in place of `AnyView`.
//!
//! Positions are `u32`s that wrap, so a stride may be negative.

impl<T, const D: usize> AnyView<T, D> {
    fn shape(&self) -> [usize; D] {
        self.shape
    }

    fn get(&self, index: [usize; D]) -> Option<&T> {
        self._holds(index).then(|| &self.elements[self._position(index)])
    }

    fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    fn swap_axes(mut self, first: usize, second: usize) -> Result<Self, OutOfView> {
        if first >= D || second >= D {
            return Err(OutOfView);
        }
        self.shape.swap(first, second);
        self.strides.swap(first, second);
        Ok(self)
    }

    fn slice<R: _Indices>(mut self, axis: usize, range: R) -> Result<Self, OutOfView> {
        let len = *self.shape.get(axis).ok_or(OutOfView)?;
        let (start, end) = range._ends(len);
        if start > end || end > len {
            return Err(OutOfView);
        }
        self.shape[axis] = end - start;
        self.offset = self._advanced(self.offset, axis, start);
        Ok(self)
    }

    fn step_by(mut self, axis: usize, step: usize) -> Result<Self, OutOfView> {
        if axis >= D || step == 0 {
            return Err(OutOfView);
        }
        let step = step.min(u32::MAX as usize) as u32;
        self.shape[axis] = (self.shape[axis] as u32).div_ceil(step) as usize;
        self.strides[axis] = self.strides[axis].wrapping_mul(step);
        Ok(self)
    }

    fn reversed(mut self, axis: usize) -> Result<Self, OutOfView> {
        let len = *self.shape.get(axis).ok_or(OutOfView)?;
        self.offset = self._advanced(self.offset, axis, len.saturating_sub(1));
        self.strides[axis] = self.strides[axis].wrapping_neg();
        Ok(self)
    }

    fn _advanced(&self, position: u32, axis: usize, by: usize) -> u32 {
        position.wrapping_add((by as u32).wrapping_mul(self.strides[axis]))
    }

    // These have no loops, so that an index is plain arithmetic from the start.

    fn _position(&self, index: [usize; D]) -> usize {
        let step = |position, axis: usize| if axis < D { self._advanced(position, axis, index[axis]) } else { position };
        step(step(step(step(self.offset, 0), 1), 2), 3) as usize
    }

    fn _holds(&self, index: [usize; D]) -> bool {
        let holds = |axis: usize| if axis < D { index[axis] < self.shape[axis] } else { true };
        holds(0) & holds(1) & holds(2) & holds(3)
    }

    fn _require(&self, axis: usize, index: usize) {
        let len = self.shape[axis];
        assert!(index < len, "index {index} is out of bounds for axis {axis}, which has length {len}");
    }

    fn _checked(&self, index: [usize; D]) -> usize {
        let require = |axis: usize| if axis < D { self._require(axis, index[axis]) };
        require(0);
        require(1);
        require(2);
        require(3);
        self._position(index)
    }

    fn _at<const LESS: usize>(self, index: usize) -> AnyView<T, LESS> {
        self._require(0, index);
        AnyView {
            offset: self._advanced(self.offset, 0, index),
            shape: core::array::from_fn(|axis| self.shape[axis + 1]),
            strides: core::array::from_fn(|axis| self.strides[axis + 1]),
            elements: self.elements,
        }
    }
}

impl<T> AnyView<T, 2> {
    fn at(self, index: usize) -> AnyView<T, 1> {
        self._at(index)
    }
}

impl<T> AnyView<T, 3> {
    fn at(self, index: usize) -> AnyView<T, 2> {
        self._at(index)
    }
}

impl<T> AnyView<T, 4> {
    fn at(self, index: usize) -> AnyView<T, 3> {
        self._at(index)
    }
}

impl<T, const D: usize> Index<[usize; D]> for AnyView<T, D> {
    type Output = T;

    fn index(&self, index: [usize; D]) -> &T {
        &self.elements[self._checked(index)]
    }
}
