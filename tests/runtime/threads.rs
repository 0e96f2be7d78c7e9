//! A launch on the CPU gets along with the threads of the program that makes it.

use rayon::prelude::*;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;
use striate::prelude::*;
use striate_tests::*;

#[kernel]
fn stir(rounds: u32, x: &mut u32) {
    for i in 0..rounds {
        *x = x.wrapping_mul(31).wrapping_add(i) ^ (*x >> 7);
    }
}

/// Fails, where a deadlock would hang the suite.
fn ends(case: impl FnOnce() + Send + 'static) {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        case();
        sender.send(())
    });
    receiver.recv_timeout(Duration::from_secs(600)).expect("it neither deadlocks nor panics");
}

#[test]
fn a_launch_runs_none_of_the_callers_other_jobs() {
    ends(|| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        let shards = Vec::from_iter((0..64).map(|_| Mutex::new(vec![1u32; 1024])));
        let job = |job: usize| {
            thread_local!(static IS_LAUNCHING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
            assert!(!IS_LAUNCHING.replace(true), "a job has started within a launch");
            stir::launch(&Device::cpu(), 30, &mut *shards[job % 64].lock().unwrap()).unwrap();
            IS_LAUNCHING.set(false);
        };
        pool.install(|| (0..2).for_each(|_| (0..256).into_par_iter().for_each(job)));
        let mut expected = 1;
        (0..8).for_each(|_| stir(30, &mut expected));
        assert!(shards.iter().all(|shard| *shard.lock().unwrap() == [expected; 1024]));
    });
}

#[test]
fn a_launch_ends_while_all_of_rayons_threads_wait_for_its_caller() {
    ends(|| {
        static DATA: Mutex<[u32; 4096]> = Mutex::new([1; 4096]);
        let mut data = DATA.lock().unwrap();
        rayon::spawn_broadcast(|_| drop(DATA.lock()));
        stir::launch(&Device::cpu(), 300, &mut *data).unwrap();
        let mut expected = 1;
        stir(300, &mut expected);
        assert!(*data == [expected; 4096]);
    });
}

#[test]
fn large_arrays_and_elements_fit_a_small_stack() -> Outcome {
    #[kernel]
    #[allow(clippy::manual_memcpy, reason = "both arrays are to be indexed at run time")]
    fn diffuse<const N: usize>(steps: u32, source: &u32, out: &mut f64) {
        let (mut now, mut next) = ([0.0f64; N], [0.0f64; N]);
        now[*source as usize % N] = 1.0;
        for _ in 0..steps {
            for i in 1..N {
                next[i] = now[i - 1];
            }
            for i in 1..N {
                now[i] += next[i];
            }
        }
        *out = now[N / 2];
    }
    #[kernel]
    fn choose<T: Element>(which: &u32, a: &T, b: &mut T) {
        *b = if *which == 0 { *a } else { *b };
    }
    let on_a_small_stack = thread::Builder::new().stack_size(1 << 20).spawn(|| {
        let sources = Vec::from_iter(2000..2070);
        let mut plain = vec![0.0; 70];
        sources.iter().zip(&mut plain).for_each(|(source, out)| diffuse::<4096>(2, source, out));
        assert_eq!(plain[45..50], [0.0, 1.0, 2.0, 1.0, 0.0]);
        on_devices_with(&["`f64`"], |device| {
            let mut launched = vec![0.0; 70];
            diffuse::launch::<4096>(device, 2, &sources, &mut launched)?;
            assert_eq!(launched, plain);
            if device.spec().starts_with("cpu") {
                let which = Vec::from_iter((0..70).map(|i| i % 2));
                let mut rows = vec![[1u32; 8000]; 70];
                choose::launch(device, &which, &vec![[2; 8000]; 70], &mut rows)?;
                assert!(rows.iter().zip(which).all(|(row, which)| *row == [2 - which; 8000]));
            }
            Ok(())
        });
    });
    on_a_small_stack?.join().map_err(|_| "it failed".into())
}
