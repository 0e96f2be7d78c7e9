//! Dot products of the four bytes in a word.

use striate::prelude::*;
use striate::{dot4_i8, dot4_u8};
use striate_tests::*;

#[kernel]
fn dots(a: &u32, b: &u32, same: u32, out: &mut [i32; 4]) {
    *out = [
        dot4_i8(*a, *b),
        dot4_u8(*a, *b) as i32,
        striate::dot4_i8(*a & 0xff, same) + dot4_i8(same, same),
        dot4_i8(0x80ff_7f01, 0x80ff_7f02) + dot4_u8(0x80ff_7f01, 0x80ff_7f02) as i32,
    ];
}

#[test]
fn a_dot_product_of_bytes_is_exact() {
    assert_eq!([dot4_i8(0x8080_8080, 0x8080_8080), dot4_i8(0x8080_8080, 0x7f7f_7f7f)], [65_536, -65_024]);
    assert_eq!(dot4_u8(u32::MAX, u32::MAX), 260_100);
    let extremes = [0x8080_8080, u32::MAX, 0x7f7f_7f7f, 0];
    let a = [random(500, 1), extremes.repeat(4)].concat();
    let b = [random(500, 2), extremes.map(|word| [word; 4]).concat()].concat();
    let mut expected = vec![[0; 4]; a.len()];
    (0..a.len()).for_each(|i| dots(&a[i], &b[i], 0x1280_ff85, &mut expected[i]));
    on_devices_and_checked(&[], |device| {
        let mut found = vec![[0; 4]; a.len()];
        dots::launch(device, &a, &b, 0x1280_ff85, &mut found)?;
        assert_eq!(found, expected);
        Ok(())
    });
}

#[test]
fn each_target_uses_its_instruction_if_it_has_one() -> Outcome {
    let [new, old] = [dots::kernel().ptx("sm_61")?, dots::kernel().ptx("sm_60")?];
    assert!(new.contains("dp4a.s32.s32") && new.contains("dp4a.u32.u32") && !old.contains("dp4a"));
    assert!(dots::kernel().wgsl()?.contains("dot4I8Packed"));
    Ok(())
}
