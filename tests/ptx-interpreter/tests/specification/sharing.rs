//! Shared arrays.

use ptx_interpreter::Cause;

use crate::{assert_results, cause, run, run_blocks};

/// Declares two shared arrays, with their addresses in `%rd1` and `%rd2`.
const SHARED: &str = ".shared .align 8 .b8 $shared0[32]; .shared .align 4 .b8 $shared1[6];
    mov.u64 %rd1, $shared0; mov.u64 %rd2, $shared1;";

fn shared_cause(body: &str) -> Cause {
    cause(&format!("{SHARED} {body}"), 8)
}

#[test]
fn a_shared_array_holds_every_scalar_type() {
    let buffer = [0x81, 0x82, 0x83, 0x84, 0x85, 0x86, 0x87, 0x88];
    let integers = ["b", "u", "s"].map(|kind| [8, 16, 32, 64].map(|bits| (kind, bits, "%rd3", "%rd4")));
    let floats = [("f", 32, "%f1", "%f2"), ("f", 64, "%fd1", "%fd2")];
    for &(kind, bits, first, second) in integers.as_flattened().iter().chain(&floats) {
        let ty = format!("{kind}{bits}");
        let size = bits / 8;
        let body = format!(
            "{SHARED} ld.global.{ty} {first}, [%rd0];
            mad.wide.u32 %rd5, 3, {size}, %rd1; st.shared.{ty} [%rd5], {first};
            ld.shared.{ty} {second}, [%rd1+{}]; st.global.{ty} [%rd0+8], {second};",
            3 * size
        );
        let found = run(&body, &[buffer, [0; 8]].concat()).unwrap();
        assert_eq!(found[8..], [&buffer[..size], &[0; 8][size..]].concat(), "{ty}");
    }
}

#[test]
fn shared_arrays_are_separate_and_start_poisoned() {
    let filled = format!("{SHARED} st.shared.u16 [%rd1], 0xFE02; st.shared.u32 [%rd2], 7;");
    assert_results(&[
        (&format!("{filled} ld.shared.u32 %r1, [%rd2]"), 7),
        (&format!("{filled} ld.shared.s8 %r1, [%rd1+1]"), 0xffff_fffe),
        (&format!("{filled} ld.shared.u32 %r1, [%rd1]"), 0xcdcd_fe02),
    ]);
}

#[test]
fn each_block_has_one_copy_of_its_own() {
    for barrier in ["", "bar.sync 0;"] {
        let body = format!(
            "{SHARED} atom.shared.add.u32 %r1, [%rd1], 1; {barrier}
            mov.u32 %r2, %ctaid.x; mad.wide.u32 %rd3, %r2, 4, %rd0; atom.global.max.u32 %r1, [%rd3], %r1;"
        );
        assert_eq!(run_blocks(3, [3, 1, 1], &body, 3).unwrap(), [0xcdcd_cdcd + 2; 3], "{body}");
    }
}

#[test]
fn a_shared_access_must_lie_wholly_within_an_array_of_that_space() {
    for body in [
        "st.shared.u8 [%rd1+32], 0;",
        "st.shared.u32 [%rd2+4], 0;",
        "ld.shared.u8 %r1, [%rd2+-1];",
        "atom.shared.add.u32 %r1, [%rd2+4], 1;",
        "ld.shared.u8 %r1, [%rd0];",
        "ld.local.u8 %r1, [%rd1];",
        "atom.global.add.u32 %r1, [%rd1], 1;",
    ] {
        assert!(matches!(shared_cause(body), Cause::OutOfBounds { .. }), "{body}");
    }
}

#[test]
fn a_shared_access_must_be_aligned() {
    for body in [
        "st.shared.u32 [%rd1+2], 0;",
        "ld.shared.u64 %rd3, [%rd1+4];",
        "atom.shared.or.b32 %r1, [%rd1+2], 1;",
    ] {
        assert!(matches!(shared_cause(body), Cause::Misaligned { .. }), "{body}");
    }
}
