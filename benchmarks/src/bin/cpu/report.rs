//! Prints the results, and names the processor that gave them.

use crate::contest::Row;

/// The processor's name, which only Linux on x86 gives. A virtual machine's may be vague, so its numbers follow.
pub fn processor() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    match ["model name", "cpu family", "model"].map(field) {
        [Some(name), Some(family), Some(model)] => format!("{name} (family {family}, model {model})"),
        _ => format!("an unnamed {} processor", std::env::consts::ARCH),
    }
}

/// A table whose rows are printed as they come. It keeps each case's speed against each rival, for the summary.
#[derive(Default)]
pub struct Table {
    against_plain: Vec<(&'static str, f64)>,
    against_ispc: Vec<(&'static str, f64)>,
}

impl Table {
    /// Prints the headings.
    pub fn start() -> Self {
        println!(
            "{:<16}{:>10}{:>10}{:>10}{:>10}{:>9}  ISPC's best",
            "ns an item", "Striate", "plain", "ISPC", "x plain", "x ISPC"
        );
        Self::default()
    }

    pub fn add(&mut self, name: &'static str, Row { striate, plain, ispc }: Row) {
        print!("{name:<16}{striate:>10.3}{plain:>10.3}");
        match ispc {
            Some((target, time)) => {
                println!("{time:>10.3}{:>10.2}{:>9.2}  {target}", plain / striate, time / striate)
            }
            None => println!("{:>10}{:>10.2}", "-", plain / striate),
        }
        self.against_plain.push((name, plain / striate));
        self.against_ispc.extend(ispc.map(|(_, time)| (name, time / striate)));
    }

    /// Prints the summary.
    pub fn finish(self) {
        println!();
        for (rival, ratios) in [("ISPC", self.against_ispc), ("the plain loop", self.against_plain)] {
            if let Some((name, least)) = ratios.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
                let product: f64 = ratios.iter().map(|(_, ratio)| ratio).product();
                let mean = product.powf(1.0 / ratios.len() as f64);
                println!("against {rival}: geometric mean {mean:.2}x, least {least:.2}x ({name})");
            }
        }
    }
}
