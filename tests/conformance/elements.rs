//! Buffers of what is not plain: `bool`, tuples, enums, `Option`s, `usize` and structs with padding; and of what is not `Copy`.

use std::fmt::Debug;
use striate::half::f16;
use striate::prelude::*;
use striate::{Error, Storable};
use striate_kernels::algorithms::{inclusive_scan, transform};
use striate_tests::*;

/// No variant is zero.
#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Suit {
    Clubs = 3,
    Hearts = -1,
}

/// It has a gap of each kind: after a narrow integer, a half and a record, within an array, and at its end.
#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Gappy {
    sign: i8,
    suit: Suit,
    half: f16,
    score: Option<f32>,
    pairs: [(u16, bool); 3],
    word: (u32,),
    odd: (bool,),
}

fn gappy(x: u32) -> Gappy {
    Gappy {
        sign: x as i8,
        suit: if x & 256 == 0 { Suit::Clubs } else { Suit::Hearts },
        half: f16::from_f32((x % 100) as f32),
        score: (x & 512 == 0).then_some((x % 1000) as f32),
        pairs: [0, 5, 11].map(|by| ((x >> by) as u16, x >> by & 1 == 1)),
        word: (x,),
        odd: (x & 1024 == 0,),
    }
}

fn gappies(len: usize, seed: u64) -> Vec<Gappy> {
    random(len, seed).into_iter().map(gappy).collect()
}

#[test]
fn items_with_gaps_are_read_and_written() {
    #[kernel]
    fn shuffle(x: &Gappy, own: &mut (bool, i8, u32), best: &mut Option<f32>, lost: &mut bool) {
        *own = (!own.0 && x.odd.0, own.1.min(x.sign), own.2 ^ x.word.0 ^ x.pairs[2].0 as u32);
        *best = x.score.map(|score| score + x.half.to_f32());
        *lost = x.suit == Suit::Hearts;
    }
    under_all_limits(&[], |device| {
        for len in [0, 1, 211] {
            let x = gappies(len, 1);
            let own = Vec::from_iter(random(len, 2).into_iter().map(|x| (x & 256 == 0, x as i8, x)));
            let mut expected = (own, vec![Some(-1.0); len], vec![true; len]);
            let mut found = expected.clone();
            (0..len).for_each(|i| shuffle(&x[i], &mut expected.0[i], &mut expected.1[i], &mut expected.2[i]));
            shuffle::launch(device, &device.upload(&x)?, &mut found.0, &mut found.1, &mut found.2)?;
            assert_eq!(found, expected);
        }
        Ok(())
    });
}

#[test]
fn slices_with_gaps_are_indexed_at_every_depth() {
    #[kernel(scalar)]
    fn mirror(t: Thread, from: &[Gappy], to: &mut [Gappy]) {
        let (i, turn) = (t.index(), t.index() % 3);
        to[i] = from[from.len() - 1 - i];
        to[i].pairs[turn] = (from[i].pairs[2 - turn].0, !to[i].pairs[turn].1);
    }
    let from = gappies(53, 3);
    let mut expected = Vec::from_iter(from.iter().rev().copied());
    for (i, own) in expected.iter_mut().enumerate() {
        own.pairs[i % 3] = (from[i].pairs[2 - i % 3].0, !own.pairs[i % 3].1);
    }
    on_devices_and_checked(&[], |device| {
        let mut to = device.allocate(54)?;
        mirror::over(53).launch(device, &from, &mut to.slice_mut(1..)?)?;
        assert_eq!(to.slice(1..)?.to_vec()?, expected);
        Ok(())
    });
}

#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Tagged<T: Element> {
    tag: u8,
    value: T,
}

#[test]
fn a_generic_kernel_takes_elements_with_gaps_and_makes_its_own() {
    #[kernel]
    fn label<T: Element>(t: Thread, x: &T, own: &mut Option<T>, all: &mut [Tagged<T>]) {
        all[t.count() - 1 - t.index()] = Tagged { tag: t.index() as u8, value: own.unwrap_or(*x) };
        *own = if own.is_some() { None } else { Some(*x) };
    }
    fn case<T: Element + Debug + PartialEq>(device: &Device, make: fn(u32) -> T) -> Outcome {
        let x = Vec::from_iter(random(70, 4).into_iter().map(make));
        let before = Vec::from_iter(random(70, 5).into_iter().map(|x| (x % 3 == 0).then(|| make(x))));
        let mut own = before.clone();
        let mut all = device.zeros(70)?;
        label::launch(device, &x, &mut own, &mut all)?;
        for (i, tagged) in all.to_vec()?.into_iter().rev().enumerate() {
            assert_eq!(tagged, Tagged { tag: i as u8, value: before[i].unwrap_or(x[i]) });
            assert_eq!(own[i], before[i].is_none().then_some(x[i]));
        }
        Ok(())
    }
    on_devices_and_checked(&[], |device| case(device, |x| (x as i8, [x as f32; 2], x & 256 == 0)));
    on_devices_and_checked(&["64-bit integers"], |device| case(device, |x| u64::from(x) * 0x1_0000_0003));
}

#[test]
fn the_library_takes_them_and_gives_them_to_function_values() {
    let x = Vec::from_iter(random(500, 6).into_iter().map(|x| x % 100));
    let mut sum = 0;
    let running = |x: &u32| {
        sum = if *x < 10 { *x } else { sum + x };
        sum
    };
    let expected = Vec::from_iter(x.iter().map(running));
    on_devices_and_checked(&[], |device| {
        let mut starts = device.allocate(x.len())?;
        let mut sums = vec![(false, 0); x.len()];
        transform(device, &x, &mut starts, op!(|x: u32| (x < 10, x)))?;
        let restart = op!(|a: (bool, u32), b: (bool, u32)| if b.0 { b } else { (a.0, a.1 + b.1) });
        inclusive_scan(device, &starts, &mut sums, restart)?;
        assert_eq!(Vec::from_iter(sums.iter().map(|sum| sum.1)), expected);
        Ok(())
    });
}

#[test]
fn they_are_copied_filled_and_read_through_any_view() {
    let x = gappies(10, 7);
    on_every_device(|device| {
        let mut buffer = device.upload(&x)?;
        let mut host = gappies(10, 8);
        let (mut front, mut back) = buffer.split_at_mut(4)?;
        back.slice_mut(2..)?.copy_from(&front)?;
        front.slice_mut(1..3)?.fill(x[9])?;
        let expected = [0, 9, 9, 3, 4, 5, 0, 1, 2, 3].map(|i| x[i]);
        assert_eq!(buffer.try_clone()?.to_vec()?, expected);
        buffer.slice(5..)?.read_into(&mut host[..5])?;
        assert_eq!(host[..5], expected[5..]);
        let mut elsewhere = Device::cpu().zeros(5)?;
        elsewhere.copy_from(&buffer.cast::<[Gappy; 2]>()?)?;
        assert_eq!(elsewhere.to_vec()?.as_flattened(), expected);
        #[cfg(not(target_family = "wasm"))]
        {
            assert_eq!(pollster::block_on(buffer.to_vec_async())?, expected);
            pollster::block_on(buffer.read_into_async(&mut host))?;
            assert_eq!(host, expected);
        }

        let letters = [Ok('é'), Err((true, std::cmp::Ordering::Less)), Ok(char::MAX)];
        assert_eq!(device.upload(&letters)?.to_vec()?, letters);
        Ok(())
    });
}

#[test]
fn a_view_of_the_callers_own_is_sliced_and_regrouped() -> Outcome {
    fn rotate(all: &mut impl Output<Option<u16>>) -> Outcome {
        let mut pairs = all.view_mut().cast::<[Option<u16>; 2]>()?;
        let (mut front, mut back) = pairs.split_at_mut(1)?;
        back.slice_mut(1..)?.copy_from(&front)?;
        Ok(front.fill([None, Some(9)])?)
    }
    let mut all = [Some(1), None, Some(3), Some(4), None, Some(6)];
    rotate(&mut all)?;
    assert_eq!(all, [None, Some(9), Some(3), Some(4), Some(1), None]);
    Ok(())
}

#[test]
fn a_new_buffer_holds_the_same_valid_values_for_the_host_and_for_a_kernel() {
    #[kernel]
    fn number(suit: &Suit, out: &mut i32) {
        *out = *suit as i32;
    }
    on_every_device(|device| {
        drop(device.upload(&[77; 5000])?);
        for suits in [device.allocate(5000)?, device.zeros(5000)?] {
            let mut numbers = vec![0; 5000];
            number::launch(device, &suits, &mut numbers)?;
            assert!(numbers == [3; 5000] && suits.to_vec()? == [Suit::Clubs; 5000]);
        }
        assert_eq!(device.zeros::<(bool, char, Option<f32>)>(1)?.to_vec()?, [(false, '\0', None)]);
        assert_eq!(device.zeros::<Result<u8, u32>>(1)?.to_vec()?, [Ok(0)]);
        Ok(())
    });
}

#[test]
fn no_cast_shows_padding_or_makes_an_invalid_value() {
    on_every_device(|device| {
        let mut bytes = device.upload(&[7u8; 8])?;
        let mut flags = device.upload(&[true; 8])?;
        let refusals = [
            bytes.cast::<bool>().err(),
            bytes.view_mut().cast::<Suit>().err(),
            flags.view_mut().cast::<u8>().err(),
            device.zeros::<Tagged<u32>>(1)?.cast::<u32>().err(),
        ];
        for refusal in refusals {
            assert!(
                matches!(&refusal, Some(Error::Unsupported { message, .. }) if message.contains("cannot be cast"))
            );
        }
        assert_eq!(bytes.cast::<Tagged<u8>>()?.to_vec()?, [Tagged { tag: 7, value: 7 }; 4]);
        Ok(())
    });
}

#[test]
fn a_fault_leaves_valid_values_and_goes_when_they_are_overwritten() {
    #[kernel]
    fn look_up(table: &[(f16, Suit)], at: &u32, out: &mut (f16, Suit)) {
        *out = table[*at as usize];
    }
    let table = [(f16::ONE, Suit::Hearts)];
    let before = (f16::ZERO, Suit::Clubs);
    on_devices_and_checked(&[], |device| {
        let mut host = [before; 3];
        assert!(fault(look_up::launch(device, &table, &[0, 1, 0], &mut host)).contains("out of bounds"));
        assert!(host.iter().all(|own| [Suit::Clubs, Suit::Hearts].contains(&own.1)));

        let mut buffer = device.upload(&[before; 3])?;
        assert!(fault(look_up::launch(device, &table, &[0, 1, 0], &mut buffer)).contains("out of bounds"));
        assert!(fault(buffer.to_vec()).contains("out of bounds"));
        look_up::launch(device, &table, &[0; 3], &mut buffer)?;
        assert_eq!(buffer.to_vec()?, [table[0]; 3]);
        Ok(())
    });
}

#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Token<T> {
    End,
    Letter(char, bool),
    Number { value: T, exponent: i8 },
}

#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Left(u16),
    Right(Suit, f32),
}

#[test]
fn enums_with_fields_are_read_and_written() {
    #[kernel]
    fn parse(token: &mut Token<f32>, out: &mut Result<Side, char>) {
        (*out, *token) = match *token {
            Token::End => (Ok(Side::Left(7)), Token::Letter('é', true)),
            Token::Letter(letter, _) => (Err(letter), Token::Number { value: 0.5, exponent: -3 }),
            Token::Number { value, exponent } => {
                (Ok(Side::Right(Suit::Hearts, value + exponent as f32)), Token::End)
            }
        };
        if *token == Token::End && *out == Ok(Side::Right(Suit::Hearts, 0.0)) {
            *out = Err('0');
        }
    }
    let token = |x: u32| match x % 3 {
        0 => Token::End,
        1 => Token::Letter(char::from((x >> 8) as u8), x & 256 == 0),
        _ => Token::Number { value: (x >> 30) as f32, exponent: -((x >> 8 & 3) as i8) },
    };
    let before = (Vec::from_iter(random(211, 9).into_iter().map(token)), vec![Ok(Side::Left(1)); 211]);
    let mut expected = before.clone();
    expected.0.iter_mut().zip(&mut expected.1).for_each(|(token, out)| parse(token, out));
    on_devices_and_checked(&[], |device| {
        let mut found = before.clone();
        parse::launch(device, &mut found.0, &mut found.1)?;
        assert_eq!(found, expected);
        Ok(())
    });
}

#[test]
fn racing_stores_of_different_variants_leave_a_valid_one() {
    #[kernel(scalar)]
    fn store(side: &Side, cell: &mut [Side]) {
        cell[0] = *side;
    }
    let sides = [Side::Left(9), Side::Right(Suit::Hearts, 2.0)].repeat(10_000);
    on_every_device(|device| {
        let mut cell = [Side::Left(1)];
        store::launch(device, &sides, &mut cell)?;
        // A field may be the zeros of the other store, and those stand for the first `Suit`.
        assert!(
            matches!(cell, [Side::Left(0 | 9) | Side::Right(Suit::Clubs | Suit::Hearts, 0.0 | 2.0)]),
            "{cell:?}"
        );
        Ok(())
    });
}

/// It is plain, and not even `Clone`.
#[kernel]
#[derive(Debug, PartialEq)]
struct Ticket(u32);

#[kernel]
#[derive(Debug, PartialEq)]
enum Seat {
    Free,
    Taken { ticket: Ticket, is_late: bool },
}

#[test]
fn what_cannot_be_cloned_is_lent_to_a_launch() {
    #[kernel(scalar)]
    fn admit(t: Thread, last: &[Ticket], was: &Seat, hand: &mut Option<Ticket>, seats: &mut [Seat]) {
        if let (Seat::Free, Some(ticket)) = (was, hand.take()) {
            seats[2 - t.index()] = Seat::Taken { is_late: ticket.0 > last[0].0, ticket };
        }
    }
    const { assert!(is_plain::<Ticket>() && !is_plain::<Seat>()) };
    let taken = |number, is_late| Seat::Taken { ticket: Ticket(number), is_late };
    on_devices_and_checked(&[], |device| {
        let mut hands = [Some(Ticket(4)), None, Some(Ticket(9))];
        let mut seats = [0; 3].map(|_| Seat::Free);
        let were = vec![Seat::Free, taken(1, true), Seat::Free];
        admit::launch(device, &[Ticket(5)], &were, &mut hands, &mut seats[..])?;
        assert_eq!((hands, seats), ([None, None, None], [taken(9, true), Seat::Free, taken(4, false)]));
        Ok(())
    });
}

const fn is_plain<T: Storable>() -> bool {
    T::IS_PLAIN
}

/// It counts how many clones it is from an original.
#[kernel]
#[derive(Debug, PartialEq)]
struct Generation(u32);

impl Clone for Generation {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

#[kernel]
#[derive(Clone, Debug, PartialEq)]
struct Counts {
    is_new: bool,
    words: usize,
    total: u64,
    moves: [isize; 2],
}

#[test]
fn a_buffer_of_what_is_not_copy_is_made_and_read_by_cloning() {
    #[kernel]
    fn age(generation: &mut Generation) {
        generation.0 *= 10;
    }
    on_devices_and_checked(&[], |device| {
        let mut buffer = device.upload(&[Generation(0), Generation(4)])?;
        age::launch(device, &mut buffer.slice_mut(1..)?)?;
        assert_eq!(buffer.to_vec()?, [Generation(2), Generation(51)]);
        #[cfg(not(target_family = "wasm"))]
        assert_eq!(pollster::block_on(buffer.to_vec_async())?, [Generation(2), Generation(51)]);
        Ok(())
    });
}

#[test]
fn sizes_are_read_and_written_at_every_depth() {
    #[kernel]
    fn count(start: Counts, table: &[isize], at: &usize, counts: &mut Counts, found: &mut Option<usize>) {
        *found = at.checked_sub(3);
        if counts.is_new {
            *counts = start;
        }
        counts.words += *at;
        counts.total += counts.words as u64;
        counts.moves[*at % 2] -= table[*at];
    }
    let table = [5, -7, 0, -1, 1 << 30];
    let at = Vec::from_iter((0..101).map(|i| i * i % 7));
    let start = Counts { is_new: false, words: u32::MAX as usize - 4, total: 1 << 40, moves: [-1 << 30, 0] };
    let old = |words| Counts { is_new: words % 3 == 0, words, total: 1, moves: [-3, 3] };
    let before = (Vec::from_iter((0..101).map(old)), vec![Some(1); 101]);
    let mut expected = before.clone();
    (0..101).for_each(|i| count(start.clone(), &table, &at[i], &mut expected.0[i], &mut expected.1[i]));
    on_devices_and_checked(&["64-bit integers"], |device| {
        let mut counts = device.upload(&before.0)?;
        let mut found = before.1.clone();
        count::launch(device, start.clone(), &table, &at, &mut counts, &mut found)?;
        assert_eq!((counts.to_vec()?, found), expected);
        Ok(())
    });
}

#[cfg(target_pointer_width = "64")]
#[test]
fn a_size_that_does_not_fit_is_refused_or_is_a_fault() {
    #[kernel]
    fn lower(t: Thread, x: &(usize, isize), own: &mut (usize, isize), all: &mut [usize]) {
        *own = (x.0.wrapping_sub(1), x.1 - 1);
        all[t.index()] = all[t.index()].wrapping_sub(1);
    }
    fn refusal<T: Debug>(result: striate::Result<T>) -> String {
        assert!(matches!(result, Err(Error::TooLarge { .. })), "{result:?}");
        result.unwrap_err().to_string()
    }
    on_devices_and_checked(&[], |device| {
        let mut own = [(8, 8); 2];
        let mut all = [8, usize::MAX];
        let message = refusal(lower::launch(device, &[(1, 1), (1, -1 << 40)], &mut own, &mut all));
        assert!(message.contains("in `x`, a number in element 1 is 1099511627776 from zero"), "{message}");
        let message = refusal(lower::launch(device, &[(1, 1); 2], &mut own, &mut all));
        assert!(message.contains("in `all`") && message.contains("old contents"), "{message}");
        assert_eq!((own, all), ([(8, 8); 2], [8, usize::MAX]));

        let mut buffer = device.upload(&[1usize, 2])?;
        for result in [device.upload(&all).map(drop), buffer.copy_from(&all), buffer.fill(1 << 32)] {
            assert!(refusal(result).contains("32 bits"));
        }
        lower::launch(device, &[(1, 0), (u32::MAX as usize, 1 - (1 << 31))], &mut own, &mut buffer)?;
        assert_eq!((own, buffer.to_vec()?), ([(0, -1), ((1 << 32) - 2, -1 << 31)], vec![0, 1]));

        for (x, other, name) in
            [((0, 0), 1, "`usize`"), ((1, 0), 0, "`usize`"), ((1, -1 << 31), 1, "`isize`")]
        {
            let message = fault(lower::launch(device, &[(1, 1), x], &mut own, &mut [1, other]));
            assert!(message.contains(name) && message.contains("in item 1"), "{message}");
        }
        Ok(())
    });
}

#[test]
fn sizes_pass_through_generic_kernels_and_function_values() {
    let step = op!(|x: (usize, isize)| (x.0.wrapping_sub(1), -x.1));
    on_devices_and_checked(&[], |device| {
        let mut out = [(0, 0); 2];
        transform(device, &[(1, 5), (u32::MAX as usize, -6)], &mut out, step)?;
        assert_eq!(out, [(0, -5), (u32::MAX as usize - 1, 6)]);
        assert!(fault(transform(device, &[(1, 5), (0, 0)], &mut out, step)).contains("`usize` overflows"));
        Ok(())
    });
}

#[test]
fn a_non_zero_number_is_an_element_an_argument_and_a_constant() {
    use std::num::{NonZero, NonZeroU8};
    const STEP: NonZero<u32> = NonZero::new(3).unwrap();
    #[kernel]
    fn share(parts: NonZeroU8, whole: &NonZero<u32>, out: &mut Option<NonZero<u32>>) {
        *out = (whole.get() / STEP / u32::from(parts.get())).try_into().ok();
    }
    as_plain!(
        share(NonZero::new(5).unwrap()),
        Vec::from_iter(assorted().into_iter().filter_map(NonZero::new))
    );
}
