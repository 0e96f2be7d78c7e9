//! Turns a parsed kernel into instructions, refusing every opcode and modifier that is not known.

use std::sync::Arc;

use crate::LoadError;
use crate::arithmetic::{self, Function};
use crate::comparison::Comparison;
use crate::conversion::Conversion;
use crate::lexer::Token;
use crate::parser::{Array, Entry, Operand, Statement, Written};
use crate::program::{Action, Instruction, Kernel, Slot, Space, Transfer};
use crate::scope::{Scope, Width};
use crate::types::{Kind, Type};
use crate::variable::{Extent, MAX_LOCAL_BYTES, Table};

/// The room for parameters that every driver offers.
const MAX_PARAMETER_BYTES: usize = 4096;

/// The widest load or store before `sm_100`.
const MAX_VECTOR_BYTES: usize = 16;

const UNKNOWN: &str = "unknown instruction, modifier or type";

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
    let (mut instructions, mut locals) = (Vec::new(), Vec::new());
    for statement in &entry.body {
        match statement {
            Statement::Label(_) => {}
            Statement::Local(array) => declare_local(array, &mut locals, &mut scope)?,
            &Statement::Registers { prefix, ty, count } => scope
                .declare_registers(prefix.text, ty, count)
                .map_err(|message| LoadError::new(prefix.line, message))?,
            Statement::Instruction(written) => {
                let opcode = written.opcode;
                let refuse = |message| LoadError::new(opcode.line, format!("`{}`: {message}", opcode.text));
                instructions.push(instruction(written, &mut scope).map_err(refuse)?);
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
    let (name, extent) = (array.name, Extent::new(array)?);
    locals.push(extent);
    if locals.iter().map(|local| local.size).sum::<usize>() > MAX_LOCAL_BYTES {
        return Err(LoadError::new(name.line, format!("local arrays exceed {MAX_LOCAL_BYTES} bytes")));
    }
    scope.declare_array(name.text, extent.address).map_err(|message| LoadError::new(name.line, message))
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
            Statement::Registers { .. } | Statement::Local(_) => {}
        }
    }
    Ok(())
}

fn instruction<'a>(written: &Written<'a>, scope: &mut Scope<'a>) -> Result<Instruction, String> {
    let guard = match written.guard {
        Some((name, runs_at)) => Some((scope.register(name, Type::Pred, Width::Exact)?.0, runs_at)),
        None => None,
    };
    let action = Decoder { scope, operands: &written.operands }.action(written.opcode.text)?;
    Ok(Instruction { action, guard, line: written.opcode.line })
}

/// Decodes one instruction.
struct Decoder<'s, 'a> {
    scope: &'s mut Scope<'a>,
    operands: &'s [Operand<'a>],
}

impl<'s, 'a> Decoder<'s, 'a> {
    fn action(&mut self, opcode: &str) -> Result<Action, String> {
        match opcode {
            "ret" => return self.operands().map(|[]| Action::Return),
            "bra" | "bra.uni" => {
                let [label] = self.operands()?;
                return self.scope.label(label).map(Action::Branch);
            }
            _ => {}
        }
        let (name, ty) = opcode.rsplit_once('.').ok_or(UNKNOWN)?;
        let ty = Type::named(ty).ok_or(UNKNOWN)?;
        let parts: Vec<_> = name.split('.').collect();
        match parts[..] {
            ["mov"] if !matches!(ty.bits(), 8 | 16) => self.copy(ty),
            ["setp", name] => {
                let comparison = Comparison::named(name, ty).ok_or(UNKNOWN)?;
                let (destination, sources) = self.slots(Type::Pred, &[ty, ty])?;
                Ok(Action::Compare(comparison, destination, sources))
            }
            ["cvt", to] => self.convert(None, to, ty),
            ["cvt", rounding, to] => self.convert(Some(rounding), to, ty),
            ["ld", "param"] if ty != Type::Pred => self.load_parameter(ty),
            ["ld", "global", "nc", ref vector @ ..] => self.load(Space::Global, vector, ty, false),
            ["ld", "global", ref vector @ ..] => self.load(Space::Global, vector, ty, true),
            ["st", "global", ref vector @ ..] => self.store(Space::Global, vector, ty),
            ["ld", "local", ref vector @ ..] => self.load(Space::Local, vector, ty, true),
            ["st", "local", ref vector @ ..] => self.store(Space::Local, vector, ty),
            ["atom", "global", "cas"] if ty == Type::B32 => self.compare_and_swap(ty),
            ["add" | "sub" | "mul"] if matches!(ty, Type::F32 | Type::F64) => {
                Err("without `.rn` the assembler may fuse this with another instruction".into())
            }
            _ => self.compute(name, ty),
        }
    }

    fn compute(&mut self, name: &str, ty: Type) -> Result<Action, String> {
        let function = arithmetic::function(name, ty).ok_or(UNKNOWN)?;
        let (result, sources) = arithmetic::signature(name, ty);
        match function {
            Function::Unary(f) => self.slots(result, &sources).map(|(to, from)| Action::Unary(f, to, from)),
            Function::Binary(f) => self.slots(result, &sources).map(|(to, from)| Action::Binary(f, to, from)),
            Function::Ternary(f) => {
                self.slots(result, &sources).map(|(to, from)| Action::Ternary(f, to, from))
            }
            Function::Partial(f) => {
                self.slots(result, &sources).map(|(to, from)| Action::Partial(f, to, from))
            }
        }
    }

    fn copy(&mut self, ty: Type) -> Result<Action, String> {
        let [destination, source] = self.operands()?;
        let (destination, _) = self.scope.destination(destination, ty, Width::Exact)?;
        let source = self.scope.source_or_array(source, ty)?;
        Ok(Action::Unary(|bits| bits, destination, [source]))
    }

    fn convert(&mut self, rounding: Option<&str>, to: &str, from: Type) -> Result<Action, String> {
        let to = Type::named(to).ok_or(UNKNOWN)?;
        let [destination, source] = self.operands()?;
        let (destination, register) = self.scope.destination(destination, to, Width::AtLeast)?;
        let source = match to.kind() {
            Kind::Float => self.scope.source(source, from, Width::AtLeast)?,
            _ => self.scope.source_or_special(source, from, Width::AtLeast)?,
        };
        Ok(Action::Convert(Conversion::new(rounding, to, from, register)?, destination, [source]))
    }

    fn load_parameter(&mut self, ty: Type) -> Result<Action, String> {
        let [destination, parameter] = self.operands()?;
        let (destination, register) = self.scope.destination(destination, ty, Width::AtLeast)?;
        let parameter = self.scope.parameter(parameter, ty)?;
        Ok(Action::Convert(Conversion::widening(ty, register), destination, [parameter]))
    }

    fn load(&mut self, space: Space, vector: &[&str], ty: Type, coherent: bool) -> Result<Action, String> {
        let [destination, address] = self.operands()?;
        let destinations = elements(destination, vector, ty)?;
        self.scope.check_vector(destinations)?;
        let registers = destinations
            .iter()
            .map(|element| self.scope.destination(element, ty, Width::AtLeast))
            .collect::<Result<Vec<_>, _>>()?;
        let (_, register) = registers[0];
        let elements = registers.iter().map(|&(slot, _)| slot).collect();
        let transfer = Transfer { space, address: self.scope.address(address)?, ty, elements };
        Ok(Action::Load { transfer, register, coherent })
    }

    fn store(&mut self, space: Space, vector: &[&str], ty: Type) -> Result<Action, String> {
        let [address, source] = self.operands()?;
        let sources = elements(source, vector, ty)?;
        self.scope.check_vector(sources)?;
        let elements = sources
            .iter()
            .map(|element| self.scope.source(element, ty, Width::AtLeast))
            .collect::<Result<_, _>>()?;
        Ok(Action::Store(Transfer { space, address: self.scope.address(address)?, ty, elements }))
    }

    fn compare_and_swap(&mut self, ty: Type) -> Result<Action, String> {
        let [destination, address, expected, new] = self.operands()?;
        let (destination, _) = self.scope.destination(destination, ty, Width::Exact)?;
        let expected = self.scope.source(expected, ty, Width::Exact)?;
        let new = self.scope.source(new, ty, Width::Exact)?;
        Ok(Action::CompareAndSwap(self.scope.address(address)?, destination, [expected, new]))
    }

    /// The slots of a destination and `N` sources, all of exactly their type's width.
    fn slots<const N: usize>(&mut self, result: Type, types: &[Type]) -> Result<(Slot, [Slot; N]), String> {
        if self.operands.len() != N + 1 {
            return Err(self.miscounted(N + 1));
        }
        let (destination, _) = self.scope.destination(&self.operands[0], result, Width::Exact)?;
        let mut sources = [0; N];
        for ((slot, operand), &ty) in sources.iter_mut().zip(&self.operands[1..]).zip(types) {
            *slot = self.scope.source(operand, ty, Width::Exact)?;
        }
        Ok((destination, sources))
    }

    fn operands<const N: usize>(&self) -> Result<&'s [Operand<'a>; N], String> {
        self.operands.try_into().map_err(|_| self.miscounted(N))
    }

    fn miscounted(&self, expected: usize) -> String {
        format!("expected {expected} operands, found {}", self.operands.len())
    }
}

/// The values that a load or a store moves, given its `vector` modifiers.
fn elements<'s, 'a>(
    operand: &'s Operand<'a>,
    vector: &[&str],
    ty: Type,
) -> Result<&'s [Operand<'a>], String> {
    let count = match vector {
        _ if ty == Type::Pred => return Err(UNKNOWN.into()),
        [] => return Ok(std::slice::from_ref(operand)),
        ["v2"] => 2,
        ["v4"] => 4,
        _ => return Err(UNKNOWN.into()),
    };
    match operand {
        _ if count * ty.bytes() > MAX_VECTOR_BYTES => {
            Err(format!("a vector exceeds {MAX_VECTOR_BYTES} bytes"))
        }
        Operand::Vector(elements) if elements.len() == count => Ok(elements),
        _ => Err(format!("expected {count} elements in braces")),
    }
}
