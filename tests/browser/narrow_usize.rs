//! The host's own `usize` has 32 bits here.

use crate::on_every_device;
use striate::{Error, prelude::*};
use striate_tests::{Outcome, fault};

#[test]
async fn sizes_past_the_address_space_are_errors() -> Outcome {
    #[kernel]
    fn count(t: Thread, out: &mut [u32]) {
        out[0] = t.count() as u32;
    }
    on_every_device(async |device| {
        assert!(matches!(device.zeros::<u32>(1 << 30), Err(Error::TooLarge { .. })));
        let mut out = device.zeros(1)?;
        let launch = count::over([1 << 16, 1 << 16]).launch(device, &mut out);
        assert!(matches!(launch, Err(Error::TooLarge { .. })));
        Ok(())
    })
    .await
}

#[test]
async fn an_index_that_would_wrap_into_bounds_here_is_still_a_fault() -> Outcome {
    #[kernel]
    fn row_start(width: usize, table: &[u32], row: &u32, out: &mut u32) {
        *out = table[*row as usize * width];
    }
    let table = [7, 8];
    let row = 1 << 16;
    let mut plain = 0;
    row_start(1 << 16, &table, &row, &mut plain);
    assert_eq!(plain, 7);
    on_every_device(async |device| {
        let mut out = device.zeros(70)?;
        let launch = row_start::launch(device, 1 << 16, &table, &[row; 70], &mut out);
        assert!(fault(launch.and(out.check_fault_async().await)).contains("32 bits"));
        Ok(())
    })
    .await
}
