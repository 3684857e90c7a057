//! The graph files of one compilation, and places in them.

use std::sync::Arc;

use rgraph_spirv::{Location, SourceFile};

/// Bytes of one graph file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// Which of the compilation's files.
    pub file: u32,
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// From the start of this one to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    /// `length` bytes that start `offset` after its start.
    pub fn part(self, offset: usize, length: usize) -> Self {
        let start = self.start + offset as u32;
        Self { start, end: start + length as u32, ..self }
    }

    /// The empty span at its end.
    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }
}

/// The files that [`Span::file`] indexes.
#[derive(Debug, Default)]
pub struct Sources(Vec<Arc<SourceFile>>);

impl Sources {
    pub fn add(&mut self, file: Arc<SourceFile>) -> u32 {
        self.0.push(file);
        self.0.len() as u32 - 1
    }

    pub fn all(&self) -> &[Arc<SourceFile>] {
        &self.0
    }

    pub fn file(&self, span: Span) -> &Arc<SourceFile> {
        &self.0[span.file as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span).text[span.start as usize..span.end as usize]
    }

    /// The text of its file before it, and after it.
    pub fn around(&self, span: Span) -> (&str, &str) {
        let text = &self.file(span).text;
        (&text[..span.start as usize], &text[span.end as usize..])
    }

    /// What ends the lines of its file.
    pub fn line_end(&self, span: Span) -> &'static str {
        line_end(&self.file(span).text)
    }

    pub fn locate(&self, span: Span) -> Location {
        Location { file: self.file(span).clone(), range: span.start as usize..span.end as usize }
    }

    /// The `///` lines above a statement that starts its line.
    pub fn doc(&self, statement: Span) -> String {
        let mut above = self.around(statement).0.trim_end_matches([' ', '\t']);
        let mut lines = Vec::new();
        while let Some(end) = above.bytes().next_back().filter(|end| b"\r\n".contains(end)) {
            let text = above.strip_suffix("\r\n").unwrap_or(&above[..above.len() - 1]);
            // One character is far quicker to search for than either of two.
            let near = text.rfind(char::from(end)).map_or(0, |at| at + 1);
            let other = if end == b'\n' { '\r' } else { '\n' };
            let (rest, line) =
                text.split_at(text[near..].rfind(other).map_or(near, |at| near + at + 1));
            match line.trim().strip_prefix("///") {
                Some(text) if !text.starts_with('/') => {
                    lines.push(text.strip_prefix(' ').unwrap_or(text));
                }
                _ => break,
            }
            above = rest;
        }
        lines.reverse();
        lines.join("\n")
    }
}

/// What ends the first line of `text`.
pub fn line_end(text: &str) -> &'static str {
    let rest = &text[text.find(['\n', '\r']).unwrap_or(text.len())..];
    ["\r\n", "\r"].into_iter().find(|end| rest.starts_with(end)).unwrap_or("\n")
}
