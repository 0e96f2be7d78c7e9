//! Indices that clamp, wrap or mirror, wherever in a tile they do so. Each item takes effect once.

use crate::side_by_side::{WIDTHS, noise, side_by_side};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use striate::prelude::*;
use striate_tests::*;

#[test]
fn a_box_filter_clamps_at_every_edge() {
    #[kernel]
    fn blur(t: Thread, image: &[u8], out: &mut u8) {
        let (width, height, mut sum) = (t.width() as i32, t.height() as i32, 0u32);
        for dy in -1..=1 {
            for dx in -1..=1 {
                let x = (t.x() as i32 + dx).clamp(0, width - 1);
                let y = (t.y() as i32 + dy).max(0).min(height - 1);
                sum += image[(y * width + x) as usize] as u32;
            }
        }
        *out = (sum / 9) as u8;
    }
    on_devices_and_checked(&[], |device| {
        for extent in WIDTHS.into_iter().flat_map(|width| [[width, 1], [width, 4]]) {
            let len = extent[0] * extent[1];
            let image = noise(len, 1, |bits| bits as u8);
            let out = vec![7; len];
            side_by_side!(blur(; image) over extent, own out).agree(device)?;
            // The image ends at the edge, and then in the middle, of its last row.
            for missing in [1, extent[0].div_ceil(2)] {
                side_by_side!(blur(; image[missing..]) over extent, own out).fault_alike(device)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_torus_wraps_at_every_edge() {
    #[kernel]
    fn life(t: Thread, cells: &[u8], out: &mut u8) {
        let (x, y, width, height) = (t.x(), t.y(), t.width(), t.height());
        let mut around = 0;
        for row in [(y + height - 1) % height, y, (y + 1) % height] {
            around += cells[row * width + (x + width - 1) % width] + cells[row * width + (x + 1) % width];
        }
        // Where it writes nothing, the old output stays.
        if around != 2 {
            *out = around + 8 * cells[t.index()];
        }
    }
    on_devices_and_checked(&[], |device| {
        for extent in WIDTHS.into_iter().flat_map(|width| [[width, 1], [width, 3]]) {
            let len = extent[0] * extent[1];
            let cells = noise(len, 2, |bits| bits as u8 % 2);
            let out = noise(len, 3, |bits| bits as u8);
            side_by_side!(life(; cells) over extent, own out).agree(device)?;
            side_by_side!(life(; cells[1..]) over extent, own out).fault_alike(device)?;
        }
        Ok(())
    });
}

#[test]
fn a_stencil_in_three_dimensions_adds_to_each_output_once() {
    #[kernel]
    fn diffuse(t: Thread, heat: &[f32], out: &mut f32) {
        let (x, y, z) = (t.x(), t.y(), t.z());
        let at = |x: usize, y: usize, z: usize| heat[(z * t.height() + y) * t.width() + x];
        let along = at(x.saturating_sub(2), y, z) + 2.0 * at((x + 1).min(t.width() - 1), y, z);
        let across = at(if x + 3 < t.width() { x + 3 } else { 0 }, if y == 0 { y } else { y - 1 }, z);
        *out += along + 4.0 * across - at(x.max(1) - 1, y, (z + 1).min(t.depth() - 1));
    }
    on_devices_and_checked(&[], |device| {
        // The last is cut among threads in the middle of its rows.
        let many = (device.spec() != "checked").then_some([100, 30, 16]);
        for extent in WIDTHS.into_iter().flat_map(|width| [[width, 1, 1], [width, 3, 2]]).chain(many) {
            let [heat, out] =
                [4, 5].map(|seed| noise(extent.iter().product(), seed, |bits| bits as u8 as f32));
            side_by_side!(diffuse(; heat) over extent, own out).agree(device)?;
        }
        Ok(())
    });
}

/// Each width with radii that leave most of a row clear of its edges, little of it, and none.
fn widths_and_radii() -> impl Iterator<Item = (usize, i32)> {
    let radii = |width: usize| [0, 1, 4, 17, if width < 40 { 2 * width as i32 + 1 } else { 2 }];
    WIDTHS.into_iter().flat_map(move |width| radii(width).map(|radius| (width, radius)))
}

#[test]
fn a_filter_of_any_radius_mirrors_at_its_edges() {
    #[kernel]
    fn mirrored(t: Thread, radius: i32, x: &[u32], out: &mut u32) {
        let (last, mut sum) = (t.width() as isize - 1, 0u32);
        for offset in -radius as isize..=radius as isize {
            let at = (t.x() as isize + offset).abs();
            let at = if at > last { (2 * last - at).max(0) } else { at };
            sum = sum.wrapping_mul(3).wrapping_add(x[t.y() * t.width() + at as usize]);
        }
        *out = sum;
    }
    on_devices_and_checked(&[], |device| {
        for (width, radius) in widths_and_radii() {
            let x = noise(width * 2, 6, |bits| bits as u32);
            let out = vec![7; width * 2];
            side_by_side!(mirrored(radius; x) over [width, 2], own out).agree(device)?;
            if radius == 4 {
                side_by_side!(mirrored(radius; x[1..]) over [width, 2], own out).fault_alike(device)?;
            }
        }
        Ok(())
    });
}

#[test]
fn what_an_item_wrote_before_it_met_an_edge_is_not_applied_twice() {
    #[kernel]
    fn in_element(t: Thread, radius: i32, x: &[u32], out: &mut [u32; 2]) {
        *out = [out[1], out[0] ^ 1];
        for offset in -radius..=radius {
            let at = (t.index() as i32 + offset).rem_euclid(t.count() as i32);
            out[0] = out[0].wrapping_mul(3).wrapping_add(x[at as usize]);
        }
    }
    #[kernel]
    fn in_slice(t: Thread, radius: i32, x: &[u32], out: &mut [u32]) {
        let i = t.index();
        for offset in 0..=radius as usize {
            out[i] = out[i].wrapping_mul(3).wrapping_add(x[(i + offset).min(x.len() - 1)]);
            out[i] ^= x[i.saturating_sub(offset)] >> 1;
        }
    }
    on_devices_and_checked(&[], |device| {
        for (n, radius) in widths_and_radii() {
            let [x, words] = [7, 8].map(|seed| noise(n, seed, |bits| bits as u32));
            let pairs = noise(n, 9, |bits| [bits as u32, (bits >> 32) as u32]);
            side_by_side!(in_element(radius; x) over n, own pairs).agree(device)?;
            side_by_side!(in_slice(radius; x) over n, whole words).agree(device)?;
        }
        Ok(())
    });
}

#[test]
fn an_item_near_an_edge_makes_each_atomic_operation_once() {
    #[kernel]
    fn tally(t: Thread, radius: i32, x: &[u32], counts: &[AtomicU32], out: &mut u32) {
        counts[t.index()].fetch_add(1, Relaxed);
        let mut most = 0;
        for offset in -radius..=radius {
            most = x[(t.index() as i32 + offset).clamp(0, x.len() as i32 - 1) as usize].max(most);
        }
        counts[t.count()].fetch_add(most >> 16, Relaxed);
        *out = most;
    }
    on_devices_and_checked(&[], |device| {
        for (n, radius) in widths_and_radii() {
            let x = noise(n, 10, |bits| bits as u32);
            let mut expected = vec![0; n];
            let atomics = Vec::from_iter((0..=n).map(|_| AtomicU32::new(0)));
            (0..n).for_each(|i| tally(Thread::new(i, n), radius, &x, &atomics, &mut expected[i]));
            let mut counts = vec![0; n + 1];
            let mut found = vec![0; n];
            tally::launch(device, radius, &x[..], &mut counts, &mut found)?;
            let expected = (Vec::from_iter(atomics.into_iter().map(AtomicU32::into_inner)), expected);
            assert_eq!((counts, found), expected, "{n} items, radius {radius}");
        }
        Ok(())
    });
}

/// Each test takes `v`, which is the item's position plus a shift, through every operation that is linear in pieces.
/// A result is used as an index if it is one, and else as a number. `$bound` is a divisor and a limit too.
macro_rules! in_pieces {
    ($(
        $name:ident: $ty:ident, shifts $shifts:expr, bounds $bounds:expr,
        |$v:ident, $bound:ident| $particular:expr $(, needs $feature:literal)?;
    )*) => {$(
        #[test]
        fn $name() {
            #[kernel]
            fn pieces(t: Thread, shift: $ty, $bound: $ty, table: &[u32], out: &mut [u32; 3]) {
                let $v = (t.x() as $ty).wrapping_add(shift);
                let look = |sum: u32, i: $ty| {
                    let is_index = i > 0 && i < table.len() as $ty;
                    sum.wrapping_mul(31).wrapping_add(if is_index { table[i as usize] } else { i as u32 })
                };
                let limited = look(look(look(0, $v.min($bound)), $v.max($bound)), $v.clamp(5, 250));
                let divided = look(look(look(0, $v % $bound), $v / $bound), $v.rem_euclid($bound));
                let by_constants = look(look(look(0, $v & 127), $v >> 7), $v % 200);
                *out = [look(limited, $particular), divided, look(by_constants, $v / 200)];
            }
            let table = noise(256, 11, |bits| bits as u32);
            on_devices_and_checked(&[$($feature)?], |device| {
                let mut widths = WIDTHS.into_iter().cycle();
                for shift in $shifts {
                    for (bound, width) in $bounds.into_iter().zip(&mut widths) {
                        for width in [width, 300] {
                            let out = vec![[7; 3]; width];
                            side_by_side!(pieces(shift, bound; table) over width, own out).agree(device)?;
                        }
                    }
                }
                side_by_side!(pieces(0, 0; table) over 100, own [[7; 3]; 100]).fault_alike(device)
            });
        }
    )*};
}
in_pieces! {
    unsigned_words_change_piece_anywhere_in_a_tile: u32,
        shifts [0, 91, (1 << 31) - 70, u32::MAX - 69, u32::MAX - 298],
        bounds [1, 3, 32, 97, 1000, 1 << 31, u32::MAX - 20],
        |v, bound| v.saturating_sub(bound);
    signed_words_change_piece_anywhere_in_a_tile: i32,
        shifts [0, -1, -150, -1100, i32::MAX - 69, i32::MIN],
        bounds [1, 7, 97, -97, 1000, i32::MAX - 20, i32::MIN],
        |v, bound| if v < bound { v.wrapping_abs() } else { v.saturating_sub(bound) };
    sizes_change_piece_anywhere_in_a_tile: usize,
        shifts [0, 91, (1 << 31) - 70, u32::MAX as usize - 299],
        bounds [1, 3, 64, 97, 1000, 1 << 31, u32::MAX as usize - 20],
        |v, bound| if v >= bound { v - bound } else { v.saturating_sub(9) };
    signed_sizes_change_piece_anywhere_in_a_tile: isize,
        shifts [0, -1, -150, -1100, i32::MAX as isize - 299],
        bounds [1, -1, 7, 97, -97, 1000, i32::MAX as isize - 20],
        |v, bound| (v - 40).abs();
    longs_change_piece_anywhere_in_a_tile: i64,
        shifts [0, -150, (1 << 31) - 70, (1 << 32) - 70, -(1 << 32) - 70, i64::MAX - 69],
        bounds [1, 7, 97, -97, 1000, 1 << 31, (1 << 32) + 50],
        |v, bound| v.saturating_sub(bound).wrapping_abs(), needs "64-bit integers";
}

#[test]
fn an_index_that_is_cut_to_a_narrow_type_wraps_there() {
    #[kernel]
    fn cut(t: Thread, shift: u32, table: &[u32], out: &mut u32) {
        let v = (t.index() as u32).wrapping_add(shift);
        let backwards = table[(shift.wrapping_sub(t.index() as u32) % 300) as usize];
        let (byte, signed) = (table[v as u8 as usize], table[(v as i8 as i32 + 128) as usize]);
        *out = backwards
            ^ (byte >> 1)
            ^ (signed >> 2)
            ^ (table[(v.wrapping_mul(2) as u16).min(299) as usize] >> 3);
    }
    let table = noise(300, 12, |bits| bits as u32);
    on_devices_and_checked(&[], |device| {
        for shift in [0, 100, 299, (1 << 15) - 70, (1 << 31) - 70, u32::MAX - 69] {
            for n in [9, 67, 300, 700] {
                side_by_side!(cut(shift; table) over n, own vec![7; n]).agree(device)?;
            }
            side_by_side!(cut(shift; table[1..]) over 700, own [7; 700]).fault_alike(device)?;
        }
        Ok(())
    });
}

#[test]
fn an_edge_on_a_path_that_is_seldom_taken_is_met_when_it_is() {
    #[kernel]
    fn pick(t: Thread, mode: u32, period: usize, modes: &[u32], x: &[u32], out: &mut u32) {
        let i = t.index();
        *out = if mode == 1 { x[i / period] } else { x[i % (period + 40)] };
        for &mode in modes {
            if mode == 1 {
                *out ^= x[i % period] >> 1;
            } else {
                *out ^= x[(i + mode as usize).min(x.len() - 1)] >> 2;
            }
        }
    }
    let x = noise(500, 4, |bits| bits as u32);
    on_devices_and_checked(&[], |device| {
        for (mode, modes) in [(0, &[][..]), (1, &[3]), (0, &[1, 70]), (1, &[0, 1])] {
            for period in [1, 5, 47, 130] {
                side_by_side!(pick(mode, period; modes, x) over 500, own [0; 500]).agree(device)?;
            }
        }
        Ok(())
    });
}
