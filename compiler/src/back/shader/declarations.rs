//! Corrects the declarations of naga's SPIR-V: it has no way to tell a driver to keep to IEEE 754, and gives every array a stride.

use crate::Kernel;
use crate::back::bindings::FloatControls;
use spirv::{Capability, Decoration, ExecutionMode, GlslStd450Op, Op};

/// The words before a module's first instruction.
pub(super) const HEADER: usize = 5;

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
    let capabilities = crate::sorted::SortedSet::from_iter(modes.iter().map(|&(capability, ..)| capability));

    let mut declared = module[..HEADER].to_vec();
    let mut previous = None;
    let mut decorated = false;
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

/// Takes the strides off the arrays of fixed length. None of those is in a buffer, and Vulkan forbids shared memory an explicit layout.
pub(super) fn without_fixed_strides(module: &[u32]) -> Vec<u32> {
    let fixed = Vec::from_iter(
        instructions(module).filter(|(op, _)| *op == Some(Op::TypeArray)).map(|(_, words)| words[1]),
    );
    let is_such_a_stride = |op, words: &[u32]| {
        op == Some(Op::Decorate) && words[2] == Decoration::ArrayStride as u32 && fixed.contains(&words[1])
    };
    let kept = instructions(module).filter(|&(op, words)| !is_such_a_stride(op, words));
    module[..HEADER].iter().chain(kept.flat_map(|(_, words)| words)).copied().collect()
}

/// The id that an instruction defines, if it is arithmetic on floats.
fn arithmetic_result(op: Op, words: &[u32]) -> Option<u32> {
    let is_fma = op == Op::ExtInst && words[4] == GlslStd450Op::Fma as u32;
    (is_fma || matches!(op, Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv)).then(|| words[2])
}

/// Each instruction's operation and words. The first word has the length above the opcode.
pub(super) fn instructions(module: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &module[HEADER..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((Op::from_u32(first & 0xffff), rest.split_off(..(first >> 16) as usize)?))
    })
}

pub(super) fn push(module: &mut Vec<u32>, op: Op, operands: &[u32]) {
    module.push((operands.len() as u32 + 1) << 16 | op as u32);
    module.extend(operands);
}
