//! What it costs to check that indices fit 32 bits.

use crate::compile::launchable;
use striate_compiler::ir::{Fault, Op, Prim};

/// Whether a kernel with this body has a precondition, and whether it tests a high word even when that is met.
fn checks(body: &str) -> [bool; 2] {
    let source = format!("fn k(t: Thread, n: usize, x: &[f32], id: &u32, out: &mut f32) {{ {body} }}");
    let template = launchable(&syn::parse_str(&source).unwrap()).expect(body);
    let kernel = template.open().kernel(false).expect(body);
    [
        kernel.precondition().is_some(),
        kernel.function().sites.iter().any(|site| site.fault == Fault::WideUsize),
    ]
}

#[test]
fn small_numbers_need_no_check() {
    for body in [
        "*out = x[t.index() + 1] + x[t.index() - 1];",
        "*out = x[(*id & 255) as usize * 64 + 3] + x[(*id >> 20) as usize * 4 + 1];",
        "for i in 0..100 { for j in 0..100 { *out += x[i * 100 + j]; } }",
    ] {
        assert_eq!(checks(body), [false, false], "{body}");
    }
}

#[test]
fn what_follows_from_the_launch_is_checked_once() {
    for body in [
        "*out = x[t.y() * t.width() + t.x()] + x[t.index() - t.width()] + x[t.index() - 3];",
        "for k in 0..n { *out += x[t.y() * n + k] * x[k * t.width() + t.x()]; }",
        "for (k, w) in x.iter().enumerate() { *out += w * x[t.index() + k]; }",
        "for k in (0..n).rev() { *out += x[t.index() % n * n + k]; }",
        "let mut at = t.index(); for _ in 0..n { *out += x[at]; at += n; }",
        "*out = x[*id as i32 as usize];",
        "if (*id as usize) < n { *out = x[*id as usize * n + 2]; }",
        "for d in -1..=1 { let y = (t.y() as i32 + d).clamp(0, t.height() as i32 - 1); *out += x[y as usize * n + t.x()]; }",
        "*out = x[(t.x() + 1).min(t.width() - 1) + t.y().saturating_sub(1) * t.width()];",
    ] {
        assert_eq!(checks(body), [true, false], "{body}");
    }
}

#[test]
fn what_comes_from_memory_is_checked_each_time() {
    for body in
        ["*out = x[*id as usize * n];", "*out = x[*id as usize + 1];", "*out = x[*id as u16 as usize * n];"]
    {
        assert_eq!(checks(body), [false, true], "{body}");
    }
}

/// Whether a kernel with this body still computes a carry or a high word once its precondition is met.
fn carries(body: &str) -> bool {
    let source = format!("fn k(t: Thread, n: usize, m: usize, x: &[f32], out: &mut f32) {{ {body} }}");
    let kernel = launchable(&syn::parse_str(&source).unwrap()).expect(body).open().kernel(false).expect(body);
    let is_carry = |op: &Op| matches!(op, Op::Apply(Prim::MulHigh | Prim::Select, _));
    kernel.assuming_precondition().function().computes(is_carry)
}

#[test]
fn sums_that_overflow_only_in_a_huge_launch_have_no_high_word() {
    for body in [
        "for k in 0..2 * n + 1 { *out += x[k]; }",
        "for k in 0..n * m { *out += x[(t.x() + k).saturating_sub(n).min(t.width() - 1)]; }",
        "*out = x[(t.x() + t.width() - 1) % t.width()];",
        "let mut j = n; while j > 0 && x[j - 1] > *out { j -= 1; } *out = x[j];",
    ] {
        assert!(!carries(body), "{body}");
    }
    // An ordinary launch would fail a test that this is not negative.
    assert!(carries("if (t.x() + m).wrapping_sub(n) < t.width() { *out = x[0]; }"));
}
