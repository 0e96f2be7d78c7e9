//! The approximate `.f32` instructions.
//!
//! The specification bounds their error and leaves their bits open. These are within the bounds, but are
//! rounded towards zero, which exposes code that counts on the nearest float.

use std::f64::consts::TAU;

use crate::arithmetic::Function;
use crate::types::Value;

/// The function of the `.f32` instruction `name`, which includes every modifier but the type.
pub(crate) fn function(name: &str) -> Option<Function> {
    match name.strip_suffix(".ftz") {
        Some(name) => flushing::<true>(name),
        None => flushing::<false>(name),
    }
}

fn flushing<const FTZ: bool>(name: &str) -> Option<Function> {
    Some(match name {
        "ex2.approx" => Function::Unary(|a| result::<FTZ>(source::<FTZ>(a).exp2())),
        "lg2.approx" => Function::Unary(|a| result::<FTZ>(source::<FTZ>(a).log2())),
        "sin.approx" => Function::Unary(|a| result::<FTZ>(angle(source::<FTZ>(a)).sin())),
        "cos.approx" => Function::Unary(|a| result::<FTZ>(angle(source::<FTZ>(a)).cos())),
        "sqrt.approx" => Function::Unary(|a| result::<FTZ>(source::<FTZ>(a).sqrt())),
        "div.full" => Function::Binary(|a, b| result::<FTZ>(source::<FTZ>(a) / source::<FTZ>(b))),
        _ => return None,
    })
}

/// Rounds an angle to an `f32` count of turns, so that the error grows with the angle, as it may on a GPU.
fn angle(radians: f64) -> f64 {
    f64::from((radians / TAU) as f32) * TAU
}

fn source<const FTZ: bool>(bits: u64) -> f64 {
    flush::<FTZ>(f32::from_slot(bits)).into()
}

fn result<const FTZ: bool>(exact: f64) -> u64 {
    let nearest = exact as f32;
    let overshoots = nearest.is_finite() && f64::from(nearest).abs() > exact.abs();
    flush::<FTZ>(f32::from_bits(nearest.to_bits() - u32::from(overshoots))).to_slot()
}

fn flush<const FTZ: bool>(value: f32) -> f32 {
    if FTZ && value.is_subnormal() { 0f32.copysign(value) } else { value }
}
