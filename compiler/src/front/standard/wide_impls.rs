//! The traits of `u128` and `i128`. Those of the operators are added by `sources.rs`.

impl<T: Integer> From<T> for Int {
    fn from(value: T) -> Int {
        value as Int
    }
}

impl From<bool> for Int {
    fn from(value: bool) -> Int {
        value as Int
    }
}

impl From<char> for Int {
    fn from(value: char) -> Int {
        value as Int
    }
}

impl<T: Integer> TryFrom<T> for Int {
    type Error = TryFromIntError;

    fn try_from(value: T) -> Result<Int, TryFromIntError> {
        if value < T::ZERO && Int::MIN == 0 { Err(TryFromIntError) } else { Ok(value as Int) }
    }
}

impl<U: Integer> TryFrom<Int> for U {
    type Error = TryFromIntError;

    fn try_from(value: Int) -> Result<U, TryFromIntError> {
        match value < 0 {
            true if value as i64 as Int == value => U::try_from(value as i64),
            false if value as u64 as Int == value => U::try_from(value as u64),
            _ => Err(TryFromIntError),
        }
    }
}

impl TryFrom<Int> for Other {
    type Error = TryFromIntError;

    fn try_from(value: Int) -> Result<Other, TryFromIntError> {
        if (value as Signed) < 0 { Err(TryFromIntError) } else { Ok(value as Other) }
    }
}

impl Sum for Int {
    fn sum(items: Iter<Int>) -> Int {
        items.fold(0, |sum, item| sum + item)
    }
}

impl Sum<&Int> for Int {
    fn sum(items: Iter<&Int>) -> Int {
        items.fold(0, |sum, item| sum + *item)
    }
}

impl Product for Int {
    fn product(items: Iter<Int>) -> Int {
        items.fold(1, |product, item| product * item)
    }
}

impl Product<&Int> for Int {
    fn product(items: Iter<&Int>) -> Int {
        items.fold(1, |product, item| product * *item)
    }
}
