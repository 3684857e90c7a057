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
    let splits_an_end = offset > 0 && text[offset - 1..].starts_with(b"\r\n");
    let before = &text[..offset - usize::from(splits_an_end)];
    // Each of hundreds of errors asks, and counting is many times as fast as finding each line.
    let lone_returns =
        memchr::memchr_iter(b'\r', before).filter(|at| text.get(at + 1) != Some(&b'\n'));
    let number = 1 + memchr::memchr_iter(b'\n', before).count() + lone_returns.count();
    (number, memchr::memrchr2(b'\n', b'\r', before).map_or(0, |end| end + 1))
}

/// Each line, with its end.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = line_starts(text.as_bytes(), 0..text.len()).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
        .filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_lines_agrees_with_listing_them() {
        let text = b"\r\na\r\r\n\n\rb\nc\r";
        for offset in 0..=text.len() {
            let starts: Vec<_> = [0].into_iter().chain(line_starts(text, 0..offset)).collect();
            assert_eq!(line_at(text, offset), (starts.len(), starts[starts.len() - 1]), "{offset}");
        }
    }
}
