//! The lookup layer, and each optimizer against PyTorch's numbers.

use crate::{alike, refused};
use striate::{Device, Error};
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
        let (table, nan) = (Matrix::from_slice(device, 2, 1, &[1.0, 2.0])?, f32::NAN);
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
    let (ids, gradient) =
        (random(600, 1), Vec::from_iter(random(600 * 37, 2).into_iter().map(|x| x as i32 as f32 / 1e5)));
    let (ids, mut expected) = (Vec::from_iter(ids.iter().map(|id| id % 5 * 2)), vec![0.0; 9 * 37]);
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
        let (mut layer, mut untroubled, ones) =
            (zeros(device, 4, 2, adam)?, zeros(device, 4, 2, adam)?, Matrix::filled(device, 3, 2, 1.0)?);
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
