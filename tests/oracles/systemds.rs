//! `nary` beside Apache SystemDS, which compiles each of these cases to its n-ary instruction.

use crate::{Comparison, ask, numbers, python_package};
use anyhow::Result;
use std::process::Command;
use striate::Device;
use striate_kernels::array::Matrix;
use striate_kernels::nary::{self, Operand, Value};

type Operation = fn(&[Operand<'_, f64>]) -> striate::Result<Value<f64>>;

pub fn compare(device: &Device) -> Result<Option<Vec<Comparison>>> {
    let Some(folder) =
        python_package("systemds").filter(|_| Command::new("java").arg("-version").output().is_ok())
    else {
        return Ok(None);
    };
    let mut script = String::new();
    let mut matrices = Vec::new();
    let shapes = [
        ("A", 3, 4),
        ("B", 3, 4),
        ("C", 3, 4),
        ("N", 3, 4),
        ("W", 3, 1),
        ("T", 2, 4),
        ("E", 3, 0),
        ("F", 0, 4),
        ("O", 1, 1),
    ];
    for (seed, (name, rows, columns)) in (0..).zip(shapes) {
        let mut entries = numbers(rows * columns, seed);
        if name == "N" {
            (entries[1], entries[5], entries[6]) = (f64::NAN, 0.0, f64::NAN);
        }
        let list = Vec::from_iter(entries.iter().map(f64::to_string)).join(" ");
        let data = if entries.len() > 1 {
            format!("\"{list}\"")
        } else {
            entries.first().unwrap_or(&0.0).to_string()
        };
        script += &format!("{name} = matrix({data}, rows = {rows}, cols = {columns});\n");
        matrices.push((name, Matrix::from_slice(device, rows, columns, &entries)?));
    }
    let many = ["A B C"; 40].join(" ");
    let elementwise = [
        "A B C",
        "N A B",
        "A 0.25 N",
        "0.5 A -0.5 B",
        "O 2 O",
        "1.5 -2.5 4.5",
        "1.5 NaN 4.5",
        "A NaN B",
        &many,
    ];
    let operations: [(&str, &str, Operation, &[&str]); 6] = [
        ("cbind", ",", nary::cbind, &["A W N", "E A E W", "E E E", &many]),
        ("rbind", ",", nary::rbind, &["A T N", "F A F T", "F F F", &many]),
        ("min", ",", nary::min, &elementwise),
        ("max", ",", nary::max, &elementwise),
        ("", "+", nary::sum, &elementwise),
        ("", "*", nary::product, &elementwise),
    ];
    let mut cases = Vec::new();
    for (function, separator, operation, lists) in operations {
        for list in lists {
            let operand = |word: &str| match matrices.iter().find(|(name, _)| *name == word) {
                Some((_, matrix)) => Ok(matrix.into()),
                None => word.parse::<f64>().map(Operand::from),
            };
            let case = format!("{function}({})", list.replace(' ', &format!(" {separator} ")));
            // A matrix's numbers follow its shape.
            let (print, ours) =
                match operation(&list.split(' ').map(operand).collect::<Result<Vec<_>, _>>()?)? {
                    Value::Scalar(number) => (format!("print(\"= \" + {case});\n"), vec![number]),
                    Value::Matrix(matrix) => (
                        format!("show({case});\n"),
                        [vec![matrix.shape().0 as f64, matrix.shape().1 as f64], matrix.to_vec()?].concat(),
                    ),
                };
            script += &print;
            cases.push((case, ours));
        }
    }
    script += "show = function(matrix[double] X) {
        line = \"= \" + nrow(X) + \" \" + ncol(X);
        i = 0;
        while (i < length(X)) {
            line = line + \" \" + as.scalar(X[i %/% ncol(X) + 1, i %% ncol(X) + 1]);
            i = i + 1;
        }
        print(line);
    }\n";
    // A loop, even an empty one, keeps SystemDS from reordering what it prints.
    let scratch = tempfile::tempdir()?;
    let script = script
        .replace(");\nprint", ");\nwhile (FALSE) {}\nprint")
        .replace(");\nshow(", ");\nwhile (FALSE) {}\nshow(");
    std::fs::write(scratch.path().join("cases.dml"), script)?;
    let mut java = Command::new("java");
    java.args([
        "--add-modules",
        "jdk.incubator.vector",
        "-cp",
        &format!("{folder}/SystemDS.jar:{folder}/lib/*"),
    ]);
    ask(
        java.args(["org.apache.sysds.api.DMLScript", "-exec", "singlenode", "-f", "cases.dml"])
            .current_dir(&scratch),
        cases,
        1e-13,
    )
    .map(Some)
}
