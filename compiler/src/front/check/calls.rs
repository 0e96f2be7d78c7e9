//! Calls of methods, of the primitive types' functions, and of other kernels.

use super::*;
use crate::front::intrinsics::{Intrinsic, Role};
use crate::front::operators::Operator;
use crate::front::refusal::{self, not_yet, refuse};
use crate::ir::{Const, Prim, Query, Scalar};
use quote::ToTokens;
use syn::spanned::Spanned;

impl Checker<'_> {
    pub(super) fn call(&mut self, written: &syn::ExprCall) -> Result<Expr> {
        let syn::Expr::Path(callee) = expressions::bare(&written.func) else {
            return Err(not_yet(&written.func, "function values", "call a `#[kernel]` function by name"));
        };
        let span = callee.span();
        if let Some((ty, name)) = self.primitive_item(callee)? {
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
        let names: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        match names[..] {
            _ if self.local(path).is_some() => return Err(Stop::Invalid(path.span())),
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
        match (self.inference.shallow(&receiver.ty), name.as_str()) {
            (Ty::Thread, _) => match Query::ALL.into_iter().find(|query| query.name() == name) {
                Some(query) => Ok(Expr { kind: Kind::Thread(query, Box::new(receiver)), ty: usize, span }),
                None => Err(Stop::Invalid(span)),
            },
            (Ty::Slice(_), "len") => Ok(Expr { kind: Kind::Len(Box::new(receiver)), ty: usize, span }),
            (Ty::Slice(_), "is_empty") => {
                let len = Expr { kind: Kind::Len(Box::new(receiver)), ty: usize, span };
                let zero = Expr::constant(Const::from_int(Scalar::Usize, 0), span);
                let kind =
                    Kind::Binary(Operator { prim: Prim::Eq, swapped: false }, Box::new(len), Box::new(zero));
                Ok(Expr { kind, ty: Ty::Scalar(Scalar::Bool), span })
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
                let references =
                    if matches!(intrinsic.name, "min" | "max") && !is_float { indirection } else { 0 };
                let mut args = vec![receiver];
                for arg in &written.args {
                    args.push(self.expr(arg).map(|arg| self.peel(arg))?);
                }
                let result = self.intrinsic(intrinsic, ty, args, span)?;
                Ok((0..references).fold(result, |result, _| result.borrowed(false)))
            }
        }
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
