//! `Option`, `Result`, `Ordering`, `bool`, and the free functions that make no iterator.

use super::{code, digest, mix, rows};
use std::{array, cmp, convert, hint, mem};
use striate::prelude::*;

#[kernel]
fn outcome(result: Result<u32, u32>) -> u32 {
    match result {
        Ok(x) => mix(1, x),
        Err(error) => mix(2, error),
    }
}

// `note` records its calls, and the last case gives the record.
cases! { methods_of_option, &[], rows(),
    |row: [u32; 8]| -> u32 {
        let [a, b] = [row[2], row[3]].map(|x| if x == 0 { None } else { Some(x) });
        let (n, mut calls) = (row[4], 0);
        let mut note = |x: u32| {
            calls = mix(calls, x);
            x + 10
        };
    }
    a.is_some() as u32 + 2 * a.is_none() as u32,
    a.is_some_and(|x| note(x) == 11) as u32,
    a.is_none_or(|x| note(x) == 11) as u32,
    code(a.as_ref().copied()),
    code(a.as_ref().cloned()),
    code(a.as_ref().as_deref().copied()),
    if n > 0 { Some(n).unwrap() } else { 0 },
    a.unwrap_or(note(n)),
    a.unwrap_or_else(|| note(n)),
    a.unwrap_or_default(),
    code(a.map::<u32, _>(&mut note)),
    code(a.inspect(|x| _ = note(*x))),
    a.map_or(n, &mut note),
    a.map_or_else(|| n, &mut note),
    outcome(a.ok_or(n)),
    outcome(a.ok_or_else(|| note(n))),
    a.into_iter().fold(1, mix),
    a.iter().rev().copied().fold(1, mix),
    code(a.and(b)),
    code(a.and_then(|x| x.checked_sub(note(n) - 10))),
    code(a.filter(|x| note(*x) > 11)),
    code(a.or(b)),
    code(a.or_else(|| Some(note(n)))),
    code(a.xor(b)),
    match a.zip(b).unzip() {
        (x, y) => mix(code(x), code(y)),
    },
    code((if n > 0 { Some(a) } else { None }).flatten()),
    match a.map(|x| b.ok_or(x)).transpose() {
        Ok(inner) => code(inner),
        Err(error) => 1000 + error,
    },
    {
        let mut c = a;
        if let Some(x) = c.as_mut() {
            *x += 5;
        }
        for x in c.iter_mut() {
            *x *= 3;
        }
        let mut borrowed = c.as_mut();
        if let Some(x) = borrowed.as_deref_mut() {
            *x += n;
        }
        let seen = code(borrowed.as_deref().copied());
        digest(&[seen, code(c.as_mut().copied()), code(c.as_mut().cloned())])
    },
    {
        let (mut c, mut d, mut e, mut f) = (a, a, a, a);
        *c.insert(n) += 1;
        *d.get_or_insert(n) += 2;
        *e.get_or_insert_with(|| note(n)) += 3;
        *f.get_or_insert_default() += 4;
        digest(&[code(c), code(d), code(e), code(f)])
    },
    {
        let (mut c, mut d, mut e) = (a, a, a);
        let taken = e.take_if(|x| {
            *x += 1;
            *x > n
        });
        digest(&[code(c.take()), code(d.replace(n)), code(taken), code(c), code(d), code(e)])
    },
    calls,
}

cases! { methods_of_result, &[], rows(),
    |row: [u32; 8]| -> u32 {
        let [a, b] = [row[2], row[3]].map(|x| if x < 2 { Err(x) } else { Ok(x) });
        let (n, mut calls) = (row[4], 0);
        let mut note = |x: u32| {
            calls = mix(calls, x);
            x + 10
        };
    }
    a.is_ok() as u32 + 2 * a.is_err() as u32,
    outcome([a, b, Ok(n)].into_iter().inspect(|x| _ = note(outcome(*x))).sum()),
    outcome([a, b].into_iter().product()),
    code([a.ok(), b.ok()].into_iter().sum()),
    code([a.ok(), b.ok()].iter().map(Option::as_ref).product()),
    [n, !n, 7].map(std::num::Wrapping).iter().product::<std::num::Wrapping<u32>>().0,
    a.is_ok_and(|x| note(x) == 12) as u32,
    a.is_err_and(|x| note(x) == 11) as u32,
    mix(code(a.ok()), code(a.err())),
    outcome(a.as_ref().copied().map_err(|error| *error)),
    outcome(a.as_ref().cloned().map_err(|error| *error)),
    outcome(a.as_ref().as_deref().copied().map_err(|error| **error)),
    outcome(a.map(&mut note)),
    outcome(a.map_err(&mut note)),
    a.map_or(n, &mut note),
    a.map_or_else(|error| error + n, &mut note),
    outcome(a.inspect(|x| _ = note(*x))),
    outcome(a.inspect_err(|x| _ = note(*x))),
    a.into_iter().fold(1, mix),
    a.iter().copied().fold(1, mix),
    if a.is_ok() { a.unwrap() } else { 100 + a.unwrap_err() },
    a.unwrap_or(n),
    a.unwrap_or_else(&mut note),
    a.unwrap_or_default(),
    outcome(a.and(b)),
    outcome(a.and_then(|x| if n > 1 { Ok(note(x)) } else { b })),
    outcome(a.or(b)),
    outcome(a.or_else(|error| if n > 1 { Err(note(error)) } else { b })),
    a.map(|x| x.checked_sub(n)).transpose().map_or(0, outcome),
    outcome(a.map(|_| b).flatten()),
    {
        let mut c = a;
        match c.as_mut() {
            Ok(x) => *x += 5,
            Err(error) => *error += 7,
        }
        for x in c.iter_mut() {
            *x *= 3;
        }
        let mut borrowed = c.as_mut();
        if let Ok(x) = borrowed.as_deref_mut() {
            *x += n;
        }
        let seen = code(borrowed.as_deref().copied().ok());
        digest(&[seen, code(c.as_mut().copied().ok()), code(c.as_mut().cloned().ok()), outcome(c)])
    },
    calls,
}

cases! { orderings_bools_and_free_functions, &[], rows(),
    |row: [u32; 8]| -> u32 {
        let (a, b, mut calls) = (row[2], row[3], 0);
        let (first, second) = (a.cmp(&b), row[4].cmp(&row[5]));
        let mut note = |x: u32| {
            calls = mix(calls, x);
            x / 2
        };
    }
    first.is_lt() as u32 + 2 * first.is_eq() as u32 + 4 * first.is_gt() as u32,
    first.is_le() as u32 + 2 * first.is_ne() as u32 + 4 * first.is_ge() as u32,
    first.reverse() as i32 as u32,
    first.then(second) as i32 as u32,
    first.then_with(|| note(a).cmp(&row[4])) as i32 as u32,
    code((a < b).then_some(note(a))),
    code((a < b).then(|| note(b))),
    cmp::min_by(a, b, |x, y| note(*x).cmp(&note(*y))),
    cmp::max_by(a, b, |x, y| note(*x).cmp(&note(*y))),
    cmp::min_by_key(a, b, |x| note(*x)),
    cmp::max_by_key(a, b, |x| note(*x)),
    {
        let mut pair = (a, Some(b));
        let taken = mem::take(&mut pair);
        digest(&[taken.0, code(taken.1), pair.0, code(pair.1)])
    },
    {
        let (mut x, mut y) = (a, b);
        mem::drop(|| x += 1);
        mem::forget(|| y += 1);
        hint::spin_loop();
        mix(x, y)
    },
    digest(&array::repeat::<_, 3>(a)),
    convert::identity(a) + hint::black_box(b),
    hint::select_unpredictable(a < b, row[4], row[5]),
    calls,
}
