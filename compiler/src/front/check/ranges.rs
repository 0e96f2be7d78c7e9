//! Ranges, which are structs of the standard library, as literals, as iterators and as indices.

use super::twin::PassMode;
use super::*;
use crate::front::standard::{self, Topic};
use quote::quote;

impl Checker<'_, '_> {
    pub(super) fn range(&mut self, written: &syn::ExprRange) -> Result<Expr> {
        let item = self.unknown();
        let span = Span::of(&written.limits);
        let ends = [&written.start, &written.end].into_iter().flatten();
        let mut fields = ends.map(|end| self.expr_as(end, &item)).collect::<Result<Vec<_>>>()?;
        let is_closed = matches!(written.limits, syn::RangeLimits::Closed(_));
        let ty = match (written.start.is_some(), written.end.is_some(), is_closed) {
            (true, true, true) => {
                fields.push(Expr::constant(false.into(), span));
                Ty::standard("RangeInclusive", [item])
            }
            (true, true, false) => Ty::standard("Range", [item]),
            (true, false, _) => Ty::standard("RangeFrom", [item]),
            (false, true, true) => Ty::standard("RangeToInclusive", [item]),
            (false, true, false) => Ty::standard("RangeTo", [item]),
            (false, false, _) => Ty::standard("RangeFull", []),
        };
        self.uses.extend(ty.named());
        Ok(Expr::new(Kind::Tuple(fields), ty, span))
    }

    /// The type of a range's items, if it has a start and they may be integers.
    pub(super) fn counted_item(&self, ty: &Ty) -> Option<Ty> {
        let [item] = ["Range", "RangeInclusive", "RangeFrom"].iter().find_map(|name| ty.as_standard(name))?
        else {
            return None;
        };
        let is_integer = match self.inference.shallow(item) {
            Ty::Scalar(ty) => ty.is_integer(),
            other => {
                other.is_wide() || matches!(self.inference.class(other), Some(Class::Integer | Class::Any))
            }
        };
        is_integer.then(|| item.clone())
    }

    /// Whether a method of a range is one that `Iterator` provides, and not in an `impl`.
    pub(super) fn is_adapter_of_range(&mut self, ty: &Ty, name: &str) -> bool {
        self.counted_item(ty).is_some()
            && !matches!(name, "next" | "next_back")
            && self.provided_by(name).is_some()
    }

    /// Whether an index is a range.
    pub(super) fn is_range(&self, ty: &Ty) -> bool {
        Topic::of(self.inference.shallow(ty)) == Some(Topic::Ranges)
    }

    /// `meaning`, where `__a` is a slice or a `str`, and `__start` and `__end` are the ends of a range in it.
    pub(super) fn within_range(
        &mut self,
        run: Expr,
        range: Expr,
        meaning: proc_macro2::TokenStream,
    ) -> Result<Expr> {
        let span = range.span;
        for item in self.inference.resolve(&range.ty).parts() {
            self.unify(item, &Ty::USIZE, span)?;
        }
        let meaning = quote!({
            let (__start, __end) = __b._ends(__a.len());
            #meaning
        });
        self.desugar(vec![run, range], meaning, span)
    }

    /// The range from a literal to a `usize`.
    pub(super) fn trips_to(
        &mut self,
        start: u32,
        end: Expr,
        limits: &syn::RangeLimits,
    ) -> Result<(Expr, Ty)> {
        let span = Span::of(limits);
        let mut fields = vec![Expr::constant(Const::from_int(Scalar::Usize, start.into()), span), end];
        let is_closed = matches!(limits, syn::RangeLimits::Closed(_));
        fields.extend(is_closed.then(|| Expr::constant(false.into(), span)));
        let name = if is_closed { "RangeInclusive" } else { "Range" };
        self.uses.push(standard::id(name));
        self.iterator_over(Expr::new(Kind::Tuple(fields), Ty::standard(name, [Ty::USIZE]), span))
    }

    /// A range that is only looked at, or that nothing else will use, can be counted through like any other.
    pub(super) fn is_left_alone(&self, receiver: &Expr, by: PassMode) -> bool {
        by == PassMode::Ref
            || (self.indirection(&receiver.ty) == 0 && (by == PassMode::Value || !receiver.is_place()))
    }
}
