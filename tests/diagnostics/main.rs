//! Each compile error: one mistake, one message, at its token.
//!
//! After an intended change, run with `TRYBUILD=overwrite` and read the difference.

#[test]
fn messages() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("cases/*.rs");
    // With a case that runs, trybuild builds the others too, and so reaches errors that a check does not.
    cases.pass("cpu_only.rs");
}
