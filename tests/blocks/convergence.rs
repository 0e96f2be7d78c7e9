//! A block kernel that the front end accepts stays one whose threads all reach each barrier, through every pass.

use crate::compile::launchable;
use crate::interpret;
use striate_compiler::ir::{Function, Stmt, contains};
use striate_compiler::passes::convergence::Convergence;
use striate_compiler::passes::gpu::barrier_tail::separate;
use striate_compiler::passes::gpu::lower::{Target, lower};
use striate_compiler::passes::settle::for_cpu;
use striate_compiler::{Kernel, front::Refusal};
use striate_tests::random;

/// `u` is the same in every thread and `t` is not. Nor is `n`, if only some threads set it.
fn compile(body: &str) -> Result<Kernel, Refusal> {
    let source = format!(
        "fn shape(b: Block, u: u32, out: &mut [u32]) {{
            let (t, mut n) = (b.thread() as u32, 1u32);
            {body}
        }}"
    );
    launchable(&syn::parse_str(&source).expect("it parses")).expect(&source).open().kernel(false)
}

/// Writes nests of branches, loops and exits.
struct Shapes(std::vec::IntoIter<u32>);

impl Shapes {
    fn below(&mut self, count: usize) -> usize {
        self.0.next().expect("there are numbers enough") as usize % count
    }

    /// Only where threads `may_part` is anything up to `t`, and there is no barrier there.
    fn operand(&mut self, may_part: bool) -> &'static str {
        if may_part { ["t", "t", "u"][self.below(3)] } else { ["u", "u", "n"][self.below(3)] }
    }

    fn condition(&mut self, may_part: bool) -> String {
        format!("{} & {} != 0", self.operand(may_part), 1 << self.below(4))
    }

    fn exit(&mut self, exits: &[String]) -> String {
        exits[self.below(exits.len())].clone()
    }

    fn body(&mut self, depth: u32, may_part: bool, exits: &[String]) -> String {
        let stmts = String::from_iter((0..=self.below(2)).map(|_| self.stmt(depth, may_part, exits)));
        if self.below(2) == 0 { stmts + &self.exit(exits) } else { stmts }
    }

    fn stmt(&mut self, depth: u32, may_part: bool, exits: &[String]) -> String {
        let inside = |more: [&str; 2]| [exits, &more.map(|exit| format!("{exit} 'l{depth};"))].concat();
        match (if depth == 0 { self.below(3) } else { 2 + self.below(6) }, may_part) {
            (0, false) => "b.sync();".into(),
            (1, false) => "n += 1; b.sync();".into(),
            (0, true) => "out[t as usize] += n;".into(),
            (1 | 2, _) => {
                let condition = self.condition(may_part);
                let exit = self.exit(exits);
                format!("if {condition} {{ out[t as usize] ^= 5; {exit} }}")
            }
            (3..=5, _) => {
                let parting = self.below(3);
                let [then, otherwise] =
                    [0, 1].map(|arm| self.body(depth - 1, may_part || arm == parting, exits));
                format!("if {} {{ {then} }} else {{ {otherwise} }}", self.condition(may_part))
            }
            (6, _) => format!("'l{depth}: {{ {} }}", self.body(depth - 1, may_part, &inside(["break"; 2]))),
            _ => {
                let body = self.body(depth - 1, may_part, &inside(["break", "continue"]));
                format!(
                    "'l{depth}: for i in 0..{} % 4 {{ out[t as usize] += i; {body} }}",
                    self.operand(may_part)
                )
            }
        }
    }

    fn kernel(&mut self) -> String {
        let exits = ["return;", "break 'all;", "break 'all;", "panic!();"].map(String::from);
        let nest = self.stmt(2, false, &exits);
        let last = self.stmt(0, false, &[exits[0].clone()]);
        format!("'all: {{ {nest} }} out[t as usize] += 100 * n; {last}")
    }
}

/// Whether a barrier is in a block that threads leave at different points, which a shader's compiler may take for a loop.
fn is_left_apart_after_a_barrier(function: &Function) -> bool {
    let convergence = Convergence::of(function);
    contains(&function.body, &|stmt| {
        let Stmt::Block(label, body) = stmt else { return false };
        contains(body, &|stmt| *stmt == Stmt::Sync)
            && contains(body, &|stmt| *stmt == Stmt::Break(*label) && convergence.is_apart(stmt))
    })
}

#[test]
fn moving_exits_away_from_barriers_changes_no_result() {
    let mut shapes = Shapes(random(400_000, 13).into_iter());
    let mut moved = 0;
    for _ in 0..1000 {
        let body = shapes.kernel();
        let Some(kernel) =
            compile(&body).ok().filter(|kernel| is_left_apart_after_a_barrier(kernel.function()))
        else {
            continue;
        };
        let parted = separate(kernel.function().clone());
        assert!(!is_left_apart_after_a_barrier(&parted), "{body}\n{parted}");
        let parted = Kernel::new(parted, kernel.tuning(), false).expect(&body);
        for u in 0..16 {
            let [before, after] = [&kernel, &parted].map(|kernel| {
                let mut out = [0; 64];
                let has_faulted = interpret::run(kernel, 1, &mut [&mut [u], &mut out])[0] != 0;
                (!has_faulted).then_some(out)
            });
            assert_eq!(before, after, "{body}\nwith {u}");
        }
        moved += 1;
    }
    assert!(moved > 20, "only {moved} had such an exit");
}

#[test]
fn no_pass_parts_the_threads_at_a_barrier() {
    let mut shapes = Shapes(random(200_000, 12).into_iter());
    let mut accepted = 0;
    for _ in 0..400 {
        let body = shapes.kernel();
        let kernel = match compile(&body) {
            Ok(kernel) => kernel,
            Err(refusal) if refusal.to_string().starts_with("this condition may differ") => continue,
            Err(refusal) => panic!("{body}\n{refusal}"),
        };
        let shader =
            lower(kernel.function(), Target::Shader { fast_math: false, has_coordinates: false }, None, None);
        assert!(!is_left_apart_after_a_barrier(&shader), "{body}\n{shader}");
        for lowered in [for_cpu(kernel.function()), shader] {
            assert!(Convergence::of(&lowered).stray.is_none(), "{body}\n{lowered}");
        }
        accepted += usize::from(body.contains("sync"));
    }
    assert!(accepted > 100, "only {accepted} had a barrier");
}

#[test]
fn an_exit_counts_against_a_barrier_only_if_others_can_get_there() {
    let accepted = [
        "if u > 0 { if t > 0 { return; } out[0] = 1; return; } b.sync();",
        "if u > 0 { if u > 1 { for i in 0..t { if out[i as usize] > 0 { return; } } return; } } b.sync();",
        "for _ in 0..u { b.sync(); if u > 1 { if t > 0 { break; } out[0] = 1; break; } }",
        "'a: { if u > 0 { if t > 0 { break 'a; } return; } else { b.sync(); } out[0] = 1; } out[1] = 1;",
    ];
    for body in accepted {
        compile(body).unwrap_or_else(|refusal| panic!("{body}\n{refusal}"));
    }
    let refused = [
        "if u > 0 { if t > 0 { return; } } b.sync();",
        "if t > 1 { if u > 0 { return; } out[0] = 1; return; } b.sync();",
        "if u > 0 { if t > 0 { return; } b.sync(); return; }",
        "for _ in 0..u { b.sync(); if u > 1 { if t > 0 { continue; } break; } }",
    ];
    for body in refused {
        assert!(
            compile(body).is_err_and(|refusal| refusal.to_string().starts_with("this condition")),
            "{body}"
        );
    }
}
