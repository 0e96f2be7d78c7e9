//! PTX text under construction: registers, labels and lines.

use crate::ir::{Const, Scalar, Scalar::*};
use std::fmt::{Arguments, Write};

/// The kinds of register: their declared types and the prefixes of their names.
const CLASSES: [(&str, &str); 5] =
    [("pred", "%p"), ("b32", "%r"), ("b64", "%rd"), ("f32", "%f"), ("f64", "%fd")];

/// Appends one instruction, written as `format!` would.
macro_rules! emit {
    ($assembly:expr, $($format:tt)*) => { $assembly.line(format_args!($($format)*)) };
}
pub(super) use emit;

#[derive(Default)]
pub(super) struct Assembly {
    text: String,
    registers: [u32; CLASSES.len()],
    labels: u32,
}

impl Assembly {
    pub fn register(&mut self, ty: Scalar) -> String {
        let class = match ty {
            Bool => 0,
            F32 => 3,
            F64 => 4,
            _ if ty.bits() == 64 => 2,
            _ => 1,
        };
        self.registers[class] += 1;
        format!("{}{}", CLASSES[class].1, self.registers[class] - 1)
    }

    /// Appends `opcode result, operands…` with a new register for the result.
    pub fn compute(&mut self, ty: Scalar, opcode: &str, operands: &[&str]) -> String {
        let result = self.register(ty);
        emit!(self, "{opcode} {result}, {}", operands.join(", "));
        result
    }

    /// An operand for a constant.
    pub fn constant(&mut self, constant: Const) -> String {
        match constant.ty {
            Bool => self.compute(Bool, "mov.pred", &[&constant.bits.to_string()]),
            F32 => format!("0f{:08X}", constant.bits),
            F64 => format!("0d{:016X}", constant.bits),
            _ if constant.int().abs() < 1 << 16 => constant.int().to_string(),
            _ => format!("0x{:X}", constant.bits),
        }
    }

    pub fn label(&mut self) -> String {
        self.labels += 1;
        format!("$L{}", self.labels - 1)
    }

    pub fn place(&mut self, label: &str) {
        let _ = writeln!(self.text, "{label}:");
    }

    pub fn comment(&mut self, text: &str) {
        let _ = writeln!(self.text, "\n    // {text}");
    }

    pub fn line(&mut self, instruction: Arguments<'_>) {
        let _ = writeln!(self.text, "    {instruction};");
    }

    /// The declarations of the registers, and then the code.
    pub fn finish(self) -> String {
        let used = CLASSES.iter().zip(self.registers).filter(|(_, count)| *count > 0);
        used.map(|((ty, prefix), count)| format!("    .reg .{ty} {prefix}<{count}>;\n"))
            .chain([self.text])
            .collect()
    }
}

/// The type suffix of an instruction that reads its operands as numbers.
pub(super) fn suffix(ty: Scalar) -> String {
    match ty {
        Bool => "pred".into(),
        F16 | BF16 => "u16".into(),
        _ if ty.is_signed() => format!("s{}", ty.bits()),
        _ => ty.name().into(),
    }
}

/// The type suffix of an instruction that reads its operands as bits.
pub(super) fn bits_suffix(ty: Scalar) -> String {
    if ty == Bool { suffix(ty) } else { format!("b{}", ty.bits()) }
}

/// The modifier and the operand of a load or a store of these registers.
pub(super) fn vector(registers: &[String]) -> (String, String) {
    match registers {
        [only] => (String::new(), only.clone()),
        _ => (format!(".v{}", registers.len()), format!("{{{}}}", registers.join(", "))),
    }
}
