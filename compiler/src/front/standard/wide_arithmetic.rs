//! What `emit` calls for the operators and casts of 128-bit integers. An `i128` is passed as the `u128` of the same bits.

fn _wide_add(a: u128, b: u128, _: bool) -> u128 {
    let low = a.low.wrapping_add(b.low);
    u128 { high: a.high.wrapping_add(b.high).wrapping_add((low < a.low) as u64), low }
}

fn _wide_sub(a: u128, b: u128, _: bool) -> u128 {
    u128 { high: a.high.wrapping_sub(b.high).wrapping_sub((a.low < b.low) as u64), low: a.low.wrapping_sub(b.low) }
}

fn _wide_mul(a: u128, b: u128, _: bool) -> u128 {
    let across = a.high.wrapping_mul(b.low).wrapping_add(a.low.wrapping_mul(b.high));
    u128 { high: across.wrapping_add(a.low._high_product(b.low)), low: a.low.wrapping_mul(b.low) }
}

/// The bits that cross between the halves are shifted in two steps, since a count of 64 would be masked.
fn _wide_shl(a: u128, count: u128, _: bool) -> u128 {
    let within = count.low as u32 & 63;
    let low = a.low << within;
    let high = a.high << within | a.low >> 1 >> (63 - within);
    if count.low & 64 == 0 { u128 { high, low } } else { u128 { high: low, low: 0 } }
}

fn _wide_shr(a: u128, count: u128, is_signed: bool) -> u128 {
    let within = count.low as u32 & 63;
    let fill = if is_signed { (a.high as i64 >> 63) as u64 } else { 0 };
    let high = if is_signed { (a.high as i64 >> within) as u64 } else { a.high >> within };
    let low = a.low >> within | a.high << 1 << (63 - within);
    if count.low & 64 == 0 { u128 { high, low } } else { u128 { high: fill, low: high } }
}

fn _wide_div(a: u128, b: u128, is_signed: bool) -> u128 {
    let (quotient, _) = _divide_magnitudes(a, b, is_signed);
    _negated_if(_is_negative(a, is_signed) != _is_negative(b, is_signed), quotient)
}

fn _wide_rem(a: u128, b: u128, is_signed: bool) -> u128 {
    let (_, rest) = _divide_magnitudes(a, b, is_signed);
    _negated_if(_is_negative(a, is_signed), rest)
}

/// The bits below the top 64 can only break a tie, so one bit stands for them all.
fn _wide_to_float<F: Float>(a: u128, is_signed: bool) -> F {
    let magnitude = _negated_if(_is_negative(a, is_signed), a);
    let excess = 64 - magnitude.high.leading_zeros();
    let top = _wide_shr(magnitude, u128 { high: 0, low: excess as u64 }, false).low;
    let is_inexact = excess > 0 && magnitude.low.wrapping_shl(64 - excess) != 0;
    let scale = ((1u64 << (excess / 2)) as F) * ((1u64 << (excess - excess / 2)) as F);
    let float = ((top | is_inexact as u64) as F) * scale;
    if _is_negative(a, is_signed) { -float } else { float }
}

/// Each step is exact, or saturates as Rust's cast does.
fn _wide_from_float<F: Float>(x: F, is_signed: bool) -> u128 {
    let up = (1u64 << 32) as F;
    let down = 2.3283064365386963e-10f32 as F;
    let is_negative = is_signed && x < F::ZERO;
    let positive = if is_negative { -x } else { x };
    let scaled = positive * down * down;
    let high = scaled as u64;
    if is_signed && high >> 63 == 1 {
        return if is_negative { u128 { high: 1 << 63, low: 0 } } else { u128 { high: !0 >> 1, low: !0 } };
    }
    let low = if high == !0 { !0 } else { (positive - (high as F) * up * up) as u64 };
    _negated_if(is_negative, u128 { high, low })
}

fn _is_negative(a: u128, is_signed: bool) -> bool {
    is_signed && a.high >> 63 == 1
}

fn _negated_if(negates: bool, a: u128) -> u128 {
    if negates { _wide_sub(u128 { high: 0, low: 0 }, a, false) } else { a }
}

/// The quotient and the remainder. Past 64 bits it takes a step for each bit of the quotient.
fn _divide_magnitudes(a: u128, b: u128, is_signed: bool) -> (u128, u128) {
    assert!(b.high | b.low != 0, "attempt to divide by zero");
    assert!(!(is_signed && a.high == 1 << 63 && a.low == 0 && b.high & b.low == !0), "attempt to divide with overflow");
    let mut rest = _negated_if(_is_negative(a, is_signed), a);
    let divisor = _negated_if(_is_negative(b, is_signed), b);
    if rest.high | divisor.high == 0 {
        return (u128 { high: 0, low: rest.low / divisor.low }, u128 { high: 0, low: rest.low % divisor.low });
    }
    let zeros = |x: u128| if x.high == 0 { 64 + x.low.leading_zeros() } else { x.high.leading_zeros() };
    let gap = zeros(divisor).saturating_sub(zeros(rest));
    let mut step = _wide_shl(divisor, u128 { high: 0, low: gap as u64 }, false);
    let mut quotient = u128 { high: 0, low: 0 };
    for _ in 0..gap + 1 {
        let goes_in = rest >= step;
        rest = if goes_in { _wide_sub(rest, step, false) } else { rest };
        quotient = u128 { high: quotient.high << 1 | quotient.low >> 63, low: quotient.low << 1 | goes_in as u64 };
        step = u128 { high: step.high >> 1, low: step.low >> 1 | step.high << 63 };
    }
    (quotient, rest)
}
