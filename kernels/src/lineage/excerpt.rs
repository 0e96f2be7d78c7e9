//! Short quotations for errors, since a name, a line of text or a list of operands may be of any length.

use std::fmt::Display;

/// Enough of some text to find it by, with what cannot be seen spelled out.
pub(super) fn shortened(text: &str) -> String {
    const MOST_CHARACTERS: usize = 60;
    let start = String::from_iter(text.chars().take(MOST_CHARACTERS));
    format!("{}{}", start.escape_debug(), if start.len() < text.len() { "…" } else { "" })
}

/// The same, in backquotes.
pub(super) fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text))
}

/// The first few items, and how many more there are.
pub(super) fn listed(mut items: impl ExactSizeIterator<Item: Display>, separator: &str) -> String {
    const MOST_ITEMS: usize = 4;
    let mut shown = Vec::from_iter(items.by_ref().take(MOST_ITEMS).map(|item| item.to_string()));
    shown.extend((items.len() > 0).then(|| format!("{} more", items.len())));
    shown.join(separator)
}
