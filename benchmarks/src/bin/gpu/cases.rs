//! Each kernel's launch on a GPU: checked against the CPU, and then timed.

use anyhow::{Result, ensure};
use std::time::Duration;
use striate::prelude::*;
use striate_benchmarks::kernels::*;
use striate_kernels::algorithms::{inclusive_scan, reduce_into, sort, transform};

/// The sizes that `peers/kernels.cu` has too.
const WIDTH: usize = 1024;
const TABLE: usize = 1024;
const LIMIT: u32 = 256;

/// Numbers in no order, to be sorted.
#[kernel]
fn keys(t: Thread, out: &mut u32) {
    hash(&(t.index() as u32), out);
}

/// One kernel's result.
pub struct Row {
    pub name: &'static str,
    /// The bytes that an item moves to or from memory, if that is what limits it.
    pub bytes: Option<usize>,
    pub seconds: f64,
    /// The sum of the output's words after one launch, each times the remainder of its place by 3, plus one.
    pub checksum: u64,
}

/// The inputs on one device. The values are small whole numbers, so no driver rounds them its own way.
struct Data {
    device: Device,
    indices: Buffer<u32>,
    values: Buffer<f32>,
    table: Buffer<f32>,
}

impl Data {
    fn new(device: &Device, indices: &[u32], values: &[f32]) -> striate::Result<Self> {
        let (indices, table, values) =
            (device.upload(indices)?, device.upload(&values[..TABLE])?, device.upload(values)?);
        Ok(Self { device: device.clone(), indices, values, table })
    }

    fn grid(&self) -> [usize; 2] {
        [WIDTH, self.values.len() / WIDTH]
    }
}

/// Whether the device can hold the benchmark's buffers at this length.
pub fn fits(device: &Device, len: usize) -> bool {
    (0..5).map(|_| device.zeros::<f32>(len)).collect::<striate::Result<Vec<_>>>().is_ok()
}

/// The copy first, and then the kernels.
pub fn run(device: &Device, len: usize) -> Result<Vec<Row>> {
    let indices = scattered(len, TABLE as u32);
    let values: Vec<f32> = indices.iter().map(|&index| index as f32).collect();
    let sides = &[Data::new(device, &indices, &values)?, Data::new(&Device::cpu(), &indices, &values)?];
    let (add, mix) = (op!(|a: u32, b: u32| a.wrapping_add(b)), op!(|x: u32| x.wrapping_mul(0x9e37_79b1)));
    let (float, word) = (f32::to_bits, std::convert::identity);
    Ok(vec![
        measure("copy", Some(8), sides, float, |data, out| out.copy_from(&data.values))?,
        measure("saxpy", Some(12), sides, float, |data, y| {
            saxpy::launch(&data.device, 0.5, &data.values, y)
        })?,
        measure("hash", Some(8), sides, word, |data, out| hash::launch(&data.device, &data.indices, out))?,
        measure("lookup", Some(8), sides, float, |data, out| {
            lookup::launch(&data.device, &data.table, &data.indices, out)
        })?,
        measure("stencil", Some(8), sides, float, |data, out| {
            laplacian::over(data.grid()).launch(&data.device, &data.values, out)
        })?,
        measure("transform", Some(8), sides, word, |data, out| {
            transform(&data.device, &data.indices, out, mix)
        })?,
        measure("reduce", Some(4), sides, word, |data, out| {
            reduce_into(&data.device, &data.indices, &mut out.slice_mut(..1)?, 0, add)
        })?,
        measure("scan", Some(8), sides, word, |data, out| {
            inclusive_scan(&data.device, &data.indices, out, add)
        })?,
        // The keys are made afresh each time, by the peer too.
        measure("sort", Some(12), sides, word, |data, out| {
            keys::launch(&data.device, out)?;
            sort(&data.device, out)
        })?,
        measure("mandelbrot", None, sides, word, |data, out| {
            mandelbrot::over(data.grid()).launch(&data.device, LIMIT, out)
        })?,
    ])
}

fn measure<T: Element>(
    name: &'static str,
    bytes: Option<usize>,
    [gpu, cpu]: &[Data; 2],
    bits: fn(T) -> u32,
    launch: impl Fn(&Data, &mut Buffer<T>) -> striate::Result<()>,
) -> Result<Row> {
    let once = |data: &Data| -> Result<(Buffer<T>, u64)> {
        let mut out = data.device.zeros(data.values.len())?;
        launch(data, &mut out)?;
        let sum = out
            .to_vec()?
            .into_iter()
            .zip(0..)
            .map(|(element, i)| u64::from(bits(element)) * (i % 3 + 1))
            .sum();
        Ok((out, sum))
    };
    let (expected, (mut out, checksum)) = (once(cpu)?.1, once(gpu)?);
    // A wgpu driver may fuse Mandelbrot's products, which changes the count of a few points.
    let slack = if bytes.is_none() && !gpu.device.spec().starts_with("cuda") { expected / 1000 } else { 0 };
    ensure!(
        checksum.abs_diff(expected) <= slack,
        "{name}: the sum of the output is {checksum}, and {expected} on the CPU"
    );

    // Launches are queued together, so that the wait for the last is a small part of the time.
    let mut batch = |launches: u32| -> Result<Duration> {
        Ok(gpu.device.time(|| (0..launches).try_for_each(|_| launch(gpu, &mut out)))? / launches)
    };
    let launches = Duration::from_millis(100).div_duration_f64(batch(1)?).clamp(1.0, 100.0) as u32;
    let best = (0..5).try_fold(Duration::MAX, |best, _| batch(launches).map(|time| best.min(time)))?;
    Ok(Row { name, bytes, seconds: best.as_secs_f64(), checksum })
}
