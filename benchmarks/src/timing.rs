//! Times rivals in turns, so that whatever else the machine does falls on all of them alike.

use std::time::{Duration, Instant};

/// How long one sample runs for, at least.
const SAMPLE: Duration = Duration::from_millis(1);

/// How long a race goes on: long enough to outlast a burst of other work on a shared machine.
const RACE: Duration = Duration::from_secs(3);

/// The least seconds that one call of each rival took, in any sample.
pub fn race(rivals: &mut [&mut dyn FnMut()]) -> Vec<f64> {
    let sample = |rival: &mut dyn FnMut(), calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| rival());
        start.elapsed()
    };
    let enough_calls =
        |rival: &mut dyn FnMut()| (0..24).map(|log| 1 << log).find(|&calls| sample(rival, calls) >= SAMPLE);
    let calls: Vec<u32> = rivals.iter_mut().map(|rival| enough_calls(*rival).unwrap_or(1 << 24)).collect();
    let mut best = vec![f64::INFINITY; rivals.len()];
    let start = Instant::now();
    while start.elapsed() < RACE {
        for ((rival, &calls), best) in rivals.iter_mut().zip(&calls).zip(&mut best) {
            *best = best.min(sample(*rival, calls).as_secs_f64() / f64::from(calls));
        }
    }
    best
}
