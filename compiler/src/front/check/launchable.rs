//! What a launch can pass.

use super::*;
use crate::front::{Library, TypeDef};
use crate::ir::{Bound, Form};

/// Whether a type is all values: what a struct may hold, and a launch may pass by value.
pub fn is_data(ty: &Ty) -> bool {
    !ty.has(&|part| {
        matches!(
            part,
            Ty::Ref(_)
                | Ty::Mut(_)
                | Ty::Slice(_)
                | Ty::Function(..)
                | Ty::Iterator(_)
                | Ty::Thread
                | Ty::Block
                | Ty::Atomic(_)
        )
    })
}

/// Whether a buffer can hold a type.
pub fn is_element(ty: &Ty, library: &Library) -> bool {
    element(ty, library).is_ok()
}

/// Checks that a launch could pass every parameter.
pub fn require_launchable(signature: &Signature, written: &syn::Signature, library: &Library) -> Result<()> {
    let refusal = |at: &dyn quote::ToTokens, (problem, fix): Problem| {
        refuse(
            at,
            problem,
            format!("{fix}, or write `#[kernel(helper)]` if only other kernels call this function"),
        )
    };
    let names =
        written.generics.params.iter().filter(|param| !matches!(param, syn::GenericParam::Lifetime(_)));
    if let Some((Generic { name, .. }, at)) = signature
        .generics
        .iter()
        .zip(names)
        .find(|(generic, _)| generic.kind == GenericKind::Type(Bound::Any))
    {
        return Err(refusal(
            &at,
            (
                format!("a launch has to know what `{name}` is made of"),
                "bound it by `Element` or `Number`".into(),
            ),
        ));
    }
    let cooperates = signature.params.contains(&Ty::Block);
    for (ty, input) in signature.params.iter().zip(&written.inputs) {
        if let (syn::FnArg::Typed(param), Err(problem)) = (input, parameter(ty, cooperates, library)) {
            return Err(refusal(&param.ty, problem));
        }
    }
    Ok(())
}

/// What is wrong, and the fix.
type Problem = (String, String);

fn problem<T>(problem: impl Into<String>, fix: impl Into<String>) -> std::result::Result<T, Problem> {
    Err((problem.into(), fix.into()))
}

/// A kernel that `cooperates` takes a `Block`.
fn parameter(ty: &Ty, cooperates: bool, library: &Library) -> std::result::Result<(), Problem> {
    match ty {
        Ty::Thread if cooperates => problem(
            "a kernel takes a `Thread` or a `Block`, not both",
            "use the block's `index()` and `thread()`",
        ),
        Ty::Ref(target) if matches!(&**target, Ty::Slice(element) if matches!(**element, Ty::Atomic(_))) => {
            Ok(())
        }
        _ if ty.has(&|part| matches!(part, Ty::Atomic(_))) => {
            problem("a launch passes atomics only as a shared slice", "write a type such as `&[AtomicU32]`")
        }
        Ty::Ref(target) | Ty::Mut(target)
            if cooperates && !matches!(**target, Ty::Slice(_) | Ty::Block | Ty::Function(..)) =>
        {
            problem("the threads of a block have no elements of their own", "take a slice")
        }
        Ty::Ref(target) | Ty::Mut(target) => {
            let ty = if let Ty::Slice(element) = &**target { element } else { target };
            element(ty, library)?;
            if library.form(ty, &[]).scalars() == Some(0) {
                problem("a buffer cannot hold a type of no size", "remove the parameter")
            } else {
                Ok(())
            }
        }
        Ty::Function(..) if ty.parts().into_iter().all(is_data) => Ok(()),
        Ty::Function(..) => {
            problem("a function value can take and give only values", "remove the references")
        }
        _ if matches!(ty, Ty::Thread | Ty::Block) || is_data(ty) => Ok(()),
        _ => problem(
            "what a launch passes by value cannot hold a reference, a function or a `Thread`",
            "pass each part on its own",
        ),
    }
}

fn element(ty: &Ty, library: &Library) -> std::result::Result<(), Problem> {
    match ty {
        Ty::Scalar(scalar) if scalar.is_element() => Ok(()),
        Ty::Scalar(scalar) => problem(
            format!("a buffer cannot hold `{scalar}`"),
            if scalar.is_signed() { "use `i32`" } else { "use `u32`" },
        ),
        Ty::Array(inner, _) => element(inner, library),
        Ty::Named(id, arguments) => match (&library.types[id], library.fields(*id, arguments)) {
            (TypeDef { name, has_own_layout: true, .. }, Some(_)) => {
                problem(format!("a buffer can hold `{name}` only if it is `repr(C)`"), "remove its `repr`")
            }
            (TypeDef { name, .. }, Some(fields)) => {
                fields.iter().try_for_each(|(_, field)| element(field, library))?;
                no_padding(name, &library.form(ty, &[]))
            }
            (TypeDef { name, .. }, None) => {
                problem(format!("a buffer cannot hold the enum `{name}`"), "use `u32`")
            }
        },
        Ty::Thread => problem("a launch passes `Thread` by value", "remove the `&`"),
        Ty::Block => problem("a launch passes `Block` by value", "remove the `&`"),
        Ty::Function(..) => problem("a launch passes a function by value", "remove the `&`"),
        _ => problem("a buffer can hold only numbers, arrays and `#[kernel]` structs", "use one of those"),
    }
}

/// rustc checks a generic struct, once it knows the sizes.
fn no_padding(name: &str, form: &Form) -> std::result::Result<(), Problem> {
    let Form::Record(fields) = form else { return Ok(()) };
    let alignment = |form: &Form| {
        Scalar::ALL
            .into_iter()
            .filter(|ty| form.has(&|part| *part == Form::Scalar(*ty)))
            .map(Scalar::bytes)
            .fold(1, u32::max)
    };
    let mut offset = 0u32;
    for (field, part) in fields.iter().filter(|_| !form.is_generic()) {
        if !offset.is_multiple_of(alignment(part)) {
            let narrower = fields
                .iter()
                .find(|(_, other)| alignment(other) < alignment(part))
                .map_or(field, |(other, _)| other);
            return problem(
                format!("a buffer cannot hold `{name}`, which has padding before `{field}`"),
                format!("move `{field}` before `{narrower}`"),
            );
        }
        offset = offset.saturating_add(part.bytes());
    }
    match offset.wrapping_neg() % alignment(form) {
        0 => Ok(()),
        spare => problem(
            format!("a buffer cannot hold `{name}`, which has padding at its end"),
            format!("add a last field of `[u8; {spare}]`"),
        ),
    }
}
