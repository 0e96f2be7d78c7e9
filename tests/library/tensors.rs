//! Views, copies and reductions of tensors, against plain loops.

use crate::{alike, refused};
use striate::{Error, prelude::*};
use striate_kernels::tensor::{Segments, Tensor};
use striate_tests::*;

/// Whole numbers from -8 to 7, whose sums and products are exact.
pub fn small<T: Number>(device: &Device, shape: &[usize], seed: u64) -> striate::Result<Tensor<T>> {
    let entries = random(shape.iter().product(), seed).into_iter().map(|x| T::cast_from(x as i32 >> 28));
    Tensor::from_slice(device, shape, &Vec::from_iter(entries))
}

/// Each index into a shape, in order.
pub fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    let longer = |all: Vec<Vec<usize>>, &side: &usize| {
        all.iter().flat_map(|index| (0..side).map(move |i| [index, &[i][..]].concat())).collect()
    };
    shape.iter().fold(vec![Vec::new()], longer)
}

/// The entry at an index, where an axis of length 1 is broadcast.
pub fn entry<T: Copy>(entries: &[T], shape: &[usize], index: &[usize]) -> T {
    entries[shape.iter().zip(index).fold(0, |place, (side, i)| place * side + i % side)]
}

#[test]
fn views_share_memory_and_copies_put_them_in_order() {
    on_devices_and_checked(&[], |device| {
        let shape = [2, 1, 35, 18];
        let x = small::<f32>(device, &shape, 1)?;
        let entries = x.to_vec()?;
        let check = |view: Tensor<f32>, source: &dyn Fn(&[usize]) -> [usize; 4]| -> Outcome {
            let expected =
                Vec::from_iter(indices(view.shape()).iter().map(|i| entry(&entries, &shape, &source(i))));
            assert_eq!(view.to_vec()?, expected, "{view:?}");
            assert_eq!(view.reshape(&[expected.len()])?.to_vec()?, expected);
            Ok(())
        };
        check(x.transpose()?, &|i| [i[0], 0, i[3], i[2]])?;
        check(x.permute(&[3, 1, 2, 0])?, &|i| [i[3], 0, i[2], i[0]])?;
        check(x.slice(2, 30..)?.slice(3, 1..=3)?, &|i| [i[0], 0, i[2] + 30, i[3] + 1])?;
        check(x.slice(3, 18..)?, &|_| unreachable!())?;
        check(x.at(3, 5)?.at(0, 1)?, &|i| [1, 0, i[1], 5])?;
        check(x.slice(3, 2..3)?.broadcast(&[2, 3, 35, 2])?, &|i| [i[0], 0, i[2], 2])?;
        let split = x.slice(3, ..6)?.reshape(&[10, 7, 2, 3])?;
        assert_eq!(split.strides(), [126, 18, 3, 1]);
        check(split, &|i| [i[0] / 5, 0, i[0] % 5 * 7 + i[1], 3 * i[2] + i[3]])?;
        assert_eq!(x.at(0, 1)?.view()?.to_vec()?, entries[630..]);
        Ok(())
    });
}

#[test]
fn functions_of_entries_broadcast() {
    on_devices_and_checked(&[], |device| {
        let of = |shape: &[usize], entries: &[f32]| Tensor::from_slice(device, shape, entries);
        let column = of(&[2, 1], &[10.0, 20.0])?;
        let row = of(&[3], &[1.0, 2.0, 3.5])?;
        let sums = column.plus(&row)?;
        assert_eq!((sums.shape(), sums.to_vec()?), (&[2, 3][..], vec![11.0, 12.0, 13.5, 21.0, 22.0, 23.5]));
        assert_eq!(sums.transpose()?.cast::<i32>()?.to_vec()?, [11, 21, 12, 22, 13, 23]);
        assert_eq!(sums.at(1, 2)?.map(op!(|x: f32| -x))?.to_vec()?, [-13.5, -23.5]);
        assert_eq!(
            sums.transpose()?.plus(&of(&[], &[1.0])?)?.to_vec()?,
            [12.0, 22.0, 13.0, 23.0, 14.5, 24.5]
        );
        assert_eq!(column.plus(&of(&[0], &[])?)?.shape(), [2, 0]);
        let picked = sums.select_rows(&Tensor::from_slice(device, &[1, 3], &[1, 1, 0])?)?;
        assert_eq!((picked.shape(), picked.at(2, 0)?.to_vec()?), (&[1, 3, 3][..], vec![21.0, 21.0, 11.0]));
        let past_the_end = sums.select_rows(&Tensor::from_slice(device, &[1], &[2])?);
        refused(past_the_end.and_then(|rows| rows.to_vec()), &["no row 2 among 2"]);
        Ok(())
    });
}

#[test]
fn each_axis_can_be_reduced() {
    on_devices_and_checked(&[], |device| {
        let whole = small::<f32>(device, &[2, 37, 70], 1)?;
        for x in
            [whole.slice(1, ..3)?, whole.slice(2, 3..8)?.transpose()?, whole.slice(1, ..0)?, whole.at(2, 1)?]
        {
            let entries = x.to_vec()?;
            for axis in 0..x.shape().len() {
                let mut shape = x.shape().to_vec();
                let len = x.shape()[axis];
                shape.remove(axis);
                let along = |index: &Vec<usize>| {
                    Vec::from_iter((0..len).map(|i| {
                        entry(&entries, x.shape(), &[&index[..axis], &[i], &index[axis..]].concat())
                    }))
                };
                let lines = Vec::from_iter(indices(&shape).iter().map(along));
                let folded = |first, f: fn(f32, f32) -> f32| {
                    Vec::from_iter(lines.iter().map(|line| line.iter().copied().fold(first, f)))
                };
                assert_eq!(x.sum(axis)?.shape(), shape);
                assert_eq!(x.sum(axis)?.to_vec()?, folded(0.0, |a, b| a + b));
                assert_eq!(x.max(axis)?.to_vec()?, folded(f32::NEG_INFINITY, f32::max));
            }
        }
        let x = Tensor::from_slice(device, &[2, 2], &[1.0f32, 2.0, -3.0, 8.0])?;
        assert_eq!((x.mean(0)?.to_vec()?, x.min(1)?.to_vec()?), (vec![-1.0, 5.0], vec![1.0, -3.0]));
        let means = x.segment_means(&Segments::new(device, &[0, 2, 0])?)?;
        assert_eq!(means.to_vec()?, [0.0, 0.0, -1.0, 5.0, 0.0, 0.0]);
        Ok(())
    });
}

#[test]
fn top_k_is_the_start_of_a_stable_sort() {
    on_devices_and_checked(&[], |device| {
        // Only rows this long have several parts on the CPU.
        let longest = if device.kind() == striate::DeviceKind::Cpu { 140_000 } else { 2100 };
        for [rows, len, k] in
            [[3, 1, 1], [2, 9, 9], [3, 200, 7], [2, longest, 3], [1, 300, 40], [2, 5, 0], [0, 5, 2]]
        {
            let number = |x: u32| {
                if x.is_multiple_of(997) { f32::NAN } else { (x % (len as u32 / 2 + 1)) as f32 - 9.0 }
            };
            let entries = Vec::from_iter(random(rows * (len + 1), 7).into_iter().map(number));
            let (values, indices) =
                Tensor::from_slice(device, &[rows, len + 1], &entries)?.slice(1, 1..)?.top_k(k)?;
            assert_eq!([values.shape(), indices.shape()], [[rows, k]; 2]);
            let mut best = Vec::new();
            let mut places = Vec::new();
            for row in entries.chunks(len + 1).map(|row| &row[1..]) {
                let mut order = Vec::from_iter(0..len as u32);
                order.sort_by(|&i, &j| row[j as usize].total_cmp(&row[i as usize]));
                best.extend(order[..k].iter().map(|&i| row[i as usize]));
                places.extend_from_slice(&order[..k]);
            }
            assert!(alike(&values.to_vec()?, &best), "{rows} x {len}");
            assert_eq!(indices.to_vec()?, places);
        }
        Ok(())
    });
}

#[test]
fn bad_shapes_and_axes_are_refused() {
    on_every_device(|device| {
        let x = Tensor::filled(device, &[2, 3], 1.0f32)?;
        refused(Tensor::from_slice(device, &[2, 3], &[1.0f32]), &["[2, 3] has 6 entries", "1 were given"]);
        refused(x.broadcast(&[1, 1, 1, 2, 3]), &["at most 4 axes"]);
        for shape in [[usize::MAX, 2, 3], [1 << 30, 2, 3], [0, 1 << 20, 1 << 20]] {
            assert!(matches!(refused(x.broadcast(&shape), &["too large"]), Error::TooLarge { .. }));
        }
        refused(x.broadcast(&[4, 3]), &["[2, 3] cannot be broadcast to [4, 3]"]);
        refused(x.reshape(&[5]), &["cannot be reshaped to [5]"]);
        assert!(matches!(refused(x.slice(1, 2..4), &["2..4", "axis 1"]), Error::OutOfRange { .. }));
        refused(x.slice(0, ..=usize::MAX), &["axis 0"]);
        refused(x.at(0, 2), &["index 2", "axis 0"]);
        refused(x.sum(2), &["`sum`", "no axis 2"]);
        refused(x.permute(&[0, 0]), &["each axis"]);
        refused(x.at(0, 0)?.transpose(), &["two axes"]);
        refused(x.view(), &["strides [0, 0]", "`contiguous`"]);
        refused(x.plus(&x.transpose()?), &["[2, 3] and [3, 2]"]);
        refused(x.top_k(4), &["4 entries from rows of 3"]);
        refused(x.segment_means(&Segments::new(device, &[1, 2])?), &["3 rows in all", "[2, 3]"]);
        refused(Segments::new(device, &[1 << 31, 1 << 31]), &["4294967295 rows"]);
        if *device != checked() {
            refused(x.plus(&Tensor::filled(&checked(), &[], 1.0)?), &["`zip`", "checked"]);
        }
        Ok(())
    });
}

#[test]
fn a_kernel_takes_a_tensor_where_it_lies() {
    #[kernel(scalar)]
    fn corners(x: NdView<i32, 2>, out: &mut [i32; 2]) {
        *out = [x[[0, 1]], x[[2, 0]]];
    }
    on_every_device(|device| {
        let x =
            Tensor::from_slice(device, &[3, 3], &[1, 2, 3, 4, 5, 6, 7, 8, 9])?.slice(0, 1..)?.transpose()?;
        let mut found = [[0; 2]];
        corners::launch(device, x.nd_view()?, &mut found)?;
        assert_eq!(found, [[7, 6]]);
        assert!(matches!(x.nd_view::<3>(), Err(Error::LengthMismatch { .. })));
        Ok(())
    });
}
