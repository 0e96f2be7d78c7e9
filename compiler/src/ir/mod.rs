//! The intermediate representation: an arena of typed values under structured statements.
//!
//! A value is computed once, by its [`Stmt::Let`], and is visible to the end of the body that holds
//! that statement. Constants need no `Let`. Whatever changes, or leaves a body, goes through a
//! [`Var`]. Nothing faults but a [`Stmt::Check`].

mod builder;
mod fold;
mod prim;
mod print;
mod rebuild;
mod scalar;
mod verify;

pub use builder::Builder;
pub use prim::Prim;
pub use rebuild::{Rebuild, Rewrite};
pub use scalar::{Const, Scalar};

use nanoserde::{DeBin, SerBin};
use std::ops::Index;

macro_rules! handles {
    ($($(#[$($doc:tt)*])* $name:ident $(=> $field:ident: $item:ty)?;)*) => {$(
        $(#[$($doc)*])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerBin, DeBin)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in its arena.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        $(impl Index<$name> for Function {
            type Output = $item;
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
    /// A parameter.
    ParamId => params: Param;
    /// A place in the source that can fault.
    SiteId => sites: Site;
    /// The name of a loop or block.
    Label;
}

/// A function of one item, with every call inlined.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Function {
    /// Its name in Rust.
    pub name: String,
    /// Its parameters, with tuples split into their fields.
    pub params: Vec<Param>,
    /// The variables that hold its result when the body ends.
    pub results: Vec<Var>,
    /// The arena of values.
    pub values: Vec<Definition>,
    /// The type of each variable.
    pub vars: Vec<Scalar>,
    /// How many labels there are.
    pub labels: u32,
    /// What each check reports.
    pub sites: Vec<Site>,
    /// The source files that spans refer to.
    pub files: Vec<String>,
    /// The statements.
    pub body: Vec<Stmt>,
}

/// One scalar parameter, or one buffer.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Param {
    /// Its name in Rust, with field numbers if it is part of a tuple.
    pub name: String,
    /// How it is passed.
    pub kind: ParamKind,
    /// Its type, or that of its elements.
    pub ty: Scalar,
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum ParamKind {
    /// `T`: one value for all items.
    Value,
    /// `&T`: this item's element of an input.
    Item,
    /// `&mut T`: this item's element of an output.
    ItemMut,
    /// `&[T]`: a whole input.
    Slice,
    /// `&mut [T]`: a whole output.
    SliceMut,
}

impl ParamKind {
    /// Whether each item has its own element.
    #[inline]
    pub fn is_item(self) -> bool {
        matches!(self, Self::Item | Self::ItemMut)
    }

    /// Whether every item sees the whole buffer.
    #[inline]
    pub fn is_slice(self) -> bool {
        matches!(self, Self::Slice | Self::SliceMut)
    }

    /// Whether the kernel may write to it.
    #[inline]
    pub fn is_output(self) -> bool {
        matches!(self, Self::ItemMut | Self::SliceMut)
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
    /// A by-value argument, or what this item's element held when the function began.
    Param(ParamId),
    /// The length of a slice.
    Len(ParamId),
    /// A fact about this item's position.
    Thread(Query),
    /// What a place holds now.
    Load(Place),
    /// A primitive and its operands.
    Apply(Prim, Vec<Value>),
}

impl Op {
    /// The values that this one is computed from.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Apply(_, operands) => operands,
            Self::Load(Place::Element(_, index)) => std::slice::from_ref(index),
            _ => &[],
        }
    }
}

/// A method of `Thread`.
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
}

impl Query {
    /// Every query.
    pub const ALL: [Self; 8] =
        [Self::Index, Self::X, Self::Y, Self::Z, Self::Width, Self::Height, Self::Depth, Self::Count];

    /// The method's name.
    pub fn name(self) -> &'static str {
        ["index", "x", "y", "z", "width", "height", "depth", "count"][self as usize]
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
    /// The target of a `&mut T` parameter.
    Item(ParamId),
    /// An element of a slice. An earlier check has put the index in bounds.
    Element(ParamId, Value),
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
    },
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
            Self::Let(value) => function[value].op.operands().to_vec(),
            Self::Store(Place::Element(_, index), value) => vec![index, value],
            Self::Store(_, value) | Self::If { cond: value, .. } => vec![value],
            Self::Check { ok, detail, .. } => vec![ok, detail],
            Self::Block(..) | Self::Loop(..) | Self::Break(_) => Vec::new(),
        }
    }
}

/// Calls `visit` on every statement of `body` at any depth, in source order.
pub fn walk<'a>(body: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in body {
        visit(stmt);
        stmt.bodies().for_each(|inner| walk(inner, visit));
    }
}

/// Whether any statement of `body`, at any depth, passes the test.
pub fn contains(body: &[Stmt], test: &impl Fn(&Stmt) -> bool) -> bool {
    body.iter().any(|stmt| test(stmt) || stmt.bodies().any(|inner| contains(inner, test)))
}

/// Whether `body` has a break to `label`.
pub fn breaks_to(body: &[Stmt], label: Label) -> bool {
    contains(body, &|stmt| matches!(stmt, Stmt::Break(to) if *to == label))
}

/// A place in the source that can fault.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Site {
    /// What goes wrong there.
    pub fault: Fault,
    /// Where it is.
    pub span: Span,
}

/// Why an item cannot go on.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum Fault {
    /// An index is past the end of this slice.
    OutOfBounds(ParamId),
    /// An integer was divided by zero.
    ZeroDivisor,
    /// `MIN` was divided by -1.
    DivisionOverflow,
    /// A `usize` needs more than 32 bits.
    WideUsize,
    /// An assertion failed or a panic was reached, with this message.
    Panic(String),
}

impl Fault {
    /// What happened, with `{index}` and `{length}` standing for those numbers.
    pub fn describe(&self, function: &Function) -> String {
        match self {
            Self::OutOfBounds(slice) => {
                format!(
                    "index {{index}} is out of bounds for `{}` (length {{length}})",
                    function[*slice].name
                )
            }
            Self::Panic(message) => message.clone(),
            Self::ZeroDivisor => "division by zero".into(),
            Self::DivisionOverflow => "the division `MIN / -1` overflows".into(),
            Self::WideUsize => "a `usize` overflows the 32 bits that it has in a kernel".into(),
        }
    }
}

impl Function {
    /// The value as a constant, if it is one.
    pub fn constant(&self, value: Value) -> Option<Const> {
        match self[value] {
            Definition { op: Op::Const(bits), ty, .. } => Some(Const { ty, bits }),
            _ => None,
        }
    }

    /// The primitive and operands that give the value, if it comes from one.
    pub fn applied(&self, value: Value) -> Option<(Prim, &[Value])> {
        match &self[value].op {
            Op::Apply(prim, operands) => Some((*prim, operands)),
            _ => None,
        }
    }

    /// The parameters, each with its handle.
    pub fn params(&self) -> impl Iterator<Item = (ParamId, &Param)> {
        (0..).map(ParamId).zip(&self.params)
    }

    /// The type of what a place holds.
    pub fn place_type(&self, place: Place) -> Scalar {
        match place {
            Place::Var(var) => self[var],
            Place::Item(param) | Place::Element(param, _) => self[param].ty,
        }
    }

    /// Whether the body computes a value by an operation that passes the test.
    pub fn computes(&self, test: impl Fn(&Op) -> bool) -> bool {
        contains(&self.body, &|stmt| matches!(stmt, Stmt::Let(value) if test(&self[*value].op)))
    }

    /// Whether control can reach the end of `body`.
    pub fn falls_through(&self, body: &[Stmt]) -> bool {
        body.last().is_none_or(|stmt| match stmt {
            Stmt::Let(_) | Stmt::Store(..) => true,
            Stmt::Check { ok, .. } => self.constant(*ok) != Some(false.into()),
            Stmt::If { then, otherwise, .. } => self.falls_through(then) || self.falls_through(otherwise),
            Stmt::Block(label, body) => self.falls_through(body) || breaks_to(body, *label),
            Stmt::Loop(label, body) => breaks_to(body, *label),
            Stmt::Break(_) => false,
        })
    }

    /// Whether computing the value where the source does not is safe and cheap.
    pub fn can_speculate(&self, value: Value) -> bool {
        match &self[value].op {
            Op::Load(place) => !matches!(place, Place::Element(..)),
            Op::Apply(Prim::Div | Prim::Rem, operands) => {
                self.constant(operands[1]).is_some_and(|by| by.ty.is_integer() && by.int() > 0)
            }
            Op::Apply(Prim::Sqrt, _) => false,
            _ => true,
        }
    }
}
