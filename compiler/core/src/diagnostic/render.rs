//! Draws a diagnostic with miette, or writes it as JSON.

use std::fmt::Display;
use std::sync::Arc;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, Severity,
    SourceCode, SourceSpan, SpanContents,
};
use rgraph_spirv::{SourceFile, line_starts};

use super::{Diagnostic, Label};

impl Diagnostic {
    /// The message with its source lines, as `rgc` prints it.
    pub fn render(&self, color: bool) -> String {
        let theme =
            if color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_width(100)
            .with_links(false)
            .with_break_words(false)
            .with_context_lines(0);
        let mut text = String::new();
        match handler.render_report(&mut text, &Drawing::new(self)) {
            Ok(()) => text,
            Err(_) => format!("{}: {}\n  help: {}\n", self.code, self.message, self.help),
        }
    }

    /// One line of JSON, as `rgc check --format json` prints it.
    pub fn to_json(&self) -> String {
        let label = |label: &Label| {
            let (line, column) = label.line_column();
            let file = label.location.file.name.path().to_string_lossy();
            serde_json::json!({ "file": file, "line": line, "column": column, "text": label.text })
        };
        serde_json::json!({
            "code": self.code.to_string(),
            "severity": if self.code.is_warning() { "warning" } else { "error" },
            "message": self.message,
            "help": self.help,
            "labels": self.labels.iter().map(label).collect::<Vec<_>>(),
        })
        .to_string()
    }
}

/// A diagnostic with the lines that it labels. miette draws from one source, so those lines
/// are laid end to end, each remembering its file and number.
#[derive(Debug, thiserror::Error)]
#[error("{diagnostic}")]
struct Drawing<'a> {
    diagnostic: &'a Diagnostic,
    lines: Vec<Line>,
    labels: Vec<LabeledSpan>,
}

#[derive(Debug)]
struct Line {
    file: Arc<SourceFile>,
    number: usize,
    /// The characters cut from its start.
    skipped: usize,
    /// Where the part shown starts in the file.
    start: usize,
    /// Where it starts among the lines laid end to end.
    offset: usize,
    text: String,
}

impl<'a> Drawing<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        /// Bytes shown on each side of a label's start, so that a minified file stays readable.
        const REACH: usize = 240;
        let (mut lines, mut labels) = (Vec::<Line>::new(), Vec::new());
        for label in &diagnostic.labels {
            let (file, range) = (&label.location.file, &label.location.range);
            let shows = |line: &Line| {
                line.file.name == file.name
                    && (line.start..=line.start + line.text.len()).contains(&range.start)
            };
            let index = lines.iter().position(shows).unwrap_or_else(|| {
                let text = &file.text;
                let (number, column) = label.line_column();
                let from = text.ceil_char_boundary(range.start.saturating_sub(REACH));
                let to = text.floor_char_boundary(range.start + REACH);
                let start = line_starts(text.as_bytes(), from..range.start).last().unwrap_or(from);
                let end =
                    text[range.start..to].find(['\r', '\n']).map_or(to, |at| range.start + at);
                let offset = lines.last().map_or(0, |line| line.offset + line.text.len() + 2);
                let skipped = column - 1 - text[start..range.start].chars().count();
                // Control characters would reach the user's terminal; all are one byte here.
                let text =
                    text[start..end].replace(|c: char| c.is_ascii_control() && c != '\t', "?");
                lines.push(Line { file: file.clone(), number, skipped, start, offset, text });
                lines.len() - 1
            });
            let line = &lines[index];
            let start = range.start - line.start;
            let length = range.len().min(line.text.len() - start);
            labels.push(LabeledSpan::new(Some(label.text.clone()), line.offset + start, length));
        }
        Self { diagnostic, lines, labels }
    }
}

impl SourceCode for Drawing<'_> {
    fn read_span<'s>(
        &'s self,
        span: &SourceSpan,
        _before: usize,
        _after: usize,
    ) -> Result<Box<dyn SpanContents<'s> + 's>, MietteError> {
        // Refusing a span over two lines keeps miette from joining them into one snippet.
        let holds = |line: &&Line| {
            line.offset <= span.offset()
                && span.offset() + span.len() <= line.offset + line.text.len()
        };
        let line = self.lines.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        Ok(Box::new(MietteSpanContents::new_named(
            line.file.name.path().display().to_string(),
            line.text.as_bytes(),
            (line.offset, line.text.len()).into(),
            line.number - 1,
            line.skipped + line.text[..span.offset() - line.offset].chars().count(),
            1,
        )))
    }
}

impl miette::Diagnostic for Drawing<'_> {
    fn code<'s>(&'s self) -> Option<Box<dyn Display + 's>> {
        Some(Box::new(self.diagnostic.code))
    }

    fn severity(&self) -> Option<Severity> {
        Some(if self.diagnostic.code.is_warning() { Severity::Warning } else { Severity::Error })
    }

    fn help<'s>(&'s self) -> Option<Box<dyn Display + 's>> {
        Some(Box::new(&self.diagnostic.help))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
