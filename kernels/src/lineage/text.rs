//! The text format: a header, the type, a line for each step, and the result, which shows that nothing was cut off.

use super::{Kind, Lineage, Operation, Shape};
use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use striate::{Error, Result};

const HEADER: &str = "striate-lineage";
const VERSION: &str = "1";

impl fmt::Display for Lineage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides = |shape: Shape| match shape {
            Shape::Matrix(rows, columns) => format!("{rows}x{columns}"),
            _ => shape.len().to_string(),
        };
        writeln!(f, "{HEADER} {VERSION}\ntype {}", self.kind().name())?;
        let steps = self.steps();
        for (place, (step, inputs)) in steps.iter().enumerate() {
            write!(f, "%{place} = {}", step.operation())?;
            match (step.step(), self.kind()) {
                (Operation::Input(name, shape), _) => write!(f, " {name} {}", sides(*shape))?,
                (Operation::Scalar(bits), Kind::I32) => write!(f, " {}", f64::from_bits(*bits))?,
                (Operation::Scalar(bits), Kind::F32) => write!(f, " {:?}", f64::from_bits(*bits) as f32)?,
                (Operation::Scalar(bits), Kind::F64) => write!(f, " {:?}", f64::from_bits(*bits))?,
                (Operation::Fill(shape), _) => write!(f, " {}", sides(*shape))?,
                (Operation::Part(start, shape), _) => write!(f, " {start} {}", sides(*shape))?,
                (Operation::Write(start), _) => write!(f, " {start}")?,
                _ => {}
            }
            inputs.iter().try_for_each(|input| write!(f, " %{input}"))?;
            writeln!(f)?;
        }
        writeln!(f, "result %{}", steps.len() - 1)
    }
}

/// It takes a byte order mark, any line ends, blank lines and extra spaces. Any other mistake is an
/// [`InvalidArgument`](Error::InvalidArgument) that names the line.
impl FromStr for Lineage {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (mut parser, mut last) = (Parser::default(), 1);
        let at = |line: usize, problem: String| {
            Error::invalid_argument(format!("lineage, line {line}: {problem}"))
        };
        for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
            let words = Vec::from_iter(line.split_whitespace());
            if !words.is_empty() {
                parser.line(&words).map_err(|problem| at(number, problem))?;
                last = number;
            }
        }
        let missing =
            if parser.has_header { "the text ends here, with no `result` line" } else { "the text is empty" };
        parser.result.ok_or_else(|| at(last, missing.into()))
    }
}

#[derive(Default)]
struct Parser<'a> {
    has_header: bool,
    kind: Option<Kind>,
    steps: HashMap<&'a str, Lineage>,
    /// The label of the latest step.
    last: &'a str,
    result: Option<Lineage>,
}

impl<'a> Parser<'a> {
    fn line(&mut self, words: &[&'a str]) -> Result<(), String> {
        let expected = |what: &str| Err(format!("expected {what}, found {}", quoted(&words.join(" "))));
        match (words, self.kind) {
            _ if self.result.is_some() => return expected("nothing after the `result` line"),
            ([HEADER, VERSION], _) if !self.has_header => self.has_header = true,
            ([HEADER, version], _) if !self.has_header => {
                return Err(format!(
                    "this is version {}, and only version {VERSION} can be read",
                    quoted(version)
                ));
            }
            _ if !self.has_header => return expected(&format!("`{HEADER} {VERSION}`")),
            (_, None) => match [Kind::I32, Kind::F32, Kind::F64]
                .into_iter()
                .find(|kind| words == ["type", kind.name()])
            {
                None => return expected("`type i32`, `type f32` or `type f64`"),
                kind => self.kind = kind,
            },
            (["result", label], _) if *label != self.last => {
                return Err(format!("the result must be the last step, and {} is not", quoted(label)));
            }
            (["result", label], _) => self.result = Some(self.labelled(label)?),
            ([label, "=", word, rest @ ..], Some(kind)) if label.starts_with('%') => {
                let step = self.step(kind, word, rest)?;
                self.last = label;
                if self.steps.insert(label, step).is_some() {
                    return Err(format!("{} is defined twice", quoted(label)));
                }
            }
            _ => return expected("`%n = operation …` or `result %n`"),
        }
        Ok(())
    }

    fn labelled(&self, label: &str) -> Result<Lineage, String> {
        self.steps.get(label).cloned().ok_or_else(|| format!("{} is no earlier step", quoted(label)))
    }

    fn step(&self, kind: Kind, word: &str, rest: &[&str]) -> Result<Lineage, String> {
        let (parameters, labels) =
            rest.split_at(rest.iter().take_while(|word| !word.starts_with('%')).count());
        let operation = match (word, parameters) {
            ("input", [name, sides]) if labels.is_empty() => {
                let input = Lineage::unnamed(kind, shape(sides)?).and_then(|input| input.renamed(name));
                return input.map_err(|error| error.to_string());
            }
            ("scalar", [text]) => Operation::scalar(match kind {
                Kind::I32 => number::<i32>(text, "an `i32`")?.into(),
                Kind::F32 => number::<f32>(text, "an `f32`")?.into(),
                Kind::F64 => number(text, "an `f64`")?,
            }),
            ("fill", [sides]) => Operation::Fill(shape(sides)?),
            ("part", [start, sides]) => Operation::Part(number(start, "an index")?, shape(sides)?),
            ("write", [start]) => Operation::Write(number(start, "an index")?),
            _ => match (Operation::plain().find(|operation| operation.word() == word), parameters) {
                (Some(Operation::Unary(unary)), _) if unary.needs_floats() && kind == Kind::I32 => {
                    return Err(format!("`{word}` needs floats, and the type is `i32`"));
                }
                (Some(operation), []) => operation,
                (Some(_), [extra, ..]) => {
                    return Err(format!("expected a step such as `%0`, found {}", quoted(extra)));
                }
                (None, _) => return Err(usage(word)),
            },
        };
        let inputs = labels.iter().map(|label| self.labelled(label)).collect::<Result<_, _>>()?;
        Lineage::new(kind, operation, inputs).map_err(|error| error.to_string())
    }
}

fn usage(word: &str) -> String {
    let forms =
        ["input NAME SHAPE", "scalar NUMBER", "fill SHAPE %n", "part START SHAPE %n", "write START %n %n"];
    match forms.into_iter().find(|form| form.split(' ').next() == Some(word)) {
        Some(form) => format!("expected `{form}`"),
        None => format!("{} is no operation", quoted(word)),
    }
}

fn number<N: FromStr>(text: &str, what: &str) -> Result<N, String> {
    text.parse().map_err(|_| format!("expected {what}, found {}", quoted(text)))
}

fn shape(text: &str) -> Result<Shape, String> {
    let sides = match text.split_once('x') {
        Some((rows, columns)) => rows.parse().and_then(|rows| Ok(Shape::Matrix(rows, columns.parse()?))),
        None => text.parse().map(Shape::Vector),
    };
    sides.map_err(|_| format!("expected a shape such as `3` or `2x4`, found {}", quoted(text)))
}

/// Enough of some text to find it by, with what cannot be seen spelled out.
fn quoted(text: &str) -> String {
    let start = String::from_iter(text.chars().take(60));
    format!("`{}{}`", start.escape_debug(), if start.len() < text.len() { "…" } else { "" })
}
