//! The lookup layer, and each optimizer against PyTorch's numbers.

use crate::{alike, refused};
use striate::{Device, Error, kernel};
use striate_kernels::array::Matrix;
use striate_kernels::embedding::{Lookup, Optimizer};
use striate_tests::*;

fn zeros(
    device: &Device,
    rows: usize,
    columns: usize,
    optimizer: Optimizer<f32>,
) -> striate::Result<Lookup<f32>> {
    Lookup::new(Matrix::filled(device, rows, columns, 0.0)?, 0..=3, Some(optimizer))
}

#[test]
fn padding_is_zeros_or_nan_and_its_gradient_is_ignored() {
    on_devices_and_checked(&[], |device| {
        let table = Matrix::from_slice(device, 2, 1, &[1.0, 2.0])?;
        let nan = f32::NAN;
        let mut layer = Lookup::new(table.clone(), 0..=2, Some(Optimizer::sgd(1.0)))?;
        assert_eq!(layer.forward(&[&[1][..], &[]])?.to_vec()?, [2.0, 0.0, 0.0, 0.0]);
        let mut layer = layer.nan_padding(true);
        let rows = layer.forward(&[&[1][..], &[]])?;
        assert!(alike(&rows.to_vec()?, &[2.0, nan, nan, nan]));
        layer.backward(&rows)?;
        assert_eq!((layer.table().to_vec()?, table.to_vec()?), (vec![1.0, 0.0], vec![1.0, 2.0]));
        assert_ne!(layer.table().lineage(), table.lineage());

        let nothing = layer.forward(&[[0; 0]; 0])?;
        layer.backward(&nothing)?;
        let mut frozen = Lookup::new(table, 1..=1, None)?;
        let rows = frozen.forward(&[[0]])?;
        frozen.backward(&rows)?;
        assert_eq!((nothing.shape(), frozen.table().to_vec()?), ((0, 1), vec![1.0, 2.0]));
        Ok(())
    });
}

#[test]
fn averaging_counts_examples_and_not_repeats() {
    on_every_device(|device| {
        let mut layer = zeros(device, 3, 1, Optimizer::sgd(1.0))?.averaging(true);
        layer.forward(&[[0, 0, 1], [0, 2, 2]])?;
        layer.backward(&Matrix::from_slice(device, 6, 1, &[1.0, 2.0, 3.0, 5.0, 4.0, 6.0])?)?;
        assert_eq!(layer.table().to_vec()?, [-4.0, -3.0, -10.0]);
        Ok(())
    });
}

#[test]
fn repeated_ids_are_summed_in_the_batchs_order() {
    let ids = random(600, 1);
    let gradient = Vec::from_iter(random(600 * 37, 2).into_iter().map(|x| x as i32 as f32 / 1e5));
    let ids = Vec::from_iter(ids.iter().map(|id| id % 5 * 2));
    let mut expected = vec![0.0; 9 * 37];
    gradient.iter().enumerate().for_each(|(i, g)| expected[ids[i / 37] as usize * 37 + i % 37] -= g);
    on_every_device(|device| {
        let mut layer = zeros(device, 9, 37, Optimizer::sgd(1.0))?;
        layer.forward(ids.as_chunks::<3>().0)?;
        layer.backward(&Matrix::from_slice(device, 600, 37, &gradient)?)?;
        let slack = if exact(device) { 0.0 } else { 1.0 };
        assert!(
            layer
                .table()
                .to_vec()?
                .iter()
                .zip(&expected)
                .all(|(found, expected)| (found - expected).abs() <= slack)
        );
        Ok(())
    });
}

/// The numbers are PyTorch 2.14's, for one weight of 0 and gradients of 1, −2 and 0.5.
#[test]
fn each_optimizer_follows_pytorch_and_sees_only_its_own_rows() {
    let cases = [
        (Optimizer::sgd(0.1), 0.05),
        (Optimizer::momentum(0.1, 0.9), 0.059),
        (Optimizer::nesterov(0.1, 0.9), 0.1031),
        (Optimizer::adagrad(0.1), -0.0323791),
        (Optimizer::adadelta(1.0, 0.9), -0.000498323),
        (Optimizer::rmsprop(0.1, 0.99), -0.32415),
        (Optimizer::adam(0.1, 0.9, 0.999), -0.0497206),
        (Optimizer::adam(0.1, 0.5, 0.8).epsilon(0.3), -0.0162316),
    ];
    on_devices_and_checked(&[], |device| {
        for (optimizer, expected) in cases {
            // Rows 0 and 2 get the same gradients, at different steps.
            let mut layer = zeros(device, 3, 2, optimizer)?;
            for (id, gradient) in [(0, 1.0), (0, -2.0), (2, 1.0), (0, 0.5), (2, -2.0), (2, 0.5)] {
                layer.forward(&[[id]])?;
                layer.backward(&Matrix::filled(device, 3, 2, gradient)?)?;
            }
            let table = layer.table().to_vec()?;
            assert!(table[..2] == table[4..] && table[2..4] == [0.0; 2], "{optimizer:?}: {table:?}");
            assert!((table[0] / expected - 1.0).abs() < 1e-4, "{optimizer:?}: {table:?}");
        }
        Ok(())
    });
}

#[test]
fn a_refused_call_changes_nothing() {
    on_every_device(|device| {
        let adam = Optimizer::adam(0.1, 0.9, 0.999);
        let mut layer = zeros(device, 4, 2, adam)?;
        let mut untroubled = zeros(device, 4, 2, adam)?;
        let ones = Matrix::filled(device, 3, 2, 1.0)?;
        refused(layer.backward(&ones), &["`forward`"]);
        layer.forward(&[[1, 3]])?;
        assert!(matches!(
            refused(layer.forward(&[[0], [4]]), &["example 1", "id 4", "4 rows"]),
            Error::OutOfRange { .. }
        ));
        refused(layer.forward(&[[u32::MAX]]), &["id 4294967295"]);
        refused(layer.forward(&[[0; 4]]), &["example 0", "4 ids", "0..=3"]);
        refused(layer.backward(&ones.transpose()?), &["2x3", "3x2"]);
        refused(layer.backward(&Matrix::filled(&checked(), 3, 2, 1.0)?), &["checked", device.spec()]);
        layer.backward(&ones)?;
        untroubled.forward(&[[1, 3]])?;
        untroubled.backward(&ones)?;
        assert_eq!(layer.table().to_vec()?, untroubled.table().to_vec()?);

        for (optimizer, words) in [
            (Optimizer::sgd(f32::NAN), "rate"),
            (Optimizer::momentum(0.1, 1.0), "momentum"),
            (adam.epsilon(0.0), "epsilon"),
        ] {
            assert!(matches!(
                refused(zeros(device, 1, 1, optimizer), &[words]),
                Error::InvalidArgument { .. }
            ));
        }
        refused(Lookup::new(ones.clone(), std::ops::RangeInclusive::new(2, 1), None), &["2..=1"]);
        assert!(matches!(
            refused(Lookup::new(ones, 0..=usize::MAX, None)?.forward(&[[0]]), &[]),
            Error::TooLarge { .. }
        ));
        Ok(())
    });
}

#[test]
fn a_bad_gradient_costs_neither_the_table_nor_the_optimizers_state() {
    #[kernel]
    fn gradients(weights: &[f32], label: &u32, gradient: &mut f32) {
        *gradient = weights[*label as usize];
    }
    on_devices_and_checked(&[], |device| {
        for optimizer in
            [Optimizer::sgd(4.0), Optimizer::momentum(4.0, 0.9), Optimizer::adam(0.5, 0.9, 0.999)]
        {
            let table = || Matrix::from_slice(device, 3, 1, &[0.0f32, 10.0, 20.0]);
            let mut layer = Lookup::new(table()?, 2..=3, Some(optimizer))?;
            let mut untroubled = Lookup::new(table()?, 2..=3, Some(optimizer))?;
            let column = |entries: [f32; 3]| Matrix::from_slice(device, 3, 1, &entries);
            for turn in 1..3 {
                layer.forward(&[[1, 2, 2]])?;
                let before = (layer.table().to_vec()?, layer.table().lineage().clone());
                // One label is bad. A GPU says nothing of that here.
                let labels = device.upload(&[0, 7, 0])?;
                let mut gradient = device.zeros(3)?;
                let _ = gradients::launch(device, &device.upload(&[1.0])?, &labels, &mut gradient);
                assert!(fault(layer.backward(&Matrix::from_buffer(3, 1, gradient)?)).contains("`gradients`"));
                refused(layer.backward(&column([1.0, f32::NAN, 1.0])?), &["id 2", "NaN"]);
                refused(layer.backward(&column([f32::NEG_INFINITY, 1.0, 1.0])?), &["id 1", "infinity"]);
                refused(layer.backward(&column([1.0, f32::MAX, f32::MAX])?), &["id 2", "overflows `f32`"]);
                assert_eq!((layer.table().to_vec()?, layer.table().lineage().clone()), before);

                untroubled.forward(&[[1, 2, 2]])?;
                for layer in [&mut layer, &mut untroubled] {
                    layer.backward(&column([turn as f32, -2.0, 0.5])?)?;
                }
                assert_eq!(layer.table().to_vec()?, untroubled.table().to_vec()?);
                assert_ne!(layer.table().to_vec()?, before.0);
            }
        }
        let mut layer = zeros(device, 1, 1, Optimizer::sgd(4.0))?;
        layer.forward(&[[0]])?;
        refused(layer.backward(&Matrix::filled(device, 3, 1, 1e38)?), &["id 0", "overflows"]);
        assert_eq!(layer.table().to_vec()?, [0.0]);
        Ok(())
    });
}

/// As one chain of additions, the first column is 0.1% out, and the second never leaves 2²⁴.
#[test]
fn an_id_that_is_repeated_very_often_loses_no_gradients() {
    const REPEATS: usize = 150_000;
    let mut gradient = [0.1, 1.0].repeat(REPEATS + 1);
    gradient[1] = 16_777_216.0;
    let ids = [vec![1; REPEATS], vec![0]].concat();
    on_every_device(|device| {
        let table = Matrix::filled(device, 2, 2, 0.0f32)?;
        let mut layer = Lookup::new(table, 1..=ids.len(), Some(Optimizer::sgd(1.0)))?;
        layer.forward(&[&ids])?;
        layer.backward(&Matrix::from_slice(device, ids.len(), 2, &gradient)?)?;
        let table = layer.table().to_vec()?;
        let expected = [-0.1, -1.0, -15_000.0, -16_927_215.0];
        assert!(
            table.iter().zip(expected).all(|(found, exact)| (found / exact - 1.0).abs() < 2e-5),
            "{table:?}"
        );
        Ok(())
    });
}

#[test]
fn a_sum_or_a_square_may_leave_the_range_on_the_way() {
    on_devices_and_checked(&[], |device| {
        let mut layer = zeros(device, 2, 1, Optimizer::sgd(1e-30))?.averaging(true);
        layer.forward(&[[0, 0, 0], [1, 1, 1], [1, 1, 1]])?;
        let gradient = [3.0, 3.0, -3.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0].map(|factor| factor * 1e38);
        layer.backward(&Matrix::from_slice(device, 9, 1, &gradient)?)?;
        let table = layer.table().to_vec()?;
        assert!(table.iter().all(|weight| (weight / -3e8 - 1.0).abs() < 1e-5), "{table:?}");

        // With `epsilon` scaled too, these do not depend on the gradients' scale. The numbers are PyTorch's, as above.
        for scale in [1e-25, 1e-19, 1.5e19, 1e30] {
            let cases = [
                (Optimizer::adagrad(0.1).epsilon(1e-10 * scale), -0.0323791),
                (Optimizer::rmsprop(0.1, 0.99).epsilon(1e-8 * scale), -0.32415),
                (Optimizer::adam(0.1, 0.9, 0.999).epsilon(1e-8 * scale), -0.0497206),
            ];
            // Adadelta's steps do not depend on it either, once the gradients are far above its `epsilon`.
            let adadelta = (scale > 1.0).then_some((Optimizer::adadelta(1.0, 0.9), -0.000498323));
            for (optimizer, expected) in cases.into_iter().chain(adadelta) {
                let mut layer = zeros(device, 1, 1, optimizer)?;
                layer.forward(&[[0]])?;
                for gradient in [1.0, -2.0, 0.5] {
                    layer.backward(&Matrix::filled(device, 3, 1, gradient * scale)?)?;
                }
                let weight = layer.table().to_vec()?[0];
                assert!((weight / expected - 1.0).abs() < 1e-4, "{optimizer:?} at {scale}: {weight}");
            }
        }
        Ok(())
    });
}
