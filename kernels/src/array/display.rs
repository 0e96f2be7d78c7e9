//! Arrays as text.

use super::{Array, Entry};
use std::fmt;
use striate::Result;

/// A side with more than twice this many entries shows only so many at each end.
const EDGE: usize = 5;

/// The places to show along one side. `None` stands for those left out.
fn shown(len: usize) -> Vec<Option<usize>> {
    match len > 2 * EDGE {
        true => (0..EDGE).map(Some).chain([None]).chain((len - EDGE..len).map(Some)).collect(),
        false => (0..len).map(Some).collect(),
    }
}

impl<T: Entry, const N: usize> Array<T, N> {
    /// The text of each entry that is shown. It reads no others.
    fn cells(&self, precision: Option<usize>) -> Result<Vec<Vec<String>>> {
        let (rows, columns) = if N == 1 { (1, self.len()) } else { self.0.shape().sides() };
        let text =
            |number: T| precision.map_or_else(|| format!("{number}"), |digits| format!("{number:.digits$}"));
        let read = |start: usize, len: usize| self.view().slice(start..start + len)?.to_vec();
        let row = |row: Option<usize>| -> Result<Vec<String>> {
            let Some(start) = row.map(|row| row * columns) else { return Ok(Vec::new()) };
            if columns <= 2 * EDGE {
                return Ok(read(start, columns)?.into_iter().map(text).collect());
            }
            let [front, back] = [read(start, EDGE)?, read(start + columns - EDGE, EDGE)?];
            Ok(front.into_iter().map(text).chain(["…".into()]).chain(back.into_iter().map(text)).collect())
        };
        shown(rows).into_iter().map(row).collect()
    }
}

/// Rows in brackets, with the middle of a long side left out. It takes a precision, as in `{:.2}`, and waits for the device.
/// If the entries cannot be read, it shows why.
impl<T: Entry, const N: usize> fmt::Display for Array<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = match self.cells(f.precision()) {
            _ if self.is_empty() => return f.write_str("[]"),
            Ok(rows) => rows,
            Err(error) => return write!(f, "<{error}>"),
        };
        let width =
            rows.iter().flatten().map(|cell| cell.chars().count()).max().filter(|_| N > 1).unwrap_or(0);
        let line = |row: &Vec<String>| match row.is_empty() {
            true => "…".into(),
            false => {
                format!("[{}]", Vec::from_iter(row.iter().map(|cell| format!("{cell:>width$}"))).join(", "))
            }
        };
        let lines = Vec::from_iter(rows.iter().map(line)).join(",\n ");
        if N == 1 { f.write_str(&lines) } else { write!(f, "[{lines}]") }
    }
}

impl<T: Entry, const N: usize> fmt::Debug for Array<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Array")
            .field("shape", &self.0.shape())
            .field("device", self.device())
            .finish_non_exhaustive()
    }
}
