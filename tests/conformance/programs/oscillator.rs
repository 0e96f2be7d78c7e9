//! A synthesiser, whose buffer holds enums.

use std::f32::consts::TAU;
use striate::prelude::*;

#[kernel]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wave {
    Sine,
    Square,
    Saw,
    Triangle,
}

#[kernel]
#[derive(Clone, Copy)]
pub struct Voice {
    wave: Wave,
    hz: f32,
    gain: f32,
}

#[kernel]
fn synth(voices: &[Voice], time: &f32, out: &mut i16) {
    let mut mix = 0.0;
    for &Voice { wave, hz, gain } in voices {
        let phase = (time * hz).fract();
        mix += gain
            * match wave {
                Wave::Sine => (phase * TAU).sin(),
                Wave::Square => (0.5 - phase).signum(),
                Wave::Saw => 2.0 * phase - 1.0,
                Wave::Triangle => 1.0 - 4.0 * (phase - 0.5).abs(),
            };
    }
    *out = (mix.tanh() * f32::from(i16::MAX)) as i16;
}

pub fn check(device: &Device) -> striate::Result<()> {
    let v =
        [Wave::Sine, Wave::Square, Wave::Saw, Wave::Triangle].map(|wave| Voice { wave, hz: 3.0, gain: 0.25 });
    let t: Vec<f32> = (0..300).map(|i| i as f32 / 256.0).collect();
    let mut got = vec![0; 300];
    let mut want = vec![0; 300];
    for (t, w) in t.iter().zip(&mut want) {
        synth(&v, t, w);
    }
    synth::launch(device, &v, &t, &mut got)?;
    assert!(got.iter().zip(&want).all(|(a, b): (&i16, &i16)| a.abs_diff(*b) <= 1));
    Ok(())
}
