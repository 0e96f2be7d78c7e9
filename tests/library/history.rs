//! What long histories cost, to keep and to recompute, in bytes.

use crate::refused;
use striate::{Device, Result};
use striate_kernels::array::{Expr, Matrix, Vector};
use striate_kernels::lineage::{self, Cache, Lineage};
use striate_kernels::nary;
use striate_tests::*;

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

#[test]
fn an_endless_loop_takes_bounded_memory_by_default_on_the_cpu() -> Outcome {
    let mut x = Vector::from_slice(&Device::cpu(), &[0i32; 4])?;
    let (outcome, usage) = heap::usage(|| (0..250_000).try_for_each(|_| x.assign(&x * 1 + 1)));
    outcome?;
    assert!(usage.peak < 40 << 20, "{usage:?}");
    assert_eq!((x.to_vec()?, x.lineage().is_cut()), (vec![250_000; 4], true));
    Ok(())
}

#[test]
fn a_loop_of_any_shape_keeps_no_more_than_the_limit_on_the_cpu() -> Outcome {
    const LIMIT: usize = 300;
    let device = &Device::cpu();
    let cache = Cache::new(4096);
    let fresh = || Vector::from_slice(device, &[1, 2]);
    let mut x = fresh()?;
    let mut lazy = Expr::from(&fresh()?);
    let mut pair = [fresh()?, fresh()?];
    let mut written = fresh()?;
    let mut sliced = fresh()?;
    let mut cached = fresh()?;
    let mut wide = Matrix::filled(device, 1, 1, 1)?;
    let mut long_names = fresh()?;
    // Partial sums of 1, 2, 4… inputs, whose depth is only the logarithm of their size.
    let mut levels: [Option<Vector<i32>>; 32] = Default::default();
    type Turn<'a> = &'a mut dyn FnMut(i32) -> Result<()>;
    let loops: [(&str, Turn<'_>); 9] = [
        ("shared", &mut |_| x.assign(&x * &x)),
        ("lazy", &mut |turn| {
            lazy = &lazy + turn;
            Ok(())
        }),
        ("coupled", &mut |_| {
            pair = [(&pair[0] + &pair[1]).eval()?, (&pair[0] - &pair[1]).eval()?];
            Ok(())
        }),
        ("written", &mut |turn| written.slice_mut(1..)?.assign(turn)),
        ("sliced", &mut |_| sliced.slice(..).map(|all| sliced = all)),
        ("cached", &mut |_| cache.scope(|| cached.assign(&cached + 1))),
        ("wide", &mut |turn| {
            let operands = Vec::from_iter((turn..turn + 20).map(Into::into).chain([(&wide).into()]));
            let nary::Value::Matrix(greatest) = nary::max(&operands)? else { unreachable!() };
            wide = greatest;
            Ok(())
        }),
        ("long names", &mut |_| long_names.assign(&long_names + fresh()?.named(&"n".repeat(4000))?)),
        ("shallow", &mut |_| {
            let mut carry = fresh()?;
            for level in &mut levels {
                let Some(other) = level.take() else {
                    *level = Some(carry);
                    break;
                };
                carry = (carry + other).eval()?;
            }
            Ok(())
        }),
    ];
    lineage::set_history_limit(LIMIT);
    for (name, turn) in loops {
        let (outcome, usage) = heap::usage(|| (0..6000).try_for_each(turn));
        outcome?;
        assert!(usage.peak < 2000 * LIMIT as isize, "{name}: {usage:?}");
    }
    Ok(())
}

#[test]
fn a_history_that_was_cut_says_so() {
    lineage::set_history_limit(20);
    on_every_device(|device| {
        let first = Vector::from_slice(device, &[0, 1])?.named("x")?;
        let (mut x, inputs) = (first.clone(), [("x", first.into())]);
        (0..19).try_for_each(|_| x.assign(&x + 1))?;
        assert_eq!(x.lineage().recompute(device, &inputs)?.to_vec()?, [19, 20]);
        x.assign(&x + 1)?;
        assert_eq!((x.lineage().operation(), x.lineage().name()), ("cut", None));

        x.assign(&x * 2)?;
        let text = x.lineage().to_string();
        let parsed: Lineage = text.parse()?;
        assert!(
            text.starts_with("striate-lineage 2\ntype i32\n%0 = cut #") && parsed == *x.lineage(),
            "{text}"
        );
        for lineage in [x.lineage(), &parsed] {
            assert!(lineage.is_cut());
            refused(lineage.recompute(device, &inputs), &["was cut", "set_history_limit"]);
        }
        assert_eq!((x.to_vec()?, x.named("x")?.lineage().is_cut()), (vec![40, 42], false));
        Ok(())
    });
}

/// The bytes are counted only where buffers are on the heap.
#[test]
fn recomputing_writes_in_place() {
    on_every_device(|device| {
        let is_counted = device.spec().starts_with("cpu");
        let (len, turns) = if is_counted { (1_000_000, 5000) } else { (1000, 50) };
        let recomputes = |name: &str, expected: &Vector<i32>| -> Outcome {
            let parsed: Lineage = expected.lineage().to_string().parse()?;
            let (again, usage) = heap::usage(|| parsed.recompute::<i32>(device, &[]));
            assert!(again?.to_vec()? == expected.to_vec()?, "{name}");
            assert!(!is_counted || usage.allocated < 10 * 4 * len, "{name}: {usage:?}");
            Ok(())
        };
        let mut x = Vector::filled(device, len, 0)?;
        (0..turns).try_for_each(|i| x.slice_mut(i..i + 1)?.assign(1))?;
        recomputes("numbers", &x)?;

        let mut x = Vector::filled(device, len, 1)?;
        let mut total = Vector::filled(device, 2, 0)?;
        for i in 1..50 {
            let before = x.slice(i - 1..i)?.try_clone()?;
            let next = x.slice(i - 1..i)? * 3;
            x.slice_mut(i..i + 1)?.assign(next)?;
            x.slice_mut(100 + i..101 + i)?.assign(before)?;
            let moved = x.slice(i..i + 1)?;
            x.slice_mut(200 + i..201 + i)?.assign(moved)?;
            total.assign(&total + x.slice(..300)?.slice(i..i + 2)?)?;
        }
        assert_eq!(x.slice(201..204)?.to_vec()?, [3, 9, 27]);
        recomputes("its own entries", &x)?;
        recomputes("reads between writes", &total)?;
        recomputes("reads that are needed last", &(x.slice(..2)? + &total).eval()?)
    });
}
