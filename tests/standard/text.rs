//! `str`, and constants that hold it.

use super::{code, mix};
use striate::prelude::*;
use striate_tests::random;

const WORDS: &[(&str, u32)] = &[("a", 1), ("é,", 2), ("", 3)];

#[kernel]
fn spelled(text: &str) -> u32 {
    text.bytes().fold(1, |digest, byte| mix(digest, byte.into()))
}

/// A length, and that many bytes of text.
fn texts() -> Vec<[u8; 21]> {
    let letters = ["a", "B", ",", " ", "\n", "\r", "é", "€", "🦀", "\u{3000}", "a"];
    let text = |bits: u32| {
        let text =
            String::from_iter((0..bits % 6).map(|i| letters[(bits >> (8 + 4 * i)) as usize % letters.len()]));
        std::array::from_fn(|at| {
            if at == 0 { text.len() as u8 } else { *text.as_bytes().get(at - 1).unwrap_or(&0) }
        })
    };
    random(400, 5).into_iter().map(text).collect()
}

cases! { methods_of_text, &[], texts(),
    |bytes: [u8; 21]| -> u32 {
        let text = std::str::from_utf8(&bytes[1..][..bytes[0].into()]).unwrap();
        let all = |digest, part: &str| mix(digest, spelled(part));
    }
    text.chars().rev().fold(1, |digest, c| mix(digest, c.into())),
    text.char_indices().fold(1, |digest, (at, _)| mix(digest, at as u32)),
    text.is_ascii() as u32 + 2 * text.is_empty() as u32 + 4 * text.eq_ignore_ascii_case("ab") as u32,
    if text.is_char_boundary(2) { spelled(&text[..2]) ^ spelled(text.split_at(2).1) } else { 0 },
    text.starts_with('a') as u32 + 2 * text.ends_with(['é', ',']) as u32 + 4 * text.contains("a,") as u32,
    code(text.find(char::is_whitespace).map(|at| at as u32)),
    code(text.rfind("a").map(|at| at as u32)),
    code(text.strip_prefix('€').or(text.strip_suffix("a")).map(spelled)),
    code(text.split_once(',').map(|(left, right)| all(spelled(left), right))),
    text.split(',').fold(1, all),
    text.split("").fold(1, all),
    text.splitn(text.len() % 4, ',').fold(1, all) ^ text.split_terminator(['a', ',']).fold(1, all),
    text.matches("a").count() as u32 + text.match_indices("").fold(1, |digest, (at, _)| mix(digest, at as u32)),
    code(text.rsplit_once("a").map(|(left, right)| all(spelled(left), right))),
    code(text.get(1..).map(spelled)) ^ code(text.split_at_checked(2).map(|(left, _)| spelled(left))),
    text.split_whitespace().fold(1, all) ^ text.split_ascii_whitespace().count() as u32,
    text.lines().fold(1, all),
    all(all(spelled(text.trim()), text.trim_start()), text.trim_end()),
    all(all(spelled(text.trim_ascii()), text.trim_ascii_start()), text.trim_ascii_end()),
    all(spelled(text.trim_matches('a')), text.trim_end_matches(|c: char| !c.is_ascii())),
    spelled(text.trim_start_matches("")),
    (text.as_bytes().get(..2) == Some(b"aB")) as u32 + 2 * str::from_utf8(&bytes[1..3]).is_ok() as u32,
    WORDS.iter().filter(|(word, _)| text.starts_with(*word)).map(|(_, value)| value).sum(),
    match text { "a" | "" => 1, _ => (text != "B") as u32 * 2 },
}

cases! { only_well_formed_bytes_are_text, &[], {
        let edges = [0x41, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xe1, 0xed, 0xf0, 0xf4, 0xf5];
        Vec::from_iter((0..1024).map(|i| [edges[i % 16], edges[i / 16 % 16], edges[i / 256 * 3], 0x80]))
    },
    |bytes: [u8; 4]| -> u32 {}
    (1..=4).fold(0, |all, len| 2 * all + std::str::from_utf8(&bytes[..len]).is_ok() as u32),
}
