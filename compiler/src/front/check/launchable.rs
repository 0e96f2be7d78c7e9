//! What a launch can pass.

use super::*;
use crate::front::{Library, standard};
use crate::ir::Bound;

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
    if signature.generics.iter().any(|generic| generic.name.is_empty()) {
        return Err(refusal(
            &written.inputs,
            ("a launch cannot take an `impl` of any trait but `Fn`".into(), "name the type".into()),
        ));
    }
    let cooperates = signature.params.contains(&Ty::Block);
    for (ty, input) in signature.params.iter().zip(&written.inputs) {
        if let syn::FnArg::Typed(param) = input
            && matches!(*param.ty, syn::Type::FnPtr(_))
        {
            return Err(refusal(
                &param.ty,
                ("a launch cannot pass a function pointer".into(), "take `impl Fn(…) -> …`".into()),
            ));
        } else if let (syn::FnArg::Typed(param), Err(problem)) = (input, parameter(ty, cooperates, library)) {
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
    let is_a = |ty: &Ty, name| ty.as_standard(name).is_some();
    match ty {
        _ if is_a(ty, "SharedSlice") && !cooperates => problem(
            "only the threads of a block share memory",
            "take a `Block`, and write `#[kernel(block = N)]`",
        ),
        Ty::Ref(target) | Ty::Mut(target) if standard::SLICES.iter().any(|name| is_a(target, name)) => {
            problem("a launch passes a row or a shared slice by value", "remove the `&`")
        }
        _ if is_a(if let Ty::Ref(target) = ty { target } else { ty }, "List") => {
            problem("a launch lends a list mutably", "write `&mut List<T>`")
        }
        _ if Bundle::is_parameter(ty, library) => Ok(()),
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
        Ty::Function(..) if ty.parts().into_iter().all(|part| is_data(part, library)) => Ok(()),
        Ty::Function(..) => {
            problem("a function value can take and give only values", "remove the references")
        }
        _ if matches!(ty, Ty::Thread | Ty::Block) || is_data(ty, library) => Ok(()),
        _ => problem(
            "what a launch passes by value can hold only values and slices",
            "pass each part on its own",
        ),
    }
}

fn element(ty: &Ty, library: &Library) -> std::result::Result<(), Problem> {
    match ty {
        Ty::Thread => problem("a launch passes `Thread` by value", "remove the `&`"),
        Ty::Block => problem("a launch passes `Block` by value", "remove the `&`"),
        Ty::Function(..) => problem("a launch passes a function by value", "remove the `&`"),
        _ if !is_data(ty, library) => problem(
            "a buffer cannot hold a reference, a function or a `Thread`",
            "hold the value, or an index",
        ),
        _ => Ok(()),
    }
}
