//! Makes each half of `while a && b` an exit of its own.
//!
//! The front end sets a variable in both arms of a branch on `a`, and then tests it. With two exits, what `a` says holds in
//! the rest of the loop, and a counter's bound is in plain view.

use crate::ir::*;

pub(super) fn thread(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    in_body(function, &mut body);
    function.body = body;
}

fn in_body(function: &Function, body: &mut [Stmt]) {
    for at in 0..body.len() {
        let (stmt, rest) = body[at..].split_first_mut().expect("it is in bounds");
        stmt.bodies_mut().for_each(|inner| in_body(function, inner));
        let (Stmt::If { .. }, [Stmt::Let(flag), Stmt::If { cond, then, otherwise }, ..]) = (&*stmt, &*rest)
        else {
            continue;
        };
        let (Op::Load(place @ Place::Var(_)), true) = (&function[*flag].op, flag == cond) else { continue };
        for arm in stmt.bodies_mut() {
            if let Some(Stmt::Store(to, value)) = arm.last()
                && let Some(truth) = function.constant(*value).filter(|_| to == place)
                && let [exit @ Stmt::Break(_)] = &(if truth.bits != 0 { then } else { otherwise })[..]
            {
                arm.push(exit.clone());
            }
        }
    }
}
