//! The conversions of `cvt`, and the rounding that each must name.

use crate::types::{Kind, Type, Value};

/// A conversion between two types, into a register that may be wider than the result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conversion {
    method: Method,
    to: Type,
    from: Type,
    register: Type,
}

#[derive(Clone, Copy, Debug)]
enum Method {
    /// Extends as the source type says, or drops the high bits.
    Resize,
    IntegerToFloat,
    FloatToInteger(Rounding),
    FloatToFloat(Option<Rounding>),
}

/// A direction in which to round to a whole number.
#[derive(Clone, Copy, Debug)]
enum Rounding {
    NearestEven,
    Zero,
    Down,
    Up,
}

impl Conversion {
    /// The conversion `cvt.modifier.to.from`.
    pub(crate) fn new(
        modifier: Option<&str>,
        to: Type,
        from: Type,
        register: Type,
    ) -> Result<Self, &'static str> {
        use Kind::{Bits, Float, Predicate, Signed, Unsigned};
        let method = match (to.kind(), from.kind(), modifier, modifier.and_then(Rounding::named)) {
            (Predicate | Bits, ..) | (_, Predicate | Bits, ..) => {
                return Err("only numbers can be converted");
            }
            (Signed | Unsigned, Signed | Unsigned, None, _) => Method::Resize,
            (Signed | Unsigned, Float, _, Some(rounding)) => Method::FloatToInteger(rounding),
            (Float, Signed | Unsigned, Some("rn"), _) => Method::IntegerToFloat,
            (Float, Float, Some("rn"), _) if to.bits() < from.bits() => Method::FloatToFloat(None),
            (Float, Float, None, _) if to.bits() >= from.bits() => Method::FloatToFloat(None),
            (Float, Float, _, rounding @ Some(_)) if to == from => Method::FloatToFloat(rounding),
            (_, _, None, _) => return Err("these types need a rounding modifier"),
            (_, _, Some(_), _) => return Err("the modifier is unknown, or not allowed with these types"),
        };
        Ok(Self { method, to, from, register })
    }

    /// What a load does to a `ty` on its way into a register.
    pub(crate) fn widening(ty: Type, register: Type) -> Self {
        Self { method: Method::Resize, to: ty, from: ty, register }
    }

    #[inline]
    pub(crate) fn apply(self, bits: u64) -> u64 {
        let result = match self.method {
            Method::Resize => self.from.extend(bits),
            Method::IntegerToFloat => self.integer_to_float(self.from.extend(bits)),
            Method::FloatToInteger(rounding) => self.saturate(rounding.apply(self.float(bits))),
            Method::FloatToFloat(rounding) => {
                let value = self.float(bits);
                let value = rounding.map_or(value, |rounding| rounding.apply(value));
                if self.to == Type::F32 { (value as f32).to_slot() } else { value.to_slot() }
            }
        };
        self.register.truncate(self.to.extend(result))
    }

    /// A float source, which an `f64` holds exactly.
    fn float(self, bits: u64) -> f64 {
        if self.from == Type::F32 { f32::from_slot(bits).into() } else { f64::from_slot(bits) }
    }

    /// Goes straight to the result's type, since a detour through `f64` would round twice.
    fn integer_to_float(self, value: u64) -> u64 {
        match (self.to, self.from.kind()) {
            (Type::F32, Kind::Signed) => (value as i64 as f32).to_slot(),
            (Type::F32, _) => (value as f32).to_slot(),
            (_, Kind::Signed) => (value as i64 as f64).to_slot(),
            (_, _) => (value as f64).to_slot(),
        }
    }

    fn saturate(self, whole: f64) -> u64 {
        let spare = 64 - self.to.bits();
        if whole.is_nan() {
            let gives_top_bit = self.from.bits() == 64 || self.to.bits() == 64;
            u64::from(gives_top_bit) << (self.to.bits() - 1)
        } else if self.to.kind() == Kind::Signed {
            (whole as i64).clamp(i64::MIN >> spare, i64::MAX >> spare) as u64
        } else {
            (whole as u64).min(u64::MAX >> spare)
        }
    }
}

impl Rounding {
    fn named(modifier: &str) -> Option<Self> {
        match modifier {
            "rni" => Some(Self::NearestEven),
            "rzi" => Some(Self::Zero),
            "rmi" => Some(Self::Down),
            "rpi" => Some(Self::Up),
            _ => None,
        }
    }

    fn apply(self, value: f64) -> f64 {
        match self {
            Self::NearestEven => value.round_ties_even(),
            Self::Zero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }
}
