//! Between the compiler's byte offsets and the protocol's lines and characters.

use std::ops::Range;

use rgraph_spirv::line_starts;
use serde_json::{Value, json};

/// What the protocol's `character` counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub const NAMES: [(&str, Self); 3] =
        [("utf-8", Self::Utf8), ("utf-16", Self::Utf16), ("utf-32", Self::Utf32)];

    fn width(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

/// A file as the editor has it. Offsets, as the compiler's do, start after a byte-order mark.
#[derive(Clone)]
pub struct Text {
    whole: String,
    /// The bytes of the mark.
    mark: usize,
    /// Where each line starts in `whole`.
    lines: Vec<usize>,
    encoding: Encoding,
}

fn mark_of(text: &str) -> usize {
    if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
}

impl Text {
    pub fn new(whole: String, encoding: Encoding) -> Self {
        let lines = [0].into_iter().chain(line_starts(whole.as_bytes(), 0..whole.len())).collect();
        Self { lines, mark: mark_of(&whole), encoding, whole }
    }

    pub fn as_str(&self) -> &str {
        &self.whole[self.mark..]
    }

    /// A position past the end of its line, or of the text, stands for that end.
    fn offset_in_whole(&self, position: &Value) -> Option<usize> {
        let (line, character) = (position["line"].as_u64()?, position["character"].as_u64()?);
        let Some(&start) = self.lines.get(line as usize) else { return Some(self.whole.len()) };
        let (mut offset, mut counted) = (start, 0);
        for c in self.whole[start..].chars().take_while(|c| !matches!(c, '\r' | '\n')) {
            counted += self.encoding.width(c) as u64;
            if counted > character {
                break;
            }
            offset += c.len_utf8();
        }
        Some(offset)
    }

    pub fn offset(&self, position: &Value) -> Option<usize> {
        Some(self.offset_in_whole(position)?.saturating_sub(self.mark))
    }

    fn position(&self, offset: usize) -> Value {
        let offset = self.whole.floor_char_boundary(offset + self.mark);
        let line = self.lines.partition_point(|&start| start <= offset) - 1;
        let before = &self.whole[self.lines[line]..offset];
        let character = match before.is_ascii() {
            true => before.len(),
            false => before.chars().map(|c| self.encoding.width(c)).sum(),
        };
        json!({ "line": line, "character": character })
    }

    pub fn range(&self, range: Range<usize>) -> Value {
        json!({ "start": self.position(range.start), "end": self.position(range.end) })
    }

    pub fn edit(&self, range: Range<usize>, text: &str) -> Value {
        json!({ "range": self.range(range), "newText": text })
    }

    /// Carries out one of a `didChange`'s changes, unless it is malformed.
    pub fn change(&mut self, change: &Value) -> Option<()> {
        let (range, text) = (&change["range"], change["text"].as_str()?);
        let [a, b] = match range.is_null() {
            true => [0, self.whole.len()],
            false => [self.offset_in_whole(&range["start"])?, self.offset_in_whole(&range["end"])?],
        };
        self.replace(a.min(b)..a.max(b), text);
        Some(())
    }

    /// A rename comes back as thousands of changes, so only the new text is searched for lines.
    fn replace(&mut self, old: Range<usize>, text: &str) {
        // A carriage return just before it may gain or lose its line feed.
        let searched = old.start.saturating_sub(1)..old.start + text.len();
        let [first, rest] =
            [searched.start, old.end].map(|end| self.lines.partition_point(|&start| start <= end));
        self.whole.replace_range(old.clone(), text);
        for start in &mut self.lines[rest..] {
            *start = *start - old.end + searched.end;
        }
        self.lines.splice(first..rest, line_starts(self.whole.as_bytes(), searched));
        self.mark = mark_of(&self.whole);
    }

    /// One edit that turns it into `new`, and leaves the equal lines at both ends alone.
    pub fn difference(&self, new: &str) -> Option<Value> {
        let old = Some(self.as_str()).filter(|&old| old != new)?;
        let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n'));
        let equal = |(a, b): (&str, &str)| (a == b).then_some(a.len());
        let head: usize = old_lines.zip(new_lines).map_while(equal).sum();
        let [old_lines, new_lines] =
            [old, new].map(|text| text[head..].split_inclusive('\n').rev());
        let tail: usize = old_lines.zip(new_lines).map_while(equal).sum();
        Some(self.edit(head..old.len() - tail, &new[head..new.len() - tail]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_text_has_the_lines_of_a_new_one() {
        let whole = "\u{feff}\r\né\r\r\n\na\r";
        let places = || (0..=whole.len()).filter(|&at| whole.is_char_boundary(at));
        let ranges = places().flat_map(|end| places().map(move |start| start..end));
        for range in ranges.filter(|range| range.start <= range.end) {
            for new in ["", "x", "\n", "\r", "\nx\r", "\r\n", "\u{feff}"] {
                let mut text = Text::new(whole.to_owned(), Encoding::Utf8);
                text.replace(range.clone(), new);
                let fresh = Text::new(text.whole, Encoding::Utf8);
                assert_eq!((text.lines, text.mark), (fresh.lines, fresh.mark), "{range:?} {new:?}");
            }
        }
    }
}
