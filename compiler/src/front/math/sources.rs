//! Reads and checks the math library.

use crate::front::Library;
use crate::front::check::Unit;
use crate::ir::Scalar;
use nanoserde::{DeBin, SerBin};
use std::sync::OnceLock;

macro_rules! sources {
    ($folder:literal: $($file:ident)*) => { &[$(include_str!(concat!($folder, "/", stringify!($file), ".rs"))),*] };
}

const SINGLE: &[&str] = sources!("single":
    arithmetic error_function exponential fast hyperbolic inverse_trigonometric logarithm power reduction roots trigonometric);
const DOUBLE: &[&str] = sources!("double":
    arithmetic error_function exponential hyperbolic inverse_trigonometric logarithm power reduction roots trigonometric);

/// How many numbers a method of the floats takes, if the library has it.
pub fn arity(name: &str) -> Option<usize> {
    match name {
        "exp" | "exp2" | "exp_m1" | "ln" | "ln_1p" | "log2" | "log10" | "cbrt" | "sin" | "cos" | "tan"
        | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" | "erf" => {
            Some(1)
        }
        "log" | "powf" | "hypot" | "atan2" => Some(2),
        _ => None,
    }
}

/// The functions of `f32` or `f64`. They are checked once, and kept as bytes, which hold no token.
pub fn library(ty: Scalar) -> Library {
    static CHECKED: [OnceLock<Vec<u8>>; 2] = [OnceLock::new(), OnceLock::new()];
    let (checked, sources) = if ty == Scalar::F32 { (&CHECKED[0], SINGLE) } else { (&CHECKED[1], DOUBLE) };
    let bytes = checked.get_or_init(|| {
        let parse = |source: &&str| syn::parse_file(source).expect("the math library parses").items;
        let items: Vec<syn::Item> = sources.iter().flat_map(parse).collect();
        Unit::built_in(super::namespace(ty), &items).serialize_bin()
    });
    Library::deserialize_bin(bytes).expect("these bytes were just written")
}
