//! Walks over statements, and the questions that passes ask of a function.

use super::*;

/// Calls `visit` on every statement of `body` at any depth, in source order.
pub fn walk<'a>(body: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in body {
        visit(stmt);
        stmt.bodies().for_each(|inner| walk(inner, visit));
    }
}

/// Whether any statement of `body`, at any depth, passes the test.
pub fn contains(body: &[Stmt], test: &dyn Fn(&Stmt) -> bool) -> bool {
    body.iter().any(|stmt| test(stmt) || stmt.bodies().any(|inner| contains(inner, test)))
}

/// Whether `body` has a break to `label`.
pub fn breaks_to(body: &[Stmt], label: Label) -> bool {
    contains(body, &|stmt| matches!(stmt, Stmt::Break(to) if *to == label))
}

impl Function {
    /// The value as a constant, if it is one.
    #[inline]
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
    #[inline]
    pub fn place_type(&self, place: Place) -> Scalar {
        match place {
            Place::Var(var) => self[var],
            Place::Cell(array, _) => self[array].ty,
            Place::Argument(_, part) | Place::Element(_, _, part) => part.ty,
        }
    }

    /// The place that a statement reads or writes.
    pub fn place_of(&self, stmt: &Stmt) -> Option<Place> {
        match *stmt {
            Stmt::Store(place, _) => Some(place),
            Stmt::Let(value) => {
                if let Op::Load(place) | Op::Atomic(_, place, _) = self[value].op {
                    Some(place)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Every place that the body reads or writes, once for each time.
    pub fn places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        walk(&self.body, &mut |stmt| places.extend(self.place_of(stmt)));
        places
    }

    /// Whether the body computes a value by an operation that passes the test.
    pub fn computes(&self, test: impl Fn(&Op) -> bool) -> bool {
        contains(&self.body, &|stmt| matches!(stmt, Stmt::Let(value) if test(&self[*value].op)))
    }

    /// Whether an atomic operation is applied to a place that passes the test.
    pub fn has_atomic(&self, test: impl Fn(Place) -> bool) -> bool {
        self.computes(|op| matches!(op, Op::Atomic(_, place, _) if test(*place)))
    }

    /// The most words that one of its faults quotes.
    pub fn quoted_words(&self) -> usize {
        self.sites.iter().filter_map(|site| Some(site.fault.message()?.given())).max().unwrap_or(0)
    }

    /// Whether control can reach the end of `body`.
    pub fn falls_through(&self, body: &[Stmt]) -> bool {
        body.last().is_none_or(|stmt| match stmt {
            Stmt::Let(_)
            | Stmt::Store(..)
            | Stmt::Watch(..)
            | Stmt::Report(..)
            | Stmt::Sync
            | Stmt::Call(..) => true,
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
            Op::Load(place) => matches!(place, Place::Var(_)),
            // Narrowing these to 32 bits may add a check.
            Op::Apply(Prim::Mul | Prim::Shl | Prim::Shr | Prim::Div | Prim::Rem, _)
                if self[value].ty.is_size() =>
            {
                false
            }
            Op::Apply(Prim::Cast, operands) if self[value].ty.is_size() => {
                self[operands[0]].ty.is_integer() && self[operands[0]].ty.bits() <= 32
            }
            Op::Apply(Prim::Cast, operands) if self[operands[0]].ty.is_size() => self[value].ty.is_integer(),
            Op::Apply(Prim::Div | Prim::Rem, operands) => {
                self.constant(operands[1]).is_some_and(|by| by.ty.is_integer() && by.int() > 0)
            }
            Op::Apply(Prim::Sqrt | Prim::Shuffle | Prim::Agreed, _) => false,
            Op::Atomic(..) | Op::Faulted | Op::Matrix(..) => false,
            _ => true,
        }
    }
}
