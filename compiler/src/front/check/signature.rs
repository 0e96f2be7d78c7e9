//! Generic parameters, signatures and `impl` blocks.

use super::unit::{Code, Source};
use super::*;
use crate::ir::Bound;
use syn::{FnArg, GenericParam, ImplItem, ReceiverKind, ReturnType, TypeParamBound, WherePredicate};

/// The most generic parameters that a function may have.
const MOST_GENERICS: usize = 64;

/// Whether a kernel can use the `impl`s of a trait.
fn is_known_trait(name: &str) -> bool {
    const BINARY: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];
    BINARY.contains(&name.strip_suffix("Assign").unwrap_or(name))
        || matches!(name, "Neg" | "Not" | "Default" | "From")
}

/// What names mean inside an item, besides variables and other items.
#[derive(Clone, Default)]
pub(super) struct Context<'a> {
    pub generics: Vec<Generic>,
    /// `Self`, and how many of the generic parameters are those of its `impl`.
    pub owner: Option<(Ty, u8)>,
    /// The `impl`, for types such as `Self::Output`.
    pub block: Option<&'a syn::ItemImpl>,
}

/// The pattern of a parameter. That of a receiver is the name `self`.
pub(super) fn pattern_of(input: &FnArg) -> syn::Pat {
    match input {
        FnArg::Typed(param) => (*param.pat).clone(),
        FnArg::Receiver(receiver) => syn::Pat::Ident(syn::PatIdent {
            attrs: Vec::new(),
            by_ref: None,
            mutability: receiver.mutability,
            ident: receiver.self_token.into(),
            subpat: None,
        }),
    }
}

impl<'a> Unit<'a> {
    /// Makes the items of an `impl` members of the first of this unit's types that it names.
    pub(super) fn declare_members(&mut self, id: Id, block: &'a syn::ItemImpl) -> Result<()> {
        let implemented = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
        let prefix = match implemented.map(|segment| segment.ident.to_string()) {
            Some(name) if is_known_trait(&name) => format!("{name}::"),
            // The host may have any other trait.
            Some(_) => return Ok(()),
            None => String::new(),
        };
        let mut checker = Checker::new(
            self,
            Context { block: Some(block), ..Context::default() },
            Span::of(&block.impl_token),
        );
        checker.add_generics(&block.generics)?;
        let owner = checker.written_out(&block.self_ty)?;
        checker.context.owner = Some((owner.clone(), checker.context.generics.len() as u8));
        let other = implemented.and_then(|segment| types::sole_type_argument(&segment.arguments));
        let (other, context) = (other.map(|ty| checker.written_out(ty)).transpose()?, checker.context);
        let is_own = |id: &Id| *id == self.id.child(&self.library.types[id].name);
        let Some(home) = [Some(owner), other].iter().flatten().flat_map(Ty::named).find(is_own) else {
            return Err(refuse(
                &block.self_ty,
                "kernels find an `impl` by way of its type, which is not in this `mod`",
                "move one to the other",
            ));
        };
        for item in &block.items {
            let (name, code, attributes) = match item {
                ImplItem::Fn(method) => {
                    (&method.sig.ident, Code::Function(&method.sig, &method.block), &method.attrs)
                }
                ImplItem::Const(constant) => (&constant.ident, Code::Constant(constant), &constant.attrs),
                _ => continue,
            };
            let name = format!("{prefix}{}", name.unraw());
            self.sources.insert(id.child(&name), Source { context: context.clone(), code, attributes });
            self.library
                .types
                .entry(home)
                .and_modify(|def| def.members.push((name.clone(), id.child(&name))));
        }
        Ok(())
    }
}

impl Checker<'_, '_> {
    /// Brings generic parameters into scope.
    pub(super) fn add_generics(&mut self, written: &syn::Generics) -> Result<()> {
        let mut functions = Vec::new();
        for param in &written.params {
            let (name, kind) = match param {
                GenericParam::Lifetime(_) => continue,
                GenericParam::Const(param) => match self.written_out(&param.ty)? {
                    Ty::Scalar(ty) => (&param.ident, GenericKind::Const(ty)),
                    _ => return Err(Stop::Invalid(Span::of(&param.ty))),
                },
                GenericParam::Type(param) => {
                    let clauses =
                        written.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
                            |predicate| match predicate {
                                WherePredicate::Type(predicate) => match &predicate.bounded_ty {
                                    syn::Type::Path(ty) if ty.path.is_ident(&param.ident) => {
                                        Some(&predicate.bounds)
                                    }
                                    _ => None,
                                },
                                _ => None,
                            },
                        );
                    let bounds: Vec<&TypeParamBound> = param.bounds.iter().chain(clauses.flatten()).collect();
                    functions.extend(
                        types::function_bound(bounds.iter().copied())
                            .map(|bound| (self.context.generics.len(), bound)),
                    );
                    (
                        &param.ident,
                        GenericKind::Type(
                            bounds.into_iter().map(|bound| self.bound(bound)).max().unwrap_or(Bound::Any),
                        ),
                    )
                }
            };
            if self.context.generics.len() == MOST_GENERICS {
                return Err(refuse(
                    name,
                    format_args!("a kernel can have at most {MOST_GENERICS} generic parameters"),
                    "use fewer",
                ));
            }
            self.context.generics.push(Generic { name: name.unraw().to_string(), kind });
        }
        for (position, bound) in functions {
            self.context.generics[position].kind = GenericKind::Function(self.function_type(bound)?);
        }
        Ok(())
    }

    fn bound(&mut self, written: &TypeParamBound) -> Bound {
        let TypeParamBound::Trait(syn::TraitBound { path, .. }) = written else { return Bound::Any };
        let is_named =
            |bound: &Bound| path.segments.last().is_some_and(|last| last.ident == format!("{bound:?}"));
        let bound = [Bound::Element, Bound::Number, Bound::Integer, Bound::Float].into_iter().find(is_named);
        self.unit.assumptions.bounds.extend(bound.map(|bound| (path.clone(), bound)));
        bound.unwrap_or(Bound::Any)
    }

    pub(super) fn signature(mut self, code: Code<'_>) -> Result<Signature> {
        let (params, result) = match code {
            Code::Constant(constant) => (Vec::new(), self.written_out(&constant.ty)?),
            Code::Function(written, _) => {
                if let Some(keyword) = written.asyncness {
                    return Err(refuse(keyword, "a kernel cannot be `async`", "remove the keyword"));
                } else if let syn::Safety::Unsafe(keyword) = written.safety {
                    return Err(refuse(keyword, "a kernel cannot be `unsafe`", "remove the keyword"));
                }
                self.add_generics(&written.generics)?;
                let params =
                    written.inputs.iter().map(|input| self.parameter_type(input)).collect::<Result<_>>()?;
                (
                    params,
                    if let ReturnType::Type(_, ty) = &written.output {
                        self.written_out(ty)?
                    } else {
                        Ty::UNIT
                    },
                )
            }
        };
        Ok(Signature { generics: self.context.generics, owner: self.context.owner, params, result })
    }

    fn parameter_type(&mut self, input: &FnArg) -> Result<Ty> {
        let receiver = match input {
            FnArg::Typed(param) => {
                return refusal::attributes(&param.attrs).and_then(|()| self.written_out(&param.ty));
            }
            FnArg::Receiver(receiver) => receiver,
        };
        let Some((owner, _)) = self.context.owner.clone() else {
            return Err(refuse(
                receiver,
                "`#[kernel]` cannot go on a method",
                "put the type and its `impl` in a `#[kernel] mod`",
            ));
        };
        match &receiver.kind {
            ReceiverKind::Reference(_, _, mutability) => Ok(owner.reference(mutability.is_some())),
            ReceiverKind::Typed(_, ty) => self.written_out(ty),
            _ => Ok(owner),
        }
    }
}
