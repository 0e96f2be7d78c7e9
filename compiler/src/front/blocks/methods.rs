//! The methods of `Block` that are not primitives, in the kernel language.
//!
//! Here no index is checked, and a `Block` has these methods besides:
//!
//! | method | gives |
//! |---|---|
//! | `width()`, `height()` | the blocks in a row, and the rows in a plane |
//! | `lanes()` | how many neighbouring threads can shuffle: a power of two that divides `size()`, perhaps 1 |
//! | `shuffle(lane, value)` | the value of that one among them |
//! | `cells::<T, LEN>()` | new shared memory, with anything in it |
//! | `scratch::<T>()` | shared memory for a `T` from each thread, which the next such call reuses |
//! | `agreed(cells, index)` | what all threads read there |
//! | `zero::<T>()` | all zeros |

fn x(b: Block) -> usize {
    b.index() % b.width()
}

fn y(b: Block) -> usize {
    b.index() / b.width() % b.height()
}

fn z(b: Block) -> usize {
    b.index() / b.width() / b.height()
}

fn shared<T, const LEN: usize>(b: Block) -> &mut [T; LEN] {
    let cells = b.cells::<T, LEN>();
    let mut first = 0;
    while first < LEN as u32 {
        let own = first + b.thread() as u32;
        if own < LEN as u32 {
            cells[own as usize] = b.zero();
        }
        first += b.size() as u32;
    }
    b.sync();
    cells
}

/// The upper half of what is left is folded onto the lower. Shuffles do the last steps, of the same tree.
fn reduce<T>(b: Block, value: T, f: impl Fn(T, T) -> T) -> T {
    let t = b.thread() as u32;
    let size = b.size() as u32;
    let lanes = b.lanes() as u32;
    let cells = b.scratch::<T>();
    let mut half = if size > 1 { 1 << (31 - (size - 1).leading_zeros()) } else { 0 };
    cells[t as usize] = value;
    while half >= lanes {
        b.sync();
        if t < half && t + half < size {
            cells[t as usize] = f(cells[t as usize], cells[(t + half) as usize]);
        }
        half >>= 1;
    }
    if lanes > 1 {
        let mut own = cells[t as usize];
        while half > 0 {
            let other = b.shuffle((t + half) & (lanes - 1), own);
            if t < half {
                own = f(own, other);
            }
            half >>= 1;
        }
        cells[t as usize] = own;
    }
    b.sync();
    let total = b.agreed(cells, 0);
    b.sync();
    total
}

/// Sklansky's scan: in runs that double, the upper half takes in the last result of the lower. A step stays within
/// an aligned run, so shuffles of any width can do the first ones. Each thread's result is left in its cell.
fn scan<T>(b: Block, mut own: T, f: impl Fn(T, T) -> T, cells: &mut [T]) {
    let t = b.thread() as u32;
    let lanes = b.lanes() as u32;
    let mut half = 1;
    if lanes > 1 {
        while half < lanes {
            let before = b.shuffle((t & !(half - 1)).wrapping_sub(1) & (lanes - 1), own);
            if t & half != 0 {
                own = f(before, own);
            }
            half <<= 1;
        }
    }
    cells[t as usize] = own;
    while half < b.size() as u32 {
        b.sync();
        if t & half != 0 {
            cells[t as usize] = f(cells[((t & !(half - 1)) - 1) as usize], cells[t as usize]);
        }
        half <<= 1;
    }
    b.sync();
}

fn inclusive_scan<T>(b: Block, value: T, f: impl Fn(T, T) -> T) -> T {
    let cells = b.scratch::<T>();
    scan(b, value, f, cells);
    cells[b.thread()]
}

fn exclusive_scan<T>(b: Block, value: T, init: T, f: impl Fn(T, T) -> T) -> T {
    let t = b.thread() as u32;
    let cells = b.scratch::<T>();
    scan(b, value, &f, cells);
    let before = if t == 0 { init } else { f(init, cells[(t - 1) as usize]) };
    b.sync();
    before
}

/// Where the block's tile starts in a slice, and how many elements there are from there on.
fn tile(b: Block, items: usize, len: usize) -> (u32, u32) {
    let first = (b.index() as u32).saturating_mul(b.size() as u32 * items as u32);
    (first, (len as u32).saturating_sub(first))
}

fn load_striped<T, const ITEMS: usize>(b: Block, input: &[T], fill: T) -> [T; ITEMS] {
    let (first, left) = tile(b, ITEMS, input.len());
    std::array::from_fn(|i| {
        let offset = b.size() as u32 * i as u32 + b.thread() as u32;
        if offset < left { input[(first + offset) as usize] } else { fill }
    })
}

fn store_striped<T, const ITEMS: usize>(b: Block, output: &mut [T], items: [T; ITEMS]) {
    let (first, left) = tile(b, ITEMS, output.len());
    for i in 0..ITEMS {
        let offset = b.size() as u32 * i as u32 + b.thread() as u32;
        if offset < left {
            output[(first + offset) as usize] = items[i];
        }
    }
}

/// What a `SharedSlice` parameter starts with.
fn clear<T>(b: Block, cells: &mut [T]) {
    let mut first = 0;
    while first < cells.len() as u32 {
        let own = first + b.thread() as u32;
        if own < cells.len() as u32 {
            cells[own as usize] = b.zero();
        }
        first += b.size() as u32;
    }
    b.sync();
}

fn lane(b: Block) -> usize {
    b.thread() % 32
}

fn subgroup(b: Block) -> usize {
    b.thread() / 32
}

/// The value of another thread of the subgroup. Where fewer than 32 threads can shuffle, it goes through shared memory.
fn exchange<T>(b: Block, value: T, other: u32) -> T {
    if b.lanes() >= 32 {
        return b.shuffle(other & (b.lanes() as u32 - 1), value);
    }
    let cells = b.scratch::<T>();
    cells[b.thread()] = value;
    b.sync();
    let found = cells[other as usize];
    b.sync();
    found
}

fn subgroup_shuffle<T>(b: Block, value: T, lane: usize) -> T {
    let t = b.thread() as u32;
    let other = t & !31 | lane as u32 & 31;
    exchange(b, value, if other < b.size() as u32 { other } else { t })
}

fn subgroup_broadcast<T>(b: Block, value: T, lane: usize) -> T {
    subgroup_shuffle(b, value, lane)
}

/// The same tree as the first five steps of `scan`.
fn subgroup_inclusive_scan<T>(b: Block, mut own: T, f: impl Fn(T, T) -> T) -> T {
    let t = b.thread() as u32;
    let mut half = 1;
    while half < 32 {
        let before = exchange(b, own, if t & half != 0 { (t & !(half - 1)) - 1 } else { t });
        if t & half != 0 {
            own = f(before, own);
        }
        half <<= 1;
    }
    own
}

fn subgroup_exclusive_scan<T>(b: Block, value: T, init: T, f: impl Fn(T, T) -> T) -> T {
    let t = b.thread() as u32;
    let before = exchange(b, subgroup_inclusive_scan(b, value, &f), if t & 31 == 0 { t } else { t - 1 });
    if t & 31 == 0 { init } else { f(init, before) }
}

fn subgroup_reduce<T>(b: Block, value: T, f: impl Fn(T, T) -> T) -> T {
    let last = (b.thread() as u32 | 31).min(b.size() as u32 - 1);
    exchange(b, subgroup_inclusive_scan(b, value, f), last)
}

fn subgroup_ballot(b: Block, vote: bool) -> u32 {
    subgroup_reduce(b, (vote as u32) << (b.thread() as u32 & 31), |p, q| p | q)
}

fn subgroup_any(b: Block, vote: bool) -> bool {
    subgroup_ballot(b, vote) != 0
}

fn subgroup_all(b: Block, vote: bool) -> bool {
    subgroup_ballot(b, !vote) == 0
}
