//! The contract between GPU code and whatever launches it: the tile, the arguments, the fault record.

use super::bindings::Bindings;
use crate::Kernel;
use crate::ir::*;

/// The 32-bit words of a fault record: nonzero once claimed, the site, the item, and the detail.
///
/// Code that [quotes values](Function::quoted_words) writes their words after these. Exported code quotes none.
pub const FAULT_WORDS: usize = 4;

/// The share of a launch that one block of threads runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    /// Threads in the block.
    pub block: u32,
    /// Items for each thread.
    pub items: u32,
    /// Whether it is a block kernel's, so that a launch counts blocks and not their items.
    pub is_block: bool,
}

impl Tile {
    /// The tile of a kernel.
    pub fn of(kernel: &Kernel) -> Self {
        let block =
            if let Some(Count::Fixed(threads)) = kernel.tuning().block { threads as u32 } else { 256 };
        Self { block, items: kernel.items_per_thread(), is_block: kernel.function().threads.is_some() }
    }

    /// How much of a launch's count it takes up.
    pub fn size(self) -> u32 {
        if self.is_block { 1 } else { self.block * self.items }
    }
}

/// A tile that is a rectangle of a plane. Its threads fill rows, and each of a thread's items is that many rows below the last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// Its place among the shapes that a tile can have, widest first.
    pub number: usize,
    /// The threads in a row.
    pub columns: u32,
    /// The rows of threads.
    pub rows: u32,
}

impl Patch {
    /// How many shapes a tile can have.
    pub const SHAPES: usize = 3;

    /// The widest in which few of a launch's threads would be idle.
    pub fn fitting(tile: Tile, dimensions @ [width, height, _]: [usize; 3]) -> Option<Self> {
        /// Every adapter takes so many workgroups in each dimension.
        const MOST_WORKGROUPS: usize = 65_535;
        let shapes = (0..Self::SHAPES).map(|number| (number, 1 << (2 * number)));
        let shapes = shapes.filter(|&(_, rows)| !tile.is_block && tile.block.is_multiple_of(rows));
        shapes.map(|(number, rows)| Self { number, columns: tile.block / rows, rows }).find(|patch| {
            let padded = |side: usize, threads: u32| (side as u64).next_multiple_of(threads.into());
            let threads = padded(width, patch.columns).saturating_mul(padded(height, patch.rows));
            patch.workgroups(tile, dimensions).iter().all(|&count| count <= MOST_WORKGROUPS)
                && threads - threads / 5 <= width as u64 * height as u64
        })
    }

    /// How many cover a launch, in each dimension.
    pub fn workgroups(self, tile: Tile, [width, height, depth]: [usize; 3]) -> [usize; 3] {
        [width.div_ceil(self.columns as usize), height.div_ceil((self.rows * tile.items) as usize), depth]
    }
}

/// What one argument of the GPU code holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// The scalar of this type at this offset in a by-value argument. A `bool` is 0 or 1, a half is its
    /// bits, and what is narrower than 32 bits is extended.
    Value(ParamId, u32, Scalar),
    /// The address of a buffer.
    Pointer(ParamId),
    /// The bytes from the start of its binding to a buffer's first element.
    Start(ParamId),
    /// The length of a slice.
    Len(ParamId),
    /// The launch's item count, width, height or depth.
    Extent(Query),
    /// The items that this dispatch of a shader runs, since a launch may take several.
    Items,
    /// The launch's number for the first of them, whose elements come first in `&T` and `&mut T` buffers.
    First,
    /// The address of the fault record.
    FaultPointer,
    /// The first word of the fault record, within the buffer that is bound last.
    FaultOffset,
    /// Zero, which the shader's compiler cannot know.
    Zero,
}

/// One argument of the GPU code.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// A name for people.
    pub name: String,
    /// What it holds.
    pub field: Field,
    /// Its type.
    pub ty: Scalar,
    /// Its offset in bytes when the arguments are packed, each at its natural alignment.
    pub offset: u32,
}

/// How a kernel's GPU code is launched.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The tile that each block runs.
    pub tile: Tile,
    /// The arguments, in order.
    pub slots: Vec<Slot>,
}

impl Layout {
    /// The layout of the PTX entry point, whose parameters are the slots.
    pub fn ptx(kernel: &Kernel) -> Self {
        let mut layout = Self::parameters(kernel, true);
        if kernel.can_fault() {
            layout.push("fault".into(), Field::FaultPointer, Scalar::U64);
        }
        layout
    }

    /// The layout of the shaders, whose arguments are a struct of the slots.
    pub fn shader(kernel: &Kernel, bindings: &Bindings) -> Self {
        let mut layout = Self::parameters(kernel, false);
        layout.push("dispatch_count".into(), Field::Items, Scalar::U32);
        if kernel.asks(&[Query::Index, Query::X, Query::Y, Query::Z]) {
            layout.push("dispatch_first".into(), Field::First, Scalar::U32);
        }
        if bindings.has_record(kernel) {
            layout.push("fault_offset".into(), Field::FaultOffset, Scalar::U32);
        }
        layout.push("zero".into(), Field::Zero, Scalar::U32);
        layout
    }

    /// The bytes that the packed arguments take.
    pub fn bytes(&self) -> u32 {
        self.slots.last().map_or(0, |slot| slot.offset + slot.ty.bytes())
    }

    /// The field that holds part of a by-value argument.
    #[cfg(feature = "generate")]
    pub(super) fn value_field(function: &Function, param: ParamId, part: Part) -> Field {
        let offset = function.constant(part.offset).expect("a by-value argument is read at constant offsets");
        Field::Value(param, offset.bits as u32, part.ty)
    }

    /// The position of a field among the slots.
    #[cfg(feature = "generate")]
    pub(super) fn position(&self, field: Field) -> usize {
        self.slots
            .iter()
            .position(|slot| slot.field == field)
            .expect("the layout has each field that is read")
    }

    fn parameters(kernel: &Kernel, with_pointers: bool) -> Self {
        let mut layout = Self { tile: Tile::of(kernel), slots: Vec::new() };
        for (id, Param { name, kind, form, .. }) in kernel.function().params() {
            if *kind == ParamKind::Value {
                for Leaf { path, offset, ty } in form.leaves() {
                    layout.push(
                        format!("{name}{path}"),
                        Field::Value(id, offset, ty.stored()),
                        ty.stored().promoted(),
                    );
                }
            } else if with_pointers {
                layout.push(name.clone(), Field::Pointer(id), Scalar::U64);
            } else {
                layout.push(format!("{name}_start"), Field::Start(id), Scalar::U32);
            }
            if kind.is_slice() {
                layout.push(format!("{name}_len"), Field::Len(id), Scalar::U32);
            }
        }
        let shape = [Query::Width, Query::Height, Query::Depth];
        let asks_shape = kernel.asks(&shape) || kernel.asks(&[Query::X, Query::Y, Query::Z]);
        let count = (with_pointers || kernel.asks(&[Query::Count])).then_some(Query::Count);
        for query in count.into_iter().chain(shape.into_iter().filter(|_| asks_shape)) {
            layout.push(query.name().into(), Field::Extent(query), Scalar::U32);
        }
        layout
    }

    fn push(&mut self, name: String, field: Field, ty: Scalar) {
        let offset = self.bytes().next_multiple_of(ty.bytes());
        self.slots.push(Slot { name, field, ty, offset });
    }
}
