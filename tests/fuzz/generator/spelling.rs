//! Spells one body twice: as the kernel, and as a plain twin that Striate never sees.

/// Makes each replacement in turn.
fn replaced(text: &str, replacements: &[(&str, &str)]) -> String {
    replacements.iter().fold(text.into(), |text, (from, to)| text.replace(from, to))
}

/// In a block kernel, a thread stands for an item and a block for a row of them.
pub fn in_block(body: &str) -> String {
    let replacements = [
        ("t.index()", "item"),
        ("t.x()", "block.thread()"),
        ("t.y()", "block.index()"),
        ("t.z()", "0usize"),
        ("t.height()", "block.count()"),
        ("t.depth()", "1usize"),
        ("t.width()", "block.size()"),
        ("t.count()", "(block.count() * block.size())"),
    ];
    format!("let item = block.index() * block.size() + block.thread();\n{}", replaced(body, &replacements))
}

/// The same, for a body that has `a`, `b` and `out` as its own elements.
pub fn for_block(body: &str) -> String {
    in_block(&format!("let (a, b) = (&a[item], &b[item]);\n{}", body.replace("(*out)", "out[item]")))
}

pub fn as_kernel(body: &str) -> String {
    replaced(body, &[("@noted", ""), ("@all", "block"), ("@wait", "")])
}

pub fn as_twin(body: &str) -> String {
    replaced(body, &[("@noted", "crate::plain::noted")])
}

/// The twin of a block kernel is `async`, and has all that threads may write only while it is its `turn`.
pub fn as_block_twin(body: &str) -> String {
    let text = replaced(&as_twin(body), &[("@all", "turn"), ("@wait", ".await")]);
    let names = ["own[", "out[", "tile[", "cell[", "counters["];
    names.iter().fold(text, |text, name| text.replace(name, &format!("turn.memory.{name}")))
}
