//! Runs the front end on a function, as the macro would.

use striate_compiler::Tuning;
use striate_compiler::front::check::{Stop, Unit, require_launchable};
use striate_compiler::front::{Id, Item, Template, Ty};
use striate_compiler::ir::Count;

/// The template of a function that is accepted and can be launched.
pub fn launchable(function: &syn::ItemFn) -> Option<Template> {
    front_end(function).ok().flatten()
}

/// The same, or why the function is not accepted. One that cannot be launched gets a helper's trial.
pub fn front_end(function: &syn::ItemFn) -> Result<Option<Template>, Stop> {
    let items = [syn::Item::Fn(function.clone())];
    let mut unit = Unit::new(Id(1), &items, &[]);
    let [(_, Item::Function(id))] = unit.check()?[..] else { return Ok(None) };
    let signature = unit.library.signature(id);
    if signature.result != Ty::UNIT || require_launchable(signature, &function.sig, &unit.library).is_err() {
        return unit.try_helper(id).map(|()| None);
    }
    let block = signature.params.contains(&Ty::Block).then_some(Count::Fixed(64));
    Ok(Some(unit.template(id, Tuning { block, items: None })))
}
