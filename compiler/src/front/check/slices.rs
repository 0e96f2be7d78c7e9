//! Array literals, indexing, and the methods of arrays and slices.

use super::*;
use crate::front::standard;
use quote::quote;

impl Checker<'_, '_> {
    pub(super) fn array(&mut self, written: &syn::ExprArray, expected: Option<&Ty>) -> Result<Expr> {
        let element = match expected.map(|ty| self.inference.shallow(ty)) {
            Some(Ty::Array(element, _) | Ty::Slice(element)) => (**element).clone(),
            _ => self.unknown(),
        };
        let len = Ty::Const(written.elems.len() as u64);
        let elements =
            written.elems.iter().map(|value| self.expr_as(value, &element)).collect::<Result<_>>()?;
        Ok(Expr::new(
            Kind::Array(elements),
            Ty::Array(Box::new(element), Box::new(len)),
            Span::of(&written.bracket_token.span.open()),
        ))
    }

    pub(super) fn repeat(&mut self, written: &syn::ExprRepeat) -> Result<Expr> {
        let value = self.expr(&written.expr)?;
        let len = self.const_argument(&written.len, Scalar::Usize)?;
        let ty = Ty::Array(Box::new(value.ty.clone()), Box::new(len));
        Ok(Expr::new(Kind::Repeat(Box::new(value)), ty, Span::of(&written.semi_token)))
    }

    pub(super) fn index(&mut self, written: &syn::ExprIndex) -> Result<Expr> {
        let run = self.expr(&written.expr)?;
        let span = Span::of(&written.bracket_token.span.open());
        self.take_for_buffer(&run.ty);
        let run = self.deref_until(run, |checker, ty| {
            let goal = Predicate::new(standard::id("Index"), vec![ty.clone(), checker.unknown()]);
            matches!(checker.behind(ty), Ty::Slice(_) | Ty::Array(..)) || checker.may_hold(&goal)
        })?;
        self.require_known(&run.ty)?;
        if self.behind(&run.ty).as_standard("str").is_some() {
            let range = self.expr(&written.index)?;
            return self
                .within_range(run, range, quote!(__a._part(__start, __end)))
                .map(|part| self.deref(part));
        }
        let element = match self.inference.shallow(&run.ty) {
            Ty::Slice(element) | Ty::Array(element, _) => (**element).clone(),
            Ty::Named(..) | Ty::Scalar(Scalar::Generic(..)) | Ty::Associated(..) => {
                let index = self.expr(&written.index)?;
                self.overloads_places = true;
                self.uses.push(standard::id("IndexMut").child("index_mut"));
                let types = vec![run.ty.clone(), index.ty.clone()];
                let element =
                    self.trait_call("Index", "index", types, vec![run.borrowed(false), index], span)?;
                return Ok(self.deref(element));
            }
            _ => return Err(Stop::Invalid(span)),
        };
        if let syn::Expr::Range(range) = expressions::bare(&written.index) {
            let operands = [run].into_iter().chain(self.ends(range)?).collect();
            return Ok(Expr::new(Kind::Slice(SliceOp::Part, operands), Ty::Slice(Box::new(element)), span));
        }
        let index = self.expr(&written.index)?;
        if self.is_range(&index.ty) {
            return self.within_range(run, index, quote!(&__a[__start..__end])).map(|part| self.deref(part));
        }
        self.unify(&index.ty, &Ty::USIZE, span)?;
        if self.is_in_block_library() {
            return Ok(Expr::new(Kind::Slice(SliceOp::At, vec![run, index]), element, span));
        }
        Ok(Expr::new(Kind::Index(Box::new(run), Box::new(index)), element, span))
    }

    /// Where a range of indices starts and, unless it is open, where it has ended.
    fn ends(&mut self, range: &syn::ExprRange) -> Result<Vec<Expr>> {
        let number = |value| Expr::constant(Const::from_int(Scalar::Usize, value), Span::of(&range.limits));
        let start = range.start.as_ref().map_or(Ok(number(0)), |start| self.expr_as(start, &Ty::USIZE))?;
        let end = range.end.as_ref().map(|end| self.expr_as(end, &Ty::USIZE)).transpose()?;
        let end = end.map(|end| match range.limits {
            syn::RangeLimits::Closed(_) => Expr::binary(crate::ir::Prim::Add, end, number(1)),
            syn::RangeLimits::HalfOpen(_) => end,
        });
        Ok([start].into_iter().chain(end).collect())
    }

    /// Whether an array or a slice has a method of this name that is in no `impl`.
    pub(super) fn is_slice_primitive(&self, ty: &Ty, name: &str) -> bool {
        match name.trim_end_matches("_mut") {
            "_array" | "_chunks" | "_flattened" => self.unit.is_built_in,
            "map" | "as_slice" | "as_mut_slice" => matches!(ty, Ty::Array(..)),
            "iter" | "chunks_exact" | "get" | "first" | "last" | "split_at" => true,
            _ => matches!(
                name,
                "len" | "is_empty" | "fill" | "copy_from_slice" | "windows" | "swap" | "contains" | "reverse"
            ),
        }
    }

    /// Whether slices have a method of this name.
    pub(super) fn is_method_of_slices(&mut self, name: &str) -> bool {
        let slice = Ty::Slice(Box::new(Ty::UNIT));
        self.unit.load(standard::Topic::Slices);
        let is_it = |found: &crate::front::traits::Impl| {
            matches!(found.header.types[0], Ty::Slice(_))
                && found.header.of == Id::default()
                && found.members.iter().any(|known| known == name)
        };
        self.is_slice_primitive(&slice, name) || self.unit.library.impls.values().any(is_it)
    }

    /// The same elements, as one array, as arrays, or as the elements of theirs.
    fn view(&mut self, run: Expr, element: Ty, written: &syn::ExprMethodCall) -> Result<Expr> {
        let name = written.method.to_string();
        let span = Span::of(&written.method);
        let count =
            [Generic { name: String::new(), kind: GenericKind::Const(Scalar::Usize), is_constrained: false }];
        let len = self.generic_arguments(&count, written.turbofish.as_ref())?.swap_remove(0);
        let array = Ty::Array(Box::new(element.clone()), Box::new(len));
        let (operation, ty) = match (name.trim_end_matches("_mut"), self.inference.shallow(&element)) {
            ("_array", _) => (SliceOp::Array, array),
            ("_chunks", _) => (SliceOp::Chunks, Ty::Slice(Box::new(array))),
            (_, Ty::Array(inner, _)) => (SliceOp::Flattened, Ty::Slice(inner.clone())),
            _ => return Err(Stop::Invalid(span)),
        };
        let operands = [run].into_iter().chain(self.arguments(
            &written.args,
            &vec![Ty::USIZE; written.args.len()],
            span,
        )?);
        Ok(Expr::new(Kind::Slice(operation, operands.collect()), ty, span).borrowed(name.ends_with("_mut")))
    }

    pub(super) fn slice_method(
        &mut self,
        run: Expr,
        element: Ty,
        written: &syn::ExprMethodCall,
    ) -> Result<Expr> {
        let name = written.method.to_string();
        let span = Span::of(&written.method);
        let mutable = name.ends_with("_mut");
        let slice = Ty::Slice(Box::new(element.clone()));
        let run = run.for_use(twin::slice_takes_self(&name) == twin::PassMode::Mut);
        let borrow = if mutable { quote!(&mut) } else { quote!(&) };
        let array_len =
            if let Ty::Array(_, len) = self.inference.shallow(&run.ty) { Some(len.clone()) } else { None };
        let primitive = |checker: &mut Self, operation, params: &[Ty], result| {
            let args = checker.arguments(&written.args, params, span)?;
            Ok(Expr::new(
                Kind::Slice(operation, [run.clone()].into_iter().chain(args).collect()),
                result,
                span,
            ))
        };
        let (params, meaning) =
            match (name.trim_end_matches("_mut"), written.args.first().map(expressions::bare)) {
                ("_array" | "_chunks" | "_flattened", _) => return self.view(run, element, written),
                ("len", _) => return primitive(self, SliceOp::Len, &[], Ty::USIZE),
                ("fill", _) => {
                    self.derived.push((element.clone(), "Clone", span));
                    return primitive(self, SliceOp::Fill, &[element], Ty::UNIT);
                }
                ("copy_from_slice", _) => {
                    return primitive(self, SliceOp::CopyFrom, &[slice.reference(false)], Ty::UNIT);
                }
                ("as_slice" | "as_mut_slice", None) => return Ok(run.into_slice(element, name != "as_slice")),
                ("iter", None) => return Ok(self.elements(run, element, mutable)),
                ("chunks_exact" | "windows", _) => {
                    let parts = [run.into_slice(element, mutable)].into_iter().chain(self.arguments(
                        &written.args,
                        &[Ty::USIZE],
                        span,
                    )?);
                    return Ok(iterators::iterator(
                        Adapter::Parts { overlap: name == "windows" },
                        parts.collect(),
                        slice.reference(mutable),
                        span,
                    ));
                }
                ("map", Some(function)) if array_len.is_some() => {
                    let mapped = Box::new(self.unknown());
                    let operands = vec![
                        Expr::sequence(Vec::new(), run),
                        self.expr_as(function, &Ty::Function(vec![element], mapped.clone()))?,
                    ];
                    let result =
                        self.desugar(operands, quote!(::core::array::from_fn(|__i| __b(__a[__i]))), span)?;
                    return self.coerce(result, &Ty::Array(mapped, array_len.ok_or(Stop::Invalid(span))?));
                }
                ("get", Some(syn::Expr::Range(range))) => {
                    let operands: Vec<Expr> = [run].into_iter().chain(self.ends(range)?).collect();
                    let end = if operands.len() == 3 { quote!(__c) } else { quote!(__a.len()) };
                    return self.desugar(
                        operands,
                        optional(quote!(__b <= #end && #end <= __a.len()), quote!(#borrow __a[__b..#end])),
                        span,
                    );
                }
                ("get", Some(index)) => {
                    let index = self.expr(index)?;
                    if self.is_range(&index.ty) {
                        let is_inside = quote!(__start <= __end && __end <= __a.len());
                        return self.within_range(
                            run,
                            index,
                            optional(is_inside, quote!(#borrow __a[__start..__end])),
                        );
                    }
                    let operands = vec![run, self.coerce(index, &Ty::USIZE)?];
                    return self.desugar(
                        operands,
                        optional(quote!(__b < __a.len()), quote!(#borrow __a[__b])),
                        span,
                    );
                }
                ("first", _) => (vec![], optional(quote!(0 < __a.len()), quote!(#borrow __a[0]))),
                ("last", _) => (vec![], optional(quote!(0 < __a.len()), quote!(#borrow __a[__a.len() - 1]))),
                ("is_empty", _) => (vec![], quote!(__a.len() == 0)),
                ("swap", _) => (vec![Ty::USIZE; 2], quote!((__a[__b], __a[__c]) = (__a[__c], __a[__b]))),
                ("split_at", _) => (vec![Ty::USIZE], quote!((#borrow __a[..__b], #borrow __a[__b..]))),
                ("contains", _) => (vec![element.reference(false)], quote!(__a.iter().any(|__x| __x == __b))),
                ("reverse", _) => (
                    vec![],
                    quote!(for __i in 0..__a.len() / 2 {
                        __a.swap(__i, __a.len() - 1 - __i)
                    }),
                ),
                _ => return Err(Stop::Invalid(span)),
            };
        let args = self.arguments(&written.args, &params, span)?;
        self.desugar([run].into_iter().chain(args).collect(), meaning, span)
    }
}

fn optional(cond: proc_macro2::TokenStream, value: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    quote!(if #cond { ::core::option::Option::Some(#value) } else { ::core::option::Option::None })
}
