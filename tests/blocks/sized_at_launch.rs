//! A block's rows, and shared memory whose length a launch gives.

use striate::prelude::*;
use striate::{Error, Row, RowMut, SharedSlice};
use striate_tests::*;

#[kernel(block = 32)]
fn mirror(
    b: Block,
    x: Row<u32>,
    mut copy: SharedSlice<u32>,
    spare: SharedSlice<[u8; 2]>,
    mut out: RowMut<u32>,
) {
    for i in (b.thread()..x.len()).step_by(b.size()) {
        copy[i] += x[i];
    }
    b.sync();
    for i in (b.thread()..x.len()).step_by(b.size()) {
        out[i] = copy[copy.len() - 1 - i] ^ spare.last().map_or(1, |last| last[1] as u32);
    }
}

#[test]
fn shared_memory_has_the_length_that_was_asked_for_and_starts_as_zeros() {
    on_devices_and_checked(&[], |device| {
        for (len, spare) in [(1, 0), (50, 3), (64, 0), (65, 3), (3000, 1)] {
            let x = random(7 * len, 1);
            let mut out = vec![0; 7 * len];
            mirror::launch(device, NdView::rows(&x, len)?, len, spare, NdViewMut::rows(&mut out, len)?)?;
            let expected = x.chunks(len).flat_map(|row| row.iter().rev().map(|x| x ^ u32::from(spare == 0)));
            assert_eq!(out, Vec::from_iter(expected));
        }
        let short = mirror::launch(device, NdView::rows(&[0; 9], 9)?, 8, 0, NdViewMut::rows(&mut [0; 9], 9)?);
        assert!(fault(short).contains("out of bounds"));
        Ok(())
    });
}

#[test]
fn all_of_a_devices_shared_memory_can_be_had_and_no_more() {
    on_devices_and_checked(&[], |device| {
        let launch =
            |len| mirror::launch(device, NdView::rows(&[0], 1)?, len, 0, NdViewMut::rows(&mut [0], 1)?);
        // The other slice takes 16 bytes, and so does the mark of a fault.
        let most = ((device.limits().max_shared_bytes - 32) / 4).min(1 << 16);
        launch(most)?;
        match launch(most + 1).unwrap_err() {
            error @ Error::Unsupported { .. } => {
                assert!(error.to_string().contains("bytes of shared memory"))
            }
            error => assert!(error.to_string().contains("`copy` can have at most 65536 elements"), "{error}"),
        }
        Ok(())
    });
}
