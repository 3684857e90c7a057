//! Standard output carries results, and standard error everything else. Neither may panic.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use rgraph_compiler::Diagnostic;
use serde::Serialize;

use crate::failure::{Failure, Outcome};

/// Writes to standard output. A reader that has left, as `head` does, is no failure.
pub fn output(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Input(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, without its colours unless that is a terminal which has them.
pub fn note(text: impl Display) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn error(text: impl Display) {
    note(format_args!("\x1b[1;31merror:\x1b[0m {text}"));
}

pub fn diagnostic(diagnostic: &Diagnostic) {
    note(diagnostic.render(AutoStream::choice(&io::stderr()) != ColorChoice::Never));
}

/// Writes `value` as one line of JSON.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    out.write_all(&serde_json::to_vec(value)?)?;
    writeln!(out)
}

/// `1 error`, `2 errors`, `3 passes`.
pub fn count(count: usize, noun: &str) -> String {
    let suffix = match count {
        1 => "",
        _ if noun.ends_with("ss") || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{suffix}")
}

/// `640 B`, `1.5 KiB`, `7.9 MiB`.
pub fn bytes(bytes: u64) -> String {
    const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];
    match (bytes.max(1).ilog(1024) as usize).min(UNITS.len() - 1) {
        0 => format!("{bytes} B"),
        unit => format!("{:.1} {}", bytes as f64 / (1_u64 << (10 * unit)) as f64, UNITS[unit]),
    }
}
