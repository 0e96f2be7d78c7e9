//! Helpers that the suite calls across a crate boundary.

use striate::{Number, kernel};

#[kernel]
fn square(x: u32) -> u32 {
    x * x
}

/// The squared length of a vector, by way of a private helper.
#[kernel]
pub fn squared_length((x, y): (u32, u32)) -> u32 {
    square(x) + square(y)
}

/// The element `step` after `at`. It faults in this file if there is none.
#[kernel]
pub fn neighbour(cells: &[u32], at: usize, step: usize) -> u32 {
    cells[at + step]
}

/// A host constant that only this crate can name.
const UNIT: i32 = 16;

/// The sides of a cell.
#[kernel]
pub const SIDES: usize = 4;

/// Rounds down to a grid whose spacing is private.
#[kernel]
pub fn snapped(x: i32) -> i32 {
    x.div_euclid(UNIT) * UNIT
}

/// The sum of what `weigh` makes of each pair of coordinates.
#[kernel]
pub fn inner_product<T: Number, const N: usize>(a: [T; N], b: [T; N], weigh: impl Fn(T, T) -> T) -> T {
    let mut sum = T::ZERO;
    for (p, q) in a.into_iter().zip(b) {
        sum += weigh(p, q);
    }
    sum
}

/// Moves each point. Its instances are made by the crate that launches it.
#[kernel]
pub fn displace<T: Number>(by: impl Fn(T) -> T, point: &mut plane::Point<T>) {
    *point = plane::Point { x: by(point.x), y: by(point.y) };
}

/// Types with methods and operators.
#[kernel]
pub mod plane {
    use striate::Number;

    /// A position.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Point<T: Number> {
        /// Rightwards.
        pub x: T,
        /// Upwards.
        pub y: T,
    }

    impl<T: Number> Point<T> {
        /// The area of the parallelogram that the two span, with its sign.
        pub fn cross(self, other: Self) -> T {
            self.x * other.y - self.y * other.x
        }
    }

    impl<T: Number> std::ops::Sub for Point<T> {
        type Output = Self;
        fn sub(self, other: Self) -> Self {
            Self { x: self.x - other.x, y: self.y - other.y }
        }
    }

    /// The way that a path bends.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Turn {
        /// Clockwise.
        Right = -1,
        /// Not at all.
        Straight,
        /// Anticlockwise.
        Left,
    }

    /// How the path from `a` through `b` to `c` bends.
    pub fn turn(a: Point<i32>, b: Point<i32>, c: Point<i32>) -> Turn {
        match (b - a).cross(c - b) {
            ..0 => Turn::Right,
            0 => Turn::Straight,
            1.. => Turn::Left,
        }
    }
}
