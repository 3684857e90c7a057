//! Searching shader source without parsing it.

use std::ops::Range;

/// Whether `/*` inside a block comment opens another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comments {
    Nested,
    Flat,
}

/// `text` with a space for each byte of a comment but line ends, so that offsets stay. The error
/// is where a comment starts that never ends.
pub fn without_comments(text: &str, comments: Comments) -> Result<String, usize> {
    let mut code = String::with_capacity(text.len());
    while let Some(found) = text[code.len()..].bytes().position(|byte| matches!(byte, b'/' | b'"'))
    {
        let start = code.len() + found;
        code.push_str(&text[code.len()..start]);
        let rest = &text[start..];
        let comment = match rest.as_bytes() {
            [b'/', b'/', ..] => {
                rest.bytes().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count()
            }
            [b'/', b'*', ..] => block_comment_length(rest.as_bytes(), comments).ok_or(start)?,
            [b'"', ..] => {
                code.push_str(
                    &rest[..rest[1..].find(['"', '\n', '\r']).map_or(rest.len(), |n| n + 2)],
                );
                continue;
            }
            _ => {
                code.push('/');
                continue;
            }
        };
        code.extend(blanks(&rest[..comment]));
    }
    code.push_str(&text[code.len()..]);
    Ok(code)
}

/// A space for each byte of `text` but line ends.
pub fn blanks(text: &str) -> impl Iterator<Item = char> {
    text.bytes().map(|byte| if matches!(byte, b'\n' | b'\r') { byte.into() } else { ' ' })
}

fn block_comment_length(text: &[u8], comments: Comments) -> Option<usize> {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 {
        match text.get(length..length + 2)? {
            b"*/" => (depth, length) = (depth - 1, length + 2),
            b"/*" if comments == Comments::Nested => (depth, length) = (depth + 1, length + 2),
            _ => length += 1,
        }
    }
    Some(length)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// A word, or one byte of punctuation.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The tokens from the byte `start` on, in code without comments.
pub fn tokens(code: &str, start: usize) -> impl Iterator<Item = Token<'_>> {
    let (bytes, mut end) = (code.as_bytes(), start);
    std::iter::from_fn(move || {
        let start = end + bytes.get(end..)?.iter().position(|byte| !byte.is_ascii_whitespace())?;
        end = start + bytes[start..].iter().take_while(|&&byte| is_word_byte(byte)).count().max(1);
        Some(Token { text: code.get(start..end)?, start })
    })
}

/// Whether `word` stands in `text` on its own.
pub fn has_word(text: &str, word: &str) -> bool {
    let is_inside = |at: usize| text.as_bytes().get(at).is_some_and(|&byte| is_word_byte(byte));
    (text.match_indices(word))
        .any(|(start, _)| !is_inside(start.wrapping_sub(1)) && !is_inside(start + word.len()))
}

/// The other name that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    rgraph_plan::nearest(name, (name.len() / 3).max(1), known.filter(|&other| other != name))
}
