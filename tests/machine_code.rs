//! What NVIDIA's assembler makes of our PTX.

use std::process::Command;
use striate::half::f16;
use striate::{Kernel, kernel};
use striate_kernels::{grid::laplacian, linear::saxpy};
use striate_tests::{Outcome, has_tool};

/// The instructions of a kernel on an architecture, once `ptxas` has reported no use of local memory.
fn instructions(kernel: &Kernel, arch: &str) -> Outcome<Vec<String>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("kernel.ptx"), kernel.ptx(arch)?)?;
    let run = |words: &[&str]| -> Outcome<String> {
        let output = Command::new(words[0]).args(&words[1..]).current_dir(&folder).output()?;
        let text = String::from_utf8([output.stdout, output.stderr].concat())?;
        assert!(output.status.success(), "{text}");
        Ok(text)
    };
    let report = run(&["ptxas", "-v", "-arch", arch, "kernel.ptx", "-o", "kernel.cubin"])?;
    assert!(report.contains(" 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"), "{report}");
    let listing = run(&["nvdisasm", "--print-code", "kernel.cubin"])?;
    let after_address = listing.lines().filter_map(|line| line.trim().strip_prefix("/*")?.split_once("*/"));
    let instructions: Vec<String> =
        after_address.map(|(_, instruction)| instruction.trim().to_owned()).collect();
    assert!(instructions.iter().any(|line| line.contains("STG")), "{listing}");
    assert!(!instructions.iter().any(|line| line.contains("LDL") || line.contains("STL")), "{listing}");
    Ok(instructions)
}

#[test]
fn neighbouring_numbers_move_together_and_halves_convert_in_one_step() -> Outcome {
    #[kernel(scalar)]
    fn scaled_point(points: &[[f32; 4]], index: &u32, by: &f16, out: &mut [f32; 4]) {
        *out = points[*index as usize].map(|x| x * by.to_f32());
    }
    let ptx = scaled_point::kernel().ptx("sm_90")?;
    for opcode in ["ld.global.nc.v4.b32", "st.global.v4.b32", "cvt.f32.f16"] {
        assert!(ptx.contains(opcode), "no {opcode} in {ptx}");
    }
    if has_tool("ptxas") & has_tool("nvdisasm") {
        let code = instructions(scaled_point::kernel(), "sm_90")?;
        assert!(code.iter().any(|line| line.contains("LDG.E.128")), "{code:#?}");
    }
    Ok(())
}

#[test]
fn nothing_spills_and_full_tiles_of_saxpy_are_unguarded_vectors() -> Outcome {
    if !(has_tool("ptxas") & has_tool("nvdisasm")) {
        return Ok(());
    }
    for arch in ["sm_75", "sm_80", "sm_90", "sm_120"] {
        instructions(laplacian::kernel(), arch)?;
        let code = instructions(saxpy::kernel(), arch)?;
        let vector = |opcode: &str, line: &String| line.starts_with(opcode) && line.contains(".128");
        let first = code.iter().position(|line| vector("LDG", line)).ok_or("no 128-bit load")?;
        let last = code.iter().position(|line| vector("STG", line)).ok_or("no 128-bit store")?;
        let tile = &code[first..=last];
        assert_eq!(tile.iter().filter(|line| vector("LDG", line)).count(), 2, "{tile:#?}");
        assert!(
            !tile.iter().any(|line| ["@", "SETP", "BRA", "FFMA"].iter().any(|word| line.contains(word))),
            "{tile:#?}"
        );
    }
    Ok(())
}
