//! What `striate-cluster` needs to launch a kernel on buffers that several devices share. **Internal**, as all of `__private` is.

#[cfg(feature = "compiler")]
mod footprints;

pub use super::view::{Source, Target};
#[cfg(feature = "compiler")]
pub use striate_compiler::passes::footprint::Footprint;

use super::argument::Argument;
use super::routes;
use crate::base::error;
use crate::code::{Placement, Window, boxes};
use crate::{Device, Error, Kernel, Result, View, ViewMut};
use std::any::Any;
use std::ops::Range;
use striate_compiler::ir::{ParamId, ParamKind};

/// Plain elements, of which this device holds only some.
pub trait Distributed: Any {
    /// How many there are on all devices.
    fn total(&self) -> usize;

    /// Runs this device's part of a launch, whose first distributed argument this is.
    fn launch(&self, launch: &WholeLaunch<'_>) -> Result<()>;
}

/// A launch whose lengths have been checked, and whose outputs are all distributed.
pub struct WholeLaunch<'a> {
    /// Where it was launched.
    pub device: &'a Device,
    /// Its kernel.
    pub kernel: &'static Kernel,
    dimensions: [usize; 3],
    arguments: &'a [Argument<'a>],
}

/// One of its distributed arguments.
#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    /// Its place among all the arguments.
    pub position: usize,
    /// The parameter's name.
    pub name: &'static str,
    /// Whether each item can use any element, and not only its own.
    pub is_slice: bool,
    /// Whether the kernel may write to it.
    pub is_output: bool,
    /// Whether the kernel can depend on what it held.
    pub is_read: bool,
    /// The argument.
    pub elements: &'a dyn Distributed,
}

/// What this device holds of a distributed argument.
pub struct Piece<'a> {
    start: usize,
    bytes: Argument<'a>,
}

impl<'a> Piece<'a> {
    /// Of an input: the bytes of the elements from `start` on. After the last element they may go on from the first.
    pub fn input(start: usize, bytes: View<'a, u8>) -> Self {
        Self { start, bytes: Argument::view(ParamKind::Slice, bytes, false) }
    }

    /// The same, of an output.
    pub fn output(start: usize, bytes: ViewMut<'a, u8>) -> Self {
        Self { start, bytes: Argument::view_mut(ParamKind::SliceMut, bytes, false) }
    }
}

impl<'a> WholeLaunch<'a> {
    pub(super) fn new(
        device: &'a Device,
        kernel: &'static Kernel,
        dimensions: [usize; 3],
        is_indirect: bool,
        arguments: &'a [Argument<'a>],
    ) -> Result<Self> {
        let name = kernel.name();
        if is_indirect {
            return Err(error!(
                Unsupported,
                "kernel `{name}`: an indirect launch cannot take a sharded buffer"
            ));
        }
        match arguments.iter().position(|own| own.kind.is_output() && own.distributed.is_none()) {
            None => Ok(Self { device, kernel, dimensions, arguments }),
            Some(position) => Err(error!(
                Unsupported,
                "kernel `{name}`: `{}` is not sharded, so each rank's would lack what the others' items write. \
                 Shard it, or launch on each rank's `shard_mut()` and combine the results",
                kernel.parameter_name(position)
            )),
        }
    }

    /// Its width, height and depth.
    pub fn dimensions(&self) -> [usize; 3] {
        self.dimensions
    }

    /// Its distributed arguments, in order.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'a>> {
        let all = self.kernel.parameters().zip(self.arguments).enumerate();
        all.filter_map(|(position, (parameter, argument))| {
            Some(Parameter {
                position,
                name: parameter.name,
                is_slice: argument.kind.is_slice(),
                is_output: argument.kind.is_output(),
                is_read: parameter.is_read,
                elements: argument.distributed?,
            })
        })
    }

    /// Gives the error that running it would, if it asks more of a GPU than that has.
    #[cfg(feature = "compiler")]
    pub fn require_support(&self) -> Result<()> {
        self.device.queue().map_or(Ok(()), |queue| queue.require_support(&*self.compiled()?))
    }

    /// The kernel's IR.
    #[cfg(feature = "compiler")]
    fn compiled(&self) -> Result<std::sync::Arc<striate_compiler::Kernel>> {
        use crate::code::InstanceCache;
        static COMPILED: InstanceCache<striate_compiler::Kernel> = InstanceCache::new();
        let arguments = Vec::from_iter(self.arguments.iter().map(Argument::for_host));
        let lengths = self.kernel.shared_lengths(|position| arguments[position].value());
        COMPILED.get(self.kernel, lengths, |capacities| self.kernel.compiled(false, capacities))
    }

    /// Runs or queues some items, given a piece for each distributed argument. Unless the device is a GPU, a slice's must have room for all its elements.
    pub fn run(&self, items: Range<usize>, pieces: &mut [Piece<'_>]) -> Result<()> {
        self.require(items.end <= self.dimensions.iter().product())?;
        for (first, extent) in boxes(items, self.dimensions) {
            let mut placement = Placement { first, whole: self.dimensions, windows: Vec::new() };
            let mut pieces = pieces.iter();
            let mut arguments = Vec::new();
            for (position, whole) in self.arguments.iter().enumerate() {
                let piece = whole.distributed.and_then(|_| pieces.next());
                self.require(piece.is_some() == whole.distributed.is_some())?;
                // These copies are all that uses the elements until the box has been run.
                let (start, mut own) =
                    piece.map_or(Ok((0, Argument { ..*whole })), |piece| self.typed(piece, whole))?;
                if own.kind.is_item() {
                    let count: usize = extent.iter().product();
                    self.require(start <= first && first - start + count <= own.place.len)?;
                    let skipped = (first - start) * own.element.bytes();
                    // SAFETY: the elements before the box's first are within the argument.
                    own.host = own.host.map(|host| unsafe { host.add(skipped) });
                    own.place.offset += skipped;
                    own.place.len = count;
                } else if start != 0 || own.place.len != whole.place.len {
                    self.require(self.device.kind().is_gpu() && own.place.len > 0)?;
                    placement.windows.push(Window {
                        slice: ParamId(position as u32),
                        start,
                        whole: whole.place.len,
                    });
                }
                arguments.push(own);
            }
            routes::run(self.device, self.kernel, (extent, Some(&placement)), &mut arguments)?;
        }
        Ok(())
    }

    /// A piece as an argument of the kind and the element that its parameter has, and the index of its first element.
    fn typed<'p>(&self, piece: &Piece<'p>, whole: &Argument<'_>) -> Result<(usize, Argument<'p>)> {
        let mut own = Argument { kind: whole.kind, element: whole.element, ..piece.bytes };
        own.place.len /= whole.element.bytes().max(1);
        let is_aligned = own.place.offset.is_multiple_of(whole.element.alignment());
        let is_here = own.place.storage.is_some_and(|storage| storage.device == *self.device);
        self.require(is_aligned && is_here && piece.bytes.kind.is_output() == whole.kind.is_output())?;
        Ok((piece.start, own))
    }

    fn require(&self, fits: bool) -> Result<()> {
        let name = self.kernel.name();
        fits.then_some(())
            .ok_or_else(|| error!(InvalidArgument, "kernel `{name}`: a shard does not fit its launch"))
    }
}

/// An [`Error::Rank`].
pub fn rank_error(rank: usize, item: Option<usize>, message: String) -> Error {
    Error::Rank { rank, item, message }
}

/// An [`Error::Group`].
pub fn group_error(message: String) -> Error {
    Error::Group { message }
}
