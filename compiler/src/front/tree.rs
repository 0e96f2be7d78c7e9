//! The typed tree: a function with names resolved, and with `while`, `match`, `continue`, `return`,
//! the methods of `Option` and automatic dereferencing spelled out.

use super::infer::Inference;
use super::intrinsics::Intrinsic;
use super::operators::Operator;
use super::{Signature, Ty};
use crate::ir::{Const, Prim, Query, Scalar};
use proc_macro2::Span;

pub(super) struct Tree {
    pub name: String,
    pub signature: Signature,
    /// Each parameter's name for messages, and its pattern.
    pub params: Vec<(String, Pattern)>,
    pub body: Expr,
    pub locals: Vec<Local>,
    pub closures: Vec<Closure>,
    pub inference: Inference,
}

pub(super) struct Closure {
    pub params: Vec<(Pattern, Ty)>,
    /// The variables that hold what it took by `move`.
    pub copies: Vec<LocalId>,
    pub body: Expr,
}

pub(super) struct Local {
    pub ty: Ty,
    pub mutable: bool,
    pub span: Span,
}

/// An index into [`Tree::locals`].
#[derive(Clone, Copy)]
pub(super) struct LocalId(pub usize);

/// Something that `break` can leave.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Target(pub usize);

pub(super) struct Expr {
    pub kind: Kind,
    pub ty: Ty,
    /// One token that stands for the expression.
    pub span: Span,
}

pub(super) enum Kind {
    Integer(i128),
    /// The digits, since rounding them depends on the type.
    Float(String),
    Const(Const),
    Local(LocalId),
    Tuple(Vec<Expr>),
    Field(Box<Expr>, usize),
    Index(Box<Expr>, Box<Expr>),
    Deref(Box<Expr>),
    Borrow(Box<Expr>),
    Unary(Prim, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>),
    Assign(Assignee, Box<Expr>),
    /// `place op= value`. Rust evaluates the value first, unless it is a reference.
    Update {
        operator: Operator,
        place: Box<Expr>,
        value: Box<Expr>,
        value_first: bool,
    },
    /// With the type that it is a method of.
    Intrinsic(&'static Intrinsic, Ty, Vec<Expr>),
    Len(Box<Expr>),
    Thread(Query, Box<Expr>),
    /// With the callee's position among the imports.
    Call(usize, Vec<Expr>),
    /// The closure that the expression's type names.
    Closure,
    Invoke(Box<Expr>, Vec<Expr>),
    /// `Some` of a value, or `None`.
    Option(Option<Box<Expr>>),
    /// An iterator, from the iterator or other values that it is made of.
    Iterator(Adapter, Vec<Expr>),
    Panic(String),
    Let(Pattern, Option<Box<Expr>>),
    /// `let pattern = value else { otherwise }`.
    Require(Pattern, Box<Expr>, Box<Expr>),
    /// Statements, and perhaps a final expression that gives the value.
    Block(Vec<Expr>, Option<Box<Expr>>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// An expression that can be left early.
    Labelled(Target, Box<Expr>),
    Loop(Target, Box<Expr>),
    For(Box<ForLoop>),
    Break(Target, Box<Expr>),
}

pub(super) struct ForLoop {
    pub target: Target,
    pub pattern: Pattern,
    pub source: Expr,
    pub body: Expr,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Adapter {
    Range { inclusive: bool },
    Elements { mutable: bool },
    Copied,
    Rev,
    Enumerate,
    StepBy,
    Skip,
    Take,
    Zip,
    Map,
    Filter,
}

pub(super) enum Pattern {
    Wild,
    /// A literal or a range: the value must stand in each relation to its constant.
    Compare(Vec<(Operator, Expr)>),
    Either(Vec<Pattern>),
    /// `name @ pattern`.
    Both(Box<Pattern>, Box<Pattern>),
    Some(Box<Pattern>),
    None,
    Bind(LocalId, Binding),
    Tuple(Vec<Pattern>),
    /// Looks through a `&mut`. A shared reference is held as its target, and needs no such step.
    ThroughMut(Box<Pattern>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binding {
    Move,
    Ref,
    Mut,
    /// Another name for the same place, which is not read.
    Alias,
}

pub(super) enum Assignee {
    Wild,
    Place(Box<Expr>),
    Tuple(Vec<Assignee>),
}

impl Expr {
    pub fn unit(span: Span) -> Self {
        Self { kind: Kind::Tuple(Vec::new()), ty: Ty::UNIT, span }
    }

    pub fn constant(constant: Const, span: Span) -> Self {
        Self { kind: Kind::Const(constant), ty: Ty::Scalar(constant.ty), span }
    }

    pub fn none(payload: Ty, span: Span) -> Self {
        Self { kind: Kind::Option(None), ty: Ty::Option(Box::new(payload)), span }
    }

    pub fn some(self) -> Self {
        Self {
            ty: Ty::Option(Box::new(self.ty.clone())),
            span: self.span,
            kind: Kind::Option(Some(Box::new(self))),
        }
    }

    pub fn len(self) -> Self {
        Self { ty: Ty::Scalar(Scalar::Usize), span: self.span, kind: Kind::Len(Box::new(self)) }
    }

    pub fn binary(prim: Prim, left: Self, right: Self) -> Self {
        let (ty, span) = (if prim.is_test() { Ty::Scalar(Scalar::Bool) } else { left.ty.clone() }, left.span);
        Self {
            kind: Kind::Binary(Operator { prim, swapped: false }, Box::new(left), Box::new(right)),
            ty,
            span,
        }
    }

    /// `{ steps; value }`.
    pub fn sequence(steps: Vec<Self>, value: Self) -> Self {
        Self { ty: value.ty.clone(), span: value.span, kind: Kind::Block(steps, Some(Box::new(value))) }
    }

    pub fn bind(pattern: Pattern, value: Self) -> Self {
        Self { ty: Ty::UNIT, span: value.span, kind: Kind::Let(pattern, Some(Box::new(value))) }
    }

    pub fn require(pattern: Pattern, value: Self, otherwise: Self) -> Self {
        Self {
            ty: Ty::UNIT,
            span: value.span,
            kind: Kind::Require(pattern, Box::new(value), Box::new(otherwise)),
        }
    }

    pub fn labelled(self, target: Target) -> Self {
        Self { ty: self.ty.clone(), span: self.span, kind: Kind::Labelled(target, Box::new(self)) }
    }

    /// A `break` that stands as a statement.
    pub fn leave(target: Target, value: Self) -> Self {
        Self { ty: Ty::UNIT, span: value.span, kind: Kind::Break(target, Box::new(value)) }
    }

    pub fn borrowed(self, mutable: bool) -> Self {
        Self { ty: self.ty.clone().reference(mutable), span: self.span, kind: Kind::Borrow(Box::new(self)) }
    }
}
