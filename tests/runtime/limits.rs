//! Launches past a device's limits: they run where that can be done, and name the limit where it cannot.

use striate::{Error, prelude::*};
use striate_tests::*;

#[kernel]
fn gather<T: Element>(table: &[T], index: &u32, out: &mut T) {
    *out = table[*index as usize];
}

#[kernel]
fn scatter<T: Element>(value: &T, index: &u32, table: &mut [T]) {
    table[*index as usize] = *value;
}

#[kernel]
fn position(t: Thread, out: &mut [u32; 3]) {
    *out = [t.index() as u32, (t.x() + 100 * t.y() + 10_000 * t.z()) as u32, t.count() as u32];
}

/// The bytes in a binding of the most common wgpu adapters.
const BINDING: usize = 128 << 20;

#[test]
fn a_split_launch_numbers_its_items_throughout() {
    under_all_limits(&[], |device| {
        let extent = [37, 29, 11];
        let mut on_host = vec![[0; 3]; 37 * 29 * 11];
        let mut resident = device.zeros(on_host.len())?;
        let mut expected = on_host.clone();
        expected.iter_mut().enumerate().for_each(|(i, out)| position(Thread::new(i, extent), out));
        position::over(extent).launch(device, &mut resident)?;
        position::over(extent).launch(device, &mut on_host)?;
        assert!(resident.to_vec()? == expected && on_host == expected);
        Ok(())
    });
}

#[test]
fn a_fault_late_in_a_split_launch_names_its_item() {
    under_all_limits(&[], |device| {
        let mut indices = vec![1; 20_000];
        indices[17_321] = 3;
        let table = device.upload(&[1, 2, 3])?;
        let indices = device.upload(&indices)?;
        let mut out = device.zeros(20_000)?;
        let message = fault(gather::launch(device, &table, &indices, &mut out).and_then(|()| out.to_vec()));
        assert!(
            message.ends_with("index 3 is out of bounds for `table` (length 3), in item 17321"),
            "{message}"
        );
        Ok(())
    });
}

/// Gathers from, and scatters to, a table that starts one element into its buffer.
fn both_ways<T: Element + PartialEq>(
    device: &Device,
    len: usize,
    stride: usize,
    element: impl Fn(usize) -> T,
) -> Outcome {
    let table = Vec::from_iter((0..=len).map(element));
    let indices = Vec::from_iter((0..len as u32).rev().step_by(stride));
    let buffer = device.upload(&table)?;
    let mut out = device.zeros(indices.len())?;
    gather::launch(device, &buffer.slice(1..)?, &indices, &mut out)?;
    assert!(out.to_vec()?.iter().eq(indices.iter().map(|&index| &table[index as usize + 1])));
    let mut rebuilt = device.zeros(len + 1)?;
    let mut expected = rebuilt.to_vec()?;
    scatter::launch(device, &out, &indices, &mut rebuilt.slice_mut(1..)?)?;
    indices.iter().for_each(|&index| expected[index as usize + 1] = table[index as usize + 1]);
    assert!(rebuilt.to_vec()? == expected);
    Ok(())
}

#[test]
fn a_slice_spans_several_bindings() {
    under_all_limits(&[], |device| {
        both_ways(device, 14_001, 1, |i| (i % 251) as u8)?;
        both_ways(device, 3_500, 1, |i| i as f32)?;
        both_ways(device, 4_000, 1, |i| [i as u8, 7, (i >> 8) as u8])?;
        both_ways(device, 1_100, 1, |i| [i as u32; 3])
    });
    under_all_limits(&["64-bit integers"], |device| both_ways(device, 1_500, 1, |i| (i as i64) << 33));
}

#[test]
fn a_gather_past_the_default_binding_limit() {
    on_every_device(|device| both_ways(device, BINDING / 4 + 1000, 997, |i| i as u32));
}

#[test]
fn more_workgroups_than_one_dimension_holds() {
    #[kernel(block = 32, items = 1)]
    fn number(t: Thread, out: &mut u32) {
        *out = t.index() as u32;
    }
    on_every_device(|device| {
        let mut out = device.zeros(32 * 65_536 + 5)?;
        number::launch(device, &mut out)?;
        assert!(out.to_vec()?.into_iter().eq(0..out.len() as u32));
        Ok(())
    });
}

#[kernel]
#[allow(clippy::too_many_arguments)]
fn many(
    a: &u8,
    b: &i16,
    c: &f32,
    d: &[u32],
    e: &[u8; 3],
    f: &i32,
    g: &[i8],
    h: &u32,
    i: &u32,
    sum: &mut u32,
    low: &mut u8,
    both: &mut [u16; 2],
    last: &mut [i16],
) {
    let index = *i as usize;
    *sum += *a as u32
        + *b as u32
        + *c as u32
        + d[index % d.len()]
        + e[2] as u32
        + *f as u32
        + g[index % g.len()] as u32;
    *low = (*sum ^ *h) as u8;
    *both = [*a as u16, *b as u16];
    last[index] = -*b;
}

#[test]
fn a_kernel_has_more_buffers_than_the_adapter_has_bindings() {
    under_all_limits(&[], |device| {
        for len in [1, 50, 1001] {
            let words = random(len, 3);
            macro_rules! columns {
                ($($name:ident = $make:expr;)*) => { $(let $name = Vec::from_iter(words.iter().map(|word| word % 100).map($make));)* };
            }
            columns!(a = |x| x as u8; b = |x| 3 * x as i16; c = |x| x as f32; e = |x| [1, 2, x as u8]; f = |x| x as i32; h = |x| x << 1;);
            let d = [5u32, 6, 7];
            let g = [1i8, 2, 3, 4, 5];
            let i = Vec::from_iter((0..len as u32).rev());
            let mut sum = vec![9; len];
            let mut low = vec![0; len];
            let mut both = vec![[0; 2]; len];
            let mut last = vec![1; len + 2];
            let mut found = (device.upload(&sum)?, low.clone(), device.upload(&both)?, device.upload(&last)?);
            many::launch(
                device,
                &device.upload(&a)?,
                &device.upload(&b)?,
                &c,
                &device.upload(&d)?,
                &device.upload(&e)?,
                &device.upload(&f)?,
                &g,
                &device.upload(&h)?,
                &device.upload(&i)?,
                &mut found.0,
                &mut found.1,
                &mut found.2,
                &mut found.3.slice_mut(1..)?,
            )?;
            for n in 0..len {
                many(
                    &a[n],
                    &b[n],
                    &c[n],
                    &d,
                    &e[n],
                    &f[n],
                    &g,
                    &h[n],
                    &i[n],
                    &mut sum[n],
                    &mut low[n],
                    &mut both[n],
                    &mut last[1..],
                );
            }
            assert_eq!(
                (found.0.to_vec()?, found.1, found.2.to_vec()?, found.3.to_vec()?),
                (sum, low, both, last)
            );
        }
        Ok(())
    });
}

#[test]
fn what_cannot_be_bound_names_the_limit_and_changes_nothing() -> Outcome {
    for device in limited_devices() {
        let table = device.zeros::<u32>(10_000)?;
        let mut out = device.upload(&[7])?;
        let error = gather::launch(&device, &table, &[0], &mut out).unwrap_err();
        let words =
            ["kernel `gather`", "need 13 bindings", "40000 bytes in `table`", "has 7 bindings of 4096 bytes"];
        assert!(
            matches!(error, Error::TooLarge { .. })
                && words.iter().all(|word| error.to_string().contains(word)),
            "{error}"
        );
        assert_eq!(
            (out.to_vec()?, device.limits().max_bindings, device.limits().max_binding_bytes),
            (vec![7], 7, 4096)
        );
    }
    Ok(())
}

#[test]
fn a_buffer_past_the_limit_names_it() {
    on_every_device(|device| {
        let limit = device.limits().max_buffer_bytes.min(isize::MAX as usize);
        let error = device.zeros::<u8>(limit + 1).unwrap_err();
        let numbers = [limit, limit + 1].map(|number| number.to_string());
        assert!(
            matches!(error, Error::TooLarge { .. }) && numbers.iter().all(|n| error.to_string().contains(n)),
            "{error}"
        );
        Ok(())
    });
}

#[test]
fn a_long_loop_is_right_or_an_error() {
    #[kernel]
    fn stir(turns: u32, state: &mut u32) {
        for turn in 0..turns {
            *state = state.rotate_left(3) ^ turn;
        }
    }
    on_every_device(|device| {
        for turns in [1000, 65_000, 65_534, 65_535, 65_536, 65_537, 200_000] {
            let mut state = device.upload(&[1, 2, 3])?;
            let mut expected = [1, 2, 3];
            expected.iter_mut().for_each(|state| stir(turns, state));
            match stir::launch(device, turns, &mut state).and_then(|()| state.to_vec()) {
                Err(error @ Error::Unsupported { .. })
                    if turns > 65_000 && device.name().contains("llvmpipe") =>
                {
                    assert!(error.to_string().contains("`stir` loops more than 65535 times"), "{error}");
                }
                found => assert_eq!(found?, expected, "after {turns} turns"),
            }
        }
        Ok(())
    });
}
