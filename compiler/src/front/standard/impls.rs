//! The traits of the standard types. Those of the operators are added by `sources.rs`.

impl<T> From<T> for T {
    fn from(value: T) -> T {
        value
    }
}

/// rustc allows only the conversions that lose nothing, and those are casts.
impl<T: Number, U: Number> From<T> for U {
    fn from(value: T) -> U {
        value as U
    }
}

impl<U: Number> From<bool> for U {
    fn from(value: bool) -> U {
        value as U
    }
}

impl<U: Number> From<char> for U {
    fn from(value: char) -> U {
        value.0 as U
    }
}

impl From<u8> for char {
    fn from(value: u8) -> char {
        char(value as u32)
    }
}

impl<T> From<T> for Option<T> {
    fn from(value: T) -> Option<T> {
        Some(value)
    }
}

impl<T> From<(T, T)> for [T; 2] {
    fn from((a, b): (T, T)) -> [T; 2] {
        [a, b]
    }
}

impl<T> From<(T, T, T)> for [T; 3] {
    fn from((a, b, c): (T, T, T)) -> [T; 3] {
        [a, b, c]
    }
}

impl<T> From<(T, T, T, T)> for [T; 4] {
    fn from((a, b, c, d): (T, T, T, T)) -> [T; 4] {
        [a, b, c, d]
    }
}

impl<T> From<[T; 2]> for (T, T) {
    fn from([a, b]: [T; 2]) -> (T, T) {
        (a, b)
    }
}

impl<T> From<[T; 3]> for (T, T, T) {
    fn from([a, b, c]: [T; 3]) -> (T, T, T) {
        (a, b, c)
    }
}

impl<T> From<[T; 4]> for (T, T, T, T) {
    fn from([a, b, c, d]: [T; 4]) -> (T, T, T, T) {
        (a, b, c, d)
    }
}

impl<T, U: From<T>> Into<U> for T {
    fn into(self) -> U {
        U::from(self)
    }
}

impl<T: Integer, U: Integer> TryFrom<T> for U {
    type Error = TryFromIntError;

    fn try_from(value: T) -> Result<U, TryFromIntError> {
        // A cast to a `usize` may fault, so none is made of a number that cannot be one.
        if value < T::ZERO && U::ZERO < !U::ZERO {
            return Err(TryFromIntError);
        }
        let converted = value as U;
        if converted as T == value && (converted < U::ZERO) == (value < T::ZERO) { Ok(converted) } else { Err(TryFromIntError) }
    }
}

impl TryFrom<u32> for char {
    type Error = CharTryFromError;

    fn try_from(value: u32) -> Result<char, CharTryFromError> {
        char::from_u32(value).ok_or(CharTryFromError)
    }
}

impl TryFrom<char> for u8 {
    type Error = TryFromCharError;

    fn try_from(value: char) -> Result<u8, TryFromCharError> {
        u8::try_from(value.0).map_err(|_| TryFromCharError)
    }
}

impl<T, const N: usize> TryFrom<&[T]> for [T; N] {
    type Error = TryFromSliceError;

    fn try_from(slice: &[T]) -> Result<[T; N], TryFromSliceError> {
        if slice.len() == N { Ok(*slice._array::<N>(0)) } else { Err(TryFromSliceError) }
    }
}

impl<T, const N: usize> TryFrom<&mut [T]> for [T; N] {
    type Error = TryFromSliceError;

    fn try_from(slice: &mut [T]) -> Result<[T; N], TryFromSliceError> {
        if slice.len() == N { Ok(*slice._array::<N>(0)) } else { Err(TryFromSliceError) }
    }
}

impl<T, const N: usize> TryFrom<&[T]> for &[T; N] {
    type Error = TryFromSliceError;

    fn try_from(slice: &[T]) -> Result<&[T; N], TryFromSliceError> {
        if slice.len() == N { Ok(slice._array::<N>(0)) } else { Err(TryFromSliceError) }
    }
}

impl<T, const N: usize> TryFrom<&mut [T]> for &mut [T; N] {
    type Error = TryFromSliceError;

    fn try_from(slice: &mut [T]) -> Result<&mut [T; N], TryFromSliceError> {
        if slice.len() == N { Ok(slice._array_mut::<N>(0)) } else { Err(TryFromSliceError) }
    }
}

impl<T, const N: usize> AsRef<[T]> for [T; N] {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> AsRef<[T]> for [T] {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: AsRef<U>, U> AsRef<U> for &T {
    fn as_ref(&self) -> &U {
        T::as_ref(*self)
    }
}

impl<T, const N: usize> AsMut<[T]> for [T; N] {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T> AsMut<[T]> for [T] {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T: PartialEq<U>, U> PartialEq<&U> for &T {
    fn eq(&self, other: &&U) -> bool {
        T::eq(*self, *other)
    }
}

impl<T: PartialOrd<U>, U> PartialOrd<&U> for &T {
    fn partial_cmp(&self, other: &&U) -> Option<Ordering> {
        T::partial_cmp(*self, *other)
    }

    fn lt(&self, other: &&U) -> bool {
        T::lt(*self, *other)
    }

    fn gt(&self, other: &&U) -> bool {
        T::gt(*self, *other)
    }
}

impl<T: Ord> Ord for &T {
    fn cmp(&self, other: &&T) -> Ordering {
        T::cmp(*self, *other)
    }
}

impl<T: Integer> NonZero<T> {
    fn new(value: T) -> Option<Self> {
        if value == T::ZERO { None } else { Some(NonZero(value)) }
    }

    fn get(self) -> T {
        self.0
    }
}

impl<T: Integer> TryFrom<T> for NonZero<T> {
    type Error = TryFromIntError;

    fn try_from(value: T) -> Result<Self, TryFromIntError> {
        NonZero::new(value).ok_or(TryFromIntError)
    }
}

impl<T: Integer> From<NonZero<T>> for T {
    fn from(value: NonZero<T>) -> T {
        value.0
    }
}

impl<T: Integer> Div<NonZero<T>> for T {
    type Output = T;

    fn div(self, divisor: NonZero<T>) -> T {
        self / divisor.0
    }
}

impl<T: Integer> Rem<NonZero<T>> for T {
    type Output = T;

    fn rem(self, divisor: NonZero<T>) -> T {
        self % divisor.0
    }
}

/// Sums of floats start at -0, which adding leaves as it is.
impl<T: Number> Sum for T {
    fn sum(items: Iter<T>) -> T {
        items.fold(_sum_start::<T>(), |sum, item| sum + item)
    }
}

impl<T: Number> Sum<&T> for T {
    fn sum(items: Iter<&T>) -> T {
        items.fold(_sum_start::<T>(), |sum, item| sum + *item)
    }
}

impl<T: Number> Product for T {
    fn product(items: Iter<T>) -> T {
        items.fold(_product_start::<T>(), |product, item| product * item)
    }
}

impl<T: Number> Product<&T> for T {
    fn product(items: Iter<&T>) -> T {
        items.fold(_product_start::<T>(), |product, item| product * *item)
    }
}

impl<U, T: Sum<U>> Sum<Option<U>> for Option<T> {
    fn sum(items: Iter<Option<U>>) -> Self {
        let mut is_whole = true;
        let total = T::sum(items.inspect(|item| is_whole = item.is_some()).map_while(|item| item));
        is_whole.then_some(total)
    }
}

impl<U, E, T: Sum<U>> Sum<Result<U, E>> for Result<T, E> {
    fn sum(items: Iter<Result<U, E>>) -> Self {
        let mut failure = None;
        let total = T::sum(items.map_while(|item| item.map_err(|error| failure = Some(error)).ok()));
        failure.map_or(Ok(total), Err)
    }
}

impl<T: Integer> Sum for Wrapping<T> {
    fn sum(items: Iter<Self>) -> Self {
        items.fold(Wrapping(_sum_start::<T>()), |total, item| total + item)
    }
}

impl<T: Integer> Sum<&Wrapping<T>> for Wrapping<T> {
    fn sum(items: Iter<&Self>) -> Self {
        items.copied().sum()
    }
}

impl<U, T: Product<U>> Product<Option<U>> for Option<T> {
    fn product(items: Iter<Option<U>>) -> Self {
        let mut is_whole = true;
        let total = T::product(items.inspect(|item| is_whole = item.is_some()).map_while(|item| item));
        is_whole.then_some(total)
    }
}

impl<U, E, T: Product<U>> Product<Result<U, E>> for Result<T, E> {
    fn product(items: Iter<Result<U, E>>) -> Self {
        let mut failure = None;
        let total = T::product(items.map_while(|item| item.map_err(|error| failure = Some(error)).ok()));
        failure.map_or(Ok(total), Err)
    }
}

impl<T: Integer> Product for Wrapping<T> {
    fn product(items: Iter<Self>) -> Self {
        items.fold(Wrapping(_product_start::<T>()), |total, item| total * item)
    }
}

impl<T: Integer> Product<&Wrapping<T>> for Wrapping<T> {
    fn product(items: Iter<&Self>) -> Self {
        items.copied().product()
    }
}

impl<T> Try for Option<T> {
    type Output = T;

    fn from_output(output: T) -> Self {
        Some(output)
    }

    fn _output(&self) -> Option<T> {
        *self
    }
}

impl<T, E> Try for Result<T, E> {
    type Output = T;

    fn from_output(output: T) -> Self {
        Ok(output)
    }

    fn _output(&self) -> Option<T> {
        if let Ok(output) = *self { Some(output) } else { None }
    }
}

impl<B, C> Try for ControlFlow<B, C> {
    type Output = C;

    fn from_output(output: C) -> Self {
        ControlFlow::Continue(output)
    }

    fn _output(&self) -> Option<C> {
        self.continue_value()
    }
}

impl<B, C> ControlFlow<B, C> {
    fn is_break(&self) -> bool {
        matches!(self, ControlFlow::Break(_))
    }

    fn is_continue(&self) -> bool {
        !self.is_break()
    }

    fn break_value(self) -> Option<B> {
        if let ControlFlow::Break(value) = self { Some(value) } else { None }
    }

    fn continue_value(self) -> Option<C> {
        if let ControlFlow::Continue(value) = self { Some(value) } else { None }
    }
}

impl<T> Iterator for Iter<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.next()
    }

    fn _items(self) -> Iter<T> {
        self
    }
}

impl<I: Iterator> Iterator for &mut I {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        I::next(*self)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for &mut I {
    fn next_back(&mut self) -> Option<I::Item> {
        I::next_back(*self)
    }
}

/// A struct that is an iterator, as an `Iter`.
fn _iterate<I: Iterator>(iterator: I) -> Iter<I::Item> {
    I::_items(iterator)
}

fn _iterate_from_both_ends<I: DoubleEndedIterator>(mut iterator: I) -> Iter<I::Item> {
    from_fn(|| I::next(&mut iterator), || I::next_back(&mut iterator))
}

/// An `Option` as an `Iter`.
fn _payload<T>(option: Option<T>) -> Iter<T> {
    (0..option.is_some() as u32).map(|_| option.unwrap())
}
