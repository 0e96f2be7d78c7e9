//! Moves the 8- and 16-bit fields of an element a 32-bit word at a time, so that a `[u8; 4]` costs what
//! a `u32` does.

use super::optimize;
use crate::ir::{Prim::*, Scalar::*, *};
use std::collections::HashMap;

pub(super) fn merge(function: Function) -> Function {
    if !function.places().into_iter().any(|place| within_word(&function, place).is_some()) {
        return function;
    }
    optimize(Words::default().rewrite(&function))
}

/// For a narrow field of an element of whole words: its offset.
fn within_word(function: &Function, place: Place) -> Option<u32> {
    let (param, part) = place.in_param()?;
    let Param { kind, form, .. } = &function[param];
    let fits = part.ty.bits() < 32 && kind.is_buffer() && !form.is_generic() && form.bytes() % 4 == 0;
    function.constant(part.offset).filter(|_| fits).map(|offset| offset.bits as u32)
}

/// The word around a narrow field.
fn word(rebuild: &mut Rebuild<'_>, place: Place, offset: u32) -> Place {
    let part = Part { offset: rebuild.new.int(U32, (offset & !3).into()), ty: U32 };
    match rebuild.place(place) {
        Place::Element(slice, index, _) => Place::Element(slice, index, part),
        Place::Argument(param, _) => Place::Argument(param, part),
        other => other,
    }
}

#[derive(Default)]
struct Words {
    /// For each store that is one of a run that fills a word: whether it is the last.
    runs: HashMap<*const Stmt, bool>,
    /// The fields of the current run so far, each in its place.
    filled: Option<Value>,
}

impl Words {
    fn find_runs(&mut self, function: &Function, body: &[Stmt]) {
        for first in 0..body.len() {
            body[first].bodies().for_each(|inner| self.find_runs(function, inner));
            let mut element = None;
            let mut start = None;
            let mut bytes = 0;
            let run = body[first..].iter().map_while(|stmt| {
                let Stmt::Store(place, _) = *stmt else { return None };
                let offset = within_word(function, place)?;
                let (param, part) = place.in_param()?;
                let own = (param, if let Place::Element(_, index, _) = place { Some(index) } else { None });
                let follows =
                    *element.get_or_insert(own) == own && *start.get_or_insert(offset & !3) + bytes == offset;
                (follows && bytes < 4).then(|| {
                    bytes += part.ty.bytes();
                    (std::ptr::from_ref(stmt), bytes == 4)
                })
            });
            let run: Vec<_> = run.collect();
            self.runs.extend(if bytes == 4 { run } else { Vec::new() });
        }
    }
}

impl Rewrite for Words {
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let old = rebuild.old;
        if std::ptr::eq(stmt, &old.body[0]) {
            self.find_runs(old, &old.body);
        }
        let Some((place, offset)) =
            old.place_of(stmt).and_then(|place| Some((place, within_word(old, place)?)))
        else {
            return rebuild.copy(self, stmt);
        };
        let ty = old.place_type(place);
        let shift = i128::from(offset % 4 * 8);
        let bits = ty.with_sign(false);
        match (stmt, self.runs.get(&std::ptr::from_ref(stmt))) {
            // The rest of a word of a `&mut [T]` may be another item's to write.
            (Stmt::Let(_), _) if matches!(place, Place::Element(slice, ..) if old[slice].kind.is_output()) => {
                rebuild.copy(self, stmt);
            }
            (&Stmt::Let(value), _) => {
                let word = word(rebuild, place, offset);
                let new = &mut *rebuild.new;
                let whole = new.load(word);
                let lowered = new.apply_int(Shr, whole, shift);
                let field = new.cast(lowered, if ty.is_half() { bits } else { ty });
                let field = if ty.is_half() { new.bitcast(field, ty) } else { field };
                rebuild.define(value, field);
            }
            (&Stmt::Store(_, value), Some(&is_last)) => {
                let word = word(rebuild, place, offset);
                let field = rebuild.value(value);
                let new = &mut *rebuild.new;
                let field = if ty.is_half() { new.bitcast(field, bits) } else { new.cast(field, bits) };
                let extended = new.cast(field, U32);
                let raised = new.apply_int(Shl, extended, shift);
                let filled = self.filled.take().map_or(raised, |others| new.apply(Or, [others, raised]));
                if is_last { new.store(word, filled) } else { self.filled = Some(filled) }
            }
            _ => rebuild.copy(self, stmt),
        }
    }
}
