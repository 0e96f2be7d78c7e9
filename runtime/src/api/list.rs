//! An output that items append to.

use crate::{Buffer, Device, Element, Result, View};

/// Elements on a device that kernels append to, up to a capacity. They end up in no particular order.
///
/// A kernel takes `&mut List<T>`, and can only [`push`](Self::push). Launches go on where the last one stopped.
///
/// ```
/// use striate::List;
/// use striate::prelude::*;
///
/// #[kernel]
/// fn divisors(n: u32, candidate: &u32, found: &mut List<u32>) {
///     if n % candidate == 0 {
///         found.push(*candidate);
///     }
/// }
///
/// let device = Device::best()?;
/// let mut found = List::with_capacity(&device, 10)?;
/// divisors::launch(&device, 15, &[2, 3, 4, 5], &mut found)?;
/// let mut found = found.to_vec()?;
/// found.sort();
/// assert_eq!(found, [3, 5]);
/// # striate::Result::<()>::Ok(())
/// ```
#[derive(Debug)]
pub struct List<T: Element> {
    elements: Buffer<T>,
    count: Buffer<u32>,
}

impl<T: Element> List<T> {
    /// An empty one. A push past the capacity is a [fault](crate::Error::Fault).
    pub fn with_capacity(device: &Device, capacity: usize) -> Result<Self> {
        Ok(Self { elements: device.allocate(capacity)?, count: device.zeros(1)? })
    }

    /// How many elements it has room for.
    pub fn capacity(&self) -> usize {
        self.elements.len()
    }

    /// How many it has, once the launches queued so far are done.
    pub fn len(&self) -> Result<usize> {
        Ok(self.count.to_vec()?[0] as usize)
    }

    /// Whether that is none.
    pub fn is_empty(&self) -> Result<bool> {
        self.len().map(|len| len == 0)
    }

    /// A view of those elements. It waits for their number.
    pub fn view(&self) -> Result<View<'_, T>> {
        self.elements.slice(..self.len()?)
    }

    /// A copy of them.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.view()?.to_vec()
    }

    /// The one number that says how many there are, for an indirect launch that does not wait.
    pub fn count(&self) -> &Buffer<u32> {
        &self.count
    }

    /// All the room, for such a launch. The elements past the count are unspecified.
    pub fn buffer(&self) -> &Buffer<T> {
        &self.elements
    }

    /// Empties it, and forgets any fault.
    pub fn clear(&mut self) -> Result<()> {
        self.elements.clear_fault();
        self.count.fill(0)
    }

    /// Appends an element. It is for kernels, and for calling their functions directly.
    ///
    /// # Panics
    ///
    /// If the list is full, which in a launch is a fault; or if it cannot be read or written.
    #[track_caller]
    pub fn push(&mut self, element: T) {
        let capacity = self.capacity();
        let pushed = self.len().and_then(|len| {
            assert!(len < capacity, "a list is full, with {capacity} elements");
            self.elements.slice_mut(len..=len)?.fill(element)?;
            self.count.fill(len as u32 + 1)
        });
        if let Err(error) = pushed {
            panic!("{error}");
        }
    }

    #[doc(hidden)]
    pub fn __parts(&mut self) -> (&mut Buffer<T>, &mut Buffer<u32>) {
        (&mut self.elements, &mut self.count)
    }
}
