//! The functions under test: a kernel for each precision, and what to compare it with.

use striate::Device;

/// Launches a kernel on `x` and `y`. A function of one argument ignores `y`.
pub type Launch<T> = fn(&Device, &[T], &[T], &mut [T]) -> striate::Result<()>;

/// A math function. One with a single argument ignores the second.
pub struct Function {
    /// The name of its method.
    pub name: &'static str,
    /// Whether it has two arguments.
    pub binary: bool,
    /// The largest error that is promised, in ULP.
    pub bound: f64,
    /// Its `f32` kernel.
    pub single: Launch<f32>,
    /// Its `f64` kernel.
    pub double: Launch<f64>,
    /// Its value to about the last bit of an `f64`, with the standard library's special values.
    pub reference: fn(f64, f64) -> f64,
    /// Gives the value at `-x` from that at a positive `x`, which spares a sweep half of its references.
    pub mirror: Option<fn(f64) -> f64>,
}

/// The mirror of an odd function.
const ODD: Option<fn(f64) -> f64> = Some(|value| -value);
/// The mirror of an even function.
const EVEN: Option<fn(f64) -> f64> = Some(|value| value);
/// The mirror of a function that no negative number is an argument of.
const POSITIVE: Option<fn(f64) -> f64> = Some(|_| f64::NAN);

/// Defines a module with every function's kernel for one type.
macro_rules! kernels {
    ($module:ident, $float:ident, [$($unary:ident)*], [$($binary:ident)*]) => {
        mod $module {
            use striate::kernel;
            $(
                #[kernel]
                pub fn $unary(x: &$float, out: &mut $float) {
                    *out = x.$unary();
                }
            )*
            $(
                #[kernel]
                pub fn $binary(x: &$float, y: &$float, out: &mut $float) {
                    *out = x.$binary(*y);
                }
            )*
        }
    };
}

/// Defines the kernels and [`FUNCTIONS`].
macro_rules! functions {
    (
        unary { $($unary:ident: $bound:literal, $reference:path, $mirror:expr;)* }
        generic { $($generic:ident: $generic_bound:literal, $generic_reference:path, $generic_mirror:expr;)* }
        binary { $($binary:ident)* }
    ) => {
        kernels!(single, f32, [$($unary)*], [$($binary)*]);
        kernels!(double, f64, [$($unary)*], [$($binary)*]);

        $(
            #[striate::kernel]
            fn $generic<T: striate::Float>(x: &T, out: &mut T) {
                *out = x.$generic();
            }
        )*

        /// Every math function.
        pub const FUNCTIONS: &[Function] = &[
            $(Function {
                name: stringify!($unary),
                binary: false,
                bound: $bound,
                single: |device, x, _, out| single::$unary::launch(device, x, out),
                double: |device, x, _, out| double::$unary::launch(device, x, out),
                reference: |x, _| $reference(x),
                mirror: $mirror,
            },)*
            $(Function {
                name: stringify!($generic),
                binary: false,
                bound: $generic_bound,
                single: |device, x, _, out| $generic::launch(device, x, out),
                double: |device, x, _, out| $generic::launch(device, x, out),
                reference: |x, _| $generic_reference(x),
                mirror: $generic_mirror,
            },)*
            $(Function {
                name: stringify!($binary),
                binary: true,
                bound: 4.0,
                single: |device, x, y, out| single::$binary::launch(device, x, y, out),
                double: |device, x, y, out| double::$binary::launch(device, x, y, out),
                reference: f64::$binary,
                mirror: None,
            },)*
        ];
    };
}

functions! {
    unary {
        exp: 2.0, f64::exp, None;
        exp2: 4.0, f64::exp2, None;
        exp_m1: 4.0, f64::exp_m1, None;
        ln: 2.0, f64::ln, POSITIVE;
        ln_1p: 4.0, f64::ln_1p, None;
        log2: 4.0, f64::log2, POSITIVE;
        log10: 4.0, f64::log10, POSITIVE;
        cbrt: 4.0, f64::cbrt, ODD;
        sin: 2.0, f64::sin, ODD;
        cos: 2.0, f64::cos, EVEN;
        tan: 4.0, f64::tan, ODD;
        asin: 4.0, f64::asin, ODD;
        acos: 4.0, f64::acos, None;
        atan: 4.0, f64::atan, ODD;
        sinh: 4.0, f64::sinh, ODD;
        cosh: 4.0, f64::cosh, EVEN;
        tanh: 2.0, f64::tanh, ODD;
        // The standard library's formulas for these three cancel or overflow in places.
        asinh: 4.0, libm::asinh, ODD;
        acosh: 4.0, acosh, POSITIVE;
        atanh: 4.0, libm::atanh, ODD;
    }
    // Only a generic `Float` has these.
    generic {
        erf: 2.0, libm::erf, ODD;
    }
    binary { log powf hypot atan2 }
}

/// libm's `acosh` does not give NaN for every negative argument.
fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}
