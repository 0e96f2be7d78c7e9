//! The primitives on a value that is the same in every lane.

use half::{bf16, f16};

/// A uniform value.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct One<T>(pub T);

/// Declares a trait of primitives on plain numbers, and the methods of [`One`] that call them.
macro_rules! primitives {
    ($(#[$doc:meta])* $bound:ident: $($name:ident($($operand:ident),*) -> $result:ty, $lifted:ty;)*) => {
        $(#[$doc])*
        pub trait $bound: Copy {
            $(fn $name(a: Self $(, $operand: Self)*) -> $result;)*
        }

        impl<T: $bound> One<T> {$(
            #[doc = concat!("The primitive `", stringify!($name), "`.")]
            #[inline(always)]
            pub fn $name(self $(, $operand: Self)*) -> One<$lifted> {
                One(<T as $bound>::$name(self.0 $(, $operand.0)*))
            }
        )*}
    };
}
primitives! {
    /// Integers and `bool`.
    Bitwise: and(b) -> Self, T; or(b) -> Self, T; xor(b) -> Self, T; not() -> Self, T;
}
primitives! {
    /// Integers and floats.
    Number: add(b) -> Self, T; sub(b) -> Self, T; mul(b) -> Self, T; div(b) -> Self, T; rem(b) -> Self, T;
    min(b) -> Self, T; max(b) -> Self, T; abs() -> Self, T; eq(b) -> bool, bool; lt(b) -> bool, bool; le(b) -> bool, bool;
}
primitives! {
    /// Integers.
    Integer: shl(b) -> Self, T; shr(b) -> Self, T;
}
primitives! {
    /// Floats.
    Float: neg() -> Self, T; sqrt() -> Self, T; floor() -> Self, T; ceil() -> Self, T; trunc() -> Self, T;
    round_ties_even() -> Self, T; mul_add(b, c) -> Self, T; contracted(b, c) -> Self, T; ne(b) -> bool, bool; is_nan() -> bool, bool;
}

/// `as`, for any pair of numbers. A cast calls the `of_` function of the target that suits the source.
pub trait Convert: Sized {
    fn convert<U: Convert>(a: Self) -> U;
    fn of_i64(a: i64) -> Self;
    fn of_u64(a: u64) -> Self;
    fn of_f32(a: f32) -> Self;
    fn of_f64(a: f64) -> Self;
}

/// Implements one of the traits above for several types.
macro_rules! implement {
    ($bound:ident for $($ty:ty),* => $methods:tt) => { $(implement!(@one $bound $ty $methods);)* };
    (@one $bound:ident $ty:ty { $($name:ident($($operand:ident),*) -> $result:ty = $body:expr;)* }) => {
        impl $bound for $ty {$(
            #[inline(always)]
            fn $name($($operand: Self),*) -> $result {
                $body
            }
        )*}
    };
}
implement!(Bitwise for bool, i8, i16, i32, i64, u8, u16, u32, u64 => {
    and(a, b) -> Self = a & b;
    or(a, b) -> Self = a | b;
    xor(a, b) -> Self = a ^ b;
    not(a) -> Self = !a;
});
implement!(Number for i8, i16, i32, i64, u8, u16, u32, u64 => {
    add(a, b) -> Self = a.wrapping_add(b);
    sub(a, b) -> Self = a.wrapping_sub(b);
    mul(a, b) -> Self = a.wrapping_mul(b);
    div(a, b) -> Self = a.checked_div(b).unwrap_or(0);
    rem(a, b) -> Self = a.checked_rem(b).unwrap_or(0);
    min(a, b) -> Self = Ord::min(a, b);
    max(a, b) -> Self = Ord::max(a, b);
    abs(a) -> Self = a.abs_diff(0) as Self;
    eq(a, b) -> bool = a == b;
    lt(a, b) -> bool = a < b;
    le(a, b) -> bool = a <= b;
});
implement!(Integer for i8, i16, i32, i64, u8, u16, u32, u64 => {
    shl(a, b) -> Self = a.wrapping_shl(b as _);
    shr(a, b) -> Self = a.wrapping_shr(b as _);
});
implement!(Number for f32, f64 => {
    add(a, b) -> Self = a + b;
    sub(a, b) -> Self = a - b;
    mul(a, b) -> Self = a * b;
    div(a, b) -> Self = a / b;
    rem(a, b) -> Self = a % b;
    min(a, b) -> Self = a.min(b);
    max(a, b) -> Self = a.max(b);
    abs(a) -> Self = a.abs();
    eq(a, b) -> bool = a == b;
    lt(a, b) -> bool = a < b;
    le(a, b) -> bool = a <= b;
});
implement!(Float for f32, f64 => {
    neg(a) -> Self = -a;
    sqrt(a) -> Self = a.sqrt();
    floor(a) -> Self = a.floor();
    ceil(a) -> Self = a.ceil();
    trunc(a) -> Self = a.trunc();
    round_ties_even(a) -> Self = a.round_ties_even();
    mul_add(a, b, c) -> Self = a.mul_add(b, c);
    contracted(a, b, c) -> Self = a * b + c;
    ne(a, b) -> bool = a != b;
    is_nan(a) -> bool = a.is_nan();
});

implement!(Number for f16, bf16 => {
    add(a, b) -> Self = a + b;
    sub(a, b) -> Self = a - b;
    mul(a, b) -> Self = a * b;
    div(a, b) -> Self = a / b;
    rem(a, b) -> Self = a % b;
    min(a, b) -> Self = a.min(b);
    max(a, b) -> Self = a.max(b);
    abs(a) -> Self = a.copysign(Self::ONE);
    eq(a, b) -> bool = a == b;
    lt(a, b) -> bool = a < b;
    le(a, b) -> bool = a <= b;
});

macro_rules! conversions {
    ($($($ty:ty)*: $wide:ident, |$a:ident| $from:expr;)*) => {$($(
        impl Convert for $ty {
            #[inline(always)]
            fn convert<U: Convert>(a: Self) -> U {
                U::$wide(a.into())
            }

            conversions!(@from |$a| $from; of_i64 i64, of_u64 u64, of_f32 f32, of_f64 f64);
        }
    )*)*};
    (@from |$a:ident| $from:expr; $($name:ident $source:ty),*) => {$(
        #[inline(always)]
        fn $name($a: $source) -> Self {
            $from
        }
    )*};
}
conversions! {
    i8 i16 i32 i64: of_i64, |a| a as _;
    u8 u16 u32 u64: of_u64, |a| a as _;
    f32: of_f32, |a| a as _;
    f64: of_f64, |a| a as _;
    f16 bf16: of_f32, |a| Self::from_f32(Convert::convert(a));
}

impl<T: Convert> One<T> {
    /// `as U`.
    #[inline(always)]
    pub fn cast<U: Convert>(self) -> One<U> {
        One(T::convert(self.0))
    }

    /// The bits as its twin type.
    #[inline(always)]
    pub fn bitcast<U: super::units::Twin<T>>(self) -> One<U>
    where
        T: super::Number,
    {
        One(bytemuck::cast(self.0))
    }
}

impl One<u32> {
    /// The primitive `count_ones`.
    #[inline(always)]
    pub fn count_ones(self) -> Self {
        One(self.0.count_ones())
    }

    /// The primitive `leading_zeros`.
    #[inline(always)]
    pub fn leading_zeros(self) -> Self {
        One(self.0.leading_zeros())
    }

    /// The primitive `mul_high`.
    #[inline(always)]
    pub fn mul_high(self, b: Self) -> Self {
        One(((u64::from(self.0) * u64::from(b.0)) >> 32) as u32)
    }
}

macro_rules! dots {
    ($($word:ty),*) => {$(
        impl One<$word> {
            /// The primitive `dot_bytes`.
            #[inline(always)]
            pub fn dot_bytes(self, b: Self) -> Self {
                let product = |above: u32| (self.0 << above >> 24) * (b.0 << above >> 24);
                One(product(0) + product(8) + product(16) + product(24))
            }
        }
    )*};
}
dots!(u32, i32);

impl One<u16> {
    /// The primitive `mul_high`.
    #[inline(always)]
    pub fn mul_high(self, b: Self) -> Self {
        One(((u32::from(self.0) * u32::from(b.0)) >> 16) as u16)
    }
}

impl One<bool> {
    /// `a` if this holds, else `b`.
    #[inline(always)]
    pub fn select<T>(self, a: One<T>, b: One<T>) -> One<T> {
        if self.0 { a } else { b }
    }
}
