//! Has threads that all leave for the same place wait for one another first, and leave together.
//!
//! In `if find { if own { return }; …; return }; sync`, no thread that returns could have reached the barrier. WGSL's
//! analysis does not see that, and nor does ours. Both do once the early exits only skip to one last `return`.

use super::dependence::exits;
use crate::ir::*;

/// Gives one exit to the end of each body that control cannot fall out of, as far back as its exits agree.
pub fn rejoin(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    in_body(function, &mut body);
    function.body = body;
}

fn in_body(function: &mut Function, body: &mut Vec<Stmt>) {
    body.iter_mut().flat_map(Stmt::bodies_mut).for_each(|inner| in_body(function, inner));
    if function.falls_through(body) {
        return;
    }
    let mut target = None;
    let mut first_early = None;
    for (at, stmt) in body.iter().enumerate().rev() {
        let labels = targets(function, std::slice::from_ref(stmt));
        if labels.iter().any(|label| *target.get_or_insert(*label) != *label) {
            break;
        } else if !labels.is_empty() && !matches!(stmt, Stmt::Break(_)) {
            first_early = Some(at);
        }
    }
    let (Some(target), Some(at)) = (target, first_early) else { return };
    let mut tail = body.split_off(at);
    let end = Label(function.labels);
    function.labels += 1;
    redirect(&mut tail, target, end);
    body.extend([Stmt::Block(end, tail), Stmt::Break(target)]);
}

/// The outer label of each break that leaves a body.
pub(super) fn targets(function: &Function, body: &[Stmt]) -> Vec<Label> {
    let target = |exit: &Stmt| if let Stmt::Break(label) = exit { Some(*label) } else { None };
    exits(function, body).into_iter().filter_map(target).collect()
}

fn redirect(body: &mut [Stmt], from: Label, to: Label) {
    for stmt in body {
        if *stmt == Stmt::Break(from) {
            *stmt = Stmt::Break(to);
        }
        stmt.bodies_mut().for_each(|inner| redirect(inner, from, to));
    }
}
