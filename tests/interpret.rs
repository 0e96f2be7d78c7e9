//! Launches a compiled kernel's PTX on the interpreter, with no runtime.

use ptx_interpreter::{Launch, Memory, Module};
use striate_compiler::Kernel;
use striate_compiler::back::layout::{FAULT_WORDS, Field, Layout};
use striate_compiler::back::ptx;
use striate_compiler::ir::Query;

/// Runs a kernel whose parameters are all words, or buffers of them, and gives its fault record.
pub fn run(kernel: &Kernel, count: u32, buffers: &mut [&mut [u32]]) -> Vec<u32> {
    let layout = Layout::ptx(kernel);
    let mut memory = Memory::default();
    let mut upload = |words: &[u32]| {
        let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let address = memory.allocate(bytes.len()).unwrap();
        memory.bytes_mut(address, bytes.len()).unwrap().copy_from_slice(&bytes);
        address
    };
    let addresses = Vec::from_iter(buffers.iter().map(|words| upload(words)));
    let record = upload(&[0; FAULT_WORDS]);
    let arguments = layout.slots.iter().map(|slot| match slot.field {
        Field::Value(param, ..) => buffers[param.index()][0].into(),
        Field::Pointer(param) => addresses[param.index()],
        Field::Len(param) => buffers[param.index()].len() as u64,
        Field::Extent(Query::Count | Query::Width) => count.into(),
        Field::Extent(_) => 1,
        Field::FaultPointer => record,
        other => panic!("these kernels have no {other:?}"),
    });
    let grid = [count.div_ceil(layout.tile.size()), 1, 1];
    let launch = Launch::new(grid, [layout.tile.block, 1, 1], arguments.collect());
    let module = Module::load(&ptx::module(kernel, "sm_80".parse().unwrap())).unwrap();
    module.kernel(&ptx::entry_name(kernel)).unwrap().launch(&launch, &mut memory).unwrap();
    let download = |address, words: usize| {
        let bytes = memory.bytes(address, 4 * words).unwrap();
        Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)))
    };
    for (words, address) in buffers.iter_mut().zip(addresses) {
        words.copy_from_slice(&download(address, words.len()));
    }
    download(record, FAULT_WORDS)
}
