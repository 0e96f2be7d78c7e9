//! Short forms for the parts of a tree that the checker writes itself.

use super::*;
use crate::front::operators::Operator;
use crate::ir::Prim;

impl Expr {
    pub fn new(kind: Kind, ty: Ty, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn tuple(fields: Vec<Self>, span: Span) -> Self {
        Self {
            ty: Ty::Tuple(fields.iter().map(|field| field.ty.clone()).collect()),
            kind: Kind::Tuple(fields),
            span,
        }
    }

    pub fn cast(self, ty: Ty) -> Self {
        Self { ty, span: self.span, kind: Kind::Cast(Box::new(self)) }
    }

    pub fn assign(self, value: Self) -> Self {
        Self {
            ty: Ty::UNIT,
            span: value.span,
            kind: Kind::Assign(Assignee::Place(Box::new(self)), Box::new(value)),
        }
    }

    pub fn unit(span: Span) -> Self {
        Self { kind: Kind::Tuple(Vec::new()), ty: Ty::UNIT, span }
    }

    pub fn constant(constant: Const, span: Span) -> Self {
        Self { kind: Kind::Const(vec![constant]), ty: Ty::Scalar(constant.ty), span }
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

    /// A reference to an array or a slice, as a slice.
    pub fn into_slice(self, element: Ty, mutable: bool) -> Self {
        Self {
            ty: Ty::Slice(Box::new(element)).reference(mutable),
            span: self.span,
            kind: Kind::Borrow(Box::new(self)),
        }
    }

    pub fn borrowed(self, mutable: bool) -> Self {
        Self { ty: self.ty.clone().reference(mutable), span: self.span, kind: Kind::Borrow(Box::new(self)) }
    }
}
