//! The code of one item.

use super::assembly::{bits_suffix, emit, suffix, vector};
use super::{Entry, FaultStub, arrays, cooperation, instructions, vectors};
use crate::back::layout::{Field, Layout};
use crate::ir::*;
use std::collections::HashMap;

/// Where an item's own elements are.
pub(super) enum Elements {
    /// Still in their buffers.
    InMemory,
    /// In registers, by parameter. The item replaces those of its outputs.
    InRegisters(HashMap<ParamId, String>),
}

/// The registers that say which item it is.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    pub index: &'a str,
    /// Its `x`, `y` and `z`, if it is in a patch.
    pub coordinates: Option<[&'a str; 3]>,
}

impl<'a> Position<'a> {
    pub fn of(index: &'a str) -> Self {
        Self { index, coordinates: None }
    }
}

/// Appends the code of an item.
pub(super) fn emit_item(entry: &mut Entry<'_>, position: Position<'_>, elements: &mut Elements) {
    let function = entry.function;
    let (values, vars, exits) = Default::default();
    Item { entry, position, elements, values, vars, exits }.body(&function.body);
}

struct Item<'a, 'f> {
    entry: &'a mut Entry<'f>,
    position: Position<'a>,
    elements: &'a mut Elements,
    values: HashMap<Value, String>,
    vars: HashMap<Var, String>,
    exits: HashMap<Label, String>,
}

impl Item<'_, '_> {
    fn body(&mut self, body: &[Stmt]) {
        let vectors = if self.entry.merges { vectors::find(self.entry.function, body) } else { Vec::new() };
        for (position, stmt) in body.iter().enumerate() {
            if let Some(vector) = vectors.iter().find(|vector| vector.contains(&position)) {
                // All are loaded at the first, or stored at the last.
                if position
                    == if matches!(stmt, Stmt::Store(..)) { vector[vector.len() - 1] } else { vector[0] }
                {
                    self.merged(&Vec::from_iter(vector.iter().map(|&position| &body[position])));
                }
                continue;
            }
            match stmt {
                Stmt::Let(value) => {
                    let register = self.compute(*value);
                    self.values.insert(*value, register);
                }
                Stmt::Store(place, value) => self.store(*place, *value),
                Stmt::Check { ok, site, detail, quoted } => {
                    let ok = self.operand(*ok);
                    let words = [detail].into_iter().chain(quoted).map(|word| self.operand(*word)).collect();
                    let label = self.entry.out.label();
                    emit!(self.entry.out, "@!{ok} bra {label}");
                    self.entry.faults.push(FaultStub {
                        label,
                        site: *site,
                        item: self.position.index.to_owned(),
                        words,
                    });
                }
                Stmt::Sync => emit!(self.entry.out, "bar.sync 0"),
                Stmt::Watch(..) | Stmt::Call(..) | Stmt::Report(..) => {
                    unreachable!("PTX is not given this statement")
                }
                Stmt::If { cond, then, otherwise } => self.branch(*cond, then, otherwise),
                Stmt::Block(label, body) | Stmt::Loop(label, body) => {
                    let exit = self.entry.out.label();
                    self.exits.insert(*label, exit.clone());
                    let head = matches!(stmt, Stmt::Loop(..)).then(|| self.entry.out.label());
                    head.iter().for_each(|head| self.entry.out.place(head));
                    self.body(body);
                    head.iter().for_each(|head| emit!(self.entry.out, "bra {head}"));
                    self.entry.out.place(&exit);
                }
                Stmt::Break(label) => emit!(self.entry.out, "bra {}", self.exits[label]),
            }
        }
    }

    /// Makes neighbouring loads, or stores, with one instruction.
    fn merged(&mut self, accesses: &[&Stmt]) {
        let function = self.entry.function;
        let first = function.place_of(accesses[0]).expect("it is an access");
        let ((space, address), bits) = (self.address(first), bits_suffix(function.place_type(first)));
        let mut register = |stmt: &&Stmt| match **stmt {
            Stmt::Let(value) => {
                let register = self.entry.out.register(function[value].ty);
                self.values.insert(value, register.clone());
                register
            }
            Stmt::Store(_, value) => {
                let operand = self.operand(value);
                self.entry.out.compute(function[value].ty, &format!("mov.{bits}"), &[&operand])
            }
            _ => unreachable!("it is an access"),
        };
        let (modifier, list) = vector(&Vec::from_iter(accesses.iter().map(&mut register)));
        match accesses[0] {
            Stmt::Store(..) => emit!(self.entry.out, "st.{space}{modifier}.{bits} {address}, {list}"),
            _ => emit!(self.entry.out, "ld.{space}{modifier}.{bits} {list}, {address}"),
        }
    }

    fn branch(&mut self, cond: Value, then: &[Stmt], otherwise: &[Stmt]) {
        let cond = self.operand(cond);
        let (holds, fails) = (format!("@{cond}"), format!("@!{cond}"));
        let (first, second, take, skip) =
            if then.is_empty() { (otherwise, then, fails, holds) } else { (then, otherwise, holds, fails) };
        if let [Stmt::Break(label)] = first {
            emit!(self.entry.out, "{take} bra {}", self.exits[label]);
            return self.body(second);
        }
        let after_first = self.entry.out.label();
        emit!(self.entry.out, "{skip} bra {after_first}");
        self.body(first);
        if second.is_empty() {
            return self.entry.out.place(&after_first);
        }
        let end = self.entry.out.label();
        emit!(self.entry.out, "bra {end}");
        self.entry.out.place(&after_first);
        self.body(second);
        self.entry.out.place(&end);
    }

    fn operand(&mut self, value: Value) -> String {
        match self.entry.function.constant(value) {
            Some(constant) => self.entry.out.constant(constant),
            None => self.values[&value].clone(),
        }
    }

    fn var(&mut self, var: Var) -> String {
        self.vars.entry(var).or_insert_with(|| self.entry.out.register(self.entry.function[var])).clone()
    }

    fn compute(&mut self, value: Value) -> String {
        let function = self.entry.function;
        let Definition { op, ty, .. } = &function[value];
        match op {
            Op::Known(_) | Op::Passed(..) => unreachable!("all is known when a GPU's code is written"),
            Op::Len(slice) => self.entry.argument(Field::Len(*slice)),
            Op::Thread(Query::Index) => self.position.index.to_owned(),
            Op::Thread(query @ (Query::X | Query::Y | Query::Z)) => {
                let coordinates = self.position.coordinates.expect("outside a patch these are lowered");
                coordinates[*query as usize - Query::X as usize].to_owned()
            }
            Op::Thread(Query::Member) => self.entry.out.compute(*ty, "mov.u32", &["%tid.x"]),
            Op::Atomic(operation, place, operands) => {
                let ((space, address), operands) = (
                    self.address(*place),
                    Vec::from_iter(operands.iter().map(|&operand| self.operand(operand))),
                );
                cooperation::atomic(
                    &mut self.entry.out,
                    *operation,
                    (space, &address),
                    &Vec::from_iter(operands.iter().map(String::as_str)),
                    *ty,
                )
            }
            Op::Thread(query) => self.entry.argument(Field::Extent(*query)),
            Op::Faulted => {
                let record = self.entry.argument(Field::FaultPointer);
                cooperation::faulted(&mut self.entry.out, &record)
            }
            Op::Const(_) => self.operand(value),
            Op::Load(place) => self.load(*place),
            Op::Apply(prim, operands) => {
                let from = function[operands[operands.len() - 1]].ty;
                let operands: Vec<String> = operands.iter().map(|&operand| self.operand(operand)).collect();
                let operands: Vec<&str> = operands.iter().map(String::as_str).collect();
                instructions::apply(&mut self.entry.out, *prim, &operands, from, *ty)
            }
        }
    }

    /// The state space and the address of a place in memory.
    fn address(&mut self, place: Place) -> (&'static str, String) {
        let function = self.entry.function;
        let (buffer, index, part) = match place {
            Place::Var(_) => unreachable!("a variable is a register"),
            Place::Cell(array, index) => {
                let (index, size) = (self.operand(index), function[array].ty.bytes().to_string());
                let (ty, opcodes) = match function[array].shared {
                    true => (Scalar::U32, ["mov.u32", "mad.lo.u32"]),
                    false => (Scalar::U64, ["mov.u64", "mad.wide.u32"]),
                };
                let base = self.entry.out.compute(ty, opcodes[0], &[&arrays::name(function, array)]);
                let address = self.entry.out.compute(ty, opcodes[1], &[&index, &size, &base]);
                return (arrays::space(&function[array]), format!("[{address}]"));
            }
            Place::Argument(param, part) => (param, self.position.index.to_owned(), part),
            Place::Element(slice, index, part) => (slice, self.operand(index), part),
        };
        let element = self.entry.address(buffer, &index);
        let address = match function.constant(part.offset).map(|offset| offset.bits) {
            Some(0) => element,
            Some(offset) => format!("{element}+{offset}"),
            None => {
                let offset = self.operand(part.offset);
                self.entry.out.compute(Scalar::U64, "mad.wide.u32", &[&offset, "1", &element])
            }
        };
        (self.entry.space(buffer), format!("[{address}]"))
    }

    fn load(&mut self, place: Place) -> String {
        let (function, ty) = (self.entry.function, self.entry.function.place_type(place));
        match (place, &*self.elements) {
            (Place::Var(var), _) => {
                let var = self.var(var);
                self.entry.out.compute(ty, &format!("mov.{}", bits_suffix(ty)), &[&var])
            }
            (Place::Argument(param, part), _) if !function[param].kind.is_item() => {
                self.entry.argument(Layout::value_field(function, param, part))
            }
            (Place::Argument(param, _), Elements::InRegisters(registers)) => registers[&param].clone(),
            _ => {
                let (space, address) = self.address(place);
                self.entry.out.compute(ty, &format!("ld.{space}.{}", suffix(ty)), &[&address])
            }
        }
    }

    fn store(&mut self, place: Place, value: Value) {
        let (ty, value) = (self.entry.function.place_type(place), self.operand(value));
        match (place, &mut *self.elements) {
            (Place::Var(var), _) => {
                let var = self.var(var);
                emit!(self.entry.out, "mov.{} {var}, {value}", bits_suffix(ty));
            }
            (Place::Argument(param, _), Elements::InRegisters(registers)) => {
                let opcode = format!("mov.{}", bits_suffix(ty.promoted()));
                registers.insert(param, self.entry.out.compute(ty, &opcode, &[&value]));
            }
            _ => {
                let (space, address) = self.address(place);
                emit!(self.entry.out, "st.{space}.{} {address}, {value}", suffix(ty));
            }
        }
    }
}
