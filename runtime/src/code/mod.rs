//! What `#[kernel]` embeds in a program: a kernel's description, and its code for the CPU.

pub(crate) mod cpu;
pub(crate) mod dump;
#[cfg(feature = "compiler")]
mod instance_cache;
mod kernel;
mod launch;
mod placement;
pub(crate) mod printing;
mod source;
mod text;
mod trap;

#[cfg(feature = "compiler")]
pub(crate) use instance_cache::InstanceCache;
pub(crate) use kernel::Specialisation;
pub use kernel::{Definition, Kernel, Parameter, define, identity, never};
pub(crate) use launch::{HostArgument, Launch, Size, launch_input};
#[cfg(feature = "compiler")]
pub(crate) use placement::coordinates;
pub(crate) use placement::{Placement, Window, boxes};
pub use source::{Constant, Embedded, Generic, Importer, Key, Source, concatenate, narrow, same};
pub use trap::{Site, Trap, quoting};
pub(crate) use trap::{count_too_high, describe};
