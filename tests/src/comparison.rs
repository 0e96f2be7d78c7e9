//! Compares a launch on every device with the plain function.

use crate::{on_devices_and_checked, random};
use std::fmt::Debug;
use striate::Device;

/// Launches a `fn(&A, &mut B)` kernel on every device and compares with the expected values. The
/// inputs are repeated, so that each falls in full tiles and in the guarded last one. Values are
/// compared as printed, which tells zeros apart and takes NaN as equal to NaN. `checked` must find what
/// follows `finds`, or else nothing.
#[macro_export]
macro_rules! check {
    (
        $kernel:ident, $inputs:expr => $expected:expr
        $(, finds $finding:literal)? $(, needs $($feature:literal),*)?
    ) => {
        $crate::on_devices_and_checked(&[$($($feature),*)?], |device| {
            let (inputs, expected) = ($inputs.repeat(301), $expected.repeat(301));
            let mut found = vec![Default::default(); inputs.len()];
            $crate::require_finding(device, None$(.or(Some($finding)))?, $kernel::launch(device, &inputs, &mut found))?;
            let mut plain = found.clone();
            inputs.iter().zip(&mut plain).for_each(|(input, out)| $kernel(input, out));
            for i in 0..inputs.len() {
                let expected = format!("{:?}", expected[i]);
                assert_eq!(format!("{:?}", plain[i]), expected, "plain Rust, {:?}", inputs[i]);
                assert_eq!(format!("{:?}", found[i]), expected, "item {i}, {:?}", inputs[i]);
            }
            Ok(())
        })
    };
}

/// Launches a `fn(&u32, &mut u32)` kernel on every device and compares with the plain function: on
/// counting numbers, on runs of equal ones and on random ones, so that lanes both agree and part.
/// `checked` must find what follows `finds`, or else nothing.
#[macro_export]
macro_rules! agree {
    ($kernel:ident $(, finds $finding:literal)?) => {{
        let runs = (0..1200).map(|i| i / 70);
        let inputs: Vec<u32> =
            (0..300).chain(runs).chain($crate::random(1501, 3)).chain([u32::MAX]).collect();
        let mut expected = vec![7; inputs.len()];
        inputs.iter().zip(&mut expected).for_each(|(input, out)| $kernel(input, out));
        $crate::on_devices_and_checked(&[], |device| {
            let mut found = vec![7; inputs.len()];
            $crate::require_finding(device, None$(.or(Some($finding)))?, $kernel::launch(device, &inputs, &mut found))?;
            (0..inputs.len()).for_each(|i| assert_eq!(found[i], expected[i], "item {i}, {}", inputs[i]));
            Ok(())
        })
    }};
}

/// What `as_plain!` does. Values are compared as printed, which takes NaN as equal to NaN.
pub fn compare<A: Debug, B: Clone + Debug + Default>(
    features: &[&str],
    inputs: &[A],
    plain: impl Fn(&A, &mut B),
    launch: impl Fn(&Device, &[A], &mut [B]) -> striate::Result<()>,
) {
    let mut expected = vec![B::default(); inputs.len()];
    inputs.iter().zip(&mut expected).for_each(|(input, out)| plain(input, out));
    on_devices_and_checked(features, |device| {
        let mut found = vec![B::default(); inputs.len()];
        launch(device, inputs, &mut found)?;
        for (i, input) in inputs.iter().enumerate() {
            assert_eq!(format!("{:?}", found[i]), format!("{:?}", expected[i]), "item {i}, {input:?}");
        }
        Ok(())
    });
}

/// Compares a kernel that ends in `&A, &mut B` with its plain function, and allows no finding. The
/// arguments before those two are written as a call.
#[macro_export]
macro_rules! as_plain {
    (
        $kernel:ident $(::<$($generic:tt),*>)? ($($argument:expr),*),
        $inputs:expr $(, needs $feature:literal)?
    ) => {
        $crate::compare(
            &[$($feature)?],
            &$inputs,
            |x, out| $kernel $(::<$($generic),*>)? ($($argument,)* x, out),
            |device, x, out| $kernel::launch $(::<$($generic),*>)? (device, $($argument,)* x, out),
        )
    };
}

/// Numbers below 2¹⁶ on which lanes both agree and part: counting ones, runs and random ones.
pub fn assorted() -> Vec<u32> {
    let runs = (0..600).map(|i| i / 70);
    let noise = random(401, 5).into_iter().map(|x| x >> 16);
    (0..300).chain(runs).chain(noise).collect()
}
