//! CRC-32, from a `static` table.

use striate::prelude::*;

const fn make_table() -> [u32; 256] {
    let mut table = [0; 256];
    let mut n = 0;
    while n < 256 {
        let mut c = n as u32;
        let mut k = 0;
        while k < 8 {
            c = if c & 1 == 1 { 0xEDB8_8320 ^ (c >> 1) } else { c >> 1 };
            k += 1;
        }
        table[n] = c;
        n += 1;
    }
    table
}
static TABLE: [u32; 256] = make_table();

#[kernel]
fn crc32(packet: &[u8; 24], crc: &mut u32) {
    *crc = !packet.iter().fold(!0u32, |c, &b| TABLE[((c ^ u32::from(b)) & 0xFF) as usize] ^ (c >> 8));
}

pub fn check(device: &Device) -> striate::Result<()> {
    let p: Vec<[u8; 24]> = (0..300).map(|i| std::array::from_fn(|k| (i * 31 + k * 7) as u8)).collect();
    let mut got = vec![0; 300];
    let mut want = vec![0; 300];
    for (p, w) in p.iter().zip(&mut want) {
        crc32(p, w);
    }
    crc32::launch(device, &p, &mut got)?;
    assert_eq!(got, want);
    Ok(())
}
