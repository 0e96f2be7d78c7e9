//! Results and scratch memory are not zeroed first, so nothing may depend on what was there.

use striate::prelude::*;
use striate_kernels::algorithms::*;
use striate_kernels::array::Matrix;
use striate_kernels::nary;
use striate_tests::*;

/// Large enough for the CPU to keep its memory too.
const LEN: usize = 4200;

/// Leaves a device some dropped buffers of `LEN` words, each a NaN or −1.
fn litter(device: &Device) -> Outcome {
    let mut buffers = (0..4).map(|_| device.allocate(LEN)).collect::<Result<Vec<_>, _>>()?;
    Ok(buffers.iter_mut().try_for_each(|buffer| buffer.fill(u32::MAX))?)
}

#[test]
fn algorithms_write_all_that_they_give() {
    on_every_device(|device| {
        let rising = Vec::from_iter(0..LEN as i32);
        let add = op!(|a: i32, b: i32| a + b);
        let mut x = device.upload(&Vec::from_iter(rising.iter().rev().copied()))?;
        litter(device)?;
        sort(device, &mut x)?;
        assert!(x.to_vec()? == rising);
        litter(device)?;
        assert!(select(device, &x, op!(|x: i32| x >= 0))?.to_vec()? == rising);
        litter(device)?;
        let (keys, totals) = reduce_by_key(device, &x, &x, add)?;
        assert!(keys.to_vec()? == rising && totals.to_vec()? == rising);
        litter(device)?;
        assert!(segmented_reduce(device, &x, &[9; LEN + 1], 0, add)?.to_vec()? == [0; LEN]);
        litter(device)?;
        assert!(histogram(device, &x, LEN, -9000..-1)?.to_vec()? == [0; LEN]);
        Ok(())
    });
}

#[test]
fn arrays_have_every_entry_written() {
    on_every_device(|device| {
        let zeros = |rows, columns| Matrix::from_slice(device, rows, columns, &vec![0.0f32; rows * columns]);
        let column = zeros(LEN / 2, 1)?;
        let nothing = zeros(0, 0)?;
        let addends = (0..9).map(|_| zeros(LEN, 1)).collect::<Result<Vec<_>, _>>()?;
        let results: [&dyn Fn() -> striate::Result<Vec<f32>>; 4] = [
            &|| zeros(LEN, 0)?.matmul(&zeros(0, 1)?)?.to_vec(),
            &|| nary::cbind(&[(&column).into(), (&nothing).into(), 0.0.into()])?.to_vec(),
            &|| nary::rbind(&[(&column).into(), (&nothing).into(), (&column).into()])?.to_vec(),
            &|| nary::sum(&Vec::from_iter(addends.iter().map(Into::into)))?.to_vec(),
        ];
        for (place, result) in results.iter().enumerate() {
            litter(device)?;
            assert!(result()? == [0.0; LEN], "result {place}");
        }
        Ok(())
    });
}
