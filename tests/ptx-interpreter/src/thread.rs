//! Runs one thread's instructions, until it ends or needs other threads.

use crate::memory::Access;
use crate::program::{Action, Address, Atomic, Content, Instruction, Slot, Space, Special, Transfer};
use crate::types::Type;
use crate::variable::{LocalMemory, SharedMemory};
use crate::{Cause, Failure, Kernel, Launch, Memory};

/// The most elements that a load or a store moves.
const MAX_ELEMENTS: usize = 4;

const COPY_BYTES: usize = 16;

/// Why a thread is not running. The numbers are indices of instructions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stop {
    Return,
    Exit,
    Barrier(usize),
    /// A shuffle or an `mma`, which a warp carries out together.
    Warp(usize),
}

/// Everything that is private to one thread.
pub(crate) struct Thread<'k> {
    kernel: &'k Kernel,
    /// The index of the instruction to run, or of the one that waits or failed.
    counter: usize,
    steps_left: u64,
    values: Vec<u64>,
    /// Which of `values` can be read.
    set: Vec<bool>,
    set_at_start: Vec<bool>,
    locals: LocalMemory,
    /// The shared address and the bytes of each copy that has not been waited for.
    copies: Vec<(u64, Vec<u8>)>,
}

impl<'k> Thread<'k> {
    pub(crate) fn new(kernel: &'k Kernel, launch: &Launch) -> Self {
        let initial = |content: &Content| if let Content::Immediate(bits) = content { *bits } else { 0 };
        let mut values: Vec<_> = kernel.slots.iter().map(initial).collect();
        values[Special::SLOTS..][..launch.arguments.len()].copy_from_slice(&launch.arguments);
        let set: Vec<_> =
            kernel.slots.iter().map(|content| !matches!(content, Content::Register(_))).collect();
        let locals = LocalMemory::new(&kernel.locals);
        let mut thread = Self {
            kernel,
            counter: 0,
            steps_left: 0,
            values,
            set_at_start: set.clone(),
            set,
            locals,
            copies: Vec::new(),
        };
        thread.write_special(Special::Nctaid, launch.grid);
        thread.write_special(Special::Ntid, launch.block);
        thread
    }

    #[inline]
    pub(crate) fn restart(&mut self, block: [u32; 3], position: [u32; 3], step_limit: u64) {
        self.counter = 0;
        self.steps_left = step_limit;
        self.set.copy_from_slice(&self.set_at_start);
        self.locals.restart();
        self.copies.clear();
        self.write_special(Special::Ctaid, block);
        self.write_special(Special::Tid, position);
    }

    /// A thread that stops to wait stays at that instruction until [`Self::pass_barrier`] or
    /// [`Self::finish_with_warp`].
    pub(crate) fn run(&mut self, memory: &mut Memory, shared: &mut SharedMemory) -> Result<Stop, Cause> {
        // A local copy can stay in a machine register.
        let mut steps_left = self.steps_left;
        let instructions = &self.kernel.instructions[..];
        // Running off the end is the same as `ret`.
        while let Some(Instruction { action, guard, .. }) = instructions.get(self.counter) {
            if steps_left == 0 {
                return Err(Cause::Runaway);
            }
            steps_left -= 1;
            if let Some((predicate, runs_at)) = *guard
                && (self.read(predicate)? != 0) != runs_at
            {
                self.counter += 1;
                continue;
            }
            match *action {
                Action::Unary(f, to, [a]) => self.write(to, f(self.read(a)?)),
                Action::Binary(f, to, [a, b]) => self.write(to, f(self.read(a)?, self.read(b)?)),
                Action::Ternary(f, to, [a, b, c]) => {
                    self.write(to, f(self.read(a)?, self.read(b)?, self.read(c)?));
                }
                Action::Partial(f, to, [a, b]) => {
                    self.write(to, f(self.read(a)?, self.read(b)?).map_err(Cause::Unspecified)?);
                }
                Action::Compare(comparison, to, [a, b]) => {
                    self.write(to, comparison.holds(self.read(a)?, self.read(b)?).into());
                }
                Action::Convert(conversion, to, [a]) => self.write(to, conversion.apply(self.read(a)?)),
                Action::Load { ref transfer, register, coherent } => {
                    self.load(transfer, register, coherent, memory, shared)?;
                }
                Action::Store(ref transfer) => self.store(transfer, memory, shared)?,
                Action::Atomic(ref atomic) => self.update(atomic, memory, shared)?,
                Action::Barrier => {
                    self.steps_left = steps_left;
                    return Ok(Stop::Barrier(self.counter));
                }
                Action::Shuffle(..) | Action::MatrixMultiplyAdd(..) => {
                    self.steps_left = steps_left;
                    return Ok(Stop::Warp(self.counter));
                }
                Action::StartCopy { to, from } => self.start_copy(to, from, memory, shared)?,
                Action::WaitForCopies => {
                    // Copies have no order among themselves, so here the last lands first.
                    while let Some((address, bytes)) = self.copies.pop() {
                        shared.bytes(address, COPY_BYTES)?.copy_from_slice(&bytes);
                    }
                }
                Action::Branch(target) => {
                    self.counter = target;
                    continue;
                }
                Action::Return => break,
                Action::Exit => return Ok(Stop::Exit),
            }
            self.counter += 1;
        }
        Ok(Stop::Return)
    }

    pub(crate) fn pass_barrier(&mut self) {
        self.counter += 1;
    }

    /// Moves past an instruction of the whole warp, which gives this thread's registers these bits.
    pub(crate) fn finish_with_warp(&mut self, results: impl IntoIterator<Item = (Slot, u64)>) {
        results.into_iter().for_each(|(slot, bits)| self.write(slot, bits));
        self.counter += 1;
    }

    /// The thread's `%tid`.
    pub(crate) fn position(&self) -> [u32; 3] {
        self.read_special(Special::Tid)
    }

    /// Blames the instruction that the thread is at.
    #[cold]
    pub(crate) fn failure(&self, cause: Cause) -> Failure {
        Failure {
            cause,
            kernel: self.kernel.name.clone(),
            line: self.kernel.instructions[self.counter].line,
            block: self.read_special(Special::Ctaid),
            thread: self.position(),
        }
    }

    fn load(
        &mut self,
        transfer: &Transfer,
        register: Type,
        coherent: bool,
        memory: &mut Memory,
        shared: &mut SharedMemory,
    ) -> Result<(), Cause> {
        let Transfer { space, address, ty, ref elements } = *transfer;
        let size = ty.bytes() * elements.len();
        let address = self.resolve(address, size)?;
        let bytes = match space {
            Space::Local => self.locals.read(address, size)?,
            Space::Shared => shared.bytes(address, size)?,
            Space::Global => match self.table_bytes(address, size) {
                Some(bytes) => bytes,
                None if coherent => memory.access(Access::Read, address, size)?,
                None => memory.access(Access::CachedRead, address, size)?,
            },
        };
        let mut values = [0; MAX_ELEMENTS];
        for (value, bytes) in values.iter_mut().zip(bytes.chunks_exact(ty.bytes())) {
            *value = register.truncate(ty.extend(from_bytes(bytes)));
        }
        elements.iter().zip(values).for_each(|(&slot, value)| self.write(slot, value));
        Ok(())
    }

    fn store(
        &mut self,
        transfer: &Transfer,
        memory: &mut Memory,
        shared: &mut SharedMemory,
    ) -> Result<(), Cause> {
        let Transfer { space, address, ty, ref elements } = *transfer;
        let mut values = [0; MAX_ELEMENTS];
        for (value, &slot) in values.iter_mut().zip(elements) {
            *value = self.read(slot)?;
        }
        let size = ty.bytes() * elements.len();
        let address = self.resolve(address, size)?;
        let bytes = self.writable(space, address, size, memory, shared)?;
        bytes.chunks_exact_mut(ty.bytes()).zip(values).for_each(|(bytes, value)| to_bytes(value, bytes));
        Ok(())
    }

    fn start_copy(
        &mut self,
        to: Address,
        from: Address,
        memory: &mut Memory,
        shared: &mut SharedMemory,
    ) -> Result<(), Cause> {
        let bytes = memory.access(Access::Read, self.resolve(from, COPY_BYTES)?, COPY_BYTES)?.to_vec();
        let address = self.resolve(to, COPY_BYTES)?;
        shared.bytes(address, COPY_BYTES)?.fill(Memory::POISON);
        self.copies.push((address, bytes));
        Ok(())
    }

    fn update(
        &mut self,
        atomic: &Atomic,
        memory: &mut Memory,
        shared: &mut SharedMemory,
    ) -> Result<(), Cause> {
        let Atomic { space, address, bytes: size, update, destination, sources: [b, c] } = *atomic;
        let b = self.read(b)?;
        let c = self.read(c)?;
        let address = self.resolve(address, size)?;
        let bytes = self.writable(space, address, size, memory, shared)?;
        let old = from_bytes(bytes);
        to_bytes(update(old, b, c), bytes);
        self.write(destination, old);
        Ok(())
    }

    #[inline]
    fn table_bytes(&self, address: u64, size: usize) -> Option<&'k [u8]> {
        self.kernel.tables.iter().find_map(|table| table.bytes(address, size))
    }

    /// Bytes that the caller must fill.
    #[inline(always)]
    fn writable<'m>(
        &'m mut self,
        space: Space,
        address: u64,
        size: usize,
        memory: &'m mut Memory,
        shared: &'m mut SharedMemory,
    ) -> Result<&'m mut [u8], Cause> {
        match space {
            Space::Local => self.locals.write(address, size),
            Space::Shared => shared.bytes(address, size),
            Space::Global if self.table_bytes(address, size).is_some() => Err(Cause::ReadOnly { address }),
            Space::Global => memory.access(Access::Write, address, size),
        }
    }

    /// The first byte of an access, whose `size` is a power of two.
    #[inline]
    fn resolve(&self, address: Address, size: usize) -> Result<u64, Cause> {
        let address = self.read(address.base)?.wrapping_add_signed(address.offset.into());
        if address & (size as u64 - 1) == 0 { Ok(address) } else { Err(Cause::Misaligned { address, size }) }
    }

    #[inline(always)]
    pub(crate) fn read(&self, slot: Slot) -> Result<u64, Cause> {
        if self.set[slot as usize] {
            Ok(self.values[slot as usize])
        } else {
            Err(Cause::UnsetRegister(self.name(slot)))
        }
    }

    #[inline(always)]
    fn write(&mut self, slot: Slot, bits: u64) {
        self.values[slot as usize] = bits;
        self.set[slot as usize] = true;
    }

    fn read_special(&self, register: Special) -> [u32; 3] {
        std::array::from_fn(|axis| self.values[register.first_slot() as usize + axis] as u32)
    }

    fn write_special(&mut self, register: Special, components: [u32; 3]) {
        for (slot, component) in (register.first_slot()..).zip(components) {
            self.write(slot, component.into());
        }
    }

    #[cold]
    fn name(&self, slot: Slot) -> String {
        match &self.kernel.slots[slot as usize] {
            Content::Register(name) => name.clone(),
            _ => unreachable!("only registers start unset"),
        }
    }
}

/// The little-endian number in up to eight bytes.
#[inline]
fn from_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| (bits << 8) | u64::from(byte))
}

/// Fills up to eight bytes from the low end of `bits`.
#[inline]
fn to_bytes(bits: u64, bytes: &mut [u8]) {
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}
