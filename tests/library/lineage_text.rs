//! The stored format of a lineage.

use crate::{alike, refused};
use striate::Device;
use striate_kernels::array::{Matrix, Vector};
use striate_kernels::lineage::Lineage;
use striate_tests::*;

/// It must open in every later release.
const VERSION_1: &str = include_str!("version-1.lineage");

#[test]
fn version_1_is_written_and_read() -> Outcome {
    let device = &Device::cpu();
    let x = Vector::from_slice(device, &[1, 2])?.named("x")?;
    let m = Matrix::from_slice(device, 2, 3, &[1, 0, 2, -1, 3, 1])?.named("m")?;
    assert_eq!(crate::lineage::everything(&x, &m)?.lineage().to_string(), VERSION_1);
    let again = VERSION_1.parse::<Lineage>()?.recompute(device, &[("x", x.into()), ("m", m.into())])?;
    assert_eq!(again.to_vec()?, [-376, 4, 1, 0, 2, -42, 4, -1, 3, 1]);
    Ok(())
}

/// So must this.
const VERSION_2: &str = include_str!("version-2.lineage");

#[test]
fn version_2_has_cuts_and_arrays_that_share_a_name() -> Outcome {
    let parsed: Lineage = VERSION_2.parse()?;
    assert_eq!((parsed.to_string().as_str(), parsed.is_cut()), (VERSION_2, true));

    let twice = |version: u32| {
        format!(
            "striate-lineage {version}\ntype i32\n%0 = input x 2\n%1 = input x 2\n%2 = add %0 %1\nresult %2"
        )
    };
    let device = &Device::cpu();
    let one = twice(1).parse::<Lineage>()?;
    let two = twice(2).parse::<Lineage>()?;
    let inputs = [("x", Vector::from_slice(device, &[1, 2])?.into())];
    assert_eq!(one.recompute(device, &inputs)?.to_vec()?, [2, 4]);
    refused(two.recompute(device, &inputs), &["different arrays named `x`"]);
    assert_ne!(one, two);
    Ok(())
}

#[test]
fn unnamed_inputs_of_another_process_are_never_taken_for_ones_own() -> Outcome {
    let name = Vector::from_slice(&Device::cpu(), &[1])?.lineage().name().ok_or("it is an input")?.to_owned();
    if std::env::var_os("STRIATE_TEST_NAME").is_some() {
        println!("named {name}");
        return Ok(());
    }
    let this = std::thread::current();
    let in_a_child = || -> Outcome<String> {
        let filters = ["--exact", this.name().ok_or("it has a name")?, "--nocapture"];
        let (_, output) = children::again_with(&[("STRIATE_TEST_NAME", "1")], &filters)?;
        Ok(output.lines().find_map(|line| line.split_once("named #")).ok_or("it printed no name")?.1.into())
    };
    assert_ne!(in_a_child()?, in_a_child()?);
    Ok(())
}

#[test]
fn names_may_have_marks_in_either_spelling() -> Outcome {
    let device = &Device::cpu();
    let composed = "caf\u{e9}";
    let decomposed = "cafe\u{301}";
    let named = |name: &str| Vector::from_slice(device, &[1, 2])?.named(name);
    for name in [composed, decomposed, "नमस्ते", "น้ำ", "தமிழ்", "x\u{304}", "v\u{20d7}"]
    {
        let parsed: Lineage = (named(name)? * 2).eval()?.lineage().to_string().parse()?;
        assert_eq!(parsed.input_names(), [name]);
        assert_eq!(parsed.recompute(device, &[(name, named("y")?.into())])?.to_vec()?, [2, 4]);
    }
    let first = named(composed)?;
    let second = named(decomposed)?;
    assert_eq!(first.lineage(), second.lineage());
    assert_eq!(first.lineage().recompute(device, &[(decomposed, (&second).into())])?.to_vec()?, [1, 2]);
    refused((first - second).eval()?.lineage().recompute::<i32>(device, &[]), &["different arrays"]);
    Ok(())
}

#[test]
fn an_error_quotes_only_an_excerpt() -> Outcome {
    let device = &Device::cpu();
    let long = "9".repeat(100_000);
    let steps = [
        long.clone(),
        format!("%1 = {long}"),
        format!("%1 = neg %{long}"),
        format!("%1 = neg {long}"),
        format!("%1 = scalar {long}"),
        format!("%1 = input {long}! 2"),
        format!("%1 = cut {long}! 2"),
        format!("%1 = input y {long}"),
        format!("%1 = add{}", " %0".repeat(10_000)),
        format!("%{long} = neg %0\n%{long} = neg %0"),
        format!("result %{long}"),
    ];
    let texts = steps.map(|step| format!("striate-lineage 2\ntype i32\n%0 = input x 2\n{step}"));
    let mut messages =
        Vec::from_iter(texts.iter().map(|text| refused(text.parse::<Lineage>(), &["line"]).to_string()));
    let named = |device: &Device, entries: &[i32]| Vector::from_slice(device, entries)?.named(&long);
    let x = named(device, &[1])?;
    let other = named(device, &[1, 2])?;
    let wrong = [vec![], vec![other.clone()], vec![named(&checked(), &[1])?], vec![x.clone(), other]];
    for arrays in wrong {
        let inputs = Vec::from_iter(arrays.into_iter().map(|array| (long.as_str(), array.into())));
        messages.push(refused(x.lineage().recompute(device, &inputs), &["999…"]).to_string());
    }
    let sum = (&x + named(device, &[2])?).eval()?;
    messages.push(refused(sum.lineage().recompute::<i32>(device, &[]), &["999…"]).to_string());
    messages.push(refused(x.clone().named(&format!("{long} ")), &["has ' '"]).to_string());
    messages.extend([x.lineage(), sum.lineage()].map(|lineage| format!("{lineage:?}")));
    assert!(
        messages.iter().all(|message| message.len() < 250),
        "{:?}",
        messages.iter().map(String::len).max()
    );
    Ok(())
}

#[test]
fn it_is_read_as_an_editor_leaves_it() -> Outcome {
    let edited = [
        format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n")),
        VERSION_1.replace('\n', "\r"),
        format!("\n\n{}", VERSION_1.replace('\n', " \t\n  \n")),
        VERSION_1.replace(' ', " \t").trim_end().into(),
    ];
    for text in edited {
        assert_eq!(text.parse::<Lineage>()?.to_string(), VERSION_1);
    }
    Ok(())
}

#[test]
fn every_float_survives_the_text() -> Outcome {
    for number in [0.1f32, -0.0, 1e-45, f32::MAX, f32::NEG_INFINITY, -f32::NAN] {
        let single = Vector::filled(&Device::cpu(), 1, number)?;
        let double = Vector::filled(&Device::cpu(), 1, f64::from(number) / 3.0)?;
        let parsed: Lineage = single.lineage().to_string().parse()?;
        assert!(alike(&parsed.recompute(&Device::cpu(), &[])?.to_vec()?, &[number]));
        assert_eq!((&parsed, &double.lineage().to_string().parse()?), (single.lineage(), double.lineage()));
    }
    Ok(())
}

#[test]
fn each_mistake_names_its_line() {
    let steps = [
        ("%1 = frobnicate %0", "`frobnicate` is no operation"),
        ("%1 = neg %7", "`%7` is no earlier step"),
        ("%1 = neg %1", "`%1` is no earlier step"),
        ("%1 = neg 0", "found `0`"),
        ("%0 = neg %0", "defined twice"),
        ("%1 = add %0", "cannot take a vector of 2"),
        ("%1 = add", "needs an operand"),
        ("%1 = sin %0", "needs floats"),
        ("%1 = cbind %0", "operand 0 is a vector"),
        ("%1 = scalar 1,5", "found `1,5`"),
        ("%1 = scalar 3000000000", "an `i32`"),
        ("%1 = input y", "expected `input NAME SHAPE`"),
        ("%1 = input y 2*2", "found `2*2`"),
        ("%1 = input y 99999999999x99999999999", "more entries"),
        ("%1 = part 1 2 %0", "does not lie within"),
        ("%1 = part 18446744073709551615 2 %0", "does not lie within"),
        ("%1 = cut #1 2", "version 1 has no `cut`"),
        ("type i32", "found `type i32`"),
        ("\0", "found `\\0`"),
    ];
    for (step, words) in steps {
        let text = format!("striate-lineage 1\r\ntype i32\r\n\r\n%0 = input x 2\r\n{step}\r\nresult %1\r\n");
        refused(text.parse::<Lineage>(), &["line 5:", words]);
    }
    refused("".parse::<Lineage>(), &["line 1:", "empty"]);
    refused("\nstriate-lineage 3\n".parse::<Lineage>(), &["line 2:", "version `3`"]);
    refused("striate-lineage 1\ntype u8".parse::<Lineage>(), &["line 2:", "`type u8`"]);
    refused(VERSION_1.repeat(2).parse::<Lineage>(), &["nothing after"]);
}

/// `result %1` could be all that is left of `result %12`.
#[test]
fn text_that_is_cut_short_is_never_read_as_something_else() {
    for end in 0..VERSION_1.trim_end().len() {
        refused(VERSION_1[..end].parse::<Lineage>(), &["line "]);
    }
}

#[test]
fn no_change_of_one_word_makes_reading_or_recomputing_panic() -> Outcome {
    let device = &Device::cpu();
    let words = Vec::from_iter(VERSION_1.split_inclusive([' ', '\n']));
    let inputs =
        [("x", Vector::filled(device, 2, 1)?.into()), ("m", Matrix::filled(device, 2, 3, 1)?.into())];
    let others = ["", "0 ", "0x0 ", "max ", "dot ", "rbind ", "nary.sum ", "%0 ", "%0\n"];
    let mut computed = 0;
    for place in 0..words.len() {
        for other in words.iter().chain(&others) {
            let text = [&words[..place], &[*other], &words[place + 1..]].concat().concat();
            computed += usize::from(
                text.parse::<Lineage>().and_then(|lineage| lineage.recompute(device, &inputs)).is_ok(),
            );
        }
    }
    assert!(computed > 2 * words.len(), "{computed}");
    Ok(())
}
