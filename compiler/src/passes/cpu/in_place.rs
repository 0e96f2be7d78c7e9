//! Uses a large array in an item's element where it lies, and not a copy.
//!
//! The front end copies such an array in at the start and, for a `&mut T`, out at the end, so that a gang can keep its lanes'
//! copies side by side. Code that runs one item at a time has no need of that.

use crate::ir::{Prim::*, *};
use crate::passes::optimize;
use std::collections::HashMap;

/// Where an array's cells are in an argument.
#[derive(Clone, Copy, PartialEq)]
struct Home {
    param: ParamId,
    /// In bytes.
    start: i128,
    stride: i128,
}

/// Rewrites a function that is not for gangs.
pub fn alias(function: Function) -> Function {
    let mut pass = InPlace { homes: HashMap::new(), copies: Vec::new() };
    for array in (0..function.arrays.len() as u32).map(ArrayId) {
        let touches =
            |stmt: &Stmt| matches!(function.place_of(stmt), Some(Place::Cell(own, _)) if own == array);
        let users = Vec::from_iter(
            function.body.iter().filter(|stmt| contains(std::slice::from_ref(stmt), &touches)),
        );
        let [first, ref rest @ ..] = users[..] else { continue };
        let Some((home, true, label)) = copy(&function, first, array) else { continue };
        if function[home.param].kind.is_output() {
            let Some((back, false, out)) = rest.last().and_then(|last| copy(&function, last, array)) else {
                continue;
            };
            if back != home {
                continue;
            }
            pass.copies.push(out);
        } else if rest.iter().any(|stmt| {
            contains(std::slice::from_ref(stmt), &|stmt| matches!(stmt, Stmt::Store(..)) && touches(stmt))
        }) {
            continue;
        }
        pass.copies.push(label);
        pass.homes.insert(array, home);
    }
    if pass.homes.is_empty() { function } else { optimize(pass.rewrite(&function)) }
}

/// A loop that copies a whole array of words or double words between an item's element and its cells.
pub struct Transfer {
    /// The element's parameter.
    pub param: ParamId,
    /// Where the array starts in it, in bytes.
    pub offset: usize,
    /// The cells.
    pub array: ArrayId,
    /// Whether they are written.
    pub is_load: bool,
}

impl Transfer {
    /// The one that a statement is. A gang makes it by transposing four words of each element at a time.
    pub fn of(function: &Function, stmt: &Stmt) -> Option<Self> {
        let Stmt::Loop(_, body) = stmt else { return None };
        let array = body.iter().find_map(|stmt| match function.place_of(stmt)? {
            Place::Cell(array, _) => Some(array),
            _ => None,
        })?;
        let (Home { param, start, stride }, is_load, _) = copy(function, stmt, array)?;
        let bytes = function[array].ty.bytes();
        let is_dense =
            bytes >= 4 && stride == bytes.into() && function[array].cells()? * u64::from(bytes) >= 16;
        (is_dense && function[array].is_private()).then_some(Self {
            param,
            offset: start as usize,
            array,
            is_load,
        })
    }
}

/// For a loop that copies all of an array and does nothing else: the other side, whether that is the source, and its label.
///
/// Only the front end's own loops reach an item's element by a counter, and each counts from zero.
fn copy(function: &Function, stmt: &Stmt, array: ArrayId) -> Option<(Home, bool, Label)> {
    let Stmt::Loop(label, body) = stmt else { return None };
    let [
        Stmt::Let(counter),
        Stmt::Let(more),
        Stmt::If { .. },
        ref trip @ ..,
        Stmt::Let(_),
        Stmt::Store(Place::Var(_), _),
    ] = body[..]
    else {
        return None;
    };
    let [ref lets @ .., Stmt::Store(to, value)] = *trip else { return None };
    let (&Op::Load(from), (Lt, &[count, len])) = (&function[value].op, function.applied(more)?) else {
        return None;
    };
    let (Place::Cell(own, index), Place::Argument(param, part), is_source) = (match to {
        Place::Cell(..) => (to, from, true),
        _ => (from, to, false),
    }) else {
        return None;
    };
    let (scaled, start) = match function.applied(part.offset) {
        Some((Add, &[scaled, start])) => (scaled, function.constant(start)?.int()),
        _ => (part.offset, 0),
    };
    let stride = match function.applied(scaled) {
        Some((Mul, &[times, stride])) if times == counter => function.constant(stride)?.int(),
        _ => (scaled == counter).then_some(1)?,
    };
    let is_whole = (own, index, count) == (array, counter, counter)
        && Some(function.constant(len)?.bits) == function[array].cells()
        && lets.iter().all(|stmt| matches!(stmt, Stmt::Let(_)))
        && part.ty == function[array].ty;
    let Param { kind, form, .. } = &function[param];
    (is_whole && kind.is_item() && form.is_large()).then_some((
        Home { param, start, stride },
        is_source,
        *label,
    ))
}

struct InPlace {
    homes: HashMap<ArrayId, Home>,
    copies: Vec<Label>,
}

impl Rewrite for InPlace {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        match (stmt, rebuild.old.place_of(stmt)) {
            (Stmt::Loop(label, _), _) if self.copies.contains(label) => {}
            (_, Some(Place::Cell(array, index))) if self.homes.contains_key(&array) => {
                let Home { param, start, stride } = self.homes[&array];
                let index = rebuild.value(index);
                let scaled = rebuild.new.apply_int(Mul, index, stride);
                let part =
                    Part { offset: rebuild.new.apply_int(Add, scaled, start), ty: rebuild.old[array].ty };
                rebuild.access(stmt, Place::Argument(param, part));
            }
            _ => rebuild.copy(self, stmt),
        }
    }
}
