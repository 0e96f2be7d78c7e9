//! Moves gangs to and from bytes, in which the lanes' numbers are a constant step apart.

use super::transposing::Rows;
use super::{Gang, Lanes, MOST_LANES, Mask, Number, One, Stored, each};
use crate::cpu::Level;
use crate::cpu::part::Part;
use crate::cpu::slices::load_at_edge;
use crate::cpu::width::{U32s, Width, require_lanes_for};
use fearless_simd::prelude::*;

impl<S: Width, const K: usize> Lanes<S, K> {
    /// The number at every `STEP`th byte, if there is one for each lane.
    #[inline(always)]
    pub(in crate::cpu) fn pick<T: Stored, const STEP: usize>(self, bytes: &[u8]) -> Option<Gang<T, S, K>> {
        require_lanes_for::<S, T>();
        let first = bytes.get(..(Self::COUNT - 1) * STEP + size_of::<T>())?.as_ptr();
        // SAFETY: those bytes hold a `T` for each lane, and any bytes are a valid one.
        Some(Gang(self.0, unsafe {
            each!(k => T::load::<S, [u8; STEP]>(self.simd(), first.add(k * Self::UNIT * STEP)))
        }))
    }

    /// Four neighbouring words of the element at each lane's index, which counts from `first`.
    ///
    /// # Safety
    ///
    /// They must all be readable.
    #[inline(always)]
    pub(in crate::cpu) unsafe fn load_columns<E, T: Stored>(
        self,
        first: *const u8,
        indices: &[u32; MOST_LANES],
    ) -> [Gang<T, S, K>; 4] {
        require_lanes_for::<S, u32>();
        // SAFETY: the caller's promise.
        let units: [_; K] = unsafe {
            each!(k => self.simd().load_columns(first, size_of::<E>(), &indices[k * Self::UNIT..]))
        };
        macro_rules! columns {
            ($($column:literal),*) => {
                [$(Gang(self.0, each!(k => T::from_rows(&Rows::<S>::one(units[k][$column]), 0)))),*]
            };
        }
        columns!(0, 1, 2, 3)
    }

    /// The neighbouring numbers of an element from an offset in bytes on. An offset may wrap, and one out of bounds gives some number.
    #[inline(always)]
    pub(in crate::cpu) fn load_within<E: Stored, T: Stored>(
        self,
        element: &E,
        One(offset): One<u32>,
    ) -> Gang<T, S, K> {
        require_lanes_for::<S, T>();
        let bytes = bytemuck::bytes_of(element).get(offset as usize..).unwrap_or_default();
        if bytes.len() < Self::COUNT * size_of::<T>() {
            return load_at_edge(
                self,
                One(0),
                #[inline(always)]
                move |lane| One(Part::at(One(offset).add(lane.mul(One(size_of::<T>() as u32)))).read(element)),
            );
        }
        let unit = Self::UNIT * size_of::<T>();
        // SAFETY: those bytes hold a `T` for each lane, and any bytes are a valid one.
        Gang(self.0, unsafe { each!(k => T::load::<S, T>(self.simd(), bytes.as_ptr().add(k * unit))) })
    }

    /// The same as [`Self::pick`] by permuting words, for a step that is a multiple of the number's size. If it is negative, the last lane's comes first.
    #[inline(always)]
    pub(in crate::cpu) fn shuffle<T: Stored + Number, const STEP: i32>(
        self,
        bytes: &[u8],
    ) -> Option<Gang<T, S, K>> {
        require_lanes_for::<S, u32>();
        let (apart, register) = (STEP.unsigned_abs() as usize, 4 * Self::UNIT);
        let registers = (Self::UNIT - 1) * apart / register + 1;
        let bytes = bytes.get(..(K - 1) * Self::UNIT * apart + registers * register)?;
        let lanes = S::Level::lane_numbers(self.simd());
        let places = (if STEP < 0 { lanes ^ (Self::UNIT as u32 - 1) } else { lanes }) * apart as u32;
        let words: Gang<u32, S, K> = Gang(
            self.0,
            each!(k => {
                let first = bytes[(if STEP < 0 { K - 1 - k } else { k }) * Self::UNIT * apart..].as_ptr().cast::<U32s<S>>();
                let mut found = lanes;
                for number in 0..registers {
                    // SAFETY: `bytes` has so many registers from each unit's start, and `self` proves the level.
                    let picked = S::Level::permute(unsafe { first.add(number).read_unaligned() }, places >> 2u32);
                    found = places.simd_ge((number * register) as u32).select(picked, found);
                }
                [found >> ((places & 3u32) << 3u32)]
            }),
        );
        Some(match const { size_of::<T>() == 4 } {
            true => Gang(self.0, each!(k => T::from_rows(&Rows::<S>::one(words.1[k][0]), 0))),
            false => words.cast(),
        })
    }
}

impl<T: Stored, S: Width, const K: usize> Gang<T, S, K> {
    /// Writes the active lanes side by side in an element, from an offset in bytes on.
    #[inline(always)]
    pub(in crate::cpu) fn store_within<E: Stored>(
        self,
        element: &mut E,
        One(offset): One<u32>,
        active: Mask<S, K>,
    ) {
        require_lanes_for::<S, T>();
        if size_of::<E>().saturating_sub(offset as usize) < Lanes::<S, K>::COUNT * size_of::<T>() {
            let values = self.to_array();
            return active.each_lane(
                #[inline(always)]
                // SAFETY: the element is a `&mut`.
                |lane| unsafe {
                    Part::at(One(offset).add(One((lane * size_of::<T>()) as u32)))
                        .write(element, values[lane])
                },
            );
        }
        let values = if active.all() {
            self
        } else {
            active.select(self, active.lanes().load_within(element, One(offset)))
        };
        let bytes = &mut bytemuck::bytes_of_mut(element)[offset as usize..];
        let (first, unit) = (bytes.as_mut_ptr(), Lanes::<S, K>::UNIT * size_of::<T>());
        // SAFETY: those bytes have room for each lane.
        let _: [(); K] = unsafe { each!(k => T::store::<S, T>(values.1[k], first.add(k * unit))) };
    }
}
