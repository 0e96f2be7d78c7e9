//! Atomics of 64 bits.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};
use striate::prelude::*;
use striate_tests::*;

const FEATURES: &[&str] = &["64-bit integers", "64-bit atomics"];

macro_rules! operations {
    ($test:ident, $atomic:ident, $ty:ident) => {
        #[test]
        fn $test() {
            #[kernel(helper)]
            fn apply(x: $ty, cells: &[$atomic]) {
                cells[0].fetch_add(x, Relaxed);
                cells[1].fetch_sub(x, Relaxed);
                cells[2].fetch_min(x, Relaxed);
                cells[3].fetch_max(x, Relaxed);
                cells[4].fetch_and(x | 0xff_f000_0ff0, Relaxed);
                cells[5].fetch_or(x & 0xff_f000_0ff0, Relaxed);
                cells[6].fetch_xor(x, Relaxed);
                let _ = cells[7].fetch_update(Relaxed, Relaxed, |old| Some(old.wrapping_mul(x | 1)));
            }
            #[kernel]
            fn on_a_buffer(x: &$ty, cells: &[$atomic]) {
                apply(*x, cells);
            }
            #[kernel(block = 50)]
            fn in_shared_memory(b: Block, x: &[$ty], out: &mut [$ty]) {
                let (cells, t) = (b.shared::<$atomic, 8>(), b.thread());
                if t < 8 {
                    cells[t].store(out[t], Relaxed);
                }
                b.sync();
                for i in (t..x.len()).step_by(50) {
                    apply(x[i], &cells[..]);
                }
                b.sync();
                if t < 8 {
                    out[t] = cells[t].load(Relaxed);
                }
            }
            let halves = random(500, 4).into_iter().zip(random(500, 9));
            let x = Vec::from_iter(halves.map(|(high, low)| (high as $ty) << 32 | low as $ty));
            let start = [1, 2, 1 << 60, 4, !0, 6, 7, 9];
            let expected = start.map($atomic::new);
            x.iter().for_each(|x| on_a_buffer(x, &expected));
            let expected = expected.map($atomic::into_inner);
            under_all_limits(FEATURES, |device| {
                let (mut first, mut second) = (device.upload(&[[0].as_slice(), &start].concat())?, start);
                on_a_buffer::launch(device, &x, &mut first.slice_mut(1..)?)?;
                in_shared_memory::blocks(1).launch(device, &x, &mut second)?;
                assert_eq!((&first.to_vec()?[1..], second), (&expected[..], expected));
                Ok(())
            });
        }
    };
}
operations!(unsigned_operations, AtomicU64, u64);
operations!(signed_operations, AtomicI64, i64);

#[kernel]
fn queue(t: Thread, counters: &[AtomicU64], out: &mut [u64; 3]) {
    let own = (t.index() as u64 + 1) << 32;
    let won = counters[2].compare_exchange(0, own, Relaxed, Relaxed).map_or_else(|winner| winner, |_| own);
    *out = [counters[0].fetch_add(1, Relaxed), counters[1].swap(own, Relaxed), won];
}

#[test]
fn each_item_gets_both_words_of_what_was_there_before_it() {
    const FIRST: u64 = (1 << 32) - 5000;
    on_devices_and_checked(FEATURES, |device| {
        let mut counters = [FIRST, 0, 0];
        let mut out = vec![[0; 3]; 10_000];
        queue::launch(device, &mut counters, &mut out)?;
        let sorted = |column: usize| {
            let mut all = Vec::from_iter(out.iter().map(|own| own[column]).chain([counters[column]]));
            all.sort();
            all.into_iter()
        };
        assert!(sorted(0).eq(FIRST..=FIRST + 10_000));
        assert!(sorted(1).eq((0..=10_000).map(|i| i << 32)));
        assert!(counters[2] > 0 && sorted(2).all(|won| won == counters[2]));
        assert!(device.limits().has_int64_atomics);
        Ok(())
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_device_without_them_says_so() -> Outcome {
    use striate::wgpu::{self, Features};
    if !devices().iter().any(|device| device.kind() == striate::DeviceKind::Wgpu && device.limits().has_int64)
    {
        report_skip("a device without 64-bit atomics, which is made from wgpu with 64-bit integers");
        return Ok(());
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let mut descriptor = Device::wgpu_descriptor(&adapter);
    descriptor.required_features.remove(Features::SHADER_INT64_ATOMIC_ALL_OPS);
    let (gpu, gpu_queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    let device = Device::from_wgpu(gpu, gpu_queue)?;
    let error = queue::launch(&device, &mut [0; 3], &mut [[0; 3]; 4]).unwrap_err();
    assert!(matches!(error, striate::Error::Unsupported { .. }), "{error}");
    assert!(
        error.to_string().contains("needs 64-bit atomics") && !device.limits().has_int64_atomics,
        "{error}"
    );
    Ok(())
}
