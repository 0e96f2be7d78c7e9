//! Primitives. Each is the method of its name, unless its operands allow something cheaper.

use super::{Emitter, rust_type, types};
use crate::ir::{Prim::*, *};
use crate::passes::cpu::affine::holds_runs;
use crate::passes::cpu::{lane_width::tests_run, uniformity::Shape::*};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// Whether an integer is a position or a counter plus a few terms, so that a branch on its size is easy to guess.
fn is_steady(function: &Function, value: Value, depth: u32) -> bool {
    match function[value].op {
        Op::Apply(Add | Sub | Cast, ref operands) => {
            depth > 0 && operands.iter().all(|&term| is_steady(function, term, depth - 1))
        }
        Op::Load(Place::Argument(param, _)) => function[param].kind == ParamKind::Value,
        Op::Const(_) | Op::Known(_) | Op::Len(_) | Op::Thread(_) | Op::Load(Place::Var(_)) => true,
        _ => false,
    }
}

impl Emitter<'_> {
    /// The expression for a value that is a primitive.
    pub(super) fn apply(&self, value: Value, prim: Prim, operands: &[Value]) -> TokenStream {
        let ty = self.function[value].ty;
        let shape = self.uniformity.value(value);
        if let Some(side) = self.uniformity.side(self.function, value) {
            return self.held(side);
        }
        if prim == Contracted && self.fuses != Some(false) {
            let [a, b, c] = [0, 1, 2].map(|at| self.held(operands[at]));
            let fuses = self.fuses.map_or(quote!(__FUSES), |_| quote!(true));
            return quote!(if const { #fuses && __cpu::GANGS_FUSE } { #a.mul_add(#b, #c) } else { #a.contracted(#b, #c) });
        }
        if let (Rem, &[a, b]) = (prim, operands)
            && shape != Varying
            && holds_runs(ty)
            && self.function.constant(b).is_none()
            && is_steady(self.function, a, 6)
        {
            let a = self.held(a);
            let b = self.held(b);
            return quote!(__cpu::wrap_around(#a, #b));
        }
        let cheaper = if shape == Varying {
            self.special_method(value, prim, operands)
        } else {
            self.operator(prim, operands, ty)
        };
        cheaper.unwrap_or_else(|| {
            let method = format_ident!("{}", prim.name());
            let first = self.operand(operands[0], shape);
            let ty = rust_type(ty);
            let rest = operands[1..].iter().map(|&operand| self.operand(operand, shape));
            let target = matches!(prim, Cast | Bitcast).then(|| quote!(::<#ty>));
            quote!(#first.#method #target(#(#rest),*))
        })
    }

    fn special_method(&self, value: Value, prim: Prim, operands: &[Value]) -> Option<TokenStream> {
        match (prim, operands) {
            (_, &[a, b]) if tests_run(self.function, self.uniformity, value) => {
                let (test, [run, edge]) = match (self.uniformity.value(a), prim) {
                    (Linear, _) => (prim.name(), [a, b]),
                    (_, Lt) => ("gt", [b, a]),
                    (_, Le) => ("ge", [b, a]),
                    _ => ("eq", [b, a]),
                };
                let method = format_ident!("run_{test}");
                let run = self.held(run);
                let edge = self.held(edge);
                Some(quote!(__lanes.#method(#run, #edge)))
            }
            (Shl | Shr, &[a, by]) if self.uniformity.value(by) == Uniform => {
                let method = format_ident!("{}_all", prim.name());
                let lanes = self.gang(a);
                let by = self.held(by);
                Some(quote!(#lanes.#method(#by)))
            }
            (Min | Max, &[a, b]) if matches!(self.function[value].ty, Scalar::F32 | Scalar::F64) => {
                let is_number = |value: Value| {
                    self.numbers.contains(&value)
                        || self
                            .function
                            .constant(value)
                            .is_some_and(|by| by.float() != 0.0 && !by.float().is_nan())
                };
                let [any, number] = [[a, b], [b, a]].into_iter().find(|&[_, second]| is_number(second))?;
                let any = self.gang(any);
                let number = self.gang(number);
                Some(if prim == Min {
                    quote!(#any.if_less(#number))
                } else {
                    quote!(#any.if_greater(#number))
                })
            }
            (Select, &[cond, a, b]) if matches!(self.function[value].ty, Scalar::F32 | Scalar::F64) => {
                let method = match self.function.applied(cond)? {
                    (Lt, compared) if compared == [a, b] => quote!(if_less),
                    (Lt, compared) if compared == [b, a] => quote!(if_greater),
                    _ => return None,
                };
                let a = self.gang(a);
                let b = self.gang(b);
                Some(quote!(#a.#method(#b)))
            }
            _ => None,
        }
    }

    /// A value that is not varying, without its `One`.
    fn bare(&self, value: Value) -> TokenStream {
        let Definition { op, ty, .. } = &self.function[value];
        if matches!(op, Op::Const(_)) {
            let constant = types::settled(op, *ty);
            return quote!((#constant));
        }
        let held = self.held(value);
        quote!(#held.0)
    }

    /// Rust's own operator, if it has one for these types. An unoptimised build pays for each method, even one that is
    /// inlined, and an optimised one takes time to remove it.
    fn operator(&self, prim: Prim, operands: &[Value], result: Scalar) -> Option<TokenStream> {
        let from = self.function[*operands.last()?].ty;
        if [from, result].iter().any(|ty| ty.is_generic() || ty.is_half()) {
            return None;
        }
        let ty = rust_type(from);
        let to = rust_type(result);
        let bare: Vec<TokenStream> = operands.iter().map(|&operand| self.bare(operand)).collect();
        let expression = match (prim, &bare[..]) {
            (Add | Sub | Mul, [a, b]) if from.is_integer() => {
                let method = format_ident!("wrapping_{}", prim.name());
                quote!(#ty::#method(#a, #b))
            }
            (Shl | Shr, [a, b])
                if self.function.constant(operands[1]).is_some_and(|by| by.bits < from.bits().into()) =>
            {
                if prim == Shl {
                    quote!(#a << #b)
                } else {
                    quote!(#a >> #b)
                }
            }
            (Add, [a, b]) => quote!(#a + #b),
            (Sub, [a, b]) => quote!(#a - #b),
            (Mul, [a, b]) => quote!(#a * #b),
            (Div, [a, b]) if from.is_float() => quote!(#a / #b),
            (And, [a, b]) => quote!(#a & #b),
            (Or, [a, b]) => quote!(#a | #b),
            (Xor, [a, b]) => quote!(#a ^ #b),
            (Eq, [a, b]) => quote!(#a == #b),
            (Ne, [a, b]) => quote!(#a != #b),
            (Lt, [a, b]) => quote!(#a < #b),
            (Le, [a, b]) => quote!(#a <= #b),
            (Neg, [a]) => quote!(-#a),
            (Not, [a]) => quote!(!#a),
            (Cast, [a]) => quote!(#a as #to),
            (Bitcast, [a]) if from.is_float() => quote!(#ty::to_bits(#a)),
            (Bitcast, [a]) => quote!(#to::from_bits(#a)),
            (MulAdd, [a, b, c]) => quote!(#ty::mul_add(#a, #b, #c)),
            (Select, [cond, a, b]) => quote!(if #cond { #a } else { #b }),
            _ => return None,
        };
        Some(quote!(__cpu::One(#expression)))
    }
}
