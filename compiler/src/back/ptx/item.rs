//! The code of one item.

use super::assembly::{bits_suffix, emit, suffix, vector};
use super::copies::{self, InFlight};
use super::vectors::Access;
use super::{Entry, FaultStub, arrays, cooperation, instructions, vectors};
use crate::back::layout::{Field, Layout};
use crate::ir::*;
use std::collections::HashMap;

/// Where an item's own elements are.
pub(super) enum Elements {
    /// Still in their buffers.
    InMemory,
    /// In registers, by parameter. The item changes those of its outputs.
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
pub(super) fn emit_item(entry: &mut Entry<'_>, position: Position<'_>, elements: &Elements) {
    let function = entry.function;
    let mut item = Item {
        entry,
        position,
        elements,
        values: HashMap::new(),
        vars: HashMap::new(),
        exits: HashMap::new(),
        uses: copies::count_uses(function),
        in_flight: InFlight::default(),
        last_mma: None,
    };
    item.body(&function.body);
    item.land_copies();
}

struct Item<'a, 'f> {
    entry: &'a mut Entry<'f>,
    position: Position<'a>,
    elements: &'a Elements,
    values: HashMap<Value, String>,
    vars: HashMap<Var, String>,
    exits: HashMap<Label, String>,
    uses: HashMap<Value, u32>,
    in_flight: InFlight,
    /// The operation and operands of the last `mma` in this run of values, and its results.
    last_mma: Option<(Mma, Vec<String>)>,
}

/// An operation of the matrix units, and its operands.
type Mma = (MatrixOp, Vec<Value>);

impl Item<'_, '_> {
    fn body(&mut self, body: &[Stmt]) {
        let function = self.entry.function;
        let vectors = if self.entry.merges { vectors::find(function, body) } else { Vec::new() };
        let can_copy = self.entry.merges && self.entry.arch.is_ampere_or_later();
        let copies = if can_copy { copies::find(function, body, &self.uses) } else { Vec::new() };
        self.last_mma = None;
        for (position, stmt) in body.iter().enumerate() {
            if self.in_flight.conflicts_with(function, stmt) {
                self.land_copies();
            }
            if let Some(copy) =
                copies.iter().find(|it| it.loads.iter().chain(&it.stores).any(|at| *at == position))
            {
                if copy.stores.last() == Some(&position) {
                    self.start_copy(&body[copy.loads[0]], &body[copy.stores[0]]);
                }
                continue;
            }
            if let Some(vector) = vectors.iter().find(|vector| vector.contains(&position)) {
                // All are loaded at the first, or stored at the last.
                let made_at = if matches!(stmt, Stmt::Store(..)) { vector.last() } else { vector.first() };
                if made_at == Some(&position) {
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
                Stmt::Report(site, words) => {
                    let words = words.iter().map(|word| self.operand(*word)).collect();
                    self.entry.report(*site, self.position.index.to_owned(), words);
                }
                Stmt::Watch(..) | Stmt::Call(..) => unreachable!("PTX is not given this statement"),
                Stmt::If { cond, then, otherwise } => self.branch(*cond, then, otherwise),
                Stmt::Block(label, body) | Stmt::Loop(label, body) => {
                    let exit = self.entry.out.label();
                    self.exits.insert(*label, exit.clone());
                    let head = matches!(stmt, Stmt::Loop(..)).then(|| self.entry.out.label());
                    head.iter().for_each(|head| self.entry.out.place(head));
                    self.body(body);
                    if let Some(head) = head {
                        self.land_copies();
                        emit!(self.entry.out, "bra {head}");
                    }
                    self.entry.out.place(&exit);
                }
                Stmt::Break(label) => emit!(self.entry.out, "bra {}", self.exits[label]),
            }
        }
        self.last_mma = None;
    }

    fn start_copy(&mut self, first_load: &Stmt, first_store: &Stmt) {
        let function = self.entry.function;
        let [(_, target), (_, source)] = [first_store, first_load]
            .map(|stmt| self.address(function.place_of(stmt).expect("it is an access")));
        emit!(self.entry.out, "cp.async.cg.shared.global {target}, {source}, 16");
        self.in_flight.0.extend(Access::of(function, first_store));
        self.entry.has_copies = true;
    }

    fn land_copies(&mut self) {
        if !std::mem::take(&mut self.in_flight).0.is_empty() {
            emit!(self.entry.out, "cp.async.wait_all");
        }
    }

    /// One of the sums of an `mma`. The values for the others follow it.
    fn mma(&mut self, operation: MatrixOp, operands: &[Value], result: u8) -> String {
        let key = (operation, operands.to_vec());
        let sums = match self.last_mma.take() {
            Some((last, sums)) if last == key => sums,
            _ => {
                let registers = Vec::from_iter(operands.iter().map(|&operand| self.in_register(operand)));
                cooperation::mma(&mut self.entry.out, operation, &registers)
            }
        };
        self.last_mma.insert((key, sums)).1[usize::from(result)].clone()
    }

    /// An operand that is no immediate.
    fn in_register(&mut self, value: Value) -> String {
        let ty = self.entry.function[value].ty;
        let operand = self.operand(value);
        match self.entry.function.constant(value) {
            Some(_) => self.entry.out.compute(ty, &format!("mov.{}", bits_suffix(ty)), &[&operand]),
            None => operand,
        }
    }

    /// Makes neighbouring loads, or stores, with one instruction.
    fn merged(&mut self, accesses: &[&Stmt]) {
        let function = self.entry.function;
        let first = function.place_of(accesses[0]).expect("it is an access");
        let (space, address) = self.address(first);
        let bits = bits_suffix(function.place_type(first));
        let mut register = |stmt: &&Stmt| match **stmt {
            Stmt::Let(value) => {
                let register = self.entry.out.register(function[value].ty);
                self.values.insert(value, register.clone());
                register
            }
            Stmt::Store(_, value) => self.in_register(value),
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
        let holds = format!("@{cond}");
        let fails = format!("@!{cond}");
        let (first, second, take, skip) =
            if then.is_empty() { (otherwise, then, fails, holds) } else { (then, otherwise, holds, fails) };
        if let [Stmt::Break(label)] = first {
            self.land_copies();
            emit!(self.entry.out, "{take} bra {}", self.exits[label]);
            return self.body(second);
        }
        let after_first = self.entry.out.label();
        emit!(self.entry.out, "{skip} bra {after_first}");
        let before = self.in_flight.clone();
        self.body(first);
        let after = std::mem::replace(&mut self.in_flight, before);
        if second.is_empty() {
            self.entry.out.place(&after_first);
        } else {
            let end = self.entry.out.label();
            emit!(self.entry.out, "bra {end}");
            self.entry.out.place(&after_first);
            self.body(second);
            self.entry.out.place(&end);
        }
        self.in_flight.join(after);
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
                let (space, address) = self.address(*place);
                let operands = Vec::from_iter(operands.iter().map(|&operand| self.operand(operand)));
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
            Op::Matrix(operation, result, operands) => self.mma(*operation, operands, *result),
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
                let index = self.operand(index);
                let size = function[array].ty.bytes().to_string();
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

    /// The register that holds a place, if one does.
    fn register_of(&mut self, place: Place) -> Option<String> {
        match (place, self.elements) {
            (Place::Var(var), _) => Some(self.var(var)),
            (_, Elements::InRegisters(registers)) => registers.get(&place.in_param()?.0).cloned(),
            (_, Elements::InMemory) => None,
        }
    }

    fn load(&mut self, place: Place) -> String {
        let function = self.entry.function;
        let ty = function.place_type(place);
        if let Some(register) = self.register_of(place) {
            return self.entry.out.compute(ty, &format!("mov.{}", bits_suffix(ty.promoted())), &[&register]);
        } else if let Place::Argument(param, part) = place
            && !function[param].kind.is_item()
        {
            return self.entry.argument(Layout::value_field(function, param, part));
        }
        let (space, address) = self.address(place);
        self.entry.out.compute(ty, &format!("ld.{space}.{}", suffix(ty)), &[&address])
    }

    fn store(&mut self, place: Place, value: Value) {
        let ty = self.entry.function.place_type(place);
        let value = self.operand(value);
        if let Some(register) = self.register_of(place) {
            return emit!(self.entry.out, "mov.{} {register}, {value}", bits_suffix(ty.promoted()));
        }
        let (space, address) = self.address(place);
        emit!(self.entry.out, "st.{space}.{} {address}, {value}", suffix(ty));
    }
}
