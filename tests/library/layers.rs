//! Softmax, the norms, GELU and attention, against their definitions in `f64`.

use crate::refused;
use striate::half::f16;
use striate::prelude::*;
use striate_kernels::tensor::{Scope, Segments, Tensor, erf, gelu};
use striate_tests::*;

/// Numbers from -2 to 2.
fn floats(device: &Device, shape: &[usize], seed: u64) -> striate::Result<Tensor<f32>> {
    let entries = random(shape.iter().product(), seed).into_iter().map(|x| x as i32 as f32 / 2f32.powi(30));
    Tensor::from_slice(device, shape, &Vec::from_iter(entries))
}

fn doubles<T: Number>(x: &Tensor<T>) -> Outcome<Vec<f64>> {
    Ok(x.to_vec()?.into_iter().map(|x| x.cast()).collect())
}

#[track_caller]
fn assert_close<T: Float>(found: &Tensor<T>, expected: &[f64]) -> Outcome {
    let found = doubles(found)?;
    assert_eq!(found.len(), expected.len());
    for (i, (found, expected)) in found.iter().zip(expected).enumerate() {
        let tolerance = T::EPSILON.cast::<f64>().max(2e-6) * expected.abs().max(1.0);
        assert!((found - expected).abs() <= tolerance, "entry {i} is {found}, not {expected}");
    }
    Ok(())
}

fn softmax(row: &[f64]) -> Vec<f64> {
    let greatest = row.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = row.iter().map(|x| (x - greatest).exp()).sum();
    row.iter().map(|x| (x - greatest).exp() / total).collect()
}

fn mean(row: impl ExactSizeIterator<Item = f64>) -> f64 {
    let len = row.len();
    row.sum::<f64>() / len as f64
}

#[test]
fn softmax_and_the_norms_follow_their_definitions() {
    on_devices_and_checked(&[], |device| {
        for [rows, len] in [[3, 1], [2, 31], [3, 64], [2, 101], [0, 4], [2, 0]] {
            let weight = floats(device, &[len], 2)?;
            let bias = floats(device, &[len, 2], 3)?.at(1, 1)?;
            let weights = doubles(&weight)?;
            let shifts = doubles(&bias)?;
            let norm = |row: &[f64], centre: f64, has_bias: f64| {
                let deviation = (mean(row.iter().map(|x| (x - centre).powi(2))) + 0.25).sqrt();
                Vec::from_iter(
                    (0..len).map(|i| (row[i] - centre) / deviation * weights[i] + has_bias * shifts[i]),
                )
            };
            for x in [
                floats(device, &[rows, len + 3], 1)?.slice(1, 3..)?,
                floats(device, &[len, rows], 1)?.transpose()?,
            ] {
                let entries = doubles(&x)?;
                let each_row =
                    |f: &dyn Fn(&[f64]) -> Vec<f64>| Vec::from_iter(entries.chunks(len.max(1)).flat_map(f));
                assert_close(&x.softmax()?, &each_row(&softmax))?;
                assert_close(&x.rms_norm(&weight, 0.25)?, &each_row(&|row| norm(row, 0.0, 0.0)))?;
                let centred = each_row(&|row| norm(row, mean(row.iter().copied()), 1.0));
                assert_close(&x.layer_norm(&weight, &bias, 0.25)?, &centred)?;
            }
        }
        Ok(())
    });
}

#[test]
fn large_entries_do_not_swamp_a_row() {
    on_every_device(|device| {
        let of = |entries: [f32; 4]| Tensor::from_slice(device, &[4], &entries);
        assert_eq!(of([3e38, f32::NEG_INFINITY, 3e38, -3e38])?.softmax()?.to_vec()?, [0.5, 0.0, 0.5, 0.0]);
        let normed = of([99_999.0, 100_001.0, 99_999.0, 100_001.0])?.layer_norm(
            &of([1.0; 4])?,
            &of([0.0; 4])?,
            0.0,
        )?;
        assert_close(&normed, &[-1.0, 1.0, -1.0, 1.0])?;
        // The squares are past what an `f16` holds.
        let halves = Tensor::filled(device, &[40], f16::from_f32(-1000.0))?;
        assert_close(&halves.rms_norm(&halves, 0.0)?, &[1000.0; 40])
    });
}

#[test]
fn erf_and_gelu_have_their_tabulated_values() {
    let arguments = [-7.0, -1.0, 0.0, 1e-3, 0.5, 2.0];
    let erfs = [
        -1.0,
        -0.842_700_792_949_714_9,
        0.0,
        0.001_128_378_790_969_236_5,
        0.520_499_877_813_046_5,
        0.995_322_265_018_952_7,
    ];
    let gelus = [
        -8.958_687_807_200_845e-12,
        -0.158_655_253_931_457_05,
        0.0,
        5.003_989_422_139_11e-4,
        0.345_731_230_637_006_56,
        1.954_499_736_103_641_6,
    ];
    for (i, x) in arguments.into_iter().enumerate() {
        assert!(f64::abs(erf(x) - erfs[i]) < 1e-15 && f64::abs(gelu(x) - gelus[i]) < 1e-15, "at {x}");
    }
    on_devices_and_checked(&[], |device| {
        let x = Tensor::from_slice(device, &[6], &arguments.map(|x| x as f32))?;
        assert_close(&x.map(op!(|x: f32| erf(x)))?, &erfs)?;
        assert_close(&x.map(op!(gelu::<f32>))?, &gelus)
    });
}

/// The size of a head.
const D: usize = 6;

/// Attention between segments of these lengths.
fn attention([q, k, v]: [&Tensor<f32>; 3], lengths: [&[usize]; 2], is_causal: bool) -> Outcome<Vec<f64>> {
    let heads = q.shape()[1];
    let shared = k.shape()[1];
    let mut out = Vec::new();
    let q = doubles(q)?;
    let k = doubles(k)?;
    let v = doubles(v)?;
    let mut token = 0;
    let mut first = 0;
    for (&queries, &keys) in lengths[0].iter().zip(lengths[1]) {
        for query in 0..queries {
            let seen = first..first + if is_causal { keys - queries + query + 1 } else { keys };
            for head in 0..heads {
                let at = |key: usize, d: usize| (key * shared + head / (heads / shared)) * D + d;
                let score = |key| {
                    (0..D).map(|d| q[(token * heads + head) * D + d] * k[at(key, d)]).sum::<f64>()
                        / (D as f64).sqrt()
                };
                let weights = softmax(&Vec::from_iter(seen.clone().map(score)));
                out.extend((0..D).map(|d| {
                    seen.clone().zip(&weights).map(|(key, weight)| weight * v[at(key, d)]).sum::<f64>()
                }));
            }
            token += 1;
        }
        first += keys;
    }
    Ok(out)
}

#[test]
fn attention_sees_the_keys_in_its_scope() {
    on_devices_and_checked(&[], |device| {
        let fused = floats(device, &[41, 3, 2, D], 1)?;
        let q = fused.at(1, 0)?;
        let k = fused.at(1, 1)?;
        let v = fused.at(1, 2)?;
        let lengths: &[usize] = &[1, 0, 35, 5];
        let sentences = Segments::new(device, lengths)?;
        assert_close(
            &q.attention::<D>(&k, &v, Scope::within(&sentences))?,
            &attention([&q, &k, &v], [lengths; 2], false)?,
        )?;
        assert_close(
            &q.attention::<D>(&k, &v, Scope::all().causal())?,
            &attention([&q, &k, &v], [&[41]; 2], true)?,
        )?;

        // Two heads of these queries share each of the keys'.
        let few = floats(device, &[D, 4, 5], 2)?.permute(&[2, 1, 0])?;
        assert_close(
            &few.attention::<D>(&k, &v, Scope::all().causal())?,
            &attention([&few, &k, &v], [&[5], &[41]], true)?,
        )?;
        let asking = Segments::new(device, &[2, 1, 2, 0])?;
        let expected = attention([&few, &k, &v], [asking.lengths(), lengths], false)?;
        assert_close(&few.attention::<D>(&k, &v, Scope::between(&asking, &sentences))?, &expected)?;
        let none = k.slice(0, ..0)?;
        assert_close(&few.attention::<D>(&none, &none, Scope::all())?, &[0.0; 20 * D])?;
        assert_close(&none.attention::<D>(&k, &v, Scope::all())?, &[])
    });
}

#[test]
fn operands_that_do_not_suit_a_layer_are_refused() {
    on_every_device(|device| {
        let of = |shape: &[usize]| Tensor::filled(device, shape, 1.0f32);
        refused(of(&[])?.softmax(), &["`softmax`", "no axis"]);
        refused(of(&[2, 3])?.rms_norm(&of(&[2])?, 0.0), &["`rms_norm` needs a weight of [3], not [2]"]);
        refused(of(&[2, 3])?.layer_norm(&of(&[3])?, &of(&[0])?, 0.0), &["a bias of [3], not [0]"]);
        let x = of(&[4, 2, D])?;
        let short = of(&[3, 2, D])?;
        let all = Scope::all();
        refused(x.attention::<D>(&x, &short, all), &["values of [4, 2, 6], not [3, 2, 6]"]);
        for keys in [of(&[4, 3, D])?, of(&[4, 0, D])?, of(&[4, 2, 5])?, of(&[4, D])?] {
            refused(x.attention::<D>(&keys, &keys, all), &["[tokens, heads, 6]"]);
        }
        refused(x.attention::<D>(&short, &short, all.causal()), &["4 queries and 3 keys"]);
        let halves = Segments::new(device, &[2, 2])?;
        let whole = Segments::new(device, &[4])?;
        refused(x.attention::<D>(&short, &short, Scope::within(&halves)), &["4 rows in all"]);
        refused(x.attention::<D>(&x, &x, Scope::between(&halves, &whole)), &["2 segments of queries, but 1"]);
        Ok(())
    });
}
