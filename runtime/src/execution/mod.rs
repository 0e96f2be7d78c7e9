//! What is the same on every GPU: queues, pooled memory, cached programs, launches that fit the limits, faults and waiting.

mod alignment;
mod compiling;
mod download;
mod driver;
#[cfg(not(target_family = "wasm"))]
mod exit;
pub(crate) mod fault;
mod guard;
mod hazards;
mod limits;
mod outcomes;
mod pace;
mod pending;
mod plan;
mod pool;
mod print_log;
mod program;
mod queue;
mod ring;
mod run;
mod timeline;
mod transfer;
pub(crate) mod wait;

pub(crate) use compiling::Stopwatch;
pub(crate) use driver::{Bound, Dispatch, Driver, Family, Mark, Opaque, Rules};
pub(crate) use guard::Count;
pub(crate) use hazards::Access;
pub use limits::{DeviceKind, Limits};
pub(crate) use pace::Load;
pub use pending::Pending;
pub(crate) use pool::{Contents, Memory, Region};
pub(crate) use queue::Queue;
pub(crate) use run::{Data, Job, Operand, Operands};
