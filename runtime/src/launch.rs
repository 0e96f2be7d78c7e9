//! The one path that every launch takes: check the arguments, run, and pass faults on.

use crate::argument::Argument;
use crate::device::Backend;
use crate::error::error;
use crate::fault::{Ticket, Tickets};
use crate::kernel::Parameter;
use crate::{Device, Kernel, Result};
use striate_compiler::ir::ParamKind;

/// A bound that no type meets. It is put on the `launch` of a kernel that has to be told its extent.
#[diagnostic::on_unimplemented(
    message = "kernel `{Self}` cannot tell the size of its launch from its arguments",
    label = "it has no `&T` or `&mut T` parameter, or it asks `Thread` about rows or planes",
    note = "write `{Self}::over(n).launch(…)` or `{Self}::over([width, height]).launch(…)`"
)]
pub trait KnowsItsLength {}

/// A launch whose arguments have been checked. Nothing else uses them while it lives.
pub(crate) struct Launch<'a> {
    pub kernel: &'static Kernel,
    pub dimensions: [usize; 3],
    /// The number of items, which is not zero. Every `&T` and `&mut T` argument has this many elements.
    pub count: usize,
    pub arguments: &'a [Argument<'a>],
}

/// Launches a kernel over an extent, or else over the elements of its `&T` and `&mut T` arguments.
pub fn launch(
    device: &Device,
    kernel: &'static Kernel,
    extent: Option<[usize; 3]>,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    kernel.require_callees()?;
    let count = count(kernel, extent, arguments)?;
    let mut launch = Launch { kernel, dimensions: extent.unwrap_or([count, 1, 1]), count, arguments };
    launch.require_device(device)?;
    if count == 0 {
        return Ok(());
    }
    launch.require_32_bits()?;

    let mut tickets = launch.inherited();
    match &device.0 {
        Backend::Cpu(cpu) => {
            if tickets.is_empty()
                && let Err(trap) = cpu.run(&mut launch)
            {
                tickets.add(Ticket::faulted(&launch, trap));
            }
            launch.mark_outputs(&tickets);
            tickets.settle(device)
        }
        Backend::Gpu(gpu) => {
            let queued = gpu.queue(&launch)?;
            queued.ticket().into_iter().for_each(|ticket| tickets.add(ticket));
            launch.mark_outputs(&tickets);
            if queued.has_host_memory() {
                tickets.settle(device)?;
            }
            queued.copy_back(arguments)
        }
    }
}

fn count(kernel: &Kernel, extent: Option<[usize; 3]>, arguments: &[Argument<'_>]) -> Result<usize> {
    let name = kernel.name();
    let mut items = kernel.0.parameters.iter().zip(arguments).filter(|(_, argument)| argument.kind.is_item());
    let (count, first) = match extent {
        Some(extent) if extent.contains(&0) => (0, None),
        Some(extent @ [width, height, depth]) => {
            match width.checked_mul(height).and_then(|plane| plane.checked_mul(depth)) {
                Some(count) => (count, None),
                None => {
                    return Err(error!(
                        TooLarge,
                        "kernel `{name}`: a launch over {extent:?} has more items than a `usize` counts"
                    ));
                }
            }
        }
        None => items.next().map_or((0, None), |(parameter, argument)| (argument.len, Some(parameter.name))),
    };
    let Some((Parameter { name: other, .. }, Argument { len, .. })) =
        items.find(|(_, argument)| argument.len != count)
    else {
        return Ok(count);
    };
    Err(match first {
        Some(first) => {
            error!(LengthMismatch, "kernel `{name}`: `{first}` has {count} elements but `{other}` has {len}")
        }
        None => error!(
            LengthMismatch,
            "kernel `{name}`: the launch has {count} items but `{other}` has {len} elements"
        ),
    })
}

impl<'a> Launch<'a> {
    /// The arguments, each with its parameter.
    pub fn parameters(&self) -> impl Iterator<Item = (&'static Parameter, &Argument<'a>)> {
        self.kernel.0.parameters.iter().zip(&*self.arguments)
    }

    fn require_device(&self, device: &Device) -> Result<()> {
        for (parameter, argument) in self.parameters() {
            if let Some(other) =
                argument.storage.map(|storage| &storage.device).filter(|other| *other != device)
            {
                let (kernel, name, here, there) =
                    (self.kernel.name(), parameter.name, device.spec(), other.spec());
                let opened = if here == there { ", opened a second time" } else { "" };
                return Err(error!(
                    WrongDevice,
                    "kernel `{kernel}`: `{name}` is on `{there}`, but the launch is on `{here}`{opened}"
                ));
            }
        }
        Ok(())
    }

    /// A kernel's `usize` has 32 bits, so no number that it could see as one may have more.
    fn require_32_bits(&self) -> Result<()> {
        let (kernel, limit) = (self.kernel.name(), u32::MAX as usize);
        let mut counted = self.kernel.0.takes_thread;
        for (Parameter { name, .. }, Argument { kind, len, .. }) in self.parameters() {
            counted |= kind.is_slice();
            if *len > limit && !kind.is_item() {
                let what = if *kind == ParamKind::Value { "" } else { "the length of " };
                return Err(error!(
                    TooLarge,
                    "kernel `{kernel}`: {what}`{name}` is {len}, and a kernel's `usize` ends at {limit}"
                ));
            }
        }
        if counted && self.count > limit {
            return Err(error!(
                TooLarge,
                "kernel `{kernel}`: {} items, and with a slice or a `Thread` the limit is {limit}",
                self.count
            ));
        }
        Ok(())
    }

    /// The possible faults of what the launch reads.
    fn inherited(&self) -> Tickets {
        let mut tickets = Tickets::default();
        for (_, argument) in self.parameters().filter(|(parameter, _)| parameter.is_read) {
            argument.storage.inspect(|storage| storage.taint.add_to(&mut tickets));
        }
        tickets
    }

    /// A `&mut T` output is written whole, so it keeps an old fault only if it was read.
    fn mark_outputs(&self, tickets: &Tickets) {
        for argument in self.arguments.iter().filter(|argument| argument.kind.is_output()) {
            if let Some(storage) = argument.storage {
                let mut kept =
                    if argument.kind.is_slice() { storage.taint.tickets() } else { Tickets::default() };
                kept.merge(tickets);
                storage.taint.set(kept);
            }
        }
    }
}
