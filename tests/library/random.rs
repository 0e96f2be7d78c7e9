//! Philox against its authors' known answers, and the shapes of its distributions.

use striate::prelude::*;
use striate_kernels::random::{Philox, philox4x32};
use striate_tests::*;

#[test]
fn the_known_answers_of_random123_hold() {
    #[kernel]
    fn rounds(counter: &[u32; 4], key: &[u32; 2], out: &mut [u32; 4]) {
        *out = philox4x32(*counter, *key);
    }
    let counters = [[0; 4], [u32::MAX; 4], [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344]];
    let keys = [[0; 2], [u32::MAX; 2], [0xa4093822, 0x299f31d0]];
    let answers = [
        [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
        [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ];
    on_devices_and_checked(&[], |device| {
        let mut out = vec![[0; 4]; 150];
        rounds::launch(device, &counters.repeat(50), &keys.repeat(50), &mut out)?;
        assert_eq!(out, answers.repeat(50));
        Ok(())
    });
}

#[test]
fn a_stream_counts_up_from_its_number_whatever_the_types() {
    let words = |mut stream: Philox| [(); 8].map(|()| stream.next_u32());
    let expected = [0, 1].map(|count| philox4x32([count, 0, 3, 4], [1, 2]));
    assert_eq!(words(Philox::new(2u64 << 32 | 1, 4i64 << 32 | 3)), expected.as_flattened());
    assert_eq!(words(Philox::new(200u8, -2i16)), words(Philox::new(200i64, -2i64)));
    assert_eq!(words(Philox::new(u32::MAX, 0)), words(Philox::new(u64::from(u32::MAX), 0u8)));
}

#[test]
fn streams_have_the_hosts_bits_on_every_device() {
    /// Neighbours use up their words at different times.
    #[kernel]
    fn draw(t: Thread, seed: u32, word: &mut u32, uniform: &mut f32) {
        let mut stream = Philox::new(seed, t.index() as u32);
        for _ in 0..=t.index() % 7 {
            *word = stream.next_u32();
        }
        *uniform = stream.uniform();
    }
    on_devices_and_checked(&[], |device| {
        let mut words = [0; 500];
        let mut uniforms = [0.0; 500];
        draw::launch(device, 99, &mut words, &mut uniforms)?;
        for i in 0..500 {
            let mut word = 0;
            let mut uniform = 0.0;
            draw(Thread::new(i, 500), 99, &mut word, &mut uniform);
            assert_eq!((words[i], uniforms[i]), (word, uniform));
        }
        Ok(())
    });
}

/// Each bound is over four standard errors.
#[test]
fn uniform_and_normal_numbers_have_their_moments() {
    #[kernel]
    fn draw(t: Thread, uniform: &mut f32, normal: &mut f32) {
        let mut stream = Philox::new(1, t.index() as u32);
        (*uniform, *normal) = (stream.uniform(), stream.normal());
    }
    let mut uniforms = vec![0.0; 40_000];
    let mut reference = vec![0.0; 40_000];
    draw::launch(&Device::cpu(), &mut uniforms, &mut reference).expect("it launches");
    let moment = |x: &[f32], power| x.iter().map(|&x| f64::from(x).powi(power)).sum::<f64>() / 40_000.0;
    assert!(uniforms.iter().all(|x| (0.0..1.0).contains(x)));
    assert!((moment(&uniforms, 1) - 0.5).abs() < 0.006 && (moment(&uniforms, 2) - 1.0 / 3.0).abs() < 0.006);
    for (power, expected, bound) in [(1, 0.0, 0.02), (2, 1.0, 0.03), (3, 0.0, 0.08), (4, 3.0, 0.2)] {
        assert!((moment(&reference, power) - expected).abs() < bound, "moment {power}");
    }
    on_every_device(|device| {
        let mut normals = [0.0; 2000];
        let slack = if exact(device) { 0.0 } else { 1e-5 };
        draw::launch(device, &mut [0.0; 2000], &mut normals)?;
        assert!(normals.iter().zip(&reference).all(|(found, expected)| (found - expected).abs() <= slack));
        Ok(())
    });
}

#[test]
fn a_carrying_product_has_both_words() {
    #[kernel]
    fn product(x: &[u32; 3], out: &mut [u32; 2]) {
        (out[0], out[1]) = x[0].carrying_mul(x[1], x[2]);
    }
    let words = [random(300, 5), vec![u32::MAX; 3], vec![1, u32::MAX, 1]].concat();
    on_devices_and_checked(&[], |device| {
        let x = words.as_chunks::<3>().0;
        let mut out = [[0; 2]; 102];
        product::launch(device, x, &mut out)?;
        let wide = |[a, b, c]: [u32; 3]| u64::from(a) * u64::from(b) + u64::from(c);
        assert!(x.iter().zip(out).all(|(x, [low, high])| wide(*x) == u64::from(high) << 32 | u64::from(low)));
        Ok(())
    });
}
