//! Parameters that give each item a row, and lists that items append to.

use striate::prelude::*;
use striate::{Error, List, Row, RowMut};
use striate_tests::*;

#[kernel]
fn total(row: &[u32]) -> u32 {
    row.iter().fold(0, |sum, x| sum.wrapping_add(*x))
}

#[kernel]
fn running(x: Row<u32>, mut sums: RowMut<u32>, last: &mut u32) {
    let mut sum = 0u32;
    for (out, x) in sums.iter_mut().zip(x) {
        sum = sum.wrapping_add(*x);
        *out ^= sum;
    }
    for out in &mut sums {
        *out >>= 1;
    }
    if x.len() > 2 {
        sums[2] = x[0];
        sums[..2].reverse();
    }
    *last = total(&x);
}

#[test]
fn each_item_has_its_own_rows() {
    for (rows, len) in [(0, 5), (7, 0), (1, 1), (300, 3), (45, 37), (3, 1000)] {
        let x = random(rows * (len + 2), 1);
        let start = random(rows * len, 2);
        let mut expected = start.clone();
        let mut totals = vec![0; rows];
        for (i, last) in totals.iter_mut().enumerate() {
            let from = &x[(rows - 1 - i) * (len + 2) + 2..][..len];
            running(Row(from), RowMut(&mut expected[i * len..][..len]), last);
        }
        on_devices_and_checked(&[], |device| {
            let x = device.upload(&x)?;
            let mut sums = device.upload(&start)?;
            let mut last = vec![0; rows];
            let from = NdView::new(&x, [rows, len + 2])?.slice(1, 2..)?.reversed(0)?;
            running::launch(device, from, NdViewMut::new(&mut sums, [rows, len])?, &mut last)?;
            assert_eq!((sums.to_vec()?, last), (expected.clone(), totals.clone()), "{rows} × {len}");
            Ok(())
        });
    }
}

#[kernel]
fn set<T: Element>(mut row: striate::RowMut<'_, T>, at: usize, value: T) {
    row[at] = value;
}

#[test]
fn an_item_cannot_reach_another_row() {
    on_devices_and_checked(&[], |device| {
        let mut x = [0u8; 6];
        set::launch(device, NdViewMut::rows(&mut x, 3)?, 2, 7)?;
        assert_eq!(x, [0, 0, 7, 0, 0, 7]);
        let found = fault(set::launch(device, NdViewMut::rows(&mut x, 3)?.slice(0, ..1)?, 3, 7));
        assert!(found.contains("out of bounds"), "{found}");
        Ok(())
    });
}

#[test]
fn rows_that_do_not_suit_the_launch_are_refused() -> Outcome {
    let device = Device::cpu();
    let x = [0; 6];
    let mut sums = [0; 6];
    let mut launch =
        |from, last: &mut [u32]| running::launch(&device, from, NdViewMut::rows(&mut sums, 3)?, last);
    let matrix = NdView::rows(&x, 2)?;
    let error = launch(matrix, &mut [0; 3]).unwrap_err();
    assert_eq!(error.to_string(), "kernel `running`: the launch has 3 items but `sums` has 2 rows");
    let error = launch(matrix.transposed(), &mut [0; 2]).unwrap_err();
    assert!(error.to_string().ends_with("must be side by side, and those of `x` are 2 apart"), "{error}");
    assert!(matches!(launch(matrix.slice(0, 1..)?, &mut [0; 3]), Err(Error::LengthMismatch { .. })));
    Ok(())
}

#[kernel]
fn note_bits(number: u32, found: &mut List<(u32, u8)>) {
    for bit in (0..4).filter(|bit| number >> bit & 1 == 1) {
        found.push((number, bit));
    }
}

#[kernel]
fn set_bits(x: &u32, found: &mut List<(u32, u8)>) {
    if !x.is_multiple_of(3) {
        note_bits(*x, found);
    }
}

#[test]
fn a_list_gets_every_push_and_a_full_one_is_a_fault() -> Outcome {
    let x = random(3000, 3);
    let mut plain = List::with_capacity(&Device::cpu(), 6000)?;
    x.iter().for_each(|x| set_bits(x, &mut plain));
    let mut expected = plain.to_vec()?;
    expected.sort_unstable();
    assert!(expected.len() > 3000);
    on_devices_and_checked(&[], |device| {
        let mut list = List::with_capacity(device, expected.len())?;
        for _ in 0..2 {
            set_bits::launch(device, &x[..1000], &mut list)?;
            set_bits::launch(device, &x[1000..], &mut list)?;
            let mut found = list.to_vec()?;
            found.sort_unstable();
            assert_eq!(found, expected);

            let full = fault(set_bits::launch(device, &[1], &mut list).and_then(|()| list.to_vec()));
            assert!(full.contains(&format!("a list is full, with {} elements", expected.len())), "{full}");
            list.clear()?;
            assert!(list.is_empty()?);
        }
        Ok(())
    });
    Ok(())
}

mod namesakes {
    use striate::prelude::*;

    #[kernel]
    #[derive(Clone, Copy)]
    pub struct Row(pub u32);

    #[kernel]
    pub fn dot4_i8(row: Row) -> u32 {
        row.0 + 1
    }

    #[kernel]
    pub fn next(row: Row, x: &mut u32) {
        *x = dot4_i8(row);
    }
}

#[test]
fn a_users_own_items_may_have_these_names() -> Outcome {
    let mut x = [0];
    namesakes::next::launch(&Device::cpu(), namesakes::Row(4), &mut x)?;
    assert_eq!(x, [5]);
    Ok(())
}
