//! Parsing integers, with `Result` and `?`.

use striate::prelude::*;

#[kernel]
#[derive(Clone, Copy)]
enum ParseError {
    Empty,
    BadDigit,
    Overflow,
}

#[kernel]
fn parse(field: &[u8]) -> Result<i32, ParseError> {
    let (negative, digits) = match field {
        [] => return Err(ParseError::Empty),
        [b'-', rest @ ..] => (true, rest),
        _ => (false, field),
    };
    let mut n: i32 = 0;
    for &c in digits {
        if !c.is_ascii_digit() {
            return Err(ParseError::BadDigit);
        }
        n = n.checked_mul(10).and_then(|n| n.checked_add((c - b'0') as i32)).ok_or(ParseError::Overflow)?;
    }
    Ok(if negative { -n } else { n })
}

#[kernel]
fn parse_fields(text: &[u8], span: &[u32; 2], value: &mut i32, status: &mut u8) {
    match parse(&text[span[0] as usize..span[1] as usize]) {
        Ok(n) => (*value, *status) = (n, 0),
        Err(e) => *status = 1 + e as u8,
    }
}

pub fn check(device: &Device) -> striate::Result<()> {
    let text = b"-123456789012x34-5678".repeat(20);
    let s: Vec<[u32; 2]> = (0..300).map(|i| [i, i + i % 13]).collect();
    let mut v = vec![0; 300];
    let mut st = vec![0; 300];
    let mut ev = vec![0; 300];
    let mut es = vec![0; 300];
    for i in 0..300 {
        parse_fields(&text, &s[i], &mut ev[i], &mut es[i]);
    }
    parse_fields::launch(device, &text, &s, &mut v, &mut st)?;
    assert_eq!((v, st), (ev, es));
    Ok(())
}
