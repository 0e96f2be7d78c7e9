//! Whatever mistake is made in a kernel, the compiler refuses it at some token, or writes valid code that means the same
//! after the passes as before them.
//!
//! Each of the suite's kernels is changed one token at a time, as a slip of the hand would change it.

#[expect(dead_code, reason = "other suites use the rest")]
mod compile;
mod evaluate;

use evaluate::Halt;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use striate_compiler::back::{ptx, rust, shader};
use striate_compiler::front::check::Stop;
use striate_compiler::ir::{Fault, Function};
use syn::spanned::Spanned;

const SOURCES: [&str; 14] = [
    include_str!("blocks/atomics.rs"),
    include_str!("blocks/barriers.rs"),
    include_str!("blocks/collectives.rs"),
    include_str!("conformance/arrays.rs"),
    include_str!("conformance/generics.rs"),
    include_str!("conformance/halves.rs"),
    include_str!("conformance/references.rs"),
    include_str!("conformance/control_flow.rs"),
    include_str!("conformance/faults.rs"),
    include_str!("conformance/inference.rs"),
    include_str!("conformance/iterators.rs"),
    include_str!("conformance/matching.rs"),
    include_str!("conformance/slices.rs"),
    include_str!("conformance/usize_width.rs"),
];

/// How many mutants a kernel has for each of its tokens.
const SLIPS: usize = 1;

/// What a token may become, besides nothing or another token of its kernel.
const STRANGERS: &str = "1.5 true None () (1, 2) (0..2) (|x| x) (&mut 1) (Some(1)) (return) (loop {}) [1, 2] [0; 0] [..] f32 isize u64 bool usize _ & * - !";

/// Adds the functions that follow a `#[kernel]`, at any depth.
fn find_kernels(tokens: TokenStream, found: &mut Vec<TokenStream>) {
    let tokens = Vec::from_iter(tokens);
    let is_body =
        |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        match tokens[at..].iter().position(is_body) {
            Some(body)
                if group.to_string() == "[kernel]" || group.to_string().starts_with("[kernel (block") =>
            {
                found.push(tokens[at + 1..=at + body].iter().cloned().collect())
            }
            _ => find_kernels(group.stream(), found),
        }
    }
}

/// Every token, groups included, in order.
fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let with_inner = |token: TokenTree| match &token {
        TokenTree::Group(group) => [vec![token.clone()], flatten(group.stream())].concat(),
        _ => vec![token],
    };
    tokens.into_iter().flat_map(with_inner).collect()
}

/// Replaces the token at which `countdown` reaches zero.
fn replace(tokens: TokenStream, countdown: &mut isize, with: Option<&TokenTree>) -> TokenStream {
    let each = |token| {
        *countdown -= 1;
        match token {
            _ if *countdown == -1 => with.cloned(),
            TokenTree::Group(group) => {
                let mut changed = Group::new(group.delimiter(), replace(group.stream(), countdown, with));
                changed.set_span(group.span());
                Some(changed.into())
            }
            token => Some(token),
        }
    };
    tokens.into_iter().filter_map(each).collect()
}

/// How far a mutant got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// It is a helper, or uses one.
    Unlaunched,
    /// It was left to rustc to explain.
    Invalid,
    Refused,
    /// It is a block kernel, or did not end on any arguments.
    Compiled,
    /// It does the same before the passes and after them.
    Compared,
}

/// Requires that a mistake is pinned on a part of the source, in words that are meant for the user.
fn refusal(stop: Stop) -> Fate {
    let is_in_source = |span: Span| !span.byte_range().is_empty();
    match stop {
        Stop::Import(path) => {
            assert!(is_in_source(path.span()), "an unknown name is nowhere in the source");
            Fate::Unlaunched
        }
        Stop::Invalid(span) => {
            assert!(is_in_source(span.token()), "an invalid program has no span");
            Fate::Invalid
        }
        Stop::Refused(error) => {
            let message = error.to_string();
            assert!(!message.is_empty() && !message.contains("Striate could not"), "{message}");
            assert!(is_in_source(error.span()), "no span for: {message}");
            Fate::Refused
        }
    }
}

/// Takes a function through the compiler. Reading the back ends' output is slow, so `turn` picks at most one of them.
fn compile(item: &syn::ItemFn, turn: usize) -> Result<Fate, Stop> {
    let Some(template) = compile::front_end(item)? else { return Ok(Fate::Unlaunched) };
    let (open, sample) = (template.clone().open().kernel(false)?, template.sample());
    let (code, kernel) = (rust::code(&open, true), sample.kernel(false)?);
    let ptx = ptx::module(&kernel, "sm_80".parse().unwrap());
    match turn % 16 {
        0 | 8 => _ = shader::compile(&kernel).expect("naga validates the shaders"),
        2 | 6 | 10 | 14 => _ = ptx_interpreter::Module::load(&ptx).expect("the PTX is valid"),
        4 => _ = syn::parse2::<syn::ItemImpl>(quote!(impl Code for Mutant { #code })).expect("it is Rust"),
        _ => _ = sample.kernel(true).expect("`checked` takes what the other devices do"),
    }
    let is_compared =
        kernel.function().threads.is_none() && compare(&sample.emitted()?, kernel.function(), turn as u64);
    Ok(if is_compared { Fate::Compared } else { Fate::Compiled })
}

/// Requires that the passes have kept a function's meaning, on small, middling and large numbers. It gives whether
/// any run could tell.
fn compare(before: &Function, after: &Function, seed: u64) -> bool {
    let is_decided = |most: &u32| {
        let arguments = evaluate::arguments(before, *most, seed);
        match [before, after].map(|function| evaluate::run(function, arguments.clone(), seed)) {
            [Err(Halt::Undecided), _] | [_, Err(Halt::Undecided)] => return false,
            [Err(_), Err(_)] => {}
            [Ok(_), Err(Halt::Fault(Fault::WideUsize | Fault::WideIsize))] => return false,
            [Ok(expected), Ok(found)] => {
                let pairs = expected.iter().flatten().zip(found.iter().flatten());
                let mut known = pairs.filter_map(|(expected, found)| expected.zip(*found));
                assert!(
                    known.all(|(a, b)| a == b),
                    "from {arguments:?}\nthe passes change {expected:?}\nto {found:?}"
                );
            }
            [expected, found] => {
                panic!("from {arguments:?}\nthe passes change {:?} to {:?}", expected.err(), found.err())
            }
        }
        true
    };
    [3, 63, u32::MAX].into_iter().filter(is_decided).count() > 0
}

#[test]
fn a_spare_semicolon_is_no_mistake() {
    let item = syn::parse_str("fn spare(x: &mut u32) { ; *x += 1;; if *x > 2 { ; } }").unwrap();
    assert_eq!(compile(&item, 0).unwrap_or_else(refusal), Fate::Compared);
}

#[test]
fn a_slip_is_refused_at_its_place_or_compiled_to_what_it_says() {
    let (mut kernels, mut fates, mut failures) = (Vec::new(), BTreeMap::new(), Vec::new());
    SOURCES.iter().for_each(|source| find_kernels(source.parse().unwrap(), &mut kernels));
    let strangers = Vec::from_iter(STRANGERS.parse::<TokenStream>().unwrap());
    for (seed, kernel) in (0..).zip(kernels) {
        let own = flatten(kernel.clone());
        for (turn, numbers) in striate_tests::random(3 * SLIPS * own.len(), seed).chunks(3).enumerate() {
            let pool = [&own[..], &strangers, &strangers, &[]][numbers[0] as usize % 4];
            let with = pool.get(numbers[1] as usize % pool.len().max(1));
            let mutant = replace(kernel.clone(), &mut ((numbers[2] as usize % own.len()) as isize), with);
            let Ok(item) = syn::parse2(mutant.clone()) else { continue };
            match catch_unwind(AssertUnwindSafe(|| compile(&item, turn).unwrap_or_else(refusal))) {
                Ok(fate) => *fates.entry(fate).or_insert(0) += 1,
                Err(_) => {
                    println!("in {mutant}\n");
                    failures.push(mutant);
                }
            }
        }
    }
    println!("{fates:?}");
    assert!(failures.is_empty(), "{} mutants failed", failures.len());
    for (fate, least) in
        [(Fate::Invalid, 1000), (Fate::Refused, 150), (Fate::Compiled, 40), (Fate::Compared, 250)]
    {
        assert!(fates.get(&fate).is_some_and(|count| *count >= least), "too few are {fate:?}");
    }
}
