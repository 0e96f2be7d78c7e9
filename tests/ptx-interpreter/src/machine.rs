//! Runs a decoded kernel: the grid block by block, and each block thread by thread.

use crate::memory::Access;
use crate::program::{Action, Address, Content, Instruction, Slot, Space, Special, Transfer};
use crate::types::Type;
use crate::variable::LocalMemory;
use crate::{Cause, Failure, Kernel, Memory};

/// The most elements that a load or a store moves.
const MAX_ELEMENTS: usize = 4;

/// The shape and the arguments of a launch.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The number of blocks along x, y and z.
    pub grid: [u32; 3],
    /// The number of threads in a block along x, y and z.
    pub block: [u32; 3],
    /// The bits of each parameter. Those beyond its size are ignored.
    pub arguments: Vec<u64>,
    /// The number of instructions after which one thread counts as stuck.
    pub step_limit: u64,
}

impl Launch {
    /// A launch in which each thread may run two billion instructions.
    pub fn new(grid: [u32; 3], block: [u32; 3], arguments: Vec<u64>) -> Self {
        Self { grid, block, arguments, step_limit: 2_000_000_000 }
    }
}

impl Kernel {
    /// Runs every thread of the grid, stopping at the first that fails.
    ///
    /// # Panics
    ///
    /// If there is not one argument for each parameter, or the kernel does not
    /// [allow](Self::allows_block) the block's shape.
    pub fn launch(&self, launch: &Launch, memory: &mut Memory) -> Result<(), Failure> {
        assert_eq!(launch.arguments.len(), self.parameters.len(), "the arguments of `{}`", self.name);
        assert!(self.allows_block(launch.block), "`{}` does not allow {:?}", self.name, launch.block);
        memory.begin_launch();
        let mut thread = Thread::new(self, launch);
        positions(launch.grid).try_for_each(|block| self.run_block(launch, block, &mut thread, memory))
    }

    /// This is the whole scheduler. No instruction waits for another thread, so each runs to its end,
    /// and one `Thread` serves for all of them.
    fn run_block(
        &self,
        launch: &Launch,
        block: [u32; 3],
        thread: &mut Thread,
        memory: &mut Memory,
    ) -> Result<(), Failure> {
        for position in positions(launch.block) {
            thread.restart(block, position);
            thread.run(memory, launch.step_limit).map_err(|cause| Failure {
                cause,
                kernel: self.name.clone(),
                line: self.instructions[thread.counter].line,
                block,
                thread: position,
            })?;
        }
        Ok(())
    }
}

/// Every position within `extents`, with x changing fastest.
fn positions([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

/// Everything that is private to one thread.
struct Thread<'k> {
    kernel: &'k Kernel,
    /// The index of the instruction to run, or of the one that failed.
    counter: usize,
    values: Vec<u64>,
    /// Which of `values` can be read.
    set: Vec<bool>,
    set_at_start: Vec<bool>,
    locals: LocalMemory,
}

impl<'k> Thread<'k> {
    fn new(kernel: &'k Kernel, launch: &Launch) -> Self {
        let initial = |content: &Content| if let Content::Immediate(bits) = content { *bits } else { 0 };
        let mut values: Vec<_> = kernel.slots.iter().map(initial).collect();
        values[Special::SLOTS..][..launch.arguments.len()].copy_from_slice(&launch.arguments);
        let set: Vec<_> =
            kernel.slots.iter().map(|content| !matches!(content, Content::Register(_))).collect();
        let locals = LocalMemory::new(&kernel.locals);
        let mut thread = Self { kernel, counter: 0, values, set_at_start: set.clone(), set, locals };
        thread.write_special(Special::Nctaid, launch.grid);
        thread.write_special(Special::Ntid, launch.block);
        thread
    }

    fn restart(&mut self, block: [u32; 3], position: [u32; 3]) {
        self.counter = 0;
        self.set.copy_from_slice(&self.set_at_start);
        self.locals.restart();
        self.write_special(Special::Ctaid, block);
        self.write_special(Special::Tid, position);
    }

    fn run(&mut self, memory: &mut Memory, mut steps_left: u64) -> Result<(), Cause> {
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
                    self.load(transfer, register, coherent, memory)?;
                }
                Action::Store(ref transfer) => self.store(transfer, memory)?,
                Action::CompareAndSwap(address, to, [expected, new]) => {
                    let (expected, new) = (self.read(expected)?, self.read(new)?);
                    let bytes = self.writable(self.resolve(address, 4)?, 4, memory)?;
                    let old = from_bytes(bytes);
                    to_bytes(if old == expected { new } else { old }, bytes);
                    self.write(to, old);
                }
                Action::Branch(target) => {
                    self.counter = target;
                    continue;
                }
                Action::Return => break,
            }
            self.counter += 1;
        }
        Ok(())
    }

    fn load(
        &mut self,
        transfer: &Transfer,
        register: Type,
        coherent: bool,
        memory: &mut Memory,
    ) -> Result<(), Cause> {
        let Transfer { space, address, ty, ref elements } = *transfer;
        let size = ty.bytes() * elements.len();
        let address = self.resolve(address, size)?;
        let bytes = match space {
            Space::Local => self.locals.read(address, size)?,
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

    fn store(&mut self, transfer: &Transfer, memory: &mut Memory) -> Result<(), Cause> {
        let Transfer { space, address, ty, ref elements } = *transfer;
        let mut values = [0; MAX_ELEMENTS];
        for (value, &slot) in values.iter_mut().zip(elements) {
            *value = self.read(slot)?;
        }
        let size = ty.bytes() * elements.len();
        let address = self.resolve(address, size)?;
        let bytes = match space {
            Space::Local => self.locals.write(address, size)?,
            Space::Global => self.writable(address, size, memory)?,
        };
        bytes.chunks_exact_mut(ty.bytes()).zip(values).for_each(|(bytes, value)| to_bytes(value, bytes));
        Ok(())
    }

    #[inline]
    fn table_bytes(&self, address: u64, size: usize) -> Option<&'k [u8]> {
        self.kernel.tables.iter().find_map(|table| table.bytes(address, size))
    }

    /// Global memory that is no table.
    #[inline]
    fn writable<'m>(&self, address: u64, size: usize, memory: &'m mut Memory) -> Result<&'m mut [u8], Cause> {
        match self.table_bytes(address, size) {
            Some(_) => Err(Cause::ReadOnly { address }),
            None => memory.access(Access::Write, address, size),
        }
    }

    /// The first byte of an access, whose `size` is a power of two.
    #[inline]
    fn resolve(&self, address: Address, size: usize) -> Result<u64, Cause> {
        let address = self.read(address.base)?.wrapping_add_signed(address.offset.into());
        if address & (size as u64 - 1) == 0 { Ok(address) } else { Err(Cause::Misaligned { address, size }) }
    }

    #[inline(always)]
    fn read(&self, slot: Slot) -> Result<u64, Cause> {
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
