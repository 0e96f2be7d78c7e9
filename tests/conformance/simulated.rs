//! The suite on a stand-in for NVIDIA's driver, which runs the PTX in an interpreter.

use striate_tests::children::simulate;
use striate_tests::*;

#[test]
fn the_whole_suite_passes_through_the_interpreter() -> Outcome {
    let (passed, output) = simulate(&[], &["--skip", "simulated::", "--nocapture"])?;
    assert!(passed && output.matches("on cuda").count() > 80, "{output}");
    Ok(())
}

#[test]
fn a_wrong_lowering_makes_the_suite_fail() -> Outcome {
    let mistakes = [
        (r"and\.b32 (%r\d+), (%r\d+), 31;=>mov.b32 ${1}, ${2};", "integers::u32_operations", "a << b"),
        (r"setp\.neu=>setp.ne", "floats::f32_operations", "a != b"),
        (r"setp\.nan\.f64=>setp.neu.f32", "floats::f64_to_integers", "INVALID_PTX"),
        (r"setp\.ge\.u32=>setp.gt.u32", "launch::saxpy_at_every_length", "was lost"),
    ];
    for (rewrite, test, symptom) in mistakes {
        let (passed, output) = simulate(&[("REWRITE", rewrite)], &[test])?;
        assert!(!passed && output.contains(symptom), "{rewrite}: {output}");
    }
    Ok(())
}
