//! Writes the code that goes down a *strip*: the rows of a band in which each window moves on by a pitch.

use super::Emitter;
use super::hoisted::Strips;
use super::rows::group_name;
use super::windows::Group;
use crate::ir::*;
use crate::sorted::SortedMap;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

fn pitch_name(slice: ParamId) -> Ident {
    format_ident!("__pitch{}", slice.0)
}

impl Emitter<'_> {
    /// Runs `row` in each row of the strip that starts at the cursor, where a span has just been opened. It has no more than
    /// `most` rows. `row` moves the cursor down.
    pub(super) fn down_strip(&self, most: TokenStream, row: TokenStream) -> TokenStream {
        let windows = self.name_windows();
        let Some(strips) = &self.hoisted.strips else { return quote!(#windows #row) };
        let measure = self.measure_strip(strips);
        let open = self.open_strip(strips);
        let moving = self.hoisted.values.iter().filter(|&&value| !strips.pitches.is_fixed(value));
        let moving = moving.map(|&value| self.define_unmasked(value));
        let groups = self.moving_groups(strips).map(|(number, _)| group_name(number));
        let groups = groups.map(|name| quote!(let #name = #name.row(__down);));
        quote! {
            let (mut __strip, mut __down) = (#most, 0);
            #measure
            #open
            while __down < __strip {
                let __tile = __cursor.tile(0, 0);
                #(#moving)*
                #(#groups)*
                #windows
                #row
                __down += 1;
            }
        }
    }

    /// The groups whose windows differ from row to row, with their numbers, and the first read of each.
    fn moving_groups(&self, strips: &Strips) -> impl Iterator<Item = (usize, (ParamId, Value))> {
        let first = |group: &Group| &self.hoisted.windows[group.members[0].0];
        let reads = self.hoisted.groups.iter().map(first).map(|window| (window.slice, window.index));
        reads.enumerate().filter(|(_, (_, index))| !strips.pitches.is_fixed(*index))
    }

    /// Shortens `__strip` to where a guard fails, and finds each slice's pitch by working out its indices in the next row.
    fn measure_strip(&self, strips: &Strips) -> TokenStream {
        let reaches = strips.guards.iter().map(|&guard| self.reach(guard, |run| strips.pitches.step(run)));
        let (slices, indices): (Vec<_>, Vec<_>) =
            self.moving_groups(strips).map(|(_, (slice, index))| (slice, self.held(index))).unzip();
        let below = Vec::from_iter((0..indices.len()).map(|number| format_ident!("__below{number}")));
        let mut pitches: SortedMap<ParamId, Vec<TokenStream>> = SortedMap::new();
        for ((slice, index), below) in slices.into_iter().zip(&indices).zip(&below) {
            pitches.entry(slice).or_default().push(quote!(#below.0.wrapping_sub(#index.0)));
        }
        let pitches = pitches.into_iter().map(|(slice, each)| {
            let name = pitch_name(slice);
            let first = &each[0];
            let others = &each[1..];
            quote! {
                let #name = #first;
                if false #(|| #others != #name)* {
                    __strip = 1;
                }
            }
        });
        let values = self.hoisted_values(false);
        quote! {
            #(__strip = ::core::cmp::min(__strip, #reaches);)*
            __strip = ::core::cmp::max(__strip, 1);
            let (#(#below,)*) = {
                let __tile = __cursor.tile_below();
                #values
                (#(#indices,)*)
            };
            #(#pitches)*
        }
    }

    /// Extends each moving group over the strip. If one would leave its slice, the strip has only its first row.
    fn open_strip(&self, strips: &Strips) -> TokenStream {
        let (names, pitches): (Vec<_>, Vec<_>) = self
            .moving_groups(strips)
            .map(|(number, (slice, _))| (group_name(number), pitch_name(slice)))
            .unzip();
        quote! {
            let (#(#names,)*) = loop {
                break (#(match #names.strip(#pitches, __strip) {
                    ::core::option::Option::Some(__opened) => __opened,
                    ::core::option::Option::None => {
                        __strip = 1;
                        continue;
                    }
                },)*);
            };
        }
    }
}
