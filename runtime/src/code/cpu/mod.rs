//! What a kernel's generated Rust is made of: tiles of items, and access to their arguments.

mod alignment;
mod atomics;
mod bands;
mod batch;
mod cells;
mod failed_lane;
mod items;
mod program;
mod row_walk;
mod shared;
mod slices;
mod slices_mut;
mod spans;
mod strided;
mod tiles;
mod traits;
mod window;

pub use alignment::align_code;
pub use bands::Band;
pub use batch::Batch;
pub use cells::{Cells, fit_the_stack, on_the_heap};
pub use program::{Code, Function, Program};
pub use row_walk::{Column, RowWalk};
pub use shared::SharedStorage;
pub use slices::Slice;
pub use spans::{Edges, Tiling, trips_left};
pub use tiles::{Called, Progress, Tile};
pub use traits::Traits;

/// How a batch, or a launch, ended.
pub(crate) type Outcome = Result<(), super::Trap>;
