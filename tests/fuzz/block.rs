//! A stand-in for `Block`, on which a block kernel's twin runs as plain Rust.
//!
//! The twin is `async`, and a barrier is where it yields. The threads take turns in order, from barrier to barrier, and
//! hand the memory on. So a scan is a running total, which shares nothing with the trees that the devices use.

use crate::data::{Cells, Outputs};
use crate::plain::Mishaps;
use std::any::Any;
use std::cell::RefCell;
use std::mem;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::AtomicU32;
use std::task::{Context, Poll, Waker};
use striate::Element;

/// The methods of `Block` in which no thread waits.
#[derive(Clone, Copy)]
pub struct Position {
    thread: usize,
    block: usize,
    extent: [usize; 2],
}

impl Position {
    pub fn thread(self) -> usize {
        self.thread
    }

    pub fn size(self) -> usize {
        self.extent[0]
    }

    pub fn index(self) -> usize {
        self.block
    }

    pub fn count(self) -> usize {
        self.extent[1]
    }

    pub fn load_striped<T: Copy, const ITEMS: usize>(self, input: &[T], fill: T) -> [T; ITEMS] {
        std::array::from_fn(|i| {
            *input.get((self.block * ITEMS + i) * self.size() + self.thread).unwrap_or(&fill)
        })
    }
}

/// All that a block's threads may write: the two outputs, and the shared arrays.
pub struct Memory<S> {
    pub own: Box<[u32]>,
    pub out: Box<[u32]>,
    pub tile: Box<[S]>,
    pub cell: [u32; 1],
    pub counters: [AtomicU32; 4],
}

impl<S> Default for Memory<S> {
    fn default() -> Self {
        let (own, out, tile, cell, counters) = Default::default();
        Self { own, out, tile, cell, counters }
    }
}

/// What lies between the threads of a block.
struct Table<S> {
    /// The memory, between turns.
    memory: Memory<S>,
    /// For each collective so far, the values of the threads that have reached it, combined.
    totals: Vec<Box<dyn Any>>,
}

/// One thread's hold on its block.
pub struct Turn<S> {
    pub memory: Memory<S>,
    has_memory: bool,
    /// How many collectives it has been through.
    collectives: usize,
    table: Rc<RefCell<Table<S>>>,
}

impl<S> Turn<S> {
    /// Takes the memory, or puts it back.
    fn hand_over(&mut self) {
        mem::swap(&mut self.memory, &mut self.table.borrow_mut().memory);
        self.has_memory = !self.has_memory;
    }

    pub fn sync(&mut self) -> impl Future<Output = ()> {
        std::future::poll_fn(|_| {
            self.hand_over();
            if self.has_memory { Poll::Ready(()) } else { Poll::Pending }
        })
    }

    /// Adds this thread's value to the next total, and gives what that was before.
    fn contribute<T: Copy + 'static>(&mut self, value: T, f: &dyn Fn(T, T) -> T) -> Option<T> {
        let totals = &mut self.table.borrow_mut().totals;
        let before = totals.get(self.collectives).and_then(|total| total.downcast_ref().copied());
        match before {
            Some(before) => totals[self.collectives] = Box::new(f(before, value)),
            None => totals.push(Box::new(value)),
        }
        self.collectives += 1;
        before
    }

    pub async fn reduce<T: Copy + 'static>(&mut self, value: T, f: fn(T, T) -> T) -> T {
        self.contribute(value, &f);
        self.sync().await;
        *self.table.borrow().totals[self.collectives - 1].downcast_ref().expect("the threads keep in step")
    }

    pub async fn inclusive_scan<T: Copy + 'static>(&mut self, value: T, f: fn(T, T) -> T) -> T {
        let before = self.contribute(value, &f);
        self.sync().await;
        before.map_or(value, |before| f(before, value))
    }

    pub async fn exclusive_scan<T: Copy + 'static>(&mut self, value: T, init: T, f: fn(T, T) -> T) -> T {
        let before = self.contribute(value, &f);
        self.sync().await;
        before.map_or(init, |before| f(init, before))
    }
}

/// A thread that returns or panics leaves the memory for the others.
impl<S> Drop for Turn<S> {
    fn drop(&mut self) {
        if self.has_memory {
            self.hand_over();
        }
    }
}

type Thread<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// Runs each thread of each block. `start` calls the twin.
pub fn each_block<'a, S: Element>(
    extent: [usize; 2],
    outputs: &mut Outputs,
    start: &dyn Fn(Position, Turn<S>) -> Thread<'a>,
) -> Mishaps {
    let mut mishaps = Mishaps::default();
    for block in 0..extent[1] {
        let tile = (&*Cells::new(extent[0], size_of::<S>(), |_| 0).view()).into();
        let memory =
            Memory { own: outputs.own[..].into(), out: outputs.out[..].into(), tile, ..Memory::default() };
        let table = Rc::new(RefCell::new(Table { memory, totals: Vec::new() }));
        take_turns(block * extent[0], extent[0], &mut mishaps, &|thread| {
            let mut turn =
                Turn { memory: Memory::default(), has_memory: false, collectives: 0, table: table.clone() };
            turn.hand_over();
            start(Position { thread, block, extent }, turn)
        });
        let Memory { own, out, .. } = &table.borrow().memory;
        (outputs.own, outputs.out) = (own.to_vec(), out.to_vec());
    }
    mishaps
}

/// Runs a block's threads until they have all ended, or until the barrier after a panic.
fn take_turns<'a>(
    first_item: usize,
    size: usize,
    mishaps: &mut Mishaps,
    start: &dyn Fn(usize) -> Thread<'a>,
) {
    let mut threads = Vec::new();
    let mut context = Context::from_waker(Waker::noop());
    loop {
        let take_turn = |thread: usize| {
            if thread == threads.len() {
                threads.push(start(thread));
            }
            mishaps.watch(first_item + thread, || threads[thread].as_mut().poll(&mut context))
        };
        let turns = Vec::from_iter((0..size).map(take_turn));
        if turns.contains(&None) || turns.iter().all(|turn| *turn == Some(Poll::Ready(()))) {
            return;
        }
        assert!(!turns.contains(&Some(Poll::Ready(()))), "only some threads reached a barrier");
    }
}
