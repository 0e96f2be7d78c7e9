//! Keeps each `&mut T` in a variable, read at the start and written back at the end.
//!
//! Back ends can then move whole vectors, and an output that every path overwrites is never read.

use super::inline::{self, Argument};
use crate::ir::*;

pub(super) fn hold_in_variables(function: &Function) -> Function {
    let mut builder = Builder::new(function.name.clone(), function.params.clone());
    let mut arguments = Vec::new();
    for (id, param) in function.params() {
        if param.kind.is_slice() {
            arguments.push(Argument::Slice(id));
            continue;
        }
        let value = builder.value(Op::Param(id), param.ty);
        arguments.push(if param.kind == ParamKind::ItemMut {
            let place = Place::Var(builder.var(param.ty));
            builder.store(place, value);
            Argument::Place(place)
        } else {
            Argument::Value(value)
        });
    }
    inline::call(&mut builder, function, &arguments);
    for ((id, _), argument) in function.params().zip(arguments) {
        if let Argument::Place(place) = argument {
            let value = builder.load(place);
            builder.store(Place::Item(id), value);
        }
    }
    builder.finish(Vec::new())
}
