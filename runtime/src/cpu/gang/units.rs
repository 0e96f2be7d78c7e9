//! Rust's meaning of each primitive on one unit of lanes, for every type.

#![expect(missing_docs, reason = "each function is the primitive of its name")]

use super::{Level, Stored, one};
use fearless_simd::prelude::*;
use striate_compiler::ir::Scalar;

/// A type that lanes can hold.
pub trait Lane: Copy {
    /// One unit of lanes.
    type Unit<S: Level>: Copy;

    fn splat<S: Level>(simd: S, value: Self) -> Self::Unit<S>;
    fn select<S: Level>(mask: S::mask32s, a: Self::Unit<S>, b: Self::Unit<S>) -> Self::Unit<S>;
}

/// Declares operations whose operands are units of `Self`.
macro_rules! declare {
    ($($($name:ident($($operand:ident),*))* -> $result:ty;)*) => {$($(
        fn $name<S: Level>($($operand: Self::Unit<S>),*) -> $result;
    )*)*};
}

/// Integers and `bool`.
pub trait Bitwise: Lane + one::Bitwise {
    declare!(and(a, b) or(a, b) xor(a, b) not(a) -> Self::Unit<S>;);
}

/// Integers and floats. A cast calls the `from_` function of the target that suits the source's registers.
pub trait Number: Stored + one::Number + one::Convert {
    /// Which number it is.
    const SCALAR: Scalar;

    declare! {
        add(a, b) sub(a, b) mul(a, b) div(a, b) rem(a, b) min(a, b) max(a, b) abs(a) -> Self::Unit<S>;
        eq(a, b) lt(a, b) le(a, b) -> S::mask32s;
    }
    fn cast<S: Level, U: Number>(a: Self::Unit<S>) -> U::Unit<S>;
    fn from_i32<S: Level>(a: [S::i32s; 1]) -> Self::Unit<S>;
    fn from_u32<S: Level>(a: [S::u32s; 1]) -> Self::Unit<S>;
    fn from_f32<S: Level>(a: [S::f32s; 1]) -> Self::Unit<S>;
    fn from_i64<S: Level>(a: [S::i64s; 2]) -> Self::Unit<S>;
    fn from_u64<S: Level>(a: [S::u64s; 2]) -> Self::Unit<S>;
    fn from_f64<S: Level>(a: [S::f64s; 2]) -> Self::Unit<S>;
}

/// Integers.
pub trait Integer: Number + Bitwise {
    declare!(shl(a, b) shr(a, b) -> Self::Unit<S>;);
}

/// Floats.
pub trait Float: Number {
    declare! {
        neg(a) sqrt(a) floor(a) ceil(a) trunc(a) round_ties_even(a) mul_add(a, b, c) contracted(a, b, c) -> Self::Unit<S>;
        ne(a, b) is_nan(a) -> S::mask32s;
    }
}

/// A float and the unsigned integer of its width are each other's twins.
pub trait Twin<T: Number>: Number {
    fn from_twin<S: Level>(a: T::Unit<S>) -> Self::Unit<S>;
}

/// Evaluates an expression on each of the 1 or 2 registers of the named units.
macro_rules! registers {
    (1, $($unit:ident)* => $result:expr) => { [{ $(let $unit = $unit[0];)* $result }] };
    (2, $($unit:ident)* => $result:expr) => { [{ $(let $unit = $unit[0];)* $result }, { $(let $unit = $unit[1];)* $result }] };
}

/// Defines operations register by register: those that give a unit, or after `tests`, a mask.
macro_rules! define {
    (tests $n:tt: $($name:ident($($operand:ident),*) = $result:expr;)*) => {$(
        #[inline(always)]
        fn $name<S: Level>($($operand: Self::Unit<S>),*) -> S::mask32s {
            let masks = registers!($n, $($operand)* => $result);
            define!(@join $n, masks)
        }
    )*};
    (@join 1, $masks:ident) => { $masks[0] };
    (@join 2, $masks:ident) => { $masks[0].narrow($masks[1]) };
    ($n:tt: $($name:ident($($operand:ident),*) = $result:expr;)*) => {$(
        #[inline(always)]
        fn $name<S: Level>($($operand: Self::Unit<S>),*) -> Self::Unit<S> {
            registers!($n, $($operand)* => $result)
        }
    )*};
}

/// Defines functions from some unit to a unit of `Self`.
macro_rules! convert {
    ($($name:ident($($operand:tt: $ty:ty),*) = $result:expr;)*) => {$(
        #[inline(always)]
        fn $name<S: Level>($($operand: $ty),*) -> Self::Unit<S> {
            $result
        }
    )*};
}

pub(super) use convert;

/// Defines operations that no level has an instruction for, one lane at a time.
macro_rules! by_lane {
    ($n:tt, $vector:ident: $($name:ident)*) => {
        define!($n: $($name(a, b) = S::$vector::from_fn(a.token(), |lane| <Self as one::Number>::$name(a[lane], b[lane]));)*);
    };
}

/// What every number has, given its registers and the type of their lanes.
macro_rules! number {
    ($ty:ty, $scalar:ident, 1, $vector:ident, $lane:ty, $from:ident, { $($rest:tt)* }) => {
        impl Lane for $ty {
            type Unit<S: Level> = [S::$vector; 1];

            convert! {
                splat(simd: S, value: Self) = [S::$vector::splat(simd, <$lane>::from(value))];
                select(mask: S::mask32s, a: Self::Unit<S>, b: Self::Unit<S>) = [mask.select(a[0], b[0])];
            }
        }

        impl Number for $ty {
            const SCALAR: Scalar = Scalar::$scalar;

            number!(@shared 1, $from);
            $($rest)*
        }
    };
    ($ty:ty, $scalar:ident, 2, $vector:ident, $from:ident, { $($rest:tt)* }) => {
        impl Lane for $ty {
            type Unit<S: Level> = [S::$vector; 2];

            convert! {
                splat(simd: S, value: Self) = [S::$vector::splat(simd, value); 2];
                select(mask: S::mask32s, a: Self::Unit<S>, b: Self::Unit<S>) = {
                    let masks: [S::mask64s; 2] = mask.widen().into();
                    registers!(2, masks a b => masks.select(a, b))
                };
            }
        }

        impl Number for $ty {
            const SCALAR: Scalar = Scalar::$scalar;

            number!(@shared 2, $from);
            $($rest)*
        }
    };
    (@shared $n:tt, $from:ident) => {
        define!($n: min(a, b) = a.min_precise(b); max(a, b) = a.max_precise(b););
        define!(tests $n: eq(a, b) = a.simd_eq(b); lt(a, b) = a.simd_lt(b); le(a, b) = a.simd_le(b););

        #[inline(always)]
        fn cast<S: Level, U: Number>(a: Self::Unit<S>) -> U::Unit<S> {
            U::$from::<S>(a)
        }
    };
}

/// Added to a whole `f64` of less than 2^51, this leaves its two's complement in the low bits.
const MAGIC: f64 = (3u64 << 51) as f64;

/// The low 32 bits of each number with its fraction dropped.
#[inline(always)]
fn truncate<S: Level>(a: [S::f64s; 2]) -> S::u32s {
    let [low, high] = registers!(2, a => (a.trunc() + MAGIC).to_bits());
    low.narrow(high)
}

/// Integers of at most 32 bits, sign-extended to 64, as floats.
#[inline(always)]
fn exactly<S: Level>(a: [S::u64s; 2]) -> [S::f64s; 2] {
    registers!(2, a => S::f64s::from_bits(a + MAGIC.to_bits()) - MAGIC)
}

/// Integers of up to 32 bits. `$wrap` brings a 32-bit lane back into the type's range.
macro_rules! short_integers {
    ($($ty:ty, $scalar:ident, $vector:ident, $lane:ty, $from:ident, |$x:ident| $wrap:expr;)*) => {$(
        number!($ty, $scalar, 1, $vector, $lane, $from, {
            define! { 1:
                add(a, b) = { let $x = a + b; $wrap };
                sub(a, b) = { let $x = a - b; $wrap };
                mul(a, b) = { let $x = a * b; $wrap };
                abs(a) = { let $x = a.abs(); $wrap };
            }
            convert! {
                // The quotient of two such integers in `f64` never rounds across a whole number.
                div(a: Self::Unit<S>, b: Self::Unit<S>) = {
                    let (a, b) = (<Self as Number>::cast::<S, f64>(a), <Self as Number>::cast::<S, f64>(b));
                    Self::from_u32::<S>([truncate::<S>(registers!(2, a b => a / b))])
                };
                rem(a: Self::Unit<S>, b: Self::Unit<S>) = [a[0] - <Self as Number>::div::<S>(a, b)[0] * b[0]];
                from_i32(a: [S::i32s; 1]) = Self::from_u32::<S>([a[0].bitcast()]);
                from_u32(a: [S::u32s; 1]) = { let $x: S::$vector = a[0].bitcast(); [$wrap] };
                from_i64(a: [S::i64s; 2]) = Self::from_i32::<S>([a[0].narrow(a[1])]);
                from_u64(a: [S::u64s; 2]) = Self::from_u32::<S>([a[0].narrow(a[1])]);
                from_f32(a: [S::f32s; 1]) = if const { size_of::<Self>() == 4 } {
                    [a[0].to_int_precise()]
                } else {
                    [a[0].to_int_precise::<S::i32s>().max(Self::MIN as i32).min(Self::MAX as i32).bitcast()]
                };
                from_f64(a: [S::f64s; 2]) = {
                    let (least, greatest) = (f64::from(Self::MIN), f64::from(Self::MAX));
                    let zero = S::f64s::splat(a[0].token(), 0.0);
                    let bounded = registers!(2, a => a.is_nan().select(zero, a.max(least).min(greatest)));
                    [truncate::<S>(bounded).bitcast()]
                };
            }
        });

        impl Bitwise for $ty {
            define!(1: and(a, b) = a & b; or(a, b) = a | b; xor(a, b) = a ^ b; not(a) = { let $x = !a; $wrap };);
        }

        impl Integer for $ty {
            define!(1: shl(a, b) = { let $x = a << b; $wrap }; shr(a, b) = a >> b;);
        }
    )*};
}
short_integers! {
    i8, I8, i32s, i32, from_i32, |x| (x << 24u32) >> 24u32;
    i16, I16, i32s, i32, from_i32, |x| (x << 16u32) >> 16u32;
    i32, I32, i32s, i32, from_i32, |x| x;
    u8, U8, u32s, u32, from_u32, |x| x & 0xffu32;
    u16, U16, u32s, u32, from_u32, |x| x & 0xffffu32;
    u32, U32, u32s, u32, from_u32, |x| x;
}

macro_rules! long_integers {
    ($($ty:ty, $scalar:ident, $vector:ident, $from:ident;)*) => {$(
        number!($ty, $scalar, 2, $vector, $from, {
            define!(2: add(a, b) = a + b; sub(a, b) = a - b; mul(a, b) = a * b; abs(a) = a.abs(););
            by_lane!(2, $vector: div rem);
            convert! {
                from_i32(a: [S::i32s; 1]) = Self::from_i64::<S>(a[0].widen().into());
                from_u32(a: [S::u32s; 1]) = Self::from_u64::<S>(a[0].widen().into());
                from_f32(a: [S::f32s; 1]) = Self::from_f64::<S>(a[0].widen().into());
                from_i64(a: [S::i64s; 2]) = registers!(2, a => a.bitcast());
                from_u64(a: [S::u64s; 2]) = registers!(2, a => a.bitcast());
                from_f64(a: [S::f64s; 2]) = registers!(2, a => a.to_int_precise());
            }
        });

        impl Bitwise for $ty {
            define!(2: and(a, b) = a & b; or(a, b) = a | b; xor(a, b) = a ^ b; not(a) = !a;);
        }

        impl Integer for $ty {
            define!(2: shl(a, b) = a << b; shr(a, b) = a >> b;);
        }
    )*};
}
long_integers! {
    i64, I64, i64s, from_i64;
    u64, U64, u64s, from_u64;
}

macro_rules! float_arithmetic {
    ($n:tt, $vector:ident) => {
        define!($n: add(a, b) = a + b; sub(a, b) = a - b; mul(a, b) = a * b; div(a, b) = a / b; abs(a) = a.abs(););
        by_lane!($n, $vector: rem);
    };
}

/// 64-bit integers as `f32`s, one lane at a time, since going by way of `f64` would round twice.
macro_rules! rounded_once {
    ($a:ident) => {{
        let half = S::u64s::LEN;
        [S::f32s::from_fn($a[0].token(), |lane| $a[lane / half][lane % half] as f32)]
    }};
}

number!(f32, F32, 1, f32s, f32, from_f32, {
    float_arithmetic!(1, f32s);
    convert! {
        from_i32(a: [S::i32s; 1]) = [a[0].to_float()];
        from_u32(a: [S::u32s; 1]) = [a[0].to_float()];
        from_f32(a: [S::f32s; 1]) = a;
        from_i64(a: [S::i64s; 2]) = rounded_once!(a);
        from_u64(a: [S::u64s; 2]) = rounded_once!(a);
        from_f64(a: [S::f64s; 2]) = [a[0].narrow(a[1])];
    }
});

number!(f64, F64, 2, f64s, from_f64, {
    float_arithmetic!(2, f64s);
    convert! {
        from_i32(a: [S::i32s; 1]) = exactly::<S>(u64::from_i32::<S>(a));
        from_u32(a: [S::u32s; 1]) = exactly::<S>(u64::from_u32::<S>(a));
        from_f32(a: [S::f32s; 1]) = a[0].widen().into();
        from_i64(a: [S::i64s; 2]) = registers!(2, a => a.to_float());
        from_u64(a: [S::u64s; 2]) = registers!(2, a => a.to_float());
        from_f64(a: [S::f64s; 2]) = a;
    }
});

macro_rules! floats {
    ($($ty:ty, $n:tt, $bits:ty;)*) => {$(
        impl Float for $ty {
            define! { $n:
                neg(a) = -a;
                sqrt(a) = a.sqrt();
                floor(a) = a.floor();
                ceil(a) = a.ceil();
                trunc(a) = a.trunc();
                round_ties_even(a) = a.round_ties_even();
                mul_add(a, b, c) = a.mul_add_precise(b, c);
                contracted(a, b, c) = a.mul_add(b, c);
            }
            define!(tests $n: ne(a, b) = !a.simd_eq(b); is_nan(a) = a.is_nan(););
        }

        impl Twin<$bits> for $ty {
            convert!(from_twin(a: <$bits as Lane>::Unit<S>) = registers!($n, a => a.bitcast()););
        }

        impl Twin<$ty> for $bits {
            convert!(from_twin(a: <$ty as Lane>::Unit<S>) = registers!($n, a => a.bitcast()););
        }
    )*};
}
floats! {
    f32, 1, u32;
    f64, 2, u64;
}

impl Lane for bool {
    type Unit<S: Level> = S::mask32s;

    convert! {
        splat(simd: S, value: Self) = S::mask32s::splat(simd, value);
        select(mask: S::mask32s, a: S::mask32s, b: S::mask32s) = mask.select(a, b);
    }
}

impl Bitwise for bool {
    convert! {
        and(a: S::mask32s, b: S::mask32s) = a & b;
        or(a: S::mask32s, b: S::mask32s) = a | b;
        xor(a: S::mask32s, b: S::mask32s) = a ^ b;
        not(a: S::mask32s) = !a;
    }
}
