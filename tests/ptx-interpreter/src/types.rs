//! PTX's fundamental types, and how their values sit in a 64-bit slot.

use std::fmt;

/// The type of a register, a parameter or an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Pred,
    B8,
    B16,
    B32,
    B64,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F32,
    F64,
}

/// A type without its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
}

impl Type {
    /// The type with this name, which is given without its dot.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "pred" => Self::Pred,
            "b8" => Self::B8,
            "b16" => Self::B16,
            "b32" => Self::B32,
            "b64" => Self::B64,
            "u8" => Self::U8,
            "u16" => Self::U16,
            "u32" => Self::U32,
            "u64" => Self::U64,
            "s8" => Self::S8,
            "s16" => Self::S16,
            "s32" => Self::S32,
            "s64" => Self::S64,
            "f32" => Self::F32,
            "f64" => Self::F64,
            _ => return None,
        })
    }

    #[inline]
    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::Pred => Kind::Predicate,
            Self::B8 | Self::B16 | Self::B32 | Self::B64 => Kind::Bits,
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Kind::Unsigned,
            Self::S8 | Self::S16 | Self::S32 | Self::S64 => Kind::Signed,
            Self::F32 | Self::F64 => Kind::Float,
        }
    }

    #[inline]
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Pred => 1,
            Self::B8 | Self::U8 | Self::S8 => 8,
            Self::B16 | Self::U16 | Self::S16 => 16,
            Self::B32 | Self::U32 | Self::S32 | Self::F32 => 32,
            Self::B64 | Self::U64 | Self::S64 | Self::F64 => 64,
        }
    }

    #[inline]
    pub(crate) fn bytes(self) -> usize {
        self.bits() as usize / 8
    }

    /// Clears the bits beyond this type's width.
    #[inline]
    pub(crate) fn truncate(self, value: u64) -> u64 {
        value & (u64::MAX >> (64 - self.bits()))
    }

    /// Widens a value of this type to 64 bits: with its sign if the type is signed, else with zeros.
    #[inline]
    pub(crate) fn extend(self, value: u64) -> u64 {
        let spare = 64 - self.bits();
        match self.kind() {
            Kind::Signed => ((value << spare) as i64 >> spare) as u64,
            _ => self.truncate(value),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, ".{}", format!("{self:?}").to_lowercase())
    }
}

/// A Rust number that stands for a PTX one. In a slot, the bits beyond its width are zero.
pub(crate) trait Value {
    fn from_slot(bits: u64) -> Self;
    fn to_slot(self) -> u64;
}

macro_rules! integer_values {
    ($($integer:ty: $unsigned:ty),*) => {$(
        impl Value for $integer {
            #[inline]
            fn from_slot(bits: u64) -> Self {
                bits as Self
            }

            #[inline]
            fn to_slot(self) -> u64 {
                self as $unsigned as u64
            }
        }
    )*};
}

integer_values!(i32: u32, u32: u32, i64: u64, u64: u64);

impl Value for f32 {
    #[inline]
    fn from_slot(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    /// Single-precision instructions keep neither the sign nor the payload of a NaN.
    #[inline]
    fn to_slot(self) -> u64 {
        if self.is_nan() { 0x7fff_ffff } else { self.to_bits().into() }
    }
}

impl Value for f64 {
    #[inline]
    fn from_slot(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    #[inline]
    fn to_slot(self) -> u64 {
        self.to_bits()
    }
}
