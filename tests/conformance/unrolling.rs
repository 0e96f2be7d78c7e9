//! Nests of constant loops, of which each device writes out a different part.

use striate::prelude::*;
use striate_tests::*;

#[test]
fn a_binomial_tree() {
    #[kernel]
    fn put_price(spot: &f32, out: &mut f32) {
        let (mut values, mut price) = ([0.0f32; 32], *spot);
        for value in &mut values {
            *value = (50.0 - price).max(0.0);
            price *= 1.03;
        }
        for step in (1..32).rev() {
            for k in 0..step {
                values[k] = (values[k] * 0.48 + values[k + 1] * 0.52) * 0.999;
            }
        }
        *out = values[0];
    }
    let spots = Vec::from_iter((0..200).map(|i| 10.0 + i as f32 / 8.0));
    let mut plain = [0.0; 200];
    spots.iter().zip(&mut plain).for_each(|(spot, out)| put_price(spot, out));
    on_devices_and_checked(&[], |device| {
        let mut found = [0.0; 200];
        put_price::launch(device, &spots, &mut found)?;
        assert_eq!(found, plain);
        Ok(())
    });
}

#[test]
fn a_product_with_a_tile_of_sums_for_each_thread() {
    #[kernel(block = 256)]
    fn product(b: Block, n: usize, left: &[f32], right: &[f32], out: &mut [f32]) {
        let mut left_tile = b.shared::<[f32; 64], 16>();
        let mut right_tile = b.shared::<[f32; 64], 16>();
        let (x, y) = (b.thread() % 16, b.thread() / 16);
        let mut sums = [[0.0f32; 4]; 4];
        for start in (0..n).step_by(16) {
            for i in 0..4 {
                left_tile[x][y + 16 * i] = left[(b.y() * 64 + y + 16 * i) * n + start + x];
                right_tile[y][x + 16 * i] = right[(start + y) * n + b.x() * 64 + x + 16 * i];
            }
            b.sync();
            for k in 0..16 {
                for i in 0..4 {
                    for j in 0..4 {
                        sums[i][j] += left_tile[k][y * 4 + i] * right_tile[k][x * 4 + j];
                    }
                }
            }
            b.sync();
        }
        for i in 0..4 {
            for j in 0..4 {
                out[(b.y() * 64 + y * 4 + i) * n + b.x() * 64 + x * 4 + j] = sums[i][j];
            }
        }
    }
    let n = 128;
    let [left, right] = [3, 7].map(|step| Vec::from_iter((0..n * n).map(|i| (i * step % 11) as f32 - 5.0)));
    let entry = |at: usize| (0..n).map(|k| left[at / n * n + k] * right[k * n + at % n]).sum::<f32>();
    let expected = Vec::from_iter((0..n * n).map(entry));
    on_every_device(|device| {
        let mut out = vec![0.0; n * n];
        product::blocks([2, 2]).launch(device, n, &left, &right, &mut out)?;
        assert_eq!(out, expected);
        Ok(())
    });
}

#[test]
fn a_norm_of_many_striped_items() {
    #[kernel(block = 16)]
    fn layer_norm(b: Block, x: &[f32], out: &mut [f32]) {
        let items = b.load_striped::<f32, 24>(x, 0.0);
        let mean = b.reduce(items.iter().sum::<f32>(), |p, q| p + q) / 384.0;
        let squares = items.iter().map(|v| (v - mean) * (v - mean)).sum::<f32>();
        let variance = b.reduce(squares, |p, q| p + q) / 384.0;
        b.store_striped(out, items.map(|v| (v - mean) / (variance + 1e-12).sqrt()));
    }
    let x = Vec::from_iter((0..768).map(|i| (i % 2 * 6 + i / 384) as f32));
    on_devices_and_checked(&[], |device| {
        let mut out = [0.0; 768];
        layer_norm::blocks(2).launch(device, &x, &mut out)?;
        assert!((0..768).all(|i| (out[i] - [-1.0, 1.0][i % 2]).abs() < 1e-5), "{out:?}");
        Ok(())
    });
}

#[test]
fn loops_whose_copies_end_at_different_trips() {
    #[kernel]
    fn mixed(x: &u32, out: &mut [u32; 12]) {
        let mut a: [u32; 12] = std::array::from_fn(|i| x.rotate_left(i as u32));
        let mut next = 0;
        'rows: for i in 0..4 {
            for j in 0..=i {
                if a[j] % 7 == 1 {
                    continue 'rows;
                } else if a[i] % 11 == 1 {
                    break 'rows;
                }
                a[i + j] ^= a[j] >> 3;
            }
        }
        for len in [3, 0, 5, 4] {
            for _ in 0..len {
                out[next] = a[11 - next] ^ len;
                next += 1;
            }
        }
    }
    as_plain!(mixed(), assorted());
}
