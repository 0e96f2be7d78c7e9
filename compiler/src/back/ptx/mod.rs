//! The PTX back end: an entry point in which each block runs one striped tile, one patch, or one block of a block kernel.

mod arch;
mod arrays;
mod assembly;
mod cooperation;
mod copies;
mod instructions;
mod item;
mod tiles;
mod vectors;

pub use arch::Arch;

use super::layout::{Field, Layout, Patch};
use super::vectors::{Alignment, OwnElements};
use crate::Kernel;
use crate::ir::{Scalar::*, *};
use crate::passes::gpu::lower::{Target, lower};
use assembly::{Assembly, emit, suffix};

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
    module_with(kernel, arch, None, Alignment::Unknown)
}

/// The same, for some launches. With a patch, the grid is its [workgroups](Patch::workgroups).
pub fn module_with(kernel: &Kernel, arch: Arch, patch: Option<Patch>, alignment: Alignment) -> String {
    let expanded = if arch.has_dp4a() { None } else { kernel.without_byte_dots() };
    let kernel = expanded.as_ref().unwrap_or(kernel);
    let layout = Layout::ptx(kernel);
    let name = entry_name(kernel);
    // A shuffle needs all 32 threads of its warp.
    let lanes = if layout.tile.block.is_multiple_of(32) { 32 } else { 1 };
    let target = Target::Ptx { has_coordinates: patch.is_some(), has_bf16: arch.is_ampere_or_later() };
    let matrix_units = (arch.is_ampere_or_later() && lanes == 32).then_some(MatrixUnits::Mma);
    let function = lower(kernel.function(), target, Some(lanes), matrix_units);
    let mut entry = Entry {
        function: &function,
        layout: &layout,
        arch,
        alignment,
        own: OwnElements::of(kernel),
        out: Assembly::default(),
        arguments: Vec::new(),
        faults: Vec::new(),
        merges: false,
        has_copies: false,
    };
    entry.read_arguments(&name);
    entry.items(patch);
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
    arch: Arch,
    alignment: Alignment,
    own: Option<OwnElements>,
    out: Assembly,
    /// The register of each slot of the layout.
    arguments: Vec<String>,
    faults: Vec<FaultStub>,
    /// Whether the code being written is for aligned buffers, and so merges accesses into [`vectors`].
    merges: bool,
    /// Whether any of the code so far has an asynchronous copy.
    has_copies: bool,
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
        let base = self.argument(Field::Pointer(buffer));
        let size = self.function[buffer].form.bytes().to_string();
        // The assembler makes one instruction of these two, and several of a `mad`.
        let offset = self.out.compute(U64, "mul.wide.u32", &[index, &size]);
        self.out.compute(U64, "add.u64", &[&base, &offset])
    }

    /// Inputs cannot alias outputs, so they may go through the read-only cache.
    fn space(&self, buffer: ParamId) -> &'static str {
        if self.function[buffer].kind.is_output() { "global" } else { "global.nc" }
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
            self.describe_fault(&words, site, item, own);
            emit!(self.out, "bra {record}");
        }
        self.out.place(&record);
        self.claim_record(&words);
        if self.has_copies {
            emit!(self.out, "cp.async.wait_all");
        }
        // Barriers and shuffles wait only for the threads that have not exited.
        emit!(self.out, "exit");
    }

    /// Records a fault, and goes on.
    fn report(&mut self, site: SiteId, item: String, own: Vec<String>) {
        let words = Vec::from_iter((0..3 + self.function.quoted_words()).map(|_| self.out.register(U32)));
        self.describe_fault(&words, site, item, own);
        self.claim_record(&words);
    }

    /// Fills the registers for a record's words.
    fn describe_fault(&mut self, words: &[String], site: SiteId, item: String, own: Vec<String>) {
        let sources = [site.0.to_string(), item].into_iter().chain(own).chain(std::iter::repeat("0".into()));
        for (word, source) in words.iter().zip(sources) {
            emit!(self.out, "mov.u32 {word}, {source}");
        }
    }

    fn claim_record(&mut self, words: &[String]) {
        if self.layout.tile.is_block {
            let member = self.out.compute(U32, "mov.u32", &["%tid.x"]);
            emit!(self.out, "mad.lo.u32 {0}, {0}, {1}, {member}", words[1], self.layout.tile.block);
        }
        let pointer = self.argument(Field::FaultPointer);
        let before = self.out.compute(U32, "atom.global.cas.b32", &[&format!("[{pointer}]"), "0", "1"]);
        let claimed = self.out.compute(Bool, "setp.eq.u32", &[&before, "0"]);
        for (i, word) in (1..).zip(words) {
            emit!(self.out, "@{claimed} st.global.u32 [{pointer}+{}], {word}", 4 * i);
        }
    }
}
