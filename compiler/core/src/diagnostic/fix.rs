//! Changes to the text that would mend a diagnostic.

use rgraph_spirv::Location;

use super::nearest;
use crate::source::{Sources, Span};

/// A name that stands for the one being typed. Every known word is a fix for it, so that the
/// compiler can be asked what may stand at a place.
pub const HOLE: &str = "__rgraph_hole__";

/// One way to mend a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, for a menu.
    pub title: String,
    /// The changes, which don't overlap.
    pub edits: Vec<Edit>,
}

/// New text for a range of a graph file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// What is replaced; an empty range for an insertion.
    pub location: Location,
    /// What stands there afterwards.
    pub text: String,
}

/// A fix as the stage that finds the fault can give it, without the text at hand.
#[derive(Clone, Debug)]
pub enum Suggestion {
    /// Writes `new` for `old`, wherever the problem labels that.
    Word { old: String, new: String },
    /// Puts `text` in place of `span`.
    Replace { title: String, span: Span, text: String },
    /// Starts the pass that is named at `pass` with a statement.
    Statement { pass: Span, text: String },
    /// Gives one member of an access statement another keyword.
    Access { span: Span, old: &'static str, new: &'static str },
}

/// The known words that `name` may have been meant to be.
pub fn guesses<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    match name == HOLE {
        true => known.into_iter().collect(),
        false => nearest(name, known).into_iter().collect(),
    }
}

impl Suggestion {
    /// `places` are where the problem arises. `None` if the text there doesn't lend itself to it.
    pub(super) fn resolve(self, places: &[Span], sources: &Sources) -> Option<Fix> {
        let (title, edits) = match self {
            Self::Word { old, new } => {
                let old = old.to_ascii_lowercase();
                let edits = places.iter().filter_map(|&span| {
                    let start = sources.text(span).to_ascii_lowercase().find(&old)?;
                    Some((span.part(start, old.len()), new.clone()))
                });
                (format!("Change to `{new}`"), edits.collect())
            }
            Self::Replace { title, span, text } => (title, vec![(span, text)]),
            Self::Statement { pass, text } => {
                (format!("Add `{text}`"), vec![first_statement(pass, &text, sources)?])
            }
            Self::Access { span, old, new } => {
                (format!("Declare `{new}`"), other_access(span, old, new, sources)?)
            }
        };
        let edit = |(span, text)| Edit { location: sources.locate(span), text };
        (!edits.is_empty()).then(|| Fix { title, edits: edits.into_iter().map(edit).collect() })
    }
}

fn first_statement(pass: Span, statement: &str, sources: &Sources) -> Option<(Span, String)> {
    let (before, after) = sources.around(pass);
    let head = after.find('{').filter(|&length| !after[..length].contains("//"))? + 1;
    let line = after[head..].split(['\r', '\n']).next()?;
    if !line.trim().is_empty() && !line.trim().starts_with("//") {
        return Some((pass.after().part(head, 0), format!(" {statement};")));
    }
    let own_line = before.rsplit(['\r', '\n']).next()?;
    let indent = &own_line[..own_line.len() - own_line.trim_start().len()];
    let (step, end) = (if indent.contains('\t') { "\t" } else { "    " }, sources.line_end(pass));
    Some((pass.after().part(head + line.len(), 0), format!("{end}{indent}{step}{statement}")))
}

/// The others of its list keep their keyword, and their order.
fn other_access(
    span: Span,
    old: &str,
    new: &str,
    sources: &Sources,
) -> Option<Vec<(Span, String)>> {
    let (before, after) = sources.around(span);
    let (kept, text) = match before.trim_end_matches([' ', '\t']).strip_suffix(',') {
        Some(kept) => (kept, format!("; {new} ")),
        None => (before.trim_end_matches([' ', '\t']).strip_suffix(old)?, format!("{new} ")),
    };
    let mut edits = vec![(Span { start: kept.len() as u32, end: span.start, ..span }, text)];
    if let Some(rest) = after.trim_start_matches([' ', '\t']).strip_prefix(',').map(str::trim_start)
    {
        if rest.starts_with(['}', '/']) {
            return None;
        }
        edits.push((span.after().part(0, after.len() - rest.len()), format!("; {old} ")));
    }
    Some(edits)
}
