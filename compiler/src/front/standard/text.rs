//! `str`, which is its bytes, and the patterns that it is searched for.

impl Pattern for char {
    fn _match(&mut self, text: &str, at: usize, back: bool) -> Option<usize> {
        text._beside(at, back).filter(|c| *c == *self).map(|c| c.len_utf8())
    }
}

impl<F: FnMut(char) -> bool> Pattern for F {
    fn _match(&mut self, text: &str, at: usize, back: bool) -> Option<usize> {
        text._beside(at, back).filter(|c| self(*c)).map(|c| c.len_utf8())
    }
}

impl<const N: usize> Pattern for [char; N] {
    fn _match(&mut self, text: &str, at: usize, back: bool) -> Option<usize> {
        text._beside(at, back).filter(|c| self.contains(c)).map(|c| c.len_utf8())
    }
}

impl Pattern for &str {
    fn _match(&mut self, text: &str, at: usize, back: bool) -> Option<usize> {
        let bytes = text.as_bytes();
        let own = self.as_bytes();
        (if back { bytes[..at].ends_with(own) } else { bytes[at..].starts_with(own) }).then_some(own.len())
    }
}

impl str {
    fn as_bytes(&self) -> &[u8] {
        _bytes(self)
    }

    fn len(&self) -> usize {
        self.as_bytes().len()
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn is_ascii(&self) -> bool {
        self.as_bytes().is_ascii()
    }

    fn is_char_boundary(&self, at: usize) -> bool {
        self.as_bytes().get(at).map_or(at == self.len(), |byte| *byte & 0xc0 != 0x80)
    }

    fn eq_ignore_ascii_case(&self, other: &str) -> bool {
        self.as_bytes().eq_ignore_ascii_case(other.as_bytes())
    }

    fn bytes(&self) -> Iter<u8> {
        self.as_bytes().iter().copied()
    }

    fn char_indices(&self) -> Iter<(usize, char)> {
        (0..self.len()).filter(|at| self.is_char_boundary(*at)).map(|at| (at, self._decode(at)))
    }

    fn chars(&self) -> Iter<char> {
        self.char_indices().map(|(_, c)| c)
    }

    fn split_at(&self, mid: usize) -> (&str, &str) {
        (&self[..mid], &self[mid..])
    }

    fn get<R: _Indices>(&self, range: R) -> Option<&str> {
        let (start, end) = range._ends(self.len());
        (start <= end && self.is_char_boundary(start) && self.is_char_boundary(end)).then(|| self._between(start, end))
    }

    fn split_at_checked(&self, mid: usize) -> Option<(&str, &str)> {
        self.is_char_boundary(mid).then(|| self.split_at(mid))
    }

    fn parse<F: FromStr>(&self) -> Result<F, F::Err> {
        F::from_str(self)
    }

    fn starts_with<P: Pattern>(&self, mut pattern: P) -> bool {
        pattern._match(self, 0, false).is_some()
    }

    fn ends_with<P: Pattern>(&self, mut pattern: P) -> bool {
        pattern._match(self, self.len(), true).is_some()
    }

    fn strip_prefix<P: Pattern>(&self, mut pattern: P) -> Option<&str> {
        pattern._match(self, 0, false).map(|len| self._between(len, self.len()))
    }

    fn strip_suffix<P: Pattern>(&self, mut pattern: P) -> Option<&str> {
        pattern._match(self, self.len(), true).map(|len| self._between(0, self.len() - len))
    }

    fn contains<P: Pattern>(&self, pattern: P) -> bool {
        self.find(pattern).is_some()
    }

    fn find<P: Pattern>(&self, mut pattern: P) -> Option<usize> {
        self._search(&mut pattern, 0).map(|(start, _)| start)
    }

    fn rfind<P: Pattern>(&self, mut pattern: P) -> Option<usize> {
        let mut ends = (0..=self.len()).rev().filter(|at| self.is_char_boundary(*at));
        ends.find_map(|at| pattern._match(self, at, true).map(|len| at - len))
    }

    fn split_once<P: Pattern>(&self, mut pattern: P) -> Option<(&str, &str)> {
        let (start, end) = self._search(&mut pattern, 0)?;
        Some((self._between(0, start), self._between(end, self.len())))
    }

    fn rsplit_once<P: Pattern>(&self, mut pattern: P) -> Option<(&str, &str)> {
        let mut ends = (0..=self.len()).rev().filter(|at| self.is_char_boundary(*at));
        let (start, end) = ends.find_map(|at| pattern._match(self, at, true).map(|len| (at - len, at)))?;
        Some((self._between(0, start), self._between(end, self.len())))
    }

    fn match_indices<P: Pattern>(&self, mut pattern: P) -> Iter<(usize, &str)> {
        let mut from = 0;
        from_fn(|| {
            let (start, end) = self._search(&mut pattern, from)?;
            from = end + (start == end) as usize;
            Some((start, self._between(start, end)))
        })
    }

    fn matches<P: Pattern>(&self, pattern: P) -> Iter<&str> {
        self.match_indices(pattern).map(|(_, found)| found)
    }

    fn split<P: Pattern>(&self, pattern: P) -> Iter<&str> {
        self._pieces(pattern, || false).map(|(piece, _)| piece)
    }

    fn splitn<P: Pattern>(&self, n: usize, pattern: P) -> Iter<&str> {
        let mut left = n;
        let is_last = || {
            left -= 1;
            left == 0
        };
        self._pieces(pattern, is_last).map(|(piece, _)| piece).take(n)
    }

    fn split_terminator<P: Pattern>(&self, pattern: P) -> Iter<&str> {
        self._pieces(pattern, || false).filter_map(|(piece, is_last)| (!is_last || !piece.is_empty()).then_some(piece))
    }

    /// The pieces between matches, each with whether it is the last. It looks for no more once `is_last` says so.
    fn _pieces<P: Pattern>(&self, mut pattern: P, mut is_last: impl FnMut() -> bool) -> Iter<(&str, bool)> {
        // Where the next piece starts, and where the search for its end does. Only an empty match parts the two.
        let mut next = Some(0);
        let mut from = 0;
        from_fn(|| {
            let start = next?;
            let found = if is_last() { None } else { self._search(&mut pattern, from) };
            next = found.map(|(_, end)| end);
            from = found.map_or(0, |(at, end)| end + (at == end) as usize);
            Some((self._between(start, found.map_or(self.len(), |(at, _)| at)), found.is_none()))
        })
    }

    fn split_whitespace(&self) -> Iter<&str> {
        self.split(|c: char| c.is_whitespace()).filter(|word| !word.is_empty())
    }

    fn split_ascii_whitespace(&self) -> Iter<&str> {
        self.split(|c: char| c.is_ascii_whitespace()).filter(|word| !word.is_empty())
    }

    fn lines(&self) -> Iter<&str> {
        self.as_bytes().split_inclusive(|byte| *byte == b'\n').map(|line| {
            let ending = line.ends_with(b"\n") as usize + line.ends_with(b"\r\n") as usize;
            _text(&line[..line.len() - ending])
        })
    }

    fn trim_start_matches<P: Pattern>(&self, mut pattern: P) -> &str {
        self._between(self._skip(&mut pattern, 0, false), self.len())
    }

    fn trim_end_matches<P: Pattern>(&self, mut pattern: P) -> &str {
        self._between(0, self._skip(&mut pattern, self.len(), true))
    }

    fn trim_matches<P: Pattern>(&self, mut pattern: P) -> &str {
        let rest = self._between(self._skip(&mut pattern, 0, false), self.len());
        rest._between(0, rest._skip(&mut pattern, rest.len(), true))
    }

    fn trim_start(&self) -> &str {
        self.trim_start_matches(|c: char| c.is_whitespace())
    }

    fn trim_end(&self) -> &str {
        self.trim_end_matches(|c: char| c.is_whitespace())
    }

    fn trim(&self) -> &str {
        self.trim_matches(|c: char| c.is_whitespace())
    }

    fn trim_ascii_start(&self) -> &str {
        _text(self.as_bytes().trim_ascii_start())
    }

    fn trim_ascii_end(&self) -> &str {
        _text(self.as_bytes().trim_ascii_end())
    }

    fn trim_ascii(&self) -> &str {
        _text(self.as_bytes().trim_ascii())
    }

    /// `self[start..end]`.
    fn _part(&self, start: usize, end: usize) -> &str {
        let part = self._between(start, end);
        assert!(self.is_char_boundary(start) && self.is_char_boundary(end), "a range of a `str` is within a character");
        part
    }

    fn _between(&self, start: usize, end: usize) -> &str {
        _text(&self.as_bytes()[start..end])
    }

    /// The character that starts at a boundary.
    fn _decode(&self, at: usize) -> char {
        let bytes = self.as_bytes();
        let first = self.as_bytes()[at];
        let len = first.leading_ones();
        let mut code = first as u32 & (0x7f >> len);
        for i in 1..len {
            code = code << 6 | bytes[at + i as usize] as u32 & 0x3f;
        }
        char(code)
    }

    /// The character after a boundary, or the one before it.
    fn _beside(&self, at: usize, back: bool) -> Option<char> {
        let start = if back { (0..at).rev().find(|i| self.is_char_boundary(*i))? } else { at };
        (start < self.len()).then(|| self._decode(start))
    }

    /// The start and the end of the first match from an index on.
    fn _search<P: Pattern>(&self, pattern: &mut P, from: usize) -> Option<(usize, usize)> {
        let mut starts = (from..self.len() + 1).filter(|at| self.is_char_boundary(*at));
        starts.find_map(|at| P::_match(pattern, self, at, false).map(|len| (at, at + len)))
    }

    /// Where the matches that follow one another from a boundary end.
    fn _skip<P: Pattern>(&self, pattern: &mut P, mut at: usize, back: bool) -> usize {
        while let Some(len @ 1..) = P::_match(pattern, self, at, back) {
            at = if back { at - len } else { at + len };
        }
        at
    }
}

fn str_from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
    // How many bytes of a character are still to come, and the least and the greatest that the next may be.
    let mut owed = 0;
    let mut least = 0x80;
    let mut greatest = 0xbf;
    for &byte in bytes {
        if if owed > 0 { byte < least || byte > greatest } else { matches!(byte, 0x80..=0xc1 | 0xf5..) } {
            return Err(Utf8Error);
        }
        owed = if owed > 0 { owed - 1 } else { byte.leading_ones().saturating_sub(1) };
        least = if byte == 0xe0 { 0xa0 } else if byte == 0xf0 { 0x90 } else { 0x80 };
        greatest = if byte == 0xed { 0x9f } else if byte == 0xf4 { 0x8f } else { 0xbf };
    }
    if owed == 0 { Ok(_text(bytes)) } else { Err(Utf8Error) }
}
