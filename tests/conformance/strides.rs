//! Indices that move by a constant from one item to the next: in slices, in nested arrays and in structs.

use crate::side_by_side::{WIDTHS, noise, side_by_side};
use striate::prelude::*;
use striate_tests::*;

macro_rules! strided {
    ($($ty:ident: $loads:ident, $stores:ident $(, needs $feature:literal)?;)*) => {$(
        #[test]
        fn $loads() {
            #[kernel]
            fn pick(t: Thread, from: usize, x: &[$ty], out: &mut $ty) {
                let (i, n) = (t.index(), t.count());
                let mut sum = x[3 * i + 1];
                sum = sum.wrapping_mul(5).wrapping_add(x[x.len() - 1 - i]);
                sum = sum.wrapping_mul(5).wrapping_add(x[2 * i]);
                sum = sum.wrapping_mul(5).wrapping_add(x[2 * (n - 1 - i)]);
                // The indices of idle lanes wrap below the slice, and run past its end.
                if i >= from && 4 * (i - from) < x.len() {
                    sum = sum.wrapping_mul(5).wrapping_add(x[4 * (i - from)]);
                }
                if i <= from && from - i < x.len() && sum & 4 == 0 {
                    sum ^= x[from - i];
                }
                *out = sum;
            }
            on_devices_and_checked(&[$($feature)?], |device| {
                for n in WIDTHS {
                    // The last item reads the last element.
                    let (x, out) = (noise(3 * n - 1, 1, |bits| bits as $ty), vec![7; n]);
                    for from in [0, 5, 70] {
                        side_by_side!(pick(from; x) over n, own out).agree(device)?;
                    }
                    side_by_side!(pick(5; x[1..]) over n, own out).fault_alike(device)?;
                    side_by_side!(pick(5; x[..2 * n - 1]) over n, own out).fault_alike(device)?;
                }
                Ok(())
            });
        }

        #[test]
        fn $stores() {
            #[kernel]
            fn place(t: Thread, from: usize, x: &$ty, out: &mut [$ty]) {
                let (i, n, x) = (t.index(), t.count(), *x);
                let y = x.wrapping_mul(x >> 3).wrapping_add(x >> 1) ^ (x << 2);
                out[n - 1 - i] = y;
                if i >= from && x & 2 == 0 {
                    out[n + 2 * (i - from)] = y.wrapping_sub(x).wrapping_mul(3);
                }
                // Items that are far apart write neighbours, and every third element is left alone.
                out[3 * n + 3 * (n - 1 - i)] ^= y.min(x).wrapping_add(1);
                out[3 * n + 3 * i + 1] = y.max(x).wrapping_mul(y) ^ 1;
            }
            let buffers = |n: usize| (noise(n, 2, |bits| bits as $ty), noise(6 * n - 1, 3, |bits| bits as $ty));
            on_devices_and_checked(&[$($feature)?], |device| {
                for n in WIDTHS {
                    let (x, out) = buffers(n);
                    for from in [0, 5, 70] {
                        side_by_side!(place(from; ; x) over n, whole out).agree(device)?;
                    }
                    side_by_side!(place(5; ; x) over n, whole out[1..]).fault_alike(device)?;
                    side_by_side!(place(5; ; x) over n, whole out[..n - 1]).fault_alike(device)?;
                }
                Ok(())
            });
            // Enough for several threads, of which none may write back the elements between its own.
            let (x, out) = buffers(100_003);
            side_by_side!(place(5; ; x) over x.len(), whole out).agree(&Device::cpu()).unwrap();
        }
    )*};
}
strided! {
    u8: strided_loads_of_bytes_stay_in_their_slice, strided_stores_of_bytes_keep_the_gaps;
    i16: strided_loads_of_shorts_stay_in_their_slice, strided_stores_of_shorts_keep_the_gaps;
    u32: strided_loads_of_words_stay_in_their_slice, strided_stores_of_words_keep_the_gaps;
    i64: strided_loads_of_longs_stay_in_their_slice, strided_stores_of_longs_keep_the_gaps, needs "64-bit integers";
}

#[test]
fn an_image_is_halved_and_flipped() {
    #[kernel]
    fn halve(t: Thread, pitch: usize, image: &[[u8; 3]], out: &mut u8) {
        let (x, row) = (t.x(), 2 * (t.height() - 1 - t.y()) * pitch);
        let green = image[row + 2 * x][1] as u16 + image[row + pitch + 2 * x + 1][1] as u16;
        *out = ((3 * green + 2 * image[row + pitch + 2 * x + 1][2] as u16) / 8) as u8;
    }
    on_devices_and_checked(&[], |device| {
        for (width, spare) in WIDTHS.into_iter().zip([0, 1, 5].into_iter().cycle()) {
            let pitch = 2 * width + spare;
            let out = vec![7; width * 3];
            let image =
                noise(6 * pitch - spare, 4, |bits| [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8]);
            side_by_side!(halve(pitch; image) over [width, 3], own out).agree(device)?;
            side_by_side!(halve(pitch; image[1..]) over [width, 3], own out).fault_alike(device)?;
        }
        Ok(())
    });
}

/// Arrays of numbers that are small enough to be summed exactly.
fn rows<T, const N: usize>(len: usize, number: impl Fn(u8) -> T) -> Box<[[T; N]]> {
    let bytes = noise(len * N, 5, |bits| bits as u8);
    (0..len).map(|row| std::array::from_fn(|column| number(bytes[row * N + column]))).collect()
}

#[test]
#[expect(clippy::needless_range_loop, reason = "the indices are what is tested")]
fn nested_arrays_are_read_along_and_across() {
    #[kernel]
    fn layer(t: Thread, columns: usize, w: &[[f32; 67]], pairs: &[[f32; 2]], out: &mut f32) {
        let x = t.x();
        *out = pairs[x][t.y() % 2];
        if x < columns {
            for i in 0..w.len() {
                *out += w[i][x] * (i + 1) as f32;
            }
            *out -= w[t.y()][66 - x];
        }
    }
    on_devices_and_checked(&[], |device| {
        for width in WIDTHS {
            let w = rows(3, f32::from);
            let pairs = rows(width, f32::from);
            let out = vec![0.5; width * 3];
            for columns in [40, 67] {
                side_by_side!(layer(columns; w, pairs) over [width, 3], own out).agree(device)?;
            }
            side_by_side!(layer(67; w[1..], pairs) over [width, 3], own out).fault_alike(device)?;
            if width > 67 {
                // The next row lies there, but the index is out of bounds all the same.
                side_by_side!(layer(68; w, pairs) over [width, 3], own out).fault_alike(device)?;
            }
        }
        Ok(())
    });
}

#[test]
fn nested_arrays_are_written_within_their_rows() {
    #[kernel]
    fn update(t: Thread, from: usize, columns: usize, x: &u16, w: &mut [[u16; 67]]) {
        if t.x() >= from && t.x() - from < columns {
            let (row, column) = (2 * t.y(), t.x() - from);
            w[row][column] = w[row][column].wrapping_mul(*x | 1).wrapping_add(*x >> 3) ^ (*x << 1);
            w[row + 1][66 - column] = (*x).max(999).wrapping_mul(*x >> 2).wrapping_sub(*x & 77);
        }
    }
    on_devices_and_checked(&[], |device| {
        for width in WIDTHS {
            let x = noise(width * 2, 6, |bits| bits as u16);
            let w = rows(4, u16::from);
            for (from, columns) in [(0, 67), (3, 67), (33, 40)] {
                side_by_side!(update(from, columns; ; x) over [width, 2], whole w).agree(device)?;
            }
            side_by_side!(update(0, 67; ; x) over [width, 2], whole w[1..]).fault_alike(device)?;
            if width > 67 {
                side_by_side!(update(3, 68; ; x) over [width, 2], whole w).fault_alike(device)?;
            }
        }
        Ok(())
    });
}

#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Record {
    scale: i32,
    bytes: [u8; 70],
    shorts: [i16; 67],
    words: [i32; 66],
}

fn records(len: usize) -> Box<[Record]> {
    let bytes = rows(len, u8::from);
    let shorts = rows(len, |x| 99 - i16::from(x));
    let words = rows(len, i32::from);
    let record =
        |i: usize| Record { scale: i as i32 + 2, bytes: bytes[i], shorts: shorts[i], words: words[i] };
    (0..len).map(record).collect()
}

#[test]
fn arrays_in_structs_and_in_arguments_are_read_by_position() {
    #[kernel]
    fn weigh(t: Thread, columns: usize, taps: [i32; 66], records: &[Record], out: &mut i32) {
        let (x, record) = (t.x(), &records[t.y()]);
        if x < columns {
            *out = record.bytes[x + 4] as i32 * record.scale + record.words[x] * taps[x];
            *out += record.shorts[66 - x] as i32 * taps[65 - x];
        }
        if x < 33 {
            *out ^= record.bytes[2 * x + 5] as i32 + 256 * taps[2 * x + 1];
        }
    }
    let taps = std::array::from_fn::<_, 66, _>(|i| (i * i) as i32 - 70);
    let records = records(2);
    on_devices_and_checked(&[], |device| {
        for width in WIDTHS {
            let out = vec![7; width * 2];
            for columns in [20, 66] {
                side_by_side!(weigh(columns, taps; records) over [width, 2], own out).agree(device)?;
            }
            if width > 66 {
                side_by_side!(weigh(67, taps; records) over [width, 2], own out).fault_alike(device)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_store_to_an_array_in_a_struct_keeps_the_other_fields() {
    #[kernel]
    fn fill(t: Thread, columns: usize, value: &i32, records: &mut [Record]) {
        let (x, record) = (t.x(), &mut records[t.y()]);
        if x < columns {
            let scaled = (*value >> 9) * record.scale + (*value & 63) * (*value >> 20);
            record.words[x] += scaled;
            record.bytes[x + 4] = (scaled ^ (scaled >> 8) ^ (scaled >> 16)) as u8;
            if *value > 0 {
                record.shorts[66 - x] = (scaled >> 4).clamp(-30_000, 30_000) as i16;
            }
        }
    }
    let records = records(2);
    on_devices_and_checked(&[], |device| {
        for width in WIDTHS {
            let values = noise(width * 2, 7, |bits| bits as i32);
            side_by_side!(fill(66; ; values) over [width, 2], whole records).agree(device)?;
            if width > 66 {
                side_by_side!(fill(67; ; values) over [width, 2], whole records).fault_alike(device)?;
            }
        }
        Ok(())
    });
}

macro_rules! outputs {
    ($($name:ident: $ty:ident $(, needs $feature:literal)?;)*) => {$(
        #[test]
        fn $name() {
            /// The product keeps its lanes as wide as words.
            #[kernel]
            fn forward(t: Thread, from: usize, x: &[u32], out: &mut [$ty]) {
                let at = from + t.index();
                out[at] = out[at].wrapping_add((x[t.index()].wrapping_mul(77_777) >> 9) as $ty);
            }
            #[kernel]
            fn backward(t: Thread, from: usize, every: u32, x: &[$ty], out: &mut [$ty]) {
                if x[t.index()] as u32 & 63 >= every {
                    out[from - t.index()] = x[t.index()];
                }
            }
            #[kernel]
            fn rows_backward(t: Thread, len: usize, x: &[$ty], out: &mut [$ty]) {
                for k in 0..len {
                    out[(t.index() + 1) * len - 1 - k] = x[t.index() * len + k];
                }
            }
            on_devices_and_checked(&[$($feature)?], |device| {
                for len in WIDTHS {
                    let (words, x) = (noise(len, 1, |bits| bits as u32), noise(3 * len, 2, |bits| bits as $ty));
                    let out = noise(3 * len + 5, 3, |bits| bits as $ty);
                    side_by_side!(forward(3; words) over len, whole out).agree(device)?;
                    side_by_side!(forward(2 * len + 6; words) over len, whole out).fault_alike(device)?;
                    for (from, every) in [(len - 1, 0), (len + 2, 0), (3 * len + 4, 1), (len - 1, 40)] {
                        side_by_side!(backward(from, every; x) over len, whole out).agree(device)?;
                    }
                    side_by_side!(backward(3 * len + 5, 0; x) over len, whole out).fault_alike(device)?;
                    side_by_side!(rows_backward(len; x) over 3, whole out).agree(device)?;
                }
                Ok(())
            });
        }
    )*};
}
outputs! {
    bytes_of_an_output_are_moved_together_in_either_direction: i8;
    shorts_of_an_output_are_moved_together_in_either_direction: u16;
    words_of_an_output_are_moved_together_in_either_direction: u32;
    longs_of_an_output_are_moved_together_in_either_direction: i64, needs "64-bit integers";
}
