//! Lets a GPU run one box of a launch, and hold only a window on some of its slices, while the kernel sees all of both.
//!
//! The new, last parameter is a tuple of `u32`s. It has the index, `x`, `y` and `z` of the box's first item, and the whole launch's
//! width, height, depth and count. Then for each window it has the index of its first element, and the whole slice's length.
//! A window that reaches the slice's end goes on from its start.

use crate::ir::{Prim::*, Scalar::*, *};

/// The placed function, which has the same fault sites.
pub fn place(function: &Function, windows: &[ParamId]) -> Function {
    Placing { windows, words: Vec::new() }.rewrite(function)
}

struct Placing<'a> {
    windows: &'a [ParamId],
    words: Vec<Value>,
}

impl Placing<'_> {
    /// The start of a slice's window, and its whole length.
    fn window(&self, slice: ParamId) -> Option<[Value; 2]> {
        let first = Query::ALL.len() + 2 * self.windows.iter().position(|&own| own == slice)?;
        Some([self.words[first], self.words[first + 1]])
    }
}

impl Rewrite for Placing<'_> {
    fn function(&mut self, rebuild: &mut Rebuild<'_>) {
        let old = rebuild.old;
        let new = &mut *rebuild.new;
        let count = Query::ALL.len() + 2 * self.windows.len();
        let form = Form::tuple(vec![Form::Scalar(U32); count]);
        let param = new.param(Param::new("placement", ParamKind::Value, form));
        for word in 0..count {
            let offset = new.int(U32, 4 * word as i128);
            self.words.push(new.load(Place::Argument(param, Part { offset, ty: U32 })));
        }
        rebuild.body(self, &old.body);
    }

    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt) {
        let place = match *stmt {
            Stmt::Store(place, _) => Some(place),
            Stmt::Let(value) => match rebuild.old[value].op {
                Op::Load(place) | Op::Atomic(_, place, _) => Some(place),
                Op::Thread(query) if query.is_extent() => {
                    return rebuild.define(value, self.words[query as usize]);
                }
                Op::Thread(query) if Query::ALL.contains(&query) => {
                    let in_box = rebuild.new.value(Op::Thread(query), U32);
                    let in_launch = rebuild.new.apply(Add, [in_box, self.words[query as usize]]);
                    return rebuild.define(value, in_launch);
                }
                Op::Len(slice) => match self.window(slice) {
                    Some([_, whole]) => return rebuild.define(value, whole),
                    None => None,
                },
                _ => None,
            },
            _ => None,
        };
        if let Some(old @ Place::Element(slice, ..)) = place
            && let Some([start, whole]) = self.window(slice)
            && let Place::Element(_, index, part) = rebuild.place(old)
        {
            let new = &mut *rebuild.new;
            let after_start = new.apply(Sub, [index, start]);
            let after_end = new.apply(Add, [after_start, whole]);
            let has_wrapped = new.apply(Lt, [index, start]);
            let offset = new.apply(Select, [has_wrapped, after_end, after_start]);
            // The host has found that the window is large enough. Memory is safe even if it was wrong.
            let held = new.value(Op::Len(slice), U32);
            let last = new.apply_int(Sub, held, 1);
            let offset = new.apply(Min, [offset, last]);
            return rebuild.access(stmt, Place::Element(slice, offset, part));
        }
        rebuild.copy(self, stmt);
    }
}
