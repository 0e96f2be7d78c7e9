//! Reads that do not block, and polling.

use pollster::block_on;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, Wake};
use std::time::{Duration, Instant};
use striate::{DeviceKind, Error, Pending, prelude::*};
use striate_tests::*;

#[kernel]
fn divide(by: u32, x: &mut u32) {
    *x /= by;
}

#[kernel]
fn stir(turns: u32, x: &mut u32) {
    for turn in 0..turns {
        *x = x.rotate_left(5) ^ turn;
    }
}

/// Polls until the device is idle or has a fault, as a frame loop would.
fn poll_until_idle(device: &Device) -> striate::Result<()> {
    let start = Instant::now();
    while !device.poll()? {
        assert!(start.elapsed() < Duration::from_secs(120), "it never became idle");
        std::thread::yield_now();
    }
    Ok(())
}

#[test]
fn each_read_gives_the_elements_as_they_were_when_it_was_made() {
    under_all_limits(&[], |device| {
        let mut x = device.upload(&[1 << 30; 1000])?;
        let mut reads = Vec::new();
        for _ in 0..30 {
            reads.push(x.to_vec_async());
            divide::launch(device, 2, &mut x)?;
        }
        drop(x);
        for (halvings, read) in reads.into_iter().enumerate().rev() {
            assert_eq!(block_on(read)?, [1 << (30 - halvings); 1000]);
        }
        Ok(())
    });
}

#[test]
fn a_read_can_be_of_any_bytes_and_any_size() {
    on_every_device(|device| {
        let bytes = Vec::from_iter(random(9_000_003, 1).into_iter().map(|word| word as u8));
        let buffer = device.upload(&bytes)?;
        for range in [0..0, 1..2, 3..70_001, 0..bytes.len(), 1..bytes.len() - 1] {
            assert!(block_on(buffer.slice(range.clone())?.to_vec_async())? == bytes[range]);
        }
        let mut into = [0; 5];
        let mut elsewhere = Device::open(device.spec())?.zeros(5)?;
        block_on(buffer.slice(2..7)?.read_into_async(&mut into))?;
        block_on(elsewhere.copy_from_async(&buffer.slice(2..7)?))?;
        assert!(into == bytes[2..7] && elsewhere.to_vec()? == into);
        let error = block_on(buffer.read_into_async(&mut into)).unwrap_err();
        assert!(matches!(error, Error::LengthMismatch { .. }), "{error}");
        Ok(())
    });
}

/// Nothing but the waker tells this executor to look again, and nothing polls the device.
#[test]
fn a_task_is_woken_and_need_not_spin() {
    struct Alarm(AtomicUsize, std::thread::Thread);
    impl Wake for Alarm {
        fn wake(self: Arc<Self>) {
            self.0.fetch_add(1, SeqCst);
            self.1.unpark();
        }
    }
    on_every_device(|device| {
        let mut x = device.upload(&[7; 256])?;
        let mut expected = 7;
        stir::launch(device, 3000, &mut x)?;
        stir(3000, &mut expected);
        let alarm = Arc::new(Alarm(0.into(), std::thread::current()));
        let mut read = x.to_vec_async();
        let mut polls = 0;
        let waker = alarm.clone().into();
        let found = loop {
            polls += 1;
            if let Poll::Ready(found) = std::pin::Pin::new(&mut read).poll(&mut Context::from_waker(&waker)) {
                break found?;
            }
            let start = Instant::now();
            while alarm.0.load(SeqCst) < polls {
                assert!(start.elapsed() < Duration::from_secs(120), "the task was never woken");
                std::thread::park_timeout(Duration::from_secs(1));
            }
        };
        assert!(found == [expected; 256] && polls <= 3, "{polls} polls");
        assert!(matches!(read.wait(), Err(Error::InvalidArgument { .. })));
        Ok(())
    });
}

#[test]
fn futures_move_between_threads_and_outlive_their_device() {
    fn is_shareable<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    fn is_sent<T: Send>(future: T) -> T {
        future
    }
    on_every_device(|device| {
        let device = block_on(is_sent(Device::open_async(device.spec())))?;
        let mut x = device.upload(&[8; 10])?;
        divide::launch(&device, 2, &mut x)?;
        drop(x.to_vec_async());
        let sum: Pending<u32> = is_shareable(x.to_vec_async().and_then(|x| Ok(x.iter().sum())));
        drop((x, device));
        assert_eq!(std::thread::spawn(|| block_on(sum)).join().unwrap()?, 40);
        Ok(())
    });
}

#[test]
fn faults_come_through_futures() {
    under_all_limits(&[], |device| {
        let mut x = device.upload(&[8; 10])?;
        let mut copy = Device::cpu().zeros::<u32>(10)?;
        let before = x.to_vec_async();
        assert_eq!(divide::launch(device, 0, &mut x).is_ok(), device.kind().is_gpu());
        let after = x.to_vec_async();
        let check = x.check_fault_async();
        assert!(fault(block_on(copy.copy_from_async(&x))).contains("division by zero"));
        x.fill(3)?;
        assert!(fault(block_on(after)).contains("kernel `divide`"));
        fault(block_on(check));
        fault(copy.to_vec());
        assert_eq!((block_on(before)?, block_on(x.to_vec_async())?), (vec![8; 10], vec![3; 10]));
        Ok(block_on(device.sync_async())?)
    });
}

#[test]
fn polling_alone_finishes_the_work_and_reports_each_fault_once() {
    under_all_limits(&[], |device| {
        let mut x = device.upload(&[8; 10])?;
        divide::launch(device, 2, &mut x)?;
        let read = x.to_vec_async();
        poll_until_idle(device)?;
        assert!(read.is_ready());
        assert_eq!(read.wait()?, [4; 10]);
        if device.kind().is_gpu() {
            divide::launch(device, 0, &mut x)?;
            assert!(fault(poll_until_idle(device)).contains("division by zero"));
            poll_until_idle(device)?;
            fault(x.to_vec());
            x.fill(1)?;
            divide::launch(device, 0, &mut x)?;
            fault(block_on(device.sync_async()));
        }
        Ok(())
    });
}

#[test]
fn timestamps_are_in_the_order_of_the_work() {
    on_every_device(|device| {
        let mut x = device.upload(&[7; 4096])?;
        let start = match device.timestamp() {
            Err(Error::Unsupported { message, .. }) => {
                report_skip(&message);
                return Ok(());
            }
            start => start?,
        };
        stir::launch(device, 200, &mut x)?;
        let middle = device.timestamp()?;
        stir::launch(device, 200, &mut x)?;
        let end = device.timestamp()?;
        let first = middle.since(&start)?;
        let whole = block_on(end.since_async(&start))?;
        assert!(Duration::ZERO < first && first < whole, "{first:?} of {whole:?}");
        assert_eq!(start.since(&end)?, Duration::ZERO);
        if device.kind().is_gpu() {
            assert!(matches!(end.since(&Device::cpu().timestamp()?), Err(Error::WrongDevice { .. })));
        }
        assert!(block_on(device.time_async(|| stir::launch(device, 200, &mut x)))? > Duration::ZERO);
        Ok(())
    });
}

#[test]
fn a_device_says_what_kind_it_is() {
    on_devices_and_checked(&[], |device| {
        let (kind, is_gpu) = match device.spec().split(':').next() {
            Some("cpu") => (DeviceKind::Cpu, false),
            Some("checked") => (DeviceKind::Checked, false),
            Some("cuda") => (DeviceKind::Cuda, true),
            Some("wgpu") => (DeviceKind::Wgpu, true),
            _ => (DeviceKind::Vulkan, true),
        };
        assert_eq!((device.kind(), device.kind().is_gpu()), (kind, is_gpu));
        Ok(())
    });
}

#[test]
fn queues_share_buffers_and_keep_the_order_of_the_calls() {
    on_every_device(|device| {
        let mut early = device.upload(&[1 << 20; 3000])?;
        divide::launch(device, 2, &mut early)?;
        let queues = [device.clone(), device.new_queue()?, device.new_queue()?];
        assert!(queues.iter().all(|queue| queue == device));
        let mut late = queues[2].zeros(3000)?;
        for turn in 0..9 {
            divide::launch(&queues[(turn + 1) % 3], 2, &mut early)?;
            late.copy_from(&early)?;
            divide::launch(&queues[turn % 3], 1 << 10 >> turn, &mut late)?;
        }
        assert!(early.to_vec()? == [1024; 3000] && late.to_vec()? == [1024 / 4; 3000]);
        let launch = divide::launch(&queues[1], 0, &mut late);
        fault(launch.and_then(|()| device.sync()));
        Ok(())
    });
}
