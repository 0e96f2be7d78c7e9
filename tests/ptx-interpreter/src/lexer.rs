//! Splits PTX text into words and punctuation.

use crate::LoadError;

/// A punctuation mark or a word. Dots do not end a word, so `ld.global.f32`, `%tid.x`, `.reg` and
/// `6.0` are one token each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) text: &'a str,
    pub(crate) line: usize,
}

pub(crate) fn tokenize(source: &str) -> Result<Vec<Token<'_>>, LoadError> {
    let mut tokens = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        // NVIDIA's assembler refuses these even in a comment.
        if !text.is_ascii() {
            return Err(LoadError::new(line, "PTX must be ASCII"));
        }
        let mut rest = text.split_once("//").map_or(text, |(code, _)| code).trim();
        while let Some(first) = rest.chars().next() {
            let length = if is_in_word(first) {
                rest.find(|c| !is_in_word(c)).unwrap_or(rest.len())
            } else if "()[]{}<>,;:@!+-=".contains(first) {
                1
            } else {
                return Err(LoadError::new(line, format!("unexpected character {first:?}")));
            };
            tokens.push(Token { text: &rest[..length], line });
            rest = rest[length..].trim_start();
        }
    }
    Ok(tokens)
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '%' | '.')
}

/// Whether a word can name a kernel, a parameter, a register, an array or a label.
pub(crate) fn is_identifier(word: &str) -> bool {
    let Some((first, rest)) = word.as_bytes().split_first() else { return false };
    let starts_well = first.is_ascii_alphabetic() || (b"_$%".contains(first) && !rest.is_empty());
    starts_well && rest.iter().all(|c| c.is_ascii_alphanumeric() || b"_$".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_keep_their_dots_and_lines() {
        let tokens = tokenize("// first\n@!%p1 mov.u32 %r1,%tid.x; // last").unwrap();
        let texts: Vec<_> = tokens.iter().map(|token| token.text).collect();
        assert_eq!(texts, ["@", "!", "%p1", "mov.u32", "%r1", ",", "%tid.x", ";"]);
        assert!(tokens.iter().all(|token| token.line == 2));
    }

    #[test]
    fn comments_must_be_ascii() {
        assert_eq!(tokenize("ret;\n// größe").unwrap_err().line, 2);
    }

    #[test]
    fn identifiers_follow_the_grammar() {
        assert!(["a", "_a", "$L12", "%rd1"].into_iter().all(is_identifier));
        assert!(!["_", "%", "1a", "a.b", "a%b", ""].into_iter().any(is_identifier));
    }
}
