//! Which items a thread runs: its share of a striped tile or of a patch, or its part in a block.
//!
//! Item `i` of thread `t` is element `block * i + t` of the tile. A full tile has no guards, and makes all its loads of `&T` and
//! `&mut T` buffers first. If those are aligned, it is striped in vectors of up to 16 bytes.

use super::Entry;
use super::assembly::{emit, suffix, vector};
use super::item::{Elements, Position, emit_item};
use super::vectors::{self, WIDEST};
use crate::back::layout::{Field, Patch};
use crate::ir::{Scalar::*, *};
use std::collections::{BTreeMap, HashMap};

impl Entry<'_> {
    /// Appends the code of every item. If some accesses can be merged, there is a second copy for buffers that are not aligned.
    pub(super) fn items(&mut self, patch: Option<Patch>) {
        let run = |entry: &mut Self| match patch {
            Some(patch) => entry.patch(patch),
            None if entry.layout.tile.is_block => entry.block(),
            None => entry.tile(),
        };
        let buffers = vectors::buffers(self.function);
        if !buffers.is_empty() {
            let unaligned = self.out.label();
            self.require_aligned(buffers, &unaligned);
            self.merges = true;
            run(self);
            self.merges = false;
            self.out.place(&unaligned);
        }
        run(self);
    }

    fn patch(&mut self, patch: Patch) {
        let [width, height] = [Query::Width, Query::Height].map(|side| self.argument(Field::Extent(side)));
        let [thread, across, down, z] = ["%tid.x", "%ctaid.x", "%ctaid.y", "%ctaid.z"]
            .map(|special| self.out.compute(U32, "mov.u32", &[special]));
        let (columns, rows) = (patch.columns.to_string(), (patch.rows * self.layout.tile.items).to_string());
        let (column, row) = match patch.rows {
            1 => (thread, "0".into()),
            _ => ["rem.u32", "div.u32"]
                .map(|opcode| self.out.compute(U32, opcode, &[&thread, &columns]))
                .into(),
        };
        let x = self.out.compute(U32, "mad.lo.u32", &[&across, &columns, &column]);
        let top = self.out.compute(U32, "mad.lo.u32", &[&down, &rows, &row]);
        self.return_unless_below(&x, &width);
        for item in 0..self.layout.tile.items {
            let y = self.offset(&top, item * patch.rows);
            self.return_unless_below(&y, &height);
            let row = self.out.compute(U32, "mad.lo.u32", &[&z, &height, &y]);
            let index = self.out.compute(U32, "mad.lo.u32", &[&row, &width, &x]);
            let position = Position { index: &index, coordinates: Some([&x, &y, &z]) };
            emit_item(self, position, &mut Elements::InMemory);
        }
        emit!(self.out, "ret");
    }

    fn return_unless_below(&mut self, number: &str, bound: &str) {
        let past = self.out.compute(Bool, "setp.ge.u32", &[number, bound]);
        emit!(self.out, "@{past} ret");
    }

    /// The buffers whose items are used, each with the one scalar that its element is moved as.
    fn whole_items(&self) -> Option<BTreeMap<ParamId, Scalar>> {
        let parts = self.function.places().into_iter().filter_map(Place::in_param);
        let items = parts.filter(|(param, _)| self.function[*param].kind.is_item());
        items
            .map(|(param, part)| {
                (part.ty.bytes() == self.function[param].form.bytes()).then_some((param, part.ty))
            })
            .collect()
    }

    fn block(&mut self) {
        let block = self.out.compute(U32, "mov.u32", &["%ctaid.x"]);
        emit_item(self, Position::of(&block), &mut Elements::InMemory);
        emit!(self.out, "ret");
    }

    fn tile(&mut self) {
        let (tile, count) = (self.layout.tile, self.argument(Field::Extent(Query::Count)));
        self.out.comment("This block's tile: its first item, and how many remain from there.");
        let thread = self.out.compute(U32, "mov.u32", &["%tid.x"]);
        let block = self.out.compute(U32, "mov.u32", &["%ctaid.x"]);
        let first = self.out.compute(U32, "mul.lo.u32", &[&block, &tile.size().to_string()]);
        let left = self.out.compute(U32, "sub.u32", &[&count, &first]);
        // A guard may keep some of a tile's items from running, and they must write nothing.
        let is_guarded = !self.function.params_with(Purpose::Guard).is_empty();
        if tile.items > 1 && !is_guarded {
            let (partial, unaligned) = (self.out.label(), self.out.label());
            let is_partial = self.out.compute(Bool, "setp.lt.u32", &[&left, &tile.size().to_string()]);
            emit!(self.out, "@{is_partial} bra {partial}");
            let items = self.whole_items().unwrap_or_default();
            if let Some(width) = self.vector_width(&items) {
                self.require_aligned(items.into_keys(), &unaligned);
                self.full_tile(&first, &thread, width);
                self.out.place(&unaligned);
            }
            self.full_tile(&first, &thread, 1);
            self.out.place(&partial);
        }

        self.out.comment("One item at a time, each guarded.");
        let (next, done) = (self.out.label(), self.out.label());
        let offset = self.out.compute(U32, "mov.u32", &[&thread]);
        let end = self.out.compute(U32, "min.u32", &[&left, &tile.size().to_string()]);
        self.out.place(&next);
        let past = self.out.compute(Bool, "setp.ge.u32", &[&offset, &end]);
        emit!(self.out, "@{past} bra {done}");
        let index = self.out.compute(U32, "add.u32", &[&first, &offset]);
        emit_item(self, Position::of(&index), &mut Elements::InMemory);
        if tile.items > 1 {
            emit!(self.out, "add.u32 {offset}, {offset}, {}", tile.block);
            emit!(self.out, "bra {next}");
        }
        self.out.place(&done);
        emit!(self.out, "ret");
    }

    /// How many neighbouring items a thread moves at once, if that is more than one.
    fn vector_width(&self, items: &BTreeMap<ParamId, Scalar>) -> Option<u32> {
        let widest = items.values().map(|ty| ty.bytes()).max()?;
        // Neighbouring threads would be several elements apart in a slice that they index by their position, which wastes bandwidth.
        let walks_slice = self.function.params.iter().any(|param| param.kind.is_slice())
            && self.function.computes(|op| *op == Op::Thread(Query::Index));
        let fits = |width: &u32| width * widest <= WIDEST && self.layout.tile.items.is_multiple_of(*width);
        [4, 2].into_iter().find(fits).filter(|_| !walks_slice)
    }

    fn require_aligned(&mut self, buffers: impl IntoIterator<Item = ParamId>, otherwise: &str) {
        let pointers =
            Vec::from_iter(buffers.into_iter().map(|buffer| self.argument(Field::Pointer(buffer))));
        let words =
            Vec::from_iter(pointers.iter().map(|pointer| self.out.compute(U32, "cvt.u32.u64", &[pointer])));
        let all = words.into_iter().reduce(|a, b| self.out.compute(U32, "or.b32", &[&a, &b]));
        let low_bits =
            self.out.compute(U32, "and.b32", &[&all.unwrap_or_default(), &(WIDEST - 1).to_string()]);
        let is_unaligned = self.out.compute(Bool, "setp.ne.u32", &[&low_bits, "0"]);
        emit!(self.out, "@{is_unaligned} bra {otherwise}");
    }

    /// Where each element is one scalar, all the loads come first, so that they are in flight together.
    fn full_tile(&mut self, first: &str, thread: &str, width: u32) {
        let (function, tile) = (self.function, self.layout.tile);
        self.out.comment(if width > 1 { "A full tile, in vectors." } else { "A full tile." });
        let own = self.out.compute(U32, "mad.lo.u32", &[thread, &width.to_string(), first]);
        let Some(buffers) = self.whole_items() else {
            for stripe in 0..tile.items {
                let index = self.offset(&own, stripe * tile.block);
                emit_item(self, Position::of(&index), &mut Elements::InMemory);
            }
            return emit!(self.out, "ret");
        };
        let mut vectors = Vec::new();
        for stripe in 0..tile.items / width {
            let start = self.offset(&own, stripe * width * tile.block);
            let mut items = vec![HashMap::new(); width as usize];
            for (&id, &ty) in &buffers {
                if function.computes(|op| matches!(op, Op::Load(Place::Argument(read, _)) if *read == id)) {
                    let registers: Vec<String> = items.iter().map(|_| self.out.register(ty)).collect();
                    let (space, address) = (self.space(id), self.address(id, &start));
                    let (modifier, list) = vector(&registers);
                    emit!(self.out, "ld.{space}{modifier}.{} {list}, [{address}]", suffix(ty));
                    items
                        .iter_mut()
                        .zip(registers)
                        .for_each(|(item, register)| drop(item.insert(id, register)));
                }
            }
            vectors.push((start, items));
        }
        for (start, items) in vectors {
            let mut results = Vec::new();
            for (lane, registers) in (0..).zip(items) {
                let (index, mut elements) = (self.offset(&start, lane), Elements::InRegisters(registers));
                emit_item(self, Position::of(&index), &mut elements);
                if let Elements::InRegisters(registers) = elements {
                    results.push(registers);
                }
            }
            // A kernel that never ends, or always faults, has no stores.
            for stmt in &function.body {
                if let Stmt::Store(Place::Argument(id, part), _) = *stmt {
                    let (modifier, list) =
                        vector(&Vec::from_iter(results.iter().map(|item| item[&id].clone())));
                    let (address, ty) = (self.address(id, &start), suffix(part.ty));
                    emit!(self.out, "st.global{modifier}.{ty} [{address}], {list}");
                }
            }
        }
        emit!(self.out, "ret");
    }

    fn offset(&mut self, index: &str, by: u32) -> String {
        if by == 0 { index.to_owned() } else { self.out.compute(U32, "add.u32", &[index, &by.to_string()]) }
    }
}
