//! Turns a parsed kernel into one that can run: declares its names, and holds it to a device's limits.

use std::sync::Arc;

use crate::lexer::Token;
use crate::parser::{Array, Entry, Statement};
use crate::program::Kernel;
use crate::scope::Scope;
use crate::variable::{Extent, MAX_LOCAL_BYTES, MAX_SHARED_BYTES, Table};
use crate::{LoadError, decode};

/// The room for parameters that every driver offers.
const MAX_PARAMETER_BYTES: usize = 4096;

pub(crate) fn kernel<'a>(
    entry: &Entry<'a>,
    table_names: impl Iterator<Item = Token<'a>>,
    tables: &Arc<[Table]>,
) -> Result<Kernel, LoadError> {
    let mut scope = Scope::new();
    for (name, table) in table_names.zip(tables.iter()) {
        scope
            .declare_array(name.text, table.extent.address)
            .map_err(|message| LoadError::new(name.line, message))?;
    }
    declare_parameters(entry, &mut scope)?;
    declare_labels(entry, &mut scope)?;
    let mut instructions = Vec::new();
    let mut locals = Vec::new();
    let mut shared = Vec::new();
    let mut shared_bytes = 0;
    for statement in &entry.body {
        match statement {
            Statement::Label(_) => {}
            Statement::Local(array) => declare_local(array, &mut locals, &mut scope)?,
            Statement::Shared(array) => {
                shared.push(declare_shared(array, shared.len(), &mut shared_bytes, &mut scope)?)
            }
            &Statement::Registers { prefix, ty, count } => scope
                .declare_registers(prefix.text, ty, count)
                .map_err(|message| LoadError::new(prefix.line, message))?,
            Statement::Instruction(written) => {
                let opcode = written.opcode;
                let refuse = |message| LoadError::new(opcode.line, format!("`{}`: {message}", opcode.text));
                instructions.push(decode::instruction(written, &mut scope).map_err(refuse)?);
            }
        }
    }
    Ok(Kernel {
        name: entry.name.text.into(),
        parameters: entry.parameters.iter().map(|&(_, ty)| ty).collect(),
        block_limit: entry.block_limit,
        slots: scope.into_slots(),
        instructions,
        tables: tables.clone(),
        locals,
        shared,
    })
}

fn declare_parameters<'a>(entry: &Entry<'a>, scope: &mut Scope<'a>) -> Result<(), LoadError> {
    let mut bytes = 0usize;
    for &(name, ty) in &entry.parameters {
        bytes = bytes.next_multiple_of(ty.bytes()) + ty.bytes();
        if bytes > MAX_PARAMETER_BYTES {
            return Err(LoadError::new(name.line, format!("parameters exceed {MAX_PARAMETER_BYTES} bytes")));
        }
        scope.declare_parameter(name.text, ty).map_err(|message| LoadError::new(name.line, message))?;
    }
    Ok(())
}

fn declare_local<'a>(
    array: &Array<'a>,
    locals: &mut Vec<Extent>,
    scope: &mut Scope<'a>,
) -> Result<(), LoadError> {
    let name = array.name;
    let extent = Extent::new(array)?;
    locals.push(extent);
    if locals.iter().map(|local| local.size).sum::<usize>() > MAX_LOCAL_BYTES {
        return Err(LoadError::new(name.line, format!("local arrays exceed {MAX_LOCAL_BYTES} bytes")));
    }
    scope.declare_array(name.text, extent.address).map_err(|message| LoadError::new(name.line, message))
}

/// Adds the array to the `bytes` in use, with the padding before it, which NVIDIA's assembler counts too.
fn declare_shared<'a>(
    array: &Array<'a>,
    number: usize,
    bytes: &mut usize,
    scope: &mut Scope<'a>,
) -> Result<Extent, LoadError> {
    let name = array.name;
    let extent = Extent::shared(array, number)?;
    *bytes = bytes.next_multiple_of(array.alignment as usize) + extent.size;
    if *bytes > MAX_SHARED_BYTES {
        return Err(LoadError::new(name.line, format!("shared arrays exceed {MAX_SHARED_BYTES} bytes")));
    }
    scope.declare_array(name.text, extent.address).map_err(|message| LoadError::new(name.line, message))?;
    Ok(extent)
}

/// Labels get a pass of their own because, unlike registers, they can be used before they appear.
fn declare_labels<'a>(entry: &Entry<'a>, scope: &mut Scope<'a>) -> Result<(), LoadError> {
    let mut index = 0;
    for statement in &entry.body {
        match statement {
            Statement::Label(name) => {
                scope
                    .declare_label(name.text, index)
                    .map_err(|message| LoadError::new(name.line, message))?;
            }
            Statement::Instruction(_) => index += 1,
            Statement::Registers { .. } | Statement::Local(_) | Statement::Shared(_) => {}
        }
    }
    Ok(())
}
