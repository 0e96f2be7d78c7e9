//! Numbers that the CPU brings into lanes by transposing or permuting: those of large elements, of rows, and at nearby indices.

use crate::side_by_side::{WIDTHS, noise, side_by_side};
use striate::prelude::*;
use striate_tests::*;

#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Body {
    id: u32,
    place: [f32; 3],
    mass: u64,
    history: [i32; 5],
    spare: u32,
}

#[test]
fn the_fields_of_a_large_element_are_read_and_written_in_any_grouping() {
    #[kernel]
    fn age(t: Thread, others: &[Body], body: &mut Body) {
        let next = &others[t.index() + 1];
        body.place = [body.place[2] + 1.0, next.place[0], body.place[1]];
        body.mass = body.mass.wrapping_mul(next.mass) ^ next.spare as u64;
        body.history = [body.id as i32, body.history[0], body.history[1], next.history[4], body.history[3]];
    }
    let body = |bits: u64| Body {
        id: bits as u32,
        place: [3, 11, 19].map(|shift| (bits >> shift) as u8 as f32),
        mass: bits,
        history: [1, 5, 9, 13, 17].map(|shift| (bits >> shift) as i32),
        spare: (bits >> 32) as u32,
    };
    on_devices_and_checked(&["64-bit integers"], |device| {
        for len in WIDTHS {
            let others = noise(len + 1, 1, body);
            let bodies = noise(len, 2, body);
            side_by_side!(age(; others) over len, own bodies).agree(device)?;
        }
        Ok(())
    });
}

#[test]
fn a_long_array_in_an_element_is_copied_to_its_lane_and_back() {
    #[kernel]
    fn smooth(t: Thread, row: &[u64; 71], out: &mut [u32; 70]) {
        let mut state = t.index() as u32;
        for i in 0..70 {
            state =
                (state ^ out[i]).wrapping_mul(0x0101_0193).rotate_left(5).count_ones() ^ state.rotate_left(9);
            out[i] = state.wrapping_add((row[i + 1] ^ row[i] >> 32) as u32) / (out[i] | 1);
        }
    }
    assert!(smooth::kernel().explain().contains("transposed"), "{}", smooth::kernel().explain());
    on_devices_and_checked(&["64-bit integers"], |device| {
        for len in [1, 7, 8, 9, 33, 67] {
            let rows = noise(len, 3, |bits| std::array::from_fn(|i| bits.rotate_left(i as u32) ^ i as u64));
            let out = noise(len, 4, |bits| std::array::from_fn(|i| (bits >> (i % 50)) as u8 as u32));
            side_by_side!(smooth(; ; rows) over len, own out).agree(device)?;
        }
        Ok(())
    });
}

#[test]
fn rows_of_any_number_are_walked_in_order() {
    #[kernel]
    fn digest(t: Thread, len: usize, bytes: &[i8], shorts: &[u16], longs: &[u64], out: &mut u32) {
        let mut hash = 0u32;
        for k in 0..len {
            let at = t.index() * len + k;
            let folded = (longs[at] ^ longs[at] >> 29) as u32;
            hash =
                (hash ^ bytes[at] as u32).wrapping_mul(0x0100_0193).wrapping_add(shorts[at] as u32 ^ folded);
        }
        *out = hash;
    }
    on_devices_and_checked(&["64-bit integers"], |device| {
        for (len, rows) in [(0, 40), (1, 67), (7, 64), (9, 33), (33, 35), (63, 9), (65, 70), (131, 32)] {
            let bytes = noise(len * rows, 5, |bits| bits as i8);
            let shorts = noise(len * rows, 6, |bits| bits as u16);
            let longs = noise(len * rows, 7, |bits| bits);
            let out = vec![1; rows];
            side_by_side!(digest(len; bytes, shorts, longs) over rows, own out).agree(device)?;
            if len > 0 {
                side_by_side!(digest(len; bytes[1..], shorts, longs) over rows, own out)
                    .fault_alike(device)?;
                side_by_side!(digest(len; bytes, shorts, longs[1..]) over rows, own out)
                    .fault_alike(device)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_picture_is_resampled_by_any_factor() {
    #[kernel]
    fn resample(
        t: Thread,
        scale: f32,
        words: &[u32],
        shorts: &[i16],
        pixels: &[[u8; 3]],
        out: &mut [u32; 2],
    ) {
        const SHORT: [i8; 5] = [-7, 3, 100, -128, 9];
        const LONGER: [u32; 13] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41];
        let (at, back) = ((t.index() as f32 * scale) as usize, (t.count() - 1 - t.index()) / 3);
        let read = words[at] ^ shorts[back] as u32 ^ (pixels[t.index() >> 1][2] as u32) << 20;
        *out = [read, LONGER[at % 13].wrapping_add(SHORT[t.index() % 5] as u32)];
    }
    on_devices_and_checked(&[], |device| {
        for (len, scale) in
            WIDTHS.into_iter().flat_map(|len| [0.0, 0.25, 1.0, 1.125, 3.0].map(|scale| (len, scale)))
        {
            let words = noise(((len - 1) as f32 * scale) as usize + 1, 8, |bits| bits as u32);
            let shorts = noise(len.div_ceil(3), 9, |bits| bits as i16);
            let pixels = noise(len.div_ceil(2), 10, |bits| [0, 8, 16].map(|shift| (bits >> shift) as u8));
            let out = vec![[0; 2]; len];
            side_by_side!(resample(scale; words, shorts, pixels) over len, own out).agree(device)?;
            side_by_side!(resample(scale; words[1..], shorts, pixels) over len, own out)
                .fault_alike(device)?;
        }
        Ok(())
    });
}

#[test]
fn rows_of_a_constant_length_are_walked_and_checked() {
    #[kernel]
    fn digest(t: Thread, len: usize, x: &[u32], out: &mut u32) {
        *out = (0..len).fold(0, |hash: u32, k| hash.wrapping_mul(31).wrapping_add(x[t.index() * 40 + k]));
    }
    on_devices_and_checked(&[], |device| {
        for (len, rows) in [(40, 70), (17, 64), (33, 9)] {
            let x = noise((rows - 1) * 40 + len, 11, |bits| bits as u32);
            let out = vec![1; rows];
            side_by_side!(digest(len; x) over rows, own out).agree(device)?;
            side_by_side!(digest(len; x[1..]) over rows, own out).fault_alike(device)?;
        }
        Ok(())
    });
}
