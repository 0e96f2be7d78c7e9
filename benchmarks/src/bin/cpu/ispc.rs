//! Compiles the ISPC kernels for each target that this processor can run, and loads them.

use anyhow::{Context, Result, ensure};
use libloading::Library;
use std::process::Command;
use striate_benchmarks::kernels::Ball;
use striate_benchmarks::ray_tracer::Sphere;

const SOURCE: &str = include_str!("../../../peers/kernels.ispc");

/// The kernels for one target. Each slice must be as long as the lengths say, and each index in bounds.
pub struct Ispc {
    pub target: &'static str,
    pub saxpy: unsafe extern "C" fn(i32, f32, *const f32, *mut f32),
    pub mandelbrot: unsafe extern "C" fn(i32, i32, u32, *mut u32),
    pub laplacian: unsafe extern "C" fn(i32, i32, *const f32, *mut f32),
    pub hash: unsafe extern "C" fn(i32, *const u32, *mut u32),
    pub lookup: unsafe extern "C" fn(i32, *const f32, *const u32, *mut f32),
    pub silu: unsafe extern "C" fn(i32, *const f32, *mut f32),
    pub black_scholes: unsafe extern "C" fn(i32, f32, f32, *const f32, *const f32, *const f32, *mut f32),
    pub ray_trace: unsafe extern "C" fn(i32, i32, i32, *const Sphere, u32, *mut u32),
    pub curvature: unsafe extern "C" fn(i32, *const f32, *mut f32),
    pub permute: unsafe extern "C" fn(i32, *const u32, *const f32, *mut f32),
    pub convolve: unsafe extern "C" fn(i32, i32, *const f32, *const f32, *mut f32),
    pub bounce: unsafe extern "C" fn(i32, f32, *const Ball, *mut Ball),
    pub blend: unsafe extern "C" fn(i32, *const u8, *const u8, *const u8, *mut u8),
    pub lorenz: unsafe extern "C" fn(i32, u32, *const f64, *mut f64),
    pub potential: unsafe extern "C" fn(i32, *const [f32; 4], *mut f32),
    _library: Library,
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
    // SAFETY: the library has no initialisers, and each field has the signature of its function in the source.
    unsafe {
        let library = Library::new(folder.path().join("kernels.so"))?;
        Ok(Ispc {
            target,
            saxpy: *library.get("saxpy")?,
            mandelbrot: *library.get("mandelbrot")?,
            laplacian: *library.get("laplacian")?,
            hash: *library.get("hash")?,
            lookup: *library.get("lookup")?,
            silu: *library.get("silu")?,
            black_scholes: *library.get("black_scholes")?,
            ray_trace: *library.get("ray_trace")?,
            curvature: *library.get("curvature")?,
            permute: *library.get("permute")?,
            convolve: *library.get("convolve")?,
            bounce: *library.get("bounce")?,
            blend: *library.get("blend")?,
            lorenz: *library.get("lorenz")?,
            potential: *library.get("potential")?,
            _library: library,
        })
    }
}
