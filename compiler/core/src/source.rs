//! The graph files of one compilation, and places in them.

use std::sync::Arc;

use rgraph_spirv::{Location, SourceFile};

/// Bytes of one graph file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this one to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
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

    pub fn file(&self, span: Span) -> &Arc<SourceFile> {
        &self.0[span.file as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span).text[span.start as usize..span.end as usize]
    }

    pub fn locate(&self, span: Span) -> Location {
        Location { file: self.file(span).clone(), range: span.start as usize..span.end as usize }
    }

    /// The `///` lines above a statement that starts its line.
    pub fn doc(&self, statement: Span) -> String {
        let before = &self.file(statement).text[..statement.start as usize];
        let Some(mut above) = before.trim_end_matches([' ', '\t']).strip_suffix('\n') else {
            return String::new();
        };
        let mut lines = Vec::new();
        loop {
            let (rest, line) = above.rsplit_once('\n').unwrap_or(("", above));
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
