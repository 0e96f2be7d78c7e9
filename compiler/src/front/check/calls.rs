//! Calls of methods, of the primitive types' functions, and of other kernels.

use super::*;
use crate::front::intrinsics::{Intrinsic, Role};

use crate::front::refusal::{self, not_yet, refuse};
use crate::ir::{Const, Prim, Query, Scalar};
use quote::ToTokens;
use syn::spanned::Spanned;

impl Checker<'_> {
    pub(super) fn call(&mut self, written: &syn::ExprCall) -> Result<Expr> {
        let callee = match expressions::bare(&written.func) {
            syn::Expr::Path(callee) if self.local(&callee.path).is_none() => callee,
            closure => {
                let (closure, args) = (
                    self.expr(closure)?,
                    written.args.iter().map(|arg| self.expr(arg)).collect::<Result<_>>()?,
                );
                return self.invoke(closure, args);
            }
        };
        let (span, sole) = (callee.span(), written.args.first().filter(|_| written.args.len() == 1));
        if self.variant(&callee.path) == Some(true) {
            let payload = self.payload_type(&callee.path)?;
            return self.expr_as(sole.ok_or(Stop::Invalid(span))?, &payload).map(Expr::some);
        }
        if let Some((ty, name)) = self.primitive_item(callee)? {
            // rustc allows only the conversions that lose nothing, and those are casts.
            if let ("from", Some(source)) = (name.as_str(), sole) {
                let source = self.expr(source)?;
                // These come from no narrower number of their kind, so rustc gives an open literal their type.
                if matches!(ty, Scalar::F32 | Scalar::I8 | Scalar::U8) {
                    let _ = self.inference.unify(&source.ty, &Ty::Scalar(ty));
                }
                return Ok(Expr { kind: Kind::Cast(Box::new(source)), ty: Ty::Scalar(ty), span });
            }
            let intrinsic = intrinsic(callee, &name)?;
            let args = written.args.iter().map(|arg| self.expr(arg)).collect::<Result<_>>()?;
            return self.intrinsic(intrinsic, Ty::Scalar(ty), args, span);
        }
        let import = self.import(callee)?;
        let signature = &self.imports[import].signature;
        if signature.params.len() != written.args.len() {
            return Err(Stop::Invalid(span));
        }
        let args = written.args.iter().zip(&signature.params).map(|(arg, ty)| self.expr_as(arg, ty));
        Ok(Expr {
            kind: Kind::Call(import, args.collect::<Result<_>>()?),
            ty: signature.result.clone(),
            span,
        })
    }

    /// The position of a callee among the imports. Each distinct path is asked for once.
    fn import(&mut self, callee: &syn::ExprPath) -> Result<usize> {
        let path = &callee.path;
        let names = expressions::names(path);
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        match names[..] {
            [.., "Vec" | "Box" | "String", _] => return Err(refusal::allocation(callee)),
            [name] if self.name == name => {
                return Err(refuse(callee, "a kernel cannot call itself", "use a loop"));
            }
            ["std" | "core" | "alloc", ..] | ["drop"] => {
                return Err(not_yet(
                    callee,
                    "this function of the standard library",
                    "use a method, or write a `#[kernel]` function",
                ));
            }
            _ if callee.qself.is_some() || names.iter().any(|name| name.starts_with(char::is_uppercase)) => {
                return Err(not_yet(
                    callee,
                    "structs, enums or their functions",
                    "use tuples and free `#[kernel]` functions",
                ));
            }
            _ if path.segments.iter().any(|segment| !segment.arguments.is_none()) => {
                return Err(not_yet(callee, "generic functions", "write the function for one type"));
            }
            _ => {}
        }
        let (text, callees) = (path.to_token_stream().to_string(), &mut self.assumptions.callees);
        if let Some(position) = callees.iter().position(|known| known.to_token_stream().to_string() == text) {
            return Ok(position);
        }
        if callees.len() == self.imports.len() {
            return Err(Stop::Import(path.clone()));
        }
        callees.push(path.clone());
        Ok(callees.len() - 1)
    }

    pub(super) fn method_call(&mut self, written: &syn::ExprMethodCall) -> Result<Expr> {
        let (name, span) = (written.method.to_string(), written.method.span());
        let receiver = self.expr(&written.receiver)?;
        let (indirection, receiver) = (self.indirection(&receiver.ty), self.peel(receiver));
        let usize = Ty::Scalar(Scalar::Usize);
        let args = Vec::from_iter(&written.args);
        match (self.inference.shallow(&receiver.ty).clone(), name.as_str()) {
            (Ty::Option(payload), _) => self.option_method(receiver, &payload, written),
            (Ty::Iterator(item), _) => self.iterator_method(receiver, *item, written),
            (Ty::Thread, _) => match Query::ALL.into_iter().find(|query| query.name() == name) {
                Some(query) => Ok(Expr { kind: Kind::Thread(query, Box::new(receiver)), ty: usize, span }),
                None => Err(Stop::Invalid(span)),
            },
            (Ty::Slice(_), "len") => Ok(receiver.len()),
            (Ty::Slice(_), "is_empty") => Ok(Expr::binary(
                Prim::Eq,
                receiver.len(),
                Expr::constant(Const::from_int(Scalar::Usize, 0), span),
            )),
            (Ty::Slice(element), "iter" | "iter_mut") => {
                Ok(self.elements(receiver, element, name == "iter_mut"))
            }
            (Ty::Slice(element), "get") if args.len() == 1 && !matches!(args[0], syn::Expr::Range(_)) => {
                let index = self.expr_as(args[0], &usize)?;
                self.get(receiver, element, index)
            }
            (Ty::Slice(element), "swap") if args.len() == 2 => {
                let indices = [self.expr_as(args[0], &usize)?, self.expr_as(args[1], &usize)?];
                Ok(self.swap(receiver, element, indices))
            }
            (Ty::Slice(_), _) => Err(not_yet(
                &written.method,
                format_args!("`{name}` on a slice"),
                "index it, in a loop over `0..len`",
            )),
            (Ty::Tuple(_), _) => {
                Err(not_yet(&written.method, format_args!("`{name}` on a tuple"), "work on its fields"))
            }
            _ => {
                let (intrinsic, ty) = (intrinsic(&written.method, &name)?, receiver.ty.clone());
                // On a reference to an integer these are `Ord`'s methods, which take and give references.
                let is_float = matches!(self.inference.finish(&ty), Ty::Scalar(ty) if ty.is_float());
                let references = if matches!(intrinsic.name, "min" | "max" | "clamp") && !is_float {
                    indirection
                } else {
                    0
                };
                let mut args = vec![receiver];
                for arg in &written.args {
                    args.push(self.expr(arg).map(|arg| self.peel(arg))?);
                }
                let result = self.intrinsic(intrinsic, ty, args, span)?;
                Ok((0..references).fold(result, |result, _| result.borrowed(false)))
            }
        }
    }

    /// `(slice[a], slice[b]) = (slice[b], slice[a])`.
    fn swap(&mut self, slice: Expr, element: Scalar, indices: [Expr; 2]) -> Expr {
        let (span, (first, slice)) = (slice.span, self.hold(slice, Binding::Alias));
        let [(second, a), (third, b)] = indices.map(|index| self.hold(index, Binding::Move));
        let at = |index: &Temporary| Expr {
            kind: Kind::Index(Box::new(slice.expr()), Box::new(index.expr())),
            ty: Ty::Scalar(element),
            span,
        };
        let targets = Assignee::Tuple([&b, &a].map(|index| Assignee::Place(Box::new(at(index)))).into());
        let values = Expr {
            kind: Kind::Tuple(vec![at(&a), at(&b)]),
            ty: Ty::Tuple(vec![Ty::Scalar(element); 2]),
            span,
        };
        Expr::sequence(
            vec![first, second, third],
            Expr { kind: Kind::Assign(targets, Box::new(values)), ty: Ty::UNIT, span },
        )
    }

    fn intrinsic(
        &mut self,
        intrinsic: &'static Intrinsic,
        owner: Ty,
        args: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let known = self.inference.shallow(&owner).clone();
        let type_of = |role: Role| match (role, &known) {
            (Role::Same, _) => Ok(owner.clone()),
            (Role::Optional, _) => Ok(Ty::Option(Box::new(owner.clone()))),
            (Role::Fixed(ty), _) => Ok(Ty::Scalar(ty)),
            (_, Ty::Scalar(ty)) => Ok(Ty::Scalar(ty.with_sign(role == Role::Signed))),
            _ => Err(Stop::Invalid(span)),
        };
        if args.len() != intrinsic.params.len() {
            return Err(Stop::Invalid(span));
        }
        for (arg, role) in args.iter().zip(intrinsic.params) {
            self.unify(&arg.ty, &type_of(*role)?, span)?;
        }
        Ok(Expr { ty: type_of(intrinsic.result)?, kind: Kind::Intrinsic(intrinsic, owner, args), span })
    }
}

fn intrinsic(at: impl ToTokens, name: &str) -> Result<&'static Intrinsic> {
    let help = "write it as a `#[kernel]` function; Striate's docs/language.md lists the methods there are";
    Intrinsic::named(name).ok_or_else(|| not_yet(at, format_args!("`{name}`"), help))
}
