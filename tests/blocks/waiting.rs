//! A loop that waits for another item is refused. One that only retries is not, and works.

#[cfg(not(target_family = "wasm"))]
use crate::compile::launchable;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use striate::prelude::*;
use striate_tests::*;

/// Whether a block kernel with this body is refused for waiting. `R` stands for the ordering.
#[cfg(not(target_family = "wasm"))]
fn waits(body: &str) -> bool {
    let source = format!(
        "fn k(b: Block, n: u32, x: &[u32], a: &[AtomicU32], f: &[AtomicF32], w: &[AtomicU64], m: &mut [u32], y: &mut [f32]) {{
            let (t, me) = (b.thread(), b.thread() as u32 + 1);
            {}
        }}",
        body.replace("R)", "Relaxed)").replace("R,", "Relaxed,")
    );
    match launchable(&syn::parse_str(&source).expect(&source)).expect(&source).open().kernel(false) {
        Ok(_) => false,
        Err(refusal) if refusal.to_string().starts_with("this loop can go round") => true,
        Err(refusal) => panic!("{source}\n{refusal}"),
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it tests the front end, which runs only in the macro")]
fn every_kind_of_wait_is_refused() {
    let bodies = [
        // Locks.
        "while a[0].swap(1, R) == 1 {}",
        "while a[x[t] as usize % 16].swap(me, R) != 0 {}",
        "while a[0].compare_exchange(0, me, R, R).is_err() {}",
        "loop { match a[0].compare_exchange_weak(0, 1, R, R) { Ok(_) => break, Err(_) => continue } }",
        "while a[0].fetch_or(1 << (t % 32), R) & 1 << (t % 32) != 0 {}",
        "while a[0].fetch_and(0, R) == 0 {}",
        "while a[0].fetch_max(1, R) == 1 {}",
        "while a[0].fetch_add(1, R) >= n { a[0].fetch_sub(1, R); }",
        "while f[0].swap(1.0, R) == 1.0 {}",
        "loop { if a[0].load(R) == 0 && a[0].swap(1, R) == 0 { break; } }",
        "loop { let s = a[0].load(R); if s > 0 && a[0].compare_exchange(s, s - 1, R, R).is_ok() { break; } }",
        "let mut s = 0; while let Err(now) = a[0].compare_exchange(s & !1, s | 1, R, R) { s = now; }",
        "let mut done = false; while !done { if a[0].swap(1, R) == 0 { m[0] += 1; a[0].store(0, R); done = true; } }",
        "'all: loop { for lock in a { if lock.compare_exchange(0, 1, R, R).is_ok() { break 'all; } } }",
        "let ticket = a[0].fetch_add(1, R); while a[1].load(R) != ticket {} a[1].fetch_add(1, R);",
        "let take = || a[0].swap(1, R) == 0; while !take() {}",
        "while a[0].fetch_update(R, R, |free| free.checked_sub(1)).is_err() {}",
        "while a[0].update(R, R, |_| 1) == 1 {}",
        "while f[0].compare_exchange(0.0, 1.0, R, R).is_err() {}",
        "while w[0].swap(1 << 40, R) == 1 << 40 {}",
        "while w[0].fetch_max(1 << 40, R) != 0 {}",
        // Counting and backing off are no progress.
        "let mut spins = 0; while a[0].swap(1, R) == 1 { spins += 1; } m[t] = spins;",
        "while a[0].swap(1, R) == 1 { a[1].fetch_add(1, R); }",
        "let mut pause = 1; loop { if a[0].swap(1, R) == 0 { break; } if pause > 64 { continue; } for _ in 0..pause {} pause *= 2; }",
        // Flags and counts.
        "while a[0].load(R) == 0 {}",
        "while a[t].load(R) == 0xdead {}",
        "while a[0].fetch_add(0, R) < n {}",
        "a[0].fetch_add(1, R); while (a[0].load(R) as usize) < b.count() {}",
        "while f[0].load(R) < 10.0 {}",
        "let mut seen = 0; while seen != 3 { seen |= a[0].load(R); }",
        "let mut i = 0; while i < t { if a[i].load(R) != 0 { i += 1; } }",
        "loop { let mut all = true; for j in 0..500 { all &= a[j].load(R) != 0; } if all { break; } }",
        "while !a.iter().any(|flag| flag.load(R) == 7) {}",
        "let mut i = t; loop { match a[i].load(R) { 0 => {} 1 => i -= 1, _ => break } }",
        "for i in 0..t { while a[i].load(R) == 0 {} }",
        // Shared and plain memory.
        "let lock = b.shared::<AtomicU32, 1>(); while lock[0].swap(1, R) == 1 {} lock[0].store(0, R);",
        "let turn = b.shared::<AtomicU32, 1>(); while turn[0].load(R) != t as u32 {} turn[0].fetch_add(1, R);",
        "let mut turn = b.shared::<u32, 1>(); while turn[0] != t as u32 {} turn[0] += 1;",
        "if t == 0 { m[0] = 1; } while m[0] == 0 {}",
        "while t > 0 && m[t - 1] == 0 {} m[t] = 1;",
        "loop { if m[0] == 0 { m[0] = 1; break; } }",
        // A whole block.
        "while b.reduce(a[0].load(R), u32::min) == 0 {}",
        "loop { let got = t == 0 && a[0].swap(1, R) == 0; if b.reduce(got, |p, q| p | q) { break; } }",
    ];
    assert_eq!(Vec::from_iter(bodies.into_iter().filter(|body| !waits(body))), [""; 0]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it tests the front end, which runs only in the macro")]
fn loops_that_can_end_alone_are_accepted() {
    let bodies = [
        // Retries.
        "loop { let s = a[0].load(R); if s >= me || a[0].compare_exchange(s, me, R, R).is_ok() { break; } }",
        "let mut s = 0; while let Err(now) = a[0].compare_exchange_weak(s, s * 3, R, R) { s = now; }",
        "let mut s = f32::from_bits(a[0].load(R));
         while y[t] > s { match a[0].compare_exchange(s.to_bits(), y[t].to_bits(), R, R) { Ok(_) => break, Err(now) => s = f32::from_bits(now) } }",
        "let mut old = 0.0f32; loop { let assumed = old;
         old = f32::from_bits(a[0].compare_exchange(assumed.to_bits(), (assumed + 1.0).to_bits(), R, R).unwrap_or_else(|now| now));
         if old == assumed || n == u32::MAX { break; } }",
        "let (mut high, mut low) = (0, 0);
         while let Err(now) = a[0].compare_exchange(high << 16 | low, me << 16 | low, R, R) { (high, low) = (now >> 16, now & 0xffff); }",
        "while a[0].load(R) < me { a[0].fetch_max(me, R); }",
        "loop { let w = a[0].load(R); if w == u32::MAX { break; } let bit = 1 << (!w).trailing_zeros(); if a[0].fetch_or(bit, R) & bit == 0 { break; } }",
        "let _ = a[0].fetch_update(R, R, |s| s.checked_sub(n)); a[1].update(R, R, |_| 1); a[2].fetch_nand(me, R);",
        "f[0].fetch_max(y[t], R); f[1].fetch_min(0.0, R); let _ = f[2].try_update(R, R, |s| (s < 9.0).then_some(s * 2.0));",
        "let mut s = f[0].load(R); while let Err(now) = f[0].compare_exchange_weak(s, s * y[t], R, R) { s = now; }",
        "let mut s = 0; while let Err(now) = w[0].compare_exchange(s, s + (1 << 40), R, R) { s = now; }",
        "while let Ok(i) = a[0].fetch_update(R, R, |left| left.checked_sub(1)) { m[i as usize] = 0; }",
        "while w[0].fetch_add(1 << 32, R) >> 32 < n as u64 {}",
        // Tables, lists and forests.
        "let mut i = t; while let Err(key) = a[i].compare_exchange(0, me, R, R) { if key == me { break; } i = (i + 1) % a.len(); }",
        "let mut i = me; loop { let key = a[i as usize].load(R); if key == me { break; }
         if key == 0 { if a[i as usize].compare_exchange(0, me, R, R).is_ok() { break; } } else { i = n & (i + x[t]); } }",
        "let (mut i, mut key) = (t, me); while key != 0 { key = a[i].swap(key, R); i = key as usize % 7; }",
        "let mut i = me; while i != 0 { i = a[i as usize].load(R); }",
        "loop { let top = a[0].load(R); if top == 0 || a[0].compare_exchange(top, m[top as usize], R, R).is_ok() { break; } }",
        "let root = |mut i: u32| { while a[i as usize].load(R) < i { i = a[i as usize].load(R); } i };
         loop { let (p, q) = (root(me), root(n)); if p == q || a[p.max(q) as usize].compare_exchange(p.max(q), p.min(q), R, R).is_ok() { break; } }",
        "loop { let p = a[t].load(R); let q = a[p as usize].load(R); if p == q { break; } a[t].fetch_min(q, R); }",
        // Queues of work.
        "loop { let i = a[0].fetch_add(n, R) as usize; if i >= x.len() { break; } a[i + t].store(0, R); }",
        "loop { let i = a[0].load(R); if i >= 9 { break; } if a[0].compare_exchange(i, i + n, R, R).is_ok() { m[t] += 1; } }",
        "loop { let own = if t == 5 { a[0].fetch_add(1, R) } else { 0 }; if b.reduce(own, u32::max) >= n { break; } }",
        // Bounded waits.
        "for _ in 0..1000 { if a[0].swap(1, R) == 0 { break; } }",
        "let mut left = n; while a[0].load(R) == 0 && left > 0 { left -= 1; }",
        "let mut spins = 0; while a[0].load(R) == 0 { spins += 1; assert!(spins < 1000); }",
        // An item's own data, and what a barrier has settled.
        "while m[t] > 1 { if m[t] % 2 == 0 { m[t] /= 2; } else if n > 0 { m[t] = 3 * m[t] + 1; } }",
        "loop { m[t] /= n; if m[t] > 9 { continue; } break; }",
        "let mut i = t; while i > 0 && m[i - 1] > m[i] { m.swap(i - 1, i); i -= 1; }",
        "let (mut i, mut j) = (0, 9); while i < 9 && j < 18 { if m[i] < m[j] { i += 1; } else if m[i] >= m[j] { j += 1; } } m[t] = 0;",
        "let mut coins = b.shared::<u32, 64>(); coins[t] = x[t]; b.sync();
         let mut left = n; while left > 0 { for j in 0..64 { if coins[j] <= left { left -= coins[j]; break; } } }",
        // A block that works until nothing changes.
        "loop { let new = (y[t] + y[t + 1]) / 2.0; let change = b.reduce((new - y[t]).abs(), f32::max); y[t] = new; b.sync(); if change < 0.1 { break; } }",
        "while b.reduce(a[x[t] as usize].load(R) == 1 && a[t].swap(1, R) == 0, |p, q| p | q) {}",
    ];
    assert_eq!(Vec::from_iter(bodies.into_iter().filter(|body| waits(body))), [""; 0]);
}

#[test]
fn items_that_retry_all_get_through() {
    #[kernel(helper)]
    fn root(parents: &[AtomicU32], mut node: u32) -> u32 {
        while parents[node as usize].load(Relaxed) != node {
            node = parents[node as usize].load(Relaxed);
        }
        node
    }
    /// Takes edges from a queue, puts each key in a hash set, and joins each edge's ends.
    #[kernel]
    fn connect(_t: Thread, edges: &[[u32; 2]], next: &[AtomicU32], set: &[AtomicU32], parents: &[AtomicU32]) {
        while let Some(&[from, to]) = edges.get(next[0].fetch_add(1, Relaxed) as usize) {
            let mut slot = to as usize % 5;
            while let Err(key) = set[slot].compare_exchange(0, to, Relaxed, Relaxed)
                && key != to
            {
                slot = (slot + 1) % set.len();
            }
            loop {
                let (p, q) = (root(parents, from), root(parents, to));
                let (low, high) = (p.min(q), p.max(q));
                if low == high || parents[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok()
                {
                    break;
                }
            }
        }
    }
    on_devices_and_checked(&[], |device| {
        let edges = Vec::from_iter((0..200).map(|i| i * 37 % 97).map(|node| [node, node + 3]));
        let mut set = [0; 128];
        let mut parents = Vec::from_iter(0..100);
        connect::over(64).launch(device, &edges, &mut [0], &mut set, &mut parents)?;
        set.sort();
        assert!(set.into_iter().skip_while(|key| *key == 0).eq(3..100), "{set:?}");
        let parents = Vec::from_iter(parents.into_iter().map(AtomicU32::new));
        assert!((0..100).all(|node| root(&parents, node) == node % 3));
        Ok(())
    });
}
