//! Checks that the runtime and the compiler import only from their lower layers.

mod outline;
mod resolution;
#[cfg(test)]
mod tests;

use crate::cargo;
use anyhow::{Result, ensure};
use outline::Outline;
use std::collections::BTreeSet;
use std::path::Path;

/// What may import what, in one crate. `lib.rs` is above all its layers.
struct Layers {
    /// The folder of its `lib.rs`.
    source: &'static str,
    /// Its top-level modules, lowest first. Those of one rank may not import one another.
    ranks: &'static [&'static [&'static str]],
    /// The layer whose folders may not import one another.
    divided: &'static str,
}

const CRATES: [Layers; 2] = [
    Layers {
        source: "runtime/src",
        ranks: &[
            &["base"],
            &["simd"],
            &["elements"],
            &["code"],
            &["language"],
            &["execution"],
            &["drivers"],
            &["api"],
        ],
        divided: "drivers",
    },
    Layers {
        source: "compiler/src",
        ranks: &[
            &["checksum", "guard", "limits", "sorted"],
            &["ir"],
            &["passes", "spelling"],
            &["kernel"],
            &["front", "back"],
            &["record"],
        ],
        divided: "back",
    },
];

/// Prints each path that breaks the order, and fails if there is one.
pub fn run() -> Result<()> {
    let mut count = 0;
    for layers in CRATES {
        let findings = layers.check(cargo::root())?;
        findings.iter().for_each(|finding| println!("{finding}"));
        count += findings.len();
    }
    ensure!(count == 0, "the layers are broken in {count} places; move what is shared to a lower layer");
    Ok(())
}

impl Layers {
    /// What is wrong with the crate, a line for each, in the order of its files.
    fn check(&self, root: &Path) -> Result<Vec<String>> {
        let outline = Outline::read(&root.join(self.source))?;
        let mut findings = BTreeSet::new();
        for (path, module) in &outline.modules {
            let file = format!("{}/{}", self.source, module.file);
            let Some(layer) = outline.layer(path) else { continue };
            if self.rank(layer).is_none() {
                if path.len() == 1 {
                    findings.insert((file, 1, format!("`{layer}` is not in xtask's list of layers")));
                }
                continue;
            }
            for mention in &module.mentions {
                let objection = |target: &[String]| self.objection(&outline, path, target);
                if let Some(objection) = resolution::first_objection(&outline, path, mention, &objection) {
                    let text = format!("`{}` {objection}", mention.path.join("::"));
                    findings.insert((file.clone(), mention.line, text));
                }
            }
        }
        Ok(findings.into_iter().map(|(file, line, text)| format!("{file}:{line}: {text}")).collect())
    }

    fn rank(&self, layer: &str) -> Option<usize> {
        self.ranks.iter().position(|rank| rank.contains(&layer))
    }

    /// Why one module may not use another, if so.
    fn objection(&self, outline: &Outline, from: &[String], to: &[String]) -> Option<String> {
        let own = &from[0];
        let Some(other) = outline.layer(to) else { return Some(format!("is in `lib.rs`, above `{own}`")) };
        if other != own {
            let own_rank = self.rank(own)?;
            let other_rank = self.rank(other)?;
            let relation = if other_rank > own_rank { "above" } else { "beside" };
            return (other_rank >= own_rank).then(|| format!("is in `{other}`, {relation} `{own}`"));
        }
        let [ours, theirs] = [from, to].map(|path| path.get(..2).filter(|part| outline.is_folder(part)));
        let ours = ours?.join("/");
        let theirs = theirs?.join("/");
        (own == self.divided && ours != theirs).then(|| format!("is in `{theirs}`, beside `{ours}`"))
    }
}
