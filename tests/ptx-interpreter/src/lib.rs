//! Runs PTX text on the CPU, for tests.
//!
//! The interpreter follows the PTX specification and shares no code with the compiler, so a lowering
//! that assumes Rust's meaning gives wrong numbers here, as it would on a GPU. It is stricter than a
//! GPU: [`Module::load`] refuses whatever it does not know, and [`Kernel::launch`] fails wherever the
//! specification promises no result (see [`Cause`]).
//!
//! ```
//! use ptx_interpreter::{Launch, Memory, Module};
//!
//! let module = Module::load(
//!     ".version 6.0
//!      .target sm_50
//!      .address_size 64
//!      .visible .entry answer(.param .u64 out) {
//!          .reg .b64 %rd<1>;
//!          ld.param.u64 %rd0, [out];
//!          st.global.u8 [%rd0], 42;
//!          ret;
//!      }",
//! )?;
//! let mut memory = Memory::default();
//! let out = memory.allocate(1).unwrap();
//! let launch = Launch::new([1, 1, 1], [1, 1, 1], vec![out]);
//! module.kernel("answer").unwrap().launch(&launch, &mut memory)?;
//! assert_eq!(memory.bytes(out, 1).unwrap(), [42]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Text goes through `lexer`, `parser` and `decode` (which checks operands in `scope`) to become a
//! `program`, which `machine` runs against `memory` and the arrays in `variable`. What instructions
//! compute is in `arithmetic`, `approximation`, `comparison` and `conversion`.
//!
//! Threads run one after another, in order, so races go unnoticed, and so does a `bra.uni` that
//! diverges. There are no barriers, shared memory or shuffles.

mod approximation;
mod arithmetic;
mod comparison;
mod conversion;
mod decode;
mod error;
mod lexer;
mod machine;
mod memory;
mod parser;
mod program;
mod scope;
mod types;
mod variable;

pub use error::{Cause, Failure, LoadError};
pub use machine::Launch;
pub use memory::Memory;
pub use program::{Kernel, Module};
