//! Function values that borrow buffers.

use striate::prelude::*;
use striate_tests::*;

#[kernel]
fn compose<T: Element>(first: impl Fn(u32) -> T, table: &[u32], second: impl Fn(T) -> u32, x: &mut u32) {
    *x = second(first(*x)) + table[0];
}

#[kernel]
#[derive(Clone, Copy)]
struct Entry {
    is_set: bool,
    value: u32,
}

fn lookup<T: Element>(all: &Buffer<T>) -> impl Op<(u32,), T> {
    op!(<T: Element> |i: u32| -> T { all[i as usize % all.len()] })
}

#[test]
fn an_op_reads_the_buffers_views_and_host_memory_that_it_names() {
    let table = Vec::from_iter((0..50u32).map(|i| i * i));
    let steps = [3u32, 20, 100, 900];
    let entries = Vec::from_iter((0..7).map(|value| Entry { is_set: value % 3 != 0, value }));
    on_devices_and_checked(&[], |device| {
        let whole = device.upload(&table)?;
        let bias = 2;
        let table = whole.slice(1..)?;
        let mut x = assorted();
        let first = op!(|i: u32| -> u32 { table[i as usize % table.len()] + bias });
        let second = op!(|y: u32| {
            let entries: &[Entry] = &entries;
            let below = steps.partition_point(|&step| y > step);
            entries[below..].iter().filter(|entry| entry.is_set).map(|entry| entry.value).sum::<u32>()
        });
        compose::launch(device, first, &[1000], second, &mut x)?;
        let plain = |i: u32| {
            let below = steps.partition_point(|&step| (i % 49 + 1).pow(2) + 2 > step);
            1000 + (below as u32..7).filter(|value| value % 3 != 0).sum::<u32>()
        };
        assert_eq!(x, Vec::from_iter(assorted().into_iter().map(plain)));

        let entries = device.upload(&entries)?;
        let mut x = assorted();
        compose::launch(
            device,
            lookup(&entries),
            &[0],
            op!(|e: Entry| e.value * 2 + e.is_set as u32),
            &mut x,
        )?;
        assert_eq!(x, Vec::from_iter(assorted().iter().map(|i| i % 7 * 2 + u32::from(i % 7 % 3 != 0))));
        Ok(())
    });
}

#[test]
fn a_borrowed_buffer_is_checked_like_any_other() {
    let same = op!(|y: u32| y);
    on_devices_and_checked(&[], |device| {
        let mut short = device.upload(&[1u32, 2, 3])?;
        let read = op!(|i: u32| -> u32 { short[i as usize] });
        let message = fault(compose::launch(device, read, &[0; 9], same, &mut [0, 5]));
        assert!(message.contains("index 5 is out of bounds for `short`"), "{message}");

        let other = if device.spec() == "checked" { Device::cpu() } else { checked() };
        let refusal = compose::launch(&other, read, &[0], same, &mut [0]).unwrap_err();
        assert!(
            matches!(refusal, striate::Error::WrongDevice { .. }) && refusal.to_string().contains("`short`")
        );

        // What a fault left is not taken for a result.
        let broken = compose::launch(device, op!(|i: u32| 6 / (i - 2)), &[0], same, &mut short);
        let read = op!(|i: u32| -> u32 { short[i as usize] });
        assert!(broken.is_err() && compose::launch(device, read, &[0], same, &mut [0]).is_err());
        Ok(())
    });
}
