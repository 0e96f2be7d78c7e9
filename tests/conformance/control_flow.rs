//! Branches, loops and jumps that lanes take differently.

use striate::prelude::*;
use striate_tests::*;

#[test]
fn labelled_jumps_cross_nested_loops() {
    #[kernel]
    fn search(x: &u32, out: &mut u32) {
        let mut trail = 0;
        'rows: for row in 0..*x % 7 {
            trail = trail * 3 + 1;
            'columns: for column in 0..5 {
                let mut depth = 0;
                while depth < *x >> 3 & 3 {
                    depth += 1;
                    advance(&mut trail, depth);
                    if (trail + *x) % 11 == 3 {
                        continue 'rows;
                    } else if (trail ^ *x) % 13 == 1 {
                        break 'rows;
                    } else if (column + row + *x) % 5 == 2 {
                        continue 'columns;
                    } else if trail % 29 == 1 {
                        *out = trail;
                        return;
                    }
                }
                trail ^= column;
            }
            trail += row;
        }
        *out = trail * 2;
    }
    #[kernel(helper)]
    fn advance(trail: &mut u32, depth: u32) {
        *trail = *trail * 5 + depth;
    }
    agree!(search, finds "`*` overflows");
}

#[test]
fn loops_and_blocks_have_values() {
    #[kernel]
    fn collatz(x: &u32, out: &mut u32) {
        let (mut n, mut steps) = (*x % 500 + 1, 0);
        let (peak_seen, parity) = loop {
            if n == 1 {
                break (false, steps & 1);
            } else if n > 2000 {
                break (true, n & 7);
            }
            n = if n & 1 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        };
        *out = 'pick: {
            if peak_seen {
                break 'pick parity;
            }
            let doubled = { steps * 2 };
            if doubled > 40 {
                break 'pick 99;
            }
            doubled + parity
        };
    }
    agree!(collatz);
}

#[test]
fn a_lane_keeps_what_it_had_when_it_left_a_loop() {
    #[kernel]
    fn last_values(x: &u32, out: &mut u32) {
        // Each is the same in all lanes that are still looping, but not in those that have left.
        let (mut counter, mut before, mut flag) = (0, 0, false);
        loop {
            before += 10;
            if counter == *x % 9 {
                break;
            }
            counter += 1;
            flag = !flag;
        }
        *out = counter + before * 100 + flag as u32 * 100_000;
    }
    agree!(last_values);
}

#[test]
fn a_uniform_exit_waits_for_lanes_that_skipped_ahead() {
    #[kernel]
    fn rounds(x: &u32, out: &mut u32) {
        let mut round = 0;
        *out = 0;
        loop {
            round += 1;
            if (*x >> round) & 1 == 1 && round < 20 {
                continue;
            }
            *out += round;
            if round >= 4 {
                break;
            }
        }
        *out = *out * 64 + round;
    }
    agree!(rounds);
}

#[test]
fn one_arm_does_not_disturb_what_the_other_reads() {
    #[kernel]
    fn arms(x: &u32, out: &mut u32) {
        let mut shared = 5;
        if *x & 1 == 1 {
            shared = 1000;
            for _ in 0..*x % 4 {
                shared += 7;
            }
            *out = shared;
        } else if *x & 2 == 2 {
            while shared < *x % 50 {
                shared *= 2;
            }
            *out += shared;
        }
    }
    agree!(arms);
}

#[test]
fn ranges_end_at_the_limits_of_their_types() {
    #[kernel]
    fn limits(x: &u32, out: &mut u32) {
        *out = 0;
        for i in u32::MAX - *x % 4..=u32::MAX {
            *out += i % 10;
        }
        for byte in *x as u8 | 0xf0..=255 {
            *out += byte as u32;
        }
        for mut i in *x as i32 % 5 - 4..*x as i32 % 3 {
            i *= 2;
            *out = out.wrapping_add_signed(i);
        }
        for _ in *x % 8..=3 {
            *out *= 3;
        }
    }
    agree!(limits);
}

#[test]
fn a_range_is_evaluated_once() {
    #[kernel]
    fn shrinking(x: &u32, out: &mut u32) {
        let mut end = *x % 10;
        *out = 0;
        #[expect(clippy::mut_range_bound, reason = "that is the case")]
        for i in 0..end {
            end -= 1;
            *out += i * end;
        }
    }
    agree!(shrinking);
}

#[test]
fn side_effects_happen_in_rusts_order() {
    #[kernel]
    fn next(state: &mut u32) -> u32 {
        *state = *state * 3 + 1;
        *state
    }
    #[kernel]
    fn order(x: &u32, out: &mut u32) {
        let mut state = *x;
        let difference = state - next(&mut state) * next(&mut state);
        let pair = (state, next(&mut state), state);
        state += next(&mut state);
        let skipped = (*x & 1 == 0 && next(&mut state) & 2 == 0) || (*x & 4 == 0 && next(&mut state) > 50);
        *out = difference ^ (pair.0 * 3 + pair.1 * 5 + pair.2 * 7) ^ (state + skipped as u32);
    }
    agree!(order, finds "`-` overflows");
}

#[test]
fn many_early_returns_in_a_row() {
    macro_rules! ladder {
        ($($step:literal)*) => {
            #[kernel]
            fn ladder(x: &u32, out: &mut u32) {
                $(
                    if *x % 23 == $step {
                        return;
                    }
                    *out = *out * 3 + $step;
                )*
            }
        };
    }
    ladder!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
    agree!(ladder);
}

#[test]
fn a_jump_can_stand_where_a_value_is_expected() {
    #[kernel]
    fn pick(x: u32) -> u32 {
        let half = if x & 1 == 0 { x / 2 } else { return 1 };
        let later;
        if half > 100 {
            later = 3;
        } else if half > 10 {
            return half + if half & 1 == 0 { return 2 } else { 5 };
        } else {
            later = half;
        }
        later * 2
    }
    #[kernel]
    fn caller(x: &u32, out: &mut u32) {
        for i in 0..3 {
            *out += if pick(*x + i) == 2 { continue } else { pick(*x >> i) };
        }
    }
    agree!(caller, finds "`+` overflows");
}

#[test]
fn a_loop_that_no_item_enters_need_not_end() {
    #[kernel]
    fn guarded(x: &u32, out: &mut u32) {
        if *x == 123_456_789 {
            loop {
                *out += 1;
            }
        }
        *out = *x;
    }
    agree!(guarded);
}

#[test]
fn a_counter_is_read_inside_its_loop_and_after_it() {
    #[kernel]
    fn counters(x: &u32, out: &mut u32) {
        let (mut from_zero, mut from_x, mut down) = (0, *x % 5, 40u8);
        while from_zero < 12 && (*x >> from_zero) & 3 != 0 {
            from_x += 1;
            *out += from_zero * from_x;
            from_zero += 1;
            if from_zero == 9 || *x % 13 == from_zero {
                break;
            }
        }
        while down as u32 > *x % 64 && down > 3 {
            down += 253;
        }
        *out ^= from_zero << 8 | from_x << 16 | (down as u32) << 24;
    }
    agree!(counters, finds "`+` overflows");
}

#[test]
fn nothing_runs_once_the_last_lane_has_returned() {
    #[kernel]
    fn survivors(last: u32, x: &u32, flag: &mut [u32]) {
        for round in 0..9 {
            if round == last {
                if *x > 0 {
                    return;
                }
                break;
            }
        }
        flag[0] = 1;
    }
    on_every_device(|device| {
        let mut x = [5; 200];
        let mut flag = [0];
        survivors::launch(device, 3, &x, &mut flag)?;
        assert_eq!(flag, [0]);
        x[77] = 0;
        survivors::launch(device, 3, &x, &mut flag)?;
        assert_eq!(flag, [1]);
        Ok(())
    });
}
