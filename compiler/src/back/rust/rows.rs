//! What full tiles gain from values that are known before a tile runs.
//!
//! A read such as `input[t.index() - 1]` moves along with the items. At the start of a row its index
//! is already known, so one test gives a *window* of the input that the row's tiles read with no
//! further tests, whether or not their lanes are active. Tiles past the end of a window are left to the
//! guarded body.
//!
//! An *edge test* such as `t.x() > 0` comes out the same in all lanes of most tiles. Those tiles run a
//! copy of the body in which it is uniform, and so needs no mask.

use super::{Emitter, param_name};
use crate::ir::*;
use crate::passes::uniformity::{Shape::*, Uniformity};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::collections::{BTreeSet, HashSet};

#[derive(Default)]
pub(super) struct Foresight {
    /// The slices and indices that get a window.
    windows: Vec<(ParamId, Value)>,
    pub edge_tests: Vec<Value>,
}

impl Foresight {
    pub fn of(function: &Function, uniformity: &Uniformity) -> Self {
        let mut known: Vec<bool> =
            function.values.iter().map(|value| matches!(value.op, Op::Const(_))).collect();
        let (mut found, mut in_loops) = (Self::default(), HashSet::new());
        walk(&function.body, &mut |stmt| {
            if let Stmt::Loop(_, body) = stmt {
                walk(body, &mut |inner| {
                    in_loops.extend(if let Stmt::Let(value) = inner { Some(*value) } else { None })
                });
            }
        });
        walk(&function.body, &mut |stmt| match *stmt {
            Stmt::Let(value) => {
                let op = &function[value].op;
                let from_known = op.operands().iter().all(|operand| known[operand.index()]);
                let shapes: Vec<_> = op.operands().iter().map(|&operand| uniformity.value(operand)).collect();
                match (op, &shapes[..]) {
                    _ if !from_known => {}
                    // A read that stays put in a loop is seldom made, and its slice may well be empty.
                    (&Op::Load(Place::Element(slice, index, _)), [Linear, Uniform])
                        if !in_loops.contains(&value) =>
                    {
                        let is_new =
                            !function[slice].kind.is_output() && !found.windows.contains(&(slice, index));
                        found.windows.extend(is_new.then_some((slice, index)));
                    }
                    (Op::Apply(prim, _), [Linear, Uniform] | [Uniform, Linear]) if prim.is_test() => {
                        found.edge_tests.push(value)
                    }
                    (Op::Load(Place::Var(_) | Place::Cell(..) | Place::Element(..)), _) => {}
                    _ => known[value.index()] = uniformity.value(value) != Varying,
                }
            }
            // A check has its own scalar test.
            Stmt::Check { ok, .. } => found.edge_tests.retain(|test| *test != ok),
            _ => {}
        });
        // Next to a loop, a few masks cost too little to be worth a second copy. Two copies could not share an array.
        if contains(&function.body, &|stmt| matches!(stmt, Stmt::Loop(..)))
            || function.arrays.iter().any(|array| array.table.is_empty())
        {
            found.edge_tests.clear();
        }
        found
    }
}

impl Emitter<'_> {
    /// The window that serves a read, if there is one.
    pub(super) fn window(&self, slice: ParamId, index: Value) -> Option<Ident> {
        let number = self.foresight.windows.iter().position(|window| *window == (slice, index))?;
        Some(format_ident!("__window{number}"))
    }

    /// Another window, from which a read's elements can be slid, and how many elements it starts before them.
    ///
    /// Of those that are a few elements apart, it is the one that is likeliest to be aligned.
    pub(super) fn neighbour(&self, slice: ParamId, index: Value) -> Option<(Ident, isize)> {
        /// Fewer than the lanes of a register that slides.
        const FURTHEST: u32 = 15;
        let (root, own) = self.root_and_offset(index);
        let near = self.foresight.windows.iter().filter_map(|&(of, other)| {
            let (other_root, offset) = self.root_and_offset(other);
            (of == slice && other_root == root && offset.abs_diff(own) <= FURTHEST).then_some((other, offset))
        });
        let (other, offset) =
            near.min_by_key(|(_, offset)| offset.unsigned_abs()).filter(|(_, offset)| *offset != own)?;
        Some((self.window(slice, other)?, (own - offset) as isize))
    }

    /// An index as another plus a constant.
    fn root_and_offset(&self, index: Value) -> (Value, i32) {
        let step = match self.function.applied(index) {
            Some((prim @ (Prim::Add | Prim::Sub), &[root, step])) => {
                self.function.constant(step).map(|step| {
                    let step = step.bits as i32;
                    (root, if prim == Prim::Add { step } else { step.wrapping_neg() })
                })
            }
            _ => None,
        };
        let Some((inner, step)) = step else { return (index, 0) };
        let (root, offset) = self.root_and_offset(inner);
        (root, offset.wrapping_add(step))
    }

    /// Whether a window shows that `index < len` in every full tile.
    pub(super) fn window_proves(&self, index: Value, len: Value) -> bool {
        matches!(self.function[len].op, Op::Len(slice) if self.window(slice, index).is_some())
    }

    /// Code for the start of a row, which sets `__span` to the number of items that it can run.
    pub(super) fn open_windows(&self) -> TokenStream {
        let windows = &self.foresight.windows;
        let indices = self.define_early(windows.iter().map(|(_, index)| *index).collect());
        let names: Vec<Ident> =
            windows.iter().filter_map(|&(slice, index)| self.window(slice, index)).collect();
        let (slices, starts): (Vec<_>, Vec<_>) =
            windows.iter().map(|&(slice, index)| (param_name(slice), self.held(index))).unzip();
        quote! {
            let __tile = __cursor.tile(0, 0);
            #indices
            #(let #names = #slices.window(#starts);)*
            let __span = if const { __FULL } { __cursor.left() #(.min(#names.items()))* } else { __cursor.left() };
        }
    }

    /// An expression for whether every edge test is the same in all lanes of this tile.
    pub(super) fn is_interior(&self) -> TokenStream {
        let sides = self.foresight.edge_tests.iter().map(|&test| match *self.function[test].op.operands() {
            [edge, run] if self.uniformity.value(run) == Linear => [run, edge],
            ref operands => [operands[0], operands[1]],
        });
        let operands = self.define_early(sides.clone().flatten().collect());
        let (runs, edges): (Vec<_>, Vec<_>) =
            sides.map(|[run, edge]| (self.held(run), self.held(edge))).unzip();
        quote!({ #operands #(__lanes.run_avoids(#runs, #edges))&&* })
    }

    /// Computes known values out of their place, which is safe since no primitive can trap.
    fn define_early(&self, mut pending: Vec<Value>) -> TokenStream {
        let mut needed = BTreeSet::new();
        while let Some(value) = pending.pop() {
            if self.function.constant(value).is_none() && needed.insert(value) {
                pending.extend(self.function[value].op.operands());
            }
        }
        // A value's number is greater than those of its operands.
        needed.into_iter().map(|value| self.define_unmasked(value)).collect()
    }
}
