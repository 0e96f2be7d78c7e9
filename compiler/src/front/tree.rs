//! The typed tree: a function with names resolved, and with `while`, `continue`, `return` and
//! automatic dereferencing spelled out.

use super::infer::Inference;
use super::intrinsics::Intrinsic;
use super::operators::Operator;
use super::{Signature, Ty};
use crate::ir::{Const, Prim, Query};
use proc_macro2::Span;

pub(super) struct Tree {
    pub name: String,
    pub signature: Signature,
    /// Each parameter's name for messages, and its pattern.
    pub params: Vec<(String, Pattern)>,
    pub body: Expr,
    pub locals: Vec<Local>,
    pub inference: Inference,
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
    Let(Pattern, Option<Box<Expr>>),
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
    pub start: Expr,
    pub end: Expr,
    pub inclusive: bool,
    pub body: Expr,
}

pub(super) enum Pattern {
    Wild,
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

    pub fn borrowed(self, mutable: bool) -> Self {
        Self { ty: self.ty.clone().reference(mutable), span: self.span, kind: Kind::Borrow(Box::new(self)) }
    }
}
