//! Kernels that run only as far as a word in a buffer says: their PTX is interpreted, and their shaders validated.

use crate::compile;
use crate::interpret::run;
use striate_compiler::back::bindings::Bindings;
use striate_compiler::back::layout::{FAULT_WORDS, Patch, Tile};
use striate_compiler::back::{ptx, shader};
use striate_compiler::ir::{ParamKind, Query};
use striate_compiler::passes::convergence::Convergence;
use striate_compiler::passes::gpu::lower::{Target, lower};
use striate_compiler::{Guard, Kernel};

/// Unguarded, its full tiles move in vectors.
const DOUBLE: &str = "fn double(x: &u32, y: &mut u32) { *y = *x * 2; }";

/// One of its parameters has the guard's name.
const EXTENT: &str = "
fn extent(t: Thread, guard: &u32, y: &mut u32) {
    *y = *guard + (t.count() * 1_000_000 + t.width() * 1000 + t.x()) as u32;
}";

const GATHER: &str = "fn gather(x: &[u32], y: &mut u32) { *y = x[*y as usize]; }";

/// It has barriers in a loop that polls, a loop that threads leave apart, and accesses that can fault.
const ROUNDS: &str = "
fn rounds(b: Block, x: &[u32], y: &mut [u32]) {
    let mut sum = 0;
    for _ in 0..x[b.index()] {
        sum += b.reduce(1u32, |a, b| a + b);
    }
    for i in 0..x[b.thread() % 2] {
        sum += i;
    }
    b.sync();
    y[b.index() * 64 + b.thread()] = sum + 1_000_000 * b.count() as u32;
}";

const UNTOUCHED: u32 = 7_777_777;

fn kernel(source: &str) -> Kernel {
    compile::launchable(&syn::parse_str(source).unwrap()).expect(source).open().kernel(false).unwrap()
}

#[test]
fn a_guard_adds_a_last_parameter_and_keeps_the_tile_and_the_sites() {
    // These pass the size at which a thread stops taking several items.
    let chains = (18..26).map(|steps| format!("fn k(y: &mut u32) {{ {} }}", "*y ^= *y >> 3;".repeat(steps)));
    let mut items = Vec::new();
    for source in chains.chain([DOUBLE, EXTENT, GATHER, ROUNDS].map(String::from)) {
        let plain = kernel(&source);
        items.push(Tile::of(&plain).items);
        for guarded in [Guard::Gate, Guard::Count].map(|guard| plain.guarded(guard)) {
            assert_eq!(guarded.function().verify(), Ok(()));
            let (last, others) = guarded.function().params.split_last().unwrap();
            assert_eq!((&*last.name, last.kind), ("guard", ParamKind::Slice));
            assert_eq!(others, plain.function().params);
            assert_eq!(guarded.function().sites, plain.function().sites);
            assert_eq!(Tile::of(&guarded), Tile::of(&plain), "{source}");
        }
    }
    assert_eq!((items[0], items[7]), (4, 1));
}

#[test]
fn items_that_do_not_run_keep_their_elements_even_in_a_full_tile() {
    let plain = kernel(DOUBLE);
    assert!(ptx::module(&plain, "sm_80".parse().unwrap()).contains("st.global.v4"));
    let gates = [(0, 0), (1, 2100), (u32::MAX, 2100)].map(|(word, runs)| (Guard::Gate, word, runs));
    let counts = [0, 1, 1023, 1024, 1026, 2100].map(|word| (Guard::Count, word, word));
    for (guard, word, runs) in gates.into_iter().chain(counts) {
        let mut x = Vec::from_iter(0..2100);
        let mut y = [UNTOUCHED; 2100];
        run(&plain.guarded(guard), 2100, &mut [&mut x, &mut y, &mut [word]]);
        let expected = (0..2100).map(|i| if i < runs { 2 * i } else { UNTOUCHED });
        assert!(expected.eq(y), "{guard:?} of {word}");
    }
}

#[test]
fn only_a_count_changes_the_extent_that_items_see() {
    for (guard, seen) in [(Guard::Gate, 5), (Guard::Count, 3)] {
        let mut y = [UNTOUCHED; 5];
        run(&kernel(EXTENT).guarded(guard), 5, &mut [&mut [100; 5], &mut y, &mut [3]]);
        let expected = [0, 1, 2, 3, 4].map(|i| if i < seen { seen * 1_001_000 + 100 + i } else { UNTOUCHED });
        assert_eq!(y, expected, "{guard:?}");
    }
}

#[test]
fn only_items_that_run_can_fault() {
    let plain = kernel(GATHER);
    let unguarded = run(&plain, 3, &mut [&mut [5, 6], &mut [1, 0, 9]]);
    assert_eq!(unguarded, [1, 0, 2, 9]);
    for (guard, word, faults) in
        [(Guard::Gate, 0, false), (Guard::Gate, 1, true), (Guard::Count, 2, false), (Guard::Count, 3, true)]
    {
        let record = run(&plain.guarded(guard), 3, &mut [&mut [5, 6], &mut [1, 0, 9], &mut [word]]);
        assert_eq!(record, if faults { &unguarded[..] } else { &[0; FAULT_WORDS] }, "{guard:?} of {word}");
    }
}

#[test]
fn a_block_runs_whole_or_not_at_all() {
    let plain = kernel(ROUNDS);
    for (guard, word, blocks) in [(Guard::Gate, 0, 0), (Guard::Gate, 1, 3), (Guard::Count, 2, 2)] {
        let mut x = [2, 3, 1];
        let mut y = [UNTOUCHED; 192];
        let record = run(&plain.guarded(guard), 3, &mut [&mut x, &mut y, &mut [word]]);
        let sum = |i: usize| 64 * x[i / 64] + [1, 3][i % 2] + 1_000_000 * blocks as u32;
        assert!((0..192).map(|i| if i / 64 < blocks { sum(i) } else { UNTOUCHED }).eq(y), "{guard:?}: {y:?}");
        assert_eq!(record, [0; FAULT_WORDS]);
    }
    // The second block's last thread writes out of bounds.
    let unguarded = run(&plain, 2, &mut [&mut [2, 3], &mut [0; 127]]);
    assert_eq!(unguarded[2..], [127, 127]);
    assert_eq!(run(&plain.guarded(Guard::Count), 3, &mut [&mut [2, 3], &mut [0; 127], &mut [2]]), unguarded);
}

#[test]
fn guarded_shaders_are_valid_and_their_threads_all_reach_each_barrier() {
    for source in [DOUBLE, EXTENT, GATHER, ROUNDS] {
        for guarded in [Guard::Gate, Guard::Count].map(|guard| kernel(source).guarded(guard)) {
            let plain = Bindings::plain(&guarded);
            let patch = Patch::fitting(Tile::of(&guarded), [256, 1, 1]).filter(|_| guarded.asks(&[Query::X]));
            for bindings in [Bindings { immediate: true, subgroups: true, patch, ..plain.clone() }, plain] {
                assert_eq!(shader::compile_with(&guarded, &bindings).err(), None, "{source}");
            }
            let target = Target::Shader { fast_math: false, has_coordinates: false };
            let lowered = lower(guarded.function(), target, None, None);
            assert_eq!(Convergence::of(&lowered).stray, None, "{lowered}");
        }
    }
}
