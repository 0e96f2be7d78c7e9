//! Types as they are written, and the signatures that kernels may have.

use super::check::without_arguments;
use super::infer::{Class, Inference};
use super::refusal::{self, Result, Stop, not_yet, refuse};
use super::{Assumptions, Ty};
use crate::ir::Scalar;
use nanoserde::{DeBin, SerBin};
use syn::spanned::Spanned;
use syn::{FnArg, GenericParam, ReturnType, Type};

/// The Rust types of a function's parameters and result.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Signature {
    /// The parameters' types.
    pub params: Vec<Ty>,
    /// The result's type.
    pub result: Ty,
}

impl Signature {
    /// Reads a function's signature.
    pub fn of(written: &syn::Signature) -> Result<Self> {
        Self::read(written, &mut Assumptions::default())
    }

    pub(super) fn read(written: &syn::Signature, assumptions: &mut Assumptions) -> Result<Self> {
        if let Some(keyword) = written.asyncness {
            return Err(refuse(keyword, "a kernel cannot be `async`", "remove the keyword"));
        }
        if let syn::Safety::Unsafe(keyword) = written.safety {
            return Err(refuse(keyword, "a kernel cannot be `unsafe`", "remove the keyword"));
        }
        if let Some(generic) =
            written.generics.params.iter().find(|param| !matches!(param, GenericParam::Lifetime(_)))
        {
            return Err(not_yet(
                generic,
                "generic parameters",
                "write it for one type, or stamp it with `macro_rules!`",
            ));
        }
        let mut reader = TypeReader { assumptions, inference: None };
        let params = written.inputs.iter().map(|input| match input {
            FnArg::Receiver(receiver) => Err(not_yet(receiver, "`self`", "make it a free function")),
            FnArg::Typed(param) => refusal::attributes(&param.attrs).and_then(|()| reader.read(&param.ty)),
        });
        let params = params.collect::<Result<_>>()?;
        let result = match &written.output {
            ReturnType::Default => Ty::UNIT,
            ReturnType::Type(_, ty) => reader.read(ty)?,
        };
        Ok(Self { params, result })
    }

    /// Checks that a launch could pass every parameter.
    pub fn require_launchable(&self, written: &syn::Signature) -> Result<()> {
        fn by_value(ty: &Ty) -> bool {
            matches!(ty, Ty::Scalar(_)) || matches!(ty, Ty::Tuple(fields) if fields.iter().all(by_value))
        }
        for (ty, input) in self.params.iter().zip(&written.inputs) {
            let FnArg::Typed(param) = input else { continue };
            let (problem, fix) = match ty {
                Ty::Ref(to) | Ty::Mut(to) => match **to {
                    Ty::Scalar(element) | Ty::Slice(element) if element.is_element() => continue,
                    Ty::Scalar(element) | Ty::Slice(element) => {
                        (format!("a buffer cannot hold `{element}`"), "use `u32`")
                    }
                    Ty::Thread => ("a launch passes `Thread` by value".into(), "remove the `&`"),
                    _ => ("a buffer can hold only numbers".into(), "take one buffer for each number"),
                },
                _ if *ty == Ty::Thread || by_value(ty) => continue,
                _ => (
                    "a launch can pass only numbers and tuples of them by value".into(),
                    "pass each part on its own",
                ),
            };
            let help =
                format!("{fix}, or write `#[kernel(helper)]` if only other kernels call this function");
            return Err(refuse(&param.ty, problem, help));
        }
        Ok(())
    }
}

pub(super) struct TypeReader<'a> {
    pub assumptions: &'a mut Assumptions,
    /// Present where `_` is allowed.
    pub inference: Option<&'a mut Inference>,
}

impl TypeReader<'_> {
    pub fn read(&mut self, ty: &Type) -> Result<Ty> {
        Ok(match ty {
            Type::Paren(inner) => self.read(&inner.elem)?,
            Type::Group(inner) => self.read(&inner.elem)?,
            Type::Tuple(tuple) => {
                Ty::Tuple(tuple.elems.iter().map(|field| self.read(field)).collect::<Result<_>>()?)
            }
            Type::Reference(reference) => {
                self.read(&reference.elem)?.reference(reference.mutability.is_some())
            }
            Type::Slice(slice) => match self.read(&slice.elem)? {
                Ty::Scalar(element) => Ty::Slice(element),
                _ => {
                    return Err(refuse(
                        &slice.elem,
                        "a slice can hold only numbers",
                        "take one slice for each number",
                    ));
                }
            },
            Type::Infer(_) => self.inference.as_mut().ok_or(Stop::Invalid(ty.span()))?.fresh(Class::Any),
            Type::Path(named) if named.qself.is_none() => self.named(&named.path)?,
            Type::Array(_) => return Err(not_yet(ty, "arrays", "use a tuple or a slice")),
            Type::ImplTrait(_) | Type::FnPtr(_) => {
                return Err(not_yet(ty, "function values", "call a `#[kernel]` function by name"));
            }
            Type::Ptr(_) => {
                return Err(refuse(ty, "a kernel cannot use raw pointers", "use a reference or a slice"));
            }
            _ => return Err(unknown_type(ty)),
        })
    }

    pub fn named(&mut self, path: &syn::Path) -> Result<Ty> {
        let name = path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
        let ty = match (Scalar::named(&name), name.as_str()) {
            (Some(scalar), _) => Ty::Scalar(scalar),
            (_, "Thread") => Ty::Thread,
            (_, "Option") => {
                let inner = path.segments.last().and_then(|last| sole_type_argument(&last.arguments));
                self.assumptions.types.push((without_arguments(path), Ty::Option(Box::new(Ty::UNIT))));
                return Ok(Ty::Option(Box::new(self.read(inner.ok_or(Stop::Invalid(path.span()))?)?)));
            }
            (_, "Vec" | "Box" | "String") => {
                return Err(refuse(path, "a kernel cannot own heap memory", "use a slice, `&[T]`"));
            }
            _ => return Err(unknown_type(path)),
        };
        let simple = path.get_ident();
        if simple.is_none() || !self.assumptions.types.iter().any(|(known, _)| known.get_ident() == simple) {
            self.assumptions.types.push((path.clone(), ty.clone()));
        }
        Ok(ty)
    }
}

pub(super) fn sole_type_argument(arguments: &syn::PathArguments) -> Option<&Type> {
    if let syn::PathArguments::AngleBracketed(arguments) = arguments {
        only_type(&arguments.args)
    } else {
        None
    }
}

pub(super) fn only_type<'a>(
    arguments: impl IntoIterator<Item = &'a syn::GenericArgument>,
) -> Option<&'a Type> {
    if let [syn::GenericArgument::Type(ty)] = Vec::from_iter(arguments)[..] { Some(ty) } else { None }
}

fn unknown_type(ty: impl quote::ToTokens) -> Stop {
    let known = Scalar::ALL.map(|scalar| format!("`{scalar}`")).join(", ");
    not_yet(
        ty,
        "this type",
        format_args!("the types are {known}, tuples, `Option`, references, slices and `Thread`"),
    )
}
