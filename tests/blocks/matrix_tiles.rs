//! Tiles of 16 × 16, on matrix units and without them. The entries are small whole numbers, so any order of adding gives the same.

use striate::half::{bf16, f16};
use striate::prelude::*;
use striate::{HalfFloat, SumTile};
use striate_tests::*;

#[kernel]
fn add_step<T: Float + HalfFloat>(
    b: Block,
    (left, right): (&[T], &[T]),
    inner: usize,
    k: usize,
    sums: SumTile,
) -> SumTile {
    let rows = b.factor_tile(|row, term| left[(16 * b.subgroup() + row) * inner + k + term]);
    let columns = b.factor_tile(|column, term| right[(k + term) * 16 + column]);
    b.tile_mul_add(rows, columns, sums)
}

/// Each subgroup adds the product of 16 rows of `left` with all 16 columns of `right` to `out`.
#[kernel(block = 64)]
fn multiply<T: Float + HalfFloat>(b: Block, inner: usize, left: &[T], right: &[T], out: &mut [f32]) {
    let top = 16 * b.subgroup();
    let mut sums = b.sum_tile(|row, column| out[(top + row) * 16 + column]);
    for k in (0..inner).step_by(16) {
        sums = add_step(b, (left, right), inner, k, sums);
    }
    for (row, column, sum) in b.tile_entries(sums) {
        out[(top + row) * 16 + column] = sum;
    }
}

fn small(len: usize, seed: u64) -> Vec<f32> {
    random(len, seed).into_iter().map(|x| (x % 61) as f32 - 30.0).collect()
}

fn check<T: Float + HalfFloat>() {
    const INNER: usize = 48;
    let left = small(32 * INNER, 1);
    let right = small(INNER * 16, 2);
    let start = small(32 * 16, 3);
    let entry = |i: usize| {
        (0..INNER).fold(start[i], |sum, k| sum + left[i / 16 * INNER + k] * right[k * 16 + i % 16])
    };
    let expected = Vec::from_iter((0..start.len()).map(entry));
    let [left, right] = [&left, &right].map(|x| Vec::from_iter(x.iter().copied().map(T::from_f32)));
    on_devices_and_checked(&[], |device| {
        let mut out = start.clone();
        multiply::blocks(1).launch(device, INNER, &left, &right, &mut out)?;
        assert_eq!(out, expected);
        // One thread faults while its subgroup still needs it.
        let text =
            fault(multiply::blocks(1).launch(device, INNER, &left[..left.len() - 1], &right, &mut out));
        assert!(text.contains("1535") && text.contains("63"), "{text}");
        Ok(())
    });
}

#[test]
fn tiles_of_f16_multiply() {
    check::<f16>();
}

#[test]
fn tiles_of_bf16_multiply() {
    check::<bf16>();
}

/// A tile that is picked from an array cannot be a cooperative matrix.
#[kernel(block = 32, scalar)]
fn picked(b: Block, which: usize, out: &mut [[f32; 16]]) {
    let one = f16::ONE.to_bits() as u32;
    let tiles = [0, 1]
        .map(|n| b.packed_factor_tile::<f16>(|row, pair| if row == pair { one << (16 * n) } else { 0 }));
    let ramp = b.factor_tile(|row, term| f16::from_f32((row * 16 + term) as f32));
    for (row, column, sum) in b.tile_entries(b.tile_mul_add(ramp, tiles[which], b.sum_tile(|_, _| 0.5))) {
        out[row][column] = sum;
    }
}

#[test]
fn a_word_has_two_terms_and_a_tile_is_a_value() {
    on_devices_and_checked(&[], |device| {
        for which in 0..2 {
            let mut out = [[0.0; 16]; 16];
            picked::blocks(1).launch(device, which, &mut out)?;
            let entry =
                |row, column| if column < 8 { (row * 16 + 2 * column + which) as f32 + 0.5 } else { 0.5 };
            assert_eq!(out, std::array::from_fn(|row| std::array::from_fn(|column| entry(row, column))));
        }
        Ok(())
    });
}

#[test]
fn a_block_of_part_of_a_subgroup_is_refused() {
    #[kernel(block = 48, scalar)]
    fn ragged(b: Block, out: &mut [f32]) {
        out[b.thread()] = b.tile_entries(b.sum_tile(|_, _| 1.0))[0].2;
    }
    on_devices_and_checked(&[], |device| {
        assert!(fault(ragged::blocks(1).launch(device, &mut [0.0; 48])).contains("multiple of 32"));
        Ok(())
    });
}

/// The second copy replaces the first, and the thread reads its own cell with no barrier.
#[kernel(block = 32, scalar)]
fn copied(b: Block, x: &[[u32; 4]], out: &mut [[u32; 4]]) {
    let mut cells = b.shared::<[u32; 4], 64>();
    cells[b.thread()] = x[b.thread()];
    cells[32 + b.thread()] = x[32 + b.thread()];
    cells[b.thread()] = x[64 + b.thread()];
    out[b.thread()] = cells[b.thread()];
    b.sync();
    cells[b.thread()] = x[96 + b.thread()];
    b.sync();
    out[32 + b.thread()] = cells[63 - b.thread()];
    out[64 + b.thread()] = cells[31 - b.thread()];
}

#[test]
fn copies_to_shared_memory_land_before_they_are_used() {
    let x = Vec::from_iter((0..128).map(|i| [i, i + 1000, i + 2000, i + 3000]));
    let expected = Vec::from_iter((64..96).chain((32..64).rev()).chain((96..128).rev()).map(|i| x[i]));
    on_devices_and_checked(&[], |device| {
        let mut out = device.zeros(96)?;
        copied::blocks(1).launch(device, &device.upload(&x)?, &mut out)?;
        assert_eq!(out.to_vec()?, expected);
        Ok(())
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn ampere_gets_mma_and_asynchronous_copies() -> Outcome {
    let product = |arch| multiply::kernel::<f16>().ptx(arch);
    assert!(product("sm_80")?.contains("mma.sync.aligned.m16n8k16") && !product("sm_75")?.contains("mma"));
    let copies = |arch| copied::kernel().ptx(arch).map(|ptx| ptx.matches("cp.async.cg").count());
    assert_eq!([copies("sm_80")?, copies("sm_75")?], [4, 0]);
    Ok(())
}
