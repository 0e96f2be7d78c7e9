//! Ranges as values: in fields, arguments, elements and constants, and as variables that change.

use std::ops::{Range, RangeInclusive};
use striate::prelude::*;
use striate_tests::*;

#[kernel]
#[derive(Clone, Debug, Default, PartialEq)]
struct Booking {
    room: u8,
    nights: Range<u16>,
}

#[kernel]
struct Band {
    limits: RangeInclusive<u32>,
    rate: u32,
}

const BANDS: [Band; 2] = [Band { limits: 0..=9, rate: 1 }, Band { limits: 10..=300, rate: 2 }];

#[test]
fn ranges_are_passed_stored_and_compared() {
    #[kernel]
    fn overlap(open: Range<u16>, booking: &Booking, out: &mut (Booking, u32, bool)) {
        let mut nights = booking.nights.clone();
        nights.start = nights.start.max(open.start);
        nights.end = nights.end.min(open.end);
        let rate = |night| BANDS.iter().find(|band| band.limits.contains(&night)).map_or(3, |band| band.rate);
        let price = nights.clone().map(|night| rate(night.into())).sum::<u32>() + nights.len() as u32;
        let is_whole = nights == booking.nights;
        *out =
            (Booking { nights: if nights.is_empty() { 0..0 } else { nights }, ..*booking }, price, is_whole);
    }
    let booking = |x: u32| Booking { room: x as u8, nights: (x % 23) as u16..(x % 37) as u16 };
    as_plain!(overlap(5..30), Vec::from_iter(assorted().into_iter().map(booking)));
}

#[test]
fn a_closed_range_remembers_that_it_has_been_gone_through() {
    #[kernel]
    fn advance(range: &mut RangeInclusive<u8>, sum: &mut u32) {
        *sum = range.next().map_or(1000, u32::from) + range.next_back().map_or(2000, u32::from);
        *sum += range.clone().count() as u32;
    }
    let ranges = [0..=0, 254..=255, 250..=255, RangeInclusive::new(3, 2), 1..=3];
    on_devices_and_checked(&[], |device| {
        let mut found = ranges.clone();
        let mut expected = ranges.clone();
        for _ in 0..3 {
            let mut sums = [0; 5];
            let mut plain = [0; 5];
            advance::launch(device, &mut found, &mut sums)?;
            expected.iter_mut().zip(&mut plain).for_each(|(range, sum)| advance(range, sum));
            assert_eq!((&found, sums), (&expected, plain));
        }
        Ok(())
    });
}

#[test]
fn every_kind_of_range_can_be_kept_and_used_later() {
    #[kernel]
    #[allow(clippy::redundant_slicing, reason = "that is one of the ranges")]
    fn run(table: &[u32], x: &u32, out: &mut [u32; 9]) {
        let at = *x as usize % 7;
        let (head, closed, tail, all) = (..at, ..=at, at.., ..);
        let sum = |part: &[u32]| part.iter().sum::<u32>();
        let mut own = [1, 2, 3, 4, 5, 6, 7, 8];
        own.copy_within(head, 1);
        let parts = [0..at, at..8, 2..3];
        let mut ids = *x..;
        let letters = 'a'..=char::from(b'a' + at as u8);
        let Range { start, end } = parts[*x as usize % 3].clone();
        *out = [
            sum(&table[head]) + 100 * sum(&table[closed]),
            sum(&table[tail.clone()]) + 100 * sum(&table[all]),
            table.get(at..at + 4).map_or(99, sum) + table.get(parts[1].clone()).map_or(99, sum),
            sum(&own[parts[1].clone()]),
            ids.next().unwrap() + ids.nth(2).unwrap() + ids.start,
            letters.rev().fold(0, |digest, letter| digest * 3 + letter as u32),
            ('\u{d7fe}'..'\u{e002}').count() as u32 + "kernel!"[head].len() as u32,
            closed.contains(&3) as u32
                + 2 * tail.contains(&3) as u32
                + 4 * ((1, 2)..(3, 0)).contains(&(at, 1)) as u32,
            (10 * start + end) as u32,
        ];
    }
    as_plain!(run(&[3, 1, 4, 1, 5, 9, 2, 6][..]), assorted());
}
