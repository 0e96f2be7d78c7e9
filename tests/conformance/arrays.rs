//! Arrays as locals, arguments and buffer elements, at indices on which lanes agree and part.

use striate::prelude::*;
use striate_tests::*;

#[test]
fn each_item_indexes_its_own_copy() {
    #[kernel]
    fn digits(column: usize, x: &u32, out: &mut [[u32; 4]; 3]) {
        let (mut counts, mut rest) = ([0u8; 10], *x);
        while rest > 0 {
            counts[(rest % 10) as usize] += 1;
            rest /= 10;
        }
        let (before, i) = (counts, *x as usize);
        counts[i % 10] = 99;
        let mut grid = [[1, 2, 3, 4], [*x; 4], [0; 4]];
        grid[i % 3][i / 3 % 4] += before[i % 10] as u32;
        grid[2][column] = counts[i / 7 % 10] as u32;
        if *x & 8 != 0 {
            grid[i / 16 % 3] = grid[i % 2];
        }
        let seen = [i > 5, counts[0] == 0, before == counts];
        grid[0][0] += seen[i % 3] as u32 + [10, 20, 30][i / 2 % 3];
        *out = grid;
    }
    as_plain!(digits(3), assorted());
}

#[test]
fn a_large_array_survives_loops_that_lanes_leave_at_different_times() {
    #[kernel]
    fn sieve(x: &u32, out: &mut [u32; 3]) {
        const LIMIT: usize = 300;
        let (mut composite, mut stack, mut depth) = ([false; LIMIT], [0u16; 64], 0);
        for n in 2..*x as usize % LIMIT {
            if composite[n] {
                continue;
            }
            stack[depth] = n as u16;
            depth += 1;
            for multiple in (n * n..LIMIT).step_by(n) {
                composite[multiple] = true;
            }
        }
        let sum = stack[..depth].iter().map(|&prime| prime as u32).sum();
        *out = [depth as u32, sum, composite.iter().filter(|&&marked| marked).count() as u32];
    }
    as_plain!(sieve(), assorted()[250..400]);
}

#[test]
fn patterns_and_comparisons_take_arrays_apart() {
    #[kernel]
    fn shape(x: &u32, out: &mut [u32; 6]) {
        let a: [u32; 5] = std::array::from_fn(|i| (*x >> (2 * i)) & 3);
        let [first, middle @ .., last] = a;
        out[0] = match a {
            [0, 0, ..] => 1,
            [p, .., q] if p == q => 2 + p,
            [1, n, ..] | [.., n, 1] | [_, _, n @ 2..=3, _, _] => 10 + n,
            [_, rest @ ..] => 20 + rest[first as usize],
        };
        out[1] = (middle == [0, 1, 0]) as u32 + 2 * ([first, last] != [last, 1]) as u32;
        let (mut p, mut q) = ([first, last], [[7, 8], [middle[0], 9]]);
        [p[1], p[0]] = p;
        std::mem::swap(&mut p, &mut q[last as usize % 2]);
        let [[r, _], [_, s]] = q;
        [out[2], out[3]] = std::mem::replace(&mut p, [r, s]);
        let [head, .., tail] = &mut a.map(|digit| digit + p[0]);
        *head += *tail;
        out[4] = *head;
        let maybe = [Some((first, true)), None, last.checked_sub(2).map(|n| (n, false))];
        out[5] = if let Some((n, flag)) = maybe[*x as usize % 3] { n + flag as u32 } else { p[1] + 50 };
    }
    as_plain!(shape(), assorted());
}

#[test]
fn iterators_and_slice_methods_work_on_arrays() {
    #[kernel]
    fn survey(x: &u32, out: &mut [u32; 12]) {
        let mut calls = 0;
        let mut a = [3, 5, 7, 11, 13, 17].map(|prime| {
            calls += 1;
            (*x + calls) % prime
        });
        for value in a {
            // The loop runs over a copy.
            a[5] += value;
        }
        let at = *x as usize % 8;
        a.swap(at % 6, 2);
        a.iter_mut().enumerate().skip(at).for_each(|(i, value)| *value += i as u32);
        if let Some(value) = a.get_mut(at) {
            *value ^= 1;
        }
        out[0] = a.iter().copied().min().unwrap() + 100 * *a.iter().max().unwrap();
        out[1] = a.iter().position(|&value| value > 6).map_or(99, |i| i as u32);
        out[2] = a.into_iter().rev().find(|value| value % 3 == 1).unwrap_or(99);
        out[3] = a.windows(2).filter(|pair| pair[0] < pair[1]).count() as u32;
        out[4] = a.chunks_exact(4).map(|chunk| chunk[0] * chunk[3]).sum();
        out[5] = a.contains(&4) as u32 + a.get(at).copied().unwrap_or(50) + a.len() as u32;
        out[6] = a.iter().zip([1, 10, 100]).fold(0, |sum, (value, weight)| sum + value * weight);
        out[7] =
            a.first().unwrap() + a.last().unwrap() + a[at.min(6)..].iter().max().map_or(77, |most| *most);
        out[8..].fill(calls);
        out[8..8 + at / 2].copy_from_slice(&a[1..1 + at / 2]);
    }
    as_plain!(survey(), assorted());
}

#[test]
fn helpers_take_arrays_by_value_and_by_reference() {
    #[kernel]
    fn sorted(mut a: [i32; 5]) -> [i32; 5] {
        for i in 1..a.len() {
            let mut j = i;
            while j > 0 && a[j - 1] > a[j] {
                a.swap(j - 1, j);
                j -= 1;
            }
        }
        a
    }
    #[kernel(helper)]
    fn scale(row: &mut [i32; 5], by: &[i32]) {
        for (value, factor) in row.iter_mut().zip(by) {
            *value *= factor;
        }
    }
    #[kernel]
    fn rank(weights: [[i32; 3]; 2], flags: [bool; 2], x: &u32, out: &mut [[i32; 5]; 3]) {
        let (a, side) = (std::array::from_fn(|i| ((*x >> (3 * i)) & 7) as i32 - 3), *x as usize % 2);
        *out = [a, sorted(a), a];
        if flags[side] || *x > 100 {
            scale(&mut out[1 + side], &weights[side]);
        }
    }
    as_plain!(rank([[2, -3, 4], [5, 6, -7]], [true, false]), assorted());
}

#[test]
fn buffers_of_arrays_are_gathered_and_scattered() {
    #[kernel]
    fn shade(
        t: Thread,
        palette: &[[u8; 3]],
        turn: &[[f32; 2]; 2],
        pixels: &mut [[u8; 3]],
        at: &mut [f32; 2],
    ) {
        let (i, mirrored) = (t.index(), t.count() - 1 - t.index());
        let colour = palette[pixels[mirrored][i % 3] as usize % palette.len()];
        if colour[0] > 128 {
            pixels[mirrored] = colour;
        } else {
            pixels[mirrored][colour[1] as usize % 3] ^= palette[0][2];
        }
        *at = turn.map(|[a, b]| a * at[0] + b * at[1]);
        at[i % 2] += turn[i / 2 % 2][i % 2];
    }
    let colours =
        |len, seed| Vec::from_iter(random(len, seed).iter().map(|x| [0, 8, 16].map(|by| (x >> by) as u8)));
    on_devices_and_checked(&[], |device| {
        for len in [0, 1, 53, 1001] {
            let palette = colours(37, 1);
            let turns = Vec::from_iter((0..len).map(|i| [[i as f32, 2.0], [0.5, (i % 7) as f32]]));
            let mut found = (colours(len, 2), vec![[3.0, 0.25]; len]);
            let mut expected = found.clone();
            shade::launch(device, &palette, &turns, &mut found.0, &mut found.1)?;
            for (i, at) in expected.1.iter_mut().enumerate() {
                shade(Thread::new(i, len), &palette, &turns[i], &mut expected.0, at);
            }
            assert!(found == expected, "length {len}");
        }
        Ok(())
    });
}

#[test]
fn an_index_past_an_array_is_a_fault_and_never_a_neighbour() {
    #[kernel]
    fn stray(pick: u32, given: [u32; 3], rows: &[[u32; 3]], at: &u32, out: &mut [u32; 3]) {
        let (at, mut local) = (*at as usize, [[*at; 3]; 2]);
        match pick {
            0 => out[0] = local[0][at],
            1 => local[0][at] = 1,
            2 => out[0] = given[at],
            3 => out[0] = rows[0][at],
            4 => out[at] = 1,
            _ => local[1].swap(0, at),
        }
        out[1] = local[1][0];
    }
    on_devices_and_checked(&[], |device| {
        for pick in 0..6 {
            let mut at = [2; 100];
            let mut out = [[0; 3]; 100];
            stray::launch(device, pick, [1, 2, 3], &[[4; 3]; 2], &at, &mut out)?;
            at[58] = 3;
            let message = fault(stray::launch(device, pick, [1, 2, 3], &[[4; 3]; 2], &at, &mut out));
            assert!(message.contains("out of bounds") && message.ends_with("item 58"), "{pick}: {message}");
        }
        Ok(())
    });
}

#[test]
fn copies_of_a_large_array_share_storage_only_when_they_are_done_with() {
    #[kernel]
    fn bumped(mut all: [u32; 900], at: u32) -> [u32; 900] {
        all[at as usize % 900] += at;
        all
    }
    #[kernel]
    fn copies(x: &u32, out: &mut u32) {
        let mut all: [u32; 900] = std::array::from_fn(|i| i as u32 ^ *x);
        let first = all;
        for round in 0..*x % 3 {
            let before = all;
            all = bumped(bumped(all, round), *x);
            if before[*x as usize % 900] & 1 == 0 {
                all = bumped(before, 5);
            }
        }
        all = bumped(bumped(bumped(all, 1), 2), *x);
        all = bumped(bumped(bumped(all, 3), 4), *x);
        *out = all.iter().zip(first).fold(0, |digest, (now, then)| digest.rotate_left(1) ^ now ^ (then << 8));
    }
    as_plain!(copies(), assorted()[..150]);
}
