//! A launch on more than 2³² items. It is a program of its own so that it is quick to build optimised, which it needs to be.

use striate::{Error, prelude::*};
use striate_tests::Outcome;

#[kernel]
fn gather(table: &[u8], index: &u32, out: &mut u8) {
    *out = table[*index as usize];
}

#[kernel]
fn advance(byte: &mut u8) {
    *byte = 100 / (3 - *byte);
}

#[test]
#[ignore = "it needs 4 GiB of memory"]
#[cfg(target_pointer_width = "64")]
fn no_length_is_cut_to_32_bits() -> Outcome {
    let device = Device::cpu();
    let len = (1 << 32) + 5;
    let mut bytes = device.zeros::<u8>(len)?;
    bytes.slice_mut(len - 3..)?.copy_from(&[1, 2, 0])?;
    advance::launch(&device, &mut bytes)?;
    assert_eq!(bytes.slice(len - 7..)?.to_vec()?, [33, 33, 33, 33, 50, 100, 33]);
    for start in (0..1 << 32).step_by(1 << 26) {
        assert!(bytes.slice(start..start + (1 << 26))?.to_vec()? == vec![33; 1 << 26], "from {start}");
    }
    bytes.fill(0)?;
    bytes.slice_mut(len - 2..len - 1)?.fill(3)?;
    assert!(
        matches!(advance::launch(&device, &mut bytes), Err(Error::Fault { item, .. }) if item == len - 2)
    );
    let refused = gather::launch(&device, &bytes, &[0], &mut [0]).unwrap_err();
    assert!(
        matches!(refused, Error::TooLarge { .. }) && refused.to_string().contains("4294967301"),
        "{refused}"
    );
    Ok(())
}
