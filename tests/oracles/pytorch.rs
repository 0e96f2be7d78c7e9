//! `embedding` beside PyTorch's embedding and optimizers.

use crate::{Comparison, ask, numbers, python_package};
use anyhow::Result;
use serde_json::json;
use std::process::Command;
use striate::Device;
use striate_kernels::array::Matrix;
use striate_kernels::embedding::{Lookup, Optimizer};

const ROWS: usize = 30;
const COLUMNS: usize = 5;
const LONGEST: usize = 4;

pub fn compare(device: &Device) -> Result<Option<Vec<Comparison>>> {
    if python_package("torch").is_none() {
        return Ok(None);
    }
    let optimizers = [
        (Optimizer::sgd(0.1), "SGD", json!({"lr": 0.1})),
        (Optimizer::momentum(0.1, 0.9), "SGD", json!({"lr": 0.1, "momentum": 0.9})),
        (Optimizer::nesterov(0.1, 0.8), "SGD", json!({"lr": 0.1, "momentum": 0.8, "nesterov": true})),
        (Optimizer::adagrad(0.1), "Adagrad", json!({"lr": 0.1})),
        (Optimizer::adadelta(1.0, 0.9), "Adadelta", json!({"lr": 1.0, "rho": 0.9})),
        (Optimizer::rmsprop(0.01, 0.99), "RMSprop", json!({"lr": 0.01, "alpha": 0.99})),
        (Optimizer::adam(0.01, 0.9, 0.999), "Adam", json!({"lr": 0.01})),
        (
            Optimizer::adam(0.1, 0.5, 0.7).epsilon(0.1),
            "Adam",
            json!({"lr": 0.1, "betas": [0.5, 0.7], "eps": 0.1}),
        ),
    ];
    let example = |words: &[u32]| {
        Vec::from_iter(words[..1 + words[0] as usize % LONGEST].iter().map(|word| (word >> 8) % ROWS as u32))
    };
    let batch = |seed| Vec::from_iter(striate_tests::random(6 * LONGEST, seed).chunks(LONGEST).map(example));
    let steps = Vec::from_iter((0..25).map(|seed| (batch(seed), numbers(6 * LONGEST * COLUMNS, 100 + seed))));
    let table = numbers(ROWS * COLUMNS, 99);
    let mut cases = Vec::new();
    let mut runs = Vec::new();
    for (optimizer, name, options) in optimizers {
        for averages in [false, true] {
            let start = Matrix::from_slice(device, ROWS, COLUMNS, &table)?;
            let mut layer = Lookup::new(start, 1..=LONGEST, Some(optimizer))?.averaging(averages);
            let mut seen = Vec::new();
            for (batch, gradient) in &steps {
                seen.extend(layer.forward(batch)?.to_vec()?);
                layer.backward(&Matrix::from_slice(device, 6 * LONGEST, COLUMNS, gradient)?)?;
            }
            cases.push((
                format!("{name} {options}, averaging {averages}"),
                [seen, layer.table().to_vec()?].concat(),
            ));
            runs.push(json!([name, options, averages]));
        }
    }
    let file = tempfile::NamedTempFile::new()?;
    let table = Vec::from_iter(table.chunks(COLUMNS));
    std::fs::write(
        &file,
        json!({"table": table, "longest": LONGEST, "steps": steps, "runs": runs}).to_string(),
    )?;
    ask(Command::new("python3").args(["-c", include_str!("pytorch.py")]).arg(file.path()), cases, 1e-12)
        .map(Some)
}
