//! Diagnostics as workflow commands, which GitHub Actions shows beside the lines.

use std::io::{Result, Write};

use rgraph_compiler::Diagnostic;

use super::place::{Place, Root};

pub fn write(out: &mut dyn Write, diagnostic: &Diagnostic, root: &Root) -> Result<()> {
    let places = root.places(diagnostic);
    let title = property(&diagnostic.code.to_string());
    write!(out, "::{} title={title}", super::severity(diagnostic.code))?;
    if let Some(Place { file, start, end, .. }) = places.first() {
        write!(out, ",file={},line={},endLine={}", property(file.path()), start.0, end.0)?;
        // GitHub takes columns only within one line.
        if start.0 == end.0 {
            write!(out, ",col={},endColumn={}", start.1, end.1)?;
        }
    }
    let mut text = diagnostic.message.clone();
    for Place { file, start: (line, column), remark, .. } in &places {
        text += &format!("\n{}:{line}:{column}: {remark}", file.path());
    }
    writeln!(out, "::{}", data(&format!("{text}\nhelp: {}", diagnostic.help)))
}

/// A line end would let a name start a command of its own.
fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
