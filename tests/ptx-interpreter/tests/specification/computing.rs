//! What single instructions compute.

use ptx_interpreter::Cause;

use crate::{assert_results, run};

#[test]
fn immediates_take_the_width_of_their_instruction() {
    assert_results(&[
        ("mov.u32 %r1, -1", 0xffff_ffff),
        ("mov.u32 %r1, 010", 8),
        ("mov.s64 %rd1, -9223372036854775808", 1 << 63),
        ("mov.b64 %rd1, 0xFFFFFFFFFFFFFFFF", u64::MAX),
        ("setp.eq.u32 %p1, -1, 4294967295", 1),
        ("mov.pred %p1, 1", 1),
    ]);
}

#[test]
fn shift_counts_are_clamped() {
    assert_results(&[
        ("shl.b32 %r1, 3, 31", 0x8000_0000),
        ("shl.b32 %r1, 1, 32", 0),
        ("shl.b64 %rd1, 1, 32", 1 << 32),
        ("shl.b64 %rd1, 1, 65", 0),
        ("shr.u32 %r1, -1, 33", 0),
        ("shr.b32 %r1, -1, 31", 1),
        ("shr.s32 %r1, -8, 1", 0xffff_fffc),
        ("shr.s32 %r1, -8, 32", 0xffff_ffff),
        ("shr.s32 %r1, 8, -1", 0),
        ("shr.s64 %rd1, -8, 64", u64::MAX),
    ]);
}

#[test]
fn integers_wrap_and_follow_the_signedness_of_the_instruction() {
    assert_results(&[
        ("add.u32 %r1, -1, 2; cvt.u64.u32 %rd1, %r1", 1),
        ("sub.u64 %rd1, 0, 1", u64::MAX),
        ("neg.s32 %r1, 1", 0xffff_ffff),
        ("abs.s32 %r1, -2147483648", 0x8000_0000),
        ("abs.s64 %rd1, -5", 5),
        ("min.s32 %r1, -1, 1", 0xffff_ffff),
        ("min.u32 %r1, -1, 1", 1),
        ("max.s64 %rd1, -1, 1", 1),
        ("div.s32 %r1, -7, 2", 0xffff_fffd),
        ("div.u32 %r1, 0x80000000, -1", 0),
        ("rem.u32 %r1, -1, 768", 255),
        ("rem.s64 %rd1, 7, 4", 3),
    ]);
}

#[test]
fn products_give_the_half_that_is_asked_for() {
    assert_results(&[
        ("mul.lo.s32 %r1, 0x10001, 0x10000", 0x10000),
        ("mul.hi.u32 %r1, -1, 2", 1),
        ("mul.hi.s32 %r1, -1, 2", 0xffff_ffff),
        ("mul.hi.u64 %rd1, -1, -1", u64::MAX - 1),
        ("mul.hi.s64 %rd1, -1, -1", 0),
        ("mul.wide.u32 %rd1, -1, 2", 0x1_ffff_fffe),
        ("mul.wide.s32 %rd1, -1, 2", u64::MAX - 1),
        ("mad.lo.u32 %r1, -1, 2, 5", 3),
        ("mad.wide.u32 %rd1, -1, 2, 0x100000002", 0x3_0000_0000),
        ("mad.wide.s32 %rd1, -1, 2, 0x100000002", 0x1_0000_0000),
    ]);
}

#[test]
fn machine_dependent_divisions_fail() {
    for body in [
        "div.u32 %r1, 1, 0;",
        "rem.u64 %rd1, 1, 0;",
        "div.s32 %r1, -2147483648, -1;",
        "div.s64 %rd1, -9223372036854775808, -1;",
        "rem.s32 %r1, -1, 768;",
        "rem.s64 %rd1, 1, -768;",
    ] {
        assert!(matches!(run(body, &[]).unwrap_err().cause, Cause::Unspecified(_)), "{body}");
    }
}

#[test]
fn bit_operations_stay_within_their_width() {
    assert_results(&[
        ("and.b32 %r1, 12, 10", 8),
        ("or.b64 %rd1, 12, 10", 14),
        ("xor.pred %p1, 1, 1", 0),
        ("not.pred %p1, 1", 0),
        ("not.b32 %r1, -1; setp.eq.b32 %p1, %r1, 0", 1),
        ("popc.b64 %r1, -1", 64),
        ("clz.b32 %r1, 0", 32),
        ("clz.b64 %r1, 1", 63),
        ("brev.b32 %r1, 1", 1 << 31),
        ("brev.b64 %rd1, 1", 1 << 63),
    ]);
}

#[test]
fn only_unordered_comparisons_hold_for_nan() {
    // Whether each holds for 1 against 2, 1, 0 and NaN.
    let truth = [
        ("eq", [0, 1, 0, 0]),
        ("ne", [1, 0, 1, 0]),
        ("lt", [1, 0, 0, 0]),
        ("le", [1, 1, 0, 0]),
        ("gt", [0, 0, 1, 0]),
        ("ge", [0, 1, 1, 0]),
        ("num", [1, 1, 1, 0]),
        ("equ", [0, 1, 0, 1]),
        ("neu", [1, 0, 1, 1]),
        ("ltu", [1, 0, 0, 1]),
        ("leu", [1, 1, 0, 1]),
        ("gtu", [0, 0, 1, 1]),
        ("geu", [0, 1, 1, 1]),
        ("nan", [0, 0, 0, 1]),
    ];
    for (name, row) in truth {
        for (other, expected) in [2.0, 1.0, 0.0, f32::NAN].into_iter().zip(row) {
            let single = other.to_bits();
            let double = f64::from(other).to_bits();
            assert_results(&[
                (&format!("setp.{name}.f32 %p1, 0f3F800000, 0f{single:08X}"), expected),
                (&format!("setp.{name}.f64 %p1, 0d3FF0000000000000, 0d{double:016X}"), expected),
            ]);
        }
    }
}

#[test]
fn comparisons_read_bits_as_their_type() {
    assert_results(&[
        ("setp.lt.s32 %p1, -1, 0", 1),
        ("setp.lt.u32 %p1, -1, 0", 0),
        ("setp.ge.s64 %p1, -1, 0", 0),
        ("setp.hs.u64 %p1, -1, 0", 1),
        ("setp.eq.f32 %p1, 0f80000000, 0f00000000", 1),
        ("setp.eq.b32 %p1, 0f80000000, 0f00000000", 0),
    ]);
}

#[test]
fn floats_round_once_and_keep_subnormals() {
    assert_results(&[
        ("mul.rn.f32 %f1, 0f3F800001, 0f3F800001; sub.rn.f32 %f1, %f1, 0f3F800002", 0),
        ("fma.rn.f32 %f1, 0f3F800001, 0f3F800001, 0fBF800002", 0x2880_0000),
        ("add.rn.f32 %f1, 0f00000001, 0f00000001", 2),
        ("div.rn.f32 %f1, 0f3F800000, 0f40400000", 0x3eaa_aaab),
        ("sqrt.rn.f64 %fd1, 0d4010000000000000", 2f64.to_bits()),
    ]);
}

#[test]
fn min_and_max_pass_over_nan_and_order_the_zeros() {
    assert_results(&[
        ("min.f32 %f1, 0f7FC00000, 0f3F800000", 0x3f80_0000),
        ("min.f32 %f1, 0f3F800000, 0fFFC00000", 0x3f80_0000),
        ("max.f32 %f1, 0f3F800000, 0f7FC00000", 0x3f80_0000),
        ("max.f64 %fd1, 0d7FF8000000000000, 0d0000000000000001", 1),
        ("max.f32 %f1, 0f7FC00000, 0f7FC00000", 0x7fff_ffff),
        ("min.f32 %f1, 0f00000000, 0f80000000", 0x8000_0000),
        ("min.f32 %f1, 0f80000000, 0f00000000", 0x8000_0000),
        ("max.f32 %f1, 0f80000000, 0f00000000", 0),
        ("max.f32 %f1, 0f00000001, 0f00000002", 2),
    ]);
}

#[test]
fn moves_keep_the_bits_of_a_nan_but_arithmetic_does_not() {
    assert_results(&[
        ("mov.b32 %r1, 0xFF800001; mov.b32 %f1, %r1", 0xff80_0001),
        ("selp.f32 %f1, 0f00000000, 0fFF800001, 0", 0xff80_0001),
        ("neg.f32 %f1, 0f7FC00001", 0x7fff_ffff),
        ("neg.f32 %f1, 0f00000000", 0x8000_0000),
        ("abs.f64 %fd1, 0d8000000000000001", 1),
    ]);
}

#[test]
fn copysign_takes_the_sign_from_its_first_source() {
    assert_results(&[
        ("copysign.f32 %f1, 0fBF800000, 0f40000000", 0xc000_0000),
        ("copysign.f64 %fd1, 0d3FF0000000000000, 0dC000000000000000", 2f64.to_bits()),
    ]);
}

#[test]
fn integer_conversions_extend_as_the_source_and_then_as_the_result() {
    assert_results(&[
        ("mov.b32 %r1, 0x180; cvt.s32.s8 %r1, %r1", 0xffff_ff80),
        ("mov.b32 %r1, -1; cvt.u32.u16 %r1, %r1", 0xffff),
        ("cvt.u64.s32 %rd1, -1", u64::MAX),
        ("cvt.s64.u32 %rd1, -1", 0xffff_ffff),
        ("cvt.u32.u64 %r1, 0x100000002", 2),
        ("cvt.s8.u32 %r1, 0x180", 0xffff_ff80),
        ("cvt.u16.s8 %r1, -1", 0xffff),
    ]);
}

#[test]
fn floats_saturate_to_integers() {
    assert_results(&[
        ("cvt.rzi.s32.f32 %r1, 0f7F800000", 0x7fff_ffff),
        ("cvt.rzi.s32.f32 %r1, 0fFF000000", 0x8000_0000),
        ("cvt.rzi.u32.f32 %r1, 0fBF800000", 0),
        ("cvt.rzi.u8.f32 %r1, 0f44000000", 255),
        ("cvt.rzi.s8.f32 %r1, 0fC4000000", 0xffff_ff80),
        ("cvt.rzi.u64.f64 %rd1, 0d7FF0000000000000", u64::MAX),
    ]);
}

#[test]
fn nan_converts_to_the_top_bit_when_either_type_has_64_bits() {
    assert_results(&[
        ("cvt.rzi.s32.f32 %r1, 0f7FC00000", 0),
        ("cvt.rzi.u32.f32 %r1, 0f7FC00000", 0),
        ("cvt.rzi.s64.f32 %rd1, 0f7FC00000", 1 << 63),
        ("cvt.rzi.u64.f32 %rd1, 0f7FC00000", 1 << 63),
        ("cvt.rzi.u32.f64 %r1, 0d7FF8000000000000", 1 << 31),
        ("cvt.rzi.u16.f64 %r1, 0d7FF8000000000000", 1 << 15),
    ]);
}

#[test]
fn conversions_round_as_their_modifier_says() {
    assert_results(&[
        ("cvt.rni.s32.f32 %r1, 0f40200000", 2),
        ("cvt.rpi.s32.f32 %r1, 0f40200000", 3),
        ("cvt.rzi.s32.f32 %r1, 0fC0200000", 0xffff_fffe),
        ("cvt.rmi.f32.f32 %f1, 0fC0200000", (-3f32).to_bits().into()),
        ("cvt.rpi.f32.f32 %f1, 0fBF000000", 0x8000_0000),
        ("cvt.rn.f32.s8 %f1, 255", (-1f32).to_bits().into()),
        ("cvt.rn.f64.u32 %fd1, -1", 4_294_967_295f64.to_bits()),
        // Just over a tie, which a detour through f64 would make an exact one.
        ("cvt.rn.f32.u64 %f1, 0x8000008000000001", 0x5f00_0001),
        ("cvt.rn.f32.f64 %f1, 0d7FE0000000000000", 0x7f80_0000),
        ("cvt.f64.f32 %fd1, 0f40200000", 2.5f64.to_bits()),
    ]);
}
