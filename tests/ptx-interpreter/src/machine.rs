//! Runs a decoded kernel's grid, block by block.

use crate::block::{Block, positions};
use crate::{Failure, Kernel, Memory};

/// The shape and the arguments of a launch.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The number of blocks along x, y and z.
    pub grid: [u32; 3],
    /// The number of threads in a block along x, y and z.
    pub block: [u32; 3],
    /// The bits of each parameter. Those beyond its size are ignored.
    pub arguments: Vec<u64>,
    /// The number of instructions after which one thread counts as stuck. Waiting for other threads
    /// does not restart the count.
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
        let mut block = Block::new(self, launch);
        positions(launch.grid).try_for_each(|position| block.run(position, memory))
    }
}
