//! Local arrays and read-only tables.

use ptx_interpreter::Cause;

use crate::{assert_results, cause, run, run_on};

/// Declares two local arrays, with their addresses in `%rd1` and `%rd2`.
const LOCALS: &str = ".local .align 8 .b8 array0[32]; .local .align 4 .b8 array1[6];
    mov.u64 %rd1, array0; mov.u64 %rd2, array1;";

fn local_cause(body: &str) -> Cause {
    cause(&format!("{LOCALS} {body}"), 8)
}

#[test]
fn a_local_array_holds_every_scalar_type() {
    let buffer = [0x81, 0x82, 0x83, 0x84, 0x85, 0x86, 0x87, 0x88];
    let integers = ["b", "u", "s"].map(|kind| [8, 16, 32, 64].map(|bits| (kind, bits, "%rd3", "%rd4")));
    let floats = [("f", 32, "%f1", "%f2"), ("f", 64, "%fd1", "%fd2")];
    for &(kind, bits, first, second) in integers.as_flattened().iter().chain(&floats) {
        let ty = format!("{kind}{bits}");
        let size = bits / 8;
        let body = format!(
            "{LOCALS} ld.global.{ty} {first}, [%rd0];
            mov.u32 %r1, 3; mad.wide.u32 %rd5, %r1, {size}, %rd1; st.local.{ty} [%rd5], {first};
            ld.local.{ty} {second}, [%rd1+{}]; st.global.{ty} [%rd0+8], {second};",
            3 * size
        );
        let found = run(&body, &[buffer, [0; 8]].concat()).unwrap();
        assert_eq!(found[8..], [&buffer[..size], &[0; 8][size..]].concat(), "{ty}");
    }
}

#[test]
fn local_arrays_are_separate_and_narrow_loads_extend() {
    let filled = format!("{LOCALS} st.local.u32 [%rd1], 0x8001FE02; st.local.u32 [%rd2], 7;");
    assert_results(&[
        (&format!("{filled} ld.local.u32 %r1, [%rd2]"), 7),
        (&format!("{filled} ld.local.s8 %r1, [%rd1+1]"), 0xffff_fffe),
        (&format!("{filled} ld.local.u16 %r1, [%rd1+2]"), 0x8001),
    ]);
}

#[test]
fn a_local_access_must_lie_wholly_within_its_array() {
    for body in ["st.local.u8 [%rd1+32], 0;", "st.local.u32 [%rd2+4], 0;", "ld.local.u8 %r1, [%rd2+-1];"] {
        assert!(matches!(local_cause(body), Cause::OutOfBounds { .. }), "{body}");
    }
}

#[test]
fn an_address_is_valid_in_its_own_state_space_only() {
    for body in [
        "st.global.u8 [%rd1], 0;",
        "st.local.u8 [%rd0], 0;",
        "mov.u64 %rd3, $words; ld.local.u8 %r1, [%rd3];",
    ] {
        assert!(matches!(local_cause(body), Cause::OutOfBounds { .. }), "{body}");
    }
}

#[test]
fn an_array_has_only_the_alignment_that_it_declares() {
    for body in [
        "st.local.u32 [%rd1+2], 0;",
        "ld.local.u16 %r1, [%rd1+1];",
        "st.local.v4.u32 [%rd1], {1, 2, 3, 4};",
        "mov.u64 %rd3, $words; ld.global.nc.u32 %r1, [%rd3+2];",
        "mov.u64 %rd3, $longs; ld.global.nc.v2.u64 {%rd4, %rd5}, [%rd3];",
    ] {
        assert!(matches!(local_cause(body), Cause::Misaligned { .. }), "{body}");
    }
}

#[test]
fn every_byte_of_a_local_load_must_have_been_written() {
    for body in ["ld.local.u32 %r1, [%rd1];", "st.local.u16 [%rd1], 0; ld.local.u32 %r1, [%rd1];"] {
        assert!(matches!(local_cause(body), Cause::UnsetMemory { size: 4, .. }), "{body}");
    }
}

#[test]
fn a_thread_does_not_inherit_local_memory_from_the_one_before() {
    let body = format!(
        "{LOCALS} mov.u32 %r1, %tid.x; setp.eq.u32 %p1, %r1, 0;
        @%p1 st.local.u8 [%rd1], 1; ld.local.u8 %r1, [%rd1];"
    );
    let failure = run_on([1; 3], [2, 1, 1], &body, &[]).unwrap_err();
    assert_eq!(failure.thread, [1, 0, 0]);
    assert!(failure.to_string().ends_with("reads local memory before it is written"), "{failure}");
}

#[test]
fn tables_hold_their_values_in_little_endian_order() {
    assert_results(&[
        ("mov.u64 %rd1, $bytes; ld.global.nc.u8 %r1, [%rd1+2]", 0xff),
        ("mov.u64 %rd1, $bytes; ld.global.nc.s8 %r1, [%rd1+1]", 0xffff_ff80),
        ("mov.u64 %rd1, $halves; ld.global.nc.u16 %r1, [%rd1+2]", 0x8001),
        ("mov.u64 %rd1, $halves; ld.global.nc.u32 %r1, [%rd1]", 0x8001_1234),
        ("mov.u64 %rd1, $words; mad.wide.u32 %rd1, 2, 4, %rd1; ld.global.nc.f32 %f1, [%rd1]", 0x3f80_0000),
        ("mov.u64 %rd1, $words; ld.global.u32 %r1, [%rd1+4]", 2),
        ("mov.u64 %rd1, $longs; ld.global.nc.f64 %fd1, [%rd1+8]", f64::NEG_INFINITY.to_bits()),
    ]);
}

#[test]
fn a_load_must_lie_wholly_within_its_table() {
    for load in ["u32 %r1, [%rd1+12]", "u64 %rd2, [%rd1+8]", "u8 %r1, [%rd1+-1]"] {
        let body = format!("mov.u64 %rd1, $words; ld.global.nc.{load};");
        assert!(matches!(cause(&body, 0), Cause::OutOfBounds { .. }), "{body}");
    }
}

#[test]
fn a_table_cannot_be_written() {
    for write in ["st.global.u32 [%rd1+4], 0;", "atom.global.cas.b32 %r1, [%rd1], 1, 0;"] {
        let body = format!("mov.u64 %rd1, $words; {write}");
        assert!(matches!(cause(&body, 0), Cause::ReadOnly { .. }), "{body}");
    }
}
