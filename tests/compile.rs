//! Runs the front end on a function, as the macro would.

use striate_compiler::Tuning;
use striate_compiler::front::check::{Unit, require_launchable};
use striate_compiler::front::{Id, Item, Template, Ty};
use striate_compiler::ir::Count;

/// The template of a function that is accepted and can be launched. Any other gets a helper's trial.
pub fn launchable(function: &syn::ItemFn) -> Option<Template> {
    let items = [syn::Item::Fn(function.clone())];
    let mut unit = Unit::new(Id(1), &items, &[]);
    let [(_, Item::Function(id))] = unit.check().ok()?[..] else { return None };
    let signature = unit.library.signature(id);
    if signature.result != Ty::UNIT || require_launchable(signature, &function.sig, &unit.library).is_err() {
        return unit.try_helper(id).ok().and(None);
    }
    let block = signature.params.contains(&Ty::Block).then_some(Count::Fixed(64));
    Some(unit.template(id, Tuning { block, items: None }))
}
