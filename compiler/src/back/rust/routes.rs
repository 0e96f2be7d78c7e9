//! Finds the conditions that lead to each statement, among those that are known before a tile runs.

use super::control::escapes;
use crate::ir::*;
use crate::passes::cpu::hoisting::Hoistable;
use crate::sorted::SortedSet;

/// Uniform conditions, each with its truth.
pub(super) type Path = SortedSet<(Value, bool)>;

/// How a statement is reached.
#[derive(Clone)]
pub(super) struct Route {
    /// It runs only if all of these hold.
    pub path: Path,
    /// Whether it is then sure to, unless the item faults before.
    pub is_sure: bool,
    pub in_loop: bool,
}

/// Visits each statement of a function's body.
pub(super) fn each_with_route(early: &Hoistable, body: &[Stmt], visit: &mut impl FnMut(&Stmt, &Route)) {
    follow(early, body, Route { path: Path::new(), is_sure: true, in_loop: false }, visit);
}

fn follow(early: &Hoistable, body: &[Stmt], mut route: Route, visit: &mut impl FnMut(&Stmt, &Route)) {
    for stmt in body {
        visit(stmt, &route);
        let cond = if let Stmt::If { cond, .. } = *stmt { early.has(cond).then_some(cond) } else { None };
        for (inner, truth) in stmt.bodies().zip([true, false]) {
            let within = Route {
                path: route.path.iter().copied().chain(cond.map(|cond| (cond, truth))).collect(),
                is_sure: route.is_sure && (cond.is_some() || matches!(stmt, Stmt::Block(..))),
                in_loop: route.in_loop || matches!(stmt, Stmt::Loop(..)),
            };
            follow(early, inner, within, visit);
        }
        let Some(cond) = cond else {
            route.is_sure &= !escapes(stmt);
            continue;
        };
        for (arm, truth) in stmt.bodies().zip([true, false]) {
            match arm.last() {
                Some(Stmt::Break(_)) => _ = route.path.insert((cond, !truth)),
                _ => route.is_sure &= !arm.iter().any(escapes),
            }
        }
    }
}
