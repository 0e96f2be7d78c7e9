//! Shared memory and barriers, under every kind of control flow that all threads take together.

use striate::prelude::*;
use striate_tests::*;

#[test]
fn blocks_and_threads_know_where_they_are() {
    #[kernel(block = 5)]
    fn places(b: Block, out: &mut [[u32; 7]]) {
        let facts = [b.index(), b.x(), b.y(), b.z(), b.count(), b.thread(), b.size()];
        out[b.index() * b.size() + b.thread()] = facts.map(|fact| fact as u32);
    }
    under_all_limits(&[], |device| {
        let mut out = [[0; 7]; 120];
        places::blocks([4, 3, 2]).launch(device, &mut out)?;
        let expected = (0..120).map(|i| (i / 5, i % 5)).map(|(b, t)| [b, b % 4, b / 4 % 3, b / 12, 24, t, 5]);
        assert!(out.into_iter().eq(expected), "{out:?}");
        places::blocks(0).launch(device, &mut out[..0])?;
        Ok(())
    });
}

#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Mixed {
    wide: f32,
    narrow: [i8; 2],
    half: u16,
}

/// Each thread gets its opposite number's element, and what was there before it was written.
#[kernel(block = N)]
fn mirror<T: Element, const N: usize>(b: Block, x: &mut [T], fresh: &mut [T]) {
    let (mut tile, i) = (b.shared::<T, N>(), b.index() * N + b.thread());
    fresh[i] = tile[b.thread()];
    tile[b.thread()] = x[i];
    b.sync();
    x[i] = tile[N - 1 - b.thread()];
}

fn mirrors<T: Element + PartialEq + std::fmt::Debug, const N: usize>(
    features: &[&str],
    element: impl Fn(usize) -> T,
) {
    on_devices_and_checked(features, |device| {
        let mut expected = Vec::from_iter((1..=3 * N).map(&element));
        let mut x = expected.clone();
        let mut fresh = expected.clone();
        mirror::blocks(3).launch::<T, N>(device, &mut x, &mut fresh)?;
        expected.chunks_mut(N).for_each(<[T]>::reverse);
        assert_eq!((x, fresh), (expected, device.zeros(3 * N)?.to_vec()?));
        Ok(())
    });
}

#[test]
fn shared_memory_starts_as_zeros_and_holds_any_element() {
    mirrors::<u8, 37>(&[], |i| i as u8);
    mirrors::<f32, 256>(&[], |i| i as f32);
    mirrors::<i32, 1>(&[], |i| -(i as i32));
    mirrors::<f64, 64>(&["`f64`"], |i| i as f64);
    mirrors::<Mixed, 12>(&[], |i| Mixed { wide: i as f32, narrow: [-(i as i8), 3], half: i as u16 });
}

#[test]
fn what_a_thread_has_survives_its_barriers() {
    #[kernel(block = 48)]
    fn juggle(b: Block, rounds: u32, x: &[u32], out: &mut [[u32; 4]]) {
        let (t, mut ring) = (b.thread(), b.shared::<u32, 48>());
        let (own, mut history, mut odd, mut total) = (x[b.index() * 48 + t], [0; 20], false, 0u32);
        let is_large = own > 500;
        ring[t] = own;
        for round in 0..rounds {
            b.sync();
            let next = ring[(t + 1) % 48];
            b.sync();
            ring[t] = next;
            history[next as usize % 20] += round;
            odd ^= next & 1 == 1;
            total += x[round as usize];
        }
        out[b.index() * 48 + t] = [own + is_large as u32, history[own as usize % 20], odd as u32, total];
    }
    on_devices_and_checked(&[], |device| {
        let x = Vec::from_iter(random(96, 1).iter().map(|x| x % 1000));
        let mut out = [[0; 4]; 96];
        juggle::blocks(2).launch(device, 30, &x, &mut out)?;
        for (i, found) in out.into_iter().enumerate() {
            let seen = (0..30).map(|round| (round as u32, x[i / 48 * 48 + (i + round + 1) % 48]));
            let history =
                seen.clone().filter(|(_, next)| next % 20 == x[i] % 20).map(|(round, _)| round).sum();
            assert_eq!(
                found,
                [
                    x[i] + u32::from(x[i] > 500),
                    history,
                    seen.map(|(_, next)| next).sum::<u32>() & 1,
                    x[..30].iter().sum()
                ]
            );
        }
        Ok(())
    });
}

#[test]
fn threads_may_part_once_no_barrier_is_left() {
    #[kernel(block = 40)]
    fn part(b: Block, stops: [u32; 3], out: &mut [u32]) {
        let (t, i, mut marks) = (b.thread() as u32, b.index() * 40 + b.thread(), b.shared::<u32, 40>());
        if b.index() == 3 {
            return;
        }
        let mut trail = 0;
        for stop in stops {
            marks[t as usize] = t + stop;
            b.sync();
            trail = trail * 7 + marks[39 - t as usize];
            'round: {
                if stop > 1 {
                    b.sync();
                    if t % stop == 0 {
                        break 'round;
                    }
                    trail += 1;
                } else {
                    b.sync();
                }
                trail += 2;
            }
        }
        if b.index() > 0 {
            b.sync();
            if t % 3 == 1 {
                return;
            }
        }
        out[i] = trail;
    }
    on_devices_and_checked(&[], |device| {
        let mut out = [1; 160];
        part::blocks(4).launch(device, [2, 1, 5], &mut out)?;
        for (i, found) in (0..).zip(out) {
            let block = i / 40;
            let t = i % 40;
            let extra = |stop| {
                if stop == 1 {
                    2
                } else if t % stop == 0 {
                    0
                } else {
                    3
                }
            };
            let trail = [2, 1, 5].into_iter().fold(0, |trail, stop| trail * 7 + 39 - t + stop + extra(stop));
            assert_eq!(found, if block == 3 || (block > 0 && t % 3 == 1) { 1 } else { trail }, "at {i}");
        }
        Ok(())
    });
}

#[test]
fn threads_may_part_in_one_arm_and_meet_at_barriers_in_another() {
    #[kernel(block = 64)]
    #[allow(clippy::needless_range_loop, reason = "the shape of the loop is what is tested")]
    fn find_or_scan(b: Block, mode: u32, x: &[u32], out: &mut [u32]) {
        let t = b.thread();
        // All leave by the same way, so what follows needs no `else`.
        if mode > 1 {
            if mode == 2 {
                if t.is_multiple_of(2) {
                    return;
                }
                out[t] = 2;
                return;
            }
            let mut rounds = 1;
            'setting: {
                if mode == 3 {
                    if t.is_multiple_of(3) {
                        out[t] = 3;
                        break 'setting;
                    }
                    out[t] = 4;
                    break 'setting;
                } else {
                    rounds = mode;
                }
            }
            for _ in 0..rounds {
                out[t] = b.reduce(out[t], u32::max) + t as u32 % 2;
            }
        } else if mode == 1 {
            for i in 0..x.len() {
                if x[i] == t as u32 {
                    out[t] = i as u32;
                    return;
                }
            }
            out[t] = u32::MAX;
            return;
        } else {
            out[t] = b.inclusive_scan(x[t], |p, q| p + q);
        }
        out[t] += 1000;
    }
    let expected: [fn(u32) -> u32; 5] = [
        |t| 1000 + (0..=t).map(|i| 2 * (63 - i)).sum::<u32>(),
        |t| if t % 2 == 0 { 63 - t / 2 } else { u32::MAX },
        |t| if t % 2 == 0 { 7 } else { 2 },
        |t| 1004 + t % 2,
        |t| 1010 + t % 2,
    ];
    on_devices_and_checked(&[], |device| {
        for (mode, expected) in (0..).zip(expected) {
            let x = Vec::from_iter((0..64).rev().map(|i| 2 * i));
            let mut out = [7; 64];
            find_or_scan::blocks(1).launch(device, mode, &x, &mut out)?;
            assert!(out.into_iter().eq((0..64).map(expected)), "mode {mode}: {out:?}");
        }
        Ok(())
    });
}

#[test]
fn a_barrier_orders_writes_to_a_buffer() {
    #[kernel(helper)]
    fn shift(b: Block, cells: &mut [u32]) {
        let next = cells[(b.thread() + 1) % b.size()];
        b.sync();
        cells[b.thread()] = next;
        b.sync();
    }
    #[kernel(block = 100)]
    fn rotate(b: Block, amounts: &[u32], cells: &mut [u32]) {
        for _ in 0..amounts[b.index()] {
            shift(b, &mut cells[100 * b.index()..][..100]);
        }
    }
    on_devices_and_checked(&[], |device| {
        let mut expected = Vec::from_iter(0..300);
        let mut cells = expected.clone();
        rotate::blocks(3).launch(device, &[3, 0, 601], &mut cells)?;
        expected.chunks_mut(100).zip([3, 0, 1]).for_each(|(row, by)| row.rotate_left(by));
        assert_eq!(cells, expected);
        Ok(())
    });
}

#[test]
fn striped_tiles_stop_at_the_end_of_a_slice() {
    #[kernel(block = 32)]
    fn stamp(b: Block, x: &[i16], out: &mut [i16]) {
        let mut items = b.load_striped::<i16, 3>(x, -1);
        for (i, item) in items.iter_mut().enumerate() {
            *item += 1000 * i as i16;
        }
        b.store_striped(out, items);
    }
    under_all_limits(&[], |device| {
        for (len, room) in [(0, 5), (95, 96), (96, 96), (200, 250), (250, 200), (1000, 1000)] {
            let x = Vec::from_iter(0..len);
            let mut out = vec![7; room];
            stamp::blocks(room.div_ceil(96) + 1).launch(device, &x, &mut out)?;
            assert!(
                out.into_iter()
                    .eq((0..room as i16).map(|i| if i < len { i } else { -1 } + i % 96 / 32 * 1000))
            );
        }
        Ok(())
    });
}

#[test]
fn a_shared_array_of_arrays_holds_each_cell_apart() {
    /// `fixed` has constant inner indices, so the CPU keeps it in planes. `picked` has not.
    #[kernel(block = 32)]
    fn exchange(b: Block, out: &mut [[u32; 3]]) {
        let (t, mut fixed, mut picked) = (b.thread(), b.shared::<[u32; 3], 32>(), b.shared::<[u32; 3], 32>());
        let own = [t as u32, 100 + t as u32, 200 + t as u32];
        (fixed[t], picked[t]) = (own, own);
        b.sync();
        let mut total = fixed[5][2];
        for other in 0..32 {
            total += fixed[other][1];
        }
        out[t] = [fixed[31 - t][2] + fixed[(t + 1) % 32][0], picked[31 - t][t % 3], total];
    }
    on_devices_and_checked(&[], |device| {
        let mut out = [[0; 3]; 32];
        exchange::blocks(1).launch(device, &mut out)?;
        let expected = (0..32).map(|t| [231 - t + (t + 1) % 32, t % 3 * 100 + 31 - t, 205 + 3200 + 496]);
        assert!(out.into_iter().eq(expected), "{out:?}");
        Ok(())
    });
}

#[test]
fn threads_may_leave_a_round_apart_after_its_barrier() {
    #[kernel(block = 64)]
    fn skip(b: Block, rounds: u32, stops: &[u32], out: &mut [u32]) {
        let t = b.thread();
        for round in 0..rounds {
            'round: {
                if round % 3 == 0 {
                    break 'round;
                }
                if round % 2 == 0 {
                    let most = b.reduce(t as u32, u32::max);
                    for &stop in stops {
                        if stop + most == round + t as u32 + 63 {
                            break 'round;
                        }
                    }
                }
                out[t] += round;
            }
            b.sync();
        }
    }
    let stops = [4, 9, 40, 70];
    let counts =
        |t: u32, round: u32| !round.is_multiple_of(3) && (round % 2 == 1 || !stops.contains(&(round + t)));
    let expected: [u32; 64] = std::array::from_fn(|t| (0..11).filter(|&round| counts(t as u32, round)).sum());
    on_devices_and_checked(&[], |device| {
        let mut out = [0; 64];
        skip::blocks(1).launch(device, 11, &stops, &mut out)?;
        assert_eq!(out, expected);
        Ok(())
    });
}
