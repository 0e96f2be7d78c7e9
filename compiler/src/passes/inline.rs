//! Copies a helper's body into its caller.

use crate::ir::*;

/// What a caller passes for one of the callee's parameters.
#[derive(Clone, Copy)]
pub enum Argument {
    /// For a `T` or a `&T`.
    Value(Value),
    /// For a `&mut T`.
    Place(Place),
    /// For a slice: one of the caller's own.
    Slice(ParamId),
}

/// Appends a call of `callee` to `caller`, and returns the variables that hold its results.
pub fn call(caller: &mut Builder, callee: &Function, arguments: &[Argument]) -> Vec<Var> {
    let call_site = caller.span;
    let mut rebuild = Rebuild::new(callee, caller, |ty| ty);
    rebuild.body(&mut Inline(arguments), &callee.body);
    let results = callee.results.iter().map(|&var| rebuild.var(var)).collect();
    caller.span = call_site;
    results
}

struct Inline<'a>(&'a [Argument]);

impl Inline<'_> {
    fn slice(&self, param: ParamId) -> ParamId {
        let Argument::Slice(slice) = self.0[param.index()] else {
            unreachable!("a slice is passed for a slice")
        };
        slice
    }

    fn place(&self, rebuild: &mut Rebuild<'_>, place: Place) -> Place {
        match place {
            Place::Var(_) => rebuild.place(place),
            Place::Element(slice, index) => Place::Element(self.slice(slice), rebuild.value(index)),
            Place::Item(param) => match self.0[param.index()] {
                Argument::Place(place) => place,
                _ => unreachable!("a place is passed for a `&mut T`"),
            },
        }
    }
}

impl Rewrite for Inline<'_> {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        match *stmt {
            Stmt::Let(value) => {
                let new = match rebuild.old[value].op {
                    Op::Param(param) => match self.0[param.index()] {
                        Argument::Value(argument) => argument,
                        _ => unreachable!("a value is passed for a value"),
                    },
                    Op::Len(slice) => rebuild.new.value(Op::Len(self.slice(slice)), Scalar::Usize),
                    Op::Load(place) => {
                        let place = self.place(rebuild, place);
                        rebuild.new.load(place)
                    }
                    _ => return rebuild.copy(self, stmt),
                };
                rebuild.define(value, new);
            }
            Stmt::Store(place, value) => {
                let (place, value) = (self.place(rebuild, place), rebuild.value(value));
                rebuild.new.store(place, value);
            }
            Stmt::Check { ok, site, detail } => {
                let Site { fault, span } = &rebuild.old[site];
                rebuild.move_to(*span);
                let site = rebuild.new.site(match fault {
                    Fault::OutOfBounds(slice) => Fault::OutOfBounds(self.slice(*slice)),
                    other => other.clone(),
                });
                let (ok, detail) = (rebuild.value(ok), rebuild.value(detail));
                rebuild.new.check(ok, site, detail);
            }
            _ => rebuild.copy(self, stmt),
        }
    }
}
