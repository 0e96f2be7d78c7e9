//! The approximate instructions.

use crate::{assert_results, run};

fn apply(name: &str, x: f32) -> f64 {
    let body = format!("ld.global.f32 %f1, [%rd0]; {name}.f32 %f1, %f1; st.global.f32 [%rd0], %f1;");
    f32::from_le_bytes(run(&body, &x.to_le_bytes()).unwrap().try_into().unwrap()).into()
}

#[test]
fn approximations_are_close() {
    for x in [0.1f32, 0.75, 1.0, 2.5, 6.0] {
        let exact = f64::from(x);
        for ftz in ["", ".ftz"] {
            let error = |name, expected: f64| (apply(&format!("{name}.approx{ftz}"), x) - expected).abs();
            for (name, expected) in [("ex2", exact.exp2()), ("lg2", exact.log2()), ("sqrt", exact.sqrt())] {
                assert!(error(name, expected) <= expected.abs() * f64::from(f32::EPSILON), "{name}({x})");
            }
            for (name, expected) in [("sin", exact.sin()), ("cos", exact.cos())] {
                assert!(error(name, expected) < 2f64.powi(-21), "{name}({x})");
            }
        }
    }
}

#[test]
fn approximations_are_not_the_nearest_float() {
    assert_results(&[("div.full.f32 %f1, 0f3F800000, 0f40400000", 0x3eaa_aaaa)]);
    assert!((apply("sin.approx", 1e6) - 1e6f64.sin()).abs() > 1e-4);
}

#[test]
fn approximations_keep_the_special_values() {
    assert_results(&[
        ("ex2.approx.f32 %f1, 0fFF800000", 0),
        ("ex2.approx.f32 %f1, 0f80000000", 0x3f80_0000),
        ("ex2.approx.f32 %f1, 0f43000000", 0x7f80_0000),
        ("lg2.approx.f32 %f1, 0f80000000", 0xff80_0000),
        ("lg2.approx.f32 %f1, 0fBF800000", 0x7fff_ffff),
        ("sin.approx.f32 %f1, 0f80000000", 0x8000_0000),
        ("sin.approx.f32 %f1, 0f7F800000", 0x7fff_ffff),
        ("cos.approx.f32 %f1, 0f00000000", 0x3f80_0000),
        ("sqrt.approx.f32 %f1, 0fBF800000", 0x7fff_ffff),
        ("div.full.f32 %f1, 0fBF800000, 0f00000000", 0xff80_0000),
    ]);
}

#[test]
fn ftz_flushes_subnormal_operands_and_results() {
    assert_results(&[
        ("ex2.approx.f32 %f1, 0fC3000000", 0x0020_0000),
        ("ex2.approx.ftz.f32 %f1, 0fC3000000", 0),
        ("lg2.approx.f32 %f1, 0f00200000", 0xc300_0000),
        ("lg2.approx.ftz.f32 %f1, 0f00200000", 0xff80_0000),
        ("sin.approx.ftz.f32 %f1, 0f80200000", 0x8000_0000),
    ]);
}
