//! Loops in which each item walks a row of its own: those whose trips can be regrouped, and those whose trips cannot.

use crate::side_by_side::{noise, side_by_side};
use striate::prelude::*;
use striate_tests::*;

/// Every length of row up to 140, each with a number of rows. The short ones have enough rows to fill tiles.
fn shapes() -> impl Iterator<Item = (usize, usize)> {
    (0..=140).map(|len| (len, if len < 20 || len == 67 { [67, 9, 35][len % 3] } else { len % 4 + 1 }))
}

macro_rules! reductions {
    ($($name:ident: $ty:ident in $total:ident $(, needs $feature:literal)?;)*) => {$(
        #[test]
        fn $name() {
            #[kernel]
            fn reduce(t: Thread, len: usize, x: &[$ty], out: &mut [$total; 8]) {
                // None starts from its operation's identity.
                let [mut sum, mut product, mut and, mut or, mut xor, mut least, mut most, _] = out.map(|x| x as $ty);
                let (mut total, mut count) = (out[0], out[7] & 255);
                for k in 0..len {
                    let x = x[t.index() * len + k];
                    sum = sum.wrapping_sub(x);
                    product = product.wrapping_mul(x | 1);
                    // Few elements change a bit, so that one that is missed shows.
                    and &= if x & 31 == 0 { x } else { !0 };
                    if x & 31 == 1 {
                        or |= x;
                    }
                    xor ^= x.wrapping_add(k as $ty);
                    (least, most) = (least.min(x), if x > most { x } else { most });
                    total = total.wrapping_add(x as $total);
                    if x > 99 {
                        count += 1;
                    }
                }
                *out = [sum, product, and, or, xor, least, most, 0].map(|x| x as $total);
                out[7] = total ^ (count << 20);
            }
            on_devices_and_checked(&[$($feature)?], |device| {
                for (len, rows) in shapes() {
                    let x = noise(len * rows, len as u64, |bits| bits as $ty);
                    let out = noise(rows, 1, |bits| std::array::from_fn(|i| bits.rotate_left(7 * i as u32) as $total));
                    side_by_side!(reduce(len; x) over rows, own out).agree(device)?;
                    if len % 10 == 7 {
                        side_by_side!(reduce(len; x[len / 2..]) over rows, own out).fault_alike(device)?;
                    }
                }
                Ok(())
            });
        }
    )*};
}
reductions! {
    rows_of_bytes_are_reduced: u8 in u32;
    rows_of_signed_words_are_reduced: i32 in i32;
    rows_of_longs_are_reduced: u64 in u64, needs "64-bit integers";
}

#[test]
fn floats_in_a_row_keep_their_order_their_nans_and_their_zeros() {
    #[kernel]
    fn extremes(t: Thread, len: usize, x: &[f32], start: &f32, out: &mut [u32; 5]) {
        let row = &x[t.index() * len..][..len];
        let (mut least, mut most) = (*start, *start);
        for &x in row {
            (least, most) = (least.min(x), x.max(most));
        }
        // Unlike `max`, this keeps a NaN that it starts with, and the first of two zeros.
        let mut first = *start;
        for &x in row {
            if x > first {
                first = x;
            }
        }
        // And this takes each NaN, forgets what came before it, and keeps the last of two zeros.
        let last = row.iter().fold(*start, |last, &x| if last < x { last } else { x });
        let sum = row.iter().fold(-0.0, |sum, &x| if x.is_finite() { sum + x } else { sum });
        // Adding zero hides which zero `min` and `max` chose.
        *out = [least + 0.0, most + 0.0, first, last, sum].map(|x| if x.is_nan() { 1 } else { x.to_bits() });
    }
    let kinds: [fn(u64) -> f32; 4] = [
        |bits| bits as i32 as f32 / 777.0,
        |bits| if bits % 8 == 0 { f32::NAN } else { bits as i32 as f32 },
        |bits| [0.0, -0.0, -0.0, f32::NAN, f32::NEG_INFINITY][bits as usize % 5],
        |bits| [f32::NAN, -0.0, f32::INFINITY][(bits % 90).saturating_sub(87) as usize],
    ];
    on_devices_and_checked(&[], |device| {
        for (len, rows) in shapes() {
            for kind in [kinds[len / 4 % 2], kinds[2 + len / 8 % 2]] {
                let x = noise(len * rows, len as u64, kind);
                let start = noise(rows, 200 + len as u64, kind);
                side_by_side!(extremes(len; x; start) over rows, own vec![[7; 5]; rows]).agree(device)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_sum_that_may_be_regrouped_has_each_term_once() {
    #[kernel(fast_math)]
    fn dot(t: Thread, matrix: &[f32], vector: &[f32], out: &mut f32) {
        for k in 0..vector.len() {
            *out += matrix[t.index() * vector.len() + k] * vector[k];
        }
    }
    // Sums of these are exact in any order.
    let whole = |len, seed| noise(len, seed, |bits| f32::from(bits as i8 | 1));
    on_devices_and_checked(&[], |device| {
        for (len, rows) in shapes() {
            let matrix = whole(len * rows, 2);
            let vector = whole(len, 3);
            let out = whole(rows, 4);
            side_by_side!(dot(; matrix, vector) over rows, own out).agree(device)?;
        }
        Ok(())
    });
}

#[test]
fn large_elements_and_private_arrays_are_written_as_far_as_the_loop_goes() {
    #[kernel]
    fn scale(_t: Thread, from: usize, to: usize, x: &[f32; 70], out: &mut [f32; 67]) {
        let mut scratch = [0.5; 72];
        for k in from..to {
            scratch[k + 2] = x[k] * x[0] + k as f32;
        }
        for k in 0..67 {
            out[k] += scratch[71 - k];
        }
        for k in from..to {
            if x[k] > 99.0 {
                out[k] *= scratch[k];
            }
        }
    }
    fn element<const N: usize>(bits: u64) -> [f32; N] {
        std::array::from_fn(|k| f32::from((bits.wrapping_mul(2 * k as u64 + 1) >> 30) as u8))
    }
    on_devices_and_checked(&[], |device| {
        for to in 0..=67 {
            let from = [0, 0, 3, 40][to % 4];
            let rows = if to % 22 == 1 { 35 } else { 3 };
            let x = noise(rows, 5, element);
            let out = noise(rows, 6, element);
            side_by_side!(scale(from, to; ; x) over rows, own out).agree(device)?;
        }
        // Past the end of `x`; and past that of `out`, in one item and not at the first trip that could be.
        let mut x = vec![[1.0; 70]; 35];
        let out = vec![[2.0; 67]; 35];
        side_by_side!(scale(3, 80; ; x) over 35, own out).fault_alike(device)?;
        side_by_side!(scale(3, 70; ; x) over 35, own out).agree(device)?;
        x[20][68] = 100.0;
        side_by_side!(scale(3, 70; ; x) over 35, own out).fault_alike(device)
    });
}

#[test]
fn rows_of_a_slice_are_written_and_the_gaps_between_them_are_not() {
    #[kernel]
    fn blend(t: Thread, len: usize, pitch: usize, x: &[u8], out: &mut [i16]) {
        let row = t.index() * pitch;
        for k in 0..len {
            let x = x[t.index() * len + k];
            if x & 3 != 0 {
                out[row + k] = (out[row + k] >> 1) + x as i16 - k as i16;
            }
        }
    }
    on_devices_and_checked(&[], |device| {
        for (len, rows) in shapes() {
            let pitch = len + len % 3;
            let mut x = noise(len * rows, 7, |bits| bits as u8);
            let out = noise((rows - 1) * pitch + len, 8, |bits| bits as i16);
            side_by_side!(blend(len, pitch; x) over rows, whole out).agree(device)?;
            if len % 10 == 7 {
                // The output ends in the middle of the last row, which does no harm until a trip writes there.
                let short = &out[len / 2..];
                x[len * rows - len / 2..].fill(0);
                side_by_side!(blend(len, pitch; x) over rows, whole short).agree(device)?;
                x[len * rows - 2] = 1;
                side_by_side!(blend(len, pitch; x) over rows, whole short).fault_alike(device)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_trip_sees_what_earlier_trips_stored_at_any_distance() {
    #[kernel]
    fn spread(t: Thread, len: usize, from: usize, to: usize, a: &mut [u32]) {
        let row = t.index() * (len + 40);
        for k in 0..len {
            a[row + k + to] = a[row + k + from].wrapping_mul(3) ^ k as u32;
        }
        for k in 1..len {
            a[row + k] = a[row + k - 1].wrapping_add(a[row + k]);
        }
        // One trip changes what the later ones all read.
        for k in 0..len {
            a[row + k] ^= a[row + from] >> 1;
        }
        // Of two stores to one element, the later trip's stays.
        for k in 0..len {
            a[row + k] = a[row + k].wrapping_add(1);
            a[row + k + 2] ^= k as u32;
        }
    }
    let distances =
        [(0, 0), (0, 1), (1, 0), (0, 3), (7, 0), (2, 9), (0, 8), (1, 16), (3, 34), (0, 40), (33, 1)];
    on_devices_and_checked(&[], |device| {
        for ((len, rows), (from, to)) in shapes().zip(distances.into_iter().cycle()) {
            let a = noise((len + 40) * rows, 9, |bits| bits as u32);
            side_by_side!(spread(len, from, to;) over rows, whole a).agree(device)?;
        }
        Ok(())
    });
}

#[test]
fn state_that_is_no_reduction_passes_from_trip_to_trip() {
    #[kernel]
    fn carry(t: Thread, len: usize, x: &[i8], out: &mut [i32; 8]) {
        let at = |k: usize| x[t.index() * len + k] as i32;
        let (mut most, mut place) = (-200, -1);
        for k in 0..len {
            if at(k) >> 4 > most {
                (most, place) = (at(k) >> 4, k as i32);
            }
        }
        let (mut prefix, mut peak) = (0, 0);
        for k in 0..len {
            prefix += at(k);
            peak = prefix.max(peak);
        }
        let (mut previous, mut rises) = (0, 0);
        for k in 0..len {
            rises += (at(k) > previous) as i32;
            previous = at(k);
        }
        let (mut sum, mut last) = (0, -1);
        for k in 0..len {
            sum += at(k);
            if at(k) > 100 {
                last = k as i32;
            }
        }
        let alternating = (0..len).fold(1, |sum, k| at(k) - sum);
        let saturated = (0..len).fold(0i8, |sum, k| sum.saturating_add(at(k) as i8));
        let mixed = (0..len).fold(0, |sum, k| (sum + at(k)).max(0));
        *out = [place, peak, rises, previous, sum * 256 + last, alternating, saturated as i32, mixed];
    }
    on_devices_and_checked(&[], |device| {
        for (len, rows) in shapes() {
            let x = noise(len * rows, len as u64, |bits| bits as i8);
            side_by_side!(carry(len; x) over rows, own vec![[7; 8]; rows]).agree(device)?;
        }
        Ok(())
    });
}

#[test]
#[expect(clippy::needless_range_loop, reason = "the indices are what is tested")]
fn ragged_rows_are_walked_in_any_direction_and_left_early() {
    #[kernel]
    fn walk(t: Thread, starts: &[u32], x: &[u32], out: &mut [u32; 4]) {
        let (start, end) = (starts[t.index()] as usize, starts[t.index() + 1] as usize);
        let (mut k, mut sum) = (start, 0u32);
        while k < end {
            sum ^= x[k];
            k += 3;
        }
        out[0] = sum ^ k as u32;
        if t.index() % 3 != 1 {
            out[1] = (start..end).rev().fold(0, |sum, k| sum + (x[k] >> 24) * (k - start) as u32);
        }
        // The range runs past the slice, but the loop does not.
        for k in start..=x.len() + 50 {
            if x[k] & 63 == 0 {
                break;
            }
            out[2] += x[k] >> 24;
        }
        for k in start..end {
            if x[k] % 4 == 1 {
                continue;
            } else if x[k] % 64 == 2 {
                return;
            }
            out[3] += 1;
        }
    }
    on_devices_and_checked(&[], |device| {
        for rows in [1, 2, 9, 35, 141] {
            let mut starts = vec![0];
            (0..rows).for_each(|row| starts.push(starts[row] + (row as u32 * 37 + 70) % 141));
            let len = starts[rows] as usize;
            let mut x = noise(len + 1, 10, |bits| bits as u32);
            let out = vec![[7; 4]; rows];
            x[len] = 0;
            side_by_side!(walk(; starts, x) over rows, own out).agree(device)?;
            x[starts[rows - 1] as usize..].fill(3);
            side_by_side!(walk(; starts, x) over rows, own out).fault_alike(device)?;
        }
        Ok(())
    });
}

#[test]
fn the_fault_in_a_row_is_that_of_its_earliest_trip() {
    #[kernel]
    fn look_up(t: Thread, len: usize, ids: &[u32], table: &[u32], by: &[u32], out: &mut u32) {
        for k in t.index() * len..(t.index() + 1) * len {
            *out += table[ids[k] as usize] / by[k];
        }
    }
    let table = noise(50, 11, |bits| bits as u32 >> 16);
    on_devices_and_checked(&[], |device| {
        for (len, rows, at) in
            [(3, 70, 1), (35, 9, 0), (35, 9, 32), (100, 35, 17), (140, 2, 69), (140, 1, 137)]
        {
            let ids = noise(len * rows, 12, |bits| bits as u32 % 50);
            let by = vec![3; len * rows];
            let out = vec![7; rows];
            side_by_side!(look_up(len; ids, table, by) over rows, own out).agree(device)?;
            // In each pair of faults, the check that comes later in the body fails a trip sooner.
            let last = (rows - 1) * len + at;
            side_by_side!(look_up(len; ids[..=last], table, by[..last]) over rows, own out)
                .fault_alike(device)?;
            let middle = rows / 2 * len + at;
            let mut ids = ids;
            let mut by = by;
            (ids[middle], ids[middle + 1]) = (60, 55);
            side_by_side!(look_up(len; ids, table, by) over rows, own out).fault_alike(device)?;
            (ids[middle], by[middle]) = (0, 0);
            side_by_side!(look_up(len; ids, table, by) over rows, own out).fault_alike(device)?;
        }
        Ok(())
    });
}

#[test]
fn rows_that_are_summed_in_order_are_transposed_up_to_the_last_word() {
    #[kernel]
    fn weigh(t: Thread, len: usize, flat: &[f32], nested: &[[f32; 40]], out: &mut [f32; 2]) {
        let i = t.index();
        // Rows differ in length, and some lanes have none.
        if i % 7 != 3 {
            out[0] = (0..len - len * (i % 3) / 4).fold(0.0, |sum, k| sum * 0.5 + flat[i * len + k]);
        }
        for x in &nested[i][1..] {
            out[1] = out[1] * 0.75 + x;
        }
    }
    on_devices_and_checked(&[], |device| {
        for (len, rows) in [0, 1, 15, 16, 17, 33, 50].into_iter().flat_map(|len| [(len, 64), (len, 131)]) {
            let flat = noise(len * rows, 2, |bits| (bits % 1000) as f32);
            let nested = noise(rows, 3, |bits| std::array::from_fn(|k| (bits >> k & 255) as f32));
            let out = vec![[0.0; 2]; rows];
            side_by_side!(weigh(len; flat, nested) over rows, own out).agree(device)?;
            if len > 16 {
                side_by_side!(weigh(len; flat[..60 * len + 16], nested) over 61, own out[..61])
                    .fault_alike(device)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_search_along_a_row_stops_at_its_first_find() {
    #[kernel]
    fn search(t: Thread, len: usize, x: &[u32], copies: &mut [u32]) {
        let (start, mut sum, mut end) = (t.index() * len, 0u32, len);
        for k in 0..len {
            sum = sum.wrapping_add(x[start + k]);
            if x[start + k] & 63 == 0 {
                end = k;
                break;
            }
            copies[start + t.index() + k] = x[start + k];
        }
        // It never comes to what is out of bounds.
        let mut k = 0;
        while k < 2 * len && x[start + k] & 63 != 0 {
            k += 1;
        }
        copies[start + t.index() + len] = sum ^ (end + 1000 * k) as u32;
    }
    on_devices_and_checked(&[], |device| {
        for (len, rows) in shapes() {
            let mut x = noise(len * rows, len as u64, |bits| bits as u32);
            let copies = vec![1; (len + 1) * rows];
            x.iter_mut().rev().take(1).for_each(|last| *last = 0);
            side_by_side!(search(len; x) over rows, whole copies).agree(device)?;
        }
        Ok(())
    });
}
