//! Which shapes a tuner may pick. Which of those is the fastest is not tested.

use crate::refused;
use striate::prelude::*;
use striate_kernels::tuning::Tuner;
use striate_tests::*;

#[kernel]
fn add(amount: u32, x: &mut u32) {
    *x += amount;
}

#[test]
fn shapes_are_tried_once_on_copies_and_one_that_changes_the_result_is_passed_over() {
    on_every_device(|device| {
        let tuner = Tuner::new(&[10, 11, 20]);
        let mut x = device.upload(&[5; 100])?;
        let mut tried = Vec::new();
        let mut run = |tried: &mut Vec<u32>| {
            tuner.run(device, &mut x, |shape, x| {
                tried.push(shape);
                add::launch(device, shape / 10, x)
            })
        };
        let picked = run(&mut tried)?;
        assert!(
            picked != 20 && (*device == checked() || [10, 11, 20].iter().all(|shape| tried.contains(shape)))
        );
        tried.clear();
        assert_eq!((run(&mut tried)?, tried), (picked, vec![picked]));
        assert_eq!(x.to_vec()?, [7; 100]);
        Ok(())
    });
}

#[test]
fn a_shape_that_the_device_cannot_run_is_passed_over() -> Outcome {
    let device = Device::cpu();
    let mut x = [1];
    // No GPU has this architecture.
    let launch = |is_supported: bool, x: &mut ViewMut<'_, u32>| match is_supported {
        true => add::launch(&device, 1, x),
        false => add::kernel().ptx("sm_35").map(drop),
    };
    assert!(Tuner::new(&[false, true]).run(&device, &mut x, launch)?);
    refused(Tuner::new(&[false]).run(&device, &mut x, launch), &["sm_35"]);
    refused(Tuner::new(&[]).run(&device, &mut x, launch), &["at least one shape"]);
    assert_eq!(x, [2]);
    Ok(())
}
