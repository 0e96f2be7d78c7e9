//! The project's chores: `cargo xtask --help`.

mod api;
mod bench;
mod browser;
mod cargo;
mod chart;
mod cluster;
mod fuzz;
mod gpu_kit;
mod layers;
mod neon;
mod outside;
mod simulate;
mod valgrind;
mod validate;
mod weight;

use anyhow::Result;
use cargo_striate::generate::{self, Defaults};
use clap::Parser;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Striate's chores")]
enum Task {
    #[command(flatten)]
    Generate(generate::Task),
    /// Put all the PTX and SPIR-V that STRIATE_DUMP has written through `ptxas` and `spirv-val`
    Validate {
        /// The folder that STRIATE_DUMP named
        folder: PathBuf,
    },
    /// Time the CPU back end beside plain Rust and ISPC, or a GPU beside its peers
    Bench {
        /// The device, such as `cpu:avx2` or `wgpu`
        #[arg(long, default_value = "cpu")]
        device: String,
        /// The only cases to run, such as `silu`, or `algorithms`, `library`, `sorting` or `tensors` [default: all].
        /// `sass [ARCH]` times nothing, and counts the instructions and launches of CUDA. `cluster` needs an MPI
        cases: Vec<String>,
    },
    /// Run the cluster suite and its examples under `mpiexec`, with 1 to 4 ranks on this machine
    Cluster(cluster::Options),
    /// Draw the chart of docs/performance.md from its table
    Chart,
    /// Measure the crates, CPU seconds and bytes that Striate adds to a build
    Weight {
        /// Also make the cold builds of this commit, such as the last release
        #[arg(long, value_name = "COMMIT")]
        against: Option<String>,
    },
    /// Use each published crate outside the checkout: from a git URL, from `cargo package`, and with no default features
    Outside,
    /// Write the listings of the public API
    Api {
        /// Fail if they are out of date, and write nothing
        #[arg(long)]
        check: bool,
    },
    /// Check that the runtime and the compiler import only from their lower layers
    Layers,
    /// Check that a million launches, and 200,000 allocations, leave memory flat
    Soak {
        /// The devices [default: all that are present]
        devices: Vec<String>,
    },
    /// Run the suites on `cpu:avx2` under valgrind
    Valgrind {
        /// Arguments for the test programs, such as a part of a test's name
        #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Measure the math functions against a higher-precision reference; `--exhaustive` tries every f32
    Accuracy {
        /// Arguments for the measuring program
        #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Compare the kernel library with cfavml, and with R, SystemDS and PyTorch where they are installed
    Oracles,
    /// Compare random kernels with the plain function on every device
    Fuzz(fuzz::Options),
    /// Build a folder whose `./run` tests and times every GPU of a machine that has no Rust
    GpuKit(gpu_kit::Options),
    /// Build the suites for AArch64, and run them on `cpu:neon` and `cpu:scalar` under QEMU
    Neon {
        /// A folder with bin/cargo, bin/rustc and AArch64's standard library [default: the current toolchain]
        #[arg(long, value_name = "DIR")]
        toolchain: Option<PathBuf>,
        /// Arguments for the test program, such as a part of a test's name
        #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Build the suites for WebAssembly, and run them on `cpu:simd128` and WebGPU in headless Chromium
    Browser(browser::Options),
    /// Run a command on a stand-in for NVIDIA's driver, which interprets PTX
    Simulate {
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Generate(task) => {
            task.run(&Defaults { manifest: Some(cargo::own_manifest()), packages: &["kernels", "examples"] })
        }
        Task::Validate { folder } => validate::run(&folder),
        Task::Bench { device, cases } => bench::run(&device, &cases),
        Task::Api { check } => api::run(check),
        Task::Layers => layers::run(),
        Task::Cluster(options) => cluster::run(&options),
        Task::Chart => chart::run(),
        Task::Weight { against } => weight::run(against.as_deref()),
        Task::Outside => outside::run(),
        Task::Soak { devices } => cargo::succeed(bench::program("soak").args(devices)),
        Task::Valgrind { arguments } => valgrind::run(&arguments),
        Task::Accuracy { arguments } => {
            let mut command = cargo::command("run", &cargo::own_manifest());
            cargo::succeed(command.args(["--release", "--package", "striate-accuracy", "--"]).args(arguments))
        }
        Task::Oracles => cargo::succeed(
            cargo::command("run", &cargo::own_manifest()).args(["--package", "striate-oracles"]),
        ),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::GpuKit(options) => gpu_kit::build(&options),
        Task::Neon { toolchain, arguments } => neon::run(toolchain.as_deref(), &arguments),
        Task::Browser(options) => browser::run(&options),
        Task::Simulate { command } => simulate::run(&command),
    }
}

fn main() -> ExitCode {
    run(Task::parse())
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
