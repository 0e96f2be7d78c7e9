//! Estimates how many vector registers a gang's code keeps busy.

use super::uniformity::{Shape, Uniformity};
use crate::ir::*;
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// The most registers live at once with one register to a value.
///
/// Only the inside of loops counts if there are any: that is where a spill costs time. A value of a
/// generic type is taken to need `generic_width` registers.
pub fn registers(function: &Function, uniformity: &Uniformity, generic_width: usize) -> usize {
    let mut scan =
        Scan { function, uniformity, generic_width, position: 0, uses: HashMap::new(), loops: Vec::new() };
    scan.body(&function.body);
    let regions = if scan.loops.is_empty() { vec![0..=scan.position] } else { scan.loops.clone() };
    regions.iter().map(|region| scan.peak(region)).max().unwrap_or(0)
}

/// Something that takes a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(Value),
    Var(Var),
    Mask(Label),
}

struct Scan<'a> {
    function: &'a Function,
    uniformity: &'a Uniformity,
    generic_width: usize,
    position: usize,
    /// The positions at which each holder is written or read, in order.
    uses: HashMap<Holder, Vec<usize>>,
    loops: Vec<RangeInclusive<usize>>,
}

impl Scan<'_> {
    fn body(&mut self, body: &[Stmt]) {
        for stmt in body {
            self.position += 1;
            let start = self.position;
            let mut holders: Vec<Holder> =
                stmt.operands(self.function).into_iter().map(|v| self.holder(v)).collect();
            match *stmt {
                Stmt::Let(value) => holders.push(self.holder(value)),
                Stmt::Store(Place::Var(var), _) => holders.push(Holder::Var(var)),
                Stmt::Block(label, _) | Stmt::Loop(label, _) | Stmt::Break(label) => {
                    holders.push(Holder::Mask(label))
                }
                _ => {}
            }
            for holder in holders {
                self.uses.entry(holder).or_default().push(start);
            }
            stmt.bodies().for_each(|inner| self.body(inner));
            if matches!(stmt, Stmt::Loop(..)) {
                self.loops.push(start + 1..=self.position);
            }
        }
    }

    /// A value read from a variable shares that variable's register.
    fn holder(&self, value: Value) -> Holder {
        match self.function[value].op {
            Op::Load(Place::Var(var)) => Holder::Var(var),
            _ => Holder::Value(value),
        }
    }

    fn width(&self, holder: Holder) -> usize {
        let (shape, ty) = match holder {
            Holder::Value(value) => (self.uniformity.value(value), self.function[value].ty),
            Holder::Var(var) => (self.uniformity.var(var), self.function[var]),
            Holder::Mask(label) => return self.uniformity.diverges(label).into(),
        };
        match shape {
            Shape::Varying if ty.is_generic() => self.generic_width,
            Shape::Varying => ty.bits().div_ceil(32) as usize,
            _ => 0,
        }
    }

    /// The peak within a region, of the holders that it uses.
    ///
    /// In a loop, what is made and used within one trip counts half: it is needed only while its own
    /// register's share of the trip runs.
    fn peak(&self, region: &RangeInclusive<usize>) -> usize {
        let mut carried = 0;
        let mut passing = vec![0; self.position + 1];
        for (&holder, uses) in self.uses.iter().filter(|(_, uses)| uses.iter().any(|at| region.contains(at)))
        {
            let first = uses[0];
            let last = uses[uses.len() - 1].min(*region.end());
            if first < *region.start() {
                carried += self.width(holder);
            } else {
                passing[first..last].iter_mut().for_each(|count| *count += self.width(holder));
            }
        }
        let passing = passing.into_iter().max().unwrap_or(0);
        carried + if self.loops.is_empty() { passing } else { passing.div_ceil(2) }
    }
}
