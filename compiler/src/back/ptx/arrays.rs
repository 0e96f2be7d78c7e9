//! The declarations of a function's tables and of each thread's own arrays.

use crate::ir::*;

pub(super) fn name(function: &Function, array: ArrayId) -> String {
    format!("${}{}", if function[array].table.is_empty() { "array" } else { "table" }, array.0)
}

fn arrays(function: &Function) -> impl Iterator<Item = (String, &Array)> {
    (0..).zip(&function.arrays).map(|(id, array)| (name(function, ArrayId(id)), array))
}

/// What goes before the entry point. Tables are global, since `.const` serves one address at a time.
pub(super) fn tables(function: &Function) -> String {
    let declare = |(name, Array { ty, table, .. }): (String, &Array)| {
        let entry = |entry: &Op| if let Op::Const(bits) = entry { Some(format!("0x{bits:X}")) } else { None };
        let entries: Vec<String> = table.iter().filter_map(entry).collect();
        format!(
            ".global .align 8 .b{} {name}[{}] = {{{}}};\n\n",
            ty.bits(),
            entries.len(),
            entries.join(", ")
        )
    };
    arrays(function).filter(|(_, array)| !array.table.is_empty()).map(declare).collect()
}

/// What goes first inside it.
pub(super) fn locals(function: &Function) -> String {
    let declare = |(name, array): (String, &Array)| {
        let bytes = array.cells().unwrap_or(0).max(1) * u64::from(array.ty.bytes());
        format!("    .local .align 8 .b8 {name}[{bytes}];\n")
    };
    arrays(function).filter(|(_, array)| array.table.is_empty()).map(declare).collect()
}
