//! Tells the crate whether it is optimised. Unoptimised SIMD code is slower than scalar code.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimized)");
    println!("cargo::rustc-check-cfg=cfg(without_avx512)");
    // Internal, for this project's own tests: it saves compiling a SIMD level that the building machine cannot run.
    println!("cargo::rerun-if-env-changed=__STRIATE_HOST_LEVELS");
    #[cfg(target_arch = "x86_64")]
    if std::env::var_os("__STRIATE_HOST_LEVELS").is_some() && !is_x86_feature_detected!("avx512vl") {
        println!("cargo::rustc-cfg=without_avx512");
    }
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimized");
    }
}
