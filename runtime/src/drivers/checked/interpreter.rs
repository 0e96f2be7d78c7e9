//! Runs a function's statements for each item, or each thread of each block.

use super::races::{Address, Use, Uses};
use crate::code::Launch;
use crate::code::describe;
use crate::{Error, Result, Thread};
use std::cell::Cell;
use std::collections::HashSet;
use std::ops::Range;
use striate_compiler::ir::*;
use striate_compiler::passes::phases::Phased;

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
    /// The size of the narrowest number in each.
    grains: Vec<usize>,
    phases: &'a HashSet<Label>,
    /// The item, or the block.
    item: usize,
    thread: usize,
    threads: usize,
    /// How many barriers have been passed.
    epoch: usize,
    /// The bits of each value, variable and cell.
    values: Vec<u64>,
    vars: Vec<u64>,
    arrays: Vec<Vec<u64>>,
    uses: Uses,
    /// Where the next use of a `&mut [T]` or of shared memory is written.
    access: Option<SiteId>,
    first_error: Option<Error>,
}

pub(super) fn run(launch: &Launch<'_>, Phased { function, phases }: &Phased) -> Result<()> {
    let bits = |op: &Op| if let Op::Const(bits) = op { *bits } else { 0 };
    let cells = |array: &Array| match array.table.is_empty() {
        true => vec![0; array.cells().unwrap_or(0) as usize],
        false => array.table.iter().map(bits).collect(),
    };
    let grain = |param: &Param| {
        let present = Scalar::ALL.into_iter().filter(|ty| param.form.has(&|part| *part == Form::Scalar(*ty)));
        present.map(Scalar::bytes).min().unwrap_or(1) as usize
    };
    let mut interpreter = Interpreter {
        launch,
        function,
        // SAFETY: this thread alone has the launch, and uses its arguments in no other way meanwhile.
        memory: launch.arguments.iter().map(|argument| unsafe { argument.cells() }).collect(),
        grains: function.params.iter().map(grain).collect(),
        phases,
        item: launch.first,
        thread: 0,
        threads: launch.kernel.0.cpu.threads(),
        epoch: 0,
        values: function.values.iter().map(|value| bits(&value.op)).collect(),
        vars: vec![0; function.vars.len()],
        arrays: function.arrays.iter().map(cells).collect(),
        uses: Uses::default(),
        access: None,
        first_error: None,
    };
    while interpreter.item - launch.first < launch.count && interpreter.body(&function.body).is_ok() {
        interpreter.item += 1;
    }
    interpreter.first_error.map_or(Ok(()), Err)
}

impl Interpreter<'_> {
    fn body(&mut self, body: &[Stmt]) -> Result<(), Exit> {
        for stmt in body {
            match *stmt {
                Stmt::Let(value) => self.values[value.index()] = self.compute(value),
                Stmt::Store(place, value) => {
                    self.note_use(place, true);
                    self.store(place, self.bits(value));
                }
                Stmt::Check { ok, site, detail, ref quoted } if self.bits(ok) == 0 => {
                    self.report(site, self.bits(detail) as u32, quoted);
                    return Err(Exit::Fault);
                }
                Stmt::Watch(ok, site) if self.bits(ok) == 0 => self.report(site, 0, &[]),
                Stmt::Watch(_, site) => self.access = Some(site),
                Stmt::If { cond, ref then, ref otherwise } => {
                    self.body(if self.bits(cond) != 0 { then } else { otherwise })?
                }
                Stmt::Sync => self.epoch += 1,
                Stmt::Block(label, ref body) if self.phases.contains(&label) => {
                    for thread in 0..self.threads {
                        self.thread = thread;
                        self.body(body)?;
                    }
                    self.thread = 0;
                }
                Stmt::Block(label, ref body) | Stmt::Loop(label, ref body) => loop {
                    match self.body(body) {
                        Ok(()) if matches!(stmt, Stmt::Loop(..)) => {}
                        Err(Exit::Break(left)) if left == label => break,
                        other => break other?,
                    }
                },
                Stmt::Break(label) => return Err(Exit::Break(label)),
                Stmt::Check { .. } | Stmt::Report(..) | Stmt::Call(..) => {}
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
            Op::Load(place) => {
                self.note_use(place, false);
                self.load(place)
            }
            Op::Atomic(operation, place, ref operands) => {
                let before = self.load(place);
                let operands = [0, 1].map(|i| operands.get(i).map_or(0, |&value| self.bits(value)));
                self.store(place, operation.evaluate(*ty, before, operands));
                before
            }
            Op::Thread(Query::Member) => self.thread as u64,
            Op::Len(slice) => self.launch.arguments[slice.index()].len as u64,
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
                queries[query as usize](Thread::new(self.item, *self.launch.dimensions)) as u64
            }
            // All that is left open is whether this is a GPU.
            Op::Const(_) | Op::Known(_) | Op::Passed(..) | Op::Faulted | Op::Matrix(..) => 0,
        }
    }

    fn load(&self, place: Place) -> u64 {
        match place {
            Place::Var(var) => self.vars[var.index()],
            Place::Cell(array, index) => self.arrays[array.index()][self.bits(index) as usize],
            _ => self.bytes(place).iter().rfold(0, |bits, byte| bits << 8 | u64::from(byte.get())),
        }
    }

    fn store(&mut self, place: Place, bits: u64) {
        match place {
            Place::Var(var) => self.vars[var.index()] = bits,
            Place::Cell(array, index) => {
                self.arrays[array.index()][self.values[index.index()] as usize] = bits
            }
            _ => self.bytes(place).iter().zip(bits.to_le_bytes()).for_each(|(cell, byte)| cell.set(byte)),
        }
    }

    /// The argument that a place is in, and its bytes there.
    fn locate(&self, place: Place) -> Option<(ParamId, Range<usize>)> {
        let (param, part) = place.in_param()?;
        let argument = &self.launch.arguments[param.index()];
        let index = match place {
            Place::Element(_, index, _) => self.bits(index) as usize,
            _ if argument.kind.is_item() => self.item - self.launch.first,
            _ => 0,
        };
        let start = index * argument.element.bytes() + self.bits(part.offset) as usize;
        Some((param, start..start + part.ty.bytes() as usize))
    }

    fn bytes(&self, place: Place) -> &[Cell<u8>] {
        self.locate(place).map_or(&[], |(param, bytes)| &self.memory[param.index()][bytes])
    }

    /// Reports a race, if this use of a place is one.
    fn note_use(&mut self, place: Place, writes: bool) {
        let (Some(site), None) = (self.access, &self.first_error) else { return };
        let own = Use { block: self.item, thread: self.thread, epoch: self.epoch, site, writes };
        let (rival, index, slice) = match (place, self.locate(place)) {
            (Place::Cell(array, index), _) if self.function[array].shared => {
                (self.uses.add(Address::Shared(array, self.bits(index) as usize), own), index, None)
            }
            (Place::Element(_, index, _), Some((slice, bytes))) if self.function[slice].kind.is_output() => {
                let mut grains = bytes.step_by(self.grains[slice.index()]);
                (grains.find_map(|byte| self.uses.add(Address::Buffer(slice, byte), own)), index, Some(slice))
            }
            _ => return,
        };
        if let Some(rival) = rival {
            self.report_race(slice, self.bits(index), own, rival);
        }
    }

    fn report(&mut self, site: SiteId, detail: u32, quoted: &[Value]) {
        let words = |&value: &Value| {
            let bits = self.bits(value);
            [bits as u32, (bits >> 32) as u32]
                .into_iter()
                .take(self.function[value].ty.bits().div_ceil(32) as usize)
        };
        let quoted = Vec::from_iter(quoted.iter().flat_map(words));
        let item = self.item * self.threads + self.thread;
        self.first_error.get_or_insert_with(|| {
            describe(self.function, site, &self.launch.lengths(), item, detail, &quoted)
        });
    }

    /// With no slice, it is on shared memory.
    fn report_race(&mut self, slice: Option<ParamId>, index: u64, own: Use, rival: Use) {
        self.report(own.site, 0, &[]);
        let name = slice.map_or("shared memory".into(), |slice| format!("`{}`", self.function[slice].name));
        let verb = |used: Use| if used.writes { "writes" } else { "reads" };
        let (who, why) = match self.function.threads {
            None => (format!("item {}", rival.block), ""),
            Some(_) if rival.block == own.block => {
                (format!("thread {}", rival.thread), " with no `sync()` between")
            }
            Some(_) => (format!("block {}", rival.block), ""),
        };
        if let Some(Error::Fault { cause, .. }) = &mut self.first_error {
            let line = self.function[rival.site].span.line;
            *cause = format!(
                "a race: this {} element {index} of {name}, which {who} {} at line {line}{why}",
                verb(own),
                verb(rival)
            );
        }
    }
}
