//! The types of IR values, and constants of those types.

use nanoserde::{DeBin, SerBin};
use std::fmt;

/// The type of one IR value. The front end splits tuples into these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
#[expect(missing_docs, reason = "each variant is the Rust type of its name")]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    /// Has the host's 64-bit meaning until [`crate::passes`] narrows it to `U32`.
    Usize,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    /// Every scalar type.
    pub const ALL: [Self; 12] = [Bool, I8, I16, I32, I64, U8, U16, U32, U64, Usize, F32, F64];

    /// The type's name in Rust.
    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            I8 => "i8",
            I16 => "i16",
            I32 => "i32",
            I64 => "i64",
            U8 => "u8",
            U16 => "u16",
            U32 => "u32",
            U64 => "u64",
            Usize => "usize",
            F32 => "f32",
            F64 => "f64",
        }
    }

    /// The type that Rust calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|ty| ty.name() == name)
    }

    /// The width of a value.
    pub fn bits(self) -> u32 {
        match self {
            Bool => 1,
            I8 | U8 => 8,
            I16 | U16 => 16,
            I32 | U32 | F32 => 32,
            I64 | U64 | Usize | F64 => 64,
        }
    }

    /// The size in memory.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// Whether this is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    /// Whether this is an integer type.
    pub fn is_integer(self) -> bool {
        self != Bool && !self.is_float()
    }

    /// Whether this is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    /// Whether this is an unsigned integer type.
    pub fn is_unsigned(self) -> bool {
        self.is_integer() && !self.is_signed()
    }

    /// Whether a buffer can hold this type.
    pub fn is_element(self) -> bool {
        !matches!(self, Bool | Usize)
    }

    /// The integer type of the same width and the given sign.
    pub fn with_sign(self, signed: bool) -> Self {
        if self == Usize && !signed {
            return self;
        }
        let [unsigned_type, signed_type] = match self.bits() {
            64 => [U64, I64],
            32 => [U32, I32],
            16 => [U16, I16],
            _ => [U8, I8],
        };
        if signed { signed_type } else { unsigned_type }
    }

    /// The type of the GPU register that holds this one.
    pub fn promoted(self) -> Self {
        match self {
            I8 | I16 => I32,
            U8 | U16 => U32,
            other => other,
        }
    }

    /// The least value of an integer type.
    pub fn min(self) -> i128 {
        if self.is_signed() { -1 << (self.bits() - 1) } else { 0 }
    }

    /// The greatest value of an integer type.
    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits()) - 1
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A value known at compile time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Const {
    /// Its type.
    pub ty: Scalar,
    /// Its bits; those above the type's width are zero.
    pub bits: u64,
}

impl Const {
    /// `value as ty`, wrapping.
    pub fn from_int(ty: Scalar, value: i128) -> Self {
        let bits = match ty {
            F32 => (value as f32).to_bits().into(),
            F64 => (value as f64).to_bits(),
            _ => value as u64 & (u64::MAX >> (64 - ty.bits())),
        };
        Self { ty, bits }
    }

    /// `value as ty`, saturating.
    pub fn from_float(ty: Scalar, value: f64) -> Self {
        match ty {
            F32 => Self { ty, bits: (value as f32).to_bits().into() },
            F64 => Self { ty, bits: value.to_bits() },
            _ => Self::from_int(ty, (value as i128).clamp(ty.min(), ty.max())),
        }
    }

    /// The value of an integer or `bool`.
    pub fn int(self) -> i128 {
        let value = i128::from(self.bits);
        if value > self.ty.max() { value - (1 << self.ty.bits()) } else { value }
    }

    /// The value of a float.
    pub fn float(self) -> f64 {
        if self.ty == F32 { f32::from_bits(self.bits as u32).into() } else { f64::from_bits(self.bits) }
    }
}

impl From<bool> for Const {
    fn from(value: bool) -> Self {
        Self { ty: Bool, bits: value.into() }
    }
}

impl fmt::Display for Const {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            Bool => write!(f, "{}", self.bits != 0),
            F32 => write!(f, "{:?}f32", self.float() as f32),
            F64 => write!(f, "{:?}f64", self.float()),
            ty => write!(f, "{}{ty}", self.int()),
        }
    }
}
