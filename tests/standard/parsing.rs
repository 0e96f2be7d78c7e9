//! Numbers from text.

use std::num::{IntErrorKind, ParseIntError};
use std::str::FromStr;
use striate::prelude::*;
use striate_tests::random;

/// A length, and that many bytes.
fn padded<const N: usize>(text: &str) -> [u8; N] {
    assert!(text.len() < N, "{text}");
    std::array::from_fn(
        |at| if at == 0 { text.len() as u8 } else { *text.as_bytes().get(at - 1).unwrap_or(&0) },
    )
}

#[kernel]
fn outcome(result: Result<u64, ParseIntError>) -> u64 {
    result.unwrap_or_else(|error| match error.kind() {
        IntErrorKind::Empty => 1001,
        IntErrorKind::InvalidDigit => 1002,
        IntErrorKind::PosOverflow => 1003,
        _ => 1004,
    })
}

#[kernel]
struct Ratio(u8, u8);

#[kernel]
impl FromStr for Ratio {
    type Err = Option<ParseIntError>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (above, below) = text.split_once('/').ok_or(None)?;
        Ok(Self(above.parse()?, below.parse()?))
    }
}

const INTEGERS: &str = "|+|-|0|-0|+7|--1|+-1| 1|1 |007|127|128|-128|-129|255|256|999x|9x99|ff|-Z|é|true|false|3/4|3/|\
    4294967295|4294967296|9223372036854775807|9223372036854775808|-9223372036854775808|-9223372036854775809|\
    18446744073709551615|18446744073709551616|-18446744073709551615|99999999999999999999x";

cases! { integers_are_parsed_with_the_same_errors, &["64-bit integers"], Vec::from_iter(INTEGERS.split('|').map(padded)),
    |bytes: [u8; 24]| -> u64 {
        let text = std::str::from_utf8(&bytes[1..][..bytes[0].into()]).unwrap();
    }
    outcome(text.parse::<u8>().map(u64::from)),
    outcome(text.parse::<i8>().map(|number| number as u64)),
    outcome(u32::from_str(text).map(u64::from)),
    outcome(text.parse()),
    outcome(text.parse::<i64>().map(|number| number as u64)),
    outcome(i16::from_str_radix(text, 36).map(|number| number as u64)),
    if text.len() < 10 { outcome(text.parse::<usize>().map(|number| number as u64)) } else { 0 },
    text.parse::<bool>().map_or(77, u64::from),
    text.parse::<Ratio>().map_or_else(|error| error.is_some().into(), |Ratio(above, below)| (above * below).into()),
}

fn floats() -> Vec<[u8; 64]> {
    let special = "|.|-|e5|1e|1e+|.e1|1.|.5|-0|+0.0e99|1.2.3|1x|1e5x| 1|inf|-Infinity|infinit|nan|1E3|00.00120|1e400|1e-400|\
        1e99999999999|0.1|0.5|16777217|16777217.00000000000000000001|16777219|9007199254740993|9007199254740993.1|\
        3.4028235e38|3.4028236e38|1.4e-45|7e-46|7.1e-46|1.1754943e-38|1.7976931348623157e308|1.7976931348623159e308|\
        2.2250738585072011e-308|4.9e-324|2.4703282292062327e-324|2.4703282292062328e-324";
    let others =
        random(60, 9).into_iter().map(|x| format!("{}.{}e{}", x % 1000, x, (x >> 20) as i32 % 45 - 22));
    special.split('|').map(String::from).chain(others).map(|text| padded(&text)).collect()
}

cases! { floats_are_parsed_to_the_nearest, &["64-bit integers", "`f64`"], floats(),
    |bytes: [u8; 64]| -> u64 {
        let text = std::str::from_utf8(&bytes[1..][..bytes[0].into()]).unwrap();
    }
    text.parse::<f32>().map_or(77, |float| float.to_bits().into()),
    text.parse().map_or(77, f64::to_bits),
}
