//! Resolves a kernel's operands to slots, and checks them against the types that instructions expect.

use std::collections::HashMap;

use crate::parser::{Literal, Operand};
use crate::program::{Address, Content, Slot, Space, Special};
use crate::types::{Kind, Type};

/// How a register's width must relate to an instruction's type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Width {
    Exact,
    /// `ld`, `st` and `cvt` may keep an integer in a wider register.
    AtLeast,
}

enum Symbol {
    Parameter(Slot, Type),
    /// The prefix of a family of registers, with their type and number.
    Registers(Type, u32),
    /// The index of the instruction that follows a label.
    Label(usize),
    /// The address of a table, or of a shared or local array.
    Array(u64),
}

/// The names that a kernel declares, and the slots given out so far.
pub(crate) struct Scope<'a> {
    symbols: HashMap<&'a str, Symbol>,
    registers: HashMap<&'a str, (Slot, Type)>,
    immediates: HashMap<u64, Slot>,
    slots: Vec<Content>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new() -> Self {
        Self {
            symbols: HashMap::new(),
            registers: HashMap::new(),
            immediates: HashMap::new(),
            slots: vec![Content::Input; Special::SLOTS],
        }
    }

    pub(crate) fn into_slots(self) -> Vec<Content> {
        self.slots
    }

    pub(crate) fn declare_parameter(&mut self, name: &'a str, ty: Type) -> Result<(), String> {
        let slot = push(&mut self.slots, Content::Input);
        self.declare(name, Symbol::Parameter(slot, ty))
    }

    pub(crate) fn declare_registers(&mut self, prefix: &'a str, ty: Type, count: u32) -> Result<(), String> {
        self.declare(prefix, Symbol::Registers(ty, count))
    }

    pub(crate) fn declare_label(&mut self, name: &'a str, index: usize) -> Result<(), String> {
        self.declare(name, Symbol::Label(index))
    }

    pub(crate) fn declare_array(&mut self, name: &'a str, address: u64) -> Result<(), String> {
        self.declare(name, Symbol::Array(address))
    }

    fn declare(&mut self, name: &'a str, symbol: Symbol) -> Result<(), String> {
        match self.symbols.insert(name, symbol) {
            None => Ok(()),
            Some(_) => Err(format!("`{name}` is declared twice")),
        }
    }

    pub(crate) fn label(&self, operand: &Operand) -> Result<usize, String> {
        let Operand::Name(name) = operand else { return Err("expected a label".into()) };
        match self.symbols.get(name) {
            Some(&Symbol::Label(index)) => Ok(index),
            _ => Err(format!("`{name}` is not a label")),
        }
    }

    /// The slot of the parameter that `[name]` reads as a `ty`.
    pub(crate) fn parameter(&self, operand: &Operand, ty: Type) -> Result<Slot, String> {
        let Operand::Address { base: name, offset: 0 } = operand else {
            return Err("expected a parameter's name in brackets".into());
        };
        match self.symbols.get(name) {
            Some(&Symbol::Parameter(slot, declared)) if ty.bits() <= declared.bits() => Ok(slot),
            Some(Symbol::Parameter(_, declared)) => {
                Err(format!("`{name}` is {declared}, too small for {ty}"))
            }
            _ => Err(format!("`{name}` is not a parameter")),
        }
    }

    pub(crate) fn address(&mut self, operand: &Operand<'a>, space: Space) -> Result<Address, String> {
        let &Operand::Address { base, offset } = operand else { return Err("expected an address".into()) };
        let least = if matches!(space, Space::Shared) { Type::U32 } else { Type::U64 };
        Ok(Address { base: self.register(base, least, Width::AtLeast)?.0, offset })
    }

    /// The slot and the declared type of a register that receives a `ty`.
    pub(crate) fn destination(
        &mut self,
        operand: &Operand<'a>,
        ty: Type,
        width: Width,
    ) -> Result<(Slot, Type), String> {
        let Operand::Name(name) = operand else { return Err("the destination must be a register".into()) };
        self.register(name, ty, width)
    }

    /// The slot of a register or an immediate that supplies a `ty`.
    pub(crate) fn source(&mut self, operand: &Operand<'a>, ty: Type, width: Width) -> Result<Slot, String> {
        match operand {
            Operand::Name(name) => Ok(self.register(name, ty, width)?.0),
            Operand::Literal(literal) => self.immediate(*literal, ty),
            _ => Err("expected a register or an immediate".into()),
        }
    }

    /// Like [`Self::source`], for `mov` and integer `cvt`, which alone can read special registers.
    pub(crate) fn source_or_special(
        &mut self,
        operand: &Operand<'a>,
        ty: Type,
        width: Width,
    ) -> Result<Slot, String> {
        if let Operand::Name(name) = operand
            && let Some(slot) = special(name)
        {
            return check(name, Type::U32, ty, width).map(|()| slot);
        }
        self.source(operand, ty, width)
    }

    /// Like [`Self::source_or_special`], for `mov`, which alone can take the address of an array.
    pub(crate) fn source_or_array(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Slot, String> {
        if let Operand::Name(name) = operand
            && let Some(&Symbol::Array(address)) = self.symbols.get(name)
        {
            // Only a shared array's address fits a word.
            let is_short = u32::try_from(address).is_ok() && ty.bits() == 32;
            check(name, if is_short { Type::U32 } else { Type::U64 }, ty, Width::Exact)?;
            return self.immediate(Literal::Integer(address), ty);
        }
        self.source_or_special(operand, ty, Width::Exact)
    }

    /// The slot and the declared type of a register that is used as a `ty`.
    pub(crate) fn register(&mut self, name: &'a str, ty: Type, width: Width) -> Result<(Slot, Type), String> {
        let (slot, declared) = match self.registers.get(name) {
            Some(&known) => known,
            None => {
                let declared = self.declared_type(name)?;
                let slot = push(&mut self.slots, Content::Register(name.into()));
                self.registers.insert(name, (slot, declared));
                (slot, declared)
            }
        };
        check(name, declared, ty, width).map(|()| (slot, declared))
    }

    /// Checks that the elements of a vector agree with each other.
    pub(crate) fn check_vector(&self, elements: &[Operand]) -> Result<(), String> {
        let mut types = Vec::new();
        let mut has_integer = false;
        for element in elements {
            match element {
                Operand::Name(name) => types.push(self.declared_type(name)?),
                Operand::Literal(Literal::F32(_)) => types.push(Type::F32),
                Operand::Literal(Literal::F64(_)) => types.push(Type::F64),
                _ => has_integer = true,
            }
        }
        if types.iter().any(|ty| ty.bits() != types[0].bits()) {
            Err("the elements of a vector must have one width".into())
        } else if has_integer && types.iter().any(|ty| ty.kind() == Kind::Float) {
            Err("a vector cannot mix floats and integer immediates".into())
        } else {
            Ok(())
        }
    }

    fn declared_type(&self, name: &str) -> Result<Type, String> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        match (self.symbols.get(prefix), name[prefix.len()..].parse::<u32>()) {
            (Some(&Symbol::Registers(ty, count)), Ok(number)) if number < count => Ok(ty),
            _ if special(name).is_some() => Err(format!("only `mov` and integer `cvt` can read `{name}`")),
            _ => Err(format!("`{name}` is not a declared register")),
        }
    }

    fn immediate(&mut self, literal: Literal, ty: Type) -> Result<Slot, String> {
        let bits = match (literal, ty) {
            (Literal::F32(bits), Type::F32 | Type::B32) => bits.into(),
            (Literal::F64(bits), Type::F64 | Type::B64) => bits,
            (Literal::Integer(value), Type::Pred) => (value != 0).into(),
            (Literal::Integer(value), _) if ty.kind() != Kind::Float => ty.truncate(value),
            _ => return Err(format!("the immediate is not a {ty}")),
        };
        Ok(*self.immediates.entry(bits).or_insert_with(|| push(&mut self.slots, Content::Immediate(bits))))
    }
}

fn push(slots: &mut Vec<Content>, content: Content) -> Slot {
    slots.push(content);
    (slots.len() - 1) as Slot
}

fn special(name: &str) -> Option<Slot> {
    let (register, axis) = name.split_once('.')?;
    let register = match register {
        "%tid" => Special::Tid,
        "%ntid" => Special::Ntid,
        "%ctaid" => Special::Ctaid,
        "%nctaid" => Special::Nctaid,
        _ => return None,
    };
    let axis = ["x", "y", "z"].iter().position(|&known| known == axis)?;
    Some(register.first_slot() + axis as Slot)
}

/// Signed and unsigned types stand in for each other, and bit types for anything of their width.
fn check(name: &str, declared: Type, used: Type, width: Width) -> Result<(), String> {
    let kinds = [declared.kind(), used.kind()];
    let fits = if kinds.contains(&Kind::Predicate) {
        declared == used
    } else if kinds.contains(&Kind::Float) {
        declared == used || (kinds.contains(&Kind::Bits) && declared.bits() == used.bits())
    } else {
        declared.bits() == used.bits() || (width == Width::AtLeast && declared.bits() > used.bits())
    };
    if fits { Ok(()) } else { Err(format!("`{name}` is {declared}, which cannot be used as {used}")) }
}
