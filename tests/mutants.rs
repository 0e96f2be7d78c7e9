//! The compiler never panics, and never writes bad code, whatever mistake is made in a kernel.
//!
//! Each of the suite's kernels is changed one token at a time, as a slip of the hand would change it.

mod compile;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use striate_compiler::back::{ptx, rust, shader};
use striate_compiler::front::Instance;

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
                Some(Group::new(group.delimiter(), replace(group.stream(), countdown, with)).into())
            }
            token => Some(token),
        }
    };
    tokens.into_iter().filter_map(each).collect()
}

/// Whether the function got through every back end.
fn compiles(item: &syn::ItemFn, with_shaders: bool) -> bool {
    let Some(template) = compile::launchable(item) else { return false };
    let close = |instance: Instance, watched| {
        let kernel = instance.kernel(watched).map_err(|refusal| refusal.to_string());
        kernel.inspect_err(|reason| assert!(!reason.contains("Striate could not"), "{reason}")).ok()
    };
    let Some(open) = close(template.clone().open(), false) else { return false };
    assert!(!rust::code(&open, true).is_empty());
    close(template.clone().sample(), true);
    let Some(kernel) = close(template.sample(), false) else { return false };
    assert!(ptx::module(&kernel, "sm_80".parse().unwrap()).contains(".entry"));
    assert_eq!(with_shaders.then(|| shader::compile(&kernel).err()).flatten(), None);
    true
}

#[test]
fn no_slip_makes_the_compiler_panic() {
    let (mut kernels, mut tried, mut compiled, mut failures) = (Vec::new(), 0, 0, Vec::new());
    SOURCES.iter().for_each(|source| find_kernels(source.parse().unwrap(), &mut kernels));
    for (seed, kernel) in (0..).zip(kernels) {
        let (own, strangers) =
            (flatten(kernel.clone()), Vec::from_iter(STRANGERS.parse::<TokenStream>().unwrap()));
        for numbers in striate_tests::random(3 * 8 * own.len(), seed).chunks(3) {
            let pool = [&own[..], &strangers, &strangers, &[]][numbers[0] as usize % 4];
            let with = pool.get(numbers[1] as usize % pool.len().max(1));
            let mutant = replace(kernel.clone(), &mut ((numbers[2] as usize % own.len()) as isize), with);
            let Ok(item) = syn::parse2(mutant.clone()) else { continue };
            tried += 1;
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compiles(&item, tried % 8 == 0))) {
                Ok(done) => compiled += usize::from(done),
                Err(_) => failures.push(mutant.to_string()),
            }
        }
    }
    assert!(
        failures.is_empty(),
        "{} mutants failed:\n{}",
        failures.len(),
        failures[..failures.len().min(10)].join("\n\n")
    );
    assert!(compiled > 500 && tried > 5 * compiled / 2, "{compiled} of {tried} mutants compiled");
}
