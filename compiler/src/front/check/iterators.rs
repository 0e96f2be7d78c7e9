//! Iterators over ranges, arrays and slices. Adapters only describe a loop.

use super::calls::Arguments;
use super::twin::PassMode;
use super::*;
use crate::front::standard::{self, Topic};
use quote::quote;

const USIZE: Ty = Ty::USIZE;
const BOOL: Ty = Ty::BOOL;

pub(super) fn iterator(adapter: Adapter, parts: Vec<Expr>, item: Ty, span: Span) -> Expr {
    Expr { kind: Kind::Iterator(adapter, parts), ty: Ty::Iterator(Box::new(item)), span }
}

/// How a method of an iterator takes `self`, if it is in no `impl`.
pub(super) fn takes_self(name: &str) -> Option<PassMode> {
    Some(match name {
        "any" | "all" | "find" | "position" | "next" | "next_back" | "by_ref" => PassMode::Mut,
        "_nests" | "clone" | "len" | "remainder" => PassMode::Ref,
        "rev" | "enumerate" | "copied" | "cloned" | "step_by" | "skip" | "take" | "zip" | "map"
        | "filter" | "cycle" | "flatten" | "flat_map" | "_step" | "_step_until_done" | "_then" | "min"
        | "max" | "min_by" | "max_by" | "reduce" | "sum" | "product" | "count" | "fold" | "for_each"
        | "into_remainder" | "collect" => PassMode::Value,
        _ => return None,
    })
}

impl Checker<'_, '_> {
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
        self.expr(written).and_then(|source| self.iterator_over(source))
    }

    pub(super) fn iterator_over(&mut self, source: Expr) -> Result<(Expr, Ty)> {
        self.take_for_buffer(&source.ty);
        self.require_known(&source.ty)?;
        let span = source.span;
        let target = self.behind(&source.ty);
        self.require_known(&target)?;
        let reference = self.indirection(&source.ty) > 0;
        let mutable = matches!(self.inference.shallow(&source.ty), Ty::Mut(_));
        if let Some(item) = self.counted_item(&target).filter(|_| !reference) {
            return Ok((iterator(Adapter::Range, vec![source], item.clone(), span), item));
        }
        let iterator = match target {
            Ty::Slice(element) => self.elements(self.peel(source), *element, mutable),
            Ty::Array(element, _) if reference => self.elements(self.peel(source), *element, mutable),
            Ty::Array(element, _) => {
                let copy = self.elements(Expr::sequence(Vec::new(), source), (*element).clone(), false);
                iterator(Adapter::Copied, vec![copy], *element, span)
            }
            Ty::Iterator(item) if reference => iterator(Adapter::Pull, vec![source], *item, span),
            Ty::Iterator(_) => source,
            _ if target.as_standard("Option").or(target.as_standard("Result")).is_some() => {
                let borrow = if mutable { quote!(.as_mut()) } else { quote!(.as_ref()) };
                let ok = target.as_standard("Result").map(|_| quote!(.ok()));
                let borrow = reference.then_some(borrow);
                let option = self.desugar(vec![source], quote!(__a #borrow #ok), span)?;
                self.call_standard(Topic::Impls, "_payload", vec![option], span)?
            }
            _ if self.is_own_iterator(&target) => {
                let has_back =
                    self.may_hold(&Predicate::new(standard::id("DoubleEndedIterator"), vec![target]));
                let name = if has_back { "_iterate_from_both_ends" } else { "_iterate" };
                self.call_standard(Topic::Impls, name, vec![source], span)?
            }
            _ if self.has_into_iterator(&source.ty) => {
                let own = self.trait_call(
                    "IntoIterator",
                    "into_iter",
                    vec![source.ty.clone()],
                    vec![source],
                    span,
                )?;
                return self.iterator_over(own);
            }
            Ty::Named(..) => {
                return Err(self.unseen(&Predicate::new(standard::id("Iterator"), vec![target]), span));
            }
            _ => return Err(Stop::Invalid(span)),
        };
        let Ty::Iterator(item) = self.inference.shallow(&iterator.ty).clone() else {
            return Err(Stop::Invalid(span));
        };
        Ok((iterator, *item))
    }

    /// Whether a type has an `impl Iterator`.
    pub(super) fn is_own_iterator(&mut self, ty: &Ty) -> bool {
        Topic::of(ty).into_iter().for_each(|topic| self.unit.load(topic));
        matches!(ty, Ty::Named(..) | Ty::Scalar(Scalar::Generic(..)))
            && self.may_hold(&Predicate::new(standard::id("Iterator"), vec![ty.clone()]))
    }

    /// Whether a type of the user's, or a reference to one, has an `impl IntoIterator`.
    fn has_into_iterator(&mut self, ty: &Ty) -> bool {
        self.named_behind(ty).is_some()
            && self.may_hold(&Predicate::new(standard::id("IntoIterator"), vec![ty.clone()]))
    }

    /// Whether `for` can go through a struct, or a reference to one.
    pub(super) fn is_iterable(&mut self, ty: &Ty) -> bool {
        let target = self.behind(ty);
        self.counted_item(&target).is_some() || self.is_own_iterator(&target) || self.has_into_iterator(ty)
    }

    /// How a method takes `self`, if it is one that `Iterator` provides.
    pub(super) fn provided_by(&mut self, name: &str) -> Option<PassMode> {
        takes_self(name).or_else(|| {
            self.unit.load(Topic::Iterators);
            let library = &self.unit.library;
            let mut members = library.impls.keys().filter_map(|id| library.members.get(&id.child(name)));
            let found = members.find(|signature| matches!(signature.owner, Some((Ty::Iterator(_), _))))?;
            found.params.first().map(PassMode::of)
        })
    }

    /// One of the methods that `Iterator` provides, on a struct that has it.
    pub(super) fn own_iterator_method(
        &mut self,
        receiver: Expr,
        written: &syn::ExprMethodCall,
    ) -> Result<Expr> {
        let name = written.method.to_string();
        let owner = self.behind(&receiver.ty);
        let by = self.provided_by(&name).ok_or_else(|| self.no_member(&owner, &written.method))?;
        let is_borrowed = match self.counted_item(&owner) {
            Some(_) => !self.is_left_alone(&receiver, by),
            None => by == PassMode::Mut || self.indirection(&receiver.ty) > 0,
        };
        let receiver = if is_borrowed { self.peel(receiver).borrowed(true) } else { self.peel(receiver) };
        let (iterator, _) = self.iterator_over(receiver)?;
        let call = match takes_self(&name) {
            Some(_) => self.iterator_method(iterator, written)?,
            None => {
                self.member_call(iterator, written)?.map_err(|_| self.no_member(&owner, &written.method))?
            }
        };
        self.took_iterator_method(written, by);
        Ok(call)
    }

    pub(super) fn iterator_from_fn(&mut self, args: &Arguments, span: Span) -> Result<Expr> {
        let item = self.unknown();
        // The standard library may give a second function, for the back.
        let params =
            vec![Ty::Function(Vec::new(), Box::new(item.clone().optional())); args.len().clamp(1, 2)];
        Ok(iterator(Adapter::Pull, self.arguments(args, &params, span)?, item, span))
    }

    /// A function argument that must take `params` and give `result`.
    pub(super) fn function_of(&mut self, written: &syn::Expr, params: &[Ty], result: &Ty) -> Result<Expr> {
        self.expr_as(written, &Ty::Function(params.to_vec(), Box::new(result.clone())))
    }

    /// The methods that look at an iterator, or move it on, where it is.
    fn in_place(&mut self, source: Expr, item: Ty, written: &syn::ExprMethodCall) -> Result<Expr> {
        let name = written.method.to_string();
        let span = Span::of(&written.method);
        let (operation, ty) = match (name.as_str(), &Vec::from_iter(&written.args)[..]) {
            ("next", []) => (IteratorOp::Next, item.optional()),
            ("next_back", []) => (IteratorOp::NextBack, item.optional()),
            ("_nests", []) => (IteratorOp::Nests, BOOL),
            ("len", []) => (IteratorOp::Len, USIZE),
            ("clone", []) => (IteratorOp::Clone, source.ty.clone()),
            ("remainder" | "into_remainder", []) => (IteratorOp::Remainder, item),
            ("by_ref", []) => return Ok(source.borrowed(true)),
            _ => return Err(Stop::Invalid(span)),
        };
        Ok(Expr::new(Kind::Iterate(operation, Box::new(source)), ty, span))
    }

    pub(super) fn iterator_method(&mut self, receiver: Expr, written: &syn::ExprMethodCall) -> Result<Expr> {
        let name = written.method.to_string();
        let span = Span::of(&written.method);
        let args = Vec::from_iter(&written.args);
        let Ty::Iterator(item) = self.behind(&receiver.ty) else { return Err(Stop::Invalid(span)) };
        let (source, item) = match (takes_self(&name), name.as_str()) {
            (Some(PassMode::Ref), _) | (_, "next" | "next_back" | "by_ref" | "into_remainder") => {
                return self.in_place(self.peel(receiver), *item, written);
            }
            (Some(PassMode::Mut), _) if receiver.is_place() => {
                self.iterator_over(self.peel(receiver).borrowed(true))?
            }
            _ => self.iterator_over(receiver)?,
        };
        let (adapter, argument, item) = match (name.as_str(), &args[..]) {
            ("collect", []) => {
                let types = vec![self.collection(written)?, item];
                return self.trait_call("FromIterator", "from_iter", types, vec![source], span);
            }
            ("cycle", []) => (Adapter::Cycle, None, item),
            ("flatten", []) => return self.flatten(source, item, span),
            ("flat_map", [function]) => {
                let mapped = self.unknown();
                let function = self.function_of(function, &[item], &mapped)?;
                return self.flatten(
                    iterator(Adapter::Map, vec![source, function], mapped.clone(), span),
                    mapped,
                    span,
                );
            }
            ("_then", [other]) => (Adapter::Then, Some(self.expr_as(other, &source.ty)?), item),
            ("_step" | "_step_until_done", [function]) => {
                let given = self.unknown();
                (
                    Adapter::Step { latches: name != "_step" },
                    Some(self.function_of(function, &[item], &Ty::standard("Step", [given.clone()]))?),
                    given,
                )
            }
            ("rev", []) => (Adapter::Rev, None, item),
            ("enumerate", []) => (Adapter::Enumerate, None, Ty::Tuple(vec![USIZE, item])),

            ("copied" | "cloned", []) => {
                let target = self.unknown();
                self.unify(&item, &target.clone().reference(false), span)?;
                if name == "cloned" && self.is_overloaded(&target, "Clone") {
                    return self.desugar(vec![source], quote!(__a.map(|__x| __x.clone())), span);
                }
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

    /// The type that `collect` makes. Only one of the user's can be made without allocating.
    fn collection(&mut self, written: &syn::ExprMethodCall) -> Result<Ty> {
        self.unit.needs(Need::Declarations);
        let is_possible =
            self.unit.library.impls.values().any(|found| found.header.of == standard::id("FromIterator"));
        if is_possible {
            self.turbofish(written.turbofish.as_ref())
        } else {
            Err(refusal::allocation(&written.method))
        }
    }

    fn flatten(&mut self, source: Expr, item: Ty, span: Span) -> Result<Expr> {
        if self.behind(&item).as_standard("Option").is_some() && self.indirection(&item) == 0 {
            return self.desugar(vec![source], quote!(__a.filter_map(|__x| __x)), span);
        }
        let nested = self.desugar(vec![source], quote!(__a.map(|__x| __x.into_iter())), span)?;
        let inner = self.unknown();
        self.unify(&nested.ty, &Ty::Iterator(Box::new(Ty::Iterator(Box::new(inner.clone())))), span)?;
        Ok(iterator(Adapter::Flatten, vec![nested], inner, span))
    }
}
