//! Removes values, stores and branches that cannot affect an output or a fault.

use super::liveness::{Liveness, StmtId};
use crate::ir::*;

pub(super) fn remove(function: &mut Function) {
    let liveness = Liveness::of(function);
    let needed = needed_values(function, &liveness);
    function.body = kept(&function.body, &needed, &liveness);
}

/// Marks from the outputs backward, so that a variable that only feeds itself is not needed.
fn needed_values(function: &Function, liveness: &Liveness<'_>) -> Needed {
    let mut stored = vec![Vec::new(); function.vars.len()];
    let mut pending = Vec::new();
    walk(&function.body, &mut |stmt| match stmt {
        Stmt::Let(_) => {}
        Stmt::Store(Place::Var(var), value) => {
            stored[var.index()].extend(liveness.store_is_read[&StmtId::of(stmt)].then_some(*value));
        }
        _ => pending.extend(stmt.operands(function)),
    });
    let mut needed = Needed { values: vec![false; function.values.len()], vars: vec![false; stored.len()] };
    let mut read = |var: Var, pending: &mut Vec<Value>| {
        needed.vars[var.index()] = true;
        pending.append(&mut stored[var.index()]);
    };
    function.results.iter().for_each(|&var| read(var, &mut pending));
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut needed.values[value.index()], true) {
            pending.extend(function[value].op.operands());
            if let Op::Load(Place::Var(var)) = function[value].op {
                read(var, &mut pending);
            }
        }
    }
    needed
}

struct Needed {
    values: Vec<bool>,
    vars: Vec<bool>,
}

fn kept(body: &[Stmt], needed: &Needed, liveness: &Liveness<'_>) -> Vec<Stmt> {
    let inner = |body| kept(body, needed, liveness);
    let keep = |stmt| match stmt {
        &Stmt::Let(value) => needed.values[value.index()].then(|| stmt.clone()),
        Stmt::Store(Place::Var(var), _) => {
            (needed.vars[var.index()] && liveness.store_is_read[&StmtId::of(stmt)]).then(|| stmt.clone())
        }
        Stmt::If { cond, then, otherwise } => {
            let (then, otherwise) = (inner(then), inner(otherwise));
            (!then.is_empty() || !otherwise.is_empty()).then_some(Stmt::If { cond: *cond, then, otherwise })
        }
        Stmt::Block(label, body) => Some(Stmt::Block(*label, inner(body))),
        Stmt::Loop(label, body) => Some(Stmt::Loop(*label, inner(body))),
        _ => Some(stmt.clone()),
    };
    body.iter().filter_map(keep).collect()
}

/// Renumbers the fault sites, leaving out those whose checks are gone.
pub(super) fn remove_unused_sites(function: &mut Function) {
    fn renumber(body: &mut [Stmt], used: &mut Vec<SiteId>) {
        for stmt in body {
            if let Stmt::Check { site, .. } = stmt {
                if !used.contains(site) {
                    used.push(*site);
                }
                *site = SiteId(used.iter().take_while(|earlier| *earlier != site).count() as u32);
            }
            stmt.bodies_mut().for_each(|inner| renumber(inner, used));
        }
    }
    let mut used = Vec::new();
    renumber(&mut function.body, &mut used);
    function.sites = used.into_iter().map(|site| function[site].clone()).collect();
}
