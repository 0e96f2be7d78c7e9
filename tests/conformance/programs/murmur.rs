//! MurmurHash3, with `chunks_exact` and `try_into`.

use striate::prelude::*;

#[kernel]
fn murmur3(data: &[u8], seed: u32) -> u32 {
    let scramble = |k: u32| k.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    let mut h = seed;
    let chunks = data.chunks_exact(4);
    let tail = chunks.remainder();
    for chunk in chunks {
        h ^= scramble(u32::from_le_bytes(chunk.try_into().unwrap()));
        h = h.rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
    }
    h ^= scramble(tail.iter().rev().fold(0, |k, &b| k << 8 | b as u32));
    h ^= data.len() as u32;
    h = (h ^ h >> 16).wrapping_mul(0x85eb_ca6b);
    h = (h ^ h >> 13).wrapping_mul(0xc2b2_ae35);
    h ^ h >> 16
}

#[kernel]
fn hash_keys(blob: &[u8], span: &[u32; 2], out: &mut u32) {
    *out = murmur3(&blob[span[0] as usize..span[1] as usize], 42);
}

pub fn check(device: &Device) -> striate::Result<()> {
    let blob: Vec<u8> = (0..400u32).map(|i| (i * 89) as u8).collect();
    let s: Vec<[u32; 2]> = (0..300).map(|i| [i, i + i % 23]).collect();
    let mut got = vec![0; 300];
    let mut want = vec![0; 300];
    for (s, w) in s.iter().zip(&mut want) {
        hash_keys(&blob, s, w);
    }
    hash_keys::launch(device, &blob, &s, &mut got)?;
    assert_eq!(got, want);
    Ok(())
}
