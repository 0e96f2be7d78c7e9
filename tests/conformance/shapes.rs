//! Launches in one, two and three dimensions, and tiles of every shape.

use striate::{Error, prelude::*};
use striate_kernels::grid::laplacian;
use striate_tests::*;

#[test]
fn every_item_knows_its_position() {
    #[kernel]
    fn position(t: Thread, place: &mut u32, extent: &mut u32) {
        *place = (t.x() + 1000 * t.y() + 1_000_000 * t.z()) as u32;
        *extent = (t.index() + t.count() + 3 * t.width() + 5 * t.height() + 7 * t.depth()) as u32;
    }
    on_every_device(|device| {
        for extent in [
            [1, 1, 1],
            [1, 9, 7],
            [3, 1, 50],
            [5, 4, 3],
            [32, 3, 2],
            [64, 2, 2],
            [67, 5, 3],
            [999, 1, 1],
            [301, 97, 11],
        ] {
            let len = extent.iter().product();
            let mut places = vec![0; len];
            let mut extents = vec![0; len];
            position::over(extent).launch(device, &mut places, &mut extents)?;
            for i in 0..len {
                let mut expected = (0, 0);
                position(Thread::new(i, extent), &mut expected.0, &mut expected.1);
                assert_eq!((places[i], extents[i]), expected, "item {i} of {extent:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_thread_counts_x_fastest() {
    let t = Thread::new(2 + 5 * 3 + 20, [5, 4, 3]);
    assert_eq!([t.x(), t.y(), t.z(), t.width(), t.height(), t.depth(), t.count()], [2, 3, 1, 5, 4, 3, 60]);
    assert_eq!((Thread::new(4, 9).x(), Thread::new(4, [9]).y(), Thread::new(0, [0, 0]).z()), (4, 0, 0));
}

#[test]
fn a_stencil_stays_inside_grids_of_every_size() {
    on_every_device(|device| {
        for extent @ [width, height] in
            [[1, 1], [1, 70], [70, 1], [4, 4], [31, 5], [32, 5], [33, 5], [64, 3], [200, 150]]
        {
            let input: Vec<f32> = random(width * height, 5).into_iter().map(|x| (x % 100) as f32).collect();
            let mut found = vec![0.0; input.len()];
            let mut expected = vec![0.0; input.len()];
            laplacian::over(extent).launch(device, &input, &mut found)?;
            expected
                .iter_mut()
                .enumerate()
                .for_each(|(i, out)| laplacian(Thread::new(i, extent), &input, out));
            assert!(found == expected, "{extent:?}");
        }
        Ok(())
    });
}

#[test]
fn any_tile_shape_covers_each_item_once() {
    macro_rules! tiled {
        ($($name:ident: $block:literal x $items:literal),*) => {$(
            #[kernel(block = $block, items = $items)]
            fn $name(t: Thread, byte: &u8, out: &mut u32) {
                *out += t.x() as u32 * 256 + *byte as u32;
            }
            on_every_device(|device| {
                // With a block of one, the longest needs more workgroups than one dimension holds.
                for len in LENGTHS.into_iter().filter(|&len| len <= 100_000) {
                    let (bytes, mut out): (Vec<u8>, _) = ((0..len).map(|i| i as u8).collect(), vec![1; len]);
                    $name::launch(device, &bytes, &mut out)?;
                    assert!((0..len).all(|i| out[i] as usize == 1 + i * 256 + i % 256), "{} at {len}", stringify!($name));
                }
                Ok(())
            });
        )*};
    }
    tiled!(single: 1 x 1, odd: 33 x 3, pairs: 64 x 2, deep: 32 x 8);
}

#[kernel]
fn mark(t: Thread, out: &mut u32) {
    *out = t.y() as u32;
}

#[test]
fn an_empty_launch_does_nothing() {
    #[kernel]
    fn always_faults(table: &[u32], out: &mut [u32]) {
        out[0] = table[0] / (table[0] - table[0]);
    }
    on_every_device(|device| {
        let mut out = [7];
        always_faults::over(0).launch(device, &[], &mut out)?;
        always_faults::over([usize::MAX, usize::MAX, 0]).launch(device, &[], &mut out)?;
        mark::over([5, 0]).launch(device, &mut device.zeros(0)?)?;
        assert_eq!(out, [7]);
        assert!(fault(always_faults::over(1).launch(device, &[3], &mut out)).contains("division by zero"));
        Ok(())
    });
}

#[test]
fn an_extent_must_match_the_items_and_fit_32_bits() {
    #[kernel]
    fn touch(t: Thread, out: &mut [u32]) {
        out[t.index()] = 1;
    }
    on_every_device(|device| {
        let mut out = [7; 10];
        let error = mark::over([3, 4]).launch(device, &mut out).unwrap_err();
        assert!(matches!(error, Error::LengthMismatch { .. }));
        assert_eq!(error.to_string(), "kernel `mark`: the launch has 12 items but `out` has 10 elements");
        assert!(matches!(mark::over(0).launch(device, &mut out), Err(Error::LengthMismatch { .. })));
        for extent in [[1 << 16, 1 << 16], [usize::MAX, 2]] {
            assert!(matches!(touch::over(extent).launch(device, &mut out), Err(Error::TooLarge { .. })));
        }
        assert_eq!(out, [7; 10]);
        Ok(())
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "a page has one thread")]
fn results_do_not_depend_on_the_number_of_threads() -> Outcome {
    #[kernel]
    fn uneven(t: Thread, out: &mut u32) {
        for step in 0..t.x() * t.y() % 200 {
            *out = *out * 31 + step as u32 + 1;
        }
    }
    let extent = [501, 203];
    let mut expected = vec![0; 501 * 203];
    expected.iter_mut().enumerate().for_each(|(i, out)| uneven(Thread::new(i, extent), out));
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let mut found = vec![0; expected.len()];
        pool.install(|| uneven::over(extent).launch(&Device::cpu(), &mut found))?;
        assert!(found == expected, "{threads} threads");
    }
    Ok(())
}

#[test]
fn edge_tests_hold_wherever_the_edge_falls_in_a_tile() {
    #[kernel]
    fn edges(t: Thread, edge: u32, shift: u32, input: &[u32], out: &mut u32) {
        let (i, moved) = (t.index(), t.x() as u32 + shift);
        let nearest = if t.x() + 3 < t.width() { i + 3 } else { i };
        *out = (moved < edge) as u32 | ((moved <= edge) as u32) << 1 | ((moved == edge) as u32) << 2;
        *out |= ((moved as i32 > edge as i32) as u32) << 3 | input[nearest] << 4;
        if i >= edge as usize {
            *out ^= input[i - edge as usize];
        }
    }
    on_every_device(|device| {
        let extent = [200, 3];
        let input = random(600, 4);
        // The shifts make `moved` wrap within a tile, as an unsigned and as a signed number.
        for (edge, shift) in [0, 1, 31, 32, 63, 64, 77, 199, 450]
            .into_iter()
            .flat_map(|edge| [0, !69, (1 << 31) - 70].map(|s| (edge, s)))
        {
            let mut found = [0; 600];
            let mut expected = [0; 600];
            edges::over(extent).launch(device, edge, shift, &input, &mut found)?;
            (0..600).for_each(|i| edges(Thread::new(i, extent), edge, shift, &input, &mut expected[i]));
            assert_eq!(found, expected, "edge {edge}, shift {shift}");
        }
        Ok(())
    });
}
