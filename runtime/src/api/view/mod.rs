//! Borrowed elements, at any offset of a buffer or of the caller's own memory.

mod methods;
mod place;
pub(crate) mod sources;
mod transfer;
mod uninit;

pub(crate) use place::Place;
#[cfg(any(cuda, feature = "wgpu"))]
pub(crate) use place::require_plain;
pub use sources::{Input, LaunchInput, LaunchOutput, Output, Source, Target, Unwritten};
pub use uninit::Uninit;

use crate::base::error;
use crate::elements::element;
use crate::{Device, Element, Result, Storable};
use std::fmt;
use std::ops::RangeBounds;

/// Borrowed elements, on the host or on a device. Making one copies nothing.
///
/// ```
/// # let device = striate::Device::cpu();
/// let numbers = device.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
/// let middle = numbers.slice(1..3)?;
/// assert_eq!(middle.to_vec()?, [2.0, 3.0]);
/// assert_eq!(middle.cast::<u32>()?.to_vec()?, [2.0, 3.0].map(f32::to_bits));
/// # striate::Result::<()>::Ok(())
/// ```
pub struct View<'a, T: Storable> {
    /// The elements, unless they are on a GPU or are `values`. They are aligned.
    pub(crate) host: &'a [u8],
    /// The elements, if their place [has values](Place::has_values).
    pub(crate) values: &'a [T],
    pub(crate) place: Place<'a>,
}

impl<T: Storable> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Storable> Copy for View<'_, T> {}

/// Mutably borrowed elements, on the host or on a device. Making one copies nothing.
///
/// ```
/// # let device = striate::Device::cpu();
/// let mut bytes = device.upload(b"kernel")?;
/// let (mut front, mut back) = bytes.split_at_mut(3)?;
/// back.copy_from(&front)?;
/// front.slice_mut(1..)?.fill(b'-')?;
/// assert_eq!(bytes.to_vec()?, b"k--ker");
/// # striate::Result::<()>::Ok(())
/// ```
pub struct ViewMut<'a, T: Storable> {
    /// The elements, unless they are on a GPU or are `values`. They are aligned.
    pub(crate) host: &'a mut [u8],
    /// The elements, if their place [has values](Place::has_values).
    pub(crate) values: &'a mut [T],
    pub(crate) place: Place<'a>,
}

impl<'a, T: Storable> View<'a, T> {
    #[inline]
    pub(crate) fn new(host: &'a [u8], place: Place<'a>) -> Self {
        Self { host, values: &[], place }
    }

    #[inline]
    pub(crate) fn of_host(elements: &'a [T]) -> Self {
        let place = Place { storage: None, offset: 0, len: elements.len() };
        match element::bytes(elements) {
            Some(bytes) => Self::new(bytes, place),
            None => Self { host: &[], values: elements, place },
        }
    }

    /// The elements, for the host to index.
    #[inline]
    #[track_caller]
    pub(crate) fn on_host(self) -> &'a [T] {
        if self.place.has_values::<T>() {
            return self.values;
        }
        self.place.require_on_host::<T>(self.host);
        // SAFETY: the bytes are those of this many plain elements, and are aligned for them.
        unsafe { std::slice::from_raw_parts(self.host.as_ptr().cast(), self.place.len) }
    }

    /// The elements themselves, with no copy, if the host holds them as they are: the caller's own, or plain ones on the CPU.
    ///
    /// It gives any fault that a read would.
    pub fn as_slice(&self) -> Result<&'a [T]> {
        self.place.require_in_place::<T>()?;
        Ok(if self.is_empty() { &[] } else { self.on_host() })
    }

    /// The same view.
    #[inline]
    pub fn view(&self) -> Self {
        *self
    }

    /// The device that holds the elements. For the caller's own memory it is the CPU.
    pub fn device(&self) -> &'a Device {
        self.place.device()
    }

    /// A view of some of the elements.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let (place, [bytes, values]) = self.place.slice::<T>(range)?;
        Ok(Self { host: &self.host[bytes], values: &self.values[values], place })
    }

    /// The same bytes as another type. They must be a whole number of it, and aligned for it. An element that is not
    /// [plain](Storable) can only be cast to arrays of itself, and back.
    pub fn cast<U: Element>(&self) -> Result<View<'a, U>>
    where
        T: Element,
    {
        let mut view = View::new(self.host, self.place.cast::<T, U>(self.host)?);
        if self.place.has_values::<T>() {
            // SAFETY: both types are one type or arrays of it, and there are as many of that as before.
            view.values = unsafe { std::slice::from_raw_parts(self.values.as_ptr().cast(), view.place.len) };
        }
        Ok(view)
    }
}

impl<'a, T: Storable> ViewMut<'a, T> {
    #[inline]
    pub(crate) fn new(host: &'a mut [u8], place: Place<'a>) -> Self {
        Self { host, values: &mut [], place }
    }

    #[inline]
    pub(crate) fn of_host(elements: &'a mut [T]) -> Self {
        let place = Place { storage: None, offset: 0, len: elements.len() };
        match element::bytes_mut(elements) {
            Ok(bytes) => Self::new(bytes, place),
            Err(values) => Self { host: &mut [], values, place },
        }
    }

    /// The elements, for the host to index.
    #[inline]
    #[track_caller]
    pub(crate) fn on_host(&mut self) -> &mut [T] {
        if self.place.has_values::<T>() {
            return self.values;
        }
        self.place.require_on_host::<T>(self.host);
        // SAFETY: the bytes are those of this many plain elements, and are aligned for them.
        unsafe { std::slice::from_raw_parts_mut(self.host.as_mut_ptr().cast(), self.place.len) }
    }

    /// A shared view of the same elements.
    #[inline]
    pub fn view(&self) -> View<'_, T> {
        View { host: self.host, values: self.values, place: self.place }
    }

    /// The same view, borrowed for a shorter time.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut { host: self.host, values: self.values, place: self.place }
    }

    /// The device that holds the elements. For the caller's own memory it is the CPU.
    pub fn device(&self) -> &'a Device {
        self.place.device()
    }

    /// The same bytes as another type. They must be a whole number of it, and aligned for it. An element that is not
    /// [plain](Storable) can only be cast to arrays of itself, and back.
    ///
    /// To keep this view for later, cast its [`view_mut`](Self::view_mut).
    pub fn cast<U: Element>(self) -> Result<ViewMut<'a, U>>
    where
        T: Element,
    {
        let place = self.place.cast::<T, U>(self.host)?;
        let mut view = ViewMut::new(self.host, place);
        if self.place.has_values::<T>() {
            // SAFETY: both types are one type or arrays of it, and there are as many of that as before.
            view.values =
                unsafe { std::slice::from_raw_parts_mut(self.values.as_mut_ptr().cast(), place.len) };
        }
        Ok(view)
    }

    /// [`View::as_slice`], for elements that can be written.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.place.require_in_place::<T>()?;
        Ok(if self.is_empty() { &mut [] } else { self.on_host() })
    }

    /// Sets the elements to clones of as many values.
    pub(crate) fn clone_from_host(self, values: &[T]) -> Result<()>
    where
        T: Clone,
    {
        match element::has_own_clone::<T>() {
            true => transfer::copy(View::of_host(&transfer::clones(values)?), self),
            false => transfer::copy(View::of_host(values), self),
        }
    }

    fn into_slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let (place, [bytes, values]) = self.place.slice::<T>(range)?;
        Ok(Self { host: &mut self.host[bytes], values: &mut self.values[values], place })
    }

    fn into_chunks(mut self, len: usize) -> Result<Vec<Self>> {
        if len == 0 {
            return Err(error!(InvalidArgument, "a chunk needs at least one element"));
        }
        let mut chunks = Vec::new();
        while !self.is_empty() {
            let mid = len.min(self.len());
            let (chunk, rest) = self.into_split(mid)?;
            chunks.push(chunk);
            self = rest;
        }
        Ok(chunks)
    }

    /// [`split_at_mut`](Self::split_at_mut), for views that last as long as this one could.
    pub fn into_split(self, mid: usize) -> Result<(Self, Self)> {
        let (front, [bytes, values]) = self.place.slice::<T>(..mid)?;
        let (back, _) = self.place.slice::<T>(mid..)?;
        let host = self.host.split_at_mut(bytes.end);
        let values = self.values.split_at_mut(values.end);
        Ok((
            Self { host: host.0, values: values.0, place: front },
            Self { host: host.1, values: values.1, place: back },
        ))
    }
}

impl<T: Storable> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.debug("View", f)
    }
}

impl<T: Storable> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.debug("ViewMut", f)
    }
}
