//! The suite again, through the PTX interpreter.

use striate_tests::children::simulate;
use striate_tests::*;

#[test]
fn the_whole_suite_passes_through_the_interpreter() -> Outcome {
    let (passed, output) = simulate(&[], &["--skip", "simulated::", "--skip", "on_the_cpu", "--nocapture"])?;
    assert!(passed && output.matches("on cuda").count() > 25, "{output}");
    Ok(())
}
