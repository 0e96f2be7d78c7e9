//! Turns `if c { …; return }; rest` into `if c { … } else { rest }`, and likewise for `continue`.
//!
//! A branch needs no flag in a shader and no mask of its own on the CPU, and may become a select.

use crate::ir::*;

/// How much deeper the code of one block may be nested. Shaders have a limit on nesting.
const MOST_NESTING: u32 = 4;

pub(super) fn remove(function: &mut Function) {
    in_blocks(&mut function.body);
}

fn in_blocks(body: &mut [Stmt]) {
    for stmt in body {
        stmt.bodies_mut().for_each(|inner| in_blocks(inner));
        if let Stmt::Block(label, body) = stmt {
            // Only a block that loses all its breaks goes away, and only that is worth the nesting.
            let mut nested = body.clone();
            at_tail(&mut nested, *label, MOST_NESTING);
            if !breaks_to(&nested, *label) {
                *body = nested;
            }
        }
    }
}

/// Removes breaks to `label` from a body whose end is also the end of that label's block.
fn at_tail(body: &mut Vec<Stmt>, label: Label, nesting: u32) {
    let exits = |arm: &[Stmt]| arm.last() == Some(&Stmt::Break(label));
    if exits(body) {
        body.pop();
    }
    let early =
        body.iter().position(|stmt| matches!(stmt, Stmt::If { .. }) && stmt.bodies().any(|arm| exits(arm)));
    let rest = match early {
        Some(at) if nesting > 0 => body.split_off(at + 1),
        _ => Vec::new(),
    };
    if let Some(Stmt::If { then, otherwise, .. }) = body.last_mut() {
        let nesting = nesting - u32::from(!rest.is_empty());
        let other = if exits(then) { &mut *otherwise } else { &mut *then };
        if !matches!(other.last(), Some(Stmt::Break(_))) {
            other.extend(rest);
        }
        at_tail(then, label, nesting);
        at_tail(otherwise, label, nesting);
    }
}
