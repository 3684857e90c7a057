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
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
    /// For each, whether it has a carriage return.
    has_returns: Vec<bool>,
}

impl Sources {
    pub fn add(&mut self, file: Arc<SourceFile>) -> u32 {
        self.has_returns.push(file.text.contains('\r'));
        self.files.push(file);
        self.files.len() as u32 - 1
    }

    pub fn all(&self) -> &[Arc<SourceFile>] {
        &self.files
    }

    pub fn file(&self, span: Span) -> &Arc<SourceFile> {
        &self.files[span.file as usize]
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
        while above.ends_with(['\n', '\r']) {
            let text = above.strip_suffix("\r\n").unwrap_or(&above[..above.len() - 1]);
            // One character is far quicker to search for than either of two.
            let end = match self.has_returns[statement.file as usize] {
                true => text.bytes().rposition(|byte| matches!(byte, b'\n' | b'\r')),
                false => text.rfind('\n'),
            };
            let (rest, line) = text.split_at(end.map_or(0, |at| at + 1));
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
