//! Each algorithm against the standard library, at lengths on both sides of its tiles and at random ones.

use crate::collectives::compose;
use striate::{Error, prelude::*};
use striate_kernels::algorithms::*;
use striate_tests::*;

/// Runs a case on each device with several runs of random words. `checked` gets the shorter ones.
fn on_random_words(case: impl Fn(&Device, &[u32]) -> Outcome) {
    let lengths = [0, 1, 2, 16, 17, 33, 257, 1024, 1025, 1921, 2049, 4097, 16_384, 16_385, 70_001];
    let lengths =
        Vec::from_iter(lengths.into_iter().chain(random(4, 11).into_iter().map(|len| len as usize % 9000)));
    on_devices_and_checked(&["`f64`", "64-bit integers"], |device| {
        let mut lengths = lengths.iter().filter(|len| **len < 5000 || *device != checked());
        lengths.try_for_each(|&len| {
            case(device, &random(len, len as u64)).inspect_err(|_| println!("of {len} elements"))
        })
    });
}

fn maps(words: &[u32]) -> Vec<[u32; 2]> {
    words.iter().map(|word| [word | 1, word >> 7]).collect()
}

fn then() -> impl Op<([u32; 2], [u32; 2]), [u32; 2]> {
    op!(compose)
}

fn add() -> impl Op<(f32, f32), f32> {
    op!(|a: f32, b: f32| a + b)
}

#[test]
fn transforms_change_the_type_with_any_tile() {
    on_random_words(|device, x| {
        let shift = 3;
        let mut bytes = vec![0; x.len()];
        let narrow = op!(|x: u32| (x >> shift as u32) as u8);
        transform(device, x, &mut bytes, narrow)?;
        assert!(bytes.iter().copied().eq(x.iter().map(|x| (x >> 3) as u8)));
        let mut again = device.zeros(x.len())?;
        transform_tiled(device, Tile::<96, 3>, x, &mut again, narrow)?;
        assert_eq!(again.to_vec()?, bytes);
        transform_in_place(device, &mut again, op!(|x: u8| !x))?;
        transform2_tiled(
            device,
            Tile::<1, 32>,
            x,
            &again,
            &mut bytes,
            op!(|x: u32, y: u8| (x >> 3) as u8 ^ y),
        )?;
        assert!(bytes.iter().all(|byte| *byte == 0xff));
        Ok(())
    });
}

#[test]
fn a_reduction_finds_the_first_greatest() {
    #[kernel]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Best {
        value: f32,
        place: u32,
    }
    #[kernel]
    fn better(a: Best, b: Best) -> Best {
        if a.value > b.value || (a.value == b.value && a.place < b.place) { a } else { b }
    }
    on_random_words(|device, x| {
        let all = Vec::from_iter(
            x.iter().zip(1..).map(|(x, place)| Best { value: -1.0 - (x % 500) as f32, place }),
        );
        let init = Best { value: -400.0, place: 0 };
        let mut out = device.upload(&[init; 3])?;
        reduce_into(device, &all, &mut out.slice_mut(1..2)?, init, op!(better))?;
        assert_eq!(out.to_vec()?, [init, all.iter().copied().fold(init, better), init]);
        let ones = transform_reduce(
            device,
            x,
            op!(|x: u32| x.count_ones() as i32),
            -5,
            op!(|a: i32, b: i32| a + b),
        )?;
        assert_eq!(ones, x.iter().map(|x| x.count_ones() as i32).sum::<i32>() - 5);
        let weights = Vec::from_iter(x.iter().map(|x| (x >> 9) as u8));
        let times = op!(|x: u32, w: u8| x ^ w as u32);
        let mixed =
            transform2_reduce(device, x, &weights, times, 7, op!(|a: u32, b: u32| a.wrapping_add(b)))?;
        assert_eq!(mixed, x.iter().zip(&weights).fold(7u32, |sum, (x, w)| sum.wrapping_add(x ^ *w as u32)));
        Ok(())
    });
}

#[test]
fn scans_keep_their_operands_in_order() {
    on_random_words(|device, words| {
        let x = maps(words);
        let running = |init| {
            Vec::from_iter(
                [init]
                    .into_iter()
                    .chain(x.iter().scan(init, |sum, &x| Some((*sum = compose(*sum, x), *sum).1))),
            )
        };
        let mut out = vec![[0; 2]; x.len()];
        let mut own = device.upload(&x)?;
        inclusive_scan(device, &x, &mut out, then())?;
        assert!(out == running([1, 0])[1..]);
        exclusive_scan_in_place(device, &mut own, [5, 6], then())?;
        assert!(own.to_vec()? == running([5, 6])[..x.len()]);

        // A lone number takes another path on a GPU. This gives the last that is not zero.
        let latest = op!(|a: u8, b: u8| if b == 0 { a } else { b });
        let bytes = Vec::from_iter(words.iter().map(|&x| if x % 40 == 0 { (x >> 8) as u8 } else { 0 }));
        let expected = Vec::from_iter(
            bytes.iter().scan(0, |last, &byte| Some((*last = if byte == 0 { *last } else { byte }, *last).1)),
        );
        let mut found = vec![9; bytes.len()];
        exclusive_scan(device, &bytes, &mut found, 0, latest)?;
        assert!(found.into_iter().eq([0].into_iter().chain(expected.iter().copied()).take(bytes.len())));
        let mut found = bytes.clone();
        inclusive_scan_in_place(device, &mut found, latest)?;
        assert!(found == expected);
        Ok(())
    });
}

/// In each lane, the last that is not zero.
#[kernel]
fn latest<const N: usize>(a: [u32; N], b: [u32; N]) -> [u32; N] {
    std::array::from_fn(|i| if b[i] == 0 { a[i] } else { b[i] })
}

fn latest_of_lanes<const N: usize>(f: impl Op<([u32; N], [u32; N]), [u32; N]>) {
    let words = random(4200, 5);
    let lanes = |word: &u32| {
        std::array::from_fn(|lane| if (word >> (lane % 24)).is_multiple_of(64) { *word } else { 0 })
    };
    let x: Vec<[u32; N]> = words.iter().map(lanes).collect();
    let mut expected = x.clone();
    for i in 1..x.len() {
        expected[i] = latest(expected[i - 1], x[i]);
    }
    on_every_device(|device| {
        let mut found = device.upload(&x)?;
        inclusive_scan_in_place(device, &mut found, f)?;
        assert!(found.to_vec()? == expected);
        Ok(())
    });
}

/// On a GPU the first do not pass through shared memory, and the second are too large to be posted.
#[test]
fn scans_take_large_elements() {
    latest_of_lanes(op!(|a: [u32; 5], b: [u32; 5]| latest(a, b)));
    latest_of_lanes(op!(|a: [u32; 33], b: [u32; 33]| latest(a, b)));
}

#[test]
fn sums_of_floats_have_the_same_bits_on_every_device_and_thread_count() -> Outcome {
    let x = Vec::from_iter(random(700_001, 8).into_iter().map(|x| x as i32 as f32 / 1e9 + 0.01));
    let sums = |device: &Device| -> striate::Result<(f32, Vec<f32>)> {
        let mut running = vec![0.0; x.len()];
        inclusive_scan(device, &x, &mut running, add())?;
        Ok((reduce(device, &x, 0.0, add())?, running))
    };
    let expected = sums(&Device::open("cpu:scalar")?)?;
    let truth = x.iter().map(|&x| f64::from(x)).sum::<f64>() as f32;
    assert!([expected.0, expected.1[x.len() - 1]].iter().all(|sum| (sum / truth - 1.0).abs() < 1e-6));
    for threads in [1, 3] {
        if cfg!(target_family = "wasm") {
            report_skip("other numbers of threads, since a page has one");
            break;
        }
        assert!(
            rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| sums(&Device::cpu()))?
                == expected
        );
    }
    on_every_device(|device| {
        let found = sums(device)?;
        assert!(found == expected || (!exact(device) && (found.0 / truth - 1.0).abs() < 1e-5));
        Ok(())
    });
    Ok(())
}

#[test]
fn select_and_partition_keep_the_order() {
    on_random_words(|device, words| {
        let x = Vec::from_iter(words.iter().map(|word| [*word as u8, 7, (word >> 8) as u8]));
        for limit in [0u32, 3, 128, 256] {
            let keep = op!(|x: [u8; 3]| (x[2] as u32) < limit);
            let expected: (Vec<_>, Vec<_>) = x.iter().partition(|x| u32::from(x[2]) < limit);
            let (kept, others) = partition(device, &x, keep)?;
            assert!(
                (kept.to_vec()?, others.to_vec()?) == expected
                    && select(device, &x, keep)?.to_vec()? == expected.0
            );
        }
        Ok(())
    });
}

#[test]
fn a_histogram_of_integers_is_exact() {
    on_random_words(|device, words| {
        let x = Vec::from_iter(words.iter().map(|&word| word as i32 >> (word % 32)));
        for (bins, range) in [
            (1, 0..1),
            (7, -3..3),
            (10, -1000..1000),
            (3001, i32::MIN..i32::MAX),
            (5, 2_000_000_000..2_000_000_009),
        ] {
            let mut expected = vec![0; bins];
            let [start, end] = [range.start, range.end].map(i64::from);
            for x in x.iter().filter(|x| range.contains(x)) {
                expected[((i64::from(*x) - start) * bins as i64 / (end - start)) as usize] += 1;
            }
            assert_eq!(histogram(device, &x, bins, range)?.to_vec()?, expected);
        }
        Ok(())
    });
}

#[test]
fn a_histogram_of_floats_leaves_out_what_is_not_in_its_range() {
    on_every_device(|device| {
        let x = [0.0, -0.0, 0.24, 0.25, 0.5, 0.999, 1.0, -0.1, f32::NAN, f32::INFINITY, f32::MIN];
        assert_eq!(histogram(device, &x, 4, 0.0..1.0)?.to_vec()?, [3, 1, 1, 1]);
        assert_eq!(histogram(device, &x, 2, f32::MIN..f32::MAX)?.to_vec()?, [2, 7]);
        for (bins, range) in [(0, 0.0..1.0), (2, 1.0..1.0), (2, 0.0..f32::INFINITY), (2, f32::NAN..1.0)] {
            assert!(matches!(histogram(device, &x, bins, range), Err(Error::InvalidArgument { .. })));
        }
        Ok(())
    });
}

fn sorts<K: Number>(key: impl Fn(u32) -> K, order: impl Fn(&K, &K) -> std::cmp::Ordering) {
    on_random_words(|device, words| {
        let mut expected = Vec::from_iter(words.iter().map(|&word| key(word)));
        let mut keys = device.upload(&[&[K::ONE], &expected[..]].concat())?;
        sort(device, &mut keys.slice_mut(1..)?)?;
        expected.sort_by(&order);
        expected.insert(0, K::ONE);
        assert!(keys.to_vec()?.iter().zip(&expected).all(|(found, expected)| order(found, expected).is_eq()));
        if words.len() == 257 && *device != checked() {
            // A stable sort by the low bits, and then one by the rest, is a sort by all.
            let width = 8 * size_of::<K>() as u32;
            for bits in [0..width / 2 + 1, width / 2 + 1..width] {
                sort_with(device, &mut keys.slice_mut(1..)?, SortOrder::DESCENDING.bits(bits))?;
            }
            let found = keys.slice(1..)?.to_vec()?;
            assert!(
                found
                    .iter()
                    .zip(expected.iter().rev())
                    .all(|(found, expected)| order(found, expected).is_eq())
            );
        }
        Ok(())
    });
}

#[test]
fn narrow_numbers_are_sorted() {
    sorts(|word| word as u8, Ord::cmp);
    sorts(|word| word as i8, Ord::cmp);
    sorts(|word| word as i16, Ord::cmp);
    sorts(|word| striate::half::f16::from_bits(word as u16), striate::half::f16::total_cmp);
}

#[test]
fn words_are_sorted() {
    sorts(|word| word as i32 >> (word % 32), Ord::cmp);
    sorts(f32::from_bits, f32::total_cmp);
}

#[test]
fn wide_numbers_are_sorted() {
    let wide = |word: u32| u64::from(word.rotate_left(9) & 0x8003_0001) << 32 | u64::from(word);
    sorts(wide, Ord::cmp);
    sorts(|word| f64::from_bits(wide(word) | u64::from(word & 0x7ff0_0000) << 32), f64::total_cmp);
}

#[test]
fn equal_keys_keep_their_order() {
    on_random_words(|device, words| {
        let mut keys = Vec::from_iter(words.iter().map(|&word| word as i8 >> 4));
        let mut values = Vec::from_iter(0..words.len() as u32);
        let mut expected = Vec::from_iter(keys.iter().copied().zip(0..));
        expected.sort();
        sort_pairs(device, &mut keys, &mut values)?;
        assert!(keys.into_iter().zip(values).eq(expected));
        Ok(())
    });
}

#[test]
fn runs_and_segments_are_combined_in_order() {
    on_random_words(|device, words| {
        let x = maps(words);
        for rarity in [1, 3, 2000] {
            let keys = Vec::from_iter(words.iter().scan(0i16, |key, word| {
                Some((*key = (*key + i16::from((word >> 4) % rarity == 0)) % 3, *key).1)
            }));
            let mut offsets = vec![0];
            let mut unique = Vec::new();
            for run in keys.chunk_by(PartialEq::eq) {
                offsets.push(offsets[unique.len()] + run.len() as u32);
                unique.push(run[0]);
            }
            let totals =
                |offsets: &[u32], init| {
                    Vec::from_iter(offsets.windows(2).map(|ends| {
                        x[ends[0] as usize..ends[1] as usize].iter().copied().fold(init, compose)
                    }))
                };
            let found = reduce_by_key(device, &keys, &x, then())?;
            assert!((found.0.to_vec()?, found.1.to_vec()?) == (unique, totals(&offsets, [1, 0])));

            // Some are empty, and the first elements are in none.
            let offsets = Vec::from_iter(
                offsets
                    .iter()
                    .flat_map(|&offset| vec![offset.max(5).min(x.len() as u32); 1 + offset as usize % 2]),
            );
            assert!(
                segmented_reduce(device, &x, &offsets, [3, 1], then())?.to_vec()? == totals(&offsets, [3, 1])
            );
        }
        Ok(())
    });
}

#[test]
fn bad_arguments_are_errors_that_change_nothing() {
    on_every_device(|device| {
        let mut keys = [3i8, 2, 1];
        let mut short = [7u32; 2];
        assert_eq!(
            sort_pairs(device, &mut keys, &mut short).unwrap_err().to_string(),
            "`sort_pairs`: `keys` has 3 elements but `values` has 2"
        );
        let x = [1.0; 3];
        let mut out = [5.0; 2];
        for refused in [
            inclusive_scan(device, &x, &mut out, add()),
            exclusive_scan(device, &x, &mut out, 0.0, add()),
            reduce_into(device, &x, &mut out, 0.0, add()),
        ] {
            assert!(matches!(refused, Err(Error::LengthMismatch { .. })));
        }
        assert_eq!((keys, short, out), ([3, 2, 1], [7; 2], [5.0; 2]));
        let segments = |offsets: &[u32]| {
            segmented_reduce(device, &[[1, 1]; 3], offsets, [1, 0], then()).and_then(|totals| totals.to_vec())
        };
        assert!(matches!(segments(&[]), Err(Error::InvalidArgument { .. })));
        assert!(
            fault(segments(&[0, 2, 1])).contains("go down, in item 1")
                && fault(segments(&[0, 4])).contains("past the end")
        );
        Ok(())
    });
}

#[test]
fn a_function_sees_only_real_elements() {
    on_devices_and_checked(&[], |device| {
        let x = vec![2u32; 4200];
        let least = op!(|a: u32, b: u32| {
            assert!(a > 0 && b > 0);
            a.min(b)
        });
        let mut out = vec![0; x.len()];
        inclusive_scan(device, &x, &mut out, least)?;
        assert!(reduce(device, &x, 3, least)? == 2 && out == x);
        assert!(fault(reduce(device, &[1, 0], 3, least)).contains("assert"));
        Ok(())
    });
}

#[test]
fn the_cpu_sorts_long_runs_of_any_spread() -> Outcome {
    let spreads: [fn(u32) -> u32; 5] = [
        |word| word,
        |word| (word % 5).wrapping_mul(0x3131_3131),
        // Nearly all share one bucket, and then another.
        |word| if word % 1000 == 0 { word } else { word >> (14 + word % 2 * 9) },
        // The bits that a short run is first sorted by leave many ties.
        |word| word & 0x8080_0003 | u32::from(word % 4096 == 0) << 22,
        |_| 7,
    ];
    let device = &Device::cpu();
    for (spread, order) in spreads
        .into_iter()
        .flat_map(|spread| [(spread, SortOrder::ASCENDING), (spread, SortOrder::DESCENDING.bits(1..32))])
    {
        let mut keys =
            Vec::from_iter(random(200_000, 5).into_iter().map(|word| f32::from_bits(spread(word))));
        let mut values = Vec::from_iter(0..keys.len() as u32);
        let mut expected = Vec::from_iter(keys.iter().map(|key| key.to_bits()).zip(0..));
        let rank = |bits: u32| if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
        expected.sort_by_key(
            |&(bits, _)| if order == SortOrder::ASCENDING { rank(bits) } else { !rank(bits) >> 1 },
        );
        sort_pairs_with(device, &mut keys, &mut values, order)?;
        assert!(keys.into_iter().map(f32::to_bits).zip(values).eq(expected), "{order:?}");
    }
    Ok(())
}
