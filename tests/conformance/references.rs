//! Sub-slices, and slices and references that are chosen as the kernel runs.

use striate::prelude::*;
use striate_tests::*;

fn table(len: usize, seed: u64) -> Vec<u32> {
    random(len, seed).into_iter().map(|x| x % 50).collect()
}

/// A number that depends on a slice's elements, their order and their count.
#[kernel]
fn digest(part: &[u32]) -> u32 {
    part.iter().fold(part.len() as u32, |hash, x| hash.wrapping_mul(31) ^ x)
}

#[test]
fn every_form_of_range_selects_its_part() {
    #[kernel]
    fn parts(table: &[u32], x: &u32, out: &mut [u32; 12]) {
        let (a, b) = (*x as usize % 9, *x as usize % 9 + *x as usize / 9 % 7);
        let (part, (left, right)) = (&table[a..b], table.split_at(b));
        *out = [
            digest(part),
            digest(&table[a..=b]) ^ digest(&table[..a]),
            digest(&table[b..]) ^ digest(&table[..=a]),
            digest(&table[..][a..][1..][..3]),
            digest(&table[table.len()..]) + part.is_empty() as u32,
            part.get(2).copied().unwrap_or(99) + 100 * part.contains(&table[7]) as u32,
            part.first().map_or(99, |x| *x) + 100 * part.last().map_or(99, |x| *x),
            left.iter().rev().zip(right).map(|(p, q)| p * q).sum(),
            right.windows(1 + a).map(|window| window[a] ^ window[0]).max().unwrap_or(99),
            left.chunks_exact(1 + a % 3).enumerate().map(|(i, chunk)| i as u32 * chunk[a % 3]).sum(),
            part.iter().position(|x| *x > 25).map_or(99, |i| i as u32),
            match part {
                [] => 1,
                [only] => *only,
                [first, .., last] if first > last => first - last,
                [_, second] => second + 100,
                [_, inner @ .., _] => digest(inner),
            },
        ];
    }
    let table = table(20, 1);
    as_plain!(parts(&table), assorted());
}

#[test]
fn an_item_writes_its_own_row_through_sub_slices() {
    #[kernel]
    fn row_of(cells: &mut [u32], i: usize) -> &mut [u32] {
        &mut cells[8 * i..][..8]
    }
    #[kernel]
    fn edit(t: Thread, source: &[u32], cells: &mut [u32]) {
        let row = row_of(cells, t.index());
        let cut = row[0] as usize % 9;
        let (left, right) = row.split_at_mut(cut);
        for (p, q) in left.iter_mut().zip(right.iter_mut()) {
            std::mem::swap(p, q);
        }
        if let [first, .., last] = right {
            *first += std::mem::replace(last, 500);
        }
        match left.len() {
            0..3 => left.fill(77),
            3 => left.copy_from_slice(&source[cut..6]),
            4 => left.copy_from_slice(right),
            5 => left[1..3].copy_from_slice(&[600, 700]),
            _ => left[2..].swap(0, cut - 3),
        }
        if let Some(cell) = right.get_mut(3) {
            *cell += 1000;
        }
    }
    on_devices_and_checked(&[], |device| {
        for len in [0, 1, 53, 1001] {
            let source = table(6, 1);
            let mut found = table(8 * len + 3, 2);
            let mut expected = found.clone();
            edit::over(len).launch(device, &source, &mut found)?;
            (0..len).for_each(|i| edit(Thread::new(i, len), &source, &mut expected));
            assert!(found == expected, "length {len}");
        }
        Ok(())
    });
}

#[test]
fn lanes_choose_different_slices() {
    #[kernel]
    fn longer<'a>(p: &'a [u32], q: &'a [u32]) -> &'a [u32] {
        if p.len() >= q.len() {
            return p;
        }
        q
    }
    #[kernel]
    fn choose(flip: bool, short: &[u32], long: &[u32], x: &u32, out: &mut [u32; 5]) {
        let (i, local) = (*x as usize, [*x, 1, 2]);
        let uniform = if flip { short } else { long };
        let varying = match *x % 4 {
            0 => short,
            1 => &long[i % 5..],
            2 => &local[..],
            _ => &uniform[..i % 3],
        };
        let element = if *x & 4 == 0 { &short[1] } else { &local[i % 3] };
        *out = [
            uniform[i % uniform.len()],
            digest(varying),
            varying.get(i / 4 % 6).copied().unwrap_or(99),
            digest(&longer(short, &long[..i % 9])[1..]),
            *element,
        ];
    }
    let short = table(4, 1);
    let long = table(11, 2);
    for flip in [false, true] {
        as_plain!(choose(flip, &short, &long), assorted());
    }
}

#[test]
fn lanes_write_through_different_references() {
    #[kernel]
    fn smaller<'a>(p: &'a mut u32, q: &'a mut u32) -> &'a mut u32 {
        if *p < *q { p } else { q }
    }
    #[kernel]
    fn route(t: Thread, even: &mut [u32], odd: &mut [u32], x: &mut u32) {
        let (i, key) = (t.index(), *x);
        let (mut local, mut pair, mut array) = (20, (1, 2), [3, 4, 5]);
        let mut at = key as usize % 3;
        let target = match key % 5 {
            0 => &mut local,
            1 => &mut pair.1,
            2 => &mut array[at],
            3 => &mut even[i],
            _ => &mut *x,
        };
        // The reference keeps the index that it was made with.
        at = (at + 1) % 3;
        *target += 100;
        *smaller(&mut local, &mut odd[i]) += 1000;
        let cells = if key & 8 == 0 { &mut even[i..] } else { &mut odd[i..=i] };
        cells[0] += array[at];
        *x += local + 3 * pair.0 + 5 * pair.1 + 7 * array[0] + 11 * array[1] + 13 * array[2];
    }
    let len = assorted().len();
    let start = (table(len, 1), table(len, 2), assorted());
    let mut expected = start.clone();
    (0..len).for_each(|i| route(Thread::new(i, len), &mut expected.0, &mut expected.1, &mut expected.2[i]));
    on_devices_and_checked(&[], |device| {
        let mut found = start.clone();
        route::launch(device, &mut found.0, &mut found.1, &mut found.2)?;
        assert!(found == expected);
        Ok(())
    });
}

#[test]
fn a_slice_variable_narrows_as_a_loop_runs() {
    #[kernel]
    fn search(sorted: &[u32], x: &u32, out: &mut [u32; 3]) {
        let (key, mut part) = (*x % 55, sorted);
        while part.len() > 1 {
            let (low, high) = part.split_at(part.len() / 2);
            part = if high[0] <= key { high } else { low };
        }
        let mut rest = &sorted[key as usize % 4..];
        while let [first, tail @ ..] = rest {
            if *first > key {
                break;
            }
            out[2] += first;
            rest = tail;
        }
        (out[0], out[1]) = (part[0], rest.len() as u32);
    }
    let mut sorted = table(23, 1);
    sorted.sort_unstable();
    as_plain!(search(&sorted), assorted());
}

#[test]
fn a_sub_slice_is_checked_against_its_own_bounds() {
    #[kernel]
    fn trespass(pick: u32, table: &[u32], at: &u32, out: &mut u32) {
        let (at, mut local) = (*at as usize, [0; 4]);
        let part = &table[2..6];
        *out = match pick {
            0 => part[at - 1],
            1 => part[..at].len() as u32,
            2 => part[at..].len() as u32,
            3 => table[at..4].len() as u32,
            4 => part[..=at - 1].len() as u32,
            5 => part.split_at(at).0.len() as u32,
            6 => local[1..at].len() as u32,
            7 => part.windows(5 - at).count() as u32,
            8 => part.chunks_exact(5 - at).count() as u32,
            _ => {
                local.copy_from_slice(&table[..at]);
                local[3]
            }
        };
    }
    let table = table(20, 1);
    on_devices_and_checked(&[], |device| {
        for pick in 0..10 {
            let mut at = [4; 100];
            let mut found = [0; 100];
            let mut expected = 0;
            trespass::launch(device, pick, &table, &at, &mut found)?;
            trespass(pick, &table, &4, &mut expected);
            assert_eq!(found, [expected; 100], "case {pick}");
            at[58] = 5;
            let message = fault(trespass::launch(device, pick, &table, &at, &mut found));
            assert!(message.ends_with("item 58"), "case {pick}: {message}");
        }
        Ok(())
    });
}
