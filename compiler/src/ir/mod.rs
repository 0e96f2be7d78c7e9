//! The intermediate representation: an arena of typed values under structured statements.
//!
//! A value is computed once, by its [`Stmt::Let`], and is visible to the end of the body that holds
//! that statement. Constants need no `Let`. Whatever changes, or leaves a body, goes through a
//! [`Var`]. Nothing faults but a [`Stmt::Check`].

mod atomic;
#[cfg(feature = "generate")]
mod builder;
mod fault;
#[cfg(feature = "generate")]
mod fold;
mod halves;
mod matrix;
mod message;
mod param;
mod precondition;
mod prim;
mod print;
mod queries;
#[cfg(feature = "generate")]
mod rebuild;
mod scalar;
mod spacing;
#[cfg(feature = "generate")]
mod verify;

pub use atomic::Atomic;
#[cfg(feature = "generate")]
pub use builder::Builder;
pub use fault::{Fault, Site};
pub use halves::HalfFormat;
pub use matrix::{MatrixOp, MatrixUnits};
pub use message::{Amount, Message, Piece, Print, Shown, Specifier, Word, log};
pub use param::{Count, Form, Leaf, Param, ParamKind, Purpose};
pub use precondition::Precondition;
pub use prim::Prim;
pub use queries::{breaks_to, contains, walk};
#[cfg(feature = "generate")]
pub use rebuild::{Rebuild, Rewrite};
pub use scalar::{Bound, Const, Scalar};
pub use spacing::Slot;

use nanoserde::{DeBin, SerBin};
use std::ops::Index;

macro_rules! handles {
    ($($(#[$($doc:tt)*])* $name:ident $(=> $field:ident: $item:ty)?;)*) => {$(
        $(#[$($doc)*])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerBin, DeBin)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in its arena.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        $(impl Index<$name> for Function {
            type Output = $item;
            #[inline]
            fn index(&self, handle: $name) -> &$item {
                &self.$field[handle.index()]
            }
        })?
    )*};
}

handles! {
    /// An immutable value.
    Value => values: Definition;
    /// A mutable variable.
    Var => vars: Scalar;
    /// An array.
    ArrayId => arrays: Array;
    /// A parameter.
    ParamId => params: Param;
    /// A place in the source that can fault.
    SiteId => sites: Site;
    /// The name of a loop or block.
    Label;
}

/// A function of one item, or of one thread of a block, with every call inlined.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Function {
    /// Its name in Rust.
    pub name: String,
    /// Its parameters, one for each argument of a launch.
    pub params: Vec<Param>,
    /// If it is a block kernel: the threads in a block. The items of its launch are then the blocks.
    pub threads: Option<Count>,
    /// The variables that hold its result when the body ends.
    pub results: Vec<Var>,
    /// The arena of values.
    pub values: Vec<Definition>,
    /// The type of each variable.
    pub vars: Vec<Scalar>,
    /// Its arrays.
    pub arrays: Vec<Array>,
    /// How many labels there are.
    pub labels: u32,
    /// How much of its budget for writing out loops is spent.
    pub unrolled: u32,
    /// What each check reports.
    pub sites: Vec<Site>,
    /// What it prints. If there is any, the parameter after those of a launch is its [`log`].
    pub prints: Vec<Print>,
    /// The source files that spans refer to.
    pub files: Vec<String>,
    /// The statements.
    pub body: Vec<Stmt>,
}

/// Scalars that are reached by an index. An array of structs is one of these for each field.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Array {
    /// Their type, which is not `bool`.
    pub ty: Scalar,
    /// The lengths whose product is their number.
    pub lengths: Vec<Count>,
    /// If it is a *table*, which is never written: what it holds, each a constant or a known value.
    pub table: Vec<Op>,
    /// Whether a block's threads have one between them.
    pub shared: bool,
}

impl Array {
    /// One that each thread has to itself.
    pub fn new(ty: Scalar, lengths: Vec<Count>) -> Self {
        Self { ty, lengths, table: Vec::new(), shared: false }
    }

    /// A word for it in generated names.
    pub fn kind(&self) -> &'static str {
        match self {
            _ if self.shared => "shared",
            _ if self.table.is_empty() => "array",
            _ => "table",
        }
    }

    /// Whether it is neither a table nor shared.
    pub fn is_private(&self) -> bool {
        self.table.is_empty() && !self.shared
    }
    /// The number of scalars, unless that is generic.
    pub fn cells(&self) -> Option<u64> {
        self.lengths.iter().try_fold(1, |cells, length| match length {
            Count::Fixed(length) => Some(length.saturating_mul(cells)),
            Count::Generic(_) => None,
        })
    }
}

/// A line of source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, SerBin, DeBin)]
pub struct Span {
    /// An index into [`Function::files`].
    pub file: u32,
    /// The line, from 1.
    pub line: u32,
}

/// How a value is computed.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Definition {
    /// The operation.
    pub op: Op,
    /// The value's type.
    pub ty: Scalar,
    /// Where it was written.
    pub span: Span,
}

/// An operation that gives a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Op {
    /// The bits of a constant.
    Const(u64),
    /// What is settled before a launch, though not yet.
    Known(Known),
    /// The scalar at this position in what a function value last gave, or in what a caller passed.
    Passed(ParamId, u32),
    /// The length of a slice.
    Len(ParamId),
    /// A fact about this item's position.
    Thread(Query),
    /// What a place holds now.
    Load(Place),
    /// A primitive and its operands.
    Apply(Prim, Vec<Value>),
    /// An atomic operation on an element or a shared cell. Unlike the others, it has an effect.
    Atomic(Atomic, Place, Vec<Value>),
    /// For a GPU alone: whether any item of the launch has faulted so far, by an atomic read of its fault record.
    Faulted,
    /// For a GPU alone: the result at this position of an operation of the matrix units. All of a block's threads must ask.
    Matrix(MatrixOp, u8, Vec<Value>),
}

impl Op {
    /// The values that this one is computed from.
    pub fn operands(&self) -> Vec<Value> {
        match self {
            Self::Apply(_, operands) | Self::Matrix(.., operands) => operands.clone(),
            Self::Load(place) => place.operands(),
            Self::Atomic(_, place, operands) => [&place.operands()[..], operands].concat(),
            _ => Vec::new(),
        }
    }
}

/// What rustc knows when it compiles the CPU's code, or a back end knows of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Known {
    /// Whether the generic parameter at this position is this number.
    Is(u8, Scalar),
    /// The size of the generic type at this position.
    SizeOf(u8),
    /// The const generic argument at this position.
    Generic(u8),
    /// All zeros, of a generic type.
    Zero,
    /// The scalar at this position among those of the host's constants.
    Host(u32),
    /// Whether the code is for a GPU.
    OnGpu,
    /// Whether it multiplies tiles in this way.
    Has(MatrixUnits),
}

/// A method of `Thread`, or of `Block`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
#[expect(missing_docs, reason = "each variant is the method of its name")]
pub enum Query {
    Index,
    X,
    Y,
    Z,
    Width,
    Height,
    Depth,
    Count,
    /// A thread's number in its block.
    Member,
    /// How many neighbouring threads can shuffle.
    Lanes,
}

impl Query {
    /// Those of `Thread`.
    pub const ALL: [Self; 8] =
        [Self::Index, Self::X, Self::Y, Self::Z, Self::Width, Self::Height, Self::Depth, Self::Count];

    /// The method's name.
    pub fn name(self) -> &'static str {
        ["index", "x", "y", "z", "width", "height", "depth", "count", "member", "lanes"][self as usize]
    }

    /// Whether it asks about the launch, and so is the same for all items.
    pub fn is_extent(self) -> bool {
        matches!(self, Self::Width | Self::Height | Self::Depth | Self::Count)
    }
}

/// Something that can be read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Place {
    /// A variable.
    Var(Var),
    /// A scalar of an array. An earlier check has put the index in bounds.
    Cell(ArrayId, Value),
    /// Part of a by-value argument, or of this item's element. It is written last, and not read back, unless it
    /// [is large](Form::is_large) and the CPU runs one item at a time.
    Argument(ParamId, Part),
    /// Part of an element of a slice. An earlier check has put the index in bounds.
    Element(ParamId, Value, Part),
}

/// One scalar within an argument or an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Part {
    /// Its offset in bytes, a `u32`.
    pub offset: Value,
    /// Its type.
    pub ty: Scalar,
}

impl Place {
    /// The values that say where it is.
    pub fn operands(self) -> Vec<Value> {
        match self {
            Self::Var(_) => Vec::new(),
            Self::Cell(_, index) => vec![index],
            Self::Argument(_, part) => vec![part.offset],
            Self::Element(_, index, part) => vec![index, part.offset],
        }
    }

    /// The parameter that it lies in, and its part of an element there.
    #[inline]
    pub fn in_param(self) -> Option<(ParamId, Part)> {
        match self {
            Self::Argument(param, part) | Self::Element(param, _, part) => Some((param, part)),
            Self::Var(_) | Self::Cell(..) => None,
        }
    }
}

/// One step of a function.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum Stmt {
    /// Computes a value.
    Let(Value),
    /// Writes a value.
    Store(Place, Value),
    /// Ends the item with a fault unless `ok` holds.
    Check {
        /// The condition for going on.
        ok: Value,
        /// What to report.
        site: SiteId,
        /// The number that the report quotes: the index that is out of bounds.
        detail: Value,
        /// The values in the site's message, of any types. On a GPU their words follow the fault record.
        quoted: Vec<Value>,
    },
    /// For the `checked` device alone: reports the site unless the condition holds, and goes on.
    Watch(Value, SiteId),
    /// For a GPU alone: reports a fault, with its detail and then what it quotes, and goes on.
    Report(SiteId, Vec<Value>),
    /// Waits for all the threads of the block, and orders what they wrote before and read after.
    Sync,
    /// For the CPU alone: calls a function value with these scalars. It may fault.
    Call(ParamId, Vec<Value>),
    /// Runs one of two bodies.
    If {
        /// The condition.
        cond: Value,
        /// What runs if it holds.
        then: Vec<Stmt>,
        /// What runs if it does not.
        otherwise: Vec<Stmt>,
    },
    /// Runs a body once. `return` and `continue` are breaks from blocks.
    Block(Label, Vec<Stmt>),
    /// Repeats a body.
    Loop(Label, Vec<Stmt>),
    /// Leaves an enclosing block or loop. Nothing follows it in its body.
    Break(Label),
}

impl Stmt {
    /// The bodies directly inside this statement.
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Stmt>> {
        let bodies = match self {
            Self::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Block(_, body) | Self::Loop(_, body) => [Some(body), None],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }

    /// The same, to be changed.
    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Stmt>> {
        let bodies = match self {
            Self::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Block(_, body) | Self::Loop(_, body) => [Some(body), None],
            _ => [None, None],
        };
        bodies.into_iter().flatten()
    }

    /// The values that the statement itself reads.
    pub fn operands(&self, function: &Function) -> Vec<Value> {
        match *self {
            Self::Let(value) => function[value].op.operands(),
            Self::Store(place, value) => [place.operands(), vec![value]].concat(),
            Self::Watch(value, _) | Self::If { cond: value, .. } => vec![value],
            Self::Call(_, ref values) | Self::Report(_, ref values) => values.clone(),
            Self::Check { ok, detail, ref quoted, .. } => [&[ok, detail], &quoted[..]].concat(),
            Self::Sync | Self::Block(..) | Self::Loop(..) | Self::Break(_) => Vec::new(),
        }
    }
}
