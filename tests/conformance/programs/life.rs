//! Life, on buffers of `bool`.

use striate::prelude::*;

const NEIGHBOURS: [(i32, i32); 8] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

#[kernel]
fn life(size: i32, grid: &[bool], at: &i32, next: &mut bool) {
    let (x, y) = (at % size, at / size);
    let alive = NEIGHBOURS
        .iter()
        .map(|&(dx, dy)| (x + dx, y + dy))
        .filter(|(x, y)| (0..size).contains(x) && (0..size).contains(y))
        .filter(|&(x, y)| grid[(y * size + x) as usize])
        .count();
    *next = matches!((grid[*at as usize], alive), (true, 2 | 3) | (false, 3));
}

pub fn check(device: &Device) -> striate::Result<()> {
    let grid: Vec<bool> = (0..400).map(|i| i * 7 % 11 < 4).collect();
    let at: Vec<i32> = (0..400).collect();
    let mut got = vec![false; 400];
    let mut want = vec![false; 400];
    for (a, w) in at.iter().zip(&mut want) {
        life(20, &grid, a, w);
    }
    life::launch(device, 20, &grid, &at, &mut got)?;
    assert_eq!(got, want);
    Ok(())
}
