//! What the SPIR-V tells a driver about floats, as SPIRV-Tools read it.

use crate::compile;
use std::process::Command;
use striate_compiler::back::bindings::{Bindings, FloatControls, FloatModes};
use striate_compiler::back::shader;
use striate_tests::{Outcome, has_tool};

const INPUT: &str = "
fn mixed(x: &f32, y: &mut f64) {
    *y = (x.mul_add(*x, 1.0) - *x * 3.0) as f64 + *y;
}";

/// The validated and disassembled SPIR-V for a device.
fn disassembly(float_controls: FloatControls) -> Outcome<String> {
    let template = compile::launchable(&syn::parse_str(INPUT)?).expect("the input compiles");
    let kernel = template.open().kernel(false).unwrap();
    let shaders = shader::compile_with(&kernel, &Bindings { float_controls, ..Bindings::plain(&kernel) })?;
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, Vec::from_iter(shaders.spirv.into_iter().flat_map(u32::to_le_bytes)))?;
    assert!(
        Command::new("spirv-val").args(["--target-env", "vulkan1.1"]).arg(file.path()).status()?.success()
    );
    Ok(String::from_utf8(Command::new("spirv-dis").arg(file.path()).output()?.stdout)?)
}

#[test]
fn spirv_forbids_contraction_and_asks_only_for_modes_that_the_device_has() -> Outcome {
    if !has_tool("spirv-val") {
        return Ok(());
    }
    let all = FloatModes { preserves_specials: true, preserves_subnormals: true, rounds_to_nearest: true };
    let plain = disassembly(FloatControls::default())?;
    let single = disassembly(FloatControls { single: all, ..Default::default() })?;
    let both = disassembly(FloatControls { single: all, double: all })?;
    assert!(!plain.contains("SPV_KHR_float_controls"), "{plain}");
    for (text, expected) in [(&plain, [false, false]), (&single, [true, false]), (&both, [true, true])] {
        assert_eq!(text.matches("NoContraction").count(), 4, "{text}");
        for mode in ["SignedZeroInfNanPreserve", "DenormPreserve", "RoundingModeRTE"] {
            assert_eq!([32, 64].map(|bits| text.contains(&format!("{mode} {bits}"))), expected, "{text}");
        }
    }
    // Operands are hidden, at an addition each, unless the modes cover every type.
    let additions = [plain, single, both].map(|text| text.matches("OpIAdd").count());
    assert!(additions[0] == additions[1] && additions[2] < additions[0], "{additions:?}");
    Ok(())
}
