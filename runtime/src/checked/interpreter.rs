//! Runs a function's statements for each item.

use super::races::{Use, Uses};
use crate::fault::describe;
use crate::launch::Launch;
use crate::{Error, Result, Thread};
use std::cell::Cell;
use striate_compiler::ir::*;

/// How a body was left early.
enum Exit {
    Break(Label),
    Fault,
}

struct Interpreter<'a> {
    launch: &'a Launch<'a>,
    function: &'a Function,
    /// The bytes of each argument.
    memory: Vec<&'a [Cell<u8>]>,
    item: usize,
    /// The bits of each value, variable and cell.
    values: Vec<u64>,
    vars: Vec<u64>,
    arrays: Vec<Vec<u64>>,
    uses: Uses,
    /// Where the next use of a `&mut [T]` is written.
    access: SiteId,
    first_error: Option<Error>,
}

pub(super) fn run(launch: &Launch<'_>, function: &Function) -> Result<()> {
    let bits = |op: &Op| if let Op::Const(bits) = op { *bits } else { 0 };
    let cells = |array: &Array| match array.table.is_empty() {
        true => vec![0; array.cells().unwrap_or(0) as usize],
        false => array.table.iter().map(bits).collect(),
    };
    let mut interpreter = Interpreter {
        launch,
        function,
        // SAFETY: this thread alone has the launch, and uses its arguments in no other way meanwhile.
        memory: launch.arguments.iter().map(|argument| unsafe { argument.cells() }).collect(),
        item: 0,
        values: function.values.iter().map(|value| bits(&value.op)).collect(),
        vars: vec![0; function.vars.len()],
        arrays: function.arrays.iter().map(cells).collect(),
        uses: Uses::default(),
        access: SiteId(0),
        first_error: None,
    };
    while interpreter.item < launch.count && interpreter.body(&function.body).is_ok() {
        interpreter.item += 1;
    }
    interpreter.first_error.map_or(Ok(()), Err)
}

impl Interpreter<'_> {
    fn body(&mut self, body: &[Stmt]) -> Result<(), Exit> {
        for stmt in body {
            match *stmt {
                Stmt::Let(value) => self.values[value.index()] = self.compute(value),
                Stmt::Store(place, value) => self.store(place, self.bits(value)),
                Stmt::Check { ok, site, detail } if self.bits(ok) == 0 => {
                    self.report(site, self.bits(detail) as u32);
                    return Err(Exit::Fault);
                }
                Stmt::Watch(ok, site) if self.bits(ok) == 0 => self.report(site, 0),
                Stmt::Watch(_, site) => self.access = site,
                Stmt::If { cond, ref then, ref otherwise } => {
                    self.body(if self.bits(cond) != 0 { then } else { otherwise })?
                }
                Stmt::Block(label, ref body) | Stmt::Loop(label, ref body) => loop {
                    match self.body(body) {
                        Ok(()) if matches!(stmt, Stmt::Loop(..)) => {}
                        Err(Exit::Break(left)) if left == label => break,
                        other => break other?,
                    }
                },
                Stmt::Break(label) => return Err(Exit::Break(label)),
                Stmt::Check { .. } | Stmt::Call(..) => {}
            }
        }
        Ok(())
    }

    fn bits(&self, value: Value) -> u64 {
        self.values[value.index()]
    }

    fn compute(&mut self, value: Value) -> u64 {
        let Definition { op, ty, .. } = &self.function[value];
        match *op {
            Op::Apply(prim, ref operands) => {
                let operand = |i: usize| {
                    let operand = operands[i.min(operands.len() - 1)];
                    Const { ty: self.function[operand].ty, bits: self.bits(operand) }
                };
                prim.evaluate(&[0, 1, 2].map(operand)[..operands.len()], *ty).bits
            }
            Op::Load(Place::Var(var)) => self.vars[var.index()],
            Op::Load(Place::Cell(array, index)) => self.arrays[array.index()][self.bits(index) as usize],
            Op::Load(place) => {
                self.locate(place, false).iter().rfold(0, |bits, byte| bits << 8 | u64::from(byte.get()))
            }
            Op::Len(slice) => self.launch.arguments[slice.index()].place.len as u64,
            Op::Thread(query) => {
                let queries = [
                    Thread::index,
                    Thread::x,
                    Thread::y,
                    Thread::z,
                    Thread::width,
                    Thread::height,
                    Thread::depth,
                    Thread::count,
                ];
                queries[query as usize](Thread::new(self.item, self.launch.dimensions)) as u64
            }
            // All that is left open is whether this is a GPU.
            Op::Const(_) | Op::Known(_) | Op::Passed(..) => 0,
        }
    }

    fn store(&mut self, place: Place, bits: u64) {
        match place {
            Place::Var(var) => self.vars[var.index()] = bits,
            Place::Cell(array, index) => {
                self.arrays[array.index()][self.values[index.index()] as usize] = bits
            }
            _ => self
                .locate(place, true)
                .iter()
                .zip(bits.to_le_bytes())
                .for_each(|(cell, byte)| cell.set(byte)),
        }
    }

    /// The bytes of a place in an argument, which are about to be used.
    fn locate(&mut self, place: Place, writes: bool) -> &[Cell<u8>] {
        let Some((param, part)) = place.in_param() else { return &[] };
        let argument = &self.launch.arguments[param.index()];
        let index = match place {
            Place::Element(_, index, _) => self.bits(index) as usize,
            _ => {
                if argument.kind.is_item() {
                    self.item
                } else {
                    0
                }
            }
        };
        let (start, len) =
            (index * argument.element.bytes() + self.bits(part.offset) as usize, part.ty.bytes() as usize);
        if argument.kind == ParamKind::SliceMut && self.first_error.is_none() {
            let own = Use { item: self.item, site: self.access, writes };
            let mut grains = (start..start + len).step_by(argument.element.grain());
            if let Some(rival) = grains.find_map(|byte| self.uses.add(param, byte, own)) {
                self.report_race(param, index, own, rival);
            }
        }
        &self.memory[param.index()][start..][..len]
    }

    fn report(&mut self, site: SiteId, detail: u32) {
        let lengths = self.launch.arguments.iter().map(|argument| argument.place.len);
        self.first_error.get_or_insert_with(|| {
            describe(self.function, site, &Vec::from_iter(lengths), self.item, detail)
        });
    }

    fn report_race(&mut self, buffer: ParamId, index: usize, own: Use, rival: Use) {
        self.report(own.site, 0);
        let (name, verb) =
            (&self.function[buffer].name, |used: Use| if used.writes { "writes" } else { "reads" });
        if let Some(Error::Fault { cause, .. }) = &mut self.first_error {
            let (item, line) = (rival.item, self.function[rival.site].span.line);
            *cause = format!(
                "a race: this {} element {index} of `{name}`, which item {item} {} at line {line}",
                verb(own),
                verb(rival)
            );
        }
    }
}
