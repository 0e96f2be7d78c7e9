//! The forms that do not block.

use crate::refused;
use pollster::block_on;
use std::pin::pin;
use std::task::{Context, Waker};
use striate::prelude::*;
use striate_kernels::algorithms::*;
use striate_kernels::array::{Matrix, Vector};
use striate_kernels::embedding::{Lookup, Optimizer};
use striate_kernels::lineage::{self, Cache, Lineage};
use striate_kernels::{nary, vecmath};
use striate_tests::*;

/// Runs a future that an executor could move between threads.
fn run<T>(future: impl Future<Output = T> + Send) -> T {
    block_on(future)
}

fn add() -> impl Op<(i32, i32), i32> {
    op!(|a: i32, b: i32| a + b)
}

fn is_odd() -> impl Op<(i32,), bool> {
    op!(|x: i32| x & 1 == 1)
}

fn digits(len: usize) -> Vec<i32> {
    random(len, 1).into_iter().map(|word| (word % 10) as i32).collect()
}

#[kernel]
fn spoil(divisor: u32, word: &mut u32) {
    *word /= divisor;
}

/// Ones that a fault has spoiled, though on a GPU that is not known yet.
fn spoiled<T: Number>(device: &Device, len: usize) -> Outcome<Buffer<T>> {
    let mut x = device.upload(&vec![T::ONE; len])?;
    let launch = spoil::launch(device, 0, &mut x.view_mut().cast()?);
    assert_eq!(launch.is_ok(), device.kind().is_gpu());
    Ok(x)
}

#[track_caller]
fn gives_the_fault<T: std::fmt::Debug>(future: impl Future<Output = striate::Result<T>> + Send) {
    let message = fault(run(future));
    assert!(message.starts_with("kernel `spoil`"), "{message}");
}

#[test]
fn a_reduction_is_of_the_elements_as_they_were_when_it_was_started() {
    on_devices_and_checked(&[], |device| {
        for len in [0, 1, 500, 17_000] {
            let numbers = digits(len);
            let mut x = device.upload(&numbers)?;
            let totals = [
                reduce_async(device, &x, 7, add()),
                reduce_async(device, &numbers, 7, add()),
                transform_reduce_async(device, &x, op!(|x: i32| 2 * x), 0, add()),
                transform2_reduce_async(device, &x, &x, op!(|a: i32, b: i32| a * b), 0, add()),
            ];
            x.fill(0)?;
            let (sum, squares): (i32, i32) = (numbers.iter().sum(), numbers.iter().map(|x| x * x).sum());
            for (total, expected) in totals.into_iter().zip([sum + 7, sum + 7, 2 * sum, squares]) {
                assert_eq!(run(total)?, expected);
            }
        }
        Ok(())
    });
}

#[test]
fn a_reduction_of_a_buffer_takes_one_trip_to_the_gpu() {
    use striate::__private::testing::submissions;
    on_every_device(|device| {
        let x = device.upload(&[1; 17_000])?;
        // Until a kernel has been timed, it may be submitted by itself. A slow run makes that so again.
        let trips = |_| -> Outcome<u64> {
            let before = submissions(device);
            assert_eq!(reduce(device, &x, 0, add())?, 17_000);
            Ok(submissions(device) - before)
        };
        let fewest = (0..8).map(trips).collect::<Outcome<Vec<_>>>()?.into_iter().min();
        assert_eq!(fewest, Some(device.kind().is_gpu().into()));
        Ok(())
    });
}

#[test]
fn results_of_unknown_length_are_awaited() {
    on_devices_and_checked(&[], |device| {
        for len in [0, 1, 2345] {
            let numbers = digits(len);
            let x = device.upload(&numbers)?;
            let (odd, even): (Vec<i32>, Vec<i32>) = numbers.iter().partition(|&x| x & 1 == 1);
            assert_eq!(run(select_async(device, &x, is_odd()))?.to_vec()?, odd);
            let (kept, others) = run(partition_async(device, &x, is_odd()))?;
            assert_eq!((kept.to_vec()?, others.to_vec()?), (odd, even));

            let (keys, totals) = run(reduce_by_key_async(device, &x, &x, add()))?;
            let runs = numbers.chunk_by(|a, b| a == b).map(|run| (run[0], run.iter().sum::<i32>()));
            assert_eq!((keys.to_vec()?, totals.to_vec()?), runs.unzip());
        }
        Ok(())
    });
}

#[test]
fn algorithms_give_faults_and_refusals_when_they_are_awaited() {
    on_devices_and_checked(&[], |device| {
        let sound = device.upload(&[1; 40])?;
        let bad = || spoiled::<i32>(device, 40);
        let product = op!(|a: i32, b: i32| a * b);
        gives_the_fault(reduce_async(device, &bad()?, 0, add()));
        gives_the_fault(select_async(device, &bad()?, is_odd()));
        gives_the_fault(partition_async(device, &bad()?, is_odd()));
        gives_the_fault(reduce_by_key_async(device, &bad()?, &sound, add()));
        let inverse = transform_reduce_async(device, &sound, op!(|x: i32| 1 / (x - 1)), 0, add());
        assert!(fault(run(inverse)).contains("zero"));

        let short = sound.slice(1..)?;
        refused(run(transform2_reduce_async(device, &sound, &short, product, 0, add())), &["40", "39"]);
        refused(run(reduce_by_key_async(device, &sound, &short, add())), &["40", "39"]);
        Ok(())
    });
}

#[test]
fn vector_math_is_awaited_through_a_buffer() {
    on_every_device(|device| {
        let huge = [f32::MAX, f32::MAX, -f32::MAX];
        let mut out = device.allocate(1)?;
        vecmath::sum_into(device, &device.upload(&huge)?, &mut out)?;
        let of_buffer = out.to_vec_async();
        vecmath::dot_into(device, &[1.0, 2.0], &[3.0, 4.0], &mut out)?;
        assert_eq!((run(of_buffer)?, run(out.to_vec_async())?), (vec![f32::MAX], vec![11.0]));
        Ok(())
    });
}

#[test]
fn arrays_are_read_and_reduced() {
    on_devices_and_checked(&[], |device| {
        let x = Vector::from_slice(device, &[3.0f32, -1.0, 4.0, 2.0])?;
        let numbers = [x.max_async(), x.min_async(), x.sum_async(), x.dot_async(&x)].map(run);
        assert_eq!(numbers.into_iter().collect::<Result<Vec<_>, _>>()?, [4.0, -1.0, 8.0, 30.0]);
        refused(run(x.dot_async(&x.slice(1..)?)), &["dot"]);

        let m = x.as_matrix(2, 2)?;
        assert_eq!(run(x.slice(1..3)?.to_vec_async())?, [-1.0, 4.0]);
        assert_eq!(run(x.to_ndarray_async())?, ndarray::array![3.0, -1.0, 4.0, 2.0]);
        assert_eq!(run(m.to_ndarray_async())?, ndarray::array![[3.0, -1.0], [4.0, 2.0]]);
        assert_eq!(format!("{:.1}", run(m.display_async())?), "[[ 3.0, -1.0],\n [ 4.0,  2.0]]");
        assert_eq!(run(nary::min(&[(&m).into(), 2.5.into()])?.to_vec_async())?, [2.5, -1.0, 2.5, 2.0]);
        assert_eq!(run(nary::min(&[1.5f32.into(), 2.5.into()])?.to_vec_async())?, [1.5]);

        let bad = || Outcome::Ok(Vector::from_buffer(spoiled::<f32>(device, 4)?)?);
        gives_the_fault(bad()?.to_vec_async());
        gives_the_fault(bad()?.max_async());
        gives_the_fault(bad()?.sum_async());
        gives_the_fault(x.dot_async(&bad()?));
        gives_the_fault(bad()?.display_async().and_then(|text| Ok(text.to_string())));
        Ok(())
    });
}

#[test]
fn a_large_matrix_shows_its_corners() {
    on_every_device(|device| {
        let entries = Vec::from_iter((0..11 * 12).map(|i| i / 12 * 100 + i % 12));
        let text = run(Matrix::from_slice(device, 11, 12, &entries)?.display_async())?.to_string();
        let lines = Vec::from_iter(text.lines());
        assert_eq!(lines[0], "[[   0,    1,    2,    3,    4,    …,    7,    8,    9,   10,   11],");
        assert_eq!(
            lines[5..7],
            [" …,", " [ 600,  601,  602,  603,  604,    …,  607,  608,  609,  610,  611],"]
        );
        assert!(lines.len() == 11 && text.ends_with("1010, 1011]]"), "{text}");
        Ok(())
    });
}

#[test]
fn an_assignment_that_fails_or_is_dropped_changes_nothing() {
    on_devices_and_checked(&[], |device| {
        let mut x = Vector::from_slice(device, &[1, 2, 3])?;
        run(x.assign_async(&x * 10))?;
        let front = x.slice(..1)?;
        run(x.slice_mut(2..)?.assign_async(&front + 1))?;
        run(x.slice_mut(..1)?.assign_async(0))?;
        assert_eq!((x.to_vec()?, x.lineage().operation()), (vec![0, 20, 11], "write"));

        let lineage = x.lineage().clone();
        fault(run(x.assign_async(1 / &x)));
        fault(run(x.slice_mut(..1)?.assign_async(&front / 0)));
        refused(run(x.assign_async(&front)), &["cannot assign"]);
        assert_eq!((x.to_vec()?, x.lineage()), (vec![0, 20, 11], &lineage));

        let is_done = pin!(x.assign_async(&x + 1)).poll(&mut Context::from_waker(Waker::noop())).is_ready();
        assert_eq!(x.to_vec()?, if is_done { [1, 21, 12] } else { [0, 20, 11] });
        Ok(())
    });
}

#[test]
fn a_number_is_cached_and_traced_where_it_was_asked_for() {
    on_every_device(|device| {
        let x = Vector::from_slice(device, &[3, 4])?;
        let cache = Cache::new(1 << 20);
        let (norm, traced) = lineage::of_scalar(|| Ok(cache.scope(|| x.dot_async(&x))))?;
        assert_eq!((run(norm)?, traced.operation()), (25, "dot"));
        let again = cache.scope(|| x.dot_async(&x));
        assert!(again.is_ready());
        assert_eq!((run(again)?, cache.scope(|| x.dot(&x))?), (25, 25));

        let bad = Vector::from_buffer(spoiled::<i32>(device, 2)?)?;
        (0..2).for_each(|_| gives_the_fault(cache.scope(|| bad.dot_async(&x))));
        assert_eq!((cache.statistics().misses, cache.statistics().hits), (1, 2));
        Ok(())
    });
}

#[test]
fn recomputing_awaits_each_number() {
    let steps = "%0 = input x 3\n%1 = max %0\n%2 = min %0\n%3 = sum %0\n%4 = dot %0 %0\n\
                 %5 = nary.sum %1 %2 %3 %4\n%6 = mul %0 %5\nresult %6\n";
    on_devices_and_checked(&[], |device| {
        let parsed: Lineage = format!("striate-lineage 1\ntype i32\n{steps}").parse()?;
        let inputs = [("x", Vector::from_slice(device, &[1, 2, 3])?.into())];
        assert_eq!(run(run(parsed.recompute_async(device, &inputs))?.to_vec_async())?, [24, 48, 72]);
        assert_eq!(parsed.recompute(device, &inputs)?.to_vec()?, [24, 48, 72]);

        refused(run(parsed.recompute_async::<i32>(device, &[])), &["named `x`"]);
        let bad = Vector::from_buffer(spoiled::<i32>(device, 3)?)?;
        gives_the_fault(parsed.recompute_async(device, &[("x", bad.into())]));
        Ok(())
    });
}

#[test]
fn training_awaits_the_verdict_on_each_update() {
    on_devices_and_checked(&[], |device| {
        let table = Matrix::from_slice(device, 2, 1, &[1.0f32, 2.0])?;
        let mut layer = Lookup::new(table, 1..=1, Some(Optimizer::momentum(1.0, 0.5)))?;
        let gradient = |number| Matrix::filled(device, 1, 1, number);
        refused(run(layer.backward_async(&gradient(1.0)?)), &["needs a `forward`"]);
        layer.forward(&[[1]])?;
        run(layer.backward_async(&gradient(4.0)?))?;
        refused(run(layer.backward_async(&gradient(f32::INFINITY)?)), &["id 1", "changed nothing"]);
        gives_the_fault(layer.backward_async(&Matrix::from_buffer(1, 1, spoiled(device, 1)?)?));
        assert_eq!(layer.table().to_vec()?, [1.0, -2.0]);

        run(layer.backward_async(&gradient(1.0)?))?;
        assert_eq!(layer.table().to_vec()?, [1.0, -5.0]);
        Ok(())
    });
}
