//! Random sequences of operations give what they give on `Vec`s.

use std::ops::Range;
use striate::{Error, prelude::*};
use striate_tests::*;

#[kernel]
fn blend<T: Integer>(by: T, from: &T, to: &mut T) {
    *to = to.wrapping_mul(by).wrapping_add(*from);
}

#[kernel]
fn divide(by: u8, from: &u8, to: &mut u8) {
    *to = *from / by;
}

#[kernel]
fn pick(t: Thread, stride: usize, from: &[[u8; 4]], to: &mut [u8]) {
    to[t.index()] = from[t.index() * stride % from.len()][t.index() % 4];
}

#[kernel]
#[allow(clippy::too_many_arguments)]
fn total(a: &u8, b: &u8, c: &u8, d: &u8, e: &u8, f: &u8, g: &u8, h: &u8, to: &mut u8) {
    *to = a
        ^ b.rotate_left(1)
        ^ c.rotate_left(2)
        ^ d.rotate_left(3)
        ^ e.rotate_left(4)
        ^ f.rotate_left(5)
        ^ g.rotate_left(6)
        ^ !h;
}

/// A buffer, and what it must hold.
struct Pair {
    buffer: Buffer<u8>,
    bytes: Vec<u8>,
    /// Whether reading it must give a fault. Its bytes then mean nothing.
    faulted: bool,
}

struct Model<'a> {
    device: &'a Device,
    /// Where copies from another device come from.
    other: &'a Device,
    state: u64,
    pairs: Vec<Pair>,
}

/// The numbers in some bytes.
fn numbers<T, const N: usize>(bytes: &[u8], number: fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(number).collect()
}

impl Model<'_> {
    fn below(&mut self, end: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % end
    }

    fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.below(256) as u8).collect()
    }

    /// A range of this length within a buffer, with ends at multiples of `step`.
    fn place(&mut self, len: usize, within: usize, step: usize) -> Range<usize> {
        let start = self.below(within - len + 1) / step * step;
        start..start + len / step * step
    }

    fn new_pair(&mut self) -> Outcome<Pair> {
        let most = [9, 300, 5000, 14_000][self.below(4)];
        let len = self.below(most);
        let bytes = if self.below(3) == 0 { vec![0; len] } else { self.bytes(len) };
        let buffer = if bytes.iter().all(|byte| *byte == 0) {
            self.device.zeros(len)?
        } else {
            self.device.upload(&bytes)?
        };
        Ok(Pair { buffer, bytes, faulted: false })
    }

    /// Does one thing with two of the buffers.
    fn step(&mut self, from: &Pair, to: &mut Pair) -> Outcome {
        let device = self.device;
        let most = from.bytes.len().min(to.bytes.len());
        let len = if self.below(3) == 0 { most } else { self.below(most + 1) };
        let operation = self.below(20);
        let step = match operation {
            0 => 4,
            1 | 2 => 2,
            3 => 3,
            _ => 1,
        };
        let source = self.place(len, from.bytes.len(), step);
        let target = self.place(len, to.bytes.len(), step);
        let len = target.len();
        let whole = target.len() == to.bytes.len();
        let fresh = self.bytes(target.len().max(4));
        let input = from.buffer.slice(source.clone())?;
        let mut output = to.buffer.slice_mut(target.clone())?;
        let known = &from.bytes[source];
        let expected = &mut to.bytes[target];

        // What came of it; whether the new bytes are a fault's; and whether they owe nothing to the old ones.
        let (result, faulted, replaced) = match operation {
            0 => {
                let pairs =
                    numbers(known, u32::from_le_bytes).into_iter().zip(numbers(expected, u32::from_le_bytes));
                expected.copy_from_slice(&Vec::from_iter(
                    pairs.flat_map(|(from, to)| to.wrapping_mul(77).wrapping_add(from).to_le_bytes()),
                ));
                (
                    blend::launch(device, 77u32, &input.cast()?, &mut output.cast()?),
                    from.faulted || to.faulted,
                    false,
                )
            }
            1 => {
                let pairs = numbers(&fresh, i16::from_le_bytes)
                    .into_iter()
                    .zip(numbers(expected, i16::from_le_bytes));
                expected.copy_from_slice(&Vec::from_iter(
                    pairs.flat_map(|(from, to)| to.wrapping_mul(-3).wrapping_add(from).to_le_bytes()),
                ));
                (
                    blend::launch(
                        device,
                        -3,
                        &numbers(&fresh[..len], i16::from_le_bytes),
                        &mut output.cast()?,
                    ),
                    to.faulted,
                    false,
                )
            }
            2 => {
                expected.as_chunks_mut().0.fill([fresh[0], fresh[1]]);
                (output.cast()?.fill(u16::from_le_bytes([fresh[0], fresh[1]])), false, true)
            }
            3 => {
                expected.as_chunks_mut().0.fill([fresh[0], 0, fresh[2]]);
                (output.cast()?.fill([fresh[0], 0, fresh[2]]), false, true)
            }
            4 => {
                expected.fill(fresh[0] & 1);
                (output.fill(fresh[0] & 1), false, true)
            }
            5 => {
                expected.copy_from_slice(&fresh[..len]);
                (output.copy_from(&fresh[..len]), false, true)
            }
            6 => {
                expected.copy_from_slice(known);
                (output.copy_from(&input), from.faulted, true)
            }
            7 => {
                expected.copy_from_slice(known);
                let mut abroad = self.other.zeros(len)?;
                (abroad.copy_from(&input).and(output.copy_from(&abroad)), from.faulted, true)
            }
            8 | 9 => {
                let (front, back) = expected.split_at_mut(len / 2);
                let (mut first, second) = output.split_at_mut(len / 2)?;
                let second = second.slice(len % 2..)?;
                let by = if operation == 8 { 0 } else { 5 };
                front.iter_mut().zip(&back[len % 2..]).for_each(|(to, from)| blend(by, from, to));
                (
                    if by == 0 {
                        first.copy_from(&second)
                    } else {
                        blend::launch(device, by, &second, &mut first)
                    },
                    to.faulted,
                    false,
                )
            }
            10 | 11 => {
                let by = fresh[0] % 6;
                expected.iter_mut().zip(known).for_each(|(to, from)| divide(by.max(1), from, to));
                (divide::launch(device, by, &input, &mut output), from.faulted || by == 0, true)
            }
            12 | 13 if len >= 4 => {
                // The limited devices have bindings for no more of the two.
                let count = len.min(3000);
                let table = known.as_chunks().0;
                (0..count).for_each(|i| pick(Thread::new(i, count), 101, table, expected));
                let table = input.slice(..len / 4 * 4)?.cast()?;
                let mut output = output.slice_mut(..count)?;
                (pick::over(count).launch(device, 101, &table, &mut output), from.faulted, false)
            }
            14 => {
                let x = &input;
                let y = &fresh[..len];
                expected
                    .iter_mut()
                    .zip(known.iter().zip(y))
                    .for_each(|(to, (x, y))| total(x, y, x, x, y, x, x, x, to));
                (total::launch(device, x, y, x, x, y, x, x, x, &mut output), from.faulted, true)
            }
            15 => {
                let mut host = fresh[..len].to_vec();
                match divide::launch(device, 1, &input, &mut host) {
                    Ok(()) => assert!((len == 0 || !from.faulted) && host == known),
                    Err(error) => {
                        assert!(from.faulted && matches!(error, Error::Fault { .. }) && host == fresh[..len])
                    }
                }
                return Ok(());
            }
            16 | 17 => {
                Pair::compare(input.to_vec(), known, from.faulted);
                return Ok(());
            }
            _ => return self.manage(to),
        };
        match result {
            Err(Error::Fault { .. }) if faulted || (len == 0 && from.faulted) => {}
            other => other?,
        }
        if len > 0 {
            to.faulted = faulted || (to.faulted && !(whole && replaced));
        } else if whole {
            to.buffer.clear_fault();
        }
        Ok(())
    }

    /// Replaces, clones or mends a buffer, or waits for the device.
    fn manage(&mut self, pair: &mut Pair) -> Outcome {
        match self.below(4) {
            0 => *pair = self.new_pair()?,
            1 if !pair.faulted => pair.buffer = pair.buffer.try_clone()?,
            2 => assert!(matches!(self.device.sync(), Ok(()) | Err(Error::Fault { .. }))),
            _ if pair.faulted => {
                pair.buffer.clear_fault();
                (pair.bytes, pair.faulted) = (pair.buffer.to_vec()?, false);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Pair {
    #[track_caller]
    fn compare(read: striate::Result<Vec<u8>>, expected: &[u8], faulted: bool) {
        match read {
            Ok(found) => {
                assert!(!faulted && found == expected, "faulted: {faulted}\n{found:?}\n{expected:?}")
            }
            Err(error) => assert!(faulted && matches!(error, Error::Fault { .. }), "{error}"),
        }
    }
}

fn run(device: &Device, other: &Device, seed: u64) -> Outcome {
    println!("seed {seed}");
    let mut model = Model { device, other, state: seed, pairs: Vec::new() };
    model.pairs = (0..6).map(|_| model.new_pair()).collect::<Outcome<_>>()?;
    for _ in 0..400 {
        let first = model.below(6);
        let second = model.below(5);
        let from = model.pairs.swap_remove(first);
        let mut to = model.pairs.swap_remove(second);
        model.step(&from, &mut to)?;
        model.pairs.extend([from, to]);
    }
    model.pairs.iter().for_each(|pair| Pair::compare(pair.buffer.to_vec(), &pair.bytes, pair.faulted));
    Ok(())
}

/// `STRIATE_MODEL_SEEDS` asks for more than this.
fn seeds() -> u64 {
    std::env::var("STRIATE_MODEL_SEEDS")
        .map_or(8, |count| count.parse().expect("STRIATE_MODEL_SEEDS is a number"))
}

#[test]
fn operations_take_effect_in_order() {
    let others = devices();
    under_all_limits(&[], |device| {
        (0..seeds()).try_for_each(|seed| run(device, &others[seed as usize % others.len()], seed))
    });
}

#[test]
fn threads_keep_their_own_order_on_a_shared_device() {
    let others = &devices();
    under_all_limits(&[], |device| {
        std::thread::scope(|scope| {
            for thread in 0..8 {
                let seeds = (thread..seeds()).step_by(8).map(|seed| seed + 1_000_000);
                scope.spawn(move || {
                    seeds.for_each(|seed| run(device, &others[seed as usize % others.len()], seed).unwrap())
                });
            }
        });
        Ok(())
    });
}
