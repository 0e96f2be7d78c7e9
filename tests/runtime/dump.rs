//! `STRIATE_DUMP` and `STRIATE_EXPLAIN`, which a process reads once, so the launches are made by a child.

use std::process::Command;
use striate::prelude::*;
use striate_tests::*;

#[kernel]
fn doubled<T: Number>(x: &mut T) {
    *x += *x;
}

#[test]
#[ignore = "it is the child of the test below"]
fn launches_of_two_instances() {
    on_devices_and_checked(&[], |device| {
        let mut whole = [2];
        let mut real = [0.5f32];
        doubled::launch(device, &mut whole)?;
        doubled::launch(device, &mut real)?;
        assert_eq!((whole, real), ([4], [1.0]));
        Ok(())
    });
}

#[test]
fn the_code_of_each_instance_is_written_for_each_device() -> Outcome {
    /// The first word of a sum of floats in SPIR-V.
    const OP_F_ADD: u32 = 5 << 16 | 129;
    let folder = tempfile::tempdir()?;
    let child = |dump: &std::path::Path| {
        let arguments = ["--ignored", "--exact", "dump::launches_of_two_instances"];
        let mut child = Command::new(std::env::current_exe()?);
        child.args(arguments).env("STRIATE_DUMP", dump).env_remove("STRIATE_TEST_CHECKED").output()
    };
    let dump = folder.path().join("not yet there");
    assert!(child(&dump)?.status.success());
    let files = std::fs::read_dir(&dump)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    let kernel = doubled::kernel::<f32>();
    for device in devices().into_iter().chain([checked()]) {
        let (extension, code) = match device.spec().split(':').next() {
            // Only the bindings, which come first, depend on the adapter.
            Some("wgpu") => (".wgsl", kernel.wgsl()?.split_once("\nfn ").ok_or("no function")?.1.into()),
            Some("vulkan") => (".spv", OP_F_ADD.to_ne_bytes().to_vec()),
            Some("cuda") => (".ptx", b"add.rn.f32".to_vec()),
            Some("checked") => (".checked.ir", b"watch".to_vec()),
            _ => (".cpu.ir", b"f32 = add".to_vec()),
        };
        let own = files.iter().filter(|file| file.to_string_lossy().ends_with(extension));
        let own = own.map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
        assert!(own.len() >= 2, "{extension} in {files:?}");
        assert!(own.iter().any(|text| text.windows(code.len()).any(|part| part == code)), "{extension}");
    }

    let refused = child(&files[0].join("within a file"))?;
    assert!(String::from_utf8_lossy(&refused.stdout).contains("STRIATE_DUMP: cannot write"));
    Ok(())
}

#[test]
fn each_instance_is_explained_once_if_that_is_asked_for() -> Outcome {
    let child = |value: &str| -> Outcome<String> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["--ignored", "--exact", "dump::launches_of_two_instances"]);
        let output = command.env("STRIATE_EXPLAIN", value).env("STRIATE_TEST_DEVICES", "cpu").output()?;
        assert!(output.status.success());
        Ok(String::from_utf8(output.stderr)?)
    };
    let said = child("1")?;
    let explanation = doubled::kernel::<f32>().explain();
    assert!(explanation.contains("dump.rs:9: writes `x` in vectors"), "{explanation}");
    assert_eq!(said.matches(&explanation).count(), 2, "{said}");
    assert!(!child("0")?.contains("doubled"));
    Ok(())
}
