//! Views of one to four dimensions.

use ndarray::{Array2, Axis, Slice};
use striate::prelude::*;
use striate::{Error, OutOfView};
use striate_tests::*;

#[kernel]
fn copy<T: Element>(t: Thread, from: NdView<T, 2>, mut to: NdViewMut<T, 2>) {
    to[[t.y(), t.x()]] = from[[t.y(), t.x()]];
}

fn entries<T: Element>(view: NdView<T, 2>) -> Vec<T> {
    let [rows, columns] = view.shape();
    Vec::from_iter((0..rows * columns).map(|i| view[[i / columns, i % columns]]))
}

#[test]
fn the_hosts_views_have_the_entries_that_their_methods_say() -> Outcome {
    let numbers = Vec::from_iter(0..12u32);
    let matrix = NdView::new(&numbers, [3, 4])?;
    assert_eq!(entries(matrix.slice(1, 1..3)?.transposed()), [1, 5, 9, 2, 6, 10]);
    assert_eq!(entries(matrix.reversed(0)?.step_by(1, 3)?), [8, 11, 4, 7, 0, 3]);
    assert_eq!(entries(NdView::with_strides(&numbers, 5, [2, 2], [0, -5])?), [5, 0, 5, 0]);
    assert_eq!(Vec::from_iter(matrix.at(2).iter().copied()), [8, 9, 10, 11]);
    assert_eq!(matrix.get([0, 4]), None);

    assert_eq!(matrix.slice(1, 2..5).err(), Some(OutOfView::Range { axis: 1, start: 2, end: 5, len: 4 }));
    assert_eq!(matrix.reversed(2).err(), Some(OutOfView::Axis { axis: 2, dimensions: 2 }));
    assert_eq!(matrix.step_by(0, 0).err(), Some(OutOfView::Step { axis: 0 }));
    assert!(matches!(NdView::new(&numbers, [usize::MAX, 2]), Err(Error::LengthMismatch { .. })));
    assert!(matches!(NdView::rows(&numbers, 0), Err(Error::LengthMismatch { .. })));
    assert!(matches!(NdView::with_strides(&numbers, 4, [2], [-5]), Err(Error::OutOfRange { .. })));
    Ok(())
}

#[test]
fn a_launch_sees_a_view_as_the_host_does() {
    fn shaped(view: NdView<u32, 2>, how: usize) -> Result<NdView<u32, 2>, OutOfView> {
        match how {
            0 => Ok(view),
            1 => Ok(view.transposed()),
            2 => view.slice(0, 3..)?.slice(1, 5..=60),
            3 => view.reversed(0)?.step_by(0, 4),
            4 => view.reversed(1)?.step_by(1, 2),
            5 => view.transposed().slice(1, 9..10),
            _ => view.slice(1, 70..),
        }
    }
    let numbers = random(37 * 70, 1);
    under_all_limits(&[], |device| {
        // That fits one binding of the limited devices.
        let buffer = device.upload(&numbers)?;
        for how in 0..7 {
            let expected = entries(shaped(NdView::rows(&numbers, 70)?, how)?);
            let view = shaped(NdView::rows(&buffer, 70)?, how)?;
            let [rows, columns] = view.shape();
            let mut found = vec![0; expected.len()];
            copy::over([columns, rows]).launch(device, view, NdViewMut::new(&mut found, [rows, columns])?)?;
            assert_eq!(found, expected, "{how}");
        }
        Ok(())
    });
}

#[test]
fn a_launch_leaves_what_is_outside_a_view() {
    on_devices_and_checked(&[], |device| {
        let from = [(1u8, 1u32), (2, 2), (3, 3), (4, 4)];
        let mut to = [(9, 9); 9];
        let corners = NdViewMut::new(&mut to, [3, 3])?.step_by(0, 2)?.step_by(1, 2)?.transposed();
        copy::over([2, 2]).launch(device, NdView::new(&from, [2, 2])?, corners)?;
        assert_eq!(to.map(|(_, word)| word), [1, 9, 3, 9, 9, 9, 2, 9, 4]);
        Ok(())
    });
}

#[kernel]
struct Scene<'a> {
    volume: NdView<'a, u32, 4>,
    bias: u32,
}

#[kernel]
fn trace(square: NdView<u32, 2>) -> u32 {
    let [rows, columns] = square.shape();
    (0..rows.min(columns)).fold(0, |sum, i| sum ^ square[[i, i]])
}

#[kernel]
fn part(volume: NdView<u32, 3>, i: usize) -> Result<NdView<u32, 3>, OutOfView> {
    volume.swap_axes(0, i % 4)?.slice(1, i % 5..)?.reversed(2)?.step_by(1, i % 7)
}

#[kernel]
fn explore(i: &u32, scene: &Scene, out: &mut NdViewMut<u32, 2>) {
    let i = *i as usize;
    let volume = scene.volume.at(i % 2);
    let mut own = out.view_mut().at(i);
    own[[0]] = part(volume, i).map_or(scene.bias, |part| trace(part.at(1).transposed()));
    own[[1]] = volume.at(i % 3).at(1).iter().rev().fold(0, |sum, entry| sum.rotate_left(3) ^ entry);
    if let Some(last) = own.get_mut([2 + i % 2]) {
        *last = volume.get([i % 4, i % 5, i % 6]).copied().unwrap_or(7);
    }
}

#[test]
fn a_kernel_makes_views_of_views() -> Outcome {
    let numbers = random(2 * 3 * 4 * 5, 2);
    let items = Vec::from_iter(0..420);
    let scene = Scene { volume: NdView::new(&numbers, [2, 3, 4, 5])?, bias: 11 };
    let mut expected = vec![1; 3 * items.len()];
    let mut out = NdViewMut::rows(&mut expected, 3)?;
    items.iter().for_each(|i| explore(i, &scene, &mut out));
    on_devices_and_checked(&[], |device| {
        let mut found = vec![1; expected.len()];
        explore::launch(device, &items, &scene, &mut NdViewMut::rows(&mut found, 3)?)?;
        assert_eq!(found, expected);
        Ok(())
    });
    Ok(())
}

#[test]
fn a_fault_names_the_axis() {
    on_devices_and_checked(&[], |device| {
        let from = [0u32; 6];
        let mut to = [0; 16];
        for (extent, message) in [
            ([4, 2], "index 3 is out of bounds for axis 1, which has length 3"),
            ([3, 3], "index 2 is out of bounds for axis 0, which has length 2"),
        ] {
            let launch =
                copy::over(extent).launch(device, NdView::rows(&from, 3)?, NdViewMut::rows(&mut to, 4)?);
            let found = fault(launch);
            assert!(found.contains(message) && found.contains("nd_views.rs"), "{found}");
        }
        Ok(())
    });
}

#[test]
fn an_ndarray_is_viewed_where_it_lies() {
    let matrix = Array2::from_shape_fn((3, 40), |(i, j)| (100 * i + j) as u32);
    let turned = matrix.slice_axis(Axis(0), Slice::new(0, None, -1)).reversed_axes();
    assert!(NdView::<u32, 2>::try_from(matrix.slice_axis(Axis(1), (1..).into())).is_err());
    assert!(NdView::<u32, 3>::try_from(matrix.view()).is_err());
    on_devices_and_checked(&[], |device| {
        let mut found = Array2::<u32>::zeros((40, 3));
        copy::over([3, 40]).launch(device, turned.try_into()?, found.view_mut().try_into()?)?;
        assert_eq!(found, turned);
        Ok(())
    });
}
