//! What is checked of a text before it is parsed, since parsing costs far more than counting.

use std::cmp::Ordering;

use super::comments::without_block_comments;
use crate::diagnostic::{Outcome, Problem, Report};
use crate::limits;
use crate::source::Span;

/// The size of the files so far.
#[derive(Default)]
pub struct Size {
    files: usize,
    bytes: usize,
    tokens: usize,
}

impl Size {
    /// Adds the text of one more file, and blames `span` if that passes a limit.
    pub fn add(&mut self, text: &str, span: Span) -> Outcome<()> {
        let help = "write repeated passes as a `for` loop or a `subgraph`";
        self.files += 1;
        self.bytes += text.len();
        if self.files > limits::FILES {
            return Err(Problem::limit("files", limits::FILES, span, "join some of them"));
        } else if self.bytes > limits::SOURCE_BYTES {
            return Err(Problem::limit("bytes of text", limits::SOURCE_BYTES, span, help));
        }
        // Parsing reports them.
        let code = without_block_comments(text, span.file, &mut Report::default());
        let tokens = starts(&code).filter(|(_, byte)| !matches!(byte, b'\n' | b'\r'));
        self.tokens += tokens.take(limits::TOKENS + 1).count();
        if self.tokens > limits::TOKENS {
            return Err(Problem::limit("words and symbols", limits::TOKENS, span, help));
        }
        Ok(())
    }
}

/// The offset and the first byte of each word, path, symbol and line end, outside comments.
fn starts(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let in_line = |byte: &u8| !matches!(byte, b'\n' | b'\r');
    std::iter::from_fn(move || {
        loop {
            let start = end;
            let (first, rest) = bytes[start..].split_first()?;
            end += 1;
            match first {
                b' ' | b'\t' => continue,
                b'/' if rest.first() == Some(&b'/') => {
                    end += rest.iter().take_while(|byte| in_line(byte)).count();
                    continue;
                }
                b'"' => {
                    let stop = rest.iter().position(|byte| *byte == b'"' || !in_line(byte));
                    end += stop.filter(|&at| rest[at] == b'"').map_or(0, |at| at + 1);
                }
                _ if in_word(first) => end += rest.iter().take_while(|byte| in_word(byte)).count(),
                _ => {}
            }
            return Some((start, *first));
        }
    })
}

/// The parser recurses at each bracket, so their depth is bounded before it runs. Compares the
/// number of `{` with that of `}`.
pub fn check_nesting(text: &str, file: u32) -> Outcome<Ordering> {
    let mut open = 0_isize;
    let (mut blocks, mut brackets, mut angles) = (0_usize, 0_usize, 0_usize);
    for (at, byte) in starts(text) {
        match byte {
            b'{' => (open, blocks, brackets) = (open + 1, blocks + 1, 0),
            b'}' => (open, blocks, brackets) = (open - 1, blocks.saturating_sub(1), 0),
            b'(' | b'[' => brackets += 1,
            b')' | b']' => brackets = brackets.saturating_sub(1),
            b'<' => angles += 1,
            // None of these stands between the `<`s of one type.
            b'\n' | b'\r' | b';' | b'&' | b'|' | b',' | b'>' => angles = 0,
            _ => {}
        }
        if blocks.max(brackets).max(angles) > limits::NESTING {
            let span = Span { file, start: at as u32, end: at as u32 + 1 };
            let help =
                "close the brackets above, or name the inner part with `const` or `subgraph`";
            return Err(Problem::limit("brackets inside one another", limits::NESTING, span, help));
        }
    }
    Ok(open.cmp(&0))
}
