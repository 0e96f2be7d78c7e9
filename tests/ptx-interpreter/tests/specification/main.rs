//! Checks the interpreter against the PTX specification, above all where that differs from Rust.

mod approximating;
mod arrays;
mod atomics;
mod computing;
mod cooperating;
mod loading;
mod running;
mod sharing;

use ptx_interpreter::{Cause, Failure, Launch, Memory, Module};

/// The line on which [`module`] puts the start of the body.
const BODY_LINE: usize = 8;

/// The tables of every [`module`].
const TABLES: &str = ".global .align 8 .b8 $bytes[3] = {0x1, 0x80, 0xFF}; \
    .global .align 8 .b16 $halves[2] = {0x1234, 0x8001}; \
    .global .align 8 .b32 $words[3] = {0x1, 0x2, 0x3F800000}; \
    .global .align 8 .b64 $longs[2] = {0x1, 0xFFF0000000000000};";

/// A module whose kernel `test` runs `body`, with the address of a buffer in `%rd0`.
fn module(body: &str) -> String {
    format!(
        ".version 6.0
        .target sm_50
        .address_size 64
        {TABLES}
        .visible .entry test(.param .u64 buffer, .param .u8 byte) .maxntid 64, 1, 1 {{
            .reg .pred %p<4>; .reg .b32 %r<8>; .reg .b64 %rd<8>; .reg .f32 %f<4>; .reg .f64 %fd<4>;
            ld.param.u64 %rd0, [buffer];
            {body}
            ret;
        }}"
    )
}

/// Runs `body` on `buffer`, with 0xfe as the parameter `byte`.
fn run_on(grid: [u32; 3], block: [u32; 3], body: &str, buffer: &[u8]) -> Result<Vec<u8>, Failure> {
    let module = Module::load(&module(body)).unwrap_or_else(|error| panic!("{body}: {error}"));
    let mut memory = Memory::default();
    let address = memory.allocate(buffer.len()).unwrap();
    memory.bytes_mut(address, buffer.len()).unwrap().copy_from_slice(buffer);
    let launch = Launch { step_limit: 1000, ..Launch::new(grid, block, vec![address, 0xfe]) };
    module.kernel("test").unwrap().launch(&launch, &mut memory)?;
    Ok(memory.bytes(address, buffer.len()).unwrap().to_vec())
}

/// Runs `body` in one thread.
fn run(body: &str, buffer: &[u8]) -> Result<Vec<u8>, Failure> {
    run_on([1; 3], [1; 3], body, buffer)
}

/// Runs `body` in a row of blocks on a buffer of `words` zeros, and gives the words that it leaves.
fn run_blocks(blocks: u32, block: [u32; 3], body: &str, words: usize) -> Result<Vec<u32>, Failure> {
    let bytes = run_on([blocks, 1, 1], block, body, &vec![0; 4 * words])?;
    Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

/// Why `body` fails on a buffer of `size` bytes.
#[track_caller]
fn cause(body: &str, size: usize) -> Cause {
    run(body, &vec![0; size]).expect_err(body).cause
}

/// Checks the bits that each case leaves in the destination of its last instruction.
#[track_caller]
fn assert_results(cases: &[(&str, u64)]) {
    for &(body, expected) in cases {
        let last = body.rsplit(';').next().unwrap();
        let destination = last.split_whitespace().find(|word| word.starts_with('%')).unwrap();
        let store = match destination.trim_end_matches(|c: char| !c.is_alphabetic()) {
            "%p" => {
                format!("selp.b32 %r0, 1, 0, {}; st.global.b32 [%rd0], %r0", destination.trim_matches(','))
            }
            "%r" | "%f" => format!("st.global.b32 [%rd0], {}", destination.trim_matches(',')),
            _ => format!("st.global.b64 [%rd0], {}", destination.trim_matches(',')),
        };
        let bytes = run(&format!("{body}; {store};"), &[0; 8]).unwrap();
        let result = u64::from_le_bytes(bytes.try_into().unwrap());
        assert_eq!(result, expected, "`{body}` gave {result:#x}, not {expected:#x}");
    }
}
