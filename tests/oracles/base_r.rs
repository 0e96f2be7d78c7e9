//! `array` beside base R, whose results gpuR's are meant to equal.

use crate::{Comparison, ask, numbers};
use anyhow::Result;
use std::process::Command;
use striate::Device;
use striate_kernels::array::{Matrix, Vector};

pub fn compare(device: &Device) -> Result<Option<Vec<Comparison>>> {
    if Command::new("Rscript").arg("--version").output().is_err() {
        return Ok(None);
    }
    let vector = |entries: Vec<f64>| Vector::from_slice(device, &entries);
    let a = &vector([numbers(37, 1), vec![0.0, -1.0, 1.0]].concat())?;
    let b = &vector(numbers(40, 2))?;
    let c = &vector(numbers(7, 3))?;
    let none = &vector(Vec::new())?;
    let m = &Matrix::from_slice(device, 40, 7, &numbers(280, 4))?;
    let n = &Matrix::from_slice(device, 7, 7, &numbers(49, 5))?;
    let i = &Vector::from_slice(device, &[7, -7, 0, 12])?;
    let j = &Vector::from_slice(device, &[2, 2, 5, 3])?;
    let mut script = String::from(
        "options(warn = -1); i <- c(7L, -7L, 0L, 12L); j <- c(2L, 2L, 5L, 3L); none <- numeric(0)\n",
    );
    let list =
        |entries: Vec<f64>| Vec::from_iter(entries.iter().map(|entry| format!("{entry:e}"))).join(",\n");
    for (name, vector) in [("a", a), ("b", b), ("v", c)] {
        script += &format!("{name} <- c({})\n", list(vector.to_vec()?));
    }
    for (name, matrix) in [("m", m), ("n", n)] {
        script += &format!("{name} <- matrix(c({}), ncol = 7, byrow = TRUE)\n", list(matrix.to_vec()?));
    }

    let mut cases: Vec<(String, Vec<f64>)> = Vec::new();
    macro_rules! cases {
        ($($theirs:literal $ours:expr;)*) => { $(cases.push(($theirs.into(), $ours.into_iter().map(f64::from).collect()));)* };
        (lazy $($theirs:literal $ours:expr;)*) => { cases!($($theirs $ours.eval()?.to_vec()?;)*) };
        (arrays $($theirs:literal $ours:expr;)*) => { cases!($($theirs $ours?.to_vec()?;)*) };
    }
    cases!(lazy
        "a + b" a + b; "a - b" a - b; "a * b" a * b; "a / b" a / b; "b / a" b / a; "abs(a) ^ b" a.abs().pow(b); "a ^ b" a.pow(b);
        "a + 2" a + 2.0; "2 - a" 2.0 - a; "3 * a" 3.0 * a; "a / 3" a / 3.0; "3 / a" 3.0 / a; "a ^ 3" a.pow(3.0); "3 ^ a" a.exp_base(3.0);
        "-a" -a; "a + m" a + m; "a - m" a - m; "m - a" m - a; "m * m / 2" m * m / 2.0;
        "sin(a)" a.sin(); "asin(a)" a.asin(); "sinh(a)" a.sinh(); "cos(a)" a.cos(); "acos(a)" a.acos(); "cosh(a)" a.cosh();
        "tan(a)" a.tan(); "atan(a)" a.atan(); "tanh(a)" a.tanh(); "exp(a)" a.exp(); "log(a)" a.ln(); "log10(a)" a.log10();
        "log(a, 3)" a.log(3.0); "abs(a)" a.abs(); "sqrt(a)" a.sqrt(); "sign(a)" a.sign(); "asin(2 * a)" (2.0 * a).asin();
        "i + j" i + j; "i * j - 1L" i * j - 1; "i ^ j" i.pow(j); "trunc(i / j)" i / j; "sign(i) * abs(j)" i.sign() * j.abs();
    );
    cases!(arrays
        "a %o% v" a.outer(c); "tcrossprod(a, v)" a.tcrossprod(c); "tcrossprod(m, n)" m.tcrossprod(n); "a %*% m" a.matmul(m);
        "m %*% v" m.matmul(c); "m %*% n" m.matmul(n); "t(m)" m.transpose(); "a[4:9]" a.slice(3..9); "m[2, ]" m.row(1);
        "as.vector(t(m))" m.as_vector(); "i %o% j" i.outer(j);
    );
    cases! {
        "c(max(a), min(b), sum(m), length(m), a %*% b)" [a.max()?, b.min()?, m.sum()?, m.len() as f64, a.dot(b)?];
        "c(max(none), min(none), sum(none))" [none.max()?, none.min()?, none.sum()?];
        "max(log(b), na.rm = TRUE)" [b.ln().eval()?.max()?];
        "c(max(i), min(i), sum(i), i %*% j)" [i.max()?, i.min()?, i.sum()?, i.dot(j)?];
    }
    for (case, _) in &cases {
        script += &format!("cat('=', sprintf('%.17g', as.numeric(t({case}))), '\\n')\n");
    }
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, script)?;
    ask(Command::new("Rscript").arg(file.path()), cases, 1e-13).map(Some)
}
