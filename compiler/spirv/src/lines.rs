//! Lines of text, which end with LF, CRLF or a lone CR.

use std::ops::Range;

/// The starts of the lines that follow a line end in `range`.
pub fn line_starts(text: &[u8], range: Range<usize>) -> impl Iterator<Item = usize> {
    let first = range.start;
    memchr::memchr2_iter(b'\n', b'\r', &text[range])
        .map(move |at| first + at + 1)
        .filter(|&next| text[next - 1] == b'\n' || text.get(next) != Some(&b'\n'))
}

/// The line that holds the byte at `offset`: its number from 1, and where it starts.
pub fn line_at(text: &[u8], offset: usize) -> (usize, usize) {
    line_starts(text, 0..offset).fold((1, 0), |(number, _), start| (number + 1, start))
}

/// Each line, with its end.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = line_starts(text.as_bytes(), 0..text.len()).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
        .filter(|line| !line.is_empty())
}
