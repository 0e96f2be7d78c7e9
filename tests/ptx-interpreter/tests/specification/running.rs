//! Threads, control flow and memory.

use ptx_interpreter::{Cause, Launch, Memory, Module};

use crate::{BODY_LINE, assert_results, cause, module, run, run_on};

#[test]
fn every_thread_of_the_grid_runs_once() {
    let mut body = String::from("mov.u32 %r0, 0;");
    for (position, extent) in [("ctaid", "nctaid"), ("tid", "ntid")] {
        for axis in ["z", "y", "x"] {
            body += &format!(
                "mov.u32 %r1, %{position}.{axis}; mov.u32 %r2, %{extent}.{axis}; mad.lo.u32 %r0, %r0, %r2, %r1;"
            );
        }
    }
    body += "cvta.to.global.u64 %rd1, %rd0; mad.wide.u32 %rd1, %r0, 1, %rd1;
        ld.global.u8 %r1, [%rd1]; add.u32 %r1, %r1, 1; st.global.u8 [%rd1], %r1;";
    assert_eq!(run_on([2, 3, 4], [5, 2, 3], &body, &[0; 720]).unwrap(), [1; 720]);
}

#[test]
fn branches_and_guards_steer_a_thread() {
    let body = "mov.u32 %r1, 0; mov.u32 %r2, 0;
        $L1: add.u32 %r1, %r1, 1; add.u32 %r2, %r2, %r1; setp.eq.u32 %p1, %r1, 10;
        @%p1 bra $L2;
        bra.uni $L1;
        $L2: @!%p1 div.u32 %r2, %r7, 0;
        st.global.u8 [%rd0], %r2;
        @%p1 ret;
        st.global.u8 [%rd0], 0;";
    assert_eq!(run(body, &[0]).unwrap(), [55]);
}

#[test]
fn a_thread_does_not_inherit_registers_from_the_one_before() {
    let body = "mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.x; add.u32 %r1, %r1, %r2; setp.eq.u32 %p1, %r1, 5;
        @!%p1 mov.u32 %r3, 0;
        st.global.u8 [%rd0], %r3;";
    assert_eq!(
        run_on([3, 1, 1], [4, 1, 1], body, &[0]).unwrap_err().to_string(),
        format!(
            "`test`, line {}, block [2, 0, 0], thread [3, 0, 0]: `%r3` is read before it is written",
            BODY_LINE + 2
        )
    );
}

#[test]
fn an_unset_guard_fails() {
    assert_eq!(cause("@%p1 ret;", 0), Cause::UnsetRegister("%p1".into()));
}

#[test]
fn an_endless_loop_fails() {
    assert_eq!(cause("$L1: bra $L1;", 0), Cause::Runaway);
}

#[test]
fn narrow_loads_extend_to_their_register() {
    assert_results(&[
        ("ld.param.u8 %r1, [byte]", 0xfe),
        ("ld.param.s8 %r1, [byte]", 0xffff_fffe),
        ("st.global.u16 [%rd0], 0x8001; ld.global.u16 %r1, [%rd0]", 0x8001),
        ("st.global.u16 [%rd0], 0x8001; ld.global.s16 %rd1, [%rd0]", 0xffff_ffff_ffff_8001),
        ("st.global.u8 [%rd0], -1; ld.global.s8 %r1, [%rd0]; setp.eq.u32 %p1, %r1, -1", 1),
    ]);
}

#[test]
fn stores_write_only_their_own_bytes() {
    let body = "ld.global.v4.u8 {%r1, %r2, %r3, %r4}, [%rd0];
        add.u64 %rd1, %rd0, 8;
        st.global.v2.u16 [%rd1+-4], {%r4, 0x1234};
        mov.b32 %r5, -1;
        st.global.u8 [%rd0+1], %r5;";
    assert_eq!(run(body, &[1, 2, 3, 4, 9, 9, 9, 9, 9]).unwrap(), [1, 255, 3, 4, 4, 0, 0x34, 0x12, 9]);
}

#[test]
fn vectors_of_every_type_keep_their_elements_in_order() {
    let narrow = [("u8", "%r", 1), ("u16", "%r", 2), ("b32", "%r", 4), ("u32", "%r", 4), ("f32", "%f", 4)];
    let wide = [("b64", "%rd", 8), ("u64", "%rd", 8), ("f64", "%fd", 8)];
    let shapes = narrow.iter().chain(&wide).map(|ty| (ty, 2)).chain(narrow.iter().map(|ty| (ty, 4)));
    for (&(ty, prefix, size), count) in shapes {
        let mut registers: Vec<_> = (0..count).map(|index| format!("{prefix}{index}")).collect();
        let load = format!("ld.global.v{count}.{ty} {{{}}}, [%rd7+12];", registers.join(", "));
        registers.reverse();
        let store = format!("st.global.v{count}.{ty} [%rd7+12], {{{}}};", registers.join(", "));
        let body = format!("mov.u32 %r7, 4; cvt.u64.u32 %rd7, %r7; add.u64 %rd7, %rd0, %rd7; {load} {store}");

        let buffer: Vec<u8> = (0..40).collect();
        let mut expected = buffer.clone();
        expected.splice(16..16 + count * size, buffer[16..][..count * size].rchunks(size).flatten().copied());
        assert_eq!(run(&body, &buffer).unwrap(), expected, "{body}");
    }
}

#[test]
fn a_move_between_float_and_integer_registers_keeps_every_bit() {
    assert_results(&[
        ("mov.u32 %r1, 0xFF800001; mov.b32 %f1, %r1", 0xff80_0001),
        ("mov.f32 %f1, 0fFF800001; mov.b32 %r1, %f1", 0xff80_0001),
        ("mov.u64 %rd1, 0xFFF0000000000001; mov.b64 %fd1, %rd1", 0xfff0_0000_0000_0001),
        ("mov.f64 %fd1, 0dFFF0000000000001; mov.b64 %rd1, %fd1", 0xfff0_0000_0000_0001),
    ]);
}

#[test]
fn a_vector_is_aligned_as_a_whole() {
    assert!(matches!(cause("st.global.u32 [%rd0+2], 0;", 32), Cause::Misaligned { size: 4, .. }));
    let vector = "ld.global.v4.f32 {%f0, %f1, %f2, %f3}, [%rd0+8];";
    assert!(matches!(cause(vector, 32), Cause::Misaligned { size: 16, .. }));
}

#[test]
fn an_access_must_lie_wholly_within_its_allocation() {
    for body in [
        "ld.global.u8 %r1, [%rd0+-1];",
        "st.global.u8 [%rd0+6], 0;",
        "ld.global.v2.u32 {%r1, %r2}, [%rd0];",
        "atom.global.cas.b32 %r1, [%rd0+4], 0, 1;",
    ] {
        assert!(matches!(cause(body, 6), Cause::OutOfBounds { .. }), "{body}");
    }
}

#[test]
fn only_the_first_compare_and_swap_succeeds() {
    let body = "mov.u32 %r1, %tid.x; add.u32 %r2, %r1, 7;
        atom.global.cas.b32 %r3, [%rd0], 0, %r2;
        mad.wide.u32 %rd1, %r1, 1, %rd0; st.global.u8 [%rd1+4], %r3;";
    assert_eq!(run_on([1; 3], [3, 1, 1], body, &[0; 7]).unwrap(), [7, 0, 0, 0, 0, 7, 7]);
}

#[test]
fn a_cached_load_conflicts_only_with_a_write_of_its_bytes_in_the_same_launch() {
    let load = "ld.global.nc.u32 %r1, [%rd0];";
    let store = "st.global.u8 [%rd0+3], 0;";
    assert!(matches!(cause(&format!("{load} {store}"), 8), Cause::Incoherent { .. }));
    assert!(matches!(cause(&format!("{store} {load}"), 8), Cause::Incoherent { .. }));

    let mut memory = Memory::default();
    let launch = Launch::new([1; 3], [1; 3], vec![memory.allocate(8).unwrap(), 0]);
    for body in [store, load, store, &format!("{load} st.global.u8 [%rd0+4], 0; {load}")] {
        let module = Module::load(&module(body)).unwrap();
        assert_eq!(module.kernel("test").unwrap().launch(&launch, &mut memory), Ok(()));
    }
}
