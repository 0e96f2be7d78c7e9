//! Stores that race leave one of the stored values in each number, however narrow, and its neighbours as they were.

use striate::half::f16;
use striate::prelude::*;
use striate_tests::*;

#[test]
fn many_items_set_the_same_byte() {
    #[kernel]
    fn visit(node: &u32, seen: &mut [u8]) {
        seen[*node as usize] = 1;
    }
    on_every_device(|device| {
        let mut seen = [0; 4];
        visit::launch(device, &[1; 8], &mut seen)?;
        assert_eq!(seen, [0, 1, 0, 0]);

        let nodes = Vec::from_iter(random(20_000, 1).iter().map(|x| x % 5000));
        let mut seen = vec![0; 5000];
        let mut expected = seen.clone();
        nodes.iter().for_each(|node| visit(node, &mut expected));
        visit::launch(device, &nodes, &mut seen)?;
        assert!(seen == expected);
        Ok(())
    });
}

/// Each narrow number in it shares a word with another.
#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cell {
    word: u32,
    short: i16,
    byte: u8,
    untouched: u8,
    half: f16,
    bytes: [i8; 6],
}

/// Each of its bytes is this one. No two of the marks that are stored combine, bit by bit, into a third.
#[kernel]
fn marked(mark: u8) -> Cell {
    let short = mark as u16 * 0x101;
    Cell {
        word: short as u32 * 0x1_0001,
        short: short as i16,
        byte: mark,
        untouched: mark,
        half: f16::from_bits(short),
        bytes: [mark as i8; 6],
    }
}

#[test]
fn different_values_leave_one_of_them_and_none_other_is_ever_seen() {
    #[kernel]
    fn scribble(t: Thread, mark: &u8, cells: &mut [Cell], seen: &mut Cell) {
        let (cell, new) = (&mut cells[t.index() / 3 % 2], marked(*mark));
        (cell.word, cell.short, cell.byte, cell.half) = (new.word, new.short, new.byte, new.half);
        for turn in 0..5 {
            cell.bytes[(t.index() + turn) % 5] = *mark as i8;
        }
        *seen = *cell;
    }
    const MARKS: [u8; 4] = [0x03, 0x15, 0x46, 0xa8];
    const BEFORE: u8 = 0x30;
    let is_sound = |cell: &Cell| {
        let is_stored = |same: &dyn Fn(Cell) -> bool| MARKS.into_iter().map(marked).any(same);
        is_stored(&|stored| stored.word == cell.word)
            && is_stored(&|stored| stored.short == cell.short)
            && is_stored(&|stored| stored.byte == cell.byte)
            && is_stored(&|stored| stored.half == cell.half)
            && cell.bytes[..5].iter().all(|&byte| MARKS.contains(&(byte as u8)))
            && [cell.untouched, cell.bytes[5] as u8] == [BEFORE; 2]
    };
    let marks = Vec::from_iter(random(50_000, 2).into_iter().map(|x| MARKS[x as usize % 4]));
    on_every_device(|device| {
        for items in [8, marks.len()] {
            let mut cells = [marked(BEFORE); 3];
            let mut seen = vec![marked(0); items];
            scribble::launch(device, &marks[..items], &mut cells, &mut seen)?;
            assert_eq!(cells[..2].iter().chain(&seen).find(|cell| !is_sound(cell)), None);
            assert_eq!(cells[2], marked(BEFORE));
        }
        Ok(())
    });
}

#[test]
fn the_threads_of_a_block_set_the_same_narrow_cells() {
    #[kernel(block = 64)]
    fn vote(block: Block, out: &mut [u8]) {
        let (mut any, mut choice) = (block.shared::<bool, 2>(), block.shared::<u8, 2>());
        (any[0], choice[1]) = (true, 1 << (block.thread() % 4));
        block.sync();
        out[block.index()] = choice[1] + choice[0] + 16 * any[0] as u8 + 32 * any[1] as u8;
    }
    on_every_device(|device| {
        let mut found = [0; 9];
        vote::blocks(9).launch(device, &mut found)?;
        assert!(found.iter().all(|byte| [17, 18, 20, 24].contains(byte)), "{found:?}");
        Ok(())
    });
}
