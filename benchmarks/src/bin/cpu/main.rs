//! The CPU benchmark: each kernel beside a plain Rust loop and beside ISPC's best target.
//!
//! Its one optional argument is a device, such as `cpu:avx2`. ISPC is held to the same level.

mod cases;
mod contest;
mod ispc;

use anyhow::{Result, ensure};
use contest::{Contest, ROUNDS, Row};
use rayon::ThreadPoolBuilder;
use striate::Device;
use striate_benchmarks::kernels::mandelbrot;
use striate_benchmarks::timing::race;

fn main() -> Result<()> {
    let device = Device::open(&std::env::args().nth(1).unwrap_or_else(|| "cpu".into()))?;
    ensure!(device.spec().starts_with("cpu"), "`{}` is no CPU; `cargo xtask gpu-kit` times GPUs", device.spec());
    let version = ispc::version();
    let targets = if version.is_some() { ispc::targets(device.spec())? } else { Vec::new() };
    let peer = version.map_or("skipped: ISPC, which is not on the PATH".into(), |version| format!("ISPC {version}"));
    println!("{}, one thread, data in cache; {peer}\n", device.name());

    let contest = Contest { device, targets };
    let one_thread = ThreadPoolBuilder::new().num_threads(1).build()?;
    print_table(&one_thread.install(|| cases::ALL.iter().map(|case| case(&contest)).collect::<Result<Vec<_>>>())?);
    print_scaling(&contest.device)
}

fn print_table(rows: &[Row]) {
    println!("{:<12}{:>10}{:>10}{:>10}{:>10}{:>9}  ISPC's best", "ns an item", "Striate", "plain", "ISPC", "x plain", "x ISPC");
    let mut ratios = Vec::new();
    for Row { name, striate, plain, ispc } in rows {
        print!("{name:<12}{striate:>10.3}{plain:>10.3}");
        match ispc {
            Some((target, time)) => println!("{time:>10.3}{:>10.2}{:>9.2}  {target}", plain / striate, time / striate),
            None => println!("{:>10}{:>10.2}", "-", plain / striate),
        }
        ratios.extend(ispc.map(|(_, time)| time / striate));
    }
    if let Some(least) = ratios.iter().copied().reduce(f64::min) {
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        println!("\nagainst ISPC: geometric mean {mean:.2}x, least {least:.2}x");
    }
}

fn print_scaling(device: &Device) -> Result<()> {
    let on_threads = |threads| -> Result<_> {
        let (pool, mut out) = (ThreadPoolBuilder::new().num_threads(threads).build()?, vec![0; cases::PICTURE.iter().product()]);
        Ok(move || assert!(pool.install(|| mandelbrot::over(cases::PICTURE).launch(device, cases::LIMIT, &mut out)).is_ok()))
    };
    let times = race(&mut [&mut on_threads(1)?, &mut on_threads(2)?], ROUNDS);
    println!("mandelbrot on two threads: {:.2}x one thread", times[0] / times[1]);
    Ok(())
}
