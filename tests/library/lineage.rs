//! Comparing lineages, recomputing from them, and the cache.

use crate::refused;
use std::collections::HashSet;
use striate::{Device, Result};
use striate_kernels::array::{Expr, Matrix, Vector};
use striate_kernels::lineage::{self, Cache, Lineage, Value};
use striate_kernels::nary;
use striate_tests::*;

fn named(device: &Device, name: &str, entries: &[i32]) -> Result<Vector<i32>> {
    Vector::from_slice(device, entries)?.named(name)
}

/// It has every kind of step.
pub fn everything(x: &Vector<i32>, m: &Matrix<i32>) -> Result<Matrix<i32>> {
    let mut square = (x.outer(x)? - x + m.tcrossprod(m)?.pow(2)).eval()?;
    square.slice_mut(1..)?.assign(-3)?;
    let column = (-square.matmul(x)?.matmul(&square)?.abs() / 2).eval()?.as_matrix(2, 1)?;
    let wide = nary::cbind(&[(&column).into(), 4.into(), m.into()])?;
    let nary::Value::Matrix(capped) = nary::max(&[(&wide).into(), (-1_000_000).into()])? else {
        unreachable!()
    };
    Ok(capped)
}

#[test]
fn the_text_recomputes_the_value_on_any_device() -> Outcome {
    let inputs = |device: &Device, first: i32| -> Result<_> {
        Ok((
            named(device, "x", &[first, 2])?,
            Matrix::from_slice(device, 2, 3, &[1, 0, 2, -1, 3, 1])?.named("m")?,
        ))
    };
    let (x, m) = inputs(&Device::cpu(), 1)?;
    let result = everything(&x, &m)?;
    let (total, of_total) = lineage::of_scalar(|| (&x * 3).eval()?.sum())?;
    let parsed: Lineage = result.lineage().to_string().parse()?;
    assert_eq!((&parsed, parsed.input_names(), total), (result.lineage(), vec!["x", "m"], 9));
    on_every_device(|device| {
        let (x, m) = inputs(device, 5)?;
        let expected = everything(&x, &m)?;
        let values = [("m", Value::from(&m)), ("x", Value::from(&x))];
        let Value::Matrix(again) = parsed.recompute(device, &values)? else { panic!("it is no matrix") };
        assert_eq!((again.to_vec()?, again.lineage()), (expected.to_vec()?, &parsed));
        assert_ne!(again.to_vec()?, result.to_vec()?);
        assert!(matches!(
            of_total.to_string().parse::<Lineage>()?.recompute(device, &values)?,
            Value::Scalar(21)
        ));

        refused(parsed.recompute(device, &values[..1]), &["vector of 2", "`x`"]);
        refused(parsed.recompute(device, &[("x", m.row(0)?.into())]), &["vector of 3", "vector of 2"]);
        refused(parsed.recompute(&checked(), &values), &["`x`", "checked", device.spec()]);
        refused(parsed.recompute::<f32>(device, &[]), &["`i32`", "`f32`"]);
        Ok(())
    });
    Ok(())
}

#[test]
fn lineages_are_equal_when_their_operations_and_names_are() -> Outcome {
    let device = &Device::cpu();
    let (x, same, y) =
        (named(device, "x", &[1, 2])?, named(device, "x", &[1, 2])?, named(device, "y", &[1, 2])?);
    let of = |expression: Expr<i32, 1>| expression.eval().map(|result| result.lineage().clone());
    let first = of((&x + 1) * &y)?;
    assert_eq!(first, of((&same + 1).eval()? * y.try_clone()?)?);
    assert_eq!(
        (first.operation(), first.inputs()[1].name(), first.inputs()[0].operation()),
        ("mul", Some("y"), "add")
    );
    let unnamed = || Vector::from_slice(device, &[1, 2]);
    let others = [
        (&x + 1) * &y,
        (&x + 2) * &y,
        (1 + &x) * &y,
        (&y + 1) * &x,
        (&x - 1) * &y,
        unnamed()? + 1,
        unnamed()? + 1,
    ];
    assert_eq!(others.into_iter().map(of).chain([Ok(first)]).collect::<Result<HashSet<_>>>()?.len(), 7);
    for name in ["", "two words", "%0", "a\nb", "#7", "\u{301}e", "a\u{200b}"] {
        refused(x.clone().named(name), &["cannot name"]);
    }
    Ok(())
}

#[test]
fn different_arrays_of_one_name_stay_different_inputs() {
    on_every_device(|device| {
        let x = named(device, "x", &[1, 2, 3])?;
        let next = (&x * 10).eval()?.named("x")?;
        let expressions = [
            &next - &x,
            (&next + 1) - (&x + 1),
            &next - &x + &x,
            &next - &x + &next,
            &x - &x,
            &x - x.try_clone()?.named("x")? + &x,
        ];
        let cache = Cache::new(1 << 20);
        #[expect(clippy::mutable_key_type, reason = "nothing that changes in a lineage affects its hash")]
        let mut lineages = HashSet::new();
        let expected = [[9, 18, 27], [9, 18, 27], [10, 20, 30], [19, 38, 57], [0; 3], [1, 2, 3]];
        for (place, (expression, expected)) in expressions.into_iter().zip(expected).enumerate() {
            let result = cache.scope(|| expression.eval())?;
            let parsed: Lineage = result.lineage().to_string().parse()?;
            assert_eq!((result.to_vec()?, &parsed), (expected.to_vec(), result.lineage()));
            for lineage in [result.lineage(), &parsed] {
                let again = lineage.recompute(device, &[("x", Value::from(&x)), ("x", Value::from(&x))]);
                if place < 4 {
                    refused(again, &["different arrays named `x`"]);
                } else {
                    assert_eq!(again?.to_vec()?, expected);
                }
            }
            assert!(lineages.insert(parsed), "{place}");
        }
        let both = [("x", Value::from(&x)), ("x", Value::from(&next))];
        refused(x.lineage().recompute(device, &both), &["different arrays were given for `x`"]);

        // What is recomputed has the old names for new arrays.
        let unnamed = Vector::from_slice(device, &[4, 5, 6])?;
        let given = [(unnamed.lineage().name().ok_or("it is an input")?, Value::from(&x))];
        let Value::Vector(again) = unnamed.lineage().recompute(device, &given)? else {
            panic!("it is no vector")
        };
        refused((&unnamed - again).eval()?.lineage().recompute(device, &given), &["different arrays"]);
        Ok(())
    });
}

#[test]
fn a_write_changes_the_lineage_and_so_misses_the_cache() {
    on_every_device(|device| {
        let mut x = named(device, "x", &[1, 2])?;
        let cache = Cache::new(1 << 20);
        #[expect(clippy::mutable_key_type, reason = "nothing that changes in a lineage affects its hash")]
        let mut seen = HashSet::new();
        let mut doubled = |x: &Vector<i32>| {
            assert!(seen.insert(x.lineage().clone()));
            cache.scope(|| (x * 2).eval()?.to_vec())
        };
        assert_eq!(doubled(&x)?, [2, 4]);
        x.slice_mut(1..)?.assign(5)?;
        assert_eq!(doubled(&x)?, [2, 10]);
        x.view_mut()?.fill(3)?;
        assert_eq!(doubled(&x)?, [6, 6]);
        x.assign(4)?;
        assert_eq!(doubled(&x)?, [8, 8]);
        let namesake = named(device, "x", &[7, 7])?;
        assert_eq!(cache.scope(|| (&namesake * 2).eval()?.to_vec())?, [14, 14]);
        assert_eq!(cache.statistics().hits, 0);

        // Nor does a write to a result reach the cache's own copy.
        cache.scope(|| (&namesake * 2).eval())?.view_mut()?.fill(0)?;
        assert_eq!(
            (cache.scope(|| (&namesake * 2).eval()?.to_vec())?, cache.statistics().hits),
            (vec![14, 14], 2)
        );
        for device in [device, &checked()] {
            assert_eq!(cache.scope(|| Vector::filled(device, 2, 1))?.device(), device);
        }
        Ok(())
    });
}

#[test]
fn the_cache_keeps_the_latest_within_its_budget() -> Outcome {
    let x = Vector::filled(&Device::cpu(), 1000, 1)?;
    let cache = Cache::new(9000);
    let hits = |factors: &[i32]| -> Result<u64> {
        let before = cache.statistics().hits;
        for &factor in factors {
            assert_eq!(cache.scope(|| (&x * factor).eval())?.sum()?, 1000 * factor);
            assert!(cache.statistics().bytes <= 9000);
        }
        Ok(cache.statistics().hits - before)
    };
    assert_eq!((hits(&[1, 2, 1, 3])?, hits(&[1, 3])?, hits(&[2])?), (1, 2, 0));
    let before = cache.statistics();
    assert_eq!(cache.scope(|| x.outer(&x))?.len(), 1_000_000);
    assert_eq!((cache.statistics().bytes, cache.statistics().misses), (before.bytes, before.misses + 1));
    assert_eq!(cache.scope(|| Result::<_>::Ok([x.sum()?, x.sum()?]))?, [1000; 2]);
    assert_eq!(cache.statistics().hits, before.hits + 1);
    Ok(())
}

/// A stack of 256 KiB has 2 bytes for each link, and quadratic time would take hours.
#[test]
fn a_chain_100_000_deep_is_handled_on_the_cpu() {
    let chain = || -> Result<()> {
        let device = &Device::cpu();
        let cache = Cache::new(1 << 16);
        let x = named(device, "x", &[0, 1])?;
        let mut eager = x.clone();
        let mut lazy = Expr::from(&x);
        for _ in 0..100_000 {
            (eager, lazy) = (cache.scope(|| (&eager + 1).eval())?, lazy + 1);
        }
        let parsed: Lineage = eager.lineage().to_string().parse()?;
        assert_eq!(HashSet::from([&parsed, eager.lineage(), lazy.eval()?.lineage()]).len(), 1);
        assert_eq!(parsed.recompute(device, &[("x", x.into())])?.to_vec()?, [100_000, 100_001]);
        assert!(format!("{parsed:?}").len() < 200);
        Ok(())
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(chain).expect("a thread starts");
    thread.join().expect("it passes").expect("nothing is refused");
}

#[test]
fn a_shared_step_is_written_once() -> Outcome {
    let mut x = named(&Device::cpu(), "x", &[1])?;
    for _ in 0..200 {
        x = (&x * &x).eval()?;
    }
    assert_eq!(x.lineage().to_string().lines().count(), 204);
    Ok(())
}

#[test]
fn with_tracing_off_a_result_remembers_nothing() -> Outcome {
    let mut x = named(&Device::cpu(), "x", &[1, 2])?;
    assert!(lineage::set_tracing(false));
    x.slice_mut(..1)?.assign(7)?;
    let results = [(&x + 1).eval()?, x.slice(1..)?, x.clone()];
    assert!(!lineage::set_tracing(true));
    assert!(
        results
            .iter()
            .all(|result| result.lineage().operation() == "input" && result.lineage().name() != Some("x"))
    );
    assert_eq!((results[0].to_vec()?, (&x + 1).eval()?.lineage().operation()), (vec![8, 3], "add"));
    Ok(())
}
