//! `println!` and `dbg!` in a kernel write what they do in the plain function.

use std::fmt::Debug;
use striate::half::f16;
use striate::prelude::*;
use striate_tests::{Outcome, children, devices, fault, limited_devices};

/// The variable that tells a child which device to print on.
const PRINTER: &str = "STRIATE_TEST_PRINTER";

/// What a case wrote to stdout and to stderr.
type Printed = [String; 2];

/// Runs `case` in a child for each device, and gives what that printed. The first is given no device, and stands for plain Rust.
/// In a child it gives nothing.
fn printed_by(case: impl Fn(Option<&Device>) -> Outcome) -> Outcome<Vec<(String, Printed)>> {
    if let Ok(spec) = std::env::var(PRINTER) {
        let device = match &*spec {
            "plain" => None,
            "limited" => limited_devices().pop(),
            spec => Some(Device::open(spec)?),
        };
        let mark = || (print!("\u{1}"), eprint!("\u{1}"));
        mark();
        case(device.as_ref())?;
        mark();
        return Ok(Vec::new());
    }
    let mut specs = vec!["plain".to_owned(), "checked".to_owned()];
    specs.extend(devices().iter().map(|device| device.spec().to_owned()));
    specs.extend(limited_devices().pop().map(|_| "limited".to_owned()));
    let test = std::thread::current();
    let run = |spec: String| {
        let filters = ["--exact", test.name().ok_or("a test has a name")?, "--nocapture"];
        let (passed, output) = children::again_with(&[(PRINTER, &spec)], &filters)?;
        let parts = Vec::from_iter(output.split('\u{1}'));
        assert!(passed && parts.len() == 5, "{spec}: {output}");
        Ok((spec, [parts[1].to_owned(), parts[3].to_owned()]))
    };
    specs.into_iter().map(run).collect()
}

/// Every device must print what plain Rust does.
fn require_same(case: impl Fn(Option<&Device>) -> Outcome) -> Outcome {
    if let [(_, expected), rest @ ..] = &printed_by(case)?[..] {
        assert!(!expected.concat().is_empty());
        for (spec, found) in rest {
            let lines = |printed: &Printed| Vec::from_iter(printed.concat().lines().map(str::to_owned));
            lines(found)
                .iter()
                .zip(lines(expected))
                .for_each(|(found, line)| assert_eq!(*found, line, "{spec}"));
            assert_eq!(found, expected, "{spec}");
        }
    }
    Ok(())
}

#[test]
fn numbers_are_formatted_as_rust_formats_them() -> Outcome {
    const LIMIT: i16 = -300;
    #[kernel(scalar)]
    fn show(n: &i32, x: &f32, width: usize) {
        let (byte, odd, letter) = (*n as i8, n & 1 == 1, (*n as u8) as char);
        println!("{n} {0:+} {0:5}|{0:<5}|{0:é^6}|{0:+06} {0:#x} {0:#012X} {0:#o} {0:.1e}", n);
        println!(
            "{byte:#010b} {byte:02x?} {{{LIMIT}}} \"\\ */ // {:?} {:x}",
            width.wrapping_sub(9),
            byte as isize
        );
        println!("{x} {x:?} {x:+.2} {x:08.1} {x:}>9.0?} {x:E} {:.*} {x:w$.p$}", 3, x, w = width, p = 1);
        print!("{odd} {odd:6}| {odd:>6.2} {letter:^3} {letter:4?} {:1$}", 7, width);
        println!();
        eprintln!("{:?} {:7.2}", f16::from_f32(1.5), f16::from_f32(*n as f32));
    }
    let n = [0, 10, -1, 65, i32::MIN, 233, 39];
    let x = [0.0, -0.0, 1e-7, f32::NAN, f32::NEG_INFINITY, 1e21, -2.25];
    require_same(|device| {
        match device {
            Some(device) => show::launch(device, &n, &x, 7)?,
            None => n.iter().zip(&x).for_each(|(n, x)| show(n, x, 7)),
        }
        Ok(())
    })
}

#[kernel]
#[derive(Clone, Copy, Debug)]
struct Point<T> {
    x: T,
    r#in: (bool,),
}

#[kernel]
#[derive(Clone, Copy, Debug)]
enum Figure {
    Empty,
    Line(u8, [i16; 2]),
    Dot { at: Point<f32> },
}

#[kernel]
#[derive(Clone, Copy, Debug)]
enum Side {
    Left = -2,
    Right = 7,
}

#[kernel]
fn noted<T: Debug>(value: T) -> T {
    println!("{value:?}");
    value
}

#[test]
fn compound_values_and_dbg_are_too() -> Outcome {
    #[kernel(scalar)]
    fn show(n: &mut u8) {
        let figure = match *n % 3 {
            0 => Figure::Empty,
            1 => Figure::Line(*n, [-1, *n as i16]),
            _ => Figure::Dot { at: Point { x: *n as f32 / 4.0, r#in: (*n > 3,) } },
        };
        let result: Result<_, Side> =
            if *n < 2 { Ok(()) } else { Err(if *n < 9 { Side::Left } else { Side::Right }) };
        println!("{figure:5.1?} {:#04x?}", (result, n.checked_sub(2), (*n).cmp(&2)));
        dbg!();
        let (_, sum) = dbg!(figure, noted([*n, 2])[0] + 1);
        *n = dbg!(sum * 2);
    }
    require_same(|device| {
        let mut n = [0, 1, 2, 11];
        match device {
            Some(device) => show::launch(device, &mut n)?,
            None => n.iter_mut().for_each(show),
        }
        assert_eq!(n, [2, 4, 6, 24]);
        Ok(())
    })
}

#[test]
fn a_generic_number_is_printed_as_what_it_is() -> Outcome {
    #[kernel(scalar)]
    fn show<T: Number + Debug>(x: &T) {
        println!("{x:6?}");
    }
    fn both<T: Number + Debug>(device: Option<&Device>, x: [T; 2]) -> Outcome {
        match device {
            Some(device) => show::launch(device, &x)?,
            None => x.iter().for_each(show),
        }
        Ok(())
    }
    let has_wide_numbers = |device: &Device| device.limits().has_f64 && device.limits().has_int64;
    let all_do = devices().iter().all(has_wide_numbers);
    require_same(|device| {
        both(device, [-3i8, 100])?;
        both(device, [f16::from_f32(0.1), f16::MAX])?;
        if all_do { both(device, [i64::MIN, 1 << 40]).and(both(device, [0.1, -1e300])) } else { Ok(()) }
    })
}

#[kernel]
fn count_down(x: &mut u32, thread: Thread) {
    assert!(*x != 99);
    if *x > 0 {
        print!("item {}:", thread.index());
        while *x > 0 {
            print!(" {x}");
            *x -= 1;
        }
        println!();
    }
}

#[test]
fn lines_are_whole_and_in_the_order_of_the_items_by_the_time_of_a_read() -> Outcome {
    let counts = Vec::from_iter((0..70_001).map(|i| if i % 2500 < 2 { 1 + i % 3 } else { 0 }));
    require_same(|device| {
        // More launches than a GPU keeps logs for.
        for (len, launches) in [(counts.len(), 1), (2, 70)] {
            let Some(device) = device else {
                for (i, &count) in (0..launches).flat_map(|_| counts[..len].iter().enumerate()) {
                    let numbers = String::from_iter((1..=count).rev().map(|x| format!(" {x}")));
                    print!("{}", if count > 0 { format!("item {i}:{numbers}\n") } else { numbers });
                }
                println!("read");
                continue;
            };
            let mut x = device.zeros(len)?;
            let queue = device.new_queue()?;
            for _ in 0..launches {
                x.copy_from(&counts[..len])?;
                count_down::launch(&queue, &mut x)?;
            }
            assert!(x.to_vec()?.iter().all(|&x| x == 0));
            println!("read");
        }
        Ok(())
    })
}

#[test]
fn blocks_and_indirect_launches_print_by_the_time_of_a_sync() -> Outcome {
    #[kernel(block = 4)]
    fn totals(block: Block) {
        print!("{}.{} ", block.index(), block.thread());
        let total = block.reduce(block.thread() as u32, |a, b| a + b);
        println!("of {total}");
    }
    require_same(|device| {
        match device {
            Some(device) => {
                totals::indirect(&device.upload(&[2])?, 3).launch(device)?;
                device.sync()?;
            }
            None => (0..8).for_each(|item| println!("{}.{} of 6", item / 4, item % 4)),
        }
        println!("synced");
        Ok(())
    })
}

#[test]
fn what_came_before_a_fault_is_printed_and_what_follows_from_it_is_not() -> Outcome {
    #[kernel(scalar)]
    fn invert(x: &mut u32) {
        println!("before {x}");
        *x = 100 / *x;
        println!("after {x}");
    }
    require_same(|device| {
        let Some(device) = device else {
            println!("before 0\nfault\nbefore 0\nfault");
            return Ok(());
        };
        fault(invert::launch(device, &mut [0]));
        println!("fault");
        let mut x = device.zeros(1)?;
        let launches = [invert::launch(device, &mut x), invert::launch(device, &mut x)];
        fault(launches.into_iter().collect::<striate::Result<()>>().and(x.to_vec()));
        println!("fault");
        Ok(())
    })
}

#[test]
fn a_full_log_says_how_many_prints_it_dropped() -> Outcome {
    const ITEMS: usize = 30_000;
    let case = |device: Option<&Device>| {
        device.map_or(Ok(()), |device| Ok(count_down::launch(device, &mut vec![1; ITEMS])?))
    };
    for (spec, [out, error]) in printed_by(case)?.into_iter().skip(1) {
        let note = error.strip_prefix("striate: kernel `count_down` filled its ").ok_or(&*error)?;
        let dropped: usize =
            note.split_once("dropped ").ok_or(note)?.1.trim_end_matches(" prints\n").parse()?;
        // A line is three prints, of which the last shows only in the count.
        let started = out.lines().count();
        let numbered = out.matches(": 1\n").count();
        let ended = (3 * ITEMS - dropped).checked_sub(started + numbered);
        assert!(
            started > 0 && ended.is_some_and(|ended| ended <= numbered),
            "{spec}: {started} lines, {error}"
        );
        assert!(out.lines().all(|line| line.rfind("item") == Some(0)), "{spec}: lines run together");
    }
    Ok(())
}
