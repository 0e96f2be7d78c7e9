//! Barriers and shuffles.

use ptx_interpreter::{Cause, Failure};

use crate::{BODY_LINE, run_blocks};

/// Runs `body` in one block, with `%tid.x` in `%r0`, and gives what each thread leaves in `%r1`.
fn results(threads: u32, body: &str) -> Result<Vec<u32>, Failure> {
    let body =
        format!("mov.u32 %r0, %tid.x; {body} mad.wide.u32 %rd7, %r0, 4, %rd0; st.global.u32 [%rd7], %r1;");
    run_blocks(1, [threads, 1, 1], &body, threads as usize)
}

fn shuffle(operands: &str) -> String {
    format!("shfl.sync.idx.b32 {operands}, 31, 0xffffffff;")
}

#[test]
fn a_barrier_shows_each_thread_what_the_others_wrote() {
    let rotate = ".shared .align 8 .b8 words[160]; mov.u64 %rd1, words; mad.wide.u32 %rd2, %r0, 4, %rd1;
        add.u32 %r2, %r0, 1; rem.u32 %r2, %r2, 40; mad.wide.u32 %rd3, %r2, 4, %rd1;
        mov.u32 %r1, %r0; mov.u32 %r3, 0;
        $L1: st.shared.u32 [%rd2], %r1; bar.sync 0; ld.shared.u32 %r1, [%rd3]; bar.sync 0;
        add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 3; @%p1 bra $L1;";
    let expected: Vec<_> = (0..40).map(|thread| (thread + 3) % 40).collect();
    assert_eq!(results(40, rotate).unwrap(), expected);
    assert_ne!(results(40, &rotate.replace("[%rd3]; bar.sync 0;", "[%rd3];")).unwrap(), expected);
}

#[test]
fn the_order_of_threads_reverses_at_each_barrier_and_from_block_to_block() {
    let log =
        "atom.global.add.u32 %r1, [%rd0], 1; mad.wide.u32 %rd1, %r1, 4, %rd0; st.global.u32 [%rd1+4], %r0;";
    let body = format!("mov.u32 %r0, %tid.x; {log} bar.sync 0; {log}");
    let forwards = 0..40;
    let backwards = (0..40).rev();
    let expected: Vec<_> =
        forwards.clone().chain(backwards.clone()).chain(backwards).chain(forwards).collect();
    assert_eq!(run_blocks(2, [40, 1, 1], &body, 161).unwrap()[1..], expected);
}

#[test]
fn a_thread_keeps_its_local_memory_across_a_barrier() {
    let body = ".local .align 4 .b8 word[4]; mov.u64 %rd1, word;
        st.local.u32 [%rd1], %r0; bar.sync 0; ld.local.u32 %r1, [%rd1];";
    assert_eq!(results(3, body).unwrap(), [0, 1, 2]);
}

#[test]
fn a_thread_does_not_inherit_registers_from_the_block_before() {
    let body =
        "mov.u32 %r0, %ctaid.x; setp.eq.u32 %p1, %r0, 0; @%p1 mov.u32 %r1, 0; bar.sync 0; mov.u32 %r2, %r1;";
    let failure = run_blocks(2, [2, 1, 1], body, 0).unwrap_err();
    assert_eq!((failure.cause, failure.block), (Cause::UnsetRegister("%r1".into()), [1, 0, 0]));
}

#[test]
fn every_thread_of_a_block_must_reach_the_same_barrier() {
    for rest in ["@%p1 ret; bar.sync 0;", "@!%p1 bar.sync 0; @%p1 bar.sync 0;"] {
        let failure = results(64, &format!("mov.u32 %r1, 0; setp.ge.u32 %p1, %r0, 32; {rest}")).unwrap_err();
        assert_eq!(failure.cause, Cause::DivergentBarrier { absent: [32, 0, 0] }, "{rest}");
    }
    assert_eq!(
        results(2, "setp.eq.u32 %p1, %r0, 0; @%p1 ret; bar.sync 0;").unwrap_err().to_string(),
        format!(
            "`test`, line {BODY_LINE}, block [0, 0, 0], thread [1, 0, 0]: \
            thread [0, 0, 0] does not reach this barrier"
        )
    );
}

#[test]
fn waiting_does_not_restart_the_step_count() {
    for wait in ["bar.sync 0;", &shuffle("%r1, 0, 0")] {
        assert_eq!(
            results(32, &format!("$L1: {wait} bra $L1;")).unwrap_err().cause,
            Cause::Runaway,
            "{wait}"
        );
    }
}

#[test]
fn a_shuffle_reads_a_lane_of_its_own_warp_modulo_32() {
    let body = format!("mov.u32 %r1, %r0; add.u32 %r2, %r0, 33; {}", shuffle("%r1, %r1, %r2"));
    let expected: Vec<_> = (0..64).map(|thread| thread / 32 * 32 + (thread + 1) % 32).collect();
    assert_eq!(results(64, &body).unwrap(), expected);
}

#[test]
fn a_shuffle_takes_floats_and_immediates() {
    let nan = format!("or.b32 %f1, %r0, 0xFF800000; {} mov.b32 %r1, %f2;", shuffle("%f2, %f1, 5"));
    assert_eq!(results(32, &nan).unwrap(), [0xff80_0005; 32]);
    assert_eq!(results(32, &shuffle("%r1, 7, %r0")).unwrap(), [7; 32]);
    assert_eq!(results(32, &shuffle("%r1, 0f3F800000, 0")).unwrap(), [0x3f80_0000; 32]);
}

#[test]
fn a_warp_can_shuffle_while_another_waits_at_a_barrier() {
    let body =
        format!("mov.u32 %r1, 0; setp.lt.u32 %p1, %r0, 32; @%p1 {} bar.sync 0;", shuffle("%r1, %r0, 9"));
    assert_eq!(results(40, &body).unwrap(), [&[9; 32][..], &[0; 8]].concat());
}

#[test]
fn warps_are_consecutive_threads_with_x_changing_fastest() {
    let body = format!(
        "mov.u32 %r0, %tid.y; {} mad.wide.u32 %rd1, %r0, 4, %rd0; st.global.u32 [%rd1], %r1;",
        shuffle("%r1, %r0, 16")
    );
    assert_eq!(run_blocks(1, [16, 4, 1], &body, 4).unwrap(), [1, 1, 3, 3]);
}

#[test]
fn every_thread_of_a_warp_must_reach_the_same_shuffle() {
    let shuffle = shuffle("%r1, %r0, 0");
    for other in ["ret;", "bar.sync 0;", &shuffle] {
        let failure = results(64, &format!("setp.eq.u32 %p1, %r0, 37; @%p1 {other} {shuffle}")).unwrap_err();
        assert_eq!(failure.cause, Cause::DivergentShuffle { absent: [37, 0, 0] }, "{other}");
        assert_eq!(failure.thread, [32, 0, 0], "{other}");
    }
}

#[test]
fn a_shuffle_needs_a_full_warp() {
    let failure = results(40, &shuffle("%r1, %r0, 0")).unwrap_err();
    assert_eq!((failure.cause, failure.thread), (Cause::PartialWarp { threads: 8 }, [32, 0, 0]));
}

#[test]
fn every_thread_must_have_written_the_operands_of_a_shuffle() {
    for operands in ["%r1, %r2, 0", "%r1, 0, %r2"] {
        let body = format!("setp.ne.u32 %p1, %r0, 3; @%p1 mov.u32 %r2, 0; {}", shuffle(operands));
        let failure = results(32, &body).unwrap_err();
        assert_eq!((failure.cause, failure.thread), (Cause::UnsetRegister("%r2".into()), [3, 0, 0]));
    }
}

#[test]
fn no_barrier_or_shuffle_waits_for_a_thread_that_has_exited() {
    let body = format!(
        "setp.eq.u32 %p1, %r0, 1; @%p1 exit; bar.sync 0; xor.b32 %r2, %r0, 1; {}",
        shuffle("%r1, %r0, %r2")
    );
    assert_eq!(results(32, &body).unwrap()[..4], [0xcdcd_cdcd, 0, 3, 2]);
}

#[test]
fn a_shared_address_fits_a_word() {
    let body = ".shared .align 4 .b8 words[8]; mov.u32 %r2, words; mad.lo.u32 %r3, %r0, 4, %r2;
        st.shared.u32 [%r3], %r0; bar.sync 0; ld.shared.u32 %r1, [%r2+4];";
    assert_eq!(results(2, body).unwrap(), [1, 1]);
}
