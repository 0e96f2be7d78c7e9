//! The library's primitives for a block's tile: loads, exchanges and sorts.

use std::cmp::Reverse;
use striate::prelude::*;
use striate_kernels::block;
use striate_tests::*;

/// Neither the threads nor the items are a power of two.
const TILE: usize = 40 * 3;

/// Two whole tiles, and part of another.
const LEN: usize = 2 * TILE + 50;

/// Writes four tiles for each that it reads: two copies, one turned by seven places, and one reversed.
#[kernel(block = 40, scalar)]
fn rearrange(
    b: Block,
    x: &[u32],
    copy: &mut [u32],
    again: &mut [u32],
    turned: &mut [u32],
    reversed: &mut [u32],
) {
    let mut cells = b.shared::<u32, 120>();
    let blocked = block::load_blocked::<u32, 3>(b, x, 7);
    b.store_striped(copy, block::blocked_to_striped(b, blocked, &mut cells[..]));
    block::store_blocked(
        b,
        again,
        block::striped_to_blocked(b, b.load_striped::<u32, 3>(x, 7), &mut cells[..]),
    );
    let places: [u32; 3] = std::array::from_fn(|i| (3 * b.thread() + i) as u32);
    let ahead = places.map(|place| (place + 7) % 120);
    block::store_blocked(b, turned, block::scatter_to_blocked(b, blocked, ahead, &mut cells[..]));
    b.store_striped(
        reversed,
        block::scatter_to_striped(b, blocked, places.map(|place| 119 - place), &mut cells[..]),
    );
}

#[test]
fn a_tile_is_loaded_exchanged_and_stored() {
    on_devices_and_checked(&[], |device| {
        let x = random(LEN, 1);
        let mut copy = vec![0; LEN];
        let mut again = vec![0; LEN];
        let mut turned = vec![0; 3 * TILE];
        let mut reversed = vec![0; 3 * TILE];
        // The last block is past the end of all of them.
        rearrange::blocks(4).launch(device, &x, &mut copy, &mut again, &mut turned, &mut reversed)?;
        assert!(copy == x && again == x);
        turned.chunks_mut(TILE).for_each(|tile| tile.rotate_left(7));
        reversed.chunks_mut(TILE).for_each(<[u32]>::reverse);
        let padded = [x, vec![7; 3 * TILE - LEN]].concat();
        assert!(turned == padded && reversed == padded);
        Ok(())
    });
}

#[kernel(block = 40, scalar)]
fn sort_keys(b: Block, keys: &mut [i32]) {
    let mut cells = b.shared::<i32, 120>();
    let own = block::load_blocked::<i32, 3>(b, keys, i32::MAX);
    block::store_blocked(b, keys, block::sort(b, own, &mut cells[..]));
}

#[kernel(block = 40, scalar)]
fn sort_with_values(b: Block, keys: &mut [u32], values: &mut [u32]) {
    let mut cells = b.shared::<(u32, u32), 120>();
    let own_keys = block::load_blocked::<u32, 3>(b, keys, u32::MAX);
    let own_values = block::load_blocked::<u32, 3>(b, values, 0);
    let (own_keys, own_values) = block::sort_pairs(b, own_keys, own_values, &mut cells[..]);
    block::store_blocked(b, keys, own_keys);
    block::store_blocked(b, values, own_values);
}

#[kernel(block = 40, scalar)]
fn sort_floats_down(b: Block, start: u32, end: u32, x: &mut [f32]) {
    let mut cells = b.shared::<f32, 120>();
    let own = block::load_blocked::<f32, 3>(b, x, 0.0);
    block::store_blocked(
        b,
        x,
        block::sort_by_key(b, own, start..end, |x| !block::float_key(x), &mut cells[..]),
    );
}

#[test]
fn each_tile_is_sorted_and_equal_keys_keep_their_order() {
    on_devices_and_checked(&[], |device| {
        let words = random(TILE + 50, 2);
        let mut keys = Vec::from_iter(words.iter().map(|&word| word as i32));
        let mut expected = keys.clone();
        expected.chunks_mut(TILE).for_each(<[i32]>::sort);
        sort_keys::blocks(2).launch(device, &mut keys)?;
        assert_eq!(keys, expected);

        let key = |word: &u32| word & 0xc001_0002;
        let mut keys = Vec::from_iter(words.iter().map(key));
        let mut values = words.clone();
        let mut expected = words.clone();
        expected.chunks_mut(TILE).for_each(|tile| tile.sort_by_key(key));
        sort_with_values::blocks(2).launch(device, &mut keys, &mut values)?;
        assert!(values == expected && keys.into_iter().eq(expected.iter().map(key)));
        Ok(())
    });
}

#[test]
fn a_tile_is_sorted_by_some_bits_of_any_key() {
    on_devices_and_checked(&[], |device| {
        let floats = Vec::from_iter(random(TILE, 3).into_iter().map(|word| word as i32 as f32 / 1e6));
        let mut x = floats.clone();
        let mut expected = floats.clone();
        expected.sort_by(|a, b| b.total_cmp(a));
        sort_floats_down::blocks(1).launch(device, 0, 32, &mut x)?;
        assert_eq!(x, expected);

        let mut x = floats.clone();
        let mut expected = floats;
        expected.sort_by_key(|&x| Reverse(block::float_key(x) >> 21 & 0xf));
        sort_floats_down::blocks(1).launch(device, 21, 25, &mut x)?;
        assert_eq!(x, expected);
        assert!(
            fault(sort_floats_down::blocks(1).launch(device, 30, 33, &mut x)).contains("not among the key's")
        );
        Ok(())
    });
}
