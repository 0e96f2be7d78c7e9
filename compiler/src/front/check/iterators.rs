//! Iterators over ranges, arrays and slices. Adapters only describe a loop; what consumes one becomes a `for`.

use super::*;
use crate::ir::Prim;
use quote::quote;

const USIZE: Ty = Ty::USIZE;
const BOOL: Ty = Ty::BOOL;

pub(super) fn iterator(adapter: Adapter, parts: Vec<Expr>, item: Ty, span: Span) -> Expr {
    Expr { kind: Kind::Iterator(adapter, parts), ty: Ty::Iterator(Box::new(item)), span }
}

impl Checker<'_, '_> {
    pub(super) fn range(&mut self, written: &syn::ExprRange) -> Result<Expr> {
        let Some(start) = &written.start else {
            return Err(not_yet(written, "a range with no start, except as an index", "give it one"));
        };
        let start = self.expr(start)?;
        let (end, item) =
            (written.end.as_ref().map(|end| self.expr_as(end, &start.ty)).transpose()?, start.ty.clone());
        let inclusive = matches!(written.limits, syn::RangeLimits::Closed(_));
        Ok(iterator(
            Adapter::Range { inclusive },
            [start].into_iter().chain(end).collect(),
            item,
            Span::of(&written.limits),
        ))
    }

    /// `slice.iter()` or `slice.iter_mut()`.
    pub(super) fn elements(&self, run: Expr, element: Ty, mutable: bool) -> Expr {
        let span = run.span;
        iterator(
            Adapter::Elements { mutable },
            vec![run.into_slice(element.clone(), mutable)],
            element.reference(mutable),
            span,
        )
    }

    /// What `for` and `zip` make of an expression, and the type of its items.
    pub(super) fn iterable(&mut self, written: &syn::Expr) -> Result<(Expr, Ty)> {
        self.expr(written).and_then(|source| self.iterator_over(source, written))
    }

    pub(super) fn iterator_over(&mut self, source: Expr, written: &syn::Expr) -> Result<(Expr, Ty)> {
        self.require_known(&source.ty)?;
        let span = source.span;
        match self.inference.shallow(&source.ty).clone() {
            reference @ (Ty::Ref(_) | Ty::Mut(_)) => {
                let (run, mutable) = (self.peel(source), matches!(reference, Ty::Mut(_)));
                self.require_known(&run.ty)?;
                let (Ty::Slice(element) | Ty::Array(element, _)) = self.inference.shallow(&run.ty).clone()
                else {
                    return Err(partly_consumed(written));
                };
                Ok((self.elements(run, (*element).clone(), mutable), element.reference(mutable)))
            }
            Ty::Array(element, _) => {
                let copy = self.elements(Expr::sequence(Vec::new(), source), (*element).clone(), false);
                Ok((iterator(Adapter::Copied, vec![copy], (*element).clone(), span), *element))
            }
            Ty::Iterator(item) => Ok((source, *item)),
            Ty::Option(_) => Err(not_yet(written, "an `Option` as an iterator", "use `if let`")),
            _ => Err(Stop::Invalid(span)),
        }
    }

    /// A function argument that must take `params` and give `result`.
    fn function_of(&mut self, written: &syn::Expr, params: &[Ty], result: &Ty) -> Result<Expr> {
        self.expr_as(written, &Ty::Function(params.to_vec(), Box::new(result.clone())))
    }

    pub(super) fn iterator_method(
        &mut self,
        source: Expr,
        item: Ty,
        written: &syn::ExprMethodCall,
    ) -> Result<Expr> {
        let (name, span, args) =
            (written.method.to_string(), Span::of(&written.method), Vec::from_iter(&written.args));
        let (adapter, argument, item) = match (name.as_str(), &args[..]) {
            // Nothing consumes part of an iterator, so a copy of one is the same one.
            ("clone", []) => {
                self.derived.push((item, "Clone", span));
                return Ok(source);
            }
            ("contains", [value]) => return self.contains(source, value, written),
            ("rev", []) => (Adapter::Rev, None, item),
            ("enumerate", []) => (Adapter::Enumerate, None, Ty::Tuple(vec![USIZE, item])),

            ("copied" | "cloned", []) => {
                let target = self.unknown();
                self.unify(&item, &target.clone().reference(false), span)?;
                self.derived.extend((name == "cloned").then(|| (target.clone(), "Clone", span)));
                (Adapter::Copied, None, target)
            }
            ("step_by", [step]) => (Adapter::StepBy, Some(self.expr_as(step, &USIZE)?), item),
            ("skip", [count]) => (Adapter::Skip, Some(self.expr_as(count, &USIZE)?), item),
            ("take", [count]) => (Adapter::Take, Some(self.expr_as(count, &USIZE)?), item),
            ("zip", [other]) => {
                let (other, paired) = self.iterable(other)?;
                (Adapter::Zip, Some(other), Ty::Tuple(vec![item, paired]))
            }
            ("map", [function]) => {
                let mapped = self.unknown();
                (Adapter::Map, Some(self.function_of(function, &[item], &mapped)?), mapped)
            }
            ("filter", [test]) => (
                Adapter::Filter,
                Some(self.function_of(test, &[item.clone().reference(false)], &BOOL)?),
                item,
            ),
            ("min" | "max", []) | ("min_by" | "max_by" | "reduce" | "position" | "find", [_]) => {
                return self.search(source, item, written);
            }
            _ => return self.consume(source, item, written),
        };
        Ok(iterator(adapter, [source].into_iter().chain(argument).collect(), item, span))
    }

    fn contains(&mut self, range: Expr, value: &syn::Expr, written: &syn::ExprMethodCall) -> Result<Expr> {
        let Kind::Iterator(Adapter::Range { inclusive }, parts) = range.kind else {
            return Err(not_yet(
                &written.method,
                "`contains` on a range in a variable",
                "write the range out here",
            ));
        };
        let value = self.peeled(value)?;
        self.unify(&parts[0].ty, &value.ty, range.span)?;
        self.derived.push((value.ty.clone(), "PartialOrd", Span::of(&written.method)));
        let (steps, held): (Vec<_>, Vec<_>) =
            parts.into_iter().chain([value]).map(|part| self.hold(part, Binding::Move)).unzip();
        if let [start, value] = &held[..] {
            return Ok(Expr::sequence(steps, Expr::binary(Prim::Le, start.expr(), value.expr())));
        }
        let from_start = Expr::binary(Prim::Le, held[0].expr(), held[2].expr());
        let to_end =
            Expr::binary(if inclusive { Prim::Le } else { Prim::Lt }, held[2].expr(), held[1].expr());
        Ok(Expr::sequence(steps, Expr::binary(Prim::And, from_start, to_end)))
    }

    /// The consumers that give an `Option`.
    fn search(&mut self, source: Expr, item: Ty, written: &syn::ExprMethodCall) -> Result<Expr> {
        let (name, span, shared) =
            (written.method.to_string(), Span::of(&written.method), item.clone().reference(false));
        if matches!(name.as_str(), "position" | "find") && !matches!(source.kind, Kind::Iterator(..)) {
            return Err(partly_consumed(&written.receiver));
        }
        self.derived.extend(matches!(name.as_str(), "min" | "max").then(|| (item.clone(), "Ord", span)));
        let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        let first = |test, found| {
            quote!({
            let (mut __found, mut __count) = (#none, 0usize);
            for __x in __a {
            if #test {
            __found = #some(#found);
            break;
            }
            __count += 1;
            }
            __found
            })
        };
        let best = |kept| {
            quote!({
            let mut __best = #none;
            for __x in __a {
            let __before = __best;
            __best = #some(__x);
            if let #some(__old) = __before {
            __best = #some(#kept);
            }
            }
            __best
            })
        };
        // Of equal items, the least is the first and the greatest is the last.
        let (function, meaning) = match name.as_str() {
            "position" => (Some((vec![item], BOOL)), first(quote!(__b(__x)), quote!(__count))),
            "find" => (Some((vec![shared], BOOL)), first(quote!(__b(&__x)), quote!(__x))),
            "reduce" => (Some((vec![item.clone(); 2], item)), best(quote!(__b(__old, __x)))),
            "min_by" => (
                Some((vec![shared; 2], Ty::Ordering)),
                best(quote!(if __b(&__old, &__x).is_gt() { __x } else { __old })),
            ),
            "max_by" => (
                Some((vec![shared; 2], Ty::Ordering)),
                best(quote!(if __b(&__old, &__x).is_gt() { __old } else { __x })),
            ),
            "min" => (None, best(quote!(if __x < __old { __x } else { __old }))),
            _ => (None, best(quote!(if __x < __old { __old } else { __x }))),
        };
        let function = function
            .map(|(params, result)| self.function_of(&written.args[0], &params, &result))
            .transpose()?;
        self.desugar([source].into_iter().chain(function).collect(), meaning, span)
    }

    /// `{ let mut state = start; for item in source { step }; state }`.
    fn consume(&mut self, source: Expr, item: Ty, written: &syn::ExprMethodCall) -> Result<Expr> {
        let (name, span, args) =
            (written.method.to_string(), Span::of(&written.method), Vec::from_iter(&written.args));
        if matches!(name.as_str(), "any" | "all") && !matches!(source.kind, Kind::Iterator(..)) {
            return Err(partly_consumed(&written.receiver));
        }
        let (target, current, (first, source)) =
            (self.target(), self.temporary(item.clone(), span), self.hold(source, Binding::Move));
        let (state, mut steps) = (self.unknown(), vec![first]);
        let state = self.temporary(state, span);
        self.locals[state.id.0].mutable = true;
        let number = |value, ty: &Ty| Expr { kind: Kind::Integer(value), ty: ty.clone(), span };
        let (start, function) = match (name.as_str(), &args[..]) {
            ("sum" | "product", []) => {
                (number((name == "product").into(), &self.peel(current.expr()).ty), None)
            }
            ("count", []) => (number(0, &USIZE), None),
            ("fold", [start, function]) => {
                let start = self.expr(start)?;
                let function = self.function_of(function, &[start.ty.clone(), item], &start.ty)?;
                (start, Some(function))
            }
            ("for_each", [function]) => {
                (Expr::unit(span), Some(self.function_of(function, &[item], &Ty::UNIT)?))
            }
            ("any" | "all", [test]) => {
                (Expr::constant((name == "all").into(), span), Some(self.function_of(test, &[item], &BOOL)?))
            }
            _ => {
                return Err(not_yet(
                    &written.method,
                    format_args!("`{name}` on an iterator or a range"),
                    "write a `for` loop",
                ));
            }
        };
        if name != "fold" {
            self.turbofish(written.turbofish.as_ref()).and_then(|ty| self.unify(&ty, &start.ty, span))?;
        }
        // The halves add up in `f32` on some processors and not on others.
        let is_own = |ty: Scalar| {
            ty.is_half() || matches!(ty, Scalar::Generic(_, bound) if bound != crate::ir::Bound::Integer)
        };
        if function.is_none()
            && (self.named_behind(&start.ty).is_some()
                || matches!(self.inference.finish(&start.ty), Ty::Scalar(ty) if is_own(ty)))
        {
            return Err(not_yet(
                &written.method,
                format_args!("`{name}` on items of this type"),
                "use `fold`",
            ));
        }
        self.unify(&state.ty, &start.ty, span)?;
        // A sum of floats starts at -0, which adding leaves as it is.
        let is_float = matches!(self.inference.finish(&start.ty), Ty::Scalar(ty) if ty.is_float());
        let start = if name == "sum" && is_float {
            Expr { ty: start.ty.clone(), kind: Kind::Unary(Prim::Neg, Box::new(start)), span }
        } else {
            start
        };
        steps.push(Expr::bind(Pattern::Bind(state.id, Binding::Move), start));

        let next = match function.map(|function| self.hold(function, Binding::Move)) {
            Some((step, function)) => {
                steps.push(step);
                let args = (name == "fold").then(|| state.expr()).into_iter().chain([current.expr()]);
                self.invoke(function.expr(), args.collect())?
            }
            None if name == "count" => Expr::binary(Prim::Add, state.expr(), number(1, &USIZE)),
            None => Expr::binary(
                if name == "sum" { Prim::Add } else { Prim::Mul },
                state.expr(),
                self.peel(current.expr()),
            ),
        };
        let mut body = vec![state.expr().assign(next)];
        if matches!(name.as_str(), "any" | "all") {
            let decided = Expr::binary(Prim::Eq, state.expr(), Expr::constant((name == "any").into(), span));
            body.push(self.branch(decided, Expr::leave(target, Expr::unit(span)), Expr::unit(span), span)?);
        }
        let (pattern, body) =
            (Pattern::Bind(current.id, Binding::Move), Expr::sequence(body, Expr::unit(span)));
        steps.push(Expr {
            kind: Kind::For(Box::new(ForLoop { target, pattern, source: source.expr(), body })),
            ty: Ty::UNIT,
            span,
        });
        Ok(Expr::sequence(steps, state.expr()))
    }
}

fn partly_consumed(at: &syn::Expr) -> Stop {
    refuse(
        at,
        "a kernel cannot yet use part of an iterator and keep the rest",
        "write the iterator out where it is used",
    )
}
