//! The code of one item.

use super::assembly::{bits_suffix, emit, suffix};
use super::{Entry, FaultStub, instructions};
use crate::back::layout::Field;
use crate::ir::*;
use std::collections::HashMap;

/// Where an item's own elements are.
pub(super) enum Elements {
    /// Still in their buffers.
    InMemory,
    /// In registers, by parameter. The item replaces those of its outputs.
    InRegisters(HashMap<ParamId, String>),
}

/// Appends the code of the item whose number is in `index`.
pub(super) fn emit_item(entry: &mut Entry<'_>, index: &str, elements: &mut Elements) {
    let function = entry.function;
    let (values, vars, exits) = Default::default();
    Item { entry, index, elements, values, vars, exits }.body(&function.body);
}

struct Item<'a, 'f> {
    entry: &'a mut Entry<'f>,
    index: &'a str,
    elements: &'a mut Elements,
    values: HashMap<Value, String>,
    vars: HashMap<Var, String>,
    exits: HashMap<Label, String>,
}

impl Item<'_, '_> {
    fn body(&mut self, body: &[Stmt]) {
        for stmt in body {
            match stmt {
                Stmt::Let(value) => {
                    let register = self.compute(*value);
                    self.values.insert(*value, register);
                }
                Stmt::Store(place, value) => self.store(*place, *value),
                Stmt::Check { ok, site, detail } => {
                    let (ok, detail, label) =
                        (self.operand(*ok), self.operand(*detail), self.entry.out.label());
                    emit!(self.entry.out, "@!{ok} bra {label}");
                    self.entry.faults.push(FaultStub {
                        label,
                        site: *site,
                        item: self.index.to_owned(),
                        detail,
                    });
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
            Op::Param(param) if function[*param].kind.is_item() => self.load(Place::Item(*param)),
            Op::Param(param) if *ty == Scalar::Bool => {
                let word = self.entry.argument(Field::Value(*param));
                self.entry.out.compute(*ty, "setp.ne.u32", &[&word, "0"])
            }
            Op::Param(param) => self.entry.argument(Field::Value(*param)),
            Op::Len(slice) => self.entry.argument(Field::Len(*slice)),
            Op::Thread(Query::Index) => self.index.to_owned(),
            Op::Thread(query) => self.entry.argument(Field::Extent(*query)),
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

    fn load(&mut self, place: Place) -> String {
        let ty = self.entry.function.place_type(place);
        let (buffer, index) = match (place, &*self.elements) {
            (Place::Var(var), _) => {
                let var = self.var(var);
                return self.entry.out.compute(ty, &format!("mov.{}", bits_suffix(ty)), &[&var]);
            }
            (Place::Item(param), Elements::InRegisters(registers)) => return registers[&param].clone(),
            (Place::Item(param), Elements::InMemory) => (param, self.index.to_owned()),
            (Place::Element(slice, index), _) => (slice, self.operand(index)),
        };
        let address = self.entry.address(buffer, &index);
        let opcode = format!("{}.{}", self.entry.load_opcode(buffer), suffix(ty));
        self.entry.out.compute(ty, &opcode, &[&address])
    }

    fn store(&mut self, place: Place, value: Value) {
        let (ty, value) = (self.entry.function.place_type(place), self.operand(value));
        let (buffer, index) = match (place, &mut *self.elements) {
            (Place::Var(var), _) => {
                let var = self.var(var);
                return emit!(self.entry.out, "mov.{} {var}, {value}", bits_suffix(ty));
            }
            (Place::Item(param), Elements::InRegisters(registers)) => {
                let opcode = format!("mov.{}", bits_suffix(ty.promoted()));
                registers.insert(param, self.entry.out.compute(ty, &opcode, &[&value]));
                return;
            }
            (Place::Item(param), Elements::InMemory) => (param, self.index.to_owned()),
            (Place::Element(slice, index), _) => (slice, self.operand(index)),
        };
        let address = self.entry.address(buffer, &index);
        emit!(self.entry.out, "st.global.{} {address}, {value}", suffix(ty));
    }
}
