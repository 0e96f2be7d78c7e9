//! Buffers that a GPU moves in vectors, at every start and length that cuts one. Nothing beside a view may change.

use striate::half::f16;
use striate::prelude::*;
use striate_tests::*;

/// Enough for a launch at an odd start to get code of its own.
const LONG: usize = (1 << 16) + 1;

#[kernel(scalar)]
fn mixed(t: Thread, small: &i8, half: &f16, sum: &mut f32, byte: &mut u8, short: &mut i16) {
    *sum += *small as f32 + half.to_f32();
    *byte = t.index() as u8;
    *short = short.wrapping_sub(*small as i16);
}

#[test]
fn each_item_gets_its_own_elements_of_a_view() {
    let whole = LONG + 1030;
    let words = random(whole, 1);
    let small = Vec::from_iter(words.iter().map(|&x| x as i8));
    let half = Vec::from_iter(words.iter().map(|&x| f16::from_f32((x >> 24) as f32)));
    on_every_device(|device| {
        let on_small = device.upload(&small)?;
        let on_half = device.upload(&half)?;
        // The last has its inputs and outputs at different starts.
        for (from, to, len) in
            [(0, 0, 1), (0, 0, 2051), (16, 32, 1024), (1, 1, LONG), (7, 3, LONG + 1020), (2, 1, LONG)]
        {
            let mut sums = vec![0.5; whole];
            let mut bytes = vec![7; whole];
            let mut shorts = vec![-3i16; whole];
            let mut outputs = (device.upload(&sums)?, device.upload(&bytes)?, device.upload(&shorts)?);
            mixed::launch(
                device,
                &on_small.slice(from..from + len)?,
                &on_half.slice(from..from + len)?,
                &mut outputs.0.slice_mut(to..to + len)?,
                &mut outputs.1.slice_mut(to..to + len)?,
                &mut outputs.2.slice_mut(to..to + len)?,
            )?;
            for i in 0..len {
                sums[to + i] += f32::from(small[from + i]) + half[from + i].to_f32();
                bytes[to + i] = i as u8;
                shorts[to + i] -= i16::from(small[from + i]);
            }
            let found = (outputs.0.to_vec()?, outputs.1.to_vec()?, outputs.2.to_vec()?);
            assert!(found == (sums, bytes, shorts), "{len} items from {from} to {to}");
        }
        Ok(())
    });
}

#[kernel(scalar)]
fn keep_odd(t: Thread, x: &[u32], out: &mut [u16]) {
    if let Some(place) = out.get_mut(t.index())
        && x[t.index()] % 2 == 1
    {
        *place = x[t.index()] as u16;
    }
}

#[test]
fn slices_that_follow_the_items_may_be_shorter_than_the_launch() {
    let words = random(LONG + 8, 2);
    on_every_device(|device| {
        let x = device.upload(&words)?;
        for (start, len, count) in
            [(0, 3000, 3000), (0, 1027, 3000), (0, 0, 2000), (0, 3000, 1026), (2, LONG - 2000, LONG)]
        {
            let mut expected = vec![9; words.len()];
            let mut out = device.upload(&expected)?;
            keep_odd::over(count).launch(
                device,
                &x.slice(start..)?,
                &mut out.slice_mut(start..start + len)?,
            )?;
            for i in (start..start + len.min(count)).filter(|&i| words[i] % 2 == 1) {
                expected[i] = words[i] as u16;
            }
            assert!(out.to_vec()? == expected, "{len} of {count} from {start}");
        }
        let mut out = device.zeros(2048)?;
        let launch = keep_odd::over(2048).launch(device, &x.slice(..2047)?, &mut out);
        assert!(fault(launch.and_then(|()| out.to_vec())).contains("2047"));
        Ok(())
    });
}

#[test]
fn two_outputs_may_meet_within_a_vector() {
    #[kernel(scalar)]
    fn both(front: &mut u8, back: &mut u8) {
        (*front, *back) = (1, 2);
    }
    on_every_device(|device| {
        let mut bytes = device.zeros(2 * LONG + 6)?;
        let (mut front, mut back) = bytes.split_at_mut(LONG + 3)?;
        both::launch(device, &mut front.slice_mut(1..LONG + 2)?, &mut back.slice_mut(1..LONG + 2)?)?;
        let half = |value| std::iter::once(0).chain(std::iter::repeat_n(value, LONG + 1)).chain([0]);
        assert!(bytes.to_vec()? == Vec::from_iter(half(1).chain(half(2))));
        Ok(())
    });
}

#[kernel(scalar)]
fn fours(t: Thread, x: &[u32], points: &[[f32; 8]], out: &mut [f32; 4]) {
    let first = 4 * t.index() as u32;
    let point = points[t.index() / 2];
    *out = std::array::from_fn(|i| x[(first + i as u32) as usize] as f32 + point[7 - i] * point[i]);
}

#[test]
fn neighbouring_reads_of_a_slice_are_each_checked() {
    let x = Vec::from_iter(0..404u32);
    let points = Vec::from_iter((0..50).map(|i| std::array::from_fn::<f32, 8, _>(|k| (i + k) as f32)));
    on_every_device(|device| {
        let on_x = device.upload(&x)?;
        let on_points = device.upload(&points)?;
        let mut out = device.zeros(100)?;
        for start in [0, 1, 4] {
            fours::launch(device, &on_x.slice(start..)?, &on_points, &mut out)?;
            let entry =
                |t: usize, i: usize| (start + 4 * t + i) as f32 + points[t / 2][7 - i] * points[t / 2][i];
            assert_eq!(out.to_vec()?, Vec::from_iter((0..100).map(|t| std::array::from_fn(|i| entry(t, i)))));
        }
        let launch = fours::launch(device, &on_x.slice(..398)?, &on_points, &mut out);
        assert!(fault(launch.and_then(|()| out.to_vec())).contains("index 398"));
        Ok(())
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn ptx_moves_slices_in_vectors() -> Outcome {
    let [own, neighbours] = [keep_odd::kernel().ptx("sm_90")?, fours::kernel().ptx("sm_90")?];
    assert!(own.contains("ld.global.nc.v4.u32") && own.contains("st.global.v4.u16"), "{own}");
    assert!(neighbours.matches("ld.global.nc.v4.b32").count() >= 3, "{neighbours}");
    Ok(())
}
