//! Grids of many rows, which the CPU runs in bands and a shader in patches. Each item takes effect once, wherever it lies.

use crate::side_by_side::{noise, side_by_side};
use striate::prelude::*;
use striate_tests::*;

/// Enough rows for several bands, and widths that suit each shape of patch, or none.
const GRIDS: [[usize; 3]; 7] =
    [[70, 70, 1], [131, 5, 3], [250, 6, 2], [64, 37, 1], [30, 34, 2], [19, 40, 1], [3, 50, 2]];

#[test]
fn each_item_of_a_grid_knows_its_place() {
    #[kernel]
    fn place(t: Thread, x: &[u32], out: &mut [u32; 4]) {
        let left = x[t.index() - t.x() + t.x().saturating_sub(1)];
        *out = [out[0] + left, t.x() as u32, t.y() as u32, t.z() as u32];
    }
    on_devices_and_checked(&[], |device| {
        for grid in GRIDS {
            let len = grid.iter().product();
            let x = noise(len, 1, |bits| bits as u16 as u32);
            let out = vec![[5; 4]; len];
            side_by_side!(place(; x) over grid, own out).agree(device)?;
            side_by_side!(place(; x[..len / 2]) over grid, own out).fault_alike(device)?;
        }
        Ok(())
    });
}

#[test]
fn a_row_that_falls_behind_its_band_is_finished_once() {
    /// Only the items that are in bounds read `short`, but the CPU cannot know that before it has run them.
    #[kernel]
    fn masked(t: Thread, back: usize, wanted: &[u32], short: &[u32], out: &mut u32) {
        let beside = wanted[t.index() - t.x() + (t.x() + 1) % t.width()];
        *out += if wanted[t.index()] > 0 { beside + short[t.index().wrapping_sub(back)] } else { 1 };
    }
    on_devices_and_checked(&[], |device| {
        for grid @ [width, ..] in GRIDS {
            let len = grid.iter().product();
            for (start, end) in
                [(0, 2 * width + width / 2), (width + 1, len - width - 3), (3 * width, len - 1)]
            {
                let wanted = Vec::from_iter((0..len).map(|i| (start..end).contains(&i) as u32 * i as u32));
                let short = noise(end - start, 2, |bits| bits as u16 as u32);
                let out = vec![9; len];
                side_by_side!(masked(start; wanted, short) over grid, own out).agree(device)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_loop_sweeps_its_edges_in_either_direction() {
    #[kernel]
    fn sweeps(t: Thread, taps: usize, x: &[u32], out: &mut u32) {
        let (row, width) = (t.index() - t.x(), t.width() as i32);
        let mut sum = *out;
        for k in 0..taps + 1 {
            let ahead = x[row + (t.x() + 2 * k).min(t.width() - 1)];
            sum = sum.wrapping_mul(3).wrapping_add(ahead ^ x[row + t.x().saturating_sub(k)]);
        }
        let mut k = 0;
        while k < taps as i32 {
            let at = t.x() as i32 + 2 - k;
            if at >= 0 && at < width {
                sum = sum.rotate_left(1) ^ x[row + at as usize];
            }
            k += 1;
        }
        // This counter goes on from where it ended.
        let mut next = 0;
        for round in 0..taps {
            while next < taps {
                sum ^= x[row + (t.x() + next + round) % t.width()];
                next += 1;
            }
        }
        *out = sum;
    }
    on_devices_and_checked(&[], |device| {
        for (grid, taps) in GRIDS[1..].iter().copied().zip([3, 9, 0, 1, 25, 2]).chain([([131, 4, 1], 20)]) {
            let [x, out] = [3, 4].map(|seed| noise(grid.iter().product(), seed, |bits| bits as u32));
            side_by_side!(sweeps(taps; x) over grid, own out).agree(device)?;
        }
        Ok(())
    });
}

#[test]
fn rows_share_their_windows_only_while_each_moves_on_alike() {
    /// Its reads have different pitches, and leave them at different rows.
    #[kernel]
    fn pitches(t: Thread, pitch: usize, scale: usize, x: &[u32], top: &[u32], out: &mut u32) {
        let (column, y, last) = (t.x().saturating_sub(1), t.y(), t.height() - 1);
        let mirrored = if y + 2 > last { last.saturating_sub(y + 2 - last) } else { y + 2 };
        let mut sum = x[(y + 3).min(last) * pitch + column] ^ x[mirrored * pitch + t.x()].rotate_left(3);
        sum = sum.wrapping_add(x[(y + last) % t.height() * pitch + (t.x() + 1) % t.width()]);
        sum = sum.rotate_left(5) ^ x[y / scale * pitch + column] ^ top[t.x()];
        if y >= 5 {
            sum = sum.wrapping_sub(x[(y - 5) * pitch + t.x()]);
        }
        *out = out.wrapping_add(sum);
    }
    #[kernel]
    fn upside_down(t: Thread, x: &[u8], out: &mut u16) {
        let row = (t.height() - 1 - t.y()) * t.width();
        *out = x[row + t.x().saturating_sub(2)] as u16 + x[row + t.x()] as u16 + x[t.index()] as u16;
    }
    on_devices_and_checked(&[], |device| {
        for grid @ [width, height, _] in GRIDS {
            let len = grid.iter().product();
            let top = noise(width, 1, |bits| bits as u32);
            let out = noise(len, 2, |bits| bits as u32);
            for (pitch, scale) in [(width, 1), (width + 5, 1), (width, 3), (0, 1)] {
                let x = noise((height - 1) * pitch + width, 3, |bits| bits as u32);
                side_by_side!(pitches(pitch, scale; x, top) over grid, own out).agree(device)?;
                for short in [x.len() - 1, x.len() / 2, 0] {
                    side_by_side!(pitches(pitch, scale; x[..short], top) over grid, own out)
                        .fault_alike(device)?;
                }
            }
            let bytes = noise(len, 4, |bits| bits as u8);
            let out = vec![0; len];
            side_by_side!(upside_down(; bytes) over grid, own out).agree(device)?;
        }
        Ok(())
    });
}

#[test]
fn an_edge_faults_only_for_a_read_that_it_makes() {
    #[kernel]
    fn optional(t: Thread, wanted: &[u32], short: &[u32], out: &mut u32) {
        *out = wanted[t.index() - t.x() + t.x().saturating_sub(1)];
        if t.y() > 1 && wanted[t.index()] == 0 {
            return;
        }
        *out += short[t.index()];
    }
    on_devices_and_checked(&[], |device| {
        for grid @ [width, ..] in GRIDS.into_iter().filter(|grid| grid[2] == 1) {
            let len = grid.iter().product();
            let wanted = Vec::from_iter((0..len).map(|i| (i < 3 * width) as u32));
            let out = vec![0; len];
            let short = noise(3 * width, 5, |bits| bits as u16 as u32);
            side_by_side!(optional(; wanted, short) over grid, own out).agree(device)?;
            side_by_side!(optional(; wanted, short[..2 * width]) over grid, own out).fault_alike(device)?;
        }
        Ok(())
    });
}

#[test]
fn neighbouring_reads_part_where_one_wraps_around() {
    #[kernel]
    fn ring(t: Thread, period: usize, x: &[i8], out: &mut i32) {
        let at = |by: usize| x[(t.x() + by) % period] as i32;
        *out = at(0) + 3 * at(1) + 5 * at(9) + 7 * at(16) + 11 * at(17);
    }
    on_devices_and_checked(&[], |device| {
        for period in [1, 8, 9, 16, 17, 40, 100, 131] {
            let x = noise(period, 6, |bits| bits as i8);
            let out = vec![0; 300 * 3];
            side_by_side!(ring(period; x) over [300, 3], own out).agree(device)?;
            side_by_side!(ring(period; x[..period - 1]) over [300, 3], own out).fault_alike(device)?;
        }
        Ok(())
    });
}

#[test]
fn a_kernel_on_one_lane_finds_its_items_and_windows_in_every_row() {
    #[kernel]
    fn scatter(t: Thread, order: &[u32], x: &[u32], start: &u32, out: &mut [u32]) {
        let at = order[t.index()] as usize;
        out[at] = x[t.y()];
        out[at] ^= *start;
    }
    #[kernel]
    fn merge(t: Thread, starts: &[u32], x: &[u32], start: &u32, out: &mut u32) {
        let (mut i, mut j) = (starts[t.index()] as usize, starts[t.index() + 1] as usize);
        while i < 100 + t.y() % 9 && j < 100 {
            if x[i] < x[j] {
                i += 1;
            } else {
                (j, *out) = (j + 1, *out + *start);
            }
        }
    }
    on_devices_and_checked(&[], |device| {
        for grid in GRIDS {
            let len = grid.iter().product();
            let next = noise(len + 1, 7, |bits| bits as u32 & 127);
            let [start, out] = [8, 9].map(|seed| noise(len, seed, |bits| bits as u16 as u32));
            let order = Vec::from_iter((0..len as u32).rev());
            side_by_side!(scatter(; order, next; start) over grid, whole out).agree(device)?;
            side_by_side!(scatter(; order[1..], next; start) over grid, whole out).fault_alike(device)?;
            side_by_side!(merge(; next, next; start) over grid, own out).agree(device)?;
            side_by_side!(merge(; next[..len - 3], next; start) over grid, own out).fault_alike(device)?;
        }
        Ok(())
    });
}

#[test]
fn a_strip_ends_where_any_test_of_the_row_changes() {
    /// No window depends on the tests of the row, but guards do.
    #[kernel]
    fn lower_rows(t: Thread, from: usize, taps: usize, x: &[u32], out: &mut u32) {
        let (row, last) = (t.y() * t.width(), t.width() - 1);
        let mut sum = x[row + t.x().saturating_sub(1)];
        if t.y() >= from {
            for k in 0..taps {
                sum = sum.rotate_left(1) ^ x[row + (t.x() + k).min(last)];
            }
        }
        if t.y() < 2 * from {
            for _ in 0..taps {
                sum = sum.rotate_left(3) ^ x[row + (t.x() + 2).min(last)];
            }
        }
        *out = sum;
    }
    on_devices_and_checked(&[], |device| {
        for grid in GRIDS {
            let [x, out] = [1, 2].map(|seed| noise(grid.iter().product(), seed, |bits| bits as u32));
            for from in [2, 5, 20] {
                side_by_side!(lower_rows(from, 3; x) over grid, own out).agree(device)?;
            }
        }
        Ok(())
    });
}
