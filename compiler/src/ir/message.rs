//! Text with values in it. A device gives only the values, as 32-bit words, and the host writes the text.

use super::Scalar;
use nanoserde::{DeBin, SerBin};

/// The words at the start of a *log*: the slice of `u32`s, zeroed here, to which a kernel prints.
///
/// An entry follows for each print that fitted: the number of its [`Print`], that of the item, and the words given.
pub mod log {
    /// How many words have been asked for.
    pub const CURSOR: usize = 0;
    /// Where the last entry ends.
    pub const END: usize = 1;
    /// How many prints did not fit: the low word, and then the high one.
    pub const DROPPED: usize = 2;
    /// Where the first entry starts.
    pub const HEADER: usize = 4;
}

/// One `print!`, or the like.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Print {
    /// Whether it goes to stderr.
    pub is_error: bool,
    /// What it writes.
    pub message: Message,
}

/// A format string, and the types of its arguments.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Message {
    /// Its parts, in order.
    pub pieces: Vec<Piece>,
    /// The words that those read, in order.
    pub words: Vec<Word>,
}

/// Where a word of a message comes from.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Word {
    /// It is this constant.
    Fixed(u32),
    /// It is at this position among those that the device gives.
    Given(u32),
}

/// Part of a message.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum Piece {
    /// Text, which is written as it is.
    Text(String),
    /// A value. It reads a `usize` for each amount that is an argument, and then the value's own words.
    Value(Specifier, Shown),
}

/// What follows the colon in a placeholder.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Specifier {
    /// The character to pad with, unless that is a space.
    pub fill: Option<String>,
    /// How many halves of the padding go before the value, if that is said.
    pub halves_before: Option<u8>,
    /// `+`.
    pub sign: bool,
    /// `#`.
    pub alternate: bool,
    /// `0`.
    pub zeros: bool,
    /// The least number of characters.
    pub width: Option<Amount>,
    /// What follows the dot.
    pub precision: Option<Amount>,
    /// The letter for a notation, such as `x` or `e`.
    pub notation: Option<u8>,
    /// `?`.
    pub debug: bool,
}

/// A width or a precision.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Amount {
    /// This number.
    Fixed(u16),
    /// The value of the argument at this position.
    Argument(usize),
}

/// A type, as it is shown.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum Shown {
    /// A number or a `bool`: one word, or the low and the high one of 64 bits or of a `usize`.
    /// A generic number has three: the position of its type in [`Scalar::ALL`], and its bits.
    Scalar(Scalar),
    /// An `i128` if that is true, and else a `u128`: its high half, and then its low one.
    Wide(bool),
    /// A `char`.
    Char,
    /// An array of so many.
    Array(Box<Shown>, u32),
    /// A struct's name and its fields. A tuple has no name, and its fields are numbered.
    Record(String, Vec<(String, Shown)>),
    /// A tag, and then the fields of all these variants, each of which is a record with its tag.
    Enum(Vec<(u32, Shown)>),
}

impl Message {
    /// How many words the device gives.
    pub fn given(&self) -> usize {
        let end = |word: &Word| if let Word::Given(position) = word { *position as usize + 1 } else { 0 };
        self.words.iter().map(end).max().unwrap_or(0)
    }

    /// The bytes that the macro embeds.
    pub fn encode(&self) -> Vec<u8> {
        self.serialize_bin()
    }

    /// Reads those, unless there are none.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        Self::deserialize_bin(bytes).ok()
    }
}

impl Print {
    /// The bytes that the macro embeds for a kernel's prints. If it has none, there are none.
    pub fn encode(all: &[Self]) -> Vec<u8> {
        if all.is_empty() { Vec::new() } else { all.to_vec().serialize_bin() }
    }

    /// Reads those.
    pub fn decode(bytes: &[u8]) -> Vec<Self> {
        DeBin::deserialize_bin(bytes).unwrap_or_default()
    }
}
