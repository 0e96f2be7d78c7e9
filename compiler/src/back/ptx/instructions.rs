//! The instruction for each primitive of a lowered function.

use super::assembly::{Assembly, bits_suffix, suffix};
use crate::ir::{Prim, Prim::*, Scalar};

/// Computes `prim` on operands whose last has type `from`, and returns the register of the result.
pub(super) fn apply(out: &mut Assembly, prim: Prim, operands: &[&str], from: Scalar, ty: Scalar) -> String {
    let name = prim.name();
    let number = suffix(from);
    let bits = bits_suffix(from);
    let opcode = match prim {
        // Without `.rn` the assembler may fuse a product into a sum.
        Add | Sub | Mul | Div | Sqrt if from.is_float() => format!("{name}.rn.{number}"),
        MulAdd | Contracted => format!("fma.rn.{number}"),
        Exp2 | Log2 | Sin | Cos => format!("{name}.approx.{number}"),
        Opaque | Residual | Agreed | WordOf | WithWord => unreachable!("PTX is not given `{name}`"),
        Shuffle => return super::cooperation::shuffle(out, operands[0], operands[1], ty),
        Mul => format!("mul.lo.{number}"),
        MulHigh => format!("mul.hi.{number}"),
        DotBytes => {
            return out.compute(ty, &format!("dp4a.{number}.{number}"), &[operands[0], operands[1], "0"]);
        }
        Add | Sub | Div | Rem | Sqrt | Neg | Abs | Min | Max => format!("{name}.{number}"),
        And | Or | Xor | Not => format!("{name}.{bits}"),
        Floor => format!("cvt.rmi.{number}.{number}"),
        Ceil => format!("cvt.rpi.{number}.{number}"),
        Trunc => format!("cvt.rzi.{number}.{number}"),
        RoundTiesEven => format!("cvt.rni.{number}.{number}"),
        CountOnes => format!("popc.{bits}"),
        LeadingZeros => format!("clz.{bits}"),
        Eq | Lt | Le => format!("setp.{name}.{number}"),
        // Plain `ne` is false for a NaN.
        Ne => format!("setp.neu.{number}"),
        WidenHalf => "cvt.f32.f16".into(),
        NarrowHalf => "cvt.rn.f16.f32".into(),
        NarrowBf16 => {
            // The form for one number needs a register of 16 bits. This one puts its first operand in the upper half.
            return out.compute(ty, "cvt.rn.bf16x2.f32", &["0f00000000", operands[0]]);
        }
        Bitcast => format!("mov.{bits}"),
        Cast => conversion(from, ty),
        IsNan => return out.compute(ty, &format!("setp.nan.{number}"), &[operands[0], operands[0]]),
        Select => {
            return out.compute(ty, &format!("selp.{number}"), &[operands[1], operands[2], operands[0]]);
        }
        Shl | Shr => {
            let opcode = format!("{name}.{}", if prim == Shl { bits } else { number });
            let in_wide_register = operands[1].starts_with("%rd");
            let by = if in_wide_register {
                &out.compute(Scalar::U32, "cvt.u32.u64", &operands[1..])
            } else {
                operands[1]
            };
            return out.compute(ty, &opcode, &[operands[0], by]);
        }
    };
    out.compute(ty, &opcode, operands)
}

fn conversion(from: Scalar, to: Scalar) -> String {
    let rounding = match (from.is_float(), to.is_float()) {
        (false, false) if from.bits() == to.bits() => return format!("mov.{}", bits_suffix(to)),
        // Between integers, the source's sign decides how it is extended.
        (false, false) => return format!("cvt.{}.{}", suffix(to.with_sign(from.is_signed())), suffix(from)),
        (true, false) => ".rzi",
        (true, true) if to == Scalar::F64 => "",
        (_, true) => ".rn",
    };
    format!("cvt{rounding}.{}.{}", suffix(to), suffix(from))
}
