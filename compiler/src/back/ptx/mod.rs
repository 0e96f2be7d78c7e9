//! The PTX back end: an entry point in which each block runs one striped tile, or one block of a block kernel.
//!
//! Item `i` of thread `t` is element `block * i + t` of the tile. Where a kernel's buffers are all
//! `&T` and `&mut T`, a full tile of aligned buffers is striped in vectors of up to 16 bytes
//! instead, and runs with no guards.

mod arch;
mod arrays;
mod assembly;
mod cooperation;
mod instructions;
mod item;

pub use arch::Arch;

use super::layout::{Field, Layout};
use crate::Kernel;
use crate::ir::{Scalar::*, *};
use crate::passes::lower::{Target, lower};
use assembly::{Assembly, emit, suffix};
use item::{Elements, emit_item};
use std::collections::{BTreeMap, HashMap};

/// The name of a kernel's entry point: its own, with what PTX does not allow spelled out.
pub fn entry_name(kernel: &Kernel) -> String {
    let name = &kernel.function().name;
    let spelled =
        name.chars().map(|c| if c.is_ascii() { c.to_string() } else { format!("_u{:04x}", u32::from(c)) });
    let reserved = ["WARP_SZ", "function_name", "inlined_at"].contains(&name.as_str());
    spelled.chain(reserved.then(|| "_".to_owned())).collect()
}

/// The PTX module of a kernel. [`Layout::ptx`] says how to launch it.
pub fn module(kernel: &Kernel, arch: Arch) -> String {
    let expanded = kernel.without_byte_dots().filter(|_| !arch.has_dp4a());
    let kernel = expanded.as_ref().unwrap_or(kernel);
    let (layout, name) = (Layout::ptx(kernel), entry_name(kernel));
    // A shuffle needs all 32 threads of its warp.
    let function =
        lower(kernel.function(), Target::Ptx, Some(if layout.tile.block % 32 == 0 { 32 } else { 1 }));
    let (out, arguments, faults) = Default::default();
    let mut entry = Entry { function: &function, layout: &layout, out, arguments, faults };
    entry.read_arguments(&name);
    if layout.tile.is_block {
        entry.block()
    } else {
        entry.tile()
    }
    entry.record_faults();

    let params = layout.slots.iter().enumerate().map(|(i, slot)| {
        let comma = if i + 1 < layout.slots.len() { "," } else { "" };
        format!("    .param .{} {name}_param_{i}{comma} // {}\n", suffix(slot.ty), slot.name.escape_default())
    });
    format!(
        "// Written by Striate.\n\n.version {}\n.target {arch}\n.address_size 64\n\n\
         {}.visible .entry {name}(\n{})\n.reqntid {}, 1, 1\n{{\n{}{}}}\n",
        arch.version,
        arrays::tables(&function),
        params.collect::<String>(),
        layout.tile.block,
        arrays::locals(&function),
        entry.out.finish(),
    )
}

/// Where a failed check jumps to, and the operands that it reports.
struct FaultStub {
    label: String,
    site: SiteId,
    item: String,
    /// The detail, and then what it quotes.
    words: Vec<String>,
}

struct Entry<'a> {
    function: &'a Function,
    layout: &'a Layout,
    out: Assembly,
    /// The register of each slot of the layout.
    arguments: Vec<String>,
    faults: Vec<FaultStub>,
}

impl Entry<'_> {
    fn read_arguments(&mut self, name: &str) {
        self.out.comment("The arguments.");
        for (i, slot) in self.layout.slots.iter().enumerate() {
            let opcode = format!("ld.param.{}", suffix(slot.ty));
            let mut register = self.out.compute(slot.ty, &opcode, &[&format!("[{name}_param_{i}]")]);
            if matches!(slot.field, Field::Pointer(_) | Field::FaultPointer) {
                register = self.out.compute(U64, "cvta.to.global.u64", &[&register]);
            }
            self.arguments.push(register);
        }
    }

    fn argument(&self, field: Field) -> String {
        self.arguments[self.layout.position(field)].clone()
    }

    /// The register with the address of an element.
    fn address(&mut self, buffer: ParamId, index: &str) -> String {
        let (base, size) =
            (self.argument(Field::Pointer(buffer)), self.function[buffer].form.bytes().to_string());
        self.out.compute(U64, "mad.wide.u32", &[index, &size, &base])
    }

    /// Inputs cannot alias outputs, so they may go through the read-only cache.
    fn space(&self, buffer: ParamId) -> &'static str {
        if self.function[buffer].kind.is_output() { "global" } else { "global.nc" }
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
        emit_item(self, &block, &mut Elements::InMemory);
        emit!(self.out, "ret");
    }

    fn tile(&mut self) {
        let (tile, count) = (self.layout.tile, self.argument(Field::Extent(Query::Count)));
        self.out.comment("This block's tile: its first item, and how many remain from there.");
        let thread = self.out.compute(U32, "mov.u32", &["%tid.x"]);
        let block = self.out.compute(U32, "mov.u32", &["%ctaid.x"]);
        let first = self.out.compute(U32, "mul.lo.u32", &[&block, &tile.size().to_string()]);
        let left = self.out.compute(U32, "sub.u32", &[&count, &first]);
        if let Some(width) = self.vector_width() {
            let guarded = self.out.label();
            self.require_full_and_aligned(&left, &guarded);
            self.full_tile(&first, &thread, width);
            self.out.place(&guarded);
        }

        self.out.comment("One item at a time, each guarded.");
        let (next, done) = (self.out.label(), self.out.label());
        let offset = self.out.compute(U32, "mov.u32", &[&thread]);
        let end = self.out.compute(U32, "min.u32", &[&left, &tile.size().to_string()]);
        self.out.place(&next);
        let past = self.out.compute(Bool, "setp.ge.u32", &[&offset, &end]);
        emit!(self.out, "@{past} bra {done}");
        let index = self.out.compute(U32, "add.u32", &[&first, &offset]);
        emit_item(self, &index, &mut Elements::InMemory);
        if tile.items > 1 {
            emit!(self.out, "add.u32 {offset}, {offset}, {}", tile.block);
            emit!(self.out, "bra {next}");
        }
        self.out.place(&done);
        emit!(self.out, "ret");
    }

    /// How many neighbouring items a thread moves at once, if that is more than one.
    fn vector_width(&self) -> Option<u32> {
        let params = &self.function.params;
        let widest = self.whole_items()?.into_values().map(Scalar::bytes).max()?;
        // Neighbouring threads would be several elements apart in a slice, which wastes bandwidth. A guard is a
        // slice too, and rightly: a vector is stored whole, even if some of its items must not run.
        let no_slices = !params.iter().any(|param| param.kind.is_slice());
        [4, 2]
            .into_iter()
            .find(|width| no_slices && width * widest <= 16 && self.layout.tile.items.is_multiple_of(*width))
    }

    fn require_full_and_aligned(&mut self, left: &str, otherwise: &str) {
        let buffers = self.function.params().filter(|(_, param)| param.kind.is_item());
        let pointers: Vec<String> = buffers.map(|(id, _)| self.argument(Field::Pointer(id))).collect();
        let all = pointers.into_iter().reduce(|a, b| self.out.compute(U64, "or.b64", &[&a, &b]));
        let low_bits = self.out.compute(U64, "and.b64", &[&all.unwrap_or_default(), "15"]);
        let aligned = self.out.compute(Bool, "setp.eq.u64", &[&low_bits, "0"]);
        let full = self.out.compute(Bool, "setp.ge.u32", &[left, &self.layout.tile.size().to_string()]);
        let both = self.out.compute(Bool, "and.pred", &[&aligned, &full]);
        emit!(self.out, "@!{both} bra {otherwise}");
    }

    /// All the loads come first, so that they are in flight together.
    fn full_tile(&mut self, first: &str, thread: &str, width: u32) {
        let (function, tile) = (self.function, self.layout.tile);
        self.out.comment("A full tile, in vectors.");
        let own = self.out.compute(U32, "mad.lo.u32", &[thread, &width.to_string(), first]);
        let mut vectors = Vec::new();
        for stripe in 0..tile.items / width {
            let start = self.offset(&own, stripe * width * tile.block);
            let mut items = vec![HashMap::new(); width as usize];
            for (id, ty) in self.whole_items().unwrap_or_default() {
                if function.computes(|op| matches!(op, Op::Load(Place::Argument(read, _)) if *read == id)) {
                    let registers: Vec<String> = items.iter().map(|_| self.out.register(ty)).collect();
                    let (space, address) = (self.space(id), self.address(id, &start));
                    emit!(
                        self.out,
                        "ld.{space}.v{width}.{} {{{}}}, [{address}]",
                        suffix(ty),
                        registers.join(", ")
                    );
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
                emit_item(self, &index, &mut elements);
                if let Elements::InRegisters(registers) = elements {
                    results.push(registers);
                }
            }
            // A kernel that never ends, or always faults, has no stores.
            for stmt in &function.body {
                if let Stmt::Store(Place::Argument(id, part), _) = *stmt {
                    let registers: Vec<&str> = results.iter().map(|item| item[&id].as_str()).collect();
                    let (address, ty) = (self.address(id, &start), suffix(part.ty));
                    emit!(self.out, "st.global.v{width}.{ty} [{address}], {{{}}}", registers.join(", "));
                }
            }
        }
        emit!(self.out, "ret");
    }

    fn offset(&mut self, index: &str, by: u32) -> String {
        if by == 0 { index.to_owned() } else { self.out.compute(U32, "add.u32", &[index, &by.to_string()]) }
    }

    fn record_faults(&mut self) {
        if self.faults.is_empty() {
            return;
        }
        self.out.comment("The first item to fault claims the record and fills it in.");
        let words = Vec::from_iter((0..3 + self.function.quoted_words()).map(|_| self.out.register(U32)));
        let record = self.out.label();
        for FaultStub { label, site, item, words: own } in std::mem::take(&mut self.faults) {
            self.out.place(&label);
            for (word, source) in words
                .iter()
                .zip([site.0.to_string(), item].into_iter().chain(own).chain(std::iter::repeat("0".into())))
            {
                emit!(self.out, "mov.u32 {word}, {source}");
            }
            emit!(self.out, "bra {record}");
        }
        self.out.place(&record);
        self.record(&words);
        emit!(self.out, "ret");
    }

    /// Fills the record in with a site, an item, a detail and what is quoted, unless another thread has claimed it.
    fn record(&mut self, words: &[String]) {
        let pointer = self.argument(Field::FaultPointer);
        let before = self.out.compute(U32, "atom.global.cas.b32", &[&format!("[{pointer}]"), "0", "1"]);
        let claimed = self.out.compute(Bool, "setp.eq.u32", &[&before, "0"]);
        for (i, word) in (1..).zip(words) {
            emit!(self.out, "@{claimed} st.global.u32 [{pointer}+{}], {word}", 4 * i);
        }
    }
}
