//! Where a view's elements are, whatever their type and whether it may write them.

use crate::api::buffer::Storage;
use crate::base::error;
use crate::elements::element;
use crate::execution::fault::{FaultStatus, report};
use crate::execution::{Queue, Region};
use crate::simd::Spaced;
use crate::{Device, Element, Result, Storable};
use std::fmt;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::LazyLock;

/// Where a view's elements are.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    /// Their buffer, unless they are the caller's own memory.
    pub storage: Option<&'a Storage>,
    /// The bytes before them in it.
    pub offset: usize,
    pub len: usize,
}

impl<'a> Place<'a> {
    #[inline]
    pub fn whole(storage: &'a Storage, len: usize) -> Self {
        Self { storage: Some(storage), offset: 0, len }
    }

    pub fn device(self) -> &'a Device {
        static HOST: LazyLock<Device> = LazyLock::new(Device::cpu);
        self.storage.map_or(&HOST, |storage| &storage.device)
    }

    #[inline]
    pub fn is_on_gpu(self) -> bool {
        self.storage.is_some_and(|storage| storage.gpu.is_some())
    }

    /// Whether the elements are the caller's own and are not plain, so that a buffer would have other bytes for them.
    #[inline]
    pub fn has_values<T: Storable>(self) -> bool {
        !T::IS_PLAIN && self.storage.is_none()
    }

    /// Panics, as indexing does, unless these bytes can be seen as the elements and no fault has left them.
    #[inline]
    #[track_caller]
    pub(super) fn require_on_host<T: Storable>(self, bytes: &[u8]) {
        assert!(
            T::IS_PLAIN && !self.is_on_gpu() && bytes.as_ptr().cast::<T>().is_aligned(),
            "the host cannot index this buffer on `{}`: copy it with `to_vec`, and make a view of that",
            self.device().spec()
        );
        if let Err(fault) = report(&self.fault_status()) {
            panic!("{fault}");
        }
    }

    /// The same test, with an error.
    pub(super) fn require_in_place<T: Storable>(self) -> Result<()> {
        if self.has_values::<T>() {
            return Ok(());
        } else if self.is_on_gpu() {
            let spec = self.device().spec();
            return Err(error!(
                WrongDevice,
                "the host cannot reach a buffer on `{spec}`: copy it with `to_vec`"
            ));
        }
        require_plain::<T>("used in place")?;
        report(&self.fault_status())
    }

    /// The queue and the part of its memory, if that is where the elements, of this size, are.
    pub fn on_gpu(self, size: usize) -> Option<(&'a Queue, Region<'a>)> {
        let Storage { gpu, device, .. } = self.storage?;
        Some((device.queue()?, Region { memory: gpu.as_ref()?, offset: self.offset, bytes: self.len * size }))
    }

    /// Whether the elements may be what a fault left.
    #[inline]
    pub fn fault_status(self) -> FaultStatus {
        self.storage?.taint.get()
    }

    /// The place of some of the elements, and which of a view's bytes and of its values they are.
    pub(super) fn slice<T: Storable>(
        self,
        range: impl RangeBounds<usize>,
    ) -> Result<(Self, [Range<usize>; 2])> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&before) => before as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        if start > end || end > self.len as u128 {
            return Err(error!(
                OutOfRange,
                "the range {start}..{end} does not lie within {} elements", self.len
            ));
        }
        let start = start as usize;
        let end = end as usize;
        let size = element::size::<T>();
        if self.has_values::<T>() {
            return Ok((Self { len: end - start, ..self }, [0..0, start..end]));
        }
        let bytes = if self.is_on_gpu() { 0..0 } else { start * size..end * size };
        Ok((Self { offset: self.offset + start * size, len: end - start, ..self }, [bytes, 0..0]))
    }

    /// The place of the same bytes as elements of another type.
    pub(super) fn cast<T: Storable, U: Element>(self, host: &[u8]) -> Result<Self> {
        let regroups = T::innermost() == U::innermost();
        if !regroups {
            require_plain::<T>("cast").and_then(|()| require_plain::<U>("cast"))?;
        }
        let size = element::size::<U>();
        let name = std::any::type_name::<U>();
        let bytes = self.len.checked_mul(element::size::<T>()).ok_or_else(|| {
            error!(TooLarge, "{} elements would be past the address space's limit in a buffer", self.len)
        })?;
        let start = if self.is_on_gpu() { self.offset } else { host.as_ptr().addr() };
        let alignment = U::Parts::ALIGNMENT;
        if size == 0 || bytes % size != 0 {
            Err(error!(LengthMismatch, "{bytes} bytes are no whole number of `{name}`, which has {size}"))
        } else if !regroups && start % alignment != 0 {
            let past = start % alignment;
            Err(error!(
                Unsupported,
                "a view of `{name}` must start at a multiple of {alignment} bytes, and this starts {past} after one"
            ))
        } else {
            Ok(Self { len: bytes / size, ..self })
        }
    }
}

/// Refuses to have an element's bytes seen or made as anything else, unless any are valid and none is padding.
pub(crate) fn require_plain<T: Storable>(used: &str) -> Result<()> {
    match T::IS_PLAIN {
        true => Ok(()),
        false => Err(error!(
            Unsupported,
            "`{}` cannot be {used}: only numbers can, and arrays and structs of them with no padding",
            std::any::type_name::<T>()
        )),
    }
}

impl Place<'_> {
    pub(super) fn debug(self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(name).field("len", &self.len).field("device", self.device()).finish_non_exhaustive()
    }
}
