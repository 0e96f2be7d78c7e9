//! Adds to naga's SPIR-V what tells a driver to keep to IEEE 754, which naga has no way to write.

use crate::Kernel;
use crate::back::bindings::FloatControls;
use spirv::{Capability, Decoration, ExecutionMode, GlslStd450Op, Op};

/// The words before a module's first instruction.
const HEADER: usize = 5;

/// Forbids contracting or regrouping any arithmetic, and asks for each execution mode that the device has.
pub(super) fn declare(module: &[u32], kernel: &Kernel, controls: FloatControls) -> Vec<u32> {
    let mut modes = Vec::new();
    for (ty, has) in controls.used_by(kernel) {
        let all = [
            (
                has.preserves_specials,
                Capability::SignedZeroInfNanPreserve,
                ExecutionMode::SignedZeroInfNanPreserve,
            ),
            (has.preserves_subnormals, Capability::DenormPreserve, ExecutionMode::DenormPreserve),
            (has.rounds_to_nearest, Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
        ];
        let present = all.into_iter().filter(|&(is_present, ..)| is_present);
        modes.extend(present.map(|(_, capability, mode)| (capability as u32, mode as u32, ty.bits())));
    }
    let capabilities =
        std::collections::BTreeSet::from_iter(modes.iter().map(|&(capability, ..)| capability));

    let (mut declared, mut previous, mut decorated) = (module[..HEADER].to_vec(), None, false);
    for (op, words) in instructions(module) {
        if previous == Some(Op::Capability) && op != previous && !modes.is_empty() {
            capabilities.iter().for_each(|&capability| push(&mut declared, Op::Capability, &[capability]));
            let (name, _) = b"SPV_KHR_float_controls\0\0".as_chunks();
            push(&mut declared, Op::Extension, &Vec::from_iter(name.iter().copied().map(u32::from_le_bytes)));
        }
        declared.extend(words);
        match op {
            Some(Op::EntryPoint) => {
                for &(_, mode, bits) in &modes {
                    push(&mut declared, Op::ExecutionMode, &[words[2], mode, bits]);
                }
            }
            // Every shader has some, for its inputs.
            Some(Op::Decorate) if !std::mem::replace(&mut decorated, true) => {
                for result in instructions(module).filter_map(|(op, words)| arithmetic_result(op?, words)) {
                    push(&mut declared, Op::Decorate, &[result, Decoration::NoContraction as u32]);
                }
            }
            _ => {}
        }
        previous = op;
    }
    declared
}

/// The id that an instruction defines, if it is arithmetic on floats.
fn arithmetic_result(op: Op, words: &[u32]) -> Option<u32> {
    let is_fma = op == Op::ExtInst && words[4] == GlslStd450Op::Fma as u32;
    (is_fma || matches!(op, Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv)).then(|| words[2])
}

/// Each instruction's operation and words. The first word has the length above the opcode.
fn instructions(module: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &module[HEADER..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((Op::from_u32(first & 0xffff), rest.split_off(..(first >> 16) as usize)?))
    })
}

fn push(module: &mut Vec<u32>, op: Op, operands: &[u32]) {
    module.push((operands.len() as u32 + 1) << 16 | op as u32);
    module.extend(operands);
}
