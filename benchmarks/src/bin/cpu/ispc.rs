//! Compiles the ISPC kernels for each target that this processor can run, and loads them.

use anyhow::{Context, Result, ensure};
use libloading::Library;
use std::process::Command;
use striate_benchmarks::kernels::Ball;
use striate_benchmarks::ray_tracer::Sphere;

const SOURCE: &str =
    concat!(include_str!("../../../peers/kernels.ispc"), include_str!("../../../peers/expert.ispc"));

/// Declares [`Ispc`], with a field for each function that the source exports.
macro_rules! exports {
    ($($name:ident($($parameter:ty),*);)*) => {
        /// The kernels for one target. Each slice must be as long as the lengths say, each index in bounds, and
        /// each shape as the function's comment asks.
        pub struct Ispc {
            pub target: &'static str,
            $(pub $name: unsafe extern "C" fn($($parameter),*),)*
            _library: Library,
        }

        impl Ispc {
            /// # Safety
            ///
            /// The library must have been built from [`SOURCE`].
            unsafe fn new(target: &'static str, library: Library) -> Result<Self> {
                // SAFETY: each field has the signature of its function in the source, and the library outlives it.
                unsafe { Ok(Self { target, $($name: *library.get(stringify!($name))?,)* _library: library }) }
            }
        }
    };
}

exports! {
    saxpy(i32, f32, *const f32, *mut f32);
    mandelbrot(i32, i32, u32, *mut u32);
    laplacian(i32, i32, *const f32, *mut f32);
    hash(i32, *const u32, *mut u32);
    lookup(i32, *const f32, *const u32, *mut f32);
    silu(i32, *const f32, *mut f32);
    black_scholes(i32, f32, f32, *const f32, *const f32, *const f32, *mut f32);
    ray_trace(i32, i32, i32, *const Sphere, u32, *mut u32);
    curvature(i32, *const f32, *mut f32);
    permute(i32, *const u32, *const f32, *mut f32);
    convolve(i32, i32, *const f32, *const f32, *mut f32);
    bounce(i32, f32, *const Ball, *mut Ball);
    blend(i32, *const u8, *const u8, *const u8, *mut u8);
    lorenz(i32, u32, *const f64, *mut f64);
    potential(i32, *const [f32; 4], *mut f32);

    box_filter(i32, i32, *const u8, *mut u8);
    life(i32, i32, *const u8, *mut u8);
    heat(i32, i32, i32, f32, *const f32, *mut f32);
    periodic(i32, *const f32, *mut f32);
    blur(i32, i32, i32, *const f32, *mut f32);
    rgb_to_grey(i32, *const u8, *mut u8);
    downsample(i32, i32, *const f32, *mut f32);
    row_max(i32, i32, *const f32, *mut f32);
    row_abs_sum(i32, i32, *const i32, *mut i32);
    matrix_vector(i32, i32, *const f32, *const f32, *mut f32);
    scale_row(i32, *const [f32; 384], *mut f32);
    merge_lists(i32, *const u32, *const u32, *mut u32);
    binomial_tree(i32, *const f32, *mut f32);
    nested_product(i32, *const [f32; 64], *const [f32; 64], *mut f32);
    tiled_product(i32, i32, i32, *const f32, *const f32, *mut f32);
}

/// ISPC's version, if it is on the path.
pub fn version() -> Option<String> {
    let output = Command::new("ispc").arg("--version").output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    text.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit())).map(str::to_owned)
}

/// Every target that is a match for a Striate device: its own level, and those below.
pub fn targets(spec: &str) -> Result<Vec<Ispc>> {
    const AVX2: [&str; 4] = ["avx2-i32x8", "avx2-i32x16", "avx2-i16x16", "avx2-i8x32"];
    const AVX512: [&str; 4] = ["avx512skx-i32x8", "avx512skx-i32x16", "avx512skx-i16x32", "avx512skx-i8x64"];
    let names = match spec {
        "cpu:avx512" => [&AVX512[..], &AVX2].concat(),
        "cpu:avx2" => AVX2.to_vec(),
        "cpu:neon" => vec!["neon-i32x4", "neon-i32x8"],
        _ => Vec::new(),
    };
    names
        .into_iter()
        .map(|target| build(target).with_context(|| format!("building for ISPC's {target}")))
        .collect()
}

fn build(target: &'static str) -> Result<Ispc> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("kernels.ispc"), SOURCE)?;
    // Fused multiply-adds would change the results, and Rust never makes them unasked.
    let compile = [
        "ispc",
        "-O3",
        "--pic",
        "--woff",
        "--opt=disable-fma",
        &format!("--target={target}"),
        "kernels.ispc",
        "-o",
        "kernels.o",
    ];
    for words in [&compile[..], &["cc", "-shared", "kernels.o", "-o", "kernels.so"]] {
        let output = Command::new(words[0]).args(&words[1..]).current_dir(folder.path()).output()?;
        ensure!(output.status.success(), "{} failed: {}", words[0], String::from_utf8_lossy(&output.stderr));
    }
    // SAFETY: the library was built from the source, which has no initialisers.
    unsafe { Ispc::new(target, Library::new(folder.path().join("kernels.so"))?) }
}
