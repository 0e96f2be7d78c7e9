//! Several streams on one device, and its clock.

use super::{counting, double, invert};
use cuda_simulator::control::hold;
use std::time::{Duration, Instant};
use striate::prelude::*;
use striate_tests::children::scenario;
use striate_tests::*;

#[test]
fn a_copy_on_a_second_queue_finishes_while_a_launch_has_not() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let copies = device.new_queue()?;
        hold(true);
        let mut x = copies.upload(&[5, 50])?;
        invert::launch(&device, &mut x)?;
        let (back, copying) = counting(|| Ok(copies.upload(&[7u32, 8])?.to_vec()?))?;
        assert_eq!((back, copying.launches), (vec![7, 8], 0));
        let (inverted, reading) = counting(|| Ok(x.to_vec()?))?;
        assert_eq!((inverted, reading.launches), (vec![20, 2], 1));
        Ok(())
    })
}

#[test]
fn a_queue_waits_on_the_gpu_for_the_writes_and_reads_of_another() -> Outcome {
    scenario(&[], || {
        let first = Device::open("cuda")?;
        hold(true);
        let mut x = first.upload(&[1, 2])?;
        let second = first.new_queue()?;
        let (copy, queuing) = counting(|| {
            double::launch(&second, &mut x)?;
            double::launch(&first, &mut x)?;
            let mut copy = second.allocate(2)?;
            copy.copy_from(&x)?;
            x.copy_from(&[9, 9])?;
            Ok(copy)
        })?;
        assert_eq!((x.to_vec()?, copy.to_vec()?, queuing.waits), (vec![9, 9], vec![4, 8], 0));
        Ok(())
    })
}

#[test]
fn pooled_memory_is_not_overwritten_while_another_queue_reads_it() -> Outcome {
    scenario(&[], || {
        let first = Device::open("cuda")?;
        let second = first.new_queue()?;
        hold(true);
        let old = first.upload(&[1u32, 2])?;
        first.sync()?;
        let copy = old.try_clone()?;
        drop(old);
        let (new, reusing) = counting(|| Ok(second.upload(&[3u32, 4])?))?;
        assert_eq!((reusing.allocations, reusing.waits), (0, 0));
        assert_eq!((new.to_vec()?, copy.to_vec()?), (vec![3, 4], vec![1, 2]));
        Ok(())
    })
}

#[test]
fn random_work_on_three_queues_gives_what_one_would() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let queues = [device.new_queue()?, device.new_queue()?, device];
        let mut model = [1u32, 2, 3, 4];
        let mut buffers = model.iter().map(|&n| queues[0].upload(&[n])).collect::<Result<Vec<_>, _>>()?;
        for (step, &choice) in random(2000, 3).iter().enumerate() {
            let pick = |shift: u32, count: usize| (choice >> shift) as u8 as usize % count;
            let queue = &queues[pick(0, 3)];
            let a = pick(8, 4);
            let b = pick(16, 4);
            match pick(24, 8) {
                0 => (buffers[a], model[a]) = (queue.upload(&[choice])?, choice),
                1 => (buffers[a], model[a]) = (queue.zeros(1)?, 0),
                2 | 3 => {
                    let mut copy = queue.allocate(1)?;
                    copy.copy_from(&buffers[b])?;
                    (buffers[a], model[a]) = (copy, model[b]);
                }
                4 => assert_eq!(buffers[a].to_vec()?, [model[a]], "at step {step}"),
                _ => {
                    double::launch(queue, &mut buffers[a])?;
                    model[a] = model[a].wrapping_mul(2);
                }
            }
        }
        Ok(())
    })
}

#[test]
fn a_fault_on_one_queue_is_found_by_a_read_on_another() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        hold(true);
        let mut x = device.upload(&[1, 0])?;
        let other = device.new_queue()?;
        invert::launch(&other, &mut x)?;
        assert!(fault(x.to_vec()).ends_with("division by zero, in item 1"));
        Ok(())
    })
}

#[test]
fn timestamps_measure_the_gpus_work_and_do_not_wait() -> Outcome {
    // The oldest driver has only the first version of the function that compares events.
    scenario(&[("VERSION", "11040")], || {
        let device = Device::open("cuda")?;
        let mut x = device.zeros(100_000)?;
        let other = device.new_queue()?;
        hold(true);
        let clock = Instant::now();
        let ([start, after_one, end], stamping) = counting(|| {
            let start = device.timestamp()?;
            double::launch(&device, &mut x)?;
            let after_one = device.timestamp()?;
            double::launch(&other, &mut x)?;
            Ok([start, after_one, other.timestamp()?])
        })?;
        assert_eq!((stamping.waits, stamping.launches), (0, 0));
        let one = after_one.since(&start)?;
        let both = end.since(&start)?;
        assert!(Duration::ZERO < one && one < both && both < clock.elapsed(), "{one:?} {both:?}");
        assert_eq!(start.since(&end)?, Duration::ZERO);
        Ok(())
    })
}
